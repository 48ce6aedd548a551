"""From a stopwatch file to durations: a row for each time or lap, or a column for each phase."""

import re
import unicodedata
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
from dicenight.scenario.sheet import Layout, Sheet, SheetRow, folded, read_sheet
from dicenight.scenario.text_files import InputFile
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
    (r"^\+ ?|^0 days? |(?<=[a-z])\.$|^pt(?=\d)", ""),
    (r"(:\d\d?),(\d+)$", r"\1.\2"),  # 00:01,22
    (r'^(\d+)[.,]?(\d*) ?"$', r"\1.\2s"),  # 1.22"
    (r'^(\d+)["s](\d+)$', r"\1.\2s"),  # 1"22 and 1s22
    (r"^(\d+)' ?(\d+)(?:[\".,] ?(\d+))?\"?$", r"\1:\2.\g<3>0"),  # 0'01"22
    (r"^(\d+)(?: (\d\d)[.,](\d+)|\.(\d\d)[.,](\d\d))$", r"\1:\2\4.\3\5"),  # 0 01.22 and 00.01.22
    (r"^:", "0:"),
)
_BARE = re.compile(r"[\d.,e+-]+")
# Its last field may be seconds or, as in 00:01:22, hundredths.
_OPEN_CLOCK = re.compile(r"\d{1,6}(:\d{1,3}){1,3}")
_TIME = r"\+?\d[\d:'\"]*(?:[.:'\"]\d+|,\d\d\b(?![.:]))+\"?(?: ?(?:s|sec|ms)\b)?"
_LAP_LINE = re.compile(
    r"(?:(?:lap ?)?#? ?(\d+)[.:)]?[ ,;|]+)?(?:([a-z][a-z ]*?):?[ ,;|]+)?"
    rf"({_TIME})(?:[ ,;|]+\(?({_TIME})\)?)?[ ,;|]*"
)
_LAP = r"laps?( ?(no|nr|number|#))?|no|nr|#"
_OF = "(?: times?| duration)?"
# In the order of preference. Stopwatches do not agree on which kind of time a split is.
_TIME_COLUMNS = ("seconds", "lap time", "split", "total")
_HEADINGS = {
    "player": ("players?|name|player name|who", "roller|person|full name"),
    "phase": ("phase|step",),
    "seconds": (
        "seconds?|secs?|time|duration",
        "times|durations|time taken|length|ms|milliseconds",
    ),
    "lap time": ("(?!)", "lap[ -]?(times?|duration)|interval|delta|diff|difference|dt", _LAP),
    "split": ("(?!)", f"splits?{_OF}|elapsed{_OF}|time elapsed"),
    "total": ("(?!)", f"(total|overall|cumulative|running)( total| elapsed)?{_OF}"),
    "grab": ("grab(bing| time)?", f"(grab|pick[ -]?up|picking up|gather|collect)( dice)?{_OF}"),
    "roll": ("roll(ing| time)?", f"(roll|throw|throwing|toss|shake)( dice)?{_OF}"),
    "score": ("score|scoring|score time", f"(score|scoring|counting|tally|tallying){_OF}"),
}
_MOST_PROBLEMS = 5
_SECONDS_OF_A_WHOLE_ROLL = 2.5
# Durations that were sorted rise as totals do, but by less than anybody needs for a phase.
_LEAST_STEP = 0.2


class Measurement(NamedTuple):
    player: str | None
    phase: str
    seconds: float


@dataclass(frozen=True)
class Hints:
    """What the user says of a file, as the options of `fit` do. None leaves it to be judged."""

    unit: str | None = None
    totals: bool | None = None
    phases: str | None = None


@dataclass
class _Time:
    """A cell. `phase` is empty until it is known; `unit` is None if nothing said what it is."""

    row: SheetRow
    at: int
    text: str
    unit: str | None
    seconds: float = 0.0
    player: str | None = None
    phase: str = ""


