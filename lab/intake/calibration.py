"""A profile from runs: a design, settings with their intervals, and a check against what was observed."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lab import benches
from lab.benches.architectures import design_files
from lab.core.bench import DEFAULT_BENCH, Bench
from lab.core.errors import InputError, listing, quote
from lab.core.jobs import Job, part
from lab.core.setup import SAMPLING, Setup
from lab.core.shorthands import STARTS
from lab.core.tables import Table, Tabular
from lab.intake.catalog import Catalog
from lab.intake.fitting import checking, contrasts, finding, outcomes, showing, structure
from lab.intake.fitting.checking import CHECKED, Check
from lab.intake.fitting.contrasts import FEWEST_TASKS
from lab.intake.fitting.fits import Arm, Fit, giving_way
from lab.intake.fitting.selection import select
from lab.intake.fitting.system import fitting
from lab.intake.fitting.tallies import Ranged
from lab.intake.fitting.visits import visits_of
from lab.intake.records import Attempt
from lab.intake.runs import Runs
from lab.state.layers import Layers
from lab.state.profiles import Profile
from lab.state.question import Measurement

MOST_TRACED = 2000  # attempts whose single calls are looked at. The totals are of them all.
HELD, MEASURED, READ, FITTED = "held", "measured", "from your files", "fitted, given our assumptions"


@dataclass(frozen=True, repr=False)
class Calibration(Tabular):
    """A fit to some runs. With too few tasks, it has no `profile` and no `check`."""

    observed: dict[str, Any]
    skipped: dict[str, int]
    notes: list[str]
    profile: Profile | None = None
    setup: Setup | None = None
    check: dict[str, Check] = field(default_factory=dict)
    basis: dict[str, str] = field(default_factory=dict)  # of each setting that is not simply assumed
    design: str | None = None  # the one that a team's traces show, as a value of `architecture`
    design_tables: Sequence[Table] = ()

    @property
    def mismatches(self) -> list[str]:
        """Simulated figures that lie outside the observed interval, and more than 15% off."""
        return [name for name, pair in self.check.items() if not checking.matches(name, pair)]

    @property
    def warning(self) -> str:
        if not self.mismatches:
            return ""
        labels = listing((CHECKED[name].label for name in self.mismatches), "and")
        return f"The model does not match your runs on {labels}, so do not trust its figures for this system."

    def to_dict(self) -> dict[str, Any]:
        settings, measured = (
            (dict(self.profile.settings), self.profile.measured) if self.profile else ({}, ())
        )
        held = {name: settings.pop(name) for name, basis in self.basis.items() if basis == HELD}
        estimates = {
            name: {"value": settings.pop(name), "low": low, "high": high, "samples": count}
            for name, low, high, count in measured
            if name not in held
        }
        return {
            "observed": self.observed,
            "skipped": self.skipped,
            "enough": bool(self.profile),
            "notes": self.notes,
            "mismatches": self.mismatches,
            "design": self.design and showing.design_dict(self.design),
            "held": held,
            "measured": estimates,
            "assumed": settings,
            "check": {
                name: {
                    "observed": seen.value,
                    "simulated": made.value,
                    "observed_low": seen.low,
                    "observed_high": seen.high,
                }
                for name, (seen, made) in self.check.items()
            },
        }

    def table(self) -> Table:
        rows = [
            [name.replace("_", " ").capitalize(), f"{value:,}" if isinstance(value, int) else f"{value:.3f}"]
            for name, value in self.observed.items()
            if value is not None
        ]
        skipped = [f"Skipped: {count:,} ({what})." for what, count in self.skipped.items()]
        return Table("What the files hold", ["Figure", "Total"], rows, "\n".join([*skipped, *self.notes]))

    def _settings_table(self, profile: Profile, setup: Setup) -> Table:
        measured, rows = {each.name: each for each in profile.measured}, []
        for name in sorted(
            self.basis, key=lambda name: (HELD, MEASURED, READ, FITTED).index(self.basis[name])
        ):
            setting, basis = setup.bench.settings[name], self.basis[name]
            if basis == MEASURED:
                _, low, high, samples = measured[name]
                basis = f"{basis}: {setting.show(low)} to {setting.show(high)}, n = {samples:,}"
            rows.append([setting.label, setting.amount(setup.values[name]), basis])
        footer = "Intervals are 95%, over tasks. Every other setting is our assumption."
        return Table("Measured, and assumed", ["Setting", "Value", "Basis"], rows, footer)

    def _check_table(self, setup: Setup) -> Table:
        rows = []
        for name, pair in self.check.items():
            label, unit, *_ = CHECKED[name]
            figures = (f"{unit.show(each.value)} {unit.show_noise(each)}" for each in pair)
            rows.append([label, *figures, "NO" if name in self.mismatches else "yes"])
        method = (
            "The model was fitted to these figures, so a match shows that it can describe them, and no more."
        )
        return Table(
            f"Does the model match? ({setup.title})",
            ["Metric", "Observed", "Simulated", "Match"],
            rows,
            f"{method}\n{self.warning}".strip(),
        )

    def tables(self) -> list[Table]:
        tables = [self.table(), *self.design_tables]
        if self.profile and self.setup:
            tables += [self._settings_table(self.profile, self.setup), self._check_table(self.setup)]
        return tables

    def __repr__(self) -> str:
        return "\n\n\n".join(map(repr, self.tables()))

    def _repr_html_(self) -> str:
        return "".join(table.html() for table in self.tables())


def _start(bench: Bench, held: Mapping[str, Any]) -> Fit:
    """The setup that a fit starts from. A preset is only other assumptions, so it is not held."""
    given = {name.replace("-", "_"): value for name, value in held.items() if name not in SAMPLING}
    if given.pop("events", None):
        raise InputError(
            "An event cannot be held in a fit. Calibrate first, and add it to the profile's run."
        )
    preset = {"preset": given.pop("preset")} if "preset" in given else {}
    given = bench.resolve(given)
    values = bench.defaults | bench.resolve(preset)
    values |= {name: bench.settings[name].read(given[name]) for name in given.keys() & bench.settings}
    for name, count in bench.lists:
        if values[name]:
            values[count] = given[count] = str(values[name]).count(",") + 1
    return Fit(Setup(bench).change(preset | giving_way(bench, values, given) | given), frozenset(given))


def _arm(name: str, attempts: Sequence[Attempt], runs: Runs, catalog: Catalog | None, start: Fit) -> Arm:
    itemised = [each for each in attempts if each.calls]
    if 2 * len(itemised) < len(attempts) or not itemised:
        return Arm(name, attempts, (), None, catalog)
    itemised.sort(key=lambda each: zlib.crc32(each.task.encode(errors="replace")))
    traced = [(each, visits_of(each)) for each in itemised[:MOST_TRACED]]
    walks = [walk for _, walk in traced]
    catalog = catalog or structure.offered(walks, runs.definitions)
    domains = int(start.setup.values["domains"]) if "domains" in start.held else None
    return Arm(name, attempts, traced, finding.find(walks, catalog, runs.definition_tokens, domains), catalog)


def _observed(runs: Runs) -> dict[str, Any]:
    """Trials are those of the first arm, since another design's run of a task is no trial of it."""
    first = outcomes.tallied([each for each in runs.attempts if each.arm == runs.attempts[0].arm]).whole
    transfers = first.mean("handoffs") + first.mean("delegations")
    passes = [f"pass^{count}" for count in range(1, outcomes.MOST_TRIALS + 1) if first.cases("pass^2")]
    return {
        **runs.observed,
        "cache_share": first.mean("cache share") if first.cases("cache share") else None,
        "handoffs_per_task": transfers or None,
        **{name: first.mean(name) for name in passes if first.cases(name)},
    }


