"""Simulated time, in whole milliseconds. A process is a generator that yields how long it waits."""

from collections.abc import Generator
from heapq import heappop, heappush

type Process[Result] = Generator[int, None, Result]


class Clock:
    """Events at the same millisecond happen in the order that they were scheduled.

    So a wait of 0 lets all that is already due go first.
    """

    def __init__(self) -> None:
        self.now = 0
        self._steps = 0
        self._events: list[tuple[int, int, Process[None]]] = []

    def step(self, process: Process[None]) -> None:
        """Run a process until it waits. That wait counts as scheduled before any of those it starts."""
        order = self._steps = self._steps + 1
        if (wait := next(process, None)) is not None:
            heappush(self._events, (self.now + wait, order, process))

    def run(self) -> None:
        """Until every process has ended."""
        while self._events:
            self.now, _, process = heappop(self._events)
            self.step(process)
