"""`run`, `compare` and `trace`."""

from dataclasses import asdict

import click

from lab.analysis import survival
from lab.analysis.ranged_comparison import RangedComparison
from lab.cli.paths import Output, output_option
from lab.cli.shared import BenchCommand, LayersCommand, json_option, note, print_json, read_changes, say, work
from lab.core import run as runs
from lab.core.run import running
from lab.core.setup import Setup
from lab.state.layers import Layers


@click.command(cls=LayersCommand)
@output_option("--csv", "Also write one row per task.")
@click.option("--studies", "studied", is_flag=True, help="Add the bench's own further tables, if it has any.")
@json_option
def run(layers: Layers, csv: Output | None, studied: bool, as_json: bool) -> None:
    """Run one setup, and print its figures with 95% intervals.

    \b
    swarm-lab run --architecture supervisor --tools 128 --parallel --event overlap
    """
    setup = layers.setup
    fitted = layers.fitted.change({"events": []}) if layers.observed else None  # a fit sizes every design
    note(layers.misfit_warning, *setup.change({"events": []}).idle(fitted))
    result = work(running(setup))
    if csv:
        csv.write_csv(result.columns)
    studies = work(result.studying()) if studied else []
    if as_json:
        print_json(result.to_dict() | ({"studies": [asdict(each) for each in studies]} if studied else {}))
    else:
        say(result, *studies)


@click.command(cls=LayersCommand)
@click.option(
    "--versus",
    metavar="CHANGES",
    multiple=True,
    help="The other side: changes such as architecture=swarm,tools=128, or a link. May be repeated.",
)
@click.option("--survive", is_flag=True, help=f"Also rerun each comparison on {survival.SEEDS} other seeds.")
@json_option
def compare(layers: Layers, versus: tuple[str, ...], survive: bool, as_json: bool) -> None:
    """Compare a setup with others on the same tasks, with a plausible range for each difference.

    Without --versus, it is set against a link's pinned baseline, or else the bench's remaining designs.

    \b
    swarm-lab compare --tools 128
    swarm-lab compare --architecture supervisor --versus handoff=full
    """
    setup = layers.setup
    others, link = [read_changes(setup, text) for text in versus], click.get_current_context().meta["link"]
    if link and link.baseline and not others:
        setup, others = link.baseline, [setup]
    others = others or [other for other in setup.alternatives().values() if other != setup]
    first = work(running(setup))
    # Each is reported as it is made, so that only two large runs are in memory at once.
    reports = [
        _report(RangedComparison(first, work(running(other)), layers), survive, as_json) for other in others
    ]
    if as_json:
        print_json({"comparisons": reports})
    else:
        say(*reports)


def _report(comparison: RangedComparison, survive: bool, as_json: bool) -> object:
    work(comparison.forecasting(), "Working out the ranges")
    survived = survival.Survival(comparison) if survive else None
    if as_json:
        return comparison.to_dict() | ({"survival": survived.to_dict()} if survived else {})
    return f"{comparison}\n\n{survived}" if survived else str(comparison)


@click.command(cls=BenchCommand)
@click.option(
    "--task", metavar="N", help="The task to replay, counted from 1. Default: the first that fails."
)
@json_option
def trace(setup: Setup, task: str | None, as_json: bool) -> None:
    """Replay one task call by call, under each design.

    \b
    swarm-lab trace --task 17 --parallel
    """
    link = click.get_current_context().meta["link"]
    number = task or (link and link.task) or work(running(setup)).first_failure()
    replays = {word: runs.trace(other, number) for word, other in setup.alternatives().items()}
    if as_json:
        print_json({"seed": setup.seed, "replays": {word: each.to_dict() for word, each in replays.items()}})
    else:
        say(*replays.values())