def read_stopwatch(file: InputFile, hints: Hints | None = None) -> list[Measurement]:
    hints = hints or Hints()
    unit, turn = _read_unit(hints.unit), _read_phases(hints.phases)
    problems: list[Problem] = []
    sheet = read_sheet(file, _LAYOUT, problems)
    times, lap_column = _read_columns(sheet, unit, problems)
    if problems or not times:
        raise _refusal(file, problems)
    in_order = _oldest_first(sheet, times, lap_column)
    named = {time.phase for time in times} - {""}
    whole = turn == ["whole"] and named <= {"roll"}
    if whole:
        file.note("each lap is a whole roll, so all of its time is given to the roll phase")
    elif named and turn:
        file.note("names its phases, so those that were given are not used")
    if not named:
        _name_phases(in_order, ["roll"] if whole else turn or PHASES, lap_column)
        times = in_order
    if hints.totals is not False and (runs := _runs_of_totals(sheet, in_order, hints.totals)):
        times = _differences(file, runs)
    if not times:
        raise _refusal(file, [])
    _doubt_the_sizes(sheet, times)
    if not named and not turn:
        _doubt_the_turn(file, times)
    if 0 < (nameless := sum(time.player is None for time in times)) < len(times):
        file.note(f"times that name no player count only for the room: {nameless:,}")
    return [
        Measurement(time.player, phase, time.seconds if phase == time.phase else 0.0)
        for time in times
        for phase in (PHASES if whole else [time.phase])
    ]


def kind_of(file: InputFile) -> Literal["roster", "stopwatch"] | None:
    """None if it could be both, or is neither."""
    file, seats, timed = replace(file, notes=[]), False, False
    with suppress(InputError):
        names = [entry.get("name") for entry in read_roster(file)]
        seats = len(set(names)) > len(names) / 2
    with suppress(InputError):
        sheet = read_sheet(file, _LAYOUT, [])
        times, _ = _read_columns(sheet, None, [])
        # A roster may have one column that is called Score or Time.
        has_phases = len({time.phase for time in times}) > 1
        timed = has_phases or (bool(times) and not seats)
        seats &= not any(time.player for time in times if has_phases)
    return None if seats == timed else "roster" if seats else "stopwatch"


def _refusal(file: InputFile, problems: list[Problem]) -> InputError:
    """A column that fails row after row has one cause, and gets one message."""
    counts, found = Counter(problem.key for problem in problems), []
    for problem in sorted(problems, key=lambda problem: problem.line or 0):
        if (count := counts[problem.key]) > _MOST_PROBLEMS:
            cause = f"{problem.cause}; {count - 1:,} more lines fail in this column"
            found.append(Problem(cause, file.name, problem.line, problem.key))
            counts[problem.key] = 0
        elif count:
            found.append(problem)
    return InputError(*found or [Problem("holds no times", file.name)])


def _unit_named(word: str) -> str | None:
    named = (unit for unit, (_, names) in _UNITS.items() if re.fullmatch(f"{unit}|{names}", word))
    return next(named, None)


def _read_unit(written: str | None) -> str | None:
    unit = _unit_named(folded(written or ""))
    if written is not None and unit is None:
        cause = f"{shown(written)} is no unit; {suggest(written, _UNITS)}"
        raise InputError(Problem(cause, key="--unit"))
    return unit


@lru_cache(maxsize=256)
def _phase_named(word: str) -> str:
    column = _LAYOUT.heading(word).column
    return column if column in PHASES else ""


def _read_phases(written: str | None) -> list[str]:
    words = re.findall(r"[^\s,]+", (written or "").lower())
    for word in words:
        if not _phase_named(word) and words != ["whole"]:
            cause = f"{shown(word)} is no phase; {suggest(word, PHASES)}, or whole alone"
            raise InputError(Problem(cause, key="--phases"))
    return [_phase_named(word) or word for word in words]


