"""The one way to word a number, a player, and a path with its value, for one summary."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import TypeGuard

from dicenight.basics.phrases import capitalised, counted, listed, quoted
from dicenight.jobs.common.header import key_of, opened, path_words
from dicenight.jobs.common.job import job_class
from dicenight.jobs.common.summary import Difference, Means, PathWords, Point, Summary, estimate_in
from dicenight.model.metrics import WINS
from dicenight.report.numbers import CHANCE, UNDEFINED, Interval, Unit, exact_span
from dicenight.scenario.conditions import EVERYBODY
from dicenight.stats.estimates import Estimate

_DIGITS = 4
_MOST_ITEMS = 8
_METRICS_WITHOUT_HEADLINES = 4


def is_number(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _worded(value: object) -> str:
    """A value of a scenario, with no YAML in it."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, float):
        return Unit().plain(value, _DIGITS)
    if isinstance(value, Mapping):
        return ", ".join(_entry(key, own) for key, own in value.items()) or "the default"
    if isinstance(value, list | tuple):
        between = "; " if any(isinstance(item, Mapping) for item in value) else ", "
        more = [f"and {len(value) - _MOST_ITEMS} more"] if value[_MOST_ITEMS:] else []
        return between.join([*map(_worded, value[:_MOST_ITEMS]), *more]) or "none"
    return "none" if value is None else str(value).replace("_", " ")


def _entry(key: str, value: object) -> str:
    name = key.replace("_", " ")
    if key in ("name", "dist"):
        return _worded(value)
    if isinstance(value, Mapping):
        return f"{name} ({_worded(value)})"
    return name if key_of(value) == "yes" else f"{name} {_worded(value)}"


