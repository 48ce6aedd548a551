import numpy as np
import pytest
from helpers import assert_estimate, assert_mean, assert_same, columns
from hypothesis import given
from hypothesis import strategies as st
from scenario_strategies import THUNDERSTORM_RULES, loaded, scenarios

import dicenight

GAMES = scenarios("thunderstorm", THUNDERSTORM_RULES, st.integers(2, 9))


@given(GAMES)
def test_the_engines_agree(scenario):
    game = loaded(scenario)
    assert_same(columns(game, 4, "simpy"), columns(game, 4, "fast"))


@given(GAMES)
def test_the_trace_follows_the_rules(scenario):
    replay, rules = dicenight.replay(loaded(scenario)), scenario["rules"]
    seated, dice = list(replay.events[0]["players"]), rules["dice"]
    failures, cycles = dict.fromkeys(seated, 0), 0
    for roll in (event for event in replay.events if event["event"] == "roll"):
        player, ones = seated.pop(0), roll["faces"].count(1)
        assert (roll["player"], len(roll["faces"])) == (player, dice)
        cycles += ones == dice
        dice = dice - ones or rules["dice"]
        failures[player] += not ones
        if failures[player] <= rules["house_lines"]:
            seated.append(player)
            continue
        card = replay.players[player]
        assert (card["place"], card["lines"]) == (len(seated) + 1, rules["house_lines"])
        assert card["time_out"] == pytest.approx(replay.overall["duration"] - roll["time"])
        dice = rules["dice"] if rules["after_lightning"] == "reset" else dice
    assert [name for name, card in replay.players.items() if card["wins"]] == seated
    assert replay.overall["cycles"] == cycles


def test_speed_changes_the_duration_and_never_the_winner():
    steady = columns("thunderstorm", 2000)
    varied = columns(
        "thunderstorm",
        2000,
        **{"players.Player 1.speed": 3, "players.Player 2.strategy": "hurry_when_behind"},
    )
    np.testing.assert_array_equal(steady["place"], varied["place"])
    assert (varied["duration"] < steady["duration"]).all()


def test_random_seats_are_fair_to_the_players():
    assert_mean(columns("thunderstorm", 50_000, **{"rules.seating": "random"})["wins"], 1 / 4)


def test_the_rhythms_agree_with_theory():
    summary = dicenight.run("thunderstorm", replications=30_000, report=False).summary
    charts, rates = summary["charts"], summary["rates"]["overall"]
    assert_estimate(rates["turn_seconds"], 4)
    for left, wait in zip(charts["pace"]["x"], charts["pace"]["y"], strict=True):
        assert_estimate(wait, 4 * left)
    for dice, safe in zip(charts["safe_throws"]["x"], charts["safe_throws"]["y"], strict=True):
        assert_estimate(safe, 1 - (5 / 6) ** dice)
    for share, truth in zip(charts["seat_wins"]["y"], summary["exact"]["seat_wins"], strict=True):
        assert_estimate(share, truth)
    turns = summary["overall"]["turns"]["mean"]
    assert sum(it["mean"] for it in charts["cycle"]["y"]) == pytest.approx(turns)
    assert charts["strikes"]["y"][-1]["mean"] == pytest.approx(turns)
    assert (np.diff([it["mean"] for it in charts["houses"]["y"]]) > 0).all()


def test_in_a_long_game_a_single_die_goes_round_six_turns():
    games = columns("thunderstorm", 3000, players=40, **{"rules.house_lines": 100})
    # The run that the end of the game cuts short counts too, with the turns that it had.
    assert_mean(games["throws_1"] - 6 * games["safe_1"], 0)
    assert set(games["single_die_runs"] - games["safe_1"]) == {0, 1}
