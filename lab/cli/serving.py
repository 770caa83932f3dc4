"""`build` and `play`. They import the site compiler late, so that other commands start quickly."""

from contextlib import suppress
from pathlib import Path

import click

from lab.api import LOCAL_PORT
from lab.core.errors import InputError, quote


def _report(step: str) -> None:
    click.echo(step, err=True)


@click.command()
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="dist",
    show_default=True,
    metavar="DIR",
)
@click.option(
    "--missions",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    metavar="DIR",
    help="Add these missions.",
)
@click.option(
    "--site", metavar="URL", help="Where it will be hosted, for the picture that a pasted link shows."
)
def build(out: Path, missions: Path | None, site: str | None) -> None:
    """Compile the lab into a folder that any static host can serve."""
    from lab.build import compiler

    if missions and missions.resolve().is_relative_to((out / compiler.FOLDER).resolve()):
        raise InputError(f"--missions {missions} lies in {compiler.FOLDER}, which a build replaces.")
    if site and not site.startswith(("https://", "http://")):
        raise InputError(f"--site must begin with https:// or http://, not {quote(site)}.")
    address = site.removesuffix("index.html").rstrip("/") + "/" if site else ""
    compiler.publish(out, _report, compiler.read_missions(missions) if missions else None, address)
    click.echo(f"The site is in {out}")


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=LOCAL_PORT, show_default=True, metavar="N")
@click.option("--open/--no-open", "opens", default=True, help="Whether to open a browser.")
def play(port: int, opens: bool) -> None:
    """Build the lab if needed, serve it on 127.0.0.1 and open a browser."""
    import tempfile
    import webbrowser

    from lab.build import compiler, server

    with (
        server.listen(port) as listener,
        tempfile.TemporaryDirectory(prefix="swarm-lab-") as folder,
        suppress(KeyboardInterrupt),
    ):
        listener.folder = Path(folder)  # a copy of its own, since later builds clear the cache
        compiler.publish(listener.folder, _report)
        click.echo(f"Swarm Lab is at {listener.url} (Ctrl+C stops it)")
        if opens:
            webbrowser.open(listener.url)
        listener.serve_forever()
