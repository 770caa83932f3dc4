"""The page's requests and Python's replies. Whatever happens, every request gets exactly one reply."""

import io
import json
import traceback
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from lab.core.cache import cached_run
from lab.core.errors import InputError
from lab.core.settings import SettingError
from lab.formats.csv_writing import write_csv
from lab.missions.mission_files import FORMAT
from lab.missions.progress import Progress
from lab.state import filing, opening, playing
from lab.state.profiles import Profile
from lab.ui.host import Host
from lab.ui.screen import Screen
from lab.ui.visit import Visit

# These stay in one place, so the chosen design can be painted first and its rivals after.
QUICK = "change", "edit", "select", "fire", "new-seed"


class Conversation:
    def __init__(self) -> None:
        self._visit = visit = Visit()
        self.session = session = visit.session
        self._queue, self._host = visit.queue, Host(session)
        self._stored = self._problem = ""
        self._extras: dict[str, Any] = {}
        self._history: list[dict[str, Any]] = []
        self._opened = 0  # addresses, so that the page can tell a reply from before its latest
        self._surviving = self._bad_link = False
        self._actions: dict[str, Callable[..., None]] = {
            "open": self._open,
            "play": partial(playing.play, session),
            "scene": partial(playing.go_to_scene, session),
            "mission": partial(playing.go_to_mission, session),
            "restart": partial(playing.restart, session),
            "advance": partial(playing.advance, session),
            "sandbox": session.sandbox,
            "bench": partial(playing.go_to_bench, session),
            "show": session.show,
            "change": lambda name, value, settled: session.change({name: value}, settled),
            "untype": session.untype,
            "pick-design": session.pick_design,
            "vary": session.vary,
            "undo": session.undo,
            "redo": session.redo,
            "receive": visit.uploads.receive,
            "import": visit.add_files,
            "example": lambda: filing.add(session, visit.reader.example()),
            "remove-file": partial(filing.remove, session),
            "regroup": partial(filing.regroup, session),
            "label-arm": partial(filing.label, session),
            "baseline-arm": lambda name: filing.refit(session, baseline=name),
            "refit": lambda: filing.refit(session),
            "release": partial(filing.release, session),
            "show-arms": visit.show_arms,
            "show-task": visit.show_task,
            "show-named-task": visit.show_named_task,
            "choose-plot": visit.plots.choose,
            "load-point": session.change,
            "cancel-import": partial(filing.cancel, session),
            "own-mission": partial(visit.teaching.take, visit.uploads),
            "own-design": visit.take_design,
            "save-design": self._save_design,
            "canvas": lambda on: visit.editor.show(on),
            "select": lambda part: visit.editor.select(part),
            "edit": lambda key: visit.editor.edit(key),
            "starter": self._save_starter,
            "embed": visit.teaching.choose,
            "embed-design": visit.teaching.embed_design,
            "embed-panel": visit.teaching.show_panel,
            "embed-control": visit.teaching.set_control,
            "host": self._host.hear,
            "save-profile": self._save_profile,
            "template": self._save_template,
            "cancel": self._queue.cancel,
            "resume": self._queue.resume,
            "report": self._write_report,
            "fire": session.fire,
            "new-seed": session.new_seed,
            "reset": session.reset,
            "pin": session.pin,
            "unfold": session.unfold,
            "find-lever": session.find_lever,
            "pick": session.pick,
            "hint": partial(playing.hint, session),
            "predict": partial(playing.predict, session),
            "forget-progress": partial(playing.forget_progress, session),
            "survive": self._survive,
            "export": self._export,
            "dismiss": lambda: None,  # any action clears a notice and closes the survival check
        }

    def answer(self, request: str) -> str:
        try:
            return json.dumps(self._reply(**json.loads(request)))
        except Exception as error:
            # With the request in it, since a repeated reply would not be sent.
            return json.dumps({"fault": _report(error), "request": request})

    def _reply(
        self, number: int, stored: str, address: str, actions: list[dict[str, Any]], plots: Sequence[str] = ()
    ) -> dict[str, Any]:
        """A request with no actions asks for some plots, or else for a slice of long work."""
        if plots:
            items = self._visit.plots.figures.items(plots)
            return {"number": number, "plots": items, "progress": self._visit.progress}
        self._extras, self._visit.teaching.address = {"number": number}, address
        self._history, before = [], self.session.state
        # A file comes in pieces, and the screen waits for the last.
        changed = any(action["do"] != "receive" for action in actions)
        quick = actions if all(action["do"] in QUICK for action in actions) else []
        if actions:
            self.act(stored, actions)
        elif (changed := self._work()) and self.session.state is not before and not self._bad_link:
            self._note_address(new_place=False)
        if changed:
            screen = self._screen(quick)
            self._extras |= {
                "html": screen.html(),
                "partial": screen.partial,
                "title": screen.title,
                "history": self._history,
                "opened": self._opened,
                "digest": screen.run.digest,
                "announcement": screen.announcement,
                "embed": self._host.news(),
            }
        if self.session.state is not before and not self.session.embedding:
            self._extras["tab"] = self.session.state.text()
        return self._extras | {"progress": self._visit.progress}

    def _screen(self, quick: Sequence[dict[str, Any]] = ()) -> Screen:
        return Screen(self._visit, self._problem, self._surviving, quick)

    def act(self, stored: str, actions: list[dict[str, Any]]) -> None:
        """Change the state, and draw nothing."""
        session = self.session
        session.notice, session.overruled, self._surviving = "", [], False
        self._problem = self._load(stored)
        saved = session.progress.text()
        for action in actions:
            name, place, listed = action.pop("do"), session.place, action.pop("listed", False)
            self._bad_link = False
            try:
                self._actions[name](**action)
            except InputError as error:
                self._problem = error.on_screen if isinstance(error, SettingError) else str(error)
            except Exception as error:
                self._problem = _report(error)
            self._host.watch()
            if moved := session.place != place and name != "open":
                self._extras["moved"] = True
            if not self._bad_link:  # which stays in the address bar, to be mended
                self._note_address(moved and not listed)
        if session.progress.text() != saved:
            self._extras["store"] = self._stored = session.progress.text()

    def _note_address(self, new_place: bool) -> None:
        """One entry for each place that some actions pass through. A frame's history is its host's."""
        session = self.session
        push = new_place and not session.embedding
        if self._history and not push:
            push = self._history.pop()["push"]
        self._history.append(
            {"link": session.link.fragment(), "origin": session.workspace.origin, "push": push}
        )

    def _open(self, fragment: str, origin: str | None = None, tab: str = "") -> None:
        """The browser has gone to an address. After a reload, it brings what the tab held."""
        self._history, self._opened, self._bad_link = [], self._opened + 1, True
        if tab:
            # Another build's cannot be read, and the address remains.
            with suppress(ValueError, LookupError, TypeError):
                opening.restore(self.session, tab)
        try:
            opening.follow(self.session, fragment, origin)
        except InputError as error:
            self._host.refuse(error)
            raise
        self._bad_link = False

    def _work(self) -> bool:
        try:
            return self._visit.work()
        except Exception as error:
            self._problem = _report(error)
            return True

    def _load(self, stored: str) -> str:
        """The browser's copy of the progress rules, since another tab may have added to it."""
        if stored != self._stored:
            self._stored = stored
            try:
                self.session.progress = Progress.read(stored)
            except InputError as error:
                self._extras["keep"] = stored
                return f"Your saved progress could not be read, so a copy of it has been kept. {error}"
        return ""

    def _survive(self) -> None:
        self._surviving = True

    def _write_report(self) -> None:
        self._download("swarm-lab-report.html", self._screen().system.report(self._visit.teaching.address))

    def _download(self, name: str, text: str) -> None:
        self._extras["download"] = {"name": name, "text": text}

    def _save_profile(self) -> None:
        if self.session.workspace.reading:
            raise InputError("Your files are still being read. Save the profile once that is done.")
        self._download("swarm-lab-profile.toml", Profile(self.session.layers).text())

    def _save_design(self, kind: str = "toml") -> None:
        from lab.ui import design_exports

        setup = self.session.setup
        if setup.bench.drawing:
            self._download(*design_exports.file(setup, kind))

    def _save_starter(self) -> None:
        bench = self.session.bench
        text = min((bench.folder / "missions").glob("*.toml")).read_text("utf-8")
        self._download(
            "my-mission.toml", f'format = {FORMAT}\nbench = "{bench.name}"\n' + text.partition("\n")[2]
        )

    def _save_template(self) -> None:
        from lab.intake.sheets import TEMPLATE

        self._download("swarm-lab-runs.csv", TEMPLATE)

    def _export(self, kind: str) -> None:
        run = cached_run(self.session.setup)
        text = io.StringIO()
        if kind == "csv":
            write_csv(run.columns, text)
        else:
            json.dump(run.to_dict(), text, indent=2)
        self._download(f"swarm-lab-{run.digest}.{kind}", text.getvalue())


def _report(error: Exception) -> str:
    traceback.print_exception(error)
    return f"The lab hit a fault of its own ({type(error).__name__}: {error})."
