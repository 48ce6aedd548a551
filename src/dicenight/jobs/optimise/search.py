"""The steps of a search: explore by evolution, simplify, hold a final, and check along each path.

cmaes and scipy are imported where they are used, since merely loading a scenario imports this.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from dicenight.jobs.optimise.domain import Candidate, Domain, Pacing, TablePace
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
# Of the first generation. With fewer, the luck cannot be taken out.
_FIRST_REPLICATIONS = 64
# Where more than this share of a generation's variance is noise, the next plays so much more.
_BEARABLE_NOISE, _GROWTH = 0.1, 1.5
# The most that an early and a late generation play, as a share of an even split.
_EARLY_AND_LATE = 0.5, 1.7
# The weights of the passes that simplify the paths. A pass that changes nothing is the last.
_PASSES = 3, 2, 1, 1

# Gives the rivals of the candidate, as that stands when the move's turn comes.
Move = Callable[[Candidate], Iterable[Candidate]]
Pass = Callable[[Candidate], Sequence[Move]]


def tries_all(trials: Trials) -> bool:
    return trials.domain.count <= min(_MOST_TO_TRY_ALL, trials.budget / FEWEST_REPLICATIONS / 4)


def search(trials: Trials) -> RaceResult | None:
    """It leaves `profile` its part of the budget. None if the game refuses all that is tried."""
    home, paths = trials.domain.home, len(trials.domain.variables)
    allowance = trials.left * (1 - _TO_PROFILE * (paths > 0) - _TO_PROFILE_AGAIN * (paths > 1))
    stop = trials.spent + allowance
    if tries_all(trials):
        first = race(trials, trials.domain.every(), allowance * _TO_FIRST_RACE)
        if not (first and first.tied):
            return first
        return race(trials, [first.winner, *first.tied], stop - trials.spent)
    if not (found := list(trials.accepted(_explore(trials, allowance * _TO_EXPLORE)))):
        return None
    trail = _simplify(trials, found[0], (stop - trials.spent) * _TO_SIMPLIFY)
    finalists = [trail[0], home, _without_the_idle(found[0], trail[0], home), *trail, *found]
    return race(trials, list(dict.fromkeys(finalists))[:_MOST_FINALISTS], stop - trials.spent)


def _without_the_idle(rough: Candidate, simple: Candidate, home: Candidate) -> Candidate:
    """`rough` with all its digits, in case they matter, but as written wherever `simple` is."""
    values = zip(rough.values, simple.values, home.values, strict=True)
    paces = zip(rough.paces, simple.paces, home.paces, strict=True)
    return Candidate(
        tuple(usual if kept == usual else own for own, kept, usual in values),
        tuple(usual if kept == usual else own for own, kept, usual in paces),
    )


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
            again = (
                line if at == moved else _along(trials, result.winner, at, each) for at in paths
            )
            return result, list(again)
    return result, lines


def _along(trials: Trials, best: Candidate, path: int, allowance: float) -> Standings | None:
    values = {best.values[path], *trials.domain.variables[path].spread(_STEPS_OF_A_PROFILE)}
    line = trials.accepted(best.with_value(path, value) for value in sorted(values))
    if not line or allowance < FEWEST_REPLICATIONS * len(line):
        return None
    played = trials.play(line, allowance / len(line) if len(line) > 1 else FEWEST_REPLICATIONS)
    return played if played and best in played.candidates else None


def _explore(trials: Trials, allowance: float) -> list[Candidate]:
    """Promising candidates, the likeliest first. A Latin hypercube gives evolution its start."""
    from scipy.stats import qmc

    stop, domain = trials.spent + allowance, trials.domain
    random = np.random.default_rng(domain.scenario.base.seed)
    start, found = np.full(len(domain.cube), 0.5), [domain.home]
    if paths := len(domain.variables):
        count = min(_SCOUTS_A_PATH * paths, _MOST_SCOUTS)
        design = qmc.LatinHypercube(paths, rng=random).random(count)
        scouts = {replace(domain.at(row.tolist()), paces=domain.home.paces): row for row in design}
        if result := race(trials, scouts, allowance * _TO_SCOUT):
            start[:paths] = scouts[result.winner]
            found.insert(0, result.winner)
    evolution = Evolution(domain, start, int(random.integers(2**32)))
    return [*_evolve(trials, evolution, stop), *found]


def _evolve(trials: Trials, evolution: "Evolution", stop: float) -> list[Candidate]:
    """A generation plays few replications while they rank it well, and more as noise takes over."""
    allowance = stop - trials.spent
    # Enough generations to get anywhere must be paid for, however noisy they are.
    even = allowance / evolution.size / (12 + 1.25 * len(trials.domain.cube))
    wanted = float(min(max(even, FEWEST_REPLICATIONS), _FIRST_REPLICATIONS))
    least, found = wanted, list[Candidate]()
    for _ in range(_MOST_GENERATIONS):
        left = stop - trials.spent
        most = max(least, even * np.interp(1 - left / allowance, (0, 1), _EARLY_AND_LATE))
        if (replications := min(wanted, most)) * evolution.size > left:
            break
        standings = trials.play(evolution.ask(), replications)
        ranking = standings.ranking() if standings else []
        centre = evolution.tell(ranking)
        found = [centre, ranking[0]] if ranking else found
        if standings and standings.noise > _BEARABLE_NOISE:
            wanted = replications * _GROWTH
    return found


class Evolution:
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
        self.size = max(_SMALLEST_POPULATION, 4 + int(3 * np.log(len(cube))))
        self._optimiser = CatCMAwM(
            x_space=[(-_OVERHANG, 1 + _OVERHANG)] * len(self._smooth) or None,
            z_space=[list(map(cube[at].share_of, cube[at].every)) for at in self._stepped] or None,
            c_space=self._counts.tolist() or None,
            population_size=self.size,
            mean=start[ordered],
            sigma=_FIRST_SIGMA,
            cov=np.eye(len(ordered)),
            cat_param=self._leaning_to(start[self._unordered]) if self._unordered else None,
            seed=seed,
        )
        self._asked: list[tuple[CatCMAwM.Solution, Values, Candidate]] = []

    def ask(self) -> list[Candidate]:
        self._asked = []
        for solution in (self._optimiser.ask() for _ in range(self.size)):
            shares = self._start.copy()
            for places, values in ((self._smooth, solution.x), (self._stepped, solution.z)):
                if values is not None:
                    shares[places] = values
            if solution.c is not None:
                shares[self._unordered] = (solution.c.argmax(axis=1) + 0.5) / self._counts
            self._asked.append((solution, shares, self._domain.at(shares.tolist())))
        return [candidate for _, _, candidate in self._asked]

    def tell(self, ranking: Sequence[Candidate]) -> Candidate:
        """Any that are left out come last. Returns the middle of the better half."""
        ranks = {candidate: rank for rank, candidate in enumerate(ranking)}
        solutions, shares, _ = zip(
            *sorted(self._asked, key=lambda asked: ranks.get(asked[-1], len(ranks))), strict=True
        )
        self._optimiser.tell([(solution, float(rank)) for rank, solution in enumerate(solutions)])
        better = np.array(shares[: self.size // 2])
        alike = (better[:, self._unordered] == better[0, self._unordered]).all(axis=1)
        return self._domain.at(better[alike].mean(axis=0).tolist())

    def _leaning_to(self, shares: Values) -> Values:
        """For each list, half the chance on the start's choice, and half spread over all."""
        counts, places = self._counts[:, None], np.arange(self._counts.max())
        chosen = places == (shares[:, None] * counts).astype(int)
        return np.asarray(((places < counts) / counts + chosen) / 2)


