"""Proposing a domain for each tool, and the rules by which a user moves them."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from fnmatch import fnmatchcase

from lab.core.errors import InputError, quote
from lab.intake.catalogs.pages import stem
from lab.intake.tools import Tool, printable

MOST_PROPOSED = 12
VERBS = re.compile(
    "add|all|and|by|cancel|check|create|delete|edit|fetch|find|for|from|get|is|list|make|of|or|put|read|"
    "remove|run|search|send|set|the|to|update|with|write"
)


def words_of(text: str) -> list[str]:
    found = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+", text)
    return [
        f"{word[:-3]}y"
        if word.endswith("ies")
        else word.removesuffix("s" * (len(word) > 3 and word[-2] not in "su"))
        for word in map(str.lower, found)
    ]


def by_name(tools: Sequence[Tool]) -> list[str]:
    """A server's prefix where names have one. Otherwise the commonest noun takes its tools, then the next."""
    prefixes = [re.fullmatch(r"(?:mcp__)?(\S+?)(?:__|[./:]).+", tool.name) for tool in tools]
    if all(prefixes) and len({each[1] for each in prefixes if each}) > 1:
        return [each[1] for each in prefixes if each]
    nouns = {
        index: [word for word in dict.fromkeys(words_of(tool.name)) if not VERBS.fullmatch(word)]
        for index, tool in enumerate(tools)
    }
    domains = ["other"] * len(tools)
    for _ in range(MOST_PROPOSED - 1):
        counts = Counter(word for words in nouns.values() for word in words)
        noun = max(sorted(counts), key=lambda word: counts[word] * (counts[word] < len(tools)), default="")
        if not 2 <= counts[noun] < len(tools):
            break
        for index in [index for index, words in nouns.items() if noun in words]:
            domains[index] = noun
            del nouns[index]
    return domains


def by_file(tools: Sequence[Tool]) -> list[str]:
    """Each tool's file or, within a file that has several, its server, namespace or tag."""
    groups = defaultdict(set)
    for tool in tools:
        groups[tool.file].add(tool.group)
    stems = Counter(stem(path) for path in groups)
    names = {path: stem(path) if stems[stem(path)] == 1 else path for path in groups}
    return [
        tool.group if len(groups[tool.file]) > 1 and tool.group else printable(names[tool.file])
        for tool in tools
    ]


def apply(rule: str, tools: Sequence[Tool], proposed: list[str], domains: list[str]) -> None:
    name, equals, patterns = (each.strip() for each in rule.partition("="))
    if not (name and equals and patterns):
        raise InputError(f"A domain must be NAME=PATTERN, such as issues=*issue*, not {quote(rule)}.")
    for pattern in filter(None, map(str.strip, patterns.lower().split(","))):
        matched = [
            at
            for at, tool in enumerate(tools)
            if fnmatchcase(tool.name.lower(), pattern) or proposed[at].lower() == pattern
        ]
        if not matched:
            raise InputError(f"No tool or domain matches {quote(pattern)}.")
        for index in matched:
            domains[index] = printable(name)
