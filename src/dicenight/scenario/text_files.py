"""The files that users hand in, and their text, however an editor or a spreadsheet saved it."""

import csv
import io
import json
import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import chardet

from dicenight.basics.errors import InputError, Problem

log = logging.getLogger("dicenight")

LARGEST_FILE = 2_000_000
ZIP_MARK = b"PK\x03\x04"

_OLD_OFFICE_MARK = b"\xd0\xcf\x11\xe0"
_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f\ufffe\uffff]")
_FENCE = re.compile(r"(?:`{3,}|~{3,}) *[\w.-]*(?: \w+=.*)? *")
_MOST_LISTED = 10
# Plain ASCII can pass for these, and no editor saves in them.
_NEVER_MEANT = ("utf-7", "hz")


@dataclass
class InputFile:
    """`name` is only ever shown. Readers add to `notes` what they assumed or passed over."""

    name: str
    data: bytes
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        if len(self.data) > LARGEST_FILE:
            raise self.refusal(f"is larger than the limit of {LARGEST_FILE:,} bytes")

    def note(self, text: str, line: int | None = None) -> None:
        note = str(Problem(text, self.name, line))
        self.notes.append("".join(letter if letter.isprintable() else " " for letter in note))

    def note_all(self, text: str, things: Sequence[object]) -> None:
        """One note for all `things`, if there are any."""
        if things:
            self.note(f"{text}: {some_of(things)}")

    def refusal(self, cause: str, line: int | None = None) -> InputError:
        return InputError(Problem(cause, self.name, line))

    def text(self) -> str:
        if self.data.startswith(_OLD_OFFICE_MARK):
            raise self.refusal(
                "is a workbook in an old format, or has a password; save it as .xlsx, .ods or CSV"
            )
        if self.data.startswith(ZIP_MARK):
            raise self.refusal("is a workbook or an archive, not text; save it as plain text")
        data = self.data.rstrip(b"\x1a")  # the end-of-file mark of DOS
        guess = chardet.detect(data, max_bytes=LARGEST_FILE, exclude_encodings=_NEVER_MEANT)
        try:
            text = data.decode(encoding := guess["encoding"] or "")
        except (UnicodeError, LookupError) as error:
            raise self.refusal("is not plain text; save it as UTF-8") from error
        text = re.sub("\r+\n|\r", "\n", text)
        text = re.sub("[\xa0\u202f\x0c]", " ", re.sub("[\ufeff\u200b]", "", text))
        if control := _CONTROL.search(text):
            cause = f"holds the control character {control[0]!r}, so it is not plain text"
            raise self.refusal(cause, text.count("\n", 0, control.start()) + 1)
        if not encoding.lower().startswith("utf") and not text.isascii():
            guessed = [word for word in re.split(r"[\s,;]", text) if not word.isascii()]
            self.note(
                f"is not UTF-8, and was read as {encoding}, which gives "
                f"{some_of(list(dict.fromkeys(guessed)))}; if that is wrong, save it as UTF-8"
            )
        return text


@contextmanager
def opened(source: Path | InputFile) -> Iterator[InputFile]:
    """Logs the file's notes afterwards, also where it is refused, which they may explain."""
    file = source if isinstance(source, InputFile) else _from_disk(source)
    try:
        yield file
    finally:
        for note in file.notes:
            log.warning("%s", note)


def _from_disk(path: Path) -> InputFile:
    try:
        with path.open("rb") as stream:
            return InputFile(str(path), stream.read(LARGEST_FILE + 1))
    except (OSError, ValueError) as error:
        cause = f"cannot be read: {getattr(error, 'strerror', error)}"
        raise InputError(Problem(cause, str(path))) from error


def as_csv(name: str, records: Sequence[Mapping[str, object]]) -> InputFile:
    """A table in Python as a file: the keys on line 1, and a record on each line from 2."""
    keys = list(dict.fromkeys(key for record in records for key in record))
    rows = ([_as_cell(record.get(key)) for key in keys] for record in records)
    text = io.StringIO()
    csv.writer(text).writerows([map(_as_cell, keys), *rows])
    return InputFile(name, text.getvalue().encode(errors="replace"))


def _as_cell(value: object) -> str:
    text = json.dumps(value, default=str) if isinstance(value, dict) else str(value)
    return "" if is_missing(value) else " ".join(text.split())


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, str | float) and str(value) in ("", "nan"))


def read_text(path: Path) -> str:
    with opened(path) as file:
        return file.text()


def some_of(things: Sequence[object]) -> str:
    """A list that is short enough for a note."""
    more = f" and {len(things) - _MOST_LISTED:,} more" if len(things) > _MOST_LISTED else ""
    return ", ".join(str(thing)[:60] for thing in things[:_MOST_LISTED]) + more


def split_at_fence(text: str) -> tuple[str, list[tuple[int, str]]]:
    """The text in a Markdown fence, on its own lines still, and the numbered lines around it."""
    lines = text.split("\n")
    indent = re.match(r"(?:\s*\n)?( *)", text)
    margin = indent[1] if indent else ""
    fences = [at for at, line in enumerate(lines) if _FENCE.fullmatch(line.removeprefix(margin))]
    if len(fences) == 1:  # the other was not copied
        closes = not "".join(lines[fences[0] + 1 :]).strip()
        fences = [-1, *fences] if closes else [*fences, len(lines)]
    if not fences:
        return text, []
    first, last = fences[:2]
    around = [
        (at + 1, line)
        for at, line in enumerate(lines)
        if line.strip() and not first <= at <= last and at not in fences
    ]
    return "\n" * (first + 1) + "".join(f"{line}\n" for line in lines[first + 1 : last]), around
