"""Runs in groups that are never pooled: one for each arm on each model."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from itertools import islice

import numpy as np

from lab.core.engine.draws import Floats
from lab.core.errors import listing
from lab.core.jobs import Job
from lab.core.measures import statistics
from lab.core.measures.metrics import CALLS, COST, MEAN_LATENCY, SUCCESS_RATE, TOKENS, Metric
from lab.core.measures.statistics import Sample
from lab.intake.real.prices import ASSUMED, Prices
from lab.intake.records import Attempt, ModelCall

COMPARED = SUCCESS_RATE, TOKENS, CALLS, COST, MEAN_LATENCY
LONGEST_NAME = 60
MOST_PRICES_NAMED = 3
NO_REASON = "No reason given"


def short(text: str, longest: int = LONGEST_NAME) -> str:
    """A user's text on one line, and cut in the middle, since ids often differ at their ends alone."""
    line, half = " ".join(text.split()), longest // 2
    return line if len(line) <= longest else f"{line[:half]}…{line[1 - half :]}"


def tokens(attempt: Attempt) -> float | None:
    read, written = attempt.totals.get("input_tokens"), attempt.totals.get("output_tokens")
    return None if read is None or written is None else read + written


class Arm:
    def __init__(self, name: str, model: str, attempts: list[Attempt], prices: Prices) -> None:
        self.name, self.model, self.attempts, self.prices = name, model, attempts, prices
        self.title = short(name) or "Your runs"
        self._columns: dict[tuple[Metric, bool], Floats] = {}

    @cached_property
    def tasks(self) -> dict[str, list[Attempt]]:
        """Each task's trials."""
        tasks = defaultdict(list)
        for each in self.attempts:
            tasks[each.task].append(each)
        return dict(tasks)

    @cached_property
    def places(self) -> dict[str, int]:
        return {task: place for place, task in enumerate(self.tasks)}

    @property
    def has_trials(self) -> bool:
        return len(self.attempts) > len(self.tasks)

    @cached_property
    def records_cost(self) -> bool:
        """A bill that is partly recorded and partly estimated would be neither."""
        unrecorded = [each for each in self.attempts if "cost" not in each.totals]
        return len(unrecorded) < len(self.attempts) and all(tokens(each) is None for each in unrecorded)

    @property
    def cost_words(self) -> str:
        return "Cost is as recorded." if self.records_cost else self.price_words

    @cached_property
    def _models(self) -> list[str]:
        return [*dict.fromkeys(call.model for each in self.attempts for call in each.calls)] or [self.model]

    @property
    def assumes_prices(self) -> bool:
        return not self.records_cost and ASSUMED in map(self.prices.source, self._models)

    @cached_property
    def assumes_no_cache(self) -> bool:
        return not (self.records_cost or any("cached_tokens" in each.totals for each in self.attempts))

    @property
    def price_words(self) -> str:
        named = [self.prices.words(short(model)) for model in self._models[:MOST_PRICES_NAMED]]
        uncached = " The runs record no cached tokens, so none is priced as cached." * self.assumes_no_cache
        return f"Cost is worked out from tokens, at {listing(named, 'and')}.{uncached}"

    def cost(self, attempt: Attempt) -> float | None:
        return attempt.totals.get("cost") if self.records_cost else self.prices.of_attempt(attempt)

    def call_costs(self, attempt: Attempt) -> list[float]:
        """They add up to the attempt's cost. One recorded for the whole is shared out by price."""
        calls: list[ModelCall] = attempt.calls
        recorded = self.records_cost and all(each.cost is not None for each in calls)
        costs = [(each.cost or 0) if recorded else self.prices.of_call(each) for each in calls]
        scale = (self.cost(attempt) or 0) / (sum(costs) or 1)
        return [each * scale for each in costs]

    @cached_property
    def _rows(self) -> np.ndarray[tuple[int], np.dtype[np.intp]]:
        return np.fromiter((self.places[each.task] for each in self.attempts), np.intp)

    def means(self, figure: Callable[[Attempt], float | None]) -> Floats:
        """For each task, the mean of its trials, or NaN if none records the figure."""
        values = np.array([figure(each) for each in self.attempts], float)
        known = ~np.isnan(values)
        sums, counts = np.bincount(self._rows, np.where(known, values, 0)), np.bincount(self._rows, known)
        return np.divide(sums, counts, out=np.full(len(sums), np.nan), where=counts > 0)

    def column(self, metric: Metric, priced: bool = False) -> Floats:
        """A metric for each task. A `priced` cost is worked out from tokens, whatever was recorded."""
        figures: dict[Metric, Callable[[Attempt], float | None]] = {
            SUCCESS_RATE: lambda each: each.success,
            TOKENS: tokens,
            CALLS: lambda each: each.totals.get("model_calls"),
            COST: self.prices.of_attempt if priced else self.cost,
            MEAN_LATENCY: lambda each: each.totals.get("latency_s"),
        }
        key = metric, priced and metric is COST
        if key not in self._columns:
            self._columns[key] = self.means(figures[metric]) * (1000 if metric is COST else 1)
        return self._columns[key]

    def reasons(self, tasks: Iterable[str] | None = None) -> Counter[str]:
        """The runs that failed, by the user's reason."""
        attempts = self.attempts if tasks is None else (each for task in tasks for each in self.tasks[task])
        return Counter(each.failure or NO_REASON for each in attempts if each.success is False)


def sample(metric: Metric, column: Floats) -> Sample:
    """Every task counts once, however many trials it had."""
    known = column[~np.isnan(column)]
    return statistics.share(known) if metric is SUCCESS_RATE else statistics.ratio(known)


def grouping(attempts: Iterable[Attempt], prices: Prices, most: int) -> Job[tuple[list[Arm], int]]:
    """Up to `most` arms in the order of the files, and how many were left out."""
    groups, arms = defaultdict(list), []
    for each in attempts:
        groups[each.arm, each.model].append(each)
    several = len({model for _, model in groups}) > 1
    for index, ((name, model), own) in enumerate(islice(groups.items(), most)):
        arms.append(arm := Arm(name, model, own, prices))
        if several:
            arm.title = " on ".join(filter(None, map(short, (name, model)))) or "No model named"
        for metric in COMPARED:
            yield index / min(len(groups), most)
            arm.column(metric)
    return arms, len(groups) - len(arms)
