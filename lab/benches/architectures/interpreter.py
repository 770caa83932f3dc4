"""Any design, run on many tasks at once: stage by stage, and within a stage subtask by subtask."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from typing import NamedTuple

import numpy as np

from lab.benches.architectures import causes
from lab.benches.architectures.agents import VERIFIER, Member, Roster
from lab.benches.architectures.context import Context
from lab.benches.architectures.design import Link, Pool
from lab.benches.architectures.routing import Held, Subtask
from lab.benches.architectures.settings import Settings
from lab.benches.architectures.stages import Stage
from lab.benches.architectures.story import Story
from lab.benches.architectures.tasks import Tasks
from lab.core.engine.calls import Call
from lab.core.engine.draws import Floats, Rows
from lab.core.engine.outcomes import SUCCESS


class Step(NamedTuple):
    """Two breadths share whatever steps they begin with."""

    do: str
    stage: Stage
    number: int = 0  # of the subtask, or of all the subtasks
    alone: bool = False


def searchers(settings: Settings) -> int:
    return settings.searchers if settings.research else 1


def steps(roster: Roster, breadth: int) -> Iterator[Step]:
    for stage in roster.routes.stages:
        if stage.entry.verifies:
            break
        links = roster.design.leaving(stage.entry.name)
        alone = breadth * searchers(roster.settings) == 1 and any(link.direct for link in links)
        yield Step("enter", stage)
        if stage.domains and any(link.parallel for link in links):
            yield Step("all_at_once", stage, breadth, alone)
        elif stage.domains:
            yield from (Step("in_turn", stage, number, alone) for number in range(breadth))
        yield Step("close", stage, breadth, alone)


class Attempt:
    """One go at some tasks, from the request to the answer."""

    def __init__(self, tasks: Tasks, roster: Roster, rows: Rows, history: Context | None = None) -> None:
        self.tasks, self.roster, self.story = tasks, roster, Story(tasks, roster)
        self.history = history or tasks.context(tasks.settings.request_tokens)
        self.held: Held = [(roster.routes.stages[0].entry, rows)]
        self._begun = np.zeros(len(tasks.everyone), dtype=np.bool_)  # whether the stage has done a subtask
        self._domains = np.zeros_like(tasks.everyone)  # of each task's agent, where a pool's agents differ

    def fork(self) -> Attempt:
        twin = copy(self)
        twin.tasks, twin.history, twin._begun = self.tasks.fork(), self.history.copy(), self._begun.copy()
        return twin

    @property
    def rows(self) -> Rows:
        """The tasks that are still going."""
        return (
            self.held[0][1]
            if len(self.held) == 1
            else np.concatenate([self.tasks.everyone[:0], *(rows for _, rows in self.held)])
        )

    def take(self, step: Step) -> None:
        self.story.turns_to(step.number)
        subtask = Subtask(self.tasks, self.roster, self.story, step.number, step.alone, step.do == "close")
        getattr(self, f"_{step.do}")(step.stage, subtask)

    def _holder(self, pool: Pool) -> Member:
        return self.roster.member(pool, self._domains if self.roster.differs(pool) else None)

    def _enter(self, stage: Stage, _: Subtask) -> None:
        self.held, self._begun[:] = [(stage.entry, self.rows)], False
        self.story.enters(stage.entry)
        if self.roster.differs(stage.entry):  # its agent is the one that the task has least need of
            own = self.roster.routes.held[stage.entry.name]
            for domains in self.tasks.domain_order:
                self._domains = np.where(np.isin(domains, own), domains, self._domains)

    def _in_turn(self, stage: Stage, subtask: Subtask) -> None:
        for searcher in range(searchers(self.tasks.settings)):
            with self._luck_of(searcher):
                self._work_through(stage, subtask, again=searcher > 0)

    @contextmanager
    def _luck_of(self, searcher: int) -> Iterator[None]:
        usual = self.tasks.draws
        self.tasks.draws = usual.again(0, 0, searcher)
        yield
        self.tasks.draws = usual

    def _work_through(self, stage: Stage, subtask: Subtask, again: bool) -> None:
        routes, after = self.roster.routes, Held()
        for pool, rows in self.held:
            elsewhere, rows = subtask.apart(rows, stage.domains)
            after.append((pool, elsewhere))
            others = rows
            if way := routes.turning.get(pool.name):
                others, own = subtask.apart(rows, routes.held[pool.name])
                if not again:
                    self._travel(subtask, pool, self._turning(pool, own, subtask.number), way)
                after += subtask.serve(subtask.member(pool), self.tasks.going(own), self.history)
                self._leave_with(subtask, pool, own)
            if others.size:
                for holder, done in subtask.serve(self._holder(pool), others, self.history):
                    after.append((holder, done))
                    if holder is not pool:
                        self._leave_with(subtask, holder, done)
            self._begun[rows] = True
        parts: dict[Pool, list[Rows]] = {}
        for pool, rows in after:
            if rows.size:
                parts.setdefault(pool, []).append(rows)
        self.held = [(pool, np.concatenate(each) if each[1:] else each[0]) for pool, each in parts.items()]

    def _leave_with(self, subtask: Subtask, pool: Pool, rows: Rows) -> None:
        """The agent that the subtask met in a pool now has these tasks."""
        if self.roster.differs(pool):
            self._domains = self._domains.copy()  # agents and forks still use the old one
            self._domains[rows] = subtask.owners(pool)[rows]

    def _turning(self, pool: Pool, rows: Rows, number: int) -> Rows:
        """Of the tasks whose next subtask is this pool's, those in which it is another agent's."""
        domains, agents = len(self.roster.routes.held[pool.name]), self.roster.headcount(pool)
        first = {"elsewhere": 0, "own": 1, "any": 1 / agents}[pool.first_subtask]
        later = (domains / agents - 1) / (domains - 1) if domains > agents else 0
        if first or later:
            chance = np.where(self._begun[rows], later, first)
            turning = rows[self.tasks.traits.uniform(rows, "same peer", number) >= chance]
        else:
            turning = rows
        self.story.keeps(pool, rows, turning)
        return turning

    def _travel(self, subtask: Subtask, pool: Pool, rows: Rows, way: list[Link]) -> Member:
        """Follow some handoffs, and return the agent at their end."""
        agent = self._holder(pool)
        for link in way:
            rows = subtask.hand_off(link, agent, rows, self.history)
            agent = subtask.member(self.roster.design.pools[link.target])
        return agent

    def _all_at_once(self, stage: Stage, every: Subtask) -> None:
        tasks, history, lead = self.tasks, self.history, self._holder(stage.entry)
        copies, links = searchers(tasks.settings), self.roster.design.leaving(stage.entry.name)
        served = 0 if links[1:] else links[0].number  # one plan for several links is the agent's own
        for length, rows in self._plans(stage, every.number):
            plan = Call(lead, "plan", length * copies, coordinates=True, link=served)
            rows = tasks.read(plan, rows, history, self.story.plans(stage.entry, every.number))
            history.unseen[rows] -= tasks.remembered(plan)
        tasks.leave(lead, rows := tasks.going(self.rows), history)
        planned, stopped, replied = history.copy(), tasks.stopped.copy(), tasks.replies.last.copy()
        latest = replied
        for index in tasks.branches(every.number * copies):
            (number, searcher), tasks.replies.last = divmod(index, copies), replied.copy()
            self.story.turns_to(number)
            follows = self._begun if number else None
            subtask = Subtask(
                tasks, self.roster, self.story, number, every.alone, planned=True, follows=follows
            )
            branch = planned.copy()  # a branch sees the plan and its own retries, nothing else
            with self._luck_of(searcher), branch.calling():
                subtask.serve(lead, here := subtask.within(rows, stage.domains), branch)
            self._begun[here] |= searcher + 1 == copies
            latest = np.maximum(latest, tasks.replies.last)
            history.merge(branch, planned)
            stopped |= tasks.stopped
            tasks.stopped[rows] = False  # a failure in one branch cancels no other
        tasks.stopped, tasks.replies.last = stopped, latest
        tasks.come_back(lead, tasks.going(rows), history)
        self.held = [(stage.entry, tasks.going(rows))]

    def _plans(self, stage: Stage, breadth: int) -> list[tuple[int, Rows]]:
        """The tasks that have first messages to write in this stage, by the length of them all."""
        roster, rows, count = self.roster, self.rows, self.tasks.settings.domains
        onward = roster.routes.onward[stage.entry.name]
        sizes = {domain: roster.message(link) for link in onward if link.writes for domain in onward[link]}
        if len(sizes) == count and len({*sizes.values()}) == 1:  # which spares drawing the domains
            return [(breadth * sizes[0], rows)]
        subjects = np.array(self.tasks.domain_order[:breadth])[:, rows]
        written = np.array([sizes.get(domain, 0) for domain in range(count)])[subjects].sum(0)
        writes = np.array([domain in sizes for domain in range(count)])[subjects].any(0)
        return [(each, rows[writes & (written == each)]) for each in sorted({*written[writes].tolist()})]

    def _close(self, stage: Stage, after: Subtask) -> None:
        """Write the stage's result: the answer, or a message for the next stage."""
        tasks, roster, link = self.tasks, self.roster, stage.exit
        for pool, rows in self.held:
            if after.alone:  # where the callee has answered already
                direct = [domains for each, domains in roster.routes.onward[pool.name].items() if each.direct]
                first = Subtask(tasks, roster, self.story, 0)
                rows = rows[~first.among(rows, frozenset[int]().union(*direct))]
            agent = self._travel(after, pool, rows, roster.routes.closing.get(pool.name, []))
            rows = tasks.going(rows)
            if not link or roster.design.pools[link.target].verifies:
                after.answer(agent, rows, self.history)
                continue
            passing = Call(agent, "pass", roster.message(link), coordinates=True, link=link.number)
            rows = tasks.read(passing, rows, self.history, self.story.passes_on(agent.pool, link))
            self._pass_on(link, rows, self.history, passing.written_tokens)
            if link.sends == "summary":
                lost = tasks.errs(
                    agent, rows, tasks.settings.summary_loss, "detail", *roster.design.address(link)
                )
                tasks.lose(lost, causes.LOST_DETAIL, link)
        self.held = [(stage.entry, tasks.going(self.rows))]

    def _pass_on(self, link: Link, rows: Rows, history: Context, written: int) -> None:
        history.grow(rows, link.overhead_tokens)
        history.hand_over(link, rows, history.passed(link, rows, written))

    def rejected(self) -> Rows:
        """Any verifier reads what lies behind each answer, and turns some down."""
        tasks, settings, rows, stages = self.tasks, self.tasks.settings, self.rows, self.roster.routes.stages
        pool = stages[-1].entry
        if not (pool.verifies or settings.verifier):
            return rows[:0]
        shown, began = self.history.copy(), tasks.clock()
        if pool.verifies and (link := stages[-2].exit):
            self._pass_on(link, rows, shown, settings.answer_tokens)
        else:
            shown.cached[rows], pool = 0, VERIFIER
        checker = self.roster.member(pool)
        checking = Call(checker, "verify", settings.output_tokens, coordinates=True)
        rows = tasks.read(checking, rows, shown, self.story.verifies())
        wrong = tasks.cause[rows] != SUCCESS
        skill = tasks.by_skill(checker.traits.errors)
        chance = wrong * (1 - settings.false_pass * skill) + ~wrong * settings.false_rejection * skill
        turned_down, _ = tasks.split(rows, chance, "verify")
        self.story.decides(rows, turned_down)
        if settings.redo_share < 1:  # the flaw may lie in what is kept, unless the reasons point to it
            kept, _ = tasks.split(turned_down, (1 - settings.redo_share) * (1 - settings.feedback), "flaw")
            tasks.flaws[:] = SUCCESS
            tasks.flaws[kept] = tasks.cause[kept]
            self._resume(turned_down, began)
        tasks.mend(turned_down)
        return turned_down

    def _resume(self, rows: Rows, since: Floats) -> None:
        """A partial retry goes on from the history, with the verifier's reasons added."""
        roster, history = self.roster, self.history
        history.grow(rows, self.tasks.settings.output_tokens)
        if roster.one_holder and not (roster.cascades and not roster.retrying):
            history.left_at[rows] = since[rows]
            self.tasks.come_back(roster.member(roster.routes.stages[0].entry), rows, history)
        else:
            history.change_hands(rows)
