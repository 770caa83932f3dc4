"""A mission file is named by a hash of its rules, so receipts and progress outlive any other change."""

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import combinations
from typing import Any

from lab.core.bench import DEFAULT_BENCH

WORDING = "title", "misconception", "story", "hints", "debrief", "question", "reveal", "text", "label"
PRESENTATION = "screen", "lesson"  # tables that change no rule
WHOLE_NUMBER = re.compile(r"(?<=[ \[])(-?\d+)(\.0)?(?=[]},])")  # in JSON


def name(table: dict[str, Any]) -> str:
    rules = _rules({"bench": DEFAULT_BENCH} | table, [])
    return _hashed(WHOLE_NUMBER.sub(r"\1", rules))


def former_names(table: dict[str, Any]) -> Iterator[str]:
    """Version 1 also hashed the setups for text, and told 1 from 1.0.

    These are its names for the file as it is, and as it was before setups were added or a number respelled.
    """
    setups = list(table.get("setups", {}))
    yield _hashed(written := _json(table))
    for number in WHOLE_NUMBER.finditer(written):
        respelled = number[1] if number[2] else f"{number[1]}.0"
        yield _hashed(written[: number.start()] + respelled + written[number.end() :])
    for start, end in [(0, 0), *combinations(range(len(setups) + 1), 2)]:
        rules = _rules(table, setups[:start] + setups[end:])
        yield from (_hashed(rules), _hashed(WHOLE_NUMBER.sub(r"\1", rules)))


def _rules(table: dict[str, Any], setups: list[str]) -> str:
    """The table with only these setups, and those that decide the right guess."""
    asked = [table.get("prediction", {}).get(key, "").partition(".")[0] for key in ("figure", "over")]
    kept = {key: changes for key, changes in table.get("setups", {}).items() if key in setups + asked}
    rest = {key: entry for key, entry in table.items() if key != "setups"}
    return _json(rest | {"setups": kept} if kept else rest)


def _json(table: dict[str, Any]) -> str:
    rules = {key: entry for key, entry in table.items() if key not in PRESENTATION}
    return json.dumps(_without_words(rules), sort_keys=True, default=str)


def _without_words(entry: Any) -> Any:
    if isinstance(entry, dict):
        return {key: _without_words(value) for key, value in entry.items() if key not in WORDING}
    return [_without_words(each) for each in entry] if isinstance(entry, list) else entry


def _hashed(rules: str) -> str:
    return f"own-{hashlib.sha256(rules.encode()).hexdigest()[:8]}"
