"""Whether a fitted setup simulates what was observed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lab.core.measures import statistics, units
from lab.core.measures.statistics import Estimate
from lab.core.run import Run
from lab.core.setup import Setup
from lab.intake.fitting.outcomes import figures
from lab.intake.fitting.trial import TASKS, TOTALS
from lab.intake.records import Attempt
from lab.state.question import Observation

TOLERANCE = 0.15  # a figure that is off by more, and lies outside the observed interval, does not match


class Checked(NamedTuple):
    label: str
    unit: units.Unit
    total: str
    factor: float = 1


CHECKED = {
    "success": Checked("Success", units.SHARE, "success"),
    "calls_per_task": Checked("Calls / task", units.COUNT, "model_calls"),
    "tool_calls_per_task": Checked("Tool calls / task", units.COUNT, "tool_calls"),
    "tokens_per_task": Checked("Tokens / task", units.TOKENS, "total_tokens"),
    "cached_tokens_per_task": Checked("Cached tokens / task", units.TOKENS, "cached_tokens"),
    "cost_per_1000_tasks": Checked("Cost / 1,000 tasks", units.DOLLARS, "cost", 1000),
    "latency_mean_s": Checked("Mean latency", units.SECONDS, "latency_s"),
}


class Check(NamedTuple):
    observed: Estimate
    simulated: Estimate


def _by_task(attempts: Sequence[Attempt], total: str) -> list[list[float]]:
    found = defaultdict[str, list[float]](list)
    for attempt in attempts:
        if (amount := figures(attempt).get(total)) is not None:
            found[attempt.task].append(amount)
    return list(found.values())


def sampled(attempts: Sequence[Attempt], total: str, factor: float = 1) -> Estimate:
    """A total's mean. Trials of one task are not independent, so it is tasks that are counted."""
    if not (tasks := _by_task(attempts, total)):
        return Estimate()
    sums, counts = np.array([(sum(each), len(each)) for each in tasks], dtype=np.float64).T
    if total == "success":
        return statistics.share(sums, counts).estimate
    return statistics.ratio(sums * factor, counts).estimate


def check(attempts: Sequence[Attempt], setup: Setup) -> dict[str, Check]:
    """Each observed total beside the setup's, simulated on other luck than the fit had."""
    run, found = Run(setup.change({"tasks": TASKS, "trials": 1, "seed": setup.seed + 1})).outcomes, {}
    for name, (_, _, total, factor) in CHECKED.items():
        seen = sampled(attempts, total, factor)
        if seen.value or (seen.value is not None and total != "cached_tokens"):
            found[name] = Check(seen, statistics.ratio(TOTALS[total](run) * factor).estimate)
    return found


def matches(name: str, pair: Check) -> bool:
    seen, made = pair.observed.value or 0, pair.simulated.value or 0
    # Steps are whole numbers, so a subtask's mean moves by halves.
    grain = 0.5 if name == "tool_calls_per_task" else 0
    return abs(made - seen) <= max(TOLERANCE * seen, pair.observed.margin or 0, grain)


def observations(
    attempts: Sequence[Attempt], checks: dict[str, Check], setup: Setup
) -> tuple[Observation, ...]:
    found, metrics = [], {each.name for each in setup.bench.metrics}
    for name, pair in checks.items():
        if name in metrics:
            ends = (pair.observed.value, pair.observed.low, pair.observed.high)
            value, low, high = (float(f"{(ends[0] if each is None else each) or 0:.5g}") for each in ends)
            tasks = len(_by_task(attempts, CHECKED[name].total))
            found.append(Observation(name, value, low, high, tasks, matches(name, pair)))
    return tuple(found)
