"""Makes a scenario's YAML say something else, by replacing only the stretches that differ.

The parser's events carry their places in the text, so comments, anchors and layout stay.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import yaml

from dicenight.basics.errors import InputError, Problem
from dicenight.scenario.document import DEEPEST_NESTING, Block, Place
from dicenight.scenario.text_files import InputFile, split_at_fence
from dicenight.scenario.yaml_reader import events_of, read_yaml
from dicenight.scenario.yaml_writer import LINE_BREAK, as_data, entry_text, inline, laid_out

LONGEST_TEXT = 300_000
# The place of the page's text. With no folder, nothing written there can name a file.
PAGE = Place("YAML", 1)
DOES_NOT_FIT = Problem("this control does not fit the YAML as it stands; make the change there")

_BLANKS = re.compile(r"(?:\s|#.*)*")
_ANCHOR_AND_TAG = re.compile(r"(?:[&!]\S*|\s|#.*)*")

# A stretch of the text, and what takes its place.
Splice = tuple[int, int, str]


def checked_text(text: str) -> str:
    """The text as the command line would read it from a file, if it is within the limit."""
    if len(text) > LONGEST_TEXT:
        raise InputError(PAGE.problem(f"is over the limit of {LONGEST_TEXT:,} characters"))
    return InputFile(PAGE.file, text.encode(errors="replace")).text()


def data_in(text: str) -> dict[str, Any]:
    problems: list[Problem] = []
    document = read_yaml(checked_text(text), PAGE, problems)
    if problems or not isinstance(document, Block):
        raise InputError(*problems or [PAGE.problem("expected keys and values")])
    return dict(as_data(document))


def rewritten(text: str, data: Mapping[str, Any]) -> str:
    """A change under an anchor also reaches its aliases, which the next pass puts right."""
    wanted, present = as_data(data), data_in(text)
    text = split_at_fence(checked_text(text))[0]
    for _ in range(DEEPEST_NESTING):
        if present == wanted:
            return text
        text = _Text(text).saying(present, wanted)
        try:
            present = data_in(text)
        except InputError as error:
            raise InputError(DOES_NOT_FIT, *error.problems) from error
    raise InputError(DOES_NOT_FIT)


def on_one_line(value: Any) -> str:
    """A value as a box on the page shows it, where a scalar needs no quotes."""
    data = as_data(value)
    return inline(data) if isinstance(data, dict | list) else data or ""


@dataclass
class _Node:
    """The value itself begins at `body`, after any anchor or tag."""

    event: Any
    start: int
    body: int
    end: int
    entries: list["_Entry"] = field(default_factory=list)

    @property
    def is_block(self) -> bool:
        return bool(self.entries) and not self.event.flow_style


@dataclass
class _Entry:
    """A key with its value, or an item of a list. `start` is at the key or the dash."""

    start: int
    key: _Node | None
    value: _Node


class _Text:
    def __init__(self, text: str) -> None:
        # So that every line, the first and the last too, lies between two line breaks.
        self._text = "\n" + text.removesuffix("\n") + "\n"
        self._lines = [0, *(found.end() for found in LINE_BREAK.finditer(self._text))]
        self._events = events_of(self._text)
        self._anchors: dict[str | None, _Node] = {}
        self._aliases: list[tuple[_Node, _Node]] = []
        roots = [self._node(event) for event in self._events if isinstance(event, yaml.NodeEvent)]
        self._root = next(root for root in roots if isinstance(root.event, yaml.MappingStartEvent))

    def saying(self, old: Any, new: Any) -> str:
        splices = list(self._changes(self._root, None, old, new, 0))
        # An alias whose anchor is about to go is emptied first, and the next pass fills it in.
        orphans = [
            (alias.start, alias.end, "{}")
            for alias, anchored in self._aliases
            if any(start <= anchored.start < end for start, end, _ in splices)
        ]
        parts, done = [], 0
        for start, end, written in sorted(orphans or splices, key=lambda splice: splice[:2]):
            parts += [self._text[done:start], written]
            done = end
        return "".join([*parts, self._text[done:]]).removeprefix("\n")

    def _node(self, event: Any) -> _Node:
        start, end = self._index(event.start_mark), self._index(event.end_mark)
        node = _Node(event, start, start, end)
        if isinstance(event, yaml.AliasEvent):
            self._aliases.append((node, self._anchors[event.anchor]))
            return node
        if isinstance(event, yaml.ScalarEvent):
            node.end = start + len(self._text[start:end].rstrip())
        else:
            self._read_entries(node)
        if event.anchor or event.tag:
            node.body = min(self._after(_ANCHOR_AND_TAG, start), node.end)
            self._anchors[event.anchor] = node
        return node

    def _read_entries(self, node: _Node) -> None:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            child = self._node(event)
            if isinstance(node.event, yaml.MappingStartEvent):
                entry = _Entry(child.start, child, self._node(next(self._events)))
            elif node.event.flow_style:
                entry = _Entry(child.start, None, child)
            else:
                after = node.entries[-1].value.end if node.entries else node.start
                entry = _Entry(self._after(_ANCHOR_AND_TAG, after), None, child)
            node.entries.append(entry)
        node.end = node.entries[-1].value.end if node.is_block else self._index(event.end_mark)

    def _changes(
        self, node: _Node, parent: _Node | None, old: Any, new: Any, depth: int
    ) -> Iterator[Splice]:
        if old == new:
            return
        fates, added = _fates(node, old, new)
        if not fates:
            yield from self._replaced(node, parent, new, depth)
            return
        for at, entry in enumerate(node.entries):
            if at not in fates:
                yield self._removed(node, at, is_before_kept=at < max(fates))
                continue
            key, before, after = fates[at]
            if entry.key and key != entry.key.event.value:
                yield entry.key.body, entry.key.end, inline(key, in_brackets=not node.is_block)
            yield from self._changes(entry.value, node, before, after, depth + 1)
        for at, key, value in added:
            yield self._inserted(node, at, key, value, depth)

    def _replaced(
        self, node: _Node, parent: _Node | None, new: Any, depth: int
    ) -> Iterator[Splice]:
        in_brackets = bool(parent and not parent.is_block)
        key = next(each.key for each in parent.entries if each.value is node) if parent else None
        written = laid_out(new, self._column(key.start), depth - 1) if key else ""
        if key and not in_brackets and (node.is_block or written.startswith("\n")):
            # A comment on the key's line stays there.
            colon, line_end = self._after(_BLANKS, key.end) + 1, self._line_end(key.end)
            on_line = self._text[colon : min(node.end, line_end)]
            first, newline, rest = written.partition("\n")
            yield colon, colon + len(re.sub(r"\s+#.*", "", on_line)), first
            yield line_end, self._line_end(node.end), newline + rest
            return
        gap = "" if self._text[node.body - 1].isspace() or node.body < node.end else " "
        if key and ":" not in self._text[key.end : node.body]:  # as in {ticks}
            gap = ": "
        yield node.body, node.end, gap + inline(new, in_brackets=in_brackets)

    def _removed(self, node: _Node, at: int, *, is_before_kept: bool) -> Splice:
        entry, first = node.entries[at], node.entries[0].start
        follows_dash = self._text[first - self._column(first) : first].strip()
        if node.is_block and not (follows_dash and is_before_kept):
            return entry.start - self._column(entry.start) - 1, self._line_end(entry.value.end), ""
        if is_before_kept:
            return entry.start, node.entries[at + 1].start, ""
        return node.entries[at - 1].value.end, entry.value.end, ""

    def _inserted(self, node: _Node, at: int, key: str | None, value: Any, depth: int) -> Splice:
        if node.is_block:
            indent = self._column(node.entries[0].start)
            gap, written = "\n" + " " * indent, entry_text(key, value, indent, depth)
        else:
            gap, written = ", ", inline(value) if key is None else inline({key: value})[1:-1]
        if at < len(node.entries):
            return node.entries[at].start, node.entries[at].start, written + gap
        end = node.entries[-1].value.end
        end = self._line_end(end) if node.is_block else end
        return end, end, gap + written

    def _index(self, mark: Any) -> int:
        return int(self._lines[mark.line] + mark.column)

    def _column(self, index: int) -> int:
        return index - self._text.rindex("\n", 0, index) - 1

    def _line_end(self, index: int) -> int:
        return self._text.index("\n", index)

    def _after(self, skipped: re.Pattern[str], index: int) -> int:
        found = skipped.match(self._text, index)
        return found.end() if found else index


# Each entry that stays, by its index: its key, and its value before and after.
_Kept = dict[int, tuple[str | None, Any, Any]]
# Each new entry: the place that it goes before, its key and its value.
_Added = list[tuple[int, str | None, Any]]


def _fates(node: _Node, old: Any, new: Any) -> tuple[_Kept, _Added]:
    """Which of a node's entries stay, and which are new. If none stays, the node is replaced."""
    if not node.entries or type(old) is not type(new):
        return {}, []
    if isinstance(old, list):
        # Whether `1,500` is one number depends on the spaces after all the other commas.
        if not node.is_block and len(old) != len(new) and all(isinstance(x, str) for x in old):
            return {}, []
        return _fates_of_items(old, new)
    own = [each.key.event.value for each in node.entries if each.key]
    in_place = zip(old, new, strict=False) if len(old) == len(new) else ()
    keys = {one: other for one, other in in_place if one not in new and other not in old}
    if any(key not in new and key not in own for key in old):  # it comes from a merge
        return {}, []
    kept: _Kept = {}
    for at, key in enumerate(own):
        if key == "<<" or keys.get(key, key) in new:
            kept[at] = keys.get(key, key), old.get(key), new.get(keys.get(key, key))
    others = (key for key in new if key not in own and key not in keys.values())
    return kept, [
        (len(own), key, new[key]) for key in others if key not in old or old[key] != new[key]
    ]


def _fates_of_items(old: list[Any], new: list[Any]) -> tuple[_Kept, _Added]:
    """Pairs the items of two lists from the start, apart from an ending that they share."""
    shorter = min(len(old), len(new))
    start = next((at for at in range(shorter) if old[at] != new[at]), shorter)
    paired = shorter
    while paired > start and old[paired - shorter - 1] == new[paired - shorter - 1]:
        paired -= 1
    kept: _Kept = {at: (None, old[at], new[at]) for at in range(paired)}
    kept |= dict.fromkeys(range(len(old) - shorter + paired, len(old)), (None, None, None))
    return kept, [(paired, None, item) for item in new[paired : len(new) - shorter + paired]]
