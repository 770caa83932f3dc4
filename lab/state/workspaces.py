"""All that a reader has done in one visit, as one value. Whatever leaves the page is written from it."""

import json
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from lab.core.bench import Bench
from lab.core.errors import InputError
from lab.core.setup import Setup
from lab.missions import mission_files
from lab.missions.mission import Mission
from lab.state.embedding import Embedding
from lab.state.imports import Fit, Imports
from lab.state.layers import Layers
from lab.state.links import Link, read_link

MOST_DESIGNS = 8


@dataclass(frozen=True)
class Workspace:
    """A bench's sandbox, one stage of a mission, or an embed."""

    link: Link  # without a view
    origin: str = ""  # marks the entries in the browser's history that show this workspace
    previous: Setup | None = None  # the settled setup before this one
    imports: Imports = field(default_factory=Imports)
    fit: Fit = field(default_factory=Fit)  # of other imports, while these are being read
    start: Layers | None = None  # where Reset goes in an embed
    borrowed: bool = False  # it came in a link that solves a challenge, so no edit of it is the player's win

    @classmethod
    def of(cls, link: Link, origin: str = "", *kept: Any) -> Workspace:
        fit = Fit.carried(link.layers, *kept)
        start = link.layers if link.embedding else None
        return cls(replace(link, view=None, notice=""), origin, None, fit.imports, fit, start)

    @cached_property
    def key(self) -> tuple[Any, ...]:
        link = self.link
        return link.layers.bench, link.mission and link.mission.key, link.stage, bool(link.embedding)

    @cached_property
    def fragment(self) -> str:
        return self.link.fragment()

    @property
    def edits(self) -> tuple[Any, ...]:
        """What Undo puts back."""
        return self.link.layers, self.link.baseline, self.imports

    @property
    def reading(self) -> bool:
        return self.imports != self.fit.imports

    def relink(self, **changes: Any) -> Workspace:
        return replace(self, link=replace(self.link, **changes))

    @cached_property
    def unedited(self) -> Setup | None:
        """The same tasks on the design that the canvas started from, if that still suits them."""
        with suppress(InputError):
            if (start := self.link.editing) and start != (setup := self.link.setup).design:
                return setup.change({setup.bench.contrast: start})
        return None

    def move(self, layers: Layers, settled: Setup | None = None, edited: bool = False) -> Workspace:
        """A drag is one change, so each of its moves is measured from the `settled` setup."""
        before, task, editing = settled or self.link.setup, self.link.task, self.link.editing
        if edited:
            editing = editing or before.design
        elif editing and layers.setup.design != self.link.setup.design:  # the canvas starts afresh from it
            editing = layers.setup.design
        task = task if task and task <= layers.setup.tasks else None
        moved = self.relink(layers=layers, task=task, editing=editing)
        return replace(moved, previous=before) if layers.setup != before else moved


@dataclass(frozen=True)
class Builder:
    """What has been chosen in the Teach view."""

    embedding: Embedding = field(default_factory=Embedding)
    mission: str = ""  # its name
    height: int = 900
    own: Mission | None = None
    problem: str = ""  # with a later file than `own`


@dataclass(frozen=True)
class State:
    workspaces: tuple[Workspace, ...]  # in the order of their last use
    view: str | None = None
    builder: Builder = field(default_factory=Builder)
    designs: tuple[str, ...] = ()  # the reader's own, so that one can be chosen again

    @property
    def current(self) -> Workspace:
        return self.workspaces[-1]

    def find(self, like: Workspace) -> Workspace | None:
        return next((each for each in self.workspaces if each.key == like.key), None)

    def sandbox(self, bench: Bench) -> Workspace:
        fresh = Workspace(Link(Layers(bench)))
        return self.find(fresh) or fresh

    def missions(self, bench: Bench) -> list[Workspace]:
        """Those that have been opened, the latest first."""
        links = ((each, each.link) for each in reversed(self.workspaces))
        return [
            each for each, link in links if link.mission and link.setup.bench is bench and not link.embedding
        ]

    def enter(self, workspace: Workspace, view: str | None = None) -> State:
        others = (each for each in self.workspaces if each.key != workspace.key)
        return replace(self, workspaces=(*others, workspace), view=view)

    def update(self, workspace: Workspace) -> State:
        """Change a workspace without going there."""
        updated = (workspace if each.key == workspace.key else each for each in self.workspaces)
        return replace(self, workspaces=tuple(updated))

    def with_its_design(self) -> State:
        """A design of the reader's own joins the menu, in place of any that has its title."""
        setup = self.current.link.setup
        word, library = (
            str(setup.values[setup.bench.contrast]),
            setup.bench.settings[setup.bench.contrast].about.library,
        )
        if not library or word in (*library.names, *self.designs) or self.current.link.embedding:
            return self
        others = [each for each in self.designs if library.label(each) != library.label(word)]
        return replace(self, designs=(*others[1 - MOST_DESIGNS :], word))

    def text(self) -> str:
        """What the browser keeps for the tab, so that a reload finds every workspace. It holds no file."""
        builder, shown = self.builder, self.builder.embedding
        return json.dumps(
            {
                "links": [
                    [each.fragment, each.origin, *each.fit.kept()]
                    for each in self.workspaces
                    if not each.link.embedding
                ],
                "embedding": [shown.panels, shown.locked, shown.hidden, [shown.theme]],
                "borrowed": [each.fragment for each in self.workspaces if each.borrowed],
                "designs": self.designs,
                "builder": [builder.mission, builder.height, builder.own and builder.own.text],
            }
        )

    @classmethod
    def read(cls, text: str) -> State:
        kept = json.loads(text)
        panels, locked, hidden, (theme,) = map(tuple, kept["embedding"])
        mission, height, own = kept["builder"]
        own = mission_files.read_own("Your mission", own) if own else None
        return cls(
            tuple(
                replace(Workspace.of(read_link(link), *rest), borrowed=link in kept["borrowed"])
                for link, *rest in kept["links"]
            ),
            builder=Builder(Embedding(panels, locked, hidden, theme), mission, height, own),
            designs=tuple(kept["designs"]),
        )
