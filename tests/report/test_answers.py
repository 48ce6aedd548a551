"""What each job says, and that it says it plainly."""

import json
import re
import shutil

import pytest
from helpers import ROOT

import dicenight
from dicenight.report.base import report_of

ANN_AND_GUESTS = [{"name": "Ann"}, {"name": "Guest", "count": 11}]
TWO_GROUPS = [{"name": "Seniors", "count": 6, "speed": 0.6}, {"name": "Juniors", "count": 6}]


def told(job, scenario, count, **values):
    results = getattr(dicenight, job)(scenario, replications=count, set=values, report=False)
    return report_of(results.summary)


def first_column(table):
    return [row[0] for row in table.rows]


def numbers_in(sentence):
    return re.findall(r"\d[\d,.]*", re.sub(r"“.*?”|(Player|Guest) \d+", "", sentence))


@pytest.mark.parametrize("count", [1, 100])
@pytest.mark.parametrize(
    ("job", "scenario"),
    [
        *(
            ("run", name)
            for name in ("fast-roller", "my-night", "snake-eyes", "thunderstorm", "pig")
        ),
        *(("sweep", name) for name in ("speed-sweep", "best-speed", "pig-hold")),
        *(("compare", name) for name in ("strategies", "shot-clock", "pig-timer")),
    ],
)
def test_the_answer_is_one_short_sentence_and_no_text_holds_a_key(job, scenario, count):
    report = told(job, scenario, count)
    answer, figures = report.answer(), report.all_figures()
    assert len(answer) <= 125
    assert len(numbers_in(answer)) <= 2
    assert answer.endswith(".")
    assert ". " not in answer
    texts = [*report.findings(), *report.meanings(), *report.meanings().values()]
    texts += [text for figure in figures for text in (figure.title, figure.caption)]
    texts += [
        text
        for table in report.all_tables()
        for text in (table.title, *table.header, *first_column(table))
    ]
    keys = re.compile(r"[a-z]_[a-z]|\b(rules|players|timing)\.\w|s's|[{}]")
    assert [text for text in texts if keys.search(text.replace("remove_luck", ""))] == []
    assert len({figure.title for figure in figures}) == len(figures)


def test_the_answer_follows_the_data():
    def answer(speed):
        return told("run", "fast-roller", 500, **{"players.Ann.speed": speed}).answer()

    assert re.match(r"Ann gets \d+ more scorecard points .*, but 0\.\d+ fewer rounds", answer(4))
    assert re.match(r"Ann gets \d+ fewer scorecard points .*, but 0\.\d+ more rounds", answer(0.5))
    assert answer(1).startswith("A night lasts about")


def test_players_who_are_alike_appear_once_though_they_are_no_group():
    fast = [{"name": name, "speed": 2} for name in ("Ann", "Bea")]
    scenario = {"game": "bunco", "players": [*fast, "Cy", "Di", "Eve", "Flo", "Gil", "Hal"]}
    results = dicenight.run(scenario, replications=300, report=False)
    report, summary = report_of(results.summary), results.summary
    assert first_column(report.table())[:3] == ["Ann, speed 2", "Bea, speed 2", "Cy"]
    assert first_column(report.table().first_rows(7)) == ["Ann and Bea, speed 2", "Cy and 5 others"]
    assert not re.search(r"Ann(?! and Bea)|Cy", " ".join(results.findings))
    rows = results.table("players").to_pylist()
    points = [row["points"] for row in rows if row["player"] in ("Ann", "Bea")]
    assert summary["alike"][0]["means"]["points"]["mean"] == pytest.approx(sum(points) / 600)
    assert list(summary["groups"]) == ["*"]


@pytest.mark.parametrize(
    ("scenario", "values", "rows"),
    [
        ("pig", {}, ["Ann", "Bob"]),
        ("thunderstorm", {"players": 11}, [f"Player {seat}" for seat in range(1, 12)]),
        ("thunderstorm", {"rules.seating": "random"}, ["Player (all 4)"]),
    ],
)
def test_players_stay_apart_and_in_order_where_seats_matter(scenario, values, rows):
    assert first_column(told("run", scenario, 10, **values).table()) == rows


def test_a_seats_advantage_is_not_credited_to_speed():
    report = told("run", "thunderstorm", 50, **{"players.Player 4.speed": 2})
    assert report.summary["gains"] == []
    assert "from 23.2% for Player 1 to 27.5% for Player 4" in report.answer()
    assert "never who wins" in report.notes()[0]


