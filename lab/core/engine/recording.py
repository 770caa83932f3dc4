"""A ledger for one task that remembers each call, so that a replay comes from the engine itself."""

from dataclasses import dataclass, field

import numpy as np

from lab.core.engine.accounts import Factor
from lab.core.engine.calls import PROGRAM, Agent, Amount, CacheUse, Call, Ledger
from lab.core.engine.draws import Rows
from lab.core.engine.outcomes import Cause
from lab.core.engine.replay import Moment
from lab.core.measures.metrics import NANO


def only(amount: Amount) -> float:
    return float(amount.item(0) if isinstance(amount, np.ndarray) else amount)


@dataclass
class Record:
    call: Call
    start_ns: float
    agent: str = ""
    words: str = ""
    route: tuple[str, str] = ("", "")
    branch: int = 0
    read: float = 0
    definitions: float = 0
    prompt: float = 0
    written: float = 0
    nanoseconds: float = 0
    tool_ns: float = 0  # of those
    picodollars: float = 0
    cached: float = 0
    slipped: bool = False
    causes: list[Cause] = field(default_factory=list)
    tallies: dict[str, int] = field(default_factory=dict)  # how often it did what each sentence says

    def moment(self) -> Moment:
        return Moment(
            agent=self.agent or self.call.agent.role,
            action=self.call.action,
            words=self.words,
            start_s=self.start_ns / NANO,
            call_s=(self.nanoseconds - self.tool_ns) / NANO,
            tool_s=self.tool_ns / NANO,
            tokens_read=int(self.read),
            tokens_written=int(self.written),
            tokens_cached=int(self.cached),
            tokens_definitions=int(self.definitions),
            tokens_prompt=int(self.prompt),
            cost_dollars=self.picodollars / 1e12,
            calls_model=self.call.agent is not PROGRAM,
            coordinates=self.call.coordinates,
            branch=self.branch,
            slipped=self.slipped,
            causes=tuple(self.causes),
            route=self.route,
        )


class RecordingLedger(Ledger):
    def __init__(self) -> None:
        super().__init__(1)
        self.records: list[Record] = []

    def add(self, call: Call, rows: Rows, history: Amount, times: Amount = 1.0) -> None:
        if rows.size:
            if not call.joins:
                self.records.append(Record(call, only(self.clock())))
            record, bill = self.records[-1], call.bill(times, history)
            record.read += only(bill.read)
            if not call.joins:
                record.definitions = only(times * call.agent.definition_tokens)
                record.prompt = only(times * call.agent.prompt_tokens)
            record.written += only(bill.written)
            record.nanoseconds += only(bill.nanoseconds)
            record.tool_ns += only(times) * call.tool_nanoseconds
            record.picodollars += only(bill.picodollars)
            super().add(call, rows, history, times)

    def delay(self, rows: Rows, nanoseconds: Amount, why: Factor) -> None:
        if rows.size:
            self.records[-1].nanoseconds += only(nanoseconds)
        super().delay(rows, nanoseconds, why)

    def surcharge(self, rows: Rows, picodollars: Amount) -> None:
        if rows.size:
            self.records[-1].picodollars += only(picodollars)
        super().surcharge(rows, picodollars)

    def use_cache(self, agent: Agent, rows: Rows, use: CacheUse) -> None:
        if rows.size:
            self.records[-1].cached = only(use.tokens)
            self.records[-1].picodollars += only(use.surcharge())
        super().use_cache(agent, rows, use)
