"""A game's exact answers for a scenario."""

from typing import Any

from dicenight.basics.errors import RefusalError
from dicenight.scenario.scenario import Scenario


def solve(scenario: Scenario) -> dict[str, Any]:
    game = scenario.base.game
    try:
        if not game.exact:
            raise RefusalError("game", f"{game.name} has no exact answers")
        found = game.exact(scenario.base.setup, False)
    except RefusalError as refusal:
        steps = [step for step in refusal.key.split(".") if step]
        raise scenario.refusal(steps, f"{refusal.cause}; `dicenight run` can estimate it") from None
    return {"game": game.name, **found.values, "findings": list(found.sentences)}
