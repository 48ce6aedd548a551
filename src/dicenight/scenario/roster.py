"""The `players` key in all its forms, brought into one: a list of blocks."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from difflib import get_close_matches
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

from dicenight.basics.errors import InputError, Problem
from dicenight.basics.values import read_whole
from dicenight.scenario.conditions import PlayerEntry
from dicenight.scenario.document import Block, Items, Place, placed
from dicenight.scenario.sheet import Column, Layout, Sheet, folded, read_sheet
from dicenight.scenario.text_files import InputFile, as_csv, is_missing, opened
from dicenight.scenario.yaml_reader import read_yaml

_NAME_PARTS = ("first name", "last name")
_PERSON = "(player|guest|member|participant|attendee|person)"
_WHOSE = rf"((what('s| is) )?your |{_PERSON}('?s)? |name ?[-:.]? ?)?"
_OF_A_THING = "team|group|table|user|file|event|club|game|host|partner|friend|contact|spouse|child"
_HASTE = "comfort fumble.chance fumble.lasts fumble.power miscount.chance miscount.power"
# Patterns of headings by the path of a player's key, in ranks: the surest come first.
_HEADINGS = (
    {
        "name": "names?|players?|player name|full name",
        "speed": "speeds?|rolling speed|speed factor",
        "strategy": "strateg(y|ies)",
        "group": "group",
        "tiring": "tiring",
        **{f"haste.{key}": f"(haste.)?{key}" for key in _HASTE.split()},
    },
    {
        "name": rf"{_WHOSE}(full ?|first (and|&|\+) last )?names?|names? of( the)? {_PERSON}s?",
        "first name": rf"{_WHOSE}((first|given|fore)[ -]?name|\(?first( name)?\)?)|vorname|prénom",
        "last name": rf"{_WHOSE}((last|family|sur)[ -]?name|\(?last( name)?\)?)|nachname"
        "|nom de famille",
        "speed": "(roll|player|relative|your) speed",
        "strategy": "(player|your) strategy",
        "group": "groups|group name|your group",
        "haste.fumble.chance": "chance of( a)? fumbl(e|ing)",
        "haste.miscount.chance": "chance of( a)? miscount(ing)?",
    },
    {
        "name": f"{_PERSON}s?|who|who('s| is) (playing|coming)|nick ?name|(display|preferred) name"
        "|nom|nombre|naam|navn|namn|nome|spieler(in)?|joueur|joueuse|jugadora?"
    },
    {"name": rf"(?!.*\b({_OF_A_THING})).*\b(your|full) name\b.*"},
)
_SUBS = re.compile(
    r"(subs|substitutes|sub (list|players)|reserves|alternates|backups|stand-?ins|standby|maybes"
    r"|wait(ing)?[ -]?list|absent|declined|cancell?ed|not (coming|playing|attending))( ?[(:-].*)?"
)
_TITLE = re.compile(
    r"regulars|regular players|players|members|guests|confirmed|(head|high|middle|low) table"
    r"|table #?\d+|(notes?|exported|generated|printed|(last )?updated)(:| on| by| at| \d).*"
)
# Not **Ada**, which is a name in bold.
_ORNAMENTED = re.compile(r".*:|[-–—=]{2,}.*[-–—=]{2,}|[*_]{2}[*_ ].*[*_ ][*_]{2}")
_ASKS_IF_COMING = re.compile(r".*\b(rsvp|attend\w*|coming|come|playing|status|active)\b.*")
_NOT_COMING = re.compile(r"(no|n|false|not|declined|cancell?ed|absent|inactive|sub|sorry)\b.*")
_NUMBER = re.compile(r"\d+\.?\d*|\.\d+")


def listed_players(
    players: Any, place: Place, problems: list[Problem], options: Sequence[str] = ()
) -> Any:
    """What fits no form is left as it is, for validation to report.

    `options` are the names of the game's own, which a roster may have columns for.
    """
    if isinstance(players, Block) and list(players) == ["roster"]:
        players = players["roster"]
    if place.line is None and _are_records(players):
        return _read_records(players, options, problems)
    if isinstance(players, Items):
        return Items(
            (entry if isinstance(entry, Block) else placed({"name": entry}, at), at)
            for entry, at in players.entries()
        )
    with suppress(ValueError):
        return placed([{"name": "Player", "count": read_whole(players)}], place)
    if not isinstance(players, str):
        return players
    try:
        with opened(_roster_path(players, place)) as file:
            return _read_players(file, options, problems)
    except InputError as error:
        raise InputError(*problems, *error.problems) from error


def _roster_path(name: str, place: Place) -> Path:
    try:
        path = place.file_named(name.replace("\\", "/"))
        if len(name) > 255 or "\0" in name or not path.is_file():
            raise LookupError(f"there is no file {path}")
    except LookupError as error:
        cause = f"expected a number, a list or a roster file; {error}"
        raise InputError(place.problem(cause, "players", unreadable=True)) from error
    return path


def names_a_roster(players: Any) -> bool:
    if isinstance(players, dict):
        return names_a_roster(players.get("roster"))
    is_file = isinstance(players, str) and not _NUMBER.fullmatch(players.strip())
    return is_file or _are_records(players)


def read_roster(file: InputFile, options: Sequence[str] = ()) -> Items:
    """A value for `players`. Its entries know their lines, and are validated with the scenario."""
    problems: list[Problem] = []
    players = _read_players(file, options, problems)
    if problems:
        raise InputError(*problems)
    return players


def _layout(options: Sequence[str]) -> Layout:
    own = {f"options.{name}": f"(options.)?{folded(name).replace(' ', '.')}" for name in options}
    return Layout(
        headings=(_HEADINGS[0] | own, *_HEADINGS[1:]),
        needed=("name", *_NAME_PARTS),
        essential=("name", "speed", "strategy", "group"),
        expected="a column called name, and may have speed, strategy and group",
        ends_the_table=lambda cells: _title(cells) == "subs",
    )


def _are_records(players: Any) -> bool:
    """Whether a list holds the rows of a table, and not players' blocks as a scenario has them."""
    if not (isinstance(players, list) and all(isinstance(each, dict) for each in players)):
        return False
    return any(
        key not in PlayerEntry.model_fields or is_missing(value)
        for record in players
        for key, value in record.items()
    )


