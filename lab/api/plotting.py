"""Results that can plot themselves. The plots are `lab.ui`'s, which the analyses may not import."""

from collections.abc import Iterable
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from lab.analysis.curves import curves_of
from lab.analysis.frontier import Frontier
from lab.analysis.recommendation import Recommendation
from lab.analysis.sweep import Sweep

if TYPE_CHECKING:
    from lab.ui.figures import Subject
    from lab.ui.plots.standalone import Plots


def as_kind[Result](kind: type[Result], result: Any) -> Result:
    """A copy of a dataclass as `kind`, which is a subclass of its own class."""
    return kind(**{each.name: getattr(result, each.name) for each in fields(result)})


def plots(kind: str, subjects: Iterable[Subject], about: str = "") -> Plots:
    from lab.ui.figures import Figure
    from lab.ui.plots.standalone import Plots  # Bokeh is slow to import

    return Plots([Figure(kind, each) for each in subjects], about)


class PlottedSweep(Sweep):
    """The result of `lab.sweep`."""

    def plot(self) -> Plots:
        """The metric against the numeric setting, with one plot for each value of any other."""
        return plots("curves", curves_of(self), self.setup.words([self.setup.bench.contrast, *self.axes]))


class PlottedRecommendation(Recommendation):
    """The result of `lab.recommend`."""

    def plot(self) -> Plots:
        """Every design that was tried, by cost and success."""
        return plots("frontier", [Frontier(self)], self.workload)
