"""Finding the records in a file, and handing each to its reader."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from lab.core.errors import InputError, quote
from lab.core.jobs import Job
from lab.formats import files
from lab.intake.readers import (
    atif,
    chat,
    claude_code,
    codex,
    frames,
    inspect_ai,
    langfuse,
    langsmith,
    mlflow,
    openai_agents,
    otel,
    pages,
    tau2,
)
from lab.intake.readers.messages import first
from lab.intake.spans import Span

FAULTS = ArithmeticError, AttributeError, LookupError, TypeError, ValueError
MOST_SPANS = 1_000_000  # in one file, which is what 1 GB holds
Record = dict[str, Any]
# Each adds what an envelope says of the spans within it.
ENVELOPES = langfuse.session, mlflow.session, openai_agents.group, tau2.results, inspect_ai.log
PAYLOADS = "input", "output", "inputs", "outputs", "metadata"  # what a trace was given is not another run


class Fault(NamedTuple):
    cause: str

    @classmethod
    def of(cls, error: Exception) -> Fault:
        detail = error.args[0] if error.args else ""
        if isinstance(error, KeyError):
            return cls(f"has no {quote(detail)}")
        if isinstance(error, ValueError):
            return cls(f"has a number or a time that cannot be read ({str(detail)[:80]!a})")
        return cls("has a field of the wrong type")


class Whole(NamedTuple):
    """All the spans of one run, which may have no id."""

    spans: list[Span]


def _reader(record: Record) -> Callable[[Record], Span | list[Span]] | None:
    if "spanId" in record and "startTimeUnixNano" in record:
        return otel.otlp
    if "operationName" in record and "spanID" in record:
        return otel.jaeger
    if "span_data" in record:
        return openai_agents.span
    for fits, reader in SHAPES:
        if fits(record):
            return reader
    return None


SHAPES: list[tuple[Callable[[Record], bool], Callable[[Record], Span | list[Span]]]] = [
    (otel.is_flat, otel.flat),
    (langsmith.is_run, langsmith.run),
    (langfuse.is_observation, langfuse.observation),
    (tau2.is_simulation, tau2.simulation),
    (inspect_ai.is_sample, inspect_ai.sample),
]


def _shrink(record: Record) -> Any:
    """Called as each object is parsed, so that a file's messages are never all in memory as objects."""
    if len(record) < 3 or not (reader := _reader(record)):
        return record
    try:
        if frames.is_columns(record):
            return list(map(_shrink, frames.column_rows(record)))
        found = reader(record)
    except FAULTS as error:
        return Fault.of(error)
    if isinstance(found, list):
        return Whole(found)
    return [found, children] if (children := record.get("child_runs") or record.get("children")) else found


class Finder:
    """One file's spans, and what else was in it. `mark` tells its runs that have no id from other files'."""

    def __init__(self, mark: str) -> None:
        self.spans: list[Span] = []
        self.pages: set[pages.Page] = set()
        self.faults, self.cause, self.foreign = 0, "", 0
        self._mark, self._named, self._waiting = mark, 0, 0
        self._logs = claude_code.Session(), codex.Rollout()
        self._chats, self._said = chat.Log(self._name), list[Span]()
        self._loose = defaultdict[str, list[Record]](list)  # messages, one to a line

    def read_sheet(self, sheet: files.Sheet) -> Job[None]:
        for index, row in enumerate(frames.sheet_rows(sheet)):
            if isinstance(whole := row.get("trace"), str):  # MLflow's table has a row for each
                for document, _ in files.documents(whole, _shrink):
                    self._take(document)
            else:
                self._take(_shrink(row))
            if not index % 500:
                yield sheet.share_read

    def read_json(self, text: str) -> Job[None]:
        for index, (document, share) in enumerate(files.documents(text, _shrink, split=True)):
            if document is files.END_OF_LIST:
                self._gather_loose()
            else:
                self._take(document)
            if not index % 50:
                yield share
        self._gather_loose()
        if not any(each.kind for each in self.spans):  # beside spans, messages are copies of what those hold
            self.spans += self._said

    def _name(self) -> str:
        self._named += 1
        return f"{self._mark}-{self._named}"

    def _fail(self, fault: Fault) -> None:
        self.faults, self.cause = self.faults + 1, self.cause or fault.cause

    def _gather_loose(self) -> None:
        for key in list(self._loose):
            self._search(self._loose.pop(key))
        self._waiting = 0

    def _check_size(self) -> None:
        if len(self.spans) + len(self._said) + self._waiting > MOST_SPANS:
            raise InputError(f"It holds more than the limit of {MOST_SPANS:,} spans or messages.")

    def _take(self, document: Any) -> None:
        self._check_size()
        if isinstance(document, dict):
            if log := next((each for each in self._logs if each.accepts(document)), None):
                self._keep(log.read(document))
                return
            if chat.is_message(document):
                self._loose[str(first(document, *chat.CONVERSATION_KEYS))].append(document)
                self._waiting += 1
                return
        before = len(self.spans), len(self._said), self.faults
        self._search(document)
        self.foreign += before == (len(self.spans), len(self._said), self.faults)
        if isinstance(document, dict) and len(self.spans) > before[0]:
            self.pages.add(pages.page(document))

    def _keep(self, spans: Iterator[Span]) -> None:
        try:
            self.spans += spans
        except FAULTS as error:
            self._fail(Fault.of(error))

    def _search(self, node: Any) -> None:
        self._check_size()
        if isinstance(node, Span):
            self.spans.append(node)
        elif isinstance(node, Whole):
            name = node.spans[0].trace or self._name()
            for span in node.spans:
                span.trace = name
            self.spans += node.spans
        elif isinstance(node, Fault):
            self._fail(node)
        elif node and isinstance(node, dict | list):
            try:
                self._open(node)
            except InputError:
                raise
            except FAULTS as error:
                self._fail(Fault.of(error))

    def _open(self, node: Record | list[Any]) -> None:
        if isinstance(node, dict) and atif.is_trajectory(node):
            self.spans += atif.trajectory(node, self._name())
        elif said := self._chats.read(node):
            self._said += said
        elif isinstance(node, list):
            for each in node:
                self._search(each)
        else:
            start = len(self.spans)
            for row in frames.split_rows(node):
                self._search(_shrink(row))
            for key, each in node.items():
                if key not in PAYLOADS or isinstance(each, Span):
                    self._search(each)
            within = self.spans[start:]
            for envelope in ENVELOPES:
                self.spans += envelope(node, within)
