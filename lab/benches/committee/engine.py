"""One decision, from the entry condition to one of four exits."""

from typing import Any

import numpy as np

from lab.benches.committee.panel import Panel
from lab.benches.committee.settings import Settings
from lab.core.engine.batch import Batch
from lab.core.engine.draws import Mask, Rows
from lab.core.engine.outcomes import Cause
from lab.core.engine.small_model import agent

SHARED_MISTAKE = Cause(
    1, "shared_mistake", "Nobody saw it", "A wrong decision that no voter objected to.", False
)
OVERRULED = Cause(2, "overruled", "Right voice lost", "A wrong decision, though a voter had it right.", False)
EVIDENCE_REQUESTED = Cause(
    3, "evidence_requested", "Evidence requested", "It ends by naming what it needs.", True
)
UNCERTAIN = Cause(4, "uncertain", "Bounded uncertainty", "Even the follow-up could not settle it.", True)
STOPPED = Cause(
    5, "stopped", "Stopped", "Verification refused it, or the budget could not cover a start.", True
)
CAUSES = SHARED_MISTAKE, OVERRULED, EVIDENCE_REQUESTED, UNCERTAIN, STOPPED
BILLION = 1e9


class Meeting:
    def __init__(self, settings: Settings, batch: Batch, panel: Panel) -> None:
        self.settings, self.batch, self.panel = settings, batch, panel
        self.model = agent(settings, "model", settings.brief_tokens)
        self.voting = panel.present.copy()  # the seats that vote on each decision

    def coordinate(self, rows: Rows, words: str, route: tuple[str, str], claims: Any = 0.0) -> None:
        tokens = self.settings.claim_tokens
        self.batch.call(
            self.model, rows, words, route, reads=claims * tokens, writes=tokens, coordinates=True
        )

    def admit(self) -> Mask:
        """The decisions that the whole committee meets on."""
        batch, panel = self.batch, self.panel
        if panel.alone or not self.settings.entry:
            return np.ones(len(batch.everyone), dtype=np.bool_)
        admitted: Mask = panel.hard[:, 0] == batch.happens(self.settings.entry_accuracy, "entry")
        verdict = "worth a committee" if admitted[0] else "easy enough for one voter"
        self.coordinate(batch.everyone, f"The entry check finds it {verdict}.", ("brief", "brief"))
        self.voting &= admitted[:, None] | (self.voting.cumsum(1) == 1)
        return admitted

    def vote(self, seat: int) -> None:
        batch, panel = self.batch, self.panel
        rows = np.flatnonzero(self.voting[:, seat])
        swayed = ", after reading the first answer" * bool(
            panel.right[0, seat] != panel.independently_right[0, seat]
        )
        words = f"{panel.name(seat)} gets it {'right' if panel.right[0, seat] else 'wrong'}{swayed}, "
        words += "with evidence." if panel.supported[0, seat] else "with no evidence."
        reads = panel.sources[:, seat] + self.settings.claim_tokens * (panel.shared and seat > 0)
        batch.call(
            self.model, rows, words, ("brief", f"seat-{seat}"), reads=reads, writes=panel.thinking_tokens
        )
        batch.say(batch.where(rows, ~panel.right[:, seat]), "", slipped=True)

    def first_round(self) -> None:
        opening = int(self.panel.shared)
        if opening:
            self.vote(0)
        for branch in self.batch.branches(self.panel.seats - opening):
            self.vote(branch + opening)

    @property
    def margin(self) -> Rows:
        """Right votes less wrong ones."""
        lead: Rows = 2 * (self.panel.right & self.voting).sum(1) - self.voting.sum(1)
        return lead

    def majority(self) -> Mask:
        lead = self.margin
        won: Mask = (lead > 0) | (lead == 0) & self.voting.any(1) & self.batch.happens(0.5, "tie")
        return won

    def narrate_tie(self) -> None:
        """Say that a coin settles a tied vote."""
        half = self.voting[0].sum() // 2
        words = f"The vote is tied, {half} to {half}, so a coin decides."
        self.batch.step(
            np.flatnonzero((self.margin == 0) & self.voting.any(1)), words, ("synthesis", "synthesis")
        )

    def synthesise(self, admitted: Mask, decision: Mask) -> Mask:
        """Weigh a split by its evidence. What that cannot settle is a gap."""
        batch, settings, panel = self.batch, self.settings, self.panel
        rows, votes = np.flatnonzero(admitted), self.voting.sum(1, dtype=np.float64)
        self.coordinate(rows, "The synthesis compares the claims.", ("seat-0", "synthesis"), votes)
        ayes, noes = panel.right & self.voting, ~panel.right & self.voting
        split = admitted & ayes.any(1) & noes.any(1)
        if not settings.dissent:
            batch.say(np.flatnonzero(split & (self.margin != 0)), "It drops the minority's.")
            self.narrate_tie()
            return decision
        if not settings.provenance:
            batch.say(np.flatnonzero(split), "With no evidence to go by, it takes the most fluent.")
            return np.where(split, batch.happens(ayes.sum(1) / np.maximum(votes, 1), "fluent"), decision)
        backed, rival = (ayes & panel.supported).any(1), (noes & panel.supported).any(1)
        gaps = np.flatnonzero(split & (backed == rival))
        batch.say(np.flatnonzero(split & (backed != rival)), "Only one side has evidence, and it wins.")
        if settings.follow_up:
            words = "The evidence does not settle it, so one follow-up looks into the gap."
            batch.call(
                self.model,
                gaps,
                words,
                ("synthesis", "follow-up"),
                reads=settings.claim_tokens,
                writes=panel.thinking_tokens,
            )
            skill = (settings.lens_accuracy if panel.distinct else settings.hard_accuracy) * panel.attention
            self.abstain(
                batch.where(gaps, ~batch.happens(skill, "follow up")), UNCERTAIN, "It returns both views."
            )
        else:
            self.abstain(gaps, EVIDENCE_REQUESTED, "It asks for the evidence that would settle it.")
        return np.where(split, backed | ~rival, decision)

    def abstain(self, rows: Rows, cause: Cause, words: str) -> None:
        self.batch.step(rows, "No decision is made.", ("synthesis", cause.name))
        self.batch.fail(rows, cause, words)

    def verify(self, decision: Mask) -> None:
        batch = self.batch
        rows = batch.sound(batch.everyone)
        self.coordinate(rows, "A last call verifies the decision.", ("synthesis", "verification"), 1.0)
        caught = batch.some(batch.where(rows, ~decision), self.settings.catch, "verify")
        self.abstain(caught, STOPPED, "Verification finds it wrong.")
        batch.step(rows := batch.sound(rows), "The decision is accepted.", ("verification", "accepted"))
        wrong = batch.where(rows, ~decision)
        batch.fail(
            batch.where(wrong, (self.panel.right & self.voting).any(1)),
            OVERRULED,
            "It is wrong, and a voter said so.",
        )
        batch.fail(batch.sound(wrong), SHARED_MISTAKE, "It is wrong, and nobody objected.")


