"""What a game measures, and the figures that it wants drawn."""

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import pairwise
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from dicenight.basics.errors import suggest
from dicenight.model.setup import Setup
from dicenight.timing.distributions import Numbers
from dicenight.timing.pace import speed_label
from dicenight.timing.roll import speed_number

# By metric: one value for each replication, or one row with a value for each player.
Columns = dict[str, NDArray[Any]]
Reading = Callable[[Columns], NDArray[Any]]


@dataclass(frozen=True)
class Metric:
    """A number recorded in every replication.

    A `count` is whole, a `chance` is 0 or 1, `seconds` and `amount` are any real number.
    A `headline` metric is one that every table and comparison leads with.
    `distribution` asks for its percentiles and histogram as well as its mean.
    A `raw` metric is stored for rates and charts to read, and is not reported itself.
    A run says the `sentence` of a replication's metric, with its mean in place of the last {}.
    Without a `true_zero`, as for a profit or a place, no change is told in percent.
    `money` is shown in the scenario's currency.
    `plural` says whether the `meaning` is a plural, as "rounds won" is; left out, it is guessed.
    """

    name: str
    meaning: str
    _: KW_ONLY
    better: Literal["more", "less"]
    per: Literal["player", "replication"] = "player"
    kind: Literal["count", "chance", "seconds", "amount"] = "count"
    headline: bool = False
    distribution: bool = False
    raw: bool = False
    sentence: str = ""
    true_zero: bool = True
    money: bool = False
    plural: bool | None = None

    def __post_init__(self) -> None:
        for key in ("better", "per", "kind"):
            choices, value = get_args(Metric.__annotations__[key]), getattr(self, key)
            if value not in choices:
                raise ValueError(
                    f"{self.name}: {key} cannot be {value!r}; {suggest(value, choices)}"
                )

    @property
    def whole(self) -> bool:
        return self.kind in ("count", "chance")

    @property
    def is_plural(self) -> bool:
        return sounds_plural(self.meaning, self.kind) if self.plural is None else self.plural


def sounds_plural(meaning: str, kind: str) -> bool:
    """Guesses `Metric.plural`, for games and stored results that do not declare it."""
    ends_in_s = any(word.endswith("s") and not word.endswith("ss") for word in meaning.split()[:2])
    return kind in ("count", "amount") and ends_in_s


@dataclass(frozen=True)
class Rate:
    """One total over another, across all replications, such as wins per head-table round."""

    name: str
    meaning: str
    top: Reading
    bottom: Reading


@dataclass(frozen=True)
class Chart:
    """A figure of means along an axis. `top` has one column for each `x`.

    With `bottom`, each point is a rate. Without it, `chance` says that `top` is 0 or 1.
    `joined` draws a line in place of separate points.
    """

    name: str
    title: str
    caption: str
    _: KW_ONLY
    x_label: str
    y_label: str
    x: Sequence[str | int]
    top: Reading
    bottom: Reading | None = None
    chance: bool = False
    joined: bool = False


@dataclass(frozen=True)
class Luck:
    """A number whose mean is exactly 0, and which says how lucky a replication was for `metrics`.

    It has the shape of those metrics, and roughly their unit. The sign does not matter.
    """

    name: str
    metrics: tuple[str, ...]


# Reports know these by name, in any game that has them.
WINS, DURATION, ANY_PRIZE = "wins", "duration", "any_prize"

# Every game measures these, where players fumble or their speed is drawn.
FUMBLES = Metric("fumbles", "fumbles", better="less", plural=True)
SPEED = Metric("speed", "speed", better="more", kind="amount")
SPEED_BANDS = 5


def trait_metrics(setup: Setup) -> list[Metric]:
    has = {FUMBLES: setup.fumbles, SPEED: any(player.speed_is_drawn for player in setup.players)}
    return [metric for metric in has if has[metric]]


def speeds_in(setup: Setup, keys: Any, seats: int) -> Numbers:
    """A row for each replication's key. A seat without a player has no speed, so 0."""
    keys, speeds = np.asarray(keys, np.uint64), np.zeros((len(keys), seats))
    for seat, player in enumerate(setup.players):
        choices = player.speeds()
        labels: Any = np.full(len(keys), speed_label(player), np.uint64)
        speeds[:, seat] = choices[speed_number(keys, labels, len(choices))]
    return speeds


def speed_charts(setup: Setup, metrics: Sequence[Metric]) -> list[Chart]:
    """Each headline metric of the players whose speed is drawn, by bands of that speed."""
    seats = [seat for seat, player in enumerate(setup.players) if player.speed_is_drawn]
    if SPEED not in metrics:
        return []
    bands = _bands([setup.players[seat].speeds() for seat in seats])
    starts = np.array([band[0] for band in bands[1:]])
    labels = [" to ".join(dict.fromkeys(f"{end:.3g}" for end in band[[0, -1]])) for band in bands]
    return [
        Chart(
            f"{metric.name}_by_speed",
            f"How speed changes the {metric.meaning}",
            "The players whose speed is drawn, in bands by the speed that they drew.",
            x_label="speed",
            y_label=metric.meaning,
            x=labels,
            top=partial(_sum_by_band, seats, starts, metric.name),
            bottom=partial(_sum_by_band, seats, starts, None),
            joined=True,
        )
        for metric in metrics
        if metric.headline and metric.per == "player" and len(bands) > 1
    ]


def _bands(speeds: Sequence[Numbers]) -> list[Numbers]:
    """The possible speeds, in bands that are about equally likely."""
    pooled = np.concatenate(speeds)
    weights = np.concatenate([np.full(len(own), 1 / len(own) / len(speeds)) for own in speeds])
    distinct, which = np.unique(pooled, return_inverse=True)
    chances = np.bincount(which, weights)
    middles = chances.cumsum() - chances / 2
    cuts = np.searchsorted(middles, np.linspace(0, 1, SPEED_BANDS + 1))
    return [distinct[start:stop] for start, stop in pairwise(cuts) if start < stop]


def _sum_by_band(
    seats: list[int], starts: Numbers, metric: str | None, rows: Columns
) -> NDArray[np.float64]:
    """Sums a metric in each band of speed or, without a metric, counts the players in it."""
    band = np.searchsorted(starts, rows[SPEED.name][:, seats], side="right")
    count, bands = len(band), len(starts) + 1
    cells = band + bands * np.arange(count)[:, None]
    values = rows[metric][:, seats].ravel() if metric else None
    return np.bincount(cells.ravel(), values, count * bands).reshape(count, bands).astype(float)
