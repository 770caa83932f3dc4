"""Declaring a setting. Controls, flags, links, validation and the reference all read the declaration."""

import math
import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, ClassVar, Protocol, cast

import numpy as np
import param

from lab.core.errors import InputError, listing, quote

Value = bool | int | float | str
Need = tuple[str, Collection[Any]]  # a setting, and the values that it must have
SIZES = re.compile(r"([1-9]\d{0,3}x[1-9]\d{0,4}(,(?!$)|$)){0,32}", re.ASCII)
PLURAL = re.compile(r"^((?!per )(?:\w+ )??\w+?)(ies|s)\b")  # what a unit counts: "tool runs", "tasks a month"
SWITCH_WORDS = {"true": True, "1": True, "yes": True, "on": True} | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


@dataclass(frozen=True)
class Source:
    name: str
    citation: str
    ours: bool = False


OURS = Source(
    "Our assumption",
    "Chosen by this project where its sources are silent. It is not a measurement.",
    ours=True,
)


class Section(param.Parameterized):
    """Settings that are shown together."""

    heading: ClassVar[str] = ""


class Choices(Section):
    """What a player picks."""

    heading = "Design"


class Workload(Section):
    """What the system is asked to do. Events change it."""

    heading = "Workload"


class Assumptions(Section):
    """How models and tools are taken to behave."""


class Library(Protocol):
    """The values of a choice beyond its listed options: further built-in ones, and a user's own."""

    kind: str  # what one is called

    @property
    def names(self) -> list[str]:
        """The names of the built-in values."""

    def read(self, given: object) -> str | None:
        """The setting's value for a name, a parsed file or an earlier value. It opens no file."""

    def label(self, word: str) -> str: ...

    def summary(self, word: str) -> str: ...

    def text(self, word: str) -> str:
        """The value as the text of a file."""


@dataclass(frozen=True)
class About:
    """What a declaration says beyond the default, bounds, label and help that param holds."""

    source: Source = OURS
    unit: str = ""
    plausible: tuple[float, float] | None = None
    needs: Need | list[Need] | None = None  # it matters only while each is met
    unless: Need | None = None  # if this is met, it matters whatever `needs` says
    library: Library | None = None
    at_most: str | None = None  # another setting that this one may not exceed
    counts: str | None = None  # another setting that is the length of this list
    main: bool = False  # shown with the first handful of controls, not under the fold
    slider_step: float | None = None
    slider_range: tuple[int, int] | None = None  # where the bounds are too far apart to drag between
    zero_is_off: bool = False  # 0 means something else, such as no limit, so no curve passes through it
    searched: bool = False  # a choice or switch that `recommend` tries every value of
    offers: Mapping[Value, tuple[Value, ...]] | None = None  # or only these, by today's value
    stacks: bool = False  # the engine takes one value for each row, so a sweep's cells can run together
    known: bool = False  # a user can look it up, and need not measure it
    occasions: Callable[[Mapping[str, Any]], float] = lambda _: 1  # observations of it in one task
    choice_labels: Mapping[str, str] = field(default_factory=dict)


def _described(label: str, doc: str, about: dict[str, Any]) -> dict[str, Any]:
    return {"label": label, "doc": doc, "metadata": {"about": About(**about)}}


# The casts tell type checkers what an instance reads; on the class, these are parameters.
def whole(default: int, bounds: tuple[int, int], label: str, doc: str, **about: Any) -> int:
    return cast(int, param.Integer(default, bounds=bounds, **_described(label, doc, about)))


def number(default: float, bounds: tuple[float, float], label: str, doc: str, **about: Any) -> float:
    return cast(float, param.Number(float(default), bounds=bounds, **_described(label, doc, about)))


def probability(default: float, label: str, doc: str, **about: Any) -> float:
    return number(default, (0, 1), label, doc, unit="probability", **about)


