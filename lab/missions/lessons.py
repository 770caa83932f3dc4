"""What a mission teaches, and whether that still holds without the preset that the mission runs on."""

from collections.abc import Mapping
from dataclasses import dataclass

from lab.core.errors import InputError
from lab.core.measures import statistics
from lab.core.setup import Setup
from lab.formats.fields import Fields
from lab.missions.passages import Figure

HOLDS, TOO_CLOSE, REVERSED = "holds", "too close to call", "reversed"


@dataclass(frozen=True)
class Claim:
    """That one figure is less than another. Both are of setups on the measured defaults."""

    text: str
    less: Figure
    than: Figure

    @property
    def verdict(self) -> str:
        paired = self.less.setup.tasks == self.than.setup.tasks
        gap = statistics.difference(self.less.sample(), self.than.sample(), paired)
        return TOO_CLOSE if not gap.excludes_zero else HOLDS if (gap.value or 0) > 0 else REVERSED


@dataclass(frozen=True)
class Lesson:
    text: str
    claims: tuple[Claim, ...]

    @classmethod
    def read(cls, table: object, measured: Mapping[str, Setup]) -> Lesson:
        fields, claims = Fields(table, "text", "claims"), []
        for entry in fields.each("claims", dict, least=0, most=5):
            claim = Fields(entry, "text", "less", "than")
            less, than = (Figure.read_metric(claim.get(key, str), measured) for key in ("less", "than"))
            if less.name != than.name:
                raise InputError(f"A claim compares one metric, not {less.name} with {than.name}.")
            claims.append(Claim(claim.get("text", str), less, than))
        return cls(fields.get("text", str), tuple(claims))

    @property
    def holds(self) -> bool:
        return all(claim.verdict == HOLDS for claim in self.claims)
