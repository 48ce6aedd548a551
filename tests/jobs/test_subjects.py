"""Whom a job reports on."""

import pytest
from helpers import assert_mean, columns

import dicenight

ANN = [{"name": "Ann"}, {"name": "Guest", "count": 11}]
FAST_ANN = [{"name": "Ann", "speed": 2}, {"name": "Guest", "count": 11}]


def summary_of(job, count=2, **scenario):
    return job({"game": "bunco"} | scenario, replications=count, report=False).summary


def effect(summary, axis, metric):
    (player,) = [each["player"] for each in summary["axes"] if each["paths"] == [axis]]
    rows = [row for row in summary["effects"] if (row["axis"], row["metric"]) == (axis, metric)]
    return next(row for row in rows if row["player"] == player)


def test_a_swept_strategy_is_told_of_by_whoever_plays_it():
    players = [{"name": "Ann", "strategy": "mine"}, {"name": "Guest", "count": 11}]
    scenario = {"players": players, "strategies": {"mine": {"ahead": 1}}}
    summary = summary_of(
        dicenight.sweep, 2000, **scenario, sweep={"strategies.mine.ahead": [1, 0.25]}
    )
    assert summary["subjects"] == ["Ann"]
    assert effect(summary, "strategies.mine.ahead", "wins")["low"] > 0.7
    assert effect(summary, "strategies.mine.ahead", "points")["high"] < -50


def test_each_of_two_overlapping_axes_has_its_own_effect():
    sweep = {"players.Ann.speed": [1, 2], "players.*.speed": [1, 1.5]}
    summary = summary_of(dicenight.sweep, 200, players=ANN, sweep=sweep)
    assert [axis["player"] for axis in summary["axes"]] == ["Ann", "Guest"]
    assert [axis["levels"] for axis in summary["axes"]] == [[[1], [2]], [[1], [1.5]]]
    alone = columns({"game": "bunco", "players": FAST_ANN}, 200, **{"players.Guest.speed": 1.5})
    assert summary["points"][3]["players"]["Ann"]["rolls"]["mean"] == alone["rolls"][:, 0].mean()


@pytest.mark.parametrize(
    ("scenario", "subjects"),
    [
        ({"players": ANN, "sweep": {"rules.sets": [1, 2]}}, ["*"]),
        ({"players": FAST_ANN, "sweep": {"rules.sets": [1, 2]}}, ["Ann"]),
        ({"players": FAST_ANN, "sweep": {"timing.grab.mean": [1, 2]}}, ["Ann"]),
        ({"players": FAST_ANN, "sweep": {"players.*.strategy": ["steady", "rush"]}}, ["*", "Ann"]),
        ({"players": FAST_ANN, "sweep": {"players.Guest.speed": [1, 2]}}, ["Guest"]),
        ({"players": FAST_ANN, "focus": "Guest 3", "sweep": {"rules.sets": [1, 2]}}, ["Guest 3"]),
        ({"players": ANN, "sweep": {"players": [ANN, FAST_ANN]}}, ["Ann"]),
        (
            {"players": ANN, "sweep": {"player": "Guest", "players.Ann.speed": [1, 2]}},
            ["Guest", "Ann"],
        ),
    ],
)
def test_the_subjects_of_a_sweep(scenario, subjects):
    assert summary_of(dicenight.sweep, **scenario)["subjects"] == subjects


def test_a_comparison_follows_who_differs_and_not_who_is_named_first():
    variants = {"a": {"players.Guest.speed": 1}, "b": {"players.Ann.speed": 2}}
    summary = summary_of(dicenight.compare, players=ANN, compare={"variants": variants})
    assert summary["player"] == "Ann"


def test_a_run_does_not_single_out_one_of_a_group():
    players = [{"name": "Quick", "count": 3, "speed": 2}, {"name": "Guest", "count": 9}]
    assert summary_of(dicenight.run, players=players)["subjects"] == ["Quick", "*"]


def test_a_percentage_needs_a_true_zero():
    results = dicenight.run(
        "prize-night", replications=3000, report=False, set={"remove_luck": False}
    )
    gains = {row["metric"]: row for row in results.summary["gains"]}
    assert gains["profit"]["percent"] is gains["profit"]["percent_low"] is None
    assert gains["profit"]["mean"] == pytest.approx(gains["winnings"]["mean"])
    rows = results.table().to_pandas()
    ann, others = (rows[(rows.player == "Ann") == own].winnings for own in (True, False))
    assert gains["winnings"]["percent"] == pytest.approx(100 * (ann.mean() / others.mean() - 1))
    assert_mean(ann, others.mean() + gains["winnings"]["mean"])
