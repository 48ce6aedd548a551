"""A game's exact answers for a scenario."""

from typing import Any

from dicenight.basics.errors import RefusalError
from dicenight.scenario.document import Checker
from dicenight.scenario.scenario import Scenario


def solve(scenario: Scenario) -> dict[str, Any]:
    game = scenario.base.game
    try:
        if not game.exact:
            raise RefusalError("game", f"{game.name} has no exact answers")
        found = game.exact(scenario.base.setup, False)
    except RefusalError as refusal:
        checker = Checker(scenario.source.document, scenario.source.place, [])
        checker.add(RefusalError(refusal.key, f"{refusal.cause}; `dicenight run` can estimate it"))
        raise checker.failure() from None
    return {"game": game.name, **found.values, "findings": list(found.sentences)}
