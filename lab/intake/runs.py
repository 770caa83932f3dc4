"""Reading files of runs into attempts."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from copy import copy
from dataclasses import dataclass, field
from functools import partial

from lab.core.errors import InputError
from lab.core.jobs import Job
from lab.core.measures.units import counted
from lab.formats import files, folders
from lab.intake import other_files, sheets
from lab.intake.conversations import Spans, conversations
from lab.intake.counting import count_attempt
from lab.intake.readers import frames
from lab.intake.readers.finding import Finder
from lab.intake.readers.pages import Page, missing
from lab.intake.records import Attempt
from lab.intake.spans import MODEL, TOOL, Span
from lab.intake.tasks import settle_tasks
from lab.intake.tools import Tool, holds_tools

TOTALS = "model_calls", "tool_calls", "input_tokens", "output_tokens", "cached_tokens"
FORMATS = "traces, chat logs, an evaluation's results or the lab's CSV"


@dataclass
class Source:
    """A file that has been read. Its traces may go on in others, so they are not counted yet."""

    arm: str
    mark: str
    attempts: list[Attempt] = field(default_factory=list)
    spans: list[Span] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    pages: set[Page] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    shared: bool = False  # with another `Runs`, so counting must not alter it


@dataclass
class Runs:
    attempts: list[Attempt] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)
    definitions: dict[str, Tool] = field(default_factory=dict)  # of whatever a call was offered
    notes: list[str] = field(default_factory=list)
    _sources: dict[tuple[str, str], Source] = field(default_factory=dict)

    @property
    def observed(self) -> dict[str, int | None]:
        """Totals. Those that no file records are None."""
        known = {
            name: [each.totals[name] for each in self.attempts if name in each.totals] for name in TOTALS
        }
        outcomes = [each.success for each in self.attempts if each.success is not None]
        return {
            "tasks": len({each.task for each in self.attempts}),
            "attempts": len(self.attempts),
            "successes": sum(outcomes) if outcomes else None,
            **{name: round(sum(values)) if values else None for name, values in known.items()},
        }

    @property
    def definition_tokens(self) -> dict[str, int]:
        return {name: tool.tokens for name, tool in self.definitions.items()}

    def add(self, file: files.File, arm: str = "") -> Job[None]:
        """Read a file. `arm` labels its attempts, unless they name their own."""
        source = Source(arm, _mark(file))
        if (arm, source.mark) in self._sources:
            self.skipped["repeated files"] += 1
            return
        try:
            yield from _read(file, source)
        except files.OtherKindError as error:
            cause = f"It holds no runs. {kind}" if (kind := other_files.explain(file)) else error
            raise files.OtherKindError(f"{file.name}: {cause}") from None
        except InputError as error:
            raise type(error)(f"{file.name}: {error}") from None
        self._sources[arm, source.mark] = source

    def join(self, other: Runs, arm: str = "") -> None:
        """Take in files that were read by themselves, and are not finished. `arm` labels them anew."""
        self.skipped += other.skipped
        for given in other._sources.values():
            source = copy(given)
            source.arm, source.shared = arm or given.arm, True
            self.skipped["repeated files"] += (
                self._sources.setdefault((source.arm, source.mark), source) is not source
            )

    @property
    def words(self) -> str:
        """Such as "20 runs and 3 traces", for files that have been added and not yet finished."""
        sources = self._sources.values()
        traces = {span.trace for each in sources for span in each.spans if span.kind}
        counts = (sum(len(each.attempts) for each in sources), "run"), (len(traces), "trace")
        return " and ".join(counted(count, noun) for count, noun in counts if count)

    def finish(self, names: Iterable[str]) -> Job[None]:
        """Join spans into traces and those into conversations, which may lie across several files."""
        origins: list[int] = []
        arms, first_in = defaultdict[str, dict[str, Spans]](dict), dict[tuple[str, str], int]()
        for number, source in enumerate(self._sources.values()):
            self.skipped += source.skipped
            self.notes += source.notes
            for attempt in map(copy, source.attempts) if source.shared else source.attempts:
                attempt.arm = attempt.arm or source.arm
                self.attempts.append(attempt)
            origins += [number] * len(source.attempts)
            for trace in self._sort_into(arms[source.arm], source):
                first_in[source.arm, trace] = number
        for arm in arms:
            self.notes += missing(
                page for each in self._sources.values() if each.arm == arm for page in each.pages
            )
        self._sources.clear()
        for arm, traces in arms.items():
            for index, conversation in enumerate(conversations(traces)):
                if counted_up := count_attempt(conversation, self.skipped):
                    counted_up.arm = arm
                    self.attempts.append(counted_up)
                    origins.append(first_in[arm, counted_up.identity])
                if not index % 200:
                    yield 1
        self.skipped = +self.skipped
        if not self.attempts:
            raise InputError(f"{', '.join(names)}: No span records a model call.")
        self.notes = list(
            dict.fromkeys([*self.notes, *settle_tasks(self.attempts, origins), *_gaps(self.attempts)])
        )

    def _sort_into(self, traces: dict[str, Spans], source: Source) -> list[str]:
        """Put a file's spans into their traces, and return the ids of the traces that are new."""
        new, offers = [], {}
        for span in map(copy, source.spans) if source.shared else source.spans:
            if (spans := traces.get(span.trace)) is None:
                spans = traces[span.trace] = {}
                new.append(span.trace)
            if (kept := spans.setdefault(span.id, span)) is not span:
                self.skipped["repeated spans"] += span.kind == kept.kind and span.kind in (MODEL, TOOL)
                kept.fill(span)
            if span.offered:
                offers[id(span.offered)] = span.offered
        for offered in offers.values():
            for tool in offered:
                self.definitions.setdefault(tool.name, tool)
        return new


