"""About how many rolls and seconds a night takes, and the refusal of one that would never end."""

import math
from functools import lru_cache
from statistics import fmean
from typing import NamedTuple

import numpy as np

from dicenight.games.bunco.outcomes import (
    Outcome,
    fewest_rollers,
    ghost_names,
    outcome_chances,
    pauses_before_rounds,
    possible_targets,
    table_count,
)
from dicenight.games.bunco.rules import SEATS, Rules, Scoring, movement_table
from dicenight.plugin import RefusalError, Setup, check_length

MOST_ROLLS_TO_THE_BELL = 100_000
_LEAST_CHANCE_TO_PASS = _LEAST_CHANCE_TO_ROLL = 0.01
# Two sides race, so the table rolls less than twice what one side would need.
_RACE_FACTOR = 1.5
_USUAL_CHANCE_OF_A_TIE = 0.1
# Keeps the sums finite where play would go on for ever.
_NEXT_TO_NEVER = 1e-12
_SECONDS_IN_AN_HOUR = 3600


class Size(NamedTuple):
    usual_rolls: float
    most_rolls: float
    most_seconds: float


class _Roller(NamedTuple):
    """A player's seconds for a roll, and the share of her rolls that get anywhere."""

    quickest: float
    slowest: float
    at_head: float
    at_side: float
    effective: float


def size_of(setup: Setup[Rules]) -> Size:
    rules = setup.rules
    tables, rollers = table_count(setup), _rollers(setup)
    fewest = fewest_rollers(setup)
    quickest, slowest, at_head, at_side, effective = map(sorted, zip(*rollers, strict=True))
    quick, slow = fmean(quickest[:fewest]), fmean(slowest[-fewest:])
    least_effective = max(fmean(effective[:fewest]), _NEXT_TO_NEVER)
    race = math.inf if rules.bell_table == "none" else _RACE_FACTOR * rolls_to_bell(rules)
    timer = rules.timer or math.inf

    usual_race = min(race / max(fmean(effective), _NEXT_TO_NEVER) * fmean(at_head), timer)
    after_bell = _rolls_after_bell(rules, usual_race / fmean(at_head))
    rolls_a_second = 1 / fmean(at_head) + (tables - 1) * _mean_rate(at_side)
    usual = usual_race * rolls_a_second + tables * after_bell

    race, after_bell = race / least_effective, after_bell / least_effective
    # Side tables roll on for as long as the slowest head table takes.
    most = min(race, timer / quick) + (tables - 1) * min(race * slow, timer) / quick
    tiring = fmean(sorted(player.tiring for player in setup.players)[-fewest:])
    seconds = 0.0
    for pause in pauses_before_rounds(rules):
        seconds += pause
        tired = slow * min(1 + tiring * seconds / _SECONDS_IN_AN_HOUR, 1 / _NEXT_TO_NEVER)
        seconds += min(race * tired, timer) + after_bell * tired
    return Size(rules.rounds * usual, rules.rounds * (most + tables * after_bell), seconds)


def _rollers(setup: Setup[Rules]) -> list[_Roller]:
    shot_clock = setup.rules.shot_clock
    kinds = {}
    for kind, player in {player.kind: player for player in setup.players}.items():
        seconds = [*player.roll_seconds(), *player.usual_seconds()]
        effective = 1 - player.chance_of(player.haste.miscount, player.opening_speeds()[0])
        if shot_clock:
            effective *= player.chance_down_within(shot_clock, player.opening_speeds()[0])
            # The dice are down, or the turn is lost; scoring takes its share on top.
            longest = shot_clock * player.timing.average() / max(player.timing.average_down(), 1e-9)
            seconds = [min(seconds[0], shot_clock), *(min(own, longest) for own in seconds[1:])]
        kinds[kind] = _Roller(*seconds, effective=effective)  # type: ignore[misc]
    return [kinds[player.kind] for player in setup.players]


