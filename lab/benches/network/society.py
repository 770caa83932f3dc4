"""The article's experiment: identical agents specialise, then mend broken ties by what they can see."""

from typing import NamedTuple

import numpy as np

from lab.benches.network import graphs
from lab.benches.network.graphs import BITS
from lab.benches.network.settings import SUBJECTS, Settings
from lab.core.engine.draws import Draws, Floats, Rows

BEST_SKILL = 0.95


class Choice(NamedTuple):
    """One tie of the first society, chosen anew."""

    chooser: int
    old: int
    new: int
    friends: int


def skill(settings: Settings, experience: Floats) -> Floats:
    return np.minimum(settings.novice_skill + settings.learning * experience, BEST_SKILL)


def _pick(weights: Floats, luck: Floats) -> Rows:
    """An index along the first axis, in proportion to its weight."""
    running = weights.cumsum(0)
    chosen: Rows = (running <= luck * running[-1]).sum(0, dtype=np.intp)
    return chosen


def _standardised(features: Floats, candidates: Floats) -> Floats:
    """Each feature's scores among a society's candidates, who are marked by ones."""
    count = candidates.sum(-1, keepdims=True)
    centred = (features - (features * candidates).sum(-1, keepdims=True) / count) * candidates
    spread = np.sqrt((centred * centred).sum(-1, keepdims=True) / count)
    scores: Floats = centred / np.maximum(spread, 1e-6)
    return scores


class Society:
    """One for each row of the draws. Practice and experience are by subject, society and agent."""

    def __init__(self, settings: Settings, draws: Draws) -> None:
        self.settings, self.draws = settings, draws
        self.practice, self.experience = np.zeros((2, len(SUBJECTS), len(draws), settings.agents))
        for number in range(settings.rounds):
            self._practise(number)
        self.accuracy = self.experience.sum(0) / settings.rounds
        self._profiles = self.practice / np.sqrt((self.practice**2).sum(0))
        self.ties = graphs.ring(len(draws), settings.agents)
        self.choices: list[Choice] = []
        self.closed = np.zeros(len(draws))  # new ties to a friend of a friend
        ring = np.array(graphs.ring_ties(settings.agents), np.intp)
        broken, luck = (
            draws.grid(len(ring), "break") < settings.broken_share,
            draws.grid(len(ring), "partner"),
        )
        # Every society mends its first broken tie, then its second, and so on.
        self.new_ties, in_order = broken.sum(1), (~broken).argsort(axis=1, kind="stable")
        for turn in range(self.new_ties.max()):
            rows = np.flatnonzero(self.new_ties > turn)
            ties = in_order[rows, turn]
            self._rewire(rows, ring[ties, 0], ring[ties, 1], luck[rows, ties])

    def _practise(self, number: int) -> None:
        settings, agents = self.settings, self.settings.agents
        subject = _pick(
            1 + settings.reinforcement * self.practice, self.draws.grid(agents, "subject", number)
        )
        picked = subject == np.arange(len(SUBJECTS))[:, None, None]
        self.practice += picked
        self.experience += picked & (
            self.draws.grid(agents, "practise", number) < skill(settings, self.experience)
        )

    def similarity(self, rows: Rows, choosers: Rows | int) -> Floats:
        """The cosine between the chooser's speciality and each agent's."""
        cosines: Floats = (self._profiles[:, rows] * self._profiles[:, rows, choosers, None]).sum(0)
        return cosines

    def _rewire(self, rows: Rows, choosers: Rows, old: Rows, luck: Floats) -> None:
        settings, ties = self.settings, self.ties
        own, chooser_bits, old_bits = ties[rows, choosers], BITS[choosers], BITS[old]
        strangers = ~(own | chooser_bits) & (1 << settings.agents) - 1
        # One who knows everyone keeps the tie.
        candidates = graphs.unpack(np.where(strangers, strangers, old_bits), settings.agents).astype(float)
        own &= ~old_bits
        ties[rows, old] &= ~chooser_bits
        ties[rows, choosers] = own
        friends = graphs.degrees(ties[rows] & own[:, None])
        weights = candidates
        if settings.visible == "social":
            weights = np.exp(settings.social_friends * _standardised(friends, candidates)) * candidates
        elif settings.visible == "task":
            features = np.array([friends, self.accuracy[rows], self.similarity(rows, choosers)])
            known, accurate, alike = _standardised(features, candidates)
            pull = settings.task_friends * known + settings.task_accuracy * accurate
            weights = np.exp(pull + settings.task_similarity * alike) * candidates
        new = _pick(weights.T, luck)
        ties[rows, choosers] = own | BITS[new]
        ties[rows, new] |= chooser_bits
        shared = friends[np.arange(len(rows)), new]
        self.closed[rows] += shared > 0
        if not rows[0]:
            self.choices.append(Choice(int(choosers[0]), int(old[0]), int(new[0]), int(shared[0])))
