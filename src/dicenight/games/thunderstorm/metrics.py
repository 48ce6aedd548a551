"""Thunderstorm's metrics: the four rhythms of a game, and the odds of each seat and throw."""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

import numpy as np

from dicenight.games.thunderstorm.rules import LINE_TURNS, SAFE, THROWS, Rules
from dicenight.plugin import Chart, Columns, Metric, Rate, Setup, to_seconds

_of_game = partial(Metric, per="replication", better="less")

_METRICS = (
    Metric("rolls", "throws", better="more"),
    Metric("lines", "lines drawn", better="less"),
    Metric("place", "finishing place", better="less", true_zero=False),
    Metric("out_turn", "turns until being struck, or until the end", better="more"),
    Metric(
        "time_out",
        "time spent watching after being struck",
        better="less",
        kind="seconds",
        headline=True,
    ),
    Metric("seat", "seat", better="more", raw=True),
    _of_game("turns", "turns", headline=True, distribution=True),
    _of_game("duration", "length of the game", kind="seconds", headline=True, distribution=True),
    _of_game("cycles", "throws that left no dice to pass on", better="more"),
    _of_game("longest_single_die", "turns of the longest run with one die", distribution=True),
    _of_game(
        "first_line_wins",
        "chance that the first to draw a line wins",
        sentence="The first player to draw a line still wins {} of games.",
        better="more",
        kind="chance",
    ),
    _of_game("cycle_turns", "turns in cycles that were completed", raw=True),
    _of_game("single_die_runs", "runs with one die", raw=True),
)


def _tallies(rules: Rules) -> dict[str, tuple[int, str, int]]:
    """By the name of its columns: the row of a tally, its meaning and its length."""
    return {
        "throws": (THROWS, "throws with {} dice", rules.dice),
        "safe": (SAFE, "safe throws with {} dice", rules.dice),
        "line_turns": (
            LINE_TURNS,
            "sum of the turns on which a line {} was drawn",
            rules.house_lines,
        ),
    }


def metrics(setup: Setup) -> list[Metric]:
    return [
        *_METRICS,
        *(
            _of_game(f"{name}_{number}", meaning.format(number), raw=True)
            for name, (_, meaning, size) in _tallies(setup.rules).items()
            for number in range(1, size + 1)
        ),
    ]


def measure(games: Any) -> Columns:
    storms = games.state
    columns = {
        "time_out": to_seconds(storms["now"][:, None] - games.hands["out_at"]),
        "first_line_wins": storms["winner"] == storms["first_to_fail"],
    }
    for name, (row, _, size) in _tallies(games.rules).items():
        columns |= {f"{name}_{at + 1}": games.tallies[:, row, at] for at in range(size)}
    return columns


def rates(setup: Setup) -> list[Rate]:
    return [
        Rate(name, meaning, itemgetter(top), itemgetter(bottom))
        for name, meaning, top, bottom in (
            ("turn_seconds", "seconds a turn", "duration", "turns"),
            ("cycle_length", "turns in a completed cycle of the dice", "cycle_turns", "cycles"),
            (
                "single_die_length",
                "turns that a single die goes round, with runs that were cut short",
                "throws_1",
                "single_die_runs",
            ),
        )
    ]


def charts(setup: Setup) -> list[Chart]:
    seats = np.arange(1, len(setup.players) + 1)
    hands, lines = range(1, setup.rules.dice + 1), range(1, setup.rules.house_lines + 1)
    left = seats[:0:-1]
    found = [
        Chart(
            "seat_wins",
            "Win share by seat",
            "Seat 1 throws first.",
            x_label="seat",
            y_label="share of games won",
            x=seats.tolist(),
            top=lambda games: games["seat"][games["wins"] == 1][:, None] == seats,
            chance=True,
        ),
        Chart(
            "pace",
            "First rhythm: the pace of turns",
            "The dice come round sooner as players drop out. "
            "Speed changes this rhythm alone: the others are counted in turns.",
            x_label="players still in",
            y_label="time for the dice to come round (s)",
            x=left.tolist(),
            top=lambda games: (
                left * _between_strikes(games["duration"][:, None] - games["time_out"])
            ),
            bottom=lambda games: _between_strikes(games["out_turn"]),
            joined=True,
        ),
        Chart(
            "cycle",
            "Second rhythm: the cycle of the dice",
            "A cycle lasts until a throw leaves no dice to pass on. This is where a game's turns "
            "are spent, with the last cycle, which the end of the game cuts short. A cycle's mean "
            "length counts completed cycles only. A single die's run counts even if the end or a "
            "reset cuts it short, so its mean is below the 6 turns of an endless game.",
            x_label="dice in hand",
            y_label="turns in a game",
            x=hands,
            top=_side_by_side("throws", hands),
            joined=True,
        ),
        Chart(
            "houses",
            "Third rhythm: how houses grow",
            "The mean turn on which a line is drawn, among the houses that get it. "
            "The winner's house may stay unfinished.",
            x_label="line of the house",
            y_label="turn of the game",
            x=lines,
            top=_side_by_side("line_turns", lines),
            bottom=lambda games: np.stack([(games["lines"] >= line).sum(1) for line in lines], 1),
            joined=True,
        ),
        Chart(
            "strikes",
            "Fourth rhythm: when players drop out",
            "The mean turn of each stroke of lightning. The last one ends the game.",
            x_label="stroke of lightning",
            y_label="turn of the game",
            x=seats[:-1].tolist(),
            top=lambda games: np.sort(games["out_turn"])[:, :-1],
            joined=True,
        ),
        Chart(
            "safe_throws",
            "Chance of a safe throw",
            "A throw is safe if it holds a 1.",
            x_label="dice in hand",
            y_label="share of throws that are safe",
            x=hands,
            top=_side_by_side("safe", hands),
            bottom=_side_by_side("throws", hands),
        ),
    ]
    return [chart for chart in found if chart.x]


def _side_by_side(name: str, numbers: Sequence[int]) -> Callable[[Columns], Any]:
    def read(games: Columns) -> Any:
        return np.stack([games[f"{name}_{number}"] for number in numbers]).T

    return read


def _between_strikes(when_out: Any) -> Any:
    return np.diff(np.sort(when_out)[:, :-1], prepend=0)
