"""What only two designs on the same tasks can show: extra work, routing, and details that summaries lose."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from lab.benches.architectures.agents import Roster
from lab.benches.architectures.design_files import DESIGNS
from lab.core.errors import InputError
from lab.core.jobs import Job, part
from lab.core.setup import Setup
from lab.intake.fitting import outcomes
from lab.intake.fitting.fits import Arm, Fit
from lab.intake.fitting.system import fitting
from lab.intake.fitting.tallies import Blocks, Guess, Ranged, Tally
from lab.intake.fitting.trial import Trial

FEWEST_TASKS = 5
RIVALS = "accuracy_slope", "summary_loss", "wrong_peer_attempts", "dependency_share"
CALLS_PER_STEP = "model_calls/tool_calls"


class Clue(NamedTuple):
    """A setting, and the total whose ratio between two designs shows it."""

    name: str
    total: str
    rising: bool


def named_design(label: str) -> str | None:
    """The built-in design whose name is in an arm's label. The longest wins."""
    words = f"-{'-'.join(''.join(each if each.isalnum() else ' ' for each in label.lower()).split())}-"
    return max((name for name in DESIGNS.names if f"-{name}-" in words), key=len, default=None)


def design_of(arm: Arm) -> str | None:
    """A sheet's arm that has routes and no design's name is taken as a supervisor."""
    if arm.found:
        return arm.found.architecture
    routed = len({name for each in arm.attempts for name in each.route}) > 1
    return named_design(arm.name) or ("supervisor" if routed else None)


def _ratios(subject: Arm, reference: Arm) -> dict[str, Ranged]:
    """Each total of one arm over the other's, on the tasks that both ran if there are enough."""
    first, second = ({each.task for each in arm.attempts} for arm in (subject, reference))
    blocks = Blocks(shared if len(shared := first & second) >= FEWEST_TASKS else first | second)
    for side, arm in enumerate((subject, reference)):
        for attempt in arm.attempts:
            for name, amount in outcomes.figures(attempt).items() if attempt.task in blocks.of else ():
                blocks.of[attempt.task].note(f"{side} {name}", amount)

    def ratios(tally: Tally) -> dict[str, Guess]:
        found = {
            name: Guess(tally.mean(f"0 {name}") / tally.mean(f"1 {name}"), tally.cases(f"0 {name}"))
            for name in ("success", "model_calls", "tool_calls")
            if tally.cases(f"0 {name}") and tally.mean(f"1 {name}") > 1e-9
        }
        if "model_calls" in found and (steps := found.get("tool_calls")) and steps.value:
            found[CALLS_PER_STEP] = Guess(found["model_calls"].value / steps.value, steps.cases)
        return found

    return {name: each for name, each in blocks.ranged(ratios).items() if each.cases}


def _clues(subject: Setup, reference: Setup, ratios: dict[str, Ranged], known: set[str]) -> Iterator[Clue]:
    """Each total explains one setting that only the subject has."""
    settings, roster, left = subject.bench.settings, Roster(subject.instance()), set(ratios)
    chosen, briefed = outcomes.fallible_links(roster), outcomes.does_extra_work(roster)
    clues = [Clue("extra_work", total, True) for total in ("tool_calls", "model_calls") * briefed]
    if chosen:
        name = "supervisor_accuracy" if chosen[0].calls else "peer_accuracy"
        # A wrong route that is tried again costs calls. Any other costs the task.
        clues += [Clue(name, CALLS_PER_STEP, False)] * (roster.tries(chosen[0]) > 1)
        clues.append(Clue(name, "success", True))
    clues += [Clue("summary_loss", "success", False), Clue("wrong_peer_attempts", "success", False)]
    for clue in clues:
        setting = settings[clue.name]
        own = setting.applies(subject.values) and not setting.applies(reference.values)
        if own and clue.total in left and clue.name not in known:
            left.remove(clue.total)
            known = known | {clue.name}
            yield clue


