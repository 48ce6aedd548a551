"""This checkout against another commit, side by side: the first answers, and the kernels."""

import io
import os
import subprocess
import sys
import tarfile
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.commands import command

_ROOT = Path(__file__).parent.parent
_FIRST_COMMANDS = (("run", "fast-roller"), ("plan", "evening"), ("sweep", "best-speed"))
_TURNS = 15
_COUNTS = {"Bunco": 1024, "Thunderstorm": 32_768, "Pig": 32_768}
# It may use only what every release has.
_WORKER = """
import sys, time, numpy, dicenight
numpy.empty(30_000_000, numpy.uint8)  # as a job does, so that freed memory is kept
players = [{"name": "Ann", "speed": 2}, {"name": "Guest", "count": 11}]
for line in sys.stdin:
    name, count = line.split()
    own = {"players": players} if name == "Bunco" else {}
    played = dicenight.load({"game": name.lower(), **own}).base
    played.game.kernel(played.setup, 1, 0, 1)
    start = time.process_time()
    played.game.kernel(played.setup, 1, 0, int(count))
    print(time.process_time() - start, flush=True)
"""


def _worker(environment: dict[str, str]) -> subprocess.Popen[str]:
    return subprocess.Popen(
        [sys.executable, "-c", _WORKER],
        env=os.environ | environment,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    )


def _seconds(worker: subprocess.Popen[str], game: str) -> float:
    assert worker.stdin
    assert worker.stdout
    print(game, _COUNTS[game], file=worker.stdin, flush=True)
    return float(worker.stdout.readline())


def _first_answers(environment: dict[str, str]) -> list[float]:
    return [command(*each, cores=2, environment=environment).seconds for each in _FIRST_COMMANDS]


def measure(commit: str, rounds: int) -> Iterator[tuple[str, float]]:
    """Both begin with an empty cache. A kernel's figure is how many times as fast this one is."""
    archive = subprocess.check_output(["git", "archive", commit, "src", "scenarios"], cwd=_ROOT)
    with tempfile.TemporaryDirectory() as folder:
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        subprocess.run([sys.executable, "-m", "compileall", "-q", folder], check=True)
        theirs, ours = (
            {"PYTHONPATH": str(Path(root, "src")), "NUMBA_CACHE_DIR": str(Path(folder, cache))}
            for root, cache in ((folder, "their cache"), (_ROOT, "our cache"))
        )
        for who, environment in (("their", theirs), ("our", ours)):
            seconds = _first_answers(environment)
            yield from ((f"{who} first answer", seconds[0]), (f"{who} first three", sum(seconds)))
        with _worker(theirs) as other, _worker(ours) as own:
            for game in list(_COUNTS) * rounds:
                ratios = [_seconds(other, game) / _seconds(own, game) for _ in range(_TURNS)]
                yield f"{game} against", median(ratios)
