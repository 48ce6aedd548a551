"""The `players` key in all its forms, brought into one: a list of blocks."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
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
from dicenight.scenario.sheet import Heading, Layout, Sheet, SheetRow, folded, read_sheet
from dicenight.scenario.text_files import InputFile, as_csv, is_missing, opened
from dicenight.scenario.workbooks import Merged
from dicenight.scenario.yaml_reader import read_yaml

_NAME_PARTS = ("first name", "last name")
_PERSON = "(player|guest|member|participant|attendee|person)"
_WHOSE = rf"((what('s| is) )?your |{_PERSON}('?s)? |name ?[-:.] ?)?"
_OF_A_THING = "team|group|table|user|file|event|club|game|host|partner|friend|contact|spouse|child"
_NEVER = "(?!)"
# Each column is the path of a key in a player's block.
_HEADINGS: dict[str, tuple[str, ...]] = {
    "name": (
        "names?|players?|player name|full name",
        rf"{_WHOSE}(full ?|first (and|&|\+) last )?names?|names? of( the)? {_PERSON}s?",
        rf"{_PERSON}s?|who|who('s| is) (playing|coming)|nick ?name|(display|preferred) name"
        "|nom|nombre|naam|navn|namn|nome|spieler(in)?|joueur|joueuse|jugadora?",
        rf"(?!.*\b({_OF_A_THING})).*\b(your|full) name\b.*",
    ),
    "first name": (
        _NEVER,
        rf"{_WHOSE}((first|given|fore)[ -]?name|first)|vorname|prénom",
        r"name \(first( name)?\)",
    ),
    "last name": (
        _NEVER,
        rf"{_WHOSE}((last|family|sur)[ -]?name|last)|nachname|nom de famille",
        r"name \(last( name)?\)",
    ),
    "speed": ("speeds?|rolling speed|speed factor", "(roll|player|relative|your) speed"),
    "strategy": ("strateg(y|ies)", "(player|your) strategy"),
    "group": ("group", "groups|group name|your group"),
    "tiring": ("tiring",),
    "haste.comfort": ("(haste.)?comfort",),
    "haste.fumble.chance": ("(haste.)?fumble.chance", "chance of( a)? fumbl(e|ing)"),
    "haste.fumble.lasts": ("(haste.)?fumble.lasts",),
    "haste.fumble.power": ("(haste.)?fumble.power",),
    "haste.miscount.chance": ("(haste.)?miscount.chance", "chance of( a)? miscount(ing)?"),
    "haste.miscount.power": ("(haste.)?miscount.power",),
}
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
    source: Path | InputFile
    kept: dict[int, dict[str, Any]] = {}
    if place.line is None and _are_records(players):
        source, kept = _from_records(players, _layout(options))
    elif isinstance(players, Items):
        return Items(
            (entry if isinstance(entry, Block) else placed({"name": entry}, at), at)
            for entry, at in players.entries()
        )
    else:
        with suppress(ValueError):
            return placed([{"name": "Player", "count": read_whole(players)}], place)
        if not isinstance(players, str):
            return players
        source = _roster_path(players, place, problems)
    try:
        with opened(source) as file:
            entries = _entries(read_sheet(file, _layout(options), problems), problems)
    except InputError as error:
        raise InputError(*problems, *error.problems) from error
    return _placed({line: entry | kept.get(line, {}) for line, entry in entries.items()}, file)


def _roster_path(name: str, place: Place, problems: list[Problem]) -> Path:
    try:
        path = place.file_named(name.replace("\\", "/"))
        if len(name) > 255 or "\0" in name or not path.is_file():
            raise LookupError(f"there is no file {path}")
    except LookupError as error:
        cause = f"expected a number, a list or a roster file; {error}"
        raise InputError(*problems, place.problem(cause, "players", unreadable=True)) from error
    return path


def names_a_roster(players: Any) -> bool:
    if isinstance(players, dict):
        return names_a_roster(players.get("roster"))
    is_file = isinstance(players, str) and not _NUMBER.fullmatch(players.strip())
    return is_file or _are_records(players)


def read_roster(file: InputFile, options: Sequence[str] = ()) -> Items:
    """A value for `players`. Its entries know their lines, and are validated with the scenario."""
    problems: list[Problem] = []
    entries = _entries(read_sheet(file, _layout(options), problems), problems)
    if problems:
        raise InputError(*problems)
    return _placed(entries, file)


def _layout(options: Sequence[str]) -> Layout:
    own = {}
    for name in options:
        optional = "" if name in _HEADINGS else "?"  # The bare heading may be taken.
        own[f"options.{name}"] = (f"(options.){optional}{folded(name).replace(' ', '.')}",)
    return Layout(
        headings=_HEADINGS | own,
        needed=("name", *_NAME_PARTS),
        essential=("name", "speed", "strategy", "group"),
        expected="a column called name, and may have speed, strategy and group",
        ends_the_table=lambda row: _title(row.filled) == "subs",
    )


def _placed(entries: Mapping[int, dict[str, Any]], file: InputFile) -> Items:
    places = {line: Place(file.name, line) for line in entries}
    return Items((placed(entries[line], place), place) for line, place in places.items())


def _are_records(players: Any) -> bool:
    """The rows of a table in Python, unless they are players' blocks as they stand."""
    if not (isinstance(players, list) and all(isinstance(each, dict) for each in players)):
        return False
    return any(
        key not in PlayerEntry.model_fields or is_missing(value)
        for record in players
        for key, value in record.items()
    )


