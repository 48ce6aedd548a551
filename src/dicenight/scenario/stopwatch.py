"""From a stopwatch file to durations.

A file has a column for each phase, or a row for each time or lap. Its times are put oldest first,
given their phases, turned from running totals into durations, and checked for a likely size.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, pairwise
from statistics import median
from typing import Literal, NamedTuple

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.basics.limits import LONGEST_SECONDS
from dicenight.basics.values import read_duration, read_name, shown
from dicenight.scenario.roster import read_roster
from dicenight.scenario.sheet import Column, Layout, Sheet, folded, read_sheet
from dicenight.scenario.text_files import InputFile
from dicenight.scenario.workbooks import Grid
from dicenight.timing.phases import PHASES

# Each unit's length in seconds, and its other names.
_UNITS = {
    "s": ("1", r"secs?\.?|seconds?|(h+:)?m+:s+([.,]\w+)?|s+[.,]\w+|min:sec"),
    "cs": ("0.01", r"hundredths?|centiseconds?|1/100 ?s?|.*ss?:(cc?|cs|hh|ff|xx)"),
    "ms": ("0.001", r"msecs?|millis|milliseconds?|.*ss?:(ms|mmm|fff)"),
    "min": ("60", r"m|mins?\.?|minutes?"),
    "day": ("86400", r"d|days"),
}
# What makes a number, or fields between colons, of each spelling of a time.
_SPELLINGS = (
    ("[’\u2032]", "'"),
    ("”|''", '"'),
    (r"^\+ ?|^0 days? |(?<=[a-z])\.$|^pt(?=\d)", ""),
    (r"(:\d\d?),(\d+)$", r"\1.\2"),  # 00:01,22
    (r'^(\d+)[.,]?(\d*) ?"$', r"\1.\2s"),  # 1.22"
    (r'^(\d+)["s](\d+)$', r"\1.\2s"),  # 1"22 and 1s22
    (r"^(\d+)' ?(\d+)(?:[\".,] ?(\d+))?\"?$", r"\1:\2.\g<3>0"),  # 0'01"22
    (r"^(\d+)(?: (\d\d)[.,](\d+)|\.(\d\d)[.,](\d\d))$", r"\1:\2\4.\3\5"),  # 0 01.22 and 00.01.22
    (r"^:", "0:"),
)
_BARE = re.compile(r"[\d.,e+-]+")
# A clock whose last field may be seconds or, as in 00:01:22, hundredths.
_OPEN_CLOCK = re.compile(r"\d{1,6}(:\d{1,3}){1,3}")
_TIME = r"\+?\d[\d:'\"]*(?:[.:'\"]\d+|,\d\d\b(?![.:]))+\"?(?: ?(?:s|sec|ms)\b)?"
# A lap's number, its phase and up to two times, as in "Lap 3   00:01.22   00:04.10".
_LAP_LINE = re.compile(
    r"(?:(?:lap ?)?#? ?(\d+)[.:)]?[ ,;|]+)?(?:([a-z][a-z ]*?):?[ ,;|]+)?"
    rf"({_TIME})(?:[ ,;|]+\(?({_TIME})\)?)?[ ,;|]*"
)
_LAP = r"laps?( ?(no|nr|number|#))?|no|nr|#"
_OF = "(?: times?| duration)?"
# The columns of times, the preferred first. A split is a lap on some stopwatches, or a total.
_TIME_KEYS = ("seconds", "lap time", "split", "total")
_HEADINGS = (
    {
        "player": "players?|name|player name|who",
        "phase": "phase|step",
        "seconds": "seconds?|secs?|time|duration",
        "grab": "grab(bing| time)?",
        "roll": "roll(ing| time)?",
        "score": "score|scoring|score time",
    },
    {
        "player": "roller|person|full name",
        "seconds": "times|durations|time taken|length|ms|milliseconds",
        "lap time": "lap[ -]?(times?|duration)|interval|delta|diff|difference|dt",
        "split": f"splits?{_OF}|elapsed{_OF}|time elapsed",
        "total": f"(total|overall|cumulative|running)( total| elapsed)?{_OF}",
        "grab": f"(grab|pick[ -]?up|picking up|gather|collect)( dice)?{_OF}",
        "roll": f"(roll|throw|throwing|toss|shake)( dice)?{_OF}",
        "score": f"(score|scoring|counting|tally|tallying){_OF}",
    },
    {"lap time": _LAP},
)
_MOST_PROBLEMS = 5
_SECONDS_OF_A_WHOLE_ROLL = 2.5
# Durations that were sorted rise as totals do, but by less than anybody needs for a phase.
_LEAST_STEP = 0.2


class Measurement(NamedTuple):
    player: str | None
    phase: str
    seconds: float


class Hints(NamedTuple):
    """What the user says of a file, as the options of `fit` do. None leaves it to be judged."""

    unit: str | None = None
    totals: bool | None = None
    phases: str | None = None


@dataclass
class _Time:
    """One cell's time. `has_unit` if the cell or its heading names one; `fault` if unreadable."""

    line: int
    column: Column
    text: str
    seconds: float = 0.0
    has_unit: bool = False
    fault: str = ""
    player: str | None = None
    phase: str = ""
    lap: int | None = None


