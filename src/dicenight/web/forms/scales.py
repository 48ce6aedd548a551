"""Where a slider stops. A key's bounds are too wide to slide along, so its default guides."""

import math
from contextlib import suppress
from typing import Any

from dicenight.basics.values import read_whole
from dicenight.scenario.questions import Quantity
from dicenight.web.forms.shapes import Shape

_FINE = (1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5, 4, 5, 6, 7, 7.5, 8, 9)
_NUMBERS = [round(step * 10.0**power, 6) for power in range(-3, 9) for step in _FINE]
_MINUTES = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 45, 60, 90, 120, 180, 240)
_SECONDS = [*(each for each in _NUMBERS if each < 60), *(60 * each for each in _MINUTES)]
_PERCENT = (0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, *range(30, 91, 10), 95, 99)
_AMOUNTS = [*range(11), 12, *range(15, 51, 5), *range(60, 101, 10)]
_MONEY_SIGNS = "$€£"
_REACH = 4
_FEW, _NO_SMALL_COUNT = 30, 10_000


def stops_of(shape: Shape, value: Any = None) -> dict[str, float]:
    """Each as it is written, with its number. They keep the per cent or money sign of `value`."""
    if not (form := shape.number):
        return {}
    like = str(shape.default if value is None else value)
    if like.endswith("%") or (not form.unit and form.schema.get("maximum", 1) < 1):
        form = form.having(unit="%")
    guides = (number_in(each, shape) for each in (shape.default, *shape.examples))
    usual = next(filter(None, guides), 0)
    numbers = [number for number in _candidates(form, abs(usual)) if allows(form, number)]
    if usual and allows(form, usual) and form.unit != "%":
        numbers = sorted({*numbers, usual})
    sign = like[:1] if like.startswith(tuple(_MONEY_SIGNS)) else ""
    return {sign + written(each, form): each for each in numbers} if len(numbers) > 1 else {}


def _candidates(form: Shape, usual: float) -> list[float]:
    if form.unit == "%":
        return [percent / 100 for percent in _PERCENT]
    whole = form.is_a("integer")
    if whole and not usual and form.schema.get("maximum", math.inf) > _NO_SMALL_COUNT:
        return []
    if whole and usual > _FEW and math.log2(usual).is_integer():
        return [usual * 2.0**power for power in range(-3, 4)]
    if whole and usual <= _FEW:
        return list(range(-_FEW if allows(form, -1) else 0, int(max(12, 2 * usual or _FEW)) + 1))
    if form.unit == "s":
        low, high = (usual / _REACH, usual * _REACH) if usual else (0.1, 1800)
        return [0, *(number for number in _SECONDS if low <= number <= high)]
    if not usual and form.schema.get("minimum") == 0 and not form.without_seconds:
        return list(_AMOUNTS)
    usual = usual or 1
    near = [number for number in _NUMBERS if usual / _REACH <= number <= usual * _REACH]
    return [number for number in near if number == int(number) or not whole]


def allows(form: Shape, number: float) -> bool:
    bounds = form.schema
    return bool(
        bounds.get("minimum", -math.inf) <= number <= bounds.get("maximum", math.inf)
        and bounds.get("exclusiveMinimum", -math.inf) < number
        and number < bounds.get("exclusiveMaximum", math.inf)
    )


def written(number: float, form: Shape) -> str:
    if form.unit == "%":
        return f"{number * 100:.10g}%"
    if form.unit == "s":
        return f"{number / 60:.10g} min" if number >= 60 and not number % 30 else f"{number:.10g}s"
    return f"{number:.12g}"


def number_in(value: Any, shape: Shape) -> float | None:
    """Only to place a slider: the model has the last word on what a value means."""
    text = str(value).strip(_MONEY_SIGNS + " ")
    with suppress(ValueError):
        is_count = shape.form("integer") and not text.endswith("%")
        return read_whole(text) if is_count else Quantity.read(text).plain
    return None
