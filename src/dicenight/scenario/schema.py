"""The JSON Schema of a scenario, for editors."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema

from dicenight.basics.values import OFF
from dicenight.games.registry import Registry
from dicenight.scenario.conditions import MOST_PLAYERS, Conditions
from dicenight.scenario.questions import Questions
from dicenight.timing.distributions import OWN_NAMES, FromScipy

Schema = dict[str, Any]

TEXT = {"type": "string"}
# Every scalar is text to the reader, so a name may look like a number or a truth value.
SCALAR = {"type": ["string", "number", "boolean"]}
NOTHING = {"type": "null"}

_NUMBER_AS_TEXT = {"type": "string", "pattern": r"^\s*[-+$€£]?\s*[-+]?[0-9.]"}
# The words that pydantic reads as a `bool`.
TRUE_WORDS, _FALSE_WORDS = ("yes", "on", "true", *"yt1"), ("no", "off", "false", *"nf0")
BOUND_KEYWORDS = {
    "ge": "minimum",
    "gt": "exclusiveMinimum",
    "le": "maximum",
    "lt": "exclusiveMaximum",
}


def either(*forms: Schema) -> Schema:
    return {"anyOf": list(forms)}


def any_spelling(words: Iterable[object]) -> Schema:
    def letter(character: str) -> str:
        if character.isalpha():
            return f"[{character}{character.upper()}]"
        return (
            r"[\s_-]+" if character == "_" else re.sub(r"([.+*?^$|()[\]{}\\])", r"\\\1", character)
        )

    spelt = ("".join(map(letter, str(word))) for word in words)
    return {"type": "string", "pattern": rf"^\s*({'|'.join(spelt)})\s*$"}


class AsDeclared(GenerateJsonSchema):
    """What a model holds once it is read, with the `unit` and `switch` that its types declare."""

    def generate_inner(self, schema: Any) -> Any:
        # pydantic leaves a bound under its own name when a reader comes before it.
        found = super().generate_inner(schema)
        return {BOUND_KEYWORDS.get(key, key): value for key, value in found.items()}

    def handle_invalid_for_json_schema(self, schema: Any, error_info: str) -> Any:
        return {}


class AsWritten(AsDeclared):
    """Allows what the readers allow, such as `2 min` for a number or 007 for a name."""

    def generate_inner(self, schema: Any) -> Any:
        found = super().generate_inner(schema)
        found.pop("unit", None)
        spellings = found.pop("switch", ())
        return either(found, *_switch_forms(spellings)) if spellings else found

    def int_schema(self, schema: Any) -> Any:
        return either(super().int_schema(schema), _NUMBER_AS_TEXT)

    def float_schema(self, schema: Any) -> Any:
        return either(super().float_schema(schema), _NUMBER_AS_TEXT)

    def bool_schema(self, schema: Any) -> Any:
        zero_or_one = {"type": "integer", "minimum": 0, "maximum": 1}
        return either({"type": "boolean"}, zero_or_one, any_spelling(TRUE_WORDS + _FALSE_WORDS))

    def str_schema(self, schema: Any) -> Any:
        return dict(SCALAR)

    def literal_schema(self, schema: Any) -> Any:
        return either(super().literal_schema(schema), any_spelling(schema["expected"]))

    def union_schema(self, schema: Any) -> Any:
        """Beside a number, text must not let in the numbers that are out of bounds."""
        found = super().union_schema(schema)
        if _NUMBER_AS_TEXT not in found.get("anyOf", ()):
            return found
        return either(*(TEXT if form == SCALAR else form for form in found["anyOf"]))

    def tagged_union_schema(self, schema: Any) -> Any:
        return either(*map(self.generate_inner, schema["choices"].values()))

    def function_before_schema(self, schema: Any) -> Any:
        found = super().function_before_schema(schema)
        if "json_schema_input_schema" in schema:
            inner = self.generate_inner(schema["schema"])
            found |= {key: inner[key] for key in ("minItems", "maxItems") if key in inner}
        return found

    def model_schema(self, schema: Any) -> Any:
        found, model = super().model_schema(schema), schema["cls"]
        properties = found.get("properties", {})
        if "dist" in properties:
            found["required"] = sorted({"dist", *found.get("required", ())})
        if model is FromScipy:
            properties["dist"] = TEXT | {"not": any_spelling(OWN_NAMES)}
        return found


def _switch_forms(spellings: Sequence[str | bool | None]) -> list[Schema]:
    words = [each for each in spellings if isinstance(each, str)]
    others = [{"const": each} for each in spellings if not isinstance(each, str)]
    return [*others, any_spelling(words)] if words else others


_LINK = "#/$defs/"


def scenario_schema(registry: Registry, blocks: Mapping[str, Any] | None = None) -> Schema:
    """`blocks` holds the type of each job's block, by its key."""
    games = {name: registry.find(name) for name in registry.names()}
    links, definitions = _schemas_of(
        {("own", model): model for model in (Questions, Conditions)}
        | {("block", key): block for key, block in (blocks or {}).items()}
        | {("rules", name): game.rules for name, game in games.items()}
        | {("options", name): game.options for name, game in games.items() if game.options}
    )
    # A phase takes the keys that it leaves out from the usual timing.
    definitions["Timing"] = _in_part(definitions["Timing"], definitions)
    keys = definitions.pop("Questions")["properties"] | definitions.pop("Conditions")["properties"]
    keys |= {key: either(links["block", key], *_switch_forms(OFF)) for key in blocks or ()}
    keys |= {
        "game": either({"enum": list(games)}, TEXT),
        "extends": either(TEXT, {"type": "array", "items": TEXT}),
        "players": _players(keys["players"]),
    }
    # A key at the top that has no value counts as left out.
    keys = {key: either(form, NOTHING) | _notes(form) for key, form in keys.items()}
    of_games = {
        name: _of_game(links["rules", name], links.get(("options", name))) for name in games
    }
    whole = {"properties": keys, "allOf": _by_game(of_games)}
    schema = {
        "$schema": AsWritten.schema_dialect,
        "title": "A dicenight scenario",
        "type": "object",
        **_in_part(whole, definitions),
        "patternProperties": {"^x-": {}},
        "additionalProperties": False,
        "if": {"required": ["extends"]},
        "else": whole | {"required": ["game"]},
    }
    # pydantic also defines the classes that a value is only read into.
    linked = re.findall(f'"{re.escape(_LINK)}(.*?)"', json.dumps([schema, definitions]))
    return schema | {"$defs": {name: definitions[name] for name in sorted(linked)}}


