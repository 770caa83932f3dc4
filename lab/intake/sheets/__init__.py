"""A sheet of runs, as people save it: one row for each go at a task."""

import re
import unicodedata
from collections import Counter
from itertools import pairwise

from lab.core.errors import InputError, listing
from lab.core.jobs import Job, part
from lab.formats import files
from lab.intake.records import Attempt
from lab.intake.sheets import cells
from lab.intake.sheets.columns import CALLS, FIGURES, OUTCOMES, TOKENS
from lab.intake.sheets.grid import Grid

HEADER = ",".join(["task_id", "trial", "success", *CALLS, *TOKENS, "latency_s"])
TEMPLATE = f"{HEADER}\n1,1,true,6,4,1,31200,540,22000,14.2\n1,2,false,,,,,,,\n"


def _filled_down(texts: list[str]) -> list[str]:
    above = ""
    return [above := text or above for text in texts]


def _respell_labels(grid: Grid) -> None:
    """“Team” and “team.” are one arm, which takes its commonest spelling."""
    for name in {"arm", "model", "failure"} & grid.text.keys():
        commonest, spellings = dict[str, str](), {}
        for text, _ in Counter(grid.text[name]).most_common():
            key = " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".") or text
            spellings[text] = commonest.setdefault(key, text)
        grid.text[name] = [spellings[text] for text in grid.text[name]]


def _unmerge_arms(grid: Grid) -> None:
    """A merged cell is saved in its first row alone. A label on neighbouring rows was not merged."""
    for name in "arm", "model":
        texts = grid.text.get(name, [""])
        if texts[0] and not any(text and text == below for text, below in pairwise(texts)):
            labels = list(filter(None, texts))
            if len(labels) == 1 or len(set(labels)) > 1:  # one label, on and off, is set against blank
                grid.text[name] = _filled_down(texts)


def _unmerge_ids(grid: Grid) -> None:
    """A blank id is the one above it, if the trials, arms or models show that, or if the gaps are even."""
    ids = grid.text.get("task_id", [])
    if all(ids) or not any(ids):
        return
    filled = _filled_down(ids)
    apart = [grid.text[name] for name in ("trial", "arm", "model") if name in grid.text]
    starts = [index for index, each in enumerate([*ids, "end"]) if each]
    even = len({end - start for start, end in pairwise(starts)}) == 1 and len(starts) > 2
    if not ids[0] or not (even or len(set(zip(filled, *apart, strict=True))) == len(ids)):
        raise InputError(
            f"Line {grid.lines[ids.index('')]} has no task_id. It could be a trial of the task above, "
            "another task or a total. Fill in its id, or remove it."
        )
    grid.text["task_id"] = filled


def _figure(grid: Grid, name: str, index: int) -> float | None:
    if (cell := grid.cell(name, index)) is None:
        return None
    if isinstance(cell, cells.Number) and cells.fits(grid.columns[name], cell):
        return cell.value
    cause = cell if isinstance(cell, str) else cells.expected(grid.columns[name], grid.text[name][index])
    raise InputError(f"Line {grid.lines[index]}: {cause}")


def _route(cell: str) -> tuple[str, ...]:
    return tuple(filter(None, (each.strip(" []'\"") for each in re.split(r"-{0,2}>|[→,;|+]", cell))))


def _attempt(grid: Grid, index: int, file: str) -> Attempt:
    def text(name: str) -> str:
        return grid.text[name][index] if name in grid.text else ""

    def known(name: str) -> str:
        return "" if text(name).lower() in cells.UNKNOWN else text(name)

    outcomes = (each for name in OUTCOMES if (each := _figure(grid, name, index)) is not None)
    outcome = next(outcomes, None)
    failure = "" if known("failure").lower() in ("0", "false", "no") else known("failure")
    return Attempt(
        text("task_id") or f"{file}:{grid.lines[index]}",
        None if outcome is None else bool(outcome),
        totals={name: each for name in FIGURES if (each := _figure(grid, name, index)) is not None},
        arm=text("arm"),  # which may well be called “none”
        model=known("model"),
        expected_route=_route(known("expected_route")),
        route=_route(known("route")),
        failure=failure,
        trial=known("trial"),
    )


