"""The settings that single calls measure: sizes, steps, turns and times."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from lab.intake.fitting import payloads
from lab.intake.fitting.found import Found
from lab.intake.fitting.tallies import Blocks, Guess, Tally
from lab.intake.fitting.visits import Turn, Visit
from lab.intake.records import Attempt

MEANS = (  # each is noted under the name of its setting
    *("output_tokens", "answer_tokens", "report_tokens", "summary_tokens", "result_tokens", "user_tokens"),
    *("reasoning_tokens", "tool_seconds", "request_tokens"),
)


def _subtasks(walk: Sequence[Visit], found: Found) -> list[tuple[Visit, int]]:
    """Each visit that worked, and how many subtasks it began. One that resumes after a reply begins none."""
    domain_of, turn_of, counted = found.sizes.holdings.domain_of, dict[str, int](), []
    for visit in filter(found.works, walk):
        domains = {domain_of[name] for turn in visit.turns for name in turn.tools if name in domain_of}
        resumes = turn_of.setdefault(visit.agent, turn := visit.turns[0].call.turn) != turn
        counted.append((visit, 0 if resumes else len(domains) or 1))
    return counted


def _note_output(tally: Tally, visit: Visit, turn: Turn, asks: bool, found: Found) -> None:
    if turn.tools and not turn.sent:
        tally.note("output_tokens", turn.written, len(turn.tools))
    elif turn.speaks and turn is visit.turns[-1] and visit.depth and not found.answers_directly(visit):
        tally.note("report_tokens", turn.written)
    elif asks or (turn.speaks and turn is visit.turns[-1] and found.answers(visit)):
        tally.note("answer_tokens", turn.written)


def _note_visit(tally: Tally, visit: Visit, found: Found) -> int:
    """Note a visit's sizes, and return how many questions it had for the user."""
    agent, reads = found.agent(visit), found.reads_first(visit)
    breaks, asked = {each.after for each in visit.children}, 0
    if visit in found.bounced or not agent or agent.verifies:
        return 0
    for place, (turn, following) in enumerate(itertools.zip_longest(visit.turns, visit.turns[1:]), 1):
        asks = bool(agent.works and turn.speaks and following and place not in breaks and place > reads)
        asks = asks and following.call.input != turn.call.input + turn.written  # or nobody replied
        asked += asks
        if turn.call.estimated:
            continue
        _note_output(tally, visit, turn, asks, found)
        if following and place not in breaks and not following.call.estimated:
            grown = following.call.input - turn.call.input
            if grown >= 0 and (turn.tools or asks):  # a history that shrank was compacted
                name = "result_tokens" if turn.tools else "user_tokens"
                tally.note(name, max(grown - turn.written, 0), len(turn.tools) or 1)
    if found.sends(visit) == "summary" and visit.asked:
        tally.note("summary_tokens", payloads.message(visit))
    return asked


def note_attempt(tally: Tally, attempt: Attempt, walk: Sequence[Visit], found: Found) -> None:
    worked = _subtasks(walk, found)
    subtasks, steps = sum(count for _, count in worked), sum(each.steps for each in walk)
    asked = sum(_note_visit(tally, each, found) for each in walk)
    tally.note("turns", max(asked, attempt.totals.get("user_turns", 0)), subtasks)
    tally.note("steps", steps)
    if walk[-1].last.turns[-1].speaks or walk[0].last.turns[-1].speaks:  # it was not cut short
        tally.note("subtasks", subtasks)
        tally.note("whole steps", steps)
        tally.note("whole steps squared", steps**2)
    stepping = sum(bool(turn.tools) for visit in walk for turn in visit.turns)
    tally.note("bundled", steps - stepping, steps - sum(min(count, each.steps) for each, count in worked))
    tally.note("tool_seconds", sum(attempt.tool_seconds), len(attempt.tool_seconds))
    opening = walk[0].turns[0].call
    if not opening.estimated and found.sizes.pool_of.get(opening.agent) == found.sizes.entry:
        tally.note("request_tokens", found.sizes.request(walk[0]))
    if opening.cached is not None:
        tally.note("starts warm", opening.cached > 0)
    for call in (turn.call for visit in walk for turn in visit.turns):
        if call.reasoning is not None:
            tally.note("reasoning_tokens", call.reasoning)
        if call.seconds:
            sums = {"seconds": call.seconds, "read": call.input, "written": call.output}
            sums |= {"written squared": call.output**2, "written by seconds": call.output * call.seconds}
            for name, amount in (sums | {"written by read": call.output * call.input}).items():
                tally.note(name, amount)