def _schemas_of(types: Mapping[Any, Any]) -> tuple[dict[Any, Schema], dict[str, Schema]]:
    links, found = TypeAdapter.json_schemas(
        [(key, "validation", TypeAdapter(kind)) for key, kind in types.items()],
        schema_generator=AsWritten,
    )
    return {key: link for (key, _), link in links.items()}, found["$defs"]


def _notes(form: Schema) -> Schema:
    return {key: form[key] for key in ("description", "default") if key in form}


def _players(entries: Schema) -> Schema:
    return either(
        {"type": "integer", "minimum": 1, "maximum": MOST_PLAYERS},
        {"type": "array", "items": either(entries["items"], SCALAR), "maxItems": MOST_PLAYERS},
        TEXT,
        {"type": "object", "properties": {"roster": TEXT}, "required": ["roster"]},
    )


def _of_game(rules: Schema, options: Schema | None) -> Schema:
    own = either(options or {"type": "object", "maxProperties": 0}, NOTHING)
    players = {"items": {"properties": {"options": own}}}
    return {"properties": {"rules": either(rules, NOTHING), "players": players}}


def _by_game(of_games: Mapping[str, Schema]) -> list[Schema]:
    """A game that is inherited may be any."""
    named = [
        {"if": {"properties": {"game": any_spelling([name])}, "required": ["game"]}, "then": then}
        for name, then in of_games.items()
    ]
    return [*named, {"if": {"required": ["game"]}, "else": either(*of_games.values())}]


def _in_part(node: Any, definitions: dict[str, Schema], within: tuple[str, ...] = ()) -> Any:
    """`node` for a scenario that extends another, from which a block may take keys that it needs.

    Lists and distributions that name their `dist` replace the inherited ones, so they stay whole.
    """
    if isinstance(node, list):
        return [_in_part(part, definitions, within) for part in node]
    if not isinstance(node, dict):
        return node
    found = {
        key: part if key in ("items", "if") else _in_part(part, definitions, within)
        for key, part in node.items()
    }
    name = str(node.get("$ref", "")).removeprefix(_LINK)
    if name in definitions and name not in within:
        eased = _in_part(definitions[name], definitions, (*within, name))
        if "dist" in (required := eased.pop("required", ())):
            eased["dependentRequired"] = {"dist": required}
        if eased != definitions[name]:
            definitions[f"{name}InPart"] = eased
            found["$ref"] = f"{_LINK}{name}InPart"
    return found
