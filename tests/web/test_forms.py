from dataclasses import replace

import pytest
from pydantic import Field
from web.client import PIG

from dicenight.games.pig import GAME
from dicenight.games.registry import Registry
from dicenight.plugin import Duration, Model, Whole
from dicenight.scenario.inheritance import bundled_scenarios
from dicenight.web.draft import read_draft
from dicenight.web.edits import Edit, edited
from dicenight.web.forms.jobs import job_form
from dicenight.web.forms.scenario import sections
from dicenight.web.page import job_tabs

REGISTRY = Registry()


class AllOpen(dict):
    def get(self, key, default):
        return True


def controls_of(text, registry=REGISTRY, folds=None):
    """By dotted path: each control, and the edits that the page sends before one of its own."""
    draft, found = read_draft(text, "test", registry), {}
    folds = AllOpen() if folds is None else folds

    def gather(controls, before):
        for control in controls:
            found[".".join(map(str, control.path))] = control, before
            gather(control.children, [*before, *filter(None, [control.ensure])])

    gather([*sections(draft, folds), *(job_form(draft, j, folds) for j in job_tabs())], [])
    return found


def after(text, *changes):
    return read_draft(edited(text, [Edit(**each) for each in changes], REGISTRY), "test", REGISTRY)


@pytest.mark.parametrize("name", ["evening", "strategies", "ticks", "gold-bag", "pig-hold"])
def test_a_bundled_scenario_has_controls_that_differ_in_their_ids(name):
    controls = [
        control for control, _ in controls_of(bundled_scenarios()[name].read_text()).values()
    ]
    assert len({control.id for control in controls}) == len(controls) > 30
    assert not any(control.problems for control in controls)


@pytest.mark.parametrize("job", job_tabs())
@pytest.mark.parametrize(
    "text",
    ["extends: fast-roller", "extends: pig", "extends: thunderstorm"]
    + [f"game: {game}" for game in ("farkle", "pencil", "left_center_right")],
)
def test_a_job_is_offered_with_values_that_it_accepts(text, job):
    draft = after(text, controls_of(text)[job][0].ensure)
    if job == "plan" and not draft.game.schedule:
        assert [problem.key for problem in draft.problems] == ["plan"]
    else:
        assert job in draft.scenario.jobs


def test_among_equals_a_job_asks_about_one_player_and_a_range_names_its_ends():
    controls = controls_of("game: farkle")
    path = "optimise.vary.players.Player 1.options.bank_at"
    assert [each.label for each in controls[path][0].children[:2]] == ["From", "To"]


def test_whatever_a_menu_or_a_switch_offers_is_accepted():
    text, refused, tried = "extends: prize-night\n", set(), 0
    for path, (control, before) in controls_of(text).items():
        if path.startswith(("rules", "haste", "timing.grab", "players.0.s", "strategies")):
            own = [*before, *filter(None, [control.ensure])]
            offers = [(own, choice) for choice in control.additions]
            offers += [(before, choice) for choice in (*control.menu, control.switch) if choice]
            for first, choice in offers:
                tried += 1
                if after(text, *first, choice.edit).problems:
                    refused.add((path, choice.label))
    assert tried > 50
    # These need a second value, and say so.
    assert refused <= {("rules.bell_table", "none"), ("rules.special_rolls", "Add a special roll")}


@pytest.mark.parametrize(
    ("text", "path", "keys"),
    [
        ("extends: prize-night", "rules.prizes.1.amount", ["rules", "prizes", 1, "amount"]),
        ("extends: fast-roller", "players.1.speed", ["players", 1, "speed"]),
        ("game: bunco", "players.0.speed", ["players", 0, "speed"]),
        (
            "game: pig\nplayers: [A, B]",
            "players.1.options.hold_at",
            ["players", 1, "options", "hold_at"],
        ),
        ("game: pig", "timing.roll.mean", ["timing", "roll", "mean"]),
    ],
)
def test_a_value_that_is_only_inherited_or_implied_can_be_changed_alone(text, path, keys):
    control, before = controls_of(text)[path]
    expected = holder = read_draft(text, "test", REGISTRY).scenario.to_dict()
    for key in keys[:-1]:
        holder = holder[key]
    holder[keys[-1]] = 3
    changed = after(text, *before, {"path": control.path, "value": "3"}).scenario.to_dict()
    assert changed | {"title": None} == expected | {"title": None}


def test_an_inherited_rule_can_be_switched_off():
    text = "extends: snake-eyes"
    switch = controls_of(text)["rules.wipe_out"][0].switch
    assert switch.chosen
    assert after(text, switch.undone).scenario.base.setup.rules.wipe_out is None


@pytest.mark.parametrize(
    ("text", "path", "stop"),
    [
        ("rules: {changeover: 1:30}", "rules.changeover", "1.5 min"),
        ("tiring: 0.1", "tiring", "10%"),
        ("tempo: 2.01", "tempo", "2"),
        ("replications: 20,000", "replications", "20000"),
        ("", "rules.timer", ""),
        ("", "smallest_effect", "1%"),
        ("", "confidence", "95%"),
        ("rules: {buy_in: $5}", "rules.buy_in", "$5"),
    ],
)
def test_a_slider_stands_at_the_value_however_it_is_written(text, path, stop):
    box = controls_of(f"game: bunco\n{text}")[path][0].box
    assert box.stops[box.stop] == stop


def test_a_problem_goes_to_the_narrowest_control_that_is_shown():
    text = "game: bunco\nrules: {dice: 9, sets: 0}\nplayers: [{name: Ann, speed: x}, Bea, Cy, Di]"

    def wrong(folds):
        return [path for path, (each, _) in controls_of(text, folds=folds).items() if each.problems]

    assert wrong(AllOpen()) == ["players.0.speed", "rules.sets", "rules.dice"]
    assert wrong({}) == ["players.0", "rules.sets", "rules.(More rules)"]


def test_a_plug_in_gets_controls_from_its_own_models():
    class Rules(Model):
        goal: Whole = Field(50, ge=1, title="The goal", description="Where it ends.")
        timer: Duration | None = None
        windy: bool = False
        luck: float = 0.5
        colour: str = "red"

    registry = Registry([replace(GAME, name="hog", rules=Rules, main_rules=())])
    controls = {
        path: control
        for path, (control, _) in controls_of(PIG.replace("pig", "hog"), registry, {}).items()
    }
    goal = controls["rules.goal"]
    assert (goal.label, goal.help, goal.box.text) == ("The goal", "Where it ends.", "50")
    assert "2 min" in controls["rules.timer"].box.stops
    assert controls["rules.windy"].switch.chosen is False
    assert controls["players.0.options.hold_at"].box.text == "25"
    assert "rules.colour" not in controls  # it is beyond the first few, in a fold
