"""The tick model against the loop that defines it, which shares no code with the engines."""

import random

import numpy as np
import pytest
from helpers import assert_mean, columns

BELL_SCORE, TICK = 6, 0.25
NOT_YET = -1


class Roller:
    def __init__(self, rng):
        self.rng, self.progress = rng, 0

    def tick(self):
        self.progress += self.rng.randint(1, 10)
        if self.progress < 75:
            return NOT_YET
        self.progress = 0
        faces = [self.rng.randint(1, 6) for _ in range(3)]
        return (21 if faces[0] == 1 else 5) if len(set(faces)) == 1 else faces.count(1)


class TextTable:
    def __init__(self, rng):
        self.rollers = [Roller(rng) for _ in range(4)]
        self.active, self.totals, self.rolls, self.turn_begun = 0, [0, 0], 0, False

    def tick(self):
        points = self.rollers[self.active].tick()
        self.turn_begun = points != 0
        if points != NOT_YET:
            self.rolls += 1
            self.totals[self.active % 2] += points
            self.active = (self.active + (points == 0)) % 4

    def goes_on(self, rule):
        progress = self.rollers[self.active].progress
        return {
            "finish_turn": self.turn_begun,
            "finish_roll": progress > 0,
            "count_rolled": progress >= 50,
            "stop": False,
        }[rule]


def literal_round(rng, rule):
    head, side = TextTable(rng), TextTable(rng)
    ticks = 0
    while max(head.totals) < BELL_SCORE:
        head.tick()
        side.tick()
        ticks += 1
    while side.goes_on(rule):
        side.tick()
        ticks += 1
    return ticks * TICK, side.totals[0] == side.totals[1], side.rolls - head.rolls, sum(side.totals)


@pytest.mark.parametrize("rule", ["finish_turn", "finish_roll", "count_rolled", "stop"])
def test_the_event_driven_ticks_agree_with_the_loop(rule):
    rng = random.Random(1)
    literal = [literal_round(rng, rule) for _ in range(4000)]
    rules = {"sets": 1, "targets": [1], "bell_score": BELL_SCORE, "at_bell": rule, "tie": "coin"}
    nights = columns(
        {"game": "bunco", "players": 8, "timing": {"ticks": {}}, "rules": rules}, 50_000
    )
    side_points = (nights["points"] - nights["head_points"]).sum(axis=1) / 2
    more_rolls = nights["rolls"].sum(axis=1) - 2 * nights["head_rolls"]
    ours = np.array([nights["duration"], nights["ties"], more_rolls, side_points])
    assert_mean(literal, ours.mean(axis=1), ours.std(axis=1) / np.sqrt(50_000))
