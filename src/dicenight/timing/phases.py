"""How long a roll takes at speed 1: three distributions, or ticks."""

import math
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, ValidationInfo, model_validator

from dicenight.basics.errors import RefusalError
from dicenight.basics.values import Duration, Model, OrEmpty, UnknownKey, Whole
from dicenight.timing.distributions import (
    LOOK_CLOSER,
    Empirical,
    Lognormal,
    Numbers,
    Phase,
    average_of,
    quantiles_of,
)

PHASES = ("grab", "roll", "score")
SHORTEST_ROLL_SECONDS = 0.001
# Far below the 1 in 2^32 that a roll's draw can express.
_NEGLIGIBLE = 1e-13
HIGHEST_THRESHOLD = 1000
WIDEST_SPREAD = 10

Progress = Annotated[Whole, Field(ge=0, le=HIGHEST_THRESHOLD)]


class Ticks(Model):
    step: tuple[Progress, Progress] = Field(
        (1, 10), description="The least and the most that the counter grows in a tick."
    )
    seconds: Annotated[Duration, Field(gt=0)] = Field(0.25, description="A tick at speed 1.")
    thresholds: tuple[Progress, Progress, Progress] = Field(
        (25, 50, 75), description="Where the dice are grabbed, rolled and scored."
    )

    @model_validator(mode="after")
    def _check_progress(self) -> Self:
        least, most = self.step
        if most == 0:
            raise RefusalError("step", "a step of 0 never reaches a threshold")
        if least > most:
            raise RefusalError("step", f"put the smaller number first: [{most}, {least}]")
        if sorted(self.thresholds) != list(self.thresholds) or self.thresholds[-1] == 0:
            raise RefusalError("thresholds", "must not fall, and the last must be above 0")
        step_variance = ((most - least + 1) ** 2 - 1) / 12
        longest = max(np.diff((0, *self.thresholds)))
        if math.sqrt(longest * step_variance / ((least + most) / 2) ** 3) > WIDEST_SPREAD:
            raise RefusalError(
                "thresholds",
                f"a phase would vary by more than {WIDEST_SPREAD} ticks (standard deviation); "
                "use a larger step, or a distribution",
            )
        return self

    def average(self, phases: int = 3) -> float:
        """The mean seconds of a roll or of its first phases, near enough to size a job."""
        return (self.thresholds[phases - 1] / (sum(self.step) / 2) + 0.5) * self.seconds


@lru_cache(maxsize=16)
def tick_chances(ticks: Ticks) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The tick model, solved: rows of (grab, roll, score) tick counts, and the chance of each."""
    least, most = ticks.step
    counts = np.zeros((1, 0), np.int64)
    # One row for each history so far; column k is the chance that the counter is `passed` + k.
    overshoot, passed = np.eye(1, most), 0
    for threshold in ticks.thresholds:
        crossing = _crossing(threshold - passed, least, most)
        if counts.shape[1] == 2:
            crossing = crossing.sum(axis=2, keepdims=True)
        reached = np.tensordot(overshoot, crossing, axes=(1, 1))
        history, taken = np.nonzero(reached.sum(axis=2) > _NEGLIGIBLE)
        counts = np.column_stack([counts[history], taken])
        overshoot, passed = reached[history, taken], threshold
    return counts, overshoot[:, 0] / overshoot.sum()


def _crossing(distance: int, least: int, most: int) -> NDArray[np.float64]:
    """The chance of [ticks taken, overshoot before, overshoot after] in covering `distance`."""
    counter = np.eye(most, distance + most)
    by_ticks = []
    while counter.sum() > _NEGLIGIBLE:
        by_ticks.append(counter[:, distance:].copy())
        short, counter = counter[:, :distance], np.zeros_like(counter)
        for step in range(least, most + 1):
            counter[:, step : step + distance] += short / (most - least + 1)
    return np.array(by_ticks)


def alias_table(chances: NDArray[np.float64]) -> tuple[list[float], list[int]]:
    """Walker's method: cell k stands for outcome k with chance `keep[k]`, else for `other[k]`."""
    keep: list[float] = (chances * len(chances)).tolist()
    other = list(range(len(keep)))
    light = [cell for cell in other if keep[cell] < 1]
    heavy = [cell for cell in other if keep[cell] >= 1]
    while light and heavy:
        cell, donor = light.pop(), heavy[-1]
        other[cell] = donor
        keep[donor] -= 1 - keep[cell]
        if keep[donor] < 1:
            light.append(heavy.pop())
    return keep, other