def switch(default: bool, label: str, doc: str, **about: Any) -> bool:
    return cast(bool, param.Boolean(default, **_described(label, doc, about)))


def choice(labels: Mapping[str, str], label: str, doc: str, default: str = "", **about: Any) -> str:
    """One of some words, each with its label on screen. Without a default, it is the first."""
    described = _described(label, doc, about | {"choice_labels": labels})
    return cast(str, param.Selector(objects=list(labels), default=default or next(iter(labels)), **described))


def sizes(label: str, doc: str, **about: Any) -> str:
    """A list of counts, each with a size, such as `18x140,22x200`. It is empty by default."""
    return cast(str, param.String("", **_described(label, doc, about)))


def read_sizes(text: str) -> list[tuple[int, int]]:
    return [(int(count), int(size)) for count, size in re.findall(r"(\d+)x(\d+)", text)] if text else []


def spell(value: Value) -> str:
    """A value as a flag or a link spells it. Reading it back gives exactly the same value."""
    return str(value).lower() if isinstance(value, bool) else str(value).removesuffix(".0")


class SettingError(InputError):
    """Its message names settings by their flags, and `on_screen` by their labels."""

    def __init__(self, words: str, *settings: Setting, given: str = "") -> None:
        super().__init__((words.format(*(each.flag for each in settings)) if settings else words) + given)
        self._words, self._labels, self._given = words, [f"“{each.label}”" for each in settings], given

    @property
    def on_screen(self) -> str:
        return self._words.format(*self._labels) + self._given


