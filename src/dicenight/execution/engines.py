"""Plays a range of replications on either engine, and holds one engine against the other."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from dicenight.basics.errors import DicenightError, RefusalError, describe_fault
from dicenight.basics.limits import TooLongError
from dicenight.basics.streams import draw
from dicenight.measuring.log import Log, Logs, records_of
from dicenight.measuring.own import OwnMetrics
from dicenight.model.game import Game
from dicenight.model.log import LogRecords
from dicenight.model.metrics import Columns, Metric
from dicenight.model.replication import Replication
from dicenight.model.setup import Setup
from dicenight.scenario.configuration import Configuration
from dicenight.timing.strategy_function import StrategyError

Engine = Literal["simpy", "fast"]

# So that memory stays flat, and a log is read while it is still in the processor's cache.
_ROLLS_LOGGED_AT_ONCE = 100_000


@dataclass(frozen=True)
class Batch:
    """Some replications of one configuration: all that a worker needs to play them."""

    game: Game
    setup: Setup
    seed: int
    numbers: range
    engine: Engine
    own: OwnMetrics = field(default_factory=OwnMetrics)
    # About how many rows one replication writes to the log; 0 if no log is wanted.
    log_rows: float = 0

    @classmethod
    def of(cls, played: Configuration, numbers: range, engine: Engine) -> "Batch":
        log_rows = max(1, played.rolls) if played.logged else 0
        return cls(played.game, played.setup, played.seed, numbers, engine, played.own, log_rows)


def play(batch: Batch) -> Columns:
    """The game's columns, and those of the scenario's own metrics."""
    if not batch.log_rows:
        return _with_own_metrics(batch, _play_game(batch)[0], None)
    size, numbers = max(1, int(_ROLLS_LOGGED_AT_ONCE / batch.log_rows)), batch.numbers
    parts = (replace(batch, numbers=numbers[at : at + size]) for at in range(0, len(numbers), size))
    return joined([_with_own_metrics(part, *_play_game(part)) for part in parts])


def logs_of(batch: Batch) -> Logs:
    return Logs(_play_game(batch)[1], batch.game, batch.setup)


def _with_own_metrics(batch: Batch, columns: Columns, records: LogRecords | None) -> Columns:
    if not batch.own.metrics:
        return columns
    game, setup = batch.game, batch.setup
    logs = Logs(records, game, setup) if records else None
    seats = game.seats_for(setup)
    return columns | batch.own.columns(columns, logs, batch.numbers, seats, len(setup.players))


def joined(parts: Sequence[Columns]) -> Columns:
    if len(parts) == 1:
        return parts[0]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _play_game(batch: Batch) -> tuple[Columns, LogRecords]:
    """The records are empty unless the log is asked for."""
    game, setup, seed, numbers = batch.game, batch.setup, batch.seed, batch.numbers
    logging = bool(batch.log_rows)
    if batch.engine == "fast" and game.kernel:
        if logging:
            columns, records = game.play_and_log(setup, seed, numbers)
            return _as_declared(batch, columns), records
        return _as_declared(batch, game.play_compiled(setup, seed, numbers)), records_of([])
    rows, logged = [], []
    for number in numbers:
        replication = Replication(setup, seed, number, logging=logging)
        rows.append(play_one(game, replication))
        logged += [replication] if logging else []
    names = dict.fromkeys(name for row in rows for name in row)
    columns = _as_declared(batch, {name: [row.get(name) for row in rows] for name in names})
    return columns, records_of(logged)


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

# Rolls that SimPy may always spend: a fraction of a second.
_LEAST_ALLOWANCE = 25_000
# SimPy is some 1,500 times slower, so this is a thirtieth of the job's time.
_SHARE_OF_ROLLS = 1 / 45_000
_SMALL_ROOM = 12


def audit(batch: Batch, rows: Columns | None = None) -> None:
    """SimPy must agree with the last of the kernel's replications, or of the stored `rows`."""
    last = replace(batch, engine="simpy", numbers=batch.numbers[-1:])
    if rows:
        ours, theirs = _last_of(play(last)), _last_of(rows)
    else:
        ours, theirs = _evidence(last), _evidence(replace(batch, engine="fast"))
    if differing := [name for name in ours if not np.array_equal(ours[name], theirs.get(name, []))]:
        name, other = differing[0], "the stored rows" if rows else "the compiled engine"
        values = [str(np.asarray(own.get(name)).tolist())[:200] for own in (ours, theirs)]
        raise DicenightError(
            f"The engines disagree on {', '.join(differing)} in replication {batch.numbers[-1]} "
            f"with seed {batch.seed}: SimPy gives {name} {values[0]}, {other} {values[1]}. "
            f"This is a fault in the game {batch.game.name}. Nothing from this run was stored. "
            "To use the model of record alone, give --engine simpy and a new --out."
        )


def _last_of(columns: Columns) -> Columns:
    return {name: column[-1] for name, column in columns.items()}


def _evidence(batch: Batch) -> Columns:
    """What the engines must agree on: the last replication's metrics and the columns of its log."""
    columns, records = _play_game(batch)
    log = Log(logs := Logs(records, batch.game, batch.setup), batch.numbers[-1])
    tables = ["rolls", "rounds", "standings"] if logs.has_scores else ["rolls"]
    return _last_of(columns) | {
        f"{table}.{name}": column
        for table in (tables if batch.log_rows else ())
        for name, column in getattr(log, table).items()
    }


def sample_to_audit(configurations: Sequence[Configuration]) -> list[Configuration]:
    """The first, middle and last configuration, and one for every distinct set of rules."""
    spread = [configurations[at] for at in (0, (len(configurations) - 1) // 2, -1)]
    by_rules = {repr(each.setup.rules): each for each in (*configurations, *spread)}
    return list(dict.fromkeys([*spread, *by_rules.values()]))


def audits(configurations: Sequence[Configuration], numbers: range) -> Iterator[Batch]:
    """The batches to audit, within a small share of the job's time. Large rooms are cut down."""
    rolls = len(numbers) * sum(configuration.rolls for configuration in configurations)
    allowance = max(_LEAST_ALLOWANCE, rolls * _SHARE_OF_ROLLS)
    for at, configuration in enumerate(sample_to_audit(configurations)):
        audited = configuration if configuration.rolls <= allowance else _smaller(configuration)
        if audited.rolls <= allowance:
            allowance -= audited.rolls
            number = numbers[draw(draw(audited.seed, len(numbers)), at) % len(numbers)]
            # Two, since a kernel could carry something over from one replication to the next.
            two = range(max(numbers.start, number - 1), number + 1)
            yield Batch.of(audited, two, "fast")


def _smaller(configuration: Configuration) -> Configuration:
    """The same with a dozen of the players, as unlike as may be. Fit only to make a `Batch`."""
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
