"""One subtask's way along a design's links, to the agent that does it and back."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from lab.benches.architectures import causes
from lab.benches.architectures.agents import Member, Roster
from lab.benches.architectures.context import Context
from lab.benches.architectures.design import Link, Pool
from lab.benches.architectures.story import Story
from lab.benches.architectures.tasks import Tasks
from lab.benches.architectures.work import Relay, Work
from lab.core.engine.calls import Amount, Call, at
from lab.core.engine.draws import Address, Mask, Rows

Held = list[tuple[Pool, Rows]]  # who has which tasks


@dataclass(frozen=True)
class Subtask:
    tasks: Tasks
    roster: Roster
    story: Story
    number: int  # one past the last, when `closing`
    alone: bool = False  # it is the task's only one
    closing: bool = False  # it is no subtask, but the way to whoever writes the result
    planned: bool = False  # its first message is written, and it runs beside the others
    follows: Mask | None = None  # the tasks in which an earlier subtask runs beside it
    relay: Relay | None = None  # to the user, from an agent that was called

    def among(self, rows: Rows, domains: Collection[int]) -> Mask:
        wanted = np.zeros(self.tasks.settings.domains, dtype=np.bool_)
        wanted[list(domains)] = True
        return wanted[self.tasks.domain_order[self.number][rows]]

    def within(self, rows: Rows, domains: Collection[int]) -> Rows:
        """The tasks in which it is of one of some domains."""
        return rows if len(domains) == self.tasks.settings.domains else rows[self.among(rows, domains)]

    def apart(self, rows: Rows, domains: Collection[int]) -> tuple[Rows, Rows]:
        """The tasks in which it is of none of some domains, and the rest."""
        if len(domains) == self.tasks.settings.domains:
            return rows[:0], rows
        inside = self.among(rows, domains)
        return rows[~inside], rows[inside]

    def owners(self, pool: Pool) -> Rows:
        """The domain of the agent that it meets in a pool: its own, or the first if it is passing through."""
        held = self.roster.routes.held[pool.name]
        if self.closing:
            return np.full_like(self.tasks.everyone, held[0])
        domains = self.tasks.domain_order[self.number]
        if len(held) == self.tasks.settings.domains:
            return domains
        return np.where(self.among(self.tasks.everyone, held), domains, held[0])

    def member(self, pool: Pool) -> Member:
        """The agent of a pool that this subtask is for."""
        return self.roster.member(pool, self.owners(pool) if self.roster.differs(pool) else None)

    def serve(self, agent: Member, rows: Rows, context: Context) -> Held:
        """Get it done from one agent on. Return who is left with the context, in the tasks that go on."""
        held: Held = []
        for link, some in self._ways(agent.pool, rows):
            if not link:
                held.append((agent.pool, self._work(agent, some, context)))
            elif link.calls:
                held.append((agent.pool, self._call(link, agent, some, context)))
            else:
                some = self.hand_off(link, agent, some, context)
                held += self.serve(self.member(self.roster.design.pools[link.target]), some, context)
        return held

    def _ways(self, pool: Pool, rows: Rows) -> Iterator[tuple[Link | None, Rows]]:
        routes = self.roster.routes
        for link, domains in (None, routes.held[pool.name]), *routes.onward[pool.name].items():
            if domains and (some := self.within(rows, domains)).size:
                yield link, some

    def _work(self, agent: Member, rows: Rows, context: Context) -> Rows:
        return Work(self.tasks, self.story, agent, context, self.number, self.roster.briefed(agent.pool)).do(
            rows, self.relay
        )

    def _address(self, link: Link, *parts: int) -> tuple[Address, ...]:
        return self.number, *parts, *self.roster.design.address(link)

    def _summarise(self, link: Link, sender: Member, rows: Rows) -> None:
        if link.sends == "summary":
            loss = self.tasks.settings.summary_loss
            lost = self.tasks.errs(sender, rows, loss, "detail", *self._address(link))
            self.tasks.lose(lost, causes.LOST_DETAIL, link)

    def _route(
        self, link: Link, sender: Member, rows: Rows, history: Context, whole: Amount
    ) -> tuple[Rows, Context]:
        """Send it to another pool until the right agent has it. Return that agent's context too."""
        tasks, roster, story, settings = self.tasks, self.roster, self.story, self.tasks.settings
        receiver, message = self.member(roster.design.pools[link.target]), roster.message(link)
        sending = Call(
            sender, "route" if link.calls else "handoff", message, coordinates=True, link=link.number
        )
        reading = Call(receiver, "read", settings.output_tokens, coordinates=True, link=link.number)
        payload, waiting, accuracy = tasks.context(0), rows, roster.accuracy(link)
        for attempt in range(roster.tries(link)):
            if link.writes and (attempt or not self.planned):
                waiting = tasks.read(sending, waiting, history, story.sends(link))
            history.grow(waiting, link.overhead_tokens)
            passed = history.passed(link, waiting, message, settings.request_tokens, whole)
            payload.receive(link, waiting, history, passed)
            astray = tasks.misrouted(sender, waiting, accuracy, *self._address(link, attempt))
            story.arrives(link, waiting, astray)
            if receiver.pool.works and not link.calls and not self.closing:
                astray = self._meddle(link, astray, attempt)
            # A wrong agent needs a call to say so, and its reply goes to the sender alone.
            line = story.reads(link, astray)
            tasks.shorten(receiver, astray, payload, line, harmless=True)
            tasks.read(reading, tasks.going(waiting if link.reading_call else astray), payload, line)
            tasks.say(waiting := tasks.going(astray), "", slipped=True)
            if not waiting.size:
                break
            history.grow(waiting, reading.written_tokens)
        tasks.lose(waiting, causes.ROUTING_EXHAUSTED, link)
        self._summarise(link, sender, rows := tasks.going(rows))
        return rows, payload

    def _meddle(self, link: Link, astray: Rows, attempt: int) -> Rows:
        """Some wrong agents take on the work. Return the tasks that are still astray."""
        chance = self.tasks.settings.wrong_peer_attempts
        meddling, astray = self.tasks.split(astray, chance, "meddle", *self._address(link, attempt))
        self.tasks.say(meddling, "", slipped=True)
        self.tasks.lose(meddling, causes.WRONG_PEER, link)
        return astray

    def hand_off(self, link: Link, sender: Member, rows: Rows, history: Context) -> Rows:
        if link.among_peers:
            return self._pass_round(link, sender, rows, history)
        rows, payload = self._route(link, sender, rows, history, 0.0)
        history.hand_over(link, rows, payload.tokens[rows])
        return rows

    def _pass_round(self, link: Link, sender: Member, rows: Rows, history: Context) -> Rows:
        """Pass the task on within a pool until an agent takes the work, rightly or not."""
        tasks, roster, travelling = self.tasks, self.roster, rows
        message, accuracy = roster.message(link), roster.accuracy(link)
        handoff = Call(sender, "handoff", message, coordinates=True, link=link.number)
        for attempt in range(roster.tries(link)):
            if link.writes:
                travelling = tasks.read(handoff, travelling, history, self.story.sends(link))
            history.grow(travelling, link.overhead_tokens)
            history.hand_over(link, travelling, history.passed(link, travelling, message))
            astray = tasks.misrouted(sender, travelling, accuracy, *self._address(link, attempt))
            self.story.arrives(link, travelling, astray)
            tasks.say(astray, "", slipped=True)
            if not (travelling := self._meddle(link, astray, attempt)).size:
                break
        tasks.lose(travelling, causes.ROUTING_EXHAUSTED, link)
        self._summarise(link, sender, rows := tasks.going(rows))
        return rows

    def _call(self, link: Link, caller: Member, rows: Rows, history: Context) -> Rows:
        """The callee works in a context of its own, and its report joins the caller's."""
        if link.writes:
            rows = self.tasks.shorten(caller, rows, history, self.story.sends(link))
        with history.calling():
            return self._await(link, caller, rows, history)

    def _await(self, link: Link, caller: Member, rows: Rows, history: Context) -> Rows:
        tasks, settings, whole = self.tasks, self.tasks.settings, history.tokens + history.unseen
        rows, payload = self._route(link, caller, rows, history, whole)
        if not self.planned:
            tasks.leave(caller, rows, history)
        if self.follows is not None:
            later = rows[self.follows[rows]]
            dependent = later[tasks.traits.uniform(later, "depends", self.number) < settings.dependency_share]
            missed, _ = tasks.split(dependent, settings.dependency_failure, "miss", self.number)
            tasks.lose(missed, causes.MISSED_DEPENDENCY, link)
        below = replace(self, planned=False, follows=None, relay=partial(self._relay, link, caller, history))
        direct = link.direct and self.alone
        written = settings.answer_tokens if direct else settings.report_tokens
        for pool, done in below.serve(self.member(self.roster.design.pools[link.target]), rows, payload):
            if direct:
                self.answer(self.member(pool), done, payload)
            else:
                report = Call(self.member(pool), "report", written, coordinates=True, link=link.number)
                done = tasks.read(report, done, payload, self.story.reports(pool, link))
                self._paraphrase(self.member(pool), done, link, "report", *self._address(link))
        rows = tasks.going(rows)
        history.take_back(link, rows, payload, written, whole)
        if not self.planned:
            tasks.come_back(caller, rows, history)
        return rows

    def _relay(self, link: Link, caller: Member, history: Context, rows: Rows, turn: int) -> None:
        """Put a callee's question to the user, through any callers above, and take the reply back."""
        tasks, settings = self.tasks, self.tasks.settings
        history.grow(rows, settings.answer_tokens)
        tasks.come_back(caller, rows, history)
        asking = Call(caller, "relay", settings.answer_tokens, coordinates=True, link=link.number)
        rows = tasks.read(asking, rows, history, self.story.asks(caller.pool, relaying=True))
        if self.relay:
            self.relay(rows, turn)
            rows = tasks.going(rows)
        else:
            tasks.replies.note(rows, tasks.clock())
        tasks.await_user(caller, rows, history, self.number, turn)
        history.grow(rows, settings.user_tokens)
        replying = Call(caller, "reply", settings.user_tokens, coordinates=True, link=link.number)
        rows = tasks.read(replying, rows, history, self.story.replies(link))
        tasks.leave(caller, rows, history)
        self._paraphrase(caller, rows, link, *self._address(link, turn))

    def _paraphrase(self, agent: Member, rows: Rows, link: Link | None, *address: Address) -> None:
        """An agent that calls others retells what they said."""
        chance = self.tasks.settings.relay_loss
        if chance and any(link.calls for link in self.roster.design.leaving(agent.pool.name)):
            self.tasks.lose(
                self.tasks.errs(agent, rows, chance, "relay", *address), causes.LOST_IN_RELAY, link
            )

    def answer(self, agent: Member, rows: Rows, context: Context) -> None:
        tasks, settings = self.tasks, self.tasks.settings
        rows = tasks.read(
            Call(agent, "answer", settings.answer_tokens), rows, context, self.story.answers(agent.pool)
        )
        if settings.redo_share < 1:
            for cause in causes.CAUSES:
                tasks.fail(
                    rows[tasks.flaws[rows] == cause.code], cause, "The earlier mistake is still in it."
                )
        if settings.research:
            self._count_facts(rows)
        if settings.task_errors:
            # Skill and feedback move the odds, so that a task that nearly always fails stays so.
            usual = np.minimum(settings.task_errors * tasks.difficulty, 1)
            weighed = usual * tasks.workers_skill() * tasks.helped
            chance = weighed / np.maximum(1 + (weighed - usual), 1e-300)
            tasks.lose(tasks.some(rows, chance, "other error"), causes.OTHER_ERROR)
        self._paraphrase(agent, rows, None)
        self.story.judges(rows)

    def _count_facts(self, rows: Rows) -> None:
        """Each searcher has its own chance at each fact."""
        tasks, settings = self.tasks, self.tasks.settings
        total = settings.facts * max(self.number, 1)
        missed = np.minimum((1 - settings.find_chance) * at(tasks.workers_skill(), rows), 1)
        missed, found = missed**settings.searchers, np.zeros(len(rows))
        for fact in range(total):
            found += tasks.draws.uniform(rows, "fact", fact) >= missed
        tasks.coverage[rows] = found / total
        if tasks.recording and rows.size:
            tasks.say(rows, f"It has {found[0]:.0f} of the {total} facts.")
        tasks.lose(rows[found / total < settings.needed_coverage], causes.MISSED_FACTS)
