"""What a bench declares. Runs, links, comparison, the command line and the page work from this alone."""

import pkgutil
import tomllib
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import param

from lab.core.doubt import Doubt
from lab.core.engine.accounts import Account
from lab.core.engine.draws import Draws
from lab.core.engine.outcomes import Cause, Columns, Purpose
from lab.core.engine.replay import Moment
from lab.core.errors import unknown
from lab.core.jobs import Job
from lab.core.measures.metrics import Metric
from lab.core.settings import Setting, SettingError, Value, declared, read_sizes
from lab.core.shorthands import STARTS, Option, Shorthand
from lab.core.tables import Table

FOLDER = Path(__file__).parent.parent / "benches"
INDEX = tomllib.loads((FOLDER / "index.toml").read_text("utf-8"))  # so that listing the benches loads none
DEFAULT_BENCH: str = next(iter(INDEX["benches"]))


@dataclass(frozen=True)
class Event:
    """Something that happens to the workload. It is laid over the settings, so undoing it is exact."""

    name: str
    label: str
    help: str
    changes: Callable[[Mapping[str, Any]], dict[str, Value]]


@dataclass(frozen=True)
class Correction:
    """A wrong result that a model version put right. An older link that it affects opens with a notice."""

    version: int
    words: str  # what was wrong, in a sentence
    affects: Callable[[Mapping[str, Any]], bool]  # given the settings after events
    upgrade: Callable[[Mapping[str, Any]], dict[str, Value]] = lambda _: {}  # what the old values now are


@dataclass(frozen=True)
class Drawing:
    """What challenges need of a bench whose designs can be drawn. Each function is given the settings."""

    models: Sequence[str]  # that an agent may be given by name
    objection: Callable[[Mapping[str, Any], Sequence[str]], str]  # to a design that cheats, given the models
    edited: Callable[[Mapping[str, Any], Sequence[str]], Iterator[str]]  # the designs that are one edit away
    shape: Callable[
        [Mapping[str, Any]], tuple[str, ...]
    ]  # a design's parts, without names, numbers or models


