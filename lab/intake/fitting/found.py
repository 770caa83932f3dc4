"""A system as its traces show it, and each visit's part in that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lab.benches.architectures import design_files
from lab.benches.architectures.design import Link
from lab.intake.fitting.sizes import Sizes, Way
from lab.intake.fitting.team import Agent
from lab.intake.fitting.visits import Visit


@dataclass(frozen=True)
class Found:
    """A lone agent is a pool of one, with no links."""

    architecture: str
    pools: Mapping[str, Sequence[Agent]]  # the entry's first
    ways: Mapping[Way, Sequence[Visit]]
    sizes: Sizes
    worker: str  # the pool whose prompt is `prompt_tokens`
    lead: str  # the entry, if it does no work
    transfer_tokens: Mapping[str, float]  # in each pool's requests
    bounced: frozenset[Visit]

    @property
    def is_team(self) -> bool:
        return self.architecture != "single"

    def agent(self, visit: Visit) -> Agent | None:
        """An agent of the visited pool, unless that pool is too rare to be in the design."""
        pool = self.pools.get(self.sizes.pool_of.get(visit.agent, ""))
        return pool[0] if pool else None

    def link(self, visit: Visit) -> Link | None:
        """The link that a visit came by."""
        way = tuple(self.sizes.pool_of.get(each.agent) for each in (visit.source, visit) if each)
        links = design_files.load(self.architecture).links
        return next((each for each in links if (each.source, each.target) == way), None)

    def sends(self, visit: Visit) -> str:
        return link.sends if (link := self.link(visit)) else ""

    def reads_first(self, visit: Visit) -> bool:
        return bool((link := self.link(visit)) and link.reading_call)

    def answers(self, visit: Visit) -> bool:
        """Whether its last words are for the user, and not for the next stage."""
        following = visit.handed_on and self.agent(visit.handed_on)
        return not visit.handed_on or bool(following and following.verifies)

    def answers_directly(self, visit: Visit) -> bool:
        link, caller = self.link(visit), visit.source
        return bool(link and link.direct and caller and len(caller.turns) == visit.after)

    def works(self, visit: Visit) -> bool:
        """Whether it did a subtask."""
        agent = self.agent(visit)
        return bool(
            agent and agent.works and visit not in self.bounced and (visit.steps or not visit.children)
        )
