"""The JSON that all jobs share. Each job's own summary extends `Summary`."""

from typing import Literal, NotRequired, TypedDict

from dicenight.stats.differences import Judged
from dicenight.stats.estimates import Estimate, Spread

# What tells a point from the others of its job, as columns of a tidy table. Values are JSON.
Labels = dict[str, object]
ByMetric = dict[str, Estimate]
PathUnit = Literal["", "seconds", "share", "money"]


class Difference(Judged):
    """`player` is None for a metric of the whole replication."""

    player: str | None
    metric: str


class MetricSpread(Spread):
    player: str | None
    metric: str


class ChartData(TypedDict):
    title: str
    caption: str
    x_label: str
    y_label: str
    joined: bool
    x: list[str | int]
    y: list[Estimate]


class Means(TypedDict):
    overall: ByMetric
    players: dict[str, ByMetric]
    groups: dict[str, ByMetric]


class Point(Means):
    """All that is said of one configuration on its own."""

    ghosts: list[str]
    rates: Means
    distributions: list[MetricSpread]
    charts: dict[str, ChartData]


class MetricInfo(TypedDict):
    meaning: str
    better: Literal["more", "less"]
    per: Literal["player", "replication"]
    kind: Literal["count", "chance", "seconds", "amount"]
    headline: bool
    sentence: str
    true_zero: bool
    money: bool
    plural: bool
    explanation: str


class PathWords(TypedDict):
    """`name` follows the name of the `player`, if the path has one: Ann's "speed".

    `meanings` says what values do, by their `header.key_of`.
    """

    name: str
    player: str | None
    unit: PathUnit
    description: str
    meanings: dict[str, str]


class PrecisionOutcome(TypedDict):
    metric: str
    half_width: float | str
    player: NotRequired[str]
    variant: NotRequired[str]
    budget: int
    reached: bool


class Summary(TypedDict):
    """What a reader needs besides the numbers, so that a report needs neither game nor scenario."""

    format: int
    job: str
    title: str
    game: str
    noun: str
    seed: int
    confidence: float
    subjects: list[str]
    metrics: dict[str, MetricInfo]
    # The names under the scenario's key `metrics`.
    own_metrics: list[str]
    rate_meanings: dict[str, str]
    remarks: list[str]
    assumed_timing: bool
    replications: int
    engine: str
    precision: NotRequired[PrecisionOutcome]
    remove_luck: bool
    # The metrics that have luck terms, whether or not they were used.
    luck_metrics: list[str]
    # How many times luck removal cut a typical mean's variance, where there are no points.
    luck_reduction: NotRequired[float]
    # Words for each path that the job varies, and for what each strategy in it does.
    paths: dict[str, PathWords]
    strategies: dict[str, str]
    unnamed_strategies: dict[str, str]
    assumptions: list[str]
    currency: str
    # Given where all points have the same.
    pot: NotRequired[float]


class RankingSummary(Summary):
    """The summary of a job that ranks by one player's metric, named by the scenario or not."""

    player: str
    metric: str
    metric_is_named: bool


def estimate_in(point: Means, player: str | None, metric: str) -> Estimate | None:
    """The player counts only if the metric is one of players."""
    own = point["players"].get(player or "") or point["groups"].get(player or "") or {}
    return own.get(metric) or point["overall"].get(metric)


def mean_in(point: Means, player: str | None, metric: str) -> float:
    """The mean, or 0 where there is no estimate. It serves for ranking and drawing."""
    estimate = estimate_in(point, player, metric)
    return (estimate and estimate["mean"]) or 0
