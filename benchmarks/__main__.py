"""`make bench`: every measurement once a round, so that a busy spell hits all alike."""

import argparse
import json
import platform
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from statistics import median

from benchmarks import against, commands
from benchmarks.targets import print_targets, rounded

_HUNDRED_POINTS = "sweep={players.Ann.speed: {from: 0.5, to: 4, steps: 100, scale: log}}"
_SIMPY_NIGHTS = 600
_PARTS = ("answer", "engines", "jobs", "commands", "measuring", "workbench", "search")
_RATES = (
    "plain SimPy",
    *(
        f"{game}, {how}"
        for game in ("Bunco", "Thunderstorm", "Pig")
        for how in ("SimPy", "compiled")
    ),
    "floor",
)

Measured = Iterator[tuple[str, float]]


def _module(name: str, *arguments: object) -> list[str]:
    """Each runs in a process of its own: a command's peak memory would count a large parent's."""
    return [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)]


def long_jobs(nights: int) -> Measured:
    million = commands.job("run", nights, 1)
    yield from (("million", million.rolls_a_second), ("memory", million.megabytes))
    yield "two workers", commands.job("run", nights, 2).rolls_a_second
    yield "memory at a tenth", commands.job("run", nights // 10, 1).megabytes
    yield "sweep", commands.job("sweep", nights // 100, 1, "--set", _HUNDRED_POINTS).rolls_a_second
    for name, share in (("lucky memory", 0.3), ("its tenth", 0.03)):
        yield (
            name,
            commands.job("run", round(nights * share), 2, "--set", "remove_luck=yes").megabytes,
        )
    for name, workers in (("one SimPy worker", 1), ("two SimPy workers", 2)):
        yield name, commands.job("run", _SIMPY_NIGHTS, workers, "--engine", "simpy").rolls_a_second


def short_commands() -> Measured:
    tiny = ("run", "fast-roller", "-n", "2", "--no-report")
    cold, _, warm = (commands.command(*tiny, cold=cold).seconds for cold in (True, False, False))
    yield "compile", cold - warm
    yield "help", commands.command("--help").seconds
    for name, scenario in (
        ("check", "fast-roller"),
        ("run", "fast-roller"),
        ("optimise", "best-pace"),
    ):
        yield name, commands.command(name, scenario, cores=2).seconds
    commands.command("plan", "evening", "-n", "2", "--no-report")  # this compiles
    yield "plan", commands.command("plan", "evening", cores=2).seconds
    exact = commands.command("exact", "thunderstorm-6")
    yield from (("exact", exact.seconds), ("exact memory", exact.megabytes))


def one_round(parts: Iterable[str], nights: int) -> Measured:
    if "engines" in parts:
        yield from json.loads(subprocess.check_output(_module("engines")))
    if "jobs" in parts:
        yield from long_jobs(nights)
    if "commands" in parts:
        yield from short_commands()


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument(
        "--nights", type=int, default=1_000_000, help="of the long jobs; 0 for none"
    )
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--against", metavar="COMMIT", help="also time the kernels of this commit")
    options = parser.parse_args()
    parts = set(options.only) - (set() if options.nights else {"jobs"})
    print(f"Python {platform.python_version()} on {platform.machine()}, medians\n", flush=True)
    if "answer" in parts:
        subprocess.run(_module("time_to_answer", "--rounds", options.rounds), check=True)
    found: list[tuple[str, float]] = []
    for number in range(options.rounds):
        print(f"Round {number + 1} of {options.rounds}", file=sys.stderr)
        found += one_round(parts, options.nights)
    if "measuring" in parts:
        found += json.loads(subprocess.check_output(_module("measuring")))
        for name, nights in (("measuring memory", 20_000), ("that at a tenth", 2_000)):
            cost = commands.job("run", nights, 1, "--set", "metrics=[lead_changes]")
            found.append((name, cost.megabytes))
    if "workbench" in parts:
        found += json.loads(subprocess.check_output(_module("workbench")))
    if options.against:
        found += against.speed_against(options.against, options.rounds)
    samples = defaultdict(list)
    for name, value in found:
        samples[name].append(value)
    if "engines" in parts:
        rates = (f"| {name} | {rounded(median(samples[name]))} |" for name in _RATES)
        print("\n| one core | rolls a second |", "|---|--:|", *rates, "", sep="\n")
    print_targets(samples)
    if "search" in parts:
        print(flush=True)
        subprocess.run(_module("search"), check=True)


if __name__ == "__main__":
    main()
