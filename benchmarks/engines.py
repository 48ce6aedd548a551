"""Rolls a second within one process: the baseline, the engines and the floor."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.overhead import milliseconds_each
from dicenight import load
from dicenight.basics.streams import draw, pick
from dicenight.execution.engines import Batch, Engine, play
from dicenight.kernel.compiler import Compiled
from dicenight.storage.rows import keep_freed_memory

Measure = Callable[[], float]

_VARIED = ("players.Ann.speed", "timing.grab.mean", "rules.changeover")
_FLOOR_ROLLS = 300_000_000
# All that a player can be, and both rules against the clock.
_REAL_PLAYERS: dict[str, Any] = {
    "tempo": 0.8,
    "tiring": "10%",
    "haste": {"fumble": {"chance": "2%", "lasts": 10}, "miscount": {"chance": "1%"}},
    "players.Guest.speed": {"dist": "lognormal", "mean": 1, "sd": 0.25},
    "players.Ann.strategy": {
        "ahead": 0.5,
        "when": [{"round": {"at_least": 12}, "elapsed": {"at_least": 60}, "factor": 1.5}],
    },
    "rules.shot_clock": 12,
    "rules.timer": 180,
}


def baseline() -> float:
    script = Path(__file__).with_name("plain_simpy.py")
    return float(subprocess.check_output([sys.executable, script]))


def engine(
    scenario: str, kind: Engine, count: int, batches: int = 1, luck: bool = False, **values: Any
) -> Measure:
    point = load(scenario, set=values).base.removing_luck(luck)
    play(Batch(point.game, point.setup, point.seed, range(1), kind))

    def measure() -> float:
        rolls, start = 0, time.process_time()
        for first in range(0, count * batches, count):
            numbers = range(first, first + count)
            rolls += play(Batch(point.game, point.setup, point.seed, numbers, kind))["rolls"].sum()
        return rolls / (time.process_time() - start)

    return measure


@Compiled
def _only_draw(key: int, rolls: int, throws: int) -> int:
    total = 0
    for number in range(rolls):
        total += pick(draw(key, number), throws)
    return total


def floor() -> float:
    _only_draw(1, 1, 216)
    start = time.process_time()
    _only_draw(1, _FLOOR_ROLLS, 216)
    return _FLOOR_ROLLS / (time.process_time() - start)


def measure_all() -> list[tuple[str, float]]:
    keep_freed_memory()
    measures: dict[str, Measure] = {
        "plain SimPy": baseline,
        "Bunco, SimPy": engine("fast-roller", "simpy", 40),
        "Bunco, compiled": engine("fast-roller", "fast", 4096, 6),
        "ticks": engine("ticks", "fast", 4096, 6),
        "strategy": engine(
            "fast-roller", "fast", 4096, 6, **{"players.Ann.strategy": "stall_and_hurry"}
        ),
        "real players": engine("fast-roller", "fast", 4096, 4, **_REAL_PLAYERS),
        "luck terms": engine("fast-roller", "fast", 4096, 4, luck=True),
        "large room": engine("fast-roller", "fast", 32, 8, **{"players.Guest.count": 1199}),
        "Thunderstorm, SimPy": engine("thunderstorm", "simpy", 1000),
        "Thunderstorm, compiled": engine("thunderstorm", "fast", 16384, 50),
        "Pig, SimPy": engine("pig", "simpy", 600),
        "Pig, compiled": engine("pig", "fast", 16384, 30),
        "floor": floor,
    }
    passes = [[measure() for measure in measures.values()] for _ in range(3)]
    found = list(zip(measures, map(median, zip(*passes, strict=True)), strict=True))
    costs = [milliseconds_each(path, 1) for path in _VARIED]
    return [*found, *zip(("varying", "overhead"), map(max, zip(*costs, strict=True)), strict=True)]


if __name__ == "__main__":
    print(json.dumps(measure_all()))