def _timing(tally: Tally, values: Mapping[str, Any]) -> tuple[float, float, float]:
    """A call's fixed seconds, and those for a token read and a token written. Only the last is regressed."""
    seconds, read, written = map(tally.mean, ("seconds", "read", "written"))
    reading = min(values["read_seconds"] / 1000, seconds / 4 / (read or 1))
    seconds -= reading * read
    writing = min(values["write_seconds"] / 1000, seconds / 2 / (written or 1))
    if (variance := tally.variance("written")) > 1:
        product = tally.mean("written by seconds") - reading * tally.mean("written by read")
        writing = min(max((product - written * seconds) / variance, 0), seconds / written)
    return seconds - writing * written, reading, writing


def note_surprises(blocks: Blocks, attempts: Sequence[Attempt], values: Mapping[str, Any]) -> None:
    """How far each call's time lies from the usual for its size."""
    fixed, reading, writing = _timing(blocks.whole, values)
    for attempt in attempts:
        for call in attempt.calls:
            usual = fixed + reading * call.input + writing * call.output
            if call.seconds and usual > 0 and len(call.tools) < 2:  # the model spreads one step's time
                blocks.of[attempt.task].note("surprise", surprise := math.log(call.seconds / usual))
                blocks.of[attempt.task].note("surprise squared", surprise**2)


@dataclass(frozen=True)
class Estimator:
    values: Mapping[str, Any]  # the settings so far
    request_known: bool  # whether the runs show where a prompt ends and the request begins
    extra: float = 0  # the share of further steps that is in the runs, since they are a team's
    made: float = 1  # tool calls for each step asked for, with retries and with tasks that end early
    retried: float = 0  # the share of tool calls that are a second try

    def __call__(self, tally: Tally) -> dict[str, Guess]:
        found = {name: Guess(tally.mean(name), tally.cases(name)) for name in MEANS if tally.cases(name)}
        if "request_tokens" in found and not self.request_known:
            found["request_tokens"] = Guess(found["request_tokens"].value)
        return found | self._steps(tally) | self._times(tally)

    def _steps(self, tally: Tally) -> dict[str, Guess]:
        breadth, tasks, growth = self.values["breadth"], tally.cases("steps"), 1 + self.extra
        mean = tally.mean("steps") / breadth / self.made
        mean = min(mean, (mean + self.extra) / growth)  # the first step brings no extra work
        # Retries add a spread of their own, and so does the rounding of extra work.
        noise = mean * growth * self.retried + bool(self.extra) / 6
        variance = max(tally.variance("whole steps") / breadth - noise, 0) / growth**2
        reach = min(math.sqrt(3 * variance + 0.25) - 0.5, mean)
        found = {
            "fewest_steps": Guess(mean - reach, tasks),
            "most_steps": Guess(mean + reach, tasks),
            "user_turns": Guess(tally.mean("turns"), tally.cases("turns"), not tally["turns"]),
        }
        if (joinable := tally.cases("bundled") - self.retried * tally["steps"]) >= 1:
            found["bundling"] = Guess(min(tally["bundled"] / joinable, 1), joinable, True)
        return found

    def _times(self, tally: Tally) -> dict[str, Guess]:
        if not (calls := tally.cases("seconds")):
            return {}
        fixed, reading, writing = _timing(tally, self.values)
        return {
            "call_seconds": Guess(fixed),
            "read_seconds": Guess(1000 * reading),
            "write_seconds": Guess(1000 * writing, calls * (tally.variance("written") > 1)),
            "latency_spread": Guess(math.sqrt(tally.variance("surprise")), tally.cases("surprise")),
        }
