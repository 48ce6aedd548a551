import math
import shutil
from pathlib import Path

import pytest
from helpers import DATA, assert_estimate, numbers_of, refusal
from hypothesis import given, settings
from hypothesis import strategies as st

import dicenight
from benchmarks.planted import LEVEL, answer, formula_game
from dicenight.report.base import report_of

SHORT = {"sets": 2, "targets": [1, 2], "breaks": [{"after_set": 1, "lasts": 60}]}
PAUSES = {
    "rules.changeover": {"from": 0, "to": "2 min"},
    "rules.breaks.0.lasts": {"from": 0, "to": "12 min"},
    "rules.buy_in": {"from": 1, "to": 5},
}


def analysed(block, count=8, out="out", players=4, rules=SHORT, **options):
    scenario = {"game": "bunco", "players": players, "rules": rules, "sensitivity": block}
    return dicenight.sensitivity(scenario, replications=count, report=False, out=out, **options)


def test_the_shares_of_linear_pauses_follow_from_their_ranges():
    """Three changeovers span 360 s and the break 720 s, so their variances are as 1 to 4."""
    results = analysed({"metric": "duration", "vary": PAUSES, "samples": 64})
    changeover, pause, idle = results.summary["indices"]
    for index, share, slope in ((changeover, 0.2, 360), (pause, 0.8, 720)):
        assert index["first"]["mean"] == pytest.approx(share, abs=1e-4)
        assert index["total"]["mean"] == pytest.approx(share, abs=1e-4)
        assert index["slope"]["mean"] == pytest.approx(slope)
    assert idle["total"]["mean"] == idle["first"]["mean"] == 0
    low, high = results.summary["range"]
    assert high - low == pytest.approx(1080 - 2 * math.sqrt(0.1 * 360 * 720), rel=0.1)
    assert "break" in results.findings[0].lower()
    assert not Path("out/data").exists()


UNIT = {"from": 0, "to": 1}
both_ways = pytest.mark.parametrize("better", ["more", "less"])
a_few = settings(max_examples=3)


def planted(mean, vary, count=16, samples=32, against=False, seed=1, smallest=0.1, **game):
    """The summary, and its report. `against` takes the difference from a mean of 0."""
    block = {"vary": {f"rules.{key}": own for key, own in vary.items()}, "samples": samples}
    block |= {"against": {"rules.on": False}} if against else {}
    keys = {"seed": seed, "replications": count, "smallest_effect": smallest, "sensitivity": block}
    played = formula_game(lambda rules: rules.on * mean(rules), **{"noise": 0.2} | game)
    summary = answer("sensitivity", played, keys)
    return summary, report_of(summary)


def assert_shares(summary, kind, truths, margin):
    for index, truth in zip(summary["indices"], truths, strict=True):
        share = index[kind]
        assert_estimate(share, truth)
        assert 0 <= share["low"] <= share["mean"] <= share["high"] <= 1
        assert share["high"] - share["low"] < 2 * margin


def test_ishigamis_function_under_noise():
    def ishigami(rules):
        x, y, z = (math.pi * (2 * share - 1) for share in (rules.x, rules.y, rules.z))
        return math.sin(x) + 7 * math.sin(y) ** 2 + 0.1 * z**4 * math.sin(x)

    summary, report = planted(ishigami, dict.fromkeys("xyz", UNIT), samples=256, noise=2)
    assert_shares(summary, "first", [0.3139, 0.4424, 0], 0.03)
    assert_shares(summary, "total", [0.5576, 0.4424, 0.2437], 0.03)
    alone, in_all = (float(cell.split()[0]) for cell in report.table().rows[0][1:])
    assert (alone, in_all) == pytest.approx((31.4, 55.8), abs=4)
    told = " ".join(report.findings())
    assert ["What the x does" in told, "What the y does" in told] == [True, False]


def test_a_step_a_kink_and_a_choice_get_their_shares_and_their_curves():
    heights = {"north": 0, "east": 0.6, "south": 0}
    vary = {"x": UNIT, "y": UNIT, "route": list(heights)}

    def mean(rules):
        return (rules.x > 0.3) + 2 * abs(rules.y - 0.5) + heights[rules.route]

    summary, report = planted(mean, vary, samples=256)
    parts = [0.21, 1 / 12, 0.08]
    assert_shares(summary, "total", [part / sum(parts) for part in parts], 0.04)
    step, kink, _ = summary["indices"]
    for cell in summary["curves"]["rules.x"]:
        assert_estimate(cell["mean"], LEVEL + 0.7 + (cell["start"] > 0.3))
    for cell in summary["curves"]["rules.route"]:
        assert_estimate(cell["mean"], LEVEL + 1.2 + heights[cell["start"]])
    assert_estimate(step["slope"], 1)
    assert_estimate(kink["slope"], 0)
    figures = report.all_figures()
    assert [figure.name for figure in figures] == ["shares", "curve-1", "curve-2", "curve-3"]
    assert "south" in "".join(figure.svg for figure in figures[2:])


