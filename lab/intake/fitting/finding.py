"""The design that some traces show, in the lab's own format."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from lab.benches.architectures import design_files, stages
from lab.benches.architectures.design_files import DESIGNS, MOST_TOKENS
from lab.core.errors import InputError
from lab.intake.catalog import Catalog
from lab.intake.fitting import holdings, payloads, team
from lab.intake.fitting.found import Found
from lab.intake.fitting.payloads import mean
from lab.intake.fitting.selection import priced
from lab.intake.fitting.sizes import TRANSFER_TOKENS, Sizes, Way
from lab.intake.fitting.team import Agent, Walks, commonest
from lab.intake.fitting.visits import Visit
from lab.intake.tools import printable

PASSING = 0.7  # an agent that sends on more of its visits than this lies on the way, and is no wrong choice
Table = dict[str, Any]


def _bounced(walks: Walks, agents: Mapping[str, Agent]) -> frozenset[Visit]:
    """Wrong choices: visits to an agent with tools that did nothing, after which the work went elsewhere."""
    found = set()
    for visit in (each for walk in walks for each in walk):
        source = visit.source
        if source and visit.asked and len(visit.turns) == 1 and not visit.steps and agents[visit.agent].tools:
            following = source.turns[visit.after : visit.after + 1]
            resent = any(turn.sent for turn in following) or len(source.turns) == visit.after
            if visit.handed_on if visit.kind == "handoff" else resent and not visit.children:
                found.add(visit)
    counts = Counter(each.agent for each in found)
    return frozenset(
        each for each in found if counts[each.agent] <= PASSING * len(agents[each.agent].visits) + 1
    )


def _names(pools: Sequence[Sequence[Agent]]) -> dict[str, Sequence[Agent]]:
    named: dict[str, Sequence[Agent]] = {}
    for agents in pools:
        called = agents[0].caller is not None
        role = "manager" if not agents[0].works else "specialist" if called or named else "peer"
        name = " ".join(printable(agents[0].name).split())[:26].strip() if len(agents) == 1 else role
        name = re.sub(r"^the ", "", name, flags=re.IGNORECASE) or "agent"
        named[f"{name} {len(named) + 1}" if name in named else name] = agents
    return named


def _tokens(amount: float) -> int:
    return min(max(round(amount), 0), MOST_TOKENS)


def _overlap(visits: Sequence[Visit]) -> bool:
    """Whether most callers that had several subtasks sent them at once."""
    callers = {each.source: None for each in visits if each.source and len(each.source.children) > 1}
    return 2 * sum(each.children[0].after == each.children[1].after for each in callers) > len(callers)


class _Builder:
    def __init__(
        self,
        walks: Walks,
        agents: Mapping[str, Agent],
        detail: int,
        catalog: Catalog | None,
        definitions: Mapping[str, int],
    ) -> None:
        first = commonest((walk[0].agent for walk in walks), "")
        pools = _names(sorted(team.pooled(agents, detail), key=lambda each: agents[first] not in each))
        crossings = team.crossings(
            walks, {agent.name: name for name, some in pools.items() for agent in some}
        )
        reached, self.ways = [next(iter(pools))], dict[Way, Sequence[Visit]]()
        for pool in reached:
            for (source, target), visits in crossings.items():
                kind = commonest((each.kind for each in visits), "")
                if source == pool and not pools[source][0].verifies and (kind, target) != ("call", source):
                    self.ways[source, target] = [each for each in visits if each.kind == kind]
                    reached += [target] * (target not in reached)
        self.pools, self.definitions = {name: pools[name] for name in reached}, definitions
        self.entry, self.bounced, self.walks = reached[0], _bounced(walks, agents), walks
        workers = [agent for some in self.pools.values() for agent in some if agent.works]
        if not workers:
            raise InputError("No agent does any work.")
        subtasks = mean(
            sum(
                bool(each.steps) or (each.kind == "call" and not each.children and each not in self.bounced)
                for each in walk
            )
            for walk in walks
        )
        self.holdings = holdings.of_team(catalog, workers, max(round(subtasks), 1))
        self.sizes = Sizes(walks, self.pools, self.ways, self.holdings, definitions)
        self.working = [name for name, some in self.pools.items() if some[0].works]
        self.worker = max(self.working, key=lambda name: sum(len(each.visits) for each in self.pools[name]))
        self.lead = self.entry if self.entry not in self.working else ""

    def _domains(self, name: str) -> list[int]:
        return sorted(
            domain for agent in self.pools[name] for domain in self.holdings.domains.get(agent.name, ())
        )

    def _count(self, name: str) -> int:
        """A pool's size, counting the agents that no task needed, which hold the domains that are left."""
        unheld = len(self.holdings.counts) - sum(len(self._domains(each)) for each in self.working)
        seen = len(self.pools[name])
        more = unheld * seen / (len(self._domains(name)) or 1) if name == self.worker and seen > 1 else 0
        return min(seen + round(more), len(self.holdings.counts))

    def _pool(self, name: str) -> Table:
        agents, count = self.pools[name], self._count(name)
        table: Table = {"tools": "none", "count": count}
        if self.working == [name]:
            table["tools"] = "share" if count > 1 else "all"
        elif agents[0].works:
            table["tools"] = "rest" if name == self.worker else [each + 1 for each in self._domains(name)]
        if count == 1 or (table["tools"] == "share" and count == len(self.holdings.counts)):
            del table["count"]
        lead, main = self.pools[self.entry][0].model, self.pools[self.worker][0].model
        if agents[0].model == main and (agents[0].works or main != lead):
            table["model"] = "worker"
        elif agents[0].model != lead and (model := priced(agents[0].model)):
            table["model"] = model
        starts = [
            bool(visit.steps)
            for agent in agents
            for visit in agent.visits
            if not visit.source or (not visit.asked and self.sizes.pool_of.get(visit.source.agent) != name)
        ]
        if count > 1 and agents[0].works and agents[0].caller is None and (share := mean(starts)) > 0.05:
            table["first_subtask"] = "own" if share > (1 + 1 / count) / 2 else "any"
        return table | ({"verifies": True} if agents[0].verifies else {})

    def _definition(self, source: str) -> float:
        sizes = [self.definitions.get(name) for agent in self.pools[source] for name in agent.transfer_tools]
        return self.sizes.scale * mean(filter(None, sizes)) or min(
            TRANSFER_TOKENS, self.sizes.rest[source] / 20
        )

    def _call(self, visits: Sequence[Visit], source: str) -> Table:
        proper = [each for each in visits if each not in self.bounced]
        lone = [each for each in proper if each.source and len(each.source.children) == 1]
        facts = {
            "parallel": source not in self.working
            and _overlap([v for w, vs in self.ways.items() if w[0] == source for v in vs]),
            "reading_call": mean(each.turns[0].speaks and len(each.turns) > 1 for each in proper) > 0.9,
            "direct": mean(
                each.source is not None
                and len(each.source.turns) == each.after
                and each.last.turns[-1].speaks
                for each in lone
            )
            > 0.9,
        }
        returns = payloads.returned(proper, self.sizes.prefix)[0]
        return {name: True for name, holds in facts.items() if holds} | {"returns": returns}

    def _link(self, way: Way, visits: Sequence[Visit]) -> Table:
        source, target = way
        table: Table = {"from": source, "to": target, "kind": visits[0].kind, "sends": self.sizes.sends[way]}
        by_model = mean(each.asked is not None for each in visits) >= 0.5
        if by_model:
            table["definition_tokens"] = _tokens(self._definition(source))
        else:
            table["chosen_by"] = "code"
        if by_model or (visits[0].kind == "handoff" and source != target):
            proper = [each for each in visits if each.source not in self.bounced] or visits
            table["message_tokens"] = _tokens(mean(map(payloads.message, proper)))
        elif table["sends"] == "summary":  # which would take a call
            table["sends"] = "request" if visits[0].kind == "call" else "reports"
        if overhead := _tokens(self.sizes.overheads[way]):
            table["overhead_tokens"] = overhead
        return table | (self._call(visits, source) if visits[0].kind == "call" else {})

    def _links(self, table: Table) -> Iterator[Table]:
        """The links that were seen, and those without which a wider task would be stuck."""
        links = {way: self._link(way, visits) for way, visits in self.ways.items()}
        yield from links.values()
        for name, pool in table["agents"].items():
            into = [each for each in links.values() if each["to"] == name and each["kind"] == "handoff"]
            onward = [each for each in links.values() if each["from"] == name and "chosen_by" not in each]
            stuck = name in self.working and not any(each["kind"] == "handoff" for each in onward)
            if stuck and (name, name) not in links and (into or name == self.entry):
                chosen = next((each for each in into if "chosen_by" not in each), None)
                if chosen and self.working != [name]:
                    yield chosen | {"from": name, "to": chosen["from"], "definition_tokens": 0}
                elif "count" in pool or pool["tools"] == "share":
                    way = {"from": name, "to": name, "kind": "handoff"}
                    yield chosen | way | {"definition_tokens": 0} if chosen else way | {"chosen_by": "code"}

    def _title(self, links: Sequence[Table]) -> str:
        kinds = {
            "stage"
            if each["kind"] == "handoff" and "chosen_by" in each and each["from"] != each["to"]
            else each["kind"]
            for each in links
        }
        if len(kinds) != 1:
            return "Your team"
        returning = any(each["to"] == self.lead for each in links)
        return {"stage": "Your pipeline", "call": "Your supervisor"}.get(
            kinds.pop(), "Your supervisor" if returning else "Your swarm"
        )

    def found(self, domains: int | None) -> Found:
        table: Table = {"format": design_files.FORMAT, "entry": self.entry}
        table["agents"] = {name: self._pool(name) for name in self.pools}
        table["links"] = list(self._links(table))
        table["title"] = self._title(table["links"])
        enders = Counter(
            self.sizes.pool_of.get(walk[0].last.agent) for walk in self.walks if walk[0].last.turns[-1].speaks
        )
        ender = commonest(enders.elements(), None)
        if (
            enders[ender] > 0.9 * enders.total()
            and any(
                each["to"] == ender != each["from"] and each["kind"] == "handoff" and "chosen_by" not in each
                for each in table["links"]
            )
            and ender not in self.working
        ):
            table["answers"] = ender
        transfers = dict.fromkeys(self.pools, 0.0)
        for link in table["links"]:
            managers = 1 if link["from"] in self.working else self._count(link["from"])
            reach = -(-self._count(link["to"]) // managers) - (link["from"] == link["to"])
            transfers[link["from"]] += reach * link.get("definition_tokens", 0)
        for name, pool in table["agents"].items():
            if name != self.worker:
                pool["prompt_tokens"] = _tokens(self.sizes.rest[name] - transfers[name])
        word = str(DESIGNS.read(table))
        stages.routes(design_files.load(word), domains or len(self.holdings.counts))
        return Found(word, self.pools, self.ways, self.sizes, self.worker, self.lead, transfers, self.bounced)


def _alone(walks: Walks, catalog: Catalog | None, architecture: str) -> Found:
    agents = list(team.agents_of(walks).values())
    for agent in agents:
        agent.works = True
    pools = {"agent": agents}
    sizes = Sizes(walks, pools, {}, holdings.of_one(catalog, agents), {})
    return Found(architecture, pools, {}, sizes, "agent", "", {"agent": 0}, frozenset())


def find(
    walks: Walks, catalog: Catalog | None, definitions: Mapping[str, int], domains: int | None = None
) -> Found:
    """The most detailed design that the lab can run. Failing any, a built-in one stands in."""
    walks = [each for each in walks if each]
    if not team.is_team(walks):
        return _alone(walks, catalog, "single")
    agents = team.agents_of(walks)
    for detail in 2, 1, 0:
        try:
            return _Builder(walks, agents, detail, catalog, definitions).found(domains)
        except InputError:
            continue
    kind = commonest((visit.kind for walk in walks for visit in walk[1:]), "")
    return _alone(walks, catalog, "supervisor" if kind == "call" else "swarm")
