"""The time to an answer on one core: what does rolling 10% faster do for Ann?

The time to reach a half-width is (time a night) x (variance), times a constant. Each way runs a
whole comparison, with its storing and its statistics, in a process that has already started up.
"""

import argparse
import tempfile
import time
from statistics import median
from typing import Any, NamedTuple

import dicenight
from benchmarks.commands import baseline
from benchmarks.targets import rounded

# The half-width of a 95% interval that is wanted, and the gains over pairing alone to must and aim.
GOALS = {"wins": (0.002, 25, 100), "points": (0.05, 5, 15), "buncos": (0.0005, 50, 150)}
_Z = 1.96


class Cost(NamedTuple):
    """Of one night of each variant: the seconds, and the variance of the difference by metric."""

    seconds: float
    variances: dict[str, float]

    def seconds_to_answer(self, metric: str) -> float:
        half_width, *_ = GOALS[metric]
        return self.seconds * self.variances[metric] * (_Z / half_width) ** 2


def _compare(nights: int, remove_luck: bool) -> tuple[float, Any]:
    scenario = {
        "game": "bunco",
        "replications": nights,
        "remove_luck": remove_luck,
        "players": [{"name": "Ann"}, {"name": "Guest", "count": 11}],
        "compare": {
            "player": "Ann",
            "variants": {"steady": {}, "faster": {"players.Ann.speed": 1.1}},
        },
    }
    with tempfile.TemporaryDirectory() as folder:
        start = time.process_time()
        results = dicenight.compare(scenario, out=folder, workers=1, engine="fast", report=False)
        return time.process_time() - start, results.summary


def paired(nights: int, remove_luck: bool) -> tuple[Cost, Any]:
    """A tiny run takes the start-up out."""
    _compare(2, remove_luck)
    start_up, _ = _compare(2, remove_luck)
    seconds, summary = _compare(nights, remove_luck)
    errors = {row["metric"]: row["se"] for row in summary["differences"] if row["player"] == "Ann"}
    variances = {metric: errors[metric] ** 2 * nights for metric in GOALS}
    return Cost((seconds - start_up) / nights, variances), summary


def plain_simpy(summary: Any) -> Cost:
    """The same rolls at the baseline script's speed. In independent runs, the variances add."""
    variants = [variant["players"] for variant in summary["variants"].values()]
    rolls = sum(own["rolls"]["mean"] for players in variants for own in players.values())
    variances = {
        metric: sum(players["Ann"][metric]["se"] ** 2 for players in variants)
        * summary["replications"]
        for metric in GOALS
    }
    return Cost(rolls / baseline(), variances)


def measure(nights: int) -> dict[str, Cost]:
    alone, summary = paired(nights, remove_luck=False)
    removed, _ = paired(nights, remove_luck=True)
    return {"plain SimPy": plain_simpy(summary), "pairing alone": alone, "luck removed": removed}


def print_tables(rounds: list[dict[str, Cost]]) -> None:
    heads = [f"{metric} to ±{goal[0]} (s)" for metric, goal in GOALS.items()]
    print(f"| | µs a pair of nights | {' | '.join(heads)} |\n|---|{'--:|' * (len(heads) + 1)}")
    for way in rounds[0]:
        costs = [costs[way] for costs in rounds]
        cells = [median(cost.seconds * 1e6 for cost in costs)]
        cells += [median(cost.seconds_to_answer(metric) for cost in costs) for metric in GOALS]
        print(f"| {way} | {' | '.join(map(rounded, cells))} |")
    print("\n| times sooner | than plain SimPy | than pairing alone | range | must | aim | |")
    print("|---|--:|--:|--:|--:|--:|---|")
    for metric, (_, must, aim) in GOALS.items():
        over_simpy, gains = (
            _gains(rounds, way, metric) for way in ("plain SimPy", "pairing alone")
        )
        gain = median(gains)
        verdict = "met" if gain >= aim else "aim missed" if gain >= must else "missed"
        spread = f"{rounded(min(gains))}–{rounded(max(gains))}"
        measured = f"{rounded(median(over_simpy))} | {rounded(gain)} | {spread}"
        print(f"| {metric} | {measured} | ≥ {must} | ≥ {aim} | {verdict} |")


def _gains(rounds: list[dict[str, Cost]], way: str, metric: str) -> list[float]:
    """Within each round, so that a busy spell hits both ways alike."""
    return [
        costs[way].seconds_to_answer(metric) / costs["luck removed"].seconds_to_answer(metric)
        for costs in rounds
    ]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.time_to_answer")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--nights", type=int, default=30_000)
    options = parser.parse_args()
    print_tables([measure(options.nights) for _ in range(options.rounds)])


if __name__ == "__main__":
    main()
