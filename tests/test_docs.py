"""The manual's examples run, its links lead somewhere, and its reference is whole."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
import typer.main
from helpers import GAMES, ROOT, typed, written

import dicenight
from dicenight import plugin
from dicenight.cli.main import app
from dicenight.games.registry import Registry
from dicenight.jobs.common.job import schema_of_scenarios
from dicenight.timing.strategy import NAMED_STRATEGIES
from findings.__main__ import main as write_findings

PAGES = {file.stem: file for file in sorted((ROOT / "docs").glob("*.md"))}
FINDINGS = ROOT / "results" / "findings" / "README.md"
BLOCK = re.compile(r"(?:<!-- from (\S+) -->\n)?```(\w+)\n(.*?)```", re.DOTALL)


def named_in(*pages):
    text = BLOCK.sub("", "".join(PAGES[page].read_text() for page in pages))
    return {word for code in re.findall("`(.+?)`", text) for word in re.findall(r"[\w-]+", code)}


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from (choice for choice in schema.get("enum", ()) if choice not in (False, "none"))
    if isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            yield from keys_in(part)


@pytest.mark.parametrize(
    "page",
    [name for name, file in PAGES.items() if re.search("```(sh|python|yaml)", file.read_text())],
)
def test_the_examples_run(page):
    shutil.copytree(ROOT / "examples", "examples")
    for source, language, code in BLOCK.findall(PAGES[page].read_text()):
        file = re.match(r"# (\S+\.\w+)\n", code)
        if source:
            assert code in (ROOT / source).read_text()
        elif file:
            written(code, file[1])
        elif language == "yaml":
            assert dicenight.load(written(f"game: bunco\n{code}")).to_dict()
        elif language == "python":
            exec(code, {})
        for line in code.splitlines() if language == "sh" else ():
            assert typed(*shlex.split(line.removeprefix("dicenight "))).stdout


def test_the_reference_names_every_key_and_choice():
    keys = {*keys_in(schema_of_scenarios(Registry())), *NAMED_STRATEGIES} - {"ten_dice"}
    assert keys - named_in(*PAGES) == set()


@pytest.mark.parametrize("game", GAMES)
def test_a_games_page_names_every_metric_and_exact_answer(game):
    summary = dicenight.run({"game": game}, replications=2, engine="simpy", report=False).summary
    exact = dicenight.exact({"game": game}) if Registry().find(game).exact else ()
    names = {*summary["metrics"], *summary["rate_meanings"], *exact}
    assert names - named_in(game if game in PAGES else "games") <= {"game", "findings"}


def test_every_name_for_plug_ins_is_described():
    assert set(plugin.__all__) - named_in("game-reference", "other-names") == set()


def test_every_tool_of_a_scene_is_described():
    script = (ROOT / "src/dicenight/report/templates/replay_tools.js").read_text()
    tools = set(re.findall(r"^  (\w+)\(", script, re.MULTILINE))
    assert tools
    assert tools - named_in("replay") == set()


def test_every_command_and_option_is_described():
    commands = typer.main.get_command(app).commands
    options = {
        flag
        for command in commands.values()
        for option in command.params
        for flag in option.opts
        if flag.startswith("-")
    }
    assert {*commands, *options, *dicenight.__all__} - named_in("commands") == set()


@pytest.mark.parametrize(
    "file",
    [ROOT / "README.md", FINDINGS, *PAGES.values()],
    ids=lambda file: str(file.relative_to(ROOT)),
)
def test_links_lead_somewhere(file):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", file.read_text()):
        target = file.parent / path if path else file
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings
            ]


def test_the_readmes_headline_is_the_first_of_the_findings():
    first = re.search(r"^1\. (.*)", FINDINGS.read_text(), re.MULTILINE)[1]
    assert re.search(r"\d\.\d%", first)
    assert first in " ".join((ROOT / "README.md").read_text().split())


def test_the_findings_quote_what_is_measured(monkeypatch):
    """At double speed, an independent prototype gained 39.53 ± 0.05 points."""
    monkeypatch.setattr(sys, "argv", ["findings", "--scale", "0.01"])
    write_findings()
    text = Path("results/findings/README.md").read_text()
    mean, margin = map(float, re.search(r"flawless \| 2 \| (\S+) ± (\S+)", text).groups())
    assert abs(mean - 39.53) <= 4 * margin / 1.96
    assert margin < 5
    assert re.findall("^#.*", text, re.MULTILINE) == re.findall(
        "^#.*", FINDINGS.read_text(), re.MULTILINE
    )
    assert "Ann's speed" in Path("results/findings/speed.svg").read_text()
