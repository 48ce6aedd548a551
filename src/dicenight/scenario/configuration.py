"""A configuration: one fully resolved set of players, timings and rules, ready to be played."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

from dicenight.basics.errors import RefusalError, suggest
from dicenight.basics.values import Model, read_word, shown
from dicenight.measuring.own import OwnMetrics
from dicenight.model.game import Game
from dicenight.model.metrics import Metric
from dicenight.model.setup import Setup
from dicenight.scenario.conditions import EVERYBODY, Conditions, OwnStrategy, PlayerEntry
from dicenight.scenario.document import Block, Checker, Steps, dumped
from dicenight.scenario.metrics import Definitions
from dicenight.timing.entrant import FLAWLESS, MOST_SPEED_UP, Entrant
from dicenight.timing.phases import DEFAULT_TIMING, SHORTEST_ROLL_SECONDS, Timing
from dicenight.timing.strategy import NAMED_STRATEGIES, STEADY


@dataclass(frozen=True, eq=False)
class Configuration:
    """What a job varies, and an engine plays. One replication takes about `rolls` rolls."""

    game: Game
    setup: Setup
    conditions: Conditions
    groups: Mapping[str, tuple[int, ...]]
    # How each player differs from an ordinary one, if at all.
    pace_labels: tuple[str, ...]
    rolls: float
    # The scenario's own metrics: as they are defined, and as they fit this setup.
    definitions: Definitions
    own: OwnMetrics
    # Is the log itself asked for?
    keeps_log: bool = False

    @property
    def logged(self) -> bool:
        return self.keeps_log or bool(self.own.functions)

    @property
    def seed(self) -> int:
        return self.conditions.seed

    @cached_property
    def resolved(self) -> Mapping[str, Any]:
        """The conditions and the rules as JSON data, with every default written out."""
        return dumped(self.conditions) | {"rules": dumped(self.setup.rules)}

    @cached_property
    def metrics(self) -> tuple[Metric, ...]:
        return (*self.game.metrics_for(self.setup), *self.own.metrics)

    def why_no_kernel(self) -> str:
        """Empty if the compiled engine can play it."""
        if self.logged and self.game.kernel and not self.game.logging_kernel:
            return f"the compiled engine of {self.game.name} writes no log"
        return self.game.why_no_kernel(self.setup)

    @cached_property
    def seats(self) -> tuple[str, ...]:
        return self.game.seats_for(self.setup)

    @cached_property
    def members(self) -> Mapping[str, tuple[int, ...]]:
        """The seats that each player's name, group's name and `EVERYBODY` stand for."""
        return {
            **{name: (seat,) for seat, name in enumerate(self.seats)},
            **self.groups,
            EVERYBODY: tuple(range(len(self.setup.players))),
        }

    @cached_property
    def manners(self) -> Mapping[str, str]:
        """A digest of each player's traits, without her name, so that players alike share one."""
        traits = [field.name for field in fields(self.setup.players[0]) if field.name != "name"]
        # Most players share their timing and strategy, whose text can be long.
        digests: dict[tuple[int, ...], str] = {}
        found = {}
        for player in self.setup.players:
            own = [getattr(player, trait) for trait in traits]
            if (same := tuple(map(id, own))) not in digests:
                digests[same] = hashlib.sha256(repr(own).encode()).hexdigest()[:16]
            found[player.name] = digests[same]
        return found

    def removing_luck(self, wanted: bool) -> "Configuration":
        if wanted == self.setup.remove_luck:
            return self
        return replace(self, setup=replace(self.setup, remove_luck=wanted))


def resolve_configuration(
    game: Game, checker: Checker, definitions: Definitions
) -> Configuration | None:
    """None if the document has problems; `checker` then holds them."""
    known_before, document = len(checker.problems), checker.document
    keys = _with_whole_phases(Conditions.own_keys(document), default_timing(game))
    conditions = checker.validate(Conditions, keys, (), game.activities)
    rules = checker.validate(game.rules, document.get("rules", Block()), ["rules"])
    _check_names(dict(enumerate(conditions.players)) if conditions else _named(checker), checker)
    conditions = conditions and _with_options(game, conditions, checker)
    if conditions is None or rules is None or len(checker.problems) > known_before:
        return None
    try:
        return _seated(game, conditions, rules, definitions)
    except RefusalError as refusal:
        checker.add(refusal)
        return None


def option_names(game: Game | None) -> list[str]:
    """The decisions that a game leaves to each player, such as when to stop rolling."""
    fields = game.options.model_fields if game and game.options else {}
    return [field.alias or name for name, field in fields.items()]


