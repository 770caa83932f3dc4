"""Attempts as sums, in blocks of whole tasks. An estimate is a function of sums, so its interval is cheap."""

import math
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from lab.core.measures import statistics

MOST_BLOCKS = 40


class Tally(dict[str, float]):
    def __missing__(self, _: str) -> float:
        return 0.0

    @classmethod
    def of(cls, parts: Iterable[Mapping[str, float]]) -> Tally:
        whole = cls()
        for part in parts:
            for name, amount in part.items():
                whole[name] += amount
        return whole

    def without(self, part: Tally) -> Tally:
        return Tally({name: amount - part[name] for name, amount in self.items()})

    def note(self, name: str, amount: float, cases: float = 1) -> None:
        self[name] += amount
        self[f"{name} cases"] += cases

    def cases(self, name: str) -> float:
        return self[f"{name} cases"]

    def mean(self, name: str) -> float:
        return self[name] / self.cases(name) if self.cases(name) > 1e-9 else 0.0

    def variance(self, name: str) -> float:
        """It needs the amount's square to have been noted too."""
        return max(self.mean(f"{name} squared") - self.mean(name) ** 2, 0)


class Guess(NamedTuple):
    """A value, and the cases that measure it. It has none if it rests on an assumption."""

    value: float
    cases: float = 0
    is_share: bool = False  # of those cases


class Ranged(NamedTuple):
    """A guess with its 95% interval."""

    value: float
    low: float
    high: float
    cases: float

    @classmethod
    def assumed(cls, value: float) -> Ranged:
        """A value that no case measures."""
        return cls(value, value, value, 0)


class Blocks:
    """Tallies that each sum some whole tasks, dealt in an order that does not depend on the files'."""

    def __init__(self, tasks: Iterable[str]) -> None:
        order = sorted(set(tasks), key=lambda task: (zlib.crc32(task.encode(errors="replace")), task))
        self._tallies = [Tally() for _ in order[:MOST_BLOCKS]]
        self.of = {task: self._tallies[place % MOST_BLOCKS] for place, task in enumerate(order)}

    @property
    def whole(self) -> Tally:
        return Tally.of(self._tallies)

    def ranged(self, estimate: Callable[[Tally], Mapping[str, Guess]]) -> dict[str, Ranged]:
        """Estimates with intervals from the jackknife, which leaves out each block in turn."""
        whole, count, found = self.whole, len(self._tallies), {}
        others = [estimate(whole.without(each)) for each in self._tallies]
        for name, (value, cases, is_share) in estimate(whole).items():
            values = [each[name].value for each in others if name in each]
            if not cases or len(values) < max(count, 2):  # then one block is all the evidence
                found[name] = Ranged.assumed(value)
                continue
            centre = sum(values) / count
            error = math.sqrt((count - 1) / count * sum((each - centre) ** 2 for each in values))
            margin = statistics.student(count - 1) * error
            low, high = value - margin, value + margin
            if is_share:  # what was never seen to happen still may
                effective = min(value * (1 - value) / error**2, cases) if error > 1e-9 else cases
                low, high = statistics.wilson(min(max(value, 0), 1), max(effective, 1)).ends
            found[name] = Ranged(value, min(low, value), max(high, value), cases)
        return found
