"""What a key may hold by its model's JSON Schema, where its slider stops, and what it starts as."""

import math
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import count
from typing import Any

from pydantic import BaseModel

from dicenight.basics.values import read_whole, read_word
from dicenight.scenario.questions import Quantity, Unit
from dicenight.scenario.schema import BOUND_KEYWORDS, AsDeclared, Schema

_FINE = (1, 1.1, 1.2, 1.3, 1.4, 1.5, 1.6, 1.8, 2, 2.2, 2.5, 3, 3.5, 4, 5, 6, 7, 7.5, 8, 9)
_NUMBERS = [round(step * 10.0**power, 6) for power in range(-3, 9) for step in _FINE]
_MINUTES = (1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 45, 60, 90, 120, 180, 240)
_SECONDS = [*(each for each in _NUMBERS if each < 60), *(60 * each for each in _MINUTES)]
_PERCENT = (0, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 25, *range(30, 91, 10), 95, 99)
_AMOUNTS = [*range(11), 12, *range(15, 51, 5), *range(60, 101, 10)]
_MONEY_SIGNS = "$€£"
# A slider runs from the usual value divided by this to the usual value times this.
_SPAN = 4
_FEW, _NO_SMALL_COUNT = 30, 10_000
# A distribution's parameters, as multiples of the number that it takes the place of.
_AROUND = {"mean": 1, "mode": 1, "sd": 0.25, "low": 0.5, "high": 1.5, "from": 0.5, "to": 2}


class _OwnTitlesOnly(AsDeclared):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@dataclass(frozen=True)
class Shape:
    """`definitions` are those that the schema links to. It may be one form, or any of several."""

    schema: Schema
    definitions: Mapping[str, Schema] = field(default_factory=dict)
    # A distribution's parameters are durations, unless it stands for a plain number.
    without_seconds: bool = False
    # Words to choose from for keys of these names, at any depth, where the model takes any text.
    offers: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def having(self, **notes: Any) -> "Shape":
        return replace(self, schema=self.schema | notes)

    def within(self, schema: Any) -> "Shape":
        return replace(self, schema=schema if isinstance(schema, dict) else {})

    @property
    def default(self) -> Any:
        return self.schema.get("default")

    @cached_property
    def forms(self) -> list["Shape"]:
        found = [self.within(form) for form in self._flattened(self.schema)]
        if any(form.is_a("number") and not form.unit for form in found):
            return [replace(form, without_seconds=True) for form in found]
        return found

    def _flattened(self, schema: Schema) -> list[Schema]:
        if link := schema.get("$ref"):
            return self._flattened(self.definitions[link.rpartition("/")[2]])
        if not (forms := schema.get("anyOf") or schema.get("oneOf") or schema.get("allOf")):
            return [schema]
        shared = {key: schema[key] for key in (*BOUND_KEYWORDS.values(), "unit") if key in schema}
        return [shared | part for form in forms for part in self._flattened(form)]

    def is_a(self, *types: str) -> bool:
        return self.schema.get("type") in types

    def form(self, *types: str) -> "Shape | None":
        """The first of those types that is not a choice among fixed words."""
        return next((each for each in self.forms if each.is_a(*types) and not each.fixed), None)

    @property
    def fixed(self) -> list[Any]:
        return [self.schema["const"]] if "const" in self.schema else self.schema.get("enum", [])

    @cached_property
    def words(self) -> list[str]:
        """The choices that it lists or, for free text, those that it suggests."""
        words = [str(word) for form in self.forms for word in form.fixed]
        if self.form("string") and not self.number:
            words += self.schema.get("choices", ())
        return list(dict.fromkeys(words))

    @property
    def examples(self) -> list[Any]:
        return list(self.schema.get("examples", ()))

    @cached_property
    def number(self) -> "Shape | None":
        return self.form("number", "integer")

    @property
    def unit(self) -> Unit:
        unit: Unit = self.schema.get("unit", "")
        return "" if unit == "s" and self.without_seconds else unit

    @property
    def optional(self) -> bool:
        return self.form("null") is not None

    @cached_property
    def blocks(self) -> list["Shape"]:
        return [form for form in self.forms if form.is_a("object")]

    @cached_property
    def item(self) -> "Shape | None":
        """What its list holds, if it may be one."""
        if not (form := self.form("array")):
            return None
        item = self.within(form.schema.get("items") or form.schema.get("prefixItems", [{}])[0])
        lists = (each if isinstance(each, list) else [each] for each in self.examples)
        offered = [word for words in lists for word in words if isinstance(word, str)]
        return item.having(choices=self.schema.get("choices") or offered)

    # The rest is for one form that is a block.

    @cached_property
    def fields(self) -> dict[str, "Shape"]:
        """Without the key that tells it from the other blocks."""
        every = {key: self.within(part) for key, part in self.schema.get("properties", {}).items()}
        return {
            key: part.having(choices=self.offers[key]) if key in self.offers else part
            for key, part in every.items()
            if key not in self.tag
        }

    @cached_property
    def tag(self) -> dict[str, str]:
        properties = self.schema.get("properties", {})
        return {key: part["const"] for key, part in properties.items() if "const" in part}

    @property
    def entry(self) -> "Shape | None":
        """What its free keys hold, if it has any."""
        extra = self.schema.get("additionalProperties", "properties" not in self.schema)
        return None if extra is False else self.within(extra)

    def block_for(self, value: Mapping[str, Any]) -> "Shape | None":
        def fits(block: Shape) -> bool:
            return all(read_word(value.get(key)) == word for key, word in block.tag.items())

        def unlikeness(block: Shape) -> tuple[bool, int]:
            return not block.tag, -len(value.keys() & block.fields.keys())

        fitting = sorted(filter(fits, self.blocks), key=unlikeness)
        return next(iter(fitting or self.blocks), None)


