"""Printing. Users' text is never read as markup."""

import json
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.segment import Segment, Segments
from rich.table import Column, Table
from rich.text import Text

from dicenight.basics.errors import printable

if TYPE_CHECKING:
    from dicenight.report.base import AnyReport
    from dicenight.report.tables import TextTable

Block = RenderableType

_WIDEST = 100
_MOST_HEADING_LINES = 3
_GAP = 2
_MOST_ROWS = 30
_LEAST_LABEL_WIDTH = 16


class _Console(Console):
    """Its own escape codes reach the terminal, and none that are in the text."""

    def render(self, *arguments: Any, **options: Any) -> Iterator[Segment]:
        for part in super().render(*arguments, **options):
            yield part if part.control else Segment(printable(part.text), part.style)

    @property  # type: ignore[misc]
    def file(self) -> Any:
        # Under a progress bar, there is a second proxy in front of the stream.
        return getattr(super().file, "rich_proxied_file", super().file)


@cache
def console(*, stderr: bool = False) -> Console:
    made = _Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    made.width = min(made.width, _WIDEST)
    return made


def paragraph(text: str, style: str = "") -> Block:
    lines = Text(text, style).wrap(console(), console().width)
    for line in lines:
        line.rstrip()
    return Group(*lines)


def verbatim(text: str) -> Block:
    """Never wrapped or cut, so that it can be pasted."""
    return Segments([Segment(f"{text}\n")])


def height(blocks: Iterable[Block]) -> int:
    return sum(len(console().render_lines(block, pad=False)) for block in blocks)


def show(blocks: Iterable[Block]) -> None:
    for block in blocks:
        console().print(block, crop=False)


def say(text: str = "", style: str = "") -> None:
    show([paragraph(text, style)])


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def print_sentences(sentences: Iterable[str]) -> None:
    for number, sentence in enumerate(sentences):
        say(sentence, "" if number else "bold")
        say()


def print_table(table: "TextTable") -> None:
    show(laid_out(table.first_rows(_MOST_ROWS)))


def laid_out(table: "TextTable") -> list[Block]:
    """Columns that do not fit go into a further table, so that no number is ever cut."""
    blocks = [paragraph(table.title, "bold")]
    for columns in fitting_columns(table):
        numbers = (
            Column(Text(table.header[at]), justify="right", width=width, overflow="fold")
            for at, width in columns.items()
        )
        part = Table(
            Column(Text(table.header[0]), overflow="fold"),
            *numbers,
            box=box.SIMPLE_HEAD,
            show_edge=False,
            padding=(0, 0, 0, 1),
            pad_edge=False,
            header_style="",
        )
        for row in table.rows:
            part.add_row(*(Text(row[at]) for at in (0, *columns)))
        blocks.append(part)
    return [*blocks, *([paragraph(table.note, "dim")] if table.note else []), paragraph("")]


def fitting_columns(table: "TextTable") -> list[dict[int, int]]:
    """For each part of the table, the width of its columns. Headings wrap where that is needed."""
    label, *cells = (max(map(cell_len, column)) for column in zip(*table.rows, strict=True))
    label = max(label, cell_len(table.header[0]))
    columns = list(zip(cells, table.header[1:], strict=True))
    for lines in range(1, _MOST_HEADING_LINES + 1):
        widths = [max(width, _width_in(lines, heading)) for width, heading in columns]
        if label + sum(widths) + _GAP * len(widths) <= console().width:
            break
    room = console().width - min(label, _LEAST_LABEL_WIDTH)
    parts: list[dict[int, int]] = [{}]
    for at, width in enumerate(widths, start=1):
        if parts[-1] and sum(parts[-1].values()) + width + _GAP * (len(parts[-1]) + 1) > room:
            parts.append({})
        parts[-1][at] = width
    return parts


def _width_in(lines: int, heading: str) -> int:
    """The least that holds it in so many lines, with no word broken that a screen can hold."""
    width = min(max(map(cell_len, heading.split()), default=1), console().width // 2)
    while len(textwrap.wrap(heading, width)) > lines and width < console().width // 2:
        width += 1
    return width


# A job's report in the terminal: the answer on one screen, and the rest on request.

# Of a screen's 24 lines, the command, the places of two files and the next prompt take four.
_LINES = 20
_LINES_FOR_NOTES = 5


def print_answer(report: "AnyReport") -> None:
    top = [paragraph(report.answer(), "bold"), paragraph("")]
    if pasted := report.to_paste():
        top.append(verbatim(f"{pasted.rstrip()}\n"))
    foot = [paragraph(f"{report.outline()} More: --details", "dim")]
    notes: list[Block] = []
    for note in map(paragraph, report.notes()):
        if height([*notes, note]) <= _LINES_FOR_NOTES:
            notes.append(note)
    room = _LINES - height([*top, *notes, *foot])
    show([*top, *_within(report.table(), room), *notes, *foot])


def print_details(report: "AnyReport") -> None:
    print_sentences(report.findings())
    if pasted := report.to_paste():
        show([verbatim(f"{pasted.rstrip()}\n")])
    for table in report.all_tables():
        if not table.detail:
            print_table(table)
    meanings = [f"{term}: {meaning}" for term, meaning in report.meanings().items()]
    for title, lines in {
        "Strategies and rules": meanings,
        "Assumptions": report.assumptions(),
    }.items():
        if lines:
            say(title, "bold")
            say("\n".join(lines) + "\n")
    say(report.outline(), "dim")


def _within(table: "TextTable", lines: int) -> list[Block]:
    """As many of its columns as fit the width, and of its rows as fit so many lines."""
    if not table:
        return []
    kept = [0, *fitting_columns(table.first_rows(max(1, lines)))[0]]
    if left_out := len(table.header) - len(kept):
        header, *rows = ([row[at] for at in kept] for row in (table.header, *table.rows))
        note = f"{table.note} {left_out} of the columns did not fit.".strip()
        table = replace(table, header=header, rows=rows, note=note)
    for count in range(min(lines, len(table.rows)), 0, -1):
        blocks = laid_out(table.first_rows(count))
        if height(blocks) <= lines:
            return blocks
    return []
