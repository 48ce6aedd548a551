"""All that a search may choose, and the scenario that each candidate stands for."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice, product
from typing import Literal, Self, TypedDict, TypeVar

import numpy as np

from dicenight.jobs.common.space import Dimension
from dicenight.scenario.document import plain
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import between
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.variation import Variation, playing_as, value_at, vary
from dicenight.timing.strategy import LARGEST_BOUND

Item = TypeVar("Item")
TableKind = Literal["head", "side", "any"]

_NAMED_LEADS = {"behind": -1, "level": 0, "ahead": 1}
_LEVELS_OF_ROUNDING = 7
_ROUND_SECONDS = (3600, 1800, 600, 300, 60, 30)
# A whole-numbered range with more values than this is searched like a continuous one.
_MOST_DISCRETE = 64
# A game may allow only some whole numbers, such as full tables, so several are tried.
_WHOLE_NUMBERS_BEYOND = range(1, 9)
# One more band makes a strategy more complex than any rounding of a factor does.
_COMPLEXITY_OF_AN_EDGE = 10


@dataclass(frozen=True)
class Variable:
    """One number that a search chooses. For a `listed` path, it is a place in the list.

    `own` is the scenario's own value, if that is in range. `timed` values are seconds, and so
    are round at whole minutes. A list is `ordered` if it holds rising or falling numbers.
    """

    low: float
    high: float
    own: float | None
    scale: str = "linear"
    whole: bool = False
    timed: bool = False
    listed: bool = False
    ordered: bool = True

    @property
    def every(self) -> Sequence[float]:
        """All its values; none if it is continuous."""
        return range(int(self.low), int(self.high) + 1) if self.whole else ()

    @property
    def discrete(self) -> bool:
        return self.listed or 0 < len(self.every) <= _MOST_DISCRETE

    @property
    def usual(self) -> float:
        return self.at(0.5) if self.own is None else self.own

    def at(self, share: float) -> float:
        """The value at that share of the way. Whole numbers get equal shares."""
        if not 0 < share < 1:
            return self.low if share <= 0 else self.high
        value = between(*self._ends, share, self.scale)
        step = 1 if self.whole else 10 ** math.floor(math.log10(self._width_at(value) / 1000))
        return min(max(_multiple(round(value / step), step), self.low), self.high)

    def share_of(self, value: float) -> float:
        low, high = self._ends
        if self.scale == "log":
            return math.log(value / low) / math.log(high / low)
        return (value - low) / (high - low)

    def spread(self, count: int) -> Sequence[float]:
        """About so many values from end to end, or all of them if there are few."""
        if self.listed or 0 < len(self.every) <= 4 * count:
            return self.every
        return [self.at(share) for share in np.linspace(0, 1, count).tolist()]

    def rivals(self, value: float) -> list[float]:
        """The values that might be simpler or better than this one."""
        if self.discrete:
            return sorted(self.every, key=lambda each: abs(each - value))
        found = [value, self.usual, self.low, self.high]
        found += [value + step for step in (-2, -1, 1, 2) if self.whole]
        for step in self._round_steps(value):
            times = round(value / step, 6)
            found += [_multiple(math.ceil(times) - 1, step), _multiple(math.floor(times) + 1, step)]
        return [each for each in dict.fromkeys(found) if self.low <= each <= self.high]

    def complexity(self, value: float) -> int:
        """0 for the scenario's own value, 1 for a bound or a round one, and more for each digit."""
        if value == self.own or self.discrete or self.bound(value):
            return int(value != self.own)
        fits = [value == _multiple(round(value / step), step) for step in self._round_steps(value)]
        return 1 + [*fits, True].index(True)

    def bound(self, value: float) -> str | None:
        return None if self.listed else {self.low: "from", self.high: "to"}.get(value)

    def beyond(self, value: float) -> list[float]:
        """Values just outside the range, if this one is a bound."""
        way = {"from": -1, "to": 1, None: 0}[self.bound(value)]
        steps = _WHOLE_NUMBERS_BEYOND if self.whole else [self._width_at(value) / 1000]
        return [value + way * step for step in steps if way]

    @property
    def _ends(self) -> tuple[float, float]:
        return (self.low - 0.5, self.high + 0.5) if self.whole else (self.low, self.high)

    def _width_at(self, value: float) -> float:
        if self.scale == "log":
            return value * min(1.0, math.log(self.high / self.low))
        return self.high - self.low

    def _round_steps(self, value: float) -> list[float]:
        """What to round to, the coarsest first."""
        width = self._width_at(value)
        powers = count(1 if self.timed else math.ceil(math.log10(width)), -1)
        decimal = (10.0**power / part for power in powers for part in (1, 2))
        steps = (step for step in chain(_ROUND_SECONDS * self.timed, decimal) if step <= width)
        return [step for step in islice(steps, _LEVELS_OF_ROUNDING) if step >= 1 or not self.whole]


