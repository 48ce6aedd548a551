"""Where two paths reach the same value, the narrower wins in whatever order they are written."""

from itertools import permutations

import pytest
from helpers import refusal, written

import dicenight
from dicenight.scenario.document import Place
from dicenight.scenario.variation import changes_of, covered_paths, vary

ROOM = {
    "game": "bunco",
    "players": [{"name": "Ann"}, {"name": "Guest", "count": 3}, {"name": "Bea", "group": "Old"}],
}


def in_every_order(values):
    scenario = dicenight.load(ROOM)
    for order in permutations(values.items()):
        yield vary(scenario, changes_of(dict(order), Place("test")))


def test_a_player_goes_over_her_group_and_her_group_over_everybody():
    values = {"players.Guest 2.speed": 4, "players.Guest.speed": 3, "players.*.speed": 2}
    for varied in in_every_order(values):
        assert [each.speed for each in varied.configuration.setup.players] == [2, 3, 4, 3, 2]
        assert (varied.values, covered_paths([varied])) == (values, [])


def test_a_key_goes_over_its_block():
    gamma = {"dist": "gamma", "mean": 1, "sd": 0.25}
    values = {"timing.grab.mean": 2, "timing.grab": gamma, "players.Ann.timing.grab.sd": 1}
    for varied in in_every_order(values):
        ann, guest, *_ = (each.timing.grab for each in varied.configuration.setup.players)
        assert [(each.dist, each.mean, each.sd) for each in (ann, guest)] == [
            ("gamma", 2, 1),
            ("gamma", 2, 0.25),
        ]


def test_a_players_factor_builds_on_the_strategy_that_everybody_is_given():
    values = {"players.Ann.strategy.behind": 3, "players.*.strategy": "stall_when_ahead"}
    for varied in in_every_order(values):
        ann = varied.configuration.setup.players[0].strategy
        assert (ann.ahead, ann.behind) == (0.5, 3)


def test_a_player_can_be_renamed_and_changed_at_once():
    for varied in in_every_order({"players.Ann.name": "Zoe", "players.Ann.timing.grab.mean": 2}):
        zoe = varied.configuration.setup.players[0]
        assert (zoe.name, zoe.timing.grab.mean) == ("Zoe", 2)


@pytest.mark.parametrize(
    ("values", "covered"),
    [
        ({"players.Old.speed": 2, "players.Bea.speed": 3}, ["players.Old.speed"]),
        ({"timing.grab.mean": 2, "players.*.timing.grab.mean": 3}, ["timing.grab.mean"]),
        ({"rules": {"sets": 2}, "rules.sets": 3}, ["rules"]),
        ({"rules": {"sets": 2, "dice": 4}, "rules.sets": 3}, []),
        ({"timing.grab.mean": 2, "players.*.timing": {"roll": 1}}, []),
        ({"players.*.speed": 1, "players.Ann.speed": 3}, []),
    ],
)
def test_a_path_that_narrower_ones_cover_is_known(values, covered):
    assert all(covered_paths([varied]) == covered for varied in in_every_order(values))


def test_a_covered_axis_gets_a_warning_by_name(caplog):
    sweep = {"players.Bea.speed": [1, 2], "players.Old.speed": [1, 3]}
    summary = dicenight.sweep(ROOM | {"sweep": sweep}, replications=2, report=False).summary
    assert "players.Old.speed has no effect" in summary["remarks"][0]
    assert "players.Old.speed has no effect" in caplog.text


def test_settings_by_hand_apply_in_their_order():
    loaded = dicenight.load(ROOM, set={"players.Ann.speed": 3, "players.*.speed": 2})
    assert loaded.base.setup.players[0].speed == 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("confidence: 950ms", "confidence: must lie between 50% and 99.99%"),
        ("precision: {metric: wins, half_width: 2s}", "half_width: is a duration"),
        ("smallest_effect: {points: 1 min}", "smallest_effect.points: is a duration"),
        ("sweep: {players.*.speed: {from: 1s, to: 2s, steps: 2}}", "expected a number, not '1s'"),
        ("sweep: {rules.changeover: {from: 1%, to: 2%, steps: 2}}", "expected a duration"),
        ("sweep: {rules.changeover: {from: 1%, to: 2s, steps: 2}}", "one end is a duration"),
    ],
)
def test_a_unit_belongs_only_to_its_own_kind_of_value(text, cause):
    assert cause in refusal(f"game: bunco\n{text}")


def test_a_duration_as_the_smallest_effect_is_one_of_times_alone():
    scenario = "extends: strategies\nsmallest_effect: 2 min"
    results = dicenight.compare(written(scenario), replications=4, report=False)
    smallest = {row["metric"]: row["smallest_effect"] for row in results.summary["differences"]}
    assert smallest["duration"] == smallest["waiting"] == 120
    assert smallest["wins"] < 1
    again = dicenight.compare(results.folder / "scenario.yaml", report=False).summary
    assert again["differences"] == results.summary["differences"]


def test_a_range_of_durations_within_a_list_gives_seconds():
    scenario = {
        "game": "bunco",
        "rules": {"breaks": [{"after_set": 1, "lasts": 60}]},
        "sweep": {"rules.breaks.0.lasts": {"from": 0, "to": "2 min", "steps": 3}},
    }
    points = dicenight.load(scenario).jobs["sweep"].variations
    assert [point.values["rules.breaks.0.lasts"] for point in points] == [0, 60, 120]
