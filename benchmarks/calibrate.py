"""`make calibrate`: repeats whole jobs where the truth is known, and counts how often they err."""

import argparse
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

import dicenight
from benchmarks import planted_cases, search
from benchmarks.planted_cases import Case, Claims, Document, covers
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.jobs.common.job import job_of

CONFIDENCE = 0.95
# The chance that a sound method fails one claim by bad luck.
TOLERANCE = 0.001
_BUDGET = 100_000
# A short night, of which each of eight equal players wins half.
_SHORT_NIGHT, _FAIR_WINS = {"players": 8, "rules": {"sets": 1}}, 3


class Rate(NamedTuple):
    """A claim that begins with "at least" may hold more often than `CONFIDENCE`."""

    claim: str
    held: int
    experiments: int

    @property
    def sound(self) -> bool:
        side = "less" if self.claim.startswith("at least") else "two-sided"
        test = stats.binomtest(self.held, self.experiments, CONFIDENCE, alternative=side)
        return bool(test.pvalue >= TOLERANCE)


def _wins(summary: Document) -> list[Document]:
    return [row for row in summary["differences"] if row["metric"] == "wins"]


def _comparison(player: str, variants: Mapping[str, Any]) -> dict[str, Any]:
    return {"compare": {"player": player, "metric": "wins", "variants": variants}}


def cases() -> Iterator[Case]:
    """Equal Bunco players win half their rounds under any rule; the solvers give the rest."""
    bunco, storm = ({"game": game, "replications": 200} for game in ("bunco", "thunderstorm"))
    bunco |= _SHORT_NIGHT
    head_rolls, exact = dicenight.exact(bunco)["head_rolls"], dicenight.exact(storm)
    rules = {
        "roll off": {},
        "coin": {"rules.tie": "coin"},
        "sudden death": {"rules.tie": "sudden_death"},
        "stop": {"rules.at_bell": "stop"},
    }
    yield (
        "compare",
        bunco | _comparison("Player 1", rules),
        {
            "a player's mean wins": lambda found: covers(
                found["variants"]["coin"]["players"]["Player 1"]["wins"], _FAIR_WINS
            ),
            "rolls in a head-table round": lambda found: covers(
                found["variants"]["coin"]["overall"]["head_rolls"], head_rolls
            ),
            "a rate: head-table rounds won": lambda found: covers(
                found["variants"]["coin"]["rates"]["players"]["Player 1"]["head_win_rate"], 0.5
            ),
            "a paired difference in wins": lambda found: covers(_wins(found)[0], 0),
            "at least: no false difference among three (Holm)": lambda found: all(
                row["p_adjusted"] > 1 - CONFIDENCE for row in _wins(found)
            ),
            "at least: three simultaneous intervals": lambda found: all(
                covers(row, 0, "simultaneous_") for row in _wins(found)
            ),
            "at least: one of four equals is in the best set": lambda found: (
                "coin" in found["best"]
            ),
        },
    )
    storms = {
        "pass": {},
        "reset": {"rules.after_lightning": "reset"},
        "taller": {"rules.house_lines": 7},
    }
    best = max(storms, key=lambda name: dicenight.exact(storm, set=storms[name])["win"][-1])
    yield (
        "compare",
        storm | _comparison("Player 4", storms),
        {
            "at least: the true best, by a hair, is in the best set": lambda found: (
                best in found["best"]
            ),
            "at least: a chance of winning (exact interval)": lambda found: covers(
                found["variants"]["pass"]["players"]["Player 1"]["wins"], exact["win"][0]
            ),
        },
    )
    yield (
        "run",
        storm | {"precision": {"metric": "turns", "half_width": "1%", "budget": _BUDGET}},
        {
            "a mean, after stopping at a relative precision": lambda found: covers(
                found["overall"]["turns"], exact["turns"]
            ),
        },
    )
    two = _comparison("Player 1", {name: rules[name] for name in ("roll off", "stop")})
    yield (
        "compare",
        bunco | two | {"precision": {"metric": "wins", "half_width": 0.12, "budget": _BUDGET}},
        {
            "a difference, after stopping at a precision": lambda found: covers(_wins(found)[0], 0),
        },
    )
    yield from _cases_without_luck(bunco, rules)
    yield from _cases_with_few(bunco, rules)


