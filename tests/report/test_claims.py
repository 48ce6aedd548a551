"""What run, sweep and compare claim, held to truths that Hypothesis plants in a made-up game.

A metric has a mean of 100 plus what is planted, so the smallest effect is about 1.
Large effects are multiples of 5, which is 50 standard errors.
"""

import re
import zlib
from itertools import cycle, pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.figure import Figure

import dicenight
from dicenight.execution.options import Execution
from dicenight.jobs.common.answering import answer_in_memory
from dicenight.jobs.common.job import job_of
from dicenight.plugin import Game, Metric, Model
from dicenight.report.base import report_of

NAMES = "abcde"
ANN_AND_GUESTS = [{"name": "Ann", "speed": 2}, {"name": "Guest", "count": 3}]

both_ways = pytest.mark.parametrize("better", ["more", "less"])
few = settings(max_examples=8)
large = st.integers(-8, 8).map(lambda step: 5 * step)
effects = large.filter(bool)
# "Marks" can be had more or fewer of; "strain" rises and falls.
meanings = st.sampled_from(["marks", "strain"])


def distinct(least, most=5):
    return st.lists(large, min_size=least, max_size=most, unique=True)


class Rules(Model):
    x: int = 0
    y: int = 0


def answered(job, truth, better, meaning="marks", count=200, noise=1, second=None, **scenario):
    """The job and its summary. `truth` takes the rules' x and y, and a player's speed.

    `second` is the truth of a further metric, of which less is better.
    """

    def kernel(setup, seed, first, size):
        rules, speeds = setup.rules, [player.speed_range()[0] for player in setup.players]
        columns = {}
        for name, own in {"score": truth, "slips": second or truth}.items():
            means = np.array([100 + own(rules.x, rules.y, speed) for speed in speeds])
            rng = np.random.default_rng([seed, first, zlib.crc32(means.tobytes())])
            columns[name] = means + noise * rng.normal(size=(size, len(speeds)))
        return columns

    metrics = [
        Metric("score", meaning, better=better, kind="amount", headline=True),
        Metric("slips", "slips", better="less", kind="amount", headline=bool(second)),
    ]
    game = Game(
        name="made_up", description="", rules=Rules, metrics=metrics, play=None, kernel=kernel
    )
    usual = {"game": "made_up", "players": ANN_AND_GUESTS, "replications": count}
    asked = job_of(dicenight.load(usual | scenario, plugins=[game]), job)
    return asked, answer_in_memory(asked, Execution("fast", workers=1))


def told(*arguments, **keys):
    return report_of(answered(*arguments, **keys)[1])


def compared(truths, better, meaning="marks", block=(), **keys):
    """Variant a has the first of the truths, for Ann alone."""
    variants = {name: {"rules.x": at} for at, name in enumerate(NAMES[: len(truths)])}
    block = {"variants": variants, **dict(block)}
    return told(
        "compare",
        lambda x, y, speed: truths[x] * (speed - 1),
        better,
        meaning,
        compare=block,
        **keys,
    )


def swept(truths, better, meaning="marks", **keys):
    sweep = {"rules.x": list(range(len(truths)))}
    return told("sweep", lambda x, y, speed: truths[x], better, meaning, sweep=sweep, **keys)


def best_first(truths, better):
    return sorted(range(len(truths)), key=truths.__getitem__, reverse=better == "more")


def near(truth):
    return pytest.approx(truth, abs=0.9)


def changes_in(sentence):
    """Each change that it tells of, with the sign that its words give it."""
    amount = r"(\d+(?:\.\d+)?)(?: ± [\d.]+)?"
    found = re.findall(
        rf"{amount} (more|fewer|less|higher|lower)|(rises|falls) by {amount}", sentence
    )
    return [
        float(before or after) * (1 if (word or verb) in ("more", "higher", "rises") else -1)
        for before, word, verb, after in found
    ]


def number(cell):
    return float(cell.split()[0].rstrip("%"))


