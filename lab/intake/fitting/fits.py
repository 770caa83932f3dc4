"""What a fit is made on, and what it has found so far."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from lab.core.bench import Bench
from lab.core.setup import Setup
from lab.intake.catalog import Catalog
from lab.intake.fitting.found import Found
from lab.intake.fitting.tallies import Ranged
from lab.intake.fitting.trial import allowed
from lab.intake.fitting.visits import Visit
from lab.intake.records import Attempt


def giving_way(bench: Bench, values: Mapping[str, Any], held: Container[str]) -> dict[str, Any]:
    """Where a setting exceeds its limit, such as breadth the domains, the one that is not held moves."""
    changes: dict[str, Any] = {}
    for setting, limit in bench.ceilings:
        if values[name := setting.name] > values[limit]:
            changes |= {limit: values[name]} if name in held else {name: values[limit]}
    return changes


@dataclass(frozen=True)
class Arm:
    """One system's attempts, and the design that their calls show."""

    name: str
    attempts: Sequence[Attempt]
    traced: Sequence[tuple[Attempt, Sequence[Visit]]]
    found: Found | None
    catalog: Catalog | None  # the user's, or the tools that the calls were offered


@dataclass
class Fit:
    """A setup, and where its values come from."""

    setup: Setup
    held: frozenset[str]  # by the user
    read: set[str] = field(default_factory=set)  # straight from the catalog or the runs
    ranges: dict[str, Ranged] = field(default_factory=dict)  # estimates; those with cases are measured

    def copy(self) -> Fit:
        return Fit(self.setup, self.held, set(self.read), dict(self.ranges))

    @property
    def measured(self) -> dict[str, Ranged]:
        values = self.setup.values
        return {name: each for name, each in self.ranges.items() if each.cases and values[name] == each.value}

    @property
    def known(self) -> set[str]:
        return {*self.held, *self.read, *self.ranges}

    def set(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        """Held settings stay, and others give way to them. Return what was set."""
        bench, values = self.setup.bench, self.setup.values
        free = {
            name: allowed(bench.settings[name], changes[name]) for name in changes if name not in self.held
        }
        if sizes := free.get("domain_sizes"):
            count = sizes.count(",") + 1
            clash = (
                count != values["domains"]
                if "domains" in self.held
                else "breadth" in self.held and count < values["breadth"]
            )
            free |= {"domain_sizes": ""} if clash else {"domains": count}
        free |= giving_way(bench, values | free, self.held)
        self.setup = self.setup.change(free)
        return {name: value for name, value in free.items() if name not in self.held}

    def take(self, changes: Mapping[str, Any]) -> None:
        self.read |= self.set(changes).keys()

    def estimate(self, found: Mapping[str, Ranged]) -> None:
        settings = self.setup.bench.settings
        for name, value in self.set({name: each.value for name, each in found.items()}).items():
            if each := found.get(name):
                low, high = (allowed(settings[name], end) for end in (each.low, each.high))
                self.ranges[name] = Ranged(value, min(low, value), max(high, value), each.cases)
