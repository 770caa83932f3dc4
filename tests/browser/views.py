"""Every state of the page that a reader can be shown."""

from lab import benches
from lab.missions import mission_files
from lab.state.links import Link

MISSIONS = [each for name in benches.names() for each in mission_files.built_in(benches.load(name))]


def mission_views(reader, missions):
    """The reader must have them unlocked."""
    for mission in missions:
        for index, stage in enumerate(mission.stages):
            reader.go(Link.to(stage.start, mission, index).fragment())
            yield f"{mission.name}-{index + 1}"
            reader.go(Link.to(stage.solution, mission, index).fragment())
            yield f"{mission.name}-{index + 1}-solved"


def playing_views(reader):
    while reader.page.is_visible("[data-next]"):
        yield reader.text("#heading")
        reader.press("[data-next]")
    yield "first-mission"
    reader.press("#hint")
    yield "hint"
    reader.press("#setting-architecture-single")
    yield "solved"
    reader.press("#everything")
    yield "everything"
    reader.press("#everything")
    reader.go("#v=2&view=ending")
    yield "ending"
    reader.go("#v=2&architecture=pipeline")
    yield "more-designs"
    reader.press("#canvas-switch")
    reader.press("#cv-agent-worker")
    yield "canvas"
    reader.go("#v=2&architecture=supervisor&parallel=true&breadth=3&event=overlap")
    reader.press("#pin")
    reader.press("#event-catalog")
    yield "sandbox"
    reader.press("#survive")
    yield "survival"
    reader.unfold()
    yield "unfolded"


def other_views(reader):
    reader.go("#v=2&view=system&tools=200&tasks=100&min-success=0.9&max-p95=30")
    reader.wait_for_work()
    yield "system"
    reader.press("#example")
    reader.wait_for_work()
    yield "imported"
    reader.go("#v=2&view=evidence")
    reader.wait_for_work()
    yield "evidence"
    reader.go("#v=2&view=model")
    yield "model"
    reader.go("#v=2&view=benches")
    yield "map"
    reader.go("#v=2&view=teach")
    yield "teach"


def bench_views(reader):
    reader.go("#v=2")
    for name in benches.names()[1:]:
        reader.pick_bench(name)
        reader.press("#tab-play")
        reader.wait_for_work()
        yield f"{name}-mission"
        reader.go(Link.to(mission_files.built_in(benches.load(name))[0].stages[-1].solution).fragment())
        reader.wait_for_work()
        yield f"{name}-sandbox"
    reader.go("#v=2&tools=many")
    yield "bad-link"
    reader.go("#v=2&mission=cache&embed=controls,tiles,stage,grid")
    yield "embed"
