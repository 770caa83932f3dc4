"""An attempt as visits: each is one agent's calls, from when work reaches it until it is done with it."""

from collections import defaultdict
from dataclasses import dataclass, field

from lab.intake.records import Attempt, ModelCall, Transfer

ASIDE = 10  # a call that reads this many times less than its agent's usual is no part of the work
MOST_AT_ONCE = 32  # visits to one agent that a call is matched against


@dataclass(eq=False, slots=True)
class Turn:
    """A model call, and what it set off."""

    call: ModelCall
    tools: list[str]  # work tools
    sent: list[Visit] = field(default_factory=list)

    @property
    def written(self) -> int:
        """What others can read of its output."""
        return max(self.call.output - (self.call.reasoning or 0), 0)

    @property
    def speaks(self) -> bool:
        return not (self.tools or self.sent)


@dataclass(eq=False, slots=True)
class Visit:
    agent: str
    source: Visit | None = None
    kind: str = ""  # "call" or "handoff", if it has a source
    asked: Turn | None = None  # unless code chose it
    tool: str = ""  # that the model called to bring it about
    after: int = 0  # how many turns its source had taken
    turns: list[Turn] = field(default_factory=list)
    children: list[Visit] = field(default_factory=list)
    depth: int = 0  # of calls within calls
    stage: int = 0  # how many times code has passed the task on

    @property
    def steps(self) -> int:
        return sum(len(turn.tools) for turn in self.turns)

    @property
    def handed_on(self) -> Visit | None:
        return next((each for each in reversed(self.children) if each.kind == "handoff"), None)

    @property
    def last(self) -> Visit:
        """Whoever ends what this one began."""
        visit = self
        while following := visit.handed_on:
            visit = following
        return visit

    def below(self) -> list[Visit]:
        found = [self]
        for visit in found:
            found += visit.children
        return found


def _turns(attempt: Attempt) -> dict[int, Turn]:
    tools, inputs = defaultdict(list), defaultdict(list)
    for run in attempt.tool_runs:
        tools[run.call].append(run.name)
    for call in attempt.calls:
        inputs[call.agent].append(call.input)
    usual = {agent: sorted(each)[len(each) // 2] for agent, each in inputs.items()}
    linked = {index for each in attempt.transfers for index in (each.call, each.first)}
    listed = bool(attempt.tool_runs or attempt.transfers)
    return {
        index: Turn(call, tools[index] if listed else call.tools)
        for index, call in enumerate(attempt.calls)
        if call.tools or index in linked or index in tools or ASIDE * call.input >= usual[call.agent]
    }


def _continued(visits: list[Visit], call: ModelCall) -> Visit:
    """Of an agent's visits that run side by side, the one whose history a call goes on with."""
    if len(visits) == 1 or not visits[-1].asked or len(visits[-1].asked.sent) == 1:
        return visits[-1]

    def misfit(visit: Visit) -> tuple[bool, bool, bool, float]:
        last = visit.turns[-1]
        busy = (last.call.start or 0) + (last.call.seconds or 0) > (call.start or 0) + 1e-3
        return last.speaks, busy, last.call.input > call.input, last.call.start or 0

    return min((each for each in visits[-MOST_AT_ONCE:] if each.asked is visits[-1].asked), key=misfit)


def _resumes(visit: Visit, call: ModelCall, latest: Visit) -> bool:
    """Whether a callee goes on where it was, now that the user has answered its question."""
    last = visit.turns[-1].call
    return call.turn > last.turn and call.input > last.input and latest in visit.below()


class _Walk:
    def __init__(self, attempt: Attempt) -> None:
        self.turns, self.ender = _turns(attempt), attempt.calls[-1].agent
        self.visits: list[Visit] = []
        self.of_agent, self.of_call = defaultdict[str, list[Visit]](list), dict[int, Visit]()
        opening, previous = {each.first: each for each in attempt.transfers}, None
        for index, turn in self.turns.items():
            previous = self.of_call[index] = self._visit(turn.call, opening.get(index), previous)
            previous.turns.append(turn)
        for visit in self.visits:
            if source := visit.source:
                visit.depth = source.depth + (visit.kind == "call")
                visit.stage = source.stage + (visit.kind == "handoff" and not visit.asked)

    def _visit(self, call: ModelCall, transfer: Transfer | None, previous: Visit | None) -> Visit:
        if not previous:
            return self._open(Visit(call.agent))
        source, own = previous, self.of_agent[call.agent]
        if transfer and transfer.kind == "call" and own and _resumes(own[-1], call, self.visits[-1]):
            return own[-1]
        if transfer and transfer.call in self.of_call:
            source, asked = self.of_call[transfer.call], self.turns[transfer.call]
            return self._open(Visit(call.agent, source, transfer.kind, asked, transfer.tool))
        if transfer and self.of_agent[transfer.source]:
            source = self.of_agent[transfer.source][-1]
        if transfer and transfer.kind == "call":
            return self._open(Visit(call.agent, source, "call"))
        if source.source and source.source.agent == call.agent != source.agent:
            if source.asked or source.kind == "call" or source.agent != self.ender:
                source.kind = "call"  # what code hands straight back was a call, whatever it is named
                return source.source
        elif own and (not transfer or any(each.kind == "call" for each in own[-1].children)):
            visit = _continued(own, call)
            if visit is previous or not visit.handed_on or call.turn:
                return visit
        return self._open(Visit(call.agent, source, "handoff"))

    def _open(self, visit: Visit) -> Visit:
        if source := visit.source:
            visit.after = len(source.turns)
            while visit.asked and source.turns[visit.after - 1] is not visit.asked:
                visit.after -= 1
            source.children.append(visit)
        if visit.asked:
            visit.asked.sent.append(visit)
        self.visits.append(visit)
        self.of_agent[visit.agent].append(visit)
        return visit


def visits_of(attempt: Attempt) -> list[Visit]:
    """An attempt's visits, in the order in which they began. An attempt with totals alone has none."""
    return _Walk(attempt).visits if attempt.calls else []
