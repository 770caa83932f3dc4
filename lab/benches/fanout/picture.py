"""The answers that are still right at each stage, under the agents that work there."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from lab.benches.fanout import engine
from lab.benches.fanout.settings import QUESTIONS
from lab.core.measures import metrics
from lab.core.measures.units import counted
from lab.core.run import Run
from lab.drawing.geometry import Point, squares

FLOOR, TALLEST, LANE = 266, 124, 292
STAGES = {
    "asked": "Asked",
    "assigned": "Tried",
    "solved": "Solved",
    "reported": "Reported",
    "merged": "Merged",
    "delivered": "Delivered",
}


class Stage(NamedTuple):
    label: str
    x: int
    top: int
    right: int
    change: int  # from the stage before
    workers: str  # an SVG path of one square for each model that works here
    crew: str


@dataclass(frozen=True)
class Picture:
    stages: list[Stage]
    places: dict[str, Point]
    caption: str
    floor: int = FLOOR


def draw(run: Run, task: int) -> Picture:
    settings, outcomes = run.setup.instance(), run.outcomes | {"delivered": metrics.successes(run.outcomes)}
    solvers, prose = math.ceil(QUESTIONS / engine.batch_size(settings)), engine.in_prose(settings)
    mergers = sum(round(solvers ** (layer / settings.merge_depth)) for layer in range(settings.merge_depth))
    crews = {
        "assigned": int(settings.mode == "subagents"),
        "solved": solvers,
        "reported": solvers * prose,
        "merged": mergers * prose,
    }
    stages, before = [], run.setup.tasks
    for index, (name, label) in enumerate(STAGES.items()):
        count, crew = int(outcomes[name].sum()) if index else before, crews.get(name)
        words = "" if crew is None else counted(crew, "agent") if crew else "code"
        top = FLOOR - round(TALLEST * count / run.setup.tasks)
        stages.append(
            Stage(label, 40 + 78 * index, top, count, count - before, squares(crew or 0, 62, 46), words)
        )
        before = count
    places = {name: Point(stage.x, LANE + 14) for name, stage in zip(STAGES, stages, strict=True)}
    mended = f", {count:,} put right later" if (count := int(outcomes["put_right"].sum())) else ""
    return Picture(stages, places, f"{stages[2].right:,} solved{mended}, and {before:,} delivered")
