"""Simulated time, in whole units so that "the same instant" is exact."""

from typing import Any

# 2^9 * 3^2 * 5^5 * 7^2 * 11 * 13: everyday durations divide evenly by everyday speeds.
UNITS_PER_SECOND = 100_900_800_000
NEVER = 2**63 - 1

# A thirtieth of what 64 bits hold, which leaves room for an unlucky replication.
LONGEST_DAYS = 30
LONGEST_SECONDS = LONGEST_DAYS * 86_400


def to_units(seconds: float) -> int:
    return round(seconds * UNITS_PER_SECOND)


def to_seconds(units: Any) -> Any:
    """Convert one time or an array of them; both round alike."""
    return units / float(UNITS_PER_SECOND)
