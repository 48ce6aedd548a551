"""The rules as numbers that both engines read: what each throw does, and what holds in a room."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, NamedTuple, get_args

from dicenight.games.bunco.rules import (
    ROLLED,
    SEATS,
    SIDES,
    AtBell,
    Kind,
    Pattern,
    Rules,
    Scoring,
    SpecialRoll,
    Tie,
    movement_table,
)
from dicenight.plugin import NEVER, Setup, all_throws, to_units

Faces = tuple[int, ...]

# How wide a field is in a kernel's records.
Word = Annotated[int, "u8"]
Index = Annotated[int, "u4"]
Small = Annotated[int, "u2"]


@dataclass(frozen=True, slots=True)
class Outcome:
    points: Small = 0
    scramble: Small = 0
    ends_turn: Small = 0
    mini_bunco: bool = False
    bunco: bool = False
    wipes_out: bool = False
    wins_round: bool = False
    rings_bell: bool = False
    # A die shows the target, and the roller has seen it.
    hits_target: bool = False
    # A hurried player can overlook it.
    plain_hit: bool = False
    overlooked: bool = False
    # Does more than score points, and keep or pass the dice.
    special: bool = False


LOST_TURN = Outcome(ends_turn=1)


def kind_of(faces: Faces, target: int, rules: Rules | Scoring) -> Kind:
    if len(set(faces)) > 1:
        return "hit" if target in faces else "miss"
    if faces[0] == target:
        return "bunco"
    return "wipe_out" if rules.wipe_out and faces[0] == rules.wipe_out.face else "mini_bunco"


def judge(faces: Faces, target: int, scoring: Scoring) -> Outcome:
    kind = kind_of(faces, target, scoring)
    hits = faces.count(target) * scoring.target_die
    points = {"bunco": scoring.bunco, "mini_bunco": scoring.mini_bunco}.get(kind, hits)
    specials = [rule for rule in scoring.special_rolls if _matches(rule.when, faces, target, kind)]
    plain_hit = kind == "hit" and all(special.when == "hit" for special in specials)
    outcome = _outcome(kind, points, specials, scoring)
    return replace(outcome, hits_target=target in faces, plain_hit=plain_hit)


@lru_cache(maxsize=16)
def overlooked_hit(scoring: Scoring) -> Outcome:
    """The outcome of a hit that the roller overlooks, which counts as a miss."""
    specials = [special for special in scoring.special_rolls if special.when == "miss"]
    return replace(_outcome("miss", 0, specials, scoring), overlooked=True)


def _outcome(kind: Kind, points: int, specials: list[SpecialRoll], scoring: Scoring) -> Outcome:
    outcome = Outcome(
        points=points,
        bunco=kind == "bunco",
        mini_bunco=kind == "mini_bunco",
        wipes_out=kind == "wipe_out",
    )
    ends_turn = True if outcome.mini_bunco and scoring.mini_bunco_ends_turn else None
    if outcome.wipes_out and scoring.wipe_out:
        ends_turn = scoring.wipe_out.ends_turn
    for special in specials:
        outcome = _changed(outcome, special)
        ends_turn = ends_turn if special.ends_turn is None else special.ends_turn
    if ends_turn is None:
        ends_turn = not (outcome.points or outcome.scramble)
    ordinary = outcome == Outcome(points=outcome.points)
    return replace(outcome, ends_turn=int(ends_turn), special=not ordinary)


def _changed(outcome: Outcome, special: SpecialRoll) -> Outcome:
    if special.wipes_out:
        outcome = replace(outcome, points=0, scramble=0, wins_round=False, mini_bunco=False)
    elif special.points or special.scramble or special.wins_round:
        outcome = replace(outcome, wipes_out=False)
    effects = special.model_dump(exclude={"when", "by", "ends_turn"}, exclude_none=True)
    return replace(outcome, **effects)


def _matches(pattern: Pattern, faces: Faces, target: int, kind: Kind) -> bool:
    if isinstance(pattern, str):
        return pattern == kind
    named = Counter(target if face == "target" else face for face in pattern)
    others, _ = named.pop("other", 0), named.pop("any", 0)
    left = Counter[int | str](faces) - named
    return named <= Counter[int | str](faces) and left.total() - left[target] >= others


@lru_cache(maxsize=64)
def outcomes_by_faces(scoring: Scoring, target: int) -> dict[Faces, Outcome]:
    """Each throw's outcome, in the order of `all_throws`."""
    hands = _hands(scoring.dice)
    judged = {hand: judge(hand, target, scoring) for hand in set(hands.values())}
    return {faces: judged[hand] for faces, hand in hands.items()}


@lru_cache(maxsize=64)
def outcome_chances(scoring: Scoring, target: int) -> dict[Outcome, float]:
    chances: Counter[Outcome] = Counter()
    for hand, throws in Counter(_hands(scoring.dice).values()).items():
        chances[judge(hand, target, scoring)] += throws
    return {outcome: throws / SIDES**scoring.dice for outcome, throws in chances.items()}


