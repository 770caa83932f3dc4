"""Mission text with computed figures in it: `{start.success}` is that setup's success."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from lab.core.errors import InputError, quote, unknown
from lab.core.measures.statistics import Sample
from lab.core.setup import Setup
from lab.missions.seeds import graded

PLACEHOLDER = re.compile(r"\{([\w.]+)\}")


class Piece(NamedTuple):
    text: str
    margin: str = ""  # the noise of a measured figure


@dataclass(frozen=True)
class Figure:
    """A setting or a metric of one of a mission's setups."""

    setup: Setup
    name: str

    @classmethod
    def read(cls, reference: str, setups: Mapping[str, Setup]) -> Figure:
        setup_name, dot, name = reference.partition(".")
        if not dot:
            raise InputError(f"{quote(reference)} must name a setup and a figure, such as start.success.")
        if setup_name not in setups:
            raise unknown("setup", setup_name, setups)
        setup = setups[setup_name]
        if name not in setup.values:
            setup.bench.metric(name)
        return cls(setup, name)

    @classmethod
    def read_metric(cls, reference: str, setups: Mapping[str, Setup]) -> Figure:
        figure = cls.read(reference, setups)
        figure.setup.bench.metric(figure.name)
        return figure

    def sample(self) -> Sample:
        return graded(self.setup).sample(self.name)

    def value(self) -> float | None:
        return self.sample().estimate.value

    def piece(self) -> Piece:
        bench = self.setup.bench
        if self.name in bench.settings:
            return Piece(bench.settings[self.name].show(self.setup.effective[self.name]))
        metric, estimate = bench.metric(self.name), self.sample().estimate
        return Piece(metric.show(estimate), metric.show_margin(estimate))


@dataclass(frozen=True)
class Passage:
    parts: tuple[str | Figure, ...] = ()

    @classmethod
    def read(cls, text: str, setups: Mapping[str, Setup]) -> Passage:
        parts = enumerate(PLACEHOLDER.split(text))
        return cls(tuple(Figure.read(part, setups) if index % 2 else part for index, part in parts))

    def pieces(self) -> list[Piece]:
        return [Piece(part) if isinstance(part, str) else part.piece() for part in self.parts]

    def __str__(self) -> str:
        return "".join(f"{text} {margin}" if margin else text for text, margin in self.pieces())
