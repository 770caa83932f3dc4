"""The decision map of a recommendation: its own options, weighed by its own rule, on other workloads."""

import itertools
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from lab.analysis.candidates import UNLIKELY, Candidate, choose
from lab.analysis.recommendation import Recommendation
from lab.analysis.summaries import MOST_REFUSED, refusals
from lab.analysis.sweep import Axes, groups, map_axes
from lab.core.errors import listing
from lab.core.jobs import Job, in_turn, part
from lab.core.measures.metrics import COST, COST_PER_SUCCESS, SUCCESS_RATE, Metric
from lab.core.measures.statistics import Estimate
from lab.core.measures.units import counted
from lab.core.run import run_together
from lab.core.settings import Setting, Value
from lab.core.tables import Table
from lab.state.question import Question

JUMP = 0.02  # in the share of tasks that a provider refuses, across which nothing is interpolated
Place = tuple[Value, ...]  # across, then down


class Figures(NamedTuple):
    """One option's, in one place."""

    values: dict[str, float | None]
    refusals: float
    estimated: bool = False

    def leads_to(self, other: Figures) -> bool:
        """Whether what lies between the two can be interpolated."""
        alike = all(bool(value) == bool(other.values[name]) for name, value in self.values.items())
        return alike and abs(self.refusals - other.refusals) <= JUMP

    def towards(self, other: Figures, low: float, size: float, high: float) -> Figures:
        """At a size between two. What is read follows the size, and mistakes follow its logarithm."""
        shares = {SUCCESS_RATE.name: math.log(size / low, high / low)}
        values = {
            name: value
            and value + ((other.values[name] or 0) - value) * shares.get(name, (size - low) / (high - low))
            for name, value in self.values.items()
        }
        if (cost := values[COST.name]) and (success := values[SUCCESS_RATE.name]):
            values[COST_PER_SUCCESS.name] = cost / success
        return Figures(values, self.refusals, estimated=True)


class Survey:
    """The options' figures on other workloads."""

    def __init__(self, options: list[Candidate], question: Question, axes: Axes) -> None:
        self.options, self.question, self.axes = options, question, axes
        self.figures: list[dict[Place, Figures]] = [{} for _ in options]

    @property
    def estimated(self) -> bool:
        return any(each.estimated for own in self.figures for each in own.values())

    def _running(self, number: int, places: list[Place]) -> Job[None]:
        setup, limited = self.options[number].setup, [each.metric.name for each in self.question.limits]
        names = {SUCCESS_RATE.name, COST.name, self.question.optimise, *limited}
        batches = groups(setup, [dict(zip(self.axes, each, strict=True)) for each in places])
        for index, group in enumerate(batches):
            yield index / len(batches)
            for place, run in zip(group, run_together([setup.change(each) for each in group]), strict=True):
                values = {name: run.sample(name).estimate.value for name in names}
                self.figures[number][tuple(place.values())] = Figures(values, refusals(run))

    def surveying(self, number: int, columns: list[int]) -> Job[None]:
        """Run an option in some columns, the first and last among them, and fill in those between."""
        (across, down), figures, rough = self.axes.values(), self.figures[number], list[Place]()
        yield from part(self._running(number, [(across[x], y) for x in columns for y in down]), 0, 0.8)
        for left, right in itertools.pairwise(columns):
            low, *between, high = across[left : right + 1]
            if all(figures[low, y].leads_to(figures[high, y]) for y in down):
                for x, y in itertools.product(between, down):
                    figures[x, y] = figures[low, y].towards(figures[high, y], *map(float, (low, x, high)))
            else:
                rough += itertools.product(between, down)
        if rough:
            yield from part(self._running(number, rough), 0.8, 1)

    def at(self, place: Place) -> list[Candidate]:
        """The options with a place's figures, and the same doubt around them."""
        moved: list[Candidate] = []
        for option, figures in zip(self.options, self.figures, strict=True):
            values, refused, _ = figures[place]
            moved.append(
                replace(
                    option,
                    question=self.question,
                    metrics={name: Estimate(value) for name, value in values.items()},
                    forecast=option.forecast.moved_to(values),
                    feasible=refused <= MOST_REFUSED,
                    today=moved[0] if moved else None,
                )
            )
        return moved

    def row(self, y: Value, columns: list[int]) -> list[int | None]:
        """The choices along a row. One that two places share holds for any interpolated between them."""
        across, _ = self.axes.values()
        found = {x: self.choice((across[x], y)) for x in columns}
        spans = list(itertools.pairwise(columns))
        for left, right in spans:
            if right - left < 2:
                continue
            middle = (left + right) // 2
            if found[left] == found[right] and all(
                each[across[middle], y].estimated for each in self.figures
            ):
                found |= dict.fromkeys(range(left, right), found[left])
            else:
                found[middle] = self.choice((across[middle], y))
                spans += (left, middle), (middle, right)
        return [found[x] for x in range(len(across))]

    def choice(self, place: Place) -> int | None:
        there = self.at(place)
        best = choose(there)
        return None if best.unlikely else there.index(best)


