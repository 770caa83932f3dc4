"""A catalog: its tools in domains, its heaviest definitions and its near-duplicates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.benches.architectures.design_files import MOST_DOMAINS
from lab.core.errors import InputError, unknown
from lab.core.jobs import Job, finish
from lab.core.measures.units import counted
from lab.core.settings import Value
from lab.core.tables import Table, Tabular
from lab.formats import files, folders
from lab.intake import grouping
from lab.intake import tools as reading
from lab.intake.catalogs import pages
from lab.intake.likeness import near_duplicates
from lab.intake.runs import Runs
from lab.intake.tools import Tool
from lab.state.profiles import Profile

SHOWN = 5  # of the heaviest definitions, and of the near-duplicates


def _holds_runs(file: files.File) -> bool:
    try:
        finish(Runs().add(file))
    except InputError:
        return False
    return True


def _tools_of(file: files.File) -> tuple[list[Tool], int]:
    try:
        return reading.read_tools(file)
    except InputError:
        if not _holds_runs(file):
            raise
    raise files.OtherKindError(
        f"{file.name}: It holds no tool definitions. It holds runs: give it to `swarm-lab calibrate`, "
        f"without --catalog. As a catalog, give {reading.FORMATS}."
    )


@dataclass(frozen=True, repr=False)
class Catalog(Tabular):
    """The result of `lab.catalog`."""

    tools: Sequence[Tool]
    skipped: int
    by: str
    domains: dict[str, list[Tool]]
    passed_over: tuple[str, ...] = ()  # files in folders that hold something else

    @classmethod
    def open(
        cls, paths: Iterable[files.FilePath], by: str | None = None, rules: Iterable[str] = ()
    ) -> Catalog:
        """Read the tools in some files and folders."""
        found = []

        def read(file: files.File) -> Job[None]:
            found.append(_tools_of(file))
            yield 1

        passed = finish(folders.reading(paths, read))
        return replace(cls.join(found, by, rules), passed_over=tuple(passed))

    @classmethod
    def read(cls, sources: Iterable[files.File], by: str | None = None, rules: Iterable[str] = ()) -> Catalog:
        return cls.join([_tools_of(file) for file in sources], by, rules)

    @classmethod
    def join(
        cls, found: Sequence[tuple[list[Tool], int]], by: str | None = None, rules: Iterable[str] = ()
    ) -> Catalog:
        """One catalog from each file's tools and its count of skipped entries."""
        tools = [tool for some in pages.joined([some for some, _ in found]) for tool in some]
        if not 1 <= len(tools) <= reading.MOST_TOOLS:
            raise InputError(f"A catalog must have 1 to {reading.MOST_TOOLS:,} tools, not {len(tools):,}.")
        return cls.divide(
            tools,
            sum(len(some) + skipped for some, skipped in found) - len(tools),
            by or ("file" if 1 < len(set(grouping.by_file(tools))) <= MOST_DOMAINS else "name"),
            rules,
        )

    @classmethod
    def divide(cls, tools: Sequence[Tool], skipped: int, by: str, rules: Iterable[str]) -> Catalog:
        if by not in ("file", "name"):
            raise unknown("grouping", by, ("file", "name"))
        proposed = grouping.by_file(tools) if by == "file" else grouping.by_name(tools)
        counts = Counter(proposed)
        kept = dict(counts.most_common(MOST_DOMAINS - (len(counts) > MOST_DOMAINS)))
        names = [name if name in kept else "other" for name in proposed]
        for rule in rules:
            grouping.apply(rule, tools, proposed, names)
        domains = defaultdict(list)
        for name, tool in zip(names, tools, strict=True):
            domains[name].append(tool)
        if len(domains) > MOST_DOMAINS:
            raise InputError(f"There may be {MOST_DOMAINS} domains at most, not {len(domains)}.")
        return cls(
            tools, skipped, by, dict(sorted(domains.items(), key=lambda item: (-len(item[1]), item[0])))
        )

    @property
    def tokens(self) -> int:
        return sum(tool.tokens for tool in self.tools)

    @property
    def deferred(self) -> int:
        return sum(tool.deferred for tool in self.tools)

    @property
    def is_searched(self) -> bool:
        """The model's agent holds all of its tools or none, so this takes whichever is nearer."""
        return 2 * self.deferred >= len(self.tools)

    @property
    def heaviest(self) -> list[Tool]:
        return sorted(self.tools, key=lambda tool: (-tool.tokens, tool.name))[:SHOWN]

    @cached_property
    def near_duplicates(self) -> list[tuple[str, str, float]]:
        """Pairs of names, each with how alike the two tools are."""
        return near_duplicates(self.tools)

    @property
    def settings(self) -> dict[str, Value]:
        sizes = (
            f"{len(each)}x{min(round(sum(tool.tokens for tool in each) / len(each)), 99_999)}"
            for each in self.domains.values()
        )
        return {
            "tools": len(self.tools),
            "definition_tokens": min(round(self.tokens / len(self.tools)), 5000),
            "domain_sizes": ",".join(sizes),
            "breadth": min(2, len(self.domains)),
            **({"tool_search": True} if self.is_searched else {}),
        }

    @property
    def profile(self) -> Profile:
        return Profile.from_files(self.settings)

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        """One row per tool, ready for `pandas.DataFrame` or `polars.DataFrame`."""
        rows = [(tool.name, name, tool.tokens) for name, tools in self.domains.items() for tool in tools]
        return dict(zip(("tool", "domain", "tokens"), map(np.array, zip(*rows, strict=True)), strict=True))

    def to_dict(self) -> dict[str, Any]:
        return {
            "tools": len(self.tools),
            "tokens": self.tokens,
            "method": reading.METHOD,
            "skipped": self.skipped,
            "passed_over": list(self.passed_over),
            "deferred": self.deferred,
            "has_next_page": any(each.more_follow for each in self.tools),
            "domains": [
                {
                    "name": name,
                    "tools": len(tools),
                    "tokens": sum(each.tokens for each in tools),
                    "names": [each.name for each in tools],
                }
                for name, tools in self.domains.items()
            ],
            "heaviest": [{"name": tool.name, "tokens": tool.tokens} for tool in self.heaviest],
            "near_duplicates": [{"tools": pair[:2], "similarity": pair[2]} for pair in self.near_duplicates],
            "settings": self.settings,
        }

    def table(self) -> Table:
        rows = [
            [
                name,
                f"{len(tools):,}",
                f"{sum(each.tokens for each in tools):,}",
                ", ".join(each.name for each in tools[:2]) + ", …" * bool(tools[2:]),
            ]
            for name, tools in self.domains.items()
        ]
        count = counted(len(rows), "domain")
        partial = " A list has a nextCursor: give its later pages too." * any(
            each.more_follow for each in self.tools
        )
        title = f"{counted(len(self.tools), 'tool')} in {count}, about {self.tokens:,} tokens"
        skipped = f" Entries skipped, as repeats or not tools: {self.skipped:,}." * bool(self.skipped)
        others = "".join(
            f" Skipped: {number:,} ({words})."
            for words, number in folders.passed_over(self.passed_over).items()
        )
        footer = reading.METHOD + skipped + others + partial + self._deferral
        return Table(title, ["Domain", "Tools", "Tokens", "Such as"], rows, footer)

    @property
    def _deferral(self) -> str:
        if not self.deferred:
            return ""
        held = len(self.tools) - self.deferred
        verdict = "tool search is on already" if self.is_searched else "the model takes them all as held"
        return (
            f" Tools deferred: {self.deferred:,}, with {f'{held:,}' if held else 'none'} held, so {verdict}."
        )

    def tables(self) -> list[Table]:
        heavy = Table(
            "The heaviest definitions",
            ["Tool", "Tokens"],
            [[each.name, f"{each.tokens:,}"] for each in self.heaviest],
        )
        pairs = self.near_duplicates
        rows = [[one, other, f"{cosine:.2f}"] for one, other, cosine in pairs[:SHOWN]]
        footer = (
            f"{len(pairs):,} in all, by shared rare words. If many lie in different domains, try the "
            "overlap event. It worsens routing alone: the model does not count them against one agent."
        )
        return [
            self.table(),
            heavy,
            *([Table("Near-duplicates", ["Tool", "And", "Alike"], rows, footer)] if pairs else []),
        ]
