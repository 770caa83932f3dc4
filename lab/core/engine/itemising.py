"""A ledger that also splits each task's cost and latency by cause, and the accounts of those columns.

Latency follows the critical path: of branches side by side, only the slowest counts.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from lab.core.engine import accounts
from lab.core.engine.accounts import PRICES, Account, Factor, Line, cost_column, time_column
from lab.core.engine.calls import PROGRAM, Agent, Amount, CacheUse, Ledger, add_at, at
from lab.core.engine.draws import Rows
from lab.core.engine.outcomes import Columns
from lab.core.measures import metrics

READING = (  # in the order of a request
    Factor("definitions", "more reading of tool definitions", "less reading of tool definitions"),
    Factor("prompts", "more reading of prompts", "less reading of prompts"),
    Factor("history", "more reading of history", "less reading of history"),
)
WRITING = Factor("writing", "more writing", "less writing")
CACHE = Factor("cache", "a worse rate from the prompt cache", "a better rate from the prompt cache")
CALLS = {
    "work": Factor("work_calls", "more work calls in a row", "fewer work calls in a row"),
    "coordination": Factor(
        "coordination_calls", "more coordination calls in a row", "fewer coordination calls in a row"
    ),
}
PER_CALL = {
    "fixed": Factor("fixed_time", "more fixed time per call", "less fixed time per call"),
    "writing": Factor("writing_time", "more writing time per call", "less writing time per call"),
    "reading": Factor("reading_time", "more reading time per call", "less reading time per call"),
    "tools": Factor("tool_time", "more tool time per call", "less tool time per call"),
}
QUEUE = Factor("queue", "more queueing", "less queueing")
ITEM = re.compile(r"(read|path)_.+|cost_.+_nanodollars|latency_.+_ns")  # a column that a plain ledger lacks


def ledger_accounts(waits: Sequence[Factor], tools: bool = False) -> dict[str, Account]:
    """By metric. Without `tools`, calls have no definitions, tool runs, reading time or cache."""
    reading = [
        Line(
            each,
            {cost_column(each.name): PRICES} | ({cost_column(f"{each.name}_cache"): CACHE} if tools else {}),
            f"read_{each.name}",
            ((cost_column(f"{each.name}_cache"), cost_column(each.name)),) * tools,
        )
        for each in (READING if tools else READING[1:])
    ]
    writing = Line(WRITING, {cost_column(WRITING.name): PRICES}, "tokens_written")
    times = list(PER_CALL) if tools else ["fixed", "writing"]
    calls = [
        Line(factor, {time_column(f"{kind}_{each}"): PER_CALL[each] for each in times}, f"path_{kind}_calls")
        for kind, factor in CALLS.items()
    ]
    return {
        metrics.COST.name: accounts.cost_account(*reading, writing),
        metrics.LATENCY.name: accounts.latency_account(*calls, *accounts.waiting(*waits)),
    }


class ItemisingLedger(Ledger):
    def __init__(self, tasks: int, waits: Sequence[Factor]) -> None:
        super().__init__(tasks)
        self._waits = {time_column(each.name): np.zeros(tasks) for each in waits}
        self._cache = np.zeros((len(READING), tasks))
        self._off_path = self._blank()

    def _blank(self) -> Columns:
        return defaultdict(lambda: np.zeros(self._tasks))

    def delay(self, rows: Rows, nanoseconds: Amount, why: Factor) -> None:
        super().delay(rows, nanoseconds, why)
        add_at(self._waits[time_column(why.name)], rows, nanoseconds)

    def use_cache(self, agent: Agent, rows: Rows, use: CacheUse) -> None:
        super().use_cache(agent, rows, use)
        before: Amount = 0.0
        ends = at(agent.definition_tokens, rows), at(agent.prefix_tokens, rows), None
        for column, end in zip(self._cache, ends, strict=True):
            so_far = use.surcharge(end)
            add_at(column, rows, so_far - before)
            before = so_far

    def _path(self) -> Columns:
        """The calls and the time on each task's critical path so far."""
        path = self._blank()
        for kind in CALLS:
            for name in f"path_{kind}_calls", *(time_column(f"{kind}_{each}") for each in PER_CALL):
                path[name] -= self._off_path[name]
        for name, column in self._waits.items():
            path[name] = column - self._off_path[name]
        for call, (calls, history) in self._tallies.items():
            if call.agent is PROGRAM:
                continue
            kind, rates = "coordination" if call.coordinates else "work", call.agent.rates
            own = calls * (not call.joins)
            times = {
                "fixed": own * rates.nanoseconds_per_call,
                "writing": calls * float(call.output_tokens * rates.nanoseconds_per_token_written),
                "reading": (own * call.agent.prefix_tokens + history) * rates.nanoseconds_per_token_read,
                "tools": calls * call.tool_nanoseconds,
            }
            path[f"path_{kind}_calls"] += own
            for name, nanoseconds in times.items():
                path[time_column(f"{kind}_{name}")] += nanoseconds
        return path

    def side_by_side(self, branches: Iterable[int]) -> Iterator[int]:
        fork, join = self._path(), self.clock()
        slowest = dict(fork)
        for branch in super().side_by_side(branches):
            yield branch
            now = self.clock()
            slower, join = now > join, np.maximum(now, join)
            for name, column in self._path().items():
                slowest[name] = np.where(slower, column, slowest[name])
                self._off_path[name] += column - fork[name]
        for name, column in slowest.items():
            self._off_path[name] -= column - fork[name]

    def _bill(self) -> Columns:
        """The tokens read, by what they are, and the cost."""
        tokens = {f"read_{each.name}": np.zeros(self._tasks) for each in READING}
        picodollars = {each.name: np.zeros(self._tasks) for each in (*READING, WRITING)}
        for call, (calls, history) in self._tallies.items():
            agent, own = call.agent, calls * (not call.joins)
            amounts = own * agent.definition_tokens, own * agent.prompt_tokens, history
            for each, read in zip(READING, amounts, strict=True):
                tokens[f"read_{each.name}"] += read
                picodollars[each.name] += read * agent.rates.picodollars_per_token_read
            picodollars[WRITING.name] += (
                calls * call.output_tokens * agent.rates.picodollars_per_token_written
            )
        picodollars |= {f"{each.name}_cache": cost for each, cost in zip(READING, self._cache, strict=True)}
        # The running total is what is rounded, so that the parts come to the rounded whole.
        running = np.rint(np.cumsum(list(picodollars.values()), axis=0) / 1000)
        running[1:] -= running[:-1].copy()
        return tokens | dict(zip(map(cost_column, picodollars), running, strict=True))

    def columns(self) -> Columns:
        return super().columns() | self._bill() | self._path()
