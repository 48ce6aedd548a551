"""The one way to vary a scenario: some paths changed, with nothing read or parsed again."""

import logging
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from dicenight.basics.errors import InputError, Problem, suggest
from dicenight.scenario.conditions import EVERYBODY, Conditions
from dicenight.scenario.configuration import Configuration, option_names, resolve_configuration
from dicenight.scenario.document import Block, Checker, Place, plain
from dicenight.scenario.overrides import Override, apply, known_as, numbered_names, split_player
from dicenight.scenario.roster import names_a_roster
from dicenight.scenario.scenario import Scenario
from dicenight.scenario.yaml_writer import as_data

log = logging.getLogger("dicenight")

MOST_SEATS_IN_ALL = 250_000
_ENOUGH_PROBLEMS = 20

Changes = Sequence[Override]


@dataclass(frozen=True, eq=False)
class Variation:
    """A configuration and its document, with the changes that lead there from a scenario's own."""

    name: str
    changes: Changes
    configuration: Configuration
    scenario: Scenario
    document: Block
    overlaps: "Overlaps"

    @cached_property
    def values(self) -> dict[str, Any]:
        """What each change came to: `2 min` as 120, and `Finish Turn` as finish_turn."""
        return {change.path: self._value_of(change) for change in self.changes}

    @property
    def values_in_turn(self) -> dict[str, Any]:
        """`values`, in an order in which to set them one by one, as `--set` does."""
        return {change.path: self.values[change.path] for change in self.overlaps.widest_first}

    @property
    def written(self) -> dict[str, Any]:
        """Each top-level key that changes, in full, as JSON. A roster is there as its players."""
        keys = {change.path.partition(".")[0] for change in self.changes}
        return {key: plain(as_data(value)) for key, value in self.document.items() if key in keys}

    @cached_property
    def minimal(self) -> "Variation":
        """This variation, less the changes that only repeat the scenario or another change."""
        found = self
        for change in self.changes:
            found = found.without(change) or found
        return found

    def without(self, change: Override) -> "Variation | None":
        """This variation less that change; None if it would then play otherwise."""
        others = [own for own in self.changes if own is not change]
        return playing_as(self.configuration, self.scenario, others)

    def _value_of(self, change: Override) -> object:
        value = value_at(self.configuration, change)
        if narrower := self.overlaps.narrower_than(change):
            value, wider = None, [other for other in self.changes if other not in narrower]
            with suppress(InputError):
                value = value_at(vary(self.scenario, wider).configuration, change)
        return value if isinstance(value, str | float | int) else plain(change.value)


def changes_of(values: Mapping[str, Any], place: Place) -> list[Override]:
    """`values` are by path. `place` is where errors about them will point."""
    return [Override(path, value, place) for path, value in values.items()]


def stored_value(scenario: Scenario, change: Override) -> Any:
    """A change's value in a form that needs no other file: a roster's players, not its name."""
    if change.path == "players" and names_a_roster(change.value):
        options = option_names(scenario.base.game)
        with suppress(InputError):
            return plain(apply(scenario.source.document, change, options)["players"])
    return plain(change.value)


def vary(scenario: Scenario, changes: Changes = (), name: str = "") -> Variation:
    """Raises InputError if the changes, or the game, refuse the result."""
    checker = Checker(scenario.source.document, scenario.source.place, [])
    # A new list of players goes first, so that the other changes can name them.
    options = option_names(scenario.base.game)
    _apply([change for change in changes if change.path == "players"], checker, options)
    overlaps = Overlaps(changes, checker.document)
    _apply([change for change in overlaps.widest_first if change.path != "players"], checker)
    base = scenario.base
    found = resolve_configuration(base.game, checker, base.definitions) if changes else base
    if found is None or checker.problems:
        raise checker.failure()
    found = found.removing_luck(base.setup.remove_luck)
    return Variation(name, changes, found, scenario, checker.document, overlaps)


def playing_as(wanted: Configuration, scenario: Scenario, changes: Changes) -> Variation | None:
    """The scenario with those changes, if it seats the same players under the same rules."""

    def essence(own: Configuration) -> object:
        return list(own.manners.items()), own.groups, own.setup.focus, own.setup.rules

    with suppress(InputError):
        if essence((found := vary(scenario, changes)).configuration) == essence(wanted):
            return found
    return None


