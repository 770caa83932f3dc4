"""A real system's catalog and runs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from lab import benches
from lab.api.plotting import as_kind, plots
from lab.benches import includes
from lab.core.bench import DEFAULT_BENCH
from lab.core.errors import InputError, quote, unknown
from lab.core.jobs import Job, finish, in_turn, part
from lab.formats import folders
from lab.formats.files import FilePath
from lab.intake.catalog import Catalog
from lab.intake.real.distributions import Distributions
from lab.intake.real.shown import CalibratedRuns, calibrating_runs
from lab.intake.runs import Runs, reading

if TYPE_CHECKING:
    from lab.ui.plots.standalone import Plots


class PlottedRuns(CalibratedRuns):
    """The result of `lab.calibrate`."""

    def plot(self, metric: str | None = None) -> Plots:
        """Each arm's tasks along one metric: by default, tokens."""
        return plots("distributions", [Distributions.of(list(self.arms), metric)])


def catalog(*paths: FilePath, by: str | None = None, domains: Iterable[str] = ()) -> Catalog:
    """Read tool lists. Domains are proposed `by` "file" or "name". Each of `domains` is `NAME=PATTERNS`."""
    return Catalog.open(_paths(paths), by, [domains] if isinstance(domains, str) else domains)


def calibrate(
    *paths: FilePath,
    catalog: Catalog | FilePath | None = None,
    arms: Mapping[str, FilePath | Iterable[FilePath]] | None = None,
    baseline: str | None = None,
    **held: Any,
) -> PlottedRuns:
    """Fit the model to traces or a CSV of runs. The result's `profile` can be given to any other function.

    `arms` gives each arm's files, and the result's `comparison` sets each against the `baseline`.
    Other keywords are settings that you know, which the fit holds.
    """
    if not isinstance(arms or {}, Mapping):
        raise InputError(f"arms must be a dict from each arm's name to its files, not {quote(arms)}.")
    labelled = [(str(name), path) for name, own in (arms or {}).items() for path in _paths([own])]
    return as_kind(PlottedRuns, finish(calibrate_job(_paths(paths), catalog, labelled, baseline, held)))


def _paths(given: Iterable[Any]) -> list[FilePath]:
    return [path for each in given for path in (each if _is_several(each) else [each])]


def _is_several(given: object) -> bool:
    return isinstance(given, Iterable) and not isinstance(given, str | bytes)


def _checked(held: Mapping[str, Any]) -> dict[str, Any]:
    """The settings to hold, checked before any file is read, since reading may take a while."""
    bench = benches.load(DEFAULT_BENCH)
    given = includes.opened(bench, held)
    for name, value in bench.resolve(given).items():
        if name not in bench.settings:
            raise unknown("setting", name, [*bench.settings, *bench.shorthands])
        bench.settings[name].read(value)
    return dict(given)


def _reading_arms(arms: Sequence[tuple[str, FilePath]]) -> Job[Runs]:
    runs = Runs()
    jobs = (folders.reading([path], partial(runs.add, arm=name)) for name, path in arms)
    passed = yield from in_turn(jobs)
    runs.skipped.update(folders.passed_over([name for some in passed for name in some]))
    yield from runs.finish(str(path) for _, path in arms)
    return runs


def calibrate_job(
    paths: Iterable[FilePath],
    tools: Catalog | FilePath | None,
    arms: Sequence[tuple[str, FilePath]],
    baseline: str | None,
    held: Mapping[str, Any],
) -> Job[CalibratedRuns]:
    values, arms = _checked(held), [(name.strip(), path) for name, path in arms]
    if not all(name for name, _ in arms):
        raise InputError("Every arm needs a name.")
    known = tools if tools is None or isinstance(tools, Catalog) else catalog(tools)
    job = _reading_arms([*(("", path) for path in paths), *arms]) if arms else reading(paths)
    runs = yield from part(job, 0, 0.6)
    return (
        yield from part(calibrating_runs(runs, known, values, baseline, (name for name, _ in arms)), 0.6, 1)
    )
