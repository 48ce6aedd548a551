"""The games on the contract, against figures that share no code with them."""

import json
from collections import Counter
from itertools import product

import pytest
import ten_dice
from helpers import DATA, assert_mean, columns, written

import dicenight
from dicenight.cli import starter_game
from dicenight.games import farkle

FIGURES = json.loads((DATA / "games.json").read_text())


@pytest.mark.parametrize("game", FIGURES)
def test_the_independent_figures(game):
    scenario = dicenight.load(FIGURES[game]["scenario"], plugins=[ten_dice.GAME])
    played, expected = columns(scenario, 100_000), FIGURES[game]["expect"]
    for metric, figure in expected["overall"].items():
        assert_mean(played[metric], figure["mean"], figure["se"])
    for player, figures in expected["players"].items():
        seat = scenario.base.setup.names.index(player)
        for metric, figure in figures.items():
            assert_mean(played[metric][:, seat], figure["mean"], figure["se"])


@pytest.mark.parametrize(
    "exact", [[0.30684, 0.32802, 0.36514], [0.23926, 0.24318, 0.25535, 0.26222]]
)
def test_left_center_right_by_seat(exact):
    played = columns({"game": "left_center_right", "players": len(exact)}, 200_000)
    assert_mean(played["wins"], exact)


@pytest.mark.parametrize(("rules", "farkles"), [({}, 1440), ({"three_pairs": 750}, 1080)])
def test_how_many_throws_of_six_dice_are_farkles(rules, farkles):
    throws, rules = product(range(1, 7), repeat=6), farkle.Rules(**rules)
    assert sum(farkle.score(rules, faces)[0] == 0 for faces in throws) == farkles


@pytest.mark.parametrize(
    ("faces", "keeping_all", "keeping_fewest"),
    [
        ((1, 5, 2, 3, 3, 4), (150, 2), (100, 1)),
        ((1, 1, 1, 1, 5, 2), (1150, 5), (1000, 3)),
        ((4, 4, 4, 4, 4, 4), (800, 6), (400, 3)),
        ((2, 2, 2, 2, 5), (250, 4), (200, 3)),
        ((6, 5, 4, 3, 2, 1), (1500, 6), (100, 1)),
    ],
)
def test_farkles_points_and_dice(faces, keeping_all, keeping_fewest):
    assert farkle.score(farkle.Rules(straight=1500), faces) == (*keeping_all, *keeping_fewest)


def test_a_six_takes_the_pencil_and_the_unfinished_number_is_lost():
    lost = 0
    for number in range(10):
        replay = dicenight.replay({"game": "pencil", "rules": {"goal": 30}}, number)
        writer, written = None, Counter()
        for event in replay.events:
            if event["event"] == "acted" and event["counted"]:
                assert event["player"] == writer
                written[writer] += event["activity"] == "write"
            lost += event["event"] == "acted" and not event["counted"]
            if event["event"] == "roll" and event["counted"]:
                assert event["player"] != writer
                writer = event["player"] if event["faces"][0] == 6 else writer
        assert +written == +Counter({name: row["written"] for name, row in replay.players.items()})
    assert lost


def test_the_starter_game_scores_its_known_mean():
    """A turn of Drop Dead is worth 16.06 points."""
    worth = [0.0]
    for dice in range(1, 6):
        throws = [
            (faces, faces.count(2) + faces.count(5)) for faces in product(range(1, 7), repeat=dice)
        ]
        total = sum(worth[dice - dead] if dead else sum(faces) for faces, dead in throws)
        worth.append(total / (6**dice - 4**dice))
    scenario = dicenight.load({"game": "drop_dead"}, plugins=[starter_game.GAME])
    assert worth[5] == pytest.approx(16.06, abs=0.01)
    assert_mean(columns(scenario, 50_000)["points"], worth[5])


def test_a_plug_in_wins_over_a_bundled_game_of_its_name():
    source = (DATA.parent / "by_hand.py").read_text().replace('"ten_dice"', '"farkle"')
    scenario = dicenight.load({"game": "farkle"}, plugins=[written(source, "own.py")])
    assert "kept" in columns(scenario, 1, "simpy")
