"""The geometry of the ranges, the decision map and the sensitivity bars. Positions are shares of a side."""

import math
from typing import NamedTuple

from lab.analysis import breakdowns
from lab.analysis.advice_map import AdviceMap
from lab.analysis.candidates import Candidate
from lab.analysis.frontier import MARKS
from lab.analysis.recommendation import Recommendation
from lab.analysis.sensitivity import Effect, Sensitivity
from lab.core.measures.metrics import COST, Metric
from lab.core.measures.units import counted
from lab.core.settings import Value


class Scale:
    """Between the round numbers that hold some values."""

    def __init__(self, values: list[float], most_ticks: int) -> None:
        step = breakdowns.round_step(max(values) - min(values) or max(values) / 10, most_ticks)
        first = math.floor(min(values) / step)
        self.ticks = [
            step * index for index in range(first, max(math.ceil(max(values) / step), first + 1) + 1)
        ]

    def place(self, value: float) -> float:
        return min(max((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 0), 1)


class Entry(NamedTuple):
    label: str
    value: str
    range: str
    bar: tuple[float, float, float] | None  # where the range starts, its width, and the figure


def _bar(result: Recommendation, design: Candidate, metric: Metric) -> tuple[float, float, float] | None:
    """On one scale from zero for all the options."""
    ends, value = design.plausible(metric.name), design.figure(metric.name).value
    highs = [(each.plausible(metric.name) or (0, 0))[1] or 0 for each in result.options]
    most = 1 if metric.unit.most == 1 else max(highs)
    if not (ends and most and design.feasible) or value is None:
        return None
    low, high = max(ends[0] or 0, 0) / most, 1 if ends[1] is None else ends[1] / most
    return min(low, 1), max(high - low, 0), min(max(value / most, 0), 1)


def entries(result: Recommendation, design: Candidate) -> list[Entry]:
    """An option's row: its figures, then its bill."""
    month = f"A month of {counted(result.question.volume, 'task')}"
    figures = [Entry(each.label, *design.show(each), _bar(result, design, each)) for each in result.shown]
    return [*figures, Entry(month, *design.bill, _bar(result, design, COST))]


class Square(NamedTuple):
    x: int
    y: int
    option: int | None
    here: bool
    code: str
    words: str
    changes: dict[str, Value]


def squares(advice: AdviceMap) -> list[Square]:
    found, (_, down) = [], advice.axes.values()
    for index, (place, option) in enumerate(zip(advice.places, advice.choices, strict=True)):
        column, row = divmod(index, len(down))
        code = "–" if option is None else MARKS[option]
        where = ", ".join(each.phrase(place[each.name]) for each in advice.settings)
        words = f"{code}. {where}: {advice.name(option)}"
        found.append(Square(column + 1, row + 1, option, place == advice.here, code, words, place))
    return found


class Tornado:
    def __init__(self, result: Sensitivity) -> None:
        self.metric = result.leader.setup.bench.metric(result.leader.question.optimise)
        now = result.figure.value or 0
        self._scale = Scale(
            [now, *(each.value or 0 for effect in result.effects for each in effect.figures)], 20
        )
        self.now = self._scale.place(now)

    def span(self, effect: Effect) -> tuple[float, float]:
        low, high = sorted(self._scale.place(each.value or 0) for each in effect.figures)
        return low, high - low
