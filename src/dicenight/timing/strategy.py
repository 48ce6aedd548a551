"""Strategies: factors on a player's speed, by the situation at the start of a roll."""

import math
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import AnySpelling, Duration, Model, Number, Whole

SLOWEST, FASTEST = 0.001, 1000
LARGEST_BOUND = 200
MOST_CONDITIONS = 50
MOST_SITUATIONS = 2_000_000

Speed = Annotated[Number, Field(ge=SLOWEST, le=FASTEST)]
Bound = Annotated[Whole, Field(ge=-LARGEST_BOUND, le=LARGEST_BOUND)]
Round = Annotated[Whole, Field(ge=1, le=1_000_000)]


class Edge(NamedTuple):
    """Where a range begins or ends: at `bound`, or just `after` it."""

    bound: float
    after: bool


class _Range(Model):
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if self.at_least is not None and self.at_most is not None and self.at_least > self.at_most:
            cause = f"is below at_least ({self.at_least:g}), so nothing fits"
            raise RefusalError("at_most", cause)
        return self

    def edges(self) -> tuple[Edge, Edge]:
        low = -math.inf if self.at_least is None else self.at_least
        high = math.inf if self.at_most is None else self.at_most
        return Edge(low, after=False), Edge(high, after=True)


class Bounds(_Range):
    at_least: Bound | None = None
    at_most: Bound | None = None

    def holds(self, values: NDArray[np.int64]) -> NDArray[np.bool_]:
        low, high = self.edges()
        return (low.bound <= values) & (values <= high.bound)

    def reach(self) -> int:
        """Beyond this size, the range treats all values of one sign alike."""
        bounds = (self.at_least, self.at_most)
        return max((abs(bound) + 1 for bound in bounds if bound is not None), default=0)


class Rounds(_Range):
    at_least: Round | None = None
    at_most: Round | None = None


class Times(_Range):
    at_least: Duration | None = None
    at_most: Duration | None = None


class Condition(Model):
    """A factor that applies when all that it asks for holds."""

    table: Annotated[Literal["head", "side", "any"], AnySpelling] = Field("any", title="Table")
    lead: Bounds = Field(
        Bounds.model_construct(), title="Lead", description="Own total minus the best other."
    )
    total: Bounds = Field(Bounds.model_construct(), title="Total", description="Own total.")
    round: Rounds | None = Field(None, title="Round", description="Its number, from 1.")
    elapsed: Times | None = Field(None, title="Time", description="Since the round began.")
    factor: Speed = Field(title="Factor", description="Multiplies the speed.")


class Strategy(Model):
    """All factors that apply are multiplied."""

    always: Speed = Field(1.0, title="Always")
    ahead: Speed = Field(1.0, title="When ahead")
    level: Speed = Field(1.0, title="When level")
    behind: Speed = Field(1.0, title="When behind")
    head: Speed = Field(1.0, title="At the head table")
    side: Speed = Field(1.0, title="At a side table")
    when: Annotated[tuple[Condition, ...], Field(max_length=MOST_CONDITIONS)] = Field(
        (), title="Other conditions"
    )

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if self.when and (size := math.prod(_shape(self))) > MOST_SITUATIONS:
            cause = f"tells {size:,} situations apart; the limit is {MOST_SITUATIONS:,}"
            raise RefusalError("when", cause)
        return self


STEADY = Strategy.model_construct()
NAMED_STRATEGIES = {
    "steady": STEADY,
    "rush": Strategy.model_construct(always=2.0),
    "dawdle": Strategy.model_construct(always=0.5),
    "stall_when_ahead": Strategy.model_construct(ahead=0.5),
    "hurry_when_behind": Strategy.model_construct(behind=2.0),
    "stall_and_hurry": Strategy.model_construct(ahead=0.5, behind=2.0),
}


class Factors(NamedTuple):
    """`table` is by [round, elapsed, at the head table, lead, total], as far as each matters.

    Rounds and elapsed times count by how many of their edges they have passed.
    """

    table: NDArray[np.float64]
    round_edges: list[Edge]
    elapsed_edges: list[Edge]
    distinct: list[float]
    # The harmonic mean factor, and the highest at 0 to 0: each at a side table, then the head.
    usual: list[float]
    opening: list[float]

    @property
    def least(self) -> float:
        return self.distinct[0]

    @property
    def most(self) -> float:
        return self.distinct[-1]


@lru_cache(maxsize=256)
def factors_of(strategy: Strategy) -> Factors:
    table = np.empty(_shape(strategy))
    lead_reach = table.shape[-2] // 2
    head, lead, total = np.ogrid[0:2, -lead_reach : lead_reach + 1, 0 : table.shape[-1]]
    table[:] = (
        strategy.always
        * np.array([strategy.behind, strategy.level, strategy.ahead])[np.sign(lead) + 1]
        * np.where(head, strategy.head, strategy.side)
    )
    rounds, times = _edges(strategy)
    for condition in strategy.when:
        here = {"head": head == 1, "side": head == 0, "any": head >= 0}[condition.table]
        applies = here & condition.lead.holds(lead) & condition.total.holds(total)
        during = _between(condition.round, rounds), _between(condition.elapsed, times)
        table[during] *= np.where(applies, condition.factor, 1)
    usual = 1 / (1 / table).mean(axis=(0, 1, 3, 4))
    opening = table[..., lead_reach, 0].max(axis=(0, 1))
    distinct = np.unique(table).tolist()
    return Factors(table, rounds, times, distinct, usual.tolist(), opening.tolist())


def _shape(strategy: Strategy) -> tuple[int, ...]:
    lead_reach = max([1, *(condition.lead.reach() for condition in strategy.when)])
    total_reach = max([0, *(condition.total.reach() for condition in strategy.when)])
    periods = (len(edges) + 1 for edges in _edges(strategy))
    return *periods, 2, 2 * lead_reach + 1, total_reach + 1


def _edges(strategy: Strategy) -> tuple[list[Edge], list[Edge]]:
    """The rounds, and the elapsed times, at which the strategy changes."""
    rounds = {edge for each in strategy.when if each.round for edge in each.round.edges()}
    times = {edge for each in strategy.when if each.elapsed for edge in each.elapsed.edges()}
    unbounded = set(_Range.model_construct().edges())
    return sorted(rounds - unbounded), sorted(times - unbounded)


def _between(bounds: _Range | None, edges: list[Edge]) -> slice:
    """How many edges a value within the bounds may have passed."""
    if bounds is None:
        return slice(None)
    low, high = bounds.edges()
    return slice(sum(edge <= low for edge in edges), sum(edge < high for edge in edges) + 1)
