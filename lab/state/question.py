"""What an engineer asks of a setup: limits, a volume, what to optimise and which designs to try."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple, cast

from lab.core.bench import Bench
from lab.core.errors import InputError, quote, unknown
from lab.core.measures import metrics
from lab.core.measures.limits import Limit
from lab.core.settings import SWITCH_WORDS, Section, Setting, declared, number, probability, spell, whole
from lab.core.shorthands import STARTS


class Asking(Section):
    heading = "Requirements"

    min_success = probability(0, "Success at least", "The share of tasks that must succeed. 0 sets no limit.")
    max_p95 = number(
        0,
        (0, 1_000_000),
        "p95 latency at most",
        "The slowest that p95 may be. 0 sets no limit.",
        unit="seconds",
    )
    max_reply_p95 = number(
        0,
        (0, 1_000_000),
        "p95 reply at most",
        "The longest that a user may wait for one reply, 19 times in 20. 0 sets no limit.",
        unit="seconds",
    )
    max_cost = number(
        0,
        (0, 1_000_000_000),
        "Cost at most",
        "The most that 1,000 tasks may cost. 0 sets no limit.",
        unit="dollars per 1,000 tasks",
    )
    volume = whole(
        100_000, (1, 10**12), "Volume", "How many tasks you run, for the monthly bill.", unit="tasks a month"
    )


ASKING = declared(Asking)


def requirements(bench: Bench) -> dict[str, Setting]:
    """Only a bench with conversations times a reply."""
    return {
        name: each
        for name, each in ASKING.items()
        if name != "max_reply_p95" or metrics.REPLY in bench.metrics
    }


def _read_samples(key: str, given: object) -> int:
    try:
        return int(ASKING["volume"].read(given))
    except InputError:
        raise InputError(f"The samples of {key} must be a count, not {quote(given)}.") from None


class Measurement(NamedTuple):
    """A setting's 95% interval in a real system."""

    name: str
    low: float
    high: float
    samples: int

    @classmethod
    def read(cls, bench: Bench, key: str, low: object, high: object, samples: object) -> Measurement:
        numeric = {name: each for name, each in bench.settings.items() if each.kind in ("whole", "number")}
        if (setting := numeric.get(key.replace("-", "_"))) is None:
            raise unknown("setting", key, numeric)
        first, last = sorted(cast(float, setting.read(each)) for each in (low, high))
        return cls(setting.name, first, last, _read_samples(key, samples))

    def __str__(self) -> str:
        return ":".join([self.name.replace("_", "-"), *map(spell, self[1:])])


class Observation(NamedTuple):
    """A metric of a real system, with its 95% interval, and whether the fitted model matched it."""

    name: str
    value: float
    low: float
    high: float
    samples: int
    matched: bool = True

    @classmethod
    def read(cls, bench: Bench, key: str, *parts: object) -> Observation:
        metric, (*figures, samples, matched) = bench.metric(key.replace("-", "_")), parts
        try:
            low, value, high = sorted(float(str(each)) for each in figures)
            sound = all(0 <= each <= min(metric.unit.most, 1e15) for each in (low, value, high))
        except ValueError:
            sound = False
        if not sound or (word := str(matched).lower()) not in SWITCH_WORDS:
            raise InputError(
                f"{key} must have three figures that it can take, and true or false for matched."
            )
        return cls(metric.name, value, low, high, _read_samples(key, samples), SWITCH_WORDS[word])

    def __str__(self) -> str:
        return ":".join([self.name.replace("_", "-"), *map(spell, self[1:])])


