"""What the contract takes, on small games whose answers are known."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np
import pytest
from helpers import assert_mean, assert_same, columns

import dicenight
from dicenight import plugin
from dicenight.contest.dice import dice_for_simpy
from dicenight.plugin import NOBODY, TURN, Contest, Hand, Kit, Metric, Model, State, holder, roll
from dicenight.testing import check_game

CONSTANT = {"grab": 1, "roll": 1, "score": 1}
KIT = Kit()
DIE = KIT.dice(1)
COINS = KIT.dice(2, (0, 10), weights=(3, 1), labels=("tails", "heads"))
CUP = KIT.thing("the cup")
REST = KIT.activity("rest", 2)


@dataclass
class Card(Hand):
    points: int = 0
    faces: list[int] = field(default_factory=lambda: [0] * 6)


@dataclass
class Pot(State):
    bag: list[int] = field(default_factory=lambda: [3, 1])
    backwards: bool = False


class Options(Model):
    style: Literal["timid", "bold"] = "timid"


def points_of(table, me):
    return table.hands[me].points


def roll_a_die(table, me):
    return roll(DIE, 1)


def in_turn(table, me):
    return roll(DIE, 1) if holder(table, TURN) == me else plugin.wait_for(TURN)


def score_and_end(table, me, done):
    table.hands[me].points += done.score
    plugin.end_play(table)


def game_of(**given):
    """Unless it is told otherwise, everybody throws one die, and the first to finish ends play."""
    usual = {"next_action": roll_a_die, "apply": score_and_end, "takes_turns": False}
    contest = Contest(kit=KIT, hand=Card, state=Pot, total=points_of, **usual | given)
    metrics = [Metric(name, name, better="more") for name in ("points", "rolls")]
    return contest.game(
        name="own", description="", options=Options, metrics=metrics, fewest_players=1
    )


def loaded(game, **scenario):
    return dicenight.load({"game": "own", "timing": CONSTANT} | scenario, plugins=[game])


def played(game, count=1500, **scenario):
    scenario = loaded(game, **scenario)
    assert_same(columns(scenario, 20, "simpy"), columns(scenario, 20))
    return columns(scenario, count)


def test_unlike_and_weighted_dice(uncompiled):
    game = game_of(next_action=lambda table, me: roll(DIE, 1) + roll(COINS, 2))
    points = played(game, players=1)["points"]
    assert_mean(points, 3.5 + 2 * 2.5)
    assert_mean(points > 20, 1 / 16)
    told = dicenight.replay(loaded(game, players=1)).text().splitlines()[0].split()
    assert set(told[-2:]) <= {"heads", "tails"}


def test_the_chances_of_the_scores_are_those_of_fair_dice():
    kit = Kit()
    kit.dice(8)
    tables = dice_for_simpy(tuple((dice, die(None)) for dice, die in kit.sets), True)
    for count in (1, 3, 7):
        ways, handful = (
            Counter(map(sum, product(range(1, 7), repeat=count))),
            tables.handfuls[count],
        )
        outcomes = tables.outcomes[handful.outcomes : handful.outcomes_end]
        found = {outcome.score: outcome.chance for outcome in outcomes}
        assert found == pytest.approx({pips: n / 6**count for pips, n in ways.items()}, 1e-4)


def test_a_bag_is_drawn_from_without_replacement(uncompiled):
    def apply(table, me, done):
        bag = table.state.bag
        table.hands[me].points = plugin.draw_from(table, bag) + plugin.draw_from(table, bag)
        plugin.end_play(table)

    points = played(game_of(apply=apply), players=1)["points"]
    assert points.max() == 1
    assert_mean(points, 1 / 2)


def test_actions_that_end_at_one_instant_favour_no_seat(uncompiled):
    def apply(table, me, done):
        if holder(table, CUP) == NOBODY:
            plugin.take(table, CUP, me)
            table.hands[me].points = 1
        plugin.end_play(table)

    rows = played(game_of(apply=apply))
    assert (rows["rolls"] == 1).all()
    assert_mean(rows["wins"], 1 / 4)


@pytest.mark.parametrize(
    ("given", "winners"),
    [
        ({}, 1),
        ({"shares_ties": True}, 7 / 6),
        ({"wins": lambda t, me: points_of(t, me) == 6}, 1 / 3),
    ],
)
def test_one_winner_several_or_none(given, winners, uncompiled):
    assert_mean(played(game_of(**given), players=2)["wins"].sum(axis=1), winners)


def test_a_team_wins_together_by_its_best_total(uncompiled):
    rows = played(game_of(team=lambda table, me: me % 2, better="less"), 200)
    assert (rows["wins"][:, :2] == rows["wins"][:, 2:]).all()
    assert (rows["wins"].sum(axis=1) == 2).all()
    assert (np.where(rows["wins"], rows["points"], 7).min(1) == rows["points"].min(1)).all()


def reverse_on_a_six(table, me, done):
    card, pot = table.hands[me], table.state
    card.faces[done.score - 1] += 1
    card.points += done.score * (2 if table.options[me].style == "bold" else 1)
    pot.backwards = pot.backwards != (done.score == 6)
    plugin.give(
        table, TURN, plugin.right_of(table, me) if pot.backwards else plugin.left_of(table, me)
    )
    if card.faces.count(0) == 0:
        plugin.ring_bell(table, me)


def test_play_can_reverse_and_arrays_and_words_are_compiled():
    game = game_of(next_action=in_turn, apply=reverse_on_a_six, takes_turns=True)
    players = [{"name": "0", "options": {"style": "bold"}}, "1", "2"]
    scenario = loaded(game, players=players)
    rows, seat, step, pips = columns(scenario, 5), 0, 1, np.zeros(3)
    assert_same(rows, columns(scenario, 5, "simpy"))
    for event in dicenight.replay(scenario).events:
        if event["event"] == "roll":
            assert event["player"] == str(seat)
            pips[seat] += event["faces"][0]
            step *= -1 if event["faces"][0] == 6 else 1
            seat = (seat + step) % 3
    assert (rows["points"][0] == pips * [2, 1, 1]).all()


def test_an_activity_goes_at_the_players_pace_and_can_be_timed(uncompiled):
    game = game_of(next_action=lambda table, me: plugin.spend(REST))
    quick = [{"name": "Ann", "speed": 4}]
    assert played(game, 2, players=quick)["duration"][0] == 0.5
    timing = {"rest": {"dist": "uniform", "low": 4, "high": 12}}
    assert_mean(played(game, players=quick, timing=timing)["duration"], 2)


def rest_with_the_cup(table, me):
    return plugin.spend(REST) if holder(table, CUP) == me else roll(DIE, 1)


def take_on_an_even_face(table, me, done):
    if done.activity == REST:
        table.hands[me].points += 1
    elif done.score % 2 == 0:
        plugin.take(table, CUP, me)
    if table.hands[me].points == 3:
        plugin.retire(table, me)


@pytest.mark.parametrize("timing", [{}, CONSTANT, CONSTANT | {"rest": 3}, {"ticks": {}}])
@pytest.mark.parametrize("rules", [{}, {"timer": 12, "seating": "random"}])
def test_real_players_compete_alike_on_both_engines(timing, rules, uncompiled):
    game = game_of(next_action=rest_with_the_cup, apply=take_on_an_even_face)
    ann = {"name": "Ann", "speed": 2, "strategy": "hurry_when_behind"}
    scenario = {"players": [ann, "Bea", "Cleo"], "timing": timing, "rules": rules, "tiring": "50%"}
    check_game(game, scenario | {"haste": {"fumble": {"chance": "5%", "lasts": 2}}})


def test_who_waits_is_asked_again_after_each_action(uncompiled):
    def next_action(table, me):
        return roll(DIE, 1) if me == 0 or table.hands[0].rolls == 2 else plugin.wait()

    def apply(table, me, done):
        if me == 1:
            plugin.end_play(table)

    rows = played(game_of(next_action=next_action, apply=apply), 2, players=2)
    assert (rows["duration"][0], *rows["rolls"][0]) == (9, 3, 1)


def test_a_game_of_turns_in_which_actions_overlap_after_all():
    def next_action(table, me):
        return roll(DIE, 1) if table.hands[0].rolls else in_turn(table, me)

    def apply(table, me, done):
        table.hands[me].points += done.score
        plugin.interrupt(table, 1 - me if done.score == 6 else me)
        if table.hands[me].points > 20:
            plugin.end_play(table)

    rows = played(game_of(next_action=next_action, apply=apply, takes_turns=True), 50, players=2)
    assert rows["rolls"][:, 1].any()
