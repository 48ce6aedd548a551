"""A game's exact answers for a scenario."""

from dicenight.core.errors import RefusalError
from dicenight.core.game import Exact
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.validation import Checker


def solve(scenario: Scenario) -> Exact:
    game = scenario.base.game
    try:
        if not game.exact:
            raise RefusalError("game", f"{game.name} has no exact answers")
        return game.exact(scenario.base.setup, False)
    except RefusalError as refusal:
        checker = Checker(scenario.source.document, scenario.source.place, [])
        checker.add(RefusalError(refusal.key, f"{refusal.cause}; `dicenight run` can estimate it"))
        raise checker.failure() from None