@both_ways
@a_few
@given(order=st.permutations("xyz"), slope=st.sampled_from([-3, 3]))
def test_the_words_name_what_matters_most_and_its_direction(better, order, slope):
    most, less, least = order

    def mean(rules):
        return slope * getattr(rules, most) - getattr(rules, less)

    summary, report = planted(mean, dict.fromkeys("xyz", UNIT), better=better, count=100)
    share = summary["indices"]["xyz".index(most)]["total"]
    assert_estimate(share, 0.9)
    assert report.answer().startswith(f"The {most} matters most")
    assert f"{share['mean']:.0%} of the variation" in report.answer()
    assert f"The {least} has a part in less than 5% of the variation." in report.findings()
    shares, assumptions = report.all_tables()
    assert [row[0] for row in shares.rows] == [f"the {name}" for name in order]
    assert float(assumptions.rows[0][2].split()[0]) == pytest.approx(slope, abs=0.1)
    (lowest,) = (each for each in report.findings() if each.startswith("The lowest"))
    assert f"the {most} at {int(slope < 0)}," in lowest.partition("highest")[0]


def test_of_two_equal_assumptions_neither_is_called_the_first():
    _, report = planted(lambda rules: rules.x + rules.y, {"x": UNIT, "y": UNIT})
    assert report.answer().startswith("It cannot be told whether the")


def test_end_to_end_is_no_slope():
    """A line through this curve falls, and its ends rise."""
    summary, _ = planted(lambda rules: rules.x + math.sin(2 * math.pi * rules.x), {"x": UNIT})
    assert_estimate(summary["indices"][0]["slope"], 1)
    summary, _ = planted(lambda rules: 3 * rules.steps, {"steps": {"from": 1, "to": 3}}, noise=0)
    assert summary["indices"][0]["slope"]["mean"] == pytest.approx(6)


@pytest.mark.parametrize(
    ("in_corner", "verdict"),
    [(-1, "changes its sign"), (0.02, ": too small to matter (under 0.1)"), (0.5, "survives")],
)
@a_few
@given(sign=st.sampled_from([-1, 1]), corner=st.sampled_from([0, 1]))
def test_a_finding_is_judged_at_its_worst(in_corner, verdict, sign, corner):
    """The difference is above 0.5 for 19 in 20 of the values."""

    def mean(rules):
        return sign * (2 - (2 - in_corner) * (abs(1 - corner - rules.x) * rules.y) ** 3)

    summary, report = planted(mean, {"x": UNIT, "y": UNIT}, against=True, count=400, samples=64)
    assert verdict in report.notes()[0]
    assert f"the x at {corner}" in report.notes()[0]
    assert_estimate(summary["extremes"][sign < 0]["mean"], sign * in_corner)


def test_noise_alone_shows_neither_shares_nor_survival():
    _, report = planted(lambda _: 0.2, {"x": UNIT, "y": UNIT}, count=2, against=True, noise=5)
    assert report.answer().startswith("There are too few")
    assert "too few" in report.notes()[0]
    assert report.table().title == "The assumptions"


def test_a_variation_under_the_smallest_effect_is_called_that():
    _, report = planted(lambda rules: rules.x, {"x": UNIT, "y": UNIT}, smallest=2)
    assert report.answer().endswith("changes the height by enough to matter (2).")


def test_a_choice_that_was_never_played_gets_no_share():
    vary = {"route": ["north", "south"], "x": UNIT}
    summary, report = planted(
        lambda rules: rules.x, vary, samples=64, allows=lambda rules: rules.route == "north"
    )
    assert summary["indices"][0]["total"]["mean"] is None
    never, left_out = report.notes()
    assert never == "Nothing was played with the route at “south”."
    assert left_out.startswith(f"{summary['refused']} of 64 samples were left out")
    assert "these do not go together" in left_out
    assert "route" not in str([table.rows for table in report.all_tables()])


