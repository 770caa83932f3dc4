"""From an input to the paint that answers it, in Chromium at 1440 × 900."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median, quantiles

from playwright.sync_api import Page

from benchmarks.hosting import Host, load, new_browser
from lab import benches
from lab.api.running import describe
from lab.core.tables import Table
from lab.state.links import VIEWS, Link

STOPWATCH = (Path(__file__).parent / "stopwatch.js").read_text("utf-8")
# An element's id; the value to give it, or None to click it; and the event to fire, if not `change`.
Step = tuple[object, ...]


def _slides(control: str, values: Sequence[object]) -> list[Step]:
    return [(f"setting-{control}", value) for value in values]


def _clicks(*controls: str, times: int) -> list[Step]:
    return [(control, None) for control in controls * times]


ORIGINAL = Link.to(describe(preset="original")).fragment()
CATALOGS = _slides("tools", range(72, 512, 8))  # no value comes twice, so no run is remembered
EDITS = [  # no design comes twice
    (f"cv-do-{edit}", None)
    for switch in ("tool_search", "skills", "code_mode", "tool_search")
    for edit in (f"{switch}-specialist", *(f"count-specialist-{count}" for count in (2, 3, 4, 8)))
]
FIRST_OPENINGS = {name: f"#v=2&bench={name}" for name in benches.names()} | {
    name: f"#v=2&view={name}" for name in VIEWS
}
HEAPS = """() => [
    pyodide._module.HEAP8.length / 1e6,
    ...pyodide.runPython("import gc; from bokeh.model import Model; gc.collect(); live = gc.get_objects(); "
        + "counts = len(live), sum(isinstance(each, Model) for each in live); del live; counts").toJs()]"""
CASES: dict[str, tuple[str, list[Step]]] = {
    "Catalog slider, dragged": ("#v=2&seed=2", [(*step, "input") for step in CATALOGS] + CATALOGS[:1]),
    "Catalog slider, set": ("#v=2", CATALOGS),
    "The same, a parallel supervisor at breadth 6": (
        "#v=2&architecture=supervisor&parallel=true&breadth=6",
        CATALOGS,
    ),
    "The same, 20,000 tasks": ("#v=2&tasks=20000", CATALOGS[:12]),
    "New seed": ("#v=2&architecture=swarm", _clicks("new-seed", times=30)),
    "New seed, 500 steps": (
        "#v=2&breadth=1&fewest-steps=500&most-steps=500&compaction=mask&fatal-share=0",
        _clicks("new-seed", times=3),
    ),
    "An edit": (
        "#v=2&architecture=supervisor&edit=true&seed=3",
        _clicks("cv-agent-specialist", times=1) + EDITS,
    ),
    "Picking a task": ("#v=2", _clicks("next-failure", times=30)),
    "Does it survive? (opening and closing)": ("#v=2&seed=5", _clicks("survive", times=10)),
    "Catalog slider, with the original preset": (ORIGINAL, CATALOGS),
    "Fan-out: batch size": ("#v=2&bench=fanout&mode=subagents", _slides("batch-size", range(20, 50))),
    "Network: broken ties": ("#v=2&bench=network", _slides("broken-share", range(15, 45))),
    "Committee: correlation": (
        "#v=2&bench=committee&condition=selected",
        _slides("correlation", [n / 20 for n in range(7, 20)]),
    ),
    "Team: new seed": ("#v=2&bench=team&design=team", _clicks("new-seed", times=20)),
    "Control: new seed": ("#v=2&bench=control", _clicks("new-seed", times=20)),
    "Control: lease, in a storm": ("#v=2&bench=control&event=storm", _slides("lease", range(50, 150, 5))),
    "Another view": ("#v=2", _clicks("tab-model", "tab-teach", "tab-sandbox", times=4)),
}


def _row(page: Page, name: str, link: str, steps: list[Step]) -> list[str]:
    page.evaluate(STOPWATCH, [None, link])
    first, whole = zip(*(page.evaluate(STOPWATCH, list(step)) for step in steps), strict=True)
    times = median(first), quantiles(first, n=20, method="inclusive")[-1], median(whole)
    return [name, *(f"{each:.0f} ms" for each in times)]


def _decisions(page: Page, link: str) -> list[str]:
    """From a change of the catalog until the first answer, its ranges, the map and the sensitivity."""
    stages = (
        "#first-answer, #recommendation:not(.stale)",
        "#recommendation:not(.stale)",
        "#map:not(.stale)",
        "#export-report:enabled",
    )
    page.evaluate(STOPWATCH, ["", f"{link}&view=system"])
    times: dict[str, list[float]] = {stage: [] for stage in stages}
    for tools in 104, 112, 120:  # new runs each time, which a change of the question alone would not need
        start = time.perf_counter()
        page.evaluate(STOPWATCH, ["setting-tools", tools])
        for stage in stages:
            page.wait_for_function("stage => document.querySelector(stage)", arg=stage)
            times[stage].append(time.perf_counter() - start)
    return [f"{median(each):.2f} s" for each in times.values()]


def _memory(page: Page) -> Iterator[list[str]]:
    """The first changes fill the cache of recent runs."""
    page.evaluate(STOPWATCH, [None, "#v=2&architecture=swarm"])
    for label, changes in ("After 200 new seeds", 200), ("After 400 more", 400):
        for _ in range(changes):
            page.evaluate(STOPWATCH, ["new-seed", None])
        page.request_gc()
        wasm, objects, models = page.workers[0].evaluate(HEAPS)
        script = page.context.new_cdp_session(page).send("Runtime.getHeapUsage")["usedSize"] / 1e6
        yield [label, f"{wasm:.0f} MB", f"{objects:,}", f"{script:.1f} MB", str(models)]


def tables() -> Iterator[Table]:
    with new_browser() as page:
        load(page, Host().url)
        opened = [
            [name, f"{page.evaluate(STOPWATCH, [None, link])[1]:.0f} ms"]
            for name, link in FIRST_OPENINGS.items()
        ]
        yield Table("Opening a view or a bench for the first time", ["Which", "Time"], opened)
        rows = [_row(page, name, *case) for name, case in CASES.items()]
        yield Table("Input to paint", ["Input", "Median", "p95", "The whole screen, median"], rows)
        links = {
            "The defaults": "#v=2",
            "With limits": "#v=2&tools=200&min-success=0.9&max-p95=45",
        }
        rows = [[name, *_decisions(page, link)] for name, link in links.items()]
        yield Table(
            "Your system", ["Setup", "First answer", "With ranges", "With the map", "With sensitivity"], rows
        )
        headers = ["When", "Python's heap", "Python objects", "The page's heap", "Bokeh models"]
        yield Table("Memory", headers, list(_memory(page)))
