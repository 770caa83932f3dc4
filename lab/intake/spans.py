"""What a reader makes of a file: spans, which say what was recorded and count nothing."""

from collections.abc import Iterable
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Any, NamedTuple

from lab.intake.tools import Tool
from lab.intake.usage import Usage

MODEL, TOOL, AGENT, HANDOFF_MARK, USER, OTHER = "model", "tool", "agent", "handoff", "user", ""


class About(NamedTuple):
    """What a file says of a whole trace."""

    task: str = ""
    success: bool | None = None
    evaluation: str = ""
    trial: str = ""
    model: str = ""
    within: str = ""  # the trace that a subagent's file belongs to, which is also its main agent's span


@dataclass(slots=True)
class Span:
    trace: str
    id: str
    parent: str = ""
    start: float | None = None
    end: float | None = None
    kind: str = OTHER
    name: str = ""  # of the tool or the agent
    recorder: str = ""  # the span's own name, which differs between instrumentations
    agent: str = ""  # whose it says that it is
    target: str = ""  # the agent that a tool says it calls
    usage: Usage | None = None
    model: str = ""
    response: str = ""  # the provider's id of a reply or of a tool call
    asked: tuple[str, ...] = ()  # the tools that a reply calls for
    offered: tuple[Tool, ...] = ()
    prompt_tokens: int | None = None
    history_tokens: int | None = None
    reply_tokens: int | None = None  # by the lab's own rule, for a call without usage
    request: str = ""  # a hash of the user's first message
    failed: bool = False
    conversation: str = ""
    about: About | None = None

    def fill(self, other: Span, names: tuple[str, ...] = ()) -> None:
        """Take what only another record of the same thing has."""
        for name in names or EVERY_FIELD:
            if not getattr(self, name) and (value := getattr(other, name)) is not None:
                setattr(self, name, value)


EVERY_FIELD = tuple(each.name for each in fields(Span))


def about(spans: Iterable[Span]) -> About:
    """For each field, the first value that any of the spans gives."""
    if not (said := [each.about for each in spans if each.about]):
        return About()
    points = zip(*said, strict=True)
    return About._make(next((each for each in given if each not in ("", None)), given[0]) for given in points)


@lru_cache(maxsize=512)
def held_once(items: tuple[Any, ...]) -> tuple[Any, ...]:
    """One shared copy of equal tuples, since every call repeats its agent's list of tools."""
    return items
