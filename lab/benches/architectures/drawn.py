"""Drawn designs in a challenge: which are fair, which are one edit apart, and which are alike."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from lab.benches.architectures import design_files, edits
from lab.benches.architectures.design import Link, Pool
from lab.benches.architectures.models import MECHANISMS, PRICE_TABLE, ever_listed
from lab.core.bench import Drawing
from lab.core.errors import listing


def objection(values: Mapping[str, Any], models: Collection[str]) -> str:
    """The first thing in a design that a real system could not have just by declaring it."""
    design, models = design_files.settled(values), models or PRICE_TABLE["models"]
    found = [each for pool in design.pools.values() for each in _of_pool(pool, values, models)]
    return next(iter(found + [each for link in design.links for each in _of_link(link)]), "")


def _of_pool(pool: Pool, values: Mapping[str, Any], models: Collection[str]) -> Iterator[str]:
    own = {key: value for key, value in pool.traits if key not in MECHANISMS}
    if own and not any(own in ever_listed(name) for name in models):
        yield f"“{pool.role}” must run on the usual model, or on {listing(models)} as it is sold."
    due = min(values["prompt_tokens"], values["prompt_tokens" if pool.works else "supervisor_prompt_tokens"])
    if pool.prompt_tokens < due:
        yield f"“{pool.role}” needs its {due:,} tokens of instructions."
    if dict(pool.traits).get("reasoning_tokens", values["reasoning_tokens"]) < values["reasoning_tokens"]:
        yield f"“{pool.role}” cannot think less and be as accurate."
    if pool.first_subtask == "own":
        yield f"A request cannot know which “{pool.role}” it is for."


def _of_link(link: Link) -> Iterator[str]:
    name = f"The link from “{link.source}” to “{link.target}”"
    if link.definition_tokens is not None or link.message_tokens is not None:
        yield f"{name} must keep the usual sizes of definitions and messages."
    if not (link.by_model or link.ends_stage):
        yield f"{name} must be chosen by a model, since code cannot tell whom a subtask is for."


def edited(values: Mapping[str, Any], models: Sequence[str]) -> Iterator[str]:
    return (edit.design for edit in edits.edits(values, models))


def shape(values: Mapping[str, Any]) -> tuple[str, ...]:
    design, parts = design_files.settled(values), []
    for pool in design.pools.values():
        own = dict(pool.traits)
        parts.append("checker" if pool.verifies else "worker" if pool.works else "lead")
        parts += [name for name in MECHANISMS if own.get(name, values[name]) not in (False, "off")]
    for link in design.links:
        parts.append("stage" if link.ends_stage else "parallel call" if link.parallel else link.kind)
    return tuple(sorted(parts))


DRAWING = Drawing(tuple(PRICE_TABLE["models"]), objection, edited, shape)
