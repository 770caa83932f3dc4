"""The words of a replay. It follows one task from place to place, and changes nothing that happens to it."""

from collections.abc import Callable
from functools import cached_property, wraps
from typing import Concatenate, NamedTuple

from lab.benches.architectures import compaction
from lab.benches.architectures.agents import Roster
from lab.benches.architectures.cast import USER, Cast, Group, agent_place, capitalised, cast_of, tools_place
from lab.benches.architectures.design import Link, Pool, domain_name
from lab.benches.architectures.tasks import Tasks
from lab.core.engine.batch import Line
from lab.core.engine.draws import Rows
from lab.core.engine.recording import RecordingLedger, only

PAYLOADS = {
    "summary": "the summary",
    "request": "the request",
    "reports": "the request and the reports so far",
    "full": "the whole conversation",
}


class Actor(NamedTuple):
    group: Group
    member: int

    @property
    def place(self) -> str:
        return agent_place(self.group, self.member)

    @property
    def domains(self) -> tuple[int, ...]:
        return self.group.members[self.member]


def told[**Given, Told](
    method: Callable[Concatenate[Story, Given], Told],
) -> Callable[Concatenate[Story, Given], Told | None]:
    """It does nothing unless a task is being recorded."""

    @wraps(method)
    def telling(story: Story, /, *given: Given.args, **named: Given.kwargs) -> Told | None:
        return method(story, *given, **named) if story.tasks.recording else None

    return telling


