"""The screens of the prologue and the first mission, worked out so that they answer before Python is up."""

import html
import json
import re
from collections.abc import Iterator
from itertools import product
from typing import Any, NamedTuple

from lab.core.settings import spell
from lab.missions import mission_files
from lab.state.session import Session
from lab.ui.conversation import Conversation

from . import packs

Action = dict[str, Any]
BUTTONS = "scene", "predict", "hint", "advance"
DRAWN = "html", "title", "digest", "announcement"  # of a reply


class Place(NamedTuple):
    """All that decides one of these screens."""

    link: str
    stored: str  # the player's progress
    hints: int = 0

    @classmethod
    def of(cls, session: Session) -> Place:
        return cls(session.link.fragment(), session.progress.text(), session.hints_shown)

    @property
    def way_in(self) -> list[Action]:
        return [{"do": "open", "fragment": self.link}, *({"do": "hint"} for _ in range(self.hints))]


def key(action: Action) -> str:
    """As `shipped.js` makes it."""
    return " ".join(spell(value) for name, value in action.items() if name != "settled")


def _after(place: Place, *actions: Action) -> Session:
    conversation = Conversation()
    conversation.act(place.stored, [*place.way_in, *map(dict, actions)])
    return conversation.session


def _moves(session: Session, screen: str) -> Iterator[Action]:
    """All that the screen offers, up to the end of the first mission."""
    if session.stage and (session.scene or session.mission is mission_files.built_in(session.bench)[0]):
        buttons = (json.loads(html.unescape(each)) for each in re.findall(r'data-action="(.*?)"', screen))
        yield from (each for each in buttons if each["do"] in BUTTONS)
        for name, values in session.stage.controls.items():
            yield from ({"do": "change", "name": name, "value": each, "settled": True} for each in values)


def explore(folder: str) -> tuple[list[dict[str, Any]], packs.Files]:
    """Each place with where its moves lead, and the screens' files. The first place is a newcomer's."""
    numbers, queue, table, files = dict[Place, int](), list[Place](), list[dict[str, Any]](), packs.Files()

    def number(place: Place) -> int:
        if place not in numbers:
            numbers[place] = len(queue)
            queue.append(place)
        return numbers[place]

    homes = {"": number(Place.of(_after(Place("", ""))))}  # where the bare address leads, by progress
    scenes, unplayed = dict[str, None](), dict[str, None]()
    for place in queue:  # which grows meanwhile
        conversation = Conversation()
        request = {"number": 0, "stored": place.stored, "address": "", "actions": place.way_in}
        reply = json.loads(conversation.answer(json.dumps(request)))
        screen = json.dumps({name: reply[name] for name in DRAWN}).encode()
        files[file := f"{folder}/{packs.stamped('screen.txt', screen)}"] = screen
        here, moves = conversation.session, {}
        for action in _moves(here, reply["html"]):
            there = _after(place, action)
            moves[key(action)] = number(Place.of(there)), there.place != here.place
        table.append(place._asdict() | {"file": file, "moves": moves})
        if place.stored not in homes:
            homes[place.stored] = number(Place.of(_after(Place("", place.stored))))
        # Until a mission is played, Back or a link may lead to any scene.
        scenes |= {place.link: None} if here.scene else {}
        unplayed |= {place.stored: None} if len(here.progress.records) <= 1 else {}
        for link, stored in product(scenes, unplayed):
            number(Place(link, stored))
    for home in homes.values():
        table[home]["home"] = True
    first, _ = table[0]["moves"][key({"do": "scene", "index": 1})]
    table[first]["screen"] = json.loads(
        files[table[first]["file"]]
    )  # so that the first move waits for no file
    return table, files
