import pickle
from dataclasses import replace

import numpy as np
import pytest
from helpers import assert_mean, assert_same, columns
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario_strategies import (
    AGAINST_THE_CLOCK,
    HOUSE_RULES,
    NO_TEAMS,
    REAL_PLAYER,
    loaded,
    scenarios,
)

import dicenight
from dicenight.games.bunco.luck import charts
from dicenight.games.bunco.luck.charts import (
    LEADS,
    NEED_REACH,
    TIME_ROWS,
    TURN_ROWS,
    guide_for_kernel,
)

TWELVE = {"game": "bunco", "players": [{"name": "Ann"}, {"name": "Guest", "count": 11}]}
# Short rounds and an odd Ann: much of such a night is decided at the bell, where bias gets in.
SHORT = {
    "game": "bunco",
    "players": [
        {"name": "Ann", "speed": 2, "strategy": "stall_and_hurry"},
        {"name": "Guest", "count": 11},
    ],
    "rules": {"sets": 1, "bell_score": 3},
}
ALONE = {"rules.team_size": 1, "rules.rotation": "none"}
SCRAMBLES = {
    "rules.special_rolls": [{"when": "hit", "scramble": 1}],
    "rules.at_bell": "stop",
    "timing.grab": 5,
}
MISCOUNTS = {"haste": {"miscount": {"chance": "10%"}, "fumble": {"chance": "5%", "lasts": "9s"}}}
TRAPS = {
    "plain": {},
    "any table rings": {"rules.bell_table": "any"},
    "rolls that ring": {"rules.special_rolls": [{"when": "hit", "rings_bell": True}]},
    "only ghosts ring": {
        "players.Guest.count": 9,
        "rules.bell_score": 8,
        "rules.at_bell": "stop",
        "rules.special_rolls": [{"when": "hit", "by": "ghost", "rings_bell": True}],
    },
    "a scramble past the bell": SCRAMBLES,
    "a scramble in a run": SCRAMBLES | {"rules.at_bell": "finish_run", "rules.bell_table": "any"},
    "only ghosts scramble": {
        "players.Guest.count": 9,
        "rules.at_bell": "stop",
        "rules.special_rolls": [{"when": "hit", "by": "ghost", "scramble": 1}],
    },
    "miscounts": MISCOUNTS,
    "miscounted scrambles": MISCOUNTS | SCRAMBLES | {"rules.shot_clock": "6.5s"},
    "shot clock": {"rules.shot_clock": "3s", "rules.at_bell": "count_rolled"},
    "timer": {"rules.timer": "20s", "rules.tie": "coin"},
    "tables done before the timer": {
        "rules.timer": "30s",
        "rules.bell_table": "none",
        "rules.special_rolls": [{"when": "hit", "wins_round": True}],
    },
    "sudden death": {"rules.tie": "sudden_death", "rules.at_bell": "finish_roll"},
    "first hit": {"rules.tie": "first_hit", "rules.at_bell": "stop"},
    "owed turns": {"rules.min_turns": 2, "rules.bell_rings": "end_of_turn"},
    "wipe-outs": {"rules.wipe_out": True, "rules.dice": 2, "rules.side_tables_stop_at": 4},
    # Ghosts never keep the score, so its luck does not even out among the seats.
    "scorekeeper": {"rules.first_roller": "scorekeeper", "players.Guest.count": 9},
    "ghosts": {
        "players.Guest.count": 8,
        "rules.dice": 2,
        "rules.special_rolls": [{"when": "bunco", "by": "ghost", "points": 0}],
    },
    "no teams": ALONE | {"rules.tie": "coin"},
    "three players": ALONE | MISCOUNTS | {"players.Guest.count": 2},
    "drawn speeds that tire": {
        "players.Guest.speed": {"dist": "lognormal", "mean": 1, "sd": 1},
        "tiring": "900%",
    },
    "a function as a strategy": {"players.Ann.strategy": lambda moment: 2 - moment.lead % 2},
    "instants that coincide": {"timing": {"grab": 1, "roll": 1, "score": 0}}
    | {"rules.bell_table": "any"},
    "scores in tens": {"rules.target_die": 10, "rules.mini_bunco": 15, "rules.bell_score": 35},
    "beyond the charts": {"rules.bell_score": 70, "rules.targets": [1]},
}
SIZES = st.sampled_from([3, 4, 7, 8, 10, 12])
MIXES = (
    scenarios("bunco", HOUSE_RULES, SIZES)
    | scenarios("bunco", AGAINST_THE_CLOCK, SIZES, REAL_PLAYER)
    | scenarios("bunco", NO_TEAMS, st.sampled_from([2, 3, 4, 8]), REAL_PLAYER)
)
# Some thousands of means are tested here, so one of them may well pass 4 standard errors.
MOST_ERRORS = 5
NIGHTS = 16_000


def is_term(name):
    return name.startswith("luck_")


def bias(night, count, **values):
    """In standard errors: the largest mean of any term, for one player or for all together."""
    rows = columns(night, count, luck=True, **values)
    terms = [rows[name].reshape(count, -1) for name in rows if is_term(name)]
    terms = np.hstack([*terms, *(term.sum(axis=1, keepdims=True) for term in terms)])
    errors = terms.std(axis=0, ddof=1) / np.sqrt(count)
    return (abs(terms.mean(axis=0)) / (errors + 1e-9)).max()


@pytest.mark.parametrize("trap", TRAPS)
def test_no_trap_biases_a_term(trap):
    assert bias(SHORT, NIGHTS, **TRAPS[trap]) < MOST_ERRORS