def _lap_list(file: InputFile, lines: Sequence[str]) -> list[SheetRow]:
    """Laps as a phone shares them: a line for each, with no header or one set out with spaces."""
    rows, others = [], []
    for number, line in enumerate(lines, start=1):
        lap = _LAP_LINE.fullmatch(" ".join(line[:200].lower().split()))
        if lap and (lap[2] in (None, "lap") or _phase_named(lap[2])):
            count, word, *times = lap.groups("")
            rows.append(SheetRow(number, [count, _phase_named(word), *times]))
        elif line.strip():
            others.append(number)
    if len(rows) < max(len(PHASES), len(others)):
        return []
    file.note("has no columns with headings, and was read as a list of laps")
    file.note_all("these lines are no laps", others)
    return [SheetRow(1, ["lap", "phase", "time", "split"]), *rows]


_LAYOUT = Layout(
    headings=_HEADINGS,
    needed=(*_TIME_COLUMNS, *PHASES),
    essential=("player", "phase", "seconds", *PHASES),
    expected="the columns phase and seconds, or grab, roll and score, or lap times",
    without_header=_lap_list,
)


def _read_columns(
    sheet: Sheet, unit: str | None, problems: list[Problem]
) -> tuple[list[_Time], int | None]:
    """The times, with the players and phases that the file names, and the column of lap numbers."""
    filled = {at: each.column for at, each in enumerate(sheet.headings) if sheet.cells(at)}
    counters = [at for at in filled if filled[at] in _LAYOUT.needed and _counts_rows(sheet, at)]
    laps = next((at for at in counters if filled[at] == "lap time"), None)
    mistaken = [sheet.headings[at].written for at in counters if at != laps]
    sheet.file.note_all("these columns count rows, and hold no times", mistaken)
    # Phases may stand under a heading of the user's own, such as Label.
    may_label = (at for at in filled if filled[at] in ("", "player", "lap time"))
    labels = next((at for at in may_label if _names_phases(sheet.cells(at)[:100])), None)
    found = sheet.columns(problems, but=[*counters, labels])
    player, phase = found.get("player"), found.get("phase", labels)
    single = [found[column] for column in _TIME_COLUMNS if column in found]
    columns = [found[column] for column in PHASES if column in found]
    if single and (phase is not None or not columns):
        columns = [min(single, key=lambda at: _unfitness(sheet, at, unit))]
    else:
        phase = None
    sheet.pass_over_all_but([*columns, *counters, player, phase], problems)
    times = _read_times(sheet, columns, unit, problems)
    for time in times:
        cells, where = time.row.cells, (sheet.file.name, time.row.line)
        written = sheet.headings[time.at].written if phase is None else cells[phase]
        time.phase = _phase_named(written)
        if phase is not None and not time.phase:
            cause = f"{shown(written)} is no phase; {suggest(written, PHASES)}"
            problems.append(Problem(cause, *where, "phase"))
        if player is not None and cells[player].casefold() not in ("", "na"):
            try:
                time.player = read_name(str(cells[player]))
            except ValueError as error:
                problems.append(Problem(str(error), *where, "player"))
    if clock := next((time for time in times if _OPEN_CLOCK.fullmatch(time.text)), None):
        sheet.file.note(f"a time such as {clock.text} is read as {clock.seconds:g} s")
    if unit and not any(time.unit is None for time in _read_times(sheet, columns, None, [])):
        sheet.file.note(f"says what unit its times are in, so the unit {unit} is not used")
    return times, laps


def _names_phases(cells: Sequence[str]) -> bool:
    return sum(bool(_phase_named(cell)) for cell in cells) > len(cells) / 2


def _counts_rows(sheet: Sheet, at: int) -> bool:
    """Is this a column of row numbers? They may count down, start again, or skip a few."""
    cells = [re.sub(r"^(lap|roll|#) ?|\.0*$", "", folded(cell[:20])) for cell in sheet.cells(at)]
    if not all(cell.isascii() and cell.isdigit() for cell in cells):
        return False
    heading = sheet.headings[at]
    if re.fullmatch(_LAP, folded(heading.written).rstrip(".")):
        return True
    runs = [(cell, len(list(run))) for cell, run in groupby(cells)]
    if len({length for _, length in runs[:-1]}) == 1:  # as in 1, 1, 1, 2, 2, 2
        cells = [cell for cell, _ in runs]
    steps = [int(after) - int(before) for before, after in pairwise(cells)]
    has_rival = sum(other.column == heading.column for other in sheet.headings) > 1
    enough = len(set(cells)) >= (2 if has_rival else 4)
    return enough and max(steps.count(1), steps.count(-1)) >= 0.75 * len(steps)


