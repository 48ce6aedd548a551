"""The table in a CSV file or a workbook: its header, and the rows of data below it.

The header is the row near the top with the most headings that are known. Below it, blank rows,
comments, a row of units, further headers and sums are no data. Every other row is.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import islice, takewhile
from math import isclose
from typing import NamedTuple

from dicenight.basics.errors import Problem
from dicenight.basics.values import read_duration
from dicenight.scenario.text_files import ZIP_MARK, InputFile, some_of, split_at_fence
from dicenight.scenario.workbooks import MOST_CELLS, Merged, read_workbook

_MOST_COLUMNS = 1000
_LAST_HEADER_ROW = 50
_MOST_SUMS = 10
_PLACEHOLDERS = ("-", "–", "—", "n/a")
_HEADING_AND_UNIT = re.compile(
    r"(?:# ?(?=\w))?(.*?)(?: ?[(\[](.*)[)\]]| in (\w+)| (s|ms|sec|secs|seconds)| ?(%))?[ :*?.]*$"
)
_UNIT = re.compile(r"[(\[]?(s|secs?|seconds|ms|milliseconds|min|minutes|%|-)[)\]]?")
_WITH_COMMA = re.compile(r"(\d+),(\d+)( ?[a-z%×]*)")
_SUMS = re.compile(
    r"((sub|grand )?totals?|sum|average|avg|mean|median|minimum|maximum|std?\.? ?dev)"
    r"( players| guests| time)?[.:]? ?[\d.:]*|(min|max|sd|n|count):?"
    r"|\d+ (players|people|guests|laps)( in (all|total))?"
)
_ALSO_NAMES = ("sum", "min", "max", "sd", "n", "count")


def folded(text: str) -> str:
    """Without the differences that nobody means: case, width, spaces and kinds of apostrophe."""
    plain = unicodedata.normalize("NFKC", text[:200]).casefold()
    return " ".join(plain.replace("_", " ").replace("’", "'").split())


class SheetRow(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        """The cells that were written in this row."""
        return [cell for cell in self.cells if cell and not isinstance(cell, Merged)]


class Heading(NamedTuple):
    """`column` is empty for an unknown one. The lower its `rank`, the surer is its meaning."""

    written: str
    column: str
    rank: int
    unit: str


@dataclass(frozen=True)
class Layout:
    """A kind of file.

    `headings` has patterns for each column, the surest first. A header has one of the `needed`
    columns, and a slip in an `essential` heading is an error. No header is sought below a row that
    `ends_the_table`. `without_header` may make rows, with a header, of a file that has none.
    """

    headings: Mapping[str, Sequence[str]]
    needed: Collection[str]
    essential: Collection[str]
    expected: str
    ends_the_table: Callable[[SheetRow], bool] = lambda _: False
    without_header: Callable[[InputFile, Sequence[str]], list[SheetRow]] = lambda *_: []

    def heading(self, cell: str) -> Heading:
        words, *units = _HEADING_AND_UNIT.findall(folded(cell))[0]
        unit = "".join(units)
        found = (
            (text == words, rank, column)
            for column, patterns in self.headings.items()
            for rank, pattern in enumerate(patterns)
            for text in [f"{words} ({unit})" if r"\(" in pattern else words]  # as in "Name (last)"
            if re.fullmatch(pattern, text)
        )
        _, rank, column = min(found, default=(False, 0, ""))
        if not column and words.startswith("options."):
            column = words.replace(" ", "_")
        return Heading(cell, column, rank, unit)

    def merit(self, row: SheetRow) -> tuple[int, int] | None:
        """As a header, the least being the best: most known columns, then the surest heading."""
        known = [each for each in map(self.heading, row.cells[:_MOST_COLUMNS]) if each.column]
        columns = {each.column for each in known}
        # "grab,1.22" is a row of data, but "Name,12.3.2026" heads a register.
        has_numbers = any(re.fullmatch(r"\d[\d.:,]*", cell) for cell in row.cells)
        is_data = has_numbers and len(columns) == 1 and "name" not in columns
        if is_data or columns.isdisjoint(self.needed):
            return None
        return -len(columns), min(each.rank for each in known)

    def find_header(self, rows: Iterable[SheetRow]) -> tuple[tuple[int, int], SheetRow] | None:
        found: list[tuple[tuple[int, int], SheetRow]] = []
        top = list(islice((row for row in rows if row.filled), _LAST_HEADER_ROW))
        for above, row in zip([None, *top], top, strict=False):
            if found and self.ends_the_table(row):
                break
            if merit := self.merit(row):
                # "Players" is a title over "No., Name, Phone" or over "Name".
                alone_above = found and found[-1][1] is above and len(above.filled) == 1
                if alone_above and (len(row.filled) > 1 or folded(row.filled[0]) == "name"):
                    found.pop()
                found.append((merit, row))
        return min(found, default=None)


@dataclass
class Sheet:
    """Each row has a cell for each heading. `breaks` are the lines that are blank or headers."""

    file: InputFile
    layout: Layout
    header_line: int
    headings: list[Heading]
    delimiter: str = ""
    rows: list[SheetRow] = field(default_factory=list)
    breaks: dict[int, str] = field(default_factory=dict)

    def cells(self, at: int) -> list[str]:
        return [row.cells[at] for row in self.rows if row.cells[at]]

    def number(self, text: str) -> str:
        """`text` with a decimal point, if its comma can only be a decimal one."""
        return _WITH_COMMA.sub(r"\1.\2\3", text) if self._has_decimal_commas else text

    @cached_property
    def _has_decimal_commas(self) -> bool:
        known = (at for at, heading in enumerate(self.headings) if heading.column)
        numbers = (_WITH_COMMA.fullmatch(cell) for at in known for cell in self.cells(at))
        return self.delimiter == ";" or any(
            number and (len(number[2]) != 3 or number[1] == "0") for number in numbers
        )

    def columns(self, problems: list[Problem], but: Collection[int | None] = ()) -> dict[str, int]:
        """Where each column is: under the surest of its headings that has anything below it."""
        found: dict[str, int] = {}
        for at, heading in sorted(enumerate(self.headings), key=lambda each: each[1].rank):
            usable = heading.column and at not in but and self.cells(at)
            if usable and found.setdefault(heading.column, at) != at and heading.rank == 0:
                cause = f"two columns give the {heading.column}; keep one"
                problems.append(Problem(cause, self.file.name, self.header_line, heading.written))
        return found

    def pass_over_all_but(self, used: Collection[int | None], problems: list[Problem]) -> None:
        missing = self.layout.headings.keys() - {heading.column for heading in self.headings}
        unused = []
        for at, heading in enumerate(self.headings):
            word = re.split(r" ?[(\[]", folded(heading.written))[0]
            meant = [] if heading.column else get_close_matches(word, missing, n=1, cutoff=0.8)
            hint = f"did you mean '{meant[0]}'?" if meant else ""
            if meant and meant[0] in self.layout.essential:
                cause = f"unknown column; {hint}"
                problems.append(Problem(cause, self.file.name, self.header_line, word))
            elif at not in used and self.cells(at):
                name = heading.written or f"column {at + 1}"
                unused.append(f"{name} ({hint})" if hint else name)
        self.file.note_all("these columns are not used", unused)


def read_sheet(file: InputFile, layout: Layout, problems: list[Problem]) -> Sheet:
    if file.data.startswith(ZIP_MARK):
        rows, delimiter = _rows_of_workbook(file, layout), ""
        lines = ["\t".join(row.cells) for row in rows]
    else:
        text, around = split_at_fence(file.text())
        outside = [line for line, _ in around]
        file.note_all("the lines outside the Markdown fence are passed over", outside)
        lines = re.findall(".*\n|.+", text)
        delimiter = _delimiter(file, layout, lines)
        rows = list(_rows_of_csv(file, lines, delimiter, check_quotes=True))
    if found := layout.find_header(rows):
        above = [row.line for row in rows if row.line < found[1].line and _says(row)]
        if above:
            passed_over = f"is the header; the lines above it are passed over: {some_of(above)}"
            file.note(passed_over, found[1].line)
        return _as_sheet(file, layout, rows[rows.index(found[1]) :], problems, delimiter)
    if rows := layout.without_header(file, lines):
        return _as_sheet(file, layout, rows, problems)
    raise file.refusal(f"found no header row; it needs {layout.expected}", 1)


def _says(row: SheetRow) -> bool:
    is_rule = all(re.fullmatch(r"[-–—=_*: ]+", cell) for cell in row.filled)
    return not is_rule and not row.filled[0].startswith(("# ", "sep="))


def _delimiter(file: InputFile, layout: Layout, lines: list[str]) -> str:
    """The one that gives the best header, and of those the widest."""
    found = {mark: layout.find_header(_rows_of_csv(file, lines, mark)) for mark in ",;\t|"}
    merits = {mark: (best[0], -len(best[1].cells)) for mark, best in found.items() if best}
    return min(merits, key=merits.__getitem__, default=",")


def _rows_of_csv(
    file: InputFile, lines: list[str], delimiter: str, *, check_quotes: bool = False
) -> Iterator[SheetRow]:
    reader, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in reader:
            own = lines[line - 1 : reader.line_num]
            further = [each for each in own[1:] if each.strip(f" \n{delimiter}")]
            if further and check_quotes:  # A quote that is left open swallows the rows below it.
                tight = [re.sub(f'" +(?=[{delimiter}\n])', '"', each) for each in own]
                list(csv.reader(tight, delimiter=delimiter, skipinitialspace=True, strict=True))
                if any(each.count(delimiter) >= len(cells) - 1 for each in further):
                    file.note(f'a quote (") makes one row of the lines to {reader.line_num}', line)
            # Spreadsheets keep 007 as text by writing ="007".
            yield SheetRow(line, [re.sub(r'^="(.*)"$', r"\1", cell.strip()) for cell in cells])
            line = reader.line_num + 1
    except csv.Error as error:
        cause = 'a quote (") opens a cell here and is not closed, or a cell is far too long'
        raise file.refusal(cause, line) from error


def _rows_of_workbook(file: InputFile, layout: Layout) -> list[SheetRow]:
    """Of the first sheet that has a header, and rows below it. Sure headings come first."""
    sheets = [(sheet, [*map(SheetRow._make, rows.items())]) for sheet, rows in read_workbook(file)]

    def unfitness(rows: list[SheetRow]) -> tuple[bool, bool]:
        found = layout.find_header(rows)
        has_data = found and any(row.line > found[1].line and _says(row) for row in rows)
        return not has_data, not found or found[0][1] > 1

    if not sheets:
        return []
    taken, rows = min(sheets, key=lambda each: unfitness(each[1]))
    others = [repr(sheet.name) for sheet, _ in sheets if sheet is not taken]
    file.note(f"took the sheet {taken.name!r}" + (f", and not {some_of(others)}" if others else ""))
    taken.note_the_unseen(file)
    return rows


def _as_sheet(
    file: InputFile,
    layout: Layout,
    rows: Sequence[SheetRow],
    problems: list[Problem],
    delimiter: str = "",
) -> Sheet:
    """The first of `rows` is the header."""
    header, *body = rows
    headings = [layout.heading(cell) for cell in header.cells[:_MOST_COLUMNS]]
    if sum(bool(row.filled) for row in body) * len(headings) > 2 * MOST_CELLS:
        raise file.refusal(f"has more than the limit of {2 * MOST_CELLS:,} cells")
    sheet = Sheet(file, layout, header.line, headings, delimiter)
    places = list(range(len(headings)))
    for row in body:
        if not _says(row):
            sheet.breaks |= {} if row.filled else {row.line: "blank"}
        elif any(row.cells[len(header.cells) :]):
            cause = f"has more cells than the header; put quotes around one with {delimiter!r}"
            problems.append(Problem(cause, file.name, row.line))
        elif not sheet.rows and _take_units(row, headings):
            file.note("was read as the units of the columns", row.line)
        elif _is_header(row, header, sheet):
            sheet.breaks[row.line] = "header"
            places = _places(headings, map(layout.heading, row.cells[:_MOST_COLUMNS]))
        else:
            cells = [""] * len(headings)
            for at, cell in zip(places, row.cells, strict=False):
                cells[at] = "" if cell.casefold() in _PLACEHOLDERS else cell
            sheet.rows.append(SheetRow(row.line, cells))
    for row in sheet.rows:
        row.cells.extend([""] * (len(headings) - len(row.cells)))
    repeats = [line for line, kind in sheet.breaks.items() if kind == "header"]
    file.note_all("these lines are repeated headers, and are passed over", repeats)
    _drop_sums(sheet)
    return sheet


def _take_units(row: SheetRow, headings: list[Heading]) -> bool:
    """If `row` holds nothing but units, gives them to `headings`."""
    pairs = list(zip(headings, row.cells, strict=False))
    is_player = any(
        each.column == "name" and cell in row.filled for each, cell in pairs if cell != "-"
    )
    if is_player or not all(_UNIT.fullmatch(cell.casefold()) for cell in row.filled):
        return False
    for at, (heading, cell) in enumerate(pairs):
        if cell in row.filled and not heading.unit:
            headings[at] = heading._replace(unit=cell.casefold().strip("()[]-"))
    return True


def _is_header(row: SheetRow, header: SheetRow, sheet: Sheet) -> bool:
    words = [folded(cell) for cell in row.filled[:30]]
    if words == [folded(cell) for cell in header.filled[:30]]:
        return True
    if any(word[:1].isdigit() for word in words):
        return False
    # A player may be called Guest, and be in the group Group; a header is surer than that.
    known = [each for each in map(sheet.layout.heading, words) if each.column]
    columns = {each.column for each in known if each.rank == 0}
    return words[0] == "name" or (len(columns) > 1 and bool(sheet.layout.merit(row)))


def _places(headings: list[Heading], repeated: Iterable[Heading]) -> list[int]:
    """Where the cells below a further header belong. Adds its new columns to `headings`."""
    places: list[int] = []
    for heading in repeated:
        keys = [each.column or folded(each.written) for each in (*headings, heading)]
        at = next(at for at, key in enumerate(keys) if key == keys[-1] and at not in places)
        headings.extend([heading] if at == len(headings) else [])
        places.append(at)
    return places


def _drop_sums(sheet: Sheet) -> None:
    """Rows that begin with a word such as Total, and name nobody beside it."""
    names = [at for at, each in enumerate(sheet.headings) if re.search("name|player", each.column)]
    labels = [folded("".join(row.filled[:1])) for row in sheet.rows]
    foot = len(labels) - len(list(takewhile(_SUMS.fullmatch, reversed(labels[-_MOST_SUMS:]))))
    kept: list[SheetRow] = []
    sums: list[int] = []
    for at, (row, label) in enumerate(zip(sheet.rows, labels, strict=True)):
        beside = (row.cells[column] for column in names if folded(row.cells[column]) != label)
        is_sum = bool(_SUMS.fullmatch(label)) and not any(cell[:1].isalpha() for cell in beside)
        if is_sum and label in _ALSO_NAMES:
            # Such a word needs evidence: at the foot, it follows a sum, or numbers, or adds up.
            column = row.cells.index(row.filled[0])
            is_sum = at >= foot and (
                sheet.rows[at - 1].line in sums[-1:]
                or sheet.rows[0].cells[column][:1].isdigit()
                or (label == "sum" and _adds_up(row, kept))
            )
            if label == "sum" and not is_sum and at >= foot:
                sheet.file.note("Sum is taken as a name; if it is a sum, write Total", row.line)
        if is_sum:
            sums.append(row.line)
        else:
            kept.append(row)
    sheet.rows = kept
    sheet.file.note_all("these lines are sums, and are passed over", sums)


def _adds_up(row: SheetRow, above: Sequence[SheetRow]) -> bool:
    """Is all that follows the label the sum of its column, to within rounding?"""
    filled = [at for at, cell in enumerate(row.cells) if cell][1:]
    texts = ([each.cells[at] for each in (row, *above) if each.cells[at]] for at in filled)
    try:
        columns = [[read_duration(text.replace(",", ".")) for text in column] for column in texts]
    except ValueError:
        return False
    return bool(columns) and all(
        len(parts) > 1 and isclose(total, sum(parts), rel_tol=0.01) for total, *parts in columns
    )
