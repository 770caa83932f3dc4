"""A browser's tab without the browser: its history, its storage, and the requests that the page makes."""

import base64
import html
import itertools
import json
import re

import lab
from lab.formats.files import File
from lab.ui.conversation import Conversation

FIRST_MISSION = "#v=2&mission=over-engineering"
ORIGINS = map(str, itertools.count())


class Tab:
    def __init__(self, fragment="", progress=""):
        self.progress, self.kept, self.heard = progress, "", []
        self.entries, self.at = [{"link": fragment, "origin": next(ORIGINS)}], 0
        self.reload()

    @property
    def session(self):
        return self.conversation.session

    @property
    def link(self):
        return self.entries[self.at]["link"]

    @property
    def values(self):
        return self.session.setup.stated

    @property
    def text(self):
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", self.html)).split())

    def ask(self, *actions):
        request = {
            "number": 0,
            "stored": self.progress,
            "address": "https://example.org/",
            "actions": actions,
        }
        self.reply = reply = json.loads(self.conversation.answer(json.dumps(request)))
        assert "fault" not in reply
        assert "a fault of its own" not in reply.get("html", "")
        self.html, self.digest = reply.get("html") or self.html, reply.get("digest") or self.digest
        self.progress, self.kept = reply.get("store", self.progress), reply.get("tab", self.kept)
        self.heard += (reply.get("embed") or {}).get("messages", [])
        for entry in reply.get("history", ()):
            self.at += entry["push"]
            self.entries[self.at : None if entry["push"] else self.at + 1] = [entry]
        if reply.get("partial"):
            self.first = self.html
            while "html" not in self.ask().reply:
                pass
            self.reply = reply | self.reply
        return self

    def do(self, do, **arguments):
        return self.ask({"do": do, **arguments})

    def type(self, **values):
        return self.ask(
            *(
                {"do": "change", "name": name, "value": value, "settled": True}
                for name, value in values.items()
            )
        )

    def _arrive(self, **more):
        return self.do("open", fragment=self.link, origin=self.entries[self.at]["origin"], **more)

    def reload(self):
        self.conversation = Conversation()
        return self._arrive(tab=self.kept)

    def follow(self, fragment):
        self.at += 1
        self.entries[self.at :] = [{"link": fragment, "origin": next(ORIGINS)}]
        return self._arrive()

    def go(self, steps):
        self.at += steps
        assert 0 <= self.at < len(self.entries)
        return self._arrive()

    def drop(self, *files, then="import", wait=True):
        for index, file in enumerate(files):
            name, text = (file.name, file.text) if isinstance(file, File) else file
            piece = base64.b64encode(text if isinstance(text, bytes) else text.encode()).decode()
            self.do("receive", index=index, name=name, piece=piece, first=not index)
        self.do(then, size=1, names="")
        return self.wait("import") if wait else self

    def wait(self, only=None):
        while only in self.reply["progress"] if only else self.reply["progress"]:
            self.ask()
        return self

    def download(self, do):
        return self.do(do).reply["download"]["text"]

    @property
    def profile(self):
        return lab.Profile.read(File("saved.toml", self.download("save-profile")))

    def tell(self, **message):
        """What a host hears after its `set`."""
        self.heard = []
        return self.do("host", message=json.dumps({"swarmLab": 1, "type": "set", **message})).heard


def runs_file(name="runs.csv", count=12, cached=0.7):
    rows = [
        f"{name}{task},{task % 4 > 0},{4 + task % 3},{3 + task % 3},{(read := 6000 * (4 + task % 3))},400,"
        f"{round(cached * read)}"
        for task in range(count)
    ]
    header = "task_id,success,model_calls,tool_calls,input_tokens,output_tokens,cached_tokens"
    return name, "\n".join([header, *rows, ""])


def tools_file(name="tools.json", count=30):
    stem = name.partition(".")[0]
    tools = [
        {"name": f"{stem}{index % 4}__get_{index}", "description": "Gets it. " * 9} for index in range(count)
    ]
    return name, json.dumps(tools)
