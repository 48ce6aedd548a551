"""What a key may hold, read from the JSON Schema of its model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from typing import Any

from pydantic import BaseModel

from dicenight.basics.values import read_word
from dicenight.scenario.questions import Unit
from dicenight.scenario.schema import BOUND_KEYWORDS, AsDeclared, Schema


class _WithUnits(AsDeclared):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


@dataclass(frozen=True)
class Shape:
    """`definitions` are those that the schema links to. It may be one form, or any of several."""

    schema: Schema
    definitions: Mapping[str, Schema] = field(default_factory=dict)
    # A distribution's parameters are durations, unless it stands for a plain number.
    without_seconds: bool = False
    # By key, at any depth: the words to choose from where the model takes any text.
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
        return list(
            self.schema.get("enum") or ([self.schema["const"]] if "const" in self.schema else [])
        )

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
        offered = [
            word for each in self.examples for word in _listed(each) if isinstance(word, str)
        ]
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


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


@cache
def shape_of(model: type[BaseModel]) -> Shape:
    schema = model.model_json_schema(schema_generator=_WithUnits)
    return Shape(schema, schema.get("$defs", {})).forms[0]
