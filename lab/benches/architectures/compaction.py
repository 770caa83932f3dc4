"""Shortening a long history before a call, by masking old tool results or by a summary."""

from typing import TYPE_CHECKING

import numpy as np

from lab.benches.architectures.agents import Member
from lab.benches.architectures.causes import LOST_IN_COMPACTION
from lab.benches.architectures.context import Context, Results
from lab.core.engine.batch import Line
from lab.core.engine.calls import PROGRAM, Amount, Call, at
from lab.core.engine.draws import Floats, Rows
from lab.core.measures.units import TOKENS

if TYPE_CHECKING:
    from lab.benches.architectures.tasks import Tasks

ACTION = "compact"
WINDOW_USED = 0.8  # before it compacts, which leaves room for the next result and for the summary's own call
LEAST_SAVING = 0.2  # of the history, without which it is not worth breaking the cache or making a call


def due(tasks: Tasks, agent: Member, context: Context) -> Amount:
    """The length of history beyond which it may be compacted."""
    traits = agent.traits
    if traits.compaction == "off" or context.waiting or not context.results:
        return np.inf
    return np.minimum(_crowding(agent), tasks.settings.compaction_tokens)


def _crowding(agent: Member) -> Amount:
    return WINDOW_USED * (agent.traits.context_window or np.inf) - agent.prefix_tokens


def compact(
    tasks: Tasks, agent: Member, rows: Rows, context: Context, line: Line | None, harmless: bool
) -> Rows:
    """Return the tasks that go on. It is `harmless` where nothing will depend on this history."""
    settings, traits, results = tasks.settings, agent.traits, context.results
    if traits.compaction == "off" or context.waiting or not results:
        return rows
    before = context.tokens[rows]
    crowded = before > at(_crowding(agent), rows)
    if not (over := crowded | (before > settings.compaction_tokens)).any():
        return rows
    some, before, masks = rows[over], before[over], traits.compaction == "mask"
    kept = np.minimum(results.tokens[some], settings.kept_results * agent.result_tokens)
    if masks:
        dropped = results.tokens[some] - kept
    else:  # the request, what has been loaded and the latest results stay beside the summary
        request = np.minimum(context.received[some], settings.request_tokens)
        dropped = before - (request + context.loads.tokens[some] + kept + settings.compaction_summary_tokens)
    worth = (dropped > 0) & ((dropped >= LEAST_SAVING * before) | (crowded[over] & masks))
    if not (some := some[worth]).size:
        return rows
    dropped, kept = dropped[worth], kept[worth]
    if masks:
        _mask(tasks, some, context, results, dropped, line)
    else:
        _summarise(tasks, agent, some, context, results, before[worth] - dropped, line)
    results.tokens[some] = kept
    context.cached[some] = np.minimum(context.cached[some], at(agent.prefix_tokens, some))
    if not harmless:
        some, dropped = some[made := ~tasks.stopped[some]], dropped[made]
        chance = settings.compaction_loss * dropped / 100_000 * tasks.proneness(agent, some)
        tasks.lose(some[tasks.next_draw(some, "compaction") < chance], LOST_IN_COMPACTION)
    return tasks.going(rows)


def _mask(
    tasks: Tasks, rows: Rows, context: Context, results: Results, dropped: Floats, line: Line | None
) -> None:
    """The oldest go first, and those are any that the agent was handed."""
    context.tokens[rows] -= dropped
    for length, among in (context.received, results.received), (context.sent, results.sent):
        gone = np.minimum(among[rows], dropped)
        length[rows] -= gone
        among[rows] -= gone
    if line:
        words = f"has {TOKENS.show(float(dropped[0]))} tokens of old tool results masked."
        tasks.make(Call(PROGRAM, ACTION, 0), rows, 0.0, line.in_place(words))


def _summarise(
    tasks: Tasks,
    agent: Member,
    rows: Rows,
    context: Context,
    results: Results,
    left: Floats,
    line: Line | None,
) -> None:
    call = Call(agent, ACTION, tasks.settings.compaction_summary_tokens, coordinates=True)
    tasks.send(call, rows, context, line and line.in_place("summarises its history, and goes on from that."))
    request = np.minimum(context.received[rows], tasks.settings.request_tokens)
    context.tokens[rows], context.received[rows] = left, request
    context.sent[rows] = np.minimum(context.sent[rows], request)
    context.unseen[rows] = results.unseen[rows] = results.received[rows] = results.sent[rows] = 0
