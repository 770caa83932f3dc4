"""Run the benchmarks, and print a table for each."""

import timeit
from pathlib import Path

import click

from benchmarks import engine, intake, page, start

PARTS = "engine", "intake", "page", "start"


@click.command()
@click.argument("parts", nargs=-1, type=click.Choice(PARTS))
@click.option(
    "--against",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help='A site to time in turn with the lab. It must set <html data-lab-state="ready">.',
)
def main(parts: tuple[str, ...], against: Path | None) -> None:
    """Time the lab on an otherwise idle machine."""
    tables = {
        "engine": engine.tables(),
        "intake": intake.tables(),
        "page": page.tables(),
        "start": start.tables(against),
    }  # all lazy
    for part in parts or PARTS:
        for table in tables[part]:
            click.echo(f"{table.text()}\n")
        gauge = min(timeit.repeat("sum(each * each for each in range(100_000))", number=1, repeat=20))
        click.echo(f"For scale, a plain loop of 100,000 squares takes {1000 * gauge:.1f} ms here now.\n")


main()
