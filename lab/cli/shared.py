"""What the commands have in common: output, progress, and flags made from declarations."""

import json
import re
import sys
import time
from contextlib import ExitStack
from typing import Any

import click

from lab import benches
from lab.api.running import describe, describe_layers
from lab.benches import includes
from lab.cli import terminal
from lab.cli.paths import reads, stdout_is_taken
from lab.core.bench import DEFAULT_BENCH, Bench
from lab.core.errors import listing
from lab.core.jobs import Job, finish
from lab.core.settings import Setting, spell
from lab.core.setup import SAMPLING, Setup
from lab.state.links import read_link, split_link
from lab.state.profiles import Profile

LONG_WORK_SECONDS = 0.3
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
bench_argument = click.argument("bench", default=DEFAULT_BENCH)


def say(*reports: object) -> None:
    """Print a command's reports. They go to stderr if a file is being written to stdout."""
    click.echo("\n\n\n".join(map(str, reports)), err=stdout_is_taken())


def note(*notes: str) -> None:
    for words in filter(None, notes):
        click.echo(f"Note: {words}", err=True)


def print_json(content: object) -> None:
    say(json.dumps(content, indent=2, allow_nan=False))


def work[Result](job: Job[Result], label: str = "Running") -> Result:
    """Finish a job. If stderr is a terminal, it shows a progress bar once the job turns out to be long."""
    start, stream = time.monotonic(), terminal.unescaped(sys.stderr)
    if not (stream and stream.isatty()):
        return finish(job)
    with ExitStack() as stack:
        bars: list[Any] = []

        def advance(share: float) -> None:
            if not bars and time.monotonic() - start > LONG_WORK_SECONDS:
                bars.append(stack.enter_context(click.progressbar(length=1000, label=label, file=stream)))
            for bar in bars:
                bar.update(round(share * 1000) - bar.pos)

        result = finish(job, advance)
        if bars:
            advance(1)
        return result


def show(result: Any, as_json: bool) -> None:
    if as_json:
        print_json(result.to_dict())
    else:
        say(result)


def _reads_designs(ctx: click.Context, option: click.Parameter, text: str | None) -> str | None:
    reads(ctx, option, tuple(filter(includes.names_a_file, (text or "").split(","))))
    return text


class SettingOption(click.Option):
    """A flag for one setting. Its text is checked where links and Python calls are."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        words = f"{setting.help} {setting.allowed.capitalize()}; default {spell(setting.default)}."
        if setting.kind == "switch":
            super().__init__([f"--{setting.flag}/--no-{setting.flag}"], default=None, help=setting.help)
        elif setting.about.library:
            super().__init__([f"--{setting.flag}"], metavar="NAME|FILE", callback=_reads_designs, help=words)
        else:
            super().__init__(
                [f"--{setting.flag}"], metavar="WORD" if setting.kind == "choice" else "N", help=words
            )


class BenchCommand(click.Command):
    """A command that takes a setup. Its flags depend on the bench, which it finds before parsing them."""

    def arguments(self, bench: str, given: dict[str, Any]) -> dict[str, Any]:
        """What the command's function receives, from the keywords that `lab.run` would take."""
        return {"setup": describe(bench, **given)}

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args.pop(0) if args and not args[0].startswith("-") else None
        starts = [click.Option(["--link"]), click.Option(["--profile"])]
        scout = click.Command(None, params=list(starts), add_help_option=False)
        scouted = scout.make_context(
            ctx.info_name, list(args), ignore_unknown_options=True, allow_extra_args=True
        )
        link, path = scouted.params["link"], scouted.params["profile"]
        profile = Profile.of(path) if path else None  # once, since it may be a pipe
        base = describe(named, link=link, profile=profile)
        ctx.meta["link"] = link and read_link(link)
        ctx.meta["options"] = _setup_options(base.bench)
        remaining = super().parse_args(ctx, args)
        given = {option.name: ctx.params.pop(option.name) for option in ctx.meta["options"]}
        given |= {"profile": profile, "events": [*base.events, *given.pop("event")]}
        ctx.params |= self.arguments(
            base.bench.name, {key: given[key] for key in given if given[key] is not None}
        )
        return remaining

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get("options", ())]

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return ["[BENCH]", *super().collect_usage_pieces(ctx)]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for option in self.get_params(ctx):
            if record := option.get_help_record(ctx):
                heading = option.setting.section if isinstance(option, SettingOption) else ""
                sections.setdefault(heading or "Options", []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records)
        formatter.write_paragraph()
        formatter.write_text(f"BENCH is {listing(benches.names())}. It comes before any option.")


class LayersCommand(BenchCommand):
    """A command that takes a setup as layers, to know what was measured and what is assumed."""

    def arguments(self, bench: str, given: dict[str, Any]) -> dict[str, Any]:
        return {"layers": describe_layers(bench, **given)}


class KeywordCommand(BenchCommand):
    """A command that takes the flags as keywords, since it matters which were given."""

    def arguments(self, bench: str, given: dict[str, Any]) -> dict[str, Any]:
        return {"bench": bench, "settings": given}


def _setup_options(bench: Bench) -> list[click.Option]:
    events = listing(event.name for event in bench.events)
    return [
        click.Option(["--link"], metavar="URL", help="Start from a link's setup. Other flags change it."),
        click.Option(
            ["--profile"], metavar="FILE", callback=reads, help="Start from a profile. Other flags change it."
        ),
        click.Option(["--event"], metavar="NAME", multiple=True, help=f"Fire {events}. May be repeated."),
        *(
            click.Option(
                [f"--{name.replace('_', '-')}"],
                metavar="NAME",
                help=f"{each.help} One of {listing(each.options)}.",
            )
            for name, each in bench.shorthands.items()
        ),
        click.Option(["--tasks"], metavar="N", help=f"How many {bench.unit}s to run; default {bench.tasks}."),
        *map(SettingOption, [SAMPLING["seed"], *bench.settings.values()]),
    ]


def split_changes(text: str) -> tuple[dict[str, str], list[str]]:
    """The settings and the events in text such as `tools=128,event=overlap`."""
    return split_link("#" + re.sub(r",(?!\s*\d)", "&", text))  # a list of sizes has commas too


def read_changes(setup: Setup, text: str) -> Setup:
    """A setup with changes spelled as in a link, such as `architecture=swarm,event=overlap`."""
    if "#" in text:
        return describe(link=text)
    fields, events = split_changes(text)
    return setup.change({**includes.opened(setup.bench, fields), "events": [*setup.events, *events]})
