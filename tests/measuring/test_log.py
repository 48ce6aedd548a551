"""`dicenight.log` and the bundled functions, against a walk through the replay's events."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from math import inf

import by_hand
import pytest
from helpers import TEN_DICE, columns
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario_strategies import ANY_NIGHT, loaded

import dicenight
from dicenight.answers import log as log_module
from dicenight.execution.engines import Batch, play
from dicenight.games import pig

FEEL = ["lead_changes", "comebacks", "longest_wait"]
IN_STEP = {"grab": 1, "roll": 1, "score": 1}
CONTESTS = {
    "pig": {"game": "pig", "players": 3},
    "pig on a timer": {"game": "pig", "rules": {"timer": 60}},
    "thunderstorm": {"game": "thunderstorm", "rules": {"house_lines": 2}},
    "farkle": {"game": "farkle", "rules": {"goal": 2000}},
    "pencil": {"game": "pencil", "rules": {"goal": 30}},
    "left_center_right": {"game": "left_center_right", "players": 5},
    "a race": {"game": "ten_dice"},
    "a race in step": {"game": "ten_dice", "timing": IN_STEP},
}


@dataclass
class Walked:
    """One table in one round. `scores` has each side's, with the time from which they held."""

    side_of: dict
    scores: list
    actions: list = field(default_factory=list)
    winners: list = field(default_factory=list)


def walk_bunco(replay):
    walked = []
    for event in replay.events:
        kind, time = event["event"], event["time"]
        if kind == "round_started":
            sides = event["sides"]
            tables = [
                Walked({name: at % sides for at, name in enumerate(names)}, [(time, [0] * sides)])
                for names in event["tables"]
            ]
            walked += tables
        elif kind == "roll":
            tables[event["table"] - 1].actions.append((event["player"], event["start"], time))
        elif kind == "scored":
            tables[event["table"] - 1].scores.append((time, list(event["totals"])))
        elif kind == "table_finished":
            tables[event["table"] - 1].winners = event["winners"]
    return walked


def walk_contest(replay, sign):
    """Also the rows that the log should have, and the last totals."""
    names = list(replay.players)
    walked = Walked({name: at for at, name in enumerate(names)}, [(0, [0] * len(names))])
    rows, totals = [], dict.fromkeys(names, 0)
    for event in replay.events:
        kind, time, player = event["event"], event["time"], event.get("player")
        if kind in ("roll", "acted"):
            walked.actions.append((player, event["start"], time))
            action = {"action": event.get("activity", "roll"), "counted": event["counted"]}
            rows.append({"player": player, "start": event["start"], "end": time, **action})
        elif kind == "stands":
            totals[player] = int(re.search(r"\d+", event["standing"])[0])
            scores = list(walked.scores[-1][1])
            is_out = event["standing"].endswith("out")
            scores[names.index(player)] = -inf if is_out else sign * totals[player]
            walked.scores.append((time, scores))
        elif kind == "won":
            walked.winners.append(player)
        if rows and kind in ("roll", "acted", "stands"):
            own = rows[-1]["player"]
            others = [s for name, s in zip(names, walked.scores[-1][1], strict=True) if name != own]
            rows[-1] |= {"total": totals[own], "lead": sign * totals[own] - max(others)}
    return walked, rows, totals


def feel_of(tables, names):
    changes = comebacks = 0
    waits = dict.fromkeys(names, 0)
    for table in tables:
        instants = [[*same][-1] for _, same in groupby(table.scores, key=lambda pair: pair[0])]
        leaders = [own.index(max(own)) for _, own in instants if own.count(max(own)) == 1]
        changes += sum(one != other for one, other in pairwise(leaders))
        times = [time for _, *ends in table.actions for time in ends] or [instants[0][0]]
        halfway = (min(times) + max(times)) / 2
        then = [own for time, own in instants if time <= halfway + 1e-9][-1]
        comebacks += any(then[table.side_of[name]] < max(then) for name in table.winners)
        last_end = defaultdict(lambda: inf)
        for name, start, end in table.actions:
            waits[name], last_end[name] = max(waits[name], start - last_end[name]), end
    return [changes, comebacks / len(tables), *waits.values()]


def measured(scenario, number):
    base = dicenight.load(scenario, set={"metrics": FEEL}).base
    found = play(Batch.of(base, range(max(0, number - 1), number + 2), "fast"))
    changes, comebacks, waits = (found[name][min(1, number)] for name in FEEL)
    return pytest.approx([changes, comebacks, *waits], abs=1e-6)


@settings(max_examples=40)
@given(ANY_NIGHT, st.integers(0, 1000))
def test_the_bundled_functions_say_of_bunco_what_its_replay_shows(scenario, number):
    night = loaded(scenario)
    replay = dicenight.replay(night, number)
    assert feel_of(walk_bunco(replay), replay.players) == measured(night, number)


