"""Links: a URL fragment holds the model version and what differs from the defaults, or a mission's start."""

import re
from dataclasses import dataclass, field, replace
from urllib.parse import parse_qsl, urlencode

from lab import benches
from lab.core.bench import DEFAULT_BENCH
from lab.core.errors import InputError, quote, unknown
from lab.core.run import read_task
from lab.core.settings import SWITCH_WORDS, Value, spell
from lab.core.setup import MODEL_VERSION, Setup
from lab.formats import packing
from lab.formats.fields import within
from lab.missions import mission_files
from lab.missions.mission import Mission
from lab.state.embedding import Embedding
from lab.state.layers import Layers
from lab.state.question import Question

LONGEST_LINK = 8000
VIEWS = (
    "system",
    "benches",
    "ending",
    "model",
    "evidence",
    "teach",
)  # pages that show a setup in another way than the main screen
LAYER_KEYS = "files", "typed", "picked"


@dataclass(frozen=True)
class Link:
    layers: Layers
    mission: Mission | None = None
    stage: int = 0
    view: str | None = None
    task: int | None = None  # the one picked for replay
    baseline: Setup | None = None  # if one is pinned
    embedding: Embedding | None = None
    unlocked: bool = False  # a teacher's link, which skips the order of missions
    editing: str = ""  # while the canvas is open, the design that the edits started from
    notice: str = field(default="", compare=False)  # of the corrections since it was written

    @classmethod
    def to(cls, setup: Setup, mission: Mission | None = None, stage: int = 0, unlocked: bool = False) -> Link:
        return cls(Layers.of(setup), mission, stage, unlocked=unlocked)

    @property
    def setup(self) -> Setup:
        return self.layers.setup

    @property
    def question(self) -> Question:
        return self.layers.question

    def fragment(self) -> str:
        pairs = [("v", str(MODEL_VERSION))]
        if self.setup.bench.name != DEFAULT_BENCH:
            pairs.append(("bench", self.setup.bench.name))
        if self.view:
            pairs.append(("view", self.view))
        if self.mission:
            pairs.append(
                ("own", packing.pack(self.mission.text))
                if self.mission.text
                else ("mission", self.mission.name)
            )
            pairs += [("stage", str(self.stage + 1))] + [("unlock", "true")] * self.unlocked
        base = self.mission.stages[self.stage].start if self.mission else None
        pairs += self.setup.pairs(base) + self.question.pairs() + _layer_pairs(self.layers)
        if self.baseline:
            pairs.append(("baseline", ",".join(map(":".join, self.baseline.pairs(base)))))
        if self.editing:  # which is short until the first edit
            pairs.append(("edit", "true" if self.editing == self.setup.design else self.editing))
        if self.task:
            pairs.append(("task", str(self.task)))
        pairs += self.embedding.pairs() if self.embedding else []
        return "#" + urlencode(pairs, safe=",:")


def _layer_pairs(layers: Layers) -> list[tuple[str, str]]:
    """What the numbers alone do not show: where each came from, and any value that a higher layer hides."""
    values = layers.setup.stated
    misleading = Layers.of(layers.setup, layers.files).preset != layers.preset
    typed = {
        name: value
        for name, value in layers.typed.items()
        if name in layers.picked
        or value == layers.beneath[name]
        or (misleading and any(name in each.values for each in layers.bench.starts("preset")))
    }
    lists = []
    for key, layer in zip(LAYER_KEYS, (layers.files, typed, layers.picked), strict=True):
        entries = (
            name.replace("_", "-") + ("" if layer[name] == values[name] else f":{spell(layer[name])}")
            for name in layers.bench.in_order(layer.keys() & layers.bench.settings.keys())
        )
        lists.append((key, ",".join(entries)))
    return [(key, text) for key, text in lists if text]


def _entries(text: str) -> list[tuple[str, str]]:
    """The names in a list such as `tools,breadth:3`, each with any value. A list of sizes has commas too."""
    return [entry.strip().partition(":")[::2] for entry in re.split(r",(?!\d)", text) if entry]


def _read_layers(setup: Setup, lists: list[str], question: Question, version: int) -> Layers:
    settings = setup.bench.settings

    def read(text: str) -> dict[str, Value]:
        found = {}
        for flag, value in _entries(text):
            if (name := flag.replace("-", "_")) not in settings:
                raise unknown("setting", flag, settings)
            found[name] = settings[name].read(value) if value else setup.values[name]
        return found

    files, typed, picked = map(read, lists)
    old = setup.bench.old_defaults.get(version, {})
    if not files and (measured := question.intervals(setup.values)):  # with what they were fitted on
        files = {name: setup.values[name] for name in [*old, *measured]}
    # However many of its defaults an older link changes, they are its preset.
    stated = [name for name, value in old.items() if setup.values[name] != value and name not in files]
    layers = Layers.of(setup, files, [*typed, *stated]).untype(picked).asking(question)
    return replace(
        layers,
        preset=old or layers.preset,
        typed={**layers.typed, **{name: typed[name] for name in picked if name in typed}},
        picked={name: setup.values[name] for name in picked},
    )


def _read_baseline(base: Setup, text: str) -> Setup:
    with within("baseline"):
        fields, events = split_link("#" + urlencode(_entries(text)))
        return _read_setup(base, fields, events)


