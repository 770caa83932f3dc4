"""A calibration with the runs behind it: arms compared, spending by agent, designs and timelines."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from lab import benches
from lab.core.bench import DEFAULT_BENCH
from lab.core.errors import InputError, quote
from lab.core.jobs import Job, in_turn, part
from lab.core.measures.units import counted
from lab.core.setup import Setup
from lab.core.tables import Table
from lab.intake.calibration import Calibration, calibrating
from lab.intake.catalog import Catalog
from lab.intake.fitting.finding import find
from lab.intake.fitting.selection import select
from lab.intake.fitting.structure import offered
from lab.intake.fitting.visits import visits_of
from lab.intake.real.arms import Arm, grouping, short
from lab.intake.real.comparison import ArmComparison
from lab.intake.real.prices import Prices
from lab.intake.real.spending import Spending, spending
from lab.intake.real.timelines import RealReplay, replays
from lab.intake.runs import Runs

MOST_ARMS = 40  # counted once for each model
MOST_WALKED = 200  # attempts, to find the design of an arm that is not fitted


class ArmShown(NamedTuple):
    spending: Spending
    design: Setup | None  # as its traces show it; only the design and the tools are to be relied on


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class CalibratedRuns(Calibration):
    """A calibration, and the runs behind it. It has a `comparison` if the runs have arms."""

    arms: dict[Arm, ArmShown] = field(default_factory=dict)
    comparison: ArmComparison | None = None
    left_out: tuple[str, ...] = ()  # what is not shown, and why

    def timelines(self, task: str | int) -> list[RealReplay]:
        """A task call by call, in each arm and trial. It is an id or, failing that, a place from 1."""
        name, ids = str(task), list(dict.fromkeys(each for arm in self.arms for each in arm.tasks))
        if name not in ids:
            if not (name.isdecimal() and len(name) < 10 and 1 <= int(name) <= len(ids)):
                raise InputError(
                    f"No task has the id {quote(name)}. Give an id, such as {quote(ids[0])}, or a number "
                    f"from 1 to {len(ids):,}."
                )
            name = ids[int(name) - 1]
        return [each for arm in self.arms for each in replays(arm, name)]

    @property
    def fitted_to(self) -> str:
        """Such as "20 runs", and whose they are if there are others."""
        arm = next((arm for arm, each in self.arms.items() if each.spending.total.model), None)
        if not arm or not (arm.name and len(self.arms) > 1):
            return counted(len(arm.attempts) if arm else self.observed["attempts"], "run")
        return f"{counted(len(arm.attempts), 'run')} of “{arm.title}”"

    def fit_tables(self) -> list[Table]:
        return super().tables()

    def real_tables(self) -> list[Table]:
        """Totals alone are in a comparison already, unless the fitted model's stand beside them."""
        compared = self.comparison.tables() if self.comparison else []
        spent = [each.spending for each in self.arms.values() if each.spending.figures]
        return [
            *compared,
            *(each.table() for each in spent if each.agents or each.total.model or not compared),
            *(Table(note, (), ()) for note in self.left_out),
        ]

    def tables(self) -> list[Table]:
        first, *others = self.fit_tables()
        return [first, *self.real_tables(), *others]

    def to_dict(self) -> dict[str, Any]:
        return super().to_dict() | {
            "comparison": self.comparison and self.comparison.to_dict(),
            "by_agent": [each.spending.to_dict() for each in self.arms.values()],
            "left_out": list(self.left_out),
        }


def _design(arm: Arm, runs: Runs, catalog: Catalog | None) -> tuple[Setup | None, dict[str, str]]:
    """The design that an arm's traces show, and each agent's role in it."""
    walks = [visits_of(each) for each in arm.attempts[:: -(-len(arm.attempts) // MOST_WALKED)] if each.calls]
    if not walks:
        return None, {}
    found = find(walks, catalog or offered(walks, runs.definitions), runs.definition_tokens)
    roles = {agent.name: role for role, agents in found.pools.items() for agent in agents}
    if not (counts := found.sizes.holdings.counts):
        return None, roles
    settings = {
        "architecture": found.architecture,
        "tools": sum(counts),
        "domains": len(counts),
        "domain_sizes": ",".join(f"{count}x1" for count in counts),
        "breadth": 1,
    }
    try:
        return Setup(benches.load(DEFAULT_BENCH)).change(settings), roles
    except InputError:  # it is beyond what the lab can draw
        return None, roles


def _showing(arm: Arm, runs: Runs, catalog: Catalog | None, fitted: Setup | None) -> Job[ArmShown]:
    design, roles = _design(arm, runs, catalog)
    # Without a catalog, the fit's tools and domains are guesses, and the traces show none of them.
    catalogued = fitted if fitted and fitted.values["domain_sizes"] else None
    return ArmShown((yield from spending(arm, fitted, roles)), design and (catalogued or design))


def calibrating_runs(
    runs: Runs,
    catalog: Catalog | None,
    held: Mapping[str, Any],
    baseline: str | None = None,
    labels: Iterable[str] = (),
) -> Job[CalibratedRuns]:
    """`labels` are the arms that files were given as."""
    bench = benches.load(DEFAULT_BENCH)
    usual = {name: bench.settings[name].read(value) for name, value in bench.resolve(held).items()}
    prices = Prices(bench.defaults | usual, {name: usual[name] for name in usual.keys() & held.keys()})
    arms, unseen = yield from part(grouping(runs.attempts, prices, MOST_ARMS), 0, 0.1)
    names = {each.arm for each in runs.attempts}
    left_out = [f"Only the first {MOST_ARMS} arms and models are shown, and {unseen:,} more are not."] * bool(
        unseen
    )
    left_out += [
        f"No run is in the arm “{short(label)}”, since its files name their own arms."
        for label in dict.fromkeys(labels)
        if label not in names
    ]
    comparison = ArmComparison(arms, baseline) if any(each.name for each in arms) else None
    if baseline is not None and not comparison:
        raise InputError("A baseline is one of the arms, and these runs have none.")
    if comparison:
        left_out += comparison.notes
    if comparison and comparison.pairs:  # the fit takes the first arm for today's system
        runs.attempts.sort(key=lambda each: each.arm != comparison.baseline)
    calibration = yield from part(calibrating(runs, catalog, held), 0.1, 0.85)
    first = next(iter(select(runs.attempts, str(held.get("lead_model", ""))).arms.values()))[0]
    jobs = (
        _showing(
            arm,
            runs,
            catalog,
            calibration.setup if (arm.name, arm.model) == (first.arm, first.model) else None,
        )
        for arm in arms
    )
    shown = yield from part(in_turn(jobs), 0.85, 1)
    return CalibratedRuns(
        **{each.name: getattr(calibration, each.name) for each in fields(calibration)},
        arms=dict(zip(arms, shown, strict=True)),
        comparison=comparison,
        left_out=tuple(left_out),
    )
