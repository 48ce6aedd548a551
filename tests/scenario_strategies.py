"""Hypothesis strategies for whole scenarios."""

from hypothesis import reject
from hypothesis import strategies as st

import dicenight

SPEEDS = st.sampled_from([1, 1, 2, 3, 0.5, 1.5, 1.1])
CONSTANT = st.fixed_dictionaries(
    {
        "grab": st.sampled_from([0, 1]),
        "roll": st.sampled_from([1, 2]),
        "score": st.sampled_from([0, 1, 0.5]),
    }
)
PHASES = st.sampled_from(
    [
        0.5,
        {"dist": "lognormal", "mean": 1.2, "sd": 2},
        {"dist": "gamma", "mean": 1, "sd": 0.5},
        {"dist": "exponential", "mean": 1},
        {"dist": "uniform", "low": 0, "high": 2},
        {"dist": "empirical", "values": [1, 1, 2]},
    ]
)
TIMINGS = st.one_of(
    CONSTANT,
    st.fixed_dictionaries({"grab": PHASES, "roll": PHASES, "score": PHASES}),
    st.sampled_from([[1, 10], [25, 25], [0, 60]]).map(lambda step: {"ticks": {"step": step}}),
)
STRATEGIES = st.sampled_from(
    [
        "rush",
        "stall_and_hurry",
        {"head": 3, "level": 0.5},
        {"when": [{"lead": {"at_least": 2}, "total": {"at_most": 5}, "factor": 0.5}]},
    ]
)
PLAYER = st.fixed_dictionaries(
    {}, optional={"speed": SPEEDS, "strategy": STRATEGIES, "timing": TIMINGS}
)
FUMBLES = st.sampled_from(
    [{"chance": "20%", "lasts": 2}, {"chance": "5%", "power": 1.5, "lasts": 0.5}]
)
HASTE = st.fixed_dictionaries(
    {"fumble": FUMBLES}, optional={"comfort": SPEEDS, "miscount": st.just({"chance": "25%"})}
)
DRAWN_SPEEDS = st.sampled_from(
    [{"dist": "lognormal", "mean": 1, "sd": 0.3}, {"dist": "empirical", "values": [1, 2]}]
)
TIMED_STRATEGIES = st.sampled_from(
    [
        {"when": [{"round": {"at_least": 2}, "factor": 2}]},
        {"ahead": 0.5, "when": [{"elapsed": {"at_least": 3, "at_most": 9}, "factor": 3}]},
    ]
)
REAL_PLAYER = st.fixed_dictionaries(
    {},
    optional={
        "speed": SPEEDS | DRAWN_SPEEDS,
        "strategy": STRATEGIES | TIMED_STRATEGIES,
        "haste": HASTE,
        "tiring": st.sampled_from(["0%", "500%"]),
    },
)


def scenarios(game, rules, sizes, player=PLAYER):
    def seated(size):
        return st.lists(player, max_size=min(size, 5)).map(
            lambda own: [
                {"name": f"P{at}"} | (own[at] if at < len(own) else {}) for at in range(size)
            ]
        )

    return st.fixed_dictionaries(
        {
            "game": st.just(game),
            "seed": st.integers(0, 2**64 - 1),
            "players": sizes.flatmap(seated),
            "timing": TIMINGS,
            "rules": rules,
        }
    )


def loaded(scenario):
    try:
        return dicenight.load(scenario)
    except dicenight.InputError:
        reject()


def _one_of(*values):
    return st.sampled_from(values)


_BASIC = {
    "sets": st.integers(1, 2),
    "targets": st.lists(st.integers(1, 6), min_size=1, max_size=2),
    "dice": st.integers(2, 4),
    "bunco": _one_of(21, 3),
    "mini_bunco": _one_of(5, 0),
    "mini_bunco_ends_turn": st.booleans(),
    "wipe_out": _one_of(None, {"face": 1}, {"face": 2, "ends_turn": False}),
    "bell_score": st.integers(1, 12),
    "bell_table": _one_of("head", "any"),
    "at_bell": _one_of("finish_turn", "finish_run", "finish_roll", "count_rolled", "stop"),
    "tie": _one_of("roll_off", "sudden_death", "coin"),
    "rotation": _one_of("ladder", "drop"),
    "changeover": _one_of(0, 60),
}
_SPECIAL_ROLLS = _one_of(
    {"when": "bunco", "wins_round": True},
    {"when": "mini_bunco", "scramble": 1},
    {"when": "hit", "scramble": 2, "ends_turn": True},
    {"when": "mini_bunco", "rings_bell": True},
    {"when": "mini_bunco", "wipes_out": True},
    {"when": "hit", "by": "ghost", "points": 3},
)
_HOUSE = {
    "targets": st.just(["rolled", 3]),
    "special_rolls": st.lists(_SPECIAL_ROLLS, max_size=2),
    "bell_rings": st.just("end_of_turn"),
    "side_tables_stop_at": st.integers(1, 8),
    "min_turns": st.integers(1, 2),
    "rotation": _one_of("losers_move", "winners_move", "none"),
    "min_turns_at": st.just("side_tables"),
    "first_roller": st.just("scorekeeper"),
    "tie": st.just("first_hit"),
    "keep_partners": _one_of("head", "always", 2),
    "ghost_buncos": st.just("ghost"),
    "one_prize_each": st.just(True),
    "prizes": st.just(
        [
            {"name": "A", "by": ["wins", "luck"], "amount": 5},
            {"name": "B", "by": "fuzzy_die", "amount": 3},
        ]
    ),
}


def _together(*parts):
    """Without the few combinations that make no sense."""
    rules = {key: value for part in parts for key, value in part.items()}
    if rules["bell_table"] == "any":
        rules.pop("side_tables_stop_at", None)
    if rules["bell_table"] == "none":
        specials = rules.get("special_rolls", [])
        rules["special_rolls"] = [special for special in specials if "rings_bell" not in special]
    return rules


BUNCO_RULES = st.fixed_dictionaries(_BASIC)
HOUSE_RULES = st.builds(_together, BUNCO_RULES, st.fixed_dictionaries({}, optional=_HOUSE))
AGAINST_THE_CLOCK = st.builds(
    _together,
    HOUSE_RULES,
    st.fixed_dictionaries({}, optional={"shot_clock": _one_of(3, 4, 6)}),
    _one_of({}, {"timer": 6}, {"timer": 20}, {"timer": 12, "bell_table": "none"}),
)
NO_TEAMS = HOUSE_RULES.map(
    lambda rules: rules | {"team_size": 1, "rotation": "none", "keep_partners": "never"}
)
NIGHT_SIZES = st.sampled_from([2, 3, 4, 6, 7, 8, 9, 12, 14])
BASIC_NIGHT = scenarios("bunco", BUNCO_RULES, NIGHT_SIZES)
REAL_NIGHT = scenarios("bunco", AGAINST_THE_CLOCK, NIGHT_SIZES, REAL_PLAYER)
ANY_NIGHT = (
    BASIC_NIGHT
    | scenarios("bunco", HOUSE_RULES, NIGHT_SIZES)
    | scenarios("bunco", NO_TEAMS, st.sampled_from([2, 3, 4, 8]))
    | REAL_NIGHT
)
THUNDERSTORM_RULES = st.fixed_dictionaries(
    {
        "dice": st.integers(1, 14),
        "house_lines": st.integers(0, 4),
        "after_lightning": _one_of("pass", "reset"),
        "seating": _one_of("listed", "random"),
    }
)
