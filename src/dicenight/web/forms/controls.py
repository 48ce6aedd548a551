"""Makes the control for any key, from its shape and from what the draft has there.

Each part of a control carries the edit that it makes, so the page's script knows no key.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import quote

from dicenight.basics.phrases import capitalised, shortened
from dicenight.basics.values import read_none, read_word
from dicenight.scenario.conditions import EVERYBODY
from dicenight.scenario.document import Steps, locate
from dicenight.scenario.schema import TRUE_WORDS
from dicenight.scenario.yaml_writer import as_data
from dicenight.web.draft import Draft
from dicenight.web.forms.shapes import (
    Shape,
    number_in,
    start_of,
    start_of_block,
    start_of_number,
    stops_of,
    unused,
    written,
)
from dicenight.web.text import PAGE, on_one_line

_LONGEST_GIST = 60
_IN_FULL = {"sd": "spread (sd)", EVERYBODY: "everybody"}
MOST_ITEMS = 60
_OPEN_UP_TO = 3
_A_NUMBER, _LEFT_OUT = "a number", "as usual"

# An `edits.Edit`, as the page carries it.
EditJson = dict[str, Any]
Fields = Mapping[str, Shape]


def edit_at(path: Steps, how: str = "set", value: Any = None) -> EditJson:
    return {"path": list(path), "how": how, "value": value}


@dataclass
class Pick:
    """A menu entry, button or checkbox. `undone` is for clearing it, and `rank` orders ticks."""

    label: str
    edit: EditJson
    chosen: bool = False
    undone: EditJson | None = None
    rank: int = 0


@dataclass
class Box:
    """Something to type in. `emptied` is the edit when nothing is left in it."""

    text: str
    emptied: EditJson | None
    how: Literal["set", "parse", "list", "names"] = "set"
    hint: str = ""
    suggestions: Sequence[str] = ()
    stops: Sequence[str] = ()
    stop: int = 0
    is_wide: bool = False


@dataclass
class Control:
    """`ensure` is sent before any edit within it. `is_open` is None unless it folds."""

    path: Steps
    label: str
    help: str = ""
    is_set: bool = False
    problems: list[str] = field(default_factory=list)

    box: Box | None = None
    menu: Sequence[Pick] = ()
    switch: Pick | None = None
    ticks: Sequence[Pick] = ()

    children: list["Control"] = field(default_factory=list)
    ensure: EditJson | None = None
    is_open: bool | None = None
    gist: str = ""
    additions: Sequence[Pick] = ()
    adding: str = ""
    removal: EditJson | None = None
    renaming: EditJson | None = None
    takes_file: str = ""

    @property
    def key(self) -> str:
        """The path as JSON, by which the page knows the control."""
        return json.dumps(list(self.path), ensure_ascii=False, separators=(",", ":"))

    @property
    def id(self) -> str:
        return "".join("-" + quote(str(step), safe="").replace("-", "%2D") for step in self.path)


def spoken(word: object) -> str:
    return _IN_FULL.get(str(word)) or str(word).replace("_", " ")


def gist(value: Any) -> str:
    """What a closed fold holds, in a few words."""
    if isinstance(value, dict):
        texts = ((path.rpartition(".")[2], on_one_line(x).strip("[]")) for path, x in value.items())
        value = ", ".join(key if "{" in text else f"{key} {text}" for key, text in texts if text)
        value = spoken(value)
    return shortened(on_one_line(value), _LONGEST_GIST)


def titled(word: object) -> str:
    return capitalised(spoken(word))


def value_at(document: Any, path: Steps) -> Any:
    for step in path:
        if isinstance(document, list) and isinstance(step, int) and step < len(document):
            document = document[step]
        else:
            document = document.get(step) if isinstance(document, dict) else None
    return document


def by_name(document: Any, path: Steps) -> list[str | int]:
    """A variant's name may change under its controls, so their paths hold its place instead."""
    found: list[str | int] = []
    for step in path:
        holder = value_at(document, found)
        is_place = isinstance(holder, dict) and isinstance(step, int) and step < len(holder)
        found.append(list(holder)[int(step)] if is_place else step)
    return found


