import re

import pytest
from helpers import AWKWARD_NAMES

import dicenight
from dicenight.report.page import report_page

LONG = "of the Featherstonehaugh-Cholmondeley family and their many friends"
CATEGORIES = ["wins", "head_rounds", "points_rolled", "fuzzy_die", "fewest_points"]


def crowded(players, prizes, end):
    names = [*AWKWARD_NAMES, *(f"Player {number} {LONG}" for number in range(players))]
    return {
        "game": "bunco",
        "title": f"The night {LONG}",
        "players": [{"name": names[at], "speed": 1 + at / 20} for at in range(players)],
        "rules": {
            "targets": [1],
            "buy_in": "$5",
            "breaks": [{"after_set": 3, "lasts": "5 min"}, {"after_set": 90, "lasts": "5 min"}],
            "prizes": [
                {"name": names[at], "by": CATEGORIES[at % 5], "amount": "€1012.50"}
                for at in range(prizes)
            ],
        },
        "plan": {"start": "10:30 pm", "end": end, "last_time": {"sets": 1, "took": "1 min"}},
    }


def page_of(scenario, visit):
    return visit(dicenight.plan(scenario, replications=30, workers=1).report())


def assert_prints_on_one_sheet(page):
    for paper in ("A4", "Letter"):
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) == 1
    # A4 less its margins: nothing may be cut off at the side either.
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 703, "height": 1000})
    assert page.evaluate(
        """[...document.querySelectorAll('.sheet table')].every(table =>
            table.getBoundingClientRect().width
            <= table.closest('.table').getBoundingClientRect().width + 1)"""
    )


def test_the_sheet_opens_with_the_answer_and_has_all_that_a_host_needs(visit):
    page = page_of("evening", visit)
    assert_prints_on_one_sheet(page)
    assert page.locator(".answer p").first.inner_text() == "4 sets fit before 9:30 pm."
    printed = page.locator("main").inner_text()
    for wanted in (r"Set 1\s+7:00 pm", "pot of \\$60", r"Winner\s+\$21", r"Newcomers \(4\)\s+\$"):
        assert re.search(wanted, printed)
    assert "any prize" in printed
    assert "Method" not in printed


@pytest.mark.parametrize(("players", "prizes", "end"), [(24, 20, "11:02 pm"), (8, 8, "10:54 pm")])
def test_a_crowded_plan_prints_on_one_sheet_too(visit, players, prizes, end):
    page = page_of(crowded(players, prizes, end), visit)
    assert_prints_on_one_sheet(page)
    assert AWKWARD_NAMES[0] in page.locator(".chances").inner_text()
    assert f"Player {players - 6} " in page.content()


@pytest.mark.parametrize(
    ("rules", "end", "wanted"),
    [
        ({}, "8pm", "What to expect"),
        ({"buy_in": "£2"}, "7:05 pm", "The pot is £24."),
        ({"prizes": [{"name": "Crown", "by": "wins"}]}, "8pm", "Each of the 12 players"),
    ],
)
def test_a_page_needs_no_pot_no_prizes_and_one_night(rules, end, wanted):
    scenario = {"game": "bunco", "rules": rules, "plan": {"start": "7pm", "end": end}}
    results = dicenight.plan(scenario, replications=1, workers=1, report=False)
    assert wanted in report_page(results.summary)