def _multiple(times: int, step: float) -> float:
    return float(f"{times * step:.12g}")


class Band(TypedDict):
    """A factor on the speed, for a range of leads. An end that is None is open."""

    table: TableKind
    at_least: int | None
    at_most: int | None
    factor: float


@dataclass(frozen=True)
class TablePace:
    """One table's factors, by rising lead. Each but the first begins at one of the `edges`."""

    edges: tuple[int, ...]
    factors: tuple[float, ...]

    @classmethod
    def of(cls, edges: Sequence[int], factors: Sequence[float]) -> Self:
        """Neighbours with the same factor become one band."""
        kept = [at for at in range(len(edges)) if factors[at] != factors[at + 1]]
        return cls(tuple(edges[at] for at in kept), (factors[0], *(factors[at + 1] for at in kept)))

    def band_at(self, lead: int) -> int:
        return sum(edge <= lead for edge in self.edges)

    def with_factor(self, band: int, factor: float) -> Self:
        return self.of(self.edges, _with(self.factors, band, factor))

    def without_edge(self, edge: int) -> list[Self]:
        """The two ways in which a band can take over its neighbour."""
        at = self.edges.index(edge)
        below, above = self.factors[at : at + 2]
        return [self.with_factor(at + 1, below), self.with_factor(at, above)]

    def with_edge_moved(self, edge: int) -> list[Self]:
        at, jump = self.edges.index(edge), max(2, abs(edge) // 3)
        lower, _, upper = (-LARGEST_BOUND, *self.edges, LARGEST_BOUND + 1)[at : at + 3]
        moves = dict.fromkeys([edge - 1, edge + 1, edge - jump, edge + jump, 0, 1])
        return [
            replace(self, edges=_with(self.edges, at, to)) for to in moves if lower < to < upper
        ]


def leads_between(edges: Sequence[int]) -> list[tuple[int | None, int | None]]:
    """The lowest and highest lead of each band."""
    return list(zip((None, *edges), (*(edge - 1 for edge in edges), None), strict=True))


def bands_of(tables: Sequence[TableKind], paces: Sequence[TablePace]) -> list[Band]:
    kinds: Sequence[TableKind] = ["any"] if len(set(paces)) == 1 else tables
    return [
        {"table": table, "at_least": start, "at_most": end, "factor": factor}
        for table, pace in zip(kinds, paces, strict=False)
        for (start, end), factor in zip(leads_between(pace.edges), pace.factors, strict=True)
    ]


def strategy_of(tables: Sequence[TableKind], paces: Sequence[TablePace]) -> object:
    """The paces as a scenario's `strategy`, with the shortest keys that say it."""
    first, alike = paces[0], len(set(paces)) == 1
    if alike and not first.edges:
        factors = {"always": first.factors[0]}
    elif alike and set(first.edges) <= {0, 1}:
        factors = {name: first.factors[first.band_at(lead)] for name, lead in _NAMED_LEADS.items()}
    elif not any(pace.edges for pace in paces):
        factors = {table: pace.factors[0] for table, pace in zip(tables, paces, strict=True)}
    else:
        return {"when": [_condition(own) for own in bands_of(tables, paces) if own["factor"] != 1]}
    return {key: factor for key, factor in factors.items() if factor != 1} or "steady"


def _condition(band: Band) -> dict[str, object]:
    ends = {"at_least": band["at_least"], "at_most": band["at_most"]}
    lead = {key: end for key, end in ends.items() if end is not None}
    found = {"table": band["table"] != "any" and band["table"], "lead": lead}
    return {key: value for key, value in found.items() if value} | {"factor": band["factor"]}


@dataclass(frozen=True)
class Candidate:
    """A value for each path and, where a strategy is searched, a pace for each table."""

    values: tuple[float, ...]
    paces: tuple[TablePace, ...] = ()

    def with_value(self, at: int, value: float) -> Self:
        return replace(self, values=_with(self.values, at, value))

    def with_pace(self, table: int, pace: TablePace) -> Self:
        return replace(self, paces=_with(self.paces, table, pace))


def _with(items: tuple[Item, ...], at: int, item: Item) -> tuple[Item, ...]:
    return (*items[:at], item, *items[at + 1 :])


@dataclass(frozen=True)
class Pacing:
    """The strategies to search. `change` sets the player's, and `edges` are the first bands'."""

    change: Override
    factor: Variable
    edges: Sequence[int]
    tables: Sequence[TableKind] = ("head", "side")

    @property
    def steady(self) -> TablePace:
        """A factor of 1 throughout, or the nearest that is in range."""
        return TablePace((), (min(max(1, self.factor.low), self.factor.high),))

    def complexity(self, paces: Sequence[TablePace]) -> int:
        """A pace that the tables share counts once, but a steady table is simpler still."""
        return sum(pace != self.steady for pace in paces) + sum(
            sum(map(self.factor.complexity, pace.factors))
            + sum(_COMPLEXITY_OF_AN_EDGE + (edge not in (0, 1)) for edge in pace.edges)
            for pace in set(paces)
        )


class Domain:
    """`variables` has one for each path. `cube` has those, and then one for each first band."""

    def __init__(
        self, scenario: Scenario, dimensions: Sequence[Dimension], pacing: Pacing | None
    ) -> None:
        self.scenario, self.dimensions, self.pacing = scenario, dimensions, pacing
        self.variables = [_variable(scenario, dimension) for dimension in dimensions]
        bands = [pacing.factor] * len(pacing.tables) * (len(pacing.edges) + 1) if pacing else []
        self.cube = [*self.variables, *bands]
        self.count = math.prod(len(variable.every) or math.inf for variable in self.cube)
        # The scenario as written, as far as the ranges allow.
        paces = (pacing.steady,) * len(pacing.tables) if pacing else ()
        self.baseline = Candidate(tuple(variable.usual for variable in self.variables), paces)

    def every(self) -> Iterator[Candidate]:
        return map(Candidate, product(*(variable.every for variable in self.variables)))

    def at(self, shares: Sequence[float]) -> Candidate:
        """`shares` say how far along each variable of the cube it lies."""
        values = tuple(map(Variable.at, self.variables, shares))
        if not (pacing := self.pacing):
            return Candidate(values)
        by_table = np.reshape(shares[len(values) :], (len(pacing.tables), -1)).tolist()
        paces = (TablePace.of(pacing.edges, [*map(pacing.factor.at, row)]) for row in by_table)
        return Candidate(values, tuple(paces))

    def complexity(self, candidate: Candidate) -> int:
        """How much it takes to describe. Among equally good candidates, the simplest wins."""
        paths = sum(map(Variable.complexity, self.variables, candidate.values))
        return paths + (self.pacing.complexity(candidate.paces) if self.pacing else 0)

    def variation(self, candidate: Candidate) -> Variation:
        """Raises InputError if the game refuses it."""
        changes = list(map(Dimension.set_to, self.dimensions, candidate.values))
        if pacing := self.pacing:
            changes += [replace(pacing.change, value=strategy_of(pacing.tables, candidate.paces))]
        return vary(self.scenario, changes)


def _variable(scenario: Scenario, dimension: Dimension) -> Variable:
    def own_among(values: Sequence[float]) -> float | None:
        same = (x for x in values if playing_as(scenario.base, scenario, [dimension.set_to(x)]))
        return next(same, None)

    low, high = dimension.ends
    if not (span := dimension.span):
        choices = plain(list(dimension.choices))
        numbers = sorted(choice for choice in choices if isinstance(choice, int | float))
        ordered = len(choices) > 2 and choices in (numbers, numbers[::-1])
        own = own_among(range(len(choices)))
        return Variable(low, high, own, whole=True, listed=True, ordered=ordered)
    # For a group, this is its first member's value, which the others need not share.
    held = value_at(scenario.base, dimension.set_to(low))
    own = own_among([held] if type(held) in (int, float) and low <= held <= high else [])
    timed = "s" in (span.start.unit, span.to.unit)
    return Variable(low, high, own, span.scale, dimension.whole, timed)