class Builder:
    """What a closed fold holds is not made, so a large scenario costs no more than a small one."""

    def __init__(self, draft: Draft, folds: Mapping[str, bool]) -> None:
        self.draft = draft
        self._folds = folds
        self._unplaced = [problem for problem in draft.problems if problem.key]

    def control(self, path: Steps, shape: Shape, given: Any, label: str = "") -> Control:
        value = shape.default if given is None else given
        control = self.labelled(path, shape, label)
        control.is_set = given is not None
        off = self.off(path, shape)
        control.switch = switch(path, shape, value, off)
        control.menu = () if control.switch else menu(path, shape, value, off)
        if control.switch and control.switch.chosen and shape.blocks:
            value = value if isinstance(value, dict) else {}
        if isinstance(value, dict) and (block := shape.block_for(value)):
            self._fill_block(control, block, value, shape.default)
        elif shape.item and shape.item.blocks and not control.menu:
            self.fill_list(control, shape.item, value)
        elif shape.item and shape.item.words and shape.form("string"):
            control.menu, control.children = _ranking(path, shape.item.words, value)
        elif shape.item and (isinstance(value, list) or not control.menu):
            control.ticks = ticks(path, shape.item, value)
            control.box = None if control.ticks else box(shape, value, off)
        elif not control.switch and all(x.label == _A_NUMBER for x in control.menu if x.chosen):
            control.box = box(shape, value, off)
        return self.with_problems(control)

    def labelled(self, path: Steps, shape: Shape, label: str = "") -> Control:
        label = label or shape.schema.get("title") or titled(path[-1])
        return Control(path, label, shape.schema.get("description", "").replace("`", ""))

    def fields(self, path: Steps, fields: Fields, value: Any) -> list[Control]:
        return [
            self.control([*path, key], shape, value_at(value, [key]))
            for key, shape in fields.items()
        ]

    def folded(
        self, control: Control, contents: Callable[[], list[Control]], *, is_open: bool = False
    ) -> Control:
        control.is_open = self._folds.get(control.key, is_open)
        control.children = contents() if control.is_open else []
        return control

    def more(self, path: Steps, label: str, fields: Fields, value: Any) -> Control:
        """Some keys of the block at `path`, in a fold of their own."""
        fold = Control([*path, f"({label})"], label)
        fold.gist = gist({key: value_at(value, [key]) for key in fields if key != "name"})
        self.folded(fold, lambda: self.fields(path, fields, value))
        return self.with_problems(fold, [[*path, key] for key in fields])

    def with_problems(self, control: Control, paths: Iterable[Steps] = ()) -> Control:
        """Inner controls are made first, so a problem goes to the narrowest that is shown."""
        for path in paths or [control.path] if self._unplaced else ():
            own = locate(self.draft.document, by_name(self.draft.document, path), PAGE)[1]
            for problem in list(self._unplaced):
                if f"{problem.key}.".startswith(f"{own}."):
                    self._unplaced.remove(problem)
                    inner = problem.key.removeprefix(own).lstrip(".") if not paths else problem.key
                    control.problems.append(": ".join(filter(None, (inner, problem.cause))))
        return control

    def ensuring(self, path: Steps, value: Any) -> EditJson | None:
        own = value_at(self.draft.own, by_name(self.draft.own, path))
        is_written = isinstance(own, dict if isinstance(value, dict) else list)
        return None if is_written else edit_at(path, "ensure", value)

    def fill_list(self, control: Control, item: Shape, value: Any, noun: str = "") -> None:
        path, items = control.path, value if isinstance(value, list) else []
        class_name = item.blocks[0].schema.get("title", "item")
        noun = noun or re.sub(r"\B(?=[A-Z])", " ", class_name).lower()
        names = [value_at(each, ["name"]) for each in items]

        def contents() -> list[Control]:
            shown = zip(items[:MOST_ITEMS], names, strict=False)
            return [
                self._item([*path, at], item, each, str(name or f"{titled(noun)} {at + 1}"), items)
                for at, (each, name) in enumerate(shown)
            ]

        start = start_of(item, unused(f"New {noun}", names))
        label = f"Add {'an' if noun[0] in 'aeiou' else 'a'} {noun}"
        control.additions = [Pick(label, edit_at([*path, len(items)], value=start))]
        control.ensure = self.ensuring(path, items)
        control.gist = gist(", ".join(map(str, filter(None, names)))) or str(len(items) or "")
        if len(items) > MOST_ITEMS:
            control.help = f"The first {MOST_ITEMS} are here, and all are in the YAML."
        self.folded(control, contents, is_open=len(path) == 1)

    def item_fields(self, path: Steps, block: Shape, value: dict[str, Any]) -> list[Control]:
        return self.fields(path, block.fields, value)

    def entries(self, control: Control, entry: Shape, value: Mapping[str, Any]) -> None:
        """Adds a control for each key that the user named herself, as under `strategies`."""
        for name, part in list(value.items())[:MOST_ITEMS]:
            control.children.append(self.named([*control.path, name], name, entry, part))
        path = [*control.path, unused("new", value)]
        control.additions = [Pick("Add one", edit_at(path, value=start_of(entry)))]

    def named(self, path: Steps, name: str, entry: Shape, value: Any) -> Control:
        fold = Control(path, name, gist=gist(value))
        fold.renaming, fold.removal = edit_at(path, "rename"), edit_at(path, "remove")
        inner = self.control(path, entry, {} if value is None else value, name)
        fold.problems, fold.ensure = inner.problems, inner.ensure
        fold.additions, fold.adding = inner.additions, inner.adding
        parts = inner.children if isinstance(value, dict | None) else [inner]
        return self.folded(fold, parts.copy)

    def _item(
        self, path: Steps, item: Shape, value: Any, label: str, all_: Sequence[Any]
    ) -> Control:
        if not (isinstance(value, dict) and (block := item.block_for(value))):
            control = self.control(path, item, value, label)
        else:
            control = Control(path, label, ensure=self.ensuring(path, value))
            control.gist = gist({key: part for key, part in value.items() if key != "name"})
            is_open = len(path) == 2 and len(all_) <= _OPEN_UP_TO
            self.folded(control, lambda: self.item_fields(path, block, value), is_open=is_open)
        control.removal = edit_at(path, "remove")
        return self.with_problems(control)

    def _fill_block(
        self, control: Control, block: Shape, value: dict[str, Any], usual: Any
    ) -> None:
        fields = {
            key: part.having(default=usual[key]) if value_at(usual, [key]) is not None else part
            for key, part in block.fields.items()
        }
        control.ensure = self.ensuring(control.path, value)
        if block.entry:
            free = {key: part for key, part in value.items() if key not in (*fields, *block.tag)}
            self.entries(control, block.entry, free)
        control.children += self.fields(control.path, fields, None if value is usual else value)

    def off(self, path: Steps, shape: Shape) -> EditJson:
        """Leaving a key out does not switch off what is inherited, or is there by default."""
        merges = all(isinstance(step, str) for step in path)
        comes_back = shape.default or (merges and value_at(self.draft.inherited, path))
        if comes_back and shape.optional:
            return edit_at(path, value="none")
        return edit_at(path, "remove")


