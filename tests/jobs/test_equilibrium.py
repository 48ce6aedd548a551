"""Equilibria of Bunco, and of made-up games whose equilibria are known."""

import shutil
from unittest import mock

import pytest
import ten_dice
from helpers import DATA, assert_estimate, numbers_of, refusal
from hypothesis import given, settings
from hypothesis import strategies as st

import dicenight
from benchmarks.planted import answer, payoff_game
from dicenight.report.base import report_of

TWO, THREE = ["steady", "rush"], ["dawdle", "steady", "rush"]
both_ways = pytest.mark.parametrize("better", ["more", "less"])
a_few = settings(max_examples=3)


def solved(payoff, players, strategies=TWO, better="more", count=160, noise=0.1, **keys):
    """The summary, and its report."""
    scenario = {"players": players, "replications": count, "smallest_effect": 0.05}
    scenario |= {"equilibrium": {"strategies": strategies}} | keys
    summary = answer("equilibrium", payoff_game(payoff, noise, better), scenario)
    return summary, report_of(summary)


def sign_of(better):
    return 1 if better == "more" else -1


def volunteering(cost):
    """All gain 1 if anybody rushes, and rushing has a cost."""
    return lambda own, others: 1 - cost if own == "rush" else float("rush" in others)


@both_ways
@a_few
@given(cost=st.floats(0.2, 0.7), players=st.integers(2, 5))
def test_volunteers_hold_back_as_theory_says(better, cost, players):
    summary, report = solved(volunteering(cost), players, better=better)
    assert summary["stable"] == summary["undecided"] == []
    assert_estimate(summary["mix"]["shares"]["steady"], cost ** (1 / (players - 1)))
    assert_estimate(summary["mix"]["costs"]["pay"], sign_of(better) * (1 - cost))
    assert summary["check"]["passed"]
    assert "no strategy is stable: the room settles at" in report.answer()
    for name, share in summary["shares"].items():
        assert f"{share:.0%} “{name}”" in report.answer()
    assert f"average player's pay by {'+' if better == 'more' else '-'}0." in report.findings()[2]
    assert "mix" in {figure.name for figure in report.all_figures()}


def test_the_cost_of_a_mix_is_the_average_players():
    """As written, Bo rushes and has 0.6, and Ann has 1. In the mix, each has 0.6."""
    players = [{"name": "Ann", "speed": 2}, {"name": "Bo", "strategy": "rush"}]
    block = {"strategies": TWO, "player": "Ann"}
    summary, _ = solved(volunteering(0.4), players, equilibrium=block)
    assert_estimate(summary["mix"]["costs"]["pay"], 0.6 - (1 + 0.6) / 2)


def test_a_large_room_is_not_taken_for_linear():
    summary, _ = solved(volunteering(0.3), 110)
    assert_estimate(summary["mix"]["shares"]["rush"], 1 - 0.3 ** (1 / 109))
    assert summary["mix"]["shares"]["rush"]["se"] < 0.002


def test_a_strategy_that_nobody_plays_leaves_the_mix_alone():
    def payoff(own, others):
        return -1 if own == "dawdle" else volunteering(0.3)(own, others)

    summary, report = solved(payoff, 12, THREE)
    assert summary["shares"]["dawdle"] == 0
    assert_estimate(summary["mix"]["shares"]["steady"], 0.3 ** (1 / 11))
    assert "dawdle" not in report.answer()


@both_ways
def test_a_lopsided_cycle_settles_at_its_mix(better):
    """Rock, paper and scissors, in which rock wins double."""
    wins = {("dawdle", "rush"): 2, ("rush", "steady"): 1, ("steady", "dawdle"): 1}

    def payoff(own, others):
        return wins.get((own, others[0]), 0) - wins.get((others[0], own), 0)

    summary, report = solved(payoff, 2, THREE, better)
    for name, truth in {"dawdle": 0.25, "steady": 0.5, "rush": 0.25}.items():
        assert_estimate(summary["mix"]["shares"][name], truth)
    assert "% “steady” and less of the others" in report.answer()
    best_replies = [row[:2] for row in report.table().rows]
    assert best_replies == [["dawdle", "steady"], ["steady", "rush"], ["rush", "dawdle"]]
    with mock.patch("dicenight.report.plots.heat_map") as heat_map:
        assert report.picture().svg
    among_rushers = sign_of(better) * heat_map.call_args.args[1][2]
    assert among_rushers == pytest.approx([2, -1, 0], abs=0.1)
    assert f"no {'rise' if better == 'more' else 'fall'} of over" in report.picture().caption


