"""A profile: one real system's settings, layer by layer, and what is asked of it. It holds no text."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from lab import benches
from lab.benches import includes
from lab.core.bench import DEFAULT_BENCH, Bench
from lab.core.errors import InputError, unknown
from lab.core.settings import Value
from lab.core.setup import SAMPLING, Setup
from lab.formats import files, outputs
from lab.formats.fields import Fields, within
from lab.state.layers import Layers
from lab.state.question import Measurement, Observation, Question

FORMAT = 2  # which is also the model version that its values mean
HEADER = "# A Swarm Lab profile. Edit it freely; `swarm-lab params` lists the settings.\n"
SECTIONS = {
    "observed": "what your runs did, with 95% intervals, and whether the fitted model matched it",
    "measured": "from your files, with 95% intervals",
    "assumed": "from your files; any setting that is not listed keeps its default",
    "preset": "it gives way to every other section",
    "workload": "it gives way to every section but the preset",
    "typed": "set by hand, over what your files gave",
    "picked": "the design that was opened from a search",
    "question": "what `swarm-lab recommend` is asked",
}


@dataclass(frozen=True, repr=False)
class Profile:
    layers: Layers

    @classmethod
    def from_files(cls, settings: Mapping[str, Value]) -> Profile:
        return cls(Layers(benches.load(DEFAULT_BENCH), files=settings))

    @classmethod
    def of(cls, given: Profile | files.FilePath) -> Profile:
        return given if isinstance(given, Profile) else cls.read(includes.open_whole(given))

    @property
    def settings(self) -> Mapping[str, Value]:
        """What files gave."""
        return self.layers.files

    @property
    def measured(self) -> tuple[Measurement, ...]:
        return self.layers.measured

    @classmethod
    def read(cls, file: files.File) -> Profile:
        files.check_size(file.name, len(file.text), files.LARGEST_SMALL_FILE)
        with within(file.name):
            table = files.toml(file.text)
            if isinstance(table.get("format"), int) and not 1 <= table["format"] <= FORMAT:
                raise InputError(
                    f"format must be 1 to {FORMAT}. The profile may come from a newer Swarm Lab."
                )
            return cls(_read(Fields(table, "format", "bench", *SECTIONS)))

    def text(self) -> str:
        layers = self.layers
        measured = {
            name: f"{{ value = {layers.files.get(name, layers.setup.values[name])}, "
            f"low = {low}, high = {high}, samples = {samples} }}"
            for name, low, high, samples in layers.measured
        }
        plain = {
            "assumed": {name: value for name, value in layers.files.items() if name not in measured},
            "preset": layers.preset,
            "workload": layers.workload,
            "typed": layers.typed,
            "picked": layers.picked,
            "question": layers.asked.changed(),
        }
        observed = {
            each.name: "{ "
            + ", ".join(f"{key} = {json.dumps(getattr(each, key))}" for key in each._fields[1:])
            + " }"
            for each in layers.observed
        }
        sections = {"observed": observed, "measured": measured} | {
            section: {name: json.dumps(value) for name, value in values.items()}
            for section, values in plain.items()
        }
        lines = [f"{HEADER}format = {FORMAT}", f'bench = "{layers.bench.name}"']
        for section, entries in sections.items():
            if entries:
                lines += ["", f"[{section}]  # {SECTIONS[section]}"]
                lines += [f"{name} = {text}" for name, text in entries.items()]
        return "\n".join(lines) + "\n"

    def save(self, path: files.FilePath) -> None:
        outputs.write_text(path, self.text())

    def __repr__(self) -> str:
        return self.text()


def _read_value(bench: Bench, section: str, name: str, entry: Any) -> Any:
    if name == "events" and section == "typed":
        return Setup(bench).change({name: entry}).events
    settings = bench.settings | SAMPLING if section == "typed" else bench.settings
    if name not in settings:
        raise unknown("setting", name, settings)
    return settings[name].read(entry)


def _read(fields: Fields) -> Layers:
    version, bench = fields.get("format", int), benches.load(fields.get("bench", str, DEFAULT_BENCH))
    given: dict[str, Any] = {}
    layers: dict[str, dict[str, Any]] = {
        "measured": given,
        "assumed": given,
        "preset": {},
        "workload": {},
        "typed": {},
        "picked": {},
    }
    measured = []
    for section, layer in layers.items():
        for key, entry in fields.get(section, dict, {}).items():
            if (name := key.replace("-", "_")) in layer:
                raise InputError(f"{name} is given twice.")
            if isinstance(entry, dict) and "value" in entry and layer is given:
                with within(name):
                    parts = Fields(entry, "value", "low", "high", "samples")
                    interval = parts.get("low", float), parts.get("high", float), parts.get("samples", int)
                    measured.append(Measurement.read(bench, name, *interval))
                    entry = parts.get("value", float)
            layer[name] = _read_value(bench, section, name, entry)
    observed = []
    for key, entry in fields.get("observed", dict, {}).items():
        with within(key):
            parts, kinds = Fields(entry, *Observation._fields[1:]), Observation.__annotations__
            observed.append(
                Observation.read(bench, key, *(parts.get(name, kinds[name]) for name in [*kinds][1:]))
            )
    asked = dict(fields.get("question", dict, {}))
    question = Question().change(bench, Question.take(asked))
    if asked:
        raise unknown("key", next(iter(asked)), Question.__annotations__)
    read = Layers(
        bench,
        layers["preset"],
        given,
        layers["typed"],
        layers["picked"],
        tuple(measured),
        question,
        layers["workload"],
        tuple(observed),
    )
    if not read.typed:  # files never contradict themselves, so someone has edited them
        Setup(bench).change(given)
    return replace(read, files=given | bench.upgrade(given, version)).of_version(version)
