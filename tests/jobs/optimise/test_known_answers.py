"""Searches in the real games, against answers that were found another way."""

from contextlib import closing

import pytest
from helpers import assert_estimate
from landscape import gain_of, optimum
from pig.solver import first_wins

import dicenight
from benchmarks import calibrate, search
from dicenight.execution.evaluator import Evaluator
from dicenight.execution.options import Execution
from dicenight.jobs.common.runner import Runner
from dicenight.report.base import report_of

# The best of a grid of 729, for speeds from 0.5 to 2 with no cost of haste: benchmarks/search.py.
BEST_PACE = {
    "when": [
        {"table": "side", "lead": {"at_most": -1}, "factor": 2},
        {"table": "side", "lead": {"at_least": 0}, "factor": 0.5},
    ]
}


def test_it_finds_the_best_pace():
    summary = optimum("best-pace", replications=3000, **{"optimise.budget": 60_000})
    variants = {"steady": {}, "found": summary["best"]["values"]}
    variants["known"] = {"players.Ann.strategy": BEST_PACE}
    changes = {"compare": {"variants": variants}, "remove_luck": True}
    compared = dicenight.compare(
        "best-pace", set=changes, replications=3000, seed=2, workers=1, report=False
    ).summary
    gains = {row["variant"]: row for row in compared["differences"] if row["metric"] == "wins"}
    assert gains["found"]["mean"] >= 0.97 * gains["known"]["mean"]
    assert (
        abs(gain_of(summary)["mean"] - gains["found"]["mean"]) < 4 * 2**0.5 * gains["found"]["se"]
    )
    answer = report_of(summary).answer()
    assert answer.startswith("At a side table, roll slowly unless you are behind")


def test_it_finds_the_best_hurry_of_a_dense_sweep():
    summary = optimum("best-speed", replications=100, **{"optimise.budget": 20_000})
    found = summary["best"]["values"]["players.Ann.speed"]
    speeds = sorted({found, *(1.5 + step / 10 for step in range(15))})
    changes = {"sweep.players.Ann.speed": speeds}
    swept = dicenight.sweep(
        "best-speed", set=changes, replications=1500, seed=2, workers=1, report=False
    ).summary
    gains = {row["value"]: row for row in swept["effects"] if row["metric"] == "points"}
    top = max(gains.values(), key=lambda row: row["mean"])
    assert 1.7 < top["value"] < 2.7
    assert gains[found]["mean"] > top["mean"] - 4 * top["se"]
    assert abs(found - top["value"]) < 0.5
    assert summary["profiles"][0]["bound"] is None


def test_it_finds_the_best_total_to_hold_at_beyond_a_lower_peak():
    chances = {total: first_wins(total, 20) for total in range(5, 51)}
    best = max(chances, key=chances.get)
    summary = optimum("pig-best", **{"optimise.budget": 1_000_000})
    assert summary["best"]["values"] == {"players.Ann.options.hold_at": best}
    assert_estimate(summary["best"]["players"]["Ann"]["wins"], chances[best])
    assert_estimate(gain_of(summary), chances[best] - chances[20])
    assert gain_of(summary)["luck_reduction"] > 2


@pytest.mark.parametrize(
    ("given", "tables"),
    [
        ({"game": "pig", "rules": {"timer": "2 min"}}, ("any",)),
        ({"game": "bunco", "players": 4}, ("any",)),
        ({"game": "bunco", "players": 120, "rules": {"sets": 1}}, ("head", "side")),
    ],
)
def test_only_the_tables_that_a_game_has_are_searched(given, tables):
    job = dicenight.load(given | {"optimise": {"pace": {"from": 0.5, "to": 2}}}).jobs["optimise"]
    with closing(Evaluator(job.scenario, Execution("fast", workers=1))) as evaluator:
        assert job.trials(Runner(evaluator)).domain.pacing.tables == tables


def test_pace_changes_nothing_in_a_game_without_a_clock():
    block = {"pace": {"from": 0.5, "to": 2}, "budget": 10_000}
    summary = optimum({"game": "pig", "players": ["Ann", "Bob"], "optimise": block})
    assert summary["best"]["values"] == {"players.Ann.strategy": "steady"}
    assert gain_of(summary)["verdict"] == "same"


@pytest.mark.parametrize("case", list(search.calibration_cases()))
def test_its_intervals_and_verdicts_are_calibrated(case):
    assert [rate for rate in calibrate.calibrate(*case, experiments=12) if not rate.sound] == []
