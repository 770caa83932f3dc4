"""The paper's attribution and its comparison of selectors."""

from lab.benches.committee.panel import NAMES, Panel
from lab.benches.committee.settings import WITH_LENSES
from lab.core.engine.draws import Draws
from lab.core.jobs import Job, in_turn
from lab.core.measures import statistics
from lab.core.measures.metrics import COST, SUCCESS_RATE, Metric
from lab.core.run import Run, running
from lab.core.setup import Setup
from lab.core.tables import Table


def _gain(before: Run, after: Run, metric: Metric) -> str:
    return metric.show_change(
        statistics.difference(before.sample(metric.name), after.sample(metric.name), paired=True)
    )


def _lenses(setup: Setup) -> list[str]:
    members = Panel(setup.instance(), Draws.for_tasks([setup.seed], range(min(setup.tasks, 100)))).members
    return [name for index, name in enumerate(NAMES) if (members == index).any()]


def leave_one_out(run: Run, task: int) -> Job[list[Table]]:
    lensed = run.setup.values["condition"] in WITH_LENSES
    setup = run.setup.change({"without": "none"} | ({} if lensed else {"condition": "fixed"}))
    lenses = _lenses(setup)
    whole, *rest = yield from in_turn(running(setup.change({"without": name})) for name in ["none", *lenses])
    rows = [
        [name.capitalize(), _gain(without, whole, SUCCESS_RATE), _gain(without, whole, COST).lstrip("+")]
        for name, without in zip(lenses, rest, strict=True)
    ]
    footer = (
        "Success with the lens, less success without it, on the same decisions. Near zero, it needs another "
        "reason."
    )
    return [
        Table(
            f"{setup.title}: what each one adds",
            ["Lens", "Adds to success", "Dropping it saves, per 1,000"],
            rows,
            footer,
        )
    ]


def selectors(run: Run, task: int) -> Job[list[Table]]:
    setup, choice = run.setup.change({"without": "none"}), run.setup.bench.settings["selector"]
    setups = {
        choice.show(word): setup.change({"condition": "selected", "selector": word})
        for word in choice.options
    }
    setups["Fixed"] = setup.change({"condition": "fixed"})
    sampling, *runs = yield from in_turn(
        map(running, [setup.change({"condition": "sampling"}), *setups.values()])
    )
    rows = [
        [
            name,
            "a new draw each time" if name == "Random" else ", ".join(_lenses(each.setup)),
            _gain(sampling, each, SUCCESS_RATE),
        ]
        for name, each in zip(setups, runs, strict=True)
    ]
    footer = "Chosen on 300 development tasks, and graded on this run's, at the same budget."
    return [
        Table(
            "Does selection beat repeated sampling?",
            ["Selector", "Lenses", "Success against sampling"],
            rows,
            footer,
        )
    ]
