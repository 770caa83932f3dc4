"""A design that was tried against a question, and the rule that chooses between such designs."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from lab.analysis.changes import Change
from lab.analysis.forecast import Forecast, middle
from lab.core.engine.draws import Floats, Mask
from lab.core.measures import metrics
from lab.core.measures.metrics import SUCCESS_RATE, Metric
from lab.core.measures.statistics import Estimate
from lab.core.measures.units import DOLLARS, Range
from lab.core.settings import Value
from lab.core.setup import Setup
from lab.state.question import Question

TRADED = metrics.DECIDING
MOST_LOSS = 0.05  # of success, where no limit is set: the cheapest design is otherwise just the worst
KEEPS_SUCCESS = f"success within {100 * MOST_LOSS:g} points of today's"
LIKELY = 2 / 3  # the chance of meeting the limits that a design needs, if any has it
CLEAR = 0.8  # the chance of a gain that one more change needs
UNLIKELY = "Nothing is likely to meet this"
AS_LIKELY = 0.1  # chances this close are not told apart
LEAST_GAIN = 0.02  # for which one more change is worth making
OUT_OF_RANGE = 0.05  # the chance that lies beyond one end of a plausible range
WITHHELD = "withheld"


def badness(metric: Metric, estimate: Estimate) -> float:
    """Lower is better, and undefined is worst."""
    if estimate.value is None:
        return math.inf
    return -estimate.value if metric.higher_is_better else estimate.value


def _share(outcomes: Mask) -> float:
    return int(np.count_nonzero(outcomes)) / len(outcomes)


def weighed(question: Question) -> list[str]:
    """The metrics that a choice rests on."""
    names = [
        each.name for each in (*TRADED, metrics.COST_PER_SUCCESS, *(one.metric for one in question.limits))
    ]
    return list(dict.fromkeys([*names, question.optimise]))


def show_plausibly(metric: Metric, forecast: Forecast, misfit: str) -> tuple[str, str]:
    """A figure and its range. A model that does not fit the user's runs quotes no price."""
    if misfit and metric.unit.before == "$":
        return WITHHELD, ""
    ends = forecast.plausible(metric.name) if metric.name in forecast.points else (None, None)
    value, span = (
        metric.unit.show_roughly(forecast.points.get(metric.name), ends),
        metric.unit.show_range(ends),
    )
    return value, "" if span == value else span


class Condition(NamedTuple):
    """Something that a design must do, with how far inside it the figure and each outcome lie."""

    words: str
    metric: Metric
    slack: float
    slacks: Floats
    against_today: bool = False

    @property
    def standing(self) -> str:
        """`meets` or `misses` if the whole plausible range does, and otherwise `borderline`."""
        low, high = Estimate(None, *middle(self.slacks, self.slack)).ends
        return "meets" if low >= 0 else "misses" if high < 0 else "borderline"


