"""What a design would plausibly do: luck, the assumptions and the model's own error, all at once."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from lab.analysis.summaries import Summary
from lab.analysis.worlds import WORLDS, World, levels, world
from lab.core.doubt import Doubt, Reach
from lab.core.engine.draws import Floats, Mask
from lab.core.jobs import Job, part
from lab.core.measures import metrics, units
from lab.core.measures.limits import Limit
from lab.core.measures.metrics import Metric
from lab.core.measures.units import Range
from lab.core.run import Run
from lab.core.setup import Setup
from lab.state.layers import Layers

OUTCOMES = 25 * WORLDS  # each world meets several draws of the model's error
NO_SPREAD = np.zeros(OUTCOMES)
Figures = dict[str, Floats]  # by metric
# A figure that was not observed is corrected as the first of these that was.
STAND_INS = {
    metrics.COST.name: (metrics.TOKENS.name,),
    metrics.TOKENS.name: (metrics.COST.name,),
    metrics.LATENCY.name: (metrics.MEAN_LATENCY.name,),
    metrics.REPLY.name: (metrics.MEAN_LATENCY.name,),
}


def _stretched(metric: Metric, values: Floats | float, by_ratio: bool) -> Floats:
    """On the scale on which its errors are alike at every size."""
    if metric.unit.most == 1:
        return np.arcsin(np.sqrt(np.minimum(np.maximum(values, 0.0), 1.0)))
    return np.log(np.maximum(values, 1e-12)) if by_ratio else np.asarray(values, float)


class Spread(NamedTuple):
    """How outcomes lie around a figure, on its stretched scale."""

    steps: Floats  # from the assumptions and luck
    errors: Floats  # from the model's own error
    by_ratio: bool = True  # false for a figure that some world has at 0, where ratios mean nothing

    def around(self, metric: Metric, point: float) -> Floats:
        stretched = _stretched(metric, point, self.by_ratio) + self.steps
        if metric.unit.most == 1:
            return np.sin(np.minimum(np.maximum(stretched + self.errors, 0.0), math.pi / 2)) ** 2
        if self.by_ratio:
            return np.exp(stretched + self.errors) * (point > 0)
        return (stretched if metric.unit is units.INDEX else stretched.clip(0)) * np.exp(self.errors)


def _centred(values: Floats) -> Floats:
    ranked = np.sort(values)
    centred: Floats = values - (ranked[len(ranked) // 2] + ranked[(len(ranked) - 1) // 2]) / 2
    return centred


@lru_cache(maxsize=256)
def _surprises(name: str) -> Floats:
    """Laplace's distribution, since most studies land near a forecast and a few far. 90% lie within ±1."""
    sides = 2 * np.array(levels(name, OUTCOMES)) - 1
    surprises: Floats = -np.sign(sides) * np.log10(1 - np.abs(sides))
    return surprises


def error_kind(metric: Metric) -> str | None:
    """Which of a `Reach`'s fields bears on a metric."""
    if metric.unit is units.SHARE:
        return "success"
    if metric.unit is units.SECONDS:
        return "time"
    return "tokens" if metric in (metrics.COST, metrics.TOKENS, metrics.CALLS) else None


def middle(outcomes: Floats, point: float | None) -> Range:
    """The middle 90%, which always holds the figure that it is shown with."""
    if point is None:
        return None, None
    ranked, tail = np.sort(outcomes, kind="stable"), len(outcomes) // 20
    ends = min(float(ranked[tail - 1]), point), max(float(ranked[-tail]), point)
    return ends[0] if math.isfinite(ends[0]) else None, ends[1] if math.isfinite(ends[1]) else None


@dataclass(frozen=True, eq=False)
class Forecast:
    """Equally plausible outcomes of one design. Those of two forecasts from one `Outlook` pair up."""

    setup: Setup
    points: Mapping[str, float | None]
    spreads: Mapping[str, Spread]

    @cached_property
    def outcomes(self) -> Figures:
        return _Outcomes(self)

    def moved_to(self, points: Mapping[str, float | None]) -> Forecast:
        """The same doubt around other figures."""
        return replace(self, points=points)

    def plausible(self, metric: str) -> Range:
        return middle(self.outcomes[metric], self.points[metric])

    def changes(self, before: Forecast, metric: str) -> Floats:
        own, theirs = self.outcomes[metric], before.outcomes[metric]
        return np.subtract(own, theirs, out=np.zeros(len(own)), where=own != theirs)  # both may be infinite

    def plausible_change(self, before: Forecast, metric: str) -> Range:
        own, theirs = self.points[metric], before.points[metric]
        return middle(self.changes(before, metric), None if own is None or theirs is None else own - theirs)

    def plausible_ratio(self, before: Forecast, metric: str) -> Range:
        own, theirs = self.points[metric], before.points[metric]
        ratios = self.outcomes[metric] / before.outcomes[metric].clip(1e-12, 1e300)
        return middle(ratios, own / theirs if own is not None and theirs else None)

    def slack(self, limit: Limit) -> Floats:
        """How far inside a limit each outcome lies."""
        return (self.outcomes[limit.metric.name] - limit.bound) * (1 if limit.at_least else -1)

    def beats(self, other: Forecast, metric: Metric, by: float = 0) -> Mask:
        """The outcomes in which it is the better, by more than a share of the other's figure."""
        own, theirs = self.outcomes[metric.name], other.outcomes[metric.name]
        return own > theirs * (1 + by) if metric.higher_is_better else own < theirs * (1 - by)


