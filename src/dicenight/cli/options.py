"""The arguments that several commands share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from dicenight.scenario.overrides import Override

ScenarioName = Annotated[
    str, Argument(metavar="SCENARIO", help="A YAML file, or the name of a bundled scenario.")
]
# Text, so that 1e5 and 10,000 are read as they are in a scenario.
Replications = Annotated[
    str | None, Option("--replications", "-n", metavar="N", help="How many nights or games.")
]
Seed = Annotated[str | None, Option("--seed", metavar="N", help="Another seed.")]
Settings = Annotated[
    list[str] | None,
    Option("--set", metavar="PATH=VALUE", help="Override a value, such as players.Ann.speed=2."),
]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file that declares a game."),
]
AsJson = Annotated[bool, Option("--json", help="Print one JSON document and nothing else.")]
RunNumber = Annotated[
    int | None, Option("--run", metavar="N", help="A run in the folder other than the latest.")
]


def overrides(settings: list[str] | None, **keys: str | None) -> list["Override"]:
    from dicenight.scenario.overrides import given_by_hand, parse_override

    return [*map(parse_override, settings or ()), *given_by_hand({}, "", **keys)]