def _settle_blanks(grid: Grid, attempts: list[Attempt]) -> None:
    """Some people mark only the passes, or only the failures. Leaving out the rest would give 100% or 0%."""
    names = [name for name in OUTCOMES if name in grid.columns]
    if not (marked := {each.success for each in attempts} - {None}):
        return
    blank = []
    for index, attempt in enumerate(attempts):
        if attempt.success is None and not any(grid.text[name][index] for name in names):
            if attempt.failure and marked == {True}:
                attempt.success = False
            else:
                blank.append(f"{grid.lines[index]}")
    if blank and len({each.success for each in attempts} - {None}) == 1:
        lines = listing(blank[:3] + [f"{len(blank) - 3:,} more"] * (len(blank) > 3), "and")
        kind, word = ("failure", "false") if True in marked else ("success", "true")
        raise InputError(
            f"{names[0]} is blank in {len(blank):,} of {len(attempts):,} rows (line{'s' * (len(blank) > 1)} "
            f"{lines}), and no row is marked as a {kind}. "
            f"Write {word} for a {kind}, or n/a if it is not known."
        )
    if unknown := sum(each.success is None and bool(each.totals) for each in attempts):
        grid.skipped["blank or unknown outcomes, whose rows count in all but success"] += unknown


def _add_cached(attempts: list[Attempt]) -> None:
    """Some providers count cache reads apart from the input, as any row where they exceed it shows."""
    both = [each.totals for each in attempts if {"input_tokens", "cached_tokens"} <= each.totals.keys()]
    if any(each["cached_tokens"] > each["input_tokens"] for each in both):
        for each in both:
            each["input_tokens"] += each["cached_tokens"]


def _settle_total(totals: dict[str, float], line: int) -> None:
    """A total gives the part that is missing, and shows what was counted apart from both."""
    parts = [name for name in ("input_tokens", "output_tokens") if name in totals]
    if "total_tokens" not in totals or not parts:
        return
    rest, slack = totals["total_tokens"] - sum(totals[name] for name in parts), totals["total_tokens"] / 100
    if len(parts) == 1:
        if rest < 0:
            raise InputError(f"Line {line}: total_tokens is less than {parts[0]}.")
        totals["output_tokens" if "input_tokens" in parts else "input_tokens"] = rest
    elif rest == totals.get("cached_tokens"):
        totals["input_tokens"] += rest
    elif rest > slack:  # which allows for rounding
        raise InputError(
            f"Line {line}: total_tokens is {rest:,.0f} more than input_tokens and output_tokens. "
            "Count cached tokens in input_tokens and reasoning in output_tokens, or remove the total."
        )
    totals["total_tokens"] = totals["input_tokens"] + totals["output_tokens"]


def read_sheet(file: files.File, skipped: Counter[str]) -> Job[list[Attempt]]:
    """`skipped` changes only if the sheet is read."""
    if files.suffix(file.name) in (".toml", ".yaml", ".yml", ".md"):
        raise files.OtherKindError("It holds no runs.")
    grid, attempts = Grid(file), []
    yield from part(grid.reading(), 0, 0.8)
    if not grid.lines:
        return []
    _respell_labels(grid)
    _unmerge_arms(grid)
    _unmerge_ids(grid)
    for index in range(len(grid.lines)):
        attempts.append(_attempt(grid, index, file.name))
        if not index % 2000:
            yield 0.8 + 0.2 * index / len(grid.lines)
    _settle_blanks(grid, attempts)
    groups: dict[tuple[str, str], list[Attempt]] = {}
    for each in attempts:
        groups.setdefault((each.arm, each.model), []).append(each)
    for group in groups.values():
        _add_cached(group)
    for line, each in zip(grid.lines, attempts, strict=True):
        _settle_total(each.totals, line)
    kept = [each for each in attempts if each.success is not None or each.totals]
    grid.skipped["rows with no figures"] += len(attempts) - len(kept)
    for words, count in (+grid.skipped).items():
        skipped[words] = count if words.startswith("columns") else skipped[words] + count
    return kept
