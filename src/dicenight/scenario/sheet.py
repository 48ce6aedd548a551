"""The table in a CSV file or a workbook, as columns under their headings.

The header is the row near the top with the most headings that are known. Below it, blank rows,
comments, a row of units, further headers and sums are no data. Every other row is.
"""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from itertools import takewhile
from math import isclose

from dicenight.basics.errors import Problem
from dicenight.basics.values import read_duration
from dicenight.scenario.text_files import ZIP_MARK, InputFile, some_of, split_at_fence
from dicenight.scenario.workbooks import Grid, Merged, read_workbook

_MOST_COLUMNS = 1000
_LAST_HEADER_ROW = 50
_MOST_SUMS = 10
_PLACEHOLDERS = ("", "-", "–", "—", "n/a")
# "Grab (ms)", "Grab in ms" and "Tiring %" have a unit. "Name (last)" has none.
_HEADING_AND_UNIT = re.compile(
    r"(?:# ?(?=\w))?(.*?)(?: ?[(\[](?!(?:first|last)(?: name)?\))(.*)[)\]]"
    r"| in (\w+)| (s|ms|sec|secs|seconds)| ?(%))?[ :*?.]*$"
)
_UNIT = re.compile(r"(?i)[(\[]?(s|secs?|seconds|ms|milliseconds|min|minutes|%|-)[)\]]?")
_WITH_COMMA = re.compile(r"(\d+),(\d+)( ?[a-z%×]*)")
_SUM = re.compile(
    r"((sub|grand )?totals?|sum|average|avg|mean|median|minimum|maximum|std?\.? ?dev)"
    r"( players| guests| time)?[.:]? ?[\d.:]*|(min|max|sd|n|count):?"
    r"|\d+ (players|people|guests|laps)( in (all|total))?"
)
_SUM_OR_NAME = ("sum", "min", "max", "sd", "n", "count")


def folded(text: str) -> str:
    """Text for comparing: case, width, spacing and kinds of apostrophe are made uniform."""
    plain = unicodedata.normalize("NFKC", text[:200]).casefold()
    return " ".join(plain.replace("_", " ").replace("’", "'").split())


def _written(cells: Sequence[str]) -> list[str]:
    return [cell for cell in cells if cell and not isinstance(cell, Merged)]


def _has_content(cells: Sequence[str]) -> bool:
    """False for a blank row, a ruled line or a comment."""
    is_ruled = all(re.fullmatch(r"[-–—=_*: ]+", cell) for cell in _written(cells))
    return not is_ruled and not _written(cells)[0].startswith(("# ", "sep="))


@dataclass(eq=False)
class Column:
    """`key` is the heading's meaning, or empty. A heading of `rank` 0 is the surest."""

    heading: str
    key: str
    rank: int
    unit: str
    cells: dict[int, str] = field(default_factory=dict)  # the filled ones, by line


@dataclass(frozen=True)
class Layout:
    """A kind of file.

    `headings` has a pattern by key for each rank. A header has one of the `needed` keys, and a
    slip in an `essential` one is an error. No header is sought below a row that `ends_the_table`.
    `without_header` may make a table of the lines of a file that has no header.
    """

    headings: Sequence[Mapping[str, str]]
    needed: Collection[str]
    essential: Collection[str]
    expected: str
    ends_the_table: Callable[[list[str]], bool] = lambda _: False
    without_header: Callable[[InputFile, dict[int, str]], Grid] = lambda *_: {}

    def column(self, heading: str) -> Column:
        words, *units = _HEADING_AND_UNIT.findall(folded(heading))[0]
        for rank, patterns in enumerate(self.headings):
            for key, pattern in patterns.items():
                if re.fullmatch(pattern, words):
                    return Column(heading, key, rank, "".join(units))
        key = words.replace(" ", "_") if words.startswith("options.") else ""
        return Column(heading, key, 0, "".join(units))

    def find_header(self, grid: Grid) -> tuple[int, int, int] | None:
        """The best header row as (-known keys, best rank, line), so that better ones sort first."""
        found: list[tuple[int, int, int]] = []
        lone_heading = False
        for line in [line for line in grid if _written(grid[line])][:_LAST_HEADER_ROW]:
            cells = _written(grid[line])[:_MOST_COLUMNS]
            if found and self.ends_the_table(cells):
                break
            known = [column for column in map(self.column, cells) if column.key]
            keys = {column.key for column in known}
            # "grab,1.22" is a row of data, but "Name,12.3.2026" heads a register.
            has_numbers = any(re.fullmatch(r"\d[\d.:,]*", cell) for cell in cells)
            is_data = has_numbers and len(keys) == 1 and "name" not in keys
            if is_header := not is_data and not keys.isdisjoint(self.needed):
                if lone_heading and (len(cells) > 1 or folded(cells[0]) == "name"):
                    found.pop()  # "Players" is a title over "No., Name, Phone" or over "Name".
                found.append((-len(keys), min(column.rank for column in known), line))
            lone_heading = is_header and len(cells) == 1
        return min(found, default=None)