@both_ways
def test_a_mix_that_fails_on_fresh_replications_is_not_reported(monkeypatch, better):
    monkeypatch.setattr(
        "dicenight.jobs.equilibrium.settle", lambda _, start, *rest: 0.5 + 0 * start
    )
    summary, report = solved(volunteering(0.8), 4, better=better)
    assert (summary["mix"], summary["shares"], summary["check"]["passed"]) == (None, {}, False)
    assert_estimate(summary["check"]["gains"]["steady"], sign_of(better) * (0.8 - 0.5**3) / 2)
    assert "no mix was found" in report.answer()
    assert not any("settles" in sentence for sentence in report.findings())


@both_ways
@a_few
@given(order=st.permutations(THREE), harm=st.sampled_from([-3, 4]))
def test_the_dominant_strategy_is_reached_at_the_average_players_cost(better, order, harm):
    """It gains its player 1, and does `harm` to anybody who faces three who play it."""
    worst, middling, best = order

    def payoff(own, others):
        return {worst: -1, middling: 0, best: 1}[own] - harm * (others.count(best) == 3)

    players = [{"name": "Ann", "strategy": worst}, {"name": "G", "count": 3, "strategy": middling}]
    block = {"strategies": THREE, "player": "Ann"}
    summary, report = solved(payoff, players, better=better, noise=0.01, equilibrium=block)
    assert (summary["stable"], summary["reached"], summary["shares"][best]) == ([best], best, 1)
    cost = sign_of(better) * (1.25 - harm)
    assert_estimate(next(row for row in summary["costs"] if row["room"] == best), cost)
    way = "rises" if cost > 0 else "falls"
    assert f"settles at “{best}”, and the average player's pay {way} by" in report.answer()
    told, signs = " ".join(report.findings()), "+-"[:: sign_of(better)]
    assert (
        f"“{worst}”, one player gains by deviating: “{best}” changes her pay by {signs[0]}" in told
    )
    assert f"“{best}”, nobody gains by deviating: at best, “{middling}” changes her" in told
    stable = {row[0]: row[-1] for row in report.table().rows}
    assert stable == {worst: "no", middling: "no", best: "yes"}


@both_ways
@a_few
@given(stag=st.sampled_from(TWO), prize=st.sampled_from([3, 5, 40, 80]))
def test_a_stag_hunt_is_decided_by_mixed_rooms(better, stag, prize):
    """A hare is worth 1. From equal shares, all four others hunt the stag 1 time in 16."""

    def payoff(own, others):
        return prize * (others.count(stag) == 4) if own == stag else 1

    summary, report = solved(payoff, 5, better=better)
    (reached,) = (name for name in TWO if (name == stag) == (prize > 16))
    assert (summary["stable"], summary["reached"], summary["shares"][reached]) == (TWO, reached, 1)
    assert f"starts from equal shares settles at “{reached}”" in report.answer()


def test_a_stag_hunt_on_a_knife_edge_names_no_winner():
    summary, report = solved(lambda own, others: float(others == [own]), 2)
    assert (summary["stable"], summary["reached"]) == (TWO, None)
    assert "cannot be told" in report.answer()


@both_ways
@pytest.mark.parametrize("weak", TWO)
def test_a_weakly_dominated_strategy_is_stable_but_not_reached(better, weak):
    """The two pay the same in pure rooms, and in those with one deviator."""

    def payoff(own, others):
        return -1.0 if own == weak and len(set(others)) > 1 else 0

    summary, _ = solved(payoff, 5, better=better, noise=0.02)
    assert (summary["stable"], summary["shares"][weak]) == (TWO, 0)


@both_ways
@a_few
@given(gainer=st.sampled_from(TWO), gain=st.floats(0.015, 0.035))
def test_a_gain_under_the_smallest_effect_is_called_that(better, gainer, gain):
    _, report = solved(lambda own, _: gain * (own == gainer), 3, better=better, noise=0.01)
    small = "too small to matter (under 0.05)"
    assert report.answer().endswith(f"“{gainer}” does better, but the gain is {small}.")
    (sentence,) = (each for each in report.findings() if f"at best, “{gainer}”" in each)
    assert small in sentence
    assert "nobody gains" not in sentence


def test_a_hopeless_strategy_does_not_hide_which_of_the_others_takes_over():
    pay = {"dawdle": -5, "steady": 0, "rush": 0.03}
    summary, _ = solved(lambda own, _: pay[own], 3, THREE, noise=0.01)
    assert (summary["stable"], summary["reached"]) == (TWO, "rush")


