"""Outcomes and numbers as people write them. A mark before three digits is settled by the other cells."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from lab.core.errors import quote
from lab.intake.records import LARGEST_COUNT, plain_digits
from lab.intake.sheets.columns import CALLS, COUNTS, OUTCOMES, SECONDS, Column

PASSED = "true t yes y pass passed success succeeded successful correct right ok resolved solved ✓ ✔ ✅"
FAILED = "false f no n fail failed failure unsuccessful incorrect wrong unresolved unsolved ✗ ✘ ❌"
# Spreadsheets save true and false in their user's language.
WORDS = dict.fromkeys(f"{PASSED} wahr vrai verdadero verdadeiro vero waar".split(), 1.0) | dict.fromkeys(
    f"{FAILED} falsch faux falso onwaar".split(), 0.0
)
UNKNOWN = {"", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "\\n", "unknown", "?", "-", "–", "—"}
SPACES = " '’\u00a0\u202f\u2009"
# A number whose decimal mark is a point, and one whose mark is a comma.
NUMBER = {
    mark: re.compile(
        rf"\+?(?=[{mark}]?\d)(\d*|[1-9]\d{{0,2}}(?:[{other}{SPACES}]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}})"
        rf"(?:[{mark}](\d*))?(e[-+]?\d{{1,2}})?"
    )
    for mark, other in (".,", ",.")
}
CLOCK = re.compile(r"(?:(\d+) days?,? )?(\d+):(\d\d):(\d\d(?:[.,]\d+)?)")
AS_TEXT = re.compile(r"""^(?:'|=")|"$|\ufe0f""")  # what keeps a spreadsheet from changing a cell
DOLLARS = re.compile(r"^(?:us\$|\$|usd)\s*|\s*(?:\$|usd)$")
LONGEST = 60


class Number(NamedTuple):
    value: float
    step: float = 0  # the worth of its last digit, to compare it with a sum or a mean


# What a cell holds: a number, nothing, or the words that say why it cannot be read.
Cell = Number | str | None


def _unit(column: Column, text: str) -> tuple[str, float | None]:
    """The digits, and what one of them is worth."""
    if column.name == "cost":
        return DOLLARS.sub("", text), column.unit
    if column.name in OUTCOMES and text.endswith("%"):
        return text[:-1].strip(), 0.01
    if (
        column.name == "latency_s"
        and (found := re.fullmatch(r"(.*\d)\s*(\D+)", text))
        and found[2] in SECONDS
    ):
        return found[1], SECONDS[found[2]]
    return text, column.unit


def _readings(column: Column, cell: str) -> dict[str, Number]:
    """What it comes to under each decimal mark that suits it."""
    if len(cell) > LONGEST:
        return {}
    text = AS_TEXT.sub("", plain_digits(cell).lower())
    if column.name in OUTCOMES and text in WORDS:
        return dict.fromkeys(NUMBER, Number(WORDS[text]))
    if column.name == "latency_s" and (clock := CLOCK.fullmatch(text)):
        days, hours, minutes, seconds = (float(each.replace(",", ".")) for each in clock.groups("0"))
        return dict.fromkeys(NUMBER, Number(((days * 24 + hours) * 60 + minutes) * 60 + seconds, 1))
    (text, unit), readings = _unit(column, text), {}
    for mark, pattern in NUMBER.items():
        if unit and (found := pattern.fullmatch(text)):
            whole, part, power = found.groups("")
            value = float(f"0{re.sub(r'[^0-9]', '', whole)}.{part}{power}")
            value = value if unit == 1 else round(value * unit, 9)
            readings[mark] = Number(value, unit * 10.0 ** (int(power[1:] or 0) - len(part)))
    return readings


def is_figure(column: Column, cell: str) -> bool:
    return bool(_readings(column, cell))


def marks_shown(column: Column, cells: Iterable[str]) -> set[str]:
    """The decimal marks of those cells that can be read in one way alone, such as 12,5."""
    marked = (cell for cell in cells if "." in cell or "," in cell)
    return {mark for cell in marked if len(found := _readings(column, cell)) == 1 for mark in found}


def _choose(column: Column, cell: str, marks: set[str], separator: str, padded: bool) -> str | None:
    """The decimal mark for a cell such as 1,234 or 1.234, if anything shows it."""
    mark, other = ".," if "." in cell else ",."
    if column.name in COUNTS and column.unit == 1:
        if not cell.endswith("000"):  # only as thousands is it whole
            return mark if marks == {mark} or (padded and column.name in CALLS) else other
        if not padded:
            return other
        if column.name in CALLS:
            return mark
    if len(marks) == 1:
        return min(marks)
    if column.name in COUNTS or (_unit(column, cell.lower())[1] or 1) < 1:  # thousands are likely here
        return "." if separator == "," and (mark == "," or column.name not in COUNTS) else None
    return mark if mark == "." or separator == ";" or column.name in OUTCOMES else None


def _is_padded(column: Column, cells: list[str]) -> bool:
    """Whether all its figures may have three decimals. Tokens that do end in zeros, but for a mean."""
    if any(not re.search(r"[.,]\d{3}$", cell) and is_figure(column, cell) for cell in cells):
        return False
    return column.name in CALLS or 2 * sum(cell.endswith("000") for cell in cells) >= len(cells)


def read(column: Column, cells: set[str], marks: set[str], separator: str) -> dict[str, Cell]:
    """Each distinct cell of a column. `marks` are those that the column shows, or else the sheet."""
    known = [cell for cell in cells if cell.lower() not in UNKNOWN]
    padded = _is_padded(column, list(map(plain_digits, known)))
    found: dict[str, Cell] = dict.fromkeys(cells)
    for cell in known:
        if len(numbers := set((readings := _readings(column, cell)).values())) == 1:
            found[cell] = numbers.pop()
        elif not readings:
            found[cell] = expected(column, cell)
        elif mark := _choose(column, plain_digits(cell), marks, separator, padded):
            found[cell] = readings[mark]
        else:
            found[cell] = (
                f"{column.name} is {quote(cell)}, which could be thousands or decimals. "
                "Write it with no thousands mark, and with more or fewer than three decimals."
            )
    return found


def fits(column: Column, number: Number) -> bool:
    """Whether one run could have this figure."""
    if column.name in OUTCOMES:
        return number.value in (0, 1)
    return number.value <= LARGEST_COUNT and not (column.name in COUNTS and number.value % 1)


def count_figures(column: Column, cells: list[str], separator: str) -> int:
    """How many of some cells could be one run's figure. One whose decimal mark is in doubt could."""
    found = read(column, set(cells), set(), separator)
    return sum(
        fits(column, each) if isinstance(each := found[cell], Number) else is_figure(column, cell)
        for cell in cells
    )


def expected(column: Column, cell: str) -> str:
    if column.name in OUTCOMES:
        return f"{column.name} must be true or false, or 1 or 0, not {quote(cell)}."
    kind = "whole number" if column.name in COUNTS else "number of dollars" * (column.name == "cost")
    return f"{column.name} must be a {kind or 'number'} from 0 up, not {quote(cell)}."
