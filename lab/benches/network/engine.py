"""A society forms, and then, by our own extension, carries a job along its ties."""

from typing import Any

import numpy as np

from lab.benches.network import graphs, society
from lab.benches.network.graphs import BITS, MILLION, Ties
from lab.benches.network.settings import SUBJECTS, Settings
from lab.benches.network.society import Society
from lab.core.engine.batch import Batch
from lab.core.engine.draws import Floats, Mask, Rows
from lab.core.engine.outcomes import Cause
from lab.core.engine.small_model import agent

NO_EXPERT = Cause(
    2, "no_expert", "Expert out of reach", "The society's best agent would have solved it.", False
)
TOO_HARD = Cause(1, "too_hard", "Too hard", "No agent in the society would have solved it.", False)
SPOILED = Cause(3, "spoiled", "Spoiled on a hop", "It was garbled as it was passed on.", False)
CAUSES = TOO_HARD, NO_EXPERT, SPOILED
HUB_TIES = 7


def survivors(ties: Ties, lost: int) -> Mask:
    """All but the best connected. Of equals, the lowest-numbered goes first."""
    alive = np.ones(ties.shape, dtype=np.bool_)
    for _ in range(lost):
        alive[np.arange(len(ties)), np.where(alive, graphs.degrees(ties), -1).argmax(1)] = False
    return alive


class Routes:
    """Where a job goes from each agent: to the neighbour with most experience, if that beats its own."""

    def __init__(self, settings: Settings, formed: Society) -> None:
        self.alive = survivors(formed.ties, settings.lost_hubs)
        # Held by neighbour first, so that each sum or maximum runs over whole arrays.
        tied = (formed.ties & BITS[: settings.agents, None, None] != 0) & self.alive.T[:, :, None]
        experience = formed.experience.astype(np.uint16)
        theirs = tied[:, None] * experience.transpose(2, 0, 1)[..., None]
        self.skill = society.skill(
            settings, formed.experience + settings.sharing * theirs.sum(0, dtype=np.uint16)
        )
        numbers = np.arange(settings.agents, dtype=np.uint16)
        # The low five bits hold the neighbour's number, so one maximum finds both.
        best = (theirs << 5 | numbers[:, None, None, None]).max(0)
        self.onward: Rows = np.where(best >> 5 > experience, best & 31, numbers).astype(np.intp)

    def delivery(self, settings: Settings) -> Floats:
        """Each society's chance of success, summed over every subject and first agent, in millionths."""
        chance, stays = self.skill, self.onward == np.arange(settings.agents)
        places = self.onward + np.arange(0, chance.size, settings.agents).reshape(len(SUBJECTS), -1, 1)
        for _ in range(settings.hops):
            chance = np.where(stays, self.skill, (1 - settings.hop_loss) * chance.ravel()[places])
        total: Floats = np.rint(chance * self.alive * MILLION).sum((0, 2))
        return total


def _narrate(batch: Batch, formed: Society) -> None:
    words = f"{formed.settings.agents} agents have made this network. Step on to watch it form from a ring."
    batch.step(batch.everyone, words, ("", ""))
    for each in formed.choices:
        batch.step(
            batch.everyone,
            f"Agent {each.chooser + 1} loses its tie to {each.old + 1} and picks {each.new + 1}, who has "
            f"{each.friends or 'none'} of its friends and {formed.accuracy[0, each.new]:.0%} accuracy.",
            (str(each.chooser), str(each.new)),
        )


def _carry_job(settings: Settings, batch: Batch, routes: Routes) -> None:
    everyone, member = batch.everyone, agent(settings, "agent", settings.prompt_tokens)
    subject = batch.draws.integers(everyone, 0, len(SUBJECTS) - 1, "job")
    holder = (batch.draws.grid(settings.agents, "arrival") + routes.alive).argmax(1)
    batch.step(
        everyone, f"A job in {SUBJECTS[subject[0]]} arrives at agent {holder[0] + 1}.", (str(holder[0]),) * 2
    )
    for hop in range(settings.hops):
        onward = routes.onward[subject, everyone, holder]
        moving, words = (
            np.flatnonzero(onward != holder),
            f"Agent {holder[0] + 1} passes it to {onward[0] + 1}, who knows more.",
        )
        batch.call(
            member,
            moving,
            words,
            (str(holder[0]), str(onward[0])),
            writes=settings.handoff_tokens,
            coordinates=True,
        )
        batch.fail(batch.some(moving, settings.hop_loss, "hop", hop), SPOILED, "It is garbled on the way.")
        holder = onward
    own, best = (
        routes.skill[subject, everyone, holder],
        (routes.skill[subject, everyone] * routes.alive).max(1),
    )
    words = f"Agent {holder[0] + 1} tries it, with a skill of {own[0]:.0%}."
    batch.call(member, everyone, words, (str(holder[0]),) * 2, writes=settings.solution_tokens)
    luck = batch.draws.uniform(everyone, "solve")
    batch.fail(np.flatnonzero(luck >= best), TOO_HARD, "It fails, as any of them would have.")
    solvable = np.flatnonzero((own <= luck) & (luck < best))
    batch.fail(solvable, NO_EXPERT, "It fails, where the best of them would not have.")


def play(settings: Settings, batch: Batch) -> dict[str, Any]:
    formed = Society(settings, batch.draws)
    routes = Routes(settings, formed)
    _narrate(batch, formed)
    _carry_job(settings, batch, routes)
    if batch.recording:
        return {}
    degrees = graphs.degrees(formed.ties)
    distance, pairs = graphs.distances(formed.ties)
    clustering, of_ring = graphs.clustering(formed.ties).sum(1), graphs.ring_clustering(formed.ties).sum(1)
    return {
        "agents": settings.agents,
        "new_ties": formed.new_ties,
        "closed_triangles": formed.closed,
        "clustering_millionths": clustering,
        "clustering_ring_millionths": of_ring,
        "clustering_new_millionths": clustering - of_ring,
        "distance": distance,
        "connected_pairs": pairs,
        "hubs": (degrees >= HUB_TIES).sum(1),
        "most_ties": degrees.max(1),
        "main_practice": formed.practice.max(0).sum(1),
        "practice": settings.agents * settings.rounds,
        "delivery_millionths": routes.delivery(settings),
        "arrivals": len(SUBJECTS) * routes.alive.sum(1),
    }
