"""A workbook is read as its owner sees it."""

import pytest
from helpers import DATA

from dicenight import InputError
from dicenight.scenario.roster import read_roster
from dicenight.scenario.stopwatch import read_stopwatch
from dicenight.scenario.text_files import InputFile

SAVED_BY_LIBREOFFICE = pytest.mark.parametrize("name", ["libreoffice.xlsx", "libreoffice.ods"])


def sample(name):
    return InputFile("book", (DATA / "sheets" / name).read_bytes())


@SAVED_BY_LIBREOFFICE
def test_formats_formulas_and_merged_cells(name):
    lasts = {"fumble": {"lasts": "10min"}}
    assert read_roster(sample(name)) == [
        {"name": "Ada", "group": "Quick", "speed": "2", "tiring": "10%", "haste": lasts},
        {"name": "Bea", "group": "Quick", "speed": "2", "tiring": "2.5%"},
        {"name": "Cy", "group": "Calm", "speed": "0.5"},
        {"name": "Dot", "group": "Calm"},
        {"name": "7", "group": "Calm", "speed": "1.25"},
    ]


@SAVED_BY_LIBREOFFICE
def test_what_is_not_seen_is_named(name):
    read_roster(file := sample(name))
    assert file.notes[:4] == [
        "book: took the sheet 'Players', and not 'Times'",
        "book: these rows are hidden or filtered out, and are not used: 7 (Eve)",
        "book: these columns are hidden, and are not used: Strategy",
        "book: errors and formulas without a value count as empty, in rows: 6",
    ]


@SAVED_BY_LIBREOFFICE
def test_times_in_any_format_belong_to_the_merged_player(name):
    times = read_stopwatch(sample(name))
    assert [time.seconds for time in times] == [1.22, 1.5, 0.9, 1.05, 2, 1.1]
    assert {time.player for time in times} == {"Ada"}


@pytest.mark.parametrize("name", ["club.xlsx", "club.ods"])
def test_the_sheet_with_a_fitting_header_is_taken(name):
    file = sample(name)
    assert read_roster(file) == [{"name": "José", "speed": "1.5", "tiring": "10%"}, {"name": "7"}]
    assert "book: took the sheet 'Players', and not 'About', 'Times'" in file.notes


@pytest.mark.parametrize("name", ["backslash.xlsx", "flat-package.xlsx"])
def test_a_package_that_is_laid_out_unusually(name):
    assert len(read_roster(sample(name))) == 12


@pytest.mark.parametrize(
    ("name", "cut", "cause"),
    [
        ("password.ods", None, "has a password"),
        ("libreoffice.xls", None, "in an old format"),
        ("far-cell.xlsx", None, "the limit is 1,000,000"),
        ("club.xlsx", -40, "damaged workbook"),
    ],
)
def test_a_refusal_names_its_cause(name, cut, cause):
    with pytest.raises(InputError, match=cause):
        read_roster(InputFile("book", sample(name).data[:cut]))
