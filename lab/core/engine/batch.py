"""The state that a bench's rules act on. The same rules simulate many tasks, or narrate one.

`rows` always holds the indices of the tasks that reach a step. Narration is kept only when recording a
replay, which has one task.
"""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from lab.core.engine.accounts import Account, Factor
from lab.core.engine.calls import PROGRAM, Agent, Amount, Call, Ledger, at
from lab.core.engine.draws import Draws, Mask, Rows
from lab.core.engine.itemising import ItemisingLedger, ledger_accounts
from lab.core.engine.outcomes import SUCCESS, Cause, Columns
from lab.core.engine.recording import Record, RecordingLedger
from lab.core.engine.replay import Moment

Route = tuple[str, str]
Waits = Mapping[Factor, Amount]  # seconds, by what they are spent on
DIGEST_COLUMNS = "cause", "calls", "tokens_read", "tokens_written", "latency_ns", "cost_nanodollars"


class Line(NamedTuple):
    """A step's narration."""

    words: str
    route: Route
    agent: str = ""  # where its role alone would not say who

    def in_place(self, words: str) -> Line:
        """Something else that its agent does, before the task moves on."""
        return Line(f"{self.agent} {words}", (self.route[0], self.route[0]), self.agent)


class Batch:
    """Tasks in progress: their calls, their random draws, each one's first failure, and the narration."""

    def __init__(self, draws: Draws, ledger: Ledger) -> None:
        self.draws, self.ledger = draws, ledger
        self.everyone: Rows = np.arange(len(draws), dtype=np.intp)
        self.cause = np.zeros(len(draws))
        self.stopped = np.zeros(len(draws), dtype=np.bool_)  # by a visible failure
        self.recording = isinstance(ledger, RecordingLedger)
        self._records = ledger.records if isinstance(ledger, RecordingLedger) else []
        self._branch = 0
        self._early: Record | None = None  # what is said in a branch before its first step

    def fork(self) -> Self:
        """An independent copy of the state so far. It neither records nor itemises."""
        twin = copy(self)
        twin.ledger, twin.cause, twin.stopped = self.ledger.fork(), self.cause.copy(), self.stopped.copy()
        return twin

    def make(self, call: Call, rows: Rows, history: Amount, line: Line | None = None) -> None:
        """Add a call to the ledger, and narrate it if recording."""
        if not rows.size:
            return
        self.ledger.add(call, rows, history)
        if line and self.recording:
            record, early, self._early = self._records[-1], self._early, None
            record.words, record.route, record.agent, record.branch = *line, self._branch
            if early:
                record.causes += early.causes
                self.say(rows, early.words, early.slipped)

    def call(
        self,
        who: Agent,
        rows: Rows,
        words: str,
        route: Route,
        *,
        reads: Amount = 0.0,
        writes: float = 0,
        waits: Waits | None = None,
        coordinates: bool = False,
    ) -> None:
        """A model call. `reads` is its history, and `waits` come on top of its own time."""
        if rows.size:
            self.make(
                Call(who, who.role, round(writes), coordinates),
                rows,
                np.rint(at(reads, rows)),
                Line(words, route),
            )
            self._wait(rows, waits or {})

    def _wait(self, rows: Rows, waits: Waits) -> None:
        """The running total is what is rounded, so that splitting a wait leaves its length alone."""
        seconds: Amount = 0.0
        for why, wait in waits.items():
            before, seconds = seconds, seconds + at(wait, rows)
            self.ledger.delay(rows, np.rint(seconds * 1e9) - np.rint(before * 1e9), why)

    def step(self, rows: Rows, words: str, route: Route, waits: Waits | None = None) -> None:
        """A step that calls no model."""
        if self.recording or waits:
            self.call(PROGRAM, rows, words, route, waits=waits)

    def branches(self, count: int) -> Iterator[int]:
        """Yield each branch's number. The loop's iterations overlap in simulated time."""
        for branch in self.ledger.side_by_side(range(count)):
            self._branch, self._early = branch, Record(Call(PROGRAM, "", 0), 0)
            yield branch
        self._branch, self._early = 0, None

    def go_to(self, nanoseconds: Amount, branch: int = 0) -> None:
        """Set when the next step starts, and in which branch, where a scheduler has decided that."""
        self.ledger.set_clock(np.broadcast_to(nanoseconds, len(self.cause)))
        self._branch = branch

    def happens(self, chance: Amount, stream: str, *address: int) -> Mask:
        """A mask over all tasks, each true with this chance."""
        return self.draws.below(self.everyone, chance, stream, *address)

    def some(self, rows: Rows, chance: Amount, stream: str, *address: int) -> Rows:
        """The rows to which something with this chance happens."""
        return rows[self.draws.below(rows, at(chance, rows), stream, *address)]

    def where(self, rows: Rows, mask: Mask) -> Rows:
        return rows[mask[rows]]

    def sound(self, rows: Rows) -> Rows:
        """The rows that have not failed."""
        unharmed: Mask = self.cause[rows] == SUCCESS
        return rows[unharmed]

    def going(self, rows: Rows) -> Rows:
        """The rows that no visible failure has stopped."""
        return rows[~self.stopped[rows]] if rows.size else rows

    def say(self, rows: Rows, words: str, slipped: bool = False, route: Route | None = None) -> None:
        """Add to the last step's words."""
        if self.recording and rows.size:
            record = self._early or self._records[-1]
            record.words, record.route = f"{record.words} {words}".strip(), route or record.route
            record.slipped |= slipped

    def tally(self, rows: Rows, once: str, often: str) -> None:
        """Say something that one step may do again and again. `often` has a `{}` for how many times."""
        if not (self.recording and rows.size):
            return
        record = self._early or self._records[-1]
        count = record.tallies[once] = record.tallies.get(once, 0) + 1
        if count == 1:
            self.say(rows, once)
        else:
            record.words = record.words.replace(
                once if count == 2 else often.format(count - 1), often.format(count)
            )

    def fail(self, rows: Rows, cause: Cause, words: str) -> None:
        """A task keeps its first cause, but a visible failure always stops it.

        Every failure is narrated, so leave out the rows for which `words` would be untrue.
        """
        if not rows.size:
            return
        self.cause[self.sound(rows)] = cause.code
        if cause.visible:
            self.stopped[rows] = True
        if self.recording:
            self.say(rows, words)
            (self._early or self._records[-1]).causes.append(cause)

    def mend(self, rows: Rows) -> None:
        """Clear these tasks' failures. A replay shows them as mistakes that were put right."""
        self.cause[rows], self.stopped[rows] = SUCCESS, False
        for record in self._records if rows.size else ():
            record.slipped, record.causes = record.slipped or bool(record.causes), []

    def moments(self) -> list[Moment]:
        return [record.moment() for record in self._records]

    def columns(self, own: Mapping[str, Any] | None = None) -> Columns:
        """The per-task outcomes, with a bench's `own` columns of whole numbers."""
        further = {name: np.full(len(self.cause), each, np.float64) for name, each in (own or {}).items()}
        return (
            {"cause": self.cause, "answered": np.subtract(1.0, self.stopped)}
            | further
            | self.ledger.columns()
        )


@dataclass(frozen=True)
class Engine:
    """A bench's `simulate`, `itemise` and `record`, from one function that returns its further columns."""

    play: Callable[[Any, Batch], dict[str, Any]]
    waits: tuple[Factor, ...] = ()  # all that its steps may wait for

    @property
    def accounts(self) -> dict[str, Account]:
        return ledger_accounts(self.waits)

    def simulate(self, settings: Any, draws: Draws) -> Columns:
        return self._columns(settings, draws, Ledger(len(draws)))

    def itemise(self, settings: Any, draws: Draws) -> Columns:
        return self._columns(settings, draws, ItemisingLedger(len(draws), self.waits))

    def _columns(self, settings: Any, draws: Draws, ledger: Ledger) -> Columns:
        batch = Batch(draws, ledger)
        return batch.columns(self.play(settings, batch))

    def record(self, settings: Any, draws: Draws) -> list[Moment]:
        batch = Batch(draws, RecordingLedger())
        self.play(settings, batch)
        return batch.moments()