def test_values_that_do_not_go_together_leave_the_shares_of_the_others():
    summary, report = planted(
        lambda rules: rules.x + 2 * rules.y,
        {"x": UNIT, "y": UNIT},
        samples=128,
        allows=lambda rules: rules.x < rules.y + 0.5,
    )
    assert_shares(summary, "first", [0.2, 0.8], 0.05)
    assert "roughly" in report.answer()
    assert "left out" in report.notes()[0]


def test_a_few_games_show_what_the_tempo_does():
    block = {"metric": "duration", "samples": 32, "budget": 960}
    block["vary"] = {"tempo": {"from": 0.25, "to": 4}}
    results = dicenight.sensitivity({"game": "pig", "sensitivity": block}, report=False, workers=1)
    assert results.findings[0].startswith("The tempo of the room changes the length")
    lowest, highest = (each["mean"]["mean"] for each in results.summary["extremes"])
    assert highest / lowest == pytest.approx(16, rel=0.25)


def test_against_takes_the_difference_from_a_variant():
    block = {
        "metric": "duration",
        "vary": PAUSES,
        "samples": 32,
        "against": {"rules.breaks.0.lasts": 0},
    }
    summary = analysed(block).summary
    assert [index["total"]["mean"] for index in summary["indices"]][::2] == [0, 0]
    assert_estimate(summary["mean"], 360)


def test_what_changes_nothing_is_said_to():
    results = analysed({"metric": "wins", "player": "Player 1", "vary": PAUSES, "samples": 32})
    assert {index["total"]["mean"] for index in results.summary["indices"]} == {None}
    assert results.findings[0].startswith("None of these assumptions changes")
    assert results.report().is_file()


def test_it_resumes_and_is_the_same_on_any_workers():
    block = {"metric": "points", "vary": {"rules.bell_score": {"from": 5, "to": 9}}, "samples": 32}
    first = analysed(block, workers=1)
    kept, *lost = sorted(Path("out/notes").iterdir())
    written = kept.stat().st_mtime_ns
    for note in lost[::2]:
        note.unlink()
    stored = dicenight.sensitivity(
        first.folder / "scenario.yaml", out="out", workers=2, report=False
    )
    assert numbers_of(stored.summary) == numbers_of(first.summary)
    assert kept.stat().st_mtime_ns == written


def test_values_that_the_game_refuses_do_not_end_it():
    vary = {"rules.dice": {"from": 1, "to": 6}, "rules.changeover": {"from": 0, "to": 60}}
    results = analysed(
        {"metric": "duration", "vary": vary, "samples": 64}, rules=SHORT | {"bell_score": 3}
    )
    assert 0 < results.summary["refused"] < 32
    assert any("Nothing was played with the number of dice at 1" in own for own in results.findings)


def test_without_replications_a_budget_sizes_the_job_and_is_stored_with_it():
    loaded = dicenight.load({"game": "bunco", "rules": SHORT, "sensitivity": {"vary": PAUSES}})
    size = loaded.jobs["sensitivity"].size()
    assert 290_000 < size["points"] * size["replications"] <= 300_000
    assert dicenight.load(loaded.to_dict()).jobs["sensitivity"].size() == size


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("vary: {}", "needs at least 1"),
        ("vary: {rules.changeover: {from: 9, to: 1}}", "reversed"),
        ("vary: {rules.changeover: {from: 1, to: 1}}", "empty"),
        ("vary: {rules.chngeover: {from: 1, to: 2}}", "did you mean 'changeover'"),
        ("vary: {rules.at_bell: [stop, stp]}", "did you mean 'stop'"),
        ("vary: {rules.sets: [1, 2]}, against: {rules.tie: con}", "did you mean 'coin'"),
        ("vary: {rules.sets: [1, 2]}, samples: 100", "power of two"),
        ("vary: {rules.sets: [1, 2]}, budget: 10", "too small"),
        ("vary: {rules.sets: [1, 2]}, budget: 1e10", "at most"),
    ],
)
def test_bad_blocks_are_refused(block, cause):
    assert cause in refusal(f"game: bunco\nsensitivity: {{{block}}}")


def test_a_result_of_release_1_1_claims_no_more_than_was_played():
    shutil.copytree(DATA / "written-by-1.1.0", "old")
    results = dicenight.open_results("old")
    assert results.findings[0].startswith("The tempo of the room matters most")
    assert (
        "Whether the finding holds at the ends of the ranges was not checked." in results.findings
    )
    assert "change along a fitted line" in results.report().read_text()
