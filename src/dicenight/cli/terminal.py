"""What the terminal shows: answers, tables and progress. Users' text is never read as markup."""

import json
import logging
import sys
import textwrap
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING

from rich import box
from rich.cells import cell_len
from rich.console import Console, Group, RenderableType
from rich.segment import Segment, Segments
from rich.table import Column, Table
from rich.text import Text

from dicenight.basics.errors import printable

if TYPE_CHECKING:
    from dicenight.execution.options import Progress
    from dicenight.report.base import AnyReport
    from dicenight.report.tables import TextTable

_WIDEST = 100
_MOST_HEADING_LINES = 3
_GAP = 2
_MOST_ROWS = 30
_LEAST_LABEL_WIDTH = 16
_SECONDS_BETWEEN_LINES = 10


@cache
def console(*, stderr: bool = False) -> Console:
    made = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
    made.width = min(made.width, _WIDEST)
    return made


def _text(text: str, style: str = "") -> Text:
    """rich's own escape codes reach the terminal, and none that are in the text."""
    return Text(printable(text), style)


def _paragraph(text: str, style: str = "") -> RenderableType:
    lines = _text(text, style).wrap(console(), console().width)
    for line in lines:
        line.rstrip()
    return Group(*lines)


def _verbatim(text: str) -> RenderableType:
    """Text that is never wrapped or cut, so that it can be pasted."""
    return Segments([Segment(printable(f"{text.rstrip()}\n\n"))])


def _height(blocks: Iterable[RenderableType]) -> int:
    return sum(len(console().render_lines(block, pad=False)) for block in blocks)


def _show(blocks: Iterable[RenderableType]) -> None:
    for block in blocks:
        console().print(block, crop=False)


def say(text: str = "", style: str = "") -> None:
    _show([_paragraph(text, style)])


def print_json(document: object) -> None:
    print(json.dumps(document, allow_nan=False))


def print_sentences(sentences: Iterable[str]) -> None:
    for number, sentence in enumerate(sentences):
        say(sentence, "" if number else "bold")
        say()


def print_table(table: "TextTable") -> None:
    _show(_laid_out(table.first_rows(_MOST_ROWS)))


def _laid_out(table: "TextTable") -> list[RenderableType]:
    """Columns that do not fit go into a further table, so that no number is ever cut."""
    blocks = [_paragraph(table.title, "bold")]
    for columns in _fitting_columns(table):
        numbers = (
            Column(_text(table.header[at]), justify="right", width=width, overflow="fold")
            for at, width in columns.items()
        )
        part = Table(
            Column(_text(table.header[0]), overflow="fold"),
            *numbers,
            box=box.SIMPLE_HEAD,
            show_edge=False,
            padding=(0, 0, 0, 1),
            pad_edge=False,
            header_style="",
        )
        for row in table.rows:
            part.add_row(*(_text(row[at]) for at in (0, *columns)))
        blocks.append(part)
    return [*blocks, *([_paragraph(table.note, "dim")] if table.note else []), _paragraph("")]


def _fitting_columns(table: "TextTable") -> list[dict[int, int]]:
    """Splits the columns into parts that fit the screen, each as widths by column number."""
    label, *cells = (max(map(cell_len, column)) for column in zip(*table.rows, strict=True))
    label = max(label, cell_len(table.header[0]))
    columns = list(zip(cells, table.header[1:], strict=True))
    for lines in range(1, _MOST_HEADING_LINES + 1):
        widths = [max(width, _width_in(lines, heading)) for width, heading in columns]
        if label + sum(widths) + _GAP * len(widths) <= console().width:
            break
    space = console().width - min(label, _LEAST_LABEL_WIDTH)
    parts: list[dict[int, int]] = [{}]
    for at, width in enumerate(widths, start=1):
        if parts[-1] and sum(parts[-1].values()) + width + _GAP * (len(parts[-1]) + 1) > space:
            parts.append({})
        parts[-1][at] = width
    return parts


