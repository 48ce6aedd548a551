"""A search's rows of bands: as a strategy, and in words."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dicenight.jobs.optimise.domain import TablePace, bands_of, strategy_of
from dicenight.report.jobs.optimise import advice, in_detail
from dicenight.timing.strategy import Strategy

TABLES = ("head", "side")
STEADY = TablePace((), (1,))


@st.composite
def rows(draw):
    edges = sorted(draw(st.sets(st.integers(-3, 3), max_size=3)))
    return TablePace.of(edges, [draw(st.sampled_from([0.5, 1, 2])) for _ in range(len(edges) + 1)])


def factor_of(written, table, lead):
    """As docs/players.md defines a strategy."""
    strategy = {} if written == "steady" else written
    sign = "ahead" if lead > 0 else "behind" if lead < 0 else "level"
    factor = strategy.get("always", 1) * strategy.get(sign, 1) * strategy.get(table, 1)
    for condition in strategy.get("when", ()):
        ends = condition.get("lead", {})
        within = ends.get("at_least", lead) <= lead <= ends.get("at_most", lead)
        factor *= condition["factor"] if within and condition.get("table", table) == table else 1
    return factor


@given(rows(), rows(), st.booleans())
def test_the_written_strategy_has_each_bands_factor(head, side, alike):
    both = [head, head if alike else side]
    written = strategy_of(TABLES, both)
    assert written == "steady" or Strategy.model_validate(written)
    for table, row in zip(TABLES, both, strict=True):
        for lead in range(-5, 6):
            assert factor_of(written, table, lead) == row.factors[row.band_at(lead)]


def pace(head, side):
    return {"bands": bands_of(TABLES, [head, side]), "slowest": 0.5, "fastest": 2}


@pytest.mark.parametrize(
    ("head", "side", "words"),
    [
        (STEADY, STEADY, "keep your usual pace"),
        (TablePace((), (2,)), TablePace((), (2,)), "roll fast"),
        (TablePace((), (0.5,)), STEADY, "at the head table, roll slowly"),
        (
            STEADY,
            TablePace((-3, 0), (2, 1.5, 0.5)),
            "at a side table, roll slowly unless you are behind, and then fast",
        ),
        (STEADY, TablePace((3,), (1, 0.5)), "at a side table, roll slowly when 3 or more ahead"),
        (STEADY, TablePace((-1,), (2, 1)), "at a side table, roll fast when 2 or more behind"),
        (
            TablePace((), (2,)),
            TablePace((1,), (2, 0.5)),
            "at the head table, roll fast; "
            "at a side table, roll fast unless you are ahead, and then slowly",
        ),
    ],
)
def test_a_pace_is_said_briefly(head, side, words):
    assert advice(pace(head, side)) == words


def test_the_detail_gives_every_band():
    assert in_detail(pace(STEADY, TablePace((-5, -1, 3), (2, 1.5, 1, 0.5)))) == (
        "At the head table, no change of pace clearly helps. At a side table, roll "
        "twice as fast when 6 or more behind, "
        "1.5 times as fast when 2 to 5 behind, "
        "at the usual speed when at most 1 behind and at most 2 ahead and "
        "half as fast when 3 or more ahead."
    )