def _mark(file: files.File) -> str:
    """A hash of the text, by which a repeated file is known."""
    digest = hashlib.sha256()
    for piece in file.pieces:
        digest.update(piece)
    return digest.hexdigest()[:16]


def _keep_spans(finder: Finder, source: Source) -> None:
    if not any(each.kind or each.recorder or each.about for each in finder.spans):
        if finder.faults:
            raise InputError(f"None of its {finder.faults:,} records can be read. The first {finder.cause}.")
        raise files.OtherKindError(f"It holds no runs. Give {FORMATS}.")
    source.spans, source.pages = finder.spans, finder.pages
    source.skipped.update({"faulty records": finder.faults, "documents in no known format": finder.foreign})
    if finder.faults:
        source.notes.append(
            f"Faulty records are left out, so totals may be too low. The first {finder.cause}."
        )


def _read(file: files.File, source: Source) -> Job[None]:
    finder = Finder(source.mark)
    if file.is_json:
        yield from finder.read_json(file.json_text)
    elif sheet := frames.export(file):
        yield from finder.read_sheet(sheet)
    else:
        source.attempts = yield from sheets.read_sheet(file, source.skipped)
        if not source.attempts:
            raise InputError("It has a header, and no runs below it.")
        return
    _keep_spans(finder, source)


def _gaps(attempts: list[Attempt]) -> Iterator[str]:
    if estimated := sum(call.estimated for each in attempts for call in each.calls):
        yield (
            f"No tokens were recorded for {counted(estimated, 'model call')}, so they are estimated from the "
            "calls around them. A span loses attributes past 128, unless OTEL_SPAN_ATTRIBUTE_COUNT_LIMIT is "
            "raised."
        )
    if unseen := sum(link.first is None for each in attempts if each.calls for link in each.transfers):
        yield (
            f"The files have no model calls for {counted(unseen, 'subagent run')}, so the totals leave those "
            "out. If subagents have files of their own, give the whole folder."
        )


def _adding(runs: Runs, file: files.File) -> Job[None]:
    try:
        yield from runs.add(file)
    except files.OtherKindError:
        if not holds_tools(file):
            raise
        raise files.OtherKindError(
            f"{file.name}: It holds no runs. It holds tool definitions: give it with --catalog, or to "
            f"`swarm-lab catalog`. As runs, give {FORMATS}."
        ) from None


def reading(paths: Iterable[files.FilePath]) -> Job[Runs]:
    """One file is in memory at a time."""
    runs, listed = Runs(), list(paths)

    if not listed:
        raise InputError(f"Give at least one file: {FORMATS}.")
    passed = yield from folders.reading(listed, partial(_adding, runs))
    runs.skipped.update(folders.passed_over(passed))
    yield from runs.finish(map(str, listed))
    return runs