def read_stopwatch(file: InputFile, hints: Hints | None = None) -> list[Measurement]:
    hints = hints or Hints()
    unit, turn = _read_hints(hints)
    sheet = read_sheet(file, _LAYOUT)
    times = _times_in(sheet, unit)
    problems = sorted(sheet.problems, key=lambda problem: problem.line or 0)
    if len(problems) > _MOST_PROBLEMS:  # They are likely to have one cause.
        cause = f"{problems[0].cause}; {len(problems) - 1:,} more cells fail too"
        problems = [replace(problems[0], cause=cause)]
    if problems or not times:
        raise InputError(*problems or [Problem("holds no times", file.name)])
    if clock := next((time for time in times if _OPEN_CLOCK.fullmatch(time.text)), None):
        file.note(f"a time such as {clock.text} is read as {clock.seconds:g} s")
    named = {time.phase for time in times} - {""}
    if whole := turn == ["whole"] and named <= {"roll"}:
        file.note("each lap is a whole roll, so all of its time is given to the roll phase")
    elif named and turn:
        file.note("names its phases, so those that were given are not used")
    if not named:
        _name_phases(times, ["roll"] if whole else turn or PHASES)
    if hints.totals is not False and not (times := _durations(file, times, hints.totals)):
        raise file.refusal("holds no times")
    _check_sizes(file, times, unit)
    if not named and not turn:
        _check_the_turn(file, times)
    if 0 < (nameless := sum(time.player is None for time in times)) < len(times):
        file.note(f"times that name no player count only for the room: {nameless:,}")
    return [
        Measurement(time.player, phase, time.seconds if phase == time.phase else 0.0)
        for time in times
        for phase in (PHASES if whole else [time.phase])
    ]


def kind_of(file: InputFile) -> Literal["roster", "stopwatch"] | None:
    """What a dropped file holds, or None if it could be both kinds or is neither."""
    file, seats, times = replace(file, notes=[]), False, []
    with suppress(InputError):
        names = [entry.get("name") for entry in read_roster(file)]
        seats = len(set(names)) > len(names) / 2
    with suppress(InputError):
        times = [time for time in _times_in(read_sheet(file, _LAYOUT), None) if not time.fault]
    if len({time.phase for time in times}) > 1:  # A roster may have one column called Score.
        return None if seats and not any(time.player for time in times) else "stopwatch"
    return "roster" if seats else "stopwatch" if times else None


def _read_hints(hints: Hints) -> tuple[str | None, list[str]]:
    """The unit, and the phases that laps are in turn."""
    unit = _unit_named(folded(hints.unit or ""))
    if hints.unit is not None and unit is None:
        cause = f"{shown(hints.unit)} is no unit; {suggest(hints.unit, _UNITS)}"
        raise InputError(Problem(cause, key="--unit"))
    words = re.findall(r"[^\s,]+", (hints.phases or "").lower())
    for word in words:
        if not _phase_named(word) and words != ["whole"]:
            cause = f"{shown(word)} is no phase; {suggest(word, PHASES)}, or whole alone"
            raise InputError(Problem(cause, key="--phases"))
    return unit, [_phase_named(word) or word for word in words]


def _unit_named(word: str) -> str | None:
    named = (unit for unit, (_, names) in _UNITS.items() if re.fullmatch(f"{unit}|{names}", word))
    return next(named, None)


@lru_cache(maxsize=256)
def _phase_named(word: str) -> str:
    return key if (key := _LAYOUT.column(word).key) in PHASES else ""


def _lap_list(file: InputFile, lines: dict[int, str]) -> Grid:
    """Laps as a phone shares them: a line for each, with no header or one set out with spaces."""
    rows, others = {}, []
    for line, text in lines.items():
        lap = _LAP_LINE.fullmatch(" ".join(text[:200].lower().split()))
        if lap and (lap[2] in (None, "lap") or _phase_named(lap[2])):
            number, word, *times = lap.groups("")
            rows[line] = [number, _phase_named(word), *times]
        elif text.strip():
            others.append(line)
    if len(rows) < max(len(PHASES), len(others)):
        return {}
    file.note("has no columns with headings, and was read as a list of laps")
    file.note_all("these lines are no laps", others)
    return {0: ["lap", "phase", "time", "split"]} | rows


