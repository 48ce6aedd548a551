"""What optimise and plan claim, held to truths that Hypothesis plants in made-up games."""

import math
import re
import zlib
from itertools import combinations

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import dicenight
from dicenight.basics.values import Whole
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.plugin import Game, Metric, Model, Pause, RefusalError, Schedule
from dicenight.report.base import report_of

both_ways = pytest.mark.parametrize("better", ["more", "less"])
few = settings(max_examples=8)
# The mean is 100 plus these, so the smallest effect is about 1. The noise has an sd of 1.
truths = st.lists(
    st.integers(-8, 8).map(lambda step: 5 * step), min_size=5, max_size=5, unique=True
)
XS = [0, 1, 2, 3, 4]


class Rules(Model):
    x: Whole = 0
    idle: Whole = 0


def searched(truth, better, rules=(), lowest=-9, fresh=200, **block):
    """`truth` takes x and Ann's speed. The cost is x, with a little noise."""

    def kernel(setup, seed, first, count):
        x, ann = setup.rules.x, setup.players[0]
        mean = 100 + truth(x, math.prod(ann.speed_range()) ** 0.5)
        own = zlib.crc32(repr((setup.rules, mean)).encode())
        noise = np.random.default_rng([seed, first, own]).normal(size=(count, 3))
        return {"marks": mean + noise[:, :2], "cost": x + noise[:, 2] / 10}

    def check(setup):
        if setup.rules.x < lowest:
            raise RefusalError("rules.x", "is too low")
        return 1

    metrics = [
        Metric("marks", "marks", better=better, kind="amount", headline=True),
        Metric("cost", "cost", better="less", kind="amount", per="replication"),
    ]
    game = Game(
        name="made_up",
        description="",
        rules=Rules,
        metrics=metrics,
        play=None,
        kernel=kernel,
        check=check,
    )
    scenario = {"game": "made_up", "players": ["Ann", "Bob"], "rules": dict(rules)}
    block = {"player": "Ann", "metric": "marks", "budget": 4000, "vary": {"rules.x": XS}} | block
    loaded = dicenight.load(scenario | {"optimise": block, "replications": fresh}, plugins=[game])
    return report_of(answer_in_memory(loaded.jobs["optimise"], Execution("fast", workers=1)))


def listed(values, better, **keys):
    return searched(lambda x, speed: values[x], better, **keys)


def best_of(values, better, among=XS):
    return (max if better == "more" else min)(among, key=values.__getitem__)


def gain_in(sentence):
    amount, word = re.search(
        r"Ann gets ([\d.]+)(?: ± [\d.]+)? (more|fewer) marks", sentence
    ).groups()
    return float(amount) * (1 if word == "more" else -1)


def near(truth):
    return pytest.approx(truth, abs=0.9)


def drawn(figure):
    figure.draw(axes := Figure().add_subplot())
    return axes


def said(report):
    return " ".join(report.findings())


@both_ways
@pytest.mark.parametrize("reverse", [False, True])
@few
@given(values=truths)
def test_a_search_names_the_best_and_its_gain_everywhere(better, reverse, values):
    wanted = {"more": "less", "less": "more"}[better] if reverse else better
    goal = {"more": "most", "less": "least"}[wanted]
    report = listed(values, better, **({"goal": goal} if reverse else {}))
    best = best_of(values, wanted)
    gain = values[best] - values[0]
    if best == 0:
        assert report.answer() == "Nothing that was tried clearly beats the scenario as written."
        assert report.to_paste() == ""
    else:
        assert report.answer().startswith(f"The best choice has the x at {best}: ")
        assert [gain_in(sentence) for sentence in report.findings()[:2]] == [near(gain)] * 2
        assert yaml.safe_load(report.to_paste()) == {"rules": {"x": best}}
    _, mean, change = report.table().rows[0]
    assert [float(cell.split()[0]) for cell in (mean, change)] == near([100 + values[best], gain])
    means = next(table for table in report.tables() if table.title.startswith("All means"))
    assert {row[0]: float(row[1].split()[0]) for row in means.rows} == near(
        {"as written": 100 + values[0], "best": 100 + values[best]}
    )
    _, dots, _, ring = drawn(report.picture()).lines
    assert list(dots.get_ydata()) == near([value - values[best] for value in values])
    assert list(ring.get_xdata()) == [best]
    assert not re.search("could not|cannot tell|not matter|wider", said(report))


@both_ways
@few
@given(values=truths, most=st.integers(0, 3), own=st.sampled_from(XS), upwards=st.booleans())
def test_a_search_keeps_to_a_constraint(better, values, most, own, upwards):
    end, words = ("at_least", "at least") if upwards else ("at_most", "at most")
    allowed = XS[most + 1 :] if upwards else XS[: most + 1]
    limit = {"metric": "cost", end: most + 0.5}
    report = listed(values, better, rules={"x": own}, subject_to=limit)
    best = best_of(values, better, allowed)
    assert report.answer().startswith(
        "Nothing" if best == own else f"Within the constraints, the best choice has the x at {best}"
    )
    kept = re.search(rf"As asked, it keeps the cost {words} {most}.5 on .* is (\S+)", said(report))
    assert float(kept[1]) == pytest.approx(best, abs=0.1)
    assert ("as written does not meet the constraints" in said(report)) == (own not in allowed)
    assert [row[0] for row in report.table().rows] == ["marks", "cost"]
    ((_, as_written, found),) = next(report.tables()).rows
    assert as_written.endswith("met" if own in allowed else "missed")
    assert found.endswith("met")
    crosses = drawn(report.picture()).lines[2]
    assert list(crosses.get_xdata()) == [x for x in XS if x not in allowed]
    assert "the search saw" not in said(report)


