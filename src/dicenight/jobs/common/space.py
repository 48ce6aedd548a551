"""A block's `vary`: paths with a range or with choices, as a cube that a search can move in."""

import math
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from dicenight.basics.errors import InputError, Problem
from dicenight.basics.values import REPLACED_WHOLE
from dicenight.jobs.common.job import AnyJob
from dicenight.scenario.document import Place, dumped, plain
from dicenight.scenario.overrides import Override
from dicenight.scenario.questions import Range, RangeOrChoices, between
from dicenight.scenario.variation import (
    Variation,
    stored_value,
    value_at,
    vary,
    warn_of_covered_paths,
)

MOST_PATHS = 20
# Where along each range to try it beforehand. The game may refuse some of these, but not all.
_PROBES = (0.5, 0, 1, 0.25, 0.75)
# An unknown word, a missing file, or a value of the wrong kind.
_UNREADABLE = re.compile("choose from|^expected ")

Vary = Annotated[dict[str, RangeOrChoices], Field(max_length=MOST_PATHS), REPLACED_WHOLE]


@dataclass(frozen=True)
class Dimension:
    """A range has `span`; otherwise there are `choices`."""

    path: str
    place: Place
    span: Range | None = None
    whole: bool = False
    choices: Sequence[Any] = ()

    @property
    def count(self) -> int | None:
        """How many values it has, unless it is continuous."""
        if self.span is None:
            return len(self.choices)
        low, high = self._whole_ends(self.span)
        return high - low + 1 if self.whole else None

    def change(self, share: float) -> Override:
        """The value at that share of the way. Whole numbers and choices get equal shares."""
        if self.span is None:
            value = self.choices[min(int(share * len(self.choices)), len(self.choices) - 1)]
        elif self.whole:
            low, high = self._whole_ends(self.span)
            number = between(low - 0.5, high + 0.5, share, self.span.scale)
            value = self.span.written(min(max(math.floor(number + 0.5), low), high))
        else:
            value = self.span.written(self.span.number_at(share))
        return Override(self.path, value, self.place)

    def as_written(self) -> Any:
        return dumped(self.span) if self.span else plain(list(self.choices))

    @staticmethod
    def _whole_ends(span: Range) -> tuple[int, int]:
        return math.ceil(span.start.plain), math.floor(span.to.plain)


class Space:
    """Refuses an empty or reversed range, and a path or values that no configuration accepts.

    `probes` are variations that the game accepts, and in which every path takes several values.
    """

    def __init__(self, job: AnyJob, written: Mapping[str, RangeOrChoices]) -> None:
        self._job = job
        problems: list[Problem] = []
        self.dimensions: list[Dimension] = []
        for path, values in written.items():
            try:
                self.dimensions.append(self._read(path, values))
            except InputError as error:
                problems += error.problems
        if problems:
            raise InputError(*problems)
        self.probes = self._probe() if self.dimensions else []
        job.remarks += warn_of_covered_paths(self.probes)

    def changes(self, shares: Sequence[float]) -> list[Override]:
        return [each.change(share) for each, share in zip(self.dimensions, shares, strict=True)]

    def as_written(self) -> dict[str, Any]:
        return {dimension.path: dimension.as_written() for dimension in self.dimensions}

    def as_stored(self) -> dict[str, Any]:
        """Likewise, but needing no other file."""
        scenario = self._job.scenario
        return self.as_written() | {
            each.path: [
                stored_value(scenario, Override(each.path, choice, each.place))
                for choice in each.choices
            ]
            for each in self.dimensions
            if each.choices
        }

    def _read(self, path: str, values: RangeOrChoices) -> Dimension:
        place = self._job.scenario.place_of(self._job.name, "vary", path)
        if isinstance(values, list):
            return Dimension(path, place, choices=values)
        if values.start.plain >= values.to.plain:
            cause = "is empty" if values.start.plain == values.to.plain else "is reversed"
            raise self._job.refusal(["vary", path], f"the range {cause}; `from` must be below `to`")
        whole = Dimension(path, place, values, whole=True)
        return whole if whole.count and self._is_whole(whole) else Dimension(path, place, values)

    def _is_whole(self, dimension: Dimension) -> bool:
        """A key for any number holds even a whole one as a float."""
        for share in _PROBES:
            with suppress(InputError):
                change = dimension.change(share)
                found = vary(self._job.scenario, [change]).configuration
                return type(value_at(found, change)) is int
        return False

    def _probe(self) -> list[Variation]:
        """Along the diagonal, and along each dimension from some corner that the game accepts."""
        size = len(self.dimensions)
        diagonal = [self._try([share] * size) for share in _PROBES]
        accepted = [at for at, found in enumerate(diagonal) if isinstance(found, Variation)]
        probes = [found for found in diagonal if isinstance(found, Variation)]
        for at, dimension in enumerate(self.dimensions):
            count = len(dimension.choices)
            shares = [(choice + 0.5) / count for choice in range(count)] or [0, 1]
            start = [_PROBES[accepted[0] if accepted else 0]] * size
            tried = [self._try([*start[:at], share, *start[at + 1 :]]) for share in shares]
            probes += [found for found in tried if isinstance(found, Variation)]
            _refuse_misspelt(tried if dimension.choices else ())
        if not probes:
            assert isinstance(diagonal[0], InputError)
            raise diagonal[0]
        return probes

    def _try(self, shares: Sequence[float]) -> Variation | InputError:
        try:
            return vary(self._job.scenario, self.changes(shares))
        except InputError as error:
            return error


def _refuse_misspelt(tried: Sequence[Variation | InputError]) -> None:
    """A search passes over what the game refuses, but a slip in writing would hide a choice."""
    problems = [each for found in tried if isinstance(found, InputError) for each in found.problems]
    if misspelt := [problem for problem in problems if _UNREADABLE.search(problem.cause)]:
        raise InputError(*misspelt)
