import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from dicenight.basics.errors import InputError
from dicenight.games.registry import Registry
from dicenight.scenario.inheritance import bundled_scenarios
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.web import edits
from dicenight.web.text import PAGE, on_one_line, rewritten

TEXT = """\
# Our night
game: bunco
replications: 10,000     # enough

players:
  - {name: No, speed: 1.50}   # she is quick
  - {name: 007}
  - 'Null'
# The house's own
rules:
  changeover: 1:30
  sets: 1e1

# Last words
seed: 0x1
"""


def edit(path, how="set", value=None):
    return edits.Edit(path=path, how=how, value=value)


def edited(text, changes):
    return edits.edited(text, changes, Registry())


def read(text):
    problems = []
    document = read_yaml(text, PAGE, problems)
    assert not problems
    return document


def test_an_edit_changes_its_own_value_and_nothing_else():
    changed = edited(TEXT, [edit(["players", 0, "speed"], "set", "2.25")])
    assert changed == TEXT.replace("1.50", "2.25")


@pytest.mark.parametrize("name", bundled_scenarios())
def test_a_bundled_scenario_keeps_its_meaning_and_its_comments(name):
    text = bundled_scenarios()[name].read_text("utf-8")
    changed = edited(text, [edit(["seed"], "set", 7)])
    assert read(changed) == read(text) | {"seed": "7"}
    comments = [line.partition("#")[2] for line in text.splitlines() if "#" in line]
    assert [line.partition("#")[2] for line in changed.splitlines() if "#" in line] == comments


@pytest.mark.parametrize(
    "change",
    [
        edit(["players", 2], "remove"),
        edit(["players", 3], "set", {"name": "Dee"}),
        edit(["players", 2], "ensure", {"name": "Null"}),
        edit(["players"], "set", [{"name": "Dee"}]),
        edit(["players"], "remove"),
        edit(["rules", "sets"], "remove"),
        edit(["rules", "sets"], "set", {"a": {"b": 1}}),
        edit(["rules", "timer"], "set", "2 min"),
        edit(["rules", "sets"], "rename", "dice"),
        edit(["replications"], "remove"),
    ],
)
def test_a_comment_stays_above_the_key_that_it_is_about(change):
    changed = edited(TEXT, [change])
    assert changed.startswith("# Our night\n")
    assert "\n# The house's own\nrules:" in changed
    assert "\n\n# Last words\nseed:" in changed


@given(st.text(st.characters(exclude_categories=("C", "Z")) | st.just(" "), max_size=12))
def test_whatever_is_typed_is_read_back_as_typed(typed):
    changes = [edit(["title"], "set", typed), edit(["players", 0, "name"], "set", typed)]
    document = read(edited(TEXT, changes))
    assert document["title"] == document["players"][0]["name"] == typed


@pytest.mark.parametrize(
    "typed", ["null", "~", "a: b", "*", "7:00 pm", "1,000", "a #b", "a?", "?a"]
)
def test_text_that_yaml_would_misread_stays_text(typed):
    changes = [edit(["players", 0, "name"], "set", typed), edit(["rules", typed], "set", [typed])]
    document = read(edited(TEXT, changes))
    assert (document["players"][0]["name"], document["rules"][typed]) == (typed, [typed])
    assert read(f"a: {on_one_line([typed])}") == {"a": [typed]}


@pytest.mark.parametrize("player", [0, 1, 2])
def test_an_edit_does_not_reach_others_through_an_alias(player):
    text = """\
players:
  - &ann {name: Ann, speed: &own 2, strategy: &calm {ahead: 0.5}}
  - {name: Bea, strategy: *calm}
  - {<<: *ann, name: Cy}
"""
    expected = [dict(entry) for entry in read(text)["players"]]
    expected[player] |= {"strategy": {"ahead": "3"}, "speed": "4"}
    changes = [
        edit(["players", player, "strategy", "ahead"], "set", 3),
        edit(["players", player, "speed"], "set", 4),
    ]
    assert read(edited(text, changes))["players"] == expected


def test_what_is_implied_is_written_out_only_once():
    ensure = edit(["players"], "ensure", [{"name": "Player", "count": 12}])
    once = edited("players: 12\n", [ensure, edit(["players", 0, "speed"], "set", 2)])
    assert edited(once, [ensure]) == "players:\n  - {name: Player, count: 12, speed: 2}\n"


def test_a_block_can_be_emptied_and_filled_again():
    text = "rules:     # ours\n  sets: 2  # short\nseed: 3\n"
    emptied = edited(text, [edit(["rules", "sets"], "remove")])
    assert read(emptied) == {"rules": {}, "seed": "3"}
    assert read(edited(emptied, [edit(["rules", "dice"], "set", 2)]))["rules"] == {"dice": "2"}


@pytest.mark.parametrize(
    ("text", "change", "cause"),
    [
        ("a: [", edit(["a"]), "not valid YAML"),
        (TEXT, edit(["players", 9, "speed"]), "does not fit"),
        (TEXT, edit(["rules", "sets"], "rename", "changeover"), "already one called"),
        (TEXT, edit(["rules", "targets"], "parse", "[1, ]2]"), "rules.targets: this is not valid"),
        ("a: !!python/name:os.getcwd", edit(["a"]), "is not allowed"),
    ],
)
def test_an_edit_that_cannot_be_made_says_why(text, change, cause):
    with pytest.raises(InputError, match=cause):
        edited(text, [change])


def test_a_tab_after_a_value_and_an_unused_anchor_stay_as_they_are():
    text = "game: pig\t\nseed: 1\t# ours\nx-spare: &spare {speed: 2}\ntempo: &unused 2\n"
    changed = edited(text, [edit(["seed"], "set", 5), edit(["tempo"], "set", 3)])
    assert changed == text.replace("1", "5").replace("unused 2", "unused 3")


def test_the_aliases_of_a_removed_anchor_keep_its_value():
    text = "players:\n  - &ann {name: Ann, speed: &own 2}\n  - {name: Bea, speed: *own}\n"
    changed = edited(text + "  - {<<: *ann, name: Cy}\n", [edit(["players", 0], "remove")])
    assert read(changed)["players"] == [{"name": name, "speed": "2"} for name in ("Bea", "Cy")]


WORDS = st.sampled_from(["a", "b", "c", "No", "1.5", "two words", "x: y"])
VALUES = st.recursive(
    WORDS | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=8,
)
BLOCKS = st.dictionaries(WORDS, VALUES, min_size=1, max_size=4)


@given(BLOCKS, BLOCKS, st.sampled_from([False, None, True]))
def test_any_yaml_can_be_made_to_say_anything_else(before, after, in_brackets):
    text = "# Ours\n" + yaml.safe_dump(before, default_flow_style=in_brackets, width=30)
    changed = rewritten(text, after)
    assert read(changed) == after
    assert changed.startswith("# Ours\n")