def is_off(value: Any, shape: Shape) -> bool:
    if shape.form("boolean") or read_word(value) in shape.words:
        return value is None
    return read_none(value) is None if shape.optional or shape.blocks else value is None


def _is_true(value: Any) -> bool:
    return read_word(as_data(value)) in TRUE_WORDS


def switch(path: Steps, shape: Shape, value: Any, off: EditJson) -> Pick | None:
    """A switch, if the value is yes or no, or a block that is either there or not."""
    kinds = [form for form in shape.forms if not form.is_a("null")]
    if len(kinds) == 1 and shape.form("boolean") and not shape.optional:
        undone = edit_at(path, value=False)
        return Pick("", edit_at(path, value=True), _is_true(value), undone)
    if len(kinds) == 1 and shape.blocks and shape.optional:
        return Pick("", edit_at(path, value=start_of(shape)), not is_off(value, shape), off)
    return None


def menu(path: Steps, shape: Shape, value: Any, off: EditJson) -> list[Pick]:
    """A menu of the shape's words and other forms, or none if there is nothing to choose."""
    if shape.item and shape.number:  # one value is a list of one
        return []
    forms = _forms(shape, value)
    found = [Pick(label, edit_at(path, value=start), chosen) for label, start, chosen in forms]
    if len(found) < 2 and not shape.words:
        return []
    if shape.optional:
        found.insert(0, Pick(_LEFT_OUT, off, is_off(value, shape)))
    if not any(each.chosen for each in found):
        found.insert(0, Pick(on_one_line(value), edit_at(path, value=value), chosen=True))
    return found


