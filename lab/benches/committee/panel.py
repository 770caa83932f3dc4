"""The first round: who votes, on what budget, and how they err together. Arrays are by decision and seat."""

import math

import numpy as np

from lab.benches.committee import selection
from lab.benches.committee.settings import LENSES, WITH_LENSES, Settings
from lab.core.engine.draws import Draws, Floats, Mask

NAMES = list(LENSES)


class Panel:
    def __init__(self, settings: Settings, draws: Draws) -> None:
        self.settings, self.draws = settings, draws
        self.alone, self.lensed = settings.condition == "single", settings.condition in WITH_LENSES
        self.hard = draws.grid(1, "hard") < settings.hard_share
        if self.lensed:
            self.members = selection.seat(settings, draws)
        else:
            self.members = np.tile(
                np.arange(1 if self.alone else settings.voters, dtype=np.intp), (len(draws), 1)
            )
        self.seats = self.members.shape[1]
        self.present = self.members != (
            NAMES.index(settings.without) if self.lensed and settings.without in NAMES else -1
        )
        self.distinct = self.lensed and settings.roles
        self.sources = (
            selection.SOURCE_TOKENS[self.members] if self.distinct else np.zeros(self.members.shape)
        )
        self.correlation = settings.correlation * (settings.lens_overlap if self.distinct else 1)
        self.shared = not (settings.independent or self.alone)
        self.thinking_tokens = self._thinking_tokens()
        self.attention = (
            self.thinking_tokens / (self.thinking_tokens + settings.half_tokens)
            if self.thinking_tokens > 0
            else 0
        )
        self.chances = self._chances()
        self.independently_right = self._independently_right()
        self.right = self.independently_right
        if self.shared:
            opener = np.take_along_axis(self.right, self.present.argmax(1)[:, None], 1)
            self.right = np.where(self._own("anchor") < settings.anchoring, opener, self.right)
        self.supported = self._own("support") < np.where(
            self.right, settings.right_support, settings.wrong_support
        )

    def _thinking_tokens(self) -> int:
        """What each branch may write, once everything else that the budget covers is set aside."""
        settings = self.settings
        verdict = settings.brief_tokens + settings.claim_tokens
        aside = verdict + settings.claim_tokens  # verification
        aside += verdict * (settings.entry and not self.alone)
        aside += (verdict + self.seats * settings.claim_tokens) * self.lensed  # synthesis
        branches = self.seats + (self.lensed and settings.follow_up)
        reading = verdict + self.distinct * int(selection.SOURCE_TOKENS.max())
        return int((settings.budget - aside) // branches - reading)

    def _own(self, stream: str) -> Floats:
        """A draw for each seat, addressed by its member, who then has the same luck on any committee."""
        return np.take_along_axis(self.draws.grid(max(self.seats, len(NAMES)), stream), self.members, 1)

    def _chances(self) -> Floats:
        settings, when_hard = self.settings, np.full(self.members.shape, self.settings.hard_accuracy)
        if self.distinct:
            looks = selection.LOOKS_AT[self.members, selection.aspects(self.draws, settings.shifted)[:, None]]
            when_hard = np.where(looks, settings.lens_accuracy, settings.blinkered_accuracy)
        return np.where(self.hard, when_hard, settings.easy_accuracy) * float(self.attention)

    def _independently_right(self) -> Mask:
        """Two voters both take the common draw with a chance equal to the correlation."""
        follows = (self._own("follow") < math.sqrt(self.correlation)) | self.alone
        return np.less(np.where(follows, self.draws.grid(1, "common"), self._own("vote")), self.chances)

    def name(self, seat: int) -> str:
        """A seat's name in the batch's first decision, which is the one that a replay has."""
        if self.lensed:
            return f"The {NAMES[self.members[0, seat]]}"
        return "The one path" if self.alone else f"Sample {seat + 1}"

    @property
    def effective_voters(self) -> Floats:
        """The paper's formula, on the mean correlation of a pair. Repeating the first answer raises that."""
        count: Floats = self.present.sum(1, dtype=np.float64)
        repeats, others = self.settings.anchoring * self.shared, np.maximum(count - 1, 0)
        alike = repeats * (2 + np.maximum(others - 1, 0) * repeats) / np.maximum(count, 1)
        worth: Floats = count / (1 + others * (alike + (1 - alike) * self.correlation))
        return worth
