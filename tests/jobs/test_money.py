import pytest
from helpers import refusal

import dicenight
from dicenight.basics.values import are_one_currency, money_text, split_amount
from dicenight.report.base import report_of


def scenario(buy_in, *amounts, rules=None, **top):
    prizes = [{"name": f"P{at}", "by": "wins", "amount": each} for at, each in enumerate(amounts)]
    own = {"sets": 1, "buy_in": buy_in, "prizes": prizes} | (rules or {})
    return {"game": "bunco", "players": 7, "rules": own} | top


def summary_of(given, job=dicenight.run):
    return job(given, replications=20, workers=1, report=False).summary


@pytest.mark.parametrize(
    ("written", "amount", "currency"),
    [
        ("$25", "25", "$"),
        ("2.50 €", "2.50", "€"),
        ("R$ 10", "10", "R$"),
        ("₹100", "100", "₹"),
        ("CHF 20", "20", "CHF"),
        ("50 kr", "50", "kr"),
        ("25", "25", ""),
        ("25 min", "25 min", ""),
        ("#25", "#25", ""),
        ("$25€", "$25€", ""),
    ],
)
def test_the_currency_on_an_amount(written, amount, currency):
    assert split_amount(written) == (amount, currency)


def test_money_in_text():
    found = [money_text(*each) for each in ((-2.5, "$"), (1200, "EUR"), (3, "R$"), (4, ""))]
    assert found == ["-$2.50", "1,200 EUR", "R$3", "4"]


def test_which_currencies_may_be_the_same():
    assert all(are_one_currency(*pair) for pair in [("$", "CAD"), ("EUR", "€"), ("US$", "$")])
    assert not any(are_one_currency(*pair) for pair in [("$", "€"), ("EUR", "$"), ("EUR", "USD")])


@pytest.mark.parametrize(
    ("given", "currency"),
    [
        (scenario(5, 35), ""),
        (scenario(5, "£35"), "£"),
        (scenario(5, "100%", rules={"currency": "€"}), "€"),
        (scenario("$5", 35, currency="CAD"), "CAD"),
    ],
)
def test_the_currency_and_the_pot_are_told_and_stored(given, currency):
    summary = summary_of(given)
    assert (summary["currency"], summary["pot"], summary["remarks"]) == (currency, 35, [])
    assert [name for name, info in summary["metrics"].items() if info["money"]] == [
        "winnings",
        "profit",
    ]
    assert f"The pot is {money_text(35, currency)}." in report_of(summary).findings()
    stored = dicenight.load(given).to_dict()
    assert stored["rules"]["buy_in"] == 5
    assert summary_of(stored) == summary


def test_mixed_currencies_get_a_word():
    (remark,) = summary_of(scenario("$5", "€35"))["remarks"]
    assert "mixes the currencies $ and €" in remark


def test_prizes_over_the_pot_get_a_remark():
    assert summary_of(scenario("$5", 30, "20%"))["remarks"] == [
        "The prizes add up to $37, which is more than the pot of $35."
    ]
    assert summary_of(scenario(0.1, "10%", "20%", "70%"))["remarks"] == []
    assert summary_of(scenario(0, 30))["remarks"] == []


def test_a_sweep_has_no_one_pot_and_says_where_it_falls_short():
    summary = summary_of(scenario(5, 30, sweep={"rules.buy_in": ["$4", "$5"]}), dicenight.sweep)
    assert "pot" not in summary
    assert summary["paths"]["rules.buy_in"]["unit"] == "money"
    assert "In some of what was played, the prizes add up to $30" in summary["remarks"][0]


def test_a_gain_in_profit_is_not_told_in_percent():
    gains = summary_of("prize-night")["gains"]
    percents = {row["metric"]: row["percent"] for row in gains}
    assert percents["profit"] is None
    assert percents["winnings"] is not None


def test_what_is_no_money_is_refused():
    assert "rules.buy_in: expected an amount such as 25 or $25" in refusal(scenario("5 min"))
    assert "currency: expected a symbol" in refusal(scenario(5, currency="$25"))
