"""A scenario as it was written: blocks and lists that remember where each value came from."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError

from dicenight.basics.errors import InputError, Problem, RefusalError, UnreadableError, suggest
from dicenight.basics.values import Model, UnknownKey, shown

DEEPEST_NESTING = 30

Steps = Sequence[str | int]


@dataclass(frozen=True)
class Place:
    """`folder` is what the file names written at this place are relative to.

    What is written at a place with no folder can name no file, only bundled scenarios.
    """

    file: str
    line: int | None = None
    folder: Path | None = None

    def file_named(self, name: str) -> Path:
        """The one way from a name in a scenario to a path. Raises LookupError if there is none."""
        if self.folder is None:
            raise LookupError("no file can be named here")
        return self.folder / name

    def problem(self, cause: str, key: str = "", *, unreadable: bool = False) -> Problem:
        return Problem(cause, self.file, self.line, key, unreadable)


class Block(dict[str, Any]):
    """Blocks are shared between scenarios, so once one is read, it is changed only by copying."""

    def __init__(self, entries: Iterable[tuple[str, Any, Place]] = ()) -> None:
        super().__init__()
        self.places: dict[str, Place] = {}
        for key, value, place in entries:
            self[key], self.places[key] = value, place

    def entries(self) -> list[tuple[str, Any, Place]]:
        return [(key, value, self.places[key]) for key, value in self.items()]

    def with_value(self, key: str, value: Any, place: Place) -> "Block":
        return Block([*self.entries(), (key, value, place)])

    def without(self, *keys: str) -> "Block":
        return Block(entry for entry in self.entries() if entry[0] not in keys)


class Items(list[Any]):
    def __init__(self, entries: Iterable[tuple[Any, Place]] = ()) -> None:
        super().__init__()
        self.places: list[Place] = []
        for value, place in entries:
            self.append(value)
            self.places.append(place)

    def entries(self) -> list[tuple[Any, Place]]:
        return list(zip(self, self.places, strict=True))


def placed(value: Any, place: Place, depth: int = 0) -> Any:
    """Python data as a document, all of it from one place."""
    if depth > DEEPEST_NESTING:
        raise InputError(place.problem(f"is nested more than {DEEPEST_NESTING} deep"))
    if isinstance(value, Block | Items):
        return value
    if isinstance(value, Model):
        value = dumped(value)
    if hasattr(value, "notna") and hasattr(value, "columns"):  # a DataFrame, as its records
        if not value.columns.is_unique:
            raise InputError(place.problem("a DataFrame has two columns of one name; keep one"))
        named = value.index.name not in (None, *value.columns)
        value = value.reset_index(drop=not named).astype(object)
        value = value.where(value.notna(), None).to_dict("records")
    elif hasattr(value, "to_pylist"):  # Arrow
        value = value.to_pylist()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, Mapping):
        return Block(
            (str(key), placed(inner, place, depth + 1), place) for key, inner in value.items()
        )
    if isinstance(value, list | tuple | range):
        return Items((placed(item, place, depth + 1), place) for item in value)
    return str(value) if isinstance(value, PathLike) else value


def dumped(model: Model) -> dict[str, Any]:
    return model.model_dump(mode="json", by_alias=True, exclude_none=True, serialize_as_any=True)


def plain(value: Any) -> Any:
    """A part of a document as JSON data, with text that is plainly a number made one."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list):
        return [plain(item) for item in value]
    if isinstance(value, str) and re.fullmatch(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]*[1-9])?", value):
        number = float(value) if "." in value else int(value)
        return number if str(number) == value else value
    return value


def locate(document: Any, steps: Steps, place: Place) -> tuple[Place, str]:
    """The nearest place to what `steps` lead to, and its dotted path as a user would write it."""
    names: list[str] = []
    for step in steps:
        name = str(step)
        if isinstance(document, Block) and name in document:
            document, place = document[name], document.places[name]
        elif isinstance(document, Items) and name.isdecimal() and int(name) < len(document):
            document, place = document[int(name)], document.places[int(name)]
            if names == ["players"] and isinstance(document, dict):
                name = document["name"] if isinstance(document.get("name"), str) else name
        else:
            document = None
        names.append(name[:100])
    return place, ".".join(names)


# YAML's spellings of nothing. Two of them are also names that people have.

NOTHING = ("", "~", "null")
NAME_OR_NOTHING = ("Null", "NULL")

_GIVE_A_NAME = ("name", "group", "title", "strategy")
_REFER_TO_A_NAME = ("focus", "player", "variant")


class Unquoted(str):
    """One of `NAME_OR_NOTHING`, until its key is known."""


def read_unquoted(text: str) -> str | None:
    if text in NAME_OR_NOTHING:
        return Unquoted(text)
    return None if text in NOTHING else text


