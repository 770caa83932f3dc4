"""A run: a setup's per-task outcomes, and the figures that sum them up."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.core.engine.draws import Draws
from lab.core.engine.itemising import ITEM
from lab.core.engine.outcomes import SUCCESS, Cause, Columns
from lab.core.engine.replay import Replay
from lab.core.errors import InputError, quote
from lab.core.jobs import Job, finish, part
from lab.core.measures.metrics import NANO
from lab.core.measures.statistics import Estimate, Sample
from lab.core.setup import Setup
from lab.core.tables import Table, Tabular

CHUNK = 16_384  # tasks simulated at once: few enough for the working arrays to stay in the CPU's cache
PLAIN_UNITS = {"ns": "s", "nanodollars": "dollars"}  # by the ending of a column's name


class Run(Tabular):
    """The result of `lab.run`. With several `seeds`, it pools the setup's tasks under each in turn."""

    def __init__(self, setup: Setup, seeds: Sequence[int] = (), outcomes: Columns | None = None) -> None:
        self.setup = setup
        self.seeds = tuple(seeds) or (setup.seed,)
        self.outcomes = outcomes or finish(_simulate(setup, self.seeds, setup.bench.simulate))
        self._samples: dict[str, Sample] = {}

    @classmethod
    def of_itemised(cls, setup: Setup, columns: Columns | None = None) -> Run:
        """From one pass that makes both the outcomes and the accounts' columns."""
        if not setup.bench.itemise:
            return cls(setup)
        columns = columns or finish(_simulate(setup, [setup.seed], setup.bench.itemise))
        run = cls(setup, (), {name: column for name, column in columns.items() if not ITEM.fullmatch(name)})
        run.itemised = run.outcomes | {name: columns[name] for name in run._items}
        return run

    @property
    def _items(self) -> list[str]:
        accounts = self.setup.bench.accounts.values()
        return [name for each in accounts for name in each.columns if name not in self.outcomes]

    def sample(self, metric: str) -> Sample:
        if metric not in self._samples:
            found = self.setup.bench.metric(metric)
            applies = found.applies(self.setup.effective)
            self._samples[metric] = (
                found.measure(self.outcomes) if applies else Sample(Estimate(), np.empty(0))
            )
        return self._samples[metric]

    @cached_property
    def metrics(self) -> dict[str, Estimate]:
        """Each metric's `value`, `low` and `high`."""
        return {metric.name: self.sample(metric.name).estimate for metric in self.setup.metrics}

    @cached_property
    def losses(self) -> dict[Cause, int]:
        """How many tasks each cause has failed."""
        causes = self.setup.bench.causes
        counts = np.bincount(self.outcomes["cause"].astype(np.intp), minlength=len(causes) + 1).tolist()
        return {cause: counts[cause.code] for cause in causes}

    @cached_property
    def itemised(self) -> Columns:
        """The outcomes with every account's columns. Few runs need those, so they take a second pass."""
        itemise, names = self.setup.bench.itemise, self._items
        if itemise is None:
            return self.outcomes

        def further(settings: Any, draws: Draws) -> Columns:
            columns = itemise(settings, draws)
            return {name: columns[name] for name in names}

        return self.outcomes | finish(_simulate(self.setup, self.seeds, further))

    @cached_property
    def digest(self) -> str:
        """A fingerprint of every task's outcome, the same on every platform."""
        hashed = hashlib.sha256()
        for name in self.setup.bench.digest_columns:
            hashed.update(self.outcomes[name].astype("<i8").data)
        return hashed.hexdigest()[:16]

    @property
    def settings(self) -> dict[str, Any]:
        """Every setting and the events, as `lab.run` takes them."""
        return dict(self.setup.to_dict()["settings"])

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """One row per task, ready for `pandas.DataFrame` or `polars.DataFrame`."""
        codes = self.outcomes["cause"].astype(np.intp)
        names = {SUCCESS: ""} | {cause.code: cause.name for cause in self.setup.bench.causes}
        plain: dict[str, NDArray[Any]] = {
            "task": np.tile(np.arange(1, self.setup.tasks + 1), len(self.seeds)),
            "success": codes == SUCCESS,
            "cause": np.array([names[code] for code in range(len(names))], dtype=object)[codes],
        }
        for name, column in self.itemised.items():
            stem, _, unit = name.rpartition("_")
            if unit in PLAIN_UNITS:
                plain[f"{stem}_{PLAIN_UNITS[unit]}"] = column / NANO
            elif name != "cause":
                plain[name] = column.astype(np.int64)
        return plain

    def studying(self, task: int | None = None) -> Job[list[Table]]:
        """A bench's own further analyses, as a job. Some are of one task: by default, the first to fail."""
        studies, tables = self.setup.bench.studies, []
        for index, study in enumerate(studies):
            found = yield from part(
                study(self, task or self.first_failure()), index / len(studies), (index + 1) / len(studies)
            )
            tables += found
        return tables

    @cached_property
    def studies(self) -> list[Table]:
        return finish(self.studying())

    def first_failure(self) -> int:
        """The number of the first task that failed, or 1 if none did."""
        return int(np.argmax(self.outcomes["cause"] != SUCCESS)) + 1

    def trace(self, task: int) -> Replay:
        """Replay one task, counted from 1."""
        return trace(self.setup, task)

    def to_dict(self) -> dict[str, Any]:
        """What `swarm-lab run --json` prints."""
        return self.setup.to_dict() | {
            "digest": self.digest,
            "metrics": {name: asdict(estimate) for name, estimate in self.metrics.items()},
        }

    def table(self) -> Table:
        rows = [
            [metric.label, metric.show(estimate), metric.show_interval(estimate)]
            for metric, estimate in zip(self.setup.metrics, self.metrics.values(), strict=True)
        ]
        footer = f"Estimates from a synthetic model: {self.setup.sampling_words()}, digest {self.digest}."
        return Table(self.setup.words(), ["Metric", "Value", "95% interval"], rows, footer)


