"""The steps of a search: explore by evolution, simplify, hold a final, and check along each path.

cmaes and scipy are imported where they are used, since merely loading a scenario imports this.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dicenight.jobs.optimise.domain import Candidate, Domain, Item, TablePace, Variable
from dicenight.jobs.optimise.race import FEWEST_REPLICATIONS, RaceResult, Standings, Trials, race
from dicenight.stats.series import Values

_MOST_TO_TRY_ALL, _MOST_FINALISTS = 1000, 8
# Each is a share of the allowance that is left when its turn comes.
_TO_EXPLORE, _TO_SIMPLIFY, _TO_FIRST_RACE, _TO_SCOUT = 0.42, 0.8, 0.6, 0.25
# Shares of the budget: to play along each path, and to do so again if that moves the best.
_TO_PROFILE, _TO_PROFILE_AGAIN = 0.15, 0.05
_STEPS_OF_A_PROFILE = 9

_SCOUTS_A_PATH, _MOST_SCOUTS = 32, 160
_SMALLEST_POPULATION, _MOST_GENERATIONS, _FIRST_SIGMA = 10, 100, 0.3
# Shares reach past 0 and 1, where they stand for the bounds, so that a bound is easy to land on.
_OVERHANG = 0.25
# The replications of the first generation. With fewer, the luck is hard to take out.
_FIRST_REPLICATIONS = 64
# Where more than this share of a generation's variance is noise, the next plays so much more.
_BEARABLE_NOISE, _GROWTH = 0.1, 1.5
# The most that an early and a late generation play, as a share of an even split.
_EARLY_AND_LATE = 0.5, 1.7


def tries_all(trials: Trials) -> bool:
    return trials.domain.count <= min(_MOST_TO_TRY_ALL, trials.budget / FEWEST_REPLICATIONS / 4)


def search(trials: Trials) -> RaceResult | None:
    """Finds the best, leaving `profile` its part of the budget. None if the game refuses all."""
    baseline, paths = trials.domain.baseline, len(trials.domain.variables)
    allowance = trials.left * (1 - _TO_PROFILE * (paths > 0) - _TO_PROFILE_AGAIN * (paths > 1))
    stop = trials.spent + allowance
    if tries_all(trials):
        first = race(trials, trials.domain.every(), allowance * _TO_FIRST_RACE)
        if not (first and first.tied):
            return first
        return race(trials, [first.winner, *first.tied], stop - trials.spent)
    if not (found := list(trials.accepted(_explore(trials, allowance * _TO_EXPLORE)))):
        return None
    rough = found[0]
    simpler = _Simplifier(trials, rough).run((stop - trials.spent) * _TO_SIMPLIFY)
    # A finalist with the rough one's digits, in case they matter, but not its idle changes.
    unrounded = Candidate(
        _reverted(rough.values, simpler[0].values, baseline.values),
        _reverted(rough.paces, simpler[0].paces, baseline.paces),
    )
    finalists = dict.fromkeys([simpler[0], baseline, unrounded, *simpler, *found])
    return race(trials, list(finalists)[:_MOST_FINALISTS], stop - trials.spent)


def _reverted(*rough_simple_and_usual: Sequence[Item]) -> tuple[Item, ...]:
    triples = zip(*rough_simple_and_usual, strict=True)
    return tuple(usual if simple == usual else rough for rough, simple, usual in triples)


def _explore(trials: Trials, allowance: float) -> list[Candidate]:
    """Promising candidates, the likeliest first. A Latin hypercube gives evolution its start."""
    from scipy.stats import qmc

    stop, domain = trials.spent + allowance, trials.domain
    random = np.random.default_rng(domain.scenario.base.seed)
    start, found = np.full(len(domain.cube), 0.5), [domain.baseline]
    if paths := len(domain.variables):
        count, steady = min(_SCOUTS_A_PATH * paths, _MOST_SCOUTS), domain.baseline.paces
        design = qmc.LatinHypercube(paths, rng=random).random(count).tolist()
        scouts = {Candidate(tuple(map(Variable.at, domain.cube, x)), steady): x for x in design}
        if result := race(trials, scouts, allowance * _TO_SCOUT):
            start[:paths] = scouts[result.winner]
            found.insert(0, result.winner)
    evolution = _Evolution(domain, start, int(random.integers(2**32)))
    return [*evolution.run(trials, stop - trials.spent), *found]


class _Evolution:
    """CMA-ES from the cmaes library, whose three kinds of variable are shares of the cube here."""

    def __init__(self, domain: Domain, start: Values, seed: int) -> None:
        from cmaes import CatCMAwM

        self._domain, self._start, cube = domain, start, domain.cube
        free = [at for at, variable in enumerate(cube) if len(variable.every) != 1]
        self._smooth = [at for at in free if not cube[at].discrete]
        self._stepped = [at for at in free if cube[at].discrete and cube[at].ordered]
        self._unordered = [at for at in free if not cube[at].ordered]
        self._counts = np.array([len(cube[at].every) for at in self._unordered], int)
        ordered = [*self._smooth, *self._stepped]
        self._size = max(_SMALLEST_POPULATION, 4 + int(3 * np.log(len(cube))))
        self._optimiser = CatCMAwM(
            x_space=[(-_OVERHANG, 1 + _OVERHANG)] * len(self._smooth) or None,
            z_space=[list(map(cube[at].share_of, cube[at].every)) for at in self._stepped] or None,
            c_space=self._counts.tolist() or None,
            population_size=self._size,
            mean=start[ordered],
            sigma=_FIRST_SIGMA,
            cov=np.eye(len(ordered)),
            cat_param=self._leaning_to(start[self._unordered]) if self._unordered else None,
            seed=seed,
        )

    def _leaning_to(self, shares: Values) -> Values:
        """The first chances of each list: half on the start's choice, half spread over all."""
        counts, places = self._counts[:, None], np.arange(self._counts.max())
        chosen = places == (shares[:, None] * counts).astype(int)
        return np.asarray(((places < counts) / counts + chosen) / 2)

    def run(self, trials: Trials, allowance: float) -> list[Candidate]:
        """Gives the middle of the last generation's better half, and its best.

        A generation plays few replications while they rank it well, and more as noise takes over.
        """
        stop, found = trials.spent + allowance, list[Candidate]()
        # Enough generations to get anywhere must be paid for, however noisy they are.
        even = allowance / self._size / (12 + 1.25 * len(self._domain.cube))
        least = wanted = float(min(max(even, FEWEST_REPLICATIONS), _FIRST_REPLICATIONS))
        for _ in range(_MOST_GENERATIONS):
            left = stop - trials.spent
            most = max(least, even * np.interp(1 - left / allowance, (0, 1), _EARLY_AND_LATE))
            if (replications := min(wanted, most)) * self._size > left:
                break
            standings, middle = self._generation(trials, replications)
            if standings:
                found = [middle, standings.ranking()[0]]
                wanted = replications * _GROWTH if standings.noise > _BEARABLE_NOISE else wanted
        return found

    def _generation(self, trials: Trials, count: float) -> tuple[Standings | None, Candidate]:
        asked = [self._optimiser.ask() for _ in range(self._size)]
        shares = np.tile(self._start, (self._size, 1))
        for row, solution in zip(shares, asked, strict=True):
            for places, values in ((self._smooth, solution.x), (self._stepped, solution.z)):
                if values is not None:
                    row[places] = values
            if solution.c is not None:
                row[self._unordered] = (solution.c.argmax(axis=1) + 0.5) / self._counts
        candidates = [*map(self._domain.at, shares.tolist())]
        standings = trials.play(candidates, count)
        # Those that the game refuses come last.
        ranks = {own: rank for rank, own in enumerate(standings.ranking() if standings else ())}
        order = sorted(range(self._size), key=lambda at: ranks.get(candidates[at], len(ranks)))
        self._optimiser.tell([(asked[at], float(rank)) for rank, at in enumerate(order)])
        better = shares[order[: self._size // 2]]
        alike = (better[:, self._unordered] == better[0, self._unordered]).all(axis=1)
        return standings, self._domain.at(better[alike].mean(axis=0).tolist())


class _Simplifier:
    """Makes a candidate plainer, in passes of small moves.

    Each move is a race, which the simpler candidate wins unless it is clearly worse. So a band, a
    table or a digit stays only if the data show that it matters.
    """

    def __init__(self, trials: Trials, best: Candidate) -> None:
        self._trials, self._domain, self._best = trials, trials.domain, best
        # What may have been spent by the end of this pass, and the allowance of this move.
        self._pass_ends = self._for_move = 0.0

    def run(self, allowance: float) -> list[Candidate]:
        """Gives the candidate after each pass, the last first."""
        # Each pass has a weight, which sets its share of the allowance.
        passes: list[tuple[Callable[[], None], float]] = [(self._values, x) for x in (3, 2, 1, 1)]
        if self._domain.pacing:
            merges = partial(self._edges, TablePace.without_edge)
            shifts = partial(self._edges, TablePace.with_edge_moved)
            passes = [(self._tables, 1), (merges, 4), (shifts, 1.5), (self._factors, 3)]
            passes += [(self._values, 2 * len(self._best.values)), (merges, 1), (self._tables, 1)]
        trials, trail, done = self._trials, [self._best], set[object]()
        stop = trials.spent + allowance
        for number, (one_pass, weight) in enumerate(passes):
            if (one_pass, self._best) not in done:
                done.add((one_pass, self._best))
                share = weight / sum(later for _, later in passes[number:])
                self._pass_ends = trials.spent + (stop - trials.spent) * share
                one_pass()
                trail.append(self._best)
        return trail[::-1]

    def _values(self) -> None:
        for at, variable in self._in_turn(enumerate(self._domain.variables)):
            rivals = variable.rivals(self._best.values[at])
            self._race(self._best.with_value(at, rival) for rival in rivals)

    def _tables(self) -> None:
        """A table may need no change of pace, or the same as the other."""
        for table, steady in self._in_turn(enumerate(self._domain.baseline.paces)):
            self._race(self._best.with_pace(table, pace) for pace in (steady, *self._best.paces))

    def _edges(self, rivals: Callable[[TablePace, int], list[TablePace]]) -> None:
        """Merges or moves the edges from the outside in, since large leads are the rare ones."""
        for pace, edge in self._bands(lambda own: sorted(own.edges, key=lambda x: -abs(x - 0.5))):
            self._race_paces(pace, rivals(pace, edge) if edge in pace.edges else ())

    def _factors(self) -> None:
        """A band is known by one of its leads, since bands may merge before its turn comes."""
        for pace, lead in self._bands(lambda own: [min(own.edges, default=0) - 1, *own.edges]):
            band, factor = pace.band_at(lead), self._domain.cube[-1]
            rivals = factor.rivals(pace.factors[band])
            self._race_paces(pace, (pace.with_factor(band, rival) for rival in rivals))

    def _bands(self, leads: Callable[[TablePace], list[int]]) -> Iterator[tuple[TablePace, int]]:
        """Yields the `leads` of each distinct pace, with the pace as earlier moves left it."""
        paces = self._best.paces
        moves = ((paces.index(own), lead) for own in dict.fromkeys(paces) for lead in leads(own))
        return ((self._best.paces[table], lead) for table, lead in self._in_turn(moves))

    def _in_turn(self, moves: Iterable[Item]) -> Iterator[Item]:
        """Yields the moves, allowing each an equal part of what is left for the pass."""
        for done, move in enumerate(every := list(moves)):
            self._for_move = (self._pass_ends - self._trials.spent) / (len(every) - done)
            yield move

    def _race_paces(self, old: TablePace, rivals: Iterable[TablePace]) -> None:
        """Tables that share a pace change together."""
        paces = (tuple(new if own == old else own for own in self._best.paces) for new in rivals)
        self._race(replace(self._best, paces=own) for own in paces)

    def _race(self, rivals: Iterable[Candidate]) -> None:
        entrants = self._trials.accepted([self._best, *rivals])
        if len(entrants) > 1 and (result := race(self._trials, entrants, self._for_move)):
            self._best = result.winner


def profile(trials: Trials, result: RaceResult) -> tuple[RaceResult, list[Standings | None]]:
    """Plays along each path, with all else at the best. None where the budget is too small.

    If that shows the best to be clearly beaten, the better one takes its place.
    """
    paths = range(len(trials.domain.variables))
    kept_back = _TO_PROFILE_AGAIN * trials.budget if len(paths) > 1 else 0
    each = (trials.left - kept_back) / max(1, len(paths))
    lines = [_along(trials, result.winner, path, each) for path in paths]
    for moved, line in enumerate(lines):
        if line and line.beats(result.winner):
            result, each = line.result(trials.domain), trials.left / max(1, len(paths) - 1)
            best = result.winner
            return result, [line if at == moved else _along(trials, best, at, each) for at in paths]
    return result, lines


def _along(trials: Trials, best: Candidate, path: int, allowance: float) -> Standings | None:
    values = {best.values[path], *trials.domain.variables[path].spread(_STEPS_OF_A_PROFILE)}
    line = trials.accepted(best.with_value(path, value) for value in sorted(values))
    if not line or allowance < FEWEST_REPLICATIONS * len(line):
        return None
    played = trials.play(line, allowance / len(line) if len(line) > 1 else FEWEST_REPLICATIONS)
    return played if played and best in played.candidates else None
