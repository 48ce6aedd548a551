"""Bunco's log, from both engines, against the replay's events."""

from dataclasses import astuple
from types import SimpleNamespace

from helpers import assert_same
from hypothesis import given
from hypothesis import strategies as st
from scenario_strategies import ANY_NIGHT, loaded

import dicenight
from dicenight.games.bunco import GAME, kernel
from dicenight.plugin import Replication, to_seconds


def by_table(rows):
    return sorted(rows, key=lambda row: (row.replication, row.round, row.table))


@given(ANY_NIGHT, st.integers(0, 10**8), st.booleans())
def test_the_engines_log_alike_and_keep_their_rows(scenario, first, luck):
    base = loaded(scenario).base.removing_luck(luck)
    columns, records = GAME.logging_kernel(base.setup, base.seed, first, 2)
    assert_same(columns, GAME.kernel(base.setup, base.seed, first, 2))
    nights = [Replication(base.setup, base.seed, first + at, logging=True) for at in range(2)]
    for night in nights:
        GAME.play(night)
    for name, rows in records._asdict().items():
        in_simpy = by_table(row for night in nights for row in getattr(night, name))
        assert rows.tolist() == list(map(astuple, in_simpy)), name


def told_in(replay):
    """The rolls, the changes of a total and the results, each under its round and table."""
    rolls, changes, results = [], [], []
    for event in replay.events:
        kind, table = event["event"], event.get("table")
        if kind == "round_started":
            number, sides, seats = event["round"], event["sides"], event["tables"]
            totals = {table + 1: [0] * sides for table in range(len(seats))}
        elif kind == "roll":
            side = seats[table - 1].index(event["player"]) % sides
            times = event["start"], event["time"]
            rolls.append([number, table, event["player"], *times, event["counted"], 0, 0])
        elif kind == "scored":
            pairs = enumerate(zip(totals[table], event["totals"], strict=True))
            time, totals[table] = event["time"], list(event["totals"])
            changes += [[number, table, time, at, new] for at, (old, new) in pairs if old != new]
        elif kind == "table_finished":
            results += [
                [number, table, name, event["totals"][seat % sides], name in event["winners"]]
                for seat, name in enumerate(seats[table - 1])
            ]
        if kind in ("roll", "scored"):
            others = totals[table][:side] + totals[table][side + 1 :]
            rolls[-1][-2:] = totals[table][side], totals[table][side] - max(others)
    return [sorted(rows, key=lambda row: row[:2]) for rows in (rolls, changes, results)]


@given(ANY_NIGHT, st.integers(0, 1000))
def test_the_kernels_log_says_what_the_replay_tells(scenario, number):
    night = loaded(scenario)
    names = GAME.seats_for(night.base.setup)
    _, records = GAME.logging_kernel(night.base.setup, night.base.seed, number, 1)

    def read(rows, *fields):
        words = {"player": names.__getitem__} | dict.fromkeys(("start", "end", "time"), to_seconds)
        fields = ("round", "table", *fields)
        return [[words.get(name, int)(row[name]) for name in fields] for row in rows]

    assert told_in(dicenight.replay(night, number)) == [
        read(records.actions, "player", "start", "end", "counted", "total", "lead"),
        read(records.standings, "time", "side", "score"),
        read(records.rounds, "player", "total", "won"),
    ]


def test_a_log_that_is_longer_than_was_guessed_is_whole(monkeypatch):
    setup = dicenight.load("one-table").base.setup
    _, whole = GAME.logging_kernel(setup, 1, 0, 3)
    monkeypatch.setattr(kernel, "size_of", lambda _: SimpleNamespace(usual_rolls=1))
    _, again = GAME.logging_kernel(setup, 1, 0, 3)
    assert [rows.tolist() for rows in again] == [rows.tolist() for rows in whole]
