"""Thunderstorm's exact answers, as a Markov chain, for as many players as can be solved.

A state is the dice in hand and the lines of those still in, read leftwards from the thrower.
The lines are the digits of one number, the thrower first, so passing the dice rotates them.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicenight.games.thunderstorm.rules import SIDES, Rules, chance_of_failing, usual_turns
from dicenight.plugin import Exact, RefusalError, Setup

Chances = NDArray[np.float64]

# The lengths of games are followed until no more than this is left of any number of players.
_NEGLIGIBLE_CHANCE = 1e-18


def _one_throw(rules: Rules) -> tuple[Chances, Chances, Chances]:
    """A safe throw, a failed one and a fatal one, by [dice in hand - 1, dice passed on - 1]."""
    safe = np.zeros((rules.dice, rules.dice))
    for dice in range(1, rules.dice + 1):
        for ones in range(1, dice + 1):
            chance = math.comb(dice, ones) / SIDES**ones * chance_of_failing(dice - ones)
            safe[dice - 1, (dice - ones or rules.dice) - 1] += chance
    failed = np.diag([chance_of_failing(dice + 1) for dice in range(rules.dice)])
    fatal = failed
    if rules.resets:
        fatal = np.outer(failed.diagonal(), np.arange(rules.dice) == rules.dice - 1)
    return safe, failed, fatal


def turns_and_wins(rules: Rules, players: int) -> Chances:
    """The mean turns of a game, then each seat's chance of winning."""
    alone = np.zeros((rules.house_lines + 1, 2, rules.dice))
    alone[:, 1] = 1
    values = alone
    for left in range(2, players + 1):
        values = _values_with(rules, left, values, start_only=left == players)
    found: Chances = values[0, :, -1]
    return found


def _values_with(rules: Rules, left: int, one_fewer: Chances, *, start_only: bool) -> Chances:
    """By [lines, turns to come and then each one's chance, dice - 1], with `left` players in.

    States with the same sum of lines form a layer. Only a failure leaves one, always for the
    next, so they are solved from the last to the first, and no more than two are needed at once.
    """
    base, (safe, failed, fatal) = rules.house_lines + 1, _one_throw(rules)
    # The mean throws, before the next failure, by [dice now, seats onward, dice then].
    one_seat_on = np.roll(np.eye(left), 1, axis=1)
    visits = np.linalg.inv(np.eye(left * rules.dice) - np.kron(one_seat_on, safe))
    visits = visits[: rules.dice].reshape(rules.dice, left, rules.dice)
    layers, position = _layers(base, left)
    every = np.empty((0 if start_only else base**left, left + 1, rules.dice))
    values = every[:0]
    for states in reversed(layers):
        own, others = np.divmod(states, base ** (left - 1))
        struck = own == rules.house_lines
        # What follows if the thrower fails now, times the chance of that.
        failing = np.zeros((len(states), left + 1, rules.dice))
        onward = values[position[(others * base + own + 1)[~struck]]]
        failing[~struck] = _mix(onward, failed)[:, [0, left, *range(1, left)]]
        failing[struck] = np.insert(_mix(one_fewer[others[struck]], fatal), 1, 0, axis=1)
        values = np.zeros_like(failing)
        values[:, 0] = visits.sum(axis=(1, 2))
        for seats in range(left):
            passed, coming = np.divmod(states, base ** (left - seats))
            part = _mix(failing[position[coming * base**seats + passed]], visits[:, seats])
            values[:, 0] += part[:, 0]
            values[:, 1 + seats :] += part[:, 1 : 1 + left - seats]
            values[:, 1 : 1 + seats] += part[:, 1 + left - seats :]
        if not start_only:
            every[states] = values
    return values if start_only else every


def _mix(values: Chances, weights: Chances) -> Chances:
    """Values by the dice before, from values by the dice after; `weights` is by both."""
    return (values.reshape(-1, len(weights)) @ weights.T).reshape(values.shape)


