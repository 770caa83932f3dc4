"""The cells of a sheet's known columns, without its notes, totals and repeated rows."""

from collections import Counter
from collections.abc import Callable, Sequence

from lab.core.errors import InputError, listing, quote
from lab.core.jobs import Job, part
from lab.formats import files
from lab.intake.sheets import cells, columns, summaries
from lab.intake.sheets.cells import UNKNOWN, Cell, Number
from lab.intake.sheets.columns import FIGURES, LABELS, OUTCOMES

MOST_ROWS = 250_000
LONGEST_LABEL = 500  # characters; a failure may be a whole stack trace
NOT_RUNS = "lines that are notes or totals"


def _oddness(ids: Sequence[str]) -> Callable[[str], bool]:
    """Whether an id is blank, lacks the digits that most have, or has the spaces that most lack."""
    named = [each for each in ids if each]
    numbered = sum(any(map(str.isdigit, each)) for each in named) > len(named) / 2
    unspaced = sum(" " not in each for each in named) > len(named) / 2
    return lambda text: (
        not text or (numbered and not any(map(str.isdigit, text))) or (unspaced and " " in text)
    )


class Grid:
    def __init__(self, file: files.File) -> None:
        self.sheet = files.Sheet(file, columns.header_rank, listing(columns.NEEDED))
        self.columns, self.skipped = columns.find(self.sheet.header), Counter[str]()
        self.lines: list[int] = []
        # Under "" is each row's first cell that is filled, where a total's label may be.
        self.text: dict[str, list[str]] = {name: [] for name in ("", *self.columns)}
        self.values: dict[str, dict[str, Cell]] = {}
        self._ends_whole = file.pieces[-1].endswith((b"\r", b"\n"))

    def reading(self) -> Job[None]:
        yield from part(self._collecting(), 0, 0.4)
        unitless = self._drop_columns()
        if not (figures := [name for name in (*OUTCOMES, *FIGURES) if name in self.columns]):
            raise files.OtherKindError(
                f"Its only figures are times with no unit: {unitless}."
                if unitless
                else "It has no column of outcomes or counts, such as success or model_calls. "
                "`swarm-lab calibrate --template` prints a sheet to fill in."
            )
        yield from part(self._parsing(figures), 0.4, 0.6)
        odd = _oddness(self.text.get("task_id", ()))
        self._drop_notes(odd)
        rows = []
        for index in range(len(self.lines)):
            rows.append(self._row(index, odd))
            if not index % 2000:
                yield 0.6 + 0.2 * index / len(self.lines)
        if rows:
            self._drop((yield from part(summaries.finding(rows), 0.8, 1)))

    def cell(self, name: str, index: int) -> Cell:
        return self.values[name][self.text[name][index]] if name in self.values else None

    def _collecting(self) -> Job[None]:
        width, seen, short = len(self.sheet.header), set[int](), 0
        places = [(self.text[name], column.place) for name, column in self.columns.items()]
        worded = {column.place for name, column in self.columns.items() if name in LABELS}
        trial = self.columns.get("trial"), self.columns.get("task_id")
        for count, (line, row) in enumerate(self.sheet.rows()):
            if count == MOST_ROWS:
                raise InputError(
                    f"It has more than the limit of {MOST_ROWS:,} rows. Give a sample of its tasks."
                )
            if not count % 2000:
                yield self.sheet.share_read
            short = line if 1 < len(row) < width and not row[0].startswith("#") else 0
            row += [""] * (width - len(row))
            self._check_quotes(line, row)
            if all(each and row[each.place] for each in trial):
                if (key := hash(tuple(row))) in seen and all(row[place] for place in self._arm_places):
                    self.skipped["repeated rows"] += 1
                    continue
                seen.add(key)
            self.lines.append(line)
            place, first = next(each for each in enumerate(row) if each[1])
            self.text[""].append(
                first[:80] if place not in worded or summaries.TOTAL.fullmatch(first) else ""
            )
            for texts, place in places:
                texts.append(row[place][:LONGEST_LABEL] if place in worded else row[place])
        if short and not self._ends_whole and not summaries.TOTAL.fullmatch(self.text[""][-1]):
            raise InputError(f"Line {short}: It seems to be cut off here.")

    @property
    def _arm_places(self) -> list[int]:
        """Where these are merged, like rows may belong to different arms."""
        return [self.columns[name].place for name in ("arm", "model") if name in self.columns]

    def _check_quotes(self, line: int, row: list[str]) -> None:
        """Two stray quotes make valid CSV, in which one cell swallows the rows between them."""
        for place, cell in enumerate(row):
            if "\n" in cell:
                _, below, *more = cell.split("\n", 2)
                parts = below.split(self.sheet.separator)
                figures = [
                    cells.is_figure(column, parts[column.place].strip())
                    for name, column in self.columns.items()
                    if name in (*OUTCOMES, *FIGURES) and column.place < len(parts)
                ]
                if len(parts) == (len(row) if more else place + 1) and figures and all(figures):
                    raise InputError(f"Line {line} has an open quote, which takes in the rows below it.")

    def _drop_columns(self) -> str:
        """Pass over columns with other names, vague ones that hold something else, and times of no unit.

        Return what to do about such times, if there are any.
        """
        explained, unitless = set(), ""
        for name, column in list(self.columns.items()):
            if name not in (*OUTCOMES, *FIGURES) or (column.unit and not column.vague):
                continue
            filled = [each for each in self.text[name] if each.lower() not in UNKNOWN]
            sound = cells.count_figures(column, filled, self.sheet.separator)
            clock_times = column.vague and column.unit is None and any(":" in each for each in filled)
            graded = name not in OUTCOMES or len(filled) - sound <= min(summaries.FOOT, sound // 3)
            if sound <= len(filled) / 2 or clock_times or not graded:
                del self.columns[name], self.text[name]
                if column.unit is None and not column.vague:
                    unitless = f"name {quote(column.heading)} latency_s or latency_ms"
                    self.skipped[f"columns of times with no unit: {unitless}"] = 1
                    explained.add(column.place)
        used = explained | {each.place for each in self.columns.values()}
        if ignored := [each for place, each in enumerate(self.sheet.header) if each and place not in used]:
            self.skipped[f"columns with other names: {', '.join(map(quote, ignored[:8]))}"] = len(ignored)
        return unitless

    def _parsing(self, names: list[str]) -> Job[None]:
        distinct, shown = {name: set(self.text[name]) for name in names}, {}
        for index, name in enumerate(names):
            shown[name] = cells.marks_shown(self.columns[name], distinct[name])
            yield index / len(names) / 2
        for index, name in enumerate(names):
            marks = shown[name] or set().union(*shown.values())
            self.values[name] = cells.read(self.columns[name], distinct[name], marks, self.sheet.separator)
            yield (1 + index / len(names)) / 2

    def _drop_notes(self, odd: Callable[[str], bool]) -> None:
        notes, hashed, ids = set(), [], self.text.get("task_id")
        for index, first in enumerate(self.text[""]):
            found = [self.cell(name, index) for name in self.values]
            if any(isinstance(each, Number) for each in found):
                hashed += [index] if ids and ids[index].startswith("#") else []
            elif ids and first == ids[index]:
                notes.update([index] if odd(first) and (first.startswith("#") or not any(found)) else [])
            elif first.startswith("#") or (
                not ids and " " in first and len(found) > 1 and not any(found[1:])
            ):
                notes.add(index)
        if ids and 0 < len(hashed) < sum(each.isdecimal() for each in ids):
            raise InputError(
                f"Line {self.lines[hashed[0]]} starts with #, unlike most, and could be a run or a comment. "
                "Remove the # or the line."
            )
        self._drop(notes)

    def _row(self, index: int, odd: Callable[[str], bool]) -> summaries.Row:
        found = {name: self.cell(name, index) for name in self.values}
        sound = {
            name: isinstance(cell, Number) and cells.fits(self.columns[name], cell)
            for name, cell in found.items()
            if cell is not None
        }
        graded = any(sound.get(name) for name in OUTCOMES)
        ids, trials = self.text.get("task_id"), self.text.get("trial")
        label = (ids and ids[index]) or self.text[""][index]
        return summaries.Row(
            [cell if isinstance(cell, Number) else None for cell in found.values()],
            bool(summaries.TOTAL.fullmatch(label)),
            bool(summaries.STATISTIC.fullmatch(label)),
            bool(ids and odd(ids[index])),
            not all(sound.values()) or (not graded and any(name in found for name in OUTCOMES)),
            graded,
            bool(trials and trials[index]),
        )

    def _drop(self, indices: set[int]) -> None:
        if indices:
            self.skipped[NOT_RUNS] += len(indices)
            self.lines = [each for index, each in enumerate(self.lines) if index not in indices]
            for name, texts in self.text.items():
                self.text[name] = [each for index, each in enumerate(texts) if index not in indices]
