"""Plays a range of replications on either engine, and holds one engine against the other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from dicenight.basics.errors import DicenightError, RefusalError, describe_fault
from dicenight.basics.limits import TooLongError
from dicenight.basics.streams import draw
from dicenight.model.game import Game
from dicenight.model.metrics import Columns, Metric
from dicenight.model.replication import Replication
from dicenight.model.setup import Setup
from dicenight.scenario.configuration import Configuration
from dicenight.timing.strategy_function import StrategyError

Engine = Literal["simpy", "fast"]


@dataclass(frozen=True)
class Batch:
    """Some replications of one point."""

    game: Game
    setup: Setup
    seed: int
    numbers: range
    engine: Engine


def play(batch: Batch) -> Columns:
    game, setup, numbers = batch.game, batch.setup, batch.numbers
    if batch.engine == "fast" and game.kernel:
        return _as_declared(batch, game.play_compiled(setup, batch.seed, numbers))
    rows = [play_one(game, Replication(setup, batch.seed, number)) for number in numbers]
    names = dict.fromkeys(name for row in rows for name in row)
    return _as_declared(batch, {name: [row.get(name) for row in rows] for name in names})


def play_one(game: Game, replication: Replication) -> Mapping[str, Any]:
    try:
        return game.play_in_simpy(replication)
    except (TooLongError, StrategyError):
        raise
    except Exception as error:
        raise DicenightError(f"The game {game.name} failed: {describe_fault(error)}") from error


def _as_declared(batch: Batch, values: Mapping[str, Any]) -> Columns:
    metrics = batch.game.columns_for(batch.setup)
    seats = len(batch.game.seats_for(batch.setup))
    try:
        if strays := values.keys() ^ {metric.name for metric in metrics}:
            raise ValueError(f"{', '.join(sorted(strays))} must be both declared and recorded")
        return {
            metric.name: _column(metric, values[metric.name], len(batch.numbers), seats)
            for metric in metrics
        }
    except (TypeError, ValueError) as error:
        cause = f"The metrics of the game {batch.game.name} are not as declared: {error}"
        raise DicenightError(cause) from error


def _column(metric: Metric, values: Any, count: int, seats: int) -> Any:
    column = np.asarray(values)
    per_player = metric.per == "player"
    if column.shape != ((count, seats) if per_player else (count,)):
        expected = f"one number for each of {seats} players" if per_player else "one number"
        raise ValueError(f"{metric.name} needs {expected}")
    real = column.dtype.kind == "f"
    if column.dtype.kind not in "biuf" or (real and not np.isfinite(column).all()):
        raise ValueError(f"{metric.name} must be a finite number")
    if metric.whole and real and (column % 1).any():
        raise ValueError(f"{metric.name} is a {metric.kind}, but not whole; try kind='amount'")
    if metric.kind == "chance" and (column.min() < 0 or column.max() > 1):
        raise ValueError(f"{metric.name} is a chance, so it must be 0 or 1")
    return np.ascontiguousarray(column, np.int64 if metric.whole else np.float64)


# SimPy plays a few replications again, to hold the compiled engine to the model of record.

_SPREAD_OVER = 3
# Rolls that SimPy may always spend: a fraction of a second.
_LEAST_ALLOWANCE = 25_000
# SimPy is some 1,500 times slower, so this is a thirtieth of the job's time.
_SHARE_OF_ROLLS = 1 / 45_000
_SMALL_ROOM = 12


def audit(batch: Batch, rows: Columns | None = None) -> None:
    """SimPy must agree with the last of the kernel's replications, or of the stored `rows`."""
    fast = rows or play(replace(batch, engine="fast"))
    record = play(replace(batch, engine="simpy", numbers=batch.numbers[-1:]))
    differing = [name for name in record if not np.array_equal(record[name][0], fast[name][-1])]
    if differing:
        name, other = differing[0], "the stored rows" if rows else "the compiled engine"
        raise DicenightError(
            f"The engines disagree on {', '.join(differing)} in replication {batch.numbers[-1]} "
            f"with seed {batch.seed}: SimPy gives {name} {record[name][0].tolist()}, {other} "
            f"{fast[name][-1].tolist()}. This is a fault in the game {batch.game.name}. "
            "Nothing from this run was stored. To use the model of record alone, give "
            "--engine simpy and a new --out."
        )


def telling_few(configurations: Sequence[Configuration]) -> list[Configuration]:
    """The first, the middle and the last, and one for every distinct set of rules."""
    steps = _SPREAD_OVER - 1
    spread = [configurations[(len(configurations) - 1) * at // steps] for at in range(_SPREAD_OVER)]
    by_rules = {repr(each.setup.rules): each for each in (*configurations, *spread)}
    return list(dict.fromkeys([*spread, *by_rules.values()]))


def audits(configurations: Sequence[Configuration], numbers: range) -> Iterator[Batch]:
    """As many as stay a small share of the job. A room that is too large lends a few players."""
    rolls = len(numbers) * sum(configuration.rolls for configuration in configurations)
    allowance = max(_LEAST_ALLOWANCE, rolls * _SHARE_OF_ROLLS)
    for at, configuration in enumerate(telling_few(configurations)):
        audited = configuration if configuration.rolls <= allowance else _smaller(configuration)
        if audited.rolls <= allowance:
            allowance -= audited.rolls
            number = numbers[draw(draw(audited.seed, len(numbers)), at) % len(numbers)]
            # Two, since a kernel could carry something over from one replication to the next.
            two = range(max(numbers.start, number - 1), number + 1)
            yield Batch(audited.game, audited.setup, audited.seed, two, "fast")


def _smaller(configuration: Configuration) -> Configuration:
    """With one player of each manner first. Only its game, setup, seed and rolls are of use."""
    players = configuration.setup.players
    if len(players) <= _SMALL_ROOM:
        return configuration
    distinct = {configuration.manners[player.name]: player for player in players}
    chosen = {player.name: player for player in (*distinct.values(), *players)}
    setup = replace(configuration.setup, players=tuple(chosen.values())[:_SMALL_ROOM], focus=None)
    try:
        return replace(configuration, setup=setup, rolls=configuration.game.check(setup))
    except RefusalError:
        return configuration