_LAYOUT = Layout(
    headings=_HEADINGS,
    needed=(*_TIME_KEYS, *PHASES),
    essential=("player", "phase", "seconds", *PHASES),
    expected="the columns phase and seconds, or grab, roll and score, or lap times",
    without_header=_lap_list,
)


def _times_in(sheet: Sheet, unit: str | None) -> list[_Time]:
    """The sheet's times, oldest first, with the players, phases and lap numbers that it gives."""
    counters = [column for column in sheet.columns if _counts_rows(sheet, column)]
    laps = next((column for column in counters if column.key == "lap time"), None)
    mistaken = [column.heading for column in counters if column is not laps]
    sheet.file.note_all("these columns count rows, and hold no times", mistaken)
    labels = next(filter(_names_phases, sheet.columns), None)
    found = sheet.by_key(but=[*counters, labels])
    players, phases = found.get("player"), found.get("phase", labels)
    readings = _read_times(sheet, unit)
    used = [found[key] for key in PHASES if key in found]
    single = [found[key] for key in _TIME_KEYS if key in found]
    if single and (phases or not used):
        used = [min(single, key=lambda column: _unfitness(readings[column]))]
    else:
        phases = None
    sheet.pass_over_all_but([*used, *counters, players, phases])
    times = [time for column in used for time in readings[column]]
    for time in times:
        _label(sheet, time, players, phases, laps)
    # Phones list the newest lap first, so that its numbers or its totals run down.
    if numbers := [time.lap for time in times if time.lap is not None]:
        newest_first = sum(one > other for one, other in pairwise(numbers)) > len(numbers) / 2
    else:
        newest_first = any(_keep_rising(each[::-1], 6) for each in readings.values())
    return sorted(times, key=lambda time: -time.line if newest_first else time.line)


def _label(
    sheet: Sheet, time: _Time, players: Column | None, phases: Column | None, laps: Column | None
) -> None:
    player, phase, lap = (
        column.cells.get(time.line, "") if column else "" for column in (players, phases, laps)
    )
    if time.fault:
        sheet.refuse(time.fault, time.line, time.column.key)
    time.phase = _phase_named(phase if phases else time.column.heading)
    if phases and not time.phase:
        sheet.refuse(f"{shown(phase)} is no phase; {suggest(phase, PHASES)}", time.line, "phase")
    time.lap = int(digits[0]) if (digits := re.search(r"\d{1,9}", lap)) else None
    try:
        time.player = None if player.casefold() in ("", "na") else read_name(player)
    except ValueError as error:
        sheet.refuse(str(error), time.line, "player")


def _names_phases(column: Column) -> bool:
    """Whether the column names phases, under a heading of the user's own such as Label."""
    top = [*column.cells.values()][:100] if column.key in ("", "player", "lap time") else []
    return sum(bool(_phase_named(cell)) for cell in top) > len(top) / 2


def _counts_rows(sheet: Sheet, column: Column) -> bool:
    """Whether a time's heading has row numbers below it. They may count down, restart or skip."""
    cells = [re.sub(r"^(lap|roll|#) ?|\.0*$", "", folded(c[:20])) for c in column.cells.values()]
    if column.key not in _LAYOUT.needed or not all(map(str.isdecimal, cells)):
        return False
    if re.fullmatch(_LAP, folded(column.heading).rstrip(".")):
        return True
    runs = [(cell, len(list(run))) for cell, run in groupby(cells)]
    if len({length for _, length in runs[:-1]}) == 1:  # as in 1, 1, 1, 2, 2, 2
        cells = [cell for cell, _ in runs]
    steps = [int(after) - int(before) for before, after in pairwise(cells)]
    has_rival = sum(other.key == column.key for other in sheet.columns) > 1
    enough = len(set(cells)) >= (2 if has_rival else 4)
    return enough and max(steps.count(1), steps.count(-1)) >= 0.75 * len(steps)


def _unfitness(times: Sequence[_Time]) -> tuple[bool, bool]:
    """A column of durations comes before one of totals, and that before one of dates."""
    are_faulty = sum(bool(time.fault) for time in times) > len(times) / 2
    return are_faulty, _keep_rising(times) or _keep_rising(times[::-1])


