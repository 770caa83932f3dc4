"""The lab's search of a drawn stage, whose designs are too many to try. It sets par, and samples the rest."""

import heapq
from collections.abc import Iterator
from typing import NamedTuple

from lab.core.jobs import Job
from lab.core.run import Run
from lab.core.setup import Setup
from lab.missions.mission import Stage
from lab.missions.seeds import GRADING_SEEDS

PRICE_OF_A_PART = 0.005  # of the score, so that a part which gains next to nothing is left out
MUCH_BETTER = 0.1


class Tried(NamedTuple):
    shortfall: float  # the misses of the goals, each as a share of its bound
    rank: float  # by the first goal's metric, lowest first
    shape: tuple[str, ...]
    setup: Setup

    @property
    def wins(self) -> bool:
        return not self.shortfall

    def beats(self, other: Tried) -> bool:
        """Whether it wins, and is better by enough to matter."""
        return self.wins and self.rank < other.rank - MUCH_BETTER * abs(other.rank)


def tried(stage: Stage, setup: Setup) -> Tried:
    assert setup.bench.drawing
    run, shape = Run(setup, GRADING_SEEDS), setup.bench.drawing.shape(setup.effective)
    estimates = [(limit, run.sample(limit.metric.name).estimate) for limit in stage.limits]
    misses = [
        1 if estimate.value is None else -limit.slack(estimate) / (abs(limit.bound) or 1)
        for limit, estimate in estimates
        if not limit.holds(estimate.value)
    ]
    first, score = stage.limits[0], estimates[0][1].value or 0
    rank = (-score if first.at_least else score) + PRICE_OF_A_PART * len(shape) * abs(score)
    return Tried(sum(misses), rank, shape, setup)


def neighbours(stage: Stage, setup: Setup) -> Iterator[Setup]:
    """What one move of a player's can lead to."""
    bench = setup.bench
    assert bench.drawing
    for word in bench.drawing.edited(setup.effective, stage.models):
        yield setup.change({bench.contrast: word})
    for name, values in stage.controls.items():
        yield from (setup.change({name: value}) for value in values)


def searching(stage: Stage, budget: int, *more: Setup) -> Job[list[Tried]]:
    """Try so many designs, and return them with the best first.

    It begins with the start and the built-in designs. Each of those leads a line of edits, and the lines take
    turns to try every edit of their best design so far, so that one good start cannot use up the budget.
    """
    contrast = stage.start.bench.settings[stage.start.bench.contrast]
    names = contrast.about.library.names if contrast.about.library else []
    starts = [*more, stage.start, *(stage.start.change({contrast.name: name}) for name in names)]
    found: dict[Setup, Tried] = {}

    def trying(setups: Iterator[Setup], line: list[tuple[float, float, int, Setup]]) -> Job[None]:
        for setup in setups:
            if len(found) >= budget:
                return
            if setup not in found and stage.allows(setup):
                yield len(found) / budget
                found[setup] = each = tried(stage, setup)
                heapq.heappush(line, (each.shortfall, each.rank, len(found), setup))

    lines: list[list[tuple[float, float, int, Setup]]] = [[] for _ in starts]
    for start, line in zip(starts, lines, strict=True):
        yield from trying(iter([start]), line)
    while len(found) < budget and (lines := sorted(filter(None, lines), key=min)):
        for line in lines:
            yield from trying(neighbours(stage, heapq.heappop(line)[-1]), line)
    return sorted(found.values(), key=lambda each: (each.shortfall, each.rank))
