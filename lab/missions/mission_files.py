"""Reading missions from TOML. A file holds words and numbers, never code, and is checked as it loads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from lab import benches
from lab.core.bench import DEFAULT_BENCH, Bench, Event
from lab.core.errors import InputError, quote, unknown
from lab.core.measures import units
from lab.core.measures.limits import Limit
from lab.core.settings import Setting, Value
from lab.core.setup import Setup
from lab.formats import files
from lab.formats.fields import Fields, expect, within
from lab.missions import focus, mission_names, scene_files
from lab.missions.lessons import Lesson
from lab.missions.mission import Mission, Prediction, Stage
from lab.missions.passages import Figure, Passage

FORMAT = 2  # which is also the model version that its values mean
MOST_NOTCHES, MOST_SETUPS = 100, 10
MOST_TASKS = 4  # times the bench's usual number
ADDED = Path(__file__).parent / "added"
MISSION_KEYS = "format", "bench", "title", "misconception", "start", "setups", "prediction", "stages"
STAGE_KEYS = (
    "event",
    "story",
    "controls",
    "sliders",
    "goals",
    "hints",
    "solution",
    "debrief",
    "drawn",
    "models",
)


@cache
def built_in(bench: Bench) -> tuple[Mission, ...]:
    """A bench's missions, in the order that they unlock: that of the numbers before their names."""
    return _read_folder(bench, "missions")


@cache
def challenges(bench: Bench) -> tuple[Mission, ...]:
    """A bench's design challenges, which are all open from the start."""
    return _read_folder(bench, "challenges")


def _read_folder(bench: Bench, folder: str) -> tuple[Mission, ...]:
    missions = []
    for path in sorted((bench.folder / folder).glob("*.toml")):
        with within(path.name):
            missions.append(read_mission(path.stem.partition("-")[2], path.read_text("utf-8"), bench))
    return tuple(missions)


@cache
def prologue(bench: Bench) -> Mission | None:
    path = bench.folder / "prologue.toml"
    with within(path.name):
        return scene_files.read_prologue(path.read_text("utf-8"), bench) if path.exists() else None


def offered(bench: Bench) -> tuple[Mission, ...]:
    return built_in(bench) + challenges(bench)


def all_built_in() -> list[Mission]:
    return [mission for name in benches.names() for mission in offered(benches.load(name))]


@cache
def added() -> dict[str, Mission]:
    """The missions compiled into this site, by their files' names."""
    return {path.stem: read_own(path.name, path.read_text("utf-8")) for path in sorted(ADDED.glob("*.toml"))}


def find(bench: Bench, name: str) -> Mission:
    missions = {each.name: each for each in (prologue(bench), *offered(bench)) if each} | added()
    if name not in missions:
        raise unknown("mission", name, missions)
    return missions[name]


def series(mission: Mission) -> tuple[Mission, ...]:
    """The missions that unlock in order with it."""
    return (mission,) if mission.alone or mission.is_prologue else built_in(mission.bench)


def read_own(place: str, text: str) -> Mission:
    files.check_size(place, len(text), files.LARGEST_SMALL_FILE)
    with within(place):
        return _read_own(text)


@lru_cache(maxsize=32)
def _read_own(text: str) -> Mission:
    table = files.toml(text)
    mission = read_mission("", text, benches.load(table.get("bench", DEFAULT_BENCH)))
    former_names = tuple(dict.fromkeys(mission_names.former_names(table)))
    return replace(mission, name=mission_names.name(table), former_names=former_names, text=text)


def read_mission(name: str, text: str, bench: Bench) -> Mission:
    fields = Fields(files.toml(text), *MISSION_KEYS, *mission_names.PRESENTATION)
    if not 1 <= (version := fields.get("format", int)) <= FORMAT:
        raise InputError(f"format must be 1 to {FORMAT}, not {version}.")
    tables = fields.each("stages", dict, most=5)
    start = fields.get("start", dict, {})
    setups = _read_setups(fields, tables, Setup.of_version(bench, version), start)
    stages, shown, lesson = [], None, None
    if "screen" in fields:
        with within("screen"):
            shown = focus.Focus.read(Fields(fields.get("screen", dict), *focus.KEYS), bench)
    if "lesson" in fields:
        with within("lesson"):
            measured = {key: given for key, given in start.items() if key != "preset"}
            lesson = Lesson.read(
                fields.get("lesson", dict), _read_setups(fields, tables, Setup(bench), measured)
            )
    for number, stage in enumerate(tables, 1):
        with within(f"stage {number}"):
            stages.append(replace(_read_stage(stage, number, setups), focus=shown))
    with within("prediction"):
        prediction = (
            _read_prediction(fields.get("prediction", dict), setups) if "prediction" in fields else None
        )
    title, misconception = fields.get("title", str), fields.get("misconception", str, "")
    return Mission(name, title, misconception, prediction, tuple(stages), lesson)


def _numbered(name: str, stage: int) -> str:
    return name if stage == 1 else f"{name}_{stage}"


def _read_setups(
    fields: Fields, stages: list[dict[str, Any]], base: Setup, first: Mapping[str, Any]
) -> dict[str, Setup]:
    """The setups that text may name. A stage starts from the last one's solution, plus its own event."""
    bench, version = base.bench, fields.get("format", int)
    with within("start"):
        setup = start = base.change(first, version)
    setups = {}
    for name, changes in fields.get("setups", dict, {}).items():
        with within(f"setups.{name}"):
            setups[name] = start.change(expect(changes, dict, "This"), version)
    for number, table in enumerate(stages, 1):
        with within(f"stage {number}"):
            stage = Fields(table, *STAGE_KEYS)
            if event := _read_event(table, bench):
                changes = {"events": [*setup.events, event.name]} if event.name else event.changes({})
                setup = setup.change(changes, version)
            setups[_numbered("start", number)] = setup
            setups[_numbered("solution", number)] = setup = setup.change(stage.get("solution", dict), version)
    if len(fields.get("setups", dict, {})) > MOST_SETUPS:
        raise InputError(f"setups may hold {MOST_SETUPS} entries at most.")
    if max(each.tasks for each in setups.values()) > MOST_TASKS * bench.tasks:
        raise InputError(f"tasks may be {MOST_TASKS * bench.tasks:,} at most in a mission.")
    return setups