def test_what_the_data_cannot_decide_is_said():
    summary, report = solved(lambda own, _: 0.05 * (own == "rush"), 2, count=2, noise=1)
    assert (summary["undecided"], summary["reached"]) == (TWO, None)
    assert "too few" in report.answer()
    assert {row[-1] for row in report.table().rows} == {"undecided"}


def test_the_metric_of_another_block_is_not_inherited():
    optimise = {"metric": "duration", "vary": {"tempo": [1, 2]}}
    loaded = dicenight.load({"game": "bunco", "optimise": optimise, "equilibrium": {}})
    assert loaded.jobs["equilibrium"].topic.metric.name == "wins"


def test_84_bunco_players_who_play_for_two_prizes_mostly_roll_fast():
    """A room of 32, solved with every count of slow players, gave 4.1 ± 0.7% slow."""
    prizes = [
        {"name": "Booby", "by": "fewest_rolls", "amount": "20%"},
        {"name": "Top", "by": "rolls", "amount": "80%"},
    ]
    rules = {"sets": 1, "targets": [1, 2], "buy_in": "$5", "prizes": prizes}
    block = {"metric": "profit", "strategies": {"slow": {"speed": 0.25}, "fast": {"speed": 4}}}
    scenario = {"game": "bunco", "players": 84, "rules": rules, "equilibrium": block}
    found = dicenight.equilibrium(scenario, replications=200, workers=1, report=False)
    slow = found.summary["mix"]["shares"]["slow"]
    assert_estimate(slow, 0.041)
    assert 0 < slow["se"] < 0.01


def test_a_few_races_that_end_alike_do_not_make_a_strategy_stable():
    """Rushing wins ten-dice races, but changes the winner of none of these four."""
    players = ["Ann", "Bo"]
    race = {"game": "ten_dice", "players": players, "rules": {"dice": 2}, "equilibrium": {}}
    options = {"plugins": [ten_dice.GAME], "engine": "simpy", "workers": 1, "report": False}
    few = dicenight.equilibrium(race, replications=4, **options).summary
    assert "same" in {row["verdict"] for row in few["payoffs"] if row["room"] == "steady"}
    assert few["stable"] == []


@pytest.mark.parametrize(("metric", "stable"), [("wins", "stall_and_hurry"), ("points", "rush")])
def test_what_is_stable_in_bunco(metric, stable):
    options = {"set": {"equilibrium.metric": metric}, "replications": 300, "report": False}
    results = dicenight.equilibrium("stable-strategy", workers=1, **options)
    summary = results.summary
    assert (summary["stable"], summary["shares"][stable], summary["mix"]) == ([stable], 1, None)
    assert len(summary["payoffs"]) == len(results.table("payoffs")) == 6
    lengths = {name: room["overall"]["duration"]["mean"] for name, room in summary["rooms"].items()}
    cost = next(
        row for row in summary["costs"] if (row["room"], row["metric"]) == ("rush", "duration")
    )
    assert_estimate(cost, -(lengths["steady"] - 23 * 60) / 2)


def test_strategies_may_be_options_and_resume_to_the_same_answer():
    strategies = {f"hold at {at}": {"options.hold_at": at} for at in (5, 21, 60)}
    scenario = {"game": "pig", "equilibrium": {"strategies": strategies}}
    first = dicenight.equilibrium(scenario, replications=2000, workers=1, report=False)
    assert first.summary["stable"] == ["hold at 21"]
    again = dicenight.equilibrium(first.folder / "scenario.yaml", workers=1, report=False)
    assert numbers_of(again.summary) == numbers_of(first.summary)


@pytest.mark.parametrize(
    ("block", "cause"),
    [
        ("strategies: [steady]", "needs at least 2"),
        ("strategies: [steady, rsh]", "did you mean 'rush'"),
        ("strategies: [rush, Rush]", "listed twice"),
        ("strategies: {a: {speed: 1}, b: {strategy: rush}}", "the same keys"),
        ("metric: duration", "whole room"),
        ("player: Nobody", "no player"),
    ],
)
def test_bad_blocks_are_refused(block, cause):
    assert cause in refusal(f"game: bunco\nequilibrium: {{{block}}}")


def test_a_result_of_release_1_1_is_told_with_a_warning():
    shutil.unpack_archive(DATA / "format-2.zip", "old")
    results = dicenight.open_results("old").runs[4]
    assert "to tell whether the room settles at" in results.findings[0]
    assert any("did not check it" in sentence for sentence in results.findings)
    assert "The mix that the room settles at" in results.report().read_text()