def drawn(figure):
    axes = Figure().add_subplot()
    figure.draw(axes)
    return axes


# A run.


@both_ways
@few
@given(gain=effects, meaning=meanings)
def test_a_run_tells_what_the_unusual_player_gains(better, gain, meaning):
    report = told("run", lambda x, y, speed: gain * (speed - 1), better, meaning)
    answer, detail = report.findings()[:2]
    assert re.fullmatch(r"Ann (gets|has) .* than the average Guest\.", answer)
    assert changes_in(answer) + changes_in(detail) == [near(gain)] * 2
    assert number(re.search(r"\(([-+][\d.]+%)\)", detail)[1]) == near(gain)
    assert [number(row[1]) for row in report.table().rows] == [near(100 + gain), near(100)]
    gains = next(table for table in report.tables() if "against" in table.title)
    assert number(gains.rows[0][-3]) == near(gain)
    assert gains.rows[0][-1] == ("higher" if gain > 0 else "lower")
    assert drawn(report.lead_figure).patches[0].get_width() == near(gain)


@both_ways
@few
@given(gains=st.lists(effects, min_size=2, max_size=2, unique_by=abs))
def test_a_run_leads_with_the_largest_gain_or_loss(better, gains):
    players = [{"name": "Ann", "speed": 2}, {"name": "Bea", "speed": 3}, *"CDE"]
    truths = {1: 0, 2: gains[0], 3: gains[1]}
    answer = told("run", lambda x, y, speed: truths[speed], better, players=players).answer()
    assert answer.startswith("Ann" if abs(gains[0]) > abs(gains[1]) else "Bea")
    assert changes_in(answer) == [near(max(gains, key=abs))]


@both_ways
@pytest.mark.parametrize("gain", [-0.3, 0, 0.3])
def test_a_clear_gain_under_the_smallest_effect_is_no_headline(better, gain):
    report = told("run", lambda x, y, speed: gain * (speed - 1), better, count=2000)
    assert report.answer() == "Ann does about as well as the average Guest."


@both_ways
def test_a_run_that_cannot_tell_says_so(better):
    report = told("run", lambda x, y, speed: 0, better, count=10, noise=30)
    assert re.fullmatch(r"There are too few \w+ to tell Ann from .*", report.answer())


@both_ways
@few
@given(marks=effects, slips=effects)
def test_a_run_says_but_for_a_gain_that_comes_with_a_loss(better, marks, slips):
    truth, second = (lambda x, y, speed, by=by: by * (speed - 1) for by in (marks, slips))
    answer = told("run", truth, better, second=second).answer()
    assert changes_in(answer) == [near(marks), near(slips)]
    is_mixed = ((marks > 0) == (better == "more")) != (slips < 0)
    assert (", but " if is_mixed else ", and ") in answer


@both_ways
@few
@given(truths=distinct(3))
def test_where_seats_differ_a_run_names_the_lowest_and_the_highest(better, truths):
    players = list(NAMES[: len(truths)].upper())
    seats = cycle(truths)
    answer = told("run", lambda x, y, speed: next(seats), better, players=players).answer()
    ends = [(float(mean), name) for mean, name in re.findall(r"([\d.]+) for (\w)", answer)]
    order = best_first(truths, "less")
    assert ends == [(near(100 + truths[at]), players[at]) for at in (order[0], order[-1])]


# A comparison.


@both_ways
@few
@given(truths=distinct(2), meaning=meanings)
def test_a_comparison_names_the_best_and_ranks_the_rest(better, truths, meaning):
    report, order = compared(truths, better, meaning), best_first(truths, better)
    assert report.answer().startswith(f"“{NAMES[order[0]]}” is best: ")
    rival = order[0] or order[1]
    assert f"“{NAMES[rival]}”" in report.answer()
    assert changes_in(report.answer()) == [near(truths[rival] - truths[0])]
    rows = report.table().rows
    assert [row[0] for row in rows] == [NAMES[at] for at in order]
    assert [number(row[1]) for row in rows] == [near(100 + truths[at]) for at in order]
    assert rows[0][3] == "best"
    for at, (_, _, change, verdict) in zip(order[1:], rows[1:], strict=True):
        if at:
            assert number(change) == near(truths[at] - truths[0])
            assert verdict == ("higher" if truths[at] > truths[0] else "lower")
    for sentence in report.sentences():
        at = NAMES.index(re.match("With “(.)” in place of “a”", sentence)[1])
        assert changes_in(sentence) == [near(truths[at] - truths[0])]


