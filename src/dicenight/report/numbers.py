"""Numbers as people read them: in a fitting unit, with no more digits than the interval earns."""

import math
from typing import NamedTuple

from dicenight.basics.values import with_currency
from dicenight.stats.differences import Judged
from dicenight.stats.estimates import Estimate

Interval = Estimate | Judged

UNDEFINED = "n/a"
_MOST_DECIMALS = 6
_MOST_DIGITS = 5
_CENTS = 2
_WIDE = 0.03


class Unit(NamedTuple):
    """`currency` is None for all but money, and empty for money of no named currency."""

    scale: float = 1
    symbol: str = ""
    currency: str | None = None

    @classmethod
    def of(cls, kind: str, typical: float | None) -> "Unit":
        if kind == "seconds":
            return cls(1 / 60, " min") if abs(typical or 0) >= 300 else cls(1, " s")
        return cls(100, "%") if kind == "chance" else cls()

    def of_difference(self, points: str = " pp") -> "Unit":
        """Two chances differ by percentage points, which are not percent."""
        return self._replace(symbol=points) if self.symbol == "%" else self

    def label(self, meaning: str) -> str:
        symbol = self.currency or self.symbol.strip()
        return f"{meaning} ({symbol})" if symbol else meaning

    def plain(self, value: float | None, digits: int = 3) -> str:
        if value is None:
            return UNDEFINED
        scaled = value * self.scale
        if self.currency is not None and abs(scaled) >= 10**-_CENTS:
            return self._priced(_fixed(scaled, _CENTS).removesuffix(".00"))
        text = _fixed(scaled, _decimals(scaled, digits))
        return self._priced(text.rstrip("0").rstrip(".") if "." in text else text) + self.symbol

    def rough(self, estimate: Interval, digits: int = 3) -> str:
        """The mean alone, to two digits where its margin is wide."""
        is_wide = margin_of(estimate) > _WIDE * abs(estimate["mean"] or 0)
        return self.plain(estimate["mean"], 2 if is_wide else digits)

    def with_margin(self, estimate: Interval, *, signed: bool = False) -> str:
        """A lopsided interval, as that of a rare event, is written out."""
        mean, low, high = estimate["mean"], estimate["low"], estimate["high"]
        if mean is None:
            return UNDEFINED
        sign = "+" if signed and mean > 0 else ""
        if low is None or high is None or math.isclose(low, high, rel_tol=1e-5, abs_tol=1e-12):
            return sign + self.plain(mean, 4)
        mean, low, high = mean * self.scale, low * self.scale, high * self.scale
        margin = max(high - mean, mean - low)
        decimals = self._decimals_earned(abs(mean), margin)
        middle = sign + self._priced(_fixed(mean, decimals))
        if margin > 1.2 * min(high - mean, mean - low):
            return f"{middle}{self.symbol} ({_fixed(low, decimals)}–{_fixed(high, decimals)})"
        return f"{middle} ± {_fixed(max(margin, 10**-decimals), decimals)}{self.symbol}"

    def _decimals_earned(self, size: float, margin: float) -> int:
        decimals = _decimals(margin / 2, 1)
        if size > margin:
            decimals = min(decimals, _decimals(size, _MOST_DIGITS))
        if self.currency is not None and decimals:
            decimals = _CENTS if size >= 1 else max(decimals, _CENTS)
        # An interval that is clear of 0 must not seem to reach it.
        seems_to_reach = size > margin and 0 < round(margin, decimals) >= round(size, decimals)
        return decimals + 1 if seems_to_reach else decimals

    def _priced(self, number: str) -> str:
        return with_currency(number, self.currency or "")


CHANCE = Unit.of("chance", None)


def margin_of(estimate: Interval) -> float:
    """The longer side of the interval; 0 if there is none."""
    mean, low, high = estimate["mean"], estimate["low"], estimate["high"]
    return 0 if mean is None or low is None or high is None else max(high - mean, mean - low)


def _decimals(size: float, digits: int) -> int:
    wanted = digits - 1 - math.floor(math.log10(abs(size))) if size else 0
    return max(0, min(_MOST_DECIMALS, wanted))


def _fixed(value: float, decimals: int) -> str:
    return f"{value:z,.{decimals}f}"


def percent(value: float | None) -> str:
    if value is None:
        return UNDEFINED
    return f"{value:+z,.{1 if abs(value) >= 0.1 else 2}f}%" if value else "0%"


def p_value(p: float | None) -> str:
    return UNDEFINED if p is None else "<0.001" if p < 0.001 else f"{p:.2g}"


def time_span(seconds: float) -> str:
    """Rounded up, for sentences that say "within"."""
    if seconds < 60:
        return f"{math.ceil(seconds * 10) / 10:g} s"
    if seconds < 1200:
        return "{} min {} s".format(*divmod(math.ceil(seconds), 60)).removesuffix(" 0 s")
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def clock_time(seconds: float) -> str:
    minutes, tenths = divmod(round(seconds * 10), 600)
    return f"{minutes // 60}:{minutes % 60:02}:{tenths / 10:04.1f}"


def exact_span(seconds: float) -> str:
    """A duration that somebody chose, such as "90 s" or "15 min"."""
    in_minutes = seconds >= 120 and seconds % 30 == 0
    return (Unit(1 / 60, " min") if in_minutes else Unit(1, " s")).plain(seconds, 4)


def about(count: float) -> str:
    """To two digits, such as "1.2 million"."""
    count = float(f"{count:.2g}")
    for size, name in ((1e9, "billion"), (1e6, "million")):
        if count >= size:
            return f"{Unit().plain(count / size)} {name}"
    return f"{count:,.0f}"
