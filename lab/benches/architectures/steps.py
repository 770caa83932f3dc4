"""A subtask's steps: in each, an agent picks a tool and runs it, and tries again if it was the wrong one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lab.benches.architectures.agents import Member
from lab.benches.architectures.causes import FATAL_TOOL, OUT_OF_STEPS
from lab.benches.architectures.context import Context
from lab.benches.architectures.story import Story
from lab.benches.architectures.tasks import Tasks
from lab.core.engine.batch import Line
from lab.core.engine.calls import Amount, Call, at
from lab.core.engine.draws import ONE, Bits, Floats, Mask, Rows

# A tool choice's address is its step in the high half of one number and its attempt in the low half.
STEP_SHIFT = np.array(32, dtype=np.uint64)
ATTEMPT_BITS = np.array(2**32 - 1, dtype=np.uint64)
LOOKS_AGAIN = "extra work: with only a summary, it looks again at what others have seen."
SHORTEST_STRIDE = 6  # steps: fewer are quicker one by one
MOST_AHEAD = 16_384  # steps of all tasks together, in one stride


class Steps:
    def __init__(
        self, tasks: Tasks, story: Story, agent: Member, context: Context, subtask: int, held: Amount
    ) -> None:
        """The agent chooses among so many `held` tools."""
        self.tasks, self.story, self.agent, self.context, self.subtask = tasks, story, agent, context, subtask
        self.settings = settings = tasks.settings
        self.tool_time = round(settings.tool_seconds * 1e9)
        output, scripted = settings.output_tokens, agent.traits.code_mode
        self._choice = Call(agent, "tool", output, tool_nanoseconds=self.tool_time)
        self._along = Call(agent, "tool", output, tool_nanoseconds=self.tool_time * scripted, joins=True)
        self._along_result = 0 if scripted else agent.result_tokens  # a script's results stay inside it
        lifetime, longest = tasks.lifetime(agent) * 1e9, settings.script_steps if scripted else 1
        self._expires = 0 < lifetime < longest * self.tool_time  # the cache can, while tools run
        self._script_time = np.zeros(len(tasks.everyone) * self._expires)  # of each task's last script
        self._penalty = settings.context_penalty / 100_000
        crowding = settings.accuracy_slope * np.log(np.maximum(held / settings.easy_tools, 1))
        self._least_error = 1 - settings.best_accuracy + crowding + self._penalty * agent.prefix_tokens

    def take(self, rows: Rows, counts: NDArray[Any], needed: NDArray[Any] | None) -> Rows:
        """Retry each step until its tool is right or a wrong one is fatal. A replay is told the `needed`."""
        tasks, budget = self.tasks, self.settings.step_budget
        end: Bits = counts.astype(np.uint64) << STEP_SHIFT
        working, position, taken = rows, np.zeros(len(rows), dtype=np.uint64), 0
        one_by_one = tasks.recording or budget or self._expires or self.settings.most_steps <= SHORTEST_STRIDE
        accuracy = None  # of the last step, if a stride may follow it
        while True:
            going = (position < end).nonzero()[0]
            if going.size < working.size:
                working, position, end = working[going], position[going], end[going]
            if not working.size or 0 < budget == taken:
                break
            if accuracy is not None and not one_by_one:
                self._stride(working, position, end, accuracy)
                accuracy = None
                continue
            accuracy = self._step(working, self._joins(working, position) if taken else None, end)
            if needed is not None and position[0] >> STEP_SHIFT >= needed[0]:
                tasks.tally(
                    tasks.going(working), f"That is {LOOKS_AGAIN}", f"{{}} of its steps are {LOOKS_AGAIN}"
                )
            wrong = self._errs(working, position, accuracy).nonzero()[0]
            attempted = position[wrong]
            position |= ATTEMPT_BITS  # adding one now carries into the next step
            if wrong.size:
                position[wrong] = attempted
                end[wrong[self._fatal(working[wrong], attempted)]] = 0
            position += ONE
            taken += 1
        tasks.lose(working, OUT_OF_STEPS)
        return tasks.going(rows)

    def _step(self, rows: Rows, joins: Mask | None, end: Bits) -> Floats:
        """Make each task's next choice, and return the chance that it is right."""
        tasks = self.tasks
        calling, along = (
            (rows, rows[:0]) if joins is None else (rows[(~joins).nonzero()], rows[joins.nonzero()])
        )
        line = self._line() if calling.size else None
        choosing = tasks.shorten(self.agent, calling, self.context, line)
        accuracy = self._accuracy(rows, self.context.tokens[rows])
        if along.size:
            self._choose_along(along)
        if calling.size and self._choose(choosing, line).size < calling.size:
            refused = tasks.stopped[rows]  # a refused call chooses nothing
            end[refused], accuracy[refused] = 0, 1
        return accuracy

    def _accuracy(self, rows: Rows, history: Floats) -> Floats:
        error = history * self._penalty
        error += at(self._least_error, rows)
        if isinstance(proneness := self.tasks.proneness(self.agent, rows), np.ndarray) or proneness != 1:
            error *= proneness
        np.subtract(1.0, error, out=error)
        floor = self.settings.accuracy_floor
        return np.maximum(error, floor) if error.min() < floor else error

    def _errs(self, rows: Rows, position: Bits, accuracy: Floats) -> Mask:
        return self.tasks.draws.uniform(rows, "tool", self.subtask, position=position) >= accuracy

    def _fatal(self, rows: Rows, position: Bits) -> Mask:
        """These tasks have picked the wrong tool. Return which of them that ends."""
        tasks = self.tasks
        tasks.wrong_choices[rows] += 1.0
        tasks.say(rows, "It is the wrong tool.", slipped=True)
        fatal = tasks.draws.below(rows, self.settings.fatal_share, "fatal", self.subtask, position=position)
        tasks.lose(rows[fatal], FATAL_TOOL)
        if tasks.recording:
            tasks.say(rows[~fatal], "No harm is done, but it has to try again.")
        return fatal

    def _joins(self, rows: Rows, position: Bits) -> Mask | None:
        """Which of these steps, after a first, go along with the step before. None where no step can."""
        settings = self.settings
        if self.agent.traits.code_mode:
            joins: Mask = np.remainder(position >> STEP_SHIFT, np.uint64(settings.script_steps)) > 0
        elif settings.bundling:
            joins = self.tasks.traits.below(
                rows, settings.bundling, "bundle", self.subtask, position=position
            )
        else:
            return None
        return joins & (position & ATTEMPT_BITS < ONE)  # a retry has to see its error first

    def _stride(self, rows: Rows, position: Bits, end: Bits, accuracy: Floats) -> None:
        """Take each task's next steps at once, up to a wrong tool or a history that has no `room`.

        It looks about as far ahead as the last step's `accuracy` puts the next wrong tool.
        """
        tasks, context, column = self.tasks, self.context, rows[:, None]
        run = len(accuracy) / max(len(accuracy) - accuracy.sum(), 1e-9)
        reach = int(min(int((end - position).max()) >> 32, run, MOST_AHEAD / len(rows)))
        if reach < SHORTEST_STRIDE:
            return
        tokens, room = context.tokens[column], at(tasks.room(self._choice, context), column)
        if 2 * np.count_nonzero(tokens < room) < len(rows):
            return
        counts = np.arange(reach + 2)
        ahead = (position & ~ATTEMPT_BITS)[:, None] + (counts.astype(np.uint64) << STEP_SHIFT)
        ahead[:, 0] = position
        joins = self._joins(column, ahead)
        calling = np.ones(ahead.shape, dtype=np.bool_) if joins is None else ~joins
        along = self._along.written_tokens + self._along_result
        history = tokens + counts * float(along)
        if more := tasks.remembered(self._choice) + self.agent.result_tokens - along:
            history[:, 1:] += calling[:, :-1].cumsum(1) * float(more)
        stops = self._errs(column, ahead, self._accuracy(column, history))
        stops |= (history >= room) | (ahead >= end[:, None])
        stops[:, -1] = True
        steps = stops.argmax(1)
        calling &= counts < steps[:, None]
        calls, last = calling.sum(1, dtype=np.intp), (np.arange(len(rows)), steps)
        tasks.billing.add_several(self._choice, tasks.draws, rows, calls, history[calling], context)
        tasks.join(self._along, rows.repeat(joined := steps - calls))
        context.tokens[rows], position[:] = history[last], ahead[last]
        context.note_result(
            rows, calls * float(self.agent.result_tokens) + joined * float(self._along_result)
        )

    def _line(self) -> Line | None:
        scripted = self.agent.traits.code_mode
        words = "writes a script, which runs a tool." if scripted else "picks a tool and runs it."
        return self.story.works(self.agent.pool, words)

    def _choose(self, rows: Rows, line: Line | None) -> Rows:
        """Pick a tool and run it, in a call of its own."""
        rows = self.tasks.send(self._choice, rows, self.context, line, self.agent.result_tokens)
        self.context.note_result(rows, self.agent.result_tokens)
        if self._expires:
            self._script_time[rows] = self.tool_time
        return rows

    def _choose_along(self, rows: Rows) -> None:
        """A bundle's tools run side by side. A script's run in turn."""
        tasks, agent = self.tasks, self.agent
        tasks.join(self._along, rows)
        self.context.grow(rows, self._along.written_tokens + self._along_result)
        self.context.note_result(rows, self._along_result)
        if not agent.traits.code_mode:
            tasks.tally(
                rows, "It picks the next tool in the same call.", "It picks {} more tools in the same call."
            )
            return
        tasks.tally(rows, "Its script runs the next tool.", "Its script runs {} more tools.")
        if self._expires:
            self._script_time[rows] += self.tool_time
            tasks.expire(agent, rows[self._script_time[rows] > tasks.lifetime(agent) * 1e9], self.context)