@both_ways
@few
@given(truths=distinct(3))
def test_a_comparisons_picture_marks_the_best(better, truths):
    axes = drawn(compared(truths, better).lead_figure)
    dots = axes.collections[-1]
    assert [label.get_text() for label in axes.get_yticklabels()] == [*NAMES[1 : len(truths)]]
    assert list(dots.get_offsets()[:, 0]) == [near(own - truths[0]) for own in truths[1:]]
    orange = [at + 1 for at, (red, *_) in enumerate(dots.get_edgecolors()) if red]
    assert orange == [at for at in best_first(truths, better)[:1] if at]


@both_ways
@few
@given(truths=distinct(2, 4))
def test_twins_at_the_top_are_too_close_to_call(better, truths):
    top = best_first(truths, better)[0]
    report = compared([*truths, truths[top]], better)
    assert report.answer().startswith(f"“{NAMES[top]}” or “{NAMES[len(truths)]}” is best")
    assert [row[3] for row in report.table().rows[:2]] == ["may be best"] * 2


@both_ways
@pytest.mark.parametrize("job", [compared, swept])
def test_differences_under_the_smallest_effect_do_not_matter(job, better):
    report = job([0, 0.3, -0.3], better, count=2000)
    assert "makes a difference that matters to Ann's marks" in report.answer()


@both_ways
@pytest.mark.parametrize("job", [compared, swept])
def test_noise_is_neither_an_effect_nor_the_lack_of_one(job, better):
    report = job([0, 0.1, 0.2], better, count=10, noise=30)
    assert all("too few" in sentence for sentence in [report.answer(), *report.sentences()])


@both_ways
def test_a_winner_by_too_little_is_told_so(better):
    sign = 1 if better == "more" else -1
    answer = compared([0, 0.4 * sign, -10 * sign], better, count=2000).answer()
    assert answer == "“b” is best for Ann's marks, but “a” comes close."


@both_ways
@few
@given(gaps=st.lists(effects, min_size=2, max_size=4, unique_by=abs))
def test_the_fairest_has_the_smallest_gap_of_either_sign(better, gaps):
    report = compared(gaps, better, block={"between": ["Ann", "Guest"]})
    order = sorted(range(len(gaps)), key=lambda at: abs(gaps[at]))
    name, apart = re.match(r"“(.)” is fairest: .* ([\d.]+) apart", report.answer()).groups()
    assert (name, float(apart)) == (NAMES[order[0]], near(abs(gaps[order[0]])))
    assert [row[0] for row in report.table().rows] == [NAMES[at] for at in order]
    for at, sentence in zip(order, report.sentences(), strict=False):
        assert re.fullmatch(rf"With “{NAMES[at]}”, Ann gets .* than the average Guest\.", sentence)
        assert changes_in(sentence) == [near(gaps[at])]


@both_ways
@few
@given(change=effects, meaning=meanings)
def test_the_effect_of_a_change_is_told_whether_or_not_it_is_better(better, change, meaning):
    sentence = compared([0, change], better, meaning).effect(["score"])
    assert sentence.startswith("With “b” in place of “a”, Ann")
    assert changes_in(sentence) == [near(change)]


# A sweep.


@both_ways
@few
@given(truths=distinct(3), falls=st.booleans())
def test_a_trend_runs_the_way_that_it_does(better, truths, falls):
    truths = sorted(truths, reverse=falls)
    answer = swept(truths, better).answer()
    verb, first, last = re.search(r"marks (\w+) from ([\d.]+) to ([\d.]+)\.$", answer).groups()
    assert verb == ("fall" if falls else "rise")
    assert (float(first), float(last)) == (near(100 + truths[0]), near(100 + truths[-1]))


