"""Paired differences in words: what is known of a change, and what is not."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from dicenight.basics.phrases import listed, with_article
from dicenight.jobs.common.summary import Difference, RankingSummary
from dicenight.report.numbers import Unit, percent
from dicenight.report.words import Words
from dicenight.scenario.conditions import EVERYBODY

Row = TypeVar("Row", bound=Difference)


def row_for(rows: Iterable[Row], metric: str) -> Row:
    return next(row for row in rows if row["metric"] == metric)


def is_clear(row: Difference) -> bool:
    return row["verdict"] in ("higher", "lower")


def ever_differs(rows: Iterable[Difference]) -> bool:
    return any(row["verdict"] != "same" for row in rows)


def matters(row: Difference) -> bool:
    """Clear, and no smaller than the smallest effect of interest. Only these lead an answer."""
    return is_clear(row) and abs(row["mean"]) >= row["smallest_effect"]


def is_small(row: Difference) -> bool:
    """Known to be too small to matter. A difference may be neither this nor one that `matters`."""
    low, high = row["simultaneous_low"], row["simultaneous_high"]
    if is_clear(row) and low is not None and high is not None:
        return max(-low, high) < row["smallest_effect"]
    return row["verdict"] in ("same", "negligible")


def stands_out(words: Words, row: Difference, measures: int) -> bool:
    """Whether a difference matters, even as the largest found among so many `measures`."""
    return matters(row) and (row["p_adjusted"] or 0) * measures <= 1 - words.summary["confidence"]


@dataclass(frozen=True)
class Gist(Generic[Row]):
    """The player and metric that an answer is about, and their differences.

    `largest` is the largest of those that matter. `is_ranked`: the job ranked by just this.
    """

    player: str
    metric: str
    rows: list[Row]
    largest: Row | None
    is_ranked: bool


def gist_of(words: Words, summary: RankingSummary, rows: Iterable[Row]) -> Gist[Row]:
    """The first measure in which a difference matters; failing that, the first.

    The ranked metric comes first, and alone if the scenario names it. Of the other metrics, those
    of named players come before those of the whole replication, and the average player's last.
    """
    subject, ranked = summary["player"], summary["metric"]
    measures: dict[tuple[str | None, str], list[Row]] = {}
    for row in rows:
        if row["metric"] in words.leading:
            measures.setdefault((row["player"], row["metric"]), []).append(row)

    def order(measure: tuple[str | None, str]) -> tuple[float, ...]:
        player, metric = measure
        rank = 0 if metric == ranked else {None: 2, EVERYBODY: 3}.get(player, 1)
        widest = max(abs(row["mean"]) for row in measures[measure])
        return rank, words.leading.index(metric), player != subject, -widest

    worthy = [measure for measure in measures if words.is_worth_telling(*measure)]
    named = [measure for measure in worthy if summary["metric_is_named"] and measure[1] == ranked]
    searched = sorted(named or worthy or measures, key=order)
    found = []
    for player, metric in searched:
        own, is_ranked = measures[player, metric], metric == ranked and player in (subject, None)
        large = [row for row in own if stands_out(words, row, 1 if is_ranked else len(searched))]
        largest = max(large, key=lambda row: abs(row["mean"]), default=None)
        found.append(Gist(player or subject, metric, own, largest, is_ranked))
    no_rows = Gist[Row](subject, ranked, [], None, is_ranked=True)
    return min(found, key=lambda gist: not gist.largest, default=no_rows)


def is_better(words: Words, row: Difference) -> bool:
    return (row["mean"] > 0) == (words.metrics[row["metric"]]["better"] == "more")


def verdict(row: Difference) -> str:
    """The verdict in a few words, for a table's cell."""
    plainer = {"negligible": "too small to matter", "undecided": "cannot tell yet"}
    return plainer.get(row["verdict"], row["verdict"])


def size(words: Words, row: Difference, *, rough: bool = False) -> str:
    """How large it is, whichever its sign."""
    if rough:
        return _unit(words, row).plain(abs(row["mean"]), 2)
    if row["mean"] < 0:
        low, high = (None if end is None else -end for end in (row["high"], row["low"]))
        row = {**row, "mean": -row["mean"], "low": low, "high": high}
    return _unit(words, row).with_margin(row)


