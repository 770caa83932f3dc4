"""Joining traces: a subagent's with the session that started it, and the turns of one conversation."""

from collections import defaultdict, deque
from collections.abc import Iterator

from lab.intake.spans import OTHER, TOOL, USER, Span, about

Spans = dict[str, Span]


def _move_subagents(traces: dict[str, Spans], hosts: dict[str, str]) -> None:
    roots: dict[str, str] = {}
    for name in hosts:
        place, climbed = name, dict[str, None]()
        while place not in roots and place not in climbed and hosts.get(place) in traces:
            climbed[place] = None
            place = hosts[place]
        # A parent's record outranks a copy.
        roots |= dict.fromkeys(reversed(climbed), roots.get(place, place))
    for name, root in roots.items():
        if root != name:
            for span in traces.pop(name).values():
                span.trace, span.kind = root, OTHER if span.kind == USER else span.kind  # it is a brief
                traces[root].setdefault(span.id, span).fill(span)


def _link_subagents(spans: Spans) -> None:
    """A subagent with no parent belongs to the run that sent its request, or to the session."""
    claimed, sent = {each.parent for each in spans.values()}, defaultdict[str, deque[str]](deque)
    for span in spans.values():
        if span.kind == TOOL and span.request and span.id not in claimed:
            sent[span.request].append(span.id)
    for span in spans.values():
        if span.about and span.about.within and not span.parent:
            span.parent = sent[span.request].popleft() if sent[span.request] else span.about.within


def conversations(traces: dict[str, Spans]) -> Iterator[list[Spans]]:
    """Traces that share a conversation's id, unless they name different tasks. Empties `traces`."""
    hosts = {
        name: span.about.within
        for name, spans in traces.items()
        for span in spans.values()
        if span.about and span.about.within
    }
    _move_subagents(traces, hosts)
    for name in traces.keys() & hosts.values():
        _link_subagents(traces[name])
    groups = defaultdict[object, list[Spans]](list)
    for name, spans in traces.items():
        if conversation := next((each.conversation for each in spans.values() if each.conversation), ""):
            said = about(spans.values())
            groups[conversation, said.task, said.trial].append(spans)
        else:
            groups[name].append(spans)
    traces.clear()
    for key in list(groups):
        group, seen = groups.pop(key), set[str]()
        for spans in group if len(group) > 1 else ():  # a session that was resumed begins with a copy
            own = {each.id for each in spans.values() if each.id == each.response}
            for name in own & seen:
                del spans[name]
            seen |= own
        yield list(filter(None, group))