def _unfitness(sheet: Sheet, at: int, unit: str | None) -> tuple[bool, bool]:
    """A column of durations comes before one of totals, and that before one of dates."""
    faults: list[Problem] = []
    times = _read_times(sheet, [at], unit, faults)
    return len(faults) > len(times), _keep_rising(times) or _keep_rising(times[::-1])


def _read_times(
    sheet: Sheet, columns: Sequence[int], unit: str | None, problems: list[Problem]
) -> list[_Time]:
    """Row by row. A unit in a cell comes before one in its heading, and that before `unit`."""
    headings = {at: sheet.headings[at] for at in columns}
    units = {
        at: "ms" if folded(each.written) in ("ms", "milliseconds") else _unit_named(each.unit)
        for at, each in headings.items()
    }
    cells = [
        _Time(row, at, _tidied(sheet.number(row.cells[at][:100])), units[at] or unit)
        for row in sheet.rows
        for at in columns
        if row.cells[at].casefold() not in ("", "na", "#n/a")
    ]
    # If one clock ends in a field that cannot be seconds, all end in fractions of a second.
    clocks = (time.text.split(":") for time in cells if _OPEN_CLOCK.fullmatch(time.text))
    fractions = any(len(each) == 4 or len(each[-1]) == 3 or int(each[-1]) > 59 for each in clocks)
    found = []
    for time in cells:
        heading, is_bare = headings[time.at], _BARE.fullmatch(time.text)
        try:
            if heading.unit and not time.unit and is_bare:
                cause = f"the heading's unit {shown(heading.unit)} is none of {', '.join(_UNITS)}"
                raise ValueError(cause)
            time.seconds = _seconds(time.text, time.unit or "s", fractions=fractions)
        except ValueError as error:
            problems.append(Problem(str(error), sheet.file.name, time.row.line, heading.column))
        else:
            time.unit = time.unit if is_bare or _OPEN_CLOCK.fullmatch(time.text) else "s"
            found.append(time)
    return found


@lru_cache(maxsize=4096)
def _tidied(cell: str) -> str:
    text = re.sub("[\u2033”]|''", '"', re.sub("[’\u2032]", "'", cell))
    text = unicodedata.normalize("NFKC", text).lower()
    for pattern, replacement in _SPELLINGS:
        text = re.sub(pattern, replacement, text)
    return text


def _seconds(text: str, unit: str, *, fractions: bool) -> float:
    """`unit` is that of a bare number. With `fractions`, a clock's last colon is a point."""
    if (fractions or unit in ("cs", "ms")) and _OPEN_CLOCK.fullmatch(text):
        text, unit = "{}.{}".format(*text.rsplit(":", 1)), "s"
    if re.fullmatch(r"\d{1,6}(:\d{1,3}){1,2}(\.\d{1,12})?", text):
        fields = [*map(Decimal, reversed(text.split(":")))]
        if fields[0] >= 60:
            raise ValueError(f"expected a time such as 1.22, 1.22 s or 0:01.22, not {shown(text)}")
        seconds = float(sum(field * 60**at for at, field in enumerate(fields)))
    elif "," in text and not (unit == "ms" and re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text)):
        raise ValueError(f"the comma in {shown(text)} may mark decimals or thousands; use a point")
    else:
        factor = Decimal(_UNITS[unit][0] if _BARE.fullmatch(text) else 1)
        seconds = float(Decimal(repr(read_duration(text.replace(",", "")))) * factor)
    if not 0 <= seconds <= LONGEST_SECONDS:
        raise ValueError(f"{shown(text)} cannot be the duration of a phase")
    return seconds


