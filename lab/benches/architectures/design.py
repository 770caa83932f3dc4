"""A design: pools of like agents, and the links between them. `docs/designs.md` gives the rules."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

# Names make a replay readable, and a design may use them for the first eight domains.
DOMAIN_NAMES = "Billing", "Orders", "Travel", "Calendar", "Search", "Email", "Files", "Support"
JOB_ENDINGS = "er", "or", "ist", "yst", "ant", "agent", "lead", "critic", "judge", "expert", "bot"


def domain_name(domain: int, imported: object = False) -> str:
    return DOMAIN_NAMES[domain] if domain < len(DOMAIN_NAMES) and not imported else f"Domain {domain + 1}"


class Follows(NamedTuple):
    """In place of a value: the setting that gives it."""

    setting: str


USUAL_PROMPT = Follows("prompt_tokens")


@dataclass(frozen=True)
class Pool:
    name: str
    tools: str | tuple[int, ...]  # none, all, share, rest, or some domains counted from 0
    count: int | None = None
    prompt_tokens: Any = USUAL_PROMPT
    model: str = "lead"  # or worker
    traits: tuple[tuple[str, Any], ...] = ()  # of its own, in place of its model's and the settings'
    verifies: bool = False
    first_subtask: str = "elsewhere"  # or own, or any: whose it is, when a task enters at one of several

    @property
    def works(self) -> bool:
        return self.tools != "none"

    @property
    def divided(self) -> bool:
        """Whether it is several agents, or would be with enough domains."""
        return self.count > 1 if self.count else self.tools == "share"

    @property
    def role(self) -> str:
        return self.name.replace("_", " ")

    @property
    def noun(self) -> str:
        """A pool may be named for its job, as a planner is, or for its subject, as billing is."""
        return self.role if self.role.lower().endswith(JOB_ENDINGS) else f"{self.role} agent"


@dataclass(frozen=True)
class Link:
    number: int  # in the file, from 1
    source: str
    target: str
    kind: str  # a call returns, and a handoff does not
    chosen_by: str  # model or code
    sends: Any  # summary, request, reports or full
    returns: str = "report"  # or full
    parallel: Any = False
    reading_call: Any = False
    direct: bool = False
    tries: int | None = None
    definition_tokens: int | None = None
    message_tokens: Any = None
    overhead_tokens: int = 0

    @property
    def calls(self) -> bool:
        return self.kind == "call"

    @property
    def by_model(self) -> bool:
        return self.chosen_by == "model"

    @property
    def among_peers(self) -> bool:
        return self.source == self.target

    @property
    def ends_stage(self) -> bool:
        """It passes on the whole task, where every other link carries one subtask."""
        return not (self.calls or self.by_model or self.among_peers)

    @property
    def writes(self) -> bool:
        """Whether crossing it takes a model call."""
        return self.by_model or self.ends_stage or self.sends == "summary"

    @property
    def place(self) -> str:
        return f"link {self.number} ({self.source} to {self.target})"


@dataclass(frozen=True, eq=False)
class Design:
    title: str
    summary: str
    entry: str
    answers: str | None  # without one, whoever has the task last
    pools: Mapping[str, Pool]
    links: tuple[Link, ...]

    def leaving(self, pool: str) -> list[Link]:
        """The links that carry a subtask from a pool."""
        return [link for link in self.links if link.source == pool and not link.ends_stage]

    def reach(self, start: str, calls: bool = True) -> list[str]:
        """The pools that a subtask can get to from one, nearest first."""
        found = [start]
        for pool in found:
            found += [
                link.target
                for link in self.leaving(pool)
                if (calls or not link.calls) and link.target not in found
            ]
        return found

    def address(self, link: Link) -> tuple[str, ...]:
        """What a link adds to the address of its draws. Every design's first meets the same luck."""
        return () if link is self._first_link else (repr((link.source, link.target)),)

    @cached_property
    def _first_link(self) -> Link | None:
        return next((each for each in self.links if not each.ends_stage), None)

    @cached_property
    def followed(self) -> tuple[str, ...]:
        """The settings that it names."""
        values = (value for part in (*self.pools.values(), *self.links) for value in vars(part).values())
        return tuple(dict.fromkeys(each.setting for each in values if isinstance(each, Follows)))

    def under(self, values: Mapping[str, Any]) -> Design:
        """With the value of each setting that it follows."""

        def fill[Part: (Pool, Link)](part: Part) -> Part:
            own = {key: values[each.setting] for key, each in vars(part).items() if isinstance(each, Follows)}
            return replace(part, **own)

        pools = {name: fill(pool) for name, pool in self.pools.items()}
        return replace(self, pools=pools, links=tuple(map(fill, self.links)))

    @cached_property
    def features(self) -> frozenset[str]:
        """What it has, and the settings that it follows. A setting that needs anything else cannot matter."""
        return frozenset([*self.followed, *self._features()])

    def _features(self) -> Iterator[str]:
        pools = self.pools.values()
        yield "a checker" if any(pool.verifies for pool in pools) else "no checker"
        if "summary_tokens" in self.followed:
            yield "summaries"
        if "report_tokens" in self.followed:
            yield "reports"
        for pool in pools:
            yield from (f"own {name}" for name, _ in pool.traits)
            if pool.model == "worker":
                yield "workers"
            if pool.tools == "share" and not pool.count:
                yield "shares"
        for link in self.links:
            if link.by_model:
                yield from ("choices", f"chosen {link.kind}s")
                yield from [f"retried {link.kind}s"] * (link.tries is None)
            if link.sends in ("summary", Follows("handoff")):
                yield "summaries"
            if link.calls or (link.ends_stage and not self.pools[link.target].verifies):
                yield "reports"
            if link.calls:
                yield "calls"
            if link.parallel:
                yield "branches"
