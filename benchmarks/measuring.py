"""Nights a second of counting Bunco's lead changes: as a metric, and by walking the replay."""

import json
import time
from collections import defaultdict
from itertools import pairwise
from statistics import median

import dicenight
from dicenight.execution.engines import Batch, play
from dicenight.scenario.scenario import Scenario
from dicenight.storage.rows import keep_freed_memory

_WALKED, _MEASURED = 5, 2000


def walk(scenario: Scenario, night: int) -> int:
    leaders, rounds = defaultdict(list), 0
    for event in dicenight.replay(scenario, night).events:
        rounds += event["event"] == "round_started"
        if event["event"] == "scored" and (totals := event["totals"])[0] != totals[1]:
            leaders[rounds, event["table"]].append(totals[0] > totals[1])
    return sum(one != other for table in leaders.values() for one, other in pairwise(table))


def measure_all() -> list[tuple[str, float]]:
    keep_freed_memory()
    plain = dicenight.load("fast-roller", set={"remove_luck": False})
    measuring = dicenight.load(plain, set={"metrics": ["lead_changes"]}).base

    def one_pass() -> tuple[float, float]:
        start = time.process_time()
        walked = [walk(plain, night) for night in range(_WALKED)]
        middle = time.process_time()
        measured = play(Batch.of(measuring, range(_MEASURED), "fast"))["lead_changes"]
        assert measured[:_WALKED].tolist() == walked
        return _WALKED / (middle - start), _MEASURED / (time.process_time() - middle)

    one_pass()  # this compiles
    walking, as_a_metric = zip(*(one_pass() for _ in range(3)), strict=True)
    return [("walking the replay", median(walking)), ("lead changes", median(as_a_metric))]


if __name__ == "__main__":
    print(json.dumps(measure_all()))
