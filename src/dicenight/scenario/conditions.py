"""The keys that determine a replication, apart from each game's `rules`."""

from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import (
    AnySpelling,
    Model,
    Name,
    OrNone,
    Whole,
    one_of,
    read_name,
)
from dicenight.timing.entrant import HasteOrOff, SpeedOrDrawn, Tiring
from dicenight.timing.phases import Timing
from dicenight.timing.strategy import Speed, Strategy
from dicenight.timing.strategy_function import StrategyFunction

MOST_PLAYERS = 5_000
EVERYBODY = "*"


def _not_everybody(name: str) -> str:
    if name == EVERYBODY:
        raise ValueError(f"{EVERYBODY} stands for everybody, so it cannot be a name")
    return name


def _names_a_function(value: Any) -> bool:
    return isinstance(value, StrategyFunction) or (isinstance(value, dict) and "function" in value)


PlayerName = Annotated[Name, AfterValidator(_not_everybody)]
Keyword = Annotated[str, AnySpelling, BeforeValidator(read_name)]

if TYPE_CHECKING:
    StrategyOrName = Strategy | str
    OwnStrategy = Strategy | StrategyFunction
else:
    OwnStrategy = one_of(
        lambda value: "function" if _names_a_function(value) else "factors",
        factors=Strategy,
        function=StrategyFunction,
    )
    StrategyOrName = one_of(
        lambda value: "factors" if isinstance(value, dict | Strategy) else "name",
        name=Keyword,
        factors=Strategy,
    )


class PlayerEntry(Model):
    name: PlayerName = Field(title="Name")
    count: Annotated[Whole, Field(ge=0, le=MOST_PLAYERS)] | None = Field(
        None, title="How many", description="Makes a group of this many, numbered from 1."
    )
    group: PlayerName | None = Field(
        None, title="Group", description="Makes one player part of a group."
    )
    speed: SpeedOrDrawn = Field(
        1.0,
        title="Speed",
        description="2 is twice as fast. A distribution is drawn from for each night.",
    )
    strategy: StrategyOrName = Field(
        "steady", title="Strategy", description="A name, or factors on the speed."
    )
    timing: Timing | None = Field(
        None, title="Timing", description="The phases that differ for this player."
    )
    haste: HasteOrOff = Field(None, title="Haste", description="What differs from the room's.")
    tiring: Tiring | None = Field(None, title="Tiring", description="In place of the room's.")
    # Plain data, until `resolve_configuration` makes it the game's own model of options.
    options: Any = Field(None, description="The player's decisions. The keys depend on the game.")


class TopLevel(Model):
    """Some of the keys at the top of a scenario."""

    @classmethod
    def own_keys(cls, document: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in document.items() if key in cls.model_fields}


class Conditions(TopLevel):
    """What determines a replication. A sweep or a variant can change any of it."""

    seed: Annotated[Whole, Field(ge=0, lt=2**64)] = 1
    players: Annotated[tuple[PlayerEntry, ...], Field(max_length=MOST_PLAYERS)] = ()
    timing: Timing = Field(default_factory=Timing)
    tempo: Speed = Field(1.0, title="Tempo", description="Multiplies everybody's speed.")
    haste: HasteOrOff = Field(None, title="Haste", description="Mishaps that come with hurry.")
    tiring: Tiring = Field(
        0.0, title="Tiring", description="How much longer a roll takes for each hour of play."
    )
    strategies: dict[Keyword, OwnStrategy] = Field(
        {}, description="Strategies of your own, by name."
    )
    focus: Annotated[Name | None, OrNone] = Field(None, description="The player to look at.")
    rules: dict[str, Any] = Field({}, description="The keys depend on the game.")

    @model_validator(mode="after")
    def _check_room(self) -> Self:
        total = sum(1 if entry.count is None else entry.count for entry in self.players)
        if total > MOST_PLAYERS:
            raise RefusalError("players", f"makes {total:,}; the limit is {MOST_PLAYERS:,}")
        return self
