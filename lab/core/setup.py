"""A setup: everything that decides a run, checked and ready to hash."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

from lab.core.bench import DEFAULT_BENCH, Bench
from lab.core.engine.draws import Draws
from lab.core.errors import InputError, quote, unknown
from lab.core.measures.metrics import Metric
from lab.core.measures.units import counted
from lab.core.settings import Section, Value, declared, spell, whole
from lab.core.shorthands import STARTS, Option

# Defaults and digest columns are frozen for each version. New defaults or a corrected result raise it.
MODEL_VERSION = 2
MOST_TASKS = 2_000_000
MOST_NAMED = 6  # changed assumptions in a title


class Sampling(Section):
    """Which tasks are run."""

    tasks = whole(600, (1, MOST_TASKS), "Tasks", "How many synthetic tasks to run.")
    seed = whole(
        1, (0, 2**32 - 1), "Seed", "Picks the tasks and their luck. The same seed gives the same run."
    )


SAMPLING = declared(Sampling)


@dataclass(frozen=True)
class Setup:
    bench: Bench
    changes: tuple[tuple[str, Value], ...] = ()  # what differs from the defaults, in declared order
    events: tuple[str, ...] = ()
    tasks: int = 0  # stands for the bench's usual number
    seed: int = Sampling.seed

    def __post_init__(self) -> None:
        object.__setattr__(self, "tasks", self.tasks or self.bench.tasks)

    @classmethod
    def of_version(cls, bench: Bench, version: int) -> Setup:
        """With the defaults that a model version had."""
        return cls(bench).change(bench.old_defaults.get(version, {}))

    def __reduce__(self) -> tuple[Any, ...]:
        return Setup, (self.bench, self.changes, self.events, self.tasks, self.seed)

    @cached_property
    def values(self) -> dict[str, Value]:
        """Every setting, before events."""
        return self.bench.defaults | dict(self.changes)

    @property
    def stated(self) -> dict[str, Any]:
        """All that `change` can set."""
        return self.values | {"events": self.events, "tasks": self.tasks, "seed": self.seed}

    @cached_property
    def effective(self) -> dict[str, Value]:
        """Every setting, after events."""
        values = dict(self.values)
        for name in self.events:
            values |= self.bench.event(name).changes(values)
        return values

    @cached_property
    def metrics(self) -> list[Metric]:
        return [metric for metric in self.bench.metrics if metric.applies(self.effective)]

    @cached_property
    def starts(self) -> dict[str, Option]:
        """The workload and the preset that its values come from."""
        return self.bench.starts_behind(self.values)

    @cached_property
    def named(self) -> dict[str, Option]:
        """The models whose numbers it has, by the shorthand that picks each."""
        return {
            kind: each.options[word]
            for kind, each in self.bench.shorthands.items()
            if kind not in STARTS
            and (word := each.chosen(self.values))
            and not each.options[word].holds(self.usual)
        }

    @cached_property
    def usual(self) -> dict[str, Value]:
        """Every setting as its preset and its workload have it."""
        return self.bench.defaults | {
            name: value for each in reversed(self.starts.values()) for name, value in each.values.items()
        }

    def change(self, changes: Mapping[str, Any], version: int | None = None) -> Setup:
        """A copy with other settings, `events`, `tasks` or `seed`. Values may be given as text."""
        values, others = dict(self.values), dict[str, Any]()
        defaults, touched = self.bench.defaults, {name for name, _ in self.changes}
        for name, given in self.bench.resolve(changes, version, self.values).items():
            if name == "events":
                others[name] = self._read_events(given)
            elif name in SAMPLING:
                others[name] = SAMPLING[name].read(given)
            elif name in values:
                values[name] = self.bench.settings[name].read(given)
                touched.add(name)
            else:
                raise unknown("setting", name, [*values, *SAMPLING, *self.bench.shorthands, "events"])
        touched |= self.bench.settle(values)
        differing = tuple(
            (name, values[name]) for name in self.bench.in_order(touched) if values[name] != defaults[name]
        )
        kept: dict[str, Any] = {"events": self.events, "tasks": self.tasks, "seed": self.seed}
        return Setup(self.bench, differing, **kept | others)

    def _read_events(self, given: object) -> tuple[str, ...]:
        names = [given] if isinstance(given, str) else given
        if not isinstance(names, Iterable):
            raise InputError(f"events must be a list of event names, not {quote(given)}.")
        chosen = {self.bench.event(str(name).strip().lower()).name for name in names}
        return tuple(event.name for event in self.bench.events if event.name in chosen)

    @property
    def design(self) -> str:
        """Its choice among those shown side by side."""
        return str(self.values[self.bench.contrast])

    @property
    def title(self) -> str:
        return self.bench.settings[self.bench.contrast].show(self.values[self.bench.contrast])

    def same_but_for_luck(self, other: Setup) -> bool:
        return self.effective == other.effective

    def idle(self, base: Setup | None = None) -> list[str]:
        """For each setting that differs from the base or the usual but cannot matter, why it cannot."""
        before = base.effective if base else self.usual
        following = {counted for _, counted in self.bench.lists}
        changed = [each for name, each in self.bench.settings.items() if self.effective[name] != before[name]]
        groups = {  # a model was picked as one thing, so it is idle only if all of it is
            self.bench.shorthands[kind].label: [each for each in changed if each.name in option.values]
            for kind, option in self.named.items()
        }
        following.update(name for option in self.named.values() for name in option.values)
        alone = [(each.label, [each]) for each in changed if each.name not in following]
        return [
            f"“{label}” matters only with {settings[0].requirement(self.values)}."
            for label, settings in [*groups.items(), *alone]
            if settings and not any(each.applies(self.values) for each in settings)
        ]

    def alternatives(self) -> dict[str, Setup]:
        """This setup under each choice that the bench shows side by side, and under its own."""
        contrast = self.bench.settings[self.bench.contrast]
        return {
            word: self.change({contrast.name: word})
            for word in map(str, contrast.options_with(self.values[contrast.name]))
        }

    def variations(self, options: Mapping[str, Iterable[Value]]) -> list[Setup]:
        """Every combination of some settings' values, leaving out changes that cannot matter."""
        settings, found = self.bench.settings, []
        for values in itertools.product(*options.values()):
            chosen = dict(zip(options, values, strict=True))
            merged = self.values | chosen
            found.append(self.change({key: chosen[key] for key in chosen if settings[key].applies(merged)}))
        return list(dict.fromkeys(found))

    def pairs(self, base: Setup | None = None) -> list[tuple[str, str]]:
        """What differs from a base or the defaults, under the names that flags and links share."""
        base = base or Setup(self.bench)
        pairs = [
            (self.bench.settings[name].flag, spell(value))
            for name, value in self.values.items()
            if value != base.values[name]
        ]
        pairs += [("event", name) for name in self.events if name not in base.events]
        sampling = ("tasks", self.tasks, base.tasks), ("seed", self.seed, base.seed)
        return pairs + [(name, str(value)) for name, value, usual in sampling if value != usual]

    def command(self, verb: str = "run", more: Iterable[tuple[str, str]] = ()) -> str:
        """The command line that gives this run."""
        words = ["swarm-lab", verb] + ([] if self.bench.name == DEFAULT_BENCH else [self.bench.name])
        named = {}
        if preset := self.starts.get("preset"):
            named["preset"] = self.bench.shorthands["preset"].word(preset)
        for flag, text in [*named.items(), *self.pairs(Setup(self.bench).change(named)), *more]:
            words.append({"true": f"--{flag}", "false": f"--no-{flag}"}.get(text, f"--{flag} {text}"))
        return " ".join(words)

    def words(self, without: Sequence[str] = (), beside: Setup | None = None) -> str:
        """The design, the main workload and whatever else was changed, in a line.

        Of many changes, as a fit makes, it names those of design and those that a setup beside it lacks.
        """
        shown = [
            setting
            for name, setting in self.bench.settings.items()
            if setting.applies(self.values, without)
            and (setting.about.main or self.values[name] != self.usual[name])
            and name not in without
        ]
        models = {
            kind: option
            for kind, option in self.named.items()
            if option.values.keys().isdisjoint(without) and any(each.name in option.values for each in shown)
        }
        shown = [each for each in shown if not any(each.name in option.values for option in models.values())]
        others = [
            each
            for each in shown
            if not (each.about.main or each.group == "design")
            and self.values[each.name] == (beside or self).values[each.name]
        ]
        others = others if len(others) > MOST_NAMED else []
        parts = [each.phrase(self.values[each.name]) for each in shown if each not in others]
        parts += [f"{self.bench.shorthands[kind].label}: {option.label}" for kind, option in models.items()]
        parts += [f"{len(others)} more settings"] * bool(others)
        starts = [each.label + " preset" * (kind == "preset") for kind, each in self.starts.items()]
        return " · ".join(parts + starts + [self.bench.event(name).label for name in self.events])

    def to_dict(self) -> dict[str, Any]:
        return {
            "bench": self.bench.name,
            "model_version": MODEL_VERSION,
            "seed": self.seed,
            "tasks": self.tasks,
            "settings": self.values | {"events": list(self.events)},
        }

    def sampling_words(self) -> str:
        return f"{counted(self.tasks, self.bench.unit)}, seed {self.seed}"

    def luck_of(self, task: int) -> Draws:
        """One task's draws, counted from 1."""
        return Draws.for_tasks([self.seed], range(task - 1, task))

    def instance(self) -> Any:
        """The settings as the engine reads them. Events may take a value past its bounds."""
        return SimpleNamespace(**self.effective)
