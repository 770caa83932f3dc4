"""Turning a user's file into text, JSON, TOML or a table, within stated limits."""

import codecs
import csv
import gzip
import io
import json
import os
import re
import tomllib
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from lab.core.errors import InputError
from lab.formats import kinds

MEGABYTE = 1_000_000
LARGEST_FILE = 200 * MEGABYTE
LARGEST_SMALL_FILE = 100_000  # bytes of a profile or a mission
DEEPEST_NESTING = 100
NOT_STRUCTURE = bytes(sorted(set(range(256)) - set(b'"[]{}')))
NOT_ASCII = re.compile(r"[^\0-\x7f]+")
BETWEEN_DOCUMENTS = re.compile(r"\s*")
BETWEEN_ITEMS = re.compile(r"\s*([][,])\s*")
LIST_OF_OBJECTS = re.compile(r"\[\s*[{[]")
END_OF_LIST = object()
UNFINISHED = re.compile(r"[^]}\s]{0,12}\s*")  # what may follow the fault in JSON that was cut off
LINES_ABOVE_A_HEADER = 30
LARGEST_CELL = 20 * MEGABYTE  # exports keep whole conversations in one
SEPARATORS = ",;\t|"
FilePath = str | os.PathLike[str]
# How much a row looks like the header, given some rows below it. It is empty for one that cannot be.
HeaderRank = Callable[[list[str], list[list[str]]], tuple[int, ...]]


class OtherKindError(InputError):
    """The file is sound, and holds something else than was asked for."""


class DamagedError(InputError):
    """A packed file cannot be unpacked."""


class File:
    """A user's file. Its text is kept as UTF-8, since one emoji makes a string four bytes a character."""

    def __init__(self, name: str, text: str | Iterable[str]) -> None:
        given = [text] if isinstance(text, str) else text
        self.name, self.pieces = name, [each.encode(errors="surrogatepass") for each in given]
        self.head = next(self.texts(), "")[:MEGABYTE]

    def texts(self) -> Iterator[str]:
        return (each.decode(errors="surrogatepass") for each in self.pieces)

    @property
    def text(self) -> str:
        return "".join(self.texts())

    @property
    def json_text(self) -> str:
        """The same JSON. In a large file, what is not ASCII is escaped, so a character takes one byte."""
        if len(self.pieces) == 1:
            return self.text
        return "".join(
            each if each.isascii() else NOT_ASCII.sub(lambda found: json.dumps(found[0])[1:-1], each)
            for each in self.texts()
        )

    @classmethod
    def of(cls, name: str, content: bytes, largest: int = LARGEST_FILE) -> File:
        content = unpacked(name, content, largest)
        if kind := kinds.other_kind(content):
            raise OtherKindError(f"{name}: {kind}")
        file = cls(name, _decoded(name, content))
        if all(map(str.isspace, file.texts())):
            raise OtherKindError(f"{name}: The file is empty.")
        return file

    @classmethod
    def open(cls, path: FilePath, largest: int = LARGEST_FILE) -> File:
        try:
            check_size(str(path), Path(path).stat().st_size, largest)
            with Path(path).open("rb") as stream:
                content = stream.read(largest + 1)  # a pipe has no size until it is read
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}.") from None
        check_size(str(path), len(content), largest)
        return cls.of(str(path), content, largest)

    @property
    def is_json(self) -> bool:
        starts = re.match(r'\s*(\{|\[\s*([][{"\d]|$))', self.head)
        return bool(starts) or suffix(self.name) in (".json", ".jsonl")


def _decoded(name: str, content: bytes) -> Iterator[str]:
    chunks, line = (content[at : at + MEGABYTE] for at in range(0, len(content), MEGABYTE)), 1
    try:
        for piece in codecs.iterdecode(chunks, json.detect_encoding(content)):  # UTF-8, or Windows' UTF-16
            line += piece.count("\n")
            yield piece
    except UnicodeDecodeError as error:
        if b"\0" in content[: kinds.HEAD]:
            raise OtherKindError(f"{name}: It is not a text file. {kinds.AS_TEXT}") from None
        line += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}: Line {line:,} is not UTF-8 text. Save the file as UTF-8: "
            "in a spreadsheet, choose “CSV UTF-8”."
        ) from None


