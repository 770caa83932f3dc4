"""`missions`: list them, check one's own, and grade a class's receipts."""

from pathlib import Path
from typing import Any

import click

from lab import api, benches
from lab.benches import includes
from lab.cli.paths import Output, output_option, reads
from lab.cli.shared import bench_argument, json_option, print_json, say, work
from lab.core.jobs import in_turn
from lab.formats.files import File
from lab.formats.outputs import same_file
from lab.missions import grading, mission_files
from lab.missions.checking import checking
from lab.missions.class_lists import LARGEST_LIST, ClassList
from lab.missions.mission import Mission
from lab.state import links
from lab.state.links import Link


class ListsByDefault(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        named = args and args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["list", *args])


@click.group(cls=ListsByDefault)
def missions() -> None:
    """List a bench's missions, check your own, or grade receipts."""


def _open(path: str) -> Mission:
    file = includes.open_whole(path)
    return mission_files.read_own(file.name, file.text)


def _assigned(given: str) -> Mission:
    """A mission's file, or else a built-in one's name."""
    built_in = [] if Path(given).is_file() else mission_files.all_built_in()
    return next((each for each in built_in if given in (each.name, each.key)), None) or _open(given)


@missions.command("list")
@bench_argument
@json_option
def list_missions(bench: str, as_json: bool) -> None:
    """List a bench's missions, with their goals and starting setups."""
    listed: list[dict[str, Any]] = [
        {
            "name": mission.name,
            "title": mission.title,
            "misconception": mission.misconception,
            "challenge": mission.drawn,
            "stages": [
                {
                    "story": str(stage.story),
                    "event": stage.event and (stage.event.name or stage.event.label),
                    "controls": list(stage.controls),
                    "goals": [check.goal for check in grading.checklist(stage, stage.start)],
                    "link": Link.to(stage.start, mission, index, unlocked=True).fragment(),
                    "command": stage.start.command(),
                }
                for index, stage in enumerate(mission.stages)
            ],
        }
        for mission in mission_files.offered(benches.load(bench))
    ]
    if as_json:
        print_json(listed)
        return
    for number, mission in enumerate(listed, 1):
        place = "Challenge:" if mission["challenge"] else f"{number}."
        click.echo(f"{place} {mission['title']} ({mission['name']})")
        for stage in mission["stages"]:
            click.echo(click.wrap_text(stage["story"], 100, "   ", "   "))
            click.echo(f"     Goals:    {'; '.join(stage['goals'])}")
            click.echo(f"     Unlocked: {', '.join(stage['controls'])}")
            click.echo(f"     Start:    {stage['command']}\n")


@missions.command()
@click.argument("paths", metavar="[FILE]...", nargs=-1)
@click.option("--site", default=api.LOCAL_SITE, metavar="URL", help="The lab that the printed link opens.")
@json_option
def check(paths: tuple[str, ...], site: str, as_json: bool) -> None:
    """Say whether a mission starts broken, can be solved, and how many of its designs win.

    With no FILE, this checks the built-in missions. It exits with status 1 if any is not sound.
    """
    checks = work(
        in_turn(map(checking, map(_open, paths) if paths else mission_files.all_built_in())), "Checking"
    )
    addresses = [site + links.opening(each.mission).fragment() for each in checks]
    if as_json:
        print_json([each.to_dict() | {"link": link} for each, link in zip(checks, addresses, strict=True)])
    else:
        say(*(f"{each}\n{link}" for each, link in zip(checks, addresses, strict=True)))
    click.get_current_context().exit(any(each.faults for each in checks))


@missions.command()
@click.argument("path", metavar="FILE")  # not a guarded input: the graded list holds all of it
@click.option(
    "--mission",
    "assigned",
    multiple=True,
    metavar="FILE|NAME",
    callback=reads,
    help="The mission that you set: your own file, or a built-in one's name. Others fail. May be repeated.",
)
@output_option("--out", "Where the graded CSV goes, which may be FILE itself. Default: stdout.")
@json_option
def grade(path: str, assigned: tuple[str, ...], out: Output | None, as_json: bool) -> None:
    """Replay the receipts in a CSV's “receipt” column, and write the CSV with grades added.

    A receipt proves that a setup passes, and not who found it.
    """
    graded = ClassList.read(File.open(path, LARGEST_LIST), list(map(_assigned, assigned)))
    if out := out or (None if as_json else Output("-")):
        with out.open("utf-8-sig") as stream:  # the mark tells a spreadsheet the encoding
            graded.write_csv(stream, in_place=same_file(out.path, path))
    if as_json:
        print_json(graded.to_dict())
    else:
        click.echo(graded, err=bool(out and out.is_stdout))
