"""A design's agents under some settings: how many there are, what each holds, and which model it runs on."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from lab.benches.architectures import design_files, stages
from lab.benches.architectures.design import Link, Pool
from lab.benches.architectures.models import Traits
from lab.benches.architectures.settings import Settings
from lab.core.engine.calls import Agent, Amount, Rates
from lab.core.engine.draws import Rows
from lab.core.settings import read_sizes

USUAL_AGENTS = 8  # the number at which routing is as accurate as its setting says
VERIFIER = Pool("verifier", "none", verifies=True)  # what the `verifier` setting adds to a design


@dataclass(frozen=True, eq=False)
class Member(Agent):
    pool: Pool
    catalog: Amount  # the work tools that it may use
    traits: Traits
    domain_tools: Amount = 0.0  # in one of its domains, on average
    offered: Amount = 0.0  # the tools and handoffs in each of its requests
    sharers: int = 1  # the agents in its pool
    result_tokens: int = 0  # that one of its calls adds to the history

    @cached_property
    def over_tool_limit(self) -> bool:
        """In any task."""
        return bool(0 < self.traits.tool_limit < np.asarray(self.offered).max())

    @cached_property
    def longest_prefix(self) -> float:
        """In any task."""
        return float(np.asarray(self.prefix_tokens).max())

    @cached_property
    def unbilled(self) -> Member:
        """As it is in a request that is refused."""
        return replace(self, prompt_tokens=0.0, definition_tokens=0.0, reasoning_tokens=0)

    @cached_property
    def long(self) -> Member:
        """At its model's long-context prices."""
        traits = self.traits
        prices = traits.read_price * traits.long_read, traits.write_price * traits.long_write
        read, written = (round(each * 1e6) for each in prices)
        return replace(
            self,
            rates=replace(self.rates, picodollars_per_token_read=read, picodollars_per_token_written=written),
        )


def routing_accuracy(settings: Settings, clear: float, overlapping: float, options: int) -> float:
    crowding = settings.routing_slope * math.log(options / USUAL_AGENTS)
    usual = overlapping if settings.overlap else clear
    return min(usual - crowding, max(settings.best_routing, usual))


