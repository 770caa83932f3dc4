"""One visit to the lab: what each of the reader's actions makes of its state."""

import secrets
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from lab import benches
from lab.core.bench import DEFAULT_BENCH, Bench
from lab.core.errors import InputError, listing
from lab.core.run import read_task
from lab.core.setup import Setup
from lab.core.shorthands import STARTS
from lab.missions import grading
from lab.missions.mission import Mission, Scene, Stage
from lab.missions.progress import Progress
from lab.state.embedding import Embedding
from lab.state.layers import Layers
from lab.state.links import Link
from lab.state.undo import Steps
from lab.state.workspaces import State, Workspace

MOST_TASKS_ON_PAGE = 100_000


class Session:
    def __init__(self) -> None:
        self.state = State((Workspace(Link(Layers(benches.load(DEFAULT_BENCH)))),))
        self.steps = Steps()
        self.progress = Progress()  # outside the state, since it outlasts the visit and cannot be undone
        self.dragged_from: State | None = None  # while a slider is held
        self.unfolded: set[str] = set()
        self.lever_search = ""
        self.hints_shown = 0
        self.notice = ""
        self.overruled: list[str] = []  # the typed values that the notice offers to give up

    @property
    def workspace(self) -> Workspace:
        return self.state.current

    @property
    def link(self) -> Link:
        return replace(self.workspace.link, view=self.view)

    @property
    def view(self) -> str | None:
        return self.state.view

    @property
    def layers(self) -> Layers:
        return self.workspace.link.layers

    @property
    def setup(self) -> Setup:
        return self.layers.setup

    @property
    def settled(self) -> Setup:
        return (self.dragged_from or self.state).current.link.setup

    @property
    def baseline(self) -> Setup | None:
        if fixed := self.workspace.link.baseline or self.workspace.unedited:
            return fixed
        if self.mission and not self.mission.drawn:
            return self.mission.before(self.stage_index, self.setup)
        return self.settled if self.dragged_from else self.workspace.previous

    @property
    def bench(self) -> Bench:
        return self.layers.bench

    @property
    def embedding(self) -> Embedding | None:
        return self.workspace.link.embedding

    @property
    def mission(self) -> Mission | None:
        return self.workspace.link.mission

    @property
    def stage_index(self) -> int:
        return self.workspace.link.stage

    @property
    def stage(self) -> Stage | None:
        return self.mission.stages[self.stage_index] if self.mission else None

    @property
    def scene(self) -> Scene | None:
        return self.stage if isinstance(self.stage, Scene) else None

    @property
    def place(self) -> str:
        """A change of place is a new entry in the browser's history."""
        if self.view == "teach":  # where the bench is one choice among others
            return self.view
        return f"{self.bench.name}/{self.view}/{self.mission and self.mission.name}/{self.stage_index}"

    @property
    def passes(self) -> bool:
        """Passing over the answer in mid-drag does not count."""
        return bool(self.stage and not self.scene and grading.passes(self.stage, self.settled))

    @property
    def won(self) -> bool:
        """A setup that came in someone's link may pass, and still not be this player's win."""
        mission = self.mission
        return bool(
            mission and self.progress.has_won(mission, self.stage_index, self.settled) and self.passes
        )

    @property
    def may_predict(self) -> bool:
        return bool(self.mission and not self.stage_index and self.progress.may_predict(self.mission))

    def commit(self, state: State, settled: bool = True) -> None:
        """Every change of state comes through here."""
        before = self.dragged_from or self.state
        old = before.find(state.current)
        if state.current.key != self.workspace.key:
            self.hints_shown = 0
        if old and state.current.link.layers.capped.keys() - old.link.layers.capped.keys():
            self.notice = " ".join(state.current.link.layers.notes())
        self.state, self.dragged_from = state.with_its_design(), None if settled else before
        if settled:
            self.steps.note(before, state)

    def undo(self) -> None:
        self._return_to(self.steps.undo(), "undone")

    def redo(self) -> None:
        self._return_to(self.steps.redo(), "redone")

    def _return_to(self, state: State | None, verb: str) -> None:
        if state:
            if (state.current.key, state.view) != (self.workspace.key, self.view):
                self.notice = f"The change that you made here has been {verb}."
            left = self.state.find(state.current)
            moved = left and left.link.setup != state.current.link.setup
            self.state = (
                state.update(replace(state.current, previous=left.link.setup)) if left and moved else state
            )
            self.dragged_from = None

    # Going places

    def enter(self, workspace: Workspace, view: str | None = None) -> None:
        self.commit(self.state.enter(workspace, view))

    def sandbox(self, view: str | None = None) -> None:
        self.enter(self.state.sandbox(self.bench), view)

    def show(self, view: str | None) -> None:
        if view == "system" and self.mission:  # it needs every control
            self.sandbox(view)
        self.commit(replace(self.state, view=view))

    # Changing the setup

    def move(
        self, layers: Layers, settled: bool = True, workspace: Workspace | None = None, edited: bool = False
    ) -> None:
        """The player's own change, to the open workspace or to one that is opened with it."""
        workspace, before = workspace or self.workspace, None if workspace else self.settled
        mission, index = workspace.link.mission, workspace.link.stage
        check_size(layers.setup)
        if mission and not mission.stages[index].allows(layers.setup):
            why = mission.stages[index].objection(layers.setup) or "This mission does not allow that change."
            raise InputError(f"{why} In the sandbox, everything is open.")
        moved = not layers.setup.same_but_for_luck(before or workspace.link.setup)
        if before and self.dragged_from:
            workspace = replace(workspace, previous=self.dragged_from.current.previous)
        self.commit(self.state.enter(workspace.move(layers, before, edited), self.view), settled)
        if mission and moved:
            self.progress.forfeit(mission)
            # A friend's link to the end of a challenge is one edit from a win, so the start comes first.
            skipped = mission.drawn and index > self.progress.cleared(mission) and not workspace.link.unlocked
            if settled and self.passes and not (skipped or workspace.borrowed):
                self.progress.clear(mission, index, self.setup)

    def change(self, changes: dict[str, Any], settled: bool = True) -> None:
        """A workload is a fresh start, so it replaces typed values, where a preset keeps them.

        Both keep a named model whole.
        """
        before = self.layers
        changes = before.models | changes if changes.keys() & {*STARTS} else changes
        self.move(before.override(changes) if "workload" in changes else before.change(changes), settled)
        for kind in changes.keys() & {*STARTS}:
            self._say_what_stays(kind, self.bench.shorthands[kind].option(changes[kind]).values, before)

    def _say_what_stays(self, kind: str, values: Mapping[str, Any], before: Layers) -> None:
        def labels(names: Iterable[str]) -> str:
            return listing([self.bench.settings[name].label for name in names], "and")

        typed = self.layers.overruled(values)
        given = [name for name in values if name not in typed and self.setup.values[name] != values[name]]
        givers = (
            ("you set", typed),
            ("your files gave", [name for name in given if name in self.layers.files]),
            (
                "the workload gives",
                [name for name in given if name in self.layers.workload.keys() - self.layers.files],
            ),
        )
        notices = []
        if kept := [f"what {who} for {labels(names)}" for who, names in givers if names]:
            notices.append(f"The {kind} has kept {', and '.join(kept)}.")
        if lost := [name for name in before.overruled(values) if name not in typed]:
            notices.append(f"The {kind} has replaced what you set for {labels(lost)}. Undo brings it back.")
        if notices:
            self.notice, self.overruled = " ".join(notices), typed

    def untype(self, names: list[str]) -> None:
        """Give up typed values for the files' or the preset's."""
        self.move(self.layers.untype(names).unpick(names))

    def vary(self, name: str, on: bool) -> None:
        others = [each for each in self.layers.asked.varied(self.bench) if each != name]
        if not (on or others):
            raise InputError("The search needs at least one setting to vary.")
        self.move(self.layers.change({"vary": [*others, name] if on else others}))

    def pick_design(self, changes: dict[str, Any], leaving: bool = False) -> None:
        """Take up a cell of the map, or, `leaving` for the sandbox, a design that a search found."""
        self.move(self.layers.pick(changes) if leaving else self.layers.today.change(changes))
        if leaving:
            self.sandbox()

    def fire(self, event: str, on: bool) -> None:
        others = [name for name in self.setup.events if name != event]
        self.change({"events": [*others, event] if on else others})

    def new_seed(self) -> None:
        self.change({"seed": (self.setup.seed + 1 + secrets.randbelow(9999)) % 10_000})

    def reset(self) -> None:
        """Take back what was set by hand. Files and the question stay, since each has a card of its own."""
        plain = self.workspace.start or replace(self.layers.files_alone, asked=self.layers.asked)
        start = self.progress.start(self.mission, self.stage_index) if self.mission else None
        self._edit(replace(self.workspace.move(Layers.of(start) if start else plain), borrowed=False))

    def pin(self, on: bool) -> None:
        self._edit(self.workspace.relink(baseline=self.setup if on else None))

    def show_canvas(self, on: bool) -> None:
        self._edit(self.workspace.relink(editing=self.setup.design if on else ""))

    def pick(self, task: int) -> None:
        self._edit(self.workspace.relink(task=read_task(self.setup, task)))

    def _edit(self, workspace: Workspace) -> None:
        self.commit(self.state.update(workspace))

    def unfold(self, name: str, on: bool) -> None:
        self.unfolded = self.unfolded | {name} if on else self.unfolded - {name}

    def find_lever(self, text: str) -> None:
        self.lever_search = text


def check_size(setup: Setup) -> None:
    most = MOST_TASKS_ON_PAGE // setup.bench.weight
    if setup.tasks > most:
        raise InputError(
            f"tasks must be at most {most:,} on this page, not {setup.tasks:,}. The command line runs more."
        )