def _from_records(records: Items, layout: Layout) -> tuple[InputFile, dict[int, dict[str, Any]]]:
    """As a roster file and, by line, the keys of a player that such a file cannot hold."""

    @cache
    def is_players_key(key: str) -> bool:  # or a slip in one, which validation is to report
        return bool(get_close_matches(key, PlayerEntry.model_fields, cutoff=0.85))

    def is_kept(key: str, value: object) -> bool:
        fits_a_cell = isinstance(value, str | int | float) and layout.heading(key).column
        return not fits_a_cell and is_players_key(key) and not is_missing(value)

    kept = [{key: each[key] for key in each if is_kept(key, each[key])} for each in records]
    rest = [each.without(*own) for each, own in zip(records, kept, strict=True)]
    return as_csv("players", rest), dict(enumerate(kept, start=2))


def _entries(sheet: Sheet, problems: list[Problem]) -> dict[int, dict[str, Any]]:
    """The players' blocks, by line."""
    keys = sheet.columns(problems)
    whole, names = keys.pop("name", None), [keys.pop(part) for part in _NAME_PARTS if part in keys]
    if whole is not None and (sheet.headings[whole].rank == 0 or not names):
        names = [whole]
    if names and sheet.headings[names[0]].rank:
        sheet.file.note_all("the names are from", [sheet.headings[at].written for at in names])
    sheet.pass_over_all_but([*names, *keys.values()], problems)
    entries: dict[int, dict[str, Any]] = {}
    for at in (at for at in keys.values() if sheet.headings[at].unit == "%"):
        cells = [sheet.number(cell) for cell in sheet.cells(at)]
        if all(_NUMBER.fullmatch(cell) for cell in cells) and 0 < max(map(float, cells)) < 1:
            most = max(map(float, cells))
            sheet.file.note(
                f"under {sheet.headings[at].written}, {most:g} is read as {most:g}%; "
                f"if it means {100 * most:g}%, take the % out of the heading"
            )
    for row, name in _seated(sheet, names, list(keys.values())):
        entries[row.line] = {"name": name} if name else {}
        for path, at in ((path, at) for path, at in keys.items() if row.cells[at]):
            *outer, key = path.split(".", 1 if path.startswith("options.") else -1)
            block = entries[row.line]
            for step in outer:
                block = block.setdefault(step, {})
            block[key] = _value(sheet, sheet.headings[at], str(row.cells[at]), row.line, problems)
    _join_groups(list(entries.values()), sheet.file)
    return entries


def _title(cells: Sequence[str]) -> str:
    """Of a row that is a title, "subs" or "players" for who follows it, or "remark"."""
    words = folded(cells[0]).strip("-–—=*_:[]() ") if len(cells) == 1 else ""
    if _SUBS.fullmatch(words):
        return "subs"
    if _TITLE.fullmatch(words):
        return "players"
    return "remark" if words and _ORNAMENTED.fullmatch(cells[0]) else ""


