import icepool
import numpy as np
import pytest
from helpers import assert_mean, columns

import dicenight


def test_the_scores_of_a_roll_agree_with_icepool():
    def score(*faces):
        return (21 if faces[0] == 1 else 5) if len(set(faces)) == 1 else faces.count(1)

    die = icepool.map(score, icepool.d6, icepool.d6, icepool.d6)
    expected = {str(points): float(die.probability(points)) for points in die}
    assert dicenight.exact({"game": "bunco"})["roll_scores"] == pytest.approx(expected)


def test_a_race_to_one_point_is_geometric():
    found = dicenight.exact({"game": "bunco", "rules": {"bell_score": 1}})
    miss = 120 / 216
    assert found["head_rolls_distribution"][:4] == pytest.approx(
        [0, *((1 - miss) * miss**n for n in range(3))]
    )
    assert found["first_team_wins"] == pytest.approx(1 / (1 + miss))
    assert found["bunco_ends_round"] == pytest.approx(1 / 96)


@pytest.mark.parametrize(
    "rules",
    [
        {},
        {"wipe_out": {"face": 1}, "mini_bunco_ends_turn": True},
        {"dice": 2, "targets": ["rolled", 3], "wipe_out": {"face": 3, "ends_turn": False}},
        {"bunco": 2, "special_rolls": [{"when": "bunco", "wins_round": True}]},
    ],
)
def test_simulation_agrees(rules):
    scenario = {"game": "bunco", "players": 4, "rules": rules}
    found, nights = dicenight.exact(scenario), columns(scenario, 20_000)
    assert sum(found["head_rolls_distribution"]) == pytest.approx(1, abs=1e-12)
    for metric in ("head_rolls", "first_team_wins"):
        assert_mean(nights[metric], found[metric])


def test_the_distribution_and_the_deciding_bunco_agree_with_simulation():
    scenario = {"game": "bunco", "players": 4, "rules": {"sets": 1, "targets": [1]}}
    found, rounds = dicenight.exact(scenario), columns(scenario, 100_000)
    assert_mean(rounds["buncos"].sum(axis=1), found["bunco_ends_round"])
    assert_mean(
        rounds["head_rolls"][:, None] <= [5, 40, 80],
        np.cumsum(found["head_rolls_distribution"])[[5, 40, 80]],
    )


@pytest.mark.parametrize(
    ("house", "rule"),
    [
        ("gold-bag", "bell_table"),
        ("two-dice", "bell_rings"),
        ("sixes-scramble", "special_rolls"),
        ("everyone-rolls", "min_turns"),
        ("one-table", "team_size"),
    ],
)
def test_it_names_the_rule_in_the_way(house, rule):
    with pytest.raises(
        dicenight.InputError, match=rf"{house}.yaml:\d+: rules.{rule}: .*dicenight run"
    ):
        dicenight.exact(house)