def _layers(base: int, digits: int) -> tuple[list[NDArray[np.intp]], NDArray[np.intp]]:
    """The numbers with each sum of digits, and where in its layer each number is."""
    sums = np.zeros(1, np.int16)
    for _ in range(digits):
        sums = np.add.outer(sums, np.arange(base, dtype=np.int16)).ravel()
    layers = np.split(np.argsort(sums, kind="stable"), np.bincount(sums).cumsum()[:-1])
    position = np.empty(len(sums), np.intp)
    for layer in layers:
        position[layer] = np.arange(len(layer))
    return layers, position


def turn_distribution(rules: Rules, players: int) -> list[float]:
    """The chance that a game takes each number of turns, from 0 on."""
    base, (safe, failed, fatal) = rules.house_lines + 1, _one_throw(rules)
    # By the players still in, then [dice - 1, lines].
    playing = {players: np.zeros((rules.dice, base**players))}
    playing[players][-1, 0] = 1
    ends = [0.0]
    while playing:
        after: dict[int, Chances] = {}
        for left in sorted(playing):
            before = playing.pop(left)
            by_own = before.reshape(rules.dice, base, -1)
            moved = (safe.T @ before).reshape(by_own.shape)
            moved[:, 1:] += failed.diagonal()[:, None, None] * by_own[:, :-1]
            after[left] = moved.swapaxes(1, 2).reshape(before.shape)
            after[left - 1] = after.get(left - 1, 0) + fatal.T @ by_own[:, -1]
        ends.append(float(np.sum(after.pop(1, 0))))
        playing = {
            left: chances for left, chances in after.items() if chances.sum() > _NEGLIGIBLE_CHANCE
        }
    return ends


# Eight players have 40 million states under the usual rules, and six have 0.8 million.
_MOST_STATES, _MOST_QUICK_STATES = 45_000_000, 1_000_000
_MOST_STATES_TIMES_TURNS = 6e9
_MOST_SEATS_TIMES_DICE = 400


def solve(setup: Setup[Rules], quick: bool) -> Exact:
    rules, players = setup.rules, len(setup.players)
    means = {"safe_throws": [1 - chance_of_failing(dice + 1) for dice in range(rules.dice)]}
    if quick and (rules.keep_ones or not _within_reach(setup, _MOST_QUICK_STATES)):
        return Exact({}, [], means)
    if rules.keep_ones:
        raise RefusalError("rules.keep_ones", "no exact answer: kept 1s make too many states")
    if not _within_reach(setup, _MOST_STATES):
        raise RefusalError(
            "players",
            f"no exact answer: {players} players with {rules.dice} dice and {rules.house_lines} "
            "house lines make too many states (under the usual rules the limit is 8 players)",
        )
    turns, *wins = turns_and_wins(rules, players).tolist()
    by_player = wins if rules.seating == "listed" else [1 / players] * players
    known: dict[str, Any] = {**means, "turns": turns, "seat_wins": wins, "wins": by_player}
    if quick:
        return Exact({}, [], known)
    ends = turn_distribution(rules, players)
    median, most = np.searchsorted(np.cumsum(ends), [0.5, 0.9])
    return Exact(
        values={
            "win": wins,
            "turns": turns,
            "turns_distribution": ends,
            "safe": means["safe_throws"],
        },
        sentences=[
            "The chance of winning, from the seat that starts: "
            + ", ".join(f"{chance:.4%}" for chance in wins)
            + f". A fair share would be {1 / players:.4%}.",
            f"A game takes {turns:.4f} turns on average. "
            f"Half end within {median} turns, and 9 in 10 within {most}.",
        ],
        means=known,
    )


def _within_reach(setup: Setup[Rules], most_states: int) -> bool:
    rules, players = setup.rules, len(setup.players)
    if players * rules.dice > _MOST_SEATS_TIMES_DICE:
        return False
    states: int = rules.dice * sum(
        (rules.house_lines + 1) ** left for left in range(2, players + 1)
    )
    return states <= most_states and states * usual_turns(setup) <= _MOST_STATES_TIMES_TURNS
