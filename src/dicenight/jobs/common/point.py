"""All that is said of one configuration on its own: means, rates, distributions and charts."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from dicenight.jobs.common.summary import ChartData, Means, Point
from dicenight.model.metrics import Chart, Columns, Metric
from dicenight.scenario.configuration import Configuration
from dicenight.stats import estimates
from dicenight.stats.estimates import Estimate
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Frequencies, Moments, Pairs, Tallies

# From the columns of a configuration to series: for some players, with the luck terms.

# A player, a group or everybody by name; or some seats.
Who = str | tuple[int, ...]
# By metric, with the shape [configuration, who]. A metric of the whole replication has one "who".
Observed = dict[str, Series]


def by_seat(column: ArrayLike) -> Values:
    """With the replications along the last axis, as tallies want them."""
    return np.ascontiguousarray(np.atleast_2d(np.transpose(column)), np.float64)


class Parties:
    """Players and groups of one configuration. A group's value is its mean in a replication."""

    def __init__(self, configuration: Configuration, who: Iterable[Who]) -> None:
        seats = [configuration.members[each] if isinstance(each, str) else each for each in who]
        self.seats = seats
        self._first_seats = np.array([own[0] for own in seats])
        self._groups = [(row, list(own)) for row, own in enumerate(seats) if len(own) > 1]

    def values(self, column: ArrayLike) -> Values:
        seats = by_seat(column)
        if np.ndim(column) == 1:
            return seats
        rows: Values = seats[self._first_seats]
        for row, members in self._groups:
            rows[row] = seats[members].mean(axis=0)
        return rows

    def series(self, columns: Columns, metric: str, terms: Sequence[str]) -> Series:
        """A term that the configuration had to drop counts as 0."""
        values = self.values(columns[metric])
        luck = [self.values(columns[name]) if name in columns else 0 * values for name in terms]
        return Series.of(values, luck)


def luck_terms(configurations: Iterable[Configuration]) -> dict[str, list[str]]:
    """By metric, the terms that any of them records."""
    terms: dict[str, dict[str, None]] = {}
    for configuration in configurations:
        for term in configuration.game.luck_for(configuration.setup):
            for metric in term.metrics:
                terms.setdefault(metric, {})[term.name] = None
    return {metric: list(names) for metric, names in terms.items()}


class SeriesReader:
    """Reads the same metrics of the same players from several configurations."""

    def __init__(
        self, configurations: Sequence[Configuration], metrics: Sequence[Metric], who: Sequence[Who]
    ) -> None:
        self.configurations = configurations
        terms = luck_terms(configurations)
        self._terms = {metric.name: terms.get(metric.name, []) for metric in metrics}
        self._rows = {metric.name: len(who) if metric.per == "player" else 1 for metric in metrics}
        self._parties = [Parties(configuration, who) for configuration in configurations]

    def __repr__(self) -> str:
        """All that it reads, whichever the configurations."""
        return f"SeriesReader({self._terms}, {[party.seats for party in self._parties]})"

    @property
    def columns(self) -> set[str]:
        return {name for metric, terms in self._terms.items() for name in (metric, *terms)}

    @property
    def values_each(self) -> int:
        """How many numbers it holds for a replication."""
        rows = sum(self._rows[metric] * (1 + len(terms)) for metric, terms in self._terms.items())
        return len(self.configurations) * rows

    def blank(self, count: int) -> Observed:
        size = len(self.configurations)
        return {
            metric: Series(np.empty((size, self._rows[metric], 1 + len(terms), count)))
            for metric, terms in self._terms.items()
        }

    def fill(self, observed: Observed, at: int, columns: Columns, start: int = 0) -> None:
        """With what the configuration `at` gave, from the replication `start` of `observed` on."""
        for metric, terms in self._terms.items():
            channels = self._parties[at].series(columns, metric, terms).channels
            observed[metric].channels[at, ..., start : start + channels.shape[-1]] = channels


