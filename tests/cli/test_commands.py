import json
import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import COMMAND, typed, written
from rich.cells import cell_len

import dicenight

ESTIMATE = {"mean", "se", "low", "high"}


def as_json(*arguments):
    return json.loads(typed(*arguments, "--json").stdout)


def test_run_gives_the_fixed_fields():
    found = as_json("run", "fast-roller", "-n", "1e2", "--seed", 7)
    assert [found[key] for key in ("game", "seed", "replications", "engine")] == [
        "bunco",
        7,
        100,
        "fast",
    ]
    assert set(found["overall"]["ties"]) == ESTIMATE
    assert set(found["players"]["Guest 11"]["wins"]) == ESTIMATE | {"luck_reduction"}
    assert Path("results/fast-roller/report.html").is_file()


def test_sweep_and_compare_give_the_fixed_fields():
    point = as_json("sweep", "speed-sweep", "-n", 5, "--no-report", "--out", "out")["points"][0]
    assert point["values"] == {"players.Ann.speed": 0.25, "rules.at_bell": "finish_turn"}
    assert set(point["players"]["Ann"]["points"]) >= ESTIMATE
    assert not Path("out/report.html").exists()
    found = as_json("compare", "strategies", "-n", 5, "--no-report")
    assert found["baseline"] == "steady"
    assert set(found["best"]) <= set(found["variants"])
    assert {row["player"] for row in found["differences"]} == {"Ann", None}
    assert set(found["differences"][0]) >= ESTIMATE | {"variant", "metric", "p", "p_adjusted"}


@pytest.mark.parametrize(
    ("command", "brief", "details"),
    [
        ("run fast-roller", "Guest (all 11)", ["has begun a turn", "9 nights in 10 end within"]),
        (
            "run my-night",
            "Chances of a prize",
            ["half as fast when ahead", "partner, not opponent"],
        ),
        ("run thunderstorm", "23.205%", ["exactly from 23.21%"]),
        ("run thunderstorm --set players=40", "of 40 rows", ["Player 30"]),
        ("sweep speed-sweep", "finish roll", ["The effect of Ann's speed", "Play stops at once"]),
        ("compare everybody-stalls", "all but Ann", ["Holm's method", "length of the night"]),
    ],
)
def test_the_answer_comes_first_on_one_screen_and_the_rest_on_request(command, brief, details):
    printed = typed(*command.split(), "-n", 200, "--no-report", "--out", "out").stdout
    answer = dicenight.open_results("out").findings[0]
    # The command, the report's place and the next prompt take a line each.
    assert len(printed.splitlines()) <= 24 - 3
    assert brief in printed
    everything = typed(
        *command.split(), "-n", 200, "--no-report", "--out", "out", "--details"
    ).stdout
    assert all(words in " ".join(everything.split()) for words in details)
    for text in (printed, everything):
        assert " ".join(text.split()).startswith(answer)
        assert max(map(cell_len, text.splitlines())) <= 80
        assert "…" not in text


def test_report_prints_the_details_of_what_is_stored():
    first = typed("run", "pig", "-n", 20, "--engine", "simpy", "--details").stdout
    assert typed("report", "results/pig", "--details").stdout == first


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("run fast-roler", "did you mean 'fast-roller'"),
        ("run fast-roller --set rules.at_bell=stp", "did you mean 'stop'"),
        ("run fast-roller -n 0", "replications"),
        ("run fast-roller --engine quick", "no engine"),
        ("run fast-roller --workers 0", "workers"),
        ("run fast-roller --figures jpg", "'jpg' is no format"),
        ("run fast-roller --figures png --no-report", "leave out --no-report"),
        ("sweep fast-roller", "no sweep block"),
        ("replay fast-roller --table 9", "between 1 and 3"),
        ("report nowhere", "no such folder"),
        ("fit nothing.csv", "cannot be read"),
        ("run", "Missing argument"),
    ],
)
def test_bad_input_gives_status_2_and_stores_nothing(command, words):
    done = typed(*command.split(), status=2)
    assert words in done.stderr
    assert (done.stdout, list(Path().iterdir())) == ("", [])


def test_check_lists_the_points_and_the_size():
    printed = typed("check", "speed-sweep").stdout
    assert "# point 26: players.Ann.speed=4.0, rules.at_bell=stop" in printed
    assert "# sweep: 27 × 10,000 nights" in printed
    assert as_json("check", written(printed))["jobs"]["sweep"]["points"] == 27


@pytest.mark.parametrize("command", ["--help", "check speed-sweep", "check thunderstorm"])
def test_help_and_check_load_nothing_heavy(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *COMMAND[1:], *command.split()],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numba", "scipy.stats", "matplotlib", "pyarrow"}
    assert ("pydantic" in loaded) == (command != "--help")


def test_new_copies_with_comments_and_never_overwrites():
    typed("new", "ours", "--from", "snake-eyes")
    assert Path("ours.yaml").read_text().startswith("# House rules")
    assert "exists already" in typed("new", "ours", status=2).stderr
    assert Path("ours.yaml").read_text().startswith("# House rules")
    assert "remove_luck: yes" in Path("ours.yaml").read_text()
    assert "gold-bag" in typed("new", "--list").stdout


def test_new_writes_a_game_that_plays_as_it_says():
    printed = typed("new", "games/My Game.py", "--game").stdout
    _, *command = shlex.split(printed.splitlines()[-1])
    assert as_json(*command, "-n", 5, "--engine", "simpy", "--no-report")["game"] == "my_game"
    assert as_json("check", *command[1:])["jobs"]["sweep"]["points"] == 3


@pytest.mark.parametrize(
    ("name", "words"), [("ours", "exists already"), ("Pig", "called pig"), ("a'b", "cannot name")]
)
def test_a_new_game_takes_no_name_that_is_in_use(name, words):
    mine = written("mine", "ours.yaml")
    assert words in typed("new", name, "--game", status=2).stderr
    assert (list(Path().iterdir()), mine.read_text()) == ([mine], "mine")


def test_replay_prints_json_lines_in_order():
    events = [
        json.loads(line)
        for line in typed(
            "replay", "strategies", "--variant", "rush", "-k", 3, "--jsonl"
        ).stdout.splitlines()
    ]
    assert events[0]["event"] == "round_started"
    assert [event["time"] for event in events] == sorted(event["time"] for event in events)
    assert as_json("replay", "fast-roller", "-k", 3)["events"] == events


def test_a_terminal_gets_a_progress_bar_with_the_time_left():
    ours, theirs = pty.openpty()
    job = ["run", "fast-roller", "-n", "30000", "--json", "--no-report"]
    process = subprocess.Popen(
        [*COMMAND, *job], stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}
    )
    with process, open(ours, "rb", buffering=0) as terminal:  # noqa: PTH123
        os.close(theirs)
        shown = b""
        while b"Summarising" not in shown:
            shown += terminal.read(4096)
        assert b"of 30,000 nights" in shown
        assert b"left" in shown
        assert json.load(process.stdout)["replications"] == 30_000
