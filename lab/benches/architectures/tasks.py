"""A batch of this bench's tasks: what each one is, its luck, and model calls that read a context.

`rows` is always the tasks that reach a point. A part that can stop tasks returns those that go on.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Self, cast

import numpy as np

from lab.benches.architectures import design_files
from lab.benches.architectures.agents import Member
from lab.benches.architectures.billing import Billing, Requests
from lab.benches.architectures.causes import OVERFLOW, TOO_MANY_TOOLS, TROUBLE_WORDS
from lab.benches.architectures.compaction import compact
from lab.benches.architectures.context import Context
from lab.benches.architectures.design import Link
from lab.benches.architectures.replies import Replies
from lab.benches.architectures.settings import Settings
from lab.core.engine import distributions
from lab.core.engine.batch import Batch, Line
from lab.core.engine.calls import REASONING, Amount, Call, Ledger, at
from lab.core.engine.draws import Address, Bits, Draws, Floats, Mask, Rows
from lab.core.engine.outcomes import Cause, Columns
from lab.core.engine.recording import only
from lab.core.measures import units

ONE = np.array(1, dtype=np.uint64)


class Tasks(Batch):
    def __init__(self, settings: Settings, draws: Draws, ledger: Ledger, trial: int = 0) -> None:
        super().__init__(draws, ledger)
        self.settings, self.trial, self.billing = settings, trial, Billing(settings, ledger)
        self.traits = draws  # what a task is, which no retry changes
        self.draws = self._luck(0)  # how this go at it turns out
        self.replies = Replies(draws)
        self.wrong_choices, self.coverage = np.zeros((2, len(draws)))
        self.flaws = np.zeros(len(draws))  # the cause that a partial retry will leave in place, if any
        self.workers = np.zeros((2, len(draws)))  # how many have done a subtask, and their summed `errors`
        self.redo = 1.0  # the share of its steps that this go takes
        self._long = np.zeros(len(draws), dtype=np.bool_)  # whether the last call was at long-context prices
        self._any_long = False  # whether any call may have been
        self._counts: dict[str, Bits] = {}
        features = design_files.load(settings.architecture).features
        self._compacted = settings.compaction != "off" or "own compaction" in features
        self.helped = 1.0  # the share of the usual mistakes that a verifier's reasons leave
        self.difficulty: Amount = 1.0
        if settings.difficulty:
            self.difficulty = draws.pick(
                self.everyone, distributions.weibull(settings.difficulty), "difficulty"
            )

    def fork(self) -> Self:
        self.billing.settle()
        twin = super().fork()
        twin.billing = Billing(self.settings, twin.ledger)
        for name in "replies", "wrong_choices", "coverage", "flaws", "workers", "_long":
            setattr(twin, name, getattr(self, name).copy())
        twin._counts = {stream: counts.copy() for stream, counts in self._counts.items()}
        return twin

    def _luck(self, retry: int) -> Draws:
        fresh = self.traits.again(self.trial, retry)
        if fresh is self.traits or not self.settings.repeat_share:
            return fresh
        return self.traits.where(
            self.traits.below(self.everyone, self.settings.repeat_share, "repeats"), fresh
        )

    def retry(self, number: int) -> None:
        """Begin another go, after a verifier's reasons."""
        self.draws, self.redo = self._luck(number), self.settings.redo_share
        self.workers = np.zeros_like(self.workers)
        if number == 1:
            self.helped = 1 - self.settings.feedback

    def _count(self, rows: Rows, stream: str) -> Bits:
        """How often something has come up in each task before this time."""
        if stream not in self._counts:
            self._counts[stream] = np.zeros(len(self.everyone), dtype=np.uint64)
        before = self._counts[stream][rows]
        self._counts[stream][rows] = before + ONE
        return before

    def next_draw(self, rows: Rows, stream: str) -> Floats:
        """For what can happen at any call, and so is addressed by how often it has come up in the task."""
        return self.draws.uniform(rows, stream, position=self._count(rows, stream))

    @cached_property
    def domain_order(self) -> list[Rows]:
        """Each subtask's domain in each task, and then those that the task does not touch."""
        luck = [
            self.traits.uniform(self.everyone, "domain", domain) for domain in range(self.settings.domains)
        ]
        return list(np.array(luck).argsort(0, kind="stable"))

    def context(self, tokens: Amount) -> Context:
        return Context.of(tokens, len(self.everyone), self._compacted)

    def shorten(
        self, agent: Member, rows: Rows, context: Context, line: Line | None, harmless: bool = False
    ) -> Rows:
        """Compact a context where that is due, before the call that `line` tells of."""
        return compact(self, agent, rows, context, line, harmless)

    def read(self, call: Call, rows: Rows, context: Context, line: Line | None) -> Rows:
        """Make a call that reads a context, and add its output to that."""
        return self.send(call, self.shorten(cast(Member, call.agent), rows, context, line), context, line)

    def remembered(self, call: Call) -> int:
        """What a call adds to its history."""
        return call.output_tokens if self.settings.reasoning_kept else call.written_tokens

    def send(self, call: Call, rows: Rows, context: Context, line: Line | None, result: int = 0) -> Rows:
        """Make a call that reads a context as it stands. A tool's `result` follows its output."""
        agent = cast(Member, call.agent)
        traits = agent.traits
        if agent.over_tool_limit:
            allowed = np.full(rows.size, at(agent.offered, rows) <= traits.tool_limit)
            rows = self._refuse(agent, rows, allowed, TOO_MANY_TOOLS, line)
        if not rows.size:
            return rows
        history = context.tokens[rows]
        longest = history.max() + agent.longest_prefix if traits.context_window or traits.long_context else 0
        if 0 < traits.context_window < longest + call.output_tokens:
            allowed = at(agent.prefix_tokens, rows) + history + call.output_tokens <= traits.context_window
            rows, history = self._refuse(agent, rows, allowed, OVERFLOW, line), history[allowed]
        self._any_long |= 0 < traits.long_context < longest
        if traits.long_context and self._any_long:
            self._long[rows] = at(agent.prefix_tokens, rows) + history > traits.long_context
        for priced, some in self._tiers(call, rows):
            self._bill(priced, some, history if some is rows else context.tokens[some], context, line)
            if line and priced is not call:
                self.say(some, "It pays the long-context prices.")
        if line and traits.reasoning_tokens:
            self.say(rows, f"It reasons for {units.TOKENS.show(traits.reasoning_tokens)} tokens first.")
        context.tokens[rows] = history + float(self.remembered(call) + result)
        if call.tool_nanoseconds and 0 < self.lifetime(agent) * 1e9 < call.tool_nanoseconds:
            self.expire(agent, rows, context)
        return rows

    def join(self, call: Call, rows: Rows) -> None:
        """More output in the call before, at that one's prices."""
        for priced, some in self._tiers(call, rows):
            self.make(priced, some, 0.0)

    def _tiers(self, call: Call, rows: Rows) -> list[tuple[Call, Rows]]:
        """A call at each of its prices, with the tasks that pay those."""
        agent = cast(Member, call.agent)
        if not (agent.traits.long_context and self._any_long and (long := self._long[rows]).any()):
            return [(call, rows)]
        return [(call, rows[~long]), (replace(call, agent=agent.long), rows[long])]

    def _bill(self, call: Call, rows: Rows, history: Floats, context: Context, line: Line | None) -> None:
        settings = self.settings
        if not rows.size:
            return
        offered = None if settings.caching == "off" else self._offer(call, rows, history, context)
        requests = Requests(
            rows, history, offered, self._count(rows, "time") if settings.latency_spread else None
        )
        if not self.recording:
            self.billing.add(call, self.draws, requests)
            return
        self.make(call, rows, history, line)
        if (found := only(self.billing.adjust(call, self.draws, requests))) and line:
            self.say(rows, f"It finds {units.TOKENS.show(found)} tokens in the cache.")

    def _offer(self, call: Call, rows: Rows, history: Floats, context: Context) -> Floats:
        """Offer each request to the cache, and return how much of it had been offered before.

        A warm cache has the agent's tools and prompt if another task, arriving at random, has used them.
        """
        settings, agent = self.settings, cast(Member, call.agent)
        before, prefix = context.cached[rows], at(agent.prefix_tokens, rows)
        context.cached[rows] = history + prefix
        if settings.caching != "warm":
            return before
        if settings.traffic and (lifetime := agent.traits.cache_seconds):
            idle = math.exp(-settings.traffic * lifetime / 3600 / agent.sharers)
            prefix = prefix * (self.next_draw(rows, "warm") >= idle)
        return np.maximum(before, prefix)

    def clock(self) -> Floats:
        self.billing.settle()
        return self.ledger.clock()

    def branches(self, count: int) -> Iterator[int]:
        self.billing.settle()
        for branch in super().branches(count):
            yield branch
            self.billing.settle()

    def _refuse(self, agent: Member, rows: Rows, allowed: Mask, cause: Cause, line: Line | None) -> Rows:
        """The provider turns down a request, and bills nothing. Return the rows that are allowed."""
        if allowed.all():
            return rows
        call = Call(agent.unbilled, "refused", 0)
        self.make(call, rows[~allowed], 0.0, line and line.in_place("sends a request that is refused."))
        self.lose(rows[~allowed], cause)
        return rows[allowed]

    # Expiry of the cache

    def lifetime(self, agent: Member) -> int:
        return agent.traits.cache_seconds * (self.settings.caching != "off")

    def expire(self, agent: Member, rows: Rows, context: Context) -> None:
        if self.recording:
            held = context.cached[rows] >= max(agent.traits.cache_minimum, 1)
            self.say(rows[held], "The cache expires meanwhile.")
        context.cached[rows] = 0

    def await_user(self, agent: Member, rows: Rows, context: Context, *address: Address) -> None:
        """A user's time is exponential, and the same for every agent that waits on that turn."""
        if (lifetime := self.lifetime(agent)) and self.settings.user_seconds:
            chance = math.exp(-lifetime / self.settings.user_seconds)
            self.expire(agent, rows[self.traits.below(rows, chance, "user time", *address)], context)

    def leave(self, agent: Member, rows: Rows, context: Context) -> None:
        """An agent begins to wait for those that it has called."""
        if self.lifetime(agent):
            context.left_at[rows] = self.clock()[rows]

    def come_back(self, agent: Member, rows: Rows, context: Context) -> None:
        if lifetime := self.lifetime(agent):
            self.expire(agent, rows[(self.clock() - context.left_at)[rows] > lifetime * 1e9], context)

    # Chance

    def proneness(self, agent: Member, rows: Rows) -> Amount:
        """How many times the usual mistakes this agent makes on these tasks."""
        return agent.traits.errors * at(self.difficulty, rows) * self.helped

    def by_skill(self, errors: Amount) -> Amount:
        """What a model's mistakes make of other errors, and of wrong verdicts."""
        return 1 + self.settings.skill_share * (errors - 1)

    def note_worker(self, agent: Member, rows: Rows) -> None:
        self.workers[:, rows] += np.array([[1], [agent.traits.errors]])

    def workers_skill(self) -> Amount:
        """The same, for the agents that have done each task's subtasks."""
        return self.by_skill(self.workers[1] / np.maximum(self.workers[0], 1))

    def split(self, rows: Rows, chance: Amount, stream: str, *address: Address) -> tuple[Rows, Rows]:
        """The rows in which something happens, and the rest."""
        happens = self.draws.below(rows, chance, stream, *address)
        return rows[happens], rows[~happens]

    def errs(self, agent: Member, rows: Rows, chance: Amount, stream: str, *address: Address) -> Rows:
        """The rows in which an agent makes a mistake that usually has this chance."""
        return rows[self.draws.below(rows, chance * self.proneness(agent, rows), stream, *address)]

    def misrouted(self, agent: Member, rows: Rows, accuracy: float | None, *address: Address) -> Rows:
        """Calls and handoffs share these draws, so they meet the same luck."""
        if accuracy is None:
            return rows[:0]
        right = 1 - (1 - accuracy) * self.proneness(agent, rows)
        return rows[~self.draws.below(rows, right, "route", *address)]

    def lose(self, rows: Rows, cause: Cause, link: Link | None = None) -> None:
        """`link` is the one that the tasks were crossing."""
        if rows.size:
            self.fail(rows, cause, TROUBLE_WORDS[cause])

    def outcomes(self) -> Columns:
        self.billing.settle()
        choices = self.ledger.count("tool")
        columns = self.columns({"tool_choices": choices, "right_choices": choices - self.wrong_choices})
        columns[REASONING.column] = self.ledger.reasoning()
        columns["reply_ns"] = self.replies.ending(self.everyone, columns["latency_ns"])
        if self.settings.research:
            columns["coverage_millionths"] = np.rint(1e6 * self.coverage) * columns["answered"]
        return columns if self.settings.caching == "off" else columns | {"tokens_cached": self.ledger.cached}
