"""The errors that users see in place of a traceback."""

import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

Read = TypeVar("Read")

_PACKAGE, _STANDARD_LIBRARY = Path(__file__).parent.parent, Path(traceback.__file__).parent
_MOST_CHOICES_LISTED = 16
_MOST_PROBLEMS_LISTED = 50
# Words that people put in place of ours, however little they look like them.
_SAME_SENSE = {"baby": "mini", "little": "mini", "small": "mini"}
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def printable(text: str) -> str:
    """The text, with any character that a terminal would obey spelt out, as in `\\x1b`."""
    return _CONTROL.sub(lambda found: f"\\x{ord(found[0]):02x}", text)


class DicenightError(Exception):
    """A job could not be done; the message says why."""

    def __str__(self) -> str:
        return printable(super().__str__())


@dataclass(frozen=True)
class Problem:
    """One fault in the user's input, with as much of its place as is known.

    It is `unreadable` if it is a slip in writing: see `UnreadableError`.
    """

    cause: str
    file: str = ""
    line: int | None = None
    key: str = ""
    unreadable: bool = False

    def __str__(self) -> str:
        place = self.file if self.line is None else f"{self.file}:{self.line}"
        return printable(": ".join(part for part in (place, self.key, self.cause) if part))


class InputError(DicenightError):
    """The input is at fault. `problems` holds every fault that was found."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        found = (Problem(each) if isinstance(each, str) else each for each in problems)
        self.problems = tuple(dict.fromkeys(found))

    def __str__(self) -> str:
        lines = [str(problem) for problem in self.problems[:_MOST_PROBLEMS_LISTED]]
        if len(self.problems) > len(lines):
            lines.append(f"and {len(self.problems) - len(lines)} more")
        return "\n".join(lines)


class RefusalError(ValueError):
    """Refuses the value at `key`, a dotted path from the model or scenario being checked."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(key, cause)
        self.key, self.cause = key, cause

    def __str__(self) -> str:
        return f"{self.key}: {self.cause}" if self.key else self.cause


class UnreadableError(RefusalError):
    """Refuses a slip in writing: an unknown word, a missing file or a value of the wrong kind.

    A search passes over a choice that the game refuses, but it reports a slip at once.
    """

    def __init__(self, cause: str, key: str = "") -> None:
        super().__init__(key, cause)
        self.args = cause, key


def read_each(read: Callable[..., Read], items: Iterable[Iterable[object]]) -> list[Read]:
    """Like `starmap`, but the problems of all the items are raised together."""
    found, problems = [], list[Problem]()
    for item in items:
        try:
            found.append(read(*item))
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return found


def suggest(word: object, choices: Iterable[str], meant: Mapping[str, str] | None = None) -> str:
    """Name the choice nearest to `word`, and list the choices, which must all be accepted.

    `meant` leads from other words, in lower case, to the choices that they stand for.
    """
    by_folded = {choice.casefold(): choice for choice in choices}
    listed = list(by_folded.values())
    if not listed:
        return "there are none to choose from"
    more = ", ..." if len(listed) > _MOST_CHOICES_LISTED else ""
    valid = f"choose from {', '.join(listed[:_MOST_CHOICES_LISTED])}{more}"
    folded = str(word)[:100].casefold()
    reworded = re.sub("[a-z]+", lambda found: _SAME_SENSE.get(found[0], found[0]), folded)
    if get_close_matches(reworded, by_folded, cutoff=0.85):
        folded = reworded
    leads = {key: choice for key, choice in (meant or {}).items() if choice in listed} | by_folded
    # The same letters in another order are the likeliest slip, though difflib ranks them lower.
    nearest = sorted(
        get_close_matches(folded, leads), key=lambda key: sorted(key) != sorted(folded)
    )
    return f"did you mean '{leads[nearest[0]]}'? ({valid})" if nearest else valid


def describe_fault(error: BaseException) -> str:
    """A fault in code, in one line. Its place is the last in an author's own code, if any is."""
    while error.__cause__ and type(error.__cause__) is type(error):
        error = error.__cause__  # SimPy raises a copy, which has lost the place
    frames = traceback.extract_tb(error.__traceback__)
    last = ([frame for frame in frames if _is_an_authors(Path(frame.filename))] or frames)[-1:]
    place = "".join(f" ({frame.filename}:{frame.lineno})" for frame in last)
    return f"{type(error).__name__}: {error}{place}"


def _is_an_authors(file: Path) -> bool:
    """The bundled games count, since they are written as plug-ins are."""
    if file.is_relative_to(_PACKAGE):
        return file.is_relative_to(_PACKAGE / "games") and file.name != "registry.py"
    return "site-packages" not in file.parts and not file.is_relative_to(_STANDARD_LIBRARY)
