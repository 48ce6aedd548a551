"""Runs every job and command once, with whatever versions are installed. See `make floors`."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml
from distributed import LocalCluster

from dicenight.jobs import job_names
from dicenight.scenario.inheritance import STARTER, bundled_scenarios

FEW = ["-n", "20"]
STOPWATCH = "grab,roll,score\n" + "".join(
    f"{1 + k % 7 / 10},{1.2 + k % 5 / 10},{1 + k % 9 / 10}\n" for k in range(40)
)


def commands(scheduler: str) -> Iterator[list[str]]:
    bundled = bundled_scenarios()
    keys = {name: yaml.safe_load(file.read_text("utf-8")) for name, file in bundled.items()}
    for job in job_names():
        yield [job, next((name for name in keys if job in keys[name]), STARTER), *FEW]
    games = {scenario["game"]: name for name, scenario in keys.items() if "game" in scenario}
    for name in games.values():
        yield ["run", name, *FEW, "--no-report"]
        yield ["replay", name, "--html", "replay.html"]
    yield ["run", STARTER, *FEW, "--engine", "simpy", "--workers", "2", "--out", "processes"]
    yield ["run", STARTER, *FEW, "--scheduler", scheduler, "--out", "cluster", "--no-report"]
    yield ["report", "cluster"]
    yield ["new", "ours"]
    yield ["check", "ours.yaml"]
    yield ["exact", "thunderstorm"]
    yield ["fit", "times.csv"]
    yield from (["games"], ["schema"], ["--help"])


def passes(arguments: list[str], folder: str, status: int = 0, words: str = "") -> bool:
    command = [sys.executable, "-m", "dicenight", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    passed = done.returncode == status and words in done.stderr and "Traceback" not in done.stderr
    print("ok    " if passed else "FAILED", "dicenight", *arguments, flush=True)
    print("" if passed else done.stderr, end="")
    return passed


def main() -> int:
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        tempfile.TemporaryDirectory() as folder,
        LocalCluster(n_workers=1, threads_per_worker=1, **local) as cluster,
    ):
        Path(folder, "times.csv").write_text(STOPWATCH)
        verdicts = [passes(command, folder) for command in commands(cluster.scheduler_address)]
        verdicts.append(passes(["run"], folder, status=2, words="Missing argument"))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
