"""What every reader of runs produces: numbers, and names of tools and agents, and no message text."""

import math
import re
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

HANDOFF = re.compile(
    r"(transfer|hand_?off|delegate)[ _-]?(back[ _-]?)?(work[ _-])?to(?![ _-]?human)", re.IGNORECASE
)
LARGEST_COUNT = 1e12


@dataclass(slots=True)
class ModelCall:
    input: int  # with cached tokens
    output: int
    cached: int | None = None
    seconds: float | None = None
    tools: list[str] = field(default_factory=list)
    agent: str = ""
    start: float | None = None  # seconds since the attempt began, leaving out the user's own time
    model: str = ""
    cache_written: int | None = None  # within `input`
    reasoning: int | None = None  # within `output`
    cost: float | None = None  # dollars, as recorded
    offered: tuple[str, ...] = ()  # the tools and handoffs in its request, where they are recorded
    prompt_tokens: int | None = None  # its system prompt's, by the lab's own rule, where that is recorded
    history_tokens: int | None = None  # its messages', likewise, if they are all the user's
    turn: int = 0  # how many replies the user had given
    estimated: bool = False  # its tokens were not recorded, and come from the calls around it


@dataclass(slots=True)
class ToolRun:
    """A work tool. A handoff or a delegation is a `Transfer`."""

    name: str
    agent: str = ""
    start: float | None = None
    seconds: float | None = None
    call: int | None = None  # the index of the model call that asked for it


@dataclass(slots=True)
class Transfer:
    """Work passing from one agent to another."""

    kind: str  # a "call" returns, and a "handoff" does not
    source: str
    target: str
    start: float | None = None
    seconds: float | None = None  # until a call returns
    call: int | None = None  # the index of the model call that asked for it, unless code did
    first: int | None = None  # the index of the target's first model call
    tool: str = ""  # what the model called to bring it about, which may be among the `offered`


@dataclass(slots=True)
class Attempt:
    """One go at one task. A CSV gives totals alone, and any of those may be unknown.

    `calls` is empty where the tokens of single calls are unknown, though `totals` may still count them.
    """

    task: str
    success: bool | None = None
    calls: list[ModelCall] = field(default_factory=list)
    tool_seconds: list[float] = field(default_factory=list)
    totals: dict[str, float] = field(default_factory=dict)
    identity: str = ""  # the same in two files, when it is the same attempt
    tool_runs: list[ToolRun] = field(default_factory=list)
    transfers: list[Transfer] = field(default_factory=list)
    arm: str = ""  # the design or variant that it was run on, as the user labels it
    model: str = ""  # of the first agent
    expected_route: tuple[str, ...] = ()  # the agents that should have done the work
    route: tuple[str, ...] = ()  # those that did
    failure: str = ""  # why it failed, in the user's words
    evaluation: str = ""  # the set of tasks that `task` is an id in, where the file names it
    trial: str = ""  # as the file numbers it
    request: str = ""  # a hash of the user's first message

    @property
    def trial_of(self) -> str:
        """The same for trials of one task. Two arms or two models are never pooled as trials."""
        return "\n".join(filter(None, (self.task, self.arm, self.model)))


def plain_digits(text: str) -> str:
    """With the digits of any script, such as full-width ones, as 0 to 9."""
    return text if text.isascii() else re.sub(r"\d", lambda digit: str(int(digit[0])), text)


def count(value: Any) -> int | None:
    """Exporters write whole numbers as numbers or as text."""
    found = amount(value)
    return None if found is None else round(found)


def amount(value: Any) -> float | None:
    if value is None or value == "" or math.isnan(number := float(value)):  # pandas' blank
        return None
    if isinstance(value, bool) or not 0 <= number <= LARGEST_COUNT:
        raise ValueError(value)
    return number


def moment(value: Any) -> float | None:
    """Seconds since 1970, from ISO 8601 or from a number whose size shows its unit."""
    if isinstance(value, str) and len(value) == 19 and value.isdecimal():  # OTLP's nanoseconds
        return int(value) / 1e9
    if isinstance(value, list):  # JavaScript's seconds and nanoseconds
        return float(value[0] + value[1] / 1e9)
    if isinstance(value, str) and value and not value.replace(".", "", 1).isdecimal():
        parsed = datetime.fromisoformat(plain_digits(value))
        return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()
    if not value or not math.isfinite(seconds := float(value)):
        return None
    while seconds > 1e11:
        seconds /= 1000
    return seconds


def between(start: float | None, end: float | None) -> float | None:
    return end - start if start is not None and end is not None and end >= start else None