class Sheet:
    """A table whose header is the first row of `grid`. `rows` has the filled cells, by line."""

    def __init__(self, file: InputFile, layout: Layout, grid: Grid, delimiter: str = "") -> None:
        self.file, self.layout, self.delimiter = file, layout, delimiter
        self.header_line = next(iter(grid))
        self.further_headers: set[int] = set()
        self.blank_lines = {line for line, cells in grid.items() if not _written(cells)}
        self.rows: dict[int, dict[Column, str]] = {}
        self.problems: list[Problem] = []
        self._columns: dict[tuple[str, int], Column] = {}
        self._sums: list[int] = []
        header = grid.pop(self.header_line)
        self._read(header, {line: cells for line, cells in grid.items() if _has_content(cells)})
        file.note_all("these repeated headers are passed over", sorted(self.further_headers))
        file.note_all("these lines are sums, and are passed over", self._sums)
        self.columns = [column for column in self._columns.values() if column.cells]

    def _read(self, header: list[str], body: Grid) -> None:
        columns = list(self._columns_under(header))
        last = list(reversed(body))[:_MOST_SUMS]
        foot = set(takewhile(lambda line: _SUM.fullmatch(folded(_written(body[line])[0])), last))
        for line, cells in body.items():
            pairs = zip(columns, cells, strict=False)
            shown = {column: cell for column, cell in pairs if cell.lower() not in _PLACEHOLDERS}
            row = {column: cell for column, cell in shown.items() if not isinstance(cell, Merged)}
            if any(cells[len(header) :]):
                hint = f"put quotes around one with {self.delimiter!r}"
                self.refuse(f"has more cells than the header; {hint}", line)
            elif self._is_header(cells, header):
                self.further_headers.add(line)
                columns = list(self._columns_under(cells))
            elif row and not self.rows and all(map(_is_unit, row, row.values())):
                self.file.note("was read as the units of the columns", line)
                for column, cell in row.items():
                    column.unit = column.unit or cell.lower().strip("()[]-")
            elif row and self._is_sum(row, line, at_foot=line in foot):
                self._sums.append(line)
            elif row:
                self.rows[line] = row
                for column, cell in shown.items():
                    column.cells[line] = str(cell)

    def _columns_under(self, header: list[str]) -> Iterator[Column]:
        """A further header may have new columns, and those of the first in another order."""
        seen: Counter[str] = Counter()
        for column in map(self.layout.column, header[:_MOST_COLUMNS]):
            seen[name := column.key or folded(column.heading)] += 1
            yield self._columns.setdefault((name, seen[name]), column)

    def _is_header(self, cells: list[str], first_header: list[str]) -> bool:
        words = [folded(cell) for cell in _written(cells)[:30]]
        if words == [folded(cell) for cell in _written(first_header[:_MOST_COLUMNS])[:30]]:
            return True
        if any(word[:1].isdigit() for word in words):
            return False
        # A player may be called Guest, and be in the group Group; a header is surer than that.
        sure = {column.key for column in map(self.layout.column, words) if not column.rank} - {""}
        return words[0] == "name" or (len(sure) > 1 and not sure.isdisjoint(self.layout.needed))

    def _is_sum(self, row: dict[Column, str], line: int, *, at_foot: bool) -> bool:
        """A row of sums begins with a word such as Total, and has no name beside that."""
        (first, label), *rest = ((column, folded(cell)) for column, cell in row.items())
        has_name = any(_holds_names(column) and cell[:1].isalpha() for column, cell in rest)
        if has_name or not _SUM.fullmatch(label):
            return False
        if label not in _SUM_OR_NAME or not at_foot:
            return label not in _SUM_OR_NAME
        # Max is a player, unless she stands below sums, or where no name can.
        top = next(iter(first.cells.values()), "")
        may_be_name = _holds_names(first) or (not first.key and top[:1].isalpha())
        below_sums = max(self._sums, default=0) > max(self.rows, default=0)
        if below_sums or not may_be_name or (label == "sum" and _adds_up(rest)):
            return True
        if label == "sum":
            self.file.note("Sum is taken as a name; if it is a sum, write Total", line)
        return False

    def refuse(self, cause: str, line: int, key: str = "") -> None:
        self.problems.append(Problem(cause, self.file.name, line, key))

    def number(self, text: str) -> str:
        """`text` in plain digits, and with a point if its comma can only be a decimal one."""
        text = unicodedata.normalize("NFKC", text)
        return _WITH_COMMA.sub(r"\1.\2\3", text) if self._has_decimal_commas else text

    @cached_property
    def _has_decimal_commas(self) -> bool:
        cells = (cell for column in self.columns if column.key for cell in column.cells.values())
        numbers = filter(None, map(_WITH_COMMA.fullmatch, cells))
        return self.delimiter == ";" or any(len(each[2]) != 3 or each[1] == "0" for each in numbers)

    def by_key(self, but: Collection[Column | None] = ()) -> dict[str, Column]:
        """The column for each key. Where several give one key, the surest heading wins."""
        found: dict[str, Column] = {}
        for column in sorted(self.columns, key=lambda column: column.rank):
            usable = column.key and column not in but
            if usable and found.setdefault(column.key, column) is not column and not column.rank:
                cause = f"two columns give the {column.key}; keep one"
                self.refuse(cause, self.header_line, column.heading)
        return found

    def pass_over_all_but(self, used: Collection[Column | None]) -> None:
        columns = self._columns.values()
        missing = set[str]().union(*self.layout.headings) - {column.key for column in columns}
        unused = []
        for number, column in enumerate(columns, start=1):
            word = re.split(r" ?[(\[]", folded(column.heading))[0]
            meant = [] if column.key else get_close_matches(word, missing, n=1, cutoff=0.8)
            if meant and meant[0] in self.layout.essential:
                self.refuse(f"unknown column; did you mean '{meant[0]}'?", self.header_line, word)
            elif column.cells and column not in used:
                hint = f" (did you mean '{meant[0]}'?)" if meant else ""
                unused.append((column.heading or f"column {number}") + hint)
        self.file.note_all("these columns are not used", unused)


