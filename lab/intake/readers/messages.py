"""What requests and replies show, in any provider's shape. Their text is measured and let go."""

import hashlib
import json
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

from lab.core.errors import InputError
from lab.formats import files
from lab.intake import tools
from lab.intake.spans import Span, held_once
from lab.intake.tools import Tool

ROLES = {
    "developer": "system",
    "human": "user",
    "ai": "assistant",
    "gpt": "assistant",
    "model": "assistant",
    "function": "tool",
    "request": "user",  # Pydantic AI's
    "response": "assistant",
}
CALL_TYPES = "tool_call", "tool-call", "tool_use", "function_call", "custom_tool_call"
CALL_KEYS = "function", "function_call", "functionCall", "toolUse"
LIST_KEYS = "tool_calls", "toolCalls"
REPLY_KEYS = (
    *LIST_KEYS,
    *("additional_kwargs", "kwargs", "parts", "content", "message"),
    *("choices", "candidates", "generations", "output", "messages"),
)
SYSTEM_KEYS = "system", "instructions", "system_instruction"
SUBAGENT_TOOLS = "Task", "Agent", "task"  # of Claude Code, its SDK and Deep Agents
OUTCOMES = dict.fromkeys(("true", "yes", "pass", "passed"), True) | dict.fromkeys(
    ("false", "no", "fail", "failed"), False
)


def first(fields: Mapping[str, Any], *keys: str) -> Any:
    for key in keys:
        if (value := fields.get(key)) is not None and value != "":
            return value
    return None


def word(value: Any) -> str:
    """A name or an id. Those that recur are held once."""
    return "" if value is None else sys.intern(str(value))


def parsed(value: Any) -> Any:
    """Exports often hold JSON inside a string."""
    if isinstance(value, str) and value[:1] in ("[", "{", '"'):
        with suppress(ValueError, InputError):
            shallow = value.count("[") + value.count("{") <= files.DEEPEST_NESTING
            inner = json.loads(value) if shallow else next(files.documents(value))[0]
            return parsed(inner)
    return value


def table(value: Any) -> dict[str, Any]:
    return found if isinstance(found := parsed(value), dict) else {}


def outcome(value: Any) -> bool | None:
    """Only a full reward is a success."""
    if isinstance(value, str) and value.replace(".", "", 1).isdecimal():  # as a CSV holds a number
        value = float(value)
    if isinstance(value, int | float):
        return value > 1 - 1e-6
    return OUTCOMES.get(value.lower()) if isinstance(value, str) else None


def text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(map(text, content))
    if isinstance(content, dict):
        return text(first(content, "text", "content", "parts", "value", "kwargs"))
    return content if isinstance(content, str) else ""


def digest(words: str) -> str:
    content = words.strip().encode(errors="replace")
    return word(hashlib.sha256(content).hexdigest()[:12]) if content else ""


def role(message: Mapping[str, Any]) -> str:
    if "lc" in message and isinstance(path := message.get("id"), list):  # as LangChain serialises one
        name = str(path[-1]).removesuffix("Chunk").removesuffix("Message").lower()
    else:
        name = str(first(message, "role", "from", "type", "kind")).lower()
    return ROLES.get(name, name)


def asked(reply: Any, *, listed: bool = False) -> Iterator[str]:
    """The tools that a reply calls for."""
    if isinstance(reply, list):
        for each in reply:
            yield from asked(each, listed=listed)
    elif isinstance(reply, dict):
        if call := first(reply, *CALL_KEYS):
            yield word(call.get("name") if isinstance(call, dict) else call)
        elif listed or first(reply, "type", "part_kind") in CALL_TYPES or "toolCallId" in reply:
            yield word(first(reply, "name", "toolName", "tool_name", "function_name"))
        else:
            found = (list(asked(reply[key], listed=key in LIST_KEYS)) for key in REPLY_KEYS if key in reply)
            yield from next(filter(None, found), ())


def subagent(tool: str, arguments: Any) -> str:
    return word(table(arguments).get("subagent_type")) if tool in SUBAGENT_TOOLS else ""


@lru_cache(maxsize=2048)
def _written_definitions(written: str) -> tuple[Tool, ...]:
    return tuple(_definitions(found)) if not isinstance(found := parsed(written), str) else ()


def _definitions(entry: Any) -> Iterator[Tool]:
    if isinstance(entry, str):  # every call repeats them
        yield from _written_definitions(entry)
    elif isinstance(entry, list):
        for each in entry:
            yield from _definitions(each)
    elif isinstance(entry, dict):
        yield from tools.tools_in(entry, "the runs")


def definitions(entries: Any) -> tuple[Tool, ...]:
    return held_once(tuple(_definitions(entries)))


def _messages(request: Any) -> Iterator[dict[str, Any]]:
    if isinstance(request, list):
        for each in request:
            yield from _messages(each)
    elif isinstance(request, dict):
        yield request


def read_request(span: Span, request: Any) -> None:
    """Note the system prompt's size, the user's first message and the tools on offer."""
    system = ""
    if isinstance(request, dict):
        request = table(request.get("config")) | request  # Gemini's
        span.offered = span.offered or definitions(request.get("tools"))
        system = text(first(request, *SYSTEM_KEYS))
        request = first(request, "messages", "input", "contents", "prompt")
    if isinstance(request, str):
        span.request = span.request or digest(request)
    for message in _messages(request):
        if (who := role(message)) == "system":
            system += text(message)
        elif who == "user":
            span.request = span.request or digest(text(message))
            break
    if system and span.prompt_tokens is None:
        span.prompt_tokens = tools.tokens_of(system)
    if span.history_tokens is None and all(role(each) in ("system", "user") for each in _messages(request)):
        said = "".join(text(each) for each in _messages(request) if role(each) == "user")
        span.history_tokens = tools.tokens_of(said) if said else None


def read_reply(span: Span, reply: Any) -> None:
    span.asked = span.asked or tuple(asked(reply))
    if span.usage is None and (words := text(reply)):
        span.reply_tokens = tools.tokens_of(words)