def _is_starred(row: SheetRow) -> bool:
    return len(row.filled) == 1 and row.filled[0].startswith("* ")


def _seated(sheet: Sheet, names: list[int], keys: list[int]) -> list[tuple[SheetRow, str]]:
    """Each with its name, which is empty in a row that gives a player's keys to nobody."""
    rows = [row for row in sheet.rows if row.filled]
    # A lone cell below a blank row may be a title, unless most rows are like that.
    apart = {row.line for row in rows if sheet.breaks.get(row.line - 1) == "blank"}
    apart &= {row.line for row in rows if len(row.filled) == 1}
    mostly_alone = Counter(len(row.filled) == 1 for row in rows)[True] > len(rows) / 2
    # Among the players, a star marks one; below them, it begins a footnote.
    footnotes = {row.line for row in takewhile(_is_starred, reversed(rows))}
    seated, titles, subs, nameless, doubtful = [], [], [], [], []
    section = "players"
    for row in rows:
        name = " ".join(filter(None, (row.cells[at] for at in names)))
        # A title may share its row with the other headings, as in "Subs, Speed".
        headings = {each.written.casefold() for each in sheet.headings}
        title = _title(row.filled) or _title(
            [c for c in row.filled if c.casefold() not in headings]
        )
        heads_a_table = sheet.breaks.get(row.line + 1) == "header"
        if heads_a_table and title != "subs" and (title or row.line in apart):
            title = "players"
        if row.line in footnotes and len(footnotes) < len(rows):
            title = "remark"
        own = [row.cells[at] for at in (*names, *keys) if not isinstance(row.cells[at], Merged)]
        if title:
            titles.append(f"{row.filled[0]} (line {row.line})")
            section = section if title == "remark" else title
        elif not any(own):
            nameless.append(row.line)
        elif section == "subs":
            subs.append(name)
        else:
            seated.append((row, name))
            if (row.line in apart and not mostly_alone) or name.startswith(("**", "__")):
                doubtful.append(f"{row.filled[0]} (line {row.line})")
    away = [
        f"{name} ({heading.written[:30]} {row.cells[at][:20]})"
        for at, heading in enumerate(sheet.headings)
        if not heading.column and _ASKS_IF_COMING.fullmatch(folded(heading.written))
        for row, name in seated
        if _NOT_COMING.fullmatch(folded(row.cells[at]))
    ]
    note = sheet.file.note_all
    note("these are titles or remarks, not players", titles)
    note("these are listed as subs or as absent, and are not seated", subs)
    note("these lines have no name, and are passed over", nameless)
    note("these look like titles, but are seated; put '# ' before a title", doubtful)
    note("these seem to say that they stay away, but are seated", away)
    return seated


def _value(sheet: Sheet, heading: Heading, cell: str, line: int, problems: list[Problem]) -> Any:
    column = heading.column
    if column == "group":
        return cell
    if column in ("speed", "strategy") and re.search(r"[a-z\"'] ?:|^\{", cell):
        cell = "{" + cell.removeprefix("{").removesuffix("}") + "}"
    if cell.startswith(("{", "[")):
        return read_yaml(cell, Place(f"{sheet.file.name}:{line}"), problems)
    if column == "strategy":
        return cell
    cell = sheet.number(cell)
    takes_units = column == "tiring" or column.endswith((".chance", ".lasts"))
    if _NUMBER.fullmatch(cell) and (takes_units or heading.unit == "%"):
        cell += heading.unit
    if not takes_units and cell.endswith("%") and _NUMBER.fullmatch(cell[:-1].strip()):
        return str(Decimal(cell[:-1]) / 100)
    return (cell.strip("x× ") or cell) if column == "speed" else cell


def _join_groups(entries: Sequence[dict[str, Any]], file: InputFile) -> None:
    """Spellings that differ only by case are one group. Such names may be two people."""
    for key, verdict in (("group", "one group"), ("name", "different players")):
        spellings: dict[str, list[str]] = {}
        for entry in (entry for entry in entries if key in entry):
            same = spellings.setdefault(folded(entry[key]), [])
            same.extend({entry[key]} - set(same))
            entry[key] = same[0] if key == "group" else entry[key]
        for same in spellings.values():
            file.note_all(f"these count as {verdict}", same if len(same) > 1 else [])
