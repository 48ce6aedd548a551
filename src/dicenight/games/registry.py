"""Finds games and strategies: through entry points, or in Python files that the user names."""

import hashlib
import sys
import threading
import traceback
from collections.abc import Iterable
from importlib.metadata import EntryPoint, entry_points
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
from dicenight.model.game import Game
from dicenight.timing.strategy import NAMED_STRATEGIES
from dicenight.timing.strategy_function import Function

ENTRY_POINT_GROUP = "dicenight.games"
STRATEGY_ENTRY_POINT_GROUP = "dicenight.strategies"

_one_import_at_a_time = threading.RLock()
_imported_as: dict[str, str] = {}

Plugin = str | PathLike[str] | Game


class Registry:
    """The installed games, and over them the plug-ins that were asked for."""

    def __init__(self, plugins: Iterable[Plugin] = ()) -> None:
        everything = entry_points()
        self._installed, self._installed_strategies = (
            _by_name(everything.select(group=group))
            for group in (ENTRY_POINT_GROUP, STRATEGY_ENTRY_POINT_GROUP)
        )
        self._strategies: dict[str, Function] = {}
        self._plugged_in: dict[str, Game] = {}
        self._files: dict[str, Path] = {}
        for plugin in [plugins] if isinstance(plugins, str | PathLike | Game) else plugins:
            if isinstance(plugin, Game):
                self._plugged_in[read_word(plugin.name)] = plugin
                continue
            games, strategies = _declared_in(Path(plugin))
            self._plugged_in |= {read_word(game.name): game for game in games}
            self._files |= {game.name: Path(plugin) for game in games}
            self._strategies |= strategies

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

    def strategy_names(self) -> list[str]:
        return sorted(self._strategies | self._installed_strategies)

    def strategy(self, name: str) -> Function | None:
        """The function that a plug-in gives this name."""
        word = read_word(name)
        if word not in self._strategies and (entry := self._installed_strategies.get(word)):
            self._strategies[word] = _load("strategy", entry)
        return self._strategies.get(word)


def _by_name(entries: Iterable[EntryPoint]) -> dict[str, EntryPoint]:
    """Somebody else's goes over a bundled one, so that a new release cannot displace it."""
    bundled_first = sorted(entries, key=lambda entry: not entry.module.startswith("dicenight."))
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


def _declared_in(file: Path) -> tuple[list[Game], dict[str, Function]]:
    if not file.is_file():
        raise InputError(Problem("there is no such plug-in file", str(file)))
    try:
        module = import_plugin(file)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(file.resolve())]
        line = lines[-1] if lines else getattr(error, "lineno", None)
        raise InputError(Problem(f"{type(error).__name__}: {error}", str(file), line)) from error
    games = [value for value in vars(module).values() if isinstance(value, Game)]
    strategies = vars(module).get("STRATEGIES", {})
    if not (isinstance(strategies, dict) and all(map(callable, strategies.values()))):
        # A game's file may have its own use for the name.
        strategies = {}
    if not games and not strategies:
        cause = 'it declares no game; add GAME = Game(...), or STRATEGIES = {"name": function}'
        raise InputError(Problem(cause, str(file)))
    named = {read_word(str(name)): function for name, function in strategies.items()}
    if taken := sorted(named.keys() & NAMED_STRATEGIES):
        raise InputError(Problem(f"the name {taken[0]!r} is a bundled strategy's", str(file)))
    return games, named
