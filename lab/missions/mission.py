"""What a mission is: stages that each start broken, with goals and a few unlocked controls."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from lab.core.bench import Bench, Event
from lab.core.errors import InputError
from lab.core.measures.limits import Limit
from lab.core.measures.metrics import Metric
from lab.core.settings import Value
from lab.core.setup import Setup
from lab.formats.fields import expect
from lab.missions.focus import Focus
from lab.missions.lessons import Lesson
from lab.missions.passages import Figure, Passage


@dataclass(frozen=True, kw_only=True)
class Stage:
    story: Passage
    event: Event | None = None  # fires as the stage begins
    start: Setup
    controls: Mapping[str, Sequence[Value]]  # each unlocked setting, with the values that it may take
    limits: tuple[Limit, ...] = ()
    # `largest` or `smallest`, and a setting that must be so within the limits
    extreme: tuple[str, str] | None = None
    hints: tuple[Passage, ...] = ()
    solution: Setup
    debrief: Passage = field(default_factory=Passage)
    focus: Focus | None = None  # without one, the whole screen shows
    drawn: bool = False  # the player may use any fair design, and not only those in `controls`
    models: tuple[str, ...] = ()  # that a drawn agent may be given by name; none stands for all

    @property
    def figures(self) -> list[Metric]:
        """The metrics that its lesson needs."""
        more = self.focus.figures if self.focus else ()
        return list(dict.fromkeys([*(limit.metric for limit in self.limits), *more]))

    def allows(self, setup: Setup) -> bool:
        """Whether the player can reach a setup. Any seed is allowed: grading ignores it."""
        locked = {name: self.start.values[name] for name in self.controls}
        listed = self.controls.keys() - {setup.bench.contrast} if self.drawn else self.controls
        return (
            setup.bench is self.start.bench
            and all(setup.values[name] in self.controls[name] for name in listed)
            and replace(setup, changes=(), seed=self.start.seed) == replace(self.start, changes=())
            and setup.values | locked == self.start.values
            and not self.objection(setup)
        )

    def objection(self, setup: Setup) -> str:
        """Why a drawn design is unfair, if it is."""
        drawing = setup.bench.drawing
        return drawing.objection(setup.effective, self.models) if self.drawn and drawing else ""

    def moves(self, setup: Setup) -> dict[str, Value]:
        return {name: setup.values[name] for name in self.controls}

    def after(self, moves: object) -> Setup | None:
        """Where some stored or carried moves lead, if they are allowed here."""
        with suppress(InputError):
            own = {name: value for name, value in expect(moves, dict, "It").items() if name in self.controls}
            setup = self.start.change(own)
            return setup if self.allows(setup) else None
        return None

    def designs(self) -> list[Setup]:
        """Every reachable setup, leaving out changes to controls that cannot matter."""
        return self.start.variations(self.controls)


@dataclass(frozen=True, kw_only=True)
class Scene(Stage):
    """A stage of the prologue, which has nothing to solve."""

    title: str
    note: str
    button: str  # that leads on
    replay: str  # how the task that it plays ends: `success` or a cause; without it, the picture is still


@dataclass(frozen=True)
class Prediction:
    """A question whose right answer is whichever choice lies nearest a computed figure."""

    question: Passage
    choices: tuple[tuple[str, float], ...]
    figure: Figure
    over: Figure | None  # divides the figure, for a question about a ratio
    reveal: Passage

    def right_choice(self) -> int:
        top, bottom = self.figure.value() or 0, self.over.value() if self.over else 1
        values = [near for _, near in self.choices]
        value = min(max(top / bottom if bottom else math.inf, min(values)), max(values))
        return min(range(len(values)), key=lambda index: abs(math.log(value / values[index])))


@dataclass(frozen=True, eq=False)
class Mission:
    name: str
    title: str
    misconception: str
    prediction: Prediction | None
    stages: tuple[Stage, ...]
    lesson: Lesson | None = None
    text: str = ""  # the file, unless it is built in
    former_names: tuple[str, ...] = ()

    @property
    def bench(self) -> Bench:
        return self.stages[0].start.bench

    @property
    def drawn(self) -> bool:
        """Whether it is a design challenge."""
        return any(stage.drawn for stage in self.stages)

    @property
    def is_prologue(self) -> bool:
        return isinstance(self.stages[0], Scene)

    def before(self, index: int, setup: Setup) -> Setup | None:
        """What a setup is measured against: its stage's start or, until a move, the time before the event."""
        earlier = self.stages[index].start
        if setup.same_but_for_luck(earlier):
            if not self.stages[index].event or not index:
                return None
            earlier = self.stages[index - 1].solution
        return replace(earlier, seed=setup.seed)

    @property
    def alone(self) -> bool:
        """Whether it is open from the start, and no part of a bench's series."""
        return bool(self.text) or self.drawn

    @property
    def key(self) -> str:
        """Its name in saved progress."""
        return f"{self.bench.name}/{self.name}"

    @property
    def keys(self) -> list[str]:
        """Every key that a receipt or saved progress may know it by."""
        return [f"{self.bench.name}/{name}" for name in (self.name, *self.former_names)]
