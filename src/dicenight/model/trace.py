"""What happened in a replication, as typed events. Times are in seconds."""

import re
from dataclasses import asdict, dataclass, fields
from functools import cache
from typing import Any

from dicenight.basics.streams import Faces


@dataclass(frozen=True)
class Event:
    time: float

    def text(self) -> str:
        """A line of play-by-play, if the event is worth one."""
        return ""

    def to_dict(self) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        # `asdict` copies deeply, which takes long.
        flat = all(map(_is_plain, values.values()))
        return {"event": _kind(type(self).__name__), **(values if flat else asdict(self))}


def _is_plain(value: object) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return value is None or isinstance(value, (str, int, float))


@cache
def _kind(class_name: str) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", class_name).lower()


@dataclass(frozen=True)
class PhaseEnded(Event):
    """The end of the grab or of the roll phase. `Roll` is that of the third."""

    table: int
    player: str
    phase: str


@dataclass(frozen=True)
class Roll(Event):
    """A roll that has ended. One that was cut off keeps the times it was heading for."""

    table: int
    player: str
    start: float
    grabbed: float
    rolled: float
    scored: float
    faces: Faces
    counted: bool
    timed_out: bool = False
    # What the dice show, if that is not their numbers.
    labels: tuple[str, ...] = ()
    # Cut off by another player or by the end of play, and not by a bell.
    interrupted: bool = False

    def text(self) -> str:
        if self.counted:
            return f"{self.player} rolls {' '.join(self.labels or map(str, self.faces))}"
        if self.interrupted:
            return f"{self.player} is interrupted"
        return "" if self.timed_out else f"{self.player} is cut off by the bell"


@dataclass(frozen=True)
class Fumbled(Event):
    """At the end of a roll phase that took `lasts` seconds longer."""

    table: int
    player: str
    lasts: float

    def text(self) -> str:
        return f"{self.player} fumbles: a die leaves the table"


@dataclass(frozen=True)
class TimedOut(Event):
    """Follows a roll that the shot clock has cut off."""

    table: int
    player: str

    def text(self) -> str:
        return f"{self.player} is too slow for the shot clock, and loses the turn"


@dataclass(frozen=True)
class BellRung(Event):
    """A player at a table has rung it or, if both are None, the timer."""

    table: int | None
    player: str | None

    def text(self) -> str:
        return f"{self.player or 'The timer'} rings the bell"


@dataclass(frozen=True)
class Note(Event):
    """Anything else that a game has to tell."""

    message: str

    def text(self) -> str:
        return self.message