def default_timing(game: Game | None) -> Timing:
    """The phases of a roll and the game's activities, where a scenario is silent."""
    if not (game and game.activities):
        return DEFAULT_TIMING
    activities = Timing.model_validate(dict(game.activities), context=game.activities)
    return activities.over(DEFAULT_TIMING)


def _with_whole_phases(keys: Mapping[str, Any], usual: Timing) -> dict[str, Any]:
    """A phase that names no `dist` changes the room's distribution, or else the usual one."""

    def completed(holder: Mapping[str, Any], base: Mapping[str, Any]) -> dict[str, Any]:
        if not isinstance(timing := holder.get("timing"), dict):
            return dict(holder)
        changed = {
            name: base[name] | phase
            for name, phase in timing.items()
            if isinstance(phase, dict) and phase and "dist" not in phase
            if isinstance(base.get(name), dict) and "dist" in base[name]
        }
        return {**holder, "timing": timing | changed}

    defaults = dumped(usual)
    room = completed(keys, defaults)
    if isinstance(players := room.get("players"), list):
        base = defaults | timing if isinstance(timing := room.get("timing"), dict) else defaults
        room["players"] = [completed(entry, base) for entry in players]
    return room


def _with_options(game: Game, conditions: Conditions, checker: Checker) -> Conditions:
    """Each player's options become the game's own model, with its defaults."""
    entries = []
    for number, entry in enumerate(conditions.players):
        steps: Steps = ["players", number, "options"]
        options = None
        if game.options:
            written = {} if entry.options is None else entry.options
            options = checker.validate(game.options, written, steps)
        elif entry.options not in (None, {}):
            checker.refuse(steps, f"a player of {game.name} has no options; leave this out")
        same = options is entry.options
        entries.append(entry if same else entry.model_copy(update={"options": options}))
    return conditions.model_copy(update={"players": tuple(entries)})


def _named(checker: Checker) -> dict[int, PlayerEntry]:
    """The entries of an invalid document, by name alone, so that one mistake hides no other."""
    players = checker.document.get("players")
    entries = {}
    for number, entry in enumerate(players[:100] if isinstance(players, list) else []):
        naming = {key: entry[key] for key in ("name", "count", "strategy") if key in entry}
        if valid := checker.validate(PlayerEntry, naming, ["players", number]):
            entries[number] = valid
    return entries


def names_of(name: str, count: int | None) -> list[str]:
    return [name] if count is None else [f"{name} {number + 1}" for number in range(count)]


def _group_of(entry: PlayerEntry) -> str | None:
    return entry.group or (None if entry.count is None else entry.name)


def _check_names(entries: Mapping[int, PlayerEntry], checker: Checker) -> None:
    groups = {_group_of(entry) for entry in entries.values()}
    own = checker.document.get("strategies")
    strategies = [*NAMED_STRATEGIES, *map(read_word, own if isinstance(own, dict) else ())]
    seen: set[str] = set()
    for number, entry in entries.items():
        names = names_of(entry.name, entry.count)
        if repeated := next((name for name in names if name in seen), None):
            checker.refuse(["players", number, "name"], f"the name {repeated!r} is repeated")
        elif shared := next((name for name in names if name in groups), None):
            checker.refuse(["players", number, "name"], f"{shared!r} is also a group's name")
        seen.update(names)
        if isinstance(entry.strategy, str) and entry.strategy not in strategies:
            cause = f"{shown(entry.strategy)} is no strategy; {suggest(entry.strategy, strategies)}"
            checker.refuse(["players", number, "strategy"], cause, unreadable=True)


# From the entries under `players` to the people who sit down to play.


def _seated(game: Game, conditions: Conditions, rules: Model, own: Definitions) -> Configuration:
    timing = _timing_over(conditions.timing, default_timing(game), "timing")
    strategies = NAMED_STRATEGIES | conditions.strategies
    haste = conditions.haste or FLAWLESS
    ordinary = Entrant("", 1.0, STEADY, timing, None, haste, conditions.tiring, conditions.tempo)
    _check_haste(game, conditions)
    players: list[Entrant] = []
    paces: list[str] = []
    groups = defaultdict(list)
    for number, entry in enumerate(conditions.players):
        strategy = strategies[entry.strategy] if isinstance(entry.strategy, str) else entry.strategy
        player = _entrant(entry, strategy, ordinary, f"players.{number}")
        for name in names_of(entry.name, entry.count):
            if group := _group_of(entry):
                groups[group].append(len(players))
            players.append(replace(player, name=name))
        paces += [_describe_pace(entry, player, ordinary)] * (len(players) - len(paces))
    setup = Setup(rules, tuple(players), conditions.focus)
    _check_seats(game, setup, list(groups))
    rolls = game.check(setup)
    members = {group: tuple(seats) for group, seats in groups.items()}
    completed = conditions.model_copy(update={"timing": timing})
    metrics = own.fit(game, setup, conditions.seed, rolls)
    return Configuration(game, setup, completed, members, tuple(paces), rolls, own, metrics)


