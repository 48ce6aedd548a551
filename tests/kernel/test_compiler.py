import os
import secrets
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from helpers import assert_same, columns, written

from dicenight import load
from dicenight.basics.digest import Fingerprint
from dicenight.games import bunco
from dicenight.kernel import compiler

KERNEL = """
import logging, sys
from dicenight.basics.shared import seldom, shared_out_of_line
from dicenight.plugin import Compiled
from rule import score

def kernel_for(rule, bonus):
    @shared_out_of_line
    def with_bonus(dice):
        seldom()
        return rule(dice) + bonus

    return Compiled(lambda dice: with_bonus(dice))

logging.basicConfig(level="INFO")
print(*(kernel_for(score, int(bonus))(2) for bonus in sys.argv[1:]), "scipy.linalg" in sys.modules)
"""
RULE = "from dicenight.plugin import shared\n\n@shared\ndef score(dice):\n    return {} * dice\n"


def test_each_closure_is_cached_until_a_rule_changes_or_the_cache_is_damaged():
    def run(*bonuses):
        done = subprocess.run(
            [sys.executable, "-B", "kernel.py", *map(str, bonuses)],
            capture_output=True,
            text=True,
            check=True,
            env=os.environ | {"NUMBA_CACHE_DIR": "cache"},
        )
        *scores, imported_all = done.stdout.split()
        assert imported_all == "False" or "Compiling" in done.stderr
        return [int(score) for score in scores], done.stderr.count("Compiling")

    written(KERNEL, "kernel.py")
    written(RULE.format(3), "rule.py")
    assert run(10) == ([16], 1)
    assert run(20) == ([26], 1)
    assert run(10, 20) == ([16, 26], 0)
    written(RULE.format(4), "rule.py")
    assert run(10, 20) == ([18, 28], 2)
    indexes = sorted(Path("cache").rglob("*.nbi"), key=lambda file: file.stat().st_mtime_ns)
    for file in (indexes[-1], indexes[-2].with_suffix(".1.nbc")):
        file.write_bytes(file.read_bytes()[:50])
    assert run(10, 20) == ([18, 28], 2)
    assert run(10, 20) == ([18, 28], 0)


def compiled_in_notebook(source):
    cell = {"__name__": "notebook"}
    exec(source, cell)
    return cell, compiler.Compiled(cell["kernel"])


def test_a_kernel_follows_plain_helpers_and_their_globals_and_checks_its_indices():
    cell, kernel = compiled_in_notebook(
        "BONUS = 1\n"
        "def helper(values, at): return values[at] + BONUS\n"
        "def kernel(values, at): return helper(values, at)"
    )
    for cell["BONUS"] in (1, 5):
        assert kernel(np.arange(3), 2) == 2 + cell["BONUS"]
    with pytest.raises(IndexError):
        kernel(np.arange(3), 3)


def test_a_job_digests_a_kernel_once_and_the_next_job_sees_a_change():
    cell, kernel = compiled_in_notebook("def kernel(): return BONUS")
    for cell["BONUS"] in (1, 5):
        with Fingerprint().held():
            bonus = kernel()
            assert bonus == cell["BONUS"]
            cell["BONUS"] = 100
            assert kernel() == bonus


UNUSUAL_HELPERS = """
import numba
def double(number): return 2 * number
def with_inner_function(number):
    def inner(other): return double(other) + 1
    return call(inner, number)
def call(function, number): return function(number)
@numba.njit
def marked(number): return double(number) + 2
def talkative(number):
    print("at", number)
    return number
def kernel(number): return with_inner_function(number), marked(number), talkative(number)
"""


def test_the_shortcuts_take_whatever_numba_does(capsys, caplog):
    caplog.set_level("DEBUG", "dicenight")
    assert compiled_in_notebook(UNUSUAL_HELPERS)[1](5) == (11, 12, 5)
    assert capsys.readouterr().out == "at 5\n"
    assert "public interface" not in caplog.text


@pytest.mark.parametrize(
    "missing", [None, "_HelperLibrary.finalize", "_KernelLibrary._optimize_final_module", "rtsys"]
)
def test_a_kernel_compiles_when_numbas_internals_have_changed(missing, monkeypatch, caplog):
    caplog.set_level("DEBUG", "dicenight")
    if missing:
        monkeypatch.setattr(f"dicenight.kernel.internals.{missing}", None)
    else:
        monkeypatch.setitem(sys.modules, "dicenight.kernel.internals", None)
    number = secrets.randbelow(10**15)  # so that no cache has the kernel
    helper = capturing(number)
    assert compiler.Compiled(lambda: helper() + 1)() == number + 1
    assert "public interface" in caplog.text


def test_a_plugin_that_is_later_imported_by_name_finds_no_damaged_cache():
    source = "from typing import NamedTuple\nfrom dicenight.plugin import Compiled\n"
    source += "class Pair(NamedTuple):\n    a: int\nkernel = Compiled(lambda pair: pair.a)"
    written(source, "mine.py")
    start = "import pathlib; from dicenight.games.registry import import_plugin; "
    for way in ("mine = import_plugin(pathlib.Path('mine.py'))", "import mine"):
        script = f"{start}{way}; print(mine.kernel(mine.Pair(4)))"
        done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
        assert (done.stdout, done.stderr) == ("4\n", "")


def capturing(value):
    return lambda: value


def test_whatever_is_captured_counts_in_the_name():
    def names():
        long = np.arange(5000)
        values = [1, 1.0, True, None, (1,), ((1,), 1), ((1, 1),), long, long * (long != 2500)]
        values += [lambda: 1, lambda: 2, capturing(1), capturing(2), (capturing(1),), np, np.ones]
        return [compiler._name_of(capturing(value)) for value in values]

    assert names() == names()
    assert len(set(names())) == len(names())


@pytest.mark.parametrize("scenario", ["one-table", "shot-clock", "best-speed", "thunderstorm"])
def test_with_compiling_switched_off_a_kernel_gives_the_same_rows(scenario, monkeypatch):
    monkeypatch.setattr(compiler, "compiling_is_off", lambda: True)
    assert_same(columns(scenario, 2), columns(scenario, 2, "simpy"))


def test_one_kernel_serves_all_of_bunco():
    for scenario in ("fast-roller", "evening", "best-speed", "one-table"):
        for removes_luck in (False, True):
            setup = load(scenario).base.removing_luck(removes_luck).setup
            bunco.kernel.play_nights(setup, 1, 0, 1)
    bunco.kernel.log_nights(setup, 1, 0, 1)
    (kernel,) = bunco.kernel._play_nights._variants.values()
    assert len(kernel.signatures) == 1
    if numba.version_info.short >= (0, 68):  # an older one may lack what the shortcuts need
        assert not kernel.__qualname__.endswith("_public")