@dataclass(frozen=True, eq=False)
class AdviceMap:
    survey: Survey
    places: list[dict[str, Value]]  # along the last axis first
    choices: list[int | None]  # an option for each place, or None where none is likely to meet the limits

    @property
    def options(self) -> list[Candidate]:
        return self.survey.options

    @property
    def axes(self) -> Axes:
        return self.survey.axes

    @property
    def objective(self) -> Metric:
        return self.today.setup.bench.metric(self.survey.question.optimise)

    @cached_property
    def figures(self) -> list[list[str]]:
        """Each option's objective in each place."""
        return [
            [
                "≈" * figures[place].estimated + shown
                if (shown := each.show(self.objective)[0])
                else "infeasible"
                for each, figures in zip(self.survey.at(place), self.survey.figures, strict=True)
            ]
            for place in (tuple(each.values()) for each in self.places)
        ]

    @property
    def today(self) -> Candidate:
        return self.options[0]

    @property
    def settings(self) -> list[Setting]:
        return [self.today.setup.bench.settings[name] for name in self.axes]

    @property
    def here(self) -> dict[str, Value]:
        return {name: self.today.setup.values[name] for name in self.axes}

    def name(self, choice: int | None) -> str:
        return UNLIKELY if choice is None else self.options[choice].name

    @property
    def finding(self) -> str:
        if not self.places:
            return f"{self.today.misfit} So there is no map."
        ranked = sorted(dict.fromkeys(self.choices), key=self.choices.count, reverse=True)
        parts = [f"“{self.name(each)}” in {self.choices.count(each)}" for each in ranked]
        workloads = counted(len(self.places), "workload")
        words = (
            f"By {self.objective.label.lower()}, the advice for these {workloads} is {listing(parts, 'and')}."
        )
        return words + " Figures between the runs are interpolated." * self.survey.estimated

    def table(self) -> Table:
        rows = [
            [*(each.show(place[each.name]) for each in self.settings), *figures, self.name(choice)]
            for place, figures, choice in zip(self.places, self.figures, self.choices, strict=True)
        ]
        headers = [*(each.label for each in self.settings), *(each.name for each in self.options), "Advice"]
        return Table(
            self.objective.label, headers, rows, "≈ marks an interpolated figure." * self.survey.estimated
        )


def mapping(found: Recommendation, metric: str = Question.metric) -> Job[AdviceMap]:
    """A `metric` other than the usual stands in for the question's objective."""
    options, question, setup = found.options, found.question, found.today.setup
    if metric != Question.metric and all(metric in each.forecast.points for each in options):
        question = replace(question, optimise=metric)
    survey = Survey(options, question, axes := map_axes(setup))
    if found.misfit:
        return AdviceMap(survey, [], [])
    (name, across), (_, down) = axes.items()
    wanted = {across[0], across[-1], setup.values[name], *(setup.bench.map_runs or across)}
    columns = [index for index, value in enumerate(across) if value in wanted]
    yield from part(in_turn(survey.surveying(number, columns) for number in range(len(options))), 0, 0.8)
    choices: dict[Place, int | None] = {}
    for row, y in enumerate(down):
        yield 0.8 + 0.2 * row / len(down)
        choices |= {(x, y): choice for x, choice in zip(across, survey.row(y, columns), strict=True)}
    places = list(itertools.product(across, down))
    return AdviceMap(
        survey, [dict(zip(axes, each, strict=True)) for each in places], [choices[each] for each in places]
    )