@dataclass(frozen=True, eq=False)
class Candidate:
    """It keeps a run's figures and not its tasks, so that a wide search stays small."""

    setup: Setup
    question: Question
    metrics: dict[str, Estimate]
    digest: str
    forecast: Forecast
    feasible: bool
    changes: tuple[Change, ...] = ()
    today: Candidate | None = None  # None for today's system itself
    ranged: bool = False  # or else its forecast is a sketch, which is never shown
    misfit: str = ""

    @property
    def settings(self) -> dict[str, Value]:
        """Those that the search varied and that matter to it, and any model that it names."""
        values, settings = self.setup.values, self.setup.bench.settings
        varied = [name for name in self.question.varied(self.setup.bench) if name in settings]
        kept = {name: values[name] for name in varied if settings[name].applies(values)}
        return (
            kept
            | {name: value for each in self.changes for name, value in each.restored.items()}
            | {each.name: each.word for each in self.changes}
        )

    @property
    def differences(self) -> dict[str, Value]:
        """Every value that is not today's."""
        today = (self.today or self).setup.values
        return {name: value for name, value in self.setup.values.items() if value != today[name]}

    @property
    def name(self) -> str:
        if not self.changes:
            return f"Today: {self.setup.title}"
        first, *others = (each.words for each in self.changes)
        return " + ".join([first, *(each.lower() for each in others)])

    @property
    def objective(self) -> Metric:
        return self.setup.bench.metric(self.question.optimise)

    @property
    def score(self) -> float:
        return badness(self.objective, self.metrics[self.question.optimise])

    @cached_property
    def conditions(self) -> list[Condition]:
        found = [
            Condition(
                str(each), each.metric, each.slack(self.metrics[each.metric.name]), self.forecast.slack(each)
            )
            for each in self.question.limits
        ]
        if self.today and not self.question.min_success:
            own, theirs = (each.metrics[SUCCESS_RATE.name].value or 0 for each in (self, self.today))
            slacks = self.forecast.changes(self.today.forecast, SUCCESS_RATE.name) + MOST_LOSS
            found.append(Condition(KEEPS_SUCCESS, SUCCESS_RATE, own - theirs + MOST_LOSS, slacks, True))
        return found

    @property
    def works(self) -> bool:
        return self.feasible and bool(self.metrics[SUCCESS_RATE.name].value)

    @cached_property
    def meets(self) -> Mask:
        """The outcomes in which it meets every limit."""
        meets = np.full(len(self.forecast.outcomes[SUCCESS_RATE.name]), self.works)
        for each in self.conditions:
            meets &= each.slacks >= 0
        return meets

    @cached_property
    def chance_of_meeting(self) -> float:
        return _share(self.meets)

    @property
    def chance_of_beating(self) -> float | None:
        """Today's system, on the objective."""
        if not self.today:
            return None
        if not (self.works and self.today.works):
            return float(self.works)
        return float(self.forecast.beats(self.today.forecast, self.objective).mean())

    @property
    def is_free_gain(self) -> bool:
        """It nearly certainly beats today, risks no limit, and changes no task's outcome, as caching does."""
        today = self.today
        return bool(
            today
            and self.works
            and today.works
            and not self.forecast.changes(today.forecast, SUCCESS_RATE.name).any()
            and self.chance_of_meeting >= today.chance_of_meeting
            and self.forecast.beats(today.forecast, self.objective, LEAST_GAIN).mean() > 1 - OUT_OF_RANGE
        )

    def chance_against(self, other: Candidate) -> float:
        """That it is the right one of the two: it meets the limits, and the other fails to or is worse."""
        return float(
            (self.meets & (~other.meets | self.forecast.beats(other.forecast, self.objective))).mean()
        )

    def limits(self, standing: str) -> list[str]:
        if standing == "misses" and not self.works:
            return ["every task"]
        return [each.words for each in self.conditions if each.standing == standing]

    @property
    def standing(self) -> str:
        if not self.feasible:
            return "infeasible"
        return next(filter(self.limits, ("misses", "borderline")), "meets") if self.ranged else "dropped"

    @property
    def unlikely(self) -> bool:
        """To meet the limits. It is then never given as advice."""
        return self.chance_of_meeting < 0.5

    @property
    def hopeless(self) -> bool:
        return self.standing in ("misses", "infeasible")

    @property
    def shortfall(self) -> float:
        """By what share its figures miss their worst limit."""
        if not self.works:
            return math.inf
        bounds = {str(each): each.bound for each in self.question.limits}
        return max([0, *(-each.slack / bounds.get(each.words, 1) for each in self.conditions)])

    def _quotes(self, name: str) -> bool:
        return not (self.misfit and self.setup.bench.metric(name).unit.before == "$")

    def figure(self, name: str) -> Estimate:
        """One of its metrics, unless that is withheld."""
        return self.metrics[name] if self._quotes(name) else Estimate()

    def plausible(self, name: str) -> Range | None:
        shown = self.ranged and self._quotes(name) and name in self.forecast.points
        return self.forecast.plausible(name) if shown else None

    def show(self, metric: Metric) -> tuple[str, str]:
        """A figure, and its range if it has one."""
        if not self.feasible:
            return "infeasible" if metric is SUCCESS_RATE else "", ""
        if self.ranged or not self._quotes(metric.name):
            return show_plausibly(metric, self.forecast, self.misfit)
        return metric.unit.show_roughly(self.metrics[metric.name].value), ""

    def _monthly(self, cost: float | None) -> float | None:
        return cost and cost * self.question.volume / 1000

    @property
    def monthly_cost(self) -> Estimate:
        cost = self.figure(metrics.COST.name) if self.feasible else Estimate()
        return Estimate(*map(self._monthly, (cost.value, cost.low, cost.high)))

    @property
    def plausible_bill(self) -> Range | None:
        ends = self.plausible(metrics.COST.name) if self.feasible else None
        return ends and (self._monthly(ends[0]), self._monthly(ends[1]))

    @property
    def bill(self) -> tuple[str, str]:
        """A month's, and its range."""
        if not (ends := self.plausible_bill):
            return WITHHELD * self.feasible, ""
        return DOLLARS.show_roughly(self.monthly_cost.value, ends), DOLLARS.show_range(ends)

    def beats(self, other: Candidate) -> bool:
        """It is no worse on success, cost or latency, and better on one."""
        own, theirs = self._traded, other._traded
        return own != theirs and all(one <= two for one, two in zip(own, theirs, strict=True))

    @cached_property
    def _traded(self) -> list[float]:
        return [badness(each, self.metrics[each.name]) for each in TRADED]

    def to_dict(self) -> dict[str, Any]:
        def ranged(estimate: Estimate, ends: Range | None) -> dict[str, Any]:
            return asdict(estimate) | {"plausible": ends and list(ends)}

        judged = self.ranged and not self.misfit
        return {
            "name": self.name,
            "today": not self.changes,
            "changes": {each.name: each.word for each in self.changes},
            "settings": self.settings,
            "standing": self.standing,
            "chance_of_meeting": self.chance_of_meeting if judged else None,
            "chance_of_beating": self.chance_of_beating if judged else None,
            "metrics": {name: ranged(self.figure(name), self.plausible(name)) for name in self.metrics},
            "monthly_cost": ranged(self.monthly_cost, self.plausible_bill),
        }


