"""Which panels and figures are on a bench's screen, and what there is new to the player."""

from functools import cached_property
from itertools import takewhile

import numpy as np

from lab.core.bench import INDEX
from lab.core.engine.outcomes import SUCCESS
from lab.core.run import Run
from lab.core.settings import Setting
from lab.missions import mission_files
from lab.state.session import Session

EVERYTHING = "everything"  # the fold that shows a mission's whole screen
WHOLE_SCREEN = tuple(name for name in INDEX["panels"] if name != "reads")


class Shown:
    def __init__(self, session: Session) -> None:
        self.session, stage, embedding = session, session.stage, session.embedding
        self.figures = stage.figures if stage else []
        # An embedded mission has the panels that its host chose.
        focus = stage.focus if stage and (session.scene or not embedding) else None
        self.can_grow = bool(focus and not session.scene)
        self.focused = bool(focus and not (self.can_grow and EVERYTHING in session.unfolded))
        self.noise = not (focus and self.focused) or focus.noise
        self.panels = embedding.panels if embedding else WHOLE_SCREEN
        if focus and self.focused:
            self.panels = ("controls", "tiles", *focus.panels)

    @cached_property
    def _met(self) -> set[str]:
        """The panels, figures and controls of the prologue and of the stages before this one."""
        mission, here = self.session.mission, self.session.stage
        if not mission:
            return set()
        # A teacher's mission may be all that its player ever sees.
        prologue = None if mission.alone else mission_files.prologue(mission.bench)
        stages = (
            stage for each in (prologue, *mission_files.series(mission)) if each for stage in each.stages
        )
        return {
            name
            for stage in takewhile(lambda each: each is not here, stages)
            for name in (
                *(stage.focus.panels if stage.focus else ()),
                *(each.name for each in stage.figures),
                *stage.controls,
            )
        }

    def is_new(self, name: str) -> bool:
        """A scene's own words introduce what it shows, and a challenge assumes the missions."""
        drawn = self.session.stage and self.session.stage.drawn
        return self.can_grow and self.focused and not drawn and name not in self._met

    @property
    def new_controls(self) -> list[Setting]:
        names = self.session.stage.controls if self.session.stage else ()
        return [self.session.bench.settings[name] for name in names if self.is_new(name)]

    def introduction(self, panel: str) -> str:
        return str(INDEX["panels"][panel]["introduction"]) if self.is_new(panel) else ""


def plain_task(run: Run, ending: str) -> int:
    """A task to learn from: of those that end in this way, the first with the commonest number of calls."""
    code = next((cause.code for cause in run.setup.bench.causes if cause.name == ending), SUCCESS)
    rows = np.flatnonzero(run.outcomes["cause"] == code)
    calls = run.outcomes["calls"][rows].astype(np.intp)
    return int(rows[np.argmax(calls == np.bincount(calls).argmax())]) + 1 if rows.size else 1