def _entrant(entry: PlayerEntry, strategy: OwnStrategy, ordinary: Entrant, key: str) -> Entrant:
    timing, haste = ordinary.timing, ordinary.haste
    player = replace(
        ordinary,
        speed=entry.speed,
        strategy=strategy,
        timing=_timing_over(entry.timing, timing, f"{key}.timing") if entry.timing else timing,
        options=entry.options,
        haste=entry.haste.over(haste) if entry.haste else haste,
        tiring=ordinary.tiring if entry.tiring is None else entry.tiring,
    )
    player.haste.check_complete(f"{key}.haste" if entry.haste and entry.haste.fumble else "haste")
    slowest, fastest = player.speed_range()
    if max(fastest, 1 / slowest) > MOST_SPEED_UP:
        cause = f"with the speed, its factors change the pace over {MOST_SPEED_UP:,.0f} times"
        raise RefusalError(f"{key}.strategy", cause)
    return player


def _check_haste(game: Game, conditions: Conditions) -> None:
    """The room may give all but the chance of a mishap, and leave that to each player."""
    blocks = {"haste": conditions.haste} | {
        f"players.{number}.haste": entry.haste for number, entry in enumerate(conditions.players)
    }
    for name in ("fumble", "miscount"):
        given = {key: getattr(haste, name) for key, haste in blocks.items() if haste}
        chances = {f"{key}.{name}": mishap.chance for key, mishap in given.items() if mishap}
        if chances and all(chance is None for chance in chances.values()):
            raise RefusalError(next(iter(chances)), "say its `chance`, such as 2%")
        if name == "miscount" and not game.miscounts and any(chances.values()):
            key = next(key for key in chances if chances[key])
            raise RefusalError(key, f"a miscount has no meaning in {game.name}")


def _timing_over(timing: Timing, base: Timing, key: str) -> Timing:
    try:
        complete = timing.over(base)
    except ValueError as error:
        raise RefusalError(key, str(error)) from error
    if complete.average() < SHORTEST_ROLL_SECONDS:
        cause = f"a roll would take no time; on average it needs {SHORTEST_ROLL_SECONDS} s or more"
        raise RefusalError(key, cause)
    return complete


def _describe_pace(entry: PlayerEntry, player: Entrant, ordinary: Entrant) -> str:
    named = entry.strategy.replace("_", " ") if isinstance(entry.strategy, str) else "own strategy"
    parts = {
        "drawn speed" if player.speed_is_drawn else f"speed {entry.speed:g}": entry.speed != 1,
        named: dict(player.strategy) != dict(STEADY),
        "own timing": player.timing != ordinary.timing,
        "own haste": repr(player.haste) != repr(ordinary.haste) if entry.haste else False,
        f"tiring {player.tiring * 100:g}%": player.tiring != ordinary.tiring,
    } | dict.fromkeys(_unusual_options(entry.options), True)
    return ", ".join(part for part, applies in parts.items() if applies)


def _unusual_options(options: Model | None) -> Iterator[str]:
    """The options that differ from their defaults, in words such as `hold at 25`."""
    chosen = options and options.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    for name, value in (chosen or {}).items():
        word = ("no", "yes")[value] if isinstance(value, bool) else value
        yield f"{name} {word:{'g' if isinstance(word, float) else ''}}".replace("_", " ")


def _check_seats(game: Game, setup: Setup, groups: list[str]) -> None:
    if len(setup.players) < game.fewest_players:
        cause = f"{game.name} needs at least {game.fewest_players}, not {len(setup.players)}"
        raise RefusalError("players", cause)
    for ghost in game.ghosts(setup):
        if ghost in (*setup.names, *groups):
            raise RefusalError("players", f"the name {ghost!r} is needed for an empty seat")
    seats = game.seats_for(setup)
    if setup.focus and setup.focus not in seats:
        raise RefusalError("focus", f"{setup.focus!r} is no player; {suggest(setup.focus, seats)}")
