"""YAML as plain data, within stated limits."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from lab.core.errors import InputError
from lab.formats import files

LARGEST = 10 * files.MEGABYTE  # it takes a hundred times as long to read as JSON
MOST_REPEATED = 50 * files.MEGABYTE
STARTS = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n){0,200}(---|%YAML|- |[\w\"'$-]+:\s)")
TAG = "tag:yaml.org,2002:"


def is_yaml(file: files.File) -> bool:
    return files.suffix(file.name) in (".yaml", ".yml") or bool(STARTS.match(file.head[:20_000]))


@cache
def _loader() -> Any:
    """A safe loader that keeps dates, and words such as `on` and `no`, as text, as YAML 1.2 does."""
    import yaml

    loader: Any = type("Loader", (getattr(yaml, "CSafeLoader", yaml.SafeLoader),), {})
    for kind in "timestamp", "binary", "value":
        loader.add_constructor(TAG + kind, lambda _, node: str(node.value))
    words = {"true": True, "false": False}
    loader.add_constructor(TAG + "bool", lambda _, node: words.get(str(node.value).lower(), str(node.value)))
    loader.add_multi_constructor("", lambda *_: None)  # another program's tag
    return loader


def _check(text: str) -> None:
    """Apply the limits before loading, since with aliases a small file can stand for a huge one."""
    import yaml

    size, opened, anchors = 0, list[tuple[str | None, int, int]](), dict[str | None, tuple[int, int]]()
    deepest = 0
    for event in yaml.parse(text, _loader()):
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, size, deepest))
            anchors.pop(event.anchor, None)
            size, deepest = size + 10, len(opened)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before, outside = opened.pop()
            anchors[anchor], deepest = (size - before, deepest - len(opened)), max(deepest, outside)
        elif isinstance(event, yaml.ScalarEvent):
            anchors[event.anchor] = len(event.value) + 4, 0
            size += len(event.value) + 4
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise InputError(
                    f"The alias in line {event.start_mark.line + 1:,} has no whole anchor above it."
                )
            more, levels = anchors[event.anchor]
            size, deepest = size + more, max(deepest, len(opened) + levels)
        if deepest > files.DEEPEST_NESTING:
            raise InputError(f"It is nested deeper than the limit of {files.DEEPEST_NESTING} levels.")
        if size > MOST_REPEATED:
            raise InputError(f"With its aliases it passes the limit of {MOST_REPEATED // files.MEGABYTE} MB.")


def documents(text: str) -> Iterator[tuple[Any, float]]:
    """As `files.documents` does for JSON."""
    import yaml  # here, so that the page does not wait for it

    if len(text) > LARGEST:
        raise InputError(
            f"It is larger than the limit of {LARGEST // files.MEGABYTE} MB for YAML. Give JSON."
        )
    try:
        _check(text)
        loaded = list(yaml.load_all(text, _loader()))
    except InputError:
        raise
    except (yaml.YAMLError, ValueError, LookupError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", None)
        cause = f" ({problem}), at line {mark.line + 1:,}, column {mark.column + 1:,}" if mark else ""
        raise InputError(f"It is not valid YAML{cause}.") from None
    for index, document in enumerate(loaded):
        yield document, (index + 1) / len(loaded)
