"""One agent doing one subtask: asking the user, and taking its steps."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.benches.architectures.agents import Member
from lab.benches.architectures.context import Context
from lab.benches.architectures.loading import Loading
from lab.benches.architectures.steps import Steps
from lab.benches.architectures.story import Story
from lab.benches.architectures.tasks import Tasks
from lab.core.engine import distributions
from lab.core.engine.calls import Amount, Call
from lab.core.engine.draws import Rows

Relay = Callable[[Rows, int], None]  # carries a turn between the user and an agent that cannot reach them


class Work:
    def __init__(
        self, tasks: Tasks, story: Story, agent: Member, context: Context, subtask: int, briefed: bool
    ) -> None:
        self.tasks, self.agent, self.context, self.subtask = tasks, agent, context, subtask
        self.settings, self.story, self.briefed = tasks.settings, story, briefed

    def do(self, rows: Rows, relay: Relay | None) -> Rows:
        tasks, settings, traits, held = self.tasks, self.settings, self.agent.traits, self.agent.catalog
        if settings.task_errors or settings.research:
            tasks.note_worker(self.agent, rows)
        if traits.skills or traits.tool_search:
            loading = Loading(tasks, self.story, self.agent, self.context, self.subtask)
            held = loading.skill(rows) if traits.skills else held
            if traits.tool_search:
                held = loading.shortlists(tasks.going(rows), self._steps(tasks.everyone))
            rows = tasks.going(rows)
        if not settings.user_turns or tasks.redo < 1:  # a partial retry has the user's replies already
            return self.take_steps(rows, held)
        chances = self.tasks.traits.uniform(self.tasks.everyone, "turns", self.subtask)
        turns = distributions.poisson(settings.user_turns).searchsorted(chances)
        rows = self.talk(rows, turns, 0, relay)  # half come before the steps, and half after
        return self.talk(self.take_steps(rows, held), turns, 1, relay)

    def _steps(self, rows: Rows, extra: bool = True) -> NDArray[Any]:
        settings = self.settings
        steps = self.tasks.traits.integers(
            rows, settings.fewest_steps, settings.most_steps, "steps", self.subtask
        )
        if (
            extra and self.briefed and settings.extra_work
        ):  # rounded up or down by chance, which keeps the mean
            steps = np.floor(
                steps
                + settings.extra_work * np.maximum(steps - 1, 0)
                + self.tasks.traits.uniform(rows, "extra", self.subtask)
            )
        return steps if self.tasks.redo == 1 else np.ceil(steps * self.tasks.redo - 1e-9)

    def talk(self, rows: Rows, turns: Rows, first: int, relay: Relay | None) -> Rows:
        """Take every other turn with the user, from the `first`."""
        tasks, settings = self.tasks, self.settings
        call = Call(self.agent, "ask", settings.answer_tokens)
        for turn in range(first, int(turns.max()), 2):
            asking = tasks.going(rows[turns[rows] > turn])
            asking = tasks.read(call, asking, self.context, self.story.asks(self.agent.pool))
            self.context.grow(asking, settings.user_tokens)
            if relay:
                relay(asking, turn)
            else:
                tasks.replies.note(asking, tasks.clock())
            tasks.await_user(self.agent, asking, self.context, self.subtask, turn)
        return tasks.going(rows)

    def take_steps(self, rows: Rows, held: Amount) -> Rows:
        return Steps(self.tasks, self.story, self.agent, self.context, self.subtask, held).take(
            rows, self._steps(rows), self._steps(rows, extra=False) if self.tasks.recording else None
        )
