"""Bunco: tables of four race for the bell, then change tables and partners."""

from pathlib import Path

from dicenight.games.bunco import exact, kernel, limits, metrics, model
from dicenight.games.bunco.luck.terms import luck_terms
from dicenight.games.bunco.outcomes import ghost_names, table_count
from dicenight.games.bunco.rules import MOST_ROUNDS, Rules
from dicenight.plugin import Game, Pause, RefusalError, Schedule, Setup, Wording

_NAMES = {
    "sets": "the number of sets",
    "dice": "the number of dice",
    "target_die": "the score of a die on target",
    "bunco": "the score of a bunco",
    "mini_bunco": "the score of a mini bunco",
    "mini_bunco_ends_turn": "the turn ending on a mini bunco",
    "wipe_out.face": "the face that wipes out",
    "wipe_out.ends_turn": "the turn ending on a wipe-out",
    "first_roller": "the first roller",
    "bell_table": "the table that rings the bell",
    "bell_rings": "the moment of the bell",
    "at_bell": "the bell rule",
    "side_tables_stop_at": "the total that stops a side table",
    "min_turns": "the number of turns owed to everybody",
    "min_turns_at": "the tables where turns are owed",
    "tie": "the tie-break",
    "rotation": "the rotation",
    "keep_partners": "the keeping of partners",
    "ghost_buncos": "the card for a ghost's buncos",
    "one_prize_each": "the limit of one prize each",
}
_VALUES = {
    "at_bell": {
        "finish_turn": "whoever has begun a turn finishes it",
        "finish_run": "only a player on a scoring run goes on",
        "finish_roll": "only a roll already begun counts",
        "count_rolled": "only dice that are already rolled count",
        "stop": "play stops at once",
    },
    "bell_table": {
        "head": "only the head table rings the bell",
        "any": "every table races for the bell",
        "none": "only the timer rings the bell",
    },
    "bell_rings": {
        "at_once": "the bell rings as soon as a team has the bell score",
        "end_of_turn": "the roller finishes her turn before the bell rings",
    },
    "first_roller": {
        "drawn": "each table draws its first roller for every round",
        "scorekeeper": "the table's scorekeeper rolls first",
    },
    "min_turns_at": {
        "all_tables": "players get their turns at every table",
        "side_tables": "players get their turns at the side tables alone",
    },
    "tie": {
        "roll_off": "everybody at a level table takes a turn, until the tie is broken",
        "sudden_death": "a level table plays on, and the first change in the totals decides",
        "first_hit": "a level table plays on, and the first to roll the target wins",
        "coin": "a coin decides a level table",
    },
    "rotation": {
        "ladder": "winners move up a table, and losers down",
        "drop": "winners move up, and the head table's losers drop to the last table",
        "losers_move": "winners stay, and losers move on to the next table",
        "winners_move": "losers stay, and winners move on to the next table",
        "none": "everybody stays at her table",
    },
    "keep_partners": {
        "never": "partners change after every round",
        "head": "pairs at the head table stay together",
        "always": "pairs stay together all night",
    },
    "ghost_buncos": {
        "partner": "a ghost's buncos go on its partner's card",
        "ghost": "a ghost's buncos go on its own card",
    },
    "targets": {"rolled": "a die is rolled for the target of each round"},
}
_METRICS = {
    "points": "The totals of the player's team, added up over all rounds.",
    "buncos": "Rolls in which all the dice show the round's target.",
    "mini_buncos": "Rolls in which all the dice show the same face, but not the target.",
    "points_rolled": "What the player's own rolls scored, without her partner's.",
    "fuzzy_die": "It goes to whoever rolled the last bunco.",
    "wipe_outs": "Rolls that take the team's total back to 0.",
}


def _assumptions(setup: Setup[Rules]) -> list[str]:
    found = []
    if table_count(setup) > 1 or setup.rules.timer:
        at_bell = _VALUES["at_bell"][setup.rules.at_bell]
        found.append(f"At the bell, {at_bell}. What speed gains depends on this rule.")
    if ghost_names(setup):
        found.append("A ghost fills each empty seat, and its partner rolls for it.")
    return found


def _pauses(setup: Setup[Rules]) -> list[Pause]:
    rules = setup.rules
    in_a_set = len(rules.targets)
    return [
        *(Pause(played / in_a_set, rules.changeover) for played in range(1, rules.rounds)),
        *(Pause(pause.after_set, pause.lasts, is_break=True) for pause in rules.breaks_taken),
    ]


def _check_breaks(setup: Setup[Rules]) -> None:
    """A night ends with its last roll, so it has no break after that."""
    rules = setup.rules
    for number, pause in enumerate(rules.breaks):
        if pause not in rules.breaks_taken:
            cause = f"the night ends with set {rules.sets}; move the break, or leave it out"
            raise RefusalError(f"rules.breaks.{number}.after_set", cause)


def breaks_left_out(setup: Setup[Rules]) -> list[str]:
    """Names the latest alone, so that a job says it only if none of its nights takes that break."""
    rules = setup.rules
    latest = max((pause.after_set for pause in rules.breaks), default=0)
    if latest < rules.sets:
        return []
    return [f"The break after set {latest} is left out, like any that follows the last set."]


SCHEDULE = Schedule(
    rule="sets",
    noun="set",
    most=lambda setup: MOST_ROUNDS // len(setup.rules.targets),
    tables=table_count,
    pauses=_pauses,
    check_fixed=_check_breaks,
)


GAME = Game(
    name="bunco",
    description="Tables of four race to the bell, then change tables and partners.",
    noun="night",
    default_players=12,
    rules=Rules,
    metrics=metrics.metrics,
    rates=metrics.rates,
    play=model.play_night,
    kernel=kernel.play_nights,
    logging_kernel=kernel.log_nights,
    kernel_knows_traits=True,
    miscounts=True,
    luck=luck_terms,
    exact=exact.solve,
    check=limits.check,
    ghosts=ghost_names,
    wording=Wording(names=_NAMES, values=_VALUES, metrics=_METRICS, assumptions=_assumptions),
    remarks=breaks_left_out,
    stakes=metrics.stakes,
    schedule=SCHEDULE,
    main_rules=("at_bell", "sets", "timer", "shot_clock", "buy_in", "prizes"),
    scene=Path(__file__).with_name("scene.js"),
)
