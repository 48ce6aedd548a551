"""The scenario's `optimise` block."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self, TypedDict

from pydantic import BeforeValidator, Field, PlainValidator, model_validator

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import REPLACED_WHOLE, AnySpelling, Model, Name, OrNone, Whole
from dicenight.jobs.common.space import Vary
from dicenight.jobs.common.summary import Difference, Point, Summary
from dicenight.scenario.conditions import Keyword
from dicenight.scenario.questions import End, Range, read_chance
from dicenight.stats.differences import Verdict
from dicenight.stats.estimates import Estimate
from dicenight.timing.strategy import FASTEST, LARGEST_BOUND, SLOWEST

# A strategy as a search sees it: at each table, a factor for each band of leads.

Table = Literal["head", "side", "any"]
TABLES: tuple[Table, ...] = ("head", "side")
_NAMED_LEADS = {"behind": -1, "level": 0, "ahead": 1}


class Band(TypedDict):
    """An end that is None is open."""

    table: Table
    at_least: int | None
    at_most: int | None
    factor: float


@dataclass(frozen=True)
class Row:
    """One table's factors, by rising lead. Each but the first begins at one of the `edges`."""

    edges: tuple[int, ...]
    factors: tuple[float, ...]

    @classmethod
    def of(cls, edges: Sequence[int], factors: Sequence[float]) -> Self:
        """With neighbours of one factor made one band."""
        kept = [at for at in range(len(edges)) if factors[at] != factors[at + 1]]
        return cls(tuple(edges[at] for at in kept), (factors[0], *(factors[at + 1] for at in kept)))

    def band_at(self, lead: int) -> int:
        return sum(edge <= lead for edge in self.edges)

    @property
    def a_lead_of_each_band(self) -> list[int]:
        return [min(self.edges, default=0) - 1, *self.edges]

    def with_factor(self, band: int, factor: float) -> "Row":
        return Row.of(self.edges, [*self.factors[:band], factor, *self.factors[band + 1 :]])

    def without_edge(self, edge: int) -> list["Row"]:
        """The two ways in which a band can take over its neighbour."""
        at = self.edges.index(edge)
        below, above = self.factors[at : at + 2]
        return [self.with_factor(at + 1, below), self.with_factor(at, above)]

    def with_edge_moved(self, edge: int) -> Iterator["Row"]:
        at = self.edges.index(edge)
        lower, _, upper = (-LARGEST_BOUND, *self.edges, LARGEST_BOUND + 1)[at : at + 3]
        stride = max(2, abs(edge) // 3)
        for moved in dict.fromkeys([edge - 1, edge + 1, edge - stride, edge + stride, 0, 1]):
            if lower < moved < upper:
                yield Row((*self.edges[:at], moved, *self.edges[at + 1 :]), self.factors)

    @property
    def goes_by_sign(self) -> bool:
        return set(self.edges) <= {0, 1}


def first_edges(leads: Sequence[int]) -> list[int]:
    """Bands that begin at these leads and at their negatives, around one that holds 0."""
    return sorted({edge for lead in leads for edge in (lead, 1 - lead)})


def bands_of(tables: Sequence[Table], rows: Sequence[Row]) -> list[Band]:
    by_table: dict[Table, Row] = dict(zip(tables, rows, strict=True))
    if len(set(rows)) == 1:
        by_table = {"any": rows[0]}
    return [
        {"table": table, "at_least": start, "at_most": end, "factor": factor}
        for table, row in by_table.items()
        for start, end, factor in zip(
            (None, *row.edges), (*(edge - 1 for edge in row.edges), None), row.factors, strict=True
        )
    ]


def strategy_of(tables: Sequence[Table], rows: Sequence[Row]) -> str | dict[str, Any]:
    """As a scenario would write it, with the shortest keys that say it."""
    factors: dict[str, float] | None = None
    if len(set(rows)) == 1 and not rows[0].edges:
        factors = {"always": rows[0].factors[0]}
    elif len(set(rows)) == 1 and rows[0].goes_by_sign:
        row = rows[0]
        factors = {name: row.factors[row.band_at(lead)] for name, lead in _NAMED_LEADS.items()}
    elif not any(row.edges for row in rows):
        factors = {table: row.factors[0] for table, row in zip(tables, rows, strict=True)}
    if factors is not None:
        return {key: _tidy(factor) for key, factor in factors.items() if factor != 1} or "steady"
    return {"when": [_condition(band) for band in bands_of(tables, rows) if band["factor"] != 1]}


def _condition(band: Band) -> dict[str, Any]:
    ends = {"at_least": band["at_least"], "at_most": band["at_most"]}
    found = {
        "table": None if band["table"] == "any" else band["table"],
        "lead": {key: end for key, end in ends.items() if end is not None},
        "factor": _tidy(band["factor"]),
    }
    return {key: value for key, value in found.items() if value}


def _tidy(factor: float) -> float:
    return int(factor) if factor == int(factor) else factor


# The scenario's `optimise` block.

LEAST_BUDGET, MOST_BUDGET = 1_000, 100_000_000
MOST_CONSTRAINTS = 10
MOST_BANDS_EACH_WAY = 8

Goal = Literal["most", "least"]


def _read_chance(value: object) -> float:
    return read_chance(
        value, lambda chance: 0 < chance < 1, "above 0 and below 100%, as 0.9 or 90%"
    )


Chance = Annotated[
    float,
    PlainValidator(_read_chance, json_schema_input_type=Annotated[float, Field(gt=0, lt=1)] | str),
]


class Constraint(Model):
    metric: Keyword
    player: Name | None = Field(None, description="The search's own player, if left out.")
    at_least: End | None = Field(None, title="At least")
    at_most: End | None = Field(None, title="At most")
    chance: Chance | None = Field(
        None,
        examples=["90%"],
        description="This share of single replications must keep to it, not the mean.",
    )

    @model_validator(mode="after")
    def _check_limits(self) -> Self:
        if self.at_least is None and self.at_most is None:
            raise RefusalError("", "give at_least, at_most or both")
        if self.at_least and self.at_most and self.at_least.plain > self.at_most.plain:
            raise RefusalError("at_most", "is below at_least, so nothing fits")
        return self


class PaceRange(Range):
    scale: Annotated[Literal["linear", "log"], AnySpelling] = "log"
    leads: Annotated[
        tuple[Annotated[Whole, Field(ge=1, le=LARGEST_BOUND)], ...],
        Field(max_length=MOST_BANDS_EACH_WAY),
    ] = Field((1, 3, 6, 16), description="The leads at which the first bands begin, either way.")

    @model_validator(mode="after")
    def _check_factors(self) -> Self:
        for key, end in (("from", self.start), ("to", self.to)):
            if end.unit == "s" or not SLOWEST <= end.plain <= FASTEST:
                raise RefusalError(key, f"must be a factor between {SLOWEST} and {FASTEST}")
        if self.start.plain >= self.to.plain:
            fault = "empty" if self.start.plain == self.to.plain else "reversed"
            raise RefusalError("", f"the range is {fault}; `from` must be below `to`")
        return self


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, dict) else [] if value is None else value


