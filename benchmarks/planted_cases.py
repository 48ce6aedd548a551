"""Cases for `make calibrate`: equilibrium and sensitivity, at 30 replications."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import dicenight
from benchmarks.planted import LEVEL, Rules, formula_game, payoff_game
from dicenight.plugin import Game
from dicenight.report.base import report_of

Document = dict[str, Any]
Claims = Mapping[str, Callable[[Document], bool]]
# The job, its scenario, and what is claimed of its summary.
Case = tuple[str, Any, Claims]

_SMALLEST = 0.1
_UNIT = {"from": 0, "to": 1}


def covers(estimate: Mapping[str, float], truth: float, kind: str = "") -> bool:
    return estimate[f"{kind}low"] <= truth <= estimate[f"{kind}high"]


def _case(job: str, game: Game, block: Document, claims: Claims, **keys: Any) -> Case:
    scenario = {"game": game.name, "replications": 30, "smallest_effect": _SMALLEST, job: block}
    return job, dicenight.load(scenario | keys, plugins=[game]), claims


def _says(words: str, summary: Document) -> bool:
    return any(words in sentence for sentence in report_of(summary).findings())


def cases() -> Iterator[Case]:
    """A verdict is tried where it errs most easily: with the truth on its very edge."""
    yield from _equilibria()
    yield from _sensitivities()


def _equilibria() -> Iterator[Case]:
    def volunteering(own: str, others: list[str]) -> float:
        """All gain 1 if anybody rushes, which costs her 0.4."""
        return 0.6 if own == "rush" else float("rush" in others)

    block = {"strategies": ["steady", "rush"]}
    claims: Claims = {
        "equilibrium: a share of the mix": lambda found: (
            bool(found["mix"]) and covers(found["mix"]["shares"]["steady"], 0.4**0.5)
        ),
        "equilibrium: the cost of the mix": lambda found: (
            bool(found["mix"]) and covers(found["mix"]["costs"]["pay"], 0.6)
        ),
        "at least: equilibrium, all deviations together": lambda found: all(
            covers(row, gain, "simultaneous_")
            for row, gain in zip(found["payoffs"], (0.6, 0.4), strict=True)
        ),
    }
    yield _case("equilibrium", payoff_game(volunteering, 0.3), block, claims, players=3)

    def matching(own: str, others: list[str]) -> float:
        """Both strategies are stable, and from equal shares neither does better."""
        return float(others == [own])

    claims = {
        "at least: on a knife edge, no strategy is said to take over": lambda found: (
            not found["reached"]
        )
    }
    yield _case("equilibrium", payoff_game(matching, 0.3), block, claims, players=2)
    claims = {
        "at least: a strategy that is just unstable is not called stable": lambda found: (
            "steady" not in found["stable"]
        )
    }
    tempting = payoff_game(lambda own, _: 1.001 * _SMALLEST * (own == "rush"))
    yield _case("equilibrium", tempting, block, claims, players=2)


def _sensitivities() -> Iterator[Case]:
    def rugged(rules: Rules) -> float:
        """A step, a kink and a choice, whose variances are 0.21, 1/12 and 0.09."""
        return (rules.x > 0.3) + 2 * abs(rules.y - 0.5) + 0.6 * (rules.route == "east")

    whole = 0.21 + 1 / 12 + 0.09
    vary = {"rules.x": _UNIT, "rules.y": _UNIT, "rules.route": ["north", "east"]}
    claims: Claims = {
        "at least: sensitivity, the total share of a step": lambda found: covers(
            found["indices"][0]["total"], 0.21 / whole
        ),
        "at least: sensitivity, a kink's share on its own": lambda found: covers(
            found["indices"][1]["first"], 1 / 12 / whole
        ),
        "at least: sensitivity, the total share of a choice": lambda found: covers(
            found["indices"][2]["total"], 0.09 / whole
        ),
        "at least: sensitivity, the curve just after a step": lambda found: covers(
            found["curves"]["rules.x"][3]["mean"], LEVEL + 1.8
        ),
        "sensitivity: a change from end to end": lambda found: covers(
            found["indices"][0]["slope"], 1
        ),
    }
    yield _case("sensitivity", formula_game(rugged), {"vary": vary, "samples": 64}, claims)
    block = {
        "vary": {"rules.x": _UNIT, "rules.y": _UNIT},
        "against": {"rules.on": False},
        "samples": 32,
    }
    claims = {
        "sensitivity: the share of a straight line": lambda found: covers(
            found["indices"][0]["total"], 0.5
        ),
        "sensitivity: the mean": lambda found: covers(found["mean"], 1 + 0.999 * _SMALLEST),
        "at least: neither of two equal assumptions matters most": lambda found: _says(
            "cannot be told", found
        ),
        "at least: a finding that just fails in a corner does not survive": lambda found: (
            not _says("survives", found)
        ),
    }
    sloping = formula_game(lambda rules: rules.on * (0.999 * _SMALLEST + rules.x + rules.y), 0.5)
    yield _case("sensitivity", sloping, block, claims)