@pytest.mark.parametrize("name", CONTESTS)
def test_the_log_of_a_contest_says_what_its_replay_shows(name):
    scenario = dicenight.load(CONTESTS[name], plugins=[TEN_DICE / "ten_dice.py"])
    log = dicenight.log(scenario, replications=8, engine="fast", workers=1)
    assert log == dicenight.log(scenario, replications=8, engine="simpy", workers=1)
    for number in range(8):
        replay = dicenight.replay(scenario, number)
        walked, rows, totals = walk_contest(replay, -1 if name == "thunderstorm" else 1)
        rolls, rounds = (
            [row for row in table.to_pylist() if row["replication"] == number]
            for table in (log.rolls, log.rounds)
        )
        assert [{key: row[key] for key in rows[0]} for row in rolls] == rows
        assert {(row["round"], row["table"]) for row in rolls + rounds} == {(1, 1)}
        assert {row["player"]: row["total"] for row in rounds} == totals
        assert [row["player"] for row in rounds if row["won"]] == walked.winners
        assert feel_of([walked], totals) == measured(scenario, number)


def test_buncos_log_is_of_the_nights_that_run_plays():
    options = {"replications": 3, "seed": 5, "set": {"players": 7}, "workers": 1}
    log = dicenight.log("fast-roller", **options)
    assert log == dicenight.log("fast-roller", engine="simpy", **options)
    place = ["replication", "round", "table", "player"]
    assert log.rolls.column_names[:10] == [
        *place,
        *["action", "start", "end", "counted", "total", "lead"],
    ]
    assert log.rounds.column_names[:6] == [*place, "total", "won"]

    rows = dicenight.run("fast-roller", report=False, **options).table().to_pandas()
    rows = rows[~rows.ghost].set_index(["replication", "player"])
    for table, column, metric in ((log.rolls, "counted", "rolls"), (log.rounds, "won", "wins")):
        sums = table.to_pandas().groupby(["replication", "player"])[column].sum()
        assert sums[rows.index].tolist() == rows[metric].tolist()


def test_a_log_that_comes_in_parts_is_in_order():
    log = dicenight.log("pig", replications=40_000, set={"rules.goal": 5}, workers=2)
    assert log.rounds["replication"].to_pylist() == [at // 2 for at in range(80_000)]
    assert (
        log.rounds["won"].to_pylist()
        == columns("pig", 40_000, **{"rules.goal": 5})["wins"].ravel().tolist()
    )


def test_a_game_in_hand_written_simpy_logs_its_rolls():
    race = dicenight.load({"game": "ten_dice"}, plugins=[by_hand.GAME])
    log = dicenight.log(race, replications=1)
    replay = dicenight.replay(race)
    told = [(e["player"], e["start"], e["time"]) for e in replay.events if e["event"] == "roll"]
    assert [(row["player"], row["start"], row["end"]) for row in log.rolls.to_pylist()] == told
    assert (log.rolls["total"].null_count, len(log.rounds)) == (len(told), 0)

    run = dicenight.run(race, set={"metrics": ["longest_wait"]}, replications=3, report=False)
    assert run.table()["longest_wait"].to_pylist() == [0] * 12  # Everybody rolls all the time.
    with pytest.raises(dicenight.DicenightError, match=r"lead_changes.*logs its rolls, but no"):
        dicenight.run(race, set={"metrics": ["lead_changes"]}, replications=3)


def test_a_kernel_without_a_log_leaves_functions_to_simpy():
    game = replace(pig.GAME, logging_kernel=None)
    options = {"set": {"metrics": FEEL}, "replications": 5, "report": False}
    results = dicenight.run("pig", plugins=[game], **options)
    assert "writes no log" in results.summary["remarks"][0]
    assert results.table() == dicenight.run("pig", out="other", **options).table()


def test_the_audit_stops_a_kernel_whose_log_is_wrong():
    def logging_kernel(*arguments):
        found, records = pig.GAME.logging_kernel(*arguments)
        records.actions["lead"] += 1
        return found, records

    game = replace(pig.GAME, logging_kernel=logging_kernel)
    with pytest.raises(dicenight.DicenightError, match=r"engines disagree on rolls\.lead"):
        dicenight.log("pig", replications=5, plugins=[game])


def test_too_long_a_log_is_refused_before_play():
    def never(*_):
        pytest.fail("it played")

    game = replace(pig.GAME, play=never, kernel=never, logging_kernel=never)
    with pytest.raises(dicenight.InputError, match="limit is 10,000,000; ask for at most"):
        dicenight.log("pig", replications=1_000_000, plugins=[game])


def test_a_game_that_underrates_its_length_is_stopped_too(monkeypatch):
    monkeypatch.setattr(log_module, "MOST_ROWS", 100)
    with pytest.raises(dicenight.InputError, match="limit is 100;"):
        dicenight.log("pig", replications=50, plugins=[replace(pig.GAME, check=lambda _: 1)])


def test_the_bundled_sweep_finds_that_shorter_rounds_have_less_waiting():
    points = dicenight.sweep("closer-game", replications=100, report=False).summary["points"]
    waits = {point["values"]["rules.bell_score"]: point["overall"]["wait"] for point in points}
    assert waits[11]["high"] < waits[15]["low"] < waits[15]["high"] < waits[21]["low"]
