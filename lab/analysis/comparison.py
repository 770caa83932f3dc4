"""Two runs compared task by task."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from lab.analysis import explanation
from lab.analysis.attribution import Contribution, contributions
from lab.core.errors import InputError
from lab.core.measures import statistics
from lab.core.measures.differences import Difference, judge
from lab.core.measures.metrics import SUCCESS_RATE, Metric
from lab.core.measures.statistics import Estimate
from lab.core.run import Run


def leaders(runs: Mapping[str, Run], metric: Metric) -> list[str]:
    """The best of some runs on the same tasks, then any that are within noise of it."""
    working = {
        word: run for word, run in runs.items() if not run.outcomes["cause"].all()
    }  # one that never works is not cheap
    samples = {word: run.sample(metric.name) for word, run in (working or runs).items()}
    values = {word: each.estimate.value for word, each in samples.items() if each.estimate.value is not None}
    best, *others = sorted(values, key=values.__getitem__, reverse=bool(metric.higher_is_better)) or [""]
    close = (
        word for word in others if not statistics.difference(samples[best], samples[word], True).excludes_zero
    )
    return [best, *close] if values else []


class Comparison:
    """What differs between two runs, and whether luck could explain it. It is quick enough for a slider."""

    def __init__(self, first: Run, second: Run) -> None:
        if first.setup.bench is not second.setup.bench:
            names = first.setup.bench.name, second.setup.bench.name
            raise InputError("Only runs of one bench can be compared, not {} with {}.".format(*names))
        self.first, self.second = first, second
        self.bench = first.setup.bench
        self.metrics = [each for each in second.setup.metrics if each in first.setup.metrics]
        # The same tasks with the same luck, so that much of the noise cancels.
        self.paired = (first.seeds, first.setup.tasks) == (second.seeds, second.setup.tasks)
        self._differences: dict[Metric, Difference] = {}

    @cached_property
    def _alike(self) -> bool:
        """Every task ends the same way in both."""
        old, new = self.first.outcomes, self.second.outcomes
        return old.keys() == new.keys() and all(np.array_equal(old[name], new[name]) for name in old)

    def difference(self, metric: Metric) -> Difference:
        if metric not in self._differences:
            self._differences[metric] = self._judge(metric)
        return self._differences[metric]

    def _judge(self, metric: Metric) -> Difference:
        if self._alike and self.first.sample(metric.name).estimate.value is not None:
            return judge(metric, Estimate(0.0, 0.0, 0.0))
        samples = self.first.sample(metric.name), self.second.sample(metric.name)
        idle = any(run.outcomes["cause"].all() for run in (self.first, self.second))
        neutral = idle and metric is not SUCCESS_RATE  # a design that never works is not cheap or quick
        return judge(metric, statistics.difference(*samples, self.paired), neutral)

    @cached_property
    def differences(self) -> Mapping[str, Difference]:
        return {metric.name: self.difference(metric) for metric in self.metrics}

    def _parts(self, metric: Metric) -> list[Contribution]:
        return [] if self._alike else contributions(self.first, self.second, metric)

    @cached_property
    def parts(self) -> dict[str, list[Contribution]]:
        """For success and each metric with an account: what its difference is made of, largest first."""
        split = (each for each in self.metrics if each is SUCCESS_RATE or each.name in self.bench.accounts)
        return {metric.name: self._parts(metric) for metric in split}

    @cached_property
    def explanation(self) -> str:
        """What moved, by how much, and the main reason."""
        if self._alike:
            return explanation.unmoved(self.first, self.second)
        changes = {metric: self.difference(metric) for metric in self.metrics}
        return explanation.explain(self.first, self.second, changes, self._parts)
