"""A trace's spans as a tree, in which each model call and each tool run appears once."""

from collections import Counter, defaultdict
from collections.abc import Callable

from lab.intake.spans import AGENT, MODEL, OTHER, TOOL, Span

SAME_MOMENT = 0.5  # seconds between two instrumentations' starts of one call
OF_A_CALL = "usage", "model", "agent", "asked", "offered", "prompt_tokens", "request", "reply_tokens"


class Ancestors:
    """Each span's nearest ancestor that passes a test. Answers are kept, so a deep trace stays linear."""

    def __init__(self, spans: dict[str, Span], test: Callable[[Span], object]) -> None:
        self._spans, self._test = spans, test
        self._at: dict[str, Span | None] = {}

    def __call__(self, span: Span) -> Span | None:
        if span.parent not in self._at:
            self._climb(span.parent)
        return None if (found := self._at[span.parent]) is span else found

    def _climb(self, place: str) -> None:
        climbed = []
        while place not in self._at:
            above = self._spans.get(place)
            if not above or self._test(above):
                self._at[place] = above
                break
            self._at[place] = None  # which also ends a loop of parents
            climbed.append(place)
            place = above.parent
        for each in climbed:
            self._at[each] = self._at[place]


def _in_order(spans: dict[str, Span]) -> list[Span]:
    """By time. A span without one stays after the span that it was written after."""
    keys, latest = {}, (0.0, 0.0)
    for name, span in spans.items():
        keys[name] = latest = latest if span.start is None else (span.start, span.end or span.start)
    return [spans[name] for name in sorted(keys, key=keys.__getitem__)]


def _take(span: Span, other: Span) -> None:
    """Of two records of a call, the one that knows of the cache has counted it."""
    span.fill(other, OF_A_CALL)
    if (own := span.usage) and (given := other.usage) and own != given and own.output == given.output:
        best = given if own.cached is None and given.cached is not None else own
        span.usage = best._replace(cost=own.cost or given.cost, reasoning=own.reasoning or given.reasoning)


def _same_call(first: Span, second: Span) -> bool:
    """Two instrumentations side by side: the same tokens at the same time, under different names."""
    if first.response and second.response:
        return first.response == second.response
    return (
        first.recorder != second.recorder
        and first.start is not None
        and second.start is not None
        and second.start - first.start < SAME_MOMENT
        and second.start < (first.end or 0)
    )


class Trace:
    """A repeated record stays in the tree, as a span of no kind."""

    def __init__(self, spans: dict[str, Span], skipped: Counter[str]) -> None:
        self.spans, self._skipped = spans, skipped
        self.order = _in_order(spans)
        self._find_untyped_tools()
        holder = Ancestors(spans, lambda each: each.kind in (MODEL, TOOL, AGENT))
        inside = [(each, outer) for each in self.order if each.kind and (outer := holder(each))]
        self._drop_wrappers(inside)
        self._drop_twins()
        self._drop_repeated_tools(inside)

    def of(self, kind: str) -> list[Span]:
        return [each for each in self.order if each.kind == kind]

    def _find_untyped_tools(self) -> None:
        """A span that bears the name of a tool that was asked for is its run."""
        if names := {name for each in self.order for name in each.asked}:
            names -= {each.name for each in self.of(TOOL)}
            for span in self.order:
                if span.kind == OTHER and span.recorder in names:
                    span.kind, span.name = TOOL, span.recorder

    def _drop(self, span: Span, what: str) -> None:
        span.kind = OTHER
        self._skipped[what] += 1

    def _drop_wrappers(self, inside: list[tuple[Span, Span]]) -> None:
        """The innermost record is the call. A call inside a tool or an agent is another call."""
        wrapped, pauses = defaultdict[str, list[Span]](list), dict[str, float]()
        for span, outer in inside:
            if outer.kind == MODEL and span.kind == MODEL:
                wrapped[outer.id].append(span)
            elif outer.kind == MODEL and span.start is not None:
                pauses.setdefault(outer.id, span.start)
        inner = {each.id for spans in wrapped.values() for each in spans}
        waiting = [name for name in wrapped if name not in inner]
        while waiting:  # from the outside in
            outer = self.spans[waiting.pop()]
            if len(spans := wrapped[outer.id]) == 1:
                _take(spans[0], outer)
            waiting += [each.id for each in spans if each.id in wrapped]
            self._drop(outer, "repeated records of a model call")
        for name, pause in pauses.items():  # a call had ended when the tools that it asked for began
            if (call := self.spans[name]).start is not None and call.start < pause < (call.end or 0):
                call.end = pause

    def _drop_twins(self) -> None:
        latest: dict[object, Span] = {}
        previous = None
        for span in self.of(MODEL):
            tokens = span.usage and span.usage[:2]
            twin = latest.get((span.response, tokens)) or latest.get(tokens)
            if previous and not (previous.usage and span.usage) and previous.parent == span.parent:
                twin = previous
            if span.failed and not span.usage:
                self._drop(span, "model calls that failed")
            elif twin and _same_call(twin, span):
                _take(twin, span)
                self._drop(span, "repeated records of a model call")
            else:
                previous = span
                if tokens:
                    latest[tokens] = latest[span.response or None, tokens] = span

    def _drop_repeated_tools(self, inside: list[tuple[Span, Span]]) -> None:
        wrapped = {
            span.id
            for span, outer in inside
            if span.kind == outer.kind == TOOL and outer.name == span.name and not span.target
        }
        runs: dict[tuple[str, str], Span] = {}
        for span in self.of(TOOL):
            twin = runs.get((span.name, span.response)) if span.response else None
            # Some providers number the calls of each reply from 0, so an id alone proves nothing.
            again = twin and (span.start or 0) <= (twin.end or twin.start or 0)
            if again or span.id in wrapped or span.name.startswith("(merged"):
                self._drop(span, "repeated records of a tool call")
            else:
                runs[span.name, span.response] = span