def _simulate(setup: Setup, seeds: Sequence[int], engine: Callable[[Any, Draws], Columns]) -> Job[Columns]:
    settings, draws = setup.instance(), Draws.for_tasks(seeds, range(setup.tasks))
    chunk = CHUNK // setup.bench.weight
    if len(draws) <= chunk:
        return engine(settings, draws)
    outcomes: Columns = {}
    for start in range(0, len(draws), chunk):
        yield start / len(draws)
        rows = slice(start, start + chunk)
        columns = engine(settings, draws[rows])
        outcomes = outcomes or dict(zip(columns, np.empty((len(columns), len(draws))), strict=True))
        for name, column in columns.items():
            outcomes[name][rows] = column
    return outcomes


def running(setup: Setup, seeds: Sequence[int] = ()) -> Job[Run]:
    """A run as a job."""
    yield 0
    return Run(setup, seeds, (yield from _simulate(setup, seeds or (setup.seed,), setup.bench.simulate)))


def run_together(setups: Sequence[Setup]) -> list[Run]:
    """Run setups that differ only in settings that stack or fork, in one pass of the engine."""
    first, bench, tasks = setups[0], setups[0].bench, setups[0].tasks
    if len(setups) == 1:
        return [Run(first)]
    stacking = [name for name, setting in bench.settings.items() if setting.about.stacks]
    keys = [tuple(each.effective[name] for name in stacking) for each in setups]
    stack, settings = list(dict.fromkeys(keys)), first.instance()
    for name, values in zip(stacking, zip(*stack, strict=True), strict=True):
        setattr(settings, name, np.array(values, float).repeat(tasks))
    draws = Draws.for_tasks([first.seed] * len(stack), range(tasks))
    forks = [each.effective[bench.forks[0]] if bench.forks else 0 for each in setups]
    rising = sorted(set(forks))
    results = bench.forks[1](settings, draws, rising) if bench.forks else [bench.simulate(settings, draws)]
    found = {fork: split(columns, len(stack)) for fork, columns in zip(rising, results, strict=True)}
    return [
        Run(setup, (), found[fork][stack.index(key)])
        for setup, key, fork in zip(setups, keys, forks, strict=True)
    ]


def split(columns: Columns, parts: int) -> list[Columns]:
    stacked = [column.reshape(parts, -1) for column in columns.values()]
    return [dict(zip(columns, own, strict=True)) for own in zip(*stacked, strict=True)]


def read_task(setup: Setup, task: object) -> int:
    text = str(task).strip()
    if not (text.isdecimal() and len(text) < 10 and 1 <= int(text) <= setup.tasks):
        raise InputError(f"task must be a whole number from 1 to {setup.tasks:,}, not {quote(task)}.")
    return int(text)


def trace(setup: Setup, task: object) -> Replay:
    """Draws are addressed, so a task replays without running the others."""
    number, bench = read_task(setup, task), setup.bench
    moments = bench.record(setup.instance(), setup.luck_of(number))
    return Replay(setup.title, number, moments, bench.unit)