def suffix(name: str) -> str:
    """A name's suffix in lower case, ignoring a final `.gz`."""
    return PurePath(name.lower().removesuffix(".gz")).suffix


def check_size(name: str, size: int, largest: int) -> None:
    if size > largest:
        raise InputError(f"{name}: It is larger than the limit of {largest / MEGABYTE:g} MB.")


def unpacked(name: str, content: bytes, largest: int) -> bytes:
    """What is inside, if it is gzipped. Unpacking stops at the limit."""
    if not content.startswith(b"\x1f\x8b"):
        return content
    whole = io.BytesIO()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
            while whole.write(stream.read(MEGABYTE)):
                check_size(f"{name}, once unpacked", whole.tell(), largest)
    except OSError, EOFError, zlib.error:
        raise DamagedError(f"{name}: This gzip file is cut off or damaged.") from None
    return whole.getvalue()


def _check_nesting(text: str) -> None:
    """Refuse deep nesting before parsing, since a parser that runs out of stack can crash Pyodide."""
    depth, quotes, escape = 0, 0, b""
    for start in range(0, len(text), MEGABYTE):
        plain = escape + text[start : start + MEGABYTE].encode("ascii", "ignore")
        if b"\\" in plain:  # to replace with as many bytes takes one pass, not two
            plain = plain.replace(b"\\\\", b"  ").replace(b'\\"', b"  ")
        escape = b"\\" * plain.endswith(b"\\")
        marks = np.frombuffer(plain.translate(None, NOT_STRUCTURE), np.uint8)
        places = np.flatnonzero(marks != ord('"'))
        quotes_before = places - np.arange(len(places)) + quotes
        brackets = marks[places[quotes_before & 1 == 0]]
        depths = np.where((brackets == ord("[")) | (brackets == ord("{")), 1, -1).cumsum() + depth
        if depths.max(initial=0) > DEEPEST_NESTING:
            raise InputError(f"It is nested deeper than the limit of {DEEPEST_NESTING} levels.")
        depth, quotes = int(depths[-1]) if depths.size else depth, quotes + len(marks) - len(places)


def _items(decoder: json.JSONDecoder, text: str, start: int) -> Iterator[tuple[Any, int]]:
    """The items of the list that begins here, each with where it ends."""
    mark = BETWEEN_ITEMS.match(text, start)
    while mark and mark[1] != "]":
        item, end = decoder.raw_decode(text, mark.end())
        yield item, end
        if not (mark := BETWEEN_ITEMS.match(text, end)) or mark[1] == "[":
            raise json.JSONDecodeError("Expecting ',' delimiter", text, end)
    yield END_OF_LIST, mark.end() if mark else len(text)


def documents(
    text: str, hook: Callable[[dict[str, Any]], Any] | None = None, *, split: bool = False
) -> Iterator[tuple[Any, float]]:
    """JSON or JSON Lines: each document, and the share of the text read. `hook` may replace any object.

    With `split`, a list of objects comes one at a time and then `END_OF_LIST`, and is never all in memory.
    """
    _check_nesting(text)
    decoder, position = json.JSONDecoder(object_hook=hook), 0
    while (gap := BETWEEN_DOCUMENTS.match(text, position)) and gap.end() < len(text):
        try:
            listed = split and LIST_OF_OBJECTS.match(text, gap.end())
            found = _items(decoder, text, gap.end()) if listed else [decoder.raw_decode(text, gap.end())]
            for document, position in found:
                yield document, position / len(text)
        except json.JSONDecodeError as error:
            cut = error.msg.startswith("Unterminated") or UNFINISHED.fullmatch(text, error.pos)
            cause = "It seems to be cut off" if cut else f"It is not valid JSON ({error.msg})"
            raise InputError(f"{cause}, at line {error.lineno:,}, column {error.colno:,}.") from None
        except ValueError:
            raise InputError("It holds a number with thousands of digits.") from None


def toml(text: str) -> dict[str, Any]:
    _check_nesting(re.sub(r"[^][{}]", "", text))
    try:
        return tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"This is not TOML: {error}.") from None


def toml_value(value: Any) -> str:
    """A value as TOML, on one line. JSON's strings, numbers and booleans are TOML's too."""
    if isinstance(value, dict):
        return f"{{ {', '.join(_toml_pairs(value))} }}"
    if isinstance(value, list):
        return f"[{', '.join(map(toml_value, value))}]"
    return json.dumps(value, ensure_ascii=False)