def _notes(arm: Arm, fit: Fit, checks: Mapping[str, Check]) -> Iterator[str]:
    if not any(name.endswith("_accuracy") for name in fit.measured):
        yield (
            "Runs of one agent say nothing about routing: a team's figures rest on our assumptions."
            if fit.setup.values["architecture"] == "single"
            else "The runs do not say whether a route was right, so routing rests on our assumptions."
        )
    if arm.found and arm.found.is_team and not arm.found.ways:
        yield (
            f"No one design fits these traces, so they are taken as a {arm.found.architecture}. If they are "
            "of several systems, this fit describes none of them: give each its own arm."
        )
    if not arm.catalog:
        yield "Without a catalog, prompt and tool tokens cannot be told apart, and domains are a guess."
    if "success" not in checks:
        yield "No outcomes were recorded, so success rests on our assumptions."
    else:
        yield (
            "The model blames its own mistakes for failures first, and other errors for the rest, so any "
            "gain from a team or from tool search is our assumption. Read some failures."
        )
    cache_known = "caching" in fit.held or any("cached_tokens" in each.totals for each in arm.attempts)
    if "tokens_per_task" in checks and not cache_known:
        yield "The runs do not say what was cached. " + (
            "If you use a prompt cache, hold that setting."
            if fit.setup.values["caching"] == "off"
            else "The fit assumes a prompt cache. If you use none, hold that setting."
        )
    if checks.keys() == {"success"}:
        yield "Only outcomes were recorded, so cost and latency rest on our assumptions."
    elif "cost_per_1000_tasks" not in checks and "read_price" not in fit.known:
        yield "The runs give no cost, and no model whose prices we have: set your own."


