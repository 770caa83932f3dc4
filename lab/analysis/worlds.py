"""Plausible worlds: every doubtful assumption drawn at once, then fitted again to what was observed."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from lab.analysis.summaries import Summary, summary
from lab.core.bench import Bench
from lab.core.engine.distributions import normal_quantile
from lab.core.engine.draws import Draws
from lab.core.measures.metrics import SUCCESS_RATE
from lab.core.measures.statistics import Z
from lab.core.settings import Setting, Value
from lab.core.setup import Setup
from lab.state.layers import Layers

WORLDS = 20  # so that the lowest and the highest enclose nine outcomes in ten
SLOW_WEIGHT = 50
Z_90 = 1.6448536269514722
Span = tuple[float, float]


@lru_cache(maxsize=256)
def levels(name: str, count: int = WORLDS) -> tuple[float, ...]:
    """Evenly spread between 0 and 1, in an order of their own."""
    order = Draws.for_tasks(["worlds"], range(1)).grid(count, name)[0].argsort(kind="stable")
    return tuple((place + 0.5) / count for place in order.tolist())


def _between(value: float, ends: Span, reach: float) -> float:
    """From a value towards an end, which a `reach` of ±1 arrives at. It moves by ratios where it can."""
    end = ends[reach > 0]
    return value * (end / value) ** abs(reach) if value and end else value + abs(reach) * (end - value)


def doubtful(layers: Layers) -> dict[Setting, Span]:
    """What nobody has told us, with the range of each: its measured interval, or what we find plausible."""
    setup, found = layers.setup, {}
    measured = layers.question.intervals(setup.values)
    refitted = layers.bench.doubt.refitted if layers.observed_as(SUCCESS_RATE.name) else ()
    inferred = layers.bench.doubt.inferred(setup.values)
    for name, setting in layers.bench.settings.items():
        about, guessed = setting.about, name in layers.files and layers.observed
        if name in layers.typed or name in refitted or setting.group == "design" or about.main:
            continue
        if name in layers.workload and name not in layers.files:  # it is what the question is about
            continue
        known = about.known and not (guessed and name in inferred)
        if name in measured:
            found[setting] = measured[name].low, measured[name].high
        elif about.plausible and not known and (setting.group == "assumptions" or guessed):
            found[setting] = _plausible(setting, float(setup.values[name]))
    return {setting: ends for setting, ends in found.items() if ends[0] < ends[1]}


def _plausible(setting: Setting, value: float) -> Span:
    """The declared range. Beside another size, or any value outside it, one as wide in proportion."""
    assert setting.about.plausible
    low, high = setting.about.plausible
    if setting.default and value and (setting.about.unit == "tokens" or not low <= value <= high):
        low, high = (end * value / float(setting.default) for end in (low, high))
    return max(min(low, value), setting.bounds[0]), min(max(high, value), setting.bounds[1])


def _allowed(setting: Setting, value: float) -> float:
    value = min(max(value, setting.bounds[0]), setting.bounds[1])
    return round(value) if setting.kind == "whole" else float(f"{value:.4g}")


def moved(setup: Setup, changes: Mapping[str, Any]) -> Setup:
    """A setup with some changes, and whatever may not exceed another setting held to it."""
    values: dict[str, Any] = setup.values | dict(changes)
    held = {
        each.name: values[limit] for each, limit in setup.bench.ceilings if values[each.name] > values[limit]
    }
    return setup.change({**changes, **held})


def carried(setup: Setup, base: Setup, changes: Mapping[str, Any]) -> Setup:
    """Changes to a base's assumptions, made in another setup. One that the setup has changed itself stays."""
    return moved(setup, {name: changes[name] for name in changes if setup.values[name] == base.values[name]})


def refitted(fitted: Setup, changes: Mapping[str, Any], success: float) -> dict[str, Value]:
    """The further changes with which a system, so changed, has the success that was observed."""
    setup = moved(fitted, changes)

    def success_with(more: Mapping[str, Any]) -> float:
        return summary(setup.change(more)).estimate(SUCCESS_RATE.name).value or 0

    found = setup.bench.doubt.refit(setup.effective, success_with, success)
    return {name: _allowed(setup.bench.settings[name], float(value)) for name, value in found.items()}


@dataclass(frozen=True)
class World:
    base: Setup  # whose values the draws stand in for
    changes: Mapping[str, Value]
    seed: int
    corrections: Mapping[str, float]  # by metric: what the fitted system's figure must be multiplied by

    def run(self, setup: Setup) -> Summary:
        return summary(
            replace(carried(setup, self.base, self.changes), tasks=tasks(self.base), seed=self.seed)
        )


def tasks(setup: Setup) -> int:
    """Half of a run's, within bounds, so that a world's luck is at least the run's own."""
    usual = setup.bench.tasks
    return min(setup.tasks, max(math.ceil(usual / 2), setup.tasks // 2), 4 * usual)


def slow(bench: Bench) -> bool:
    """Its runs cost enough for advice to make do with fewer."""
    return bench.weight >= SLOW_WEIGHT


def seeds(setup: Setup) -> list[int]:
    return [(setup.seed + 1000 + number) % 2**32 for number in range(WORLDS)]


def world(layers: Layers, number: int) -> World:
    setup, measured = layers.setup, layers.question.intervals(layers.setup.values)
    changes: dict[str, Value] = {}
    for setting, ends in doubtful(layers).items():
        reach = normal_quantile(levels(setting.name)[number]) / (Z if setting.name in measured else Z_90)
        changes[setting.name] = _allowed(setting, _between(float(setup.values[setting.name]), ends, reach))
    found = World(setup, changes, seeds(setup)[number], {})
    observed = {
        each.name: _between(each.value, (each.low, each.high), normal_quantile(levels(each.name)[number]) / Z)
        for each in layers.observed
    }
    if not observed:
        return found
    fitted = replace(layers.fitted, tasks=tasks(setup), seed=found.seed)
    if SUCCESS_RATE.name in observed:
        observed[SUCCESS_RATE.name] = success = min(max(observed[SUCCESS_RATE.name], 0.001), 0.999)
        more = refitted(fitted, changes, success)
        found = replace(
            found, changes=changes | {name: more[name] for name in more if name not in layers.typed}
        )
    run = found.run(fitted)
    simulated = {name: run.estimate(name).value for name in observed}
    return replace(
        found, corrections={name: observed[name] / value for name, value in simulated.items() if value}
    )
