import csv
import shutil
from xml.etree import ElementTree

import pytest
from helpers import AWKWARD_NAMES, cli, written

import dicenight
from dicenight.report.numbers import Unit, time_span


def labels_in(figure):
    return [it.text for it in ElementTree.parse(figure).iter("{http://www.w3.org/2000/svg}text")]


@pytest.mark.parametrize(
    ("unit", "estimate", "text"),
    [
        (Unit(), (467.714, 467.2, 468.22), "467.7 ± 0.5"),
        (Unit(), (1.5481, 1.536, 1.5602), "1.548 ± 0.012"),
        (Unit(), (12, 12, 12), "12"),
        (Unit(), (3.5, None, None), "3.5"),
        (Unit.of("seconds", 6000), (6000, 5970, 6030), "100.0 ± 0.5 min"),
        (Unit.of("chance", 0), (0, 0, 0.036), "0% (0–4)"),
    ],
)
def test_numbers_have_the_digits_that_their_interval_earns(unit, estimate, text):
    assert unit.with_margin(dict(zip(("mean", "low", "high"), estimate, strict=True))) == text


def test_a_time_span_is_rounded_up():
    assert [time_span(it) for it in (9.91, 180, 190.2, 3541, 6661)] == [
        "10 s",
        "3 min",
        "3 min 11 s",
        "1 h 0 min",
        "1 h 52 min",
    ]


def test_the_sentences_follow_the_data():
    def first(speed):
        return dicenight.run(
            "fast-roller", replications=2000, set={"players.Ann.speed": speed}, report=False
        ).findings[0]

    assert "more scorecard points" in first(2)
    assert "fewer scorecard points" in first(0.5)
    assert first(1).startswith("In a night, the average player has")


def test_where_all_speeds_differ_the_yardstick_is_the_average_and_the_extremes_lead():
    players = [{"name": f"P{at}", "speed": 1.1 + at / 5} for at in range(8)]
    results = dicenight.run({"game": "bunco", "players": players}, replications=2000, report=False)
    assert results.findings[0].startswith("Compared with the average player, P0 (speed 1.1)")
    gains = [it["mean"] for it in results.summary["gains"] if it["metric"] == "points"]
    assert sum(gains) == pytest.approx(0, abs=1e-6)


def test_a_seats_advantage_is_not_credited_to_speed():
    results = dicenight.run("thunderstorm", replications=50, set={"players.Player 4.speed": 2})
    assert results.summary["gains"] == []
    assert "exactly, from 23.21% for Player 1 to 27.46% for Player 4" in results.findings[0]


def test_names_stay_text_in_the_terminal_and_in_spreadsheets():
    written(dicenight.load({"game": "thunderstorm", "players": AWKWARD_NAMES}).to_yaml())
    for command in (["run", "-n", 20, "--no-report"], ["replay"], ["check"]):
        printed = cli(command[0], "night.yaml", *command[1:]).stdout
        assert all(name in printed for name in AWKWARD_NAMES)
    results = dicenight.open_results("results/night")
    with (results.folder / "estimates.csv").open(encoding="utf-8-sig") as file:
        players = {row["player"] for row in csv.DictReader(file)}
    assert {"'=1+1", "Zoë 李"} <= players
    assert "=1+1" in results.table("estimates")["player"].to_pylist()


def test_a_figure_of_two_hundred_players_labels_only_the_unusual():
    results = dicenight.run("fast-roller", replications=50, set={"players.Guest.count": 199})
    labels = labels_in(results.folder / "figures" / "players-points.svg")
    assert "Ann" in labels
    assert len(labels) < 15


def test_a_sweep_of_two_axes_gets_curves_and_heat_maps():
    figures = dicenight.sweep("speed-sweep", replications=20).folder / "figures"
    assert {"Ann's speed", "finish_turn", "stop"} <= set(labels_in(figures / "effect-1-wins.svg"))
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
@pytest.mark.parametrize("count", [1, 12])
def test_any_value_can_be_an_axis(game, axes, count):
    results = dicenight.sweep({"game": game, "sweep": axes}, replications=count, out="out")
    assert len(results.table("overall")) == count * len(results.summary["points"])
    assert ">nan" not in (results.folder / "report.html").read_text()


def test_the_report_is_rebuilt_from_the_summary_alone(tmp_path):
    dicenight.run("thunderstorm", replications=50, out="out")
    page = tmp_path / "out" / "report.html"
    before = page.read_text()
    page.unlink()
    shutil.rmtree("out/data")
    cli("report", "out")
    assert page.read_text() == before
    assert "dicenight run out/runs/001-run/scenario.yaml --out out" in before


def test_results_display_in_a_notebook():
    shown = dicenight.run("fast-roller", replications=50, report=False)._repr_html_()
    assert all(part in shown for part in ("Compared with", "<svg", "<table"))
    assert "<html" not in shown
