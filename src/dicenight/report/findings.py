"""The answer in plain sentences, computed from a summary."""

from collections.abc import Iterator, Sequence

from dicenight.analysis.estimates import Estimate
from dicenight.report.numbers import capitalised, counted, listed, percent, time_span
from dicenight.report.view import View, axis_label, level_label, other_levels
from dicenight.scenario.keys import EVERYBODY

_MOST_TOLD = 8
# Standard errors between the highest and the lowest player that chance alone hardly ever gives.
_CLEAR_GAP = 5


def findings(view: View) -> list[str]:
    tell = {"run": _run, "sweep": _sweep, "compare": _comparison}[view.job]
    return [*filter(None, tell(view)), *view.summary["remarks"], *_precision(view)]


def caveats(view: View) -> list[str]:
    several = view.summary["replications"] > 1
    found = [
        f"Each ± gives a {view.confidence} confidence interval."
        if several
        else f"A single {view.noun} gives no interval, and says little of what to expect."
    ]
    if view.summary["assumed_timing"]:
        found.append("The default durations of a roll are assumptions, not measurements.")
    return found


def _run(view: View) -> Iterator[str]:
    gains = view.gains()
    ordinary = view.summary["ordinary"]
    others = ordinary[0] if len(ordinary) == 1 else "an ordinary player"
    if len(ordinary) > 1 and view.pace_of(ordinary[0]):
        others = f"a player with {view.pace_of(ordinary[0])}"
    for player, rows in list(gains.items())[:_MOST_TOLD]:
        pace = view.pace_of(player)
        who = view.who(player) + (f" ({pace})" if pace else "")
        yield _change(view, f"Compared with {others}", who, rows)
    if len(gains) > _MOST_TOLD:
        yield f"The gains of {len(gains) - _MOST_TOLD} more players are in gains.csv."
    if not gains:
        yield from _averages(view)
    for spread in view.summary["distributions"]:
        if spread["metric"] == "duration" and view.summary["replications"] >= 10:
            median, most = (time_span(spread["percentiles"][key]) for key in ("50", "90"))
            yield f"9 {view.noun}s in 10 end within {most}, and half within {median}."


def _averages(view: View) -> Iterator[str]:
    point = view.points[0]
    players = {name: it for name, it in point["players"].items() if name not in point["ghosts"]}
    typical = []
    for metric in view.per_player(view.leading):
        ranked = sorted(players, key=lambda name: players[name][metric]["mean"])
        low, high = (players[name][metric] for name in (ranked[0], ranked[-1]))
        error = None if low["se"] is None else (low["se"] ** 2 + high["se"] ** 2) ** 0.5
        if error and high["mean"] - low["mean"] > _CLEAR_GAP * error:
            ends = [f"{view.shown(point, it, metric)} for {it}" for it in (ranked[0], ranked[-1])]
            yield f"Players differ in {view.meaning(metric)}: from {ends[0]} to {ends[1]}."
        else:
            typical.append(f"{view.shown(point, EVERYBODY, metric)} {view.meaning(metric)}")
    if typical:
        yield f"In a {view.noun}, the average player has {listed(typical)}."


def _sweep(view: View) -> Iterator[str]:
    axes = [axis for axis in view.summary["axes"] if other_levels(axis)]
    for axis in axes:
        levels = other_levels(axis)
        if axis["numeric"]:
            levels = sorted(levels, key=lambda level: axis["levels"][level][0])
            levels = list(dict.fromkeys([levels[-1], levels[0]]))
        for level in levels[:_MOST_TOLD]:
            values = [level_label(axis, it) for it in (level, axis["reference"])]
            lead = f"With {axis_label(axis)} at {values[0]} in place of {values[1]}"
            yield _change(view, lead, view.who(axis["player"]), view.effects(axis, level))
    if len(axes) > 1:
        yield "The effect of each axis is averaged over the levels of the others."
    if not axes:
        yield from _averages(view)


