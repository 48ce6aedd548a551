"""`make bench`: every measurement once a round, so that a busy spell hits all alike."""

import argparse
import json
import platform
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

from benchmarks import commands

_HUNDRED_POINTS = "sweep={players.Ann.speed: {from: 0.5, to: 4, steps: 100, scale: log}}"
_SIMPY_NIGHTS = 1200


class Target(NamedTuple):
    """`top` over `bottom`, if there is one."""

    label: str
    top: str
    bottom: str | None
    must: float | None
    aim: float | None
    less_is_better: bool = False


TARGETS = (
    Target(
        "A million nights by command, one core, over plain SimPy",
        "million",
        "plain SimPy",
        1000,
        2000,
    ),
    Target("Bunco compiled over plain SimPy", "Bunco, compiled", "plain SimPy", 300, None),
    Target("Bunco on SimPy over plain SimPy", "Bunco, SimPy", "plain SimPy", 1.2, 2),
    Target(
        "Thunderstorm compiled over its SimPy",
        "Thunderstorm, compiled",
        "Thunderstorm, SimPy",
        300,
        None,
    ),
    Target("Two workers over one, compiled", "two workers", "million", 1.7, 1.9),
    Target("Two workers over one, SimPy", "two SimPy workers", "one SimPy worker", 1.7, 1.9),
    Target("Ticks over the default", "ticks", "Bunco, compiled", 0.6, 0.9),
    Target("A strategy over the default", "strategy", "Bunco, compiled", 0.6, 0.9),
    Target("A sweep of 100 points over one run", "sweep", "million", 0.8, 0.95),
    Target("Time a roll, 1,200 players over 12", "Bunco, compiled", "large room", 1.5, None, True),
    Target("Peak memory at a million nights (MB)", "memory", None, 600, None, True),
    Target("Peak memory over that at a tenth", "memory", "memory at a tenth", 1.2, None, True),
    Target("`dicenight --help` (s)", "help", None, None, 0.4, True),
    Target("`dicenight check` (s)", "check", None, None, 0.4, True),
    Target("`make run`, with its report (s)", "run", None, 6, 3, True),
    Target("The first compile (s)", "compile", None, 20, 8, True),
    Target("Exact Thunderstorm for six (s)", "exact", None, 10, None, True),
    Target("Exact Thunderstorm for six (MB)", "exact memory", None, 1000, None, True),
)
RATES = (
    "plain SimPy",
    "Bunco, SimPy",
    "Bunco, compiled",
    "Thunderstorm, SimPy",
    "Thunderstorm, compiled",
    "floor",
)


def by_command(nights: int) -> Iterator[tuple[str, float]]:
    million = commands.job("run", nights, 1)
    yield from (("million", million.rolls_a_second), ("memory", million.megabytes))
    yield "two workers", commands.job("run", nights, 2).rolls_a_second
    yield "memory at a tenth", commands.job("run", nights // 10, 1).megabytes
    yield "sweep", commands.job("sweep", nights // 100, 1, "--set", _HUNDRED_POINTS).rolls_a_second
    for name, workers in (("one SimPy worker", 1), ("two SimPy workers", 2)):
        yield name, commands.job("run", _SIMPY_NIGHTS, workers, "--engine", "simpy").rolls_a_second
    yield "help", commands.command("--help").seconds
    yield "check", commands.command("check", "fast-roller").seconds
    yield "run", commands.command("run", "fast-roller").seconds
    exact = commands.command("exact", "thunderstorm-6")
    yield from (("exact", exact.seconds), ("exact memory", exact.megabytes))
    tiny = ("run", "fast-roller", "-n", "2", "--no-report")
    yield "compile", commands.command(*tiny, cold=True).seconds - commands.command(*tiny).seconds


def print_tables(samples: dict[str, list[float]]) -> None:
    print("| one core | rolls a second |\n|---|--:|")
    for name in RATES:
        print(f"| {name} | {_rounded(median(samples[name]))} |")
    print("\n| | median | range | must | aim | |\n|---|--:|--:|--:|--:|---|")
    for target in (it for it in TARGETS if it.top in samples):
        values = samples[target.top]
        if target.bottom:
            values = [
                one / other for one, other in zip(values, samples[target.bottom], strict=True)
            ]
        value = median(values)
        sign, bound = (-1, "≤") if target.less_is_better else (1, "≥")
        limits = {"missed": target.must, "aim missed": target.aim}
        missed = [word for word, it in limits.items() if it and sign * value < sign * it]
        measured = _rounded(value), f"{_rounded(min(values))}–{_rounded(max(values))}"
        cells = [f"{bound} {_rounded(it)}" if it else "" for it in limits.values()]
        print(f"| {' | '.join([target.label, *measured, *cells, [*missed, 'met'][0]])} |")


def _rounded(value: float) -> str:
    return f"{float(f'{value:.3g}'):,.10g}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--nights", type=int, default=1_000_000, help="0 measures the engines only")
    options = parser.parse_args()
    samples = defaultdict(list)
    for number in range(options.rounds):
        print(f"Round {number + 1} of {options.rounds}", file=sys.stderr)
        # In a process of their own: a command's peak memory would count that of a large parent.
        engines = json.loads(subprocess.check_output([sys.executable, "-m", "benchmarks.engines"]))
        for name, value in (*engines, *(by_command(options.nights) if options.nights else ())):
            samples[name].append(value)
    print(f"Python {platform.python_version()} on {platform.machine()}, medians\n")
    print_tables(samples)


if __name__ == "__main__":
    main()
