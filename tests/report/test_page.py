"""The report as a page and as files."""

import csv
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from helpers import AWKWARD_NAMES, typed, written

import dicenight
from dicenight.report.figure import Figure
from dicenight.report.page import report_page


def labels_in(figure):
    return [
        text.text for text in ElementTree.parse(figure).iter("{http://www.w3.org/2000/svg}text")
    ]


def test_names_stay_text_in_the_terminal_and_in_spreadsheets():
    written(dicenight.load({"game": "thunderstorm", "players": AWKWARD_NAMES}).to_yaml())
    for command in (["run", "-n", 20, "--no-report"], ["replay"], ["check"]):
        printed = typed(command[0], "night.yaml", *command[1:]).stdout
        assert all(name in printed for name in AWKWARD_NAMES)
    results = dicenight.open_results("results/night")
    with (results.folder / "estimates.csv").open(encoding="utf-8-sig") as file:
        players = {row["player"] for row in csv.DictReader(file)}
    assert {"'=1+1", "Zoë 李"} <= players
    assert "=1+1" in results.table("estimates")["player"].to_pylist()


def test_a_figure_of_two_hundred_different_players_labels_few():
    players = [{"name": f"P{at}", "speed": 1 + at / 200} for at in range(200)]
    results = dicenight.run({"game": "bunco", "players": players}, replications=5)
    labels = labels_in(results.folder / "figures" / "players-points.svg")
    assert "all 200, highest first" in labels
    assert len(labels) < 25


def test_a_sweep_of_two_axes_gets_curves_and_heat_maps():
    figures = dicenight.sweep("speed-sweep", replications=20).folder / "figures"
    assert {"Ann's speed", "finish turn", "stop"} <= set(labels_in(figures / "effect-1-wins.svg"))
    assert "change (min)" in labels_in(figures / "heat-map-duration.svg")


@pytest.mark.parametrize(
    ("game", "axes"),
    [
        ("bunco", {"players": [4, 9]}),
        ("bunco", {"rules.tie": ["coin"]}),
        (
            "bunco",
            {
                "rules.wipe_out": [None, {"face": 1}],
                "rules.sets": [1, 1, 2],
                "seed": [1, 2**63 + 5],
            },
        ),
        ("bunco", {"rules.prizes": [[], [{"name": "Top", "by": "wins", "amount": 5}]]}),
        ("thunderstorm", {"rules.house_lines": [0, 2], "players": [2, 3], "rules.dice": [1, 8]}),
    ],
)
def test_any_value_can_be_an_axis(game, axes):
    count = 1 if "players" in axes else 12
    results = dicenight.sweep({"game": game, "sweep": axes}, replications=count, out="out")
    assert len(results.table("overall")) == count * len(results.summary["points"])
    assert ">nan" not in (results.folder / "report.html").read_text()


def test_the_report_is_rebuilt_from_the_summary_alone(tmp_path):
    dicenight.run("thunderstorm", replications=50, out="out")
    page = tmp_path / "out" / "report.html"
    before = page.read_text()
    page.unlink()
    shutil.rmtree("out/data")
    typed("report", "out")
    assert page.read_text() == before
    assert "dicenight run out/runs/001-run/scenario.yaml --out out" in before


def test_results_display_in_a_notebook():
    shown = dicenight.run("fast-roller", replications=50, report=False)._repr_html_()
    assert all(part in shown for part in ("more scorecard points", "<svg", "<table"))
    assert "<html" not in shown


def test_the_command_to_reproduce_it_names_no_folder_above_the_working_one(tmp_path):
    page = dicenight.run("pig", replications=5, out=tmp_path / "out").report().read_text()
    assert "dicenight run out/runs/001-run/scenario.yaml --out out" in page
    assert str(tmp_path) not in page


def test_a_summary_that_is_stored_nowhere_has_a_whole_report():
    page = report_page(dicenight.run("pig", replications=50, report=False).summary, "game: pig")
    assert all(part in page for part in ("<svg", "Assumptions", "Method", "game: pig"))
    assert "SimPy" not in page


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "played 1 of them again"),
        ({"engine": "fast"}, "did not check this run"),
        ({"engine": "simpy"}, "SimPy played 2 nights."),
        ({"set": {"players": 2000}}, "played 1 night with only"),
    ],
)
def test_the_method_says_what_simpy_audited(options, words):
    results = dicenight.run({"game": "bunco"}, replications=2, workers=1, **options)
    assert words in (results.folder / "report.html").read_text()


def test_figures_are_saved_as_png_and_pdf_but_never_over_a_users_file(caplog):
    results = dicenight.run("pig", replications=50, out="out")
    folder = results.folder / "figures"
    (folder / "players-wins.png").write_bytes(b"\x89PNG of our last night")
    results.report(figures="png")
    assert (folder / "players-wins.png").read_bytes().endswith(b"night")
    (folder / "players-wins.png").unlink()
    caplog.clear()
    for _ in range(2):
        assert "not written by" not in typed("report", "out", "--figures", "PNG,pdf").stderr
    assert caplog.text == ""
    for figure in folder.glob("*.svg"):
        assert figure.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        assert figure.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(dicenight.InputError, match="did you mean 'png'"):
        results.report(figures=["pngg"])


def test_a_file_takes_missing_letters_from_installed_fonts_or_warns(caplog):
    """Matplotlib ships STIX, which has a Japanese letter that DejaVu Sans lacks."""
    pdf = Figure("name", "Ann", "", lambda axes: axes.set_xlabel("の")).as_file("pdf")
    assert len(set(re.findall(rb"/FontName /(\S+)", pdf))) == 2
    assert b"LastResort" not in pdf
    assert caplog.text == ""
    Figure("name", "\U00018b00", "", lambda axes: None).as_file("pdf")
    assert "No installed font has \U00018b00" in caplog.text


def test_the_answer_needs_no_matplotlib():
    dicenight.run("pig", replications=5, out="out", report=False)
    code = (
        "import sys, dicenight; from dicenight.report.base import report_of;"
        "report = report_of(dicenight.open_results('out').summary);"
        "report.findings(), report.all_figures(), report.all_tables();"
        "sys.exit('matplotlib' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
