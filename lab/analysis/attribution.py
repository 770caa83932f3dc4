"""A metric's change between two runs, split into parts that add up to it."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from lab.core.engine.accounts import Account, Factor
from lab.core.measures import metrics
from lab.core.measures.metrics import Metric
from lab.core.run import Run

SPECK = 1e-9  # a part this small beside the metric is left over from rounding


@dataclass(frozen=True)
class Contribution:
    """What one factor adds to a metric's change, in the metric's unit."""

    name: str
    words: str
    amount: float


def contributions(before: Run, after: Run, metric: Metric) -> list[Contribution]:
    """Largest first. There are none for a metric that has no account."""
    account = after.setup.bench.accounts.get(metric.name)
    if metric is metrics.SUCCESS_RATE:
        amounts = _by_cause(before, after)
    elif account:
        amounts = _by_factor(account, _figures(before, metric, account), _figures(after, metric, account))
    else:
        return []
    least = SPECK * max(run.sample(metric.name).estimate.value or 0 for run in (before, after))
    parts = (
        Contribution(factor.name, factor.more if amount > 0 else factor.less, amount)
        for factor, amount in amounts.items()
        if abs(amount) > least
    )
    return sorted(parts, key=lambda part: -abs(part.amount))


def _by_cause(before: Run, after: Run) -> dict[Factor, float]:
    amounts = {}
    for cause in after.setup.bench.causes:
        old, new = (run.losses[cause] / len(run.outcomes["cause"]) for run in (before, after))
        failures = f"“{cause.label.lower()}” failures"
        amounts[Factor(cause.name, f"fewer {failures}", f"more {failures}")] = old - new
    return amounts


def _figures(run: Run, metric: Metric, account: Account) -> dict[str, float]:
    """The account's columns over the tasks that make the metric, scaled so that the amounts add up to it."""
    columns = {name: run.itemised[name] for name in account.columns}
    count = float(run.outcomes[account.per].sum()) if account.per else len(run.outcomes["cause"])
    if account.ranked:
        ranked = run.outcomes[account.ranked] / account.divisor
        rows = np.flatnonzero(ranked == run.sample(metric.name).estimate.value)
        columns, count = {name: column[rows] for name, column in columns.items()}, len(rows)
    return {name: float(column.sum()) / count / account.divisor for name, column in columns.items()}


def _by_factor(account: Account, old: dict[str, float], new: dict[str, float]) -> dict[Factor, float]:
    """A change of quantity is valued at the mean rate, and a change of rate at the mean quantity."""
    amounts: dict[Factor, float] = defaultdict(float)
    for line in account.lines:
        then, now = old.get(line.quantity), new.get(line.quantity)
        of_rate = {
            column: (new[column] / now - old[column] / then) * (then + now) / 2 if then and now else 0
            for column in line.amounts
        }
        for column, factor in line.amounts.items():
            amounts[factor] += of_rate[column]
            amounts[line.factor] += new[column] - old[column] - of_rate[column]
        for discount, whole in line.discounts:  # at the same share, it shrinks with the price
            shares = [each[discount] / each[whole] for each in (old, new) if each[whole]]
            carried = of_rate[whole] * sum(shares) / max(len(shares), 1)
            amounts[line.amounts[whole]] += carried
            amounts[line.amounts[discount]] -= carried
    return amounts
