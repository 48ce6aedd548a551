"""What the page's controls do to a scenario. Most set one value, and some reach further."""

import logging
import re
from collections.abc import Collection, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Base64Bytes, BaseModel, Field, JsonValue

from dicenight.answers.fit import fit_stopwatch
from dicenight.basics.errors import InputError, Problem
from dicenight.basics.phrases import counted, listed
from dicenight.basics.values import read_word
from dicenight.games.registry import Registry
from dicenight.scenario.configuration import option_names
from dicenight.scenario.document import DEEPEST_NESTING, Steps, placed
from dicenight.scenario.overrides import Override, apply, known_as, numbered_names, split_player
from dicenight.scenario.roster import read_roster
from dicenight.scenario.stopwatch import Hints, kind_of
from dicenight.scenario.text_files import InputFile, opened
from dicenight.scenario.yaml_reader import read_yaml
from dicenight.scenario.yaml_writer import as_data
from dicenight.timing.phases import Timing
from dicenight.web.draft import Draft, read_draft, spare_keys
from dicenight.web.forms.controls import by_name, value_at
from dicenight.web.forms.jobs import offered_value, variant_name
from dicenight.web.text import DOES_NOT_FIT, PAGE, data_in, rewritten

log = logging.getLogger("dicenight")

# A name defined under a key at the left may be referred to under the keys at the right.
_REFERRING = {
    "players": ("focus", "player", "between", "players", "name"),
    "strategies": ("strategy", "strategies"),
    "variants": ("variant",),
    "metrics": ("metric",),
}
_OF_ANY_GAME = (
    *("seed", "replications", "confidence", "remove_luck", "players"),
    *("timing", "tempo", "haste", "tiring", "strategies"),
)
_VARIANTS = ["compare", "variants"]
# After any bullet or number: the name, and the count of a group.
_LISTED_NAME = re.compile(r"(?:[-•]\s+|\d+[.)]\s+)?(.+?)(?:\s+[x×]\s*(\d+))?")

Data = dict[str, Any]
How = Literal["set", "remove", "parse", "rename", "ensure", "offer", "names", "game", "use"]


class Edit(BaseModel):
    """A number in `path` is a place in a list or a block. Besides `set` and `remove`:

    - `parse` sets what the value means as YAML, and `rename` makes it the new key;
    - `ensure` writes out a block or list that is only inherited or implied, to edit within it;
    - `offer` sets a path in a job's block to values that the scenario can take;
    - `names` seats the players whose names it lists, and `game` moves them to another game;
    - `use` takes paths and values as `--set` does.
    """

    path: Annotated[list[str | int], Field(min_length=1, max_length=DEEPEST_NESTING)]
    how: How = "set"
    value: JsonValue = None


class Drop(BaseModel):
    """A file. `kind` is that of the place where it was dropped, and `name` is only ever shown."""

    kind: Literal["roster", "stopwatch"] | None = None
    name: Annotated[str, Field(max_length=255)]
    data: Base64Bytes
    # Hints for a stopwatch file, which mean what the options of `dicenight fit` do.
    unit: str | None = None
    totals: bool | None = None
    phases: str | None = None


def edited(text: str, edits: Sequence[Edit], registry: Registry, drop: Drop | None = None) -> str:
    if not (edits or drop):
        return text
    editor = _Editor(data_in(text), registry)
    try:
        for edit in edits:
            editor.apply(edit)
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(DOES_NOT_FIT) from error
    if drop:
        editor.take(drop)
    reseats = (each.path[0] == "players" and each.path[2:] in ([], ["count"]) for each in edits)
    if drop or any(reseats) or any(each.how == "use" for each in edits):
        editor.forget_the_absent()
    return rewritten(text, editor.own)