def _read_records(records: Items, options: Sequence[str], problems: list[Problem]) -> Items:
    """Reads a table's rows as a roster file, and keeps the players' keys that no file can hold."""
    layout = _layout(options)

    @cache
    def is_players_key(key: str) -> bool:  # or a slip in one, which validation is to report
        return bool(get_close_matches(key, PlayerEntry.model_fields, cutoff=0.85))

    def is_kept(key: str, value: object) -> bool:
        fits_a_cell = isinstance(value, str | int | float) and layout.column(key).key
        return not fits_a_cell and is_players_key(key) and not is_missing(value)

    kept = [{key: each[key] for key in each if is_kept(key, each[key])} for each in records]
    rest = [each.without(*own) for each, own in zip(records, kept, strict=True)]
    with opened(as_csv("players", rest)) as file:
        players = _read_players(file, options, problems).entries()
    return Items((placed(each | kept[(at.line or 0) - 2], at), at) for each, at in players)


def _read_players(file: InputFile, options: Sequence[str], problems: list[Problem]) -> Items:
    sheet = read_sheet(file, _layout(options))
    keys = sheet.by_key()
    whole, names = keys.pop("name", None), [keys.pop(part) for part in _NAME_PARTS if part in keys]
    if whole and not (whole.rank and names):
        names = [whole]
    file.note_all("the names are from", [column.heading for column in names if column.rank])
    sheet.pass_over_all_but([*names, *keys.values()])
    players: dict[int, dict[str, Any]] = {
        line: {"name": name} if name else {}
        for line, name in _seated(sheet, names, [*keys.values()]).items()
    }
    for path, column in keys.items():
        *outer, key = path.split(".", 1 if path.startswith("options.") else -1)
        for line in sorted(column.cells.keys() & players.keys()):
            block = players[line]
            for step in outer:
                block = block.setdefault(step, {})
            block[key] = _value(sheet, column, line)
        if column.unit == "%":
            _doubt_fractions(sheet, column)
    _join_groups(list(players.values()), file)
    problems += sheet.problems
    places = {line: Place(file.name, line) for line in players}
    return Items((placed(players[line], place), place) for line, place in places.items())


def _title(cells: Sequence[str]) -> str:
    """A row's kind of title: "subs" or "players" for who follows it, "remark", or "" if none."""
    words = folded(cells[0]).strip("-–—=*_:[]() ") if len(cells) == 1 else ""
    if _SUBS.fullmatch(words):
        return "subs"
    if _TITLE.fullmatch(words):
        return "players"
    return "remark" if words and _ORNAMENTED.fullmatch(cells[0]) else ""


