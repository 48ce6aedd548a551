"""`remove_luck` through whole jobs. Pig's first player wins 0.5347 (Neller)."""

import re

import pytest
from helpers import assert_estimate, numbers_of

import dicenight
from dicenight.report.base import method, report_of

VARIANTS = {"twenty": {}, "twenty-five": {"players.Player 1.options.hold_at": 25}}


def pig(job=dicenight.run, luck=True, count=4000, out="out", **keys):
    scenario = {"game": "pig", "remove_luck": luck, "replications": count} | keys
    return job(scenario, report=False, out=out)


def test_estimates_sharpen_while_rows_and_distributions_stay_raw():
    on, off = pig(), pig(luck=False)
    assert on.table() == off.table()
    assert on.table("overall") == off.table("overall")
    assert on.summary["distributions"] == off.summary["distributions"]
    sharp, plain = (each.summary["players"]["Player 1"]["wins"] for each in (on, off))
    assert "luck_reduction" not in plain
    assert sharp["luck_reduction"] == pytest.approx((plain["se"] / sharp["se"]) ** 2)
    assert sharp["luck_reduction"] > 5
    assert abs(sharp["mean"] - 0.5347) <= 4 * sharp["se"] + 0.00005
    assert on.summary["groups"]["*"]["wins"]["mean"] == 0.5


def test_it_is_off_if_left_out():
    assert (
        dicenight.run({"game": "pig"}, replications=2, report=False).summary["remove_luck"] is False
    )


def test_differences_and_precision_use_it():
    precision = {"metric": "wins", "half_width": 0.01}
    on, off = (
        pig(dicenight.compare, luck, compare={"variants": VARIANTS}, precision=precision).summary
        for luck in (True, False)
    )
    assert on["replications"] * 3 < off["replications"]
    sharp, plain = (
        next(row for row in each["differences"] if row["metric"] == "wins") for each in (on, off)
    )
    assert_estimate(plain | {"se": (plain["se"] ** 2 + sharp["se"] ** 2) ** 0.5}, sharp["mean"])


def test_the_numbers_are_the_same_after_a_resume_and_on_simpy():
    pig(count=33)
    resumed = pig(count=130).summary
    scenario = {"game": "pig", "remove_luck": True, "replications": 130}
    fresh = dicenight.run(scenario, engine="simpy", workers=1, report=False).summary
    assert numbers_of(resumed) == numbers_of(fresh)
    assert resumed["players"]["Player 1"]["wins"]["luck_reduction"] > 1


def told(scenario, job=dicenight.run):
    results = job({"remove_luck": True} | scenario, workers=1, engine="fast", report=False)
    return results.summary, " ".join([*results.findings, *method(report_of(results.summary), None)])


@pytest.mark.parametrize(
    "keys",
    [
        {"seed": 9, "players": 3, "rules": {"goal": 1}},
        {"seed": 192, "players": [{"name": "Ann", "options": {"hold_at": 1}}, "Bea", "Cy"]},
    ],
)
@pytest.mark.parametrize("count", [30, 100])
def test_with_few_games_a_chance_is_a_chance_and_has_a_margin(keys, count):
    summary, text = told({"game": "pig", "replications": count} | keys)
    for wins in (own["wins"] for own in summary["players"].values()):
        assert 0 <= wins["low"] <= wins["mean"] <= wins["high"] <= 1
        assert wins["high"] - wins["low"] > 1 / count
    assert ("was left in" in text) == (count == 30)
    assert count > 30 or not ("subtracted" in text or "worth about" in text)


def test_nights_are_valued_only_for_the_metric_of_the_answer():
    variants = {"a": {}, "b": {"players.Player 1.speed": 1.01}}
    scenario = {"game": "bunco", "players": 8, "rules": {"sets": 1}, "replications": 200, "seed": 3}
    block = {"metric": "buncos", "variants": variants}
    summary, text = told(scenario | {"compare": block}, dicenight.compare)
    assert max(row.get("luck_reduction", 1) for row in summary["differences"]) <= 200 / 2
    assert not re.search(r"illion|taken out, for (?!buncos)", text)


def test_a_game_with_no_terms_says_so():
    _, text = told({"game": "left_center_right", "replications": 100})
    assert "has no luck terms" in text
    assert "subtracted" not in text
