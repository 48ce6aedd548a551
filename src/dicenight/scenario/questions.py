"""The keys that say what is asked of the replications, whatever the job."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import Field, PlainValidator, model_serializer, model_validator

from dicenight.basics.errors import RefusalError
from dicenight.basics.phrases import listed
from dicenight.basics.values import (
    REPLACED_WHOLE,
    AnySpelling,
    Currency,
    Model,
    Name,
    OrNone,
    Whole,
    one_of,
    read_duration,
    read_number,
    shown,
)
from dicenight.scenario.conditions import Keyword, TopLevel
from dicenight.scenario.metrics import MetricBlocks

MOST_REPLICATIONS = 1_000_000_000
_LEAST_CONFIDENCE, _MOST_CONFIDENCE = 0.5, 0.9999

Unit = Literal["", "s", "%"]


class Quantity(Model):
    """A number that remembers its unit, so that what it is used for can refuse a wrong one."""

    number: float
    unit: Unit = ""

    @classmethod
    def read(cls, value: Any) -> "Quantity":
        text = value.strip() if isinstance(value, str) else ""
        try:
            if text.endswith("%"):
                return cls(number=read_number(text[:-1]), unit="%")
            timed = ":" in text or text[-1:].isalpha()
            return cls(number=read_duration(value), unit="s" if timed else "")
        except ValueError:
            cause = f"expected a number, a duration or a percentage, not {shown(value)}"
            raise ValueError(cause) from None

    @property
    def plain(self) -> float:
        """The number without its unit: 0.05 for 5%."""
        return self.number / 100 if self.unit == "%" else self.number

    def in_its_unit(self, plain: float) -> float | str:
        """Rounded, so that a range meets the same points as a list or a finer range would."""
        rounded = float(f"{plain * (100 if self.unit == '%' else 1):.12g}")
        if self.unit:
            return f"{rounded:.12f}".rstrip("0").rstrip(".") + self.unit
        return int(rounded) if rounded.is_integer() else rounded

    def as_written(self) -> float | str:
        return self.in_its_unit(self.plain)

    @model_serializer
    def _dumped(self) -> float | str:
        return self.as_written()


class Margin(Quantity):
    """A size of a metric: in its own unit, or as a percentage of its mean."""

    def size(self, of: float) -> float:
        return self.plain * abs(of) if self.unit == "%" else self.number

    def as_written(self) -> float | str:
        return f"{self.number:g}%" if self.unit == "%" else self.number


def _read_margin(value: Any) -> Margin:
    read = value if isinstance(value, Margin) else Quantity.read(value)
    if read.number <= 0:
        raise ValueError("must be above 0")
    return Margin(number=read.number, unit=read.unit)


def read_chance(value: object, is_allowed: Callable[[float], bool], allowed: str) -> float:
    """Read 0.9 or 90%. `allowed` follows "must lie" in the refusal."""
    try:
        read = Quantity.read(value)
    except ValueError:
        read = None
    if read is None or read.unit == "s" or not is_allowed(read.plain):
        raise ValueError(f"must lie {allowed}, not {shown(value)}")
    return round(read.plain, 12)


def _read_confidence(value: object) -> float:
    return read_chance(
        value,
        lambda level: _LEAST_CONFIDENCE <= level <= _MOST_CONFIDENCE,
        "between 50% and 99.99%, as 0.95 or 95%",
    )


WrittenMargin = Annotated[
    Margin,
    PlainValidator(_read_margin, json_schema_input_type=Annotated[float, Field(gt=0)] | str),
]
_LEVEL = Annotated[float, Field(ge=_LEAST_CONFIDENCE, le=_MOST_CONFIDENCE)]
Confidence = Annotated[float, PlainValidator(_read_confidence, json_schema_input_type=_LEVEL | str)]


# The values that a path may take: a range of numbers, or a list of choices.

End = Annotated[
    Quantity,
    PlainValidator(Quantity.read, json_schema_input_type=float | str),
]


class Range(Model):
    """A range's values keep the unit of its ends, so that a key of another kind refuses them."""

    start: Annotated[End, Field(alias="from")]
    to: End
    scale: Annotated[Literal["linear", "log"], AnySpelling] = "linear"

    @model_validator(mode="after")
    def _check_ends(self) -> Self:
        if {self.start.unit, self.to.unit} == {"s", "%"}:
            raise RefusalError("to", "one end is a duration, and the other a percentage")
        if self.scale == "log" and min(self.start.plain, self.to.plain) <= 0:
            raise RefusalError("", "a log scale needs both ends above 0")
        return self

    def number_at(self, share: float) -> float:
        """The number that lies `share` of the way from the start to the end."""
        return between(self.start.plain, self.to.plain, share, self.scale)

    def written(self, number: float) -> float | str:
        return (self.start if self.start.unit else self.to).in_its_unit(number)


def between(start: float, end: float, share: float, scale: str) -> float:
    if scale == "log":
        return float(start ** (1 - share) * end**share)
    return start * (1 - share) + end * share


def range_or_choices(kind: type[Range]) -> Any:
    keys = [field.alias or name for name, field in kind.model_fields.items() if field.is_required()]

    def read_choices(value: Any) -> list[Any]:
        if not (isinstance(value, list | tuple) and value):
            given = "an empty list" if isinstance(value, list | tuple) else shown(value)
            expected = f"a list of values, or {listed(keys)}"
            raise ValueError(f"expected {expected}, not {given}")
        return list(value)

    choices = Annotated[list[Any], Field(min_length=1)]
    return one_of(
        lambda value: "range" if isinstance(value, dict | Range) else "choices",
        range=kind,
        choices=Annotated[list[Any], PlainValidator(read_choices, json_schema_input_type=choices)],
    )


if TYPE_CHECKING:
    RangeOrChoices = Range | list[Any]
else:
    RangeOrChoices = range_or_choices(Range)


DEFAULT_SMALLEST_EFFECT = Margin(number=1, unit="%")

if TYPE_CHECKING:
    Margins = Margin | dict[str, Margin]
else:
    Margins = one_of(
        lambda value: "by_metric" if isinstance(value, dict) else "all",
        all=WrittenMargin,
        by_metric=dict[Keyword, WrittenMargin],
    )


class Precision(Model):
    metric: Keyword
    half_width: WrittenMargin = Field(
        description="In the metric's unit, or a percentage of the mean."
    )
    player: Name | None = None
    variant: Name | None = Field(None, description="In a comparison, the one difference to watch.")
    budget: Annotated[Whole, Field(ge=2, le=MOST_REPLICATIONS)] = 1_000_000


class Questions(TopLevel):
    """What is asked of the replications."""

    game: Name
    title: Name | None = None
    currency: Annotated[Currency | None, OrNone] = Field(
        None, title="Currency", description="A symbol on an amount implies it.", examples=["$", "€"]
    )
    replications: Annotated[Whole, Field(ge=1, le=MOST_REPLICATIONS)] = 10_000
    precision: Annotated[Precision | None, OrNone, REPLACED_WHOLE] = None
    confidence: Confidence = 0.95
    smallest_effect: Margins = Field(
        "1%", validate_default=True, description="A difference below this does not matter."
    )
    metrics: MetricBlocks | None = Field(
        None, title="Your own metrics", description="By name: a formula, or a function of the log."
    )
    remove_luck: bool | None = Field(
        None, description="Subtract the luck of the dice, for the same answers from fewer nights."
    )
