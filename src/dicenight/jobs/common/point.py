"""From the columns of a configuration to series of chosen players, and to the point's estimates."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dicenight.jobs.common.summary import ByMetric, ChartData, Means, Point
from dicenight.model.metrics import Chart, Columns, Metric
from dicenight.scenario.configuration import Configuration
from dicenight.stats import estimates
from dicenight.stats.estimates import Estimate
from dicenight.stats.series import Series, Values
from dicenight.stats.tallies import Frequencies, Moments, Pairs

Seats = tuple[int, ...]
# A player, a group or everybody by name; or some seats.
Who = str | Seats
# By metric, with the shape [configuration, who]. A metric of the whole replication has one "who".
Observed = dict[str, Series]


def _by_seat(column: ArrayLike) -> Values:
    """A column with the replications along the last axis, as tallies want them."""
    return np.ascontiguousarray(np.atleast_2d(np.transpose(column)), np.float64)


class _Parties:
    """Players and groups of one configuration. A group's value is its mean in a replication."""

    def __init__(self, configuration: Configuration, who: Iterable[Who]) -> None:
        seats = [configuration.members[each] if isinstance(each, str) else each for each in who]
        self.seats = seats
        self._first_seats = np.array([own[0] for own in seats])
        self._groups = [(row, list(own)) for row, own in enumerate(seats) if len(own) > 1]

    def values(self, column: ArrayLike) -> Values:
        seats = _by_seat(column)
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


def _luck_terms(configurations: Iterable[Configuration]) -> dict[str, list[str]]:
    """The names of the luck terms that any of the configurations records, by metric."""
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
        terms = _luck_terms(configurations)
        self._terms = {metric.name: terms.get(metric.name, []) for metric in metrics}
        self._rows = {metric.name: len(who) if metric.per == "player" else 1 for metric in metrics}
        self._parties = [_Parties(configuration, who) for configuration in configurations]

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
        """Writes the columns of configuration `at` into `observed`, from replication `start`."""
        for metric, terms in self._terms.items():
            channels = self._parties[at].series(columns, metric, terms).channels
            observed[metric].channels[at, ..., start : start + channels.shape[-1]] = channels


class PointTally(NamedTuple):
    """Means, rates and charts go by name. A chart of rates has pairs."""

    means: dict[str, Moments]
    rates: dict[str, Pairs]
    charts: dict[str, Moments | Pairs]
    spreads: list[Frequencies]


class PartyMeans(NamedTuple):
    means: ByMetric
    rates: ByMetric


class PointReader:
    """Tallies and describes one configuration: every player and group, and the `parties` too.

    Distributions are kept for the whole replication, and for each of `subjects`.
    """

    def __init__(
        self, configuration: Configuration, subjects: Sequence[str], parties: Sequence[Seats] = ()
    ) -> None:
        self._configuration, self._parties = configuration, parties
        self._metrics = [metric for metric in configuration.metrics if not metric.raw]
        self._terms = _luck_terms([configuration])
        self._rows = _Parties(configuration, [*configuration.members, *parties])
        self._rates = configuration.game.rates(configuration.setup)
        self._charts = configuration.game.charts_for(configuration.setup)
        self._spreads = [
            (metric, subject)
            for metric in self._metrics
            for subject in (subjects if metric.per == "player" else [None])
            if metric.distribution
        ]

    def tally(self, columns: Columns) -> PointTally:
        found, rows = PointTally({}, {}, {}, []), self._rows
        for metric in self._metrics:
            series = rows.series(columns, metric.name, self._terms.get(metric.name, ()))
            found.means[metric.name] = Moments.of(series)
        for rate in self._rates:
            parts = np.broadcast_arrays(rate.top(columns), rate.bottom(columns))
            found.rates[rate.name] = Pairs.of(*(Series.of(rows.values(part)) for part in parts))
        for chart in self._charts:
            top = Series.of(_by_seat(chart.top(columns)))
            bottom = chart.bottom and Series.of(_by_seat(chart.bottom(columns)))
            found.charts[chart.name] = Pairs.of(top, bottom) if bottom else Moments.of(top)
        for metric, subject in self._spreads:
            column = columns[metric.name]
            values = column[:, self._configuration.members[subject]] if subject else column
            found.spreads.append(Frequencies.of(values))
        return found

    def describe(
        self, tally: PointTally, confidence: float
    ) -> tuple[Point, dict[Seats, PartyMeans]]:
        configuration = self._configuration
        means = {
            metric.name: _estimates(tally.means[metric.name], metric.kind, confidence)
            for metric in self._metrics
        }
        rates = {name: estimates.rates(pairs, confidence) for name, pairs in tally.rates.items()}
        point: Point = {
            **self._by_name(means),
            "ghosts": list(configuration.seats[len(configuration.setup.players) :]),
            "rates": self._by_name(rates),
            "distributions": [
                {"player": subject, "metric": metric.name, **estimates.spread(own, metric.whole)}
                for (metric, subject), own in zip(self._spreads, tally.spreads, strict=True)
            ],
            "charts": {
                chart.name: _chart(chart, tally.charts[chart.name], confidence)
                for chart in self._charts
            },
        }
        parties = enumerate(self._parties, start=len(configuration.members))
        return point, {own: PartyMeans(_row(means, at), _row(rates, at)) for at, own in parties}

    def _by_name(self, found: dict[str, list[Estimate]]) -> Means:
        members = [(name, _row(found, at)) for at, name in enumerate(self._configuration.members)]
        seats = len(self._configuration.seats)
        return {
            "overall": {name: rows[0] for name, rows in found.items() if len(rows) == 1},
            "players": dict(members[:seats]),
            "groups": dict(members[seats:]),
        }


def _row(found: dict[str, list[Estimate]], at: int) -> ByMetric:
    """A metric of the whole replication has a single row, which is nobody's."""
    return {name: rows[at] for name, rows in found.items() if len(rows) > 1}


def _estimates(tally: Moments | Pairs, kind: str, confidence: float) -> list[Estimate]:
    if isinstance(tally, Pairs):
        return estimates.rates(tally, confidence)
    by_kind = {"chance": estimates.chances, "count": estimates.counts}
    return by_kind.get(kind, estimates.means)(tally, confidence)


def _chart(chart: Chart, tally: Moments | Pairs, confidence: float) -> ChartData:
    return {
        "title": chart.title,
        "caption": chart.caption,
        "x_label": chart.x_label,
        "y_label": chart.y_label,
        "joined": chart.joined,
        "x": list(chart.x),
        "y": _estimates(tally, "chance" if chart.chance else "amount", confidence),
    }
