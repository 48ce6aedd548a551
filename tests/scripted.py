"""Bunco rounds with dice that are told what to show. Every roll takes three seconds."""

from itertools import chain, cycle, repeat
from unittest import mock

import dicenight
from dicenight.basics.streams import all_throws

MISS = "245"


def _word(faces):
    throws = all_throws(len(faces))
    return (throws.index(tuple(map(int, faces))) * 2**32 // len(throws) + 1) << 32


class Scripted:
    """One script for each table, such as "612 245". After it the table only misses."""

    def __init__(self, *scripts, house=None, players=None, replication=0, room=None, **rules):
        scenario = {
            **({"extends": house} if house else {"game": "bunco"}),
            "players": players or 4 * len(scripts),
            "timing": {"grab": 1, "roll": 1, "score": 1},
            "rules": {"sets": 1, "targets": [6], "tie": "coin"} | rules,
        } | (room or {})
        miss = _word(MISS[: len(scripts[0].split()[0])])
        scripted = cycle(scripts)

        def draws_for(table):
            words = map(_word, next(scripted).split())
            return chain(words, repeat(miss, 500))

        with mock.patch("dicenight.games.bunco.player.draws_for", draws_for):
            replay = dicenight.replay(scenario, replication)
        self.events, self.players, self.overall = replay.events, replay.players, replay.overall

    def all(self, kind, table=None):
        return [
            event
            for event in self.events
            if event["event"] == kind and table in (None, event.get("table"))
        ]

    def rollers(self, table=1):
        return [roll["player"] for roll in self.all("roll", table) if roll["counted"]]

    def totals(self, table=1):
        """Of the first round, beginning with the side that rolled first."""
        start, totals = self.all("round_started")[0], self.all("table_finished", table)[0]["totals"]
        first = start["tables"][table - 1].index(start["first_rollers"][table - 1]) % len(totals)
        return list(totals[first:] + totals[:first])

    def winners(self, table=1):
        return set(self.all("table_finished", table)[0]["winners"])

    def losers(self, table=1):
        return self.seated(1, table) - self.winners(table)

    def seated(self, round_number, table):
        return set(self.all("round_started")[round_number - 1]["tables"][table - 1])

    def teams(self, round_number, table):
        seats = self.all("round_started")[round_number - 1]["tables"][table - 1]
        return [set(seats[::2]), set(seats[1::2])]

    @property
    def bell(self):
        return self.all("bell_rung")[0]["time"]
