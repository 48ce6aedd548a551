import logging

import numpy as np
import pytest
from helpers import assert_mean, columns, refusal

import dicenight
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.jobs.common.job import job_of
from dicenight.jobs.plan import Plan
from dicenight.report.base import report_of
from dicenight.storage.upgrades import upgraded

NIGHTS = 1000
BREAK = {"after_set": 2, "lasts": "15 min"}


def evening(end="9:30 pm", rules=None, last_time=None, sure="90%", **top):
    block = {"start": "7:00 pm", "end": end, "sure": sure, "last_time": last_time}
    return {"game": "bunco", "players": 8, "rules": rules or {}, "plan": block} | top


def plan(scenario, count=NIGHTS):
    loaded = dicenight.load(scenario, set={"replications": count})
    return answer_in_memory(job_of(loaded, "plan"), Execution("fast", 1))


def lengths(scenario, sets, count=NIGHTS, first=0, **values):
    return columns(scenario, count, first=first, **{"rules.sets": sets}, **values)["duration"]


def options_of(summary):
    return {option["sets"]: option for option in summary["options"]}


@pytest.mark.parametrize("sure", [0.5, 0.9, 0.99])
def test_the_answer_is_the_most_sets_that_end_in_time_that_surely(sure):
    scenario = evening("9:00 pm", {"targets": [1, 2, 3], "breaks": [BREAK]}, sure=sure)
    summary = plan(scenario)
    sets, options = summary["sets"], options_of(summary)
    assert {sets - 1, sets, sets + 1} <= options.keys()
    for count, option in options.items():
        played = np.sort(lengths(scenario, count))
        in_time = (played <= 7200).sum()
        assert (in_time >= round(sure * NIGHTS)) == (count <= sets)
        assert option["overrun"]["mean"] == pytest.approx(1 - in_time / NIGHTS)
        assert option["duration"]["mean"] == pytest.approx(played.mean())
        assert option["percentiles"]["50"] == pytest.approx(played[NIGHTS // 2 - 1], abs=0.5)
        assert option["ends_by"] == 60 * np.ceil(played[round(sure * NIGHTS) - 1] / 60)


CLOCKWORK = {"bell_table": "none", "timer": "4 min", "at_bell": "stop", "tie": "coin"}


def test_the_timetable_of_a_night_that_runs_like_clockwork():
    """A set is 6 rounds of 4 min with 5 changeovers, and the last roll lands on the end."""
    summary = plan(
        evening("9:14 pm", CLOCKWORK | {"breaks": [BREAK, BREAK | {"after_set": 4}]}), 50
    )
    assert summary["sets"] == 4
    assert [option["overrun"]["mean"] for option in summary["options"]] == [0, 0, 1]
    timetable = report_of(summary).tables()[0]
    assert timetable.rows == [
        ["Set 1", "7:00 pm", "7:29 pm", "7:29 pm", ""],
        ["Set 2", "7:30 pm", "7:59 pm", "7:59 pm", "15 min"],
        ["Set 3", "8:15 pm", "8:44 pm", "8:44 pm", ""],
        ["Set 4", "8:45 pm", "9:14 pm", "9:14 pm", ""],
    ]
    assert options_of(summary)[5]["duration"]["mean"] == 60 * (134 + 15 + 30)


def test_many_short_sets_share_the_rows_of_the_timetable():
    summary = plan(evening("9:04 pm", CLOCKWORK | {"targets": [1]}), 30)
    assert summary["sets"] == 25
    rows = report_of(summary).tables()[0].rows
    assert (rows[1][:3], rows[-1][0]) == (["Sets 4–6", "7:15 pm", "7:29 pm"], "Set 25")


def test_the_rules_limit_the_answer():
    rules = {"targets": [1] * 500, "sets": 1, "changeover": 0, "bell_score": 1}
    summary = plan(evening(rules=rules, tempo=20), 5)
    assert (summary["sets"], list(options_of(summary))) == (2, [1, 2])
    assert "The rules allow no more than 2 sets." in report_of(summary).findings()


@pytest.mark.parametrize("guess", [0, 7])
def test_a_wrong_pilot_changes_nothing(guess, monkeypatch):
    right = plan(evening(), 100)
    monkeypatch.setattr(Plan, "_likely_answer", lambda *_: guess)
    assert plan(evening(), 100) == right


def test_an_end_with_no_room_for_one_set():
    summary = plan(evening("7:10 pm"))
    assert (summary["sets"], list(options_of(summary))) == (0, [1])
    answer, advice, *_ = report_of(summary).findings()
    assert answer == "Not even one set fits before 7:10 pm."
    start = 70 - round(summary["options"][0]["ends_by"] / 60)
    assert advice.endswith(f"start at 6:{start} pm.")


def test_a_few_nights_do_not_claim_too_much():
    telling = report_of(plan(evening(), 20))
    assert any("too close to call from 20 nights" in note for note in telling.notes())
    assert telling.table().rows[0][-1] == "under 17%"


@pytest.mark.parametrize(
    "more",
    [
        {"rules": {"breaks": [BREAK]}},
        {"tiring": "30%", "tempo": 2},
        {"rules": {"timer": "5 min"}},
        {"rules": {"shot_clock": "4s"}},
    ],
)
def test_the_tempo_makes_the_remembered_night_an_average_one(more):
    scenario = evening("8:30 pm", last_time={"sets": 2, "took": "62 min"}, **more)
    summary = plan(scenario)
    fresh = lengths(scenario, 2, first=NIGHTS, tempo=summary["tempo"])
    assert_mean(fresh, 62 * 60, fresh.std() / np.sqrt(NIGHTS))
    assert 2 in options_of(summary)


def test_the_doubt_about_one_night_matches_a_room_of_unknown_tempo():
    """Of many rooms, keep those whose night took as long, and see how their next night goes."""
    rules, count = {"sets": 1, "changeover": 0}, 40_000
    scenario = evening("7:47 pm", rules, {"sets": 1, "took": "20 min"}, players=4)
    summary = plan(scenario, 4000)
    slowness = np.exp(np.random.default_rng(1).uniform(-1, 1, count))
    as_remembered = abs(slowness * lengths(scenario, 1, count) / 1200 - 1) < 0.03
    rooms = slowness[as_remembered]
    late = rooms * lengths(scenario, 2, len(rooms), first=count) > 47 * 60
    option = options_of(summary)[2]
    assert_mean(late, option["cautious_overrun"], late.std() / np.sqrt(2000))
    assert option["overrun"]["high"] < late.mean() - 4 * late.std() / np.sqrt(len(late))
    assert any(note.startswith("One night proves little") for note in report_of(summary).notes())


@pytest.mark.parametrize(
    ("last_time", "cause"),
    [
        ({"sets": 3, "took": "30 min"}, "took: 30 min leaves no time to roll: the pauses alone, "),
        ({"sets": 3, "took": "32 min"}, "take 32 min"),
        ({"sets": 3, "took": "1:35"}, "if you mean minutes, write 95 min"),
        ({"sets": 200, "took": "9 h"}, "sets: these rules allow at most 166 sets"),
    ],
)
def test_a_night_that_cannot_have_been_is_refused(last_time, cause):
    assert cause in refusal(evening(rules={"breaks": [BREAK]}, last_time=last_time))


def test_a_night_that_no_tempo_explains_is_refused():
    with pytest.raises(dicenight.InputError, match=r"took: no tempo .* nearest found is 29 min"):
        plan(evening(rules=CLOCKWORK, last_time={"sets": 1, "took": "1 h"}), 30)


def test_a_tempo_that_is_hard_to_believe_gets_a_word():
    summary = plan(evening(last_time={"sets": 1, "took": "2 h"}), 30)
    assert any("hard to believe" in note for note in report_of(summary).notes())


def test_a_game_with_nothing_to_fit_refuses():
    message = refusal({"game": "pig", "plan": {"start": "7pm", "end": "9pm"}})
    assert "plan: pig has no rule" in message


def test_a_sweep_of_sets_leaves_out_the_breaks_after_the_last():
    breaks = [BREAK, BREAK | {"after_set": 5}]
    plain = {"game": "bunco", "rules": CLOCKWORK | {"breaks": breaks}}
    assert "rules.breaks.1.after_set: the night ends with set 4" in refusal(plain)

    def swept(*sets):
        scenario = plain | {"sweep": {"rules.sets": sets}}
        return dicenight.sweep(scenario, replications=2, workers=1, report=False).summary

    summary = swept(1, 2, 3, 6)
    minutes = [point["overall"]["duration"]["mean"] / 60 for point in summary["points"]]
    assert (minutes, summary["remarks"]) == ([29, 59, 104, 209], [])
    assert "The break after set 5 is left out" in swept(2, 5)["remarks"][0]


def test_players_who_are_alike_have_their_chances_told_once():
    players = [
        {"name": "Ann", "speed": 2},
        *({"name": name} for name in ("Bea", "Cy")),
        {"name": "Guest", "count": 3},
        {"name": "Di", "group": "Seniors", "speed": 0.8},
        {"name": "Em", "group": "Seniors", "speed": 0.7},
    ]
    rules = {"buy_in": "$5", "prizes": [{"name": "Top", "by": "buncos", "amount": "100%"}]}
    scenario = evening("8:15 pm", rules, players=players)
    summary = plan(scenario)
    won = columns(scenario, NIGHTS, **{"rules.sets": summary["sets"]})["prize_top"].mean(axis=0)
    parties = summary["chances"]
    assert [party["names"] for party in parties] == [["Ann"], ["Bea", "Cy", "Guest"], ["Seniors"]]
    assert [party["means"]["prize_top"]["mean"] for party in parties] == pytest.approx(
        [won[0], won[1:6].mean(), won[6:].mean()]
    )
    paid = sum(party["size"] * party["means"]["winnings"]["mean"] for party in parties)
    assert paid == pytest.approx(summary["pot"]) == summary["prizes"][0]["amount"] == 40


def test_a_plan_is_stored_resumed_and_the_same_from_its_stored_scenario(caplog):
    options = {"workers": 1, "report": False, "out": "out"}
    first = dicenight.plan("evening", replications=200, **options)
    assert first.summary == plan("evening", 200)
    assert set(first.table("options")["sets"].to_pylist()) == options_of(first.summary).keys()
    with caplog.at_level(logging.INFO, "dicenight"):
        again = dicenight.plan("out/runs/001-plan/scenario.yaml", **options)
    assert again.summary == first.summary
    assert f"{200 * len(first.summary['options'])} of the nights" in caplog.text


def test_a_precision_and_taking_the_luck_out_apply():
    precision = {"metric": "duration", "half_width": "10s"}
    loaded = dicenight.load(evening("8 pm", precision=precision, remove_luck=True))
    summary = answer_in_memory(job_of(loaded, "plan"), Execution("fast", 1))
    assert summary["precision"]["reached"]
    for sets, option in options_of(summary).items():
        played = lengths(evening(), sets, summary["replications"])
        assert option["duration"]["luck_reduction"] > 1
        assert option["overrun"]["mean"] == pytest.approx((played > 3600).mean())


@pytest.mark.parametrize(
    ("players", "wanted"),
    [
        (4, "It takes 1 table for the 4 players, with no ghost."),
        (11, "It takes 3 tables for the 11 players, with 1 ghost in the empty seat."),
        (14, "It takes 4 tables for the 14 players, with 2 ghosts in the empty seats."),
    ],
)
def test_a_plan_says_how_many_tables_and_ghosts_it_takes(players, wanted):
    summary = plan(evening("7:40 pm", players=players), 5)
    assert wanted in report_of(summary).notes()
    del summary["tables"]  # As release 1.1 stored it.
    assert not any("It takes" in sentence for sentence in report_of(upgraded(summary)).findings())
