"""The keys of a scenario, apart from each game's `rules`."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, model_validator

from dicenight.core.errors import RefusalError
from dicenight.core.strategy import Speed, Strategy
from dicenight.core.timing import Timing
from dicenight.core.values import (
    AnySpelling,
    Model,
    Name,
    Number,
    OrNone,
    Whole,
    one_of,
    read_duration,
    read_name,
    read_number,
    shown,
)

MOST_PLAYERS = 5_000
MOST_REPLICATIONS = 1_000_000_000
MOST_POINTS = 5_000
MOST_VARIANTS = 100
EVERYBODY = "*"


def _read_margin(value: Any) -> float | str:
    """A size in a metric's own unit, or a percentage, which stays text."""
    percent = isinstance(value, str) and value.strip().endswith("%")
    try:
        number = read_number(value.strip()[:-1], "a number") if percent else read_duration(value)
    except ValueError:
        raise ValueError(
            f"expected a number, a duration or a percentage, not {shown(value)}"
        ) from None
    if number <= 0:
        raise ValueError("must be above 0")
    return f"{number:g}%" if percent else number


def margin_size(margin: float | str, of: float) -> float:
    return float(margin[:-1]) / 100 * abs(of) if isinstance(margin, str) else margin


def _read_confidence(value: Any) -> float:
    confidence = margin_size(_read_margin(value), 1)
    if not 0.5 <= confidence <= 0.9999:
        raise ValueError("must lie between 50% and 99.99%, such as 0.95 or 95%")
    return round(confidence, 12)


def _not_everybody(name: str) -> str:
    if name == EVERYBODY:
        raise ValueError(f"{EVERYBODY} stands for everybody, so it cannot be a name")
    return name


Replications = Annotated[Whole, Field(ge=1, le=MOST_REPLICATIONS)]
PlayerName = Annotated[Name, AfterValidator(_not_everybody)]
Keyword = Annotated[str, AnySpelling, BeforeValidator(read_name)]
Margin = Annotated[float | str, PlainValidator(_read_margin, json_schema_input_type=float | str)]
Changes = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else value)]

if TYPE_CHECKING:
    StrategyOrName = Strategy | str
    Margins = float | str | dict[str, float | str]
else:
    StrategyOrName = one_of(
        lambda value: "factors" if isinstance(value, dict | Strategy) else "name",
        name=Keyword,
        factors=Strategy,
    )
    Margins = one_of(
        lambda value: "by_metric" if isinstance(value, dict) else "all",
        all=Margin,
        by_metric=dict[Keyword, Margin],
    )


class PlayerEntry(Model):
    name: PlayerName
    count: Annotated[Whole, Field(ge=0, le=MOST_PLAYERS)] | None = Field(
        None, description="Makes a group of this many, numbered from 1."
    )
    group: PlayerName | None = Field(None, description="Makes one player part of a group.")
    speed: Speed = Field(1.0, description="Divides the durations of all three phases.")
    strategy: StrategyOrName = Field("steady", description="A name, or factors on the speed.")
    timing: Timing | None = Field(None, description="The phases that differ for this player.")


class Range(Model):
    start: Annotated[Any, Field(alias="from")]
    to: Any
    steps: Annotated[Whole, Field(ge=2, le=MOST_POINTS)]
    scale: Annotated[Literal["linear", "log"], AnySpelling] = "linear"


class Compare(Model):
    player: Name | None = Field(None, description="A player, a group, or * for the average.")
    metric: Keyword | None = Field(None, description="The metric to rank by.")
    variants: Annotated[dict[Name, Changes], Field(min_length=2, max_length=MOST_VARIANTS)]


class Precision(Model):
    metric: Keyword
    half_width: Margin = Field(description="In the metric's unit, or a percentage of the mean.")
    player: Name | None = None
    variant: Name | None = Field(None, description="In a comparison, the one difference to watch.")
    budget: Annotated[Whole, Field(ge=2, le=MOST_REPLICATIONS)] = 1_000_000


class _Part(Model):
    @classmethod
    def own_keys(cls, document: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in document.items() if key in cls.model_fields}


class Conditions(_Part):
    """What determines a replication. A sweep or a variant can change any of it."""

    seed: Annotated[Whole, Field(ge=0, lt=2**64)] = 1
    players: Annotated[tuple[PlayerEntry, ...], Field(max_length=MOST_PLAYERS)] = ()
    timing: Timing = Field(default_factory=Timing)
    strategies: dict[Keyword, Strategy] = Field({}, description="Strategies of your own, by name.")
    focus: Annotated[Name | None, OrNone] = Field(None, description="The player to look at.")
    rules: dict[str, Any] = Field({}, description="The keys depend on the game.")

    @model_validator(mode="after")
    def _check_room(self) -> Self:
        total = sum(1 if entry.count is None else entry.count for entry in self.players)
        if total > MOST_PLAYERS:
            raise RefusalError("players", f"makes {total:,}; the limit is {MOST_PLAYERS:,}")
        return self


class Questions(_Part):
    """What is asked of the replications."""

    game: Name
    title: Name | None = None
    replications: Replications = 10_000
    precision: Annotated[Precision | None, OrNone] = None
    confidence: Annotated[Number, PlainValidator(_read_confidence, float | str)] = 0.95
    smallest_effect: Margins = Field("1%", description="A difference below this does not matter.")
    sweep: Annotated[dict[str, Any] | None, OrNone] = None
    compare: Annotated[Compare | None, OrNone] = None
