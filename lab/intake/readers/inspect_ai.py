"""A sample in an Inspect log. A scorer's calls are not the agent's."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

from lab.intake import usage
from lab.intake.readers import chat, messages
from lab.intake.readers.messages import table, text, word
from lab.intake.records import moment
from lab.intake.spans import AGENT, MODEL, OTHER, TOOL, About, Span

GRADES = {"C": True, "I": False, "P": False, "N": False}  # correct, incorrect, partial, no answer
KINDS = {"agent": AGENT, "tool": TOOL}
OPENING = 4  # messages, which hold the system prompt and the request


def is_sample(record: dict[str, Any]) -> bool:
    return "epoch" in record and "id" in record and ("events" in record or "model_usage" in record)


def _success(scores: dict[str, Any]) -> bool | None:
    """The first scorer's verdict."""
    value = table(next(iter(scores.values()), None)).get("value")
    return GRADES[value] if isinstance(value, str) and value in GRADES else messages.outcome(value)


class Transcript:
    """A sample's events. Long text and repeated messages are stored once, and referred to."""

    def __init__(self, sample: dict[str, Any]) -> None:
        self.spans: dict[str, Span] = {}
        self._attachments = table(sample.get("attachments"))
        self._pool = table(sample.get("events_data")).get("messages") or []
        self._begun = Counter[str]()  # tools that have a span, and whose event is still to come

    def _whole(self, value: Any) -> str:
        return str(self._attachments.get((words := text(value)).removeprefix("attachment://"), words))

    def _call(self, span: Span, event: dict[str, Any]) -> Span:
        output = table(event.get("output"))
        span.kind, span.model, span.failed = MODEL, word(event.get("model")), bool(event.get("error"))
        span.usage = usage.native(output.get("usage"), span.model)
        ranges = (event.get("input_refs") or ())[:OPENING]
        given = event.get("input") or [
            each for start, end in ranges for each in self._pool[start : min(end, start + OPENING)]
        ]
        said = [{"role": each["role"], "content": self._whole(each)} for each in given[:OPENING]]
        offered = [
            each | {"description": self._whole(each.get("description"))} for each in event.get("tools") or ()
        ]
        messages.read_request(span, {"messages": said, "tools": offered})
        messages.read_reply(span, output)
        return span

    def read(self, events: list[Any], within: str = "") -> None:
        spans = self.spans
        for event in events:
            kind, parent = event["event"], word(event.get("span_id")) or within
            if event.get("type") in ("scorer", "scorers") and kind in ("step", "span_begin") and not within:
                return  # scoring comes last
            times = moment(event.get("timestamp")), moment(event.get("completed"))
            span = Span("", f"{len(spans)}", parent, *times)
            if kind == "span_begin":
                span.id, span.parent = word(event["id"]), word(event.get("parent_id")) or within
                span.kind, span.name = KINDS.get(event.get("type"), OTHER), word(event.get("name"))
                spans[span.id] = span
                self._begun[span.name] += span.kind == TOOL
            elif kind == "span_end" and event["id"] in spans:
                spans[event["id"]].end = times[0]
            elif kind == "model" and event.get("role") != "grader":
                spans[span.id] = self._call(span, event)
            elif kind == "tool" and self._begun[event["function"]]:
                self._begun[event["function"]] -= 1
            elif kind == "tool":
                span.kind, span.name = TOOL, word(event["function"])
                spans[span.id] = span
                self.read(event.get("events") or [], span.id)  # older logs nest them
            elif kind == "subtask":
                self.read(event.get("events") or [], parent or "subtask")


def sample(record: dict[str, Any]) -> list[Span]:
    about = About(word(record["id"]), _success(table(record.get("scores"))), trial=word(record["epoch"]))
    opening, transcript = Span("", "opening", about=about), Transcript(record)
    transcript.read(record.get("events") or [])
    found = [opening, *transcript.spans.values()]
    if not any(each.kind == MODEL for each in found):  # the first model is the agent's
        opening.usage = usage.native(next(iter(table(record.get("model_usage")).values()), None))
        found = [opening, *chat.spans("", record.get("messages") or [], opening)]
    for span in found:
        span.trace = word(record.get("uuid"))
    return found


def log(record: dict[str, Any], spans: list[Span]) -> Iterator[Span]:
    if head := table(record.get("eval")):
        about = About(evaluation=word(head.get("task")), model=word(head.get("model")))
        for trace in dict.fromkeys(each.trace for each in spans):
            yield Span(trace, "head", about=about)