def _comparison(view: View) -> Iterator[str]:
    summary, who = view.summary, view.who(view.subject)
    metric, best = summary["metric"], summary["best"]
    aim = view.meaning(metric)
    aim = f"{who}'s {aim}" if view.per_player([metric]) else f"the {aim}"
    if len(best) == 1:
        value = view.shown(summary["variants"][best[0]], view.subject, metric)
        winner = f"{_quoted(best[0])} ({value})"
        yield f"For {aim}, the best is {winner}, with {view.confidence} confidence."
    else:
        yield (
            f"For {aim}, {listed([*map(_quoted, best)])} cannot be told from the best; "
            f"it is one of them with {view.confidence} confidence."
        )
    rivals = list(summary["variants"])[1:]
    told = sorted(rivals, key=lambda name: name not in best)[:_MOST_TOLD]
    for name in told:
        lead = f"With {_quoted(name)} in place of {_quoted(summary['baseline'])}"
        yield _change(view, lead, who, view.differences(name))


def _quoted(name: str) -> str:
    return f'"{name}"'


def _change(view: View, lead: str, who: str, rows: Sequence[Estimate]) -> str:
    """One sentence for what is known of a change, and one for what is not."""
    rows = [row for row in rows if row["metric"] in view.leading]
    undecided = [row for row in rows if row["verdict"] == "undecided" and row["se"] is not None]
    known = [row for row in rows if row not in undecided]
    gets = [row for row in known if row["player"] and _is_quantity(view, row)]
    clauses = [f"{who} gets {listed([_quantity(view, row) for row in gets])}"] if gets else []
    for row in known:
        if row not in gets:
            owner = f"for {who}, the" if row["player"] and not clauses else "the"
            clauses.append(f"{owner} {_level(view, row)}")
    sentences = [f"{lead}, {'; '.join(clauses)}."] if clauses else []
    if undecided:
        unknown = listed([_undecided(view, row) for row in undecided])
        where = "There are" if clauses else f"{lead}, for {who} there are"
        sentences.append(f"{where} too few {view.noun}s to tell about {unknown}.")
    return " ".join(sentences)


def _is_quantity(view: View, row: Estimate) -> bool:
    return view.metrics[row["metric"]]["kind"] in ("count", "amount")


def _quantity(view: View, row: Estimate) -> str:
    meaning = view.meaning(row["metric"])
    if row["verdict"] == "negligible":
        return f"no effect larger than {_smallest(view, row)} on {meaning}"
    if row["mean"] == 0:
        return f"the same {meaning}"
    less = "fewer" if view.metrics[row["metric"]]["kind"] == "count" else "less"
    direction = "more" if row["mean"] > 0 else less
    return f"{_size(view, row)} {direction} {meaning}{_in_percent(row)}"


def _level(view: View, row: Estimate) -> str:
    meaning = view.meaning(row["metric"])
    if row["verdict"] == "negligible":
        return f"{meaning} shows no effect larger than {_smallest(view, row)}"
    if row["mean"] == 0:
        return f"{meaning} stays the same"
    direction = "rises" if row["mean"] > 0 else "falls"
    return f"{meaning} {direction} by {_size(view, row)}{_in_percent(row)}"


def _size(view: View, row: Estimate) -> str:
    if row["mean"] < 0:
        low, high = (None if row[key] is None else -row[key] for key in ("high", "low"))
        row = {"mean": -row["mean"], "low": low, "high": high} | {"metric": row["metric"]}
    return _as_difference(view.unit(row["metric"]).with_margin(row))


def _smallest(view: View, row: Estimate) -> str:
    return _as_difference(view.unit(row["metric"]).plain(row["smallest_effect"], 2))


def _as_difference(text: str) -> str:
    return text.replace("%", " percentage points")


def _in_percent(row: Estimate) -> str:
    return "" if row["percent"] is None else f" ({percent(row['percent'])})"


def _undecided(view: View, row: Estimate) -> str:
    meaning = view.meaning(row["metric"])
    if not row["needed"]:
        return meaning
    return f"{meaning} (to see an effect of {_smallest(view, row)}, play {row['needed']:,})"


def _precision(view: View) -> Iterator[str]:
    if precision := view.summary.get("precision"):
        target = f"± {precision['half_width']} in {view.meaning(precision['metric'])}"
        count = counted(view.summary["replications"], view.noun)
        yield capitalised(
            f"the precision of {target} was reached after {count}."
            if precision["reached"]
            else f"the budget of {count} ran out before the precision of {target} was reached."
        )
