"""YAML as its author meant it.

Every scalar stays text, and the key that it belongs to decides what it means. So a player can be
called No or 007, and 1e5 can be a count.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import Any

import yaml

from dicenight.basics.errors import InputError, Problem
from dicenight.scenario.document import DEEPEST_NESTING, Block, Items, Place, read_unquoted, settled
from dicenight.scenario.text_files import log, some_of, split_at_fence

MOST_VALUES = 200_000

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HAS_A_KEY = re.compile(r"\s*(- )?[a-z_][\w.*-]*:(\s|$)")
_STANDARD_TAG = re.compile(r"!|tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|merge)")


def read_yaml(text: str, place: Place, problems: list[Problem], path: str = "") -> Any:
    """Faults that leave the rest readable go to `problems`; the others are raised.

    `path` is where the text belongs, if it is only a part of a scenario.
    """
    text = _unfenced(text, place)
    try:
        return settled(_Reader(text, place, problems).document(), path)
    except yaml.MarkedYAMLError as error:
        raise InputError(*problems, _syntax_problem(error, text, place)) from error
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(place.problem("holds characters that YAML does not allow")) from error


def events_of(text: str) -> Iterator[Any]:
    return iter(yaml.parse(text, Loader=_PARSER))


def _unfenced(text: str, place: Place) -> str:
    """A scenario from a chat or a web page comes with its Markdown fence, and some prose."""
    fenced, around = split_at_fence(text)
    for number, line in around:
        if _HAS_A_KEY.match(line):
            cause = "this key is outside the Markdown fence; move it inside, or delete the fence"
            raise InputError(Problem(cause, place.file, number))
    if prose := [number for number, line in around if not line.startswith("#")]:
        note = f"the lines outside the Markdown fence are passed over: {some_of(prose)}"
        log.warning("%s: %s", place.file, note)
    return fenced


def _at_line(place: Place, mark: Any) -> Place:
    return place if place.line is None else replace(place, line=mark.line + 1)


def _syntax_problem(error: yaml.MarkedYAMLError, text: str, place: Place) -> Problem:
    mark = error.problem_mark
    cause = f"this is not valid YAML: {error.problem}"
    if error.context_mark and mark and error.context_mark.line != mark.line:
        cause += f" ({error.context} that begins on line {error.context_mark.line + 1})"
    if mark and "\t" in "".join(text.split("\n")[mark.line : mark.line + 1]):
        cause += "; indent with spaces, not tabs"
    return _at_line(place, mark).problem(cause)


class _Reader:
    def __init__(self, text: str, place: Place, problems: list[Problem]) -> None:
        self._events = events_of(text)
        self._place = place
        self._problems = problems
        # Each anchor's value, how many values that holds, and how deeply they are nested.
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = 0
        self._deepest = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (value := self._value(event, 0)) is not None:
                if found is not None:
                    raise self._stop(event, "a second document begins here; a file holds one")
                found = value
        return found

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._stop(event, f"*{event.anchor} needs a finished &{event.anchor} above")
            value, size, height = self._anchors[event.anchor]
            self._count(event, size, depth + height)
            return value
        values_before, deepest_before, self._deepest = self._values, self._deepest, depth
        self._count(event, 1, depth)
        if event.tag and not _STANDARD_TAG.fullmatch(event.tag):
            raise self._stop(event, f"the tag {event.tag} is not allowed; quote it if it is text")
        if isinstance(event, yaml.ScalarEvent):
            value = read_unquoted(event.value) if event.implicit[0] else event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = self._items(event, depth)
        else:
            value = self._block(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = value, self._values - values_before, self._deepest - depth
        self._deepest = max(self._deepest, deepest_before)
        return value

    def _count(self, event: Any, values: int, depth: int) -> None:
        self._values += values
        self._deepest = max(self._deepest, depth)
        if depth > DEEPEST_NESTING:
            raise self._stop(event, f"is nested deeper than the limit of {DEEPEST_NESTING}")
        if self._values > MOST_VALUES:
            raise self._stop(
                event, f"with its aliases, this is over the limit of {MOST_VALUES:,} values"
            )

    def _children(self, depth: int) -> list[tuple[Any, Any]]:
        children = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append((event, self._value(event, depth + 1)))
        return children

    def _items(self, start: Any, depth: int) -> Items:
        children = self._children(depth)
        if start.flow_style:
            neighbours = list(pairwise(event for event, _ in children))
            # [1,2,3] is a list of three. In [1,500, 2,500] and [1,000], the comma is in doubt.
            spaced = any(not _touching(*pair) for pair in neighbours)
            for left, right in neighbours:
                if _splits_number(left, right) and (spaced or re.match(r"0\d", right.value)):
                    self._doubt_comma(left, right)
                    break
        return Items((value, self._where(event)) for event, value in children)

    def _block(self, start: Any, depth: int) -> Block:
        children = self._children(depth)
        merged: list[tuple[str, Any, Place]] = []
        own: dict[str, tuple[str, Any, Place]] = {}
        for at in range(0, len(children), 2):
            (event, key), (_, value) = children[at : at + 2]
            place = self._where(event)
            if start.flow_style and at and _splits_number(children[at - 1][0], event):
                self._doubt_comma(children[at - 1][0], event)
            elif not isinstance(key, str):
                self._problems.append(place.problem("a key must be a word or a name"))
            elif key == "<<":
                merged += self._to_merge(value, place)
            elif key in own:
                first = f" (first on line {own[key][2].line})" if place.line else ""
                self._problems.append(place.problem(f"this key is repeated{first}", key))
            else:
                own[key] = str(key), value, place
        return Block([*merged, *own.values()])

    def _to_merge(self, value: Any, place: Place) -> list[tuple[str, Any, Place]]:
        blocks = value if isinstance(value, Items) else [value]
        if all(isinstance(block, Block) for block in blocks):
            return [entry for block in reversed(blocks) for entry in block.entries()]
        self._problems.append(place.problem("only blocks of keys can be merged", "<<"))
        return []

    def _doubt_comma(self, left: Any, right: Any) -> None:
        one, other = left.value, right.value
        self._problems.append(
            self._where(left).problem(
                f"the comma in {one},{other} is ambiguous: between brackets, it separates values; "
                f"write {one}{other}, {one}.{other}, or put a space after it"
            )
        )

    def _where(self, event: Any) -> Place:
        return _at_line(self._place, event.start_mark)

    def _stop(self, event: Any, cause: str) -> InputError:
        return InputError(*self._problems, self._where(event).problem(cause))


def _touching(left: Any, right: Any) -> bool:
    end, start = left.end_mark, right.start_mark
    return (end.line, end.column + 1) == (start.line, start.column)


def _splits_number(left: Any, right: Any) -> bool:
    return (
        all(isinstance(event, yaml.ScalarEvent) and not event.style for event in (left, right))
        and _touching(left, right)
        and bool(re.fullmatch(r"[+-]?\d+,\d+ ?[a-z%]*", f"{left.value},{right.value}"))
    )
