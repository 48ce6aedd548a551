import json

import numpy as np
import pytest
from helpers import numbers_of
from scipy import stats

import dicenight
from benchmarks import calibrate, planted_cases
from dicenight.stats import estimates
from dicenight.stats.differences import holm
from dicenight.stats.series import Series
from dicenight.stats.tallies import Moments

RAW = {"remove_luck": False}


def comparison(count, **variants):
    scenario = {
        "extends": "fast-roller",
        "remove_luck": False,
        "compare": {"player": "Ann", "variants": {"base": {}, **variants}},
    }
    return dicenight.compare(scenario, replications=count, report=False)


def difference(results, metric, variant=None):
    return next(
        row
        for row in results.summary["differences"]
        if row["metric"] == metric and variant in (None, row["variant"])
    )


@pytest.mark.parametrize("case", range(10))
def test_intervals_tests_and_best_sets_are_calibrated(case):
    rates = calibrate.calibrate(*list(calibrate.cases())[case], experiments=40)
    assert [rate for rate in rates if not rate.sound] == []


def test_a_run_agrees_with_scipy_on_its_stored_rows():
    results = dicenight.run(
        "fast-roller", replications=9000, report=False, set=RAW | {"confidence": "90%"}
    )
    points = (
        results.table().to_pandas().pivot(index="replication", columns="player", values="points")
    )
    guests = points.drop(columns="Ann").mean(axis=1)
    for estimate, test in (
        (results.summary["players"]["Ann"]["points"], stats.ttest_1samp(points["Ann"], 0)),
        (results.summary["groups"]["Guest"]["points"], stats.ttest_1samp(guests, 0)),
        (results.summary["gains"][0], stats.ttest_rel(points["Ann"], guests)),
    ):
        assert (estimate["low"], estimate["high"]) == pytest.approx(
            tuple(test.confidence_interval(0.9))
        )
    length = next(row for row in results.summary["distributions"] if row["metric"] == "duration")
    assert length["percentiles"]["90"] == pytest.approx(
        np.quantile(results.table("overall")["duration"], 0.9), rel=1e-3
    )


def test_a_difference_is_paired():
    results = comparison(500, slow={"players.Ann.speed": 1.8})
    rows = results.table().to_pandas().query("player == 'Ann'")
    slow, base = (rows[rows.variant == name].points.to_numpy() for name in ("slow", "base"))
    found, spread = difference(results, "points"), slow.var(ddof=1) + base.var(ddof=1)
    assert found["p"] == pytest.approx(stats.ttest_rel(slow, base).pvalue)
    assert found["percent"] == pytest.approx(100 * (slow.mean() / base.mean() - 1))
    assert found["standardised"] == pytest.approx((slow - base).mean() / (spread / 2) ** 0.5)
    assert found["variance_reduction"] == pytest.approx(spread / (slow - base).var(ddof=1))


def test_an_axis_has_its_effect_averaged_over_the_others_within_each_night():
    axes = {"rules.at_bell": ["stop", "finish_turn"], "players.Ann.speed": [1, 2, 3]}
    results = dicenight.sweep(
        "fast-roller", replications=300, report=False, set=RAW | {"sweep": axes}
    )
    rows = results.table().to_pandas().query("player == 'Ann'")
    points = rows.pivot_table("points", "replication", "players.Ann.speed")
    effect = next(
        row for row in results.summary["effects"] if (row["value"], row["metric"]) == (3, "points")
    )
    assert (effect["player"], effect["reference"]) == ("Ann", 2)
    assert (effect["low"], effect["high"]) == pytest.approx(
        tuple(stats.ttest_rel(points[3], points[2]).confidence_interval())
    )


def test_holm():
    assert holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_identical_variants_do_not_differ():
    results = comparison(50, same={})
    assert {
        (row["mean"], row["p"], row["p_adjusted"], row["variance_reduction"])
        for row in results.summary["differences"]
    } == {(0, 1, 1, None)}
    assert results.summary["best"] == ["base", "same"]


def test_a_single_replication_gives_no_interval():
    results = comparison(1, slow={"players.Ann.speed": 1})
    assert results.summary["variants"]["base"]["players"]["Ann"]["points"]["low"] is None
    assert {row["p"] for row in results.summary["differences"]} == {None}
    assert len(results.summary["best"]) == 2
    assert "NaN" not in json.dumps(results.summary)


@pytest.mark.parametrize("hits", [0, 1, 50])
def test_a_rare_event_gets_an_exact_interval(hits):
    (found,) = estimates.chances(Moments.of(Series.of(np.arange(50)[None] < hits)), 0.95)
    assert (found["low"], found["high"]) == pytest.approx(
        tuple(stats.binomtest(hits, 50).proportion_ci())
    )


def test_too_few_nights_is_told_from_no_effect():
    variant = {"coin": {"rules.tie": "coin"}}
    few = comparison(100, **variant)
    needed = difference(few, "wins")["needed"]
    assert "too few nights to tell" in " ".join(few.findings)
    assert f"{needed:,}" in " ".join(few.findings)
    enough = comparison(2 * needed, **variant)
    assert "no effect larger than 0.12 on Ann's rounds won" in " ".join(enough.findings)


def test_the_stopping_point_depends_on_neither_workers_nor_what_is_stored():
    def run(folder, workers, **precision):
        target = {
            "precision": {"metric": "points", "player": "Ann", "half_width": "0.5%"} | precision
        }
        return dicenight.run(
            "fast-roller", set=RAW | target, out=folder, workers=workers, report=False
        ).summary

    dicenight.run("fast-roller", replications=9000, set=RAW, out="b", report=False)
    one, two = run("a", 1), run("b", 2)
    assert numbers_of(one) == numbers_of(two)
    points = one["players"]["Ann"]["points"]
    assert 0.004 < (points["high"] - points["mean"]) / points["mean"] <= 0.005
    short = run("c", 1, budget=300)
    assert (short["replications"], short["precision"]["reached"]) == (300, False)


def test_an_event_that_has_not_happened_yet_is_not_known_precisely():
    precision = {"metric": "buncos", "player": "Player 1", "half_width": "5%", "budget": 2000}
    scenario = {"game": "bunco", "rules": {"dice": 6, "sets": 1}, "precision": precision}
    assert not dicenight.run(scenario, report=False).summary["precision"]["reached"]


def test_rounding_in_a_fixed_pot_is_no_effect():
    results = dicenight.sweep(
        "prize-night",
        replications=5000,
        report=False,
        set={"sweep": {"players.*.speed": [1, 3], "rules.at_bell": ["stop", "finish_run"]}},
    )
    money = [row for row in results.summary["effects"] if row["metric"] in ("winnings", "profit")]
    assert [(row["verdict"], row["p"]) for row in money] == [("same", 1)] * 4


@pytest.mark.parametrize("case", range(5))
def test_equilibria_and_sensitivities_are_calibrated(case):
    rates = calibrate.calibrate(*list(planted_cases.cases())[case], experiments=5)
    assert [rate for rate in rates if not rate.sound] == []