@both_ways
def test_a_search_says_when_only_the_scenario_as_written_keeps_a_constraint(better):
    limit = {"metric": "cost", "at_most": -0.5}
    report = searched(lambda x, speed: 5 * x, better, rules={"x": -1}, subject_to=limit)
    assert report.findings()[:2] == [
        "The search found no choice that meets the constraints.",
        "The nearest choice that was found has the x at 0.",
    ]
    assert "The nearest fails to keep the cost at most -0.5" in said(report)
    assert "The scenario as written does meet them." in report.notes()
    assert report.to_paste() == ""


@both_ways
@pytest.mark.parametrize("slope", [5, -5])
@pytest.mark.parametrize("lowest", [0, 1])
def test_a_wider_range_is_suggested_at_the_end_that_has_one(better, slope, lowest):
    span = {"rules.x": {"from": 1, "to": 5}}
    report = searched(lambda x, speed: slope * x, better, {"x": 3}, lowest, vary=span)
    end = "high" if (slope > 0) == (better == "more") else "low"
    wanted = f"The x is at the {end} end of its range, so a wider range may do better."
    exists = end == "high" or lowest == 0
    assert [note for note in report.notes() if "wider" in note] == [wanted] * exists
    assert "refused" not in said(report)


@both_ways
@few
@given(values=truths)
def test_a_search_tells_what_does_not_matter_with_the_threshold(better, values):
    report = listed(values, better, vary={"rules.x": XS, "rules.idle": [0, 1]}, budget=20_000)
    told = re.search(
        r"Near the best, (.*) does not matter to Ann's marks: .* (\S+)\.", said(report)
    )
    threshold = 1 + values[best_of(values, better)] / 100
    assert (told[1], float(told[2])) == ("the idle", pytest.approx(threshold, abs=0.06))


@both_ways
def test_equals_are_tied_and_no_others(better):
    """Now and then, luck tells two equals apart."""
    told = 0
    for pair in combinations([1, 2, 3, 4], 2):
        report = listed([10 * (x in pair) * (1 if better == "more" else -1) for x in XS], better)
        (other,) = set(pair) - set(report.summary["best"]["values"].values())
        ties = re.findall(r"could not tell it from (.*?)\.", said(report))
        assert ties in ([], [f"the choice with the x at {other}"])
        told += len(ties)
    assert told >= 3


@both_ways
def test_a_gain_is_too_small_to_matter_only_if_its_whole_interval_is(better):
    small = []
    for gain in (0.5, 0.85, 0.9, 0.95, 1, 2):
        report = listed([0, gain if better == "more" else -gain, 0, 0, 0], better, fresh=400)
        (row,) = report.differences()
        assert report.answer().startswith("The best choice has the x at 1: ")
        small.append(report.answer().endswith("is under 1, too small to matter."))
        assert small[-1] == (max(-row["low"], row["high"]) < row["smallest_effect"])
    assert (small[0], small[-1]) == (True, False)


@both_ways
@pytest.mark.parametrize("slope", [20, -20])
def test_the_pace_is_told_the_right_way_round_with_all_else_that_changed(better, slope):
    block = {"pace": {"from": 0.5, "to": 2}, "vary": {"players.Ann.speed": [1, 0.5, 2]}}
    report = searched(lambda x, speed: slope * math.log2(speed), better, **block)
    fast = (slope > 0) == (better == "more")
    factor, how, end = (2, "fast", "fastest") if fast else (0.5, "slowly", "slowest")
    assert report.answer().startswith(f"With Ann's speed at {factor}, roll {how}: ")
    assert gain_in(report.answer()) == near(40 if better == "more" else -40)
    assert report.findings()[1] == f"Roll {'twice' if fast else 'half'} as fast."
    assert f"It uses the {end} pace allowed" in said(report)
    ann = {"name": "Ann", "speed": factor, "strategy": {"always": factor}}
    assert yaml.safe_load(report.to_paste())["players"][0] == ann
    assert {text.get_text() for text in drawn(report.picture()).texts} == {f"×{factor}"}


class Sets(Model):
    sets: Whole = 1


