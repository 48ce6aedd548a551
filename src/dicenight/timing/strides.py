"""`time_roll` for a kernel that plays round by round: what lasts for a while is worked out once.

The steps are those of `time_roll`, and so are the times, to the last bit.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from dicenight.basics.shared import Index, shared
from dicenight.basics.streams import as_word as as_word
from dicenight.timing.clock import NEVER
from dicenight.timing.pace import Pace, bound_at, look_up_ends
from dicenight.timing.roll import (
    Situation,
    cell_of,
    level_of,
    period_ends,
    setting_of,
    slowness_in,
    weariness_of,
)
from dicenight.timing.roll import add_mishaps as add_mishaps
from dicenight.timing.roll import mishap_draws as mishap_draws

# Keeps a scaled draw within a whole number's range. Less calm only means a closer look.
_MOST_CALM = float(1 << 28)


@dataclass
class Stride:
    """A pace during one round."""

    slowness: float
    weariness: float
    durations: Index
    tick_cells: Index
    # A mishap's draw that reaches its bound is harmless.
    fumble_bound: int
    miscount_bound: int
    # Up to this elapsed time, her factors lie around `level`.
    until: int
    level: int
    lead_reach: Index
    total_reach: Index


@shared
def begin_round(stride: Stride, pace: Pace, played: int, traits: bool) -> None:
    stride.durations, stride.tick_cells = pace.durations, pace.tick_cells
    stride.slowness = pace.slowness
    if traits:
        stride.fumble_bound, stride.miscount_bound = pace.fumble_bound, pace.miscount_bound
        stride.weariness = weariness_of(pace, played)


@shared
def begin_watching(stride: Stride, pace: Pace, numbers: Sequence[float]) -> None:
    """Where anybody has a strategy, all look up a factor, which spares a branch hard to predict.

    The last of a kernel's `numbers` is the factor of those who have none.
    """
    stride.until = 0 if pace.strategic else NEVER
    stride.level, stride.lead_reach, stride.total_reach = len(numbers) - 1, 0, 0


@shared
def _renew(
    stride: Stride, pace: Pace, numbers: Sequence[float], situation: Situation, traits: bool
) -> None:
    if traits and pace.function:
        stride.slowness = slowness_in(pace, numbers, situation, traits)
        stride.fumble_bound = bound_at(pace.fumble_risk, stride.slowness)
        stride.miscount_bound = bound_at(pace.miscount_risk, stride.slowness)
        return
    stride.level = level_of(pace, setting_of(pace, numbers, situation, traits))
    stride.lead_reach, stride.total_reach = pace.lead_reach, pace.total_reach
    stride.until = period_ends(pace, numbers, situation.elapsed) if traits else NEVER


@shared
def follow_strategy(
    stride: Stride,
    pace: Pace,
    numbers: Sequence[float],
    situation: Situation,
    draws: tuple[int, int],
    traits: bool,
) -> tuple[float, tuple[int, int]]:
    """Her slowness, and the mishaps' draws as `may_go_wrong` has to see them then."""
    if situation.elapsed >= stride.until:
        _renew(stride, pace, numbers, situation, traits)
    cell = cell_of(stride.lead_reach, stride.total_reach, situation.lead, situation.total)
    slowing = numbers[as_word(stride.level + cell)]
    calm = min(slowing * slowing, _MOST_CALM)
    return stride.slowness * slowing, (int(draws[0] * calm), int(draws[1] * calm))


@shared
def may_go_wrong(stride: Stride, draws: tuple[int, int]) -> bool:
    """If it may, `add_mishaps` says whether it does."""
    return draws[0] < stride.fumble_bound or draws[1] < stride.miscount_bound


@shared
def usual_ends(
    stride: Stride,
    numbers: Sequence[float],
    word: int,
    slowness: float,
    traits: bool,
    one_timing: bool,
) -> tuple[int, int, int]:
    """Without mishap."""
    table = as_word(0) if one_timing else stride.durations
    tired = slowness * stride.weariness if traits else slowness
    return look_up_ends(numbers, table, stride.tick_cells, word, tired)