class Roster:
    def __init__(self, settings: Settings, retrying: bool = False) -> None:
        self.settings, self.design, self.retrying = settings, design_files.settled(vars(settings)), retrying
        self.routes = stages.routes(self.design, settings.domains)
        self._members: dict[tuple[str, int], tuple[Member, Rows | None]] = {}

    @property
    def cascades(self) -> bool:
        return self.settings.cascade and (self.settings.verifier or "a checker" in self.design.features)

    @property
    def one_holder(self) -> bool:
        """Whether the agent that takes a task keeps it until it is answered."""
        first, *later = self.routes.stages
        alone = first.holders == [first.entry.name] and not first.entry.divided
        return alone and all(stage.entry.verifies for stage in later)

    def served(self, pool: Pool) -> tuple[int, ...]:
        return self.routes.served(pool.name)

    def headcount(self, pool: Pool) -> int:
        return self.routes.headcount(pool, self.settings.specialists)

    def options(self, link: Link) -> int:
        """How many agents one chooser reaches by a link. Agents with no tools divide their callees."""
        source, count = self.design.pools[link.source], self.headcount(self.design.pools[link.target])
        return count if source.works else math.ceil(count / self.headcount(source))

    def choices(self, pool: str) -> list[Link]:
        return [link for link in self.design.leaving(pool) if link.by_model]

    def accuracy(self, link: Link) -> float | None:
        """How often the choice of this link is right. None where it cannot be wrong."""
        settings, target = self.settings, self.design.pools[link.target]
        options = sum(map(self.options, self.choices(link.source)))
        # The source article's agents misroute even when there is one domain.
        anyway = (
            target.tools == "share" and not (target.count or settings.specialists) and settings.domains == 1
        )
        if not link.by_model or (options == 1 and not anyway):
            return None
        if link.calls:
            return routing_accuracy(
                settings, settings.supervisor_accuracy, settings.supervisor_overlap_accuracy, options
            )
        return routing_accuracy(settings, settings.peer_accuracy, settings.peer_overlap_accuracy, options)

    def briefed(self, pool: Pool) -> bool:
        """Whether its agents can start from a summary."""
        return any(link.target == pool.name and link.sends == "summary" for link in self.design.links)

    def tries(self, link: Link) -> int:
        return link.tries or (self.settings.supervisor_tries if link.calls else self.settings.peer_tries)

    def message(self, link: Link) -> int:
        """What the sender writes to pass work along a link. For code, that is only ever a summary."""
        settings = self.settings
        usual = settings.report_tokens if link.ends_stage else settings.output_tokens
        usual = settings.summary_tokens if link.sends == "summary" else usual
        tokens = usual if link.message_tokens is None else link.message_tokens
        return tokens if link.writes else 0

    def differs(self, pool: Pool) -> bool:
        """Whether its agents differ, as where each has one domain of an uneven catalog."""
        alone = self.headcount(pool) == len(self.routes.held.get(pool.name, ()))
        return bool(self.settings.domain_sizes) and pool.divided and alone

    def member(self, pool: Pool, domains: Rows | None = None) -> Member:
        """One of a pool's agents or, where they differ, the one for the given domain in each task."""
        key = pool.name, id(domains) + pool.verifies
        if key not in self._members:
            self._members[key] = self._hire(pool, domains), domains  # which keeps its id from being reused
        return self._members[key][0]

    def _holding(self, pool: Pool, domains: Rows | None) -> tuple[Amount, Amount]:
        """An agent's tools, and the number of mean definitions that they weigh."""
        settings, held, sharers = self.settings, list(self.routes.held[pool.name]), self.headcount(pool)
        if not settings.domain_sizes:
            tools = settings.tools * (len(held) / settings.domains) / sharers
            return tools, tools
        counts, sizes = np.array(read_sizes(settings.domain_sizes), dtype=np.float64).T
        scale, weights = settings.tools / counts.sum(), counts * sizes * counts.sum() / (counts * sizes).sum()
        if domains is not None:
            return scale * counts[domains], scale * weights[domains]
        weight = counts.sum() if len(held) == len(counts) else weights[held].sum()
        return scale * counts[held].sum() / sharers, scale * weight / sharers

    def _traits(self, pool: Pool) -> Traits:
        settings = self.settings
        second = pool.model == "worker" and settings.tiers
        if self.cascades:
            second = pool.works and not self.retrying
        return Traits.of(vars(settings), second, dict(pool.traits))

    def _hire(self, pool: Pool, domains: Rows | None) -> Member:
        settings, traits = self.settings, self._traits(pool)
        prompt = settings.prompt_tokens if pool is VERIFIER else pool.prompt_tokens
        handoffs = usual = own_sized = 0
        for link in () if pool.verifies else self.choices(pool.name):
            handoffs += (count := self.options(link) - link.among_peers)
            size = (
                settings.handoff_tokens or None if link.definition_tokens is None else link.definition_tokens
            )
            usual += count * (size is None)
            own_sized += count * (size or 0)
        catalog, weight = self._holding(pool, domains) if pool.works else (0.0, 0.0)
        held = len(self.routes.held.get(pool.name, ())) * pool.works
        sharers, offered = self.headcount(pool), catalog
        traits = traits._replace(
            skills=traits.skills and held > sharers,
            tool_search=traits.tool_search and pool.works,
            code_mode=traits.code_mode and pool.works,
            compaction="off" if pool.verifies else traits.compaction,  # it cannot spoil a finished answer
        )
        if traits.skills:
            weight, offered, own_sized = 0.0, 1, own_sized + round(settings.skill_tokens * held / sharers)
        else:
            prompt += round(held * settings.domain_prompt_tokens / sharers)
        if traits.tool_search:
            weight, offered, own_sized = 0.0, 1 + traits.skills, own_sized + settings.search_tokens
        call, read, write = (
            each * traits.slowness
            for each in (settings.call_seconds, settings.read_seconds, settings.write_seconds)
        )
        return Member(
            pool.role,
            float(prompt),
            np.rint((weight + usual) * settings.definition_tokens) + own_sized,
            Rates.of(call, read, write, traits.read_price, traits.write_price),
            pool,
            catalog,
            traits,
            catalog * sharers / (held or 1),
            offered + handoffs,
            sharers,
            min(settings.result_tokens, settings.script_result_tokens)
            if traits.code_mode
            else settings.result_tokens,
            reasoning_tokens=traits.reasoning_tokens,
        )
