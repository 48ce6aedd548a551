"""Rolls a second within one process: the baseline, the engines and the floor."""

import gc
import json
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from benchmarks.commands import baseline
from benchmarks.overhead import milliseconds_each
from benchmarks.targets import GAMES
from dicenight import load
from dicenight.basics.streams import draw, pick
from dicenight.execution.engines import Batch, Engine, play
from dicenight.kernel.compiler import Compiled
from dicenight.storage.rows import keep_freed_memory

Measure = Callable[[], float]

_VARIED = ("players.Ann.speed", "timing.grab.mean", "rules.changeover")
_FLOOR_ROLLS = 300_000_000
_SECONDS_EACH = 0.4
_TEN_DICE = Path(__file__).parent.parent / "examples" / "ten_dice" / "ten_dice.py"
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


def engine(scenario: Any, kind: Engine, size: int, luck: bool = False, **values: Any) -> Measure:
    """Plays batches of `size` replications for a set time."""
    point = load(scenario, set=values, plugins=[_TEN_DICE]).base.removing_luck(luck)
    play(Batch.of(point, range(1), kind))

    def measure() -> float:
        rolls, first, start = 0, 0, time.process_time()
        while (seconds := time.process_time() - start) < _SECONDS_EACH:
            rolls += play(Batch.of(point, range(first, first + size), kind))["rolls"].sum()
            first += size
        return rolls / seconds

    return measure


def two_cores_over_one() -> float:
    """The most that two workers can gain here: bare kernels, which share nothing."""
    point = load("fast-roller").base.removing_luck(False)

    def seconds_on(threads: int) -> float:
        start = time.perf_counter()
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(lambda _: point.game.kernel(point.setup, 1, 0, 4096), range(12)))
        return time.perf_counter() - start

    return seconds_on(1) / seconds_on(2)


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


def measure_all(rounds: int) -> Iterator[tuple[str, float]]:
    keep_freed_memory()
    stalling: dict[str, Any] = {"players.Ann.strategy": "stall_and_hurry"}
    measures: dict[str, Measure] = {
        "plain SimPy": baseline,
        "ticks": engine("ticks", "fast", 4096),
        "strategy": engine("fast-roller", "fast", 4096, **stalling),
        "real players": engine("fast-roller", "fast", 4096, **_REAL_PLAYERS),
        "luck terms": engine("fast-roller", "fast", 4096, luck=True),
        "large room": engine("fast-roller", "fast", 32, **{"players.Guest.count": 1199}),
        "4 at once": engine({"game": "ten_dice", "players": 4}, "fast", 4096),
        "40 at once": engine({"game": "ten_dice", "players": 40}, "fast", 512),
        "floor": floor,
        "two cores": two_cores_over_one,
    }
    for game, scenario in GAMES.items():
        measures[f"{game}, SimPy"] = engine(scenario, "simpy", 10)
        measures[f"{game}, compiled"] = engine(scenario, "fast", 4096 if game == "Bunco" else 16384)
    gc.freeze()  # or SimPy would pay for going over all that numba has made
    for _ in range(rounds):
        yield from ((name, measure()) for name, measure in measures.items())
    costs = [milliseconds_each(path, 1) for path in _VARIED]
    yield from zip(("varying", "overhead"), map(max, zip(*costs, strict=True)), strict=True)


if __name__ == "__main__":
    print(json.dumps(list(measure_all(int(sys.argv[1])))))