@both_ways
@few
@given(truths=distinct(3).filter(lambda own: len({a < b for a, b in pairwise(own)}) > 1))
def test_a_sweep_names_its_best_point_and_a_peak_only_inside(better, truths):
    report, top = swept(truths, better), best_first(truths, better)[0]
    extreme = "highest" if better == "more" else "lowest"
    assert report.answer() == f"Ann's marks are {extreme} with the x at {top}."
    peaks = [sentence for sentence in report.sentences() if "inside the range" in sentence]
    assert len(peaks) == (0 < top < len(truths) - 1)
    for peak in peaks:
        assert f"{extreme} inside the range, with the x at {top}:" in peak
        for gain, end in re.findall(r"([-+][\d.]+) ± [\d.]+ against (\d)", peak):
            assert float(gain) == near(truths[top] - truths[int(end)])
    last = next(own for own in report.sentences() if f"at {len(truths) - 1} in place of 0" in own)
    assert changes_in(last) == [near(truths[-1] - truths[0])]
    line = drawn(report.lead_figure).lines[-1]
    assert list(line.get_ydata()) == [near(own - truths[0]) for own in truths]


@both_ways
@few
@given(truths=st.permutations(range(-35, 35, 5)))
def test_a_long_sweep_has_the_best_first(better, truths):
    table = swept(truths, better).table()
    assert table.title.endswith("the best first")
    assert [int(row[0]) for row in table.rows] == best_first(truths, better)


@both_ways
@few
@given(across=effects, up=effects, both=large)
def test_one_axis_depends_on_another_only_if_it_does(better, across, up, both):
    def truth(x, y, speed):
        return (across * x + up * y + both * x * y) / 2

    report = told("sweep", truth, better, sweep={"rules.x": [0, 1], "rules.y": [0, 1]})
    depends = [sentence for sentence in report.sentences() if "depends on" in sentence]
    assert len(depends) == bool(both)
    for sentence in depends:
        assert changes_in(sentence) == [near(own / 2) for own in (across, across + both) if own]
    cells = [[number(cell) - 100 for cell in row[1:]] for row in report.table().rows]
    assert cells == [[near(truth(x, y, 1)) for y in (0, 1)] for x in (0, 1)]
    lines = [list(line.get_ydata() - 100) for line in drawn(report.lead_figure).lines]
    assert lines == [[near(truth(x, y, 1)) for x in (0, 1)] for y in (0, 1)]
    heat = next(figure for figure in report.further_figures if figure.name.startswith("heat"))
    shades = drawn(heat).collections[0].get_array().tolist()
    assert shades == [[near(truth(x, y, 1)) for x in (0, 1)] for y in (0, 1)]


@both_ways
@few
@given(change=effects, level=st.sampled_from([-1, 1]))
def test_an_unranked_metric_leads_where_only_it_moves(better, change, level):
    truths = {"truth": lambda x, y, speed: 0, "second": lambda x, y, speed: change * abs(x)}
    answer = told("sweep", better=better, sweep={"rules.x": [0, level]}, **truths).answer()
    assert answer.startswith(f"With the x {'raised' if level > 0 else 'lowered'} to {level}, Ann")
    assert answer.endswith(" slips.")
    assert changes_in(answer) == [near(change)]


@both_ways
@few
@given(truths=distinct(3))
def test_the_choices_to_adopt_begin_with_the_best(better, truths):
    levels = range(len(truths))
    blocks = {
        "sweep": {"rules.x": list(levels)},
        "compare": {"variants": {NAMES[at]: {"rules.x": at} for at in levels}},
    }
    for name, block in blocks.items():
        job, summary = answered(name, lambda x, y, speed: truths[x], better, **{name: block})
        assert next(iter(job.choices(summary).values())) == {
            "rules.x": best_first(truths, better)[0]
        }