class _Editor:
    def __init__(self, own: Data, registry: Registry) -> None:
        self.own, self._registry = own, registry

    def _draft(self) -> Draft:
        return read_draft(placed(self.own, PAGE), "", self._registry)

    def apply(self, edit: Edit) -> None:
        path, value = by_name(self.own, edit.path), as_data(edit.value)
        is_in_variant = path[:2] == _VARIANTS and len(path) > 3
        before = as_data(value_at(self.own, path[:3])) if is_in_variant else None
        match edit.how, path:
            case "rename", _:
                self._rename(path, value)
            case "set", ["players", int(at), "name" | "group" as key]:
                self._rename_player(at, key, value)
            case "set", ["compare", "variants", int()]:
                self._put([*_VARIANTS, variant_name(value, value_at(self.own, _VARIANTS))], value)
            case "names", _ if "\t" in value.strip() and "\n" in value.strip():
                with opened(InputFile("The pasted table", value.encode(errors="replace"))) as file:
                    self._seat_roster(file)
            case "names", _:
                self._seat(value)
            case "game", _:
                self._change_game(value)
            case "use", _:
                self._use(value)
            case _:
                self._change(path, edit.how, value)
        if is_in_variant:
            self._follow_contents(str(path[2]), before or {})

    def _change(self, path: Steps, how: str, value: Any) -> None:
        holder = value_at(self.own, path[:-1])
        if how == "remove":
            if holder and (isinstance(path[-1], int) or path[-1] in holder):
                del holder[path[-1]]
        elif how == "offer":
            self._put(path, as_data(offered_value(self._draft(), path)))
        elif how == "parse":
            self._put(path, _parsed(value or "", path))
        elif how == "set" or type(value_at(self.own, path)) is not type(value):
            self._put(path, value)

    def _follow_contents(self, name: str, before: Data) -> None:
        """A variant whose name only told what it held is renamed for what it holds now."""
        if re.sub(r" \(\d+\)$", "", name) == variant_name(before):
            variants = value_at(self.own, _VARIANTS)
            self._rename([*_VARIANTS, name], variant_name(variants[name], variants.keys() - {name}))

    def _put(self, path: Steps, value: Any) -> None:
        holder: Any = self.own
        for step in path[:-1]:
            if not isinstance(value_at(holder, [step]), dict | list):
                holder[step] = {}
            holder = holder[step]
        if isinstance(holder, list) and int(path[-1]) >= len(holder):
            holder.append(value)
        else:
            holder[path[-1]] = value

    def _become(self, before: Data, after: Data) -> None:
        """`before` and `after` include what is inherited, which is written out only if need be."""
        self.own = _carried(self.own, before, after)
        if as_data(self._draft().document) != after:
            self.own = spare_keys(self.own) | after

    def _rename(self, path: Steps, new: str) -> None:
        *within, old = path
        if new == old:
            return
        before = as_data(self._draft().document)
        after = _with_references(before, "", str(within[-1]), {str(old): new})
        if new in value_at(before, within):
            raise InputError(Problem(f"there is already one called {new!r}"))
        holder = value_at(after, within)
        renamed = {new if key == old else key: part for key, part in holder.items()}
        value_at(after, within[:-1])[within[-1]] = renamed
        if within == ["metrics"]:
            word = re.compile(rf"\b{re.escape(str(old))}\b")
            for name, own in renamed.items():
                holder, key = (own, "formula") if isinstance(own, dict) else (renamed, name)
                if name != new and holder.get(key):
                    holder[key] = word.sub(lambda _: new, holder[key])
        self._become(before, after)

    def _rename_player(self, at: int, key: str, new: str) -> None:
        document = self._draft().document
        before, entry = as_data(document), document["players"][at]
        others = [x for other in document["players"] if other is not entry for x in known_as(other)]
        names = {}
        if key in entry and entry[key] not in others and new not in others:
            members = numbered_names(entry) if key == "name" else []
            names = {entry[key]: new} | {each: f"{new} {each.split()[-1]}" for each in members}
        elif key == "name" and new in others and new != entry.get(key):
            raise InputError(Problem(f"there is already one called {new!r}"))
        after = _with_references(before, "", "players", names)
        after["players"][at][key] = new
        self._become(before, after)

    def _seat(self, typed: str) -> None:
        """Seats the names typed. Players keep their settings, and a single new name is a rename."""
        players = as_data(self._draft().document.get("players"))
        present = {entry.get("name"): entry for entry in players if isinstance(players, list)}
        wanted = _names_in(typed, present)
        pairs = enumerate(zip(wanted, present, strict=False))
        differing = [at for at, ((name, _), old) in pairs if name != old]
        if len(wanted) == len(players) and len(differing) == 1:
            at = differing[0]
            self._rename_player(at, "name", wanted[at][0])
            present[wanted[at][0]] = players[at]
        seated = []
        for name, count in wanted:
            entry = present.get(name, {}) | {"name": name, "count": count}
            entry = {key: value for key, value in entry.items() if value is not None}
            seated.append(entry if len(entry) > 1 else name)
        self.own["players"] = seated

    def _change_game(self, game: str) -> None:
        before = as_data(self._draft().document)
        after = {key: value for key, value in as_data(before).items() if key in _OF_ANY_GAME}
        for holder in (after, *after["players"]):
            holder.pop("options", None)
            if timing := holder.get("timing"):
                holder["timing"] = {x: timing[x] for x in timing if x in Timing.model_fields}
        if dropped := [key for key in before if key not in (*after, "game")]:
            log.warning("The players stay. These went with the former game: %s.", listed(dropped))
        self._become(before, {"game": game} | after)

    def _use(self, values: Mapping[str, Any]) -> None:
        draft = self._draft()
        document = draft.document
        for path, value in values.items():
            document = apply(document, Override(path, value, PAGE), option_names(draft.game))
        self._become(as_data(draft.document), as_data(document))
        log.warning("This is now part of the scenario. Undo takes it back.")

    def take(self, drop: Drop) -> None:
        """A file goes where its contents belong, wherever it was dropped."""
        with opened(InputFile(drop.name, drop.data)) as file:
            match kind_of(file) or drop.kind:
                case "stopwatch":
                    self._time(file, Hints(drop.unit, drop.totals, drop.phases))
                case "roster":
                    self._seat_roster(file)
                case _:
                    raise file.refusal(
                        "is not plainly a roster or stopwatch times; drop it on “Players” or on "
                        "“Time a roll takes”"
                    )

    def _seat_roster(self, file: InputFile) -> None:
        self.own["players"] = as_data(read_roster(file, option_names(self._draft().game)))
        file.note(f"{counted(len(self.own['players']), 'row')} read as the players")

    def _time(self, file: InputFile, hints: Hints) -> None:
        found = fit_stopwatch(file, hints=hints)
        times = sum(fit["count"] for fit in found["fits"].values())
        file.note(f"{counted(times, 'time')} fitted, for {listed(list(found['timing']))}")
        if len(found["speeds"]) > 1:
            speeds = ", ".join(f"{name} {speed:.2f}" for name, speed in found["speeds"].items())
            file.note(f"speeds against this timing, which are not applied: {speeds}")
        for phase, value in found["timing"].items():
            self._put(["timing", phase], as_data(value))
        self.own["timing"].pop("ticks", None)

    def forget_the_absent(self) -> None:
        """`focus` and `precision` name a player, but a scenario can do without them."""
        draft = self._draft()
        for problem in draft.problems:
            if problem.key in ("focus", "precision.player"):
                key = problem.key.partition(".")[0]
                log.warning("The %s was on somebody who is no longer here, so it is off.", key)
                self.own[key] = "none"


