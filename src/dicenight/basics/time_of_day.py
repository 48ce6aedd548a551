"""Times of day as people write them."""

import re
from typing import Annotated

from pydantic import BeforeValidator

from dicenight.basics.values import shown

MINUTES_A_DAY = 24 * 60

_NAMED = {"midnight": 0, "noon": 12 * 60, "midday": 12 * 60}
_BY_NAME = re.compile(rf"(?:12(?:[:.]00)? ?)?({'|'.join(_NAMED)})")
# Without am or pm, 1320 is refused: other YAML readers turn 22:00 into that number.
_TIME = re.compile(
    r"(?P<hour>\d{1,2})(?:(?:[:.h]|(?=\d\d ?[ap]))(?P<minute>[0-5]\d)(?::00)?)? ?"
    r"(?:o['’]? ?clock ?)?(?:(?P<half>[ap])\.?(?: ?m\.?)?|h)?"
)


def minutes_of(value: object) -> int:
    """The minutes since midnight of a time as people write it."""
    text = " ".join(str(value).lower().split())
    if named := _BY_NAME.fullmatch(text):
        return _NAMED[named[1]]
    unknown = ValueError(f"expected a time such as 7:00 pm, 7pm or 19:00, not {shown(value)}")
    if not (found := _TIME.fullmatch(text)):
        raise unknown
    hour, minute = int(found["hour"]), int(found["minute"] or 0)
    if half := found["half"]:
        # 19:00 pm says the same thing twice.
        if hour > 23 or (hour > 12 and half == "a") or (hour == 0 and half == "p"):
            raise unknown
        return 60 * (hour % 12 + (12 if half == "p" else 0)) + minute
    if 60 * hour + minute > MINUTES_A_DAY:
        raise unknown
    if 1 <= hour <= 12 and not found["hour"].startswith("0"):
        time = f"{hour}:{minute:02}"
        when = "midday or midnight" if hour == 12 else "morning or evening"
        raise ValueError(f"{text} could mean {when}; write {time} pm or {time} am")
    return (60 * hour + minute) % MINUTES_A_DAY


def time_text(minutes: int, *, am_pm: bool) -> str:
    hour, minute = divmod(minutes % MINUTES_A_DAY, 60)
    if not am_pm:
        return f"{hour:02}:{minute:02}"
    if minute == 0 and hour % 12 == 0:
        return "noon" if hour else "midnight"
    return f"{hour % 12 or 12}:{minute:02} {'pm' if hour >= 12 else 'am'}"


def is_24_hour(time: str) -> bool:
    """Is this `TimeOfDay` written without am or pm?"""
    return time[-1].isdigit()


def _tidied(value: object) -> str:
    minutes = minutes_of(value)
    in_words = re.search("[apn]|midday", str(value).lower())
    return time_text(minutes, am_pm=bool(in_words))


TimeOfDay = Annotated[str, BeforeValidator(_tidied)]
