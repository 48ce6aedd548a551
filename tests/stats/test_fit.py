import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import ROOT, cli, typed, written
from saved_as import SHEET_SAVED_AS

import dicenight
from dicenight.scenario.stopwatch import read_stopwatch
from dicenight.scenario.text_files import InputFile
from dicenight.stats.fitting import fit_phase

COUNT = 3000
LONG = "player,phase,seconds\nZoë,grab,1.25\nZoë,Roll,2\nBea,score,0.5\n"
WIDE = "player,grab,roll,score\nZoë,1.25,2,\nBea,,,0.5\n"


@pytest.mark.parametrize(
    ("sample", "truth"),
    [
        (
            lambda rng: rng.lognormal(0, 0.5, COUNT),
            {"dist": "lognormal", "mean": 1.1331, "sd": 0.6039},
        ),
        (lambda rng: rng.gamma(4, 0.5, COUNT), {"dist": "gamma", "mean": 2, "sd": 1}),
        (lambda rng: rng.gamma(9, 0.2, COUNT).round(1), {"dist": "gamma", "mean": 1.8, "sd": 0.6}),
        (lambda rng: rng.exponential(3, COUNT), {"dist": "exponential", "mean": 3}),
        (lambda rng: rng.uniform(1, 3, COUNT), {"dist": "uniform", "low": 1, "high": 3}),
    ],
)
def test_known_parameters_are_recovered(sample, truth):
    values = sample(np.random.default_rng(1))
    assert fit_phase(values)["phase"] == pytest.approx(truth, abs=4 * values.std() / COUNT**0.5)


def test_times_that_nothing_fits_are_used_as_they_are():
    rng = np.random.default_rng(1)
    values = np.append(rng.normal(1, 0.1, 900), rng.normal(5, 0.1, 900))
    found = fit_phase(values)
    assert found["p"] < 0.01
    assert np.mean(found["phase"]["values"]) == pytest.approx(values.mean(), rel=1e-3)


def test_few_equal_or_zero_times():
    assert fit_phase([2.0] * 20)["phase"] == 2
    assert fit_phase([2.0, 1.0])["phase"] == {"dist": "empirical", "values": [1, 2]}
    with_zeros = fit_phase([0.0, 1.0, 2.0] * 9)
    assert [each["phase"] for each in with_zeros["candidates"]] == [
        {"dist": "exponential", "mean": 1}
    ]
    many_zeros = fit_phase([0.0, 1.0, 2.0] * 90)["phase"]
    assert many_zeros == {"dist": "empirical", "values": [0] * 90 + [1] * 90 + [2] * 90}


@pytest.mark.parametrize("finer", [1, 30])
def test_a_few_finer_times_do_not_hide_the_rounding(finer):
    exact = np.random.default_rng(1).gamma(16, 0.075, 300)
    values = [1.01, *exact[1:finer].round(2), *exact[finer:].round(1)]
    assert fit_phase(values)["p"] >= 0.01


def test_the_unit_is_given_and_the_notes_are_shown_and_kept():
    written("grab,roll,score,mood\n900,1400,1100,calm\n", "times.csv")
    done = cli("fit", "times.csv", "--unit", "ms", "--out", "timing.yaml", "--json")
    found = json.loads(done.stdout)
    assert found["timing"] == {"grab": 0.9, "roll": 1.4, "score": 1.1}
    assert found["notes"] == done.stderr.splitlines() != []
    assert "not used: mood" in Path("timing.yaml").read_text()


@pytest.mark.parametrize("form", SHEET_SAVED_AS)
@pytest.mark.parametrize("text", [LONG, WIDE], ids=["long", "wide"])
def test_a_stopwatch_file_saved_another_way(text, form):
    found = read_stopwatch(InputFile("times", SHEET_SAVED_AS[form](text)))
    assert found == [("Zoë", "grab", 1.25), ("Zoë", "roll", 2), ("Bea", "score", 0.5)]


def test_units_in_headings_and_cells():
    found = read_stopwatch(InputFile("times", b"Grab (ms),Roll,Score\n1500,0:01.5,1.5 s\n"))
    assert [time.seconds for time in found] == [1.5] * 3


def test_bad_times_name_their_lines():
    written("phase,seconds\ngrab,-1\nrol,2\nscore,soon\n", "times.csv")
    problems = typed("fit", "times.csv", status=2).stderr.splitlines()
    assert [line.split(": ")[0] for line in problems] == [
        "times.csv:2",
        "times.csv:3",
        "times.csv:4",
    ]


@pytest.mark.parametrize("options", [[], ["--per-player"]])
def test_the_timing_block_is_ready_to_use(options):
    times = ROOT / "examples" / "files" / "stopwatch.csv"
    found = json.loads(typed("fit", times, "--out", "timing.yaml", "--json", *options).stdout)
    assert (
        dicenight.load({"game": "bunco", "extends": "timing.yaml"}).to_dict()["timing"]
        == found["timing"]
    )


def test_fit_is_a_function_of_a_file_or_a_table():
    file = written("player,grab,roll\nAda,900,1400\nBea,1100,\n", "times.csv")
    wanted = json.loads(typed("fit", file, "--unit", "ms", "--per-player", "--json").stdout)
    for times in (file, str(file), pd.read_csv(file), pd.read_csv(file).to_dict("records")):
        assert dicenight.fit(times, unit="ms", per_player=True) == wanted
    with pytest.raises(dicenight.InputError, match="expected a file, a DataFrame"):
        dicenight.fit([1.2, 1.5])
    with pytest.raises(dicenight.InputError, match="totals: expected True"):
        dicenight.fit(file, totals="no")
