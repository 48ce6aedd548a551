"""How long one replication may be, whatever the game."""

from dicenight.core.clock import LONGEST_DAYS, LONGEST_SECONDS
from dicenight.core.errors import RefusalError

MOST_ROLLS = 50_000_000


def check_length(*, rolls: float, seconds: float) -> None:
    """Refuse a replication that, at its longest, would overflow the clock or never finish."""
    if seconds > LONGEST_SECONDS:
        raise RefusalError(
            "",
            f"at these speeds, timings and rules, play could last {seconds / 86_400:,.0f} days; "
            f"the limit is {LONGEST_DAYS}",
        )
    if rolls > MOST_ROLLS:
        raise RefusalError(
            "",
            f"at these speeds and rules, one replication could take {rolls:,.0f} rolls; "
            f"the limit is {MOST_ROLLS:,}",
        )
