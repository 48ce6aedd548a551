"""Sobol's indices of a mean that is only known through noise.

A row of the design holds a point A, a point B, and for each input A with that input from B. All
points of a row share their replications.

An expansion in orthonormal polynomials is fitted to the rows, and its squared coefficients are
parts of the variance. What it misses, such as a step, is orthogonal to it, so Jansen's estimators
on the residuals give the rest. Each point is measured twice, and every square is the product of
the two measurements, so that noise adds nothing to it.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.polynomial.legendre import legvander
from numpy.typing import NDArray

from dicenight.stats.estimates import Estimate, as_rows, critical_value, t_interval
from dicenight.stats.series import Values

FEWEST_ROWS = 8
# Stretches of rows that the jackknife leaves out in turn.
_GROUPS = 32
_HIGHEST_DEGREE = 8
_MOST_TERMS = 100
_SELECTION_ROUNDS = 6
# A term is taken if its coefficient is about three standard errors from 0.
_LEAST_T_SQUARED = 9
_SEARCH_SWEEPS = 3


def design(grids: Sequence[Values], rows: int, seed: int) -> Values:
    """Positions from the grid of each input, by [row, point, input]."""
    from scipy.stats import qmc

    inputs, size = np.shape(grids)
    steps = qmc.Sobol(2 * inputs, rng=seed).integers(size, n=rows).reshape(rows, 2, inputs)
    both = np.array(grids)[range(inputs), steps]
    return np.concatenate([both, np.where(np.eye(inputs), both[:, 1:], both[:, :1])], axis=1)


class Basis:
    """Functions of one input, orthonormal over equally likely positions. The first is 1."""

    def __init__(self, grid: Values, *, ordered: bool) -> None:
        self.grid, self.levels, self._ordered = grid, np.unique(grid), ordered
        triangle = np.linalg.qr(self._plain(grid), mode="r") / np.sqrt(len(grid))
        self._to_orthonormal = np.linalg.inv(triangle) * np.sign(triangle[0, 0])

    def at(self, positions: Values) -> Values:
        """The values of the functions, along a new last axis."""
        return np.asarray(self._plain(positions) @ self._to_orthonormal)

    def _plain(self, positions: Values) -> Values:
        levels = self.levels
        if not self._ordered:
            return np.where(levels == levels[0], 1.0, positions[..., None] == levels)
        centred = 2 * (positions - levels[0]) / (np.ptp(levels) or 1) - 1
        return np.asarray(legvander(centred, min(_HIGHEST_DEGREE, len(levels) - 1)), float)


class Indices(NamedTuple):
    first: list[Estimate]
    total: list[Estimate]
    mean: Estimate
    variance: Estimate


class Expansion:
    """`positions` are by [row, point, input], and `measured` by [measurement, row, point].

    A term is a product of one function of each input's basis, and is given by their numbers.
    """

    def __init__(
        self, bases: Sequence[Basis], positions: Values, measured: Values, confidence: float
    ) -> None:
        self._bases, self._positions, self._measured = bases, positions, measured
        self._confidence = confidence
        self._has_effect = np.any(measured[..., 2:] != measured[..., :1], axis=(0, 1))
        rows = len(positions)
        self._groups = min(_GROUPS, rows)
        left_out = np.arange(rows) * self._groups // rows == np.arange(-1, self._groups)[:, None]
        # The weight of each row, by sample: all rows first, and then all but one group.
        self._samples: Values = ~left_out / np.sum(~left_out, axis=1, keepdims=True)
        self._terms = np.zeros((1, len(bases)), int)
        values = measured.mean(axis=0)
        self._whiten_for(values)
        for rounds_left in range(_SELECTION_ROUNDS, -1, -1):
            self._columns = columns = self._terms_at(positions)
            residuals = values - columns @ self._fit(columns, values[None], self._samples[0])[0]
            self._whiten_for(residuals)
            if rounds_left:
                self._add_terms(columns, residuals)
        # Coefficients by [jackknife sample, measurement, term].
        self._coefficients = np.array([self._fit(columns, measured, own) for own in self._samples])
        self._best = self._coefficients[0].mean(axis=0)

    def indices(self) -> Indices:
        parts = self._in_each_sample(self._parts_of_variance)
        mean, variance = self._estimates(parts[:, :2])
        shares, inputs = self._shares(parts[:, 2:], parts[:, 1:2]), len(self._bases)
        for column in ("mean", "low", "high"):
            shares[column][:inputs] = np.minimum(shares[column][:inputs], shares[column][inputs:])
        rows = as_rows(shares)
        return Indices(rows[:inputs], rows[inputs:], mean, variance)

    def percentiles(self) -> Values:
        """The 5th and the 95th. Residuals count only as far as both measurements agree."""
        residuals = self._residuals(self._coefficients[0])[..., :2]
        seen, agreed = residuals.mean(axis=0), np.mean(np.diff(residuals).prod(axis=0)) / 2
        kept = np.sqrt(np.clip(agreed / seen.var(), 0, 1)) if seen.var() else 0
        return np.percentile(self._columns[:, :2] @ self._best + kept * seen, [5, 95])

    def curve(self, at: int, cell_of: Callable[[Values], NDArray[np.intp]]) -> dict[int, Estimate]:
        """The mean in each cell of one input, over all the other inputs."""
        basis, played = self._bases[at], cell_of(self._positions[..., at])
        cells = np.unique(played)
        on_grid = cell_of(basis.grid) == cells[:, None]
        in_cells = on_grid @ self._alone(at, basis.grid) / on_grid.sum(axis=1)[:, None]
        members = (played[..., None] == cells).astype(float)

        def means(weights: Values, coefficients: Values) -> Values:
            missed = self._fit(members, self._residuals(coefficients), weights)
            return np.asarray(np.mean(coefficients @ in_cells.T + missed, axis=0))

        return dict(zip(cells.tolist(), self._estimates(self._in_each_sample(means)), strict=True))

    def change(self, at: int, ends: Values, measured: Values) -> Estimate:
        """The mean change between two positions of one input, over all the other inputs.

        `ends` are pairs of points, by [pair, end, input], and `measured` is the change in each.
        The expansion serves as a control variate.
        """
        in_each = np.diff(self._terms_at(ends) @ self._best)[:, 0]
        corrected = measured - in_each + np.diff(self._alone(at, ends[0, :, at]) @ self._best)
        error = corrected.std(ddof=1) / np.sqrt(len(ends))
        found: Estimate = as_rows(t_interval(corrected.mean(), error, len(ends), self._confidence))[
            0
        ]
        return found

    def highest(self, sign: int) -> list[Values]:
        """Two places where `sign` times the mean may peak: the best point played, and the fit's."""
        merit = sign * self._measured.mean(axis=0)
        played = self._positions[np.unravel_index(merit.argmax(), merit.shape)]
        point = played
        for at in np.flatnonzero(self._terms.any(axis=0)).tolist() * _SEARCH_SWEEPS:
            line = np.tile(point, (len(self._bases[at].levels), 1))
            line[:, at] = self._bases[at].levels
            point = line[np.argmax(sign * self._terms_at(line) @ self._best)]
        return [played, point]

    def _add_terms(self, columns: Values, residuals: Values) -> None:
        """Adds those products of a term with one more input that explain the residuals."""
        residuals = residuals @ self._whitening.T
        residuals /= residuals.std() or 1
        scores: dict[tuple[int, ...], float] = {}
        for at in np.flatnonzero(self._has_effect).tolist():
            functions = self._bases[at].at(self._positions[..., at])
            for number in np.flatnonzero(self._terms[:, at] == 0):
                products = self._whitening @ (columns[..., number, None] * functions)
                squares = np.einsum("rpf,rpf->f", products, products)
                t_squared = np.einsum("rpf,rp->f", products, residuals) ** 2 / squares
                for function in np.flatnonzero(t_squared > _LEAST_T_SQUARED):
                    term = self._terms[number].tolist()
                    term[at] = int(function)
                    scores[tuple(term)] = t_squared[function]
        ranked = sorted(scores, key=lambda term: -scores[term])
        # A strong term that is still missing makes others look useful, so the weak ones wait.
        strong = [term for term in ranked if scores[term] > scores[ranked[0]] / 5]
        terms = dict.fromkeys([*map(tuple, self._terms.tolist()), *strong])
        self._terms = np.array([*terms][: min(_MOST_TERMS, len(columns) // 2)])

    def _whiten_for(self, residuals: Values) -> None:
        """The points of a row share their luck, so the fit is by generalised least squares."""
        rows, points = residuals.shape
        # To the mean of a row, and each point's difference from A.
        contrasts = np.eye(points) - np.eye(points)[0]
        contrasts[0] = 1 / points
        covariance = np.cov(contrasts @ residuals.T)
        # Few rows say little about many correlations. The floor is for differences without noise.
        shrinkage, variances = points / (points + rows), np.diag(covariance)
        floor = 1e-8 * variances.max() + 1e-20 * (1 + np.mean(self._measured**2))
        covariance = (1 - shrinkage) * covariance + np.diag(shrinkage * variances + floor)
        self._whitening: Values = np.linalg.solve(np.linalg.cholesky(covariance), contrasts)

    def _fit(self, columns: Values, values: Values, weights: Values) -> Values:
        """Coefficients by [measurement, column], from the rows that have a weight."""
        left = (self._whitening @ columns[weights > 0]).reshape(-1, columns.shape[-1])
        right = (values[:, weights > 0] @ self._whitening.T).reshape(len(values), -1)
        return np.asarray(np.linalg.lstsq(left.T @ left, left.T @ right.T)[0].T)

    def _terms_at(self, positions: Values) -> Values:
        columns = np.ones((*positions.shape[:-1], len(self._terms)))
        for at, basis in enumerate(self._bases):
            columns *= basis.at(positions[..., at])[..., self._terms[:, at]]
        return columns

    def _alone(self, at: int, positions: Values) -> Values:
        """The terms at those positions of one input, averaged over the other inputs."""
        own = self._bases[at].at(positions)[..., self._terms[:, at]]
        return np.asarray(own * ~np.delete(self._terms, at, axis=1).any(axis=1))

    def _residuals(self, coefficients: Values) -> Values:
        return np.asarray(self._measured - np.einsum("rpt,mt->mrp", self._columns, coefficients))

    def _parts_of_variance(self, weights: Values, coefficients: Values) -> Values:
        """The mean and the variance; then each input's own part of it; then each one's total."""
        squares, involved = coefficients.prod(axis=0), self._terms > 0
        residuals = self._residuals(coefficients)
        steps = residuals[..., 1:] - residuals[..., :1]
        missed = weights @ steps.prod(axis=0) / 2
        with_b = weights @ np.mean(steps[::-1, :, :1] * steps[..., 1:], axis=0)
        alone = involved & (involved.sum(axis=1, keepdims=True) == 1)
        first, total = squares @ alone + with_b - missed[1:], squares @ involved + missed[1:]
        parts = np.ravel([first, total] * self._has_effect)
        return np.append([coefficients[:, 0].mean(), squares[1:].sum() + missed[0]], parts)

    def _in_each_sample(self, figures: Callable[[Values, Values], Values]) -> Values:
        return np.array([*map(figures, self._samples, self._coefficients)])

    def _covariance(self, one: Values, other: Values) -> Values:
        """The jackknife's covariance of two figures that are given for each sample."""
        one, other = one[1:] - one[1:].mean(axis=0), other[1:] - other[1:].mean(axis=0)
        return np.asarray((self._groups - 1) * np.mean(one * other, axis=0))

    def _estimates(self, figures: Values) -> list[Estimate]:
        error = np.sqrt(self._covariance(figures, figures))
        return as_rows(t_interval(figures[0], error, self._groups, self._confidence))

    def _shares(self, parts: Values, whole: Values) -> dict[str, Values]:
        """Fieller's intervals, which are 0 to 1 where the whole cannot be told from 0."""
        t = critical_value((1 - self._confidence) / 2, self._groups)
        a, b, c = (
            one[0] * other[0] - t**2 * self._covariance(one, other)
            for one, other in ((whole, whole), (parts, whole), (parts, parts))
        )
        with np.errstate(all="ignore"):
            ratio = parts[0] / whole[0]
            rest = parts - ratio * whole
            error = np.sqrt(self._covariance(rest, rest)) / abs(whole[0])
            # An interval moves with an estimate that is drawn back to 0 or 1, and keeps its width.
            share, root = ratio.clip(0, 1), np.sqrt(np.maximum(b**2 - a * c, 0))
            low, high = ((b + side * root) / a + share - ratio for side in (-1, 1))
        bounded = (a > 0) & (whole[0] > 0)
        low, high = (
            np.where(bounded, low, 0).clip(0, share),
            np.where(bounded, high, 1).clip(share, 1),
        )
        return {"mean": share, "se": error, "low": low, "high": high}
