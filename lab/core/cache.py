"""Recent runs, kept because a screen needs several and a slider revisits them."""

from collections import OrderedDict
from functools import lru_cache
from threading import Lock

from lab.core.run import Run, trace
from lab.core.setup import Setup

LEAST_RUNS_KEPT = 8
MOST_TASKS_KEPT = 100_000

_recent: OrderedDict[tuple[Setup, tuple[int, ...]], Run] = OrderedDict()
_sizes: dict[tuple[Setup, tuple[int, ...]], int] = {}
_lock = Lock()  # `panel serve` may answer visitors on several threads

cached_replay = lru_cache(maxsize=LEAST_RUNS_KEPT)(trace)


def keep(run: Run) -> None:
    """Take in a run of one seed that was made elsewhere."""
    cached_run(run.setup, made=run)


def cached_run(setup: Setup, seeds: tuple[int, ...] = (), made: Run | None = None) -> Run:
    with _lock:
        if (setup, seeds) not in _recent:
            _recent[setup, seeds] = made or Run(setup, seeds)
            _sizes[setup, seeds] = setup.tasks * (len(seeds) or 1)
        _recent.move_to_end((setup, seeds))
        while len(_recent) > LEAST_RUNS_KEPT and sum(_sizes.values()) > MOST_TASKS_KEPT:
            del _sizes[_recent.popitem(last=False)[0]]
        return _recent[setup, seeds]
