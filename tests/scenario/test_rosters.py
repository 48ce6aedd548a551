"""Rosters as people and forms write them."""

import pandas as pd
import pyarrow as pa
import pytest
from helpers import DATA, written

import dicenight
from dicenight.scenario.roster import read_roster
from dicenight.scenario.text_files import InputFile

EIGHT = ["Ada", "Bea", "Cleo", "Dot", "Eve", "Fay", "Gia", "Hope"]


def sample(name):
    return (DATA / "sheets" / name).read_bytes()


def read(data, options=()):
    file = InputFile("dropped", data if isinstance(data, bytes) else data.encode())
    return read_roster(file, options), "\n".join(file.notes)


@pytest.mark.parametrize(
    ("data", "names", "note"),
    [
        (sample("first-last.csv"), [f"{name} Example" for name in EIGHT], "First Name, Last Name"),
        (sample("form-export.csv"), EIGHT, "not used: Timestamp"),
        (sample("with-subs.csv"), EIGHT, "not seated: Ida, Jo"),
        ("ID,Name,What is your name?\n1,,Ada\n2,,Bea", EIGHT[:2], "from: What is your name?"),
        ("Name (First),Name (Last)\nAda,X", ["Ada X"], "the names are from"),
        ("Name,First name,Team name\nAda X,Ada,Reds", ["Ada X"], "not used: First name, Team"),
        ("Players\nNo.,Name,Phone\n1,Ada,5\n2,Bea,6", EIGHT[:2], "above it are passed over: 1"),
        ("Name\nTable 1\nAda\nNAME\nTable 2:\nBea\nTotal: 2", EIGHT[:2], "Table 2: (line 5)"),
        ("Name\nAda\nWaiting list\nName,Speed\nBea,2", None, "more cells"),
        ("Name,Speed\nAda,1\n\nSeniors,\nSpeed,Name\n2,Bea", EIGHT[:2], "Seniors (line 4)"),
        ("Name,Speed\nAda,1\nSubs,Speed\nIda,1", ["Ada"], "not seated: Ida"),
        ("Name,Speed,Phone\nAda,1,5\nSubs,,call first\nIda,1,6", ["Ada"], "not seated: Ida"),
        ("Name,Speed\nAda,1\nBea,\nName,Speed\nCleo,2", EIGHT[:3], "but are seated; put"),
        ("| Name | Speed |\n|---|---|\n| Ada | 1 |", ["Ada"], ""),
        ("Here:\n```csv\nname\nAda\n```\nEnjoy", ["Ada"], "Markdown fence"),
        ("Name\nSub\nMax\nGuest\nNULL", ["Sub", "Max", "Guest", "NULL"], ""),
        ("Name,Coming?\nAda,Yes\nBea,No", EIGHT[:2], "stay away, but are seated: Bea"),
        ('name,note\nAda,"two\nlines"\nBea,', EIGHT[:2], "not used: note"),
        (sample("unclosed-quote.csv"), None, "dropped:5: a quote"),
        ('name,note\nAda,"cake\nBea,\nCleo,"late\nDot,', None, "dropped:2: a quote"),
        ("Name,Speed\nAnn,1\nSum,1.2\nMin,0.8\nMax,1.5", ["Ann", "Sum", "Min", "Max"], "as a name"),
        ("Name,Speed,Age\nAda,1,30\nBea,1,40\nSum,2,35", [*EIGHT[:2], "Sum"], "as a name"),
        ("Name,Speed\nAda,1\nBea,2\nSum,3\nMax,2", EIGHT[:2], "are passed over: 4, 5"),
        ("Group,Name\nAverage,Ada\nN,Bea\nTotal,2", EIGHT[:2], "are passed over: 4"),
        ("Name\nAda\nSubs\nIda\n-- New --\nName\nBea", EIGHT[:2], "not seated: Ida"),
        ("Name\n** New **\n**Ada**", ["**Ada**"], "look like titles, but are seated"),
        ("Name\n* Ada\nBea\n* is the host", ["* Ada", "Bea"], "not players: * is the host"),
        ("Name,Tiring (%)\nAda,0.1", ["Ada"], "0.1 is read as 0.1%; if it means 10%"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_who_is_seated_and_what_is_said(data, names, note):
    if names is None:
        with pytest.raises(dicenight.InputError, match=note):
            read(data)
    else:
        entries, notes = read(data)
        assert [entry["name"] for entry in entries] == names
        assert note in notes


def test_letter_case_splits_no_group():
    entries, notes = read(sample("group-case.csv"))
    assert [entry["group"] for entry in entries] == ["Seniors"] * 4 + ["New"] * 4
    assert "one group: Seniors, seniors, SENIORS" in notes


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("mac_roman", "Jürgen"),
        *(("cp1252", name) for name in ("José", "O’Brien", "Mary–Jo")),
        *(("cp1250", name) for name in ("Łucja", "Jiří")),
        ("cp1251", "Наташа"),
    ],
)
def test_a_guessed_encoding_is_named_with_the_words_that_it_gives(encoding, name):
    entries, notes = read(f"name\n{name}\n".encode(encoding))
    assert entries == [{"name": name}]
    assert f"which gives {name};" in notes


def test_columns_become_nested_keys():
    entries, _ = read(
        "Name;Tiring (%);Comfort;haste.fumble.chance;Fumble lasts (s);miscount_chance;Hold at;"
        "options.goal\nAda;10;1,5;2,5%;10;1%;25;3",
        ["hold_at"],
    )
    haste = {
        "comfort": "1.5",
        "fumble": {"chance": "2.5%", "lasts": "10s"},
        "miscount": {"chance": "1%"},
    }
    options = {"hold_at": "25", "goal": "3"}
    assert entries == [{"name": "Ada", "tiring": "10%", "haste": haste, "options": options}]


def test_a_games_options_reach_its_players():
    written("name,hold_at,phone\nAda,25,5\nBea,15,6\n", "players.csv")
    for loaded in (
        dicenight.load({"game": "pig", "players": "players.csv"}),
        dicenight.load({"game": "pig"}, set={"players": "players.csv"}),
    ):
        assert [each["options"]["hold_at"] for each in loaded.to_dict()["players"]] == [25, 15]


TABLE = pd.DataFrame({"Name": ["Ada", "Bea"], "Speed": [2, None], "count": [None, 3], "age": 40})


@pytest.mark.parametrize(
    "table",
    [TABLE, TABLE.set_index("Name"), TABLE.to_dict("records"), pa.Table.from_pandas(TABLE)],
    ids=["frame", "indexed", "records", "arrow"],
)
def test_a_table_in_python_is_a_roster(table):
    wanted = [{"name": "Ada", "speed": 2}, {"name": "Bea", "count": 3}]
    wanted = dicenight.load({"game": "bunco", "players": wanted}).to_dict()
    assert dicenight.load({"game": "bunco", "players": table}).to_dict() == wanted
    assert dicenight.load({"game": "bunco"}, set={"players": table}).to_dict() == wanted


@pytest.mark.parametrize(
    ("players", "cause"),
    [
        (TABLE[["Speed"]], "needs a column called name"),
        (TABLE[["Name", "Speed", "Speed"]], "two columns of one name"),
        (TABLE.to_numpy(), "expected a name"),
        ([{"name": "Ada", "hast": {"comfort": 2}}], "did you mean 'haste'"),
        (object(), "expected a list"),
    ],
)
def test_anything_else_is_bad_input(players, cause):
    with pytest.raises(dicenight.InputError, match=cause):
        dicenight.load({"game": "bunco", "players": players})
