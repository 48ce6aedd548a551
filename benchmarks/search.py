"""`python -m benchmarks.search`: how `optimise` fares against plainer ways.

Each way gets the same budget of nights, with the luck removed, and what it chooses is judged on
the same fresh nights.
"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import product
from statistics import mean

import numpy as np

from dicenight import load
from dicenight.execution.evaluator import Evaluator
from dicenight.execution.options import Execution
from dicenight.jobs.common.point import SeriesReader
from dicenight.jobs.common.runner import Runner
from dicenight.jobs.optimise import Optimisation
from dicenight.jobs.optimise.domain import Candidate, TablePace
from dicenight.jobs.optimise.race import Trials
from dicenight.jobs.optimise.search import search
from dicenight.stats.tallies import Moments

_RANDOM_CHOICES = 200
# The best that is known: at a side table, double speed when behind, and else half.
_KNOWN = Candidate((), (TablePace((), (1,)), TablePace((0,), (2, 0.5))))
_PROBLEMS = {
    "pace from 0.5 to 2": {},
    "pace from 0.25 to 4, with fumbles": {
        "optimise.pace": {"from": 0.25, "to": 4},
        "haste": {"fumble": {"chance": "2%", "power": 2, "lasts": "10s"}},
    },
}


def by_search(job: Optimisation, runner: Runner) -> Candidate:
    return search(job.trials(runner)).winner


def by_grid(job: Optimisation, runner: Runner) -> Candidate:
    """The ends and the middle of the range, at each table when behind, level and ahead.

    That makes 729 choices. A grid over all the search's bands would have 387 million.
    """
    trials = job.trials(runner)
    levels = [trials.domain.pacing.factor.at(share) for share in (0, 0.5, 1)]
    rows = [TablePace.of((0, 1), factors) for factors in product(levels, repeat=3)]
    return _highest(trials, [Candidate((), both) for both in product(rows, repeat=2)])


def at_random(job: Optimisation, runner: Runner) -> Candidate:
    trials = job.trials(runner)
    random = np.random.default_rng(job.scenario.base.seed)
    shares = random.random((_RANDOM_CHOICES, len(trials.domain.cube))).tolist()
    return _highest(trials, [trials.domain.at(own) for own in shares])


def _highest(trials: Trials, choices: Sequence[Candidate]) -> Candidate:
    return trials.play(choices, trials.left / len(choices), size=2).ranking()[0]


_WAYS: dict[str, Callable[[Optimisation, Runner], Candidate]] = {
    "the search": by_search,
    "a grid": by_grid,
    "at random": at_random,
}


def gains(changes: dict, seed: int, nights: int) -> Iterator[tuple[str, float, float]]:
    """Each way's gain in rounds won over a steady pace, with its standard error."""
    job = load("best-pace", set=changes | {"seed": seed}).jobs["optimise"]
    with closing(Evaluator(job.scenario, Execution("fast"))) as evaluator:
        runner = Runner(evaluator)
        chosen = {name: way(job, runner) for name, way in _WAYS.items()}
        chosen |= {} if changes else {"the best known": _KNOWN}
        trials = job.trials(runner)
        domain = trials.domain
        played = [
            domain.variation(each).configuration for each in (domain.baseline, *chosen.values())
        ]
        reader = SeriesReader(played, [trials.objective.metric], trials.objective.who)
        wins = runner.observe(reader, range(nights))["wins"][:, 0]
    found = Moments.of(wins[1:] - wins[:1])
    return zip(chosen, found.mean.tolist(), found.standard_error.tolist(), strict=True)


def calibration_cases() -> Iterator[tuple[str, dict, dict[str, Callable[[dict], bool]]]]:
    """For `make calibrate`. In Pig, Ann holds at 12 as written, and her true best is 25."""
    # Her exact chances of winning, by the total at which she holds: tests/pig/solver.py.
    chances = {12: 0.405518, 20: 0.534698, 21: 0.525837, 25: 0.543482}
    path = "players.Ann.options.hold_at"

    def covers(row: dict, truth: float) -> bool:
        return row["low"] <= truth <= row["high"]

    def gain(found: dict) -> bool:
        row = next(row for row in found["gains"] if row["metric"] == "wins")
        return covers(row, chances[found["best"]["values"][path]] - chances[12])

    def step(found: dict) -> bool:
        (profile,) = found["profiles"]
        return covers(profile["steps"][0], chances[12] - chances[profile["value"]])

    pig = {"game": "pig", "players": [{"name": "Ann", "options": {"hold_at": 12}}, "Bob"]}
    block = {"metric": "wins", "vary": {path: list(chances)}, "budget": 8000}
    yield (
        "optimise",
        pig | {"optimise": block, "replications": 200},
        {
            "at least: optimise, the gain of the choice that it found": gain,
            "optimise: a step of a profile": step,
            "at least: optimise, the true best is found or tied": lambda found: (
                {path: 25} in [found["best"]["values"], *found["tied"]]
            ),
        },
    )
    block = block | {"budget": 1000, "subject_to": {"metric": "wins", "at_least": chances[12]}}
    yield (
        "optimise",
        pig | {"optimise": block, "replications": 30},
        {
            "optimise, 30 replications: the gain": gain,
            "at least: optimise, a constraint that is just met is undecided": lambda found: (
                found["constraints"][0]["as_written"]["verdict"] == "undecided"
            ),
        },
    )
    # Equal players win half their rounds under any rule.
    vary = {"rules.tie": ["coin", "roll_off"], "rules.at_bell": ["stop", "finish_turn"]}
    block = {"player": "Player 1", "metric": "wins", "vary": vary, "budget": 1000}
    yield (
        "optimise",
        {
            "game": "bunco",
            "players": 8,
            "rules": {"sets": 1},
            "replications": 200,
            "optimise": block,
        },
        {
            "at least: optimise, no gain among equals": lambda found: not found["improves"],
            "at least: optimise, an idle path is not said to matter": lambda found: (
                not found["profiles"][1]["matters"]
            ),
        },
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.search")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--nights", type=int, default=20_000, help="fresh ones, to judge on")
    options = parser.parse_args()
    print("| problem | way | mean gain | worst seed | standard error |\n|---|---|--:|--:|--:|")
    for problem, changes in _PROBLEMS.items():
        by_seed = [list(gains(changes, seed + 1, options.nights)) for seed in range(options.seeds)]
        for rows in zip(*by_seed, strict=True):
            names, found, errors = zip(*rows, strict=True)
            cells = mean(found), min(found), mean(errors) / len(errors) ** 0.5
            numbers = " | ".join(f"{cell:.3f}" for cell in cells)
            print(f"| {problem} | {names[0]} | {numbers} |", flush=True)


if __name__ == "__main__":
    main()
