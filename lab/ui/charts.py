"""The geometry of the charts. They are plain SVG and HTML, so they can be in the page before Python is."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from lab.analysis import breakdowns
from lab.analysis.comparison import leaders
from lab.core.engine.draws import Floats, Mask
from lab.core.engine.outcomes import SUCCESS
from lab.core.engine.replay import Moment, Replay
from lab.core.errors import listing
from lab.core.measures import metrics, statistics
from lab.core.measures.differences import Difference
from lab.core.measures.metrics import Metric
from lab.core.measures.statistics import Estimate
from lab.core.run import Run


@dataclass(frozen=True)
class Tile:
    metric: Metric
    estimate: Estimate
    change: Difference | None


class Axis:
    """From zero to a round number that covers the largest value."""

    def __init__(self, largest: float, most_ticks: int = 6) -> None:
        step = breakdowns.round_step(largest, most_ticks)
        self.ticks = [round(step * index, 9) for index in range(max(math.ceil(largest / step), 1) + 1)]
        self.end = self.ticks[-1]


class Kind(Protocol):
    """A way for a task to end, other than success."""

    @property
    def code(self) -> int: ...


class Cells:
    """Up to 600 tasks as cells, 10 units apart: the page of them that holds the picked task."""

    CELLS = 600
    # One shape for each cause, so that colour is never the only cue. Each fills a cell from its corner.
    SHAPES = (
        "m1 2.6l1.6-1.6 2.4 2.4 2.4-2.4 1.6 1.6-2.4 2.4 2.4 2.4-1.6 1.6-2.4-2.4-2.4 2.4-1.6-1.6 2.4-2.4z",
        "m1 1h8v8h-8z",
        "m1 5a4 4 0 1 0 8 0a4 4 0 1 0-8 0z",
        "m5 .8l4.4 8h-8.8z",
        "m5 .4l4.6 4.6-4.6 4.6-4.6-4.6z",
        "m3.7 1h2.6v2.7h2.7v2.6h-2.7v2.7h-2.6v-2.7h-2.7v-2.6h2.7z",
        "m5 9.2l4.4-8h-8.8z",
        "m1 3.2h8v3.6h-8z",
        "m3.2 1h3.6v8h-3.6z",
        "m1 1h8l-8 8z",
        "m9 9h-8l8-8z",
        "m1 1h8v8z",
        "m1 1v8h8z",
        "m1 1h8l-8 8h8z",
        "m1 7a4 5 0 0 1 8 0z",
    )
    DOT, FRAME = "m2 2h6v6h-6z", "m.3 .3h9.4v9.4h-9.4z"

    def __init__(
        self, codes: Floats, moves: Floats, kinds: Sequence[Kind], picked: int | None, failed: Mask
    ) -> None:
        """`moves` is each task's change in success since a baseline."""
        self.total, self._kinds = len(codes), kinds
        self.skipped = ((picked or 1) - 1) // self.CELLS * self.CELLS
        page = slice(self.skipped, self.skipped + self.CELLS)
        self._codes, self._failed = codes[page], failed[page]
        self.count = len(self._codes)
        self.columns = max(math.ceil(math.sqrt(1.5 * min(self.total, self.CELLS))), 8)
        self.rows = math.ceil(self.count / self.columns)
        self.succeeded: Mask = self._codes == SUCCESS
        self.mended, self.broken = moves[page] > 0, moves[page] < 0
        self.first_failure = self.failure_after(0) or 1

    def failure_after(self, task: int) -> int | None:
        failed = (np.flatnonzero(self._failed) + self.skipped + 1).tolist()
        return next((number for number in failed if number > task), failed[0] if failed else None)

    def corner(self, task: int) -> tuple[int, int]:
        row, column = divmod(task - 1 - self.skipped, self.columns)
        return 10 * column, 10 * row

    def path(self, cells: Mask, shape: str) -> str:
        corners = (divmod(index, self.columns) for index in np.flatnonzero(cells).tolist())
        return "".join([f"M{column}0 {row}0{shape}" for row, column in corners])

    @classmethod
    def shape(cls, cause: Kind) -> str:
        return cls.SHAPES[cause.code - 1]

    @property
    def causes(self) -> list[tuple[Kind, Mask]]:
        cells = [(cause, self._codes == cause.code) for cause in self._kinds]
        return [(cause, mask) for cause, mask in cells if mask.any()]


