"""The tokens, time and cost of model calls, tallied for many tasks at once."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lab.core.engine.accounts import Factor
from lab.core.engine.draws import Floats, Rows
from lab.core.engine.outcomes import Columns, Purpose

Amount = NDArray[Any] | float  # one for each task, or one for all

PURPOSES = (
    Purpose(
        "definitions", "Tool definitions", "The description of every tool held, read again on each call."
    ),
    Purpose("prompts", "Prompts", "The agent's instructions, read again on each call."),
    Purpose("history", "History", "The conversation and results so far, read again on each call."),
    Purpose("coordination", "Coordination", "All that is read and written to route, brief, report or check."),
    Purpose("output", "Output", "What is written to do the work or to answer."),
)
REASONING = Purpose("reasoning", "Reasoning", "What a model thinks before it writes, billed as output.")
TOOLLESS_PURPOSES = PURPOSES[1:]


def at(amount: Amount, rows: Rows) -> Amount:
    return amount[rows] if isinstance(amount, np.ndarray) else amount


def add_at(totals: Floats, rows: Rows, amounts: Amount) -> None:
    """A row may be listed more than once. In WebAssembly, `bincount` is three times as fast for many."""
    if not isinstance(amounts, np.ndarray):
        if amounts:
            np.add.at(totals, rows, float(amounts))
    elif 4 * rows.size > totals.size and amounts.shape == rows.shape:
        totals += np.bincount(rows, amounts, totals.size)
    else:
        np.add.at(totals, rows, amounts)


@dataclass(frozen=True)
class Rates:
    """Whole numbers, so that a sum over calls is the same in any order."""

    nanoseconds_per_call: int
    nanoseconds_per_token_read: int
    nanoseconds_per_token_written: int
    picodollars_per_token_read: int
    picodollars_per_token_written: int

    @classmethod
    def of(cls, call_s: float, read_s: float, write_s: float, read_price: float, write_price: float) -> Rates:
        """From seconds per call and per 1,000 tokens, and dollars per million tokens."""
        return cls(
            round(call_s * 1e9), *(round(each * 1e6) for each in (read_s, write_s, read_price, write_price))
        )


@dataclass(frozen=True, eq=False)
class Agent:
    role: str
    prompt_tokens: Amount
    definition_tokens: Amount
    rates: Rates
    reasoning_tokens: int = field(default=0, kw_only=True)  # in each call

    @cached_property
    def prefix_tokens(self) -> Amount:
        return self.prompt_tokens + self.definition_tokens


PROGRAM = Agent("program", 0.0, 0.0, Rates(0, 0, 0, 0, 0))  # for steps that call no model


class Bill(NamedTuple):
    read: Amount
    written: Amount
    nanoseconds: Amount
    picodollars: Amount


@dataclass(frozen=True)
class Call:
    """A kind of call. Two calls of one kind differ only in the history that they read."""

    agent: Agent
    action: str
    written_tokens: int
    coordinates: bool = False
    tool_nanoseconds: int = 0  # of the tool run that follows
    joins: bool = False  # more output in the call before, and not a call of its own
    link: int = field(default=0, compare=False)  # the number of the design's link that it serves, if any

    @property
    def output_tokens(self) -> int:
        """All that is billed as output."""
        return self.written_tokens + self.agent.reasoning_tokens * (not self.joins)

    def nanoseconds(self, calls: Amount, history: Amount) -> Amount:
        rates = self.agent.rates
        fixed: Amount = float(
            self.output_tokens * rates.nanoseconds_per_token_written + self.tool_nanoseconds
        )
        if self.joins:
            return calls * fixed
        fixed = (
            fixed + rates.nanoseconds_per_call + self.agent.prefix_tokens * rates.nanoseconds_per_token_read
        )
        return calls * fixed + history * float(rates.nanoseconds_per_token_read)

    def bill(self, calls: Amount, history: Amount) -> Bill:
        """For a number of such calls, which read this much history between them."""
        rates = self.agent.rates
        read = 0.0 if self.joins else calls * self.agent.prefix_tokens + history
        written = calls * self.output_tokens
        cost = read * rates.picodollars_per_token_read + written * rates.picodollars_per_token_written
        return Bill(read, written, self.nanoseconds(calls, history), cost)


class CacheUse(NamedTuple):
    """What a call finds in the prompt cache and leaves there, in tokens from the start of its request."""

    found: Floats
    kept: Floats
    on_read: int  # picodollars a token, beyond the list price
    on_write: int
    coverage: float  # the share of traffic for which caching works

    def _covered(self, amount: Floats) -> Floats:
        return np.rint(amount * self.coverage) if self.coverage < 1 else amount

    @property
    def tokens(self) -> Floats:
        return self._covered(self.found)

    def surcharge(self, first: Amount | None = None) -> Floats:
        """Picodollars beyond the list price, for the whole request or its `first` tokens."""
        found, kept = self.found, self.kept
        if first is not None:
            found, kept = np.minimum(found, first), np.minimum(kept, first)
        return self._covered(found * self.on_read + (kept - found) * self.on_write)


class Ledger:
    """Counts each task's calls by kind, and prices them once at the end."""

    def __init__(self, tasks: int) -> None:
        self._tasks = tasks
        self._tallies: dict[Call, tuple[Floats, Floats]] = {}
        # Time that parallel branches spent side by side, and what departs from a call's plain bill.
        self._overlapped, self._delays, self._surcharges, self.cached = np.zeros((4, tasks))

    def fork(self) -> Ledger:
        twin = Ledger(self._tasks)
        twin._tallies = {
            call: (calls.copy(), history.copy()) for call, (calls, history) in self._tallies.items()
        }
        others = self._overlapped, self._delays, self._surcharges, self.cached
        twin._overlapped, twin._delays, twin._surcharges, twin.cached = np.array(others)
        return twin

    def add(self, call: Call, rows: Rows, history: Amount, times: Amount = 1.0) -> None:
        """A row may be listed more than once."""
        tally = self._tallies.get(call)
        if tally is None:
            tally = self._tallies[call] = np.zeros(self._tasks), np.zeros(self._tasks)
        add_at(tally[0], rows, times)
        add_at(tally[1], rows, history)

    def delay(self, rows: Rows, nanoseconds: Amount, why: Factor) -> None:
        """The last call took this much longer than its kind does."""
        add_at(self._delays, rows, nanoseconds)

    def surcharge(self, rows: Rows, picodollars: Amount) -> None:
        """The last call cost this much more than its list price. `ledger_accounts` has no line for it."""
        add_at(self._surcharges, rows, picodollars)

    def use_cache(self, agent: Agent, rows: Rows, use: CacheUse) -> None:
        """The last call went through the prompt cache."""
        add_at(self.cached, rows, use.tokens)
        add_at(self._surcharges, rows, use.surcharge())

    def count(self, action: str) -> Floats:
        found = (tally[0] for call, tally in self._tallies.items() if call.action == action)
        return sum(found, np.zeros(self._tasks))

    def reasoning(self) -> Floats:
        found = (
            tally[0] * (call.output_tokens - call.written_tokens)
            for call, tally in self._tallies.items()
            if call.agent.reasoning_tokens
        )
        return sum(found, np.zeros(self._tasks))

    def clock(self) -> Floats:
        """Nanoseconds since each task began."""
        elapsed = self._delays - self._overlapped
        for call, tally in self._tallies.items():
            elapsed += call.nanoseconds(*tally)
        return elapsed

    def side_by_side(self, branches: Iterable[int]) -> Iterator[int]:
        """The loop's iterations overlap in simulated time, and the clock goes on from the slowest."""
        join = fork = self.clock()
        for branch in branches:
            yield branch
            join = np.maximum(join, self.set_clock(fork))
        self.set_clock(join)

    def set_clock(self, moment: Floats) -> Floats:
        """Go back to where a branch forks, or on to where branches join. Return the earlier reading."""
        now = self.clock()
        self._overlapped += now - moment
        return now

    def columns(self) -> Columns:
        names = "calls", "tokens_read", "tokens_written", *(purpose.column for purpose in PURPOSES)
        total = {name: np.zeros(self._tasks) for name in names}
        latency, cost = self._delays - self._overlapped, self._surcharges.copy()
        for call, (calls, history) in self._tallies.items():
            bill = call.bill(calls, history)
            latency += bill.nanoseconds
            cost += bill.picodollars
            total["tokens_written"] += bill.written
            total["tokens_coordination" if call.coordinates else "tokens_output"] += (
                calls * call.written_tokens
            )
            if call.joins:
                continue
            total["calls"] += calls * (call.agent is not PROGRAM)
            total["tokens_read"] += bill.read
            if call.coordinates:
                total["tokens_coordination"] += bill.read
            else:
                total["tokens_definitions"] += calls * call.agent.definition_tokens
                total["tokens_prompts"] += calls * call.agent.prompt_tokens
                total["tokens_history"] += history
        timed = {"latency_ns": latency, "overlapped_ns": self._overlapped}
        return timed | {"cost_nanodollars": np.rint(cost / 1000)} | total
