"""Writes a part of a scenario as people would: what is short on one line, and with few quotes."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

import yaml

from dicenight.scenario.document import NAME_OR_NOTHING, NOTHING

_LONGEST_ON_ONE_LINE, _LONGEST_ITEM = 72, 96
LINE_BREAK = re.compile("[\n\x85\u2028\u2029]")


def write_yaml(keys: Mapping[str, Any]) -> str:
    return "\n".join(entry_text(key, value, 0, 0) for key, value in as_data(keys).items())


def as_data(value: Any) -> Any:
    """A copy that shares nothing, with every scalar as the text that the reader would give."""
    if isinstance(value, Mapping):
        return {str(key): as_data(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(part) for part in value]
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return None if value is None else str(value)


class _Writer(yaml.SafeDumper):
    """Leaves No, 007 and 1e5 unquoted, since the scenario's reader takes every scalar as text."""

    yaml_implicit_resolvers: ClassVar[Any] = {}  # type: ignore[misc]

    def choose_scalar_style(self) -> str:
        event: Any = self.event
        return '"' if LINE_BREAK.search(event.value) else super().choose_scalar_style()


_Writer.add_implicit_resolver(
    "tag:yaml.org,2002:null", re.compile(f"({'|'.join(NOTHING + NAME_OR_NOTHING)})$"), None
)


def inline(value: Any, *, in_brackets: bool = True) -> str:
    flow = in_brackets or isinstance(value, dict | list)
    options: dict[str, Any] = {"width": float("inf"), "allow_unicode": True, "sort_keys": False}
    written: str = yaml.dump([value], Dumper=_Writer, default_flow_style=flow, **options)
    return written[1:-2] if flow else written[2:-1]


def laid_out(value: Any, indent: int, depth: int) -> str:
    """What follows a key's colon. As people write it, what is short goes on the same line."""
    line = inline(value, in_brackets=False)
    if not (value and isinstance(value, dict | list)):
        return " " + line
    parts = value.values() if isinstance(value, dict) else value
    is_short = len(line) <= _LONGEST_ON_ONE_LINE and not any(isinstance(x, dict) for x in parts)
    is_list = isinstance(value, list)
    if (is_short and (depth or is_list)) or (is_list and depth and isinstance(value[0], str)):
        return " " + line
    entries = value.items() if isinstance(value, dict) else ((None, part) for part in value)
    margin = "\n" + " " * (indent + 2)
    return "".join(margin + entry_text(key, part, indent + 2, depth + 1) for key, part in entries)


def entry_text(key: str | None, value: Any, indent: int, depth: int) -> str:
    """An item of a list if it has no key."""
    if key is None:
        line = inline(value, in_brackets=False)
        is_long = isinstance(value, dict) and len(line) > _LONGEST_ITEM
        return "- " + (laid_out(value, indent, depth).lstrip() if is_long else line)
    return inline(key, in_brackets=False) + ":" + laid_out(value, indent, depth)