def test_where_all_speeds_differ_the_yardstick_is_the_average_and_the_extremes_lead():
    players = [{"name": f"P{at}", "speed": 1.1 + at / 5} for at in range(8)]
    report = told("run", {"game": "bunco", "players": players}, 2000)
    assert re.match(r"P0 gets \d+ fewer scorecard points than the average player", report.answer())
    gains = [row["mean"] for row in report.summary["gains"] if row["metric"] == "points"]
    assert sum(gains) == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize(("groups", "first"), [("AAAABBBB", "The average"), ("ABBAABBA", "P0")])
def test_a_mixed_group_leads_the_answer_only_if_it_stands_out(groups, first):
    players = [
        {"name": f"P{at}", "speed": 1.1 + at / 5, "group": group} for at, group in enumerate(groups)
    ]
    report = told("run", {"game": "bunco", "players": players}, 200, remove_luck=True)
    assert report.answer().startswith(first)
    assert first_column(report.table())[-2:] == ["A (all 4)", "B (all 4)"]


def test_money_has_its_currency_and_its_pot():
    table = told("run", "prize-night", 200).table()
    assert table.title.endswith("with a pot of $72")
    column = table.header.index("prize money")
    assert all(re.fullmatch(r"\$\d(\.\d\d)? ± [\d.]+", row[column]) for row in table.rows)


def test_a_host_sees_each_chance_and_the_length_in_the_order_of_her_list():
    names = ["Zoe", "Ann", "Kim", "Bea", "Cy", "Di", "Eve", "Flo"]
    prizes = [{"name": name, "by": name, "amount": 20} for name in ("wins", "buncos")]
    scenario = {"game": "bunco", "players": names, "rules": {"buy_in": 5, "prizes": prizes}}
    even = told("run", scenario, 300)
    assert re.fullmatch(r"A night lasts .* has a \d\d% chance of a prize\.", even.answer())
    assert even.on_show() == ("*", ["any_prize", "duration"])
    for table in (even.table(), told("run", scenario, 300, **{"players.Kim.speed": 2}).table()):
        assert table.header[:4] == ["player", "any prize", "wins", "buncos"]
        assert [label.partition(",")[0] for label in first_column(table)] == names
        assert table.note.startswith("A night lasts about")


@pytest.mark.parametrize(
    ("amount", "remarks"),
    [
        (10, ["The prizes add up to $10, which is far less than the pot of $60."]),
        (50, []),
        (70, ["The prizes add up to $70, which is more than the pot of $60."]),
    ],
)
def test_prizes_far_from_the_pot_get_a_remark(amount, remarks):
    rules = {"buy_in": "$5", "prizes": [{"name": "Top", "by": "wins", "amount": amount}]}
    assert told("run", {"game": "bunco", "rules": rules}, 2).notes() == remarks


def test_a_gain_under_the_smallest_effect_does_not_lead():
    players = [{"name": "Kay", "speed": 0.7}, {"name": "Guest", "count": 11}]
    scenario = {"extends": "prize-night", "players": players, "remove_luck": True}
    report = told("run", scenario, 1000)
    wins = next(row for row in report.differences() if row["metric"] == "wins")
    assert 0 < wins["low"] < wins["mean"] < wins["smallest_effect"]
    assert re.match(r"Kay gets \d+ fewer scorecard points", report.answer())


def test_a_rule_is_told_by_whom_it_helps_and_not_by_the_average_chance():
    players = [{"name": "Ann", "speed": 1.5}, {"name": "Bea", "options": {"hold_at": 25}}, "Cy"]
    block = {"variants": {"a": {}, "b": {"rules.timer": "2 min"}}}
    report = told("compare", {"game": "pig", "players": players, "compare": block}, 5000)
    assert "Bea's chance of winning rises by" in report.answer()
    assert "average player's chance" not in " ".join(report.findings())


def test_a_run_shows_what_a_drawn_speed_does():
    speed = {"dist": "lognormal", "mean": 1, "sd": 0.3}
    report = told("run", {"game": "bunco", "players": 12}, 300, **{"players.*.speed": speed})
    assert re.match(r"The scorecard points rise from \d+ for the slowest", report.answer())
    assert report.lead_figure.name == "chart-points_by_speed"


def test_a_sweep_names_its_best_point_and_where_one_axis_changes_another():
    report = told("sweep", "speed-sweep", 300)
    assert report.answer().endswith("with Ann's speed at 0.25 and the bell rule “finish turn”.")
    gain = r"speed at 0.25 in place of 1, Ann gets 0\.[34]\d? more rounds won under “finish turn”"
    assert re.search(f"{gain}, but .* under “stop”", " ".join(report.findings()))