def _simplify(trials: Trials, best: Candidate, allowance: float) -> list[Candidate]:
    """The candidate after each pass, the last first.

    Each move is a race, which the simpler candidate wins unless it is clearly worse. So a band, a
    table or a digit stays only if the data show that it matters.
    """
    passes, stop, trail = _passes(trials.domain), trials.spent + allowance, [best]
    tried: set[tuple[Pass, Candidate]] = set()
    for number, (moves_of, weight) in enumerate(passes):
        if (moves_of, best) in tried:
            continue
        tried.add((moves_of, best))
        share = weight / sum(later for _, later in passes[number:])
        end, moves = trials.spent + (stop - trials.spent) * share, moves_of(best)
        for done, move in enumerate(moves):
            entrants = trials.accepted([best, *move(best)])
            each = (end - trials.spent) / (len(moves) - done)
            if len(entrants) > 1 and (result := race(trials, entrants, each)):
                best = result.winner
        trail.append(best)
    return trail[::-1]


def _passes(domain: Domain) -> list[tuple[Pass, float]]:
    """Each with its weight in the allowance."""
    variables = domain.variables

    def other_values(at: int, best: Candidate) -> list[Candidate]:
        return [best.with_value(at, rival) for rival in variables[at].rivals(best.values[at])]

    def values(_: Candidate) -> list[Move]:
        return [partial(other_values, at) for at in range(len(variables))]

    if not domain.pacing:
        return [(values, weight) for weight in _PASSES]
    tables, factors = partial(_tables, domain.pacing), partial(_factors, domain.pacing)
    merges, edges = (
        partial(_edges, TablePace.without_edge),
        partial(_edges, TablePace.with_edge_moved),
    )
    first: list[tuple[Pass, float]] = [(tables, 1), (merges, 4), (edges, 1.5), (factors, 3)]
    return [*first, (values, 2 * len(variables)), (merges, 1), (tables, 1)]


def _tables(pacing: Pacing, best: Candidate) -> list[Move]:
    """A table may need no change of pace, or the same as the other."""

    def rivals(table: int, best: Candidate) -> list[Candidate]:
        return [best.with_pace(table, pace) for pace in (pacing.steady, *best.paces)]

    return [partial(rivals, table) for table in range(len(best.paces))]


def _edges(change: Callable[[TablePace, int], list[TablePace]], best: Candidate) -> list[Move]:
    """From the outside in, since the large leads are the rare ones."""

    def rivals(edge: int, pace: TablePace) -> list[TablePace]:
        return change(pace, edge) if edge in pace.edges else []

    return [
        partial(_at_table, best.paces.index(pace), partial(rivals, edge))
        for pace in dict.fromkeys(best.paces)
        for edge in sorted(pace.edges, key=lambda edge: -abs(edge - 0.5))
    ]


def _factors(pacing: Pacing, best: Candidate) -> list[Move]:
    """A band is known by one of its leads, since bands may merge before its turn comes."""

    def rivals(lead: int, pace: TablePace) -> list[TablePace]:
        band = pace.band_at(lead)
        return [pace.with_factor(band, own) for own in pacing.factor.rivals(pace.factors[band])]

    return [
        partial(_at_table, best.paces.index(pace), partial(rivals, lead))
        for pace in dict.fromkeys(best.paces)
        for lead in (min(pace.edges, default=0) - 1, *pace.edges)
    ]


def _at_table(
    table: int, rivals: Callable[[TablePace], list[TablePace]], best: Candidate
) -> list[Candidate]:
    """Tables that share a pace change together."""
    old = best.paces[table]
    return [
        replace(best, paces=tuple(new if own == old else own for own in best.paces))
        for new in rivals(old)
    ]
