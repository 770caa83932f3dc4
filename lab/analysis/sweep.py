"""One or two settings swept, with every design run in each cell."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from lab.analysis.comparison import leaders
from lab.core.errors import InputError, listing, unknown
from lab.core.jobs import Job
from lab.core.measures.metrics import Metric
from lab.core.measures.statistics import Estimate
from lab.core.measures.units import counted
from lab.core.run import CHUNK, Run, run_together
from lab.core.settings import Setting, Value
from lab.core.setup import SAMPLING, Setup
from lab.core.tables import Table, Tabular

if TYPE_CHECKING:
    from concurrent.futures import Executor

MOST_CELLS = 10_000
MOST_ROWS = 4 * CHUNK  # that one pass of the engine returns, over all its forks
Axes = Mapping[str, Sequence[Value]]


@dataclass(frozen=True)
class Cell:
    settings: dict[str, Value]
    leaders: list[str]  # the best design, then any within noise of it
    metrics: dict[str, dict[str, Estimate]]  # by design
    digests: dict[str, str]

    @classmethod
    def of(cls, settings: dict[str, Value], runs: Mapping[str, Run], metric: Metric) -> Cell:
        name = metric.name
        estimates = {word: run.metrics | {name: run.sample(name).estimate} for word, run in runs.items()}
        return cls(
            settings, leaders(runs, metric), estimates, {word: run.digest for word, run in runs.items()}
        )


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Tabular):
    """The result of `lab.sweep`. Cells run along the last setting first."""

    setup: Setup
    axes: Axes
    metric: Metric
    cells: list[Cell]

    @property
    def settings(self) -> list[Setting]:
        return [setting_of(self.setup, name) for name in self.axes]

    @cached_property
    def designs(self) -> dict[str, str]:
        contrast = self.setup.bench.settings[self.setup.bench.contrast]
        return {word: contrast.show(word) for word in self.cells[0].metrics}

    @cached_property
    def _codes(self) -> dict[str, str]:
        """Two letters for each design: its first, its initials, or its first with a later one."""
        codes: dict[str, str] = {}
        for number, (word, label) in enumerate(self.designs.items(), 1):
            initials = "".join(each[0] for each in label.split())[:2].upper()
            tried = (
                label[:2],
                initials,
                *(label[0] + each for each in label[2:] if each.isalpha()),
                str(number),
            )
            codes[word] = next(each for each in tried if each not in codes.values())
        return codes

    def code(self, words: Sequence[str]) -> str:
        return "=".join(code for word, code in self._codes.items() if word in words)

    @property
    def finding(self) -> str:
        if len(self.designs) == 1:
            return ""
        wins = {
            label: sum(cell.leaders == [word] for cell in self.cells) for word, label in self.designs.items()
        }
        ranked = sorted(filter(wins.get, wins), key=wins.__getitem__, reverse=True)
        parts = [f"{label} wins {wins[label]:,}" for label in ranked]
        if ties := len(self.cells) - sum(wins.values()):
            parts.append(f"{ties:,} {'is' if ties == 1 else 'are'} too close to call")
        return f"Of {counted(len(self.cells), 'cell')}, {listing(parts, 'and')}."

    def _rows(self) -> Iterator[dict[str, Any]]:
        for cell in self.cells:
            for word, estimates in cell.metrics.items():
                row = {**cell.settings, self.setup.bench.contrast: word, "leads": word in cell.leaders}
                for name in dict.fromkeys(each.name for each in self.setup.bench.metrics):
                    each = estimates.get(name, Estimate())
                    figures = {name: each.value, f"{name}_low": each.low, f"{name}_high": each.high}
                    row |= {key: math.nan if value is None else value for key, value in figures.items()}
                yield row | {"digest": cell.digests[word]}

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """One row for each design in each cell, ready for `pandas.DataFrame` or `polars.DataFrame`."""
        rows = list(self._rows())
        columns = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        return {
            name: each for name, each in columns.items() if each.dtype != float or not np.isnan(each).all()
        }

    def to_dict(self) -> dict[str, Any]:
        return self.setup.to_dict() | {
            "axes": {name: list(values) for name, values in self.axes.items()},
            "metric": self.metric.name,
            "cells": [asdict(cell) for cell in self.cells],
        }

    def figures(self) -> Table:
        rows = [
            [
                *(setting.show(cell.settings[setting.name]) for setting in self.settings),
                *(self.metric.show_fully(each[self.metric.name]) for each in cell.metrics.values()),
                " = ".join(self.designs[word] for word in cell.leaders),
            ]
            for cell in self.cells
        ]
        headers = [*(setting.label for setting in self.settings), *self.designs.values(), "Wins"]
        footer = f"{self.finding}\n= marks a tie within noise. Each run has {self.setup.sampling_words()}."
        return Table(self.metric.label, headers, rows, footer.strip())

    def table(self) -> Table:
        figures = self.figures()
        if len(self.axes) == 1 or len(self.designs) == 1 or len(self.cells) <= 24:
            return figures
        down, across = self.settings
        width, winners = len(self.axes[across.name]), [self.code(cell.leaders) for cell in self.cells]
        rows = [
            [down.show(value), *winners[index * width : (index + 1) * width]]
            for index, value in enumerate(self.axes[down.name])
        ]
        headers = [f"{down.flag} \\ {across.flag}", *map(across.show, self.axes[across.name])]
        key = ", ".join(f"{self.code([word])}: {label}" for word, label in self.designs.items())
        return Table(f"Who wins on {self.metric.label} ({key})", headers, rows, figures.footer)


def setting_of(setup: Setup, name: str) -> Setting:
    settings = setup.bench.settings | SAMPLING
    if name not in settings:
        raise unknown("setting to sweep", name, settings)
    return settings[name]


def read_axes(setup: Setup, given: Mapping[str, Iterable[object]]) -> Axes:
    if len(given) > 2:
        raise InputError(f"A sweep takes one or two settings, not {listing(given, 'and')}.")
    axes = {}
    for name, values in given.items():
        setting = setting_of(setup, name)
        axes[name] = [setting.read(value) for value in itertools.islice(values, MOST_CELLS + 1)]
    if not 1 <= math.prod(map(len, axes.values())) <= MOST_CELLS:
        raise InputError(f"A sweep over {listing(axes, 'and')} must have 1 to {MOST_CELLS:,} cells.")
    return {name: tuple(dict.fromkeys(values)) for name, values in axes.items()}


def map_axes(setup: Setup) -> Axes:
    """The bench's decision map, with the setup's own values in place of the nearest."""
    axes = {}
    for name, usual in setup.bench.map_axes.items():
        own, limit = setup.values[name], setup.bench.settings[name].about.at_most
        values = [value for value in usual if not limit or float(value) <= float(setup.values[limit])]
        if own not in values:
            values[min(range(len(values)), key=lambda at: abs(float(values[at]) - float(own)))] = own
        axes[name] = tuple(values)
    return axes


def _run_cells(
    setup: Setup, designs: Sequence[str], metric: str, places: list[dict[str, Value]]
) -> list[Cell]:
    contrast = setup.bench.contrast
    runs = {
        word: run_together([setup.change({**each, contrast: word}) for each in places]) for word in designs
    }
    return [
        Cell.of(place, {word: each[index] for word, each in runs.items()}, setup.bench.metric(metric))
        for index, place in enumerate(places)
    ]


def groups(setup: Setup, places: list[dict[str, Value]]) -> list[list[dict[str, Value]]]:
    """Cells that the engine can take in one pass: a stack of rows, and each fork of those."""
    forking = setup.bench.forks and setup.bench.forks[0]
    alike: dict[tuple[Value, ...], dict[tuple[Value, ...], list[dict[str, Value]]]] = {}
    for place in places:
        own = {name: value for name, value in place.items() if name != forking}
        fixed = tuple(value for name, value in own.items() if not setting_of(setup, name).about.stacks)
        alike.setdefault(fixed, {}).setdefault(tuple(own.values()), []).append(place)
    tasks, found = int(max(place.get("tasks", setup.tasks) for place in places)), []
    for stack in (list(each.values()) for each in alike.values()):
        size, forks = max(min(CHUNK, MOST_ROWS // len(stack[0])) // tasks, 1), max(MOST_ROWS // tasks, 1)
        for start, first in itertools.product(range(0, len(stack), size), range(0, len(stack[0]), forks)):
            found.append(
                [place for cells in stack[start : start + size] for place in cells[first : first + forks]]
            )
    return found


def sweeping(
    setup: Setup,
    axes: Axes,
    metric: Metric,
    designs: Sequence[str] = (),
    executor: Executor | None = None,
) -> Job[Sweep]:
    places = [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]
    for place in places:
        setup.change(place)  # a contradiction is refused before any work
    work = partial(_run_cells, setup, designs or list(setup.alternatives()), metric.name)
    batches, cells = groups(setup, places), dict[tuple[Value, ...], Cell]()
    with ExitStack() as cancelling:
        done: Iterable[list[Cell]] = map(work, batches)
        if executor:
            futures = [executor.submit(work, group) for group in batches]
            for future in futures:
                cancelling.callback(future.cancel)
            done = (future.result() for future in futures)
        for group in done:
            cells |= {tuple(cell.settings.values()): cell for cell in group}
            yield len(cells) / len(places)
    return Sweep(setup, axes, metric, [cells[tuple(place.values())] for place in places])
