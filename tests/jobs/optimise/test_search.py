"""The search, on a formula whose best values are known."""

import pytest
from helpers import assert_estimate
from landscape import BEST_STEPS, PEAKS, gain_of, optimum, rules_of, scenario, true_height
from scipy.stats import norm

import dicenight
from dicenight.report.base import report_of


def span(start, to, **more):
    return {"from": start, "to": to, **more}


def said(summary):
    return " ".join(report_of(summary).findings())


def test_it_searches_continuous_whole_and_listed_values_together():
    vary = {"x": span(0, 10), "y": span(-5, 5), "steps": span(0, 30), "route": list(PEAKS)}
    summary = optimum(scenario(vary))
    found = rules_of(summary)
    assert (found["route"], type(found["steps"])) == ("east", int)
    assert true_height(**found) > 100 + PEAKS["east"][1] - 0.15
    assert_estimate(gain_of(summary), true_height(**found) - true_height())
    assert summary["improves"]
    assert summary["feasible"]
    assert summary["search"]["method"] == "evolution"


def test_it_closes_in_on_a_small_part_of_wide_ranges():
    found = rules_of(optimum(scenario({"steps": span(0, 1000), "x": span(0.01, 100, scale="log")})))
    assert abs(found["steps"] - BEST_STEPS) <= 1
    assert found["x"] == pytest.approx(3.7 / 1.125, abs=0.4)


def test_a_small_space_is_tried_whole():
    summary = optimum(scenario({"steps": span(10, 16), "route": list(PEAKS)}))
    assert rules_of(summary) == {"steps": BEST_STEPS, "route": "north"}
    assert (summary["evaluated"], summary["search"]["method"]) == (21, "every choice")


def test_the_goal_can_be_reversed_and_the_best_then_lies_on_a_bound():
    summary = optimum(scenario({"x": span(1, 9)}, goal="least"))
    assert rules_of(summary) == {"x": 9}
    assert (summary["goal"], summary["improves"]) == ("least", True)
    assert summary["profiles"][0]["bound"] == "to"
    assert "at the high end of its range" in said(summary)


def test_a_metric_is_searched_in_its_better_direction():
    assert rules_of(optimum(scenario({"x": span(1, 9)}, metric="cost"))) == {"x": 1}


def test_a_value_that_does_not_matter_is_said_to_and_stays_as_written():
    """Here it has noise of its own, which moves it about one time in seven."""
    vary = {"idle": span(0, 10), "steps": span(0, 20)}
    summaries = [optimum(scenario(vary, seed=seed, budget=50_000)) for seed in range(5)]
    usual = [own for own in summaries if rules_of(own) == {"idle": 4, "steps": BEST_STEPS}]
    assert len(usual) >= 3
    assert [each["matters"] for each in usual[0]["profiles"]] == [False, True]
    assert "does not matter" in said(usual[0])


def test_a_profile_has_the_true_differences():
    (profile,) = optimum(scenario({"steps": span(8, 18)}))["profiles"]
    assert [step["value"] for step in profile["steps"]] == list(range(8, 19))
    for step in profile["steps"]:
        assert_estimate(
            step, true_height(steps=step["value"]) - true_height(steps=profile["value"])
        )


@pytest.mark.parametrize("steps", [span(0, 20), [1, 2]])
def test_it_says_when_nothing_beats_the_scenario_as_written(steps):
    summary = optimum(scenario({"steps": steps}, {"steps": BEST_STEPS}))
    assert not summary["improves"]
    assert report_of(summary).answer().startswith("Nothing")
    assert report_of(summary).to_paste() == ""


def test_the_gain_of_a_choice_among_equals_is_not_flattered():
    """On the search's own replications, the best of forty would be 2 standard errors ahead."""
    vary, seeds = {"idle": list(range(10, 50))}, range(25)
    gains = [gain_of(optimum(scenario(vary, seed=s, budget=3000), replications=50)) for s in seeds]
    assert abs(sum(gain["mean"] / gain["se"] for gain in gains)) < 4 * len(seeds) ** 0.5