class _Outcomes(Figures):
    """Each metric's are worked out when first asked for, since most choices need only some."""

    def __init__(self, forecast: Forecast) -> None:
        self._bench, self._points, self._spreads = forecast.setup.bench, forecast.points, forecast.spreads

    def __missing__(self, name: str) -> Floats:
        if name == metrics.COST_PER_SUCCESS.name:
            success = self[metrics.SUCCESS_RATE.name]
            self[name] = np.where(success > 0, self[metrics.COST.name] / np.maximum(success, 1e-12), np.inf)
        else:
            self[name] = self._spreads[name].around(self._bench.metric(name), self._points[name] or 0)
        return self[name]


class Outlook:
    """Forecasts of changes to one system, all in the same worlds. `today` is a run of that system."""

    def __init__(self, layers: Layers, today: Run | Summary) -> None:
        self.layers, self.today = layers, today
        self._worlds: list[World] = []
        self._figures: dict[Setup, Figures] = {}

    def _simulating(self, setup: Setup) -> Job[Figures]:
        """Each metric in each world."""
        if setup not in self._figures:
            rows = []
            for number in range(WORLDS):
                yield number / WORLDS
                if number == len(self._worlds):
                    self._worlds.append(world(self.layers, number))
                rows.append(_figures(self._worlds[number], setup))
            self._figures[setup] = {name: np.array([row[name] for row in rows]) for name in rows[0]}
        return self._figures[setup]

    def _errors(self, setup: Setup) -> dict[str, Reach]:
        """From today's system to this one, and to today's from the one that was observed."""
        between, today = setup.bench.doubt.errors, self.today.setup.effective
        earlier = between(self.layers.fitted.effective, today) if self.layers.observed else {}
        return {f"today {name}": each for name, each in earlier.items()} | dict(
            between(today, setup.effective)
        )

    def sketch(self, run: Summary, names: Iterable[str]) -> Forecast:
        """With the model's own error alone. It costs no runs, so a search can steer by it."""
        errors, bench = self._errors(run.setup), run.setup.bench
        points = {name: run.estimate(name).value for name in names}
        spreads = {name: Spread(NO_SPREAD, _erring(bench.metric(name), errors)) for name in points}
        return Forecast(run.setup, points, spreads)

    def forecasting(self, run: Run | Summary, errors: Mapping[str, Reach] | None = None) -> Job[Forecast]:
        """The outcomes are centred on the run's own figures. `errors` replaces the bench's."""
        setup = run.setup
        before = yield from part(self._simulating(self.today.setup), 0, 0.5)
        after = yield from part(self._simulating(setup), 0.5, 1)
        errors = self._errors(setup) if errors is None else errors
        points = {name: each.value for name, each in run.metrics.items()}
        spreads = {}
        for metric in setup.metrics:
            name, point = metric.name, points[metric.name] or 0
            sides = after[name], before[name] if name in before and before[name].any() else after[name]
            by_ratio = bool(min(point, *(each.min() for each in sides)) > 0)
            own, shared = (_stretched(metric, each, by_ratio) for each in sides)
            steps = np.tile(_centred(shared) + _centred(own - shared), OUTCOMES // WORLDS)
            never = not (point or after[name].any())  # as when a provider refuses every request
            spreads[name] = (
                Spread(NO_SPREAD, NO_SPREAD) if never else Spread(steps, _erring(metric, errors), by_ratio)
            )
        return Forecast(setup, points, spreads)

    @property
    def basis(self) -> str:
        """What the ranges cover."""
        bench, refits = self.layers.bench, " (refitted to your runs)" * bool(self.layers.observed)
        if bench.doubt.errors is Doubt.errors:
            return (
                f"Ranges are 90% plausible, and cover luck and the assumptions{refits} only. "
                "This bench has not been scored against studies, so the model's own error is left out."
            )
        return (
            f"Ranges are 90% plausible. They cover luck, the assumptions{refits} and the model's own error "
            "on published studies."
        )


def _erring(metric: Metric, errors: Mapping[str, Reach]) -> Floats:
    if not (kind := error_kind(metric)):
        return NO_SPREAD
    total: Floats = sum(
        (getattr(reach, kind) * _surprises(f"{source} {kind}") for source, reach in errors.items()), NO_SPREAD
    )
    return total


def _figures(world: World, setup: Setup) -> dict[str, float]:
    run, corrections = world.run(setup), world.corrections
    return {
        name: (value or 0)
        * next((corrections[each] for each in (name, *STAND_INS.get(name, ())) if each in corrections), 1)
        for name, value in run.items()
    }
