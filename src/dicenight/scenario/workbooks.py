"""The cells of an .xlsx or .ods workbook, as the text that a person sees in them."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import product
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter

from dicenight.basics.errors import InputError
from dicenight.scenario.text_files import InputFile

if TYPE_CHECKING:
    from odfdo import Element

# A table's rows, by their number from 1.
Grid = dict[int, list[str]]

_LARGEST_UNPACKED = 20_000_000
_MOST_CELLS = 1_000_000
_LAST_COLUMN = 16_384
_DURATION = TypeAdapter(datetime.timedelta)
# A unit that a number's format adds to it.
_UNIT = re.compile(r"(?<![a-z])(%|ms|s|sec|min)\W*$|$")
# Other forms of the standard, and the one form of each that openpyxl reads.
_USUAL_FORMS = {
    b"purl.oclc.org/ooxml/spreadsheetml/": b"schemas.openxmlformats.org/spreadsheetml/2006/",
    b"purl.oclc.org/ooxml/officeDocument/": b"schemas.openxmlformats.org/officeDocument/2006/",
}


class Merged(str):
    """The text of a merged cell, in the rows below its first."""


@dataclass
class Worksheet:
    """`cells` are the filled ones, by row and column from 1. `errors` are the rows with one."""

    file: InputFile
    name: str
    cells: dict[tuple[int, int], str] = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    errors: set[int] = field(default_factory=set)

    def put(self, rows: range, columns: range, text: str, merged: bool) -> None:
        if text:
            _check_area(self.file, max((rows.stop - 1) * (columns.stop - 1), len(self.cells)))
            for row, column in product(rows, columns):
                self.cells[row, column] = Merged(text) if merged and row > rows.start else text

    def shown(self) -> Grid:
        height, width = map(max, zip((0, 0), *self.cells, strict=True))
        _check_area(self.file, height * width)
        columns = [at for at in range(1, width + 1) if at not in self.hidden_columns]
        rows = (row for row in range(1, height + 1) if row not in self.hidden_rows)
        return {row: [self.cells.get((row, at), "") for at in columns] for row in rows}

    def note_the_unseen(self) -> None:
        cells, note = sorted(self.cells.items(), reverse=True), self.file.note_all
        rows = {row: f"{row} ({text[:30]})" for (row, _), text in cells if row in self.hidden_rows}
        columns = {column: text for (_, column), text in cells if column in self.hidden_columns}
        note("these rows are hidden or filtered out, and are not used", [*rows.values()][::-1])
        note("these columns are hidden, and are not used", [columns[at] for at in sorted(columns)])
        errors = sorted(self.errors - self.hidden_rows)
        note("errors and formulas without a value count as empty, in rows", errors)


def _check_area(file: InputFile, cells: int) -> None:
    if cells > _MOST_CELLS:
        cause = f"a sheet spans {cells:,} cells, and the limit is {_MOST_CELLS:,}"
        raise file.refusal(f"{cause}; delete what stands far from the table")


def read_workbook(file: InputFile) -> list[Worksheet]:
    """The sheets that are neither hidden nor empty."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.data)) as archive:
            if sum(part.file_size for part in archive.infolist()) > _LARGEST_UNPACKED:
                raise file.refusal(f"unpacks to more than the limit of {_LARGEST_UNPACKED:,} bytes")
            parts = {name.replace("\\", "/"): archive.read(name) for name in archive.namelist()}
        if b"encryption-data" in parts.get("META-INF/manifest.xml", b""):
            raise file.refusal("has a password; save it without one")
        is_ods = b"spreadsheet" in parts.get("mimetype", b"")
        if not is_ods and not re.search(b"spreadsheetml", parts.get("[Content_Types].xml", b"")):
            raise file.refusal("is an archive of another kind; save it as .xlsx, .ods or CSV")
        with warnings.catch_warnings(action="ignore"):  # of features that a rewrite would lose
            sheets = _read_ods(file) if is_ods else _read_xlsx(file, parts)
            return [sheet for sheet in sheets if sheet.cells]
    except InputError:
        raise
    except Exception as error:
        raise file.refusal("is a damaged workbook; open it, and save it again") from error


