"""What every attempt records, with or without its calls: totals, repeated trials, routes and failures."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from lab.benches.architectures.agents import USUAL_AGENTS, Roster
from lab.benches.architectures.design import Link
from lab.core.setup import Setup
from lab.intake.fitting.tallies import Blocks, Guess, Ranged, Tally
from lab.intake.fitting.trial import TOTALS
from lab.intake.records import Attempt

OBSERVABLE = *TOTALS, "user_turns", "reasoning_tokens"
MOST_TRIALS = 8
# In a user's words for why a task failed.
MISROUTED = re.compile(r"rout|wrong[ _-](agent|specialist|peer|worker|team)", re.IGNORECASE)
LOST_DETAIL = re.compile(
    r"hand[ _-]?(off|over)|summary|brief|lost|missing[ _-](context|detail)", re.IGNORECASE
)


def figures(attempt: Attempt) -> dict[str, float]:
    """Its totals and its outcome, under the names of `trial.TOTALS`."""
    found = dict(attempt.totals)
    if "input_tokens" in found and "output_tokens" in found:
        found["total_tokens"] = found["input_tokens"] + found["output_tokens"]
    return found if attempt.success is None else found | {"success": float(attempt.success)}


def _note_route(tally: Tally, attempt: Attempt, by_failure: bool) -> None:
    """`by_failure` is whether some failure is put down to routing, so that the others are not."""
    if attempt.expected_route and attempt.route:
        taken = {each.casefold() for each in attempt.route}
        missed = sum(each.casefold() not in taken for each in attempt.expected_route)
        tally.note("misrouted", missed, len(attempt.expected_route))
        if missed and attempt.success is not None:
            tally.note("misrouted and failed", not attempt.success)
    elif by_failure and attempt.success is not None:
        tally.note("failed by routing", bool(MISROUTED.search(attempt.failure)))


def tallied(attempts: Sequence[Attempt]) -> Blocks:
    blocks, trials = Blocks(each.task for each in attempts), defaultdict[tuple[str, str], list[bool]](list)
    reasons = {each.failure for each in attempts}
    by_failure = any(map(MISROUTED.search, reasons))
    lost = {each for each in reasons if LOST_DETAIL.search(each) and not MISROUTED.search(each)}
    for attempt in attempts:
        tally = blocks.of[attempt.task]
        for name, amount in figures(attempt).items():
            tally.note(name, amount)
        if "cached_tokens" in attempt.totals and "input_tokens" in attempt.totals:
            tally.note("cache share", attempt.totals["cached_tokens"], attempt.totals["input_tokens"])
        _note_route(tally, attempt, by_failure)
        if attempt.success is not None:
            trials[attempt.task, attempt.trial_of].append(attempt.success)
            if lost and (attempt.success or attempt.failure in lost):  # another failure may hide a loss
                tally.note("lost a detail", not attempt.success)
    for (task, _), results in trials.items():
        for count in range(1, min(len(results), MOST_TRIALS) + 1):
            blocks.of[task].note(
                f"pass^{count}", math.comb(sum(results), count) / math.comb(len(results), count)
            )
        if len(results) > 1:
            blocks.of[task].note("repeated", sum(results) / len(results))
    return blocks


def means(tally: Tally) -> dict[str, float]:
    return {name: tally.mean(name) for name in OBSERVABLE if tally.cases(name)}


def repeats(tally: Tally) -> dict[str, Guess]:
    """The share r of outcomes that repeat, from pass^2 = r p + (1 - r) p^2."""
    once = tally.mean("repeated")
    if not 1e-9 < once < 1 - 1e-9:
        return {}
    share = (tally.mean("pass^2") - once**2) / (once - once**2)
    return {"repeat_share": Guess(share, tally.cases("pass^2"))}


def _each(share: float, breadth: float) -> float:
    """The chance for one subtask of what befalls a share of tasks."""
    return float(1 - max(1 - share, 0) ** (1 / breadth))


def fallible_links(roster: Roster) -> list[Link]:
    """The links at which a model can choose the wrong agent."""
    return [each for each in roster.design.links if roster.accuracy(each) is not None]


def does_extra_work(roster: Roster) -> bool:
    return any(each.works and roster.briefed(each) for each in roster.design.pools.values())


def _as_accuracy(error: Ranged, setup: Setup) -> dict[str, Ranged]:
    """The setting, which is for eight agents and the usual model, that errs this often in a design."""
    roster, values = Roster(setup.instance()), dict[str, Any](setup.values)
    if not (links := fallible_links(roster)):
        return {}
    options = sum(map(roster.options, roster.choices(links[0].source)))
    crowding = values["routing_slope"] * math.log(options / USUAL_AGENTS)
    proneness = roster.member(roster.design.pools[links[0].source]).traits.errors or 1

    def setting(share: float) -> float:
        accuracy = 1 - share / proneness
        return float(accuracy if accuracy > values["best_routing"] and crowding < 0 else accuracy + crowding)

    found = Ranged(setting(error.value), setting(error.high), setting(error.low), error.cases)
    overlap = "_overlap" * bool(values["overlap"])
    return {f"{'supervisor' if each.calls else 'peer'}{overlap}_accuracy": found for each in links}


def _errors(tally: Tally, setup: Setup) -> dict[str, Guess]:
    values, found = setup.values, {}
    if cases := tally.cases("misrouted"):
        found["error"] = Guess(tally.mean("misrouted"), cases, True)
    elif tally["sent back"]:  # a wrong peer that has a go at the work is not seen
        seen = 1 - float(values["wrong_peer_attempts"]) * tally.mean("handed to a peer")
        found["error"] = Guess(min(tally.mean("sent back") / (seen or 1), 1), tally.cases("sent back"), True)
    elif cases := tally.cases("failed by routing"):
        found["error"] = Guess(_each(tally.mean("failed by routing"), float(values["breadth"])), cases, True)
    if cases := tally.cases("lost a detail"):
        found["summary_loss"] = Guess(
            _each(tally.mean("lost a detail"), float(values["breadth"])), cases, True
        )
    return found


def routing(blocks: Blocks, setup: Setup) -> dict[str, Ranged]:
    """What a team's routes and failures say of its choices and its summaries."""
    found, whole = blocks.ranged(lambda tally: _errors(tally, setup)), blocks.whole
    if error := found.pop("error", None):
        least = min(0.5 / (error.cases + 1), 1 - float(setup.values["best_routing"]))  # nobody is perfect
        found |= _as_accuracy(error._replace(value=max(error.value, least)), setup)
        fatal = (
            whole.mean("misrouted and failed") if whole.cases("misrouted") else whole["failed by routing"] > 0
        )
        if fatal > 0.5:  # so a wrong route is not noticed and tried again
            found["supervisor_tries"] = Ranged.assumed(1)
            found["wrong_peer_attempts"] = Ranged.assumed(fatal)
    return applying(found, setup)


def applying(found: Mapping[str, Ranged], setup: Setup) -> dict[str, Ranged]:
    return {name: each for name, each in found.items() if setup.bench.settings[name].applies(setup.values)}