def _seated(sheet: Sheet, names: list[Column], keys: list[Column]) -> dict[int, str]:
    """The players' names by line. A row with a player's keys but no name gets an empty one."""
    labels = {line: next(iter(row.values())) for line, row in sheet.rows.items()}
    lone = {line for line, row in sheet.rows.items() if len(row) == 1}
    # Among the players, a star marks one; below them, it begins a footnote.
    starred = {line for line in lone if labels[line].startswith("* ")}
    footnotes = set(takewhile(starred.__contains__, reversed(labels)))
    asking = [each for each in sheet.columns if _ASKS_IF_COMING.fullmatch(folded(each.heading))]
    seated, section, notes = {}, "players", defaultdict(list)
    for line, row in sheet.rows.items():
        name = " ".join(column.cells[line] for column in names if line in column.cells)
        label = f"{labels[line]} (line {line})"
        used = [column for column in row if column in names or column in keys]
        # A title may share its row with remarks or other headings, as in "Subs, Speed".
        own = [row[column] for column in used if row[column].lower() != column.heading.lower()]
        title = _title(own or [*row.values()])
        below_gap = line in lone and line - 1 in sheet.blank_lines
        above_header = line in lone and line + 1 in sheet.further_headers
        if above_header and title != "subs" and (title or below_gap):
            title = "players"
        if title or (line in footnotes and len(footnotes) < len(labels)):
            notes["these are titles or remarks, not players"].append(label)
            section = title if title in ("players", "subs") else section
        elif not used:
            notes["these lines have no name, and are passed over"].append(str(line))
        elif section == "subs":
            notes["these are listed as subs or as absent, and are not seated"].append(name)
        else:
            seated[line] = name
            stands_out = (below_gap or above_header) and len(lone) <= len(labels) / 2
            if stands_out or name.startswith(("**", "__")):
                notes["these look like titles, but are seated; put '# ' before one"].append(label)
            if any(_NOT_COMING.fullmatch(folded(row.get(column, ""))) for column in asking):
                notes["these seem to say that they stay away, but are seated"].append(name)
    for note, found in notes.items():
        sheet.file.note_all(note, found)
    return seated


def _value(sheet: Sheet, column: Column, line: int) -> Any:
    key, cell = column.key, column.cells[line]
    if key in ("speed", "strategy") and re.search(r"[a-z\"'] ?:|^\{", cell):
        cell = "{" + cell.removeprefix("{").removesuffix("}") + "}"
    if cell.startswith(("{", "[")) and key != "group":
        return read_yaml(cell, Place(f"{sheet.file.name}:{line}"), sheet.problems)
    if key in ("group", "strategy"):
        return cell
    cell = sheet.number(cell)
    takes_units = key == "tiring" or key.endswith((".chance", ".lasts"))
    if _NUMBER.fullmatch(cell) and (takes_units or column.unit == "%"):
        cell += column.unit
    if not takes_units and cell.endswith("%") and _NUMBER.fullmatch(cell[:-1].strip()):
        return str(Decimal(cell[:-1]) / 100)
    return (cell.strip("x× ") or cell) if key == "speed" else cell


def _doubt_fractions(sheet: Sheet, column: Column) -> None:
    cells = [sheet.number(cell) for cell in column.cells.values()]
    if all(map(_NUMBER.fullmatch, cells)) and 0 < (most := max(map(float, cells))) < 1:
        sheet.file.note(
            f"under {column.heading}, {most:g} is read as {most:g}%; "
            f"if it means {100 * most:g}%, take the % out of the heading"
        )


def _join_groups(entries: Sequence[dict[str, Any]], file: InputFile) -> None:
    """Spellings that differ only by case are one group. Such names may be two people."""
    for key, verdict in (("group", "one group"), ("name", "different players")):
        spellings: dict[str, list[str]] = {}
        for entry in (entry for entry in entries if key in entry):
            same = spellings.setdefault(folded(entry[key]).rstrip("."), [])
            same.extend({entry[key]} - set(same))
            entry[key] = same[0] if key == "group" else entry[key]
        for same in spellings.values():
            file.note_all(f"these count as {verdict}", same if len(same) > 1 else [])