def _toml_key(key: str) -> str:
    return key if re.fullmatch(r"[\w-]+", key, re.ASCII) else toml_value(key)


def _toml_pairs(table: dict[str, Any]) -> list[str]:
    return [f"{_toml_key(key)} = {toml_value(value)}" for key, value in table.items()]


def toml_text(table: dict[str, Any]) -> str:
    """A file whose tables and lists all hold tables, each under a heading of its own."""
    blocks = [_toml_pairs({key: value for key, value in table.items() if not isinstance(value, dict | list)})]
    for key, value in table.items():
        if isinstance(value, dict):
            blocks += [[f"[{key}.{_toml_key(name)}]", *_toml_pairs(each)] for name, each in value.items()]
        elif isinstance(value, list):
            blocks += [[f"[[{key}]]", *_toml_pairs(each)] for each in value]
    return "\n\n".join(map("\n".join, blocks)) + "\n"


def column_name(cell: str) -> str:
    return re.sub(r"\W+", "_", cell.strip().lower()).strip("_")


class Sheet:
    """A CSV file. Its header is the row near the top that ranks highest, which also shows the separator."""

    def __init__(self, file: File, rank: HeaderRank, wanted: str) -> None:
        csv.field_size_limit(max(csv.field_size_limit(), LARGEST_CELL))
        best: tuple[int, ...] = ()
        top = io.StringIO(file.head, newline=None).readlines()
        for separator in SEPARATORS:
            starts, rows = _top_rows(top, separator)
            for index, cells in enumerate(rows[:LINES_ABOVE_A_HEADER]):
                if (found := rank(cells, rows[index + 1 :])) > best:
                    best, above, self.separator = found, starts[index], separator
        if not best:
            raise OtherKindError(f"No line near its top has a column named {wanted}.")
        self.preamble, self.share_read = "".join(top[:above]), 0.0
        self._records = self._read(islice(chain.from_iterable(self._lines(file)), above, None), above + 1)
        _, self.header = next(self._records)
        self.names = list(map(column_name, self.header))

    def _lines(self, file: File) -> Iterator[io.StringIO]:
        """Whole lines, some at a time, since a stream of all the text takes four bytes a character."""
        waiting, done, size = list[str](), 0, sum(map(len, file.pieces))
        for some in (each[at : at + 65_536] for each in file.texts() for at in range(0, len(each), 65_536)):
            done += len(some.encode(errors="surrogatepass"))
            self.share_read = done / size
            if end := max(some.rfind("\n"), some.rfind("\r", 0, -1)) + 1:  # a last CR may have its LF to come
                yield io.StringIO("".join([*waiting, some[:end]]), newline=None)
                waiting.clear()
            waiting.append(some[end:])
        yield io.StringIO("".join(waiting), newline=None)

    def _read(self, lines: Iterable[str], first: int) -> Iterator[tuple[int, list[str]]]:
        # Strictly, or an open quote would swallow the rows below it.
        reader, line = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True), first
        try:
            for row in reader:
                if any(row):
                    yield line, [cell.strip() for cell in row]
                line = first + reader.line_num
        except csv.Error as error:
            raise InputError(
                f"Line {line} has an open quote, or a cell that does not end at its closing quote ({error})."
            ) from None

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's first line and its cells, without blank lines or a repeated header."""
        for line, cells in self._records:
            if any(cells[len(self.header) :]) and not cells[0].startswith("# "):  # a comment may have commas
                raise InputError(f"Line {line} has more cells than the header.")
            if any(cells) and [cells[0].lstrip("\ufeff"), *cells[1:]] != self.header:
                yield line, cells


def _top_rows(lines: list[str], separator: str) -> tuple[list[int], list[list[str]]]:
    """How many lines are above each of the first rows, and its cells."""
    reader, starts, rows = csv.reader(lines, delimiter=separator, skipinitialspace=True), [0], []
    with suppress(csv.Error):  # the separator may be the wrong one
        for row in islice(reader, 2 * LINES_ABOVE_A_HEADER):
            rows.append([cell.strip() for cell in row])
            starts.append(reader.line_num)
    return starts, rows
