"""A file's tools, and what each definition weighs. The formats are in `catalogs`."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lab.core.errors import InputError
from lab.formats import files, yaml_reading
from lab.formats.fields import within
from lab.intake import catalogs, other_files
from lab.intake.catalogs.definitions import Definition, definition

MOST_TOOLS = 5000
METHOD = (
    "Tokens are estimated from the name, description and input schema as compact JSON: one for every four "
    "ASCII characters, and one for each other character. Icons, annotations and output schemas are left out."
)
FORMATS = "an MCP tools/list result, an OpenAI, Anthropic, Gemini or Bedrock tool list, or an OpenAPI file"
SERVER_EVENTS = re.compile(r"^(data:|(event|id|retry)?:.*)", re.MULTILINE)  # around a reply over HTTP
STREAMED = re.compile(r"\s*(?:(?:(?:event|id|retry)?:.*+|data: ?)\s*\n){0,20}data: ?[{\[]")


class Tool(NamedTuple):
    name: str
    description: str
    tokens: int
    file: str
    more_follow: bool = False  # it is the last of an MCP page that has a next one
    deferred: bool = False  # the model sees it only after a search
    group: str = ""  # the server, namespace or tag that its file puts it under
    reply: int | None = None  # the number of the request that its page answers


def printable(text: str) -> str:
    """A name cut to 200 characters, and without the control characters that would act on a terminal."""
    return "".join(each if each.isprintable() else "\N{REPLACEMENT CHARACTER}" for each in text[:200])


def _weighed(found: Definition, file: str) -> Tool:
    seen = json.dumps(
        {"name": found.name, "description": found.description, "parameters": found.schema or {}},
        separators=(",", ":"),
        ensure_ascii=False,
        default=list,  # YAML has sets
    )
    tokens, group = tokens_of(seen), printable(found.group)
    return Tool(printable(found.name), found.description, tokens, file, deferred=found.deferred, group=group)


def tokens_of(text: str) -> int:
    plain = len(text.encode("ascii", "ignore"))
    return math.ceil(plain / 4) + len(text) - plain


def tools_in(document: Any, file: str = "") -> list[Tool]:
    """The tools in one definition or a list of them, in any format, such as a request's."""
    return [_weighed(each, file) for each in catalogs.entries(document, listed=True) if each]


def _documents(file: files.File) -> Iterator[Any]:
    if STREAMED.match(file.head[:10_000]):
        found = files.documents(SERVER_EVENTS.sub("", file.text))
    elif file.is_json and not yaml_reading.is_yaml(file):
        found = files.documents(file.text)
    elif yaml_reading.is_yaml(file) and files.suffix(file.name) != ".md":
        found = yaml_reading.documents(file.text)
    else:
        return
    yield from (document for document, _ in found)


def read_tools(file: files.File) -> tuple[list[Tool], int]:
    """A file's tools, and how many of its entries were something else or a repeat."""
    tools: dict[tuple[str, str], Tool] = {}
    entries, paged, reply, lone = 0, False, None, False
    with within(file.name):
        for index, document in enumerate(_documents(file)):
            before = len(tools)
            for found in catalogs.entries(document):
                entries += 1
                if found and (found.group, found.name) not in tools:
                    tools[found.group, found.name] = _weighed(found, file.name)
                if len(tools) > MOST_TOOLS:
                    raise InputError(f"It has more than the limit of {MOST_TOOLS:,} tools.")
            # A name and a description, and nothing more in the whole file, could be those of anything.
            lone = (
                not index and bool(definition(document, False)) and document.keys() <= {"name", "description"}
            )
            if len(tools) > before:
                paged, reply = _page(document)
        if not tools or lone:
            cause = other_files.explain(file) or f"Give {FORMATS}, as JSON or YAML."
            raise files.OtherKindError(f"It holds no tool definitions. {cause}")
    *first, last = tools.values()
    return [*first, last._replace(more_follow=paged, reply=reply)], entries - len(tools)


def holds_tools(file: files.File) -> bool:
    try:
        return bool(read_tools(file))
    except InputError:
        return False


def _page(document: Any) -> tuple[bool, int | None]:
    """Whether an MCP result has a next page, and the number of its request. Of a list, the last."""
    last = document[-1] if isinstance(document, list) else document
    if not isinstance(last, dict) or not isinstance(page := last.get("result", last), dict):
        return False, None
    cursor, number = page.get("nextCursor", page.get("next_cursor")), last.get("id")
    return bool(cursor), number if isinstance(number, int) else None