class Timing(Model):
    """Any further key is one of the game's activities, whose names are the validation context."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Phase] = Field(init=False)

    grab: Phase | None = Field(None, title="Grabbing", description="Picking up the dice.")
    roll: Phase | None = Field(None, title="Rolling", description="Rolling them.")
    score: Phase | None = Field(
        None, title="Scoring", description="Understanding the result and recording it."
    )
    ticks: Annotated[Ticks | None, OrEmpty] = Field(
        None, title="Ticks", description="The tick model, in place of the three phases."
    )

    @model_validator(mode="before")
    @classmethod
    def _mark_unknown_activities(cls, data: Any, info: ValidationInfo) -> Any:
        if not isinstance(data, dict):
            return data
        keys = (*cls.model_fields, *(info.context or ()))
        return {
            key: value if key in keys else UnknownKey(keys)
            for key, value in data.items()
            if value is not None or key == "ticks" or key not in keys
        }

    @model_validator(mode="after")
    def _check_one_model(self) -> Self:
        if self.ticks and self.phases():
            raise RefusalError("ticks", "use ticks or grab, roll and score, not both")
        return self

    @property
    def activities(self) -> Mapping[str, Phase]:
        """How long each thing other than a roll takes. An entrant has all of the game's."""
        return self.__pydantic_extra__

    def phases(self) -> list[Phase]:
        return [phase for phase in (self.grab, self.roll, self.score) if phase is not None]

    def fixed_seconds(self) -> list[float]:
        """The durations that recur exactly, and so can make instants coincide."""
        phases = [*self.phases(), *self.activities.values()]
        constant = [phase for phase in phases if isinstance(phase, float)]
        measured = {
            value for each in phases if isinstance(each, Empirical) for value in each.values
        }
        return [*([self.ticks.seconds] if self.ticks else []), *constant, *measured]

    def over(self, base: "Timing") -> "Timing":
        """This timing, with what it leaves out taken from `base`."""
        given = {name: phase for name, phase in self if phase is not None}
        if self.ticks or len(self.phases()) == len(PHASES):
            return Timing.model_construct(None, **{**base.activities, **given})
        if base.ticks and self.phases():
            raise ValueError("the others use ticks, so give all of grab, roll and score, or ticks")
        return base.model_copy(update=given) if given else base

    def average(self) -> float:
        """A roll's mean seconds."""
        return self.ticks.average() if self.ticks else sum(map(average_of, self.phases()))

    def average_down(self) -> float:
        """The mean seconds until the dice are down."""
        if self.ticks:
            return self.ticks.average(phases=2)
        return sum(map(average_of, self.phases()[:2]))

    def chance_down_within(self, seconds: float) -> float:
        """Near enough to size a job. Where it is surely above a half, a lower bound."""
        if seconds > 2 * self.average_down():
            return 1 - self.average_down() / seconds
        seconds *= 1 + 1e-9  # what is equal on paper is in time
        if self.ticks:
            counts, chances = tick_chances(self.ticks)
            return float(chances[counts[:, :2].sum(axis=1) * self.ticks.seconds <= seconds].sum())
        grabs, rolls = map(equally_likely, self.phases()[:2])
        return float(np.searchsorted(rolls, seconds - grabs, side="right").mean()) / len(rolls)


@lru_cache(maxsize=64)
def equally_likely(source: Phase) -> Numbers:
    """Values that stand for a distribution, in order."""
    if isinstance(source, float | Empirical):
        return np.sort(getattr(source, "values", [source]))
    coarse, fine, _ = quantiles_of(source)
    return np.where(coarse == LOOK_CLOSER, fine.mean(), coarse)


DEFAULT_TIMING = Timing.model_construct(
    grab=Lognormal.model_construct(mean=1.2, sd=0.5),
    roll=Lognormal.model_construct(mean=1.5, sd=0.5),
    score=Lognormal.model_construct(mean=1.3, sd=0.6),
)
