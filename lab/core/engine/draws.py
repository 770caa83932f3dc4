"""Addressed randomness: a draw is a hash of where it is needed, so nothing is ever consumed.

Everything here is 64-bit integer arithmetic, which gives the same bits on every platform.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]  # np.intp, because wasm32 refuses 64-bit indices
Mask = NDArray[np.bool_]
Floats = NDArray[np.float64]
Bits = NDArray[np.uint64]
Address = int | str  # one part of a draw's address

# The increment and multipliers of SplitMix64 (Steele, Lea and Flood, 2014). Arrays need no conversion.
GAMMA = np.array(0x9E3779B97F4A7C15, dtype=np.uint64)
FIRST_MULTIPLIER = np.array(0xBF58476D1CE4E5B9, dtype=np.uint64)
SECOND_MULTIPLIER = np.array(0x94D049BB133111EB, dtype=np.uint64)
SHIFTS = tuple(np.array(bits, dtype=np.uint64) for bits in (30, 27, 31, 11))
ONE = np.array(1, dtype=np.uint64)
GRAIN = np.array(2.0**-53)  # between one fraction and the next


def scramble(bits: Bits) -> Bits:
    """SplitMix64's output function, in place."""
    bits ^= bits >> SHIFTS[0]
    bits *= FIRST_MULTIPLIER
    bits ^= bits >> SHIFTS[1]
    bits *= SECOND_MULTIPLIER
    bits ^= bits >> SHIFTS[2]
    return bits


def _fractions(bits: Bits) -> Floats:
    top = scramble(bits)
    top >>= SHIFTS[3]
    fractions = top.view(np.int64).astype(np.float64)  # signed integers convert faster
    fractions *= GRAIN
    return fractions


@lru_cache(maxsize=256)
def _bound(chance: float) -> Bits:
    """The least bits whose fraction is not below a chance."""
    return np.array(math.ceil(chance * 2**53) << 11, dtype=np.uint64)


@lru_cache(maxsize=4096)
def salt(*address: Address) -> Bits:
    text = "/".join(map(str, address))
    return np.frombuffer(hashlib.sha256(text.encode()).digest(), "<u8", 1).reshape(())


@dataclass(frozen=True, eq=False)
class Draws:
    """Random draws for some tasks, one row each. A task's draws depend on its seed and number alone."""

    keys: Bits
    numbers: Rows  # each task's place in its run, from 0

    @classmethod
    def for_tasks(cls, seeds: Sequence[int | str], tasks: range) -> Self:
        """The given tasks of each seed in turn."""
        states = np.arange(tasks.start + 1, tasks.stop + 1, dtype=np.uint64) * GAMMA
        keys = scramble(np.concatenate([states + salt("seed", seed) for seed in seeds]))
        return cls(keys, np.concatenate([np.arange(tasks.start, tasks.stop, dtype=np.intp)] * len(seeds)))

    def __len__(self) -> int:
        return len(self.keys)

    def __getitem__(self, rows: slice) -> Draws:
        return Draws(self.keys[rows], self.numbers[rows])

    def again(self, *address: int) -> Draws:
        """Independent draws for a retry of the same tasks. An address of zeros is the first attempt."""
        return Draws(scramble(self.keys ^ salt("again", *address)), self.numbers) if any(address) else self

    def where(self, mask: Mask, others: Draws) -> Draws:
        """These draws for the tasks in a mask, and the others' for the rest."""
        return Draws(np.where(mask, self.keys, others.keys), self.numbers)

    def _addressed(self, rows: Rows, address: tuple[Address, ...], position: Bits | None) -> Bits:
        bits = self.keys[rows]
        bits ^= salt(*address)
        if position is None:
            return bits
        offsets = position * GAMMA
        offsets += bits
        return offsets

    def uniform(self, rows: Rows, stream: str, *address: Address, position: Bits | None = None) -> Floats:
        """One number in [0, 1) for each row. `position` is a last part of the address that varies by row.

        A column of rows may have several positions each.
        """
        return _fractions(self._addressed(rows, (stream, *address), position)) if rows.size else np.empty(0)

    def below(
        self, rows: Rows, chance: Floats | float, stream: str, *address: Address, position: Bits | None = None
    ) -> Mask:
        """The same as `uniform(...) < chance`, with less work where all rows have one chance."""
        if isinstance(chance, np.ndarray):
            return self.uniform(rows, stream, *address, position=position) < chance
        if not (rows.size and 0 < chance < 1):
            return np.full(rows.shape if position is None else position.shape, chance > 0)
        return scramble(self._addressed(rows, (stream, *address), position)) < _bound(chance)

    def grid(self, count: int, stream: str, *address: Address) -> Floats:
        """`count` numbers for every task, such as one for each of its agents."""
        return _fractions(
            (self.keys ^ salt(stream, *address))[:, None] + np.arange(count, dtype=np.uint64) * GAMMA
        )

    def pick(
        self, rows: Rows, table: Floats, stream: str, *address: Address, position: Bits | None = None
    ) -> Floats:
        """One of some equally likely values for each row."""
        return table[(self.uniform(rows, stream, *address, position=position) * len(table)).astype(np.intp)]

    def integers(self, rows: Rows, low: int, high: int, stream: str, *address: int) -> NDArray[Any]:
        """One whole number from `low` to `high`, both included, for each row."""
        return low + (self.uniform(rows, stream, *address) * (high - low + 1)).astype(np.intp)


class Occasions:
    """How often each thing has come up in each task, which is the `position` of its next draw."""

    def __init__(self, tasks: int) -> None:
        self._tasks, self._counts = tasks, dict[str, Bits]()

    def copy(self) -> Occasions:
        twin = Occasions(self._tasks)
        twin._counts = {stream: counts.copy() for stream, counts in self._counts.items()}
        return twin

    def next(self, rows: Rows, stream: str, times: Bits = ONE) -> Bits:
        """Count it so many more `times`, and return the counts from before."""
        if stream not in self._counts:
            self._counts[stream] = np.zeros(self._tasks, dtype=np.uint64)
        before = self._counts[stream][rows]
        self._counts[stream][rows] = before + times
        return before
