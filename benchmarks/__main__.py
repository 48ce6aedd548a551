"""`make bench`: speed and memory, held to their targets, in the tables of docs/performance.md."""

import argparse
import json
import platform
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from statistics import median

from benchmarks import against, commands
from benchmarks.targets import GAMES, print_targets, rounded

_HUNDRED_POINTS = "sweep={players.Ann.speed: {from: 0.5, to: 4, steps: 100, scale: log}}"
_SIMPY_NIGHTS = 400
_LAST_RELEASE = "ecf7969"

Measured = Iterator[tuple[str, float]]


def _module(name: str, *arguments: object) -> list[str]:
    """Each runs in a process of its own: a command's peak memory would count a large parent's."""
    return [sys.executable, "-m", f"benchmarks.{name}", *map(str, arguments)]


def _printed_by(name: str, *arguments: object) -> Measured:
    yield from json.loads(subprocess.check_output(_module(name, *arguments)))


def _compile_bunco() -> None:
    commands.job("run", 2, 1)


def answer(options: argparse.Namespace) -> Measured:
    """It prints tables of its own."""
    subprocess.run(_module("time_to_answer", "--rounds", options.rounds), check=True)
    yield from ()


def long_jobs(options: argparse.Namespace) -> Measured:
    nights, job = options.nights, commands.job
    _compile_bunco()
    yield "memory at a tenth", job("run", nights // 10, 1).megabytes
    yield "sweep", job("sweep", nights // 100, 1, "--set", _HUNDRED_POINTS).rolls_a_second
    for _ in range(options.rounds):
        before, one, after = commands.baseline(), job("run", nights, 1), commands.baseline()
        yield from (("million", one.rolls_a_second), ("memory", one.megabytes))
        yield "SimPy then", (before + after) / 2
        two = job("run", nights, 2)
        yield "two workers", two.rolls_a_second
        yield "busy cores", two.busy_seconds / two.seconds
    for name, share in (("lucky memory", 0.3), ("its tenth", 0.03)):
        yield name, job("run", round(nights * share), 2, "--set", "remove_luck=yes").megabytes
    for name, workers in (("one SimPy worker", 1), ("two SimPy workers", 2)):
        yield name, job("run", _SIMPY_NIGHTS, workers, "--engine", "simpy").rolls_a_second


def short_commands(options: argparse.Namespace) -> Measured:
    _compile_bunco()
    for _ in range(options.rounds):
        yield "help", commands.command("--help").seconds
        yield "check", commands.command("check", "fast-roller").seconds
    for name, scenario in (("run", "fast-roller"), ("optimise", "best-pace"), ("plan", "evening")):
        yield name, commands.command(name, scenario, cores=2).seconds
    exact = commands.command("exact", "thunderstorm-6")
    yield from (("exact", exact.seconds), ("exact memory", exact.megabytes))
    for game in ("pencil", "farkle"):
        yield f"{game} compile", commands.compile_seconds(game)


def measuring(options: argparse.Namespace) -> Measured:
    yield from _printed_by("measuring")
    for name, nights in (("measuring memory", 20_000), ("that at a tenth", 2_000)):
        yield name, commands.job("run", nights, 1, "--set", "metrics=[lead_changes]").megabytes


_PARTS: dict[str, Callable[[argparse.Namespace], Measured]] = {
    "answer": answer,
    "engines": lambda options: _printed_by("engines", options.rounds),
    "jobs": long_jobs,
    "commands": short_commands,
    "against": lambda options: against.measure(options.against, options.rounds),
    "measuring": measuring,
    "workbench": lambda options: _printed_by("workbench"),
}


def _print_rates(samples: dict[str, list[float]]) -> None:
    rates = {name: rounded(median(values)) for name, values in samples.items()}
    print("\n| rolls a second on one core | SimPy | compiled |\n|---|--:|--:|")
    print(f"| plain SimPy | {rates['plain SimPy']} | |")
    for game in GAMES:
        print(f"| {game} | {rates[f'{game}, SimPy']} | {rates[f'{game}, compiled']} |")
    print(f"| the floor | | {rates['floor']} |\n")


def main() -> None:
    parser = argparse.ArgumentParser(prog="make bench ARGS=")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--nights", type=int, default=1_000_000, help="of the long jobs")
    parser.add_argument("--only", nargs="+", choices=_PARTS, default=_PARTS)
    parser.add_argument("--against", metavar="COMMIT", default=_LAST_RELEASE)
    options = parser.parse_args()
    print(f"Python {platform.python_version()} on {platform.machine()}, medians\n", flush=True)
    samples: dict[str, list[float]] = defaultdict(list)
    failed = []
    for part in options.only:
        start = time.perf_counter()
        try:
            for name, value in _PARTS[part](options):
                samples[name].append(value)
        except subprocess.CalledProcessError as error:  # the other parts' figures still count
            failed.append(f"{part}: {error}")
        print(f"{part} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    if "floor" in samples:
        _print_rates(samples)
    print_targets(samples)
    sys.exit("\n".join(failed) or None)


if __name__ == "__main__":
    main()
