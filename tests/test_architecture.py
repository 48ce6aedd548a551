import ast
import re
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest
from helpers import GAMES, ROOT

import dicenight
from dicenight import plugin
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
    "dicenight",
    "web",
    "cli",
    "__main__",
]


def module_in(file):
    steps = file.relative_to(PACKAGE.parent).with_suffix("").parts
    return ".".join(steps).removesuffix(".__init__")


MODULES = {module_in(file): file for file in PACKAGE.rglob("*.py")}


def imported_by(source, package):
    """The modules of dicenight that any form of import in `source` reaches."""
    names = set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            origin = resolve_name("." * node.level + (node.module or ""), package)
            inner = (f"{origin}.{alias.name}" for alias in node.names)
            names |= {name if name in MODULES else origin for name in inner}
        elif isinstance(node, ast.Call) and "import_" in ast.unparse(node.func):
            names |= set(re.findall(r"dicenight[\w.]*\w", ast.unparse(node)))
    return names & MODULES.keys()


def imports():
    return {
        module: imported_by(file.read_text(), module_in(file.with_name("__init__.py")))
        for module, file in MODULES.items()
    }


def layer_of(module):
    """The package itself offers the public names, so it lies above all that has them."""
    return LAYERS.index((*module.split("."), "dicenight")[1])


@pytest.mark.parametrize(
    "line",
    [
        "import dicenight.report",
        "import json, dicenight.report as words",
        "from dicenight import report",
        "from dicenight.report import anything",
        "from .. import report",
        "from ..report import anything",
        "def later(): import_module('dicenight.report')",
    ],
)
def test_every_form_of_import_is_seen(line):
    assert imported_by(line, "dicenight.model") == {"dicenight.report"}


def test_imports_point_one_way_with_no_cycles():
    graph = imports()
    for module in TopologicalSorter(graph).static_order():
        assert [name for name in graph[module] if layer_of(name) > layer_of(module)] == [], module


def test_all_code_below_the_games_counts_towards_the_identity_of_rows():
    assert list(ROOMS_BELOW_GAMES) == LAYERS[: LAYERS.index("plugin")]


@pytest.mark.parametrize("game", GAMES)
def test_a_bundled_game_is_a_plug_in_like_any_other(game):
    package = f"dicenight.games.{game}"
    for module, imported in imports().items():
        if module.startswith(package):
            others = {name for name in imported if not name.startswith(package)}
            assert others <= {"dicenight.plugin"}, module
            text = MODULES[module].read_text()
            taken = {
                alias.name
                for node in ast.walk(ast.parse(text))
                if isinstance(node, ast.ImportFrom) and node.module == "dicenight.plugin"
                for alias in node.names
            }
            assert {*taken, *re.findall(r"\bplugin\.(\w+)", text)} <= set(plugin.__all__), module


def test_nothing_outside_games_names_a_game():
    for file in PACKAGE.rglob("*"):
        if file.suffix in (".py", ".js", ".html", ".css") and PACKAGE / "games" not in file.parents:
            assert not re.search(rf"(?i)\b({'|'.join(GAMES)})", file.read_text()), file


def test_the_public_names_resolve():
    assert all(callable(getattr(dicenight, name)) for name in dicenight.__all__)
