"""The framework's part of a turn-taking game, on a small one. Its kernel runs uncompiled."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Literal

import cloudpickle
import pytest
from helpers import assert_mean, assert_same, columns

import dicenight
from dicenight.plugin import Hand, Metric, Model, Then, Turns, Whole
from dicenight.testing import check_game

pytestmark = pytest.mark.usefixtures("uncompiled")


class Rules(Model):
    dice: Whole = 2
    lives: Whole = 2
    seating: Literal["listed", "random"] = "listed"
    timer: float | None = None


@dataclass
class Lives(Hand):
    left: int = 0


def begin(table):
    for player in range(len(table.hands)):
        table.hands[player].left = table.rules.lives


def record(table, player, pips):
    """A multiple of 3 throws again, and any other odd sum costs a life."""
    if pips % 3 == 0:
        return Then.ROLL_AGAIN
    table.hands[player].left -= pips % 2
    return Then.PASS if table.hands[player].left else Then.OUT


TURNS = Turns(
    hand=Lives,
    begin=begin,
    dice=lambda table, player: table.rules.dice,
    most_dice=8,
    record=record,
    total=lambda table, player: table.hands[player].left,
    measure=lambda games: {"seat": games.hands["seat"], "turns": games.state["turns"]},
)


def game_of(turns):
    metrics = [
        Metric("wins", "wins", better="more", kind="chance"),
        Metric("seat", "seat", better="less"),
        Metric("turns", "turns", better="less", per="replication"),
    ]
    return turns.game(name="lives", description="", rules=Rules, metrics=metrics)


def loaded(turns=TURNS, **rules):
    return dicenight.load({"game": "lives", "rules": rules}, plugins=[game_of(turns)])


@pytest.mark.parametrize("rules", [{}, {"dice": 8, "seating": "random"}, {"timer": 21}])
def test_both_engines_play_it_alike(rules):
    players = [{"name": "Ann", "strategy": "stall_and_hurry"}, "Bob", "Cy"]
    timing = {"grab": 1, "roll": 1, "score": 1}
    check_game(game_of(TURNS), {"players": players, "timing": timing, "rules": rules})


def test_the_dice_go_round_the_seats_of_those_who_are_still_in():
    for number in range(10):
        replay = dicenight.replay(loaded(seating="random"), number)
        queue = sorted(replay.players, key=lambda name: replay.players[name]["seat"])
        lost, turns = Counter(), 0
        for roll in (event for event in replay.events if event["event"] == "roll"):
            assert roll["player"] == queue[0]
            if sum(roll["faces"]) % 3:
                player, turns = queue.pop(0), turns + 1
                lost[player] += sum(roll["faces"]) % 2
                queue += [player] if lost[player] < 2 else []
        assert [replay.events[-1]["player"]] == queue
        assert replay.overall["turns"] == turns


def test_even_a_foolish_guess_of_worth_is_unbiased():
    turns = replace(
        TURNS, worth=lambda table, player, pips, lead: (pips + lead) ** 2 * (player + 1)
    )
    played = columns(loaded(turns, timer=30), 300, "simpy", luck=True)
    assert played["luck_wins"].std() > 10
    assert_mean(played["luck_wins"], 0)
    assert "luck_wins" not in columns(loaded(turns), 2)


@pytest.mark.parametrize("engine", ["simpy", "fast"])
def test_a_throw_of_too_many_dice_is_a_fault(engine):
    with pytest.raises(dicenight.DicenightError, match="from 1 to `most_dice`"):
        columns(loaded(dice=9), 1, engine)


def test_a_score_that_does_not_add_up_over_many_dice_is_a_fault():
    with pytest.raises(dicenight.DicenightError, match="must add up over the dice"):
        columns(loaded(replace(TURNS, score=max)), 1)


def test_a_hand_cannot_take_a_field_of_the_framework():
    @dataclass
    class Counting(Hand):
        rolls: int = 0

    with pytest.raises(TypeError, match=r"Counting\.rolls is the framework's"):
        replace(TURNS, hand=Counting)


def test_a_worker_builds_the_game_once():
    game = game_of(TURNS)
    one, two = (cloudpickle.loads(cloudpickle.dumps(game)) for _ in range(2))
    assert one.kernel.__self__ is two.kernel.__self__
    sent = dicenight.load({"game": "lives"}, plugins=[one])
    assert_same(columns(sent, 3), columns(loaded(), 3))


def test_all_that_a_notebook_gives_counts_towards_the_fingerprint():
    def fingerprint(source):
        cell = {"__name__": "notebook"}
        exec(f"given = dict({source})", cell)
        return game_of(replace(TURNS, **cell["given"])).fingerprint

    sources = ["", "better='less'", "score=max", "dice=lambda *_: 1", "dice=lambda *_: 2"]
    assert len(set(map(fingerprint, sources))) == len(sources)
    assert fingerprint(sources[-1]) == fingerprint(sources[-1])
