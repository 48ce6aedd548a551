"""A game's activities other than rolling, under `timing`."""

import pickle
from dataclasses import replace
from importlib.metadata import EntryPoint, EntryPoints

import pytest

import dicenight
from dicenight.games import pig, registry
from dicenight.timing.distributions import Lognormal

WRITE = Lognormal(mean=0.6, sd=0.2)
GAME = replace(pig.GAME, name="scribble", activities={"write": WRITE, "reach": 1})


def load(overrides=None, **keys):
    return dicenight.load({"game": "scribble", **keys}, set=overrides, plugins=[GAME])


def activities(scenario):
    return [list(each.timing.activities.items()) for each in scenario.base.setup.players]


@pytest.mark.parametrize(
    "roll", [{}, {"roll": 2}, {"ticks": None}, {"grab": 1, "roll": 1, "score": 1}]
)
def test_each_player_has_every_activity_in_the_games_order(roll):
    players = ["Ann", {"name": "Bea", "timing": {"write": "2s"}}, {"name": "Cy", "timing": roll}]
    scenario = load(players=players, timing={"reach": "500ms", **roll})
    usual = [("write", WRITE), ("reach", 0.5)]
    assert activities(scenario) == [usual, [("write", 2.0), ("reach", 0.5)], usual]
    assert scenario.base.pace_labels == ("", "own timing", "")
    assert activities(load(**scenario.to_dict())) == activities(scenario)
    assert (
        pickle.loads(pickle.dumps(scenario.base.setup.players[1].timing)).activities["write"] == 2
    )


def test_setting_an_activity_leaves_the_ticks_alone():
    timing = load({"timing.write": 3}, timing={"ticks": None}).to_dict()["timing"]
    assert (timing["write"], timing["reach"], "ticks" in timing) == (3, 1, True)


@pytest.mark.parametrize("phase", ["grab", "write"])
def test_a_phase_without_a_dist_means_what_setting_its_key_does(phase):
    room, own = {phase: {"mean": 2}}, {phase: {"sd": 0.1}}
    written = load(timing=room, players=["Ann", {"name": "Bea", "timing": own}])
    by_hand = {f"timing.{phase}.mean": 2, f"players.Bea.timing.{phase}.sd": 0.1}
    assert written.to_dict() == load(by_hand, players=["Ann", "Bea"]).to_dict()
    assert dict(written.base.setup.players[1].timing)[phase] == Lognormal(mean=2, sd=0.1)


def test_a_constant_activity_recurs_exactly():
    assert load(timing={"reach": 0.7}).base.setup.players[0].timing.fixed_seconds() == [0.7]


@pytest.mark.parametrize("value", [1, None, {"mean": 1}])
def test_an_activity_that_the_game_lacks_is_refused(value):
    with pytest.raises(dicenight.InputError, match=r"Ann.timing.wirte: unknown key.*mean 'write'"):
        load(players=[{"name": "Ann", "timing": {"wirte": value}}, "Bea"])
    with pytest.raises(dicenight.InputError, match=r"timing.write: unknown key; choose from grab"):
        dicenight.load({"game": "pig", "timing": {"write": value}})


@pytest.mark.parametrize("order", [1, -1])
def test_an_installed_game_goes_over_a_bundled_one_of_its_name(monkeypatch, order):
    values = [f"{__name__}:GAME", "dicenight.games.pig:GAME"][::order]
    installed = EntryPoints(EntryPoint("pig", value, "dicenight.games") for value in values)
    monkeypatch.setattr(registry, "entry_points", lambda: installed)
    assert registry.Registry().find("pig") is GAME
