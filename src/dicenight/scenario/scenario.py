"""A scenario that has been checked in full: its conditions, its questions and its jobs."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Protocol

import yaml

from dicenight.basics.errors import InputError
from dicenight.basics.values import Model
from dicenight.games.registry import Registry
from dicenight.scenario.configuration import Configuration
from dicenight.scenario.document import Block, Place, Steps, dumped, locate
from dicenight.scenario.questions import Margin, Questions


@dataclass(frozen=True)
class Source:
    """What a scenario is resolved from. `name` names its results folder."""

    name: str
    document: Block
    place: Place
    registry: Registry


class LoadedJob(Protocol):
    """All that a scenario needs of the jobs that it has blocks for."""

    def as_written(self) -> Mapping[str, Any]: ...


@dataclass(frozen=True, repr=False)
class Scenario:
    """What `load` returns. `name`, `to_dict` and `to_yaml` are public."""

    source: Source
    questions: Questions
    base: Configuration
    # Both by the name of the job.
    blocks: Mapping[str, Model] = field(default_factory=dict)
    jobs: Mapping[str, LoadedJob] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.source.name

    def __repr__(self) -> str:
        players = len(self.base.setup.players)
        return f"<Scenario {self.name!r}: {self.base.game.name}, {players} players>"

    def to_dict(self) -> dict[str, Any]:
        """The scenario with every default written out. It needs no other file."""
        questions = dumped(self.questions) | {"game": self.base.game.name}
        # A plain number would be in the unit of the metric to rank by.
        if isinstance(margin := self.questions.smallest_effect, Margin) and margin.unit == "s":
            questions["smallest_effect"] = margin.in_its_unit(margin.number)
        blocks = {name: self.jobs[name].as_written() for name in self.blocks}
        return deepcopy(questions | dict(self.base.resolved) | blocks)

    def to_yaml(self) -> str:
        return yaml.safe_dump(
            self.to_dict(), sort_keys=False, allow_unicode=True, default_flow_style=None, width=78
        )

    def place_of(self, *steps: str | int) -> Place:
        return locate(self.source.document, steps, self.source.place)[0]

    def refusal(self, steps: Steps, cause: str) -> InputError:
        """About the value that `steps` lead to."""
        place, key = locate(self.source.document, steps, self.source.place)
        return InputError(place.problem(cause, key))