def possible_targets(rules: Rules) -> list[int]:
    """Each round's target in a set, with a rolled one standing for all six."""
    if ROLLED not in rules.targets:
        return [int(target) for target in rules.targets]
    faces = range(1, SIDES + 1)
    return [face if target == ROLLED else int(target) for target in rules.targets for face in faces]


@lru_cache(maxsize=SIDES)
def _hands(dice: int) -> dict[Faces, Faces]:
    return {faces: tuple(sorted(faces)) for faces in all_throws(dice)}


NOBODY = -1
ROLLED_TARGET = 0

# In the order of `AtBell` and of `Tie`.
FINISH_TURN, FINISH_RUN, FINISH_ROLL, COUNT_ROLLED, STOP = range(5)
ROLL_OFF, SUDDEN_DEATH, FIRST_HIT, COIN = range(4)


@dataclass(frozen=True, slots=True)
class TableRules:
    """What holds at a table during a round. A limit that is not in use is `NEVER`."""

    dice: int
    # Players numbered from here on are ghosts, or stand for empty seats.
    players: int
    # The seats that roll.
    seats: int
    has_teams: bool
    sides: int
    side_mask: Index
    shot_clock: int
    timer: int
    head_goal: int
    side_goal: int
    head_races: bool
    every_table_races: bool
    rings_at_once: bool
    at_bell: int
    head_owed_turns: int
    side_owed_turns: int
    tie: int


class RoomRules(NamedTuple):
    """What holds between rounds."""

    targets: Sequence[int]
    pauses: Sequence[int]
    moves: Sequence[int]
    tables_keeping_partners: int
    rounds_with_one_partner: int
    scorekeeper_starts: bool
    partner_gets_ghost_buncos: bool
    has_mishaps: bool
    has_prizes: bool
    focus: int


def table_count(setup: Setup[Rules]) -> int:
    return -(-len(setup.players) // SEATS)


def seats_at_a_table(setup: Setup[Rules]) -> int:
    """Two or three who play each for herself need no ghosts."""
    return min(SEATS, len(setup.players)) if setup.rules.team_size == 1 else SEATS


def ghost_names(setup: Setup[Rules]) -> list[str]:
    empty_seats = -len(setup.players) % seats_at_a_table(setup)
    return [f"Ghost {number + 1}" for number in range(empty_seats)]


def fewest_rollers(setup: Setup[Rules]) -> int:
    """The fewest people who can have a table to themselves. Partners roll for ghosts."""
    return seats_at_a_table(setup) - min(2, len(ghost_names(setup)))


def has_miscounts(setup: Setup[Rules]) -> bool:
    return any(player.haste.miscount for player in setup.players)


def table_rules(setup: Setup[Rules]) -> TableRules:
    rules = setup.rules
    seats = seats_at_a_table(setup)
    every_table_races = rules.bell_table == "any"
    return TableRules(
        dice=rules.dice,
        players=len(setup.players),
        seats=seats,
        has_teams=rules.team_size > 1,
        sides=seats // rules.team_size,
        side_mask=SEATS // rules.team_size - 1,
        shot_clock=setup.to_units(rules.shot_clock) if rules.shot_clock else NEVER,
        timer=setup.to_units(rules.timer) if rules.timer else NEVER,
        head_goal=NEVER if rules.bell_table == "none" else rules.bell_score,
        side_goal=rules.bell_score if every_table_races else rules.side_tables_stop_at or NEVER,
        head_races=rules.bell_table != "none",
        every_table_races=every_table_races,
        rings_at_once=rules.bell_rings == "at_once",
        at_bell=get_args(AtBell).index(rules.at_bell),
        head_owed_turns=rules.min_turns * seats if rules.min_turns_at == "all_tables" else 0,
        side_owed_turns=rules.min_turns * seats,
        tie=get_args(Tie).index(rules.tie),
    )


def room_rules(setup: Setup[Rules]) -> RoomRules:
    rules = setup.rules
    tables, keep = table_count(setup), rules.keep_partners
    targets = [target if isinstance(target, int) else ROLLED_TARGET for target in rules.targets]
    return RoomRules(
        targets=targets * rules.sets,
        pauses=[to_units(seconds) for seconds in pauses_before_rounds(rules)],
        moves=movement_table(rules.rotation, tables),
        tables_keeping_partners={"head": 1, "always": tables}.get(str(keep), 0),
        rounds_with_one_partner=keep if isinstance(keep, int) else 1,
        scorekeeper_starts=rules.first_roller == "scorekeeper",
        partner_gets_ghost_buncos=rules.ghost_buncos == "partner",
        has_mishaps=setup.fumbles or has_miscounts(setup) or bool(rules.shot_clock),
        has_prizes=bool(rules.prizes),
        focus=[*setup.names, *ghost_names(setup)].index(setup.focus) if setup.focus else NOBODY,
    )


def pauses_before_rounds(rules: Rules) -> list[float]:
    pauses = [0.0] + [rules.changeover] * (rules.rounds - 1)
    for pause in rules.breaks_taken:
        pauses[pause.after_set * len(rules.targets)] += pause.lasts
    return pauses
