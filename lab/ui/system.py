"""What the “Your system” view shows. Each part is a queued job, and arrives when it is done."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property
from typing import Any

from lab.analysis.advice_map import mapping
from lab.analysis.search import searching
from lab.analysis.weighing import weighing
from lab.core.errors import InputError
from lab.core.jobs import Job
from lab.state.layers import Layers
from lab.state.links import Link
from lab.state.question import Question, requirements, variable
from lab.ui import report
from lab.ui.controls import Control
from lab.ui.job_queue import JobQueue, QueuedJob


class System:
    def __init__(self, layers: Layers, queue: JobQueue) -> None:
        self.layers, self.setup, self.question, self.queue = layers, layers.setup, layers.question, queue
        self.varied = self.question.varied(layers.bench)

    @property
    def requirements(self) -> list[Control]:
        return [
            Control.plain(setting, getattr(self.question, name))
            for name, setting in requirements(self.setup.bench).items()
        ]

    @property
    def variable(self) -> dict[str, str]:
        return variable(self.setup.bench)

    @property
    def command(self) -> str:
        return report.command(self.layers)

    def _after(
        self, first: QueuedJob, name: str, make: Callable[[Any], Job[Any]], *key: Hashable
    ) -> QueuedJob:
        """Work on the result of other work."""
        if not first.done:
            return replace(self.queue.last(name), problem=first.problem)
        return self.queue.submit(name, (first.key, *key), lambda: make(first.result))

    @cached_property
    def search(self) -> QueuedJob:
        """It gives a first answer, without ranges."""
        layers = self.layers.today.asking(replace(self.question, metric=Question.metric))
        return self.queue.submit("search", Link(layers).fragment(), lambda: searching(layers))

    @cached_property
    def recommendation(self) -> QueuedJob:
        return self._after(self.search, "recommendation", weighing)

    @cached_property
    def sensitivity(self) -> QueuedJob:
        _ = self.decision_map  # which is quicker, and so is queued first
        return self._after(self.recommendation, "sensitivity", lambda found: found.probing())

    @cached_property
    def decision_map(self) -> QueuedJob:
        metric = self.question.metric
        return self._after(self.recommendation, "map", lambda found: mapping(found, metric), metric)

    @property
    def ready(self) -> bool:
        return self.recommendation.done and self.sensitivity.done and self.decision_map.done

    def report(self, site: str) -> str:
        if not self.ready:
            raise InputError(
                "The report needs the answer, the map and the assumptions. Wait for them to finish."
            )
        found = replace(self.recommendation.result, layers=self.layers)  # a search outlasts what it ignores
        return report.write(found, self.sensitivity.result, self.decision_map.result, site)
