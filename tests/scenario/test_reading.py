"""YAML and rosters, as people write and save them."""

import pytest
from helpers import AWKWARD_NAMES, ROOT, TEN_DICE, refusal, written
from saved_as import SAVED_AS, SHEET_SAVED_AS

import dicenight

BUNDLED = sorted(file.stem for file in (ROOT / "scenarios").glob("*.yaml"))
NIGHT = "game: bunco\nplayers:\n  - {name: Zoë, speed: 1.5}\n  - {name: Guest, count: 7}\n"
ROSTER = "name,speed,strategy\nZoë,1.5,\nBea,,stall when ahead\n007,0.75,\nNo,,\n"


def read(text, **options):
    return dicenight.load(written(text), **options).to_dict()


@pytest.mark.parametrize("count", ["1e5", "100_000", "100,000", "100000", "1.0e+5"])
def test_counts(count):
    assert read(f"game: bunco\nreplications: {count}")["replications"] == 100_000


@pytest.mark.parametrize("duration", ["90", "90s", "1.5 min", "1:30", "1 min 30 s"])
def test_durations(duration):
    assert read(f"game: bunco\nrules: {{changeover: {duration}}}")["rules"]["changeover"] == 90


def test_names_words_and_switches():
    night = read(
        "game: Bunco\nseed: 010\nplayers: [No, 007, 1e3, true]\n"
        "rules: {at_bell: Finish Roll, mini_bunco_ends_turn: yes}"
    )
    assert [player["name"] for player in night["players"]] == ["No", "007", "1e3", "true"]
    assert (night["seed"], night["rules"]["at_bell"], night["rules"]["mini_bunco_ends_turn"]) == (
        10,
        "finish_roll",
        True,
    )


def test_anchors_and_merge_keys():
    night = read("game: bunco\nplayers:\n- &quick {name: Ann, speed: 2}\n- {<<: *quick, name: Bea}")
    assert night["players"][1] == {"name": "Bea", "speed": 2, "strategy": "steady"}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_scenario_saved_another_way(form):
    assert read(SAVED_AS[form](NIGHT)) == read(NIGHT)


@pytest.mark.parametrize("form", SHEET_SAVED_AS)
def test_a_roster_is_found_beside_its_scenario_however_it_was_saved(form):
    written(SHEET_SAVED_AS[form](ROSTER), "group/players.csv")
    players = dicenight.load(
        written("game: bunco\nplayers: players.csv", "group/night.yaml")
    ).to_dict()["players"]
    assert [tuple(player.values()) for player in players] == [
        ("Zoë", 1.5, "steady"),
        ("Bea", 1, "stall_when_ahead"),
        ("007", 0.75, "steady"),
        ("No", 1, "steady"),
    ]


def test_extends_builds_on_a_file_and_on_a_house_rule():
    written(NIGHT + "rules: {sets: 2, bell_score: 30}", "base.yaml")
    night = read("extends: [base.yaml, snake-eyes]\nrules: {sets: 3}")
    assert [night["rules"][key] for key in ("sets", "bell_score", "rotation")] == [3, 30, "drop"]
    assert night["players"][0]["name"] == "Zoë"


@pytest.mark.parametrize(
    ("path", "speeds"),
    [("Zoë", [3, 1, 1]), ("Guest", [1.5, 3, 3]), ("Guest 2", [1.5, 1, 3]), ("*", [3, 3, 3])],
)
def test_a_path_names_a_player_a_group_or_everybody(path, speeds):
    setup = dicenight.load(written(NIGHT), set={f"players.{path}.speed": 3}).base.setup
    assert [player.speed for player in setup.players[:3]] == speeds


def test_a_path_may_lead_into_the_defaults():
    assert read(NIGHT, set={"timing.grab.mean": 2})["timing"]["grab"] == {
        "dist": "lognormal",
        "mean": 2,
        "sd": 0.5,
    }


def test_the_axes_of_a_sweep():
    axes = """
sweep:
  players.Zoë.speed: {from: 0.5, to: 2, steps: 3, scale: log}
  rules.sets: {from: 1, to: 2, steps: 2}
  together: {rules.bunco: [21, 25], rules.bell_score: [21, 25]}
"""
    points = [
        tuple(variation.values.values())
        for variation in dicenight.load(written(NIGHT + axes)).jobs["sweep"].variations
    ]
    assert points == [
        (speed, sets, goal, goal) for speed in (0.5, 1, 2) for sets in (1, 2) for goal in (21, 25)
    ]


@pytest.mark.parametrize(
    "scenario", [*BUNDLED, {"game": "bunco", "players": [*AWKWARD_NAMES, "No", "007"]}], ids=str
)
def test_a_resolved_scenario_reads_back_the_same(scenario):
    resolved = dicenight.load(scenario)
    assert read(resolved.to_yaml()) == resolved.to_dict()


def test_extends_takes_a_mapping_or_a_loaded_scenario():
    def hurry(moment):
        return 2

    house = {"extends": "snake-eyes", "rules": {"sets": 2}, "metrics": ["comebacks"]}
    house["players"] = [{"name": "Ann", "strategy": hurry}, {"name": "Guest", "count": 7}]
    expected = dicenight.load(house, set={"rules.changeover": 9}).to_dict()
    for parent in (house, dicenight.load(house), [dicenight.load(house)]):
        assert dicenight.load({"extends": parent, "rules": {"changeover": 9}}).to_dict() == expected

    variants = {"ours": {}, "mapping": {"extends": house}, "loaded": {"extends": parent[0]}}
    compared = dicenight.load({"game": "bunco", "compare": {"variants": variants}})
    stored = compared.to_dict()["compare"]["variants"]
    assert stored["mapping"] == stored["loaded"]
    assert stored["loaded"]["rules"]["sets"] == 2


def test_a_loaded_parent_brings_its_plug_ins():
    race = dicenight.load({"game": "ten_dice"}, plugins=[TEN_DICE / "ten_dice.py"])
    assert dicenight.load({"extends": race, "rules": {"dice": 5}}).to_dict()["rules"]["dice"] == 5


@pytest.mark.parametrize("parent", [5, object(), {"pig"}, [["pig"]], b"pig", len])
def test_extends_takes_nothing_else(parent):
    variants = {"a": {}, "b": {"extends": parent}}
    for scenario in ({"extends": parent}, {"game": "pig", "compare": {"variants": variants}}):
        assert "extends" in refusal(scenario)