def _lap_number(time: _Time, lap_column: int | None) -> int | None:
    digits = None if lap_column is None else re.search(r"\d{1,9}", time.row.cells[lap_column])
    return int(digits[0]) if digits else None


def _oldest_first(sheet: Sheet, times: list[_Time], lap_column: int | None) -> list[_Time]:
    """Phones list the newest lap first, so that its numbers or its totals run down."""
    numbers = [number for time in times if (number := _lap_number(time, lap_column)) is not None]
    if numbers:
        newest_first = sum(one > other for one, other in pairwise(numbers)) > len(numbers) / 2
    else:
        columns = (at for at, each in enumerate(sheet.headings) if each.column in _LAYOUT.needed)
        readings = (_read_times(sheet, [at], None, [])[::-1] for at in columns)
        newest_first = any(_keep_rising(each, 6) for each in readings)
    return sorted(times, key=lambda time: -time.row.line if newest_first else 0)


def _name_phases(times: list[_Time], turn: Sequence[str], lap_column: int | None) -> None:
    """By the lap's number if it has one, so that a lap that was deleted shifts no other."""
    numbers = [_lap_number(time, lap_column) for time in times]
    first = 0 if 0 in numbers and times[0].seconds else 1
    taken: Counter[str] = Counter()
    for time, number in zip(times, numbers, strict=True):
        player = (time.player or "").casefold()
        time.phase = turn[(taken[player] if number is None else number - first) % len(turn)]
        taken[player] += 1


def _steps(times: Sequence[_Time]) -> list[float]:
    steps = (after.seconds - before.seconds for before, after in pairwise(times))
    return [step for step in steps if step >= 0]


def _keep_rising(times: Sequence[_Time], run: float = 4) -> bool:
    """In runs of this mean length. Durations in no order rise for six in a row once in 720."""
    steps = _steps(times)
    return (
        bool(steps)
        and len(times) >= run * (len(times) - len(steps))
        and median(steps) >= _LEAST_STEP
    )


def _are_totals(times: Sequence[_Time]) -> bool:
    """Beyond reasonable doubt: they rise, and either go through the phases or start from zero."""
    if not _keep_rising(times, 6):
        return False
    pairs = list(pairwise(time.phase for time in times))
    changes = sum(one != other for one, other in pairs)
    in_turn = changes >= 0.8 * len(pairs) and len(set(pairs)) <= len(PHASES) + len(times) // 20
    from_zero = times[0].seconds <= 3 * median(_steps(times))
    return in_turn or (from_zero and median(time.seconds for time in times) >= 5)


def _runs_of_totals(sheet: Sheet, times: list[_Time], said: bool | None) -> list[list[_Time]]:
    """The readings of each stopwatch that was not reset: one in all, or one for each column."""
    columns = dict.fromkeys(time.at for time in times)
    by_column = [[time for time in times if time.at == at] for at in columns]
    is_headed_so = all(sheet.headings[at].column == "total" for at in columns)
    if _are_totals(times) or (is_headed_so and _keep_rising(times, 2)):
        return [times]
    if all(map(_are_totals, by_column)):
        return by_column
    if said:
        return [times]
    # Three phases that differ in length look the same as totals within each roll.
    within_rolls = [pair for pair in pairwise(times) if pair[1].phase != times[0].phase]
    rise_within = len(within_rolls) >= 12 and len({time.phase for time in times}) == len(PHASES)
    rise_within &= len({time.seconds for time in times}) > len(PHASES)
    rise_within &= all(after.seconds - one.seconds >= _LEAST_STEP for one, after in within_rolls)
    if rise_within or any(map(_keep_rising, [times, *by_column])):
        sheet.file.note(
            "its times rise as running totals do, but are read as durations; "
            "give --totals if they are totals, or --no-totals if not"
        )
    return []


