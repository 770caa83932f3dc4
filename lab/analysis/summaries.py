"""A run's figures without its tasks. They are remembered, so a new question reruns nothing that it shares."""

from functools import lru_cache
from typing import NamedTuple

from lab.core.measures.statistics import Estimate
from lab.core.run import Run
from lab.core.setup import Setup

REMEMBERED = 512  # a search takes about 100 runs, and its ranges 100 to 200
MOST_REFUSED = 0.5  # of a feasible design's tasks


def refusals(run: Run) -> float:
    """The share of its tasks that a provider turns down."""
    return sum(count for cause, count in run.losses.items() if cause.refusal) / len(run.outcomes["cause"])


def refused(run: Run) -> bool:
    return refusals(run) > MOST_REFUSED


class Summary(NamedTuple):
    setup: Setup
    metrics: dict[str, Estimate]
    digest: str
    refused: bool

    @classmethod
    def of(cls, run: Run) -> Summary:
        return cls(run.setup, run.metrics, run.digest, refused(run))

    def estimate(self, metric: str) -> Estimate:
        """An empty one where the metric does not apply."""
        return self.metrics.get(metric, Estimate())


@lru_cache(maxsize=REMEMBERED)
def summary(setup: Setup) -> Summary:
    return Summary.of(Run(setup))


@lru_cache(maxsize=REMEMBERED)
def figures(setup: Setup) -> dict[str, float | None]:
    """The metrics' values alone."""
    return {name: estimate.value for name, estimate in Run(setup).metrics.items()}
