"""The Teach view: the embed builder, and a teacher's own mission."""

import zlib
from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import escape

from lab import benches
from lab.benches import includes
from lab.core.errors import InputError
from lab.core.setup import Setup
from lab.formats import files
from lab.missions import mission_files
from lab.missions.checking import checking
from lab.missions.mission import Mission, Scene
from lab.state import embedding, links
from lab.state.embedding import Embedding
from lab.state.layers import Layers
from lab.state.session import Session
from lab.state.workspaces import Builder
from lab.ui.job_queue import JobQueue, QueuedJob
from lab.ui.uploads import Uploads

SANDBOX = "allow-scripts allow-same-origin allow-downloads"
HEIGHTS = 600, 900, 1300


class Teaching:
    heights = tuple((str(each), f"{each} px") for each in HEIGHTS)

    def __init__(self, session: Session, queue: JobQueue) -> None:
        self.session, self.queue = session, queue
        self.address = ""

    @property
    def builder(self) -> Builder:
        return self.session.state.builder

    @property
    def own(self) -> Mission | None:
        return self.builder.own

    @property
    def draft(self) -> Embedding:
        return self.builder.embedding.suited(self.session.bench, playing=bool(self.mission))

    @property
    def site(self) -> str:
        return self.address.rpartition("/")[0] + "/"

    @property
    def missions(self) -> dict[str, Mission]:
        others = [*mission_files.added().values(), *filter(None, [self.own])]
        found = [
            *filter(None, [mission_files.prologue(self.session.bench)]),
            *mission_files.offered(self.session.bench),
            *(each for each in others if each.bench is self.session.bench),
        ]
        return {each.name: each for each in found}

    @property
    def starts(self) -> list[tuple[str, str]]:
        """The menu's words and labels. A later scene of the prologue has its number after a colon."""
        found = [("", "The setup that you have open")]
        for name, mission in self.missions.items():
            found.append((name, mission.title))
            for index, stage in enumerate(mission.stages):
                if index and isinstance(stage, Scene):
                    found.append((f"{name}:{index}", f"{mission.title}, from “{stage.title}”"))
        return found

    @property
    def mission(self) -> Mission | None:
        return self.missions.get(self.builder.mission.partition(":")[0])

    def _opening(self, mission: Mission) -> links.Link:
        scene = int(self.builder.mission.partition(":")[2] or 0) if mission.is_prologue else 0
        return links.opening(mission, scene)

    @property
    def setup(self) -> Setup:
        """An embed gets published, so it never starts from what was read from the teacher's own files."""
        return self.session.layers.with_files(Layers(self.session.bench)).setup

    @property
    def controls(self) -> dict[str, str]:
        """A mission has locks of its own."""
        return {} if self.mission else embedding.controls(self.session.bench)

    @property
    def source(self) -> str:
        mission, title = self.mission, self.mission.title if self.mission else self.session.bench.question
        link = self._opening(mission) if mission else links.Link.to(self.setup)
        shown = replace(self.draft, title=title)
        return f"{self.site}embed.html{replace(link, embedding=shown, unlocked=False).fragment()}"

    @property
    def preview(self) -> str:
        """An id that changes with the source, since sending a frame elsewhere adds to the history."""
        return f"preview-{zlib.crc32(self.source.encode())}"

    @property
    def code(self) -> str:
        height = self.builder.height
        return (
            f'<iframe src="{escape(self.source)}" title="Swarm Lab" width="100%" height="{height}" '
            f'style="border:0" loading="lazy" allow="clipboard-write" sandbox="{SANDBOX}"></iframe>'
        )

    def link_to(self, mission: Mission) -> str:
        return self.site + self._opening(mission).fragment()

    @property
    def check(self) -> QueuedJob | None:
        return self.queue.submit("check", self.own, partial(checking, self.own)) if self.own else None

    def _build(self, bench: str | None = None, **changes: Any) -> None:
        state = replace(self.session.state, builder=replace(self.builder, **changes))
        self.session.commit(state.enter(state.sandbox(benches.load(bench)), "teach") if bench else state)

    def _show(self, **changes: Any) -> None:
        self._build(embedding=replace(self.builder.embedding, **changes))

    def choose(
        self,
        bench: str | None = None,
        mission: str | None = None,
        theme: str | None = None,
        height: str | None = None,
    ) -> None:
        old = self.builder
        self._build(
            bench,
            mission=old.mission if mission is None else mission,
            height=int(height or old.height),
            embedding=replace(old.embedding, theme=theme or old.embedding.theme),
        )

    def embed_design(self) -> None:
        self._build(self.session.bench.name, mission="")

    def show_panel(self, panel: str, on: bool) -> None:
        shown = {*self.builder.embedding.panels} - {panel}
        self._show(panels=tuple(each for each in embedding.PANELS if each in shown or (on and each == panel)))

    def set_control(self, control: str, state: str) -> None:
        old = self.builder.embedding
        locked, hidden = (
            (*(each for each in words if each != control), *[control] * (state == name))
            for name, words in (("locked", old.locked), ("hidden", old.hidden))
        )
        self._show(locked=locked, hidden=hidden)

    def take(self, uploads: Uploads, size: int, names: str) -> None:
        try:
            given = [files.File.of(*each) for each in uploads.take(size, names, files.LARGEST_SMALL_FILE)]
            missions = [each for each in given if not includes.is_design(each)]
            if len(missions) != 1:
                raise InputError("Choose one mission file, with any designs that it names.")
            file = includes.whole(missions[0], includes.among(given))
            mission = mission_files.read_own(file.name, file.text)
            links.opening(mission)
        except InputError as error:
            self._build(problem=str(error))
        else:
            self._build(mission.bench.name, mission=mission.name, own=mission, problem="")