class Grid(Cells):
    """A simulated run's tasks."""

    def __init__(self, run: Run, baseline: Run | None, picked: int | None) -> None:
        codes = run.outcomes["cause"]
        moves = metrics.successes(run.outcomes) - metrics.successes((baseline or run).outcomes)
        super().__init__(codes, moves, run.setup.bench.causes, picked, codes != SUCCESS)
        self._labels = {cause.code: cause.label for cause in run.setup.bench.causes}

    def ending(self, task: int) -> str:
        return self._labels.get(int(self._codes[task - 1 - self.skipped]), "succeeded")


@dataclass(frozen=True)
class Contest:
    """The designs on one metric."""

    metric: Metric
    largest: float
    leaders: list[str]  # the best, and any that are within noise of it


class SideBySide:
    def __init__(self, runs: Mapping[str, Run]) -> None:
        self.runs = runs
        bench = next(iter(runs.values())).setup.bench
        shown = bench.deciding_metrics
        if metrics.COST in shown:  # beside cost, since failing early looks cheap
            shown.insert(2, metrics.COST_PER_SUCCESS)
        self.contests = [self._contest(metric) for metric in shown]

    def _contest(self, metric: Metric) -> Contest:
        estimates = {word: run.sample(metric.name).estimate for word, run in self.runs.items()}
        largest = max(each.high or each.value or 0 for each in estimates.values()) or 1
        leading = [] if metric.higher_is_better is None else leaders(self.runs, metric)
        return Contest(metric, largest, [word for word in self.runs if word in leading])

    @property
    def finding(self) -> str:
        """Such as "Swarm leads on cost; Supervisor leads on success"."""
        wins: dict[tuple[str, ...], list[str]] = {}
        for contest in self.contests:
            if contest.leaders and contest.metric is not metrics.COST_PER_SUCCESS:
                wins.setdefault(tuple(contest.leaders), []).append(contest.metric.short_name)
        return " ".join(
            f"{listing((self.runs[word].setup.title for word in group), 'and')} "
            f"{'leads' if len(group) == 1 else 'are too close to call'} on {listing(names, 'and')}."
            for group, names in wins.items()
        )


class Reads:
    """What each of a task's first calls reads, on a scale that also holds some other replays."""

    CALLS = 6
    PARTS = "Tool descriptions", "Instructions", "The task so far"

    def __init__(self, replay: Replay, others: Sequence[Replay]) -> None:
        calls = [(step, each) for step, each in enumerate(replay.steps) if each.tokens_read]
        self.calls, self.more = calls[: self.CALLS], len(calls[self.CALLS :])
        self.longest = max(each.tokens_read for other in (replay, *others) for each in other.moments) or 1
        totals = [sum(part) for part in zip(*(self.parts(each) for _, each in calls), strict=True)] or [0]
        self.catalog_share = totals[0] / (sum(totals) or 1)

    @staticmethod
    def parts(call: Moment) -> tuple[int, int, int]:
        fixed = call.tokens_definitions, call.tokens_prompt
        return *fixed, call.tokens_read - sum(fixed)


class Histogram:
    def __init__(self, run: Run) -> None:
        self.bins = breakdowns.latencies(run)
        self.tallest = max(each.succeeded + each.failed for each in self.bins)
        self.axis = Axis(self.bins[-1].end_s, most_ticks=5)
        self.median = statistics.quantile(run.outcomes["latency_ns"], 0.5, metrics.NANO).estimate.value
        self.p95 = run.sample(metrics.LATENCY.name).estimate.value
