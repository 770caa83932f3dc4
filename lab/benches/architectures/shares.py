"""Each agent's and each link's part of a run's cost, time and failures. Ordinary runs keep no such tally."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from lab.benches.architectures import causes, design_files, engine
from lab.benches.architectures.agents import VERIFIER, Member
from lab.benches.architectures.billing import LUCK
from lab.benches.architectures.context import Context
from lab.benches.architectures.design import Design, Link
from lab.benches.architectures.settings import Settings
from lab.benches.architectures.tasks import Tasks
from lab.core import cache
from lab.core.engine.accounts import Factor
from lab.core.engine.batch import Line
from lab.core.engine.calls import Agent, Amount, CacheUse, Call, Ledger
from lab.core.engine.draws import Draws, Rows
from lab.core.engine.itemising import ItemisingLedger
from lab.core.engine.outcomes import SUCCESS, Cause
from lab.core.measures.metrics import NANO
from lab.core.run import Run
from lab.core.setup import Setup

CHUNK = 4096  # tasks at once, since each has a figure for every part
ADDED_VERIFIER = 0
Part = str | int  # a pool's name, a link's number, or the verifier that the setting adds


@dataclass(frozen=True)
class Share:
    """Means over tasks, so the parts' add up to the run's."""

    dollars: float
    seconds: float  # of branches side by side, only the slowest counts
    failures: float
    main_cause: Cause | None


class SharingLedger(ItemisingLedger):
    """It also passes each entry on to a ledger of the part that it is for."""

    def __init__(self, tasks: int, design: Design) -> None:
        super().__init__(tasks, [LUCK])
        self.parts: list[Part] = [ADDED_VERIFIER, *(each.number for each in design.links), *design.pools]
        self.ledgers = [Ledger(tasks) for _ in self.parts]
        self.callers = np.zeros(tasks, dtype=np.intp)  # the place in `parts` of each task's latest agent
        self._last = self.ledgers[0]

    def place(self, agent: Member) -> int:
        return self.parts.index(ADDED_VERIFIER if agent.pool is VERIFIER else agent.pool.name)

    def add(self, call: Call, rows: Rows, history: Amount, times: Amount = 1.0) -> None:
        super().add(call, rows, history, times)
        if isinstance(call.agent, Member):  # and not the program, which takes neither time nor money
            self._last = self.ledgers[call.link or self.place(call.agent)]
            self._last.add(call, rows, history, times)

    def delay(self, rows: Rows, nanoseconds: Amount, why: Factor) -> None:
        super().delay(rows, nanoseconds, why)
        self._last.delay(rows, nanoseconds, why)

    def use_cache(self, agent: Agent, rows: Rows, use: CacheUse) -> None:
        super().use_cache(agent, rows, use)
        self._last.use_cache(agent, rows, use)

    def side_by_side(self, branches: Iterable[int]) -> Iterator[int]:
        fork = slowest = np.array([each.clock() for each in self.ledgers])
        for branch in super().side_by_side(branches):
            yield branch
            ends = np.array([each.set_clock(start) for each, start in zip(self.ledgers, fork, strict=True)])
            slowest = np.where(ends.sum(0) > slowest.sum(0), ends, slowest)
        for each, end in zip(self.ledgers, slowest, strict=True):
            each.set_clock(end)


class SharedTasks(Tasks):
    """Tasks that remember who is to blame for their first failure."""

    ledger: SharingLedger

    def __init__(self, settings: Settings, draws: Draws) -> None:
        super().__init__(settings, draws, SharingLedger(len(draws), design_files.load(settings.architecture)))
        self.blame, self._work = np.zeros((2, len(self.ledger.parts), len(draws)))
        self._flawed = np.zeros(len(draws), dtype=np.bool_)  # whether the answer last turned down was wrong

    def note_worker(self, agent: Member, rows: Rows) -> None:
        super().note_worker(agent, rows)
        self._work[self.ledger.place(agent), rows] += max(float(self.by_skill(agent.traits.errors)), 1e-9)

    def retry(self, number: int) -> None:
        super().retry(number)
        self._work[:] = 0

    def mend(self, rows: Rows) -> None:
        self._flawed[rows] = self.cause[rows] != SUCCESS
        super().mend(rows)

    def shorten(
        self, agent: Member, rows: Rows, context: Context, line: Line | None, harmless: bool = False
    ) -> Rows:
        """This comes before every call, and masking can lose a detail without one."""
        self.ledger.callers[rows] = self.ledger.place(agent)
        return super().shorten(agent, rows, context, line, harmless)

    def lose(self, rows: Rows, cause: Cause, link: Link | None = None) -> None:
        if not rows.size:
            return
        fresh = self.sound(rows)
        if cause is causes.REJECTED:  # a verifier is not to blame for an answer that was wrong
            fresh = fresh[~self._flawed[fresh]]
        if cause in (causes.OTHER_ERROR, causes.MISSED_FACTS):  # which follow from every worker's skill
            self.blame[:, fresh] = self._work[:, fresh] / self._work[:, fresh].sum(0)
        else:
            self.blame[:, fresh] = 0
            self.blame[link.number if link else self.ledger.callers[fresh], fresh] = 1
        super().lose(rows, cause, link)


@lru_cache(maxsize=16)
def shares(setup: Setup) -> dict[Part, Share]:
    """Where this pass has met all of the run, it leaves that in the cache, which spares an edit two more."""
    settings, draws = setup.instance(), Draws.for_tasks([setup.seed], range(setup.tasks))
    sums = []
    for start in range(0, setup.tasks, CHUNK):
        tasks = SharedTasks(settings, draws[start : start + CHUNK])
        outcomes = next(engine.carry_out(tasks, [settings.breadth])).outcomes()
        blamed = [tasks.blame[:, tasks.cause == cause.code].sum(1) for cause in causes.CAUSES]
        bills = [each.columns() for each in tasks.ledger.ledgers]
        spent = [[each[name].sum() / NANO for each in bills] for name in ("cost_nanodollars", "latency_ns")]
        sums.append([*spent, *blamed])
    if len(sums) == settings.trials == 1:
        cache.keep(Run.of_itemised(setup, outcomes))
    means = (np.sum(sums, 0) / setup.tasks).T.tolist()
    return {
        part: Share(dollars, seconds, sum(lost), causes.CAUSES[lost.index(max(lost))] if any(lost) else None)
        for part, (dollars, seconds, *lost) in zip(tasks.ledger.parts, means, strict=True)
    }