class Setting:
    """One declared setting, as the rest of the lab reads it."""

    def __init__(self, parameter: Any) -> None:
        self.name: str = parameter.name
        self.flag = self.name.replace("_", "-")
        self.label: str = parameter.label
        self.help: str = parameter.doc
        self.default: Value = parameter.default
        self.bounds: tuple[float, float] = getattr(parameter, "bounds", None) or (0, 1)
        self.about: About = parameter.metadata["about"]
        self.kind = {bool: "switch", int: "whole", float: "number", str: "choice"}[type(self.default)]
        if isinstance(parameter, param.String):
            self.kind = "sizes"
        groups = {Choices: "design", Workload: "workload", Assumptions: "assumptions"}
        self.group = next((name for base, name in groups.items() if issubclass(parameter.owner, base)), "run")
        self.section: str = parameter.owner.heading
        self.needs: dict[Setting, Collection[Any]] = {}

    @property
    def allowed(self) -> str:
        if library := self.about.library:
            return listing([*library.names, f"a {library.kind} from a .toml file"])
        if self.kind == "choice":
            return listing(self.about.choice_labels)
        if self.kind == "switch":
            return "true or false"
        if self.kind == "sizes":
            return "up to 32 entries such as 18x140,22x200"
        if self.about.unit == "probability":
            return f"a number from {self.bounds[0]} to {self.bounds[1]}, or {self._range}"
        low, high = (f"{bound:,}" for bound in self.bounds)
        return f"{'a whole number' if self.kind == 'whole' else 'a number'} from {low} to {high}"

    @property
    def _range(self) -> str:
        return "from {} to {}".format(*map(self.show, self.bounds))

    @property
    def options(self) -> tuple[Value, ...]:
        """Every value of a switch, or a choice's listed options."""
        return (False, True) if self.kind == "switch" else tuple(self.about.choice_labels)

    def options_with(self, *values: Value) -> tuple[Value, ...]:
        return tuple(dict.fromkeys([*self.options, *values]))

    def read(self, given: object) -> Value:
        """The value that a Python object, or its text, stands for."""
        plain = type(given) is type(self.default) and self.kind in ("whole", "number")
        if plain and self.bounds[0] <= (amount := cast(float, given)) <= self.bounds[1]:
            return amount + 0  # which turns -0.0 into 0.0
        value = self._convert(given.item() if isinstance(given, np.generic) else given)
        if value is None:
            in_percent = self.about.unit == "probability" and isinstance(given, str) and given.endswith("%")
            allowed = self._range if in_percent else self.allowed
            raise SettingError(f"{{}} must be {allowed}, not ", self, given=quote(given) + ".")
        return value

    def _convert(self, given: object) -> Value | None:
        word = given.strip().lower() if isinstance(given, str) else None
        if self.about.library:
            return self.about.library.read(given)
        if self.kind == "choice":
            return word if word in self.about.choice_labels else None
        if self.kind == "sizes":
            return packed if word is not None and SIZES.fullmatch(packed := word.replace(" ", "")) else None
        if self.kind == "switch":
            return given if isinstance(given, bool) else SWITCH_WORDS.get(word or "")
        if isinstance(given, bool) or not isinstance(given, str | Real):
            return None
        try:
            if word and word.endswith("%") and self.about.unit == "probability":
                given = f"{word[:-1].strip()}e-2"
            amount = float(given) + 0.0  # adding zero turns -0.0 into 0.0
        except ValueError, OverflowError:
            return None
        if not self.bounds[0] <= amount <= self.bounds[1]:
            return None
        if self.kind == "number":
            return amount
        return int(amount) if amount == math.floor(amount) else None

    def show(self, value: Value) -> str:
        if self.about.library:
            return self.about.library.label(str(value))
        if self.kind == "choice":
            return self.about.choice_labels[str(value)]
        if self.kind == "switch":
            return "on" if value else "off"
        if self.kind == "sizes":
            return str(value).replace(",", ", ") or "even"
        if self.about.unit == "probability":
            return f"{100 * value:.6g}%"
        return f"{value:,}".removesuffix(".0")

    def phrase(self, value: Value) -> str:
        """The setting and its value in a few words, such as "64 tools"."""
        if self.kind == "switch":
            return self.label if value else f"No {self.label.lower()}"
        if self.kind == "choice" and self.about.main:
            return f"{self.show(value)} {self.about.unit}".strip()
        if self.about.main and self.kind == "whole":
            return self.amount(value)
        return f"{self.label}: {self.amount(value)}"

    def amount(self, value: Value) -> str:
        unit = "" if self.about.unit == "probability" else self.about.unit
        if value == 1:
            unit = PLURAL.sub(lambda found: found[1] + "y" * (found[2] == "ies"), unit)
        return f"{self.show(value)} {unit}".strip()

    def lacks(self, values: Mapping[str, Value], free: Container[str] = ()) -> Setting | None:
        """The setting that keeps this one from mattering. Those named `free` may take any value."""
        if self.about.unless and values[self.about.unless[0]] in self.about.unless[1]:
            return None
        return next(
            (
                each
                for each in self.needs
                if each.name not in free and values[each.name] not in self.needs[each]
            ),
            None,
        )

    def applies(self, values: Mapping[str, Value], free: Container[str] = ()) -> bool:
        return not self.needs or not self.lacks(values, free)

    def requirement(self, values: Mapping[str, Value]) -> str:
        """What it lacks in order to matter, such as "Supervisor"."""
        lacking = self.lacks(values)
        return listing(map(lacking.phrase, self.needs[lacking])) if lacking else ""


def declared(settings: type[param.Parameterized]) -> dict[str, Setting]:
    """A class's settings: those of each base in turn, in the order written."""
    found = {
        name: Setting(parameter)
        for owner in settings.__mro__
        for name, parameter in vars(owner).items()
        if isinstance(parameter, param.Parameter) and name != "name"
    }

    def needs(setting: Setting) -> Iterator[tuple[Setting, Collection[Any]]]:
        """Its own, after those of the settings that it needs."""
        own = setting.about.needs or []
        for name, values in own if isinstance(own, list) else [own]:
            yield from needs(found[name])
            yield found[name], values

    for setting in found.values():
        setting.needs = dict(needs(setting))
    return found