def _read_event(stage: dict[str, Any], bench: Bench) -> Event | None:
    """One of the bench's events by name, or a stage's own, which has a label and no name."""
    if not isinstance(stage.get("event"), dict):
        return bench.event(expect(stage["event"], str, "event").strip().lower()) if "event" in stage else None
    with within("event"):
        fields = Fields(stage["event"], "label", "changes")
        changes = fields.get("changes", dict, {})
        return Event("", fields.get("label", str), "", lambda _: changes)


def _read_models(fields: Fields, bench: Bench) -> tuple[str, ...]:
    models = tuple(name.strip().lower() for name in fields.each("models", str, least=0))
    if not fields.get("drawn", bool, False):
        if models:
            raise InputError("models is for a stage with drawn = true.")
    elif not bench.drawing:
        raise InputError(f"drawn cannot be true, since the {bench.name} bench has no designs to draw.")
    elif strangers := [name for name in models if name not in bench.drawing.models]:
        raise unknown("model", strangers[0], bench.drawing.models)
    return models


def _read_stage(table: dict[str, Any], number: int, setups: Mapping[str, Setup]) -> Stage:
    fields, start = Fields(table, *STAGE_KEYS), setups[_numbered("start", number)]
    bench, sliders, controls = start.bench, fields.get("sliders", dict, {}), {}
    drawn, models, event = (
        fields.get("drawn", bool, False),
        _read_models(fields, bench),
        _read_event(table, bench),
    )
    for name in fields.each("controls", str, least=0 if drawn else 1):
        if name not in bench.settings:
            raise unknown("control", name, bench.settings)
        controls[name] = _read_values(
            bench.settings[name], sliders.get(name), [each.values[name] for each in setups.values()]
        )
    if drawn:  # designs to start from, which must not give a solution away
        controls[bench.contrast] = bench.settings[bench.contrast].options
    limits, extreme = [], None
    for entry in fields.each("goals", dict):
        goal = Fields(entry, "metric", "at_least", "at_most", "largest", "smallest")
        if way := next((key for key in ("largest", "smallest") if key in goal), None):
            extreme = way, (name := goal.get(way, str))
            if name not in sliders or name not in controls:
                raise InputError(f"{way} must name one of this stage's sliders, not {quote(name)}.")
            continue
        sides = [side for side in ("at_least", "at_most") if side in goal]
        if not sides:
            raise InputError("A goal needs at_least or at_most.")
        metric = bench.metric(goal.get("metric", str))
        if metric.unit is units.SHARE and any(not 0 <= goal.get(side, float) <= 1 for side in sides):
            raise InputError(f"A goal for {metric.name} is a share from 0 to 1, such as 0.9.")
        limits += [Limit(metric, goal.get(side, float), side == "at_least") for side in sides]
    stage = Stage(
        story=Passage.read(fields.get("story", str), setups),
        event=event,
        start=start,
        controls=controls,
        limits=tuple(limits),
        extreme=extreme,
        hints=tuple(Passage.read(hint, setups) for hint in fields.each("hints", str, least=0)),
        solution=setups[_numbered("solution", number)],
        debrief=Passage.read(fields.get("debrief", str), setups),
        drawn=drawn,
        models=models,
    )
    if drawn and not limits:
        raise InputError("A drawn stage needs a goal with a metric.")
    for name, setup in ("start", stage.start), ("solution", stage.solution):
        if objection := stage.objection(setup):
            raise InputError(f"The {name} is not a fair design. {objection}")
        if not stage.allows(setup):
            raise InputError(f"The controls and sliders cannot reach the {name}.")
    return stage


def _read_values(setting: Setting, slider: object, named: list[Value]) -> Sequence[Value]:
    if setting.options:
        return setting.options_with(*named)
    with within(f"sliders.{setting.name}"):
        fields = Fields({} if slider is None else slider, "from", "to", "step")
        low, high, step = (fields.get(key, float) for key in ("from", "to", "step"))
        if step <= 0 or not 1 <= (high - low) / step < MOST_NOTCHES:
            raise InputError(f"A slider must have 2 to {MOST_NOTCHES} notches.")
        notches = range(int((high - low) / step + 1e-9) + 1)
        return tuple(setting.read(round(low + step * notch, 9)) for notch in notches)


def _read_prediction(table: object, setups: Mapping[str, Setup]) -> Prediction:
    fields = Fields(table, "question", "choices", "figure", "over", "reveal")
    options = [Fields(choice, "text", "near") for choice in fields.each("choices", dict, least=2, most=5)]
    choices = tuple((option.get("text", str), option.get("near", float)) for option in options)
    if any(near <= 0 for _, near in choices):
        raise InputError("Each choice's near must be above 0.")

    def metric(key: str) -> Figure:
        return Figure.read_metric(fields.get(key, str), setups)

    question, reveal = (Passage.read(fields.get(key, str), setups) for key in ("question", "reveal"))
    return Prediction(
        question, choices, metric("figure"), metric("over") if "over" in fields else None, reveal
    )
