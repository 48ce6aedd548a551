"""A block's `vary`: paths with a range or with choices, as a cube that a search can move in."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Annotated

from pydantic import Field

from dicenight.basics.errors import InputError, read_each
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

MOST_PATHS, MOST_LISTED = 20, 1000
# Where along each range to try it beforehand. The game may refuse some of these, but not all.
_PROBES = (0.5, 0, 1, 0.25, 0.75)

Vary = Annotated[dict[str, RangeOrChoices], Field(max_length=MOST_PATHS), REPLACED_WHOLE]


def why_no_range(span: Range) -> str:
    """Why a search cannot use the range; empty if it runs upwards."""
    if span.start.plain < span.to.plain:
        return ""
    fault = "empty" if span.start.plain == span.to.plain else "reversed"
    return f"the range is {fault}; its start must be below its end"


@dataclass(frozen=True)
class Dimension:
    """A path with either a `span` or `choices`."""

    path: str
    place: Place
    span: Range | None = None
    whole: bool = False
    choices: Sequence[object] = ()

    @property
    def ends(self) -> tuple[float, float]:
        """The lowest and highest number; for choices, the first and last place in the list."""
        if self.span is None:
            return 0, len(self.choices) - 1
        low, high = self.span.start.plain, self.span.to.plain
        return (math.ceil(low), math.floor(high)) if self.whole else (low, high)

    def set_to(self, number: float) -> Override:
        value = self.span.written(number) if self.span else self.choices[int(number)]
        return Override(self.path, value, self.place)

    def change(self, share: float) -> Override:
        """The value at that share of the way. Whole numbers and choices get equal shares."""
        low, high = self.ends
        if self.span is None:
            return self.set_to(min(share * len(self.choices), high))
        if not self.whole:
            return self.set_to(self.span.number_at(share))
        number = between(low - 0.5, high + 0.5, share, self.span.scale)
        return self.set_to(min(max(math.floor(number + 0.5), low), high))


class Space:
    """Refuses an empty or reversed range, and a path or values that the game never accepts.

    `probes` are variations that the game accepts, and in which every path takes several values.
    """

    def __init__(self, job: AnyJob, written: Mapping[str, RangeOrChoices]) -> None:
        self._job = job
        if (count := sum(len(x) for x in written.values() if isinstance(x, list))) > MOST_LISTED:
            cause = f"lists {count:,} values, and the limit is {MOST_LISTED:,}; give a range"
            raise job.refusal(["vary"], cause)
        self.dimensions = read_each(self._read, written.items())
        self.probes = self._probe() if self.dimensions else []
        job.remarks += warn_of_covered_paths(self.probes)

    def changes(self, shares: Sequence[float]) -> list[Override]:
        return [each.change(share) for each, share in zip(self.dimensions, shares, strict=True)]

    def as_written(self) -> dict[str, object]:
        return {x.path: dumped(x.span) if x.span else plain([*x.choices]) for x in self.dimensions}

    def as_stored(self) -> dict[str, object]:
        """The `vary` block, with the players of each roster in place of its file's name."""
        scenario, lists = self._job.scenario, (own for own in self.dimensions if own.choices)
        return self.as_written() | {
            own.path: [stored_value(scenario, own.set_to(at)) for at in range(len(own.choices))]
            for own in lists
        }

    def _read(self, path: str, values: RangeOrChoices) -> Dimension:
        place = self._job.scenario.place_of(self._job.name, "vary", path)
        if isinstance(values, list):
            return Dimension(path, place, choices=values)
        if cause := why_no_range(values):
            raise self._job.refusal(["vary", path], cause)
        whole = Dimension(path, place, values, whole=True)
        if math.ceil(values.start.plain) <= values.to.plain:
            for change in map(whole.change, _PROBES):
                if isinstance(found := self._try([change]), Variation):
                    # A key for any number holds even a whole one as a float.
                    return replace(whole, whole=type(value_at(found.configuration, change)) is int)
        return replace(whole, whole=False)

    def _probe(self) -> list[Variation]:
        """Along the diagonal, and along each dimension from some corner that the game accepts."""
        size = len(self.dimensions)
        diagonal = {share: self._try(self.changes([share] * size)) for share in _PROBES}
        accepted = (share for share, found in diagonal.items() if isinstance(found, Variation))
        start, tried = [next(accepted, _PROBES[0])] * size, list(diagonal.values())
        for at, dimension in enumerate(self.dimensions):
            count = len(dimension.choices)
            for share in [(choice + 0.5) / count for choice in range(count)] or [0, 1]:
                found = self._try(self.changes([*start[:at], share, *start[at + 1 :]]))
                tried.append(found)
                # What the game refuses is passed over, but that would hide a misspelt choice.
                problems = found.problems if count and isinstance(found, InputError) else ()
                if slips := [problem for problem in problems if problem.unreadable]:
                    raise InputError(*slips)
        if isinstance(tried[0], InputError) and not any(isinstance(x, Variation) for x in tried):
            raise tried[0]
        return [found for found in tried if isinstance(found, Variation)]

    def _try(self, changes: Sequence[Override]) -> Variation | InputError:
        try:
            return vary(self._job.scenario, changes)
        except InputError as error:
            return error
