"""`sweep`, `recommend`, `sensitivity` and `evidence`."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import click

from lab import api, benches
from lab.analysis.evidence import evidence_job, score
from lab.analysis.recommendation import Recommendation
from lab.api import deciding
from lab.api.plotting import PlottedSweep, as_kind
from lab.api.running import gather
from lab.benches import includes
from lab.cli.paths import Output, output_option
from lab.cli.shared import (
    KeywordCommand,
    SettingOption,
    json_option,
    note,
    print_json,
    say,
    show,
    split_changes,
    work,
)
from lab.core.errors import InputError, quote
from lab.state.question import ASKING, Question


def _values(flag: str, text: str) -> Iterator[object]:
    for item in text.split(","):
        if ":" not in item or includes.names_a_file(item):
            yield item
            continue
        try:
            first, last, step = map(
                float, [*item.split(":"), "1"] if item.count(":") == 1 else item.split(":")
            )
            count = math.floor((last - first) / step + 1e-9) + 1
        except ValueError, ArithmeticError:
            count = 0
        if count < 1:
            raise InputError(f"A range of {flag} must run upwards, as FIRST:LAST[:STEP], not {quote(item)}.")
        yield from (round(first + index * step, 9) for index in range(count))


@click.command(cls=KeywordCommand)
@click.option("--metric", metavar="NAME", help="What decides the winner. Default: success.")
@output_option("--csv", "Also write every figure.")
@output_option("--plot", "Also write the curves, as one HTML file.")
@json_option
def sweep(
    bench: str,
    settings: dict[str, Any],
    metric: str | None,
    csv: Output | None,
    plot: Output | None,
    as_json: bool,
) -> None:
    """Sweep one or two settings, and show which design wins where.

    Give a setting a list, or a range FIRST:LAST[:STEP]. With none, this prints the decision map.

    \b
    swarm-lab sweep --tools 16,64,256 --breadth 1:4 --metric cost_per_1000_successes
    """
    for name, text in settings.items():
        if name not in ("link", "domain_sizes") and isinstance(text, str) and ("," in text or ":" in text):
            settings[name] = _values(name, text)
    result = work(deciding.sweep_job(bench, metric, None, settings, to_plot=bool(plot)), "Sweeping")
    note(gather(bench, settings.get("link"), settings.get("profile")).misfit_warning)
    if csv:
        csv.write_csv(result.columns)
    if plot:
        plot.write(as_kind(PlottedSweep, result).plot().html())
    show(result, as_json)


def asking(function: Callable[..., None]) -> click.Command:
    """Make a command that takes a setup and a question."""
    options = [
        *map(SettingOption, ASKING.values()),
        click.Option(
            ["--optimise"], metavar="METRIC", help=f"What picks the best. Default: {Question.optimise}."
        ),
        click.Option(
            ["--measured"], metavar="LIST", help="SETTING:LOW:HIGH:SAMPLES, as a profile gives them."
        ),
        click.Option(["--metric"], metavar="NAME", help="What decides the report's decision map."),
        click.Option(
            ["--vary"],
            metavar="SETTINGS",
            help="The design's choices, switches and models to search, with commas.",
        ),
        click.Option(
            ["--today"],
            metavar="CHANGES",
            help="Today's design, as architecture=swarm,verifier=true. These are still searched.",
        ),
        click.Option(
            ["--observed"],
            metavar="LIST",
            help="METRIC:VALUE:LOW:HIGH:SAMPLES:MATCHED, as a profile gives them.",
        ),
    ]
    return click.command(cls=KeywordCommand, params=options)(json_option(function))


def _recommend(bench: str, settings: dict[str, Any], question: dict[str, Any]) -> Recommendation:
    asked = {name: given for name, given in question.items() if given is not None}
    if "today" in asked:
        asked["today"], events = split_changes(asked["today"])
        settings = settings | {"events": [*settings["events"], *events]}
    return work(deciding.recommend_job(bench, settings | asked), "Searching")


@asking
@output_option("--report", "Also write a one-file HTML report.")
@click.option("--site", default=api.LOCAL_SITE, metavar="URL", help="The lab that the report's link opens.")
def recommend(
    bench: str, settings: dict[str, Any], report: Output | None, site: str, as_json: bool, **question: Any
) -> None:
    """Weigh changes to your system against leaving it, and name the experiment that would settle it.

    A design setting that you give stays fixed.

    \b
    swarm-lab recommend --tools 200 --min-success 90% --max-p95 30 --volume 50000
    """
    result = _recommend(bench, settings, question)
    probed = work(result.probing(), "Moving each assumption")
    if report:
        report.write(work(deciding.report_job(result, probed, site), "Writing the report"))
    if as_json:
        print_json(result.to_dict() | {"sensitivity": probed.to_dict()})
    elif probed.effects:
        say(f"{result}\n\n{probed.finding} `swarm-lab sensitivity` lists them all.")
    else:
        say(result)


@asking
def sensitivity(bench: str, settings: dict[str, Any], as_json: bool, **question: Any) -> None:
    """List every assumption's effect on a recommendation. It takes `recommend`'s question."""
    show(work(_recommend(bench, settings, question).probing(), "Moving each assumption"), as_json)


@click.command()
@click.argument("bench", required=False)
@click.option("--score", "score_alone", is_flag=True, help="Print the score alone.")
@json_option
def evidence(bench: str | None, score_alone: bool, as_json: bool) -> None:
    """Score the lab on published comparisons, and set its answers beside other findings."""
    if score_alone:
        return print_json(score().figures) if as_json else say(score().table)
    result = work(evidence_job([bench] if bench else benches.names()))
    return print_json(result.rows) if as_json else say(result)