def _solve(trial: Trial, clue: Clue, target: float) -> float:
    trial.turn(clue.total, target, clue.name, clue.rising)
    best = float(trial.setup.bench.defaults["best_routing"])
    if clue.name.endswith("accuracy") and trial.values[clue.name] > best:  # nobody is perfect
        trial.set({clue.name: best})
    return float(trial.values[clue.name])


def _rivals(setup: Setup, known: set[str]) -> Iterator[tuple[str, float]]:
    """The other assumptions that could explain a gap in success, each at both ends of its plausible range."""
    for name in RIVALS:
        setting = setup.bench.settings[name]
        if name not in known and setting.applies(setup.values):
            yield from ((name, end) for end in setting.about.plausible or ())


def _contrast(
    subject: Setup, reference: Setup, ratios: dict[str, Ranged], known: set[str]
) -> Job[dict[str, Ranged]]:
    clues, trial, base = (
        list(_clues(subject, reference, ratios, known)),
        Trial(subject, ()),
        Trial(reference, ()),
    )

    def settle(end: Clue | None = None, ratio: float = 0) -> dict[str, float]:
        """Each moves the others' totals, so they go round twice."""
        for clue in clues * min(len(clues), 2):
            _solve(trial, clue, base[clue.total] * (ratio if clue == end else ratios[clue.total].value))
        return {clue.name: float(trial.values[clue.name]) for clue in clues}

    values, centre, shifts = settle(), trial.setup, []
    for place, clue in enumerate(clues):
        for ratio in ratios[clue.total].low, ratios[clue.total].high:
            yield place / len(clues)
            trial.setup = centre
            shifts.append({name: value - values[name] for name, value in settle(clue, ratio).items()})
    for clue in (each for each in clues if each.total == "success"):
        for name, end in _rivals(centre, {*known, *values}):
            yield 1
            trial.setup = centre.change({name: end})
            target = Trial(reference.change({name: end}), ())["success"] * ratios["success"].value
            shifts.append(
                dict.fromkeys(values, 0.0) | {clue.name: _solve(trial, clue, target) - values[clue.name]}
            )

    def reach(name: str, sign: int) -> float:
        """Every total's doubt adds to it, and every rival's."""
        return values[name] + sign * float(sum(max(sign * each[name], 0) ** 2 for each in shifts) ** 0.5)

    return {
        name: Ranged(values[name], reach(name, -1), reach(name, 1), ratios[total].cases)
        for name, total, _ in clues
    }


def learning(today: Arm, fit: Fit, other: Arm, start: Fit) -> Job[dict[str, Ranged] | None]:
    """What another arm adds to today's fit. None if its design is unknown, or cannot run today's tasks."""
    if not (design := design_of(other)) or len({each.task for each in other.attempts}) < FEWEST_TASKS:
        return None
    with suppress(InputError):
        both = fit.copy()
        both.setup = fit.setup.change({"architecture": design})
        if design == "single" and not today.found:  # a team's totals hide its steps behind its routing
            alone = start.copy()
            alone.setup = start.setup.change({"architecture": design})
            both.setup = (yield from part(fitting(other, alone), 0, 0)).setup
        found = outcomes.routing(outcomes.tallied(other.attempts), both.setup)
        if other.found:
            blank = Fit(start.setup, start.held - {"architecture"})
            found = outcomes.applying((yield from part(fitting(other, blank), 0, 0.5)).ranges, both.setup)
        settings, values = fit.setup.bench.settings, fit.setup.values
        found = {name: each for name, each in found.items() if not settings[name].applies(values)}
        found.pop("extra_work", None)
        both.estimate(found)
        known = {*both.held, *both.measured}
        pair = [(other, both.setup), (today, both.setup.change({"architecture": values["architecture"]}))]
        for (subject, one), (reference, another) in pair, pair[::-1]:
            found |= yield from part(_contrast(one, another, _ratios(subject, reference), known), 0.5, 1)
        return found
    return None
