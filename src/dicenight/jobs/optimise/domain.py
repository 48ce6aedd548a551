"""All that a search may choose, and the scenario that each choice stands for."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import count, islice, product

import numpy as np

from dicenight.basics.errors import InputError
from dicenight.jobs.common.space import Dimension
from dicenight.jobs.optimise.block import TABLES, PaceRange, Row, Table, first_edges, strategy_of
from dicenight.scenario.document import plain
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import between
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation, value_at, vary

# What one value of a search can be, and which of its values are plainer than others.

_STEPS_OF_ROUNDING = 7
_STEPS_OF_A_CLOCK = (3600, 1800, 600, 300, 60, 30)
# A whole-numbered range with more values is searched like a continuous one.
_MOST_STEPS = 64


class Axis(ABC):
    """Its values are numbers. `home` is the scenario's own value, if the axis has it."""

    home: float | None

    @property
    @abstractmethod
    def every(self) -> Sequence[float]:
        """All values, unless they are continuous."""

    @abstractmethod
    def at(self, share: float) -> float:
        """The value at that share of the way."""

    @abstractmethod
    def share_of(self, value: float) -> float: ...

    @property
    @abstractmethod
    def stepwise(self) -> bool:
        """Whether it has few values, and they come in order."""

    @abstractmethod
    def rivals(self, value: float) -> list[float]:
        """The values that might be plainer or better than this one."""

    def fuss(self, value: float) -> int:
        """0 for the scenario's own value, and more for one that takes more to say."""
        return int(value != self.home)

    def bound(self, value: float) -> str | None:
        return None

    @property
    def usual(self) -> float:
        return self.at(0.5) if self.home is None else self.home

    def spread(self, most: int) -> Sequence[float]:
        """Values from end to end."""
        return self.every


@dataclass(frozen=True)
class Listed(Axis):
    """Its values are places in the list. It is `ordered` if that has rising or falling numbers."""

    size: int
    home: float | None
    ordered: bool

    @property
    def every(self) -> Sequence[float]:
        return range(self.size)

    def at(self, share: float) -> float:
        return min(int(share * self.size), self.size - 1)

    def share_of(self, value: float) -> float:
        return (value + 0.5) / self.size

    @property
    def stepwise(self) -> bool:
        return self.ordered

    def rivals(self, value: float) -> list[float]:
        return list(self.every)


@dataclass(frozen=True)
class Ranged(Axis):
    """`timed` values are seconds, which are round when they are whole minutes."""

    low: float
    high: float
    scale: str
    home: float | None
    whole: bool = False
    timed: bool = False

    @property
    def every(self) -> Sequence[float]:
        return range(int(self.low), int(self.high) + 1) if self.whole else ()

    @property
    def stepwise(self) -> bool:
        return 0 < len(self.every) <= _MOST_STEPS

    def at(self, share: float) -> float:
        if not 0 < share < 1:
            return self.low if share <= 0 else self.high
        value = between(self.low, self.high, share, self.scale)
        step = 1 if self.whole else 10 ** math.floor(math.log10(self._width_at(value) / 1000))
        return min(max(_multiple(round(value / step), step), self.low), self.high)

    def share_of(self, value: float) -> float:
        if self.scale == "log":
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def rivals(self, value: float) -> list[float]:
        if self.stepwise:
            return sorted(self.every, key=lambda each: abs(each - value))
        near = [value + step for step in (-2, -1, 1, 2) if self.whole]
        rounded = [
            _multiple(times, step)
            for step in self._steps(value)
            for times in (
                math.ceil(round(value / step, 6)) - 1,
                math.floor(round(value / step, 6)) + 1,
            )
        ]
        found = dict.fromkeys([value, self.usual, self.low, self.high, *near, *rounded])
        return [each for each in found if self.low <= each <= self.high]

    def fuss(self, value: float) -> int:
        if value == self.home or self.stepwise or self.bound(value):
            return super().fuss(value)
        fits = [value == _multiple(round(value / step), step) for step in self._steps(value)]
        return 1 + [*fits, True].index(True)

    def bound(self, value: float) -> str | None:
        return {self.low: "from", self.high: "to"}.get(value)

    def spread(self, most: int) -> Sequence[float]:
        if 0 < len(self.every) <= 4 * most:
            return self.every
        return sorted({self.at(share) for share in np.linspace(0, 1, most).tolist()})

    def _width_at(self, value: float) -> float:
        if self.scale == "log":
            return value * min(1.0, math.log(self.high / self.low))
        return self.high - self.low

    def _steps(self, value: float) -> list[float]:
        """What to round to, the coarsest first."""
        width = self._width_at(value)
        steps = (step for step in self._ladder(width) if step <= width)
        return [step for step in islice(steps, _STEPS_OF_ROUNDING) if step >= 1 or not self.whole]

    def _ladder(self, width: float) -> Iterator[float]:
        if self.timed:
            yield from _STEPS_OF_A_CLOCK
        for power in count(1 if self.timed else math.ceil(math.log10(width)), -1):
            yield from (10.0**power, 10.0**power / 2)


def _multiple(times: int, step: float) -> float:
    return float(f"{times * step:.12g}")


# All that a search may choose, and the scenario that each choice stands for.

# A band takes more to say than any rounding of a factor.
_FUSS_OF_AN_EDGE = 10


