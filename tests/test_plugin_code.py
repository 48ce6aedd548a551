"""A plug-in with a kernel, from public names alone; and edits to plug-ins, which must count."""

import sys
from dataclasses import replace

import pytest
from helpers import written

import dicenight
from dicenight.games import thunderstorm
from dicenight.games.registry import Registry
from dicenight.testing import check_game

ONE_ROLL = """
import numpy as np
from dicenight.plugin import (
    Compiled, Game, Metric, Model, Player, draw, phase_ends, replication_key, slowness_for,
    to_seconds,
)
from one_roll_rules import PRIZE

def play(replication):
    replication.env.process(Player(replication, 0).roll(replication.draw(0), 1))
    replication.env.run()
    return {"duration": replication.seconds, "prize": PRIZE}

@Compiled
def fill(ends, prizes, paces, numbers, seed, first):
    for at in range(len(ends)):
        word = draw(replication_key(seed, first + at), 0)
        ends[at] = phase_ends(paces[0], numbers, word, slowness_for(paces[0], numbers, 1, 0, 0))[2]
        prizes[at] = PRIZE

def kernel(setup, seed, first, count):
    ends, prizes = np.zeros((2, count), int)
    fill(ends, prizes, *setup.paces.for_kernel, np.uint64(seed), first)
    return {"duration": to_seconds(ends), "prize": prizes}

GAME = Game(
    name="one_roll", description="", rules=Model, play=play, kernel=kernel,
    metrics=[
        Metric("duration", "length", better="less", per="replication", kind="seconds"),
        Metric("prize", "prize", better="more", per="replication"),
    ],
)
"""
IN_A_NOTEBOOK = """
from dicenight.plugin import Game, Metric, Model
PRIZE = {}
class Judge:
    def prize(self):
        return [PRIZE for _ in range(1)][0] * {}
GAME = Game(
    name="cell", description="", rules=Model, play=lambda replication: dict(prize=Judge().prize()),
    metrics=[Metric("prize", "prize", better="more", per="replication")],
)
"""


def prize_of(name, plugin, **options):
    results = dicenight.run({"game": name}, plugins=[plugin], replications=3, **options)
    return results.summary["overall"]["prize"]["mean"]


@pytest.fixture(autouse=True)
def _no_bytecode(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def test_an_edit_to_a_neighbouring_file_reaches_the_kernel_and_the_results():
    file = written(ONE_ROLL, "one_roll.py")
    for prize in (10, 5000):
        written(f"PRIZE = {prize}", "one_roll_rules.py")
        assert prize_of("one_roll", file, engine="fast") == prize
    check_game(Registry([file]).find("one_roll"))


def test_an_edit_in_a_notebook_reaches_the_results():
    for constant, factor in ((1, 1), (2, 1), (2, 3)):
        cell = {"__name__": "notebook"}
        exec(IN_A_NOTEBOOK.format(constant, factor), cell)
        assert prize_of("cell", cell["GAME"], report=False) == constant * factor


@pytest.mark.parametrize("module", ["notebook", __name__])
def test_a_global_that_changes_after_the_game_is_made_reaches_the_results(module):
    cell = {"__name__": module}
    exec(IN_A_NOTEBOOK.format(1, 1), cell)
    for cell["PRIZE"] in (1, 7, 1):
        assert prize_of("cell", cell["GAME"], report=False) == cell["PRIZE"]


def test_a_game_that_keeps_notes_as_it_plays_still_resumes():
    cell = {"__name__": "notebook", "played": []}
    exec(IN_A_NOTEBOOK.format(1, "(played.append(1) or 1)"), cell)
    for _ in range(2):
        prize_of("cell", cell["GAME"], report=False, workers=1)
        assert len(cell["played"]) == 3


def test_simpy_does_not_pass_on_what_a_faulty_kernel_stored():
    def kernel(setup, seed, *numbers):
        return thunderstorm.GAME.kernel(setup, seed + 1, *numbers)

    options = {"plugins": [replace(thunderstorm.GAME, kernel=kernel)], "replications": 5}
    dicenight.run("thunderstorm", engine="fast", report=False, **options)
    with pytest.raises(dicenight.DicenightError, match="the stored rows"):
        dicenight.run("thunderstorm", engine="simpy", **options)