@settings(max_examples=30)
@given(MIXES)
def test_no_mix_of_rules_and_players_biases_a_term(scenario):
    assert bias(loaded(scenario), 6000) < MOST_ERRORS


@pytest.mark.parametrize(
    ("trap", "lie"),
    [
        ("a scramble past the bell", {"scrambles": False}),
        ("only ghosts ring", {"rolls_ring": False}),
        ("scorekeeper", {"random_start": True}),
    ],
)
def test_a_condition_that_is_overlooked_shows_as_a_bias(monkeypatch, trap, lie):
    truth = charts._conditions
    monkeypatch.setattr(charts, "_conditions", lambda *given: truth(*given) | lie)
    assert bias(SHORT, NIGHTS, **TRAPS[trap]) > MOST_ERRORS


def test_players_who_are_wrongly_taken_as_alike_show_as_a_bias(monkeypatch):
    truth = charts._rollers
    monkeypatch.setattr(
        charts, "_rollers", lambda setup: [replace(one, likeness=0) for one in truth(setup)]
    )
    assert bias(SHORT, NIGHTS, **MISCOUNTS) > MOST_ERRORS


@pytest.mark.parametrize("trap", TRAPS)
def test_the_engines_agree_on_each_trap(trap):
    simpy, fast = (
        columns(SHORT, 4, engine, luck=True, **TRAPS[trap]) for engine in ("simpy", "fast")
    )
    assert_same(simpy, fast)


@settings(max_examples=40)
@given(MIXES, st.integers(0, 10**8))
def test_the_engines_agree_on_any_mix_and_asking_changes_no_metric(scenario, first):
    night = loaded(scenario)
    rows = columns(night, 2, "fast", first, luck=True)
    assert_same(rows, columns(night, 2, "simpy", first, luck=True))
    metrics = {name: rows[name] for name in rows if not is_term(name)}
    assert_same(metrics, columns(night, 2, "simpy", first))


def test_a_worker_finds_the_same_players_alike():
    listed = [{"name": f"P{number}", "speed": "1.5"} for number in range(4)]
    setup = dicenight.load({"game": "bunco", "players": listed}).base.setup
    for copy in (setup, pickle.loads(pickle.dumps(setup))):
        assert {roller.likeness for roller in charts.guide_for_simpy(copy).rollers} == {0}


@pytest.mark.parametrize("trap", ["plain", "wipe-outs", "ghosts", "scores in tens", "first hit"])
def test_in_every_position_the_throws_average_to_nothing(trap):
    tables = guide_for_kernel(dicenight.load(SHORT, set=TRAPS[trap]).base.setup)
    for kinds, odds in zip(tables.kinds, tables.odds, strict=True):
        throws, width = tables.surprises[kinds], odds["moves"] + 1
        for name in ("points", "rolls", "buncos", "mini_buncos", "wipe_outs"):
            assert throws[name].mean() == pytest.approx(0, abs=1e-12)
        positions = (TURN_ROWS + TIME_ROWS) * LEADS + 2 * (NEED_REACH + 1) ** 2
        charts = tables.charts[odds["clock_chart"] :][: positions * width].reshape(-1, width)
        chances = np.bincount(throws["move"], minlength=width) / len(throws)
        assert abs(charts @ chances).max() < 1e-6


def test_at_one_table_the_terms_are_all_of_the_luck():
    """There the race chart is the true game, in which speed does not count."""
    rows = columns(TWELVE, 50, luck=True, **{"players.Guest.count": 3, "players.Ann.speed": 3})
    assert rows["wins"] - rows["luck_wins"] == pytest.approx(12, abs=1e-4)
    steady = {"players.Guest.count": 3, "timing": {"grab": 1, "roll": 1, "score": 1}}
    rows, exact = columns(TWELVE, 50, luck=True, **steady), dicenight.exact(TWELVE)
    mean = 24 * 3 * exact["head_rolls"] + 23 * 60
    assert rows["duration"] - rows["luck_duration"] == pytest.approx(mean)


@pytest.fixture(scope="module")
def steady():
    return columns(TWELVE, 8000, luck=True)


def difference(rows, steady, metric):
    """Ann's paired difference, as it is and less its luck."""
    raw, luck = ((rows[name] - steady[name])[:, 0] for name in (metric, f"luck_{metric}"))
    return raw, raw - luck


@pytest.mark.parametrize(
    ("speed", "figures"),
    [
        # Means and standard errors from a separate implementation of the game.
        (1.1, {"wins": (-0.0168, 0.0009), "points": (6.35, 0.03), "buncos": (0.0202, 0.0004)}),
        (2, {"wins": (-0.1016, 0.0011), "points": (39.53, 0.05), "buncos": (0.1261, 0.0004)}),
    ],
)
def test_what_speed_does_for_ann(steady, speed, figures):
    rows = columns(TWELVE, 8000, luck=True, **{"players.Ann.speed": speed})
    for metric, (truth, error) in figures.items():
        assert_mean(difference(rows, steady, metric)[1], truth, error)


@pytest.mark.parametrize(
    ("ann", "cuts"),
    [
        (
            {"players.Ann.speed": 1.1},
            {"wins": 200, "points": 30, "buncos": 1000, "points_rolled": 40, "mini_buncos": 200},
        ),
        ({"players.Ann.strategy": {"ahead": 0.5, "level": 0.5, "behind": 2}}, {"wins": 120}),
    ],
)
def test_the_terms_take_most_of_the_variance(steady, ann, cuts):
    rows = columns(TWELVE, 8000, luck=True, **ann)
    for metric, least in cuts.items():
        raw, left = difference(rows, steady, metric)
        assert raw.var() > least * left.var(), metric