def _read_xlsx(file: InputFile, parts: dict[str, bytes]) -> Iterator[Worksheet]:
    from openpyxl import load_workbook
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.worksheet.cell_range import CellRange

    package = io.BytesIO()
    with zipfile.ZipFile(package, "w") as archive:
        for name, data in parts.items():
            for strict, usual in _USUAL_FORMS.items():
                data = data.replace(strict, usual)
            # openpyxl makes an object for each cell of these ranges.
            ranges = re.findall(rb'(?:mergeCell|hyperlink)\s[^<>]*?ref="(\w+\d:\w+\d)"', data)
            sizes = (CellRange(each.decode()).size for each in ranges)
            _check_area(file, sum(size["rows"] * size["columns"] for size in sizes))
            archive.writestr("xl/styles.xml" if name == "styles.xml" else name, data)
    # One reading gives the layout and the formulas, and the other their values.
    values = load_workbook(package, read_only=True, data_only=True)
    for layout in load_workbook(package).worksheets:
        if layout.sheet_state != "visible":
            continue
        sheet = Worksheet(file, layout.title)
        sheet.hidden_rows = {row for row, form in layout.row_dimensions.items() if form.hidden}
        for form in (form for form in layout.column_dimensions.values() if form.hidden):
            sheet.hidden_columns.update(range(form.min or 1, min(form.max or 0, _LAST_COLUMN) + 1))
        values[layout.title].reset_dimensions()
        cells = (cell for row in values[layout.title] for cell in row if cell is not EMPTY_CELL)
        for cell in cells:
            row, column, form = cell.row, cell.column, cell.number_format or ""
            percent = "%" in re.sub(r'"[^"]*"|[\\_*].', "", form)
            unknown = cell.value is None and cell.data_type == "n"
            if cell.data_type == "e" or (unknown and layout.cell(row, column).data_type == "f"):
                sheet.errors.add(row)
            elif text := _as_text(cell.value, form.split(";")[0], percent=percent):
                sheet.cells[row, column] = text
        for area in layout.merged_cells.ranges:
            rows, first = range(area.min_row, area.max_row + 1), area.min_col
            text = sheet.cells.get((area.min_row, first), "")
            sheet.put(rows, range(first, first + 1), text, merged=True)
        yield sheet


def _read_ods(file: InputFile) -> Iterator[Worksheet]:
    from odfdo import Document

    document = Document(io.BytesIO(file.data))
    for table in filter(document.get_table_displayed, document.body.tables):
        sheet = Worksheet(file, table.name or "")
        for columns, form in _runs(table, ".//table:table-column", "columns"):
            sheet.hidden_columns.update(columns[:_LAST_COLUMN] if _is_hidden(form) else ())
        for rows, row in _runs(table, ".//table:table-row", "rows"):
            for columns, cell in _runs(row, "table:table-cell|table:covered-table-cell", "columns"):
                value = cell.value if cell.tag == "table:table-cell" else ""
                if value and (duration := cell.get_attribute_string("office:time-value")):
                    value = _DURATION.validate_python(duration)  # odfdo reads 1.22 s as 122 s.
                is_error = cell.get_attribute_string("calcext:value-type") == "error"
                if is_error or (cell.formula and value is None and not len(cell.children)):
                    sheet.errors.add(rows.start)
                elif text := _as_text(value, cell.text_content, percent=cell.type == "percentage"):
                    height = int(cell.get_attribute_string("table:number-rows-spanned") or 1)
                    sheet.put(range(rows.start, rows.stop + height - 1), columns, text, height > 1)
            sheet.hidden_rows.update(rows[:_MOST_CELLS] if _is_hidden(row) else ())
        yield sheet


def _runs(parent: "Element", path: str, kind: str) -> Iterator[tuple[range, Any]]:
    """An .ods file stores alike rows, columns or cells once, with their count."""
    stop = 1
    for each in parent.get_elements(path):
        count = int(each.get_attribute_string(f"table:number-{kind}-repeated") or 1)
        yield range(stop, stop := stop + count), each


def _is_hidden(element: "Element") -> bool:
    return element.get_attribute_string("table:visibility") in ("collapse", "filter")


def _as_text(value: object, form: str, *, percent: bool) -> str:
    """A number keeps all its digits, and takes the unit that `form` ends in."""
    if isinstance(value, datetime.time):
        value = datetime.datetime.combine(datetime.date.min, value) - datetime.datetime.min
    if isinstance(value, datetime.timedelta):
        minutes, seconds = divmod(abs(value).total_seconds(), 60)
        sign = "-" if value.days < 0 else ""
        clock = f"{sign}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        return clock.removesuffix(".000")
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float | Decimal):
        unit = "%" if percent else "".join(_UNIT.findall(form.replace("\\", "")))
        return f"{float(value) * (100 if percent else 1):.15g}{unit}"
    text = "" if value is None else str(value).replace("\u200b", "").strip()
    return text.removesuffix(" 00:00:00")  # of a date