@dataclass(frozen=True)
class Question:
    min_success: float = Asking.min_success
    max_p95: float = Asking.max_p95
    max_reply_p95: float = Asking.max_reply_p95
    max_cost: float = Asking.max_cost
    volume: int = Asking.volume
    optimise: str = metrics.COST_PER_SUCCESS.name  # among the designs that meet the limits
    vary: tuple[str, ...] = ()  # the settings to search; none stands for the bench's usual ones
    metric: str = metrics.SUCCESS_RATE.name  # of the decision map
    measured: tuple[Measurement, ...] = ()  # in place of those settings' plausible ranges
    observed: tuple[Observation, ...] = ()  # what the files' settings were fitted to

    @classmethod
    def take(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Remove a question's own keys from some settings, and return them."""
        names = {field.name for field in fields(cls)}
        return {name: given.pop(key) for key in list(given) if (name := key.replace("-", "_")) in names}

    def change(self, bench: Bench, changes: Mapping[str, Any]) -> Question:
        read: dict[str, Any] = {}
        for name, given in changes.items():
            if name in ASKING:
                read[name] = ASKING[name].read(given)
                if read[name] and name not in requirements(bench):
                    raise InputError(f"The {bench.title} bench has no figure for “{ASKING[name].label}”.")
            elif name in ("measured", "observed"):
                read[name] = _read_entries(bench, name, given)
            elif name == "vary":
                read[name] = _read_varied(bench, given)
            else:
                read[name] = bench.metric(given).name
        return replace(self, **read)

    @property
    def limits(self) -> list[Limit]:
        bounds = (
            Limit(metrics.SUCCESS_RATE, self.min_success, True),
            Limit(metrics.LATENCY, self.max_p95, False),
            Limit(metrics.REPLY, self.max_reply_p95, False),
            Limit(metrics.COST, self.max_cost, False),
        )
        return [limit for limit in bounds if limit.bound]

    def intervals(self, values: Mapping[str, Any]) -> dict[str, Measurement]:
        """The measurements that still describe a setup. One that has been moved away from does not."""
        return {each.name: each for each in self.measured if each.low <= values[each.name] <= each.high}

    def varied(self, bench: Bench) -> list[str]:
        """The names of the settings and the shorthands to search."""
        settings = bench.settings
        usual = (name for name in variable(bench) if name not in settings or settings[name].about.searched)
        return list(self.vary or usual)

    def changed(self) -> dict[str, Any]:
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        return {name: value for name, value in values.items() if value != getattr(Question, name)}

    def pairs(self) -> list[tuple[str, str]]:
        """What differs from the defaults, under the names that flags and links share."""
        changed = self.changed()
        listed = {
            name: ",".join(map(str, changed[name])).replace("_", "-")
            for name in ("vary", "measured", "observed")
            if name in changed
        }
        return [(name.replace("_", "-"), spell(value)) for name, value in (changed | listed).items()]


def variable(bench: Bench) -> dict[str, str]:
    """The labels of the design's choices and switches, and of shorthands such as a model's name."""
    settings = {
        name: each for name, each in bench.settings.items() if each.group == "design" and each.options
    }
    return {
        name: each.label for name, each in (settings | dict(bench.shorthands)).items() if name not in STARTS
    }


def settings_under(bench: Bench, name: str) -> set[str]:
    """Those that a search sets when it varies a name."""
    return bench.shorthands[name].names if name in bench.shorthands else {name}


def _read_varied(bench: Bench, given: object) -> tuple[str, ...]:
    words = given if isinstance(given, Iterable) and not isinstance(given, str) else str(given).split(",")
    names, known = (
        [str(word).strip().replace("-", "_") for word in words],
        list(variable(bench)),
    )
    for name in names:
        if name not in known:
            raise unknown("setting to vary", name, known)
    return tuple(name for name in known if name in names)


def _read_entries(bench: Bench, name: str, given: object) -> tuple[Any, ...]:
    kind, form = (
        (Measurement, "SETTING:LOW:HIGH:SAMPLES")
        if name == "measured"
        else (Observation, "METRIC:VALUE:LOW:HIGH:SAMPLES:MATCHED")
    )
    entries = given if isinstance(given, tuple) else filter(None, str(given).split(","))
    parts = [str(entry).split(":") for entry in entries]
    if any(len(each) != len(kind._fields) for each in parts):
        raise InputError(f"{name} must be a list of {form}, not {quote(given)}.")
    return tuple(kind.read(bench, *each) for each in parts)
