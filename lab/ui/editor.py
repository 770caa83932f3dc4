"""The canvas's actions: picking a part of the design, and making an edit."""

from collections.abc import Sequence
from typing import Any

from lab.benches.architectures import edits
from lab.state.session import Session
from lab.ui.canvas import Canvas
from lab.ui.job_queue import JobQueue


class Editor:
    def __init__(self, session: Session, queue: JobQueue) -> None:
        self.session, self.queue = session, queue
        self._picked: tuple[Any, ...] = ()
        self._place = session.place

    @property
    def picked(self) -> tuple[Any, ...]:
        """What the panel shows: its kind, and then which. A challenge must not open on its own answers."""
        return self._picked if self._place == self.session.place else ()

    @property
    def models(self) -> Sequence[str]:
        return self.session.stage.models if self.session.stage else ()

    def canvas(self) -> Canvas:
        return Canvas(self.session, self.queue, self.picked, self.models)

    def show(self, on: bool) -> None:
        self.select([])
        if self.session.bench.drawing:
            self.session.show_canvas(on)

    def select(self, part: list[Any]) -> None:
        self._picked, self._place = tuple(part), self.session.place

    def edit(self, key: str) -> None:
        session = self.session
        if not session.bench.drawing:
            return  # the reader has gone to another bench since the click
        found = (each for each in edits.offers(session.setup.effective, self.models) if each.key == key)
        if not (offer := next(found, None)):
            return  # the second half of a double click
        session.move(session.layers.change({session.bench.contrast: offer.edit().design}), edited=True)
        if self.picked[:1] in (("domain",), ("join",)):
            self.select([])
