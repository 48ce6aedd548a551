"""The quick tests that spare most rolls the exact chance of a mishap must never miss one."""

from dataclasses import replace

import pytest

from dicenight import load
from dicenight.basics.streams import draw
from dicenight.timing import roll
from dicenight.timing.roll import Situation

_RULES = [
    {"lead": {"at_least": 1}, "factor": 0.4},
    {"total": {"at_least": 9}, "round": {"at_least": 2}, "factor": 3},
    {"elapsed": {"at_least": 20}, "factor": 1.5},
]


@pytest.mark.parametrize("power", [0, 0.5, 2, 6])
def test_every_way_of_timing_a_roll_gives_the_exact_mishaps(power):
    mishap = {"chance": "10%", "power": power}
    values = {
        "tiring": "20%",
        "haste": {"fumble": {**mishap, "lasts": 5}, "miscount": mishap},
        "players.Ann.speed": {"dist": "lognormal", "mean": 1, "sd": 0.3},
        "players.Ann.strategy": {"when": _RULES},
    }
    paces = load("fast-roller", set=values).base.setup.paces
    pace, numbers = replace(paces.players[0]), paces.for_kernel[1].tolist()
    own, fumbles, usual = roll.RoundPace(*[0] * 10), 0, 0
    for night in range(60):
        roll.draw_speeds([pace], numbers, night)
        played = night * 60 * paces.second
        opening = Situation(night % 2, 0, 0, night % 3 + 1, 0, played)
        roll.settle_pace(own, pace, numbers, opening, True)
        for second in range(40):
            word, elapsed = draw(night, second), second * paces.second
            now = Situation(night % 2, second % 5 - 2, second // 2, night % 3 + 1, elapsed, played)
            slowness, draws = roll.slowness_in(pace, numbers, now, True), roll.mishap_draws(word)
            ends = roll.phase_ends(pace, numbers, word, slowness * roll.weariness_of(pace, played))
            exact = roll.add_mishaps(pace, slowness, draws, ends)
            fumbles += exact.fumbled

            assert roll.time_roll(pace, numbers, word, now) == exact
            *times, sure = roll.time_usual_roll(own, numbers, word, draws, now, True, True)
            assert not sure or exact[1:] == (*times, False, False)
            usual += sure
            if elapsed >= own.holds_until:
                roll.settle_pace(own, pace, numbers, now, True)
    assert fumbles > 100
    assert usual > 1000 or power != 2  # only then are the bounds tight
