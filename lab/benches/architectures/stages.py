"""A design's stages, and the way that each subtask takes through them. A fault names its place."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from lab.benches.architectures.design import Design, Link, Pool, domain_name
from lab.core.errors import InputError, listing

MOST_LEVELS = 4  # of calls within calls


@dataclass(frozen=True, eq=False)
class Stage:
    entry: Pool
    holders: list[str]  # the pools that handoffs can leave the task with
    domains: frozenset[int]  # whose subtasks are done here
    exit: Link | None  # to the next stage
    closer: str | None  # who must write its result, if not whoever has the task


@dataclass(frozen=True, eq=False)
class Routes:
    """A design's ways, for a number of domains."""

    held: dict[str, tuple[int, ...]]  # each pool's domains
    stages: list[Stage]
    onward: dict[
        str, dict[Link, frozenset[int]]
    ]  # the links by which each pool sends which domains' subtasks
    turning: dict[str, list[Link]]  # the handoffs from one agent of a pool to another
    closing: dict[str, list[Link]]  # those from each holder to its stage's closer

    def served(self, name: str) -> tuple[int, ...]:
        """The domains that a pool's agents divide between them: their own, or those that they send on."""
        return self.held.get(name) or tuple(sorted(set[int]().union(*self.onward.get(name, {}).values())))

    def headcount(self, pool: Pool, specialists: int) -> int:
        if not pool.divided:
            return 1
        served = len(self.served(pool.name)) or 1
        return min(pool.count or ((specialists or served) if pool.tools == "share" else 1), served)


def _shortest(design: Design, start: str, ends: Callable[[str], bool], calls: bool) -> list[Link] | None:
    """The fewest links, and at least one, to a pool that `ends` the way. Earlier links win a tie."""
    ways: list[tuple[str, list[Link]]] = [(start, [])]
    for pool, way in ways:
        for link in design.leaving(pool):
            if calls or not link.calls:
                if ends(link.target):
                    return [*way, link]
                if all(link.target != seen for seen, _ in ways):
                    ways.append((link.target, [*way, link]))
    return None


def _holdings(design: Design, count: int) -> dict[str, tuple[int, ...]]:
    named = {
        domain for pool in design.pools.values() if isinstance(pool.tools, tuple) for domain in pool.tools
    }
    every = tuple(range(count))
    kinds = {"none": (), "all": every, "share": every, "rest": tuple(sorted({*every} - named))}
    held = {
        name: kinds[pool.tools] if isinstance(pool.tools, str) else pool.tools
        for name, pool in design.pools.items()
    }
    for name, domains in held.items():
        if domains and max(domains) >= count:
            raise InputError(
                f"agents.{name}: It holds domain {max(domains) + 1}, and the workload has {count}."
            )
        if design.pools[name].works and not domains:
            raise InputError(f"agents.{name}: No domain is left for it, of the workload's {count}.")
    if unheld := sorted({*every}.difference(*held.values())):
        names = listing(
            [f"{each + 1} ({domain_name(each)})" if each < 8 else str(each + 1) for each in unheld], "or"
        )
        raise InputError(
            f"agents: Nobody holds domain {names}, of the workload's {count}. "
            'Add to a list of tools, or give an agent tools = "rest".'
        )
    return held


def _stages(design: Design, held: dict[str, tuple[int, ...]]) -> Iterator[Stage]:
    entry, seen, done = design.entry, list[str](), frozenset[int]()
    while True:
        pools, holders = design.reach(entry), design.reach(entry, calls=False)
        if shared := [each for each in pools if each in seen]:
            raise InputError(
                f"agents.{shared[0]}: It is in two stages. A handoff chosen by code cannot lead back."
            )
        seen += pools
        exits = [link for link in design.links if link.ends_stage and link.source in pools]
        if exits[1:]:
            raise InputError(f"{exits[1].place}: Code can hand a stage's result to one next stage only.")
        exit = exits[0] if exits else None
        if exit and exit.source not in holders:
            raise InputError(
                f"{exit.place}: An agent that is called must return, and cannot pass the task on."
            )
        last = not exit or design.pools[exit.target].verifies
        closer = exit.source if exit else None if design.pools[entry].verifies else design.answers
        if (
            design.answers
            and last
            and not design.pools[entry].verifies
            and (closer != design.answers or closer not in holders)
        ):
            raise InputError(
                f"answers: The task does not end with {design.answers}. "
                "It must be able to hold the task in the last stage."
            )
        domains = frozenset(domain for pool in pools for domain in held[pool]) - done
        done |= domains
        yield Stage(design.pools[entry], holders, domains, exit, closer)
        if not exit:
            break
        entry = exit.target
    for name in design.pools:
        if name not in seen:
            raise InputError(f"agents.{name}: No link leads to it from the entry, {design.entry}.")


