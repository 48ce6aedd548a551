"""Gives a stored summary the keys that were added since it was written, so that no report asks."""

from collections.abc import Callable
from typing import Any

from dicenight.model.metrics import WINS, sounds_plural

Json = dict[str, Any]


def upgraded(summary: Json) -> Json:
    """The summary with defaults for the keys that it lacks. Every stored value stays as it is."""
    own = _BY_JOB.get(summary["job"], lambda _: {})(summary)
    metrics = {name: _metric(info) | info for name, info in summary["metrics"].items()}
    return _header() | own | summary | {"metrics": metrics}


def labels_in_format_1(summary: Json) -> list[Json]:
    """What tells the stored configurations apart. Later formats have it in the record."""
    points = [{"point": at, **own["values"]} for at, own in enumerate(summary.get("points", ()))]
    return points or [{"variant": name} for name in summary.get("variants", ())] or [{}]


def _header() -> Json:
    return {
        "remove_luck": False,
        "luck_metrics": [],
        "own_metrics": [],
        "paths": {},
        "strategies": {},
        "unnamed_strategies": {},
        "assumptions": ["The dice are fair.", "Nobody tires, fumbles or miscounts."],
        "currency": "",
    }


def _metric(info: Json) -> Json:
    plural = sounds_plural(info["meaning"], info["kind"])
    return {"true_zero": True, "money": False, "explanation": "", "plural": plural}


def _run(summary: Json) -> Json:
    paces = summary["pace_labels"]
    alike = [
        {"names": [group], "players": players, "means": {}, "rates": {}, "gains": []}
        for group, players in summary["members"].items()
        if len({paces[player] for player in players}) == 1 < len(players)
    ]
    return {"alike": alike, "seats_matter": False, "prizes": [], "smallest_effects": {}}


def _sweep(summary: Json) -> Json:
    return {
        "player": summary["subjects"][0],
        "metric": WINS if WINS in summary["metrics"] else next(iter(summary["metrics"])),
        "metric_is_named": False,
        "best": [],
        "peaks": [],
        "interactions": [],
    }


def _compare(summary: Json) -> Json:
    named = summary["metric"] != WINS
    return {"metric_is_named": named, "other_differences": [], "between": [], "gaps": []}


def _equilibrium(summary: Json) -> Json:
    return {"reached": summary["stable"][0] if len(summary["stable"]) == 1 else None, "check": None}


_BY_JOB: dict[str, Callable[[Json], Json]] = {
    "equilibrium": _equilibrium,
    "sensitivity": lambda _: {"curves": {}, "extremes": [], "refusal": ""},
    "run": _run,
    "sweep": _sweep,
    "compare": _compare,
    "optimise": lambda summary: {"changed": list(summary["best"]["values"]), "written": {}},
    "plan": lambda _: {"tables": None},
}