class Words:
    def __init__(self, summary: Summary) -> None:
        self.summary = summary
        self.noun = summary["noun"]
        self.metrics = summary["metrics"]
        self.subject = summary["subjects"][0]
        self.confidence = f"{100 * summary['confidence']:g}%"
        self.points: list[Point] = [point for _, point in job_class(summary["job"]).points(summary)]
        self.groups = set(self.points[0]["groups"] if self.points else ())

    def count(self, replications: int) -> str:
        """Such as "10,000 nights"."""
        return counted(replications, self.noun)

    @cached_property
    def leading(self) -> list[str]:
        """The metrics that every answer shows, among those that all points have."""
        common = [
            name
            for name in self.metrics
            if all(estimate_in(point, EVERYBODY, name) for point in self.points)
        ]
        marked = [name for name in common if self.metrics[name]["headline"]]
        chosen = [*(marked or common[:_METRICS_WITHOUT_HEADLINES]), self.summary.get("metric")]
        return [name for name in common if name in chosen]

    def per_player(self, metrics: Iterable[str]) -> list[str]:
        return [name for name in metrics if self.metrics[name]["per"] == "player"]

    def meaning(self, metric: str) -> str:
        return self.metrics[metric]["meaning"]

    def is_plural(self, metric: str) -> bool:
        """True for "rounds won", and false for "prize money" and "finishing place"."""
        return self.metrics[metric]["plural"]

    def is_quantity(self, metric: str) -> bool:
        """Can one get more or less of it?"""
        info = self.metrics[metric]
        return info["true_zero"] and (info["plural"] or info["money"])

    def is_worth_telling(self, player: str | None, metric: str) -> bool:
        """True of a leading metric, except the average player's wins in a zero-sum game.

        That shows in their total, which varies far less than independent players' would.
        """
        if (player, metric) != (EVERYBODY, WINS) or metric not in self.leading or not self.points:
            return metric in self.leading
        point = self.points[0]
        players = [own for name, own in point["players"].items() if name not in point["ghosts"]]
        total = len(players) ** 2 * _variance(point["groups"][EVERYBODY][WINS])
        return total > sum(_variance(own[WINS]) for own in players) / 2

    def verb(self, metric: str, plural: str) -> str:
        """The verb in the number that the metric's meaning has."""
        return plural if self.is_plural(metric) else {"are": "is"}.get(plural, f"{plural}s")

    def measure(self, metric: str, player: str | None) -> str:
        """Such as "Ann's rounds won", or "the length of the night"."""
        meaning = self.meaning(metric)
        if player and self.per_player([metric]):
            return f"{self.whose(player)} {meaning}"
        bare = self.is_plural(metric) and " " not in meaning
        return f"the {meaning} in a {self.noun}" if bare else f"the {meaning}"

    def title(self, metric: str, player: str | None) -> str:
        return self.sentence(self.measure(metric, player).removeprefix("the "), end="")

    def sentence(self, text: str, end: str = ".") -> str:
        """Adds a capital and a full stop. A name that has no capital is left as it is."""
        names = self.points[0]["players"] if self.points else ()
        keeps_case = text.partition(" ")[0].removesuffix("'s") in names
        return (text if keeps_case else capitalised(text)) + end

    def unit(self, metric: str, typical: float | None = None) -> Unit:
        """One for the whole summary. `typical` chooses it if the summary has no points."""
        if self.metrics[metric]["money"]:
            return self._money
        estimate = estimate_in(self.points[0], EVERYBODY, metric) if self.points else None
        return Unit.of(self.metrics[metric]["kind"], estimate["mean"] if estimate else typical)

    @property
    def _money(self) -> Unit:
        return Unit(currency=self.summary["currency"])

    def money(self, amount: float) -> str:
        return self._money.plain(amount)

    def number(self, metric: str, estimate: Interval) -> str:
        """Such as "467.7 ± 0.5"."""
        return self.unit(metric, estimate["mean"]).with_margin(estimate)

    def mean(self, point: Means, player: str | None, metric: str) -> str:
        """Empty if the point lacks the metric."""
        estimate = estimate_in(point, player, metric)
        return self.number(metric, estimate) if estimate else ""

    def rough_mean(self, point: Means, player: str | None, metric: str, digits: int = 3) -> str:
        """One short number, for an answer."""
        estimate = estimate_in(point, player, metric)
        return self.unit(metric).rough(estimate, digits) if estimate else UNDEFINED

    def difference(self, row: Difference) -> str:
        """For a table's cell, such as "+1.55 ± 0.01". `changes` words one for a sentence."""
        unit = self.unit(row["metric"], row["baseline_mean"])
        return unit.of_difference().with_margin(row, signed=True)

    def player(self, name: str) -> str:
        """A player or group as the subject of a sentence, in the singular."""
        if name == EVERYBODY:
            return "the average player"
        if name not in self.groups:
            return name
        return f"the average {name}" if _names_one(name) else f"the average player in {name}"

    def whose(self, name: str) -> str:
        if name == EVERYBODY or name not in self.groups or _names_one(name):
            owner = self.player(name)
        else:
            owner = f"the {name}" if name.endswith("s") else f"the {name} group"
        return f"{owner}'" if owner.endswith("s") else f"{owner}'s"

    def about(self, path: str) -> PathWords:
        return self.summary["paths"].get(path) or path_words(path)

    def path(self, path: str) -> str:
        """Such as "Ann's speed", or "the bell rule"."""
        about = self.about(path)
        if (player := about["player"]) is None:
            return about["name"]
        if path.endswith(".count"):
            return f"the size of the group {quoted(player)}"
        owner = "everybody's" if player == EVERYBODY else self.whose(player)
        return f"{owner.replace('the average ', 'each ', 1)} {about['name']}"

    def axis(self, *paths: str) -> str:
        """A label for an axis of a figure, or for a column."""
        return ", ".join(self.path(path).removeprefix("the ") for path in paths)

    def value(self, path: str, value: object) -> str:
        """A short label, for a tick or a cell."""
        about = self.about(path)
        if isinstance(value, Mapping) and key_of(value) in about["meanings"]:
            return about["meanings"][key_of(value)]
        if not is_number(value) or not about["unit"]:
            return _worded(value)
        if about["unit"] == "seconds":
            return exact_span(value)
        return (self._money if about["unit"] == "money" else CHANCE).plain(value, _DIGITS)

    def value_in_text(self, path: str, value: object) -> str:
        """Words are quoted, so that they stand apart from the sentence."""
        label = self.value(path, value)
        return label if is_number(value) else quoted(label)

    def settings(self, chosen: Mapping[str, object]) -> str:
        """To follow "with", such as "Ann's speed at 2 and the bell rule “stop”"."""
        return listed([self._setting(path, value) for path, value in opened(chosen).items()])

    def _setting(self, path: str, value: object) -> str:
        if path == "players" and is_number(value):
            return f"{value} players"
        name = self.path(path)
        if state := {"yes": "on", "no": "off"}.get(key_of(value)):
            return f"{name} switched {state}"
        link = " at" if is_number(value) and not name.endswith(" at") else ""
        return f"{name}{link} {self.value_in_text(path, value)}"

    def strategy(self, name: str) -> str:
        """A strategy's name in words. What it does is among the report's `meanings`."""
        return name.replace("_", " ")


def _variance(estimate: Estimate) -> float:
    """The variance of the estimated mean, with the luck left in."""
    return (estimate["se"] or 0) ** 2 * estimate.get("luck_reduction", 1)


def _names_one(group: str) -> bool:
    """Whether a group's name also names one member: true of Guest, false of Seniors."""
    return group.istitle() and " " not in group and not group.endswith("s")