def _mean_rate(seconds: list[float]) -> float:
    """The mean rolls a second of a table of four, drawn from players with these sorted seconds.

    The rare table of four quick players can outweigh all others, so every table counts:
    1/s is the integral of exp(-s t), whose sum over all tables is a symmetric polynomial.
    """
    if len(seconds) <= SEATS or seconds[-1] < 1.01 * seconds[0]:
        return 1 / fmean(seconds)
    logs = np.arange(math.log(1e-4 / seconds[-1]), math.log(10 / seconds[0]), 0.5)
    factors = np.exp(-np.outer(seconds, np.exp(logs)))
    products = factors
    for chosen in range(1, SEATS):
        products = factors[chosen:] * products.cumsum(axis=0)[:-1]
    integral = 0.5 * float(products.sum(axis=0) @ np.exp(logs))
    return SEATS * integral / math.comb(len(seconds), SEATS)


def _rolls_after_bell(rules: Rules, rolls_before: float) -> float:
    """One table's rolls in the turns that it finishes or is owed, and in a play-off."""
    odds = [_odds(rules.scoring(), target) for target in set(possible_targets(rules))]
    passes, scores, differs, hits = (
        max(min(own), _NEXT_TO_NEVER) for own in zip(*odds, strict=True)
    )
    play_off = {
        "roll_off": SEATS / passes + 1 / min(scores, differs),
        "sudden_death": 1 / scores,
        "first_hit": 1 / hits,
        "coin": 0,
    }[rules.tie]
    tie = max(math.exp(-scores * rolls_before), _USUAL_CHANCE_OF_A_TIE)
    return (1 + SEATS * rules.min_turns) / passes + tie * play_off


@lru_cache(maxsize=256)
def _odds(scoring: Scoring, target: int) -> tuple[float, float, float, float]:
    """The chances that a roll passes the dice, scores, is not the usual one, and hits."""
    passes = scores = hits = decides = 0.0
    results: dict[tuple[int, ...], float] = {}
    for outcome, chance in outcome_chances(scoring, target).items():
        passes += chance * bool(outcome.ends_turn or outcome.wins_round)
        scores += chance * bool(_gain(outcome) or outcome.wins_round)
        hits += chance * outcome.hits_target
        decides += chance * bool(outcome.scramble or outcome.wins_round)
        result = outcome.points, outcome.ends_turn, outcome.wipes_out
        results[result] = results.get(result, 0) + chance
    return passes, scores, 1 - max(results.values()) + decides, hits


def rolls_to_bell(rules: Rules) -> float:
    """About how many rolls one team needs."""
    scoring = rules.scoring()
    return fmean(
        rolls_for_one_side(scoring, target, rules.bell_score) for target in possible_targets(rules)
    )


@lru_cache(maxsize=1024)
def rolls_for_one_side(scoring: Scoring, target: int, goal: int) -> float:
    """Mean rolls of one attempt from zero, over the chance that no wipe-out spoils the attempt."""
    steps = [
        (goal if outcome.wins_round or outcome.rings_bell else _gain(outcome), chance)
        for outcome, chance in outcome_chances(scoring, target).items()
        if not outcome.wipes_out or outcome.rings_bell
    ]
    moving = 1 - sum(chance for gain, chance in steps if not gain)
    if moving < 1e-12:
        return math.inf
    rolls, success = [0.0] * (goal + 1), [0.0] * goal + [1.0]
    for total in reversed(range(goal)):
        onward = [(min(goal, total + gain), chance) for gain, chance in steps if gain]
        rolls[total] = (1 + sum(chance * rolls[to] for to, chance in onward)) / moving
        success[total] = sum(chance * success[to] for to, chance in onward) / moving
    return rolls[0] / success[0] if success[0] > 1e-300 else math.inf


def _gain(outcome: Outcome) -> int:
    return outcome.points + outcome.scramble


