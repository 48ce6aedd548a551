"""Stopwatch files as phones and spreadsheets write them. All hold the same 12 rolls."""

import re
from itertools import accumulate

import pytest
from helpers import DATA

from dicenight import InputError
from dicenight.scenario.stopwatch import Hints, kind_of, read_stopwatch
from dicenight.scenario.text_files import InputFile

PHASES = ["grab", "roll", "score"] * 12


def sample(name):
    return (DATA / "sheets" / name).read_bytes()


ROLLS = [line.split(",")[1:] for line in sample("roll-counter.csv").decode().splitlines()[1:]]
TIMES = [float(cell) for roll in ROLLS for cell in roll]
TOTALS = list(accumulate(TIMES))
LAPS = list(zip(range(1, 37), TIMES, TOTALS, strict=True))


def laps(header, form, order=1):
    return "\n".join([header, *(form.format(*lap) for lap in LAPS[::order])])


def wide(values):
    rows = ("{:.2f},{:.2f},{:.2f}".format(*values[at : at + 3]) for at in range(0, 36, 3))
    return "\n".join(["grab,roll,score", *rows])


WITHIN_ROLLS = wide([sum(TIMES[at - at % 3 : at + 1]) for at in range(36)])


def read(data, **hints):
    file = InputFile("times", data if isinstance(data, bytes) else data.encode())
    return read_stopwatch(file, Hints(**hints)), "\n".join(file.notes)


@pytest.mark.parametrize(
    ("data", "hints", "note"),
    [
        (sample("laps.csv"), {}, "not used: Total Time"),
        (sample("running-totals.csv"), {}, "are running totals"),
        (sample("bare-milliseconds.csv"), {"unit": "ms"}, ""),
        (sample("hundredths.csv"), {}, "00:01:22 is read as 1.22 s"),
        (sample("roll-counter.csv"), {}, "count rows, and hold no times: Roll"),
        (re.sub(rb"(?m)^(\d+),", rb"\1.0,", sample("roll-counter.csv")), {}, "count rows"),
        (sample("club.xlsx"), {}, "took the sheet 'Times'"),
        (sample("club.ods"), {}, "took the sheet 'Times'"),
        (laps("Lap,Lap times,Overall time", "{},00:{:05.2f},00:{:05.2f}"), {}, "in turn"),
        (laps("Lap,Lap time,Total", "Lap {},{:.2f},{:.2f}", -1), {}, "in turn"),
        (laps("#,Time,Split", "{0},{2:.2f},{1:.2f}"), {}, "not used: Time"),
        (laps("Split", "{2:.2f}", -1), {}, "are running totals"),
        (laps("Stopwatch", "Lap {}   00:{:05.2f}   00:{:05.2f}", -1), {}, "list of laps"),
        (laps("Lap,Lap time", "{},{:.2f}") + "\nMin,0.5\nMax,2", {}, "are sums"),
        (laps("Kid,Lap time", "Max,{1:.2f}"), {}, "not used: Kid"),
        (laps("Time\n0", "{2:.2f}"), {}, "only marks a start: 2"),
        (laps("Split,Time", "{},{:.2f}", -1), {}, "count rows, and hold no times: Split"),
        (laps(",Time", ",{1:.2f}") + "\nMax,2", {}, "are sums"),
        (sample("running-totals.csv") + b"Sum,999", {}, "are sums"),
        (wide(TOTALS), {}, "are running totals"),
        (WITHIN_ROLLS, {"totals": True}, "are running totals"),
        (wide([time / 0.01 for time in TIMES]), {"unit": "cs"}, ""),
    ],
    ids=lambda value: str(value)[:24],
)
def test_the_same_rolls_in_another_form(data, hints, note):
    found, notes = read(data, **hints)
    assert [time.phase for time in found] == PHASES
    assert [time.seconds for time in found] == pytest.approx(TIMES, abs=0.0051)
    assert note in notes


@pytest.mark.parametrize(
    "cell",
    [
        *("0:01.22", "00:00:01.220", "00:01,22", "0'01\"22", "1.22 sec.", "1s 220ms", "00.01.22"),
        *("0 01.22", "+00:01.22", "00:01:220", "0:00:01:22", "PT1.22S", "1s22", "0:1.22", "1,22"),
    ],
)
def test_spellings_of_a_time(cell):
    assert read(f"phase;time\nroll;{cell}")[0] == [(None, "roll", 1.22)]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (sample("bare-milliseconds.csv"), "--unit ms"),
        ("grab,roll\n00:01:22,00:01:45", "--unit cs"),
        ("grab,roll\n0.000014,0.000017", "--unit day"),
        ("Lap,Lap time\n1,4.1\n2,3.8\n3,4.4", "--phases whole"),
    ],
    ids=["milliseconds", "hundredths", "days", "whole rolls"],
)
def test_what_cannot_be_told_is_asked(data, cause):
    with pytest.raises(InputError, match=cause):
        read(data)


@pytest.mark.parametrize(
    ("data", "note"),
    [
        ("grab (s),roll (s)\n900,1400", "hard to believe"),
        (wide([*TIMES[:-1], 1500]), "1500 s (line 13)"),
        (WITHIN_ROLLS, "give --totals"),
        ("roll,score\n" + "1.2,0\n1.4,5\n" * 3, "only score is in whole numbers"),
    ],
    ids=["slow", "stray", "totals within rolls", "points"],
)
def test_a_doubt_is_named(data, note):
    assert note in read(data)[1]


def test_sorted_durations_are_no_totals():
    found, notes = read("roll\n" + "\n".join(map(str, sorted(TIMES))))
    assert ([time.seconds for time in found], notes) == (sorted(TIMES), "")


def test_laps_that_are_whole_rolls():
    found, _ = read("Lap,Lap time\n1,4.1\n2,3.8", phases="whole")
    assert [time.seconds for time in found] == [0, 4.1, 0, 0, 3.8, 0]


def test_a_log_of_taps():
    found, _ = read(sample("tap-log.csv"), unit="ms", phases="whole")
    assert sum(time.seconds for time in found) / 60 == pytest.approx(3.6, abs=0.001)


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (sample("laps.csv"), "stopwatch"),
        (b"Name,grab,roll\nAda,1,2\nBea,1,2", "stopwatch"),
        (b"player,phase,seconds\nAda,grab,1\nBea,roll,2", "stopwatch"),
        (b"Name,Time\nAda,3.1\nAda,3.4\nAda,2.9", "stopwatch"),
        (sample("form-export.csv"), "roster"),
        (b"Name,Speed,Score\nAda,1,120\nBea,2,95", "roster"),
        (sample("club.ods"), None),
        (b"\x00\x01", None),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_stopwatch_file_is_told_from_a_roster(data, kind):
    assert kind_of(InputFile("dropped", data)) == kind
