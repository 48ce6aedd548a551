import numpy as np
import pytest
from helpers import assert_same, columns, refusal, written

import dicenight
from dicenight.stats.differences import leads_of_gaps, smallest_set
from dicenight.stats.series import Series

PLAYERS = [{"name": "Quick", "count": 4, "speed": 2}, {"name": "Calm", "count": 4}]


def compared(block, count=2, **scenario):
    scenario = {"game": "bunco", "players": PLAYERS, "compare": block} | scenario
    return dicenight.compare(scenario, replications=count, report=False)


def test_a_variant_plays_another_scenarios_rules_with_these_players(caplog):
    variants = {"ours": {}, "snake eyes": {"rules.sets": 1, "extends": "snake-eyes"}}
    results = compared({"variants": variants}, 20, rules={"bunco": 25})
    assert "goes without the scenario's own: bunco" in caplog.text
    alone = columns({"extends": "snake-eyes", "players": PLAYERS, "rules": {"sets": 1}}, 20)
    rows = results.table().to_pandas().query("variant == 'snake eyes'")
    assert_same({"points": rows.points.to_numpy().reshape(20, -1)}, {"points": alone["points"]})
    stored = results.folder / "scenario.yaml"
    assert "extends" not in stored.read_text()
    assert (
        dicenight.compare(stored, report=False).summary["variants"] == results.summary["variants"]
    )


def test_a_variant_finds_a_file_beside_the_scenario():
    written("rules: {sets: 1}", "house/short.yaml")
    file = written("game: bunco\ncompare: {variants: {a: {}, b: {extends: short}}}", "house/n.yaml")
    assert dicenight.load(file).to_dict()["compare"]["variants"]["b"] == {"rules": {"sets": 1}}


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("variants: {a: {}, b: {extends: snake-eye}}", "did you mean 'snake-eyes'"),
        ("variants: {a: {}, b: {extends: thunderstorm}}", "not of bunco"),
        ("between: [Player 1, Plyer 2], variants: {a: , b: }", "between.1: 'Plyer 2' is no player"),
        ("between: [Player 1, Player 1], variants: {a: , b: }", "one group twice"),
        ("between: [Player 1, Player 2], metric: ties, variants: {a: , b: }", "whole room"),
    ],
)
def test_what_cannot_be_compared_is_refused(block, cause):
    assert cause in refusal(f"game: bunco\ncompare: {{{block}}}")


def test_between_ranks_by_the_size_of_the_gap_whatever_its_sign():
    variants = {
        "as it is": {},
        "turned round": {"players.Calm.speed": 8},
        "level": {"players.Calm.speed": 2},
    }
    block = {"between": ["Quick", "Calm"], "metric": "points", "variants": variants}
    summary = compared(block, 1500).summary
    gaps = {gap["variant"]: gap for gap in summary["gaps"]}
    assert (list(gaps), summary["best"]) == (["level", "as it is", "turned round"], ["level"])
    groups = summary["variants"]["turned round"]["groups"]
    gap = groups["Quick"]["points"]["mean"] - groups["Calm"]["points"]["mean"]
    assert gaps["turned round"]["mean"] == pytest.approx(gap)
    assert gap < 0


def test_equal_gaps_of_opposite_sign_are_both_kept():
    noise = np.random.default_rng(1).normal(size=(300, 3, 100))
    kept = [
        smallest_set(leads_of_gaps(Series.of(np.add(own, [[1], [-1], [2]]))), 0.95) for own in noise
    ]
    assert np.mean([0 in each for each in kept]) >= 0.95 - 4 * (0.05 * 0.95 / 300) ** 0.5
    assert not any(2 in each for each in kept)