def _read_times(sheet: Sheet, unit: str | None) -> dict[Column, list[_Time]]:
    """A unit in a cell comes before one in its heading, and that before `unit`."""
    readings = {
        column: [
            _Time(line, column, _respelt(sheet.number(cell[:100]).lower()))
            for line, cell in column.cells.items()
            if cell.casefold() not in ("na", "#n/a")
        ]
        for column in sheet.columns
        if column.key in _LAYOUT.needed
    }
    # If one clock ends in a field that cannot be seconds, all end in fractions of a second.
    texts = (time.text for times in readings.values() for time in times)
    clocks = (text.split(":") for text in texts if _OPEN_CLOCK.fullmatch(text))
    fractions = any(len(each) == 4 or len(each[-1]) == 3 or int(each[-1]) > 59 for each in clocks)
    for column, times in readings.items():
        own = "ms" if folded(column.heading) in ("ms", "milliseconds") else _unit_named(column.unit)
        for time in times:
            is_bare = _BARE.fullmatch(time.text)
            time.has_unit = bool(own) or not (is_bare or _OPEN_CLOCK.fullmatch(time.text))
            if is_bare and column.unit and not (own or unit):
                time.fault = f"the heading's unit {shown(column.unit)} is not {', '.join(_UNITS)}"
            try:
                time.seconds = _seconds(time.text, own or unit or "s", fractions=fractions)
            except ValueError as error:
                time.fault = time.fault or str(error)
    return readings


@lru_cache(maxsize=4096)
def _respelt(text: str) -> str:
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def _seconds(text: str, unit: str, *, fractions: bool) -> float:
    """`unit` is that of a bare number. With `fractions`, a clock's last colon is a point."""
    if (fractions or unit in ("cs", "ms")) and _OPEN_CLOCK.fullmatch(text):
        text, unit = "{}.{}".format(*text.rsplit(":", 1)), "s"
    if "," in text and not (unit == "ms" and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text)):
        raise ValueError(f"the comma in {shown(text)} may mark decimals or thousands; use a point")
    padded = re.sub(r":(\d)\b", r":0\1", text.replace(",", ""))
    factor = Decimal(_UNITS[unit][0] if _BARE.fullmatch(text) else 1)
    seconds = float(Decimal(repr(read_duration(padded))) * factor)
    if not 0 <= seconds <= LONGEST_SECONDS:
        raise ValueError(f"{shown(text)} cannot be the duration of a phase")
    return seconds


def _name_phases(times: Sequence[_Time], turn: Sequence[str]) -> None:
    """Gives laps the phases in turn: by their numbers, if any, so a deleted lap shifts no other."""
    first = 0 if times[0].lap == 0 else 1
    first += not times[0].seconds  # A time of 0 only marks the start.
    taken: Counter[str] = Counter()
    for time in times:
        taken[player := folded(time.player or "")] += 1
        time.phase = turn[((taken[player] if time.lap is None else time.lap) - first) % len(turn)]


def _steps(times: Sequence[_Time]) -> list[float]:
    steps = (after.seconds - before.seconds for before, after in pairwise(times))
    return [step for step in steps if step >= 0]


def _keep_rising(times: Sequence[_Time], run: float = 4) -> bool:
    """Whether times rise in runs of this mean length. By chance, six in a row do once in 720."""
    steps = _steps(times)
    return len(times) >= run * (len(times) - len(steps)) and median(steps or [0]) >= _LEAST_STEP


def _are_totals(times: Sequence[_Time]) -> bool:
    """Times are surely totals if they rise, and go through the phases or start from zero."""
    if not _keep_rising(times, 6):
        return False
    changes = [(one.phase, to.phase) for one, to in pairwise(times) if one.phase != to.phase]
    in_turn = len(changes) >= 0.8 * (len(times) - 1) and len(set(changes)) <= 3 + len(times) // 20
    from_zero = times[0].seconds <= 3 * median(_steps(times))
    return in_turn or (from_zero and median(time.seconds for time in times) >= 5)


def _durations(file: InputFile, times: list[_Time], are_totals: bool | None) -> list[_Time]:
    """Durations, from the running totals of one stopwatch or of one for each column, if any."""
    columns = dict.fromkeys(time.column for time in times)
    by_column = [[time for time in times if time.column is column] for column in columns]
    if _are_totals(times) or (times[0].column.key == "total" and _keep_rising(times, 2)):
        return _differences(file, [times])
    if all(map(_are_totals, by_column)):
        return _differences(file, by_column)
    if are_totals:
        return _differences(file, [times])
    # Three phases that differ in length look the same as totals within each roll.
    steps = [to.seconds - one.seconds for one, to in pairwise(times) if to.phase != times[0].phase]
    rise_within = len(steps) >= 12 and min(steps) >= _LEAST_STEP and len(set(steps)) > 2
    rise_within &= len({time.phase for time in times}) == len(PHASES)
    if rise_within or any(map(_keep_rising, [times, *by_column])):
        file.note(
            "its times rise as running totals do, but are read as durations; "
            "give --totals if they are totals, or --no-totals if not"
        )
    return times


