"""A user's request: through one agent, or a coordinator, its helpers side by side, and a platform agent."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from lab.benches.team import common
from lab.benches.team.common import lane
from lab.benches.team.settings import DUTIES, Settings
from lab.core.engine import distributions
from lab.core.engine.accounts import Factor
from lab.core.engine.batch import Batch
from lab.core.engine.calls import Amount
from lab.core.engine.draws import Draws, Floats, Rows
from lab.core.engine.itemising import QUEUE
from lab.core.engine.small_model import agent

INDEXES = ["memory", "knowledge"]  # the duties that query one
EARLIER_QUERIES = 256  # that a query can find ahead of it
TASKS_AT_ONCE = 32  # whose gaps are drawn together: few enough to stay in the CPU's cache
COORDINATOR_TOKENS = 400
KNOWLEDGE_PROMINENCE = 4  # a prominent instruction is ignored so many times less often
LOOKUPS = Factor("lookups", "more time on index lookups", "less time on index lookups")
CLASSIFYING = Factor(
    "classifier", "more time in the fast path's classifier", "less time in the fast path's classifier"
)
WAITS = QUEUE, LOOKUPS, CLASSIFYING


def queue_waits(draws: Draws, streams: list[str], arrivals: float, limit: float, patience: float) -> Floats:
    """Seconds of backlog that a query finds, for each stream and task."""
    if not arrivals:
        return np.zeros((len(streams), len(draws)))
    lengths = distributions.weibull(1) / arrivals
    gaps = np.empty((EARLIER_QUERIES, len(streams), len(draws)))
    for index, stream in enumerate(streams):
        for start in range(0, len(draws), TASKS_AT_ONCE):
            rows = slice(start, start + TASKS_AT_ONCE)
            picks = draws[rows].grid(EARLIER_QUERIES, stream) * len(lengths)
            gaps[:, index, rows] = lengths[picks.astype(np.intp)].T
    if len(draws) == 1:  # for a replay, plain floats are far quicker than arrays of one
        return np.array([[_backlog(each, limit, patience)] for each in gaps[..., 0].T.tolist()])
    return np.asarray(_backlog(gaps, limit, patience))


def _backlog(gaps: Iterable[Any], limit: float, patience: float) -> Amount:
    """Lindley's recursion, given the gaps between queries. One that gives up adds none."""
    backlog, service = 0.0, 1 / limit
    for gap in gaps:
        backlog += (backlog <= patience) * service - gap
        backlog *= backlog > 0
    return abs(backlog)  # never -0


