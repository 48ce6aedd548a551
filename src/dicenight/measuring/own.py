"""A scenario's own metrics, and how their columns are worked out from a game's."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dicenight.basics.digest import digest_of
from dicenight.basics.errors import DicenightError, describe_fault
from dicenight.measuring.formulas import Formula
from dicenight.measuring.log import Log, Logs, NoScoresError
from dicenight.model.metrics import Columns, Metric
from dicenight.timing.strategy_function import packed, recall, unpack

_OWN_SOURCE = digest_of(Path(__file__).parent.glob("*.py"))


class MetricError(DicenightError):
    """A formula or a function has failed, or has given what its metric cannot be."""


@dataclass(frozen=True)
class LogFunction:
    """A user's function, which `remember` has filed under its digest. Workers get its code."""

    name: str
    digest: str

    @property
    def code(self) -> Callable[[Log], object]:
        code = recall(self.digest)
        assert code
        return code

    def __reduce__(self) -> tuple[Any, ...]:
        return _received, (self.name, self.digest, packed(self.digest))

    def __call__(self, logs: Logs, replication: int) -> NDArray[Any]:
        """One number, or one for each name."""
        try:
            answer = self.code(Log(logs, replication))
        except (Exception, SystemExit) as error:
            cause = str(error) if isinstance(error, NoScoresError) else describe_fault(error)
            raise self.failure(replication, f"failed: {cause}") from error
        try:
            in_order = [answer[n] for n in logs.names] if isinstance(answer, Mapping) else answer
            value = np.array(in_order)
        except (KeyError, ValueError):
            value = np.array(None)
        if value.dtype.kind not in "biuf" or value.shape not in ((), (len(logs.names),)):
            wanted = f"a number, or one for each of the {len(logs.names)} names"
            raise self.failure(replication, f"returned {repr(answer)[:60]}, not {wanted}")
        if not np.isfinite(value).all():
            cause = "returned a number that is not finite; let it return 0, say, in that case"
            raise self.failure(replication, cause)
        return value

    def column(self, metric: Metric, logs: Logs, numbers: range) -> NDArray[np.float64]:
        values = [self(logs, number) for number in numbers]
        for number, value in zip(numbers, values, strict=True):
            if (value.ndim == 1) != (metric.per == "player"):
                gave = "a number for each name" if value.ndim else "one number"
                raise self.failure(number, f"returned {gave}, but its metric is per {metric.per}")
        return np.array(values, np.float64)

    def failure(self, replication: int, cause: str) -> MetricError:
        return MetricError(f"In replication {replication}, the function {self.name!r} {cause}")


def _received(name: str, digest: str, code: bytes) -> LogFunction:
    unpack(digest, code)
    return LogFunction(name, digest)


@dataclass(frozen=True)
class OwnMetrics:
    """`metrics` are in the scenario's order, and `formulas` such that each follows its terms.

    A function's values stand under its name until a metric of that name is worked out.
    """

    metrics: tuple[Metric, ...] = ()
    formulas: Mapping[Metric, Formula] = field(default_factory=dict)
    functions: Mapping[Metric, LogFunction] = field(default_factory=dict)

    def identity(self) -> object:
        """All that the values depend on, besides the game."""
        formulas = [(own.name, own.per, own.kind, f.text) for own, f in self.formulas.items()]
        functions = [(own.name, function.digest) for own, function in self.functions.items()]
        if not self.metrics:
            return None
        return (_OWN_SOURCE, [own.name for own in self.metrics], formulas, functions)

    def columns(
        self,
        known: Columns,
        logs: Logs | None,
        numbers: range,
        seats: tuple[str, ...],
        players: int,
    ) -> Columns:
        """From the game's columns. Of the `seats`, those after the `players` are ghosts."""
        known = dict(known)
        for metric, function in self.functions.items():
            assert logs
            known[metric.name] = function.column(metric, logs, numbers)
        for metric, formula in self.formulas.items():
            terms = {
                name: known[name].astype(np.float64).reshape(len(numbers), -1)
                for name in formula.terms
            }
            shape = len(numbers), len(seats) if metric.per == "player" else 1
            values = formula.work_out(terms, players) + np.zeros(shape)
            _check(metric, formula, values, numbers, seats)
            column = values if metric.per == "player" else values[:, 0]
            known[metric.name] = column.astype(np.int64) if metric.whole else column
        return {metric.name: known[metric.name] for metric in self.metrics}


# Squares of larger numbers, added up, would overflow.
_LARGEST = 1e100
_GUARD = "Guard the formula, as in `a / b if b else 0`."
_AMOUNT = "Give it `kind: amount`."


def _check(
    metric: Metric, formula: Formula, values: NDArray[Any], numbers: range, seats: tuple[str, ...]
) -> None:
    faults = [(np.isnan(values), "is not finite", _GUARD)]
    faults.append((abs(values) > _LARGEST, f"is beyond {_LARGEST:g}", "Scale it down."))
    if metric.kind == "count":
        faults.append(((values != values.round()) | (abs(values) > 2**53), "is no count", _AMOUNT))
    if metric.kind == "chance":
        faults.append(((values != 0) & (values != 1), "is a chance, but not 0 or 1", _AMOUNT))
    for where, fault, cure in faults:
        if where.any():
            row, seat = np.argwhere(where)[0]
            whose = f" for {seats[seat]}" if metric.per == "player" else ""
            raise MetricError(
                f"In replication {numbers[row]}, the metric {metric.name} ({formula.text}) "
                f"{fault}{whose}. {cure}"
            )
