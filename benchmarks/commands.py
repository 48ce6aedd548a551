"""Whole commands, timed from outside, each into an empty folder."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple


class Cost(NamedTuple):
    seconds: float
    busy_seconds: float
    megabytes: float
    output: bytes

    @property
    def rolls_a_second(self) -> float:
        summary = json.loads(self.output)
        points = summary.get("points", [summary])
        each = sum(own["rolls"]["mean"] for point in points for own in point["players"].values())
        return float(each * summary["replications"] / self.seconds)


def baseline() -> float:
    """The rolls a second of plain SimPy."""
    script = Path(__file__).with_name("plain_simpy.py")
    return float(subprocess.check_output([sys.executable, script]))


def command(
    *arguments: str, cores: int | None = None, environment: dict[str, str] | None = None
) -> Cost:
    def pin() -> None:
        if cores and hasattr(os, "sched_setaffinity"):
            os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-m", "dicenight", *arguments],
            cwd=folder,
            env=os.environ | (environment or {}),
            stdout=output,
            stderr=subprocess.DEVNULL,
            preexec_fn=pin,
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if code := os.waitstatus_to_exitcode(status):
            raise subprocess.CalledProcessError(code, process.args)
        output.seek(0)
        megabytes = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        return Cost(seconds, usage.ru_utime + usage.ru_stime, megabytes, output.read())


def compile_seconds(scenario: str) -> float:
    """What a tiny run takes from an empty cache, less what it takes the second time."""
    tiny = ("run", scenario, "-n", "2", "--no-report")
    with tempfile.TemporaryDirectory() as cache:
        cold, warm = (command(*tiny, environment={"NUMBA_CACHE_DIR": cache}) for _ in range(2))
    return cold.seconds - warm.seconds


def job(name: str, count: int, workers: int, *more: str) -> Cost:
    options = ["-n", str(count), "--workers", str(workers), "--json", "--no-report"]
    options += ["--set", "remove_luck=no"]
    return command(name, "fast-roller", *options, *more, cores=workers)
