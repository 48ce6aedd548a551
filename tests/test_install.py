"""Installed outside the checkout. Dependencies are borrowed, so that nothing is downloaded."""

import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest
from helpers import ROOT, TEN_DICE, written

from dicenight.jobs import job_names

# So short that SimPy plays it in less time than a kernel takes to compile.
EVERY_JOB = """
game: bunco
players: [Ann, Bea]
rules: {sets: 1, targets: [1], bell_score: 2, changeover: 20 min}
sweep: {players.Ann.speed: [1, 2]}
compare: {variants: {steady: {}, rush: {players.Ann.speed: 2}}}
optimise: {metric: points, vary: {rules.bell_score: [1, 2]}, budget: 1000}
equilibrium: {strategies: [steady, rush]}
sensitivity: {metric: duration, vary: {players.Ann.speed: {from: 1, to: 2}}, samples: 32}
plan: {start: 7pm, end: 8pm}
"""
PLAY_EVERY_JOB = """
import dicenight
from dicenight.jobs import job_names

for job in job_names():
    options = {"replications": 4, "engine": "simpy", "workers": 1, "report": False}
    results = getattr(dicenight, job)("every.yaml", set={"remove_luck": False}, **options)
    assert results.findings[0]
    print(results.summary["job"])
"""


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def as_wheel(source):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", source)
    return next(Path("dist").glob("*.whl"))


def as_git_url(source):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Test"]):
        call("git", *step, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.mark.parametrize("package", [as_wheel, as_git_url])
def test_every_job_works_and_writes_a_report(package, tmp_path):
    source, home = tmp_path / "source", tmp_path / "home"
    for part in ("src", "scenarios"):
        shutil.copytree(ROOT / part, source / part, ignore=shutil.ignore_patterns("__pycache__"))
    for part in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / part, source)
    venv.create(home, symlinks=True)
    (site,) = home.glob("lib/*/site-packages")
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    install = ["install", "--no-index", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    call(home / "bin/python", "-m", "pip", *install, package(source), TEN_DICE)
    shutil.rmtree(source)

    assert str(site) in call(home / "bin/python", "-c", "import dicenight; print(dicenight)")
    command = home / "bin/dicenight"
    call(command, "new", "ours")
    call(command, "run", "ours.yaml", "-n", "2", "--engine", "simpy")
    written(EVERY_JOB, "every.yaml")
    assert call(home / "bin/python", "-c", PLAY_EVERY_JOB).split() == job_names()
    assert [*site.glob("dicenight/web/**/*.js")]
    assert "<svg" in Path("results/ours/report.html").read_text()
    call(command, "replay", "results/ours", "--html", "replay.html")
    assert "function scene" in Path("replay.html").read_text()
    assert "rings the bell" in call(command, "replay", TEN_DICE / "race.yaml")