@dataclass(frozen=True)
class Choice:
    """A value for each path, and with `pace` a row for each table."""

    values: tuple[float, ...]
    rows: tuple[Row, ...] = ()

    def with_value(self, at: int, value: float) -> "Choice":
        return replace(self, values=(*self.values[:at], value, *self.values[at + 1 :]))

    def with_row(self, at: int, row: Row) -> "Choice":
        return replace(self, rows=(*self.rows[:at], row, *self.rows[at + 1 :]))


@dataclass(frozen=True)
class Pacing:
    """`change` sets the player's strategy."""

    change: Override
    factors: Ranged
    edges: Sequence[int]
    tables: Sequence[Table] = TABLES

    @classmethod
    def of(cls, pace: PaceRange, change: Override) -> "Pacing":
        low, high = pace.start.plain, pace.to.plain
        factors = Ranged(low, high, pace.scale, home=1 if low <= 1 <= high else None)
        return cls(change, factors, first_edges(pace.leads))

    @property
    def steady(self) -> Row:
        """Or as near to it as the range allows."""
        return Row((), (min(max(1, self.factors.low), self.factors.high),))

    def rows_at(self, shares: Sequence[float]) -> tuple[Row, ...]:
        factors, size = [self.factors.at(share) for share in shares], len(self.edges) + 1
        starts = range(0, len(factors), size)
        return tuple(Row.of(self.edges, factors[start : start + size]) for start in starts)

    def fuss(self, rows: Sequence[Row]) -> int:
        """Tables that share a row are told of at once."""
        return sum(
            sum(map(self.factors.fuss, row.factors))
            + sum(_FUSS_OF_AN_EDGE + (edge not in (0, 1)) for edge in row.edges)
            for row in set(rows)
        )


@dataclass(frozen=True)
class Domain:
    scenario: Scenario
    dimensions: Sequence[Dimension]
    axes: Sequence[Axis]
    pacing: Pacing | None

    @classmethod
    def of(
        cls, scenario: Scenario, dimensions: Sequence[Dimension], pacing: Pacing | None
    ) -> "Domain":
        return cls(scenario, dimensions, [_axis(scenario, each) for each in dimensions], pacing)

    @property
    def cube(self) -> list[Axis]:
        """An axis for each share that `at` takes: the paths, then the bands."""
        pacing = self.pacing
        bands = [pacing.factors] * len(pacing.tables) * (len(pacing.edges) + 1) if pacing else []
        return [*self.axes, *bands]

    @property
    def count(self) -> float:
        return math.prod(len(axis.every) or math.inf for axis in self.cube)

    @property
    def home(self) -> Choice:
        """The scenario as written, as far as the ranges allow."""
        rows = (self.pacing.steady,) * len(self.pacing.tables) if self.pacing else ()
        return Choice(tuple(axis.usual for axis in self.axes), rows)

    def every(self) -> Iterator[Choice]:
        return map(Choice, product(*(axis.every for axis in self.axes)))

    def at(self, shares: Sequence[float]) -> Choice:
        values = tuple(axis.at(share) for axis, share in zip(self.axes, shares, strict=False))
        return Choice(values, self.pacing.rows_at(shares[len(values) :]) if self.pacing else ())

    def fuss(self, choice: Choice) -> int:
        """How much it takes to say. Of choices that are equally good, the least is taken."""
        paths = sum(axis.fuss(value) for axis, value in zip(self.axes, choice.values, strict=True))
        return paths + (self.pacing.fuss(choice.rows) if self.pacing else 0)

    def changes(self, choice: Choice) -> list[Override]:
        changes = list(map(_change, self.dimensions, choice.values))
        if pacing := self.pacing:
            changes.append(replace(pacing.change, value=strategy_of(pacing.tables, choice.rows)))
        return changes

    def variation(self, choice: Choice) -> Variation:
        """Raises InputError if the game refuses it."""
        return vary(self.scenario, self.changes(choice))


def _change(dimension: Dimension, value: float) -> Override:
    written = dimension.span.written(value) if dimension.span else dimension.choices[int(value)]
    return Override(dimension.path, written, dimension.place)


def _axis(scenario: Scenario, dimension: Dimension) -> Axis:
    if not (span := dimension.span):
        places = range(len(dimension.choices))
        own = (at for at in places if _changes_nothing(scenario, _change(dimension, at)))
        return Listed(len(places), next(own, None), _in_order(plain(list(dimension.choices))))
    low, high = span.start.plain, span.to.plain
    if dimension.whole:
        low, high = math.ceil(low), math.floor(high)
    value = value_at(scenario.base, _change(dimension, low))
    within = type(value) in (int, float) and low <= value <= high
    # The members of a group need not have the value of its first.
    home = value if within and _changes_nothing(scenario, _change(dimension, value)) else None
    timed = "s" in (span.start.unit, span.to.unit)
    return Ranged(low, high, span.scale, home, dimension.whole, timed)


def _in_order(choices: list[object]) -> bool:
    numbers = [choice for choice in choices if isinstance(choice, int | float)]
    return len(choices) > 2 and choices in (sorted(numbers), sorted(numbers, reverse=True))


def _changes_nothing(scenario: Scenario, change: Override) -> bool:
    with suppress(InputError):
        changed, base = vary(scenario, [change]).configuration, scenario.base
        return (changed.manners, changed.setup.rules) == (base.manners, base.setup.rules)
    return False
