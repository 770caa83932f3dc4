"""Reading a prologue from TOML: scenes that each show one idea, and have no goal."""

from lab.core.bench import Bench
from lab.core.errors import unknown
from lab.core.setup import Setup
from lab.formats import files
from lab.formats.fields import Fields, within
from lab.missions import focus
from lab.missions.mission import Mission, Scene
from lab.missions.passages import Passage

NAME = "prologue"
SCENE_KEYS = "title", "story", "note", "button", "start", "control", "values", "replay", *focus.KEYS


def read_prologue(text: str, bench: Bench) -> Mission:
    fields = Fields(files.toml(text), "title", "start", "scenes")
    start, scenes = Setup(bench).change(fields.get("start", dict)), []
    for number, table in enumerate(fields.each("scenes", dict), 1):
        with within(f"scene {number}"):
            scenes.append(_read_scene(Fields(table, *SCENE_KEYS), start))
    return Mission(NAME, fields.get("title", str), "", None, tuple(scenes))


def _read_scene(fields: Fields, base: Setup) -> Scene:
    bench, start, controls = base.bench, base.change(fields.get("start", dict, {})), {}
    if name := fields.get("control", str, ""):
        if name not in bench.settings:
            raise unknown("control", name, bench.settings)
        controls[name] = tuple(map(bench.settings[name].read, fields.get("values", list)))
    endings = ["success", *(cause.name for cause in bench.causes)]
    if (replay := fields.get("replay", str, "")) not in ("", *endings):
        raise unknown("replay", replay, endings)
    return Scene(
        story=Passage.read(fields.get("story", str), {"start": start}),
        start=start,
        controls=controls,
        solution=start,
        focus=focus.Focus.read(fields, bench),
        title=fields.get("title", str),
        note=fields.get("note", str, ""),
        button=fields.get("button", str),
        replay=replay,
    )
