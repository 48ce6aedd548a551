import ast
import re
from graphlib import TopologicalSorter

import pytest
from helpers import ROOT

import dicenight
from dicenight.basics.digest import ROOMS_BELOW_GAMES

PACKAGE = ROOT / "src" / "dicenight"
LAYERS = [
    "basics",
    "timing",
    "model",
    "kernel",
    "contest",
    "plugin",
    "measuring",
    "games",
    "scenario",
    "storage",
    "execution",
    "stats",
    "jobs",
    "testing",
    "answers",
    "report",
    "results",
    "api",
    "web",
    "cli",
]


def module_in(file):
    steps = file.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(steps).removesuffix(".__init__")


def imports():
    modules = {module_in(file): file for file in PACKAGE.rglob("*.py")}
    return {
        module: {
            f"{node.module}.{name.name}" if f"{node.module}.{name.name}" in modules else node.module
            for node in ast.walk(ast.parse(file.read_text()))
            if isinstance(node, ast.ImportFrom) and node.module.startswith("dicenight.")
            for name in node.names
        }
        for module, file in modules.items()
        if module not in ("dicenight", "dicenight.__main__")
    }


def test_imports_point_one_way_with_no_cycles():
    graph = imports()
    for module in TopologicalSorter(graph).static_order():
        for imported in graph[module]:
            assert LAYERS.index(imported.split(".")[1]) <= LAYERS.index(module.split(".")[1]), (
                module
            )


def test_all_code_below_the_games_counts_towards_the_identity_of_rows():
    assert list(ROOMS_BELOW_GAMES) == LAYERS[: LAYERS.index("plugin")]


@pytest.mark.parametrize("game", ["bunco", "pig", "thunderstorm"])
def test_a_bundled_game_is_a_plug_in_like_any_other(game):
    package = f"dicenight.games.{game}"
    for module, imported in imports().items():
        if module.startswith(package):
            others = {name for name in imported if not name.startswith(package)}
            assert others <= {"dicenight.plugin"}, module


def test_nothing_outside_games_names_a_game():
    for file in PACKAGE.rglob("*"):
        if file.suffix in (".py", ".js", ".html", ".css") and PACKAGE / "games" not in file.parents:
            assert not re.search("bunco|thunderstorm", file.read_text(), re.IGNORECASE), file


def test_the_public_names_resolve():
    assert all(callable(getattr(dicenight, name)) for name in dicenight.__all__)
