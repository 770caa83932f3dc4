"""What an embed and the page around it say to each other."""

import json
from dataclasses import replace
from typing import Any

from lab.core.cache import cached_run
from lab.core.errors import InputError, quote
from lab.core.setup import Setup
from lab.formats.fields import Fields
from lab.missions import receipts
from lab.missions.mission import Mission
from lab.state import links, opening
from lab.state.session import Session

VERSION = 1


class Host:
    def __init__(self, session: Session) -> None:
        self.session = session
        self._result: Setup | None = None  # the last that the host was told of
        self._solved: Mission | None = None
        self._messages: list[dict[str, Any]] = []

    def hear(self, message: str) -> None:
        """A host's mistake is told to the host, and not to its reader."""
        try:
            if len(message) > links.LONGEST_LINK or message.count("[") + message.count("{") > 20:
                raise InputError(
                    f"A message may have {links.LONGEST_LINK:,} characters at most, and little nesting."
                )
            self._obey(Fields(json.loads(message), "swarmLab", "type", "settings", "link"))
        except InputError as error:
            self.refuse(error)

    def _obey(self, message: Fields) -> None:
        session = self.session
        if (version := message.get("swarmLab", int)) != VERSION:
            raise InputError(f"swarmLab must be {VERSION}, not {version}.")
        if (kind := message.get("type", str)) not in ("set", "start"):
            raise InputError(f"type must be set or start, not {quote(kind)}.")
        if not session.embedding or kind == "start":
            return
        workspace, notice = session.workspace, ""
        if "link" in message:
            link = links.read_link(message.get("link", str))
            shown = link.embedding or session.embedding.suited(link.setup.bench, playing=bool(link.mission))
            shown = replace(shown, version=session.embedding.version)
            workspace, notice = opening.arrival(
                session, replace(link, view=None, embedding=shown), workspace.origin
            )
        layers, settings = workspace.link.layers, message.get("settings", dict, {})
        if session.embedding.version == 1:  # a preset or a model means what it did then
            later = {kind: settings[kind] for kind in settings.keys() & {"workload"}}
            first = {name: given for name, given in settings.items() if name not in later}
            layers = layers.of_version(1) if "preset" in first else layers
            settings = later | layers.bench.resolve(first, 1)
        layers = layers.override(settings)
        # Reset must come back here, or it would undo a change to a locked control.
        session.move(layers, workspace=replace(workspace, start=layers))
        session.notice = notice
        session.steps.clear()  # a reader cannot undo what the host has set
        self._result = None  # every `set` is answered

    def refuse(self, error: InputError) -> None:
        if self.session.embedding:
            self._messages.append({"type": "error", "message": str(error)})

    def watch(self) -> None:
        """Call it after each action. A mission is completed each time that it becomes solved."""
        session, mission = self.session, self.session.mission
        solved = (
            mission
            if session.embedding and mission and session.stage is mission.stages[-1] and session.won
            else None
        )
        if solved and solved is not self._solved:
            receipt = receipts.write(solved, session.progress.prediction(solved), session.settled)
            self._messages.append(
                {"type": "completed", "mission": solved.name, "title": solved.title, "receipt": receipt}
            )
        self._solved = solved

    def news(self) -> dict[str, Any] | None:
        """Nothing unless this is an embed, which cannot show or take a reader's files."""
        session, messages = self.session, self._messages
        self._messages = []
        if not session.embedding:
            return None
        if session.settled != self._result:
            self._result = session.settled
            link = links.Link.to(session.settled).fragment()
            messages.append({"type": "result", **cached_run(session.settled).to_dict(), "link": link})
        messages.sort(key=lambda each: each["type"] == "completed")  # after the result that completes it
        return {"theme": session.embedding.theme, "messages": messages}