def planned(minutes, pause, available, sure, **block):
    """All the sets of a night take from 1 to 1.5 times `minutes`, evenly, with pauses between."""

    def pauses(setup):
        return [Pause(after, 60 * pause, True) for after in range(1, setup.rules.sets)]

    def kernel(setup, seed, first, count):
        sets, stretch = (
            setup.rules.sets,
            np.random.default_rng([seed, first]).uniform(1, 1.5, count),
        )
        rolling = sets * minutes * stretch / setup.players[0].speed_range()[0]
        return {"duration": 60 * (rolling + (sets - 1) * pause)}

    length = Metric("duration", "length", better="less", kind="seconds", per="replication")
    schedule = Schedule(rule="sets", noun="set", most=lambda setup: 99, pauses=pauses)
    game = Game(
        name="made_up",
        description="",
        rules=Sets,
        metrics=[length],
        play=None,
        kernel=kernel,
        schedule=schedule,
    )
    block |= {"start": "13:00", "end": f"{13 + available // 60}:{available % 60:02}", "sure": sure}
    loaded = dicenight.load(
        {"game": "made_up", "plan": block, "replications": 4000}, plugins=[game]
    )
    return report_of(answer_in_memory(loaded.jobs["plan"], Execution("fast", workers=1)))


def minutes_in(text):
    """Of each time of day, since 13:00."""
    return [60 * (int(hour) - 13) + int(rest) for hour, rest in re.findall(r"(\d\d):(\d\d)", text)]


def percent_in(text):
    return int(re.search(r"(\d+)%", text)[1])


def to_the_minute(truth):
    return pytest.approx(truth, abs=1.5, rel=0.015)


@settings(max_examples=15)
@given(
    minutes=st.integers(20, 40),
    pause=st.integers(0, 10),
    sets=st.integers(0, 5),
    sure=st.sampled_from([0.5, 0.75, 0.9]),
)
def test_a_plan_tells_what_fits_and_when_it_ends(minutes, pause, sets, sure):
    def length(count, level):
        return count * minutes * (1 + level / 2) + max(0, count - 1) * pause

    def percent_late(count):
        return np.interp(available, [length(count, 0), length(count, 1)], [100, 0])

    available = round((length(sets, sure) + length(sets + 1, sure)) / 2)
    report = planned(minutes, pause, available, sure)
    answer, ending, one_more, *_ = report.findings()
    assert minutes_in(answer) == [available]
    assert {0.5: "Half the time", 0.75: "3 times in 4", 0.9: "9 times in 10"}[sure] in ending
    if sets:
        assert answer.startswith(f"{sets} set")
        assert minutes_in(ending) == to_the_minute([length(sets, sure), length(sets, 0.5)])
        late, needs = map(int, re.findall(r"(\d+)(?:%| min)", one_more))
        assert late == pytest.approx(percent_late(sets + 1), abs=4)
        assert available + needs == to_the_minute(length(sets + 1, sure))
        assert [row[0][0] for row in report.table().rows if "(plan)" in row[0]] == [str(sets)]
    else:
        assert answer.startswith("Not even one set fits")
        by, end, start = minutes_in(ending)
        assert [by, end - start] == to_the_minute([length(1, sure)] * 2)
    for label, *cells in report.table().rows:
        count = int(label.split()[0])
        wanted = [length(count, 0.5), length(count, sure)]
        assert minutes_in(" ".join(cells)) == to_the_minute(wanted)
        assert percent_in(cells[-1]) == pytest.approx(percent_late(count), abs=4)
    for count, row in enumerate(report.tables()[0].rows, 1):
        starts = length(count - 1, 0.5) + pause * (count > 1)
        wanted = [starts, length(count, 0.5), length(count, sure)]
        assert minutes_in(" ".join(row)) == to_the_minute(wanted)
    axes = drawn(report.picture())
    assert axes.lines[0].get_xdata()[0] == 60 * available
    bars = axes.collections[0]
    counts = [option["sets"] for option in report.summary["options"]]
    assert [bar[1][0] / 60 for bar in bars.get_segments()] == to_the_minute(
        [length(count, sure) for count in counts]
    )
    blue = [colour[2] > colour[0] for colour in bars.get_colors()]
    assert blue == [count <= sets for count in counts]
    assert "too close" not in said(report)


@few
@given(tempo=st.sampled_from([0.25, 0.5, 0.8, 1.25, 2, 4]), sets=st.integers(1, 3))
def test_a_plan_finds_the_tempo_of_a_remembered_night(tempo, sets):
    rolling, idle = sets * 40 / tempo, 5 * (sets - 1)
    last_time = {"sets": sets, "took": 60 * (1.25 * rolling + idle)}
    report = planned(40, 5, 300, 0.9, last_time=last_time)
    found = re.search(r"The tempo was tuned to ([\d.]+),", said(report))
    assert float(found[1]) == pytest.approx(tempo, rel=0.015)
    assert ("hard to believe" in said(report)) == (tempo in (0.25, 4))
    spread = [*map(int, re.search(r"takes from (\d+) to (\d+) min", said(report)).groups())]
    assert spread == to_the_minute([1.025 * rolling + idle, 1.475 * rolling + idle])
    # Had that night been a quick one of its kind, the room is that much slower.
    count, (then, now) = report.summary["sets"], np.meshgrid(*[np.linspace(1, 1.5, 200)] * 2)
    late = count * 40 / tempo * 1.25 / then * now + 5 * (count - 1) > 300
    cautious = percent_in(said(report).partition("Allowing for that")[2])
    assert cautious == pytest.approx(100 * late.mean(), abs=4)
