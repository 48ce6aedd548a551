"""All that a game needs to know of a scenario."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

from typing_extensions import TypeVar

from dicenight.timing.entrant import Entrant
from dicenight.timing.pace import Paces, tabulate_paces

# Code that serves every game leaves it open, by writing a plain `Setup`.
Rules = TypeVar("Rules", default=Any, covariant=True)


@dataclass(frozen=True)
class Setup(Generic[Rules]):
    rules: Rules
    players: tuple[Entrant, ...]
    focus: str | None = None
    # Whether the engines also record the game's luck terms.
    remove_luck: bool = False

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(player.name for player in self.players)

    @cached_property
    def options(self) -> tuple[Any, ...]:
        """Each player's, as the game's own model."""
        return tuple(player.options for player in self.players)

    @cached_property
    def traits(self) -> tuple[str, ...]:
        """What any player has that only `time_roll` knows of, such as haste."""
        kinds = {player.kind: player for player in self.players}.values()
        return tuple(dict.fromkeys(trait for player in kinds for trait in player.traits()))

    @cached_property
    def fumbles(self) -> bool:
        """Whether the rows have that metric."""
        return any(player.haste.fumble for player in self.players)

    @cached_property
    def paces(self) -> Paces:
        """Built on first use, with scipy. They travel with the setup, so all workers agree."""
        return tabulate_paces(self.players)

    def to_units(self, seconds: float) -> int:
        """A time that rolls are held against, so that equal on paper is equal on the clock."""
        return round(seconds * self.paces.second)
