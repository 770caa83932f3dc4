"""Tools and instructions that an agent loads into its history when a subtask needs them."""

import numpy as np

from lab.benches.architectures import causes
from lab.benches.architectures.agents import Member
from lab.benches.architectures.context import Context
from lab.benches.architectures.story import Story
from lab.benches.architectures.tasks import Tasks
from lab.core.engine.calls import Amount, Call, at
from lab.core.engine.draws import Floats, Rows


class Loading:
    def __init__(self, tasks: Tasks, story: Story, agent: Member, context: Context, subtask: int) -> None:
        self.tasks, self.story, self.agent, self.context, self.subtask = tasks, story, agent, context, subtask
        self.settings = tasks.settings

    def _call(self, action: str, rows: Rows, words: str) -> Rows:
        tool_time = round(self.settings.tool_seconds * 1e9)
        call = Call(self.agent, action, self.settings.output_tokens, tool_nanoseconds=tool_time)
        return self.tasks.read(call, rows, self.context, self.story.works(self.agent.pool, words))

    def _count(self, counts: Floats, rows: Rows, more: Amount) -> Amount:
        """How many loads the history holds. One of several agents counts this subtask's alone."""
        if self.agent.pool.divided:
            return more
        counts[rows] += at(more, rows)
        return counts

    def skill(self, rows: Rows) -> Amount:
        """Load skills until one is the subtask's. Return how many tools the agent then chooses among."""
        tasks, settings, agent, skilled = self.tasks, self.settings, self.agent, self.context.loads.skilled
        looking = rows = rows[skilled[rows] <= self.subtask]  # a searcher or a retry may find it there
        skilled[rows] = self.subtask + 1
        definitions = 0 if agent.traits.tool_search else agent.domain_tools * settings.definition_tokens
        size = np.rint(definitions) + settings.domain_prompt_tokens
        for attempt in range(settings.skill_tries):
            looking = self._call("skill", looking, "loads a skill.")
            self.context.load(looking, at(size, looking))
            looking = tasks.errs(agent, looking, 1 - settings.skill_accuracy, "skill", self.subtask, attempt)
            tasks.say(looking, "It is another domain's.", slipped=True)
        tasks.lose(looking, causes.TOOL_NOT_FOUND)
        return np.minimum(
            agent.catalog, agent.domain_tools * self._count(self.context.loads.skills, rows, 1.0)
        )

    def shortlists(self, rows: Rows, steps: Floats) -> Amount:
        """Search until the history has every tool that the steps need. Return the tools to choose among."""
        settings, agent, rounds = self.settings, self.agent, np.ones_like(steps)
        if settings.new_tool_share:
            different = 1 + np.rint(settings.new_tool_share * (steps - 1))
            needed = np.minimum(different, np.ceil(agent.domain_tools - 1e-9))
            rounds = np.ceil(needed / settings.shortlist) * (steps > 0)
        for number in range(int(rounds[rows].max(initial=0))):
            self._search(self.tasks.going(rows[rounds[rows] > number]), number)
        loaded = self._count(self.context.loads.shortlists, rows, rounds)
        held: Amount = np.minimum(agent.catalog, settings.shortlist * loaded)
        if not settings.look_alikes:
            return held
        # A search returns the tools that are most alike, so some of the catalog's confusion comes with them.
        return held * (agent.catalog / np.maximum(held, 1e-9)) ** settings.look_alikes

    def _search(self, looking: Rows, number: int) -> None:
        """The cached prefix stays as it is."""
        tasks, settings, agent = self.tasks, self.settings, self.agent
        size = np.rint(np.minimum(agent.catalog, settings.shortlist) * settings.definition_tokens)
        miss = settings.search_miss * np.log2(np.maximum(agent.catalog / settings.shortlist, 1))
        for attempt in range(settings.search_tries):
            address = self.subtask, attempt, *[number] * bool(number)
            if not (settings.prefetch and number == attempt == 0):
                looking = self._call("search", looking, "searches the catalog for a shortlist of tools.")
            elif line := self.story.works(agent.pool, "is given a shortlist of tools by code."):
                tasks.step(looking, line.words, line.route)
            self.context.load(looking, at(size, looking))
            looking = tasks.errs(agent, looking, at(miss, looking), "search", *address)
            tasks.say(looking, "The shortlist misses the tool that it needs.", slipped=True)
            if settings.unnoticed_miss:
                unaware, looking = tasks.split(looking, settings.unnoticed_miss, "unnoticed", *address)
                tasks.lose(unaware, causes.UNNOTICED_MISS)
        tasks.lose(looking, causes.TOOL_NOT_FOUND)
