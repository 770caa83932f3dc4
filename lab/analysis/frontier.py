"""The designs that a search tried, as a trade between cost and success."""

from dataclasses import dataclass
from functools import cached_property

from lab.analysis.candidates import TRADED, Candidate
from lab.analysis.recommendation import Recommendation
from lab.core.errors import InputError
from lab.core.measures.metrics import COST, SUCCESS_RATE, Metric
from lab.core.measures.units import counted
from lab.core.tables import Table

MARKS = "Now", "A", "B", "C", "D"  # of the options, in tables and charts


def reading(design: Candidate, metric: Metric) -> str:
    """A figure, with its plausible range if it has one."""
    figure, span = design.show(metric)
    return f"{figure} ({span})" if span else figure


@dataclass(frozen=True)
class Frontier:
    advice: Recommendation
    title = "What each design trades"

    def __post_init__(self) -> None:
        if self.advice.misfit:
            raise InputError(f"{self.advice.misfit} So there are no costs to plot.")

    @cached_property
    def designs(self) -> list[Candidate]:
        """The options first. One that a provider refuses has no figures to show."""
        return [each for each in self.advice.designs if each.feasible]

    @cached_property
    def finding(self) -> str:
        best, today = self.advice.frontier, self.advice.today
        if not best:
            return "A provider refuses every design that was tried."

        def span(metric: Metric) -> str:
            ranked = sorted(best, key=lambda each: each.figure(metric.name).value or 0)
            return " to ".join(dict.fromkeys(ranked[at].show(metric)[0] for at in (0, -1)))

        return (
            f"Of {counted(len(self.designs), 'design')}, {len(best):,} {'are' if best[1:] else 'is'} on the "
            f"frontier, with {span(SUCCESS_RATE)} success for {span(COST)} per 1,000 tasks. "
            f"Today's is {'on' if today in best else 'not on'} it."
        )

    def letter(self, design: Candidate) -> str:
        """What goes before its name, if its dot has a letter."""
        options = zip(MARKS[1:], self.advice.options[1:], strict=False)
        return next((f"{mark}: " for mark, each in options if each is design), "")

    def table(self) -> Table:
        return self._table

    @cached_property
    def _table(self) -> Table:
        rows = [
            [
                self.letter(each) + each.name,
                *(reading(each, metric) for metric in TRADED),
                "yes" * (each in self.advice.frontier),
            ]
            for each in self.designs
        ]
        footer = (
            "Filled dots are on the frontier: no other design is as good on success, cost and latency at "
            "once. Lettered ones are the options, whose plausible ranges are in the table. A small gap may "
            "be luck."
        )
        return Table(self.title, ["Design", *(each.label for each in TRADED), "Frontier"], rows, footer)