def _read_start(setup: Setup, text: str) -> str:
    contrast = setup.bench.settings[setup.bench.contrast]
    with within("edit"):
        if not setup.bench.drawing:
            raise InputError(f"The {setup.bench.title} bench has no design to edit.")
        if text.lower() in SWITCH_WORDS:
            return setup.design if SWITCH_WORDS[text.lower()] else ""
        return str(contrast.read(text))


def _read_setup(base: Setup, fields: dict[str, str], events: list[str]) -> Setup:
    for name in base.bench.shorthands:
        if (flag := name.replace("_", "-")) in fields:
            raise InputError(
                f"A link holds numbers and not a {flag}, whose numbers may change. Share one from the page."
            )
    return base.change({"events": [*base.events, *events], **fields})


def corrections(setup: Setup, version: int) -> str:
    """What has been put right since a version, of what bears on a setup or the designs beside it."""
    setups = setup.alternatives().values() if version < MODEL_VERSION else ()
    words = [
        each.words
        for each in setup.bench.corrections
        if each.version > version and any(each.affects(other.effective) for other in setups)
    ]
    lead = f"This link is from model version {version}, and some of its figures have been corrected since."
    return " ".join([lead, *words]) if words else ""


def opening(mission: Mission, stage: int = 0) -> Link:
    """A link that opens a mission or a scene from its start, for anyone."""
    link = Link.to(
        mission.stages[stage].start, mission, stage, unlocked=not (mission.alone or mission.is_prologue)
    )
    if len(link.fragment()) > LONGEST_LINK - 500:  # with room for a site's address and the player's moves
        raise InputError("The mission is too long to go in a link. Shorten its text or its comments.")
    return link


def read_link(text: str) -> Link:
    """Read a whole URL, or its fragment with or without the `#`."""
    fields, events = split_link(text)
    version = fields.pop("v", "1")  # links without one are of the first version, whatever comes later
    if version not in map(str, range(1, MODEL_VERSION + 1)):
        raise InputError(
            f"v must be 1 to {MODEL_VERSION}, not {quote(version)}. The link may come from a newer Swarm Lab."
        )
    bench = benches.load(fields.pop("bench", DEFAULT_BENCH))
    view = fields.pop("view", None)
    if view is not None and view not in VIEWS:
        raise unknown("view", view, VIEWS)
    base = blank = Setup.of_version(bench, int(version))
    mission, stage = None, 0
    if "mission" in fields or "own" in fields:
        if "own" in fields:
            mission = mission_files.read_own(
                "The link's mission", packing.unpack(fields.pop("own"), "mission")
            )
        else:
            mission = mission_files.find(bench, fields.pop("mission"))
        numbers, number = [str(index + 1) for index in range(len(mission.stages))], fields.pop("stage", None)
        if number not in (None, *numbers):
            raise unknown("stage", number, numbers)
        bench, stage = mission.bench, int(number or 1) - 1
        start = mission.stages[stage].start
        # In version 1, a link with a stage held the whole setup.
        blank = Setup.of_version(bench, 1) if version == "1" else start
        base = blank if number else start
    embedding, unlock = Embedding.take(fields, bench, int(version)), fields.pop("unlock", "false")
    if unlock.lower() not in SWITCH_WORDS:
        raise InputError(f"unlock must be true or false, not {quote(unlock)}.")
    if embedding and view:
        raise InputError(f"An embed shows a mission or a setup, and not the view {quote(view)}.")
    task, baseline, edit = (fields.pop(key, None) for key in ("task", "baseline", "edit"))
    lists, question = (
        [fields.pop(key, "") for key in LAYER_KEYS],
        Question().change(bench, Question.take(fields)),
    )
    setup = _read_setup(base, fields, events)
    setup = setup.change(bench.upgrade(setup.values, int(version)))
    return Link(
        _read_layers(setup, lists, question, int(version)),
        mission,
        stage,
        view,
        None if task is None else read_task(setup, task),
        None if baseline is None else _read_baseline(blank, baseline),
        embedding,
        SWITCH_WORDS[unlock.lower()],
        "" if edit is None else _read_start(setup, edit),
        corrections(setup, int(version)),
    )


def asks_for_embed(text: str) -> bool:
    """Whether a link, however faulty, is an embed's."""
    return bool(re.search(r"[#&]embed=", text, re.IGNORECASE))


def split_link(text: str) -> tuple[dict[str, str], list[str]]:
    if len(text) > LONGEST_LINK:
        raise InputError(f"A link may have at most {LONGEST_LINK:,} characters, not {len(text):,}.")
    address, mark, fragment = text.strip().partition("#")
    if not mark and ("://" in address or "=" not in address):
        raise InputError(f"The link {quote(text)} holds no setup. A setup follows a #, as in #v=2&tools=128.")
    fields: dict[str, str] = {}
    events = []
    for key, value in parse_qsl(fragment if mark else address, keep_blank_values=True):
        name = key.strip().lower().replace("_", "-")
        if name == "event":
            events.append(value)
        elif name == "events":
            raise unknown("setting", key, ["event"])
        elif fields.setdefault(name, value) != value:
            raise InputError(f"{quote(name)} is given twice, as {quote(fields[name])} and {quote(value)}.")
    return fields, events
