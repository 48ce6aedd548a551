"""The checks that every game must pass, for use in its own tests."""

import json
from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from dicenight.basics.errors import DicenightError
from dicenight.execution.engines import Batch, logs_of, play, play_one
from dicenight.jobs.common.job import load
from dicenight.model.game import Game
from dicenight.model.metrics import Columns
from dicenight.model.replication import Replication

__all__ = ["check_game"]

# How many rolls a luck term's mean is first tried on, within the least and most replications.
_ROLLS_TO_TRY = {"simpy": 10_000, "fast": 10_000_000}
_FEWEST_TO_TRY, _MOST_TO_TRY = 50, 50_000
_STANDARD_ERRORS = 6


def check_game(
    game: Game | str, scenario: Mapping[str, Any] | None = None, *, replications: int = 8
) -> None:
    """Raise AssertionError unless a game, or the installed one of that name, conforms.

    `scenario` holds any keys besides `game`, such as `players` and `rules`.
    """
    name, plugins = (game, []) if isinstance(game, str) else (game.name, [game])
    point = load({**(scenario or {}), "game": name}, (), plugins).base
    setup = replace(point.setup, remove_luck=False)
    batch = Batch(point.game, setup, point.seed, range(max(2, replications)), "simpy")
    try:
        record = play(batch)
        _require_same(record, play(batch), "the same seed must give the same results")
        last = {name: column[-1:] for name, column in record.items()}
        alone = play(replace(batch, numbers=batch.numbers[-1:]))
        _require_same(last, alone, "a replication must not depend on those before it")
        varies = any((column != column[0]).any() for column in record.values())
        _require(varies, "replications must differ")
        if _has_kernel(batch):
            fast = replace(batch, engine="fast")
            _require_same(record, play(fast), "the engines must agree")
            alone = play(replace(fast, numbers=batch.numbers[-1:]))
            _require_same(last, alone, "the kernel must begin at the replication that it is given")
        _check_log(replace(batch, log_rows=max(1, point.rolls)), record)
        for number in batch.numbers:
            _check_trace(batch, number, record)
        _check_luck(replace(batch, setup=replace(setup, remove_luck=True)), record, point.rolls)
    except DicenightError as error:
        raise AssertionError(str(error)) from error


def _has_kernel(batch: Batch) -> bool:
    return not batch.game.why_no_kernel(batch.setup)


def _check_log(batch: Batch, record: Columns) -> None:
    _require_same(record, play(batch), "logging must not change the results")
    if _has_kernel(batch) and batch.game.logging_kernel:
        logs, compiled = logs_of(batch), logs_of(replace(batch, engine="fast"))
        for table in ("rolls", "rounds", "standings"):
            rule = f"the engines must log the same {table}"
            _require_same(getattr(logs, table), getattr(compiled, table), rule)


def _check_luck(batch: Batch, without_luck: Columns, rolls: float) -> None:
    terms = batch.game.luck_for(batch.setup)
    if not terms:
        return
    for term in terms:
        known = all(metric in without_luck for metric in term.metrics)
        _require(known and bool(term.metrics), f"{term.name} must name metrics of the game")
        _require(term.name not in without_luck, f"{term.name} must not be a metric's name too")
    record = play(batch)
    _require_same(without_luck, record, "luck terms must leave the metrics unchanged")
    if _has_kernel(batch):
        batch = replace(batch, engine="fast")
        _require_same(record, play(batch), "the engines must agree when they record luck terms")
    count = int(np.clip(_ROLLS_TO_TRY[batch.engine] / rolls, _FEWEST_TO_TRY, _MOST_TO_TRY))
    suspects = [term.name for term in terms]
    # A term of rare events looks biased until some have happened, so a suspect gets a longer trial.
    for numbers in (range(count), range(count, 11 * count)):
        if suspects:
            columns = play(replace(batch, numbers=numbers))
            suspects = [name for name in suspects if _is_biased(columns[name])]
    _require(not suspects, f"a luck term must have mean 0, but not so: {', '.join(suspects)}")


def _is_biased(term: Any) -> bool:
    """Whether the term's mean is clearly not 0, for any one player or for all together."""
    seats = term.reshape(len(term), -1)
    tried = np.column_stack([seats, seats.mean(axis=1)])
    error = tried.std(axis=0, ddof=1) / np.sqrt(len(tried))
    rounding = 1e-9 * max(1.0, abs(seats).max())
    return bool((abs(tried.mean(axis=0)) > _STANDARD_ERRORS * error + rounding).any())


def _check_trace(batch: Batch, number: int, record: Columns) -> None:
    traced = Replication(batch.setup, batch.seed, number, tracing=True)
    values = play_one(batch.game, traced)
    untraced = {name: column[number] for name, column in record.items()}
    _require_same(untraced, values, "tracing must not change the results")
    _require(bool(traced.trace), "the trace must not be empty")
    for earlier, later in pairwise(traced.trace):
        _require(earlier.time <= later.time, f"the trace must be ordered, but {later} is late")
    try:
        json.dumps([[event.to_dict(), event.text()] for event in traced.trace], allow_nan=False)
    except (TypeError, ValueError) as error:
        raise AssertionError(f"each event must hold plain values: {error!r}") from error


def _require_same(one: Mapping[str, Any], other: Mapping[str, Any], rule: str) -> None:
    differing = [name for name in one if not np.array_equal(one[name], other[name])]
    _require(not differing, f"{rule}, but these differ: {', '.join(differing)}")


def _require(holds: bool, rule: str) -> None:
    if not holds:
        raise AssertionError(rule)