class OptimiseBlock(Model):
    player: Name | None = Field(None, description="A player, a group, or * for the average.")
    metric: Keyword | None = Field(None, description="The metric to make best.")
    goal: Annotated[Goal, AnySpelling] | None = Field(
        None, description="The metric's better direction, if left out."
    )
    pace: Annotated[PaceRange | None, OrNone] = Field(
        None,
        examples=[{"from": 0.5, "to": 2}],
        description="Search the player's whole strategy, with factors in this range.",
    )
    vary: Vary = Field({}, description="Paths, each with a range or a list of choices.")
    subject_to: Annotated[
        tuple[Constraint, ...],
        Field(max_length=MOST_CONSTRAINTS),
        BeforeValidator(_listed),
        REPLACED_WHOLE,
    ] = ()
    budget: Annotated[Whole, Field(ge=LEAST_BUDGET, le=MOST_BUDGET)] | None = Field(
        None, description="The most replications that the search plays, over all that it tries."
    )

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if not (self.pace or self.vary):
            raise RefusalError("", "has nothing to search; give `pace`, `vary` or both")
        return self


# The JSON of a search. docs/optimise.md explains each field.

Kept = Literal["met", "missed", "undecided"]


class Best(Point):
    values: dict[str, Any]


class Judgement(Estimate):
    """Of the metric's mean; or, for a constraint with a chance, of the share that keeps to it."""

    verdict: Kept


class JudgedConstraint(TypedDict):
    metric: str
    player: str | None
    at_least: float | None
    at_most: float | None
    chance: float | None
    best: Judgement
    as_written: Judgement


class Step(Estimate):
    """The metric with one path at `value`, less the metric of the best."""

    value: Any
    verdict: Verdict
    within_limits: bool


class Profile(TypedDict):
    """`matters` is None where the replications cannot tell."""

    path: str
    value: Any
    ranged: bool
    bound: str | None
    matters: bool | None
    steps: list[Step]


class Pace(TypedDict):
    path: str
    slowest: float
    fastest: float
    bands: list[Band]


class Search(TypedDict):
    """`refusal` is the reason for the first configuration that the game refused."""

    method: Literal["every choice", "evolution"]
    budget: int
    played: int
    refused: int
    refusal: str | None


class OptimiseSummary(Summary):
    player: str
    metric: str
    goal: Goal
    best: Best
    as_written: Point
    gains: list[Difference]
    improves: bool
    feasible: bool
    constraints: list[JudgedConstraint]
    evaluated: int
    tied: list[dict[str, Any]]
    profiles: list[Profile]
    pace: Pace | None
    search: Search