@pytest.mark.parametrize(
    ("constraint", "edge"),
    [
        ({"at_most": 2.5}, 2.5),
        ({"at_least": 1, "at_most": 2.5}, 2.5),
        ({"at_most": 4, "chance": "90%"}, 4 - norm.ppf(0.9)),
    ],
)
def test_the_best_lies_just_within_a_constraint(constraint, edge):
    summary = optimum(scenario({"x": span(0, 100)}, subject_to=[{"metric": "cost", **constraint}]))
    x = rules_of(summary)["x"]
    assert edge - 0.25 < x < edge
    assert summary["feasible"]
    truth = norm.cdf(4 - x) if "chance" in constraint else x
    assert_estimate(summary["constraints"][0]["best"], truth)


def test_a_constraint_may_cost_something():
    summary = optimum(scenario({"x": span(0, 10)}, subject_to={"metric": "cost", "at_most": 1}))
    assert summary["feasible"]
    assert gain_of(summary)["verdict"] == "lower"
    assert summary["constraints"][0]["as_written"]["verdict"] == "missed"
    assert "as written does not meet" in said(summary)
    assert not report_of(summary).answer().startswith("Nothing")


@pytest.mark.parametrize("x", [span(3, 10), [7, 3, 5]])
@pytest.mark.parametrize("chance", [None, "99%"])
def test_it_says_when_no_choice_meets_the_constraints(x, chance):
    limit = {"metric": "cost", "at_most": -3, "chance": chance}
    summary = optimum(scenario({"x": x}, subject_to=[limit]))
    assert not summary["feasible"]
    assert rules_of(summary)["x"] < 3.3
    assert report_of(summary).answer() == "The search found no choice that meets the constraints."


@pytest.mark.parametrize("limit", ["refused_above", "endless_above"])
@pytest.mark.parametrize("x", [span(0, 10), [0, 1, 2.9, 3.5, 9]])
def test_what_the_game_refuses_does_not_end_the_search(limit, x):
    summary = optimum(scenario({"x": x}, {limit: 2.9}))
    assert 2.4 < rules_of(summary)["x"] <= 2.9
    assert summary["search"]["refused"] > 0
    assert "that the game refused" in said(summary)


def test_a_search_in_which_nothing_can_be_played_says_why():
    with pytest.raises(dicenight.InputError, match=r"refused all .* went on too long"):
        optimum(scenario({"x": [5, 6]}, {"endless_above": 3}))


@pytest.mark.parametrize("budget", [1000, 1777, 12_345])
@pytest.mark.parametrize(
    "vary",
    [
        {"steps": span(1, 12)},
        {"steps": span(1, 40), "route": list(PEAKS)},
        {"x": span(0, 9), "y": span(0, 9), "idle": [3], "steps": span(0.5, 1.5)},
        {"x": [3, 1, 2, 9, 5, 4], "y": [3, 1, 2, 9, 5, 4], "route": list(PEAKS)},
    ],
)
def test_the_budget_is_never_passed(vary, budget):
    summary = optimum(scenario(vary, budget=budget), replications=2)
    assert 0 < summary["search"]["played"] <= budget


def test_the_count_of_fresh_replications_does_not_change_the_search():
    given = scenario({"x": span(0, 10), "y": span(-5, 5)}, budget=20_000)
    few, many = optimum(given, replications=1), optimum(given, replications=500)
    assert (few["replications"], many["replications"]) == (1, 500)
    for key in ("profiles", "evaluated", "search"):
        assert few[key] == many[key]
    assert said(few)


def test_a_precision_is_that_of_the_gain():
    given = scenario({"x": [1, 3]}, budget=1000)
    summary = optimum(given, precision={"metric": "height", "half_width": 0.05})
    gain = gain_of(summary)
    assert summary["precision"]["reached"]
    assert 0.02 < gain["high"] - gain["mean"] <= 0.05
