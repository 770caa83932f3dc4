"""A design as a tree of agents, each with the words that describe it. The canvas and Mermaid draw this."""

from dataclasses import dataclass, field

from lab.benches.architectures import edits
from lab.benches.architectures.agents import Roster
from lab.benches.architectures.cast import capitalised
from lab.benches.architectures.design import Link, Pool, domain_name
from lab.benches.architectures.settings import Settings
from lab.core.measures.units import counted

COMPACTIONS = {"off": "no compaction", "mask": "masks history", "summary": "summarises history"}


@dataclass
class Node:
    pool: Pool
    count: int
    domains: dict[int, str]
    tags: list[str]  # its model and mechanisms, where they are its own
    way_in: Link | None  # from the agent above it
    below: list[Node] = field(default_factory=list)
    across: list[Link] = field(default_factory=list)  # its links that are no branch of the tree

    @property
    def title(self) -> str:
        return counted(self.count, self.pool.noun) if self.count > 1 else capitalised(self.pool.role)

    @property
    def leaves(self) -> int:
        return sum(each.leaves for each in self.below) or 1


def _tags(pool: Pool, settings: Settings) -> list[str]:
    own, model = dict(pool.traits), edits.model_of(pool)
    usual = {
        "lead": "",
        "worker": "second model" * settings.tiers,
    }
    if model is None:
        former = edits.model_of(pool, former=True)
        model = f"{former}, former prices" if former else "own model"
    tags = [usual.get(model, model)]
    tags += [label if own[key] else f"no {label}" for key, label in edits.SWITCHES.items() if key in own]
    tags.append(COMPACTIONS.get(own.get("compaction", ""), ""))
    if "reasoning_tokens" in own:
        tags.append(f"reasons {own['reasoning_tokens']:,}" if own["reasoning_tokens"] else "no reasoning")
    return [each for each in tags if each]


def link_words(link: Link) -> list[str]:
    """What it does, and then how."""
    verb = "Calls" if link.calls else "Passes on" if link.ends_stage else "Hands off"
    flags = {
        "by code": not (link.by_model or link.ends_stage),
        "in parallel": link.parallel,
        "gets all the work": link.returns == "full",
        "direct": link.direct,
    }
    return [verb, edits.SHORT_PAYLOADS[link.sends], *(words for words, on in flags.items() if on)]


def outline(settings: Settings) -> dict[str, Node]:
    """By name, the entry first. Each agent hangs from the nearest that leads to it."""
    roster = Roster(settings)

    def node(name: str, way_in: Link | None) -> Node:
        pool = roster.design.pools[name]
        domains = {each: domain_name(each, settings.domain_sizes) for each in roster.routes.held[name]}
        return Node(pool, roster.headcount(pool), domains, _tags(pool, settings), way_in)

    found = [node(roster.design.entry, None)]
    for parent in found:
        for link in (each for each in roster.design.links if each.source == parent.pool.name):
            if any(each.pool.name == link.target for each in found):
                parent.across.append(link)
            else:
                found.append(child := node(link.target, link))
                parent.below.append(child)
    return {each.pool.name: each for each in found}