class Chat:
    def __init__(self, settings: Settings, batch: Batch) -> None:
        self.settings, self.batch, self.team = settings, batch, settings.design == "team"
        self.trivial = batch.happens(settings.trivial_share, "trivial")
        self.helpers = INDEXES[: settings.agents - 2] if self.team else []
        self.kept = [duty for duty in INDEXES if duty not in self.helpers]
        prompt = sum(DUTIES[duty] for duty in ["platform", *self.kept]) + DUTIES["review"] * (not self.team)
        self.responder = agent(settings, "platform agent" if self.team else "agent", prompt)
        self.lane = lane("Platform" if self.team else "Agent")
        self.ignoring = common.ignoring(settings, prompt)
        self.history = settings.history_tokens * settings.load
        self.forgot = np.zeros_like(self.trivial)
        self.waited, self.queries = np.zeros((2, len(self.trivial)))
        streams = [f"queue {duty}" for duty in INDEXES]
        waits = queue_waits(batch.draws, streams, self.traffic, settings.rate_limit, settings.patience)
        self._waits = dict(zip(INDEXES, waits, strict=True))

    @property
    def traffic(self) -> float:
        """The queries a second that reach one index."""
        settings = self.settings
        right = settings.classifier_accuracy
        trivial, other = (settings.trivial_share, 1 - settings.trivial_share)
        if self.team and settings.fast_path:
            trivial, other = trivial * (1 - right), other * right
        # A memory agent looks every time, and one with other duties when it needs to and remembers to.
        memory = trivial + other if "memory" in self.helpers else other * (1 - self.ignoring)
        return settings.request_rate * (1 + memory) / (settings.domains if settings.index == "domain" else 1)

    def query(self, rows: Rows, duty: str) -> None:
        settings, batch = self.settings, self.batch
        refused = self._waits[duty] > settings.patience
        waits = np.minimum(self._waits[duty], settings.patience)
        self.waited[rows] += np.rint(waits[rows] * 1e9)
        self.queries[rows] += 1
        words = f"The {duty} query waits {waits[0]:.2f} s for the index."
        batch.step(
            rows, words, lane(f"Index: {duty}"), {QUEUE: waits, LOOKUPS: settings.query_seconds * ~refused}
        )
        batch.fail(batch.where(rows, refused), common.RATE_LIMITED, "It gives up.")

    def take_fast_path(self) -> Rows:
        """Answer the requests that the classifier calls trivial, and return the rest."""
        settings, batch = self.settings, self.batch
        fast = self.trivial == batch.happens(settings.classifier_accuracy, "classify")
        words = f"The classifier calls it {'trivial' if fast[0] else 'a job for the team'}."
        batch.step(batch.everyone, words, lane("Classifier"), {CLASSIFYING: settings.classifier_seconds})
        rows = np.flatnonzero(fast)
        batch.fail(batch.where(rows, ~self.trivial), common.MISJUDGED, "It needed the user's history.")
        self.query(rows, "knowledge")
        self.reply(batch.going(rows))
        return np.flatnonzero(~fast)

    def dispatch(self, rows: Rows) -> None:
        settings, batch = self.settings, self.batch
        coordinator, half = agent(settings, "coordinator", COORDINATOR_TOKENS), settings.message_tokens / 2
        batch.call(
            coordinator,
            rows,
            "The coordinator dispatches it.",
            lane("Coordinator"),
            writes=half,
            coordinates=True,
        )
        for branch in batch.branches(len(self.helpers)):
            duty = self.helpers[branch]
            self.query(rows, duty)
            found = batch.where(rows, self._waits[duty] <= settings.patience)
            words, writes = f"The {duty} agent passes on what it found.", common.handoff_tokens(settings)
            batch.call(
                agent(settings, duty, DUTIES[duty]),
                found,
                words,
                lane(duty.capitalize()),
                writes=writes,
                coordinates=True,
            )
            common.hand_over(
                settings, batch, batch.where(found, ~self.trivial) if duty == "memory" else found, duty
            )

    def look_up(self, rows: Rows) -> None:
        """The duties that the responder has kept, one after the other."""
        batch, writes = self.batch, self.settings.message_tokens / 2
        words = f"The {self.responder.role} decides what to look up."
        batch.call(self.responder, rows, words, self.lane, reads=self.history, writes=writes)
        needed = {"memory": batch.where(rows, ~self.trivial), "knowledge": rows}
        skips = {}
        for duty in self.kept:
            skips[duty] = batch.happens(
                self.ignoring / (1 if duty == "memory" else KNOWLEDGE_PROMINENCE), f"ignore {duty}"
            )
            batch.fail(
                skipping := batch.where(needed[duty], skips[duty]),
                common.IGNORED,
                f"It overlooks the {duty} lookup.",
            )
            self.forgot[skipping] |= duty == "memory"
        for duty in self.kept:
            self.query(batch.going(batch.where(needed[duty], ~skips[duty])), duty)

    def reply(self, rows: Rows) -> None:
        words, tokens = f"The {self.responder.role} replies.", self.settings.message_tokens
        self.batch.call(
            self.responder, rows, words, self.lane, reads=self.history + 2 * tokens, writes=tokens
        )

    def reply_from_memory(self, rows: Rows) -> None:
        """The reply relies on one earlier memory, which may be false. A reviewer checks the new one."""
        settings, batch = self.settings, self.batch
        remembering = batch.where(rows, ~self.trivial)
        caught = settings.memory_review * settings.review_catch * (1 if self.team else 1 - self.ignoring)
        for branch in batch.branches(2):
            if not branch:
                self.reply(rows)
                misled = batch.some(remembering, settings.bad_memories * (1 - caught), "memory")
                batch.fail(misled, common.BAD_MEMORY, "It repeats a false memory.")
            elif self.team and settings.memory_review:
                reviewer, words = (
                    agent(settings, "reviewer", DUTIES["review"]),
                    "The reviewer checks what is to be remembered.",
                )
                batch.call(
                    reviewer,
                    remembering,
                    words,
                    lane("Reviewer"),
                    writes=settings.message_tokens / 2,
                    coordinates=True,
                )


def play(settings: Settings, batch: Batch) -> dict[str, Any]:
    chat = Chat(settings, batch)
    rows = chat.take_fast_path() if chat.team and settings.fast_path else batch.everyone
    if chat.team:
        chat.dispatch(rows)
    if chat.kept:
        chat.look_up(batch.going(rows))
    chat.reply_from_memory(batch.going(rows))
    return {
        "trivial": chat.trivial,
        "minor_duties": ~chat.trivial,
        "ignored": chat.forgot,
        "queries": chat.queries,
        "index_wait_ns": chat.waited,
    }
