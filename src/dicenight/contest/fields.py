"""A game's own classes on both engines: dataclasses in SimPy, and records in the kernel.

A record would silently round or drop what does not fit it. So in SimPy, where a fault has a file
and a line, the dataclasses refuse whatever the records would take differently.
"""

from collections.abc import Sequence
from dataclasses import fields, make_dataclass
from functools import cache
from inspect import get_annotations
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NoReturn, Union, get_args, get_origin, get_type_hints

import numpy as np

from dicenight.basics.errors import suggest
from dicenight.basics.values import Model
from dicenight.kernel.faults import why_unreadable


def check_fields(own: Any, base: Any) -> None:
    if not issubclass(own, base):
        raise TypeError(f"{own.__name__} must be derived from {base.__name__}")
    added = {name for cls in own.__mro__ if cls is not base for name in get_annotations(cls)}
    if taken := sorted(added & get_annotations(base).keys()):
        raise TypeError(f"{own.__name__}.{taken[0]} is the framework's; choose another name")
    if added - {field.name for field in fields(own)}:
        raise TypeError(f"{own.__name__} must be marked @dataclass")
    layout = _layout_of(own)
    if odd := [name for name in layout.names if layout[name].base.kind not in "biuf"]:
        raise TypeError(f"{own.__name__}.{odd[0]} must be a number, a truth, or a list of those")


def as_table_records(cls: type, items: Sequence[Any]) -> Any:
    """Like `as_records`, and a field that is a list becomes an array of its length."""
    layout = _layout_of(cls)
    return np.array([tuple(getattr(item, name) for name in layout.names) for item in items], layout)


@cache
def _layout_of(cls: type) -> Any:
    hints = get_type_hints(cls, include_extras=True)
    defaults = {field.name: np.asarray(getattr(cls(), field.name)) for field in fields(cls)}
    parts = [
        (name, default.dtype, default.shape)
        if default.shape
        else (name, (*get_args(hints[name])[1:], hints[name])[0])
        for name, default in defaults.items()
    ]
    return np.dtype(parts, align=True)


def guarded(cls: type) -> Any:
    """A new `Hand` or `State`, which takes only what its record would."""
    return _with_guards(cls)()


@cache
def _with_guards(cls: type) -> type:
    layout, casts = _layout_of(cls), {"b": bool, "f": float, "V": list}
    kinds = {name: casts.get(layout[name].kind, int) for name in layout.names}

    def assign(self: Any, name: str, value: Any) -> None:
        kind = kinds.get(name) or _refuse(cls, name)
        if kind is list:
            value = np.array(value, layout[name].base).reshape(layout[name].shape).tolist()
        elif type(value) is not kind and kind(value) != value:
            raise TypeError(f"`{name}` is declared as {kind.__name__}, and cannot hold {value!r}")
        vars(self)[name] = value

    members = {"__setattr__": assign, "__getattr__": lambda _, name: _refuse(cls, name)}
    return type(cls.__name__, (cls,), members)


def _refuse(cls: type, name: str) -> NoReturn:
    raise AttributeError(why_unreadable(name, [cls]))


class Choice(str):
    """The value of a `Literal`. A misspelt word would never equal it, so that is a fault."""

    among: tuple[str, ...]
    __hash__ = str.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) and not isinstance(other, Choice) and other not in self.among:
            raise ValueError(f"{other!r} is no choice of this field; {suggest(other, self.among)}")
        return str.__eq__(self, other) is True

    def __ne__(self, other: object) -> bool:
        return not self == other


def plain(model: Model) -> Any:
    """A dataclass of the fields and properties that are numbers, truths or choices of a word.

    None is 0, or no word.
    """
    twin, kinds = _twin_of(type(model))
    return twin(**{name: kind(getattr(model, name) or kind()) for name, kind in kinds.items()})


@cache
def _twin_of(model: type[Model]) -> tuple[type, dict[str, type]]:
    hints = get_type_hints(model)
    declared = {name: hints[name] for name in model.model_fields}
    for name in sorted(set(dir(model)) - set(dir(Model))):
        if isinstance(member := getattr(model, name, None), property):
            declared[name] = get_type_hints(member.fget).get("return")
    kinds, stored = {}, {}
    for name, hint in declared.items():
        kind = _without_none(hint)
        choices = get_args(kind)
        if get_origin(kind) is Literal:
            kind = type(choices[0]) if len(set(map(type, choices))) == 1 else None
        if kind in (bool, int, float):
            kinds[name] = stored[name] = kind
        elif kind is str and choices:
            kinds[name] = type("Choice", (Choice,), {"among": (*choices, "")})
            stored[name] = Annotated[str, f"U{max(map(len, choices))}"]
    members = {"__getattr__": lambda _, name: _refuse(model, name)}
    return make_dataclass(model.__name__, stored.items(), namespace=members, frozen=True), kinds


def _without_none(hint: Any) -> Any:
    if get_origin(hint) not in (Union, UnionType):
        return hint
    kind, *others = (kind for kind in get_args(hint) if kind is not NoneType)
    return hint if others else kind