def play(settings: Settings, batch: Batch) -> dict[str, Any]:
    panel = Panel(settings, batch.draws)
    meeting = Meeting(settings, batch, panel)
    majority = decision = np.zeros(len(batch.everyone), dtype=np.bool_)
    if panel.thinking_tokens <= 0:
        meeting.voting[:] = False
        meeting.abstain(batch.everyone, STOPPED, "The budget does not cover so many branches.")
    else:
        admitted = meeting.admit()
        meeting.first_round()
        majority = decision = meeting.majority()
        if panel.lensed:
            decision = meeting.synthesise(admitted, majority)
        else:
            meeting.narrate_tie()
        meeting.verify(decision)
    abstained = batch.stopped
    heard, votes = meeting.voting, meeting.voting.sum(1)
    behind = heard & (panel.right == decision[:, None]) & ~abstained[:, None]
    errors, surprises = (heard & ~panel.right).sum(1), np.rint((panel.right - panel.chances) * 1000) * heard
    vetted = panel.lensed and settings.provenance  # an unsupported claim is then dropped, if another will do
    return {
        "accepted": ~abstained,
        "abstained": abstained,
        "justified": abstained & ~(majority & (batch.cause != STOPPED.code)) & (votes > 0),
        "hard": panel.hard[:, 0],
        "missed": panel.hard[:, 0] & ~abstained & ~decision,
        "unsupported": (behind & ~panel.supported).sum(1) * ~(vetted & (behind & panel.supported).any(1)),
        "right_votes": votes - errors,
        "errors_shared": errors * (errors - 1),
        "errors_paired": errors * (votes - 1),
        "effective_billionths": np.rint(panel.effective_voters * BILLION),
        "variance_alone": votes * (surprises**2).sum(1),
        "variance_together": surprises.sum(1) ** 2,
    }