def _differences(file: InputFile, runs: list[list[_Time]]) -> list[_Time]:
    """A total that falls was started again. One that follows no known start has no duration."""
    file.note(
        "its times are running totals, so their differences are used; if not, give --no-totals"
    )
    found, starts = [], []
    for run in runs:
        steps, phases = _steps(run), [time.phase for time in run]
        latest_start = 10 * median(steps) if steps else float("inf")
        falls = len(run) - 1 - len(steps)
        each_roll = len(set(phases)) > 1 and falls >= phases.count(phases[0]) / 2
        for before, time in zip([None, *run], run, strict=False):
            restarts = each_roll and time.phase == phases[0]
            if before and time.seconds >= before.seconds and not restarts:
                found.append(replace(time, seconds=round(time.seconds - before.seconds, 9)))
            elif 0 < time.seconds <= latest_start:
                found.append(time)
            else:
                starts.append(time.row.line)
    file.note_all("on these lines, a time only marks a start", starts)
    return found


def _doubt_the_sizes(sheet: Sheet, times: Sequence[_Time]) -> None:
    """Refuses times that no person takes in the unit that was assumed, and notes other doubts."""
    by_phase = defaultdict(list)
    for time in times:
        by_phase[time.phase].append(time)
    typical = {phase: median(time.seconds for time in own) for phase, own in by_phase.items()}
    longest, phase = max((seconds, phase) for phase, seconds in typical.items())
    finding = f"a typical {phase} would take {longest:{',.4g' if longest < 1000 else ',.0f'}} s"
    assumed = next((time for time in by_phase[phase] if time.unit is None), None)
    if assumed and longest and not 0.05 <= longest < 60:
        cause = f"{finding}, which no person does; {_ask_for_unit(assumed.text, longest)}"
        raise sheet.file.refusal(cause, assumed.row.line)
    if not 0.15 <= longest < 10:
        sheet.file.note(f"{finding}, which is hard to believe; check the unit and the columns")
    whole = [key for key, own in by_phase.items() if all(t.seconds.is_integer() for t in own)]
    for phase, own in by_phase.items():
        # A pause, a sum with no label, or a time in another unit.
        high, low = max(8 * typical[phase], 10), min(typical[phase] / 500, 0.05)
        strays = [time for time in own if time.seconds > high or 0 < time.seconds < low]
        sheet.file.note_all(
            f"a typical {phase} takes {typical[phase]:.3g} s, but these are used too",
            [f"{time.seconds:g} s (line {time.row.line})" for time in strays],
        )
        varies = len(own) >= 6 and len({time.seconds for time in own}) > 1
        if phase in whole and len(whole) < len(by_phase) and varies:
            sheet.file.note(
                f"only {phase} is in whole numbers; if it holds points or faces and not seconds, "
                "give that column another heading"
            )


def _ask_for_unit(text: str, typical: float) -> str:
    if _OPEN_CLOCK.fullmatch(text):
        return f"give --unit cs if {text} ends in hundredths, or --unit s if it ends in seconds"
    guesses = ((400, "ms", "milliseconds"), (1, "cs", "hundredths"), (0.001, "min", "minutes"))
    _, unit, words = next((each for each in guesses if typical >= each[0]), (0, "day", "days"))
    return (
        f"if the times are in {words}, give --unit {unit}, or put ({unit}) after the heading; "
        "if they are seconds, give --unit s"
    )


def _doubt_the_turn(file: InputFile, times: Sequence[_Time]) -> None:
    """For laps that were taken to be the phases in turn."""
    if (typical := median(time.seconds for time in times)) >= _SECONDS_OF_A_WHOLE_ROLL:
        raise file.refusal(
            f"names no phases, and a typical lap of {typical:.3g} s could be a phase or a whole "
            f"roll; give --phases whole, or --phases {','.join(PHASES)}"
        )
    file.note(
        f"names no phases, so the laps are taken as {', '.join(PHASES)} in turn; "
        "if they are not, give --phases, as in --phases whole"
    )
    if len(times) % len(PHASES):
        file.note(
            f"its {len(times):,} laps are no whole number of rolls; "
            "a missed lap puts all that follow it into the wrong phase"
        )
