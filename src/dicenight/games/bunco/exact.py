"""A head-table round as a Markov chain on the two totals. Speed plays no part in it."""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dicenight.games.bunco.limits import rolls_to_bell
from dicenight.games.bunco.outcomes import (
    Outcome,
    ghost_names,
    outcome_chances,
    possible_targets,
    table_count,
)
from dicenight.games.bunco.rules import Rules
from dicenight.plugin import Exact, RefusalError, Setup

# A round is followed until no more than this is left of its chance.
_NEGLIGIBLE_CHANCE = 1e-15
# States times rolls: some seconds, or a blink beside a run.
_MOST_WORK, _MOST_QUICK_WORK = 1e9, 2e6
# A roll costs this much however few the states.
_LEAST_WORK = 2000
# How many times one team's usual rolls it takes until next to every round has ended.
_TAIL, _TAIL_WITH_WIPE_OUTS = 4, 30


class _Round(NamedTuple):
    """`ends[n]` is the chance that roll n is the last."""

    ends: NDArray[np.float64]
    first_team_wins: float
    ends_with_bunco: float


def solve(setup: Setup[Rules], quick: bool) -> Exact:
    rules = setup.rules
    targets = possible_targets(rules)
    _refuse_unsolvable(setup, targets, _MOST_QUICK_WORK if quick else _MOST_WORK)
    alike = Counter(
        frozenset(outcome_chances(rules.scoring(), target).items()) for target in targets
    )
    weights = np.array(list(alike.values())) / len(targets)
    rounds = [_play_out(dict(sorted(chances, key=repr)), rules.bell_score) for chances in alike]
    longest = max(len(solved.ends) for solved in rounds)
    ends = weights @ [np.pad(solved.ends, (0, longest - len(solved.ends))) for solved in rounds]
    scores = _roll_scores(rules, targets)
    means = {
        "head_rolls": float(ends @ np.arange(longest)),
        "first_team_wins": float(weights @ [solved.first_team_wins for solved in rounds]),
    }
    by_bunco = float(weights @ [solved.ends_with_bunco for solved in rounds])
    median, most = np.searchsorted(ends.cumsum(), [0.5, 0.9])
    return Exact(
        values=means
        | {
            "bunco_ends_round": by_bunco,
            "roll_scores": {str(points): chance for points, chance in scores.items()},
            "head_rolls_distribution": ends.tolist(),
        },
        sentences=[
            f"A round at the head table takes {means['head_rolls']:.4f} rolls on average. "
            f"Half end within {median} rolls, and 9 in 10 within {most}.",
            f"The team that rolls first wins {means['first_team_wins']:.4%} of them, "
            f"and a bunco ends {by_bunco:.4%}.",
            "A roll scores "
            + ", ".join(f"{points} ({scores[points]:.3%})" for points in scores)
            + ".",
        ],
        means=means,
    )


def _refuse_unsolvable(setup: Setup[Rules], targets: list[int], most_work: float) -> None:
    rules = setup.rules
    outcomes = [
        roll for target in set(targets) for roll in outcome_chances(rules.scoring(), target)
    ]
    tail = _TAIL_WITH_WIPE_OUTS if any(roll.wipes_out for roll in outcomes) else _TAIL
    work = (rules.bell_score**2 + _LEAST_WORK) * tail * rolls_to_bell(rules)
    many_race = rules.bell_table == "any" and table_count(setup) > 1
    rings = any(roll.rings_bell for roll in outcomes)
    ghosts_differ = ghost_names(setup) and rules.scoring() != rules.scoring(for_ghost=True)
    owes_turns = rules.min_turns and rules.min_turns_at == "all_tables"
    obstacles = [
        ("team_size", rules.team_size != 2, "the solver knows two teams only"),
        ("bell_table", many_race, "when every table races, the head table's round depends on time"),
        ("special_rolls", any(roll.scramble for roll in outcomes), "a scramble depends on speed"),
        ("special_rolls", rings, "the solver does not know rolls that ring the bell"),
        ("bell_rings", rules.bell_rings != "at_once", "the solver stops at once at the bell score"),
        ("timer", rules.timer, "a round against the clock depends on speed"),
        ("shot_clock", rules.shot_clock, "a round against the clock depends on speed"),
        ("special_rolls", ghosts_differ, "the solver scores a ghost's rolls like anybody's"),
        ("min_turns", owes_turns, "the solver does not count turns"),
        ("bell_score", work > most_work, "rounds this long take too long to solve"),
    ]
    for key, applies, cause in obstacles:
        if applies:
            raise RefusalError(f"rules.{key}", f"no exact answer: {cause}")
    if any(player.haste.miscount and player.haste.miscount.chance for player in setup.players):
        raise RefusalError("haste.miscount", "no exact answer: miscounts depend on speed")


def _roll_scores(rules: Rules, targets: list[int]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for target, rounds in Counter(targets).items():
        for outcome, chance in outcome_chances(rules.scoring(), target).items():
            scores[outcome.points] = scores.get(outcome.points, 0) + chance * rounds / len(targets)
    return dict(sorted(scores.items()))


def _play_out(chances: Mapping[Outcome, float], goal: int) -> _Round:
    """`playing` holds chances by [the team that rolls, its total, the other team's total]."""
    playing = np.zeros((2, goal, goal))
    playing[0, 0, 0] = 1
    ends, first_team_wins, ends_with_bunco = [0.0], 0.0, 0.0
    while playing.sum() > _NEGLIGIBLE_CHANCE:
        kept, passed = after = np.zeros((2, *playing.shape))
        by_total = playing.sum(axis=2)
        ends.append(0)
        for outcome, chance in chances.items():
            if outcome.wipes_out:
                after[outcome.ends_turn, :, 0] += chance * playing.sum(axis=1)
                continue
            gain = goal if outcome.wins_round else min(goal, outcome.points)
            after[outcome.ends_turn, :, gain:] += chance * playing[:, : goal - gain]
            won = chance * by_total[:, goal - gain :].sum(axis=1)
            ends[-1] += won.sum()
            first_team_wins += won[0]
            ends_with_bunco += won.sum() * outcome.bunco
        playing = kept + passed[::-1].swapaxes(1, 2)
    return _Round(np.array(ends), first_team_wins, ends_with_bunco)
