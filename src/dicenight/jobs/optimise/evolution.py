"""The broad search: CMA-ES with a margin for whole and listed values, from the cmaes library."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from cmaes import CatCMAwM
from scipy.stats import qmc

from dicenight.jobs.optimise.domain import Axis, Choice, Domain, Listed
from dicenight.jobs.optimise.trials import FEWEST_REPLICATIONS, Trials, race
from dicenight.stats.series import Values

_SCOUTS_A_PATH, _MOST_SCOUTS, _SHARE_OF_SCOUTS = 32, 160, 0.25
_FEWEST_IN_A_GENERATION = 10
_FIRST_STEP = 0.3
# Shares reach past the ends, where they stand for the ends, so that a bound is easy to land on.
_OVERHANG = 0.25
_MOST_GENERATIONS = 100
# With fewer, the luck cannot be taken out.
_FIRST_REPLICATIONS = 64
_BEARABLE_NOISE, _GROWTH = 0.1, 1.5
# The most that a generation plays, as a share of the usual.
_EARLY_AND_LATE = 0.5, 1.7


def explore(trials: Trials, allowance: float) -> list[Choice]:
    """Promising choices, the likeliest first."""
    stop, domain = trials.spent + allowance, trials.domain
    random = np.random.default_rng(domain.scenario.base.seed)
    start, found = np.full(len(domain.cube), 0.5), [domain.home]
    if paths := len(domain.axes):
        design = qmc.LatinHypercube(paths, rng=random).random(
            min(_SCOUTS_A_PATH * paths, _MOST_SCOUTS)
        )
        scouts = {replace(domain.at(row.tolist()), rows=domain.home.rows): row for row in design}
        if result := race(trials, list(scouts), allowance * _SHARE_OF_SCOUTS):
            start[:paths] = scouts[result.winner]
            found.insert(0, result.winner)
    evolution = Evolution(domain, start, int(random.integers(2**32)))
    return [*_evolve(trials, evolution, stop), *found]


def _evolve(trials: Trials, evolution: "Evolution", stop: float) -> list[Choice]:
    """A generation plays few replications while they rank it well, and more as noise takes over."""
    allowance = stop - trials.spent
    # Enough generations to get anywhere must be paid for, however noisy they are.
    usual = allowance / evolution.size / (12 + 1.25 * len(trials.domain.cube))
    wanted = float(min(max(usual, FEWEST_REPLICATIONS), _FIRST_REPLICATIONS))
    least, found = wanted, list[Choice]()
    for _ in range(_MOST_GENERATIONS):
        left = stop - trials.spent
        most = max(least, usual * np.interp(1 - left / allowance, (0, 1), _EARLY_AND_LATE))
        if (replications := min(wanted, most)) * evolution.size > left:
            break
        choices = evolution.ask()
        scores = trials.play(choices, replications)
        played = scores.played
        ranking = [played[at] for at in scores[played].ranking()]
        centre = evolution.tell([*ranking, *(at for at in range(len(choices)) if at not in played)])
        found = [centre, choices[ranking[0]]] if ranking else found
        if len(played) > 1 and scores[played].noise > _BEARABLE_NOISE:
            wanted = replications * _GROWTH
    return found


class Evolution:
    """The library's three kinds of variable, as shares of a domain's cube."""

    def __init__(self, domain: Domain, start: Values, seed: int) -> None:
        self._domain, self._start, cube = domain, start, domain.cube
        free = [at for at, axis in enumerate(cube) if len(axis.every) != 1]
        self._listed = [at for at in free if _is_unordered(cube[at])]
        self._stepwise = [at for at in free if cube[at].stepwise]
        self._smooth = [at for at in free if at not in (*self._listed, *self._stepwise)]
        self._counts = np.array([len(cube[at].every) for at in self._listed], int)
        ordered = [*self._smooth, *self._stepwise]
        self.size = max(_FEWEST_IN_A_GENERATION, 4 + int(3 * np.log(len(cube))))
        self._optimiser = CatCMAwM(
            x_space=[(-_OVERHANG, 1 + _OVERHANG)] * len(self._smooth) or None,
            z_space=[list(map(cube[at].share_of, cube[at].every)) for at in self._stepwise] or None,
            c_space=self._counts.tolist() or None,
            population_size=self.size,
            mean=start[ordered],
            sigma=_FIRST_STEP,
            cov=np.eye(len(ordered)),
            cat_param=self._leaning_to(start[self._listed]) if self._listed else None,
            seed=seed,
        )
        self._asked: list[CatCMAwM.Solution] = []

    def ask(self) -> list[Choice]:
        self._asked = [self._optimiser.ask() for _ in range(self.size)]
        return [self._domain.at(self._shares(each).tolist()) for each in self._asked]

    def tell(self, ranking: Sequence[int]) -> Choice:
        """Returns the middle of the better half, which is surer than any one of them."""
        self._optimiser.tell([(self._asked[at], float(rank)) for rank, at in enumerate(ranking)])
        better = np.array([self._shares(self._asked[at]) for at in ranking[: self.size // 2]])
        alike = (better[:, self._listed] == better[0, self._listed]).all(axis=1)
        return self._domain.at(better[alike].mean(axis=0).tolist())

    def _shares(self, solution: CatCMAwM.Solution) -> Values:
        shares = self._start.copy()
        for places, values in ((self._smooth, solution.x), (self._stepwise, solution.z)):
            if values is not None:
                shares[places] = values
        if solution.c is not None:
            shares[self._listed] = (solution.c.argmax(axis=1) + 0.5) / self._counts
        return shares

    def _leaning_to(self, shares: Values) -> Values:
        """For each list, half the chance on the start's choice, and half spread over all."""
        counts, places = self._counts[:, None], np.arange(self._counts.max())
        chosen = places == (shares[:, None] * counts).astype(int)
        return np.asarray(((places < counts) / counts + chosen) / 2)


def _is_unordered(axis: Axis) -> bool:
    return isinstance(axis, Listed) and not axis.ordered
