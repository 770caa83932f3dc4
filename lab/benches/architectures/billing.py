"""What model calls cost and how long they take, with the prompt cache and the luck of each call's time.

Nothing that an agent does depends on its bill, so calls of one kind wait and are billed together.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from lab.benches.architectures.agents import Member
from lab.benches.architectures.context import Context
from lab.benches.architectures.settings import Settings
from lab.core.engine import distributions
from lab.core.engine.accounts import Factor
from lab.core.engine.calls import Amount, CacheUse, Call, Ledger, at
from lab.core.engine.draws import ONE, Bits, Draws, Floats, Occasions, Rows

LUCK = Factor("luck", "worse luck in call times", "better luck in call times")
MOST_WAITING = 2048  # calls, beyond which one pass over them saves nothing


class Requests(NamedTuple):
    """Calls of one kind. A task may have several."""

    rows: Rows
    history: Floats | None = None  # unless each is more output in the call before
    offered: Floats | None = None  # how much of each had been offered to the cache, if there is one
    numbers: Bits | None = None  # of each in its task, if their times vary

    @classmethod
    def joined(cls, parts: list[Requests]) -> Requests:
        if len(parts) == 1:
            return parts[0]
        return cls._make(
            None if each[0] is None else np.concatenate(each) for each in zip(*parts, strict=True)
        )


class Billing:
    def __init__(self, settings: Settings, ledger: Ledger, occasions: Occasions) -> None:
        self._settings, self._ledger, self._occasions = settings, ledger, occasions
        self._waiting: dict[tuple[Call, int, Draws], list[Requests]] = {}
        self._count = 0

    def requests(
        self, call: Call, draws: Draws, rows: Rows, history: Floats, context: Context, times: Bits = ONE
    ) -> Requests:
        """A call in each task, which is offered to the cache.

        Of several `times` in a row, `history` is the last one's, and the rest is the first one's.
        """
        settings, agent, offered = self._settings, cast(Member, call.agent), None
        if settings.caching != "off":
            offered, prefix = context.cached[rows], at(agent.prefix_tokens, rows)
            context.cached[rows] = history + prefix
            if settings.caching == "warm":
                offered = np.maximum(offered, prefix * self._warm(agent, draws, rows, times))
        numbers = self._occasions.next(rows, "time", times) if settings.latency_spread else None
        return Requests(rows, history, offered, numbers)

    def _warm(self, agent: Member, draws: Draws, rows: Rows, times: Bits) -> Amount:
        """Whether another task has used this agent within its cache's lifetime. Tasks arrive at random."""
        if not (used := self._settings.traffic * agent.traits.cache_seconds):
            return 1.0
        idle = math.exp(-used / 3600 / agent.sharers)
        return ~draws.below(rows, idle, "warm", position=self._occasions.next(rows, "warm", times))

    def add_several(
        self, call: Call, draws: Draws, rows: Rows, counts: Rows, history: Floats, context: Context
    ) -> None:
        """So many calls in a row in each task. Their histories are given task by task."""
        if not history.size:
            return
        rows, counts = rows[some := counts.nonzero()], counts[some]
        each, firsts, offered, numbers = rows.repeat(counts), counts.cumsum() - counts, None, None
        lasts = history[firsts + counts - 1]
        first = self.requests(call, draws, rows, lasts, context, counts.astype(np.uint64))
        if first.offered is not None:
            offered = np.concatenate([[0.0], (history + at(call.agent.prefix_tokens, each))[:-1]])
            offered[firsts] = first.offered
        if first.numbers is not None:
            numbers = ((first.numbers.view(np.int64) - firsts).repeat(counts) + np.arange(len(each))).view(
                np.uint64
            )
        self.add(call, draws, Requests(each, history, offered, numbers))

    def add(self, call: Call, draws: Draws, requests: Requests) -> None:
        if requests.rows.size > MOST_WAITING:
            self._bill(call, draws, requests)
            return
        self._waiting.setdefault((call, call.link, draws), []).append(requests)
        self._count += requests.rows.size + 64  # the arrays themselves take room too
        if self._count > 2 * MOST_WAITING:
            self.settle()

    def settle(self) -> None:
        """Bring the ledger up to date."""
        for (call, _, draws), parts in self._waiting.items():
            self._bill(call, draws, Requests.joined(parts))
        self._waiting, self._count = {}, 0

    def _bill(self, call: Call, draws: Draws, requests: Requests) -> None:
        self._ledger.add(call, requests.rows, 0.0 if requests.history is None else requests.history)
        self.adjust(call, draws, requests)

    def adjust(self, call: Call, draws: Draws, requests: Requests) -> Amount:
        """For the cache and for luck, in calls that the ledger has just added. Return the tokens cached."""
        agent, (rows, history, offered, numbers) = cast(Member, call.agent), requests
        if history is None or (offered is None and numbers is None):
            return 0.0
        read, rates = history + at(agent.prefix_tokens, rows), agent.rates
        if offered is not None:
            self._ledger.use_cache(agent, rows, use := self._cache_use(agent, offered, read))
        if numbers is not None:
            usual = read * float(rates.nanoseconds_per_token_read)
            usual += float(
                rates.nanoseconds_per_call + call.output_tokens * rates.nanoseconds_per_token_written
            )
            factors = distributions.lognormal(self._settings.latency_spread)
            usual *= draws.pick(rows, factors - 1, "time", position=numbers)
            self._ledger.delay(rows, np.rint(usual), LUCK)
        return 0.0 if offered is None else use.tokens

    def _cache_use(self, agent: Member, offered: Floats, read: Floats) -> CacheUse:
        """A provider caches nothing that is shorter than its minimum."""
        traits, price = agent.traits, agent.rates.picodollars_per_token_read
        found, kept = (
            each if each.min() >= traits.cache_minimum else each * (each >= traits.cache_minimum)
            for each in (offered, read)
        )
        on_read, on_write = round(price * (traits.cache_read - 1)), round(price * (traits.cache_write - 1))
        return CacheUse(found, kept, on_read, on_write, self._settings.cache_coverage)