def check(setup: Setup[Rules]) -> float:
    """Returns about how many rolls a night takes."""
    rules = setup.rules
    _check_seating(setup, table_count(setup))
    scorings = dict.fromkeys([rules.scoring(), rules.scoring(for_ghost=bool(ghost_names(setup)))])
    for target in sorted(set(possible_targets(rules))):
        for scoring in scorings:
            _check_turns(scoring, target, rules.tie, bool(rules.timer))
        if not rules.timer:
            _check_bell_score(rules.scoring(), target, rules.bell_score)
    if rules.shot_clock:
        _check_shot_clock(setup, rules.shot_clock)
    size = size_of(setup)
    check_length(rolls=size.most_rolls, seconds=size.most_seconds)
    return size.usual_rolls


def _check_seating(setup: Setup[Rules], tables: int) -> None:
    rules = setup.rules
    if rules.team_size == 1 and ghost_names(setup):
        cause = "a ghost needs a partner to roll for it, so fill every table of four"
        raise RefusalError("rules.team_size", f"{cause}, or play at one")
    moves = movement_table(rules.rotation, tables)
    if rules.team_size == 1 and moves != movement_table("none", tables):
        cause = "it moves pairs, and team_size: 1 has none; use rotation: none"
        raise RefusalError("rules.rotation", cause)


def _check_bell_score(scoring: Scoring, target: int, bell_score: int) -> None:
    if rolls_for_one_side(scoring, target, bell_score) > MOST_ROLLS_TO_THE_BELL:
        chances = outcome_chances(scoring, target)
        why = (
            f"a team would need over {MOST_ROLLS_TO_THE_BELL:,} rolls a round to reach it"
            if any(outcome.points or outcome.scramble for outcome in chances)
            else "no roll scores"
        )
        raise RefusalError("rules.bell_score", f"with target {target} it is out of reach: {why}")


def _check_shot_clock(setup: Setup[Rules], seconds: float) -> None:
    """A table at which nobody meets it stays level for ever."""
    rules = setup.rules
    # At a side table the bell ends play, and then only a play-off needs a roll that counts.
    places = 2 if table_count(setup) > 1 and rules.tie != "coin" else 1
    meets = {
        kind: player.chance_down_within(seconds, min(player.opening_speeds()[:places]))
        for kind, player in {player.kind: player for player in setup.players}.items()
    }
    slow = [player for player in setup.players if meets[player.kind] < _LEAST_CHANCE_TO_ROLL]
    enough = fewest_rollers(setup)
    if len(slow) == len(setup.players):
        cause = f"nobody can meet it: next to no roll gets the dice down within {seconds:g} s"
    elif len(slow) < enough or (rules.timer and rules.tie == "coin"):
        return
    else:
        names = ", ".join(player.name for player in slow[:enough])
        cause = f"{names} cannot meet {seconds:g} s, so a table of theirs would never finish"
    raise RefusalError("rules.shot_clock", cause)


@lru_cache(maxsize=256)
def _check_turns(scoring: Scoring, target: int, tie: str, timed: bool) -> None:
    chances = outcome_chances(scoring, target)
    passing = sum(
        chance
        for outcome, chance in chances.items()
        if (outcome.ends_turn and not outcome.wipes_out) or outcome.wins_round
    )
    if passing < _LEAST_CHANCE_TO_PASS:
        raise RefusalError(
            "rules.dice" if scoring.dice == 1 else "rules",
            f"with target {target}, next to no roll passes the dice without a wipe-out, "
            "so a turn would never end, or never count",
        )
    results = {
        (outcome.points, outcome.ends_turn, outcome.wipes_out)
        for outcome in chances
        if outcome.points or outcome.ends_turn or outcome.wipes_out
    }
    decisive = any(outcome.wins_round for outcome in chances)
    scores = any(outcome.points or outcome.scramble for outcome in chances)
    if decisive or tie in ("coin", "first_hit"):
        return
    if not scores and (timed or any(outcome.rings_bell for outcome in chances)):
        raise RefusalError("rules.tie", "no roll scores, so only a coin could break a tie")
    if tie == "roll_off" and len(results) == 1 and any(points for points, *_ in results):
        raise RefusalError("rules.tie", "every turn scores the same, so no roll-off breaks a tie")