def vary_all(
    scenario: Scenario, wanted: Sequence[tuple[str, Changes]], key: str
) -> list[Variation]:
    """A variation for each name and its changes. All problems are raised together."""
    found: list[Variation] = []
    problems: dict[Problem, Problem] = {}
    seats = 0
    for name, changes in wanted:
        try:
            found.append(vary(scenario, changes, name))
            seats += len(found[-1].configuration.seats)
        except InputError as error:
            label = name or ", ".join(f"{each.path}={plain(each.value)}" for each in changes)
            for problem in error.problems:
                labelled = replace(problem, cause=f"{problem.cause} (in {label})")
                problems.setdefault(problem, labelled)
        if max(seats, len(wanted) * len(scenario.base.seats)) > MOST_SEATS_IN_ALL:
            cause = f"points times players is over the limit of {MOST_SEATS_IN_ALL:,}"
            raise scenario.refusal([key], cause)
        if len(problems) >= _ENOUGH_PROBLEMS:
            break
    if problems:
        raise InputError(*problems.values())
    return found


def covered_paths(variations: Sequence[Variation]) -> list[str]:
    """The paths that would have an effect alone, but are overruled in all the variations."""

    def is_overruled(own: Variation, change: Override) -> bool:
        return bool(own.overlaps.narrower_than(change) and own.without(change))

    uses = defaultdict(list)
    for own in variations:
        for change in own.changes:
            uses[change.path].append((own, change))
    return [
        path
        for path, pairs in uses.items()
        if all(is_overruled(own, change) for own, change in pairs)
        and not all(playing_as(own.scenario.base, own.scenario, [change]) for own, change in pairs)
    ]


def warn_of_covered_paths(variations: Sequence[Variation]) -> list[str]:
    """A named variation is judged alone, and the unnamed ones together."""
    paths = covered_paths([own for own in variations if not own.name])
    named = (own for own in variations if own.name)
    paths += [f"{path} in {own.name}" for own in named for path in covered_paths([own])]
    warnings = [
        f"The path {path} has no effect: narrower paths set all that it would change."
        for path in paths
    ]
    for warning in warnings:
        log.warning("%s", warning)
    return warnings


def value_at(configuration: Configuration, change: Override) -> Any:
    """What the configuration has at the path of `change`, if anything."""
    value: Any = configuration.resolved
    who, path = split_player(change.path)
    if path == "players":
        return len(configuration.setup.players) if isinstance(plain(change.value), int) else None
    if who:
        named = (own for own in value["players"] if who in (EVERYBODY, *known_as(own)))
        value = next(named, None)
    for step in path.split("."):
        if isinstance(value, list):
            value = {str(at): item for at, item in enumerate(value)}
        value = value.get(step) if isinstance(value, dict) else None
    return value


def _apply(changes: Changes, checker: Checker, options: Sequence[str] = ()) -> None:
    for change in changes:
        try:
            if (top := change.path.partition(".")[0]) not in Conditions.model_fields:
                hint = suggest(top, Conditions.model_fields)
                raise change.refusal(f"{top!r} cannot differ between points; {hint}")
            checker.document = apply(checker.document, change, options)
        except InputError as error:
            checker.problems += error.problems


class Overlaps:
    """Where two paths of one variation reach the same value, the narrower wins.

    `document` holds the players whom the changes name.
    """

    def __init__(self, changes: Sequence[Override], document: Block) -> None:
        self._document = document
        self.widest_first = sorted(changes, key=self._narrowness) if changes[1:] else list(changes)

    def narrower_than(self, change: Override) -> list[Override]:
        """The changes that overrule some of what this one sets."""
        keys = _keys(change)
        later = self.widest_first[self.widest_first.index(change) + 1 :]
        return [
            other
            for other in later
            if all(own == theirs for own, theirs in zip(keys, _keys(other), strict=False))
            and self._players(change) & self._players(other)
        ]

    def _narrowness(self, change: Override) -> tuple[float, ...]:
        """The room before its players, large groups before small ones, and blocks before keys."""
        # A new name comes last, since a player's other paths go by her old one.
        depth = math.inf if _keys(change) == ("name",) else len(_keys(change))
        if change.player is None:
            return (0, depth)
        players = self._players(change)
        return (1, -len(players), change.player != EVERYBODY, change.player in players, depth)

    def _players(self, change: Override) -> set[str]:
        return self._members.get(change.player or EVERYBODY, set())

    @cached_property
    def _members(self) -> dict[str, set[str]]:
        members = defaultdict(set)
        entries = self._document["players"]
        for entry in entries if isinstance(entries, list) else ():
            names = numbered_names(entry) or known_as(entry)[:1]
            for group in (EVERYBODY, *known_as(entry)):
                members[group].update(names)
            members.update({name: {name} for name in names})
        return dict(members)


def _keys(change: Override) -> tuple[str, ...]:
    """The path's keys less the player, to compare with the room's keys that they override."""
    return tuple(split_player(change.path)[1].split("."))
