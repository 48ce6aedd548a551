"""How a game feels: the bundled functions of the log. They use nothing that a user's could not."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.typing import NDArray

from dicenight.measuring.log import Log
from dicenight.model.metrics import Columns, Metric

# Seconds. Times that are equal on paper may differ in their last digit.
_ROUNDING = 1e-9


def _contest(rows: Columns) -> NDArray[np.int64]:
    """One number for the round and the table, which rises from row to row."""
    return np.asarray(rows["round"] * 100_000 + rows["table"])


def lead_changes(log: Log) -> int:
    led = log.standings["leader"] >= 0
    leader, contest = log.standings["leader"][led], _contest(log.standings)[led]
    return int(np.count_nonzero((leader[1:] != leader[:-1]) & (contest[1:] == contest[:-1])))


def comebacks(log: Log) -> float:
    rolls, standings, rounds = log.rolls, log.standings, log.rounds
    contests = np.unique(_contest(rounds))
    began, ended = np.full(len(contests), np.inf), np.zeros(len(contests))
    of_roll, of_standing, of_player = (
        contests.searchsorted(_contest(rows)) for rows in (rolls, standings, rounds)
    )
    np.minimum.at(began, of_roll, rolls["start"])
    np.maximum.at(ended, of_roll, rolls["end"])
    early = standings["time"] <= (began + ended)[of_standing] / 2 + _ROUNDING

    # Where several rows are assigned to one cell, the last one stays.
    score, best = np.zeros((len(contests), rounds["side"].max() + 1)), np.zeros(len(contests))
    score[of_standing[early], standings["side"][early]] = standings["score"][early]
    best[of_standing[early]] = standings["best"][early]
    behind = score[of_player, rounds["side"]] < best[of_player]
    return len(np.unique(of_player[behind & rounds["won"]])) / len(contests)


def longest_wait(log: Log) -> NDArray[np.float64]:
    order = np.argsort(log.rolls["player"], kind="stable")
    player, number, start, end = (
        log.rolls[name][order] for name in ("player", "round", "start", "end")
    )
    again = (player[1:] == player[:-1]) & (number[1:] == number[:-1])
    longest = np.zeros(len(log.names))
    np.maximum.at(longest, player[1:][again], (start[1:] - end[:-1])[again])
    return longest


# What each one stands for, unless the scenario says otherwise. The scenario gives the name.
_OF_THE_ROOM = partial(Metric, better="more", per="replication")
BUNDLED: dict[Callable[[Log], object], Metric] = {
    lead_changes: _OF_THE_ROOM("", "lead changes", plural=True),
    comebacks: _OF_THE_ROOM("", "share of rounds won from behind", kind="amount", plural=False),
    longest_wait: Metric("", "longest wait", better="less", kind="seconds", plural=False),
}