def _cases_without_luck(bunco: dict[str, Any], rules: dict[str, Any]) -> Iterator[Case]:
    """Pig's first player wins 0.5347 (Neller).

    Speeds are drawn, since among players who are just alike no luck would be left to measure.
    """
    speed = {"dist": "uniform", "low": 0.5, "high": 2}
    players = [{"name": "Player", "count": 8, "speed": speed}]
    lucky = bunco | {"remove_luck": True, "players": players}
    alike = {name: rules[name] for name in ("roll off", "stop")}
    alike |= {"all stall": {"players.*.strategy": "stall_and_hurry"}}
    yield (
        "compare",
        lucky | _comparison("Player 1", alike),
        {
            "at least: luck removed, a player's mean wins": lambda found: covers(
                found["variants"]["roll off"]["players"]["Player 1"]["wins"], _FAIR_WINS
            ),
            "at least: luck removed, a paired difference in wins": lambda found: covers(
                _wins(found)[-1], 0
            ),
            "at least: luck removed, no false difference among two": lambda found: all(
                row["p_adjusted"] > 1 - CONFIDENCE for row in _wins(found)
            ),
            "at least: luck removed, one of three equals is in the best set": lambda found: (
                "all stall" in found["best"]
            ),
        },
    )
    two = _comparison("Player 1", {name: alike[name] for name in ("roll off", "all stall")})
    yield (
        "compare",
        lucky | two | {"precision": {"metric": "wins", "half_width": 0.02, "budget": _BUDGET}},
        {
            "at least: luck removed, a difference, after stopping at a precision": lambda found: (
                covers(_wins(found)[0], 0)
            ),
        },
    )
    precise = {"metric": "wins", "player": "Player 1", "half_width": 0.01, "budget": _BUDGET}
    yield (
        "run",
        {"game": "pig", "remove_luck": True, "precision": precise},
        {
            "at least: luck removed, a chance, after stopping at a precision": lambda found: covers(
                found["players"]["Player 1"]["wins"], 0.5347
            ),
        },
    )


def _cases_with_few(bunco: dict[str, Any], rules: dict[str, Any]) -> Iterator[Case]:
    """The luck is to be taken out, with too few replications for that and with barely enough."""
    few = {"remove_luck": True, "replications": 30}
    yield (
        "compare",
        bunco | few | _comparison("Player 1", {name: rules[name] for name in ("coin", "stop")}),
        {
            "30 replications: a player's mean wins": lambda found: covers(
                found["variants"]["coin"]["players"]["Player 1"]["wins"], _FAIR_WINS
            ),
            # Seven in eight of these differences are 0, which makes Student's interval too wide.
            "at least: 30 replications, a paired difference in wins": lambda found: covers(
                _wins(found)[0], 0
            ),
        },
    )
    # The first to throw anything but a 1 wins, so the terms foretell nearly every result.
    short, first_wins = {"game": "pig", "players": 3, "rules": {"goal": 1}}, 5 / 6 / (1 - 6**-3)
    for count in (30, 100):
        yield (
            "run",
            short | few | {"replications": count},
            {
                f"at least: {count} replications, a chance in a game of one throw": lambda found: (
                    covers(found["players"]["Player 1"]["wins"], first_wins)
                )
            },
        )


def calibrate(job: str, scenario: Any, claims: Claims, experiments: int) -> list[Rate]:
    loaded = dicenight.load(scenario)

    def experiment(seed: int) -> list[bool]:
        asked = job_of(dicenight.load(loaded, set={"seed": seed}), job)
        summary = answer_in_memory(asked, Execution("fast", workers=1))
        return [holds(summary) for holds in claims.values()]

    with ThreadPoolExecutor(2) as threads:
        held = map(sum, zip(*threads.map(experiment, range(experiments)), strict=True))
    return [Rate(claim, count, experiments) for claim, count in zip(claims, held, strict=True)]


def main() -> int:
    parser = argparse.ArgumentParser(prog="make calibrate ARGS=")
    parser.add_argument("--experiments", type=int, default=800, help="a fifth for the slow jobs")
    most, sound = parser.parse_args().experiments, True
    slow = [*search.calibration_cases(), *planted_cases.cases()]
    for some, experiments in (([*cases()], most), (slow, max(1, most // 5))):
        low, high = np.divide(
            stats.binom.interval(1 - TOLERANCE, experiments, CONFIDENCE), experiments
        )
        print(f"\nIn {experiments:,} experiments, a true 95% gives {low:.1%} to {high:.1%}.\n")
        print("| should hold 95% of the time | held | |\n|---|--:|---|")
        for rate in (rate for case in some for rate in calibrate(*case, experiments)):
            verdict = "sound" if rate.sound else "OFF"
            print(f"| {rate.claim} | {rate.held / experiments:.1%} | {verdict} |", flush=True)
            sound &= rate.sound
    return 0 if sound else 1


if __name__ == "__main__":
    sys.exit(main())