def _able(designs: Sequence[Candidate], likely: float) -> list[Candidate]:
    """Those that are likely to meet the limits, or else about as likely as any, or else the nearest."""
    most = max(each.chance_of_meeting for each in designs)
    if not most:
        return [min(designs, key=lambda each: (each.shortfall, each.score))]
    least = likely if most >= likely else most * max(likely, 1 - AS_LIKELY)
    return [each for each in designs if each.chance_of_meeting >= least]


def _risked(design: Candidate) -> float:
    """Its score, marked down by its chance of missing the limits."""
    chance = design.chance_of_meeting or 1
    return design.score * chance if design.score < 0 else design.score / chance


def leader(designs: Sequence[Candidate], likely: float = LIKELY) -> Candidate:
    return min(_able(designs, likely), key=lambda each: (_risked(each), len(each.changes)))


def choose(designs: Sequence[Candidate], likely: float = LIKELY) -> Candidate:
    """The leader, or a design that is as safe with fewer changes, if the leader's gain on it is doubtful."""
    best = leader(designs, likely)
    close = [
        each
        for each in designs
        if len(each.changes) < len(best.changes)
        and each.chance_of_meeting > best.chance_of_meeting * (1 - AS_LIKELY)
        and _share(best.forecast.beats(each.forecast, best.objective, LEAST_GAIN)) < CLEAR
    ]
    return min(close, key=lambda each: (len(each.changes), _risked(each)), default=best)
