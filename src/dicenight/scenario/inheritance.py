"""Finds a scenario by its name, and reads it together with those that it `extends`."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.basics.values import shown
from dicenight.games.registry import Plugin
from dicenight.scenario.document import Block, Items, Place
from dicenight.scenario.metrics import by_name
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.text_files import read_text
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.timing.phases import PHASES

MOST_FILES = 20
STARTER = "my-night"

_REMOVE_LUCK = "remove_luck: yes               # sharper answers from the same replications\n"
_TYPED = Place("", folder=Path())
_PACKAGE = Path(__file__).parent.parent
# A wheel carries them in the package; a checkout has them at its top.
_FOLDERS = (_PACKAGE / "scenarios", _PACKAGE.parent.parent / "scenarios")


def bundled_scenarios() -> dict[str, Path]:
    folder = next((folder for folder in _FOLDERS if folder.is_dir()), _FOLDERS[0])
    return dict(sorted((file.stem, file) for file in folder.glob("*.yaml")))


def description_of(file: Path) -> str:
    """A bundled scenario's first line is a comment that says what it is."""
    return file.read_text("utf-8").partition("\n")[0].removeprefix("# ")


def as_a_start(file: Path) -> str:
    """The text to begin one's own scenario with. A house rule leaves `remove_luck` to its heirs."""
    text = file.read_text("utf-8")
    return text if re.search("^remove_luck:", text, re.MULTILINE) else text + _REMOVE_LUCK


def find_scenario(name: str, place: Place = _TYPED, but_not: Path | None = None) -> Path:
    """A file, with or without its ending, goes before a bundled scenario."""
    missing = "there is no such file or bundled scenario"
    try:
        with suppress(OSError, ValueError):
            if (file := place.file_named(name)).exists() and not file.is_dir():
                return file
            for file in map(place.file_named, (f"{name}.yaml", f"{name}.yml")):
                if file.is_file() and file.resolve() != but_not:
                    return file
    except LookupError as error:
        missing = f"{error}, and there is no such bundled scenario"
    bundled = bundled_scenarios()
    if name in bundled:
        return bundled[name]
    raise LookupError(f"{missing}; {suggest(name, bundled)}")


# Is the block at these keys replaced whole, where others are merged key by key?
IsWhole = Callable[[Sequence[str]], bool]


@dataclass(frozen=True)
class Layer:
    """What one file says, and the files that it extends."""

    own: Block
    parents: Sequence["Layer"] = ()

    def merged(self, is_whole: IsWhole = lambda keys: False) -> Block:
        inherited = Block()
        for parent in self.parents:
            inherited = _merge(inherited, parent.merged(is_whole), is_whole, ())
        return _merge(inherited.without("title"), self.own, is_whole, ())


class Lineage:
    """The files behind one scenario."""

    def __init__(self, problems: list[Problem]) -> None:
        # The plug-ins of any parents that are loaded scenarios.
        self.plugins: list[Plugin] = []
        self._problems = problems
        self._open: list[Path] = []
        self._files_read = 0

    def read(self, file: Path, may_name_files: bool = True) -> Layer:
        place = Place(str(file), 1, file.parent if may_name_files else None)
        self._open.append(file.resolve())
        self._files_read += 1
        layer = self.complete(read_yaml(read_text(file), place, self._problems), place)
        self._open.pop()
        return layer

    def complete(self, document: Any, place: Place) -> Layer:
        if not isinstance(document, Block):
            cause = f"expected keys and values, such as 'game: NAME', not {shown(document)}"
            raise InputError(*self._problems, place.problem(cause))
        unused = [key for key, value in document.items() if value is None or key.startswith("x-")]
        document = document.without(*unused)
        if at := document.places.get("metrics"):
            document = document.with_value("metrics", by_name(document["metrics"], at), at)
        parents = document.get("extends", Items())
        names = parents if isinstance(parents, Items) else [parents]
        layers = [self._read_parent(name, document.places["extends"]) for name in names]
        return Layer(document.without("extends"), layers)

    def _read_parent(self, name: object, place: Place) -> Layer:
        if isinstance(name, Scenario):
            self.plugins += name.source.registry.plugins
            return Layer(name.source.document)
        if isinstance(name, Block):
            return self.complete(name, place)
        try:
            if not isinstance(name, str):
                raise LookupError("expected a file, a bundled name, a mapping or a loaded scenario")
            file = find_scenario(name, place, but_not=self._open[-1] if self._open else None)
            if file.resolve() in self._open:
                circle = " -> ".join(path.name for path in (*self._open, file))
                raise LookupError(f"the files extend each other in a cycle: {circle}")
            if self._files_read >= MOST_FILES:
                raise LookupError(f"this is over the limit of {MOST_FILES} files in one scenario")
        except LookupError as error:
            problem = place.problem(f"{shown(name)}: {error}", "extends")
            raise InputError(*self._problems, problem) from error
        return self.read(file, may_name_files=place.folder is not None)


def _merge(parent: Block, child: Block, is_whole: IsWhole, within: Sequence[str]) -> Block:
    for key, value, place in child.entries():
        old, keys = parent.get(key), (*within, key)
        both_blocks = isinstance(old, Block) and isinstance(value, Block)
        if both_blocks and "dist" not in value and not is_whole(keys):
            assert isinstance(old, Block)
            old = make_room_for(old, list(value)) if key == "timing" else old
            value = _merge(old, value, is_whole, keys)
        parent = parent.with_value(key, value, place)
    return parent


def make_room_for(timing: Block, keys: list[str]) -> Block:
    """Ticks and phases are alternatives, so the one given later displaces the other."""
    if "ticks" in keys:
        return timing.without(*PHASES)
    return timing.without("ticks") if set(keys) & set(PHASES) else timing