def _parsed(text: str, path: Steps) -> Any:
    problems: list[Problem] = []
    try:
        value = read_yaml(text, PAGE, problems) if text.startswith(("[", "{")) else text
    except InputError as error:
        problems += error.problems
    if problems:
        raise InputError(Problem(problems[0].cause, key=".".join(map(str, path))))
    return as_data(value)


def _names_in(typed: str, known: Collection[str]) -> list[tuple[str, str | None]]:
    """Each with its count, if it is a group's. Over several lines, “Lee, Ann” is one name."""
    lines = [line.strip(" ,") for line in typed.strip().splitlines()]
    has_commas = len(lines) == 1 or any(line.count(",") > 1 for line in set(lines) - set(known))
    separator = "[\t;,]" if has_commas else ";"
    split = ([line] if line in known else re.split(separator, line) for line in lines)
    found = (_LISTED_NAME.fullmatch(part.strip()) for parts in split for part in parts)
    return [(each[1], each[2]) for each in found if each]


def _carried(own: Any, before: Any, after: Any) -> Any:
    """`own` is how `before` was written. What does not change stays written that way."""
    if before == after:
        return own
    if all(isinstance(each, list) and len(each) == len(after) for each in (after, before, own)):
        return [_carried(*parts) for parts in zip(own, before, after, strict=True)]
    if not all(isinstance(each, dict) for each in (own, before, after)):
        return after
    changed = [key for key in after if key in own or after[key] != before.get(key)]
    found = {key: _carried(own.get(key), before.get(key), after[key]) for key in changed}
    return found | {key: part for key, part in own.items() if key not in (*before, *after)}


def _with_references(value: Any, key: str, kind: str, names: Mapping[str, str]) -> Any:
    """A copy in which `names` of that `kind` are replaced, in paths and under referring keys."""

    def renamed(name: str) -> str:
        same = read_word if kind in ("strategies", "metrics") else str
        return next((new for old, new in names.items() if same(old) == same(name)), name)

    def in_path(path: str) -> str:
        first, _, rest = path.partition(".")
        name, after = split_player(path) if first == "players" else rest.partition(".")[::2]
        return f"{kind}.{renamed(name)}.{after}".rstrip(".") if first == kind and name else path

    if key.partition(".")[0] == "rules":  # a game's own keys refer to none of these
        return as_data(value)
    if isinstance(value, dict):
        return {in_path(at): _with_references(part, at, kind, names) for at, part in value.items()}
    if isinstance(value, list):
        return [_with_references(part, key, kind, names) for part in value]
    refers = value is not None and key.rpartition(".")[2] in _REFERRING.get(kind, ())
    return renamed(value) if refers else value