def _check_calls(design: Design) -> None:
    for link in design.links:
        if link.calls and link.source in design.reach(link.target):
            raise InputError(
                f"{link.place}: This call leads back to {link.source}, so calls would go round for ever."
            )
    depths = dict.fromkeys(design.pools, 0)
    for _ in design.pools:
        for link in (each for each in design.links if not each.ends_stage):
            depths[link.target] = max(depths[link.target], depths[link.source] + link.calls)
            if depths[link.target] > MOST_LEVELS:
                raise InputError(f"{link.place}: Calls may go {MOST_LEVELS} levels deep at most.")


def _check_parts(design: Design, stages: list[Stage]) -> None:
    holders = {name: stage for stage in stages for name in stage.holders}
    for name, pool in design.pools.items():
        links = design.leaving(name)
        if pool.verifies and (pool.works or links or pool is not stages[-1].entry or name == design.entry):
            raise InputError(
                f"agents.{name}: One that verifies holds no tools, "
                "and is the last stage, after a handoff chosen by code."
            )
        handed = name in holders or any(
            not link.calls and name in (link.source, link.target) for link in design.links
        )
        if pool.divided and not pool.works and handed:
            raise InputError(
                f"agents.{name}: Several agents with no tools can only be called, and call others."
            )
        if name in holders and any(link.parallel for link in links):
            alike = all(link.calls and link.parallel == links[0].parallel for link in links)
            if pool.works or pool is not holders[name].entry or not alike:
                raise InputError(
                    f"agents.{name}: Only the first agent of a stage can call in parallel. "
                    "It must hold no tools, and all its links must be parallel calls."
                )
    for link in design.links:
        stage = holders.get(link.source)
        last = stage and (not stage.exit or design.pools[stage.exit.target].verifies)
        if link.direct and not (stage and last and stage.holders == [link.source]):
            raise InputError(
                f"{link.place}: Only the agent that would answer the user can make a direct call."
            )


@lru_cache(maxsize=128)
def routes(design: Design, count: int) -> Routes:
    _check_calls(design)
    held = _holdings(design, count)
    stages = list(_stages(design, held))
    _check_parts(design, stages)
    found = Routes(held, stages, {name: {} for name in design.pools}, {}, {})
    for stage in stages:
        used = _follow_subtasks(design, stage, found)
        for name in design.reach(stage.entry.name):
            if name not in used:
                raise InputError(
                    f"agents.{name}: No subtask reaches it, "
                    "since nearer agents hold every domain that it could serve."
                )
    return found


def _follow_subtasks(design: Design, stage: Stage, found: Routes) -> set[str]:
    """Fill in a stage's ways, from every pool that can be left with the task. Return the pools on them."""
    holders, used = [stage.entry.name], {stage.entry.name}
    for holder in holders:
        if stage.closer:
            way = (
                [] if holder == stage.closer else _shortest(design, holder, stage.closer.__eq__, calls=False)
            )
            if way is None:
                raise InputError(
                    f"agents.{holder}: No handoffs lead from it to {stage.closer}, who must finish."
                )
            found.closing[holder] = way
            used |= {link.target for link in way}
        if design.pools[holder].divided and stage.domains & {*found.held[holder]}:
            if not (way := _shortest(design, holder, holder.__eq__, calls=False)):
                raise InputError(
                    f"agents.{holder}: Its agents cannot pass the task to each other. "
                    "Add a handoff from it to itself."
                )
            found.turning[holder] = way
            used |= {link.target for link in way}
        for domain in sorted(stage.domains):
            pool, called = holder, False
            ends = {name for name, domains in found.held.items() if domain in domains}
            while pool not in ends:
                if not (way := _shortest(design, pool, ends.__contains__, calls=True)):
                    raise InputError(
                        f"agents.{pool}: No link leads from it to anyone who holds domain {domain + 1}."
                    )
                link, onward = way[0], found.onward[pool]
                onward[link] = onward.get(link, frozenset()) | {domain}
                used.add(pool := link.target)
                called |= link.calls
                if not called and pool not in holders and (pool in ends or way[1].calls):
                    holders.append(pool)
    return used
