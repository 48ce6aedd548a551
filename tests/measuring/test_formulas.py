"""Formulas under `metrics`: their values, what is refused, and where they can stand."""

import re
from statistics import mean

import pytest
from helpers import ROOT, assert_estimate, assert_mean, columns, refusal, typed, written
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binom

import dicenight
from dicenight.execution.engines import Batch, play

# Seven players need a ghost.
NIGHT = {"game": "bunco", "players": 7, "rules": {"sets": 1}}


def played(metrics, count=4, scenario=NIGHT):
    base = dicenight.load(scenario | {"metrics": metrics}).base
    return play(Batch.of(base, range(count), "fast"))


SIGNS = ["+", "-", "*", "/", "//", "%", "==", "!=", "<", "<=", ">", ">=", "and", "or"]
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in SIGNS),
    *("(-{})", "(not {})", "abs({})", "({} ** 2)", "min({}, {})", "max({}, {})"),
    *("({} if {} else {})", "({} < {} <= {})"),
]
TERMS = ["wins", "buncos", "duration"]


@st.composite
def formulas(draw, depth=3):
    form = draw(st.sampled_from([*TERMS, "0", "3", "0.5", *(FORMS if depth else ())]))
    return form.format(*(draw(formulas(depth - 1)) for _ in range(form.count("{}"))))


@given(formulas())
def test_a_formula_means_what_it_does_in_python(formula):
    game = played({})
    try:
        expected = [
            eval(formula, {"wins": float(w), "buncos": float(b), "duration": float(duration)})
            for wins, buncos, duration in zip(*map(game.get, TERMS), strict=True)
            for w, b in zip(wins, buncos, strict=True)
        ]
    except ZeroDivisionError:
        with pytest.raises(dicenight.DicenightError, match="is not finite"):
            played({"x": formula})
    else:
        found = played({"x": {"formula": formula, "per": "player"}})["x"]
        assert found.ravel().tolist() == pytest.approx([*map(float, expected)])


def test_the_room_is_the_players_without_the_ghost():
    rooms = {"room_max": max, "room_min": min, "room_mean": mean, "room_sum": sum}
    found = played({f"of_{name}": f"{name}(points)" for name in rooms} | {"n": "room_sum(1)"}, 50)
    assert found["points"].shape == (50, 8)
    for name, function in rooms.items():
        expected = [function(night[:7]) for night in found["points"].tolist()]
        assert found[f"of_{name}"].tolist() == pytest.approx(expected)
    assert set(found["n"]) == {7}


def test_metrics_use_each_other_in_any_order():
    found = played({"top": "gap == 0", "gap": "best - points", "best": "room_max(points)"})
    assert (found["top"] == (found["points"] == found["best"][:, None])).all()


def test_a_metric_stands_beside_the_games_own_and_changes_none():
    metrics = {
        "top": {"formula": "points == room_max(points)", "label": "chance of the top score"},
        "hours": {"formula": "duration / 3600", "better": "less", "distribution": True},
        "worst": "room_max(longest_wait)",
        "changes": "lead_changes",
    }
    options = {"replications": 400, "report": False}
    plain = dicenight.run("fast-roller", out="plain", **options)
    own = dicenight.run("fast-roller", set={"metrics": metrics}, **options)
    for name, added in {"players": ["top"], "overall": ["hours", "worst", "changes"]}.items():
        assert own.table(name).drop_columns(added) == plain.table(name)
    summary = own.summary
    assert summary["players"]["Ann"].items() > plain.summary["players"]["Ann"].items()
    assert "top" in summary["groups"]["Guest"]
    assert_estimate(summary["overall"]["hours"], summary["overall"]["duration"]["mean"] / 3600)
    described = {
        name: [summary["metrics"][name][key] for key in ("meaning", "per", "kind", "better")]
        for name in metrics
    }
    assert described == {
        "top": ["chance of the top score", "player", "chance", "more"],
        "hours": ["hours", "replication", "amount", "less"],
        "worst": ["worst", "replication", "seconds", "less"],
        "changes": ["lead changes", "replication", "count", "more"],
    }
    assert dicenight.load(own.folder / "scenario.yaml").base.metrics == (
        dicenight.load("fast-roller", set={"metrics": metrics}).base.metrics
    )


