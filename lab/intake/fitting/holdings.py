"""The tools that a system holds: how many, how large, and in which agent's domains."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from lab.benches.architectures.design_files import MOST_DOMAINS
from lab.intake.catalog import Catalog
from lab.intake.fitting.team import Agent

TOOLS_IN_DOMAIN = 6  # where only the names of a lone agent's tools are known


@dataclass(frozen=True)
class Holdings:
    counts: list[int]  # of each domain's tools
    tokens: list[float]  # of all each domain's definitions, by the lab's rule; empty if they are unknown
    domains: Mapping[str, Sequence[int]]  # each working agent's
    domain_of: Mapping[str, int]  # each tool's, where that tells an agent's subtasks apart

    def weight(self, agent: str) -> float:
        return sum(self.tokens[each] for each in self.domains.get(agent, ())) if self.tokens else 0

    def settings(self, scale: float) -> dict[str, float | str]:
        if not (tools := sum(self.counts)):
            return {}
        found: dict[str, float | str] = {
            "tools": tools if self.tokens else max(tools, 2),
            "domains": len(self.counts),
        }
        if self.tokens:
            pairs = zip(self.counts, self.tokens, strict=True)
            sizes = (f"{count}x{min(max(round(total / count), 1), 99_999)}" for count, total in pairs)
            found |= {"definition_tokens": scale * sum(self.tokens) / tools, "domain_sizes": ",".join(sizes)}
        return found


def _as_catalog(
    catalog: Catalog, domains: Mapping[str, Sequence[int]] | None, workers: Sequence[Agent]
) -> Holdings:
    groups = list(catalog.domains.values())
    domain_of = {tool.name: number for number, tools in enumerate(groups) for tool in tools}
    own = {
        agent.name: sorted({domain_of[name] for name in agent.tools if name in domain_of})
        for agent in workers
    }
    tokens = [float(sum(tool.tokens for tool in tools)) for tools in groups]
    return Holdings([len(each) for each in groups], tokens, domains or own, domain_of)


def of_one(catalog: Catalog | None, agents: Sequence[Agent]) -> Holdings:
    """A lone agent holds everything."""
    if catalog:
        return _as_catalog(catalog, {each.name: range(len(catalog.domains)) for each in agents}, [])
    if not (tools := len(set[str]().union(*(each.tools for each in agents)))):
        return Holdings([], [], {}, {})
    tools = max(tools, 2)
    count = min(max(round(tools / TOOLS_IN_DOMAIN), 2), MOST_DOMAINS)
    return Holdings([len(range(each, tools, count)) for each in range(count)], [], {}, {})


def of_team(catalog: Catalog | None, workers: Sequence[Agent], subtasks: int) -> Holdings:
    """The catalog's domains, if they divide between the agents. Otherwise each agent's tools are its own."""
    if catalog:
        found = _as_catalog(catalog, None, workers)
        holders = Counter(domain for own in found.domains.values() for domain in own)
        seen = sum(map(bool, found.domains.values()))
        if 2 * seen >= len(workers) and max(holders.values()) == 1 and subtasks <= len(found.counts):
            if len(workers) == 1:
                return _as_catalog(catalog, {workers[0].name: range(len(found.counts))}, workers)
            # An agent that never ran a tool is given a domain that nobody else holds, while any is left.
            left = (each for each in range(len(found.counts)) if each not in holders)
            own = {name: some or list(islice(left, 1)) for name, some in found.domains.items()}
            if all(own.values()) or all(
                len(each.visits[0].turns) == 1 for each in workers if not own[each.name]
            ):
                return _as_catalog(catalog, own, workers)
    sizes = {tool.name: tool.tokens for tool in catalog.tools} if catalog else {}
    usual = sum(sizes.values()) / len(sizes) if sizes else 0
    workers = sorted(workers, key=lambda agent: -len(agent.visits))[:MOST_DOMAINS]
    each = min(math.ceil(subtasks / len(workers)), MOST_DOMAINS // len(workers))  # a domain for each subtask
    # Tools that nobody was seen to hold are shared out between the agents whose offers are not recorded.
    unlisted = [agent for agent in workers if not agent.offered]
    spare = len(sizes.keys() - set[str]().union(*(agent.tools for agent in workers))) / (len(unlisted) or 1)
    counts, tokens, domains = list[int](), list[float](), {}
    for agent in workers:
        more = spare * (agent in unlisted)
        domains[agent.name] = range(len(counts), len(counts) + each)
        counts += [max(round((len(agent.tools) + more) / each), 1)] * each
        tokens += [(sum(sizes.get(name, usual) for name in agent.tools) + more * usual) / each] * each
    return Holdings(counts, tokens if sizes else [], domains, {})
