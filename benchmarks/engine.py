"""Python and the command line, each against its plainest alternative."""

import compileall
import random
import secrets
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import lab
from lab.core.setup import Setup
from lab.core.tables import Table
from tests.benches.architectures import reference

ROUNDS = 5
WORKLOADS = "tasks=600", "tasks=100000", "tasks=30000&tools=300&breadth=5&event=overlap"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def plain_loop(setup: Setup) -> None:
    """The tests' reference loop, with Python's fastest random numbers in place of addressed ones."""
    uniform = random.Random(setup.seed).random
    task = reference.Task(setup.effective, setup.seed, 1)
    task.draw = lambda *_, position=0: uniform()
    one_task = getattr(task, str(setup.values["architecture"]))
    for _ in range(setup.tasks):
        one_task()


def _against_loop(link: str) -> list[str]:
    def fresh() -> lab.Run:
        run = lab.run(link=f"#v=2&{link}", preset="original", seed=secrets.randbits(32))
        assert run.metrics
        return run

    loop = partial(plain_loop, fresh().setup)
    pairs = [(seconds(fresh), seconds(loop)) for _ in range(ROUNDS)]
    ratio = statistics.median(slow / fast for fast, slow in pairs)
    return [link, f"{statistics.median(fast for fast, _ in pairs) * 1000:.1f} ms", f"{ratio:.1f}x"]


def _against_imports(line: str) -> list[str]:
    def python(*arguments: str) -> float:
        return seconds(partial(subprocess.run, [sys.executable, *arguments], check=True, capture_output=True))

    pairs = [(python("-m", "lab", *line.split()), python("-c", "import numpy, param")) for _ in range(ROUNDS)]
    ratio = statistics.median(whole / floor for whole, floor in pairs)
    return [line, f"{statistics.median(whole for whole, _ in pairs) * 1000:.0f} ms", f"{ratio:.2f}x"]


def tables() -> Iterator[Table]:
    links = [
        f"architecture={each}&{load}" for load in WORKLOADS for each in ("single", "supervisor", "swarm")
    ]
    yield Table(
        "lab.run with metrics, on the original preset and a fresh seed",
        ["Setup", "Time", "Faster than a loop"],
        [*map(_against_loop, links)],
    )
    compileall.compile_dir(lab.__path__[0], quiet=1)  # as pip does on installing, and did for NumPy
    lines = ["run", "run --tasks 1000000", "compare --survive", "trace", "sweep", "recommend", "evidence"]
    lines += [f"recommend --workload {each}" for each in ("coding-agent", "deep-research")]
    yield Table(
        "The whole process",
        ["swarm-lab", "Time", "Against importing NumPy and param"],
        [*map(_against_imports, lines)],
    )
