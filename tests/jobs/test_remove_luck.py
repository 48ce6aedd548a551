"""`remove_luck` through whole jobs. Pig's first player wins 0.5347 (Neller)."""

import pytest
from helpers import assert_estimate, numbers_of

import dicenight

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
