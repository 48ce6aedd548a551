"""A roster or a stopwatch file that was dropped on the page, as edits to the scenario."""

import logging
from typing import Annotated, Literal

from pydantic import Base64Bytes, BaseModel, Field

from dicenight.answers.fit import fit_stopwatch
from dicenight.basics.phrases import counted, listed
from dicenight.model.game import Game
from dicenight.scenario.configuration import option_names
from dicenight.scenario.roster import read_roster
from dicenight.scenario.stopwatch import Hints
from dicenight.scenario.text_files import InputFile
from dicenight.web.editing import Edit, edit

log = logging.getLogger("dicenight")


class Drop(BaseModel):
    """`name` is only ever shown. The last three are as the options of `fit`."""

    kind: Literal["roster", "stopwatch"]
    name: Annotated[str, Field(max_length=255)]
    data: Base64Bytes
    unit: str | None = None
    totals: bool | None = None
    phases: str | None = None


def edits_of(drop: Drop, game: Game | None) -> list[Edit]:
    file = InputFile(drop.name, drop.data)
    try:
        return _seat(file, game) if drop.kind == "roster" else _time(file, drop)
    finally:
        for note in file.notes:
            log.warning("%s", note)


def _seat(file: InputFile, game: Game | None) -> list[Edit]:
    players = read_roster(file, option_names(game))
    file.note(f"{counted(len(players), 'row')} read as the players")
    return [edit(["players"], "set", players)]


def _time(file: InputFile, drop: Drop) -> list[Edit]:
    found = fit_stopwatch(file, hints=Hints(drop.unit, drop.totals, drop.phases))
    times = sum(fit["count"] for fit in found["fits"].values())
    file.note(f"{counted(times, 'time')} fitted, for {listed(list(found['timing']))}")
    if len(found["speeds"]) > 1:
        speeds = ", ".join(f"{name} {speed:.2f}" for name, speed in found["speeds"].items())
        file.note(f"speeds against this timing, which are not applied: {speeds}")
    phases = [edit(["timing", phase], "set", value) for phase, value in found["timing"].items()]
    return [edit(["timing", "ticks"], "remove"), *phases]
