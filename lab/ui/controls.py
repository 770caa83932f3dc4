"""Which controls show, and over what range. They all come from the declarations."""

from dataclasses import dataclass, replace
from functools import cached_property

from lab.core.errors import listing
from lab.core.settings import Setting, Value
from lab.core.shorthands import STARTS, Option, Shorthand
from lab.state.embedding import Embedding
from lab.state.session import Session


@dataclass(frozen=True)
class Control:
    setting: Setting
    value: Value
    low: float
    high: float
    step: float
    off: str = ""  # why it cannot matter now
    note: str = ""  # what events make of it
    reach: tuple[float, float] | None = None  # of its slider, where that is less than `low` to `high`
    options: tuple[tuple[str, str], ...] = ()  # a choice's words and labels
    more: tuple[tuple[str, str], ...] = ()  # and those in a menu below them

    @classmethod
    def plain(cls, setting: Setting, value: Value) -> Control:
        return cls(setting, value, *setting.bounds, setting.about.slider_step or 1)

    @property
    def suffix(self) -> str:
        return "%" if self.setting.about.unit == "probability" else ""

    def typed(self, number: float) -> str:
        """A number as its input holds it."""
        return f"{number * 100 if self.suffix else number:.15g}"


@dataclass(frozen=True)
class Change:
    """A lever that is not as the bench has it. It is listed apart from its field, which never moves."""

    setting: Setting
    value: Value
    origin: str  # "own", "files", "workload" or "preset"
    back: Value  # what it would be with nothing typed
    note: str


@dataclass(frozen=True)
class Found:
    """What the search box finds in one section."""

    heading: str
    menus: dict[str, Shorthand]
    controls: list[Control]


def _plain(text: str) -> str:
    """So that a flag is found however it is spelt."""
    return text.casefold().replace("-", " ").replace("_", " ")