def _width_in(lines: int, heading: str) -> int:
    """The least width that holds the heading in so many lines, without breaking a word."""
    width = min(max(map(cell_len, heading.split()), default=1), console().width // 2)
    while len(textwrap.wrap(heading, width)) > lines and width < console().width // 2:
        width += 1
    return width


# A job's report in the terminal: the answer on one screen, and the rest on request.

# A screen has 24 lines. The command, the places of two files and the next prompt take four.
_LINES = 20
_LINES_FOR_NOTES = 5


def print_answer(report: "AnyReport") -> None:
    top = [_paragraph(report.answer(), "bold"), _paragraph("")]
    if pasted := report.to_paste():
        top.append(_verbatim(pasted))
    foot = [_paragraph(f"{report.outline()} More: --details", "dim")]
    notes: list[RenderableType] = []
    for note in map(_paragraph, report.notes()):
        if _height([*notes, note]) <= _LINES_FOR_NOTES:
            notes.append(note)
    space = _LINES - _height([*top, *notes, *foot])
    _show([*top, *_within(report.table(), space), *notes, *foot])


def print_details(report: "AnyReport") -> None:
    print_sentences(report.findings())
    if pasted := report.to_paste():
        _show([_verbatim(pasted)])
    for table in report.all_tables():
        if not table.detail:
            print_table(table)
    meanings = [f"{term}: {meaning}" for term, meaning in report.meanings().items()]
    for title, lines in ("Strategies and rules", meanings), ("Assumptions", report.assumptions()):
        if lines:
            say(title, "bold")
            say("\n".join(lines) + "\n")
    say(report.outline(), "dim")


def _within(table: "TextTable", lines: int) -> list[RenderableType]:
    """The table, cut to the columns that fit the screen and the rows that fit `lines`."""
    if not table:
        return []
    kept = [0, *_fitting_columns(table.first_rows(max(1, lines)))[0]]
    if left_out := len(table.header) - len(kept):
        header, *rows = ([row[at] for at in kept] for row in (table.header, *table.rows))
        note = f"{table.note} {left_out} of the columns did not fit.".strip()
        table = replace(table, header=header, rows=rows, note=note)
    for count in range(min(lines, len(table.rows)), 0, -1):
        blocks = _laid_out(table.first_rows(count))
        if _height(blocks) <= lines:
            return blocks
    return []


# What standard error shows while a command works: its log, and how far it has come.


class _ToStandardError(logging.Handler):
    """Says each thing once, though every point of a sweep may find it."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._said:
            self._said.add(message)
            console(stderr=True).print(_text(message, "dim"), soft_wrap=True)


@contextmanager
def progress_of(noun: str) -> Iterator["Progress"]:
    """A bar on a terminal; elsewhere a line now and then."""
    if not sys.stderr.isatty():
        yield _progress_in_lines(noun)
        return
    from rich import progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
    )
    shown = console(stderr=True)
    with progress.Progress(
        *columns, console=shown, transient=True, redirect_stdout=False, redirect_stderr=False
    ) as bar:
        task = bar.add_task("Preparing", total=None)
        yield lambda done, wanted: bar.update(
            task,
            completed=done,
            total=wanted,
            description="Summarising" if done == wanted else f"{done:,} of {wanted:,} {noun}s",
        )


def _progress_in_lines(noun: str) -> "Progress":
    marks: list[tuple[float, int]] = []

    def tell(done: int, wanted: int) -> None:
        now = time.monotonic()
        if not marks:
            # The clock starts with the first replications, which had to wait for the compiler.
            marks.extend([(now, done)] if done else [])
        elif now - marks[-1][0] >= _SECONDS_BETWEEN_LINES and marks[0][1] < done < wanted:
            left = (wanted - done) * (now - marks[0][0]) / (done - marks[0][1])
            print(f"{done:,} of {wanted:,} {noun}s, {left:,.0f} s left", file=sys.stderr)
            marks.append((now, done))

    return tell


@contextmanager
def log_to_stderr() -> Iterator[None]:
    """Shows the log on standard error, and with it whatever a plug-in prints."""
    log = logging.getLogger("dicenight")
    log.handlers, log.propagate = [_ToStandardError()], False
    log.setLevel(logging.INFO)
    with redirect_stdout(sys.stderr):
        yield