def _forms(shape: Shape, value: Any) -> Iterator[tuple[str, Any, bool]]:
    """Each with its label, the value that it starts with, and whether `value` has that form."""
    word = read_word(value)
    near = number_in(value.get("mean") if isinstance(value, dict) else value, shape)
    yield from ((spoken(each), each, read_word(each) == word) for each in shape.words)
    if shape.form("boolean"):
        truth = None if value is None else _is_true(value)
        yield from ((as_data(each), each, truth is each) for each in (True, False))
    if shape.number:
        is_single = isinstance(value, str | float | int) and word not in shape.words
        yield _A_NUMBER, start_of_number(shape, near), is_single
    held = shape.block_for(value) if isinstance(value, dict) else None
    # A block is offered if a tag such as `dist` names it. Without tags, only the first is.
    offered = [block for block in shape.blocks if block.tag] or shape.blocks[:1]
    for block in shape.blocks:
        if block is held or any(block is each for each in offered):
            label = "a range" if "to" in block.fields else "your own"
            start = start_of_block(block, near=near)
            yield " ".join(block.tag.values()) or label, start, block is held
    if shape.item and (shape.blocks or shape.words):
        items = shape.schema.get("listed") or [start_of(shape.item)]
        yield "a list", items, isinstance(value, list)


def box(shape: Shape, value: Any, off: EditJson) -> Box:
    if isinstance(value, list) or (shape.item and not shape.blocks):
        text = on_one_line(value)
        return Box(text[1:-1] if isinstance(value, list) else text, off, "list", "a, b, c")
    if isinstance(value, dict) or not (shape.number or shape.form("string")):
        return Box(on_one_line(value), off, "parse")
    text = on_one_line(value)
    if shape.number and isinstance(value, float | int):
        text = written(value, shape.number)
    found = Box(text, off, suggestions=[on_one_line(each) for each in shape.examples])
    if stops := stops_of(shape, value):
        number = number_in(value, shape)
        nearest = min(stops, key=lambda stop: abs(stops[stop] - (number or 0)))
        found.stops = ["", *stops] if shape.optional else list(stops)
        found.stop = 0 if number is None else found.stops.index(nearest)
        found.hint, found.suggestions = "not set" if shape.optional else "", ()
    return found


def _chosen_words(words: Sequence[str], value: Any) -> list[str]:
    given = value if isinstance(value, list) else [value] if value else []
    known = {read_word(word): word for word in words}
    return [known.get(read_word(on_one_line(each))) or on_one_line(each) for each in given]


def ticks(path: Steps, item: Shape, value: Any) -> list[Pick]:
    """Checkboxes for a list of words. The page sends those ticked, in the order of ticking."""
    if item.number or not item.words or any(isinstance(each, dict | list) for each in value or ()):
        return []
    ranks = {word: at + 1 for at, word in enumerate(_chosen_words(item.words, value))}
    return [
        Pick(spoken(word), edit_at(path, value=word), word in ranks, rank=ranks.get(word, 0))
        for word in dict.fromkeys([*item.words, *ranks])
    ]


def _ranking(path: Steps, words: Sequence[str], value: Any) -> tuple[list[Pick], list[Control]]:
    """Menus for words in order of priority: one for the first, and one for each that follows."""
    chosen = _chosen_words(words, value)

    def menu_at(at: int) -> list[Pick]:
        found = []
        for word in dict.fromkeys([*([""] if at else []), *words, *chosen]):
            order = list(filter(None, dict.fromkeys([*chosen[:at], word, *chosen[at + 1 :]])))
            made = edit_at(path, value=order if len(order) > 1 else "".join(order))
            if word not in chosen[:at]:
                found.append(Pick(spoken(word) or "nothing", made, word == [*chosen, ""][at]))
        return found

    following = range(1, min(len(chosen) + 1, len(words)))
    return menu_at(0), [Control([*path, f"({at})"], "Then", menu=menu_at(at)) for at in following]