class Controls:
    def __init__(self, session: Session, searched: list[str]) -> None:
        self.setup, self.stage, self._searched = session.setup, session.stage, searched
        self._settled, self._layers = session.settled, session.layers
        self.state = (session.embedding or Embedding()).state
        self._settings, self._designs = session.bench.settings, session.state.designs
        self._start = session.workspace.start if session.embedding else None
        self.sought = _plain(session.lever_search).split()
        self.starts = {kind: self._layers.start(kind) for kind in STARTS}
        workload = self.starts["workload"]
        self._sliders = workload.sliders if workload and not session.embedding else ()

    def chosen(self, kind: str) -> str | None:
        option = self.starts[kind]
        return self.setup.bench.shorthands[kind].word(option) if option else None

    def _is_main(self, setting: Setting) -> bool:
        if self.stage:
            return setting.name in self.stage.controls
        if self._sliders and not (setting.about.main and setting.options):
            return setting.name in self._sliders
        return setting.about.main

    def _applies(self, setting: Setting) -> bool:
        """A search tries every value of some settings, so whatever else needs one of those matters."""
        return setting.applies(self.setup.values, () if setting.name in self._searched else self._searched)

    def _is_near(self, setting: Setting) -> bool:
        """A control that another design would use stays in place, switched off. One for other work goes."""
        designs = [name for name, each in self._settings.items() if each.group == "design"]
        return self.state(setting.flag) != "hidden" and setting.applies(self.setup.values, designs)

    @cached_property
    def main(self) -> list[Control]:
        return [
            self._control(each)
            for each in self._settings.values()
            if self._is_main(each) and self._is_near(each)
        ]

    @property
    def locked(self) -> list[str]:
        """What a mission fixes, in a few words each."""
        values, workload = self.setup.effective, self.setup.starts.get("workload")
        return [
            setting.phrase(values[name])
            for name, setting in self._settings.items()
            if not self._is_main(setting)
            and setting.applies(values)
            and (setting.about.main or values[name] != self.setup.usual[name])
        ] + ([workload.label] if workload else [])

    @cached_property
    def _levers(self) -> dict[str, list[Setting]]:
        """Every setting under the fold, by section."""
        return {
            heading: [each for each in settings if not self._is_main(each)]
            for heading, settings in self.setup.bench.sections.items()
        }

    @cached_property
    def more(self) -> dict[str, list[Setting]]:
        """The levers under the fold that matter to the chosen design."""
        shown = {heading: list(filter(self._applies, levers)) for heading, levers in self._levers.items()}
        return {heading: settings for heading, settings in shown.items() if settings}

    def shorthands(self, heading: str) -> dict[str, Shorthand]:
        return {name: each for name, each in self.setup.bench.shorthands.items() if each.section == heading}

    def section(self, heading: str) -> list[Control]:
        return [self._control(setting) for setting in self.more[heading]]

    @cached_property
    def _changes(self) -> list[Change]:
        changes = (self._change(each) for levers in self._levers.values() for each in levers)
        named = {name for _, option in self._models.values() for name in option.values}
        return [each for each in changes if each and each.setting.name not in named]

    @cached_property
    def _models(self) -> dict[str, tuple[Shorthand, Option]]:
        """A named model is one change, however many numbers it set."""
        return {
            kind: (self.setup.bench.shorthands[kind], self.setup.named[kind]) for kind in self._layers.models
        }

    @property
    def models(self) -> dict[str, tuple[Shorthand, Option]]:
        return {
            kind: (each, option)
            for kind, (each, option) in self._models.items()
            if self._holds_sought(each.label, kind, option.label)
        }

    def _change(self, setting: Setting) -> Change | None:
        """One's own is listed even while it is unused, since it is in the link and may matter again."""
        layers, name = self._layers, setting.name
        value, back = self.setup.values[name], layers.beneath[name]
        if layers.picked.get(name, layers.typed.get(name, back)) != back:
            notes = {"from a search": name in layers.picked, "unused": not self._applies(setting)}
            return Change(setting, value, "own", back, ", ".join(note for note in notes if notes[note]))
        if back != setting.default and self._applies(setting):
            origin = next((kind for kind in ("files", "workload") if name in getattr(layers, kind)), "preset")
            return Change(setting, value, origin, back, "")
        return None

    def changed(self, heading: str | None = None) -> int:
        models = sum(heading in (None, each.section) for each, _ in self._models.values())
        return models + sum(not heading or each.setting in self.more[heading] for each in self._changes)

    def changes(self, origin: str) -> list[Change]:
        return [each for each in self._changes if each.origin == origin and self._is_found(each.setting)]

    def _holds_sought(self, *texts: str) -> bool:
        text = _plain(" ".join(texts))
        return all(word in text for word in self.sought)

    def _is_found(self, setting: Setting) -> bool:
        return self._holds_sought(setting.label, setting.flag, setting.help, setting.section)

    def _is_named(self, setting: Setting) -> bool:
        return self._holds_sought(setting.label, setting.flag)

    @cached_property
    def found(self) -> list[Found]:
        """A match by name comes before one by help. No value decides the order, so an edit moves nothing."""
        sections = []
        for heading, levers in self._levers.items():
            settings = sorted(filter(self._is_found, levers), key=self._is_named, reverse=True)
            menus = {
                name: each
                for name, each in self.shorthands(heading).items()
                if self.state("more") == "open"
                and self._holds_sought(each.label, name, each.help, *each.options)
            }
            if settings or menus:
                sections.append(Found(heading, menus, [self._control(each) for each in settings]))
        return sorted(sections, key=lambda found: not any(self._is_named(c.setting) for c in found.controls))

    @property
    def found_count(self) -> int:
        return sum(len(each.menus) + len(each.controls) for each in self.found)

    @property
    def found_above(self) -> list[str]:
        """The main controls that the search names, which someone may be looking for here."""
        return [each.setting.label for each in self.main if self._is_named(each.setting)]

    def need(self, setting: Setting) -> str:
        """What would make a lever matter, if it does not."""
        lacking = setting.lacks(self.setup.values, self._searched)
        if not lacking:
            return ""
        options = listing(map(lacking.show, setting.needs[lacking]))
        if self._is_own_design(lacking):
            return "a design that uses it" + f", such as the built-in {options}" * bool(options)
        return f"{lacking.label}: {options}"

    def _is_own_design(self, setting: Setting | None) -> bool:
        """A drawn supervisor is not the built-in one, so that one's name would be no reason."""
        if not (setting and setting.about.library):
            return False
        return self.setup.values[setting.name] not in setting.about.library.names

    def _control(self, setting: Setting) -> Control:
        values, name = self.setup.values, setting.name
        control = Control.plain(setting, values[name])
        if setting.kind == "choice":
            control = self._choices(control)
        elif self.stage and not setting.options:
            low, second, high = (float(self.stage.controls[name][index]) for index in (0, 1, -1))
            control = replace(control, low=low, high=high, step=round(second - low, 9))
        elif setting.about.at_most:
            control = replace(control, high=min(control.high, float(values[setting.about.at_most])))
        elif setting.about.slider_range:
            control = replace(control, reach=self._reach(setting, *setting.about.slider_range))
        if (after := self.setup.effective[name]) != values[name]:
            control = replace(control, note=f"{setting.show(after)} with events")
        if self.state(setting.flag if setting.about.main else "more") == "locked":
            return replace(control, off="locked")
        if self._applies(setting):
            return control
        if not self._is_main(setting):  # a lever's need is often too long to stand beside its label
            return replace(control, off="unused")
        own = self._is_own_design(setting.lacks(values))
        return replace(control, off="set by your design" if own else f"{setting.requirement(values)} only")

    def _choices(self, control: Control) -> Control:
        setting, library = control.setting, control.setting.about.library
        words, more = setting.options, []
        if self.stage:
            words = tuple(self.stage.controls[setting.name])
        elif self._start:
            words = setting.options_with(self._start.setup.values[setting.name], control.value)
        elif library:
            more = [each for each in [*library.names, *self._designs] if each not in words]
        options, others = (tuple((str(word), setting.show(word)) for word in each) for each in (words, more))
        return replace(control, options=options, more=others)

    def _reach(self, setting: Setting, low: float, high: float) -> tuple[float, float]:
        """It doubles until it holds the value, and keeps still during a drag."""
        below = [
            self.setup.values[each.name] for each, limit in self.setup.bench.ceilings if limit == setting.name
        ]
        low = max([low, *map(float, below)])
        while high < max(float(self._settled.values[setting.name]), self._layers.beneath[setting.name]):
            high *= 2
        return low, min(high, setting.bounds[1])
