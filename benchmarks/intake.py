"""Reading traces of growing size, from the command line and in the page."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks.hosting import Host, load, new_browser
from lab.core.tables import Table
from tests.intake import made_up

TASK = [(3000 + 400 * step, 80 + step, 2000, int(step < 5)) for step in range(6)]
# A child inherits its parent's peak memory, so a small parent stands between.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def _write(path: Path, megabytes: int) -> Path:
    """OTLP with no message text, which is the most work for its size."""
    each = len(json.dumps(made_up.otlp([TASK], 2)))
    path.write_text(json.dumps(made_up.otlp([TASK] * (megabytes * 10**6 // each), 2)))
    return path


def _command(path: Path) -> list[str]:
    start, command = time.perf_counter(), [sys.executable, "-m", "lab", "calibrate", str(path)]
    kilobytes = int(subprocess.check_output([sys.executable, "-c", PEAK, *command]))
    return [f"{time.perf_counter() - start:.1f} s", f"{kilobytes / 1000:.0f} MB"]


def _page(path: Path) -> list[str]:
    with new_browser() as page:
        load(page, Host().url + "#v=2&view=system")
        start = time.perf_counter()
        page.set_input_files("#files", path)
        page.wait_for_selector("#imported", timeout=120_000)
        return [f"{time.perf_counter() - start:.1f} s", ""]


def tables() -> Iterator[Table]:
    with tempfile.TemporaryDirectory() as folder:
        cases = ("swarm-lab calibrate", _command, (10, 30, 100)), ("The page", _page, (5, 20))
        rows = [
            [name, f"{size} MB", *time_it(_write(Path(folder, "spans.json"), size))]
            for name, time_it, sizes in cases
            for size in sizes
        ]
    yield Table("From a file of spans to a checked profile", ["Through", "Size", "Time", "Peak memory"], rows)
