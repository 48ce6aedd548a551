"""From a stopwatch file to a timing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from dicenight.basics.errors import InputError, Problem
from dicenight.scenario.document import Place, placed
from dicenight.scenario.sheet import folded
from dicenight.scenario.stopwatch import Hints, Measurement, read_stopwatch
from dicenight.scenario.text_files import InputFile, as_csv, opened
from dicenight.stats.fitting import fit_phase
from dicenight.timing.phases import PHASES


def fit(
    times: object,
    *,
    per_player: bool = False,
    unit: str | None = None,
    totals: bool | None = None,
    phases: str | Sequence[str] | None = None,
) -> dict[str, Any]:
    """Fit a `timing` to stopwatch times: a file, a DataFrame or a list of records.

    Each keyword is like the option of the same name. Returns what `dicenight fit --json` prints.
    """
    if totals not in (None, True, False):
        raise InputError(Problem("expected True, False or None", key="totals"))
    if isinstance(phases, list | tuple):
        phases = ",".join(map(str, phases))
    hints = Hints(str(unit) if unit else None, totals, str(phases) if phases else None)
    with opened(_source(times)) as file:
        return fit_stopwatch(file, per_player=per_player, hints=hints)


def _source(times: object) -> Path | InputFile:
    if isinstance(times, str | PathLike):
        return Path(times)
    records = placed(times, Place("times"))
    if isinstance(records, list) and all(isinstance(record, dict) for record in records):
        return as_csv("times", records)
    raise InputError(Problem("expected a file, a DataFrame or a list of records", key="times"))


def fit_stopwatch(
    file: InputFile, *, per_player: bool = False, hints: Hints | None = None
) -> dict[str, Any]:
    """Fits all times together. A player's speed is the room's mean roll divided by her own."""
    times = read_stopwatch(file, hints)
    by_player = defaultdict(list)
    first_spelling: dict[str, str] = {}
    for time in times:
        if time.player:
            name = first_spelling.setdefault(folded(time.player).rstrip("."), time.player)
            by_player[name].append(time)
    if per_player and not by_player:
        raise file.refusal("names no players, so --per-player cannot be used")
    pooled = _fit(times)
    found: dict[str, Any] = pooled | {"speeds": {}}
    for player, own in by_player.items():
        means = {phase: sum(seconds) / len(seconds) for phase, seconds in _by_phase(own).items()}
        if total := sum(means.values()):
            found["speeds"][player] = sum(pooled["fits"][phase]["mean"] for phase in means) / total
    if per_player:
        found["players"] = {player: _fit(own) for player, own in by_player.items()}
    return found | {"notes": list(file.notes)}


def _by_phase(times: Iterable[Measurement]) -> dict[str, list[float]]:
    seconds: dict[str, list[float]] = {phase: [] for phase in PHASES}
    for time in times:
        seconds[time.phase].append(time.seconds)
    return {phase: own for phase, own in seconds.items() if own}


def _fit(times: Iterable[Measurement]) -> dict[str, Any]:
    fits = {phase: fit_phase(seconds) for phase, seconds in _by_phase(times).items()}
    return {"timing": {phase: each.pop("phase") for phase, each in fits.items()}, "fits": fits}
