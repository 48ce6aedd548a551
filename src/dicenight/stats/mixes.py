"""The mix of strategies at which a room settles: a symmetric Nash equilibrium.

If each of the other players picks her strategy by the shares of a mix, a player's payoff is the
mean over all rooms, each weighted by its chance. `RoomSample` draws the rooms that are likely under
some mixes, and `Payoffs` weighs those that were played for any mix (Horvitz and Thompson).
"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from dicenight.stats.series import Values

# A room: the number of the strategy that each of the other players plays.
Opponents = tuple[int, ...]

# A room's replications are split into batches, whose spread gives its error.
BATCHES = 16
_MOST_DRAWS = 1000
_DRIFT_STEPS = 200
_DIED_OUT = 1e-3
_SOLVED = 1e-7


@dataclass(frozen=True)
class Payoffs:
    """`values` is by [room, her strategy, figure], and the first figure is her payoff.

    A linear `trend` in the shares carries the estimate to mixes where few rooms were played.
    The values of a bootstrap, and all that follows from them, have a first axis for the resamples.
    """

    # By [room, strategy], how many of the others play it.
    counts: Values
    log_weights: Values
    trend: Values
    values: Values

    def weights(self, shares: Values) -> Values:
        logs = np.log(np.maximum(shares, 1e-12)) @ self.counts.T + self.log_weights
        return _as_shares(np.exp(logs - logs.max(axis=-1, keepdims=True)))

    def at(self, shares: Values) -> Values:
        """Her expected figures, by [her strategy, figure], if the others play that mix."""
        weights = self.weights(shares)
        offset = shares - _as_shares(weights @ self.counts)
        mean = np.einsum("...r,...rsf->...sf", weights, self.values)
        return np.asarray(mean + np.einsum("...o,osf->...sf", offset, self.trend))

    def gains(self, shares: Values) -> Values:
        """How much better each strategy does than the mix."""
        own = self.at(shares)[..., 0]
        return np.asarray(own - np.sum(own * shares, axis=-1, keepdims=True))


def _as_shares(amounts: Values) -> Values:
    return np.asarray(amounts / amounts.sum(axis=-1, keepdims=True))


class RoomSample:
    """The rooms played so far. If the others are `alike`, only their counts tell rooms apart."""

    def __init__(self, others: int, strategies: int, alike: bool, rng: np.random.Generator) -> None:
        self._others, self._size, self._alike, self._rng = others, strategies, alike, rng
        # The mix of each draw.
        self._mixes: list[Values] = []
        self._sums: dict[Opponents, Values] = {}
        self.replications: Counter[Opponents] = Counter()

    def draw(self, mixes: Values, most: int) -> dict[Opponents, float]:
        """Up to `most` rooms, drawn from `mixes` in turn, each with its share of the draws."""
        drawn: Counter[Opponents] = Counter()
        for number in range(_MOST_DRAWS):
            mix = mixes[number % len(mixes)]
            picks = mix.cumsum()[:-1].searchsorted(self._rng.random(self._others), "right")
            room = tuple((np.sort(picks) if self._alike else picks).tolist())
            if len(drawn) == most and room not in drawn:
                break
            drawn[room] += 1
            self._mixes.append(mix)
        return {room: times / drawn.total() for room, times in drawn.items()}

    def add(self, room: Opponents, batch_means: Values, replications: int) -> None:
        """`batch_means` is by [batch, her strategy, figure]."""
        self._sums[room] = self._sums.get(room, 0) + batch_means * replications
        self.replications[room] += replications

    def payoffs(self) -> Payoffs:
        return self._fitted()[0]

    def resampled(self, shares: Values, times: int) -> Payoffs:
        """A wild bootstrap near `shares`, for the luck of the play and of the draw of rooms."""
        found, batches, chance_drawn = self._fitted()
        noise = (batches - found.values[:, None]) / np.sqrt(BATCHES * (BATCHES - 1))
        weights, mixes = found.weights(shares), found.counts / self._others
        spread = found.values - np.tensordot(mixes - weights @ mixes, found.trend, 1)
        spread -= np.tensordot(weights, spread, 1)
        # A room's distance from a mean that it has a large part in understates its error.
        spread /= np.sqrt(np.maximum(1 - weights, 0.1))[:, None, None]
        errors = np.concatenate([noise, spread[:, None]], axis=1)
        sizes = np.sqrt(np.column_stack([*[chance_drawn] * BATCHES, 1 - chance_drawn]))
        multipliers = sizes * self._rng.normal(size=(times, *sizes.shape))
        return replace(
            found, values=found.values + np.einsum("trb,rbsf->trsf", multipliers, errors)
        )

    def _fitted(self) -> tuple[Payoffs, Values, Values]:
        """Also the batch means of each room, and the chance that the room was drawn at all."""
        from scipy.special import gammaln, logsumexp

        played = np.array([*self.replications.values()])
        batches = np.array([*self._sums.values()]) / played[:, None, None, None]
        counts = np.array([np.bincount(room, minlength=self._size) for room in self._sums], float)
        log_ways = self._alike * (gammaln(self._others + 1) - gammaln(counts + 1).sum(axis=1))
        mixes, draws = np.unique(self._mixes, axis=0, return_counts=True)
        log_chances = counts @ np.log(np.maximum(mixes, 1e-12)).T
        log_expected = log_ways + logsumexp(log_chances, axis=1, b=draws)
        drawn = -np.expm1(-np.exp(np.maximum(log_expected, -30)))
        log_drawn = np.log(drawn) + np.minimum(log_expected + 30, 0)
        values, weight = batches.mean(axis=1), np.sqrt(played)[:, None]
        trend = np.tensordot(np.linalg.pinv(weight * counts / self._others) * weight.T, values, 1)
        return Payoffs(counts, log_ways - log_drawn, trend, values), batches, drawn


def drift(payoffs: Payoffs, start: Values) -> Values:
    """The path of the replicator dynamics: a strategy spreads as far as it beats the average."""
    path = [np.broadcast_to(start, payoffs.gains(start).shape)]
    for step in range(_DRIFT_STEPS):
        gains = payoffs.gains(path[-1])
        # Only the path matters, so the gains are scaled by those of the strategies still in play.
        in_play = np.where((path[-1] > _DIED_OUT) | (gains > 0), gains, 0)
        gains = np.maximum(gains / (np.ptp(in_play, axis=-1, keepdims=True) + 1e-9), -1)
        pace = min(0.1 + step / 40, 2 / (1 + step) ** 0.5)
        path.append(_as_shares(path[-1] * np.exp(pace * gains)))
    return np.array(path)


def settle(payoffs: Payoffs, *starts: Values) -> Values:
    """Shares at which no strategy beats the mix, from the first start that leads to such.

    Failing that, the nearest miss.
    """
    from scipy.optimize import root

    scale = float(np.ptp(payoffs.values[..., 0], axis=1).mean()) or 1

    def shares_of(point: Values) -> Values:
        """A positive coordinate is a share; a negative one is what an unused strategy loses."""
        return np.where(point > 0, _as_shares(np.maximum(point, 0) + 1e-300), 0)

    def imbalance(point: Values) -> Values:
        gains = payoffs.gains(shares_of(point)) / scale
        return np.append(gains - np.minimum(point, 0), np.maximum(point, 0).sum() - 1)

    misses = []
    for start in starts:
        guess = np.where(start > _DIED_OUT, start, np.minimum(payoffs.gains(start) / scale, 1e-3))
        solved = root(imbalance, guess, method="lm", options={"maxiter": 40 * len(start)})
        misses.append((np.abs(solved.fun).max(), shares_of(solved.x)))
        if misses[-1][0] < _SOLVED:
            break
    return min(misses, key=lambda miss: miss[0])[1]
