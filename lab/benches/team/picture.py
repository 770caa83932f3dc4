"""One request as swim lanes: who works, and when."""

from dataclasses import dataclass

from lab.core.cache import cached_replay
from lab.core.measures.units import counted
from lab.core.run import Run

LEFT, WIDTH, TOP, HEIGHT = 132, 326, 14, 270


@dataclass(frozen=True)
class Picture:
    lanes: dict[str, int]  # the height of each one's middle
    per_second: float
    caption: str
    end_s: float
    left: int = LEFT


def draw(run: Run, task: int) -> Picture:
    replay = cached_replay(run.setup, task)
    names = list(
        dict.fromkeys(each.route[0] for each in sorted(replay.moments, key=lambda each: each.start_s))
    )
    pitch, end = min(HEIGHT / len(names), 64), replay.totals["latency_s"]
    lanes = {
        name: round(TOP + HEIGHT / 2 + pitch * (index - (len(names) - 1) / 2))
        for index, name in enumerate(names)
    }
    agents = len({each.agent for each in replay.moments if each.calls_model})
    return Picture(
        lanes, WIDTH / (end or 1), f"Request {task}: {counted(agents, 'agent')}, lane by lane", end
    )
