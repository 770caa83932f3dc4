"""A call's tokens, under each name that providers and instrumentations give them."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from lab.intake.records import amount

# Names are compared in lower case and without marks, so inputTokens is input_tokens.
NAMES = {
    "input": "input input_tokens prompt prompt_tokens prompt_token_count",
    "output": "output output_tokens completion completion_tokens candidates_token_count",
    "total": "total total_tokens total_token_count",
    "cached": "cache_read.input_tokens cache_read_tokens cached_tokens cached_input_tokens "
    "input_tokens.cached input_cached_tokens input_cache_read input_tokens_cache_read "
    "prompt_details.cache_read prompt_tokens_details.cached_tokens input_tokens_details.cached_tokens "
    "input_token_details.cache_read input_token_details.cache_read_tokens prompt_token_details.cache_read "
    "cached_content_token_count prompt_cache_hit_tokens cache_read_input_token_count cached_prompt_tokens",
    "written": "cache_write.input_tokens cache_creation.input_tokens cache_write_tokens "
    "cache_creation_tokens input_tokens.cache_write input_cache_creation input_cache_write "
    "prompt_details.cache_write prompt_tokens_details.cache_write_tokens "
    "input_tokens_details.cache_write_tokens input_token_details.cache_creation "
    "input_token_details.cache_write_tokens prompt_token_details.cache_creation "
    "cache_write_input_token_count",
    "reasoning": "reasoning.output_tokens reasoning_tokens output_tokens.reasoning output_reasoning "
    "output_reasoning_tokens completion_details.reasoning completion_tokens_details.reasoning_tokens "
    "output_tokens_details.reasoning_tokens output_token_details.reasoning "
    "output_token_details.reasoning_tokens completion_token_details.reasoning thoughts_token_count "
    "thoughts_tokens",
    "cost": "cost cost_usd total_cost",
    "input cost": "input_cost",
    "output cost": "output_cost",
}
DOLLARS = {"cost", "input cost", "output cost"}  # the other parts are whole tokens
MARKS = re.compile(r"[._]")
PART_OF = {MARKS.sub("", name): part for part, names in NAMES.items() for name in names.split()}


class Usage(NamedTuple):
    input: int  # with the tokens read from the cache and written to it
    output: int  # with reasoning
    cached: int | None = None
    written: int | None = None
    reasoning: int | None = None
    cost: float | None = None


@lru_cache(maxsize=1024)
def part_of(name: str) -> str | None:
    return PART_OF.get(MARKS.sub("", name.lower().removeprefix("details.")))


def settle(parts: Mapping[str, Any], *, apart: bool = False, model: str = "") -> Usage | None:
    """Some count the cache and reasoning within the input and output, and some beside them.

    A recorded total shows which. Without one they are within, unless they cannot fit, or `apart` says that
    the writer is known to leave the cache out.
    """
    known: dict[str, Any] = {}
    for name in NAMES:
        if name in parts and (found := amount(parts[name])) is not None:
            known[name] = found if name in DOLLARS else round(found)
    if "input" not in known:
        return None
    cost = known.get("cost")
    if cost is None and "input cost" in known:
        cost = known["input cost"] + known.get("output cost", 0)
    read, wrote, reasoning = known["input"], known.get("output", 0), known.get("reasoning", 0)
    cache = known.get("cached", 0) + known.get("written", 0)
    spare = known.get("total", 0) - read - wrote
    if cache and (apart or cache > read or spare in (cache, cache + reasoning)):
        read, spare = read + cache, spare - cache
    if reasoning and (reasoning > wrote or spare >= reasoning):
        wrote, spare = wrote + reasoning, spare - reasoning
    if spare > 0:  # what goes unnamed is Claude's cache, and other models' thoughts
        unseen_input = "claude" in model.lower() or reasoning
        read, wrote = (read + spare, wrote) if unseen_input else (read, wrote + spare)
    if not read and not wrote:  # the placeholder of a call that failed, or that streamed without usage
        return None
    return Usage(read, wrote, known.get("cached"), known.get("written"), known.get("reasoning"), cost)


def _leaves(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif value is not None:
            yield prefix + name, value


def parts_of(table: Mapping[str, Any]) -> dict[str, Any]:
    parts: dict[str, Any] = {}
    for name, value in _leaves(table):
        if (part := part_of(name)) and not parts.get(part):
            parts[part] = value
    return parts


def native(table: Any, model: str = "", cost: Any = None, *, apart: bool = False) -> Usage | None:
    """A provider's or a framework's own table of usage."""
    if not isinstance(table, dict):
        return None
    # Anthropic's API leaves the cache out of the input, and gives no total.
    anthropic = "input_tokens" in table and "cache_read_input_tokens" in table and "total_tokens" not in table
    return settle(
        parts_of(table) | ({} if cost is None else {"cost": cost}), apart=apart or anthropic, model=model
    )
