"""Fit the defaults to the published comparisons, and forecast each without its family.

`python -m scripts.studies` rewrites `lab/benches/architectures/fitted.toml`.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import cache

import numpy as np

from lab.analysis.forecast import Outlook, middle
from lab.benches.architectures import BENCH, doubt, studies
from lab.benches.architectures.studies import FAMILIES, FIGURES, PAIRS, Pair, Prediction, Study
from lab.core.doubt import Reach
from lab.core.jobs import finish
from lab.core.measures import statistics
from lab.core.run import Run
from lab.core.setup import Setup
from lab.formats.files import toml_value
from lab.intake.totals import fit_totals
from lab.state.layers import Layers
from lab.state.question import Measurement, Observation

# Each fitted constant: the values tried, and the kind of study and the figures that decide between them.
GRIDS = {
    "extra_work": ((0, 0.3, 0.6, 0.9, 1.2), "team", ("tokens", "time")),
    "summary_loss": ((0.005, 0.01, 0.02, 0.04), "team", ("success",)),
    "search_miss": ((0.01, 0.02, 0.03, 0.04, 0.06), "search", ("success",)),
}
TASKS, USUAL_RUNS = 1500, 50
COVERED = 0.9
# Changing only an agent's temperature moved the terminal studies' results about this far.
LEAST_REACH = {"tokens": 0.25, "time": 0.25, "success": 0.08}
Constants = tuple[tuple[str, float], ...]


@cache
def _outlook(study: Study, constants: Constants) -> Outlook:
    """From the first design's totals, as `calibrate` would take them."""
    start = Setup(BENCH).change({"tasks": TASKS, **dict(constants), **study.known})
    today, runs = fit_totals(study.observed, start, study.known), study.runs or USUAL_RUNS
    numbers = [name for name in study.known if name in BENCH.settings and not BENCH.settings[name].options]
    observed = []
    if "success" in study.observed:
        share = statistics.share(1.0 * (np.arange(runs) < round(study.observed["success"] * runs))).estimate
        observed.append(Observation("success", share.value or 0, *share.ends, runs))
    layers = Layers(
        BENCH,
        files=dict(today.changes),
        measured=tuple(Measurement(name, study.known[name], study.known[name], runs) for name in numbers),
        observed=tuple(observed),
    )
    return Outlook(layers, Run(today))


@cache
def _other(pair: Pair, constants: Constants) -> Run:
    return Run(_outlook(pair.study, constants).today.setup.change(pair.change))


def predict(pair: Pair, figure: str, constants: Constants, reach: float | None = None) -> Prediction:
    """With a range, if it is given the model's own error."""
    outlook, other = _outlook(pair.study, constants), _other(pair, constants)
    metric = {"tokens": "tokens_per_task", "time": "latency_mean_s", "success": "success"}[figure]
    metric = "cost_per_1000_tasks" if pair.totals(figure) == ["cost"] else metric
    change = np.subtract if figure == "success" else np.divide
    point = float(change(other.metrics[metric].value or 0, outlook.today.metrics[metric].value or 0))
    if reach is None:
        return Prediction(pair, figure, point)
    reaches = dict.fromkeys(doubt.REACHES, Reach(reach, reach, reach))
    errors = doubt.errors(outlook.today.setup.effective, other.setup.effective, reaches)
    before, after = finish(outlook.forecasting(outlook.today)), finish(outlook.forecasting(other, errors))
    low, high = middle(change(after.outcomes[metric], before.outcomes[metric]), point)
    return Prediction(pair, figure, point, low or 0, math.inf if high is None else high)


def _figures(pairs: Iterable[Pair], figures: Sequence[str] = FIGURES) -> list[tuple[Pair, str]]:
    return [(pair, figure) for pair in pairs for figure in figures if pair.totals(figure)]


def _loss(name: str, value: float, without: str) -> float:
    _, kind, figures = GRIDS[name]
    pairs = [pair for pair in PAIRS if pair.kind == kind and pair.study.family != without]
    start = tuple(
        (each, value if each == name else grid[len(grid) // 2]) for each, (grid, _, _) in GRIDS.items()
    )
    made = [predict(pair, figure, start) for pair, figure in _figures(pairs, figures)]
    return studies.mean(made, [math.log1p(each.error) * _precision(each) for each in made])


def _precision(made: Prediction) -> float:
    """A small study's change in success is mostly luck."""
    return math.sqrt(made.pair.study.runs or USUAL_RUNS) if made.figure == "success" else 1


@cache
def fit_constants(without: str = "") -> Constants:
    return tuple(
        (name, min((_loss(name, value, without), value) for value in grid)[1])
        for name, (grid, _, _) in GRIDS.items()
    )


@cache
def _reach_needed(pair: Pair, figure: str) -> float:
    """The least error of the model's own with which the range holds the real result."""
    constants, low, high = fit_constants(pair.study.family), 0.0, 3.0
    for _ in range(9):
        half = (low + high) / 2
        low, high = (low, half) if predict(pair, figure, constants, half).inside else (half, high)
    return high


def fit_reach(kind: str, figure: str, without: str = "") -> float:
    pairs = [pair for pair in PAIRS if pair.error_kind == kind and pair.study.family != without]
    found = _figures(pairs, [figure])
    if not found:  # as where the family left out is the only one
        return fit_reach("catalog", figure, without)
    made = [Prediction(pair, figure, 0) for pair, _ in found]
    needed = studies.quantile(made, [_reach_needed(*each) for each in found], COVERED)
    return round(max(needed, LEAST_REACH[figure]), 2)


def held_out(pair: Pair, constants: Constants, reach: Callable[[str], float]) -> dict[str, list[float]]:
    made = (predict(pair, figure, constants, reach(figure)) for _, figure in _figures([pair]))
    return {each.figure: [round(number, 3) for number in each[2:]] for each in made}


def fitted() -> str:
    def reaches(without: str) -> dict[str, dict[str, float]]:
        return {kind: {each: fit_reach(kind, each, without) for each in FIGURES} for kind in doubt.REACHES}

    lines = [
        "# Written by `python -m scripts.studies`, from studies.toml.",
        f"constants = {toml_value(dict(fit_constants()))}",
        "\n[reach]  # the model's own error, nine times in ten",
        *(f"{kind} = {toml_value(each)}" for kind, each in reaches("").items()),
        "\n# Each family's forecasts and their 90% ranges, with what was fitted to the other families.",
    ]
    for family in FAMILIES:
        constants, own = fit_constants(family), reaches(family)
        lines += [f"[without.{family}]", f"constants = {toml_value(dict(constants))}"]
        lines += [f"reach.{kind} = {toml_value(each)}" for kind, each in own.items()]
        for pair in (each for each in PAIRS if each.study.family == family):
            made = held_out(pair, constants, own[pair.error_kind].__getitem__)
            lines.append(f'forecasts."{pair.key}" = {toml_value(made)}')
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    doubt.FITTED.write_text(fitted(), "utf-8")
