"""A player as the scenario describes her: her speed, and its price in mishaps and tiring."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field

from dicenight.basics.errors import RefusalError
from dicenight.basics.shared import shared
from dicenight.basics.values import (
    OFF,
    Duration,
    InUnit,
    Model,
    Number,
    Switch,
    one_of,
    read_duration,
    read_number,
    read_word,
    shown,
)
from dicenight.timing.distributions import (
    Distribution,
    Empirical,
    FromScipy,
    Gamma,
    Lognormal,
    Numbers,
    Phase,
    Triangular,
    Uniform,
)
from dicenight.timing.phases import Timing, equally_likely
from dicenight.timing.strategy import FASTEST, SLOWEST, STEADY, Factors, Speed, Strategy, factors_of
from dicenight.timing.strategy_function import StrategyFunction

HIGHEST_CHANCE = 0.9
USUAL_POWER = 2.0
MOST_TIRING = 10
# A player's whole speed stays within this factor of 1, so that no roll rounds to no time at all.
MOST_SPEED_UP = 1e6

Block = TypeVar("Block", bound=Model)


def _share_up_to(most: float) -> BeforeValidator:
    """Reads 2% or 0.02."""

    def read(value: Any) -> float:
        text, expected = str(value).strip(), "a percentage such as 2%"
        if re.fullmatch(r"\d{1,9}", text) and int(text) > 1:
            raise ValueError(f"{text} would be {int(text) * 100}%; did you mean {text}%?")
        if text.endswith("%"):
            share = float(f"{read_number(text[:-1], expected) / 100:.15g}")
        else:
            share = read_number(value, expected)
        if not 0 <= share <= most:
            raise ValueError(f"must lie between 0% and {most:.0%}, not {share * 100:g}%")
        return share

    return BeforeValidator(read, json_schema_input_type=Annotated[float, Field(ge=0, le=most)])


Chance = Annotated[float, _share_up_to(1), InUnit("%")]
Tiring = Annotated[float, _share_up_to(MOST_TIRING), InUnit("%")]
_OrNever = Switch(OFF, {"chance": 0})


class Mishap(Model):
    """What is left out is taken from the room's."""

    chance: Chance | None = Field(
        None, title="Chance", description="Of each roll, at a hurry of 1.", examples=["2%"]
    )
    power: Annotated[Number, Field(ge=0, le=10)] | None = Field(
        None, title="Power", description="The chance grows with the hurry to this power; usually 2."
    )

    def chance_at(self, hurry: float) -> float:
        return chance_of_mishap(self.chance or 0.0, self.exponent, hurry)

    @property
    def exponent(self) -> float:
        return USUAL_POWER if self.power is None else self.power


class Fumble(Mishap):
    lasts: Duration | None = Field(
        None,
        title="Time lost",
        description="How much longer the roll takes, whatever the speed.",
        examples=["10s"],
    )


class Haste(Model):
    comfort: Speed | None = Field(
        None, title="Comfortable speed", description="Hurry is speed over this; usually 1."
    )
    fumble: Annotated[Fumble | None, _OrNever] = Field(
        None, title="Fumbles", description="A die leaves the table."
    )
    miscount: Annotated[Mishap | None, _OrNever] = Field(
        None, title="Miscounts", description="A score is overlooked, in games where it can be."
    )

    def over(self, base: "Haste") -> "Haste":
        """This haste, with what it leaves out taken from `base`, key by key."""
        return _merged(self, base)

    def check_complete(self, key: str) -> None:
        if self.fumble and self.fumble.chance and self.fumble.lasts is None:
            raise RefusalError(f"{key}.fumble", "say how long a fumble `lasts`, such as 10s")


FLAWLESS = Haste.model_construct()
HasteOrOff = Annotated[Haste | None, Switch(OFF, {"fumble": False, "miscount": False})]


def _merged(own: Block, base: Block | None) -> Block:
    if base is None:
        return own
    given = {
        name: _merged(value, getattr(base, name)) if isinstance(value, Model) else value
        for name, value in own
        if value is not None
    }
    return base.model_copy(update=given)


@shared
def chance_of_mishap(chance: float, power: float, hurry: float) -> float:
    return min(HIGHEST_CHANCE, chance * (hurry * hurry if power == 2 else hurry**power))


# Speeds that are drawn afresh for each player and replication.

_Drawn = Lognormal | Gamma | Uniform | Triangular | Empirical | FromScipy
_NOT_POSITIVE = "takes in speeds of 0 or less"
_INSTEAD = "try {dist: lognormal, mean: 1, sd: 0.25}"


def _check_as_written(value: Any) -> Any:
    """The distributions are those of durations, whose units and messages do not fit a speed."""
    written = value if isinstance(value, dict) else {}
    if (name := read_word(written.get("dist"))) in ("normal", "norm", "gaussian", "exponential"):
        raise RefusalError("dist", f"{name} {_NOT_POSITIVE}; {_INSTEAD}")
    for key, given in written.items():
        for each in given if isinstance(given, list | tuple) else [given]:
            number = _read_or_none(read_number, each)
            if number is None and _read_or_none(read_duration, each) is not None:
                raise RefusalError(key, f"a speed is a number with no unit, not {shown(each)}")
            if key in ("low", "values") and number is not None and number <= 0:
                raise RefusalError(key, f"this {_NOT_POSITIVE}, and such a player never rolls")
    return value