class Story:
    """A line may be asked for and never used, if the task has stopped or gone another way."""

    def __init__(self, tasks: Tasks, roster: Roster) -> None:
        self.tasks, self.roster = tasks, roster
        self._order = [int(each[0]) for each in tasks.domain_order] if tasks.recording else []
        self._actors: dict[str, Actor] = {}  # who last had the task for each pool, rightly or not
        self._callers: dict[str, str] = {}  # the pool that each one's questions go through
        self._number = self._subject = self._picks = 0
        self._sent: tuple[Link, int] | None = None  # the last message, and the step that wrote it
        self._missed: Link | None = None  # the link that has just led to a wrong agent
        self._unseen = False  # that agent is none of those in the picture
        self._counted = 0, 0  # records, and the steps among them
        self._preface = (self._steps, self._retry_words() if self._steps else "")  # to that step

    def _retry_words(self) -> str:
        how = "starts again" if self.tasks.redo == 1 else "goes back for part of its work to be redone"
        model = " on the lead model" * self.roster.cascades
        helped = ", with the verifier's reasons to help" * bool(self.tasks.settings.feedback)
        return f"The task {how}{model}{helped}. "

    @cached_property
    def _cast(self) -> Cast:
        return cast_of(self.roster)

    @property
    def _steps(self) -> int:
        """So far. Compaction comes between a line's making and its use, and so is not counted."""
        ledger = self.tasks.ledger
        if not isinstance(ledger, RecordingLedger):
            return 0
        seen, steps = self._counted
        steps += sum(each.call.action != compaction.ACTION for each in ledger.records[seen:])
        self._counted = len(ledger.records), steps
        return steps

    @property
    def _last(self) -> Actor:
        """Any verifier is the last in the cast."""
        return Actor(self._cast.everyone[-1], 0)

    @property
    def _closing(self) -> bool:
        return self._number >= self.tasks.settings.breadth

    def _domain(self, domain: int) -> str:
        return domain_name(domain, self.tasks.settings.domain_sizes)

    @property
    def _subtask(self) -> str:
        return f"the {self._domain(self._subject)} subtask"

    def _actor(self, pool: str) -> Actor:
        return self._actors.get(pool) or Actor(self._cast.group(pool), 0)

    def _owner(self, pool: str) -> Actor:
        """The agent of a pool that the subtask is for."""
        group = self._cast.group(pool)
        return Actor(group, group.member_for(self._subject))

    def _name(self, actor: Actor) -> str:
        group = actor.group
        if group.pool.divided and group.pool.works and len(group.members) == len(group.domains):
            return f"the {self._domain(actor.domains[0])} {group.noun}"
        return f"{group.noun} {actor.member + 1}" if group.members[1:] else f"the {group.noun}"

    def _line(self, actor: Actor, words: str, to: str | None = None) -> Line:
        name = capitalised(self._name(actor))
        route = (actor.place, to) if to else (actor.place if self._steps else USER, actor.place)
        return Line(f"{self._prefaced}{name} {words}", route, name)

    @property
    def _prefaced(self) -> str:
        step, words = self._preface
        return words if step == self._steps else ""

    def _pick(self, options: list[Actor]) -> Actor:
        self._picks += 1
        luck = only(self.tasks.traits.uniform(self.tasks.everyone, "wrong agent", self._picks))
        return options[int(luck * len(options))]

    # Where the task is

    @told
    def turns_to(self, number: int) -> None:
        self._number, self._subject, self._missed = number, self._order[number % len(self._order)], None

    @told
    def enters(self, pool: Pool) -> None:
        group = self._cast.group(pool.name)
        own = [domain for domain in self._order if domain in group.domains]
        self._actors[pool.name] = Actor(group, group.member_for(own[-1]) if own else 0)

    @told
    def keeps(self, pool: Pool, rows: Rows, turning: Rows) -> None:
        """The engine draws whether the subtask is the same agent's, so it is given a domain that agrees."""
        if not rows.size:
            return
        group, holder = self._cast.group(pool.name), self._actor(pool.name)
        if len(group.members) < len(group.domains):
            domains = [self._subject, *(each for each in reversed(self._order) if each in group.domains)]
            agreeing = (each for each in domains if (each not in holder.domains) == bool(turning.size))
            self._subject = next(agreeing, self._subject)
        if not turning.size:
            self._actors[pool.name] = self._owner(pool.name)

    @told
    def arrives(self, link: Link, rows: Rows, astray: Rows) -> None:
        if not rows.size:
            return
        sender, owner = self._actor(link.source), self._owner(link.target)
        wrong = self._wrong_actors(link, sender, owner) if astray.size else []
        receiver = self._actors[link.target] = self._pick(wrong) if wrong else owner
        self._callers[link.target] = link.source if link.calls else self._callers.get(link.source, "")
        self._missed, self._unseen = link if astray.size else None, bool(astray.size and not wrong)
        name = self._name(receiver)
        if not link.writes and receiver != sender:
            what = self._subtask if link.calls else "the task"
            self._preface = self._steps, f"{self._prefaced}Code passes {what} to {name}. "
        elif self._sent == (link, self._steps - 1) and not (
            link.calls and (astray.size or link.reading_call)
        ):
            self.tasks.say(rows, self._arrival(link, sender, receiver), route=(sender.place, receiver.place))
        self._sent = None

    def _arrival(self, link: Link, sender: Actor, receiver: Actor) -> str:
        name = self._name(receiver)
        if receiver == sender:
            return (
                "By mistake, it keeps the task."
                if self._missed
                else "That one is its own, so it keeps the task."
            )
        if self._missed:
            return f"By mistake, it picks {'a wrong agent' if self._unseen else name}."
        chosen = not (link.calls or self._closing or self.roster.accuracy(link) is None)
        return f"It hands over to {name}." if chosen else f"It goes to {name}."

    def _wrong_actors(self, link: Link, sender: Actor, owner: Actor) -> list[Actor]:
        """The engine does not say who a wrong agent is, so it is one that the sender could have chosen."""
        groups = [self._cast.group(each.target) for each in self.roster.choices(link.source)]
        others = [
            actor
            for group in groups
            for actor in (Actor(group, member) for member in range(len(group.members)))
            if actor not in (sender, owner) and (self._closing or self._subject not in actor.domains)
        ]
        if sender.group.members[1:] and not sender.group.pool.works:
            others = [each for each in others if {*each.domains} & {*sender.domains}]
        if not link.calls and owner.group.pool.works:  # it may take on the work, and then hand the next on
            following = self._order[(self._number + 1) % len(self._order)]
            others = [each for each in others if each.group.pool.works]
            others = [each for each in others if following not in each.domains] or others
        others = [each for each in others if each.group == owner.group] or others
        return others or [sender] * link.among_peers

    # Calls

    @told
    def sends(self, link: Link) -> Line:
        sender, summary = self._actor(link.source), link.sends == "summary"
        again = self._missed == link and not link.among_peers
        self._sent = link, self._steps
        if link.calls:
            words = f"{'writes a brief for' if summary else 'delegates'} {self._subtask}"
        elif self._closing:
            words = "passes the task on to be finished" + ", with a summary" * summary
        elif not link.by_model:
            words = f"writes a summary for {self._subtask}"
        elif self.roster.accuracy(link) is None and not link.among_peers:
            words = f"passes {self._subtask} on" + ", with a summary" * summary
        else:
            words = f"{'writes a summary, and ' * summary}routes {self._subtask}"
        return self._line(sender, f"{'tries again, and ' * again}{words}.")

    @told
    def plans(self, pool: Pool, breadth: int) -> Line:
        words = "sends out every subtask at once." if breadth > 1 else "sends out the one subtask."
        return self._line(self._actor(pool.name), words)

    @told
    def reads(self, link: Link, astray: Rows) -> Line | None:
        if not (astray.size or link.reading_call):
            return None
        reader, words = self._actor(link.target), f"reads {PAYLOADS[link.sends]}"
        sender = self._actor(link.source).place
        if not astray.size:
            return self._line(reader, f"{words}.")._replace(route=(sender, reader.place))
        if self._unseen:
            return Line(f"A wrong agent {words}, and sends it back.", (sender, sender), "A wrong agent")
        why = "it is not the one to finish" if self._closing else f"{self._subtask} is not its job"
        line = self._line(reader, f"{words}, and sends it back: {why}.")
        return line._replace(route=(sender, reader.place) if link.calls else (reader.place, sender))

    @told
    def works(self, pool: Pool, words: str) -> Line:
        actor = self._actor(pool.name)
        domain = self._subject if self._subject in actor.domains else actor.domains[0]
        return self._line(actor, words, tools_place(actor.group, domain))

    @told
    def asks(self, pool: Pool, relaying: bool = False) -> Line:
        actor = self._actor(pool.name)
        if not (caller := self._callers.get(pool.name)):
            words = "puts the question to the user." if relaying else "asks the user a question."
            return self._line(actor, words, USER)
        above = self._actor(caller)
        words = "passes the question up" if relaying else "has a question for the user, and sends it"
        return self._line(actor, f"{words} to {self._name(above)}.", above.place)

    @told
    def replies(self, link: Link) -> Line:
        to = self._actor(link.target).place
        return self._line(self._actor(link.source), "passes the user's reply back.", to)

    @told
    def reports(self, pool: Pool, link: Link) -> Line:
        caller = self._actor(link.source)
        return self._line(self._actor(pool.name), f"reports back to {self._name(caller)}.", caller.place)

    @told
    def passes_on(self, pool: Pool, link: Link) -> Line:
        self.enters(self.roster.design.pools[link.target])
        receiver = self._actor(link.target)
        written = "a summary" if link.sends == "summary" else "its result"
        words = f"writes {written}, and code passes the task to {self._name(receiver)}."
        return self._line(self._actor(pool.name), words, receiver.place)

    @told
    def answers(self, pool: Pool) -> Line:
        actor, last = self._actor(pool.name), self._last
        if last.group.pool.verifies:
            return self._line(actor, f"writes the answer, which goes to {self._name(last)}.", last.place)
        return self._line(actor, "answers the user.", USER)

    @told
    def judges(self, rows: Rows) -> None:
        right = self.tasks.sound(rows).size
        self.tasks.say(rows, "The answer is right." if right else "The answer is confident, and wrong.")

    @told
    def verifies(self) -> Line:
        return self._line(self._last, "checks the answer.")

    @told
    def decides(self, rows: Rows, turned_down: Rows) -> None:
        right = self.tasks.sound(rows).size
        if turned_down.size:
            words = (
                "It turns it down, though it was right." if right else "It sees the fault, and turns it down."
            )
            self.tasks.say(rows, words)
        else:
            words = "It lets it through." if right else "It misses the fault, and lets it through."
            self.tasks.say(rows, words, route=(self._last.place, USER))
