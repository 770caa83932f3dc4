"""The files that a command reads and writes, checked against each other as its arguments are parsed."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import Any

import click
from numpy.typing import NDArray

from lab.cli.terminal import Escaping
from lab.core.errors import InputError
from lab.formats import outputs
from lab.formats.csv_writing import write_csv


@dataclass(frozen=True)
class Output:
    path: str
    flag: str = ""

    @property
    def is_stdout(self) -> bool:
        with suppress(OSError):  # it may not exist yet
            if self.path != os.devnull and os.path.samestat(
                Path(self.path).stat(), os.fstat(sys.stdout.fileno())
            ):
                return True
        return self.path == "-"

    @contextmanager
    def open(self, encoding: str = "utf-8") -> Iterator[Any]:
        if self.is_stdout:
            yield sys.stdout
            sys.stdout.flush()
        else:
            with outputs.writing(self.path, encoding) as stream:
                yield Escaping(stream) if stream.isatty() else stream

    def write(self, text: str) -> None:
        with self.open() as stream:
            stream.write(text)

    def write_csv(self, columns: Mapping[str, NDArray[Any]]) -> None:
        with self.open() as stream:
            write_csv(columns, stream)


def stdout_is_taken() -> bool:
    return any(each.is_stdout for each in click.get_current_context().meta.get("outputs", ()))


def _is_read_from(folder: str, path: str) -> bool:
    """Whether reading the folder would read the file. A profile is passed over, so it may be saved again."""
    places = Path(os.path.realpath(path)), Path(os.path.realpath(Path(path).parent), Path(path).name)
    inside = any(Path(os.path.realpath(folder)) in each.parents for each in places)
    return inside and places[0].is_file() and places[0].suffix != ".toml"


def _add(ctx: click.Context, kind: str, file: str | Output) -> None:
    """Flags come in any order, so each file is checked against those before it."""
    ctx.meta.setdefault(kind, []).append(file)
    written: list[Output] = ctx.meta.get("outputs", [])
    for output in written:
        for path in [file] if isinstance(file, str) else ctx.meta.get("inputs", ()):
            if output.path != "-" and outputs.same_file(output.path, path):
                raise InputError(
                    f"{output.flag} {output.path} would replace the input {path}. Choose another name."
                )
            if output.path != "-" and _is_read_from(path, output.path):
                raise InputError(
                    f"{output.flag} {output.path} would replace a file of the input folder {path}. "
                    "Choose another name."
                )
    for first, second in combinations(written, 2):
        if outputs.same_file(first.path, second.path) or (first.is_stdout and second.is_stdout):
            raise InputError(f"{first.flag} and {second.flag} would both write the same file, {second.path}.")


def reads(ctx: click.Context, _: click.Parameter, given: str | tuple[str, ...] | None) -> object:
    """The callback of a parameter that names files to read."""
    for path in [given] if isinstance(given, str) else given or ():
        _add(ctx, "inputs", path)
    return given


def _writes(ctx: click.Context, option: click.Parameter, path: str | None) -> Output | None:
    if path is None:
        return None
    output = Output(path, option.opts[0])
    if not output.is_stdout:
        outputs.check(path)
    _add(ctx, "outputs", output)
    return output


def output_option[Function: Callable[..., Any]](flag: str, words: str) -> Callable[[Function], Function]:
    return click.option(flag, metavar="FILE", callback=_writes, help=words)