def test_a_changed_formula_reuses_nothing_and_a_changed_label_everything():
    def run(formula, label="x"):
        metrics = {"x": {"formula": formula, "label": label}}
        results = dicenight.run(NIGHT | {"metrics": metrics}, replications=20, report=False)
        return results.table().to_pandas(), results._run.record["reused"]

    run("wins + 1")
    rows, reused = run("wins + 2")
    assert (reused, set(rows.x - rows.wins)) == (0, {2})
    assert run("wins + 2", "another")[1] == 20


def test_a_child_and_the_command_line_change_single_metrics():
    written("game: pig\nmetrics: [lead_changes, comebacks]", "parent.yaml")
    child = written("extends: parent\nmetrics: {comebacks: none, half: points / 2}")
    own = dicenight.load(child, set={"metrics.half.label": "half of it"}).base.own.metrics
    assert [metric.meaning for metric in own] == ["lead changes", "half of it"]
    assert not dicenight.load(child, set={"metrics": "none"}).base.own.metrics


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("x: pionts + 1", "did you mean 'points'"),
        ("x: lead_change", "did you mean 'lead_changes'"),
        ("x: room_maxx(wins)", "did you mean 'room_max'"),
        ("x: y + 1\n  y: x + 1", "in a circle: x -> y -> x"),
        ("x: x + 1", "cannot use itself"),
        ("wins: points", "has a metric of this name"),
        ("player: points", "has another meaning"),
        ("2x: points", "begins with no digit"),
        ("x: " + "1 + " * 200 + "1", "at most 500 characters"),
        ("x: " + "-" * 400 + "1", "operations deep"),
        ("x: " + "(" * 240 + "1" + ")" * 240, "cannot be read"),
        ("x: 1e999 * wins", "too large"),
        ("x: wins = 3", "compare with =="),
        ("x: {formula: max(wins, 3)}", "put quotes around"),
        ("x: max(wins)", "room_max goes over the players"),
        ("x: {formula: wins, per: replication}", "has a value for each player"),
        ("x: {formula: wins, better: higher}", "is not allowed"),
        ("x: [wins]", "expected a formula"),
        ("x: __import__('os')", "cannot be called"),
        *(
            (f'x: "{code}"', "is not allowed")
            for code in ("wins.real", "wins[0]", "'a'", "(lambda: 1)()", "[1 for a in wins]", "1j")
        ),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_formula_is_refused_with_its_place(entry, words):
    message = refusal(f"game: bunco\nmetrics:\n  {entry}")
    assert words in message
    assert re.search(r"night.yaml:[34]: metrics\.\w", message)


def test_a_value_that_is_not_finite_stops_the_job_and_can_be_replayed():
    first = next(at for at, wins in enumerate(played({}, 200)["wins"].tolist()) if 0 in wins)
    file = written("game: bunco\nplayers: 7\nrules: {sets: 1}\nmetrics: {x: points / wins > 3}")
    told = " ".join(typed("run", file, "-n", 200, status=1).stderr.split())
    assert f"In replication {first}, the metric x" in told
    assert "`a / b if b else 0`" in told
    assert dicenight.replay(file, first).events
    guarded = {"metrics.x": "points / wins if wins else 0"}
    assert dicenight.run(file, replications=200, set=guarded, report=False).summary
    row = dicenight.replay(file, first, set=guarded).players["Player 1"]
    assert row["x"] == (row["points"] / row["wins"] if row["wins"] else 0)


@pytest.mark.parametrize(("kind", "words"), [("count", "no count"), ("chance", "not 0 or 1")])
def test_a_value_is_never_rounded_to_fit_its_kind(kind, words):
    with pytest.raises(dicenight.DicenightError, match=words):
        played({"x": {"formula": "wins + 0.5", "kind": kind}})


def test_the_manuals_club_leader_is_as_likely_as_in_eight_separate_nights():
    page = (ROOT / "docs" / "metrics.md").read_text()
    club = written("game: bunco\n" + re.search("```yaml\n(.*?)```", page, re.DOTALL)[1])
    summary = dicenight.run(club, report=False).summary
    one, anybody = summary["groups"]["Player"]["as_good"], summary["overall"]["anybody"]
    assert f"{one['mean'] * 100:.1f} ± " in page
    assert f"{anybody['mean'] * 100:.0f} ± " in page
    assert_estimate(one, binom.sf(81, 144, 0.5))
    wins = columns({"game": "bunco", "rules": {"sets": 3}}, 80_000)["wins"]
    seasons = wins.reshape(-1, 8, 12).sum(axis=1).max(axis=1) >= 82
    assert_mean(seasons, anybody["mean"], anybody["se"])