def _read_or_none(reader: Callable[[Any], float], value: Any) -> float | None:
    try:
        return reader(value)
    except ValueError:
        return None


def _check_range(distribution: Distribution | Empirical) -> Distribution | Empirical:
    speeds = equally_likely(distribution)
    if speeds[0] < SLOWEST:
        raise ValueError(f"it takes in speeds at or next to 0 (below {SLOWEST}); {_INSTEAD}")
    if speeds[-1] > FASTEST:
        raise ValueError(f"it takes in speeds above {FASTEST}")
    return distribution


if TYPE_CHECKING:
    SpeedOrDrawn = float | Distribution | Empirical
else:
    SpeedOrDrawn = one_of(
        lambda value: "drawn" if isinstance(value, dict | Model) else "number",
        number=Speed,
        drawn=Annotated[
            Phase,
            BeforeValidator(_check_as_written, json_schema_input_type=_Drawn),
            AfterValidator(_check_range),
        ],
    )


@dataclass(frozen=True)
class Entrant:
    """All that shapes a player's rows is a field here."""

    name: str
    speed: SpeedOrDrawn
    strategy: Strategy | StrategyFunction
    timing: Timing
    # What the game lets each player decide, if anything.
    options: Model | None = None
    haste: Haste = FLAWLESS
    # How much longer her phases take for each hour of play.
    tiring: float = 0.0
    tempo: float = 1.0

    @property
    def kind(self) -> tuple[int, ...]:
        """The members of a group share it, so that what follows from it is worked out once."""
        return tuple([id(value) for field, value in vars(self).items() if field != "name"])

    @property
    def speed_is_drawn(self) -> bool:
        return isinstance(self.speed, Model)

    @property
    def function(self) -> StrategyFunction | None:
        return self.strategy if isinstance(self.strategy, StrategyFunction) else None

    @property
    def factors(self) -> Factors:
        if isinstance(self.strategy, StrategyFunction):
            # The function is asked at each roll. Its answers on trial serve to size a job.
            return factors_of(STEADY)._replace(distinct=self.strategy.factors_seen)
        return factors_of(self.strategy)

    def speeds(self) -> Numbers:
        """Her own speeds, all equally likely and the slowest first; one, unless it is drawn."""
        return (
            equally_likely(self.speed) if isinstance(self.speed, Model) else np.array([self.speed])
        )

    def traits(self) -> list[str]:
        """What she has beyond a speed and a strategy of `head`, `lead` and `total`."""
        factors = self.factors
        has = {
            "haste": bool(self.haste.fumble or self.haste.miscount),
            "tiring": self.tiring > 0,
            "a drawn speed": self.speed_is_drawn,
            "a condition on round or elapsed": bool(factors.round_edges + factors.elapsed_edges),
            "a function as a strategy": self.function is not None,
        }
        return [trait for trait in has if has[trait]]

    def speed_range(self) -> tuple[float, float]:
        """Her lowest and highest speed, with her strategy's factors and the room's tempo."""
        factors, speeds = self.factors, self.speeds()
        slowest, fastest = float(speeds[0]), float(speeds[-1])
        return slowest * factors.least * self.tempo, fastest * factors.most * self.tempo

    def chance_of(self, mishap: Mishap | None, whole_speed: float) -> float:
        """The chance of `mishap` in a roll at this speed, the room's tempo included."""
        hurry = whole_speed / self.tempo / (self.haste.comfort or 1)
        return mishap.chance_at(hurry) if mishap else 0.0

    def seconds_at(self, whole_speed: float) -> float:
        """A roll's mean duration, fumbles included, before she tires."""
        fumble = self.haste.fumble
        lost = self.chance_of(fumble, whole_speed) * (fumble.lasts or 0) if fumble else 0
        return self.timing.average() / whole_speed + lost

    def roll_seconds(self) -> tuple[float, float]:
        """Bounds on a roll's mean duration, before she tires."""
        slowest, fastest = self.speed_range()
        longest = max(self.seconds_at(slowest), self.seconds_at(fastest))
        return self.timing.average() / fastest, longest

    def usual_seconds(self) -> tuple[float, float]:
        """A roll's mean duration at the head table and at another, near enough to size a job."""
        speed = self.tempo / float((1 / self.speeds()).mean())
        side, head = self.factors.usual
        return self.seconds_at(speed * head), self.seconds_at(speed * side)

    def opening_speeds(self) -> tuple[float, float]:
        """Her usual whole speed before anybody has scored, at the head table and at another."""
        speeds = self.speeds()
        speed = self.tempo * float(speeds[len(speeds) // 2])
        side, head = self.factors.opening
        return speed * head, speed * side

    def chance_down_within(self, seconds: float, whole_speed: float) -> float:
        """The chance that a roll at this speed meets a shot clock."""
        in_time = self.timing.chance_down_within(seconds * whole_speed)
        if not (fumble := self.haste.fumble):
            return in_time
        chance, left = self.chance_of(fumble, whole_speed), seconds - (fumble.lasts or 0)
        return (1 - chance) * in_time + chance * self.timing.chance_down_within(left * whole_speed)
