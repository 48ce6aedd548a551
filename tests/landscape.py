"""A game that is only a formula and noise, so that a search's right answer is known."""

import zlib
from typing import Literal

import numpy as np
from scipy.special import ndtri

import dicenight
from dicenight.basics.limits import TooLongError
from dicenight.basics.values import Number, Whole
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.plugin import Game, Metric, Model, RefusalError

# For each route: the x of its peak, and its height.
PEAKS = {"north": (3.7, 0), "east": (6.2, 2), "south": (1, -1)}
BEST_STEPS = 13


class Rules(Model):
    x: Number = 2
    y: Number = 0
    steps: Whole = 5
    route: Literal["north", "east", "south"] = "north"
    idle: Number = 4
    refused_above: Number = 1e9
    endless_above: Number = 1e9


def true_height(x=2, y=0, steps=5, route="north", **others):
    peak, top = PEAKS[route]
    return 100 + top - (x - peak) ** 2 / 2 - (y - x / 2) ** 2 / 4 - (steps - BEST_STEPS) ** 2 / 20


def _normal(seed, numbers, label):
    word = numbers * np.uint64(0x9E3779B97F4A7C15) + np.uint64(
        zlib.crc32(f"{seed}{label}".encode())
    )
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1)):
        word = (word ^ word >> np.uint64(shift)) * np.uint64(factor)
    return ndtri(((word >> np.uint64(12)) + 0.5) / 2**52)


def kernel(setup, seed, first, count):
    """Part of the noise is common to all configurations, and part is each one's own."""
    rules, numbers = setup.rules, np.arange(first, first + count, dtype=np.uint64)
    if rules.x > rules.endless_above:
        raise TooLongError("a replication went on too long")
    noise = 3 * _normal(seed, numbers, "") + _normal(seed, numbers, repr(rules))
    cost = rules.x + _normal(seed, numbers, f"cost {rules!r}")
    return {"height": true_height(**dict(rules)) + noise, "cost": cost}


def check(setup):
    if setup.rules.x > setup.rules.refused_above:
        raise RefusalError("rules.x", "is too far out")
    return 1


LANDSCAPE = Game(
    name="landscape",
    description="A formula.",
    rules=Rules,
    metrics=[
        Metric("height", "height", better="more", per="replication", kind="amount", headline=True),
        Metric("cost", "cost", better="less", per="replication", kind="amount"),
    ],
    play=None,
    kernel=kernel,
    check=check,
)


def scenario(vary, rules=(), seed=1, **block):
    paths = {f"rules.{key}": values for key, values in vary.items()}
    block = {"metric": "height", "vary": paths, "budget": 200_000} | block
    return {"game": "landscape", "seed": seed, "rules": dict(rules), "optimise": block}


def optimum(given, **values):
    loaded = dicenight.load(given, set=values, plugins=[LANDSCAPE])
    return answer_in_memory(loaded.jobs["optimise"], Execution("fast", workers=1))


def rules_of(summary):
    return {path.removeprefix("rules."): value for path, value in summary["best"]["values"].items()}


def gain_of(summary):
    return next(row for row in summary["gains"] if row["metric"] == summary["metric"])