def _holds_names(column: Column) -> bool:
    return column.key in ("name", "first name", "last name", "player")


def _is_unit(column: Column, cell: str) -> bool:
    return column.key != "name" and bool(_UNIT.fullmatch(cell))


def _adds_up(sums: Sequence[tuple[Column, str]]) -> bool:
    """Whether each cell is the sum of its column so far, to within rounding."""
    with suppress(ValueError):
        texts = ((cell, *column.cells.values()) for column, cell in sums)
        numbers = [[read_duration(text.replace(",", ".")) for text in each] for each in texts]
        return bool(numbers) and all(
            len(parts) > 1 and isclose(total, sum(parts), rel_tol=0.01) for total, *parts in numbers
        )
    return False


def read_sheet(file: InputFile, layout: Layout) -> Sheet:
    is_workbook = file.data.startswith(ZIP_MARK)
    grid, delimiter = (
        (_best_worksheet(file, layout), "") if is_workbook else _read_csv(file, layout)
    )
    if found := layout.find_header(grid):
        start = found[-1]
        if above := [line for line in grid if line < start and _has_content(grid[line])]:
            file.note(f"is the header; the lines above it are passed over: {some_of(above)}", start)
        return Sheet(file, layout, {line: grid[line] for line in grid if line >= start}, delimiter)
    lines = {line: (delimiter or " ").join(cells) for line, cells in grid.items()}
    if table := layout.without_header(file, lines):
        return Sheet(file, layout, table)
    raise file.refusal(f"found no header row; it needs {layout.expected}", 1)


def _best_worksheet(file: InputFile, layout: Layout) -> Grid:
    """The first sheet with a header and rows below it. Sheets with doubtful headings come last."""

    def unfitness(grid: Grid) -> tuple[bool, bool]:
        found = layout.find_header(grid)
        has_data = found and any(line > found[-1] and _has_content(grid[line]) for line in grid)
        return not has_data, not found or found[1] > 1

    if not (sheets := read_workbook(file)):
        return {}
    taken = min(sheets, key=lambda sheet: unfitness(sheet.shown()))
    others = [repr(sheet.name) for sheet in sheets if sheet is not taken]
    file.note(f"took the sheet {taken.name!r}" + (f", and not {some_of(others)}" if others else ""))
    taken.note_the_unseen()
    return taken.shown()


def _read_csv(file: InputFile, layout: Layout) -> tuple[Grid, str]:
    """The rows, and their delimiter: the one that gives the best header, and then the widest."""
    text, outside = split_at_fence(file.text())
    file.note_all("the lines outside the Markdown fence are passed over", [*dict(outside)])
    lines = re.findall(".*\n|.+", text)
    merits = {}
    for delimiter in ",;\t|":
        top = _split(file, lines[:1000], delimiter)
        if found := layout.find_header(top):
            merits[delimiter] = *found[:-1], -len(top[found[-1]])
    delimiter = min(merits, key=merits.__getitem__, default=",")
    return _split(file, lines, delimiter, check_quotes=True), delimiter


def _split(file: InputFile, lines: list[str], delimiter: str, check_quotes: bool = False) -> Grid:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    grid, line = {}, 1
    try:
        for cells in reader:
            own = lines[line - 1 : reader.line_num]
            further = [each for each in own[1:] if each.strip(f" \n{delimiter}")]
            if further and check_quotes:  # A quote that is left open swallows the rows below it.
                tight = [re.sub(f'" +(?=[{delimiter}\n])', '"', each) for each in own]
                list(csv.reader(tight, reader.dialect, strict=True))
                if any(each.count(delimiter) >= len(cells) - 1 for each in further):
                    file.note(f'a quote (") makes one row of the lines to {reader.line_num}', line)
            # Spreadsheets keep 007 as text by writing ="007".
            grid[line] = [re.sub(r'^="(.*)"$', r"\1", cell.strip()) for cell in cells]
            line = reader.line_num + 1
    except csv.Error as error:
        cause = 'a quote (") opens a cell here and is not closed, or a cell is far too long'
        raise file.refusal(cause, line) from error
    return grid
