"""Made-up games that are only a formula and noise, so that a job's right answer is known."""

import zlib
from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

import dicenight
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.jobs.common.job import job_of
from dicenight.plugin import Game, Metric, Model, RefusalError

Better = Literal["more", "less"]
# The named strategies that a made-up game tells apart, by their pace.
STRATEGIES = {0.5: "dawdle", 1: "steady", 2: "rush"}
LEVEL = 10


class Rules(Model):
    x: float = 0.5
    y: float = 0.5
    z: float = 0.5
    steps: int = 1
    route: Literal["north", "east", "south"] = "north"
    on: bool = True


def _noise(seed: int, first: int, count: int, label: object, size: int = 1) -> NDArray[np.float64]:
    """Normal, and the same wherever the same label asks for the same replications."""
    rng = np.random.default_rng([seed, first, zlib.crc32(repr(label).encode())])
    return rng.normal(size=(count, size))


def _game(kernel: Callable[..., Any], metric: Metric, **fields: Any) -> Game:
    return Game(
        name="planted",
        description="A formula.",
        rules=Rules,
        metrics=[metric],
        play=None,
        kernel=kernel,
        **fields,
    )


def formula_game(
    mean: Callable[[Rules], float],
    noise: float = 1,
    better: Better = "more",
    allows: Callable[[Rules], bool] = lambda rules: True,
) -> Game:
    """Its metric is `height`. Half the variance of the noise is common to all configurations."""

    def kernel(setup: Any, seed: int, first: int, count: int) -> dict[str, Any]:
        common, own = (_noise(seed, first, count, label)[:, 0] for label in ("", setup.rules))
        return {"height": LEVEL + mean(setup.rules) + noise * (common + own) / 2**0.5}

    def check(setup: Any) -> int:
        if not allows(setup.rules):
            raise RefusalError("rules", "these do not go together")
        return 1

    metric = Metric("height", "height", better=better, per="replication", kind="amount")
    return _game(kernel, metric, check=check)


def payoff_game(
    payoff: Callable[[str, list[str]], float], noise: float = 0.1, better: Better = "more"
) -> Game:
    """Its metric is `pay`. `payoff` takes a player's strategy and the others', and is a gain."""

    def kernel(setup: Any, seed: int, first: int, count: int) -> dict[str, Any]:
        room = [STRATEGIES[player.strategy.always] for player in setup.players]
        gains = np.array([payoff(own, room[:at] + room[at + 1 :]) for at, own in enumerate(room)])
        luck = noise * _noise(seed, first, count, room, len(room))
        return {"pay": LEVEL + (gains if better == "more" else -gains) + luck}

    return _game(kernel, Metric("pay", "pay", better=better, kind="amount", headline=True))


def answer(job: str, game: Game, scenario: Mapping[str, Any]) -> Any:
    loaded = dicenight.load({"game": game.name, **scenario}, plugins=[game])
    return answer_in_memory(job_of(loaded, job), Execution("fast", workers=1))