def settled(value: Any, path: str, *, in_list: bool = False) -> Any:
    """`value` with each `Unquoted` in it made a name or nothing, by the key that it is under."""
    if isinstance(value, Block):
        return Block((key, settled(part, key), place) for key, part, place in value.entries())
    if isinstance(value, Items):
        return Items((settled(part, path, in_list=True), at) for part, at in value.entries())
    if not isinstance(value, Unquoted):
        return value
    key = path.rpartition(".")[2]
    is_name = key in (*_GIVE_A_NAME, *_REFER_TO_A_NAME) or (key == "players" and in_list)
    return str(value) if is_name else None


def without_references_to_nobody(document: Block) -> Block:
    """`focus: NULL` and its like mean nothing, unless the scenario gives somebody that name."""
    nobody = [name for name in NAME_OR_NOTHING if name not in _names_given(document)]

    def cleared(block: Block) -> Block:
        return block.without(*(key for key in _REFER_TO_A_NAME if block.get(key) in nobody))

    return cleared(
        Block(
            (key, cleared(value) if isinstance(value, Block) and key != "rules" else value, place)
            for key, value, place in document.entries()
        )
    )


def _names_given(value: Any, path: str = "") -> Iterator[Any]:
    key = path.rpartition(".")[2]
    if isinstance(value, dict):
        yield from value if key == "variants" else ()
        for inner, part in value.items():
            yield from _names_given(part, inner)
    elif isinstance(value, list):
        for part in value:
            yield from _names_given(part, path)
    elif key in ("name", "group", "players"):
        yield value


# Checks a document against models, and words what is wrong with its place and its cause.

AnyModel = TypeVar("AnyModel", bound=Model)

_EXPECTED = {
    "bool_parsing": "yes or no",
    "bool_type": "yes or no",
    "dict_type": "a block of keys",
    "model_type": "a block of keys",
    "list_type": "a list",
    "tuple_type": "a list",
    "string_type": "a word",
}
_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}


class Checker:
    """Gathers all the problems of one document, so that they are reported together."""

    def __init__(self, document: Block, place: Place, problems: list[Problem]) -> None:
        self.document = document
        self.place = place
        self.problems = problems

    def refuse(self, steps: Steps, cause: str, *, unreadable: bool = False) -> None:
        place, key = locate(self.document, steps, self.place)
        self.problems.append(place.problem(cause, key, unreadable=unreadable))

    def add(self, refusal: RefusalError, within: Steps = ()) -> None:
        steps = [*within, *filter(None, refusal.key.split("."))]
        self.refuse(steps, refusal.cause, unreadable=isinstance(refusal, UnreadableError))

    def validate(
        self, model: type[AnyModel], data: Any, within: Steps = (), context: object = None
    ) -> AnyModel | None:
        try:
            return model.model_validate(data, context=context)
        except ValidationError as invalid:
            errors = invalid.errors(include_url=False)
        for error in errors:
            steps = [step for step in error["loc"] if not re.fullmatch(r"<\w+>|\[key]", str(step))]
            reason = error.get("ctx", {}).get("error")
            if isinstance(unknown := error["input"], UnknownKey):
                cause = unknown_key(str(steps[-1]), unknown.choices)
                self.refuse([*within, *steps], cause, unreadable=True)
            elif isinstance(reason, RefusalError):
                self.add(reason, [*within, *steps])
            elif not (error["type"] == "too_short" and _has_bad_item(error, errors)):
                unreadable = error["type"] in ("literal_error", *_EXPECTED)
                self.refuse([*within, *steps], str(reason or _cause(error)), unreadable=unreadable)
        return None

    def failure(self) -> InputError:
        return InputError(*sorted(self.problems, key=lambda found: (found.file, found.line or 0)))


def _has_bad_item(error: Mapping[str, Any], errors: list[Any]) -> bool:
    """pydantic calls a list too short when its items are invalid."""
    depth = len(error["loc"])
    return any(other["loc"][:depth] == error["loc"] != other["loc"] for other in errors)


def unknown_key(key: str, choices: tuple[str, ...]) -> str:
    hint = "put a space after the colon" if ":" in key else suggest(key, choices)
    return f"unknown key; {hint}"


def _cause(error: Mapping[str, Any]) -> str:
    kind, value, context = error["type"], error["input"], error.get("ctx", {})
    if kind == "missing":
        return "is missing"
    if kind == "literal_error":
        choices = re.findall("'(.*?)'", context["expected"]) or re.findall(
            r"\d+", context["expected"]
        )
        return f"{shown(value)} is not allowed; {suggest(value, choices)}"
    if kind in _EXPECTED:
        return f"expected {_EXPECTED[kind]}, not {shown(value)}"
    if kind == "too_short":
        return f"needs at least {context['min_length']}"
    if kind == "too_long":
        return f"has too many entries; the limit is {context['max_length']:,}"
    for bound, words in _BOUNDS.items():
        if bound in context:
            return (
                f"must be {words} {context[bound]:,}".removesuffix(".0") + f", not {shown(value)}"
            )
    return str(error["msg"])