def test_a_sweep_names_a_peak():
    peak = r"points are highest inside the range, with Ann's speed at (1\.75|2[.\d]*): \+"
    assert re.search(peak, " ".join(told("sweep", "best-speed", 200).findings()))


@pytest.mark.parametrize(
    ("scenario", "answer"),
    [
        (
            {"game": "bunco", "sweep": {"rules.changeover": [60, 120]}},
            "With the changeover raised to 2 min, the length of the night rises by 23 min.",
        ),
        ("thunderstorm-tables", "With a rise in the number of players, the turns in a game rise"),
    ],
)
def test_a_sweep_answers_by_a_metric_that_has_something_to_tell(scenario, answer):
    assert told("sweep", scenario, 100).answer().startswith(answer)


def comparison(count, variants, **values):
    block = {"player": "Ann", "metric": "wins", "variants": variants}
    return told(
        "compare", {"game": "bunco", "players": ANN_AND_GUESTS, "compare": block}, count, **values
    )


def test_a_sole_winner_is_the_best_and_twins_are_too_close_to_call():
    slow = {"players.Ann.strategy": "dawdle"}
    alone = comparison(200, {"usual": {}, "slow": slow}, remove_luck=True)
    assert re.fullmatch(r"“slow” is best: Ann gets .* than with “usual”.", alone.answer())
    assert alone.lead_figure.title == "“slow” against “usual”, for Ann"
    assert all(meaning in alone.lead_figure.svg for meaning in ("rounds won", "buncos"))
    assert alone.further_figures[0].caption.startswith("Orange is the best.")
    twins = comparison(200, {"usual": {}, "slow": slow, "twin": slow}, remove_luck=True)
    assert twins.answer().startswith("“slow” or “twin” is best for Ann's rounds won")
    assert twins.lead_figure.caption.startswith("Orange cannot be told from the best.")


def test_a_comparison_between_groups_tells_the_fairest_and_each_gap():
    variants = {"as we are": {}, "all alike": {"players.Seniors.speed": 1}}
    block = {"between": ["Seniors", "Juniors"], "metric": "points", "variants": variants}
    report = told("compare", {"game": "bunco", "players": TWO_GROUPS, "compare": block}, 200)
    assert report.answer().startswith("“all alike” is fairest: it leaves Seniors and Juniors")
    gap = r"With “as we are”, the average player in Seniors gets .* fewer scorecard points than"
    assert re.search(gap, " ".join(report.findings()))
    assert first_column(report.table()) == ["all alike", "as we are"]
    assert report.lead_figure.name == "gaps"


def test_taking_the_luck_out_is_offered_and_then_valued():
    variants = {"usual": {}, "quicker": {"players.Ann.speed": 1.1}}
    assert "would help to decide this" in comparison(100, variants).notes()[0]
    report = comparison(100, variants, remove_luck=True)
    (note,) = report.notes()
    worth = re.search(r"for rounds won these 100 nights are worth about ([\d,]+) ordinary", note)
    factor = report.differences()[0]["luck_reduction"]
    assert int(worth[1].replace(",", "")) == pytest.approx(100 * factor, rel=0.05)
    assert (
        told("compare", "pig-timer", 5, remove_luck=False, **{"compare.metric": "turns"}).notes()
        == []
    )


def test_the_assumptions_are_those_of_the_scenario():
    def assumed(**values):
        return " ".join(told("run", "fast-roller", 2, **values).assumptions())

    assert "Nobody tires, fumbles or miscounts." in assumed()
    found = assumed(tiring="10%", haste={"fumble": {"chance": "2%", "lasts": "10s"}})
    assert "rolls take 10% longer for each hour. That is an assumption" in found
    assert "2% a roll at speed 1 and of 8% at twice that, and lose 10 s" in found
    assert "Nobody miscounts." in found


def test_summaries_of_format_1_are_told_too():
    shutil.copytree(ROOT / "tests" / "data" / "format-1", "old")
    for results in dicenight.open_results("old").runs:
        assert len(numbers_in(results.findings[0])) <= 2
        page = results.report().read_text()
        assert "<svg" in page
        assert "Nobody tires" in page
        stored = json.loads((results.folder / "summary.json").read_text())
        assert all(results.summary[key] == stored[key] for key in stored.keys() - {"metrics"})
