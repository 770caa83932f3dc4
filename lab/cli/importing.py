"""`catalog` and `calibrate`."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import click

from lab import benches
from lab.analysis.outline import outlining
from lab.api import importing
from lab.api.running import describe_layers
from lab.cli.paths import Output, output_option, reads
from lab.cli.shared import SettingOption, json_option, print_json, say, work
from lab.core.bench import DEFAULT_BENCH
from lab.core.errors import InputError, quote
from lab.core.tables import Table
from lab.intake.sheets import TEMPLATE
from lab.state.profiles import Profile


def shared_options(function: Callable[..., None]) -> Callable[..., None]:
    for option in (
        json_option,
        output_option("--out", "Save the profile."),
        click.option(
            "--domain",
            "rules",
            multiple=True,
            metavar="NAME=PATTERNS",
            help="Move the tools or domains that match, as in code=*file*,branch. May be repeated.",
        ),
        click.option(
            "--by", metavar="file|name", help="How to propose domains. Default: by file, if several."
        ),
    ):
        function = option(function)
    return function


def _designs(profile: Profile, out: Output | None) -> Table:
    first = "The profile is saved. Now" if out else "Save the profile with --out FILE, then"
    footer = (
        f"{first} try `swarm-lab recommend --profile {out.path if out and not out.is_stdout else 'FILE'}`."
    )
    table = work(outlining(describe_layers(profile=profile)), "Working out the ranges")
    return replace(table, footer=f"{table.footer}\n{footer}")


def _save(result: Any, out: Output | None) -> None:
    if out and not result.profile:
        raise InputError(f"No profile was saved. {result.notes[0]}")
    if out:
        out.write(result.profile.text())


def _report(result: Any, out: Output | None) -> None:
    designs = [_designs(result.profile, out)] if result.profile else []
    say(*result.tables(), *designs)


@click.command()
@click.argument("paths", metavar="FILE...", nargs=-1, required=True, callback=reads)
@output_option("--csv", "Also write one row per tool.")
@shared_options
def catalog(
    paths: tuple[str, ...],
    csv: Output | None,
    by: str | None,
    rules: tuple[str, ...],
    out: Output | None,
    as_json: bool,
) -> None:
    """Count and weigh your tools, and run the model on them.

    FILE is an MCP tools/list result, an OpenAI, Anthropic, Gemini or Bedrock tool list, or an OpenAPI file,
    as JSON or YAML. It may be gzipped, or a folder.
    """
    result = importing.catalog(*paths, by=by, domains=rules)
    if csv:
        csv.write_csv(result.columns)
    _save(result, out)
    if as_json:
        print_json(result.to_dict())
    else:
        _report(result, out)


class HoldingCommand(click.Command):
    """A command with a flag for every setting. Its help leaves them to `swarm-lab params`."""

    @cached_property
    def _settings(self) -> list[click.Option]:
        bench = benches.load(DEFAULT_BENCH)
        shorthands = [click.Option([f"--{name.replace('_', '-')}"]) for name in bench.shorthands]
        options = [*shorthands, *map(SettingOption, bench.settings.values())]
        for option in options:
            option.hidden = True
        return options

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *self._settings]


def _arms(ctx: click.Context, option: click.Parameter, given: tuple[str, ...]) -> list[tuple[str, str]]:
    arms = []
    for each in given:
        name, _, path = each.partition("=")
        if not (name.strip() and path):
            raise InputError(f"An arm must be NAME=FILE, such as before=runs.csv, not {quote(each)}.")
        reads(ctx, option, path := os.path.expanduser(path))  # noqa: PTH111, as a shell leaves ~ after =
        arms.append((name, path))
    return arms


@click.command(cls=HoldingCommand)
@click.argument("paths", metavar="FILE...", nargs=-1, callback=reads)
@click.option(
    "--arm",
    "arms",
    multiple=True,
    metavar="NAME=FILE",
    callback=_arms,
    help="The runs of one arm, to compare with the others task by task. May be repeated.",
)
@click.option("--baseline", metavar="NAME", help="The arm that is today's system.")
@click.option("--task", metavar="ID", help="Print one task call by call. A number counts tasks from 1.")
@click.option(
    "--catalog",
    "catalogs",
    multiple=True,
    metavar="FILE",
    callback=reads,
    help="The agent's tools. May be repeated.",
)
@click.option("--template", is_flag=True, help="Print a CSV to fill in, and stop.")
@shared_options
def calibrate(
    paths: tuple[str, ...],
    arms: list[tuple[str, str]],
    baseline: str | None,
    task: str | None,
    catalogs: tuple[str, ...],
    template: bool,
    by: str | None,
    rules: tuple[str, ...],
    out: Output | None,
    as_json: bool,
    **settings: Any,
) -> None:
    """Show runs of your agent, compare their arms, fit the model to them, and check the fit.

    FILE holds traces, chat logs, an evaluation's results or a CSV, or is a folder of them.

    Every setting in `swarm-lab params` is a flag here too. The fit holds those that you give, as in
    --tools 3 --domains 3 --breadth 2, and fits the rest.
    """
    if template:
        click.echo(TEMPLATE, nl=False)
        return
    tools = importing.catalog(*catalogs, by=by, domains=rules) if catalogs else None
    held = {name: value for name, value in settings.items() if value is not None}
    result = work(importing.calibrate_job(paths, tools, arms, baseline, held), "Reading")
    timelines = [] if task is None else result.timelines(task)
    _save(result, out)
    if as_json:
        print_json(
            result.to_dict() | ({"timelines": [each.to_dict() for each in timelines]} if timelines else {})
        )
    elif timelines:
        say(*timelines)
    else:
        _report(result, out)
