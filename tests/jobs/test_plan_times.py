import datetime

import pytest
from helpers import refusal

import dicenight
from dicenight.basics.time_of_day import MINUTES_A_DAY, minutes_of, time_text


@pytest.mark.parametrize(
    ("time", "spellings"),
    [
        ((19, 0), ["7:00 pm", "7pm", "7 P.M.", "7p", "19:00", "19", "19h", "7 o'clock pm"]),
        ((19, 30), ["7.30 pm", "730pm", "19.30", "19h30", "19:30 pm", datetime.time(19, 30)]),
        ((0, 0), ["midnight", "12 midnight", "12 am", "24:00", "0:00", "00:00"]),
        ((0, 30), ["12:30 am", "0:30", "00:30"]),
        ((12, 0), ["Noon", "12pm", "12:00 noon", "midday"]),
        ((7, 5), ["07:05", "7:05am", "7:05\u202fAM"]),
    ],
)
def test_spellings_of_a_time(time, spellings):
    assert {divmod(minutes_of(spelling), 60) for spelling in spellings} == {time}


def test_every_time_reads_back():
    for minutes in range(MINUTES_A_DAY):
        assert minutes_of(time_text(minutes, am_pm=True)) == minutes


@pytest.mark.parametrize(
    ("start", "end", "cause"),
    [
        ("7:00", "9:30 pm", "plan.start: 7:00 could mean morning or evening; write 7:00 pm or"),
        ("7 pm", "9.30", "plan.end: 9.30 could mean morning or evening; write 9:30 pm or 9:30 am"),
        ("19:00", "10", "write 10:00 pm"),
        ("19:00", "12:00", "midday or midnight"),
        ("7 pm", "12 pm", "noon comes before the start at 7:00 pm, or 17 hours after it"),
        ("9:30 pm", "7 pm", "comes before the start"),
        ("7 pm", "19:00", "is the same as the start"),
        *(("7 pm", end, "expected a time") for end in ("25:00", "9:75 pm", "14 am", "late", 1320)),
    ],
)
def test_a_doubtful_time_is_refused(start, end, cause):
    assert cause in refusal({"game": "bunco", "plan": {"start": start, "end": end}})


@pytest.mark.parametrize(
    ("start", "end", "hours"),
    [("10 pm", "1:30 am", 3.5), ("21:00", "midnight", 3), ("9 am", "midnight", 15)],
)
def test_the_end_may_be_on_the_next_day(start, end, hours):
    loaded = dicenight.load({"game": "bunco", "plan": {"start": start, "end": end}})
    assert loaded.blocks["plan"].seconds == 3600 * hours
    assert dicenight.load(loaded.to_dict()).blocks == loaded.blocks
