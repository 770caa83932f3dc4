"""What a mission or a scene shows, until the reader asks for everything."""

from dataclasses import dataclass

from lab.core.bench import INDEX, Bench
from lab.core.errors import unknown
from lab.core.measures.metrics import Metric
from lab.formats.fields import Fields

KEYS = "panels", "figures", "noise"
PANELS = [name for name, panel in INDEX["panels"].items() if "introduction" in panel]


@dataclass(frozen=True)
class Focus:
    panels: tuple[str, ...]
    figures: tuple[Metric, ...]  # besides those of the goals
    noise: bool

    @classmethod
    def read(cls, fields: Fields, bench: Bench) -> Focus:
        panels = tuple(fields.each("panels", str, least=0))
        if strangers := [name for name in panels if name not in PANELS]:
            raise unknown("panel", strangers[0], PANELS)
        figures = tuple(map(bench.metric, fields.each("figures", str, least=0)))
        return cls(panels, figures, fields.get("noise", bool, False))