def _differences(file: InputFile, stopwatches: list[list[_Time]]) -> list[_Time]:
    """A total that falls was started again. One that follows no known start has no duration."""
    file.note("its times are running totals, so differences are used; if not, give --no-totals")
    found, starts = [], []
    for times in stopwatches:
        steps, phases = _steps(times), [time.phase for time in times]
        latest_start = 10 * median(steps or [float("inf")])
        falls = len(times) - 1 - len(steps)
        each_roll = len(set(phases)) > 1 and falls >= phases.count(phases[0]) / 2
        for before, time in zip([None, *times], times, strict=False):
            restarts = each_roll and time.phase == phases[0]
            if before and time.seconds >= before.seconds and not restarts:
                found.append(replace(time, seconds=round(time.seconds - before.seconds, 9)))
            elif 0 < time.seconds <= latest_start:
                found.append(time)
            else:
                starts.append(time.line)
    file.note_all("on these lines, a time only marks a start", starts)
    return found


def _check_sizes(file: InputFile, times: Sequence[_Time], unit: str | None) -> None:
    """Refuses times that no person takes in the unit that was assumed, and notes other doubts."""
    if unit and all(time.has_unit for time in times):
        file.note(f"says what unit its times are in, so the unit {unit} is not used")
    by_phase = defaultdict(list)
    for time in times:
        by_phase[time.phase].append(time)
    typical = {phase: median(time.seconds for time in own) for phase, own in by_phase.items()}
    longest, phase = max((seconds, phase) for phase, seconds in typical.items())
    finding = f"a typical {phase} would take {longest:{',.4g' if longest < 1000 else ',.0f'}} s"
    bare = next((time for time in by_phase[phase] if not time.has_unit), None)
    if bare and not unit and longest and not 0.05 <= longest < 60:
        cause = f"{finding}, which no person does; {_ask_for_unit(bare.text, longest)}"
        raise file.refusal(cause, bare.line)
    if not 0.15 <= longest < 10:
        file.note(f"{finding}, which is hard to believe; check the unit and the columns")
    whole = [key for key, own in by_phase.items() if all(t.seconds.is_integer() for t in own)]
    for phase, own in by_phase.items():
        # A pause, a sum with no label, or a time in another unit.
        high, low = max(8 * typical[phase], 10), min(typical[phase] / 500, 0.05)
        strays = [time for time in own if time.seconds > high or 0 < time.seconds < low]
        file.note_all(
            f"a typical {phase} takes {typical[phase]:.3g} s, but these are used too",
            [f"{time.seconds:g} s (line {time.line})" for time in strays],
        )
        varies = len(own) >= 6 and len({time.seconds for time in own}) > 1
        if phase in whole and len(whole) < len(by_phase) and varies:
            file.note(f"only {phase} is in whole numbers; if they are not seconds, rename it")


def _ask_for_unit(text: str, typical: float) -> str:
    if _OPEN_CLOCK.fullmatch(text):
        return f"give --unit cs if {text} ends in hundredths, or --unit s if it ends in seconds"
    guesses = ((400, "ms", "milliseconds"), (1, "cs", "hundredths"), (0.001, "min", "minutes"))
    _, unit, words = next((each for each in guesses if typical >= each[0]), (0, "day", "days"))
    return f"give --unit {unit} if the times are in {words}, or --unit s if they are in seconds"


def _check_the_turn(file: InputFile, times: Sequence[_Time]) -> None:
    """Notes that unnamed laps were taken as the phases in turn, or refuses if they are too long."""
    if (typical := median(time.seconds for time in times)) >= _SECONDS_OF_A_WHOLE_ROLL:
        raise file.refusal(
            f"names no phases, and a typical lap of {typical:.3g} s could be a phase or a whole "
            f"roll; give --phases whole, or --phases {','.join(PHASES)}"
        )
    file.note(f"the laps are taken as {', '.join(PHASES)} in turn; if they are not, give --phases")
    if len(times) % len(PHASES):
        file.note(f"{len(times):,} laps are no whole number of rolls; a missed one shifts the rest")
