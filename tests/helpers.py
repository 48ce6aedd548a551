import io
import json
import logging
import os
import subprocess
import sys
import time
import zlib
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import replace
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import dicenight
from dicenight.cli import main, terminal
from dicenight.execution.engines import Batch, play

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
TEN_DICE = ROOT / "examples" / "ten_dice"
REFERENCE = json.loads((DATA / "reference.json").read_text())
GAMES = ["bunco", "farkle", "left_center_right", "pencil", "pig", "thunderstorm"]
COMMAND = [sys.executable, "-m", "dicenight"]
AWKWARD_NAMES = ["<script>alert(1)</script>", "=1+1", "[bold]x", "$x_1$", "Zoë 李"]


def columns(scenario, count, engine="fast", first=0, luck=False, **values):
    base = dicenight.load(scenario, set=values).base
    setup = replace(base.setup, remove_luck=luck)
    return play(Batch(base.game, setup, base.seed, range(first, first + count), engine))


def digest_of(column):
    """To a millionth, so that the last bit of a library's logarithm plays no part."""
    millionths = np.round(np.asarray(column, float) * 1e6).astype("<i8")
    return f"{zlib.crc32(millionths.tobytes()):08x}"


def assert_mean(values, truth, error_of_truth=0.0):
    """Within 4 combined standard errors, for each column."""
    values = np.asarray(values, float)
    error = np.hypot(values.std(axis=0, ddof=1) / np.sqrt(len(values)), error_of_truth)
    assert (abs(values.mean(axis=0) - truth) <= 4 * error + 1e-9).all(), (
        values.mean(axis=0),
        truth,
        error,
    )


def assert_estimate(estimate, truth):
    assert abs(estimate["mean"] - truth) <= 4 * estimate["se"], (estimate, truth)


def assert_same(one, other):
    assert one.keys() == other.keys()
    for name in one:
        np.testing.assert_array_equal(one[name], other[name], err_msg=name)


def cli(*arguments, status=0, **options):
    done = subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=240, **options
    )
    assert "Traceback" not in done.stderr
    assert done.returncode == status, done.stderr
    return done


def typed(*arguments, status=0):
    """Like `cli`, but within this process, which spares the seconds that starting up takes."""
    words, log = ["dicenight", *map(str, arguments)], logging.getLogger("dicenight")
    terminal.console.cache_clear()
    with (
        mock.patch.object(sys, "argv", words),
        mock.patch.dict(os.environ, COLUMNS="80"),
        mock.patch.multiple(log, handlers=[], propagate=True, level=log.level),
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as errors,
    ):
        assert main.run_command() == status, errors.getvalue()
    log.setLevel(log.level)  # to forget what it has cached
    return subprocess.CompletedProcess(words, status, out.getvalue(), errors.getvalue())


def written(text, name="night.yaml"):
    file = Path(name)
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def refusal(scenario, **options):
    with pytest.raises(dicenight.InputError) as caught:
        dicenight.load(written(scenario) if isinstance(scenario, str) else scenario, **options)
    return str(caught.value)


def numbers_of(summary):
    """All of a summary that must not depend on how it was run."""
    return {key: value for key, value in summary.items() if key != "engine"}


def chunks_in(folder):
    return sorted(Path(folder).glob("data/*/players/*.parquet"))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.01)
    return found
