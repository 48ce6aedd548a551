"""The page's text, read as far as it can be: controls are needed most when it has a fault."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from dicenight.basics.errors import InputError, Problem, RefusalError
from dicenight.games.registry import Registry
from dicenight.jobs.common.job import job_blocks, with_jobs
from dicenight.model.game import Game
from dicenight.scenario.document import Block, Place
from dicenight.scenario.inheritance import Layer, Lineage
from dicenight.scenario.loading import merged, resolve
from dicenight.scenario.roster import listed_players
from dicenight.scenario.scenario import Scenario, Source
from dicenight.scenario.text_files import InputFile
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.web.limits import LONGEST_TEXT

# It has no folder, so nothing that is written on the page can name a file.
PAGE = Place("YAML", 1)


@dataclass
class Draft:
    """`own` is what the text says, `inherited` what it extends, and `document` both together."""

    own: Block = field(default_factory=Block)
    inherited: Block = field(default_factory=Block)
    document: Block = field(default_factory=Block)
    game: Game | None = None
    plugged_in_strategies: Sequence[str] = ()
    scenario: Scenario | None = None
    problems: list[Problem] = field(default_factory=list)


def read_draft(text: str, name: str, registry: Registry) -> Draft:
    draft = Draft()
    problems: list[Problem] = []
    try:
        own = read_yaml(checked_text(text), PAGE, problems)
        layer = Lineage(problems).complete(own, PAGE)
        document = merged(layer, registry, job_blocks())
        draft = Draft(own, Layer(Block(), layer.parents).merged(), document)
        draft.plugged_in_strategies = registry.strategies.names()
        _find_game_and_players(draft, registry)
        source = Source(name, document, PAGE, registry)
        draft.scenario = with_jobs(resolve(source, (), job_blocks(), problems))
    except InputError as error:
        draft.problems = list(error.problems)
    return draft


def checked_text(text: str) -> str:
    """As the command line would read it from a file."""
    if len(text) > LONGEST_TEXT:
        raise InputError(PAGE.problem(f"is over the limit of {LONGEST_TEXT:,} characters"))
    return InputFile(PAGE.file, text.encode(errors="replace")).text()


def _find_game_and_players(draft: Draft, registry: Registry) -> None:
    with suppress(RefusalError, InputError):
        draft.game = registry.find(str(draft.document.get("game")))
        written = draft.document.get("players", draft.game.default_players)
        players = listed_players(written, PAGE, [])
        draft.document = draft.document.with_value("players", players, PAGE)