def _basis(fit: Fit, start: Setup) -> dict[str, str]:
    values, found = fit.setup.values, {}
    for name, setting in start.bench.settings.items():
        if name in fit.held:
            found[name] = HELD
        elif name in fit.measured:
            found[name] = MEASURED
        elif name in fit.read and (values[name] != start.values[name] or setting.about.main):
            found[name] = READ
        elif values[name] != start.values[name] and setting.applies(values):
            found[name] = FITTED
    return found


def _profile(fit: Fit, arm: Arm, checks: dict[str, Check]) -> Profile:
    """The profile states whatever a preset or a workload could change, since the fit relies on that."""
    setup, bench = fit.setup, fit.setup.bench
    stated = {
        name for kind in STARTS for each in bench.shorthands[kind].options.values() for name in each.values
    }
    stated |= {"architecture", *fit.held, *fit.ranges, *dict(setup.changes)}
    known = {
        name: float(setup.values[name])
        for name in fit.held
        if bench.settings[name].kind in ("whole", "number")
    }
    ranges = fit.measured | {name: Ranged(each, each, each, 1) for name, each in known.items()}
    measured = (
        Measurement.read(bench, name, ranges[name].low, ranges[name].high, max(round(ranges[name].cases), 1))
        for name in bench.in_order(set(ranges))
    )
    return Profile(
        Layers(
            bench,
            files={name: setup.values[name] for name in bench.in_order(stated)},
            measured=tuple(measured),
            observed=checking.observations(arm.attempts, checks, setup),
        )
    )


def _fit_arms(today: Arm, others: Sequence[Arm], start: Fit, notes: list[str]) -> Job[Fit]:
    if not today.found and others and (design := contrasts.design_of(today)):
        start.take({"architecture": design})
    fit = yield from part(fitting(today, start), 0, 0.3 if others else 1)
    learnt: dict[str, Ranged] = {}
    for other in others:
        found = yield from part(contrasts.learning(today, fit, other, start), 0.3, 0.8)
        if found is None:
            notes.append(
                f"The arm {quote(other.name)} adds nothing to the fit. For that, an arm needs at least "
                f"{FEWEST_TASKS} tasks, and its traces or a label that names its design: "
                f"{listing(design_files.DESIGNS.names[:6])}."
            )
        learnt = (found or {}) | learnt
    if outcomes.applying(learnt, fit.setup):  # then today's system has them too
        start.estimate(learnt)
        return (yield from part(fitting(today, start), 0.8, 1))
    fit.estimate(learnt)
    return fit


def calibrating(
    runs: Runs, catalog: Catalog | None = None, held: Mapping[str, Any] | None = None
) -> Job[Calibration]:
    """`held` is what the user knows, as `Setup.change` takes it. The first arm is today's system."""
    start = _start(benches.load(DEFAULT_BENCH), held or {})
    usual, observed, skipped = start.setup, _observed(runs), dict(runs.skipped)
    chosen = select(runs.attempts, str((held or {}).get("lead_model", "")))
    today, *others = (_arm(name, some, runs, catalog, start) for name, some in chosen.arms.items())
    yield 0.1
    notes, tables = [*runs.notes, *chosen.notes], showing.design_tables(today.found)
    design = today.found.architecture if today.found and tables else None
    if (count := len({each.task for each in today.attempts})) < FEWEST_TASKS:
        tasks = "One task is" if count == 1 else f"{count} tasks are"
        notes.insert(0, f"{tasks} too little to calibrate on. Give at least {FEWEST_TASKS}, and better 30.")
        return Calibration(observed, skipped, notes, design=design, design_tables=tables)
    fit = yield from part(_fit_arms(today, others, start, notes), 0.1, 0.95)
    checks = checking.check(today.attempts, fit.setup)
    notes = [*_notes(today, fit, checks), *notes]
    profile = _profile(fit, today, checks)
    return Calibration(
        observed, skipped, notes, profile, fit.setup, checks, _basis(fit, usual), design, tables
    )