def quantity(words: Words, row: Difference, *, rough: bool = False) -> str:
    """Such as "0.4 fewer rounds won", or "a chance of winning that is 2 points lower"."""
    metric, amount = row["metric"], size(words, row, rough=rough)
    if not words.is_quantity(metric):
        way = "higher" if row["mean"] > 0 else "lower"
        told = f"{words.meaning(metric)} that {words.verb(metric, 'are')} {amount} {way}"
        return told if words.is_plural(metric) else with_article(told)
    less = "fewer" if words.is_plural(metric) else "less"
    return f"{amount} {'more' if row['mean'] > 0 else less} {words.meaning(metric)}"


def gets(words: Words, row: Difference) -> str:
    """The verb for its `quantity`."""
    return "gets" if words.is_quantity(row["metric"]) else "has"


def in_brief(words: Words, row: Difference, after: Difference | None = None) -> str:
    """A clause with one number at most, for an answer: "Ann gets 15 more points".

    It does not repeat the subject of the clause that it comes `after`.
    """
    metric = row["metric"]
    if is_small(row):
        much = "" if row["verdict"] == "same" else "about "
        return f"{_measure(words, row)} {words.verb(metric, 'stay')} {much}the same"
    if not is_clear(row):
        return f"there are too few {words.noun}s to tell about {_measure(words, row)}"
    subject, predicate = _clause(words, row, rough=True)
    if after and is_clear(after) and not is_small(after) and _clause(words, after)[0] == subject:
        return predicate
    return f"{subject} {predicate}"


def no_difference(words: Words, gist: Gist[Row], cause: str) -> str:
    """Says that all differences are small. One that never showed may still be possible."""
    measure = words.measure(gist.metric, gist.player)
    if not ever_differs(gist.rows):
        return f"no {cause} made any difference to {measure} in these {words.noun}s"
    return f"no {cause} makes a difference that matters to {measure}"


def in_full(words: Words, lead: str, rows: Sequence[Difference], who: str = "") -> str:
    """Sentences on one player's leading metrics, after a `lead` such as "With this for that".

    `who` replaces the player's name where she gets more or less of something.
    """
    rows = [row for row in rows if words.is_worth_telling(row["player"], row["metric"])]
    # A single replication has a difference, but no verdict.
    moved = [row for row in rows if is_clear(row) or (row["se"] is None and row["mean"])]
    clauses = [
        " ".join(_clause(words, row)) + _in_percent(row) for row in moved if not row["player"]
    ]
    if own := [row for row in moved if row["player"]]:
        amounts = listed([quantity(words, row) + _in_percent(row) for row in own])
        who = who or words.player(own[0]["player"] or "")
        clauses.insert(0, f"{who} {gets(words, own[0])} {amounts}")
    if same := [_measure(words, row) for row in rows if row["verdict"] == "same"]:
        clauses.append(f"no {words.noun} showed a change in {listed(same, 'or')}")
    if small := [row for row in rows if row["verdict"] == "negligible"]:
        limits = [f"{_smallest(words, row)} on {_measure(words, row)}" for row in small]
        clauses.append(f"there is no effect larger than {', or '.join(limits)}")
    sentences = [f"{lead}, {'; '.join(clauses)}."] if clauses else []
    if undecided := [row for row in rows if row["verdict"] == "undecided" and row["se"]]:
        unknown = listed([_measure(words, row) + _needed(words, row) for row in undecided])
        start = "There" if clauses else f"{lead}, there"
        sentences.append(f"{start} are too few {words.noun}s to tell about {unknown}.")
    return " ".join(sentences)


def _clause(words: Words, row: Difference, *, rough: bool = False) -> tuple[str, str]:
    """In two parts, such as "Ann gets" and "15 more points", or "her place" and "rises by 2"."""
    metric, player = row["metric"], row["player"]
    if words.is_quantity(metric):
        subject = f"{words.player(player)} gets" if player else f"a {words.noun} has"
        return subject, quantity(words, row, rough=rough)
    verb = words.verb(metric, "rise" if row["mean"] > 0 else "fall")
    return _measure(words, row), f"{verb} by {size(words, row, rough=rough)}"


def _measure(words: Words, row: Difference) -> str:
    return words.measure(row["metric"], row["player"])


def _unit(words: Words, row: Difference) -> Unit:
    return words.unit(row["metric"], row["baseline_mean"]).of_difference(" percentage points")


def _smallest(words: Words, row: Difference) -> str:
    return _unit(words, row).plain(row["smallest_effect"], 2)


def _in_percent(row: Difference) -> str:
    return "" if row["percent"] is None else f" ({percent(row['percent'])})"


def _needed(words: Words, row: Difference) -> str:
    if not row["needed"]:
        return ""
    return f" ({row['needed']:,} would show an effect of {_smallest(words, row)})"
