"""Finds games, strategies and metrics: through entry points, or in the user's Python files."""

import hashlib
import sys
import threading
import traceback
from collections.abc import Callable, Collection, Iterable
from importlib.metadata import EntryPoint, EntryPoints, entry_points
from importlib.util import module_from_spec, spec_from_file_location
from os import PathLike
from pathlib import Path
from types import ModuleType
from typing import Any

from dicenight.basics.digest import digest_of, with_neighbours
from dicenight.basics.errors import (
    DicenightError,
    InputError,
    Problem,
    RefusalError,
    describe_fault,
    suggest,
)
from dicenight.basics.values import read_word, shown
from dicenight.measuring.feel import BUNDLED
from dicenight.model.game import Game
from dicenight.timing.strategy import NAMED_STRATEGIES

# What a plug-in file calls its functions of each kind, and their group of entry points.
_KINDS = {
    "strategy": ("STRATEGIES", "dicenight.strategies"),
    "metric": ("METRICS", "dicenight.metrics"),
}

_one_import_at_a_time = threading.RLock()
_imported_as: dict[str, str] = {}

Plugin = str | PathLike[str] | Game


class Functions:
    """Strategies or metrics by name: from plug-in files, else installed, else bundled."""

    def __init__(
        self, kind: str, entries: EntryPoints, bundled: Iterable[Callable[..., Any]] = ()
    ) -> None:
        self._kind = kind
        self._variable, group = _KINDS[kind]
        self._installed = _installed(entries, group)
        self._loaded = {f.__name__: f for f in bundled if f.__name__ not in self._installed}

    def add_from(self, module: ModuleType) -> Collection[str]:
        declared = vars(module).get(self._variable)
        # A game's file may have its own use for the variable.
        if not (isinstance(declared, dict) and all(map(callable, declared.values()))):
            return ()
        named = {read_word(str(name)): function for name, function in declared.items()}
        self._loaded |= named
        return named

    def names(self) -> list[str]:
        return sorted(self._loaded | self._installed)

    def get(self, name: str) -> Callable[..., Any] | None:
        word = read_word(name)
        if word not in self._loaded and (entry := self._installed.get(word)):
            self._loaded[word] = _load(self._kind, entry)
        return self._loaded.get(word)


class Registry:
    """What is installed, and over it the plug-ins that were asked for."""

    def __init__(self, plugins: Iterable[Plugin] = (), inherited: Iterable[Plugin] = ()) -> None:
        entries: Any = entry_points()  # Its type differs between versions of Python.
        self.strategies = Functions("strategy", entries)
        self.metrics = Functions("metric", entries, BUNDLED)
        self._installed = _installed(entries, "dicenight.games")
        self._plugged_in: dict[str, Game] = {}
        self._files: dict[str, Path] = {}
        several = isinstance(plugins, Iterable) and not isinstance(plugins, str)
        self.plugins: list[Any] = [*inherited, *(plugins if several else [plugins])]
        for plugin in self.plugins:
            if isinstance(plugin, Game):
                self._plugged_in[read_word(plugin.name)] = plugin
            elif isinstance(plugin, str | PathLike):
                self._add_file(Path(plugin))
            else:
                cause = f"expected a Python file or a Game, not {shown(plugin)}"
                raise InputError(Problem(cause, key="plugins"))

    def _add_file(self, file: Path) -> None:
        module = _import_or_refuse(file)
        games = [value for value in vars(module).values() if isinstance(value, Game)]
        self._plugged_in |= {read_word(game.name): game for game in games}
        self._files |= {game.name: file for game in games}
        strategies, metrics = self.strategies.add_from(module), self.metrics.add_from(module)
        if not (games or strategies or metrics):
            cause = (
                'it declares no game; add GAME = ..., or STRATEGIES or METRICS = {"name": function}'
            )
            raise InputError(Problem(cause, str(file)))
        if taken := sorted(NAMED_STRATEGIES.keys() & strategies):
            raise InputError(Problem(f"the name {taken[0]!r} is a bundled strategy's", str(file)))

    def names(self) -> list[str]:
        return sorted(self._installed | self._plugged_in)

    def file_of(self, game: Game) -> Path | None:
        """The plug-in file that `game` came from, if it is not installed."""
        return self._files.get(game.name)

    def is_installed(self, game: Game) -> bool:
        return read_word(game.name) not in self._plugged_in

    def find(self, name: str) -> Game:
        word = read_word(name)
        if word in self._plugged_in:
            return self._plugged_in[word]
        if word not in self._installed:
            hint = f"{suggest(word, self.names())}, or name a game's file with --plugin"
            cause = f"{shown(name)} is no known game; {hint}"
            raise RefusalError("game", cause)
        entry = self._installed[word]
        if not isinstance(game := _load("game", entry), Game):
            raise DicenightError(f"The entry point {word} ({entry.value}) is not a Game")
        return game


def _installed(entries: EntryPoints, group: str) -> dict[str, EntryPoint]:
    """Somebody else's goes over a bundled one, so that a new release cannot displace it."""
    own = entries.select(group=group)
    bundled_first = sorted(own, key=lambda entry: not entry.module.startswith("dicenight."))
    return {read_word(entry.name): entry for entry in bundled_first}


def _load(kind: str, entry: EntryPoint) -> Any:
    try:
        return entry.load()
    except Exception as error:
        fault = f"The {kind} {read_word(entry.name)} ({entry.value}) is broken"
        raise DicenightError(f"{fault}: {describe_fault(error)}") from error


def import_plugin(file: Path) -> ModuleType:
    """The module's name follows from its text, so it is the same in every worker."""
    with _one_import_at_a_time:
        return _import(file)


def _import(file: Path) -> ModuleType:
    name = "dicenight_plugin_" + hashlib.sha256(file.read_bytes()).hexdigest()[:16]
    files = with_neighbours(file.resolve())
    digest = digest_of(files)
    if name in sys.modules and _imported_as.get(name) == digest:
        return sys.modules[name]
    # A neighbour that was edited since its import must not run under its new fingerprint.
    neighbours = set(map(str, files - {file.resolve()}))
    for known, module in list(sys.modules.items()) if neighbours else ():
        if getattr(module, "__dict__", {}).get("__file__") in neighbours and known != "__main__":
            del sys.modules[known]
    spec = spec_from_file_location(name, file.resolve())
    if spec is None:
        raise ImportError("a plug-in's name ends in .py")
    if (folder := str(file.resolve().parent)) not in sys.path:
        sys.path.append(folder)
    sys.modules[name] = module = module_from_spec(spec)
    try:
        # Not through the loader, whose cache misses a same-sized edit within one second.
        exec(compile(file.read_bytes(), str(file.resolve()), "exec"), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    _imported_as[name] = digest
    return module


def _import_or_refuse(file: Path) -> ModuleType:
    if not file.is_file():
        raise InputError(Problem("there is no such plug-in file", str(file)))
    try:
        return import_plugin(file)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file.resolve())]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise InputError(Problem(f"{type(error).__name__}: {error}", str(file), line)) from error