@dataclass(frozen=True, eq=False, repr=False)
class Bench:
    name: str
    declarations: type[param.Parameterized]
    simulate: Callable[[Any, Draws], Columns]  # a pure function, given the settings as attributes
    record: Callable[[Any, Draws], list[Moment]]  # the same code on one task, with recording on
    draw: Callable[[Any, int], Any]  # what `picture.html` needs, given the run and the picked task
    digest_columns: tuple[str, ...]  # frozen for each model version
    metrics: tuple[Metric, ...]
    headline: tuple[str, ...]  # the metrics with large tiles; the first three decide between designs
    causes: tuple[Cause, ...]
    purposes: tuple[Purpose, ...]
    events: tuple[Event, ...]
    contrast: str  # the choice whose alternatives are shown side by side
    map_axes: Mapping[str, Sequence[Value]]  # the two settings of the decision map
    # If given, the advice's map runs only these values of the first, its ends and the setup's own.
    map_runs: Sequence[Value] = ()
    accounts: Mapping[str, Account] = field(default_factory=dict)  # by metric
    itemise: Callable[[Any, Draws], Columns] | None = None  # `simulate`, with the accounts' columns it lacks
    shorthands: Mapping[str, Shorthand] = field(default_factory=dict)
    studies: tuple[Callable[[Any, int], Job[list[Table]]], ...] = ()  # given the run and the picked task
    check: Callable[[Mapping[str, Any]], None] = lambda _: None  # refuses settings that do not go together
    # A setting, and a `simulate` for several of its values in rising order, which shares work between them.
    forks: tuple[str, Callable[[Any, Draws, Sequence[Any]], Iterator[Columns]]] | None = None
    doubt: Doubt = field(default_factory=Doubt)
    old_defaults: Mapping[int, Mapping[str, Value]] = field(default_factory=dict)  # by model version
    corrections: tuple[Correction, ...] = ()
    drawing: Drawing | None = None
    unit: str = "task"  # what one row of a run is
    tasks: int = 600  # in a run, unless it says otherwise
    weight: int = 1  # roughly how many ordinary tasks one of its rows costs to simulate
    pictures_replay: bool = False  # its picture is made of a replay, which so cannot follow after

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process finds the bench by its name."""
        return pkgutil.resolve_name, (f"lab.benches.{self.name}:BENCH",)

    def __repr__(self) -> str:
        return f"<bench {self.name}>"

    @cached_property
    def settings(self) -> dict[str, Setting]:
        return declared(self.declarations)

    @cached_property
    def defaults(self) -> dict[str, Value]:
        return {name: setting.default for name, setting in self.settings.items()}

    @cached_property
    def ceilings(self) -> list[tuple[Setting, str]]:
        return [(each, each.about.at_most) for each in self.settings.values() if each.about.at_most]

    @property
    def folder(self) -> Path:
        """It holds `missions/`, `model.toml`, `picture.html` and `evidence.py`."""
        return FOLDER / self.name

    @property
    def title(self) -> str:
        return str(INDEX["benches"][self.name]["title"])

    @property
    def question(self) -> str:
        return str(INDEX["benches"][self.name]["question"])

    @cached_property
    def words(self) -> dict[str, Any]:
        """The text of its Model page."""
        return tomllib.loads((self.folder / "model.toml").read_text("utf-8"))

    @cached_property
    def sections(self) -> dict[str, list[Setting]]:
        sections: dict[str, list[Setting]] = {}
        for setting in self.settings.values():
            sections.setdefault(setting.section, []).append(setting)
        return sections

    def starts(self, kind: str) -> list[Option]:
        """The presets or the workloads, of those that differ from the defaults."""
        options = self.shorthands[kind].options.values() if kind in self.shorthands else ()
        return [option for option in options if not option.holds(self.defaults)]

    def starts_behind(self, values: Mapping[str, Value], given: Container[str] = ()) -> dict[str, Option]:
        """The preset and the workload that some values come from: they keep most of what each changes.

        The settings `given` by other layers have no say, unless they are all that it changes.
        """
        found: dict[str, Option] = {}
        hidden = set[str]()
        for kind in reversed(STARTS):
            for option in self.starts(kind):
                shown = {
                    name: values[name] == value
                    for name, value in option.values.items()
                    if value != self.defaults[name] and name not in hidden
                }
                kept = [same for name, same in shown.items() if name not in given] or [*shown.values()]
                if 2 * sum(kept) > len(kept):
                    found[kind] = option
            hidden.update(found[kind].values if kind in found else ())
        return found

    def start_behind(self, values: Mapping[str, Value], name: str) -> Option | None:
        """The preset or the workload that a setting has its value from."""
        starts = self.starts_behind(values).values() if values[name] != self.defaults[name] else ()
        return next((each for each in starts if each.values.get(name) == values[name]), None)

    def resolve(
        self, changes: Mapping[str, Any], version: int | None = None, over: Mapping[str, Value] | None = None
    ) -> dict[str, Any]:
        """Replace shorthands with the settings that they stand for. A setting given by name wins.

        A preset gives way to the workload of the values that the changes go `over`.
        """
        named = {str(key).replace("-", "_"): given for key, given in changes.items()}
        resolved: dict[str, Any] = {}
        for name, shorthand in self.shorthands.items():
            if name in named:
                option = shorthand.option(named.pop(name))
                resolved |= (version == 1 and option.first_values) or option.values
                if over and name == "preset" and (workload := self.starts_behind(over).get("workload")):
                    resolved = {key: value for key, value in resolved.items() if key not in workload.values}
        return resolved | named

    @cached_property
    def lists(self) -> list[tuple[str, str]]:
        """Each setting that is a list, with the setting that counts its entries."""
        return [(name, each.about.counts) for name, each in self.settings.items() if each.about.counts]

    def settle(self, values: dict[str, Any]) -> set[str]:
        """Refuse settings that contradict each other. Fill in, and name, those that follow from others."""
        for name, counted in self.lists:
            values[counted] = len(read_sizes(values[name])) or values[counted]
        for setting, limit in self.ceilings:
            if values[name := setting.name] > values[limit]:
                words = f"{{}} must be at most {{}} ({values[limit]}), not {values[name]}."
                raise SettingError(words, setting, self.settings[limit])
        self.check(values)
        return {counted for _, counted in self.lists}

    def upgrade(self, values: Mapping[str, Any], version: int) -> dict[str, Value]:
        """The changes that make an older version's settings mean what they did."""
        changes: dict[str, Value] = {}
        for correction in self.corrections:
            if correction.version > version:
                changes |= correction.upgrade({**self.defaults, **values, **changes})
        return changes

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: place for place, name in enumerate(self.settings)}

    def in_order(self, names: set[str]) -> list[str]:
        return sorted(names, key=self._places.__getitem__)

    @property
    def deciding_metrics(self) -> list[Metric]:
        return [self.metric(name) for name in self.headline[:3]]

    def metric(self, name: object) -> Metric:
        for metric in self.metrics:
            if metric.name == name:
                return metric
        raise unknown("metric", name, (metric.name for metric in self.metrics))

    def event(self, name: object) -> Event:
        for event in self.events:
            if event.name == name:
                return event
        raise unknown("event", name, (event.name for event in self.events))
