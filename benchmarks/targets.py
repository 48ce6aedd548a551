"""What `make bench` holds its measurements to, and how it prints them."""

from collections.abc import Mapping, Sequence
from statistics import median
from typing import NamedTuple


class Target(NamedTuple):
    """`top` over `bottom`, if there is one."""

    label: str
    top: str
    bottom: str | None = None
    must: float | None = None
    aim: float | None = None


# The scenario on which each game is timed.
GAMES = {
    "Bunco": "fast-roller",
    "Thunderstorm": "thunderstorm",
    "Pig": "pig",
    "Pencil": "pencil",
    "Farkle": "farkle",
    "Left-Center-Right": "left-center-right",
}
_BUNCO, _PLAIN = "Bunco, compiled", "plain SimPy"
_HIGHER_IS_BETTER = (
    Target("A million nights by command over plain SimPy", "million", "SimPy then", 1000, 2000),
    Target("Bunco compiled over plain SimPy", _BUNCO, _PLAIN, 300),
    Target("Bunco on SimPy over plain SimPy", "Bunco, SimPy", _PLAIN, 0.7),
    *(
        Target(f"{game} compiled over its SimPy", f"{game}, compiled", f"{game}, SimPy", 200, 400)
        for game in GAMES
    ),
    Target("Bunco's kernel over the other commit's", "Bunco against", None, 0.95, 1),
    Target("Thunderstorm's kernel over the other commit's", "Thunderstorm against", None, 0.8, 1),
    Target("Pig's kernel over the other commit's", "Pig against", None, 0.8, 1),
    Target("Two workers over one, compiled", "two workers", "million", 1.7, 1.9),
    Target("Cores that those two workers keep busy", "busy cores"),
    Target("Two bare kernels at once, over one", "two cores"),
    Target("Two workers over one, SimPy", "two SimPy workers", "one SimPy worker", 1.7, 1.9),
    Target("Ticks over the default", "ticks", _BUNCO, 0.6, 0.9),
    Target("A strategy over the default", "strategy", _BUNCO, 0.6, 0.9),
    Target("All of real players over the default", "real players", _BUNCO, 0.6),
    Target("Luck terms over the default", "luck terms", _BUNCO),
    Target(
        "`lead_changes` over walking the replay", "lead changes", "walking the replay", 100, 500
    ),
    Target("A sweep of 100 points over one run", "sweep", "million", 0.8, 0.95),
)
_LOWER_IS_BETTER = (
    Target("Time a roll, 1,200 players over 12", _BUNCO, "large room", 1.5),
    Target("Time an action, 40 players at once over 4", "4 at once", "40 at once", 3),
    Target("The first three commands (s)", "our first three"),
    Target("Those over the other commit's", "our first three", "their first three", 0.5, 0.25),
    Target("The first of them over the other commit's", "our first answer", "their first answer"),
    Target("Compiling the pencil game (s)", "pencil compile", None, 5),
    Target("Compiling Farkle (s)", "farkle compile", None, 5),
    Target("Varying a scenario (ms)", "varying", None, 1),
    Target("A configuration, beyond its replications (ms)", "overhead", None, 3),
    Target("Peak memory at a million nights (MB)", "memory", None, 600),
    Target("Peak memory over that at a tenth", "memory", "memory at a tenth", 1.2),
    Target(
        "The same with the luck removed, at 300,000 and a tenth", "lucky memory", "its tenth", 1.2
    ),
    Target("The same with `lead_changes`, at 20,000", "measuring memory", "that at a tenth", 1.2),
    Target("`dicenight --help` (s)", "help", aim=0.4),
    Target("`dicenight check` (s)", "check", aim=0.4),
    Target("`make run`, with its report (s)", "run", None, 6, 3),
    Target("`make optimise` (s)", "optimise", None, 30, 10),
    Target("`make plan` (s)", "plan", None, 5),
    Target("Exact Thunderstorm for six (s)", "exact", None, 10),
    Target("Exact Thunderstorm for six (MB)", "exact memory", None, 1000),
    Target("The workbench's first answer (s)", "first answer (s)", None, 0.5, 0.2),
    Target("The workbench's first picture (s)", "first picture (s)"),
    Target(
        "The workbench's memory after 200 changes, over that before",
        "workbench memory after (MB)",
        "workbench memory before (MB)",
        1.2,
    ),
)


def rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def print_targets(samples: Mapping[str, Sequence[float]]) -> None:
    print("| | median | range | must | aim | |\n|---|--:|--:|--:|--:|---|")
    for sign, bound, targets in ((1, "≥", _HIGHER_IS_BETTER), (-1, "≤", _LOWER_IS_BETTER)):
        for target in targets:
            if target.top in samples and target.bottom in (None, *samples):
                print(f"| {' | '.join(_cells(target, samples, sign, bound))} |")


def _cells(
    target: Target, samples: Mapping[str, Sequence[float]], sign: int, bound: str
) -> list[str]:
    values = samples[target.top]
    if target.bottom:
        # What is measured only once belongs to the first round.
        values = [one / other for one, other in zip(values, samples[target.bottom], strict=False)]
    value, limits = median(values), {"missed": target.must, "aim missed": target.aim}
    missed = [word for word, limit in limits.items() if limit and sign * value < sign * limit]
    return [
        target.label,
        rounded(value),
        f"{rounded(min(values))}–{rounded(max(values))}",
        *(f"{bound} {rounded(limit)}" if limit else "" for limit in limits.values()),
        [*missed, "met"][0] if any(limits.values()) else "",
    ]
