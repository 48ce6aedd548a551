"""Simulated time, in whole units so that "the same instant" is exact."""

import math
from fractions import Fraction
from functools import lru_cache
from typing import Any

from dicenight.basics.limits import UNITS_PER_SECOND as UNITS_PER_SECOND

NEVER = 2**63 - 1
# Rounding a second to this changes it by less than 1 part in 100,000.
_COARSEST_STEP = 2_000_000


def to_units(seconds: float) -> int:
    return round(seconds * UNITS_PER_SECOND)


def to_seconds(units: Any) -> Any:
    """Convert one time or an array of them; both round alike."""
    return units / float(UNITS_PER_SECOND)


@lru_cache(maxsize=64)
def units_of_a_second(durations: frozenset[float], speeds: frozenset[float]) -> int:
    """A second, stretched by a hair if only then the speeds divide the durations evenly."""
    written = math.lcm(*(_as_written(seconds).denominator for seconds in durations))
    numerators = sorted({_as_written(speed).numerator for speed in speeds})
    if UNITS_PER_SECOND % (written * math.lcm(*numerators)) == 0:
        return UNITS_PER_SECOND
    common = 1
    for numerator in numerators:
        if written * math.lcm(common, numerator) <= _COARSEST_STEP:
            common = math.lcm(common, numerator)
    step = written * common
    return round(UNITS_PER_SECOND / step) * step if common > 1 else UNITS_PER_SECOND


def _as_written(number: float) -> Fraction:
    return Fraction(number).limit_denominator(10**7)
