from collections import Counter, defaultdict
from itertools import pairwise

from helpers import assert_same, columns
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario_strategies import (
    ANY_NIGHT,
    BASIC_NIGHT,
    BUNCO_RULES,
    CONSTANT,
    REAL_NIGHT,
    loaded,
)

import dicenight


def rounds_of(replay):
    """For each round: its first event, and its other events by kind."""
    rounds = []
    for event in replay.events:
        if event["event"] == "round_started":
            rounds.append((event, defaultdict(list)))
        rounds[-1][1][event["event"]].append(event)
    return rounds


@settings(max_examples=250)
@given(ANY_NIGHT, st.integers(0, 10**8))
def test_the_engines_agree(scenario, first):
    night = loaded(scenario | {"focus": "P1"})
    assert_same(columns(night, 3, "simpy", first), columns(night, 3, "fast", first))


@settings(max_examples=100)
@given(REAL_NIGHT, st.sampled_from([1, 0.8, 2]))
def test_the_engines_agree_on_real_players(scenario, tempo):
    night = loaded(scenario | {"tempo": tempo})
    assert_same(columns(night, 3, "simpy"), columns(night, 3, "fast"))


@given(ANY_NIGHT)
def test_the_cards_follow_from_the_tables(scenario):
    replay = dicenight.replay(loaded(scenario))
    points, wins = Counter(), Counter()
    for start, events in rounds_of(replay):
        assert sorted(name for table in start["tables"] for name in table) == sorted(replay.players)
        for finish in events["table_finished"]:
            seats, sides = start["tables"][finish["table"] - 1], start["sides"]
            # Partners sit opposite, and the same total goes on both their cards.
            points.update({name: finish["totals"][seat % sides] for seat, name in enumerate(seats)})
            wins.update(finish["winners"])
            assert not any(all("Ghost" in name for name in seats[side::2]) for side in (0, 1))
    for name, card in replay.players.items():
        assert (card["points"], card["wins"]) == (points[name], wins[name])
        assert card["wins"] + card["losses"] == len(rounds_of(replay))
    assert wins.total() * (sides - 1) == sum(card["losses"] for card in replay.players.values())


@given(ANY_NIGHT)
def test_a_tables_dice_have_one_holder_and_pass_to_the_left(scenario):
    for start, events in rounds_of(dicenight.replay(loaded(scenario))):
        for number, seats in enumerate(start["tables"], start=1):
            rolls = [roll for roll in events["roll"] if roll["table"] == number]
            assert (rolls[0]["player"], rolls[0]["start"]) == (
                start["first_rollers"][number - 1],
                start["time"],
            )
            for earlier, later in pairwise(rolls):
                assert earlier["time"] == later["start"]
                moved = seats.index(later["player"]) - seats.index(earlier["player"])
                assert moved % len(seats) in (0, 1)


@settings(max_examples=150)
@given(BASIC_NIGHT)
def test_after_the_bell_exactly_what_the_rule_allows_counts(scenario):
    for _, events in rounds_of(dicenight.replay(loaded(scenario))):
        (bell,) = {event["time"] for event in events["bell_rung"]}
        ringers = {event["table"] for event in events["bell_rung"]}
        play_offs = {event["table"]: event["time"] for event in events["play_off_started"]}
        turns = {}
        for roll in events["roll"]:
            table = roll["table"]
            if roll["start"] >= play_offs.get(table, float("inf")):
                continue
            if turns.get(table, {}).get("player") != roll["player"]:
                turns[table] = roll
            allowed = {
                "finish_turn": turns[table]["start"] < bell,
                "finish_run": turns[table] is not roll,
                "finish_roll": roll["start"] < bell,
                "count_rolled": roll["start"] < bell and roll["rolled"] <= bell,
                "stop": False,
            }[scenario["rules"]["at_bell"]]
            assert roll["counted"] == (roll["scored"] <= bell or allowed)
            assert roll["time"] <= bell or (roll["counted"] and table not in ringers)


@given(st.integers(5, 400), CONSTANT | st.just({"ticks": {}}), BUNCO_RULES)
def test_making_everybody_faster_changes_no_score(hundredths, timing, rules):
    def points(speed):
        players = [
            {"name": "A", "count": 4, "speed": speed, "strategy": "stall_and_hurry"},
            {"name": "B", "count": 4, "speed": 1.5 * speed},
        ]
        scenario = {"game": "bunco", "players": players, "timing": timing, "rules": rules}
        return columns(loaded(scenario), 200)["points"].tolist()

    assert points(hundredths / 100) == points(1)
