"""95% intervals for ratios, shares and quantiles, and for paired differences between any of them."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np

from lab.core.engine.draws import Floats

Z = 1.959963984540054  # the standard normal's 97.5th percentile
TAIL = 0.025  # the chance that the truth lies beyond one bound
ANGLES = np.arange(64) * (math.pi / 32)


@dataclass(frozen=True)
class Estimate:
    """A figure and its 95% interval. A value of None is undefined, and a bound of None is unlimited."""

    value: float | None = None
    low: float | None = None
    high: float | None = None

    @property
    def margin(self) -> float | None:
        """The longer side of the interval."""
        if self.value is None or self.low is None or self.high is None:
            return None
        return max(self.value - self.low, self.high - self.value)

    @property
    def ends(self) -> tuple[float, float]:
        """The bounds, with infinity where too few tasks leave one open."""
        return -math.inf if self.low is None else self.low, math.inf if self.high is None else self.high

    @property
    def excludes_zero(self) -> bool:
        low, high = self.ends
        return low > 0 or high < 0

    @property
    def undecided(self) -> bool:
        """For a difference: too few tasks leave its sign open, which is not evidence of a tie."""
        return bool(self.value) and self.margin is None and not self.excludes_zero


@dataclass(frozen=True)
class Sample:
    """An estimate, with each task's influence on it, from which two paired samples get their correlation."""

    estimate: Estimate
    influence: Floats = field(repr=False)
    ranked: Floats | None = field(default=None, repr=False)  # a quantile's order statistics, low to high

    @cached_property
    def squares(self) -> float:
        return _inner(self.influence, self.influence)

    def capped(self, most: float) -> Sample:
        """For a figure that cannot exceed `most`. The interval loses no coverage by stopping there."""
        if self.estimate.high is None or self.estimate.high <= most:
            return self
        return replace(self, estimate=replace(self.estimate, high=most))


@lru_cache(maxsize=64)
def student(freedom: int) -> float:
    """Student's 97.5th percentile, by Abramowitz and Stegun 26.7.5, which is too low below 3 degrees."""
    if freedom < 3:
        return math.tan(0.475 * math.pi) if freedom == 1 else 0.95 * math.sqrt(2 / (1 - 0.95**2))
    terms = (
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
        (79 * Z**9 + 776 * Z**7 + 1482 * Z**5 - 1920 * Z**3 - 945 * Z) / 92160,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, 1))


def _inner(first: Floats, second: Floats) -> float:
    return float(np.einsum("i,i", first, second))  # np.dot would wake a pool of BLAS threads


def _quotient(tops: Floats, bottoms: Floats | None) -> tuple[float, float, Floats]:
    """The ratio of two sums, its denominator, and each task's residual."""
    bottom = len(tops) if bottoms is None else float(bottoms.sum())
    value = float(tops.sum()) / bottom if bottom else 0.0
    return value, bottom, tops - (value if bottoms is None else value * bottoms)


def ratio(tops: Floats, bottoms: Floats | None = None, divisor: float = 1) -> Sample:
    """A ratio of sums that cannot be negative, by the delta method. Without `bottoms`, a mean."""
    value, bottom, residuals = _quotient(tops, bottoms)
    count = len(tops)
    if not bottom or count < 2:
        return Sample(Estimate(value / divisor if bottom else None), residuals)
    error = math.sqrt(_inner(residuals, residuals) * count / (count - 1)) / bottom
    margin = student(count - 1) * error
    if bottoms is None or not value:
        low, high = max(value - margin, 0), value + margin
    else:  # a noisy denominator skews a ratio upwards, so its interval is symmetric in logarithms
        low, high = value * math.exp(-margin / value), value * math.exp(margin / value)
    return Sample(Estimate(value / divisor, low / divisor, high / divisor), residuals)


def wilson(value: float, trials: float) -> Estimate:
    shrinkage = Z * Z / trials
    centre = (value + shrinkage / 2) / (1 + shrinkage)
    margin = Z * math.sqrt(value * (1 - value) / trials + shrinkage / (4 * trials)) / (1 + shrinkage)
    return Estimate(value, min(max(centre - margin, 0.0), value), max(min(centre + margin, 1.0), value))


def share(hits: Floats, trials: Floats | None = None) -> Sample:
    """Wilson's interval. Trials within a task may be correlated, so it uses their effective number."""
    value, total, residuals = _quotient(hits, trials)
    if not total:
        return Sample(Estimate(), residuals)
    variance = _inner(residuals, residuals) / total**2
    effective = min(value * (1 - value) / variance, total) if variance else total
    return Sample(wilson(value, effective), residuals)


def quantile(values: Floats, level: float, divisor: float = 1) -> Sample:
    """The nearest-rank quantile, between the order statistics that hold it 95% of the time."""
    count = len(values)
    reach = Z * math.sqrt(count * level * (1 - level))
    rank = math.ceil(count * level)
    low, high = max(math.floor(count * level - reach), 1), math.ceil(count * level + reach) + 1
    upwards = np.partition(values, low - 1)[low - 1 :]
    upwards.sort(kind="stable")  # the default is six times slower in WebAssembly
    value = float(upwards[rank - low])
    ranked = upwards[np.minimum(np.arange(high - low + 1), count - low)] / divisor
    # The largest value is a bound only if every task is unlikely to fall short: from 72 tasks, for p95.
    upper = float(ranked[-1]) if level**count <= TAIL else None
    above = (values > value).astype(np.float64)
    return Sample(Estimate(value / divisor, float(ranked[0]), upper), above - above.sum() / count, ranked)


def difference(before: Sample, after: Sample, paired: bool) -> Estimate:
    """`after` minus `before`, by recovering variances from the two intervals (Zou and Donner, 2008).

    For means this is the paired t interval, and for shares Newcombe's paired interval.
    """
    first, second = before.estimate, after.estimate
    if first.value is None or second.value is None:
        return Estimate()
    change = second.value - first.value
    spread = math.sqrt(before.squares * after.squares)
    correlation = _inner(before.influence, after.influence) / spread if paired and spread else 0.0
    if before.ranked is not None and after.ranked is not None:
        low, high = _quantile_gaps(before.ranked, after.ranked, correlation)
        return Estimate(
            change,
            None if first.high is None else min(low, change),
            None if second.high is None else max(high, change),
        )
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(change)

    def reach(one: float, other: float) -> float:
        return math.sqrt(max(one**2 + other**2 - 2 * correlation * one * other, 0))

    return Estimate(
        change,
        change - reach(second.value - second.low, first.high - first.value),
        change + reach(second.high - second.value, first.value - first.low),
    )


def _quantile_gaps(before: Floats, after: Floats, correlation: float) -> tuple[float, float]:
    """The bounds of a difference of quantiles.

    Latency moves in jumps, but errors in rank are normal, so this goes round their 95% ellipse.
    """
    turn = math.acos(min(max(correlation, -1), 1))
    first, second = (
        ranked[np.rint((np.cos(angles) + 1) / 2 * (len(ranked) - 1)).astype(np.intp)]
        for ranked, angles in ((before, ANGLES), (after, ANGLES + turn))
    )
    gaps = second - first
    return float(gaps.min()), float(gaps.max())
