"""One agent doing one subtask: asking the user, and taking its steps."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.benches.architectures.agents import Member
from lab.benches.architectures.causes import FATAL_TOOL, OUT_OF_STEPS
from lab.benches.architectures.context import Context
from lab.benches.architectures.loading import Loading
from lab.benches.architectures.story import Story
from lab.benches.architectures.tasks import ONE, Tasks
from lab.core.engine import distributions
from lab.core.engine.batch import Line
from lab.core.engine.calls import Amount, Call, add_at, at
from lab.core.engine.draws import Bits, Mask, Rows

# A tool choice's address is its step in the high half of one number and its attempt in the low half.
STEP_SHIFT = np.array(32, dtype=np.uint64)
ATTEMPT_BITS = np.array(2**32 - 1, dtype=np.uint64)
LOOKS_AGAIN = "extra work: with only a summary, it looks again at what others have seen."
Relay = Callable[[Rows, int], None]  # carries a turn between the user and an agent that cannot reach them


class Work:
    def __init__(
        self, tasks: Tasks, story: Story, agent: Member, context: Context, subtask: int, briefed: bool
    ) -> None:
        self.tasks, self.agent, self.context, self.subtask = tasks, agent, context, subtask
        self.settings, self.story, self.briefed = tasks.settings, story, briefed
        self.tool_time = round(self.settings.tool_seconds * 1e9)
        output, scripted = self.settings.output_tokens, agent.traits.code_mode
        self._choice = Call(agent, "tool", output, tool_nanoseconds=self.tool_time)
        self._along = Call(agent, "tool", output, tool_nanoseconds=self.tool_time * scripted, joins=True)
        self._script_time = np.zeros(len(tasks.everyone))  # how long each task's last script has run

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
        """Retry each step until its tool is right or a wrong one is fatal."""
        tasks, settings, subtask = self.tasks, self.settings, self.subtask
        penalty = settings.context_penalty / 100_000
        crowding = settings.accuracy_slope * np.log(np.maximum(held / settings.easy_tools, 1))
        least_error = 1 - settings.best_accuracy + crowding + penalty * self.agent.prefix_tokens
        end: Bits = self._steps(rows).astype(np.uint64) << STEP_SHIFT
        needed = self._steps(rows, extra=False) if tasks.recording else None
        working, position, taken = rows, np.zeros_like(end), 0
        while True:
            going = (position < end).nonzero()[0]
            if going.size < working.size:
                working, position, end = working[going], position[going], end[going]
            if not working.size or 0 < settings.step_budget == taken:
                break
            calling, along = self._parted(working, position) if taken else (working, working[:0])
            line = self._line() if calling.size else None
            choosing = tasks.shorten(self.agent, calling, self.context, line)
            error = self.context.tokens[working]
            error *= penalty
            error += at(least_error, working)
            if isinstance(proneness := tasks.proneness(self.agent, working), np.ndarray) or proneness != 1:
                error *= proneness
            accuracy = np.maximum(1.0 - error, settings.accuracy_floor)
            if along.size:
                self._choose_along(along)
            if calling.size and self._choose(choosing, line).size < calling.size:
                refused = tasks.stopped[working]  # a refused call chooses nothing
                end[refused], accuracy[refused] = 0, 1
            if needed is not None and position[0] >> STEP_SHIFT >= needed[0]:
                tasks.tally(
                    tasks.going(working), f"That is {LOOKS_AGAIN}", f"{{}} of its steps are {LOOKS_AGAIN}"
                )
            luck = tasks.draws.uniform(working, "tool", subtask, position=position)
            wrong = (luck >= accuracy).nonzero()[0]
            attempted = position[wrong]
            position |= ATTEMPT_BITS  # adding one now carries into the next step
            if wrong.size:
                position[wrong] = attempted
                end[wrong[self._err(working[wrong], attempted)]] = 0
            position += ONE
            taken += 1
        tasks.lose(working, OUT_OF_STEPS)
        return tasks.going(rows)

    def _err(self, rows: Rows, position: Bits) -> Mask:
        """These tasks have picked the wrong tool. Return for which of them that is fatal."""
        tasks = self.tasks
        add_at(tasks.wrong_choices, rows, 1.0)
        tasks.say(rows, "It is the wrong tool.", slipped=True)
        fatal = tasks.draws.below(rows, self.settings.fatal_share, "fatal", self.subtask, position=position)
        tasks.lose(rows[fatal], FATAL_TOOL)
        if tasks.recording:
            tasks.say(rows[~fatal], "No harm is done, but it has to try again.")
        return fatal

    def _parted(self, rows: Rows, position: Bits) -> tuple[Rows, Rows]:
        """After a first step: the tasks whose next takes a call, and those where it joins the last."""
        settings = self.settings
        if self.agent.traits.code_mode:
            joins: Mask = np.remainder(position >> STEP_SHIFT, np.uint64(settings.script_steps)) > 0
        elif settings.bundling:
            joins = self.tasks.traits.below(
                rows, settings.bundling, "bundle", self.subtask, position=position
            )
        else:
            return rows, rows[:0]
        joins &= position & ATTEMPT_BITS < ONE  # a retry has to see its error first
        return rows[(~joins).nonzero()], rows[joins.nonzero()]

    def _line(self) -> Line | None:
        scripted = self.agent.traits.code_mode
        words = "writes a script, which runs a tool." if scripted else "picks a tool and runs it."
        return self.story.works(self.agent.pool, words)

    def _choose(self, rows: Rows, line: Line | None) -> Rows:
        """Pick a tool and run it, in a call of its own."""
        rows = self.tasks.send(self._choice, rows, self.context, line, self.agent.result_tokens)
        self.context.note_result(rows, self.agent.result_tokens)
        if self.agent.traits.code_mode:
            self._script_time[rows] = self.tool_time
        return rows

    def _choose_along(self, rows: Rows) -> None:
        """A bundle's tools run side by side. A script's run in turn, and their results stay inside it."""
        tasks, agent = self.tasks, self.agent
        tasks.join(self._along, rows)
        result = 0 if agent.traits.code_mode else agent.result_tokens
        self.context.grow(rows, self._along.written_tokens + result)
        self.context.note_result(rows, result)
        if not agent.traits.code_mode:
            tasks.tally(
                rows, "It picks the next tool in the same call.", "It picks {} more tools in the same call."
            )
            return
        tasks.tally(rows, "Its script runs the next tool.", "Its script runs {} more tools.")
        if lifetime := tasks.lifetime(agent):
            self._script_time[rows] += self.tool_time
            tasks.expire(agent, rows[self._script_time[rows] > lifetime * 1e9], self.context)
