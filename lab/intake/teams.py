"""Who made each call of a trace, which call asked for each tool, and how work passed between agents."""

import itertools
import re
from collections import defaultdict
from dataclasses import dataclass

from lab.intake.records import HANDOFF
from lab.intake.spans import AGENT, HANDOFF_MARK, MODEL, TOOL, USER, Span
from lab.intake.traces import Ancestors, Trace


@dataclass(slots=True)
class Link:
    """A `Transfer`, while its calls are still spans."""

    kind: str
    source: str
    target: str
    at: Span  # where it begins
    end: float | None = None
    call: Span | None = None
    first: Span | None = None
    tool: str = ""


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def _phrases(name: str) -> set[str]:
    """Each run of a name's words, so that ask_baker and askBaker both hold baker."""
    words = re.findall(r"[A-Z]?[^\W_A-Z]+|[A-Z]+", name)[:12]
    ends = itertools.combinations(range(len(words) + 1), 2)
    return {"".join(words[start:end]).lower() for start, end in ends}


def _named_in(tool: str) -> str:
    """The agent that a tool named like transfer_to_billing hands over to."""
    found = HANDOFF.match(tool)
    return tool[found.end() :].strip(" _-") or "agent" if found else ""


class Team:
    """A scope is the whole trace, or one delegation within it. Handoffs stay within a scope."""

    def __init__(self, trace: Trace) -> None:
        self.trace, self.calls = trace, trace.of(MODEL)
        self.agent: dict[str, str] = {}  # of each call and tool run
        self.asker: dict[str, Span] = {}  # of each tool run, handoff mark and subagent
        self.links: list[Link] = []
        self._frame = Ancestors(trace.spans, lambda each: each.kind in (AGENT, TOOL))
        self._runs = defaultdict[str, list[Span]](list)  # what each call asked for
        self._passing: set[str] = set()  # the tool runs that are handoffs
        self._inner: dict[str, str] = {}  # the agent inside each tool run
        self._turn: dict[str, int] = {}
        self._by_name: dict[str, dict[str, list[Span]]] = {}  # each call's tool runs
        self._name_agents()
        self._delegations = self._find_delegations()
        self._scope = Ancestors(trace.spans, lambda each: each.id in self._delegations)
        scopes = self._follow()
        names = {each.name for each in trace.of(TOOL)}.union(*(each.asked for each in self.calls))
        named_handoffs = any(map(HANDOFF.match, names))
        for calls in scopes.values():
            if named_handoffs:
                self._rename_by_tools(calls)
            self._hand_over(calls)
        for span in self._delegations.values():
            self._delegate(span, scopes.get(span.id, []))
        self.work = [
            each
            for each in trace.order
            if each.kind == TOOL and each.id not in self._delegations and each.id not in self._passing
        ]
        for run in self.work:
            self.agent[run.id] = self._owner(run)

    def _frame_name(self, frame: Span | None) -> str:
        if frame and frame.kind == AGENT and (tool := self._frame(frame)) and tool.target:
            return tool.target
        return frame.target or frame.name if frame else ""

    def _name_agents(self) -> None:
        """A call's own word holds, unless every call says the same while the spans above them differ."""
        frames = [self._frame(each) for each in self.calls]
        names = list(map(self._frame_name, frames))
        varied, framed = len({each.agent for each in self.calls}) > 1, len(set(names)) > 1
        for call, frame, name in zip(self.calls, frames, names, strict=True):
            own = call.agent and (varied or not frame or not (framed or frame.agent))
            self.agent[call.id] = call.agent if own else name

    def _owner(self, span: Span) -> str:
        asker = self.asker.get(span.id)
        return self.agent[asker.id] if asker else self._frame_name(self._frame(span))

    def _find_delegations(self) -> dict[str, Span]:
        """A tool with an agent or a call inside it, and an agent inside another that makes calls itself."""
        found, last = dict[str, Span](), dict[str, Span]()
        for span in self.trace.order:
            if span.kind == TOOL and span.target:
                found[span.id] = span
            elif span.kind in (MODEL, AGENT) and (frame := self._frame(span)):
                if frame.kind == TOOL:
                    found[frame.id] = frame
                    self._inner.setdefault(frame.id, span.name or frame.name)
                elif span.kind == MODEL:
                    last[frame.id] = span
        if not last:
            return found
        host = Ancestors(self.trace.spans, lambda each: each.id in last or each.kind == TOOL)
        passed = {
            frame.id
            for each in self.trace.order
            if (each.kind == HANDOFF_MARK or (each.kind == TOOL and HANDOFF.match(each.name)))
            and (frame := self._frame(each))
        }
        for span in self.trace.order:
            if span.id in last and (outer := host(span)) and outer.kind == AGENT and outer.name != span.name:
                # Some frameworks nest the agent that was handed to, and then the outer one never resumes.
                final = last[outer.id]
                handed = outer.id in passed or any(map(HANDOFF.match, final.asked))
                if not handed or (final.start or 0) > (span.start or 0):
                    found[span.id] = span
        return found

    def _follow(self) -> dict[str, list[Span]]:
        """Each scope's calls. A tool was asked for by the latest call of its agent, or else of its scope."""
        scopes, latest = defaultdict[str, list[Span]](list), dict[str, Span]()
        turn = 0
        for span in self.trace.order:
            turn += span.kind == USER
            if span.kind in (MODEL, TOOL, HANDOFF_MARK) or span.id in self._delegations:
                frame, scope = self._frame(span), self._scope(span)
                place = scope.id if scope else ""
                if span.kind == MODEL:
                    scopes[place].append(span)
                    latest[frame.id if frame else ""], self._turn[span.id] = span, turn
                elif asker := latest.get(frame.id if frame else "") or next(iter(scopes[place][-1:]), None):
                    self.asker[span.id] = asker
                    self._runs[asker.id].append(span)
        return scopes

    def _tools_of(self, call: Span) -> list[str]:
        runs = (each for each in self._runs[call.id] if each.id not in self._delegations)
        return [*(each.name for each in runs if each.kind == TOOL), *call.asked]

    def _rename_by_tools(self, calls: list[Span]) -> None:
        """Where nothing tells agents apart, a tool named like transfer_to_billing does."""
        if len({self.agent[each.id] for each in calls}) != 1:
            return
        current = entry = self.agent[calls[0].id]
        for call, following in itertools.pairwise(calls):
            if tool := next(filter(HANDOFF.match, self._tools_of(call)), None):
                before, after = ((each.offered, each.prompt_tokens) for each in (call, following))
                if any(before) and any(after):
                    changed = before != after
                else:
                    changed = not (call.agent or ((frame := self._frame(call)) and frame.agent))
                if changed:
                    current = entry if "back" in tool.lower()[:14] else _named_in(tool)
            self.agent[following.id] = current

    def _stages(self, calls: list[Span]) -> list[list[list[Span]]]:
        """Each agent's unbroken runs of calls, with those that overlap in time put together."""
        visits, current = list[list[Span]](), dict[str, list[Span]]()
        for call in calls:
            place = frame.id if (frame := self._frame(call)) else ""
            visit = current.get(place)
            broken = visit and visit is not visits[-1] and not frame
            if not visit or broken or self.agent[visit[0].id] != self.agent[call.id]:
                visits.append(visit := [])
                current[place] = visit
            visit.append(call)
        stages, reach = list[list[list[Span]]](), 0.0
        for visit in visits:
            if stages and visit[0].start is not None and visit[0].start < reach:
                stages[-1].append(visit)
            else:
                stages.append([visit])
            reach = max(reach, visit[-1].end or 0)
        return stages

    def _handoff(self, call: Span, first: Span) -> Link:
        link = Link("handoff", self.agent[call.id], self.agent[first.id], first, first=first)
        target, tools = _plain(link.target), self._tools_of(call)
        fitting = [each for each in tools if target and _plain(each).endswith(f"to{target}")]
        passing = dict.fromkeys([*fitting, *filter(HANDOFF.match, tools)])
        marked = any(each.kind == HANDOFF_MARK for each in self._runs[call.id])
        if passing or marked:
            link.call, link.tool = call, next(iter(passing), "")
            self._passing.update(each.id for each in self._runs[call.id] if each.name in passing)
        return link

    def _hand_over(self, calls: list[Span]) -> None:
        if len({self.agent[each.id] for each in calls}) < 2:
            return
        last: Span | None = None
        sent: Link | None = None
        for stage in self._stages(calls):
            source = self.agent[last.id] if last else ""
            if len(stage) > 1:  # code started them together, and waits for them all
                self.links += [
                    Link("call", source, self.agent[each[0].id], each[0], each[-1].end, first=each[0])
                    for each in stage
                    if self.agent[each[0].id] != source
                ]
                sent = None
                continue
            first = stage[0][0]
            if last and self.agent[first.id] != source:
                link = self._handoff(last, first)
                if not link.call and self._turn[last.id] != self._turn[first.id]:
                    sent = None  # the user's reply went to another agent
                elif not link.call and sent and sent.call and sent.source == link.target:
                    sent.kind, sent.end, sent = "call", last.end, None  # it came back unasked
                else:
                    self.links.append(sent := link)
            last = stage[0][-1]

    def _tool_for(self, call: Span, target: str) -> str:
        """The tool that bears an agent's name, whose runs are then no work."""
        if call.id not in self._by_name:
            self._by_name[call.id] = named = defaultdict[str, list[Span]](list)
            for run in self._runs[call.id]:
                if run.kind == TOOL:
                    for words in _phrases(run.name):
                        named[words].append(run)
        runs = self._by_name[call.id].get(_plain(target), [])
        self._passing.update(each.id for each in runs)
        del runs[1:]
        return runs[0].name if runs else ""

    def _delegate(self, span: Span, calls: list[Span]) -> None:
        target = self.agent[calls[0].id] if calls else span.target or self._inner.get(span.id, span.name)
        end = max(span.end or 0, calls[-1].end or 0 if calls else 0) or None
        link = Link(
            "call", self._owner(span), target, span, end, self.asker.get(span.id), next(iter(calls), None)
        )
        link.tool = span.name if span.kind == TOOL else ""
        if span.kind == AGENT and link.call:  # beside the tool that asked for it, and not inside
            link.tool = self._tool_for(link.call, target)
        self.links.append(link)