# All that is said of one configuration on its own: means, rates, distributions and charts.


class PointTally:
    """Distributions are kept for the whole replication, and for each of `subjects`.

    `key` tells its tallies from those of other configurations.
    """

    def __init__(self, key: int, configuration: Configuration, subjects: Sequence[str]) -> None:
        self._key, self._configuration = key, configuration
        self._metrics = [metric for metric in configuration.metrics if not metric.raw]
        self._terms = luck_terms([configuration])
        self._members = Parties(configuration, configuration.members)
        self._rates = configuration.game.rates(configuration.setup)
        self._charts = configuration.game.charts_for(configuration.setup)
        self._spreads = [
            (metric, subject)
            for metric in self._metrics
            for subject in (subjects if metric.per == "player" else [None])
            if metric.distribution
        ]

    def tally(self, columns: Columns) -> Tallies:
        found, key, members = Tallies(), self._key, self._members
        for metric in self._metrics:
            series = members.series(columns, metric.name, self._terms.get(metric.name, ()))
            found.moments[key, "mean", metric.name] = Moments.of(series)
        for rate in self._rates:
            parts = np.broadcast_arrays(rate.top(columns), rate.bottom(columns))
            top, bottom = (Series.of(members.values(part)) for part in parts)
            found.pairs[key, "rate", rate.name] = Pairs.of(top, bottom)
        for chart in self._charts:
            top = Series.of(by_seat(chart.top(columns)))
            if chart.bottom:
                bottom = Series.of(by_seat(chart.bottom(columns)))
                found.pairs[key, "chart", chart.name] = Pairs.of(top, bottom)
            else:
                found.moments[key, "chart", chart.name] = Moments.of(top)
        for metric, subject in self._spreads:
            column = columns[metric.name]
            values = column[:, self._configuration.members[subject]] if subject else column
            found.frequencies[key, metric.name, subject] = Frequencies.of(values)
        return found

    def describe(self, tallies: Tallies, confidence: float) -> Point:
        key, configuration = self._key, self._configuration
        means = {
            metric.name: (estimates.chances if metric.kind == "chance" else estimates.means)(
                tallies.moments[key, "mean", metric.name], confidence
            )
            for metric in self._metrics
        }
        rates = {
            rate.name: estimates.rates(tallies.pairs[key, "rate", rate.name], confidence)
            for rate in self._rates
        }
        return {
            **self._by_name(means),
            "ghosts": list(configuration.seats[len(configuration.setup.players) :]),
            "rates": self._by_name(rates),
            "distributions": [
                {
                    "player": subject,
                    "metric": metric.name,
                    **estimates.spread(
                        tallies.frequencies[key, metric.name, subject], metric.whole
                    ),
                }
                for metric, subject in self._spreads
            ],
            "charts": {
                chart.name: self._chart(chart, tallies, confidence) for chart in self._charts
            },
        }

    def _by_name(self, found: dict[str, list[Estimate]]) -> Means:
        members = [
            (member, {name: rows[row] for name, rows in found.items() if len(rows) > 1})
            for row, member in enumerate(self._configuration.members)
        ]
        seats = len(self._configuration.seats)
        return {
            "overall": {name: rows[0] for name, rows in found.items() if len(rows) == 1},
            "players": dict(members[:seats]),
            "groups": dict(members[seats:]),
        }

    def _chart(self, chart: Chart, tallies: Tallies, confidence: float) -> ChartData:
        key = self._key, "chart", chart.name
        if chart.bottom:
            heights = estimates.rates(tallies.pairs[key], confidence)
        else:
            estimate = estimates.chances if chart.chance else estimates.means
            heights = estimate(tallies.moments[key], confidence)
        return {
            "title": chart.title,
            "caption": chart.caption,
            "x_label": chart.x_label,
            "y_label": chart.y_label,
            "joined": chart.joined,
            "x": list(chart.x),
            "y": heights,
        }