@cache
def shape_of(model: type[BaseModel]) -> Shape:
    schema = model.model_json_schema(schema_generator=_OwnTitlesOnly)
    return Shape(schema, schema.get("$defs", {})).forms[0]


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
        low, high = (usual / _SPAN, usual * _SPAN) if usual else (0.1, 1800)
        return [0, *(number for number in _SECONDS if low <= number <= high)]
    if not usual and form.schema.get("minimum") == 0 and not form.without_seconds:
        return list(_AMOUNTS)
    usual = usual or 1
    near = [number for number in _NUMBERS if usual / _SPAN <= number <= usual * _SPAN]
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
    """A rough reading of a value, to place its slider. The model decides what it means."""
    text = str(value).strip(_MONEY_SIGNS + " ")
    with suppress(ValueError):
        is_count = shape.form("integer") and not text.endswith("%")
        return read_whole(text) if is_count else Quantity.read(text).plain
    return None


def start_of(shape: Shape, name: str = "New") -> Any:
    if shape.examples:
        return shape.examples[0]
    if shape.default not in (None, [], {}):
        return shape.default
    if shape.words:
        return shape.words[0]
    if shape.number:
        return start_of_number(shape)
    if shape.form("string"):
        return name
    if shape.blocks:
        return start_of_block(shape.blocks[0], name)
    return [start_of(shape.item, name)] if shape.item else True


def start_of_number(shape: Shape, near: float | None = None) -> str:
    assert shape.number
    usual = near or {"": 1, "s": 60, "%": 0.05}[shape.number.unit]
    if allows(shape.number, usual):
        return written(float(f"{usual:.3g}"), shape.number)
    return next(iter(stops_of(shape)), str(shape.number.schema.get("minimum", 1)))


def start_of_block(block: Shape, name: str = "New", near: float | None = None) -> dict[str, Any]:
    """What it needs, and what its model has examples of."""
    found: dict[str, Any] = dict(block.tag)
    for key, part in block.fields.items():
        if key in block.schema.get("required", ()) or (part.examples and not part.default):
            if key == "name":
                found[key] = name
            elif key in _AROUND and part.number and not part.examples:
                found[key] = start_of_number(part, (near or 1) * _AROUND[key])
            elif block.tag and part.item and part.item.number:
                found[key] = [start_of_number(part.item, (near or 1) * by) for by in (0.8, 1, 1.2)]
            else:
                found[key] = start_of(part, name)
    return found or _first_inner_block(block)


def _first_inner_block(block: Shape) -> dict[str, Any]:
    """So that switching on a block of blocks does something."""
    for key, part in block.fields.items():
        inner = part.blocks[0].fields.values() if part.blocks else ()
        if any(each.examples for each in inner):
            return {key: start_of_block(part.blocks[0])}
    return {}


def unused(name: str, taken: Collection[object], numbered: str = "{} {}") -> str:
    names = (numbered.format(name, number) if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)
