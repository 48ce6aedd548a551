"""The distributions that a duration can have, and the tables from which they are sampled."""

import math
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import count
from types import SimpleNamespace
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import ConfigDict, Field, model_validator

from dicenight.basics.errors import RefusalError, UnreadableError, suggest
from dicenight.basics.values import AnySpelling, Duration, Model, Number, one_of, read_word, shown

Numbers = NDArray[np.float64]


class Curve(NamedTuple):
    """`quantile` turns chances between 0 and 1 into seconds."""

    quantile: Callable[[Numbers], Numbers]
    mean: float
    highest: float = math.inf


# Any continuous distribution of scipy.stats: checked, and with its cost bounded.

_BY_MEAN_AND_SD = "lognormal or gamma, which take a mean and an sd"

# The families of scipy's that suit a duration, with parameters that work. Only these are suggested.
EXAMPLES = {
    "weibull_min": "c: 2, scale: 1.5",
    "truncnorm": "a: -3, b: 3, loc: 1.5, scale: 0.5",
    "beta": "a: 2, b: 5, scale: 4",
    "invgauss": "mu: 0.2, scale: 7",
    "fisk": "c: 5, scale: 1.4",
    "erlang": "a: 3, scale: 0.5",
    "pareto": "b: 4",
    "rayleigh": "scale: 1.2",
    "halfnorm": "scale: 1.9",
}
_MEANT = {
    "exp": "exponential",
    "poisson": "exponential",
    "pert": "triangular",
    "flat": "uniform",
    "measured": "empirical",
    "discrete": "empirical",
    "truncated_normal": "truncnorm",
    "half_normal": "halfnorm",
    "inverse_gaussian": "invgauss",
    "log_logistic": "fisk",
}
_NORMAL = ("normal", "norm", "gauss", "gaussian", "bell", "bell_curve")
_CONSTANT = ("constant", "const", "fixed", "deterministic")

# scipy searches for each quantile of these apart, with a costly distribution function.
_INTERPOLATED = ("dpareto_lognorm", "gausshyper", "geninvgauss", "irwinhall")
_MOST_DENSITIES = 200_000
# Beyond these parameters a table takes minutes, since even one value of it is slow.
_LARGEST = {
    "irwinhall": ("n", 1000),
    "ksone": ("n", 2000),
    "kstwo": ("n", 100_000),
    "studentized_range": ("k", 0),
}


@lru_cache(maxsize=1024)
def scipy_curve(name: str, parameters: tuple[tuple[str, float], ...]) -> Curve:
    family, given = _family(name), dict(parameters)
    _check_parameters(name, family, given)
    with warnings.catch_warnings(action="ignore"):
        frozen = family(**given)
        lowest, highest = frozen.support()
        if math.isnan(lowest):
            raise RefusalError("dist", f"scipy does not accept these parameters for {name}")
        if lowest < 0:
            raise _negative(name)
        quantile = _interpolated(frozen) if name in _INTERPOLATED else frozen.ppf
        mean, variance = map(float, frozen.stats("mv"))
    if not (math.isfinite(mean) and 0 <= variance < math.inf):
        raise RefusalError("dist", f"{name} has no finite variance with these parameters")
    return Curve(quantile, mean, highest)


def _family(name: str) -> Any:
    if name in _NORMAL:
        raise _negative("a normal distribution")
    if name in _CONSTANT:
        raise RefusalError("dist", "write a constant in place of this block, as in `roll: 1.5`")
    from scipy import stats

    family = getattr(stats, name, None)
    if not isinstance(family, stats.rv_continuous):
        hint = suggest(name, [*OWN_NAMES, *EXAMPLES], _MEANT)
        examples = (_example(other) for other in EXAMPLES if f"'{other}'?" in hint)
        cause = f"{shown(name)} is no continuous distribution; {hint}"
        raise UnreadableError(cause + "".join(examples), "dist")
    if not family.shapes and family.support()[0] == -math.inf:
        raise _negative(name)
    return family


def _check_parameters(name: str, family: Any, given: dict[str, float]) -> None:
    shapes = (family.shapes or "").replace(",", " ").split()
    accepted = [*shapes, "loc", "scale"]
    for key in sorted(given.keys() - accepted):
        hint = suggest(key, accepted)
        if key in ("mean", "sd"):
            hint = f"it takes {', '.join(accepted)}{_example(name)}; or use {_BY_MEAN_AND_SD}"
        raise RefusalError(key, f"{name} has no such parameter; {hint}")
    if missing := [shape for shape in shapes if shape not in given]:
        raise RefusalError("dist", f"{name} needs {' and '.join(missing)}{_example(name)}")
    key, largest = _LARGEST.get(name, ("", 0))
    if given.get(key, 0) > largest:
        raise _too_slow(name)


def _example(name: str) -> str:
    return f", as in {{dist: {name}, {EXAMPLES[name]}}}" if name in EXAMPLES else ""


def _negative(name: str) -> RefusalError:
    cause = f"{name} can be negative, and a duration cannot; use {_BY_MEAN_AND_SD}"
    return RefusalError("dist", cause)


def _too_slow(name: str) -> RefusalError:
    cause = f"scipy needs too long for the quantiles of this {name}; use {_BY_MEAN_AND_SD}"
    return RefusalError("dist", cause)


def _interpolated(frozen: Any) -> Any:
    from scipy.stats.sampling import NumericalInversePolynomial

    name, calls = frozen.dist.name, count()

    def density(seconds: float) -> float:
        if next(calls) > _MOST_DENSITIES:
            raise _too_slow(name)
        return float(frozen.pdf(seconds))

    middle, domain = frozen.median(), frozen.support()
    try:
        return NumericalInversePolynomial(
            SimpleNamespace(pdf=density), center=middle, domain=domain, u_resolution=1e-12
        ).ppf
    except RuntimeError:  # a density that the method cannot follow, such as one with a pole
        if name == "gausshyper":  # each step of scipy's search would be an integral
            raise _too_slow(name) from None
        return frozen.ppf


# The common distributions do without scipy.stats, which is slow to import and to call. Each does
# scipy's arithmetic in scipy's order, since the last bit of a table reaches the stored rows.

MOST_MEASURED_VALUES = 100_000

Positive = Annotated[Duration, Field(gt=0)]


class Distribution(Model):
    def curve(self) -> Curve | float:
        """Just the seconds, if there is no spread."""
        raise NotImplementedError

    def average(self) -> float:
        raise NotImplementedError


class _MeanAndSpread(Distribution):
    dist: str
    mean: Positive
    sd: Duration

    @model_validator(mode="after")
    def _check_spread(self) -> Self:
        if self.sd > 20 * self.mean:
            raise RefusalError("sd", "can be at most 20 times the mean")
        return self

    def average(self) -> float:
        return self.mean

    def _relative_variance(self) -> float:
        relative = (self.sd / self.mean) ** 2
        return relative if relative > 1e-14 else 0.0


class Lognormal(_MeanAndSpread):
    dist: Annotated[Literal["lognormal"], AnySpelling] = "lognormal"

    def curve(self) -> Curve | float:
        from scipy.special import ndtri

        if not (relative := self._relative_variance()):
            return self.mean
        sigma, scale = math.sqrt(math.log1p(relative)), self.mean / math.sqrt(1 + relative)
        mean = np.sqrt(np.exp(sigma * sigma)) * scale
        return Curve(lambda chances: np.exp(sigma * ndtri(chances)) * scale, mean)


class Gamma(_MeanAndSpread):
    dist: Annotated[Literal["gamma"], AnySpelling] = "gamma"

    def curve(self) -> Curve | float:
        from scipy.special import gammaincinv

        if not (relative := self._relative_variance()):
            return self.mean
        shape, scale = 1 / relative, self.mean * relative
        return Curve(lambda chances: gammaincinv(shape, chances) * scale, shape * scale)


class Exponential(Distribution):
    dist: Annotated[Literal["exponential"], AnySpelling] = "exponential"
    mean: Positive

    def curve(self) -> Curve | float:
        from scipy.special import log1p

        return Curve(lambda chances: -log1p(-chances) * self.mean, self.mean)

    def average(self) -> float:
        return self.mean


class _Bounded(Distribution):
    dist: str
    low: Duration
    high: Duration

    @model_validator(mode="after")
    def _check_bounds(self) -> Self:
        if self.high < self.low:
            raise RefusalError("high", f"must be at least low ({self.low:g})")
        return self


class Uniform(_Bounded):
    dist: Annotated[Literal["uniform"], AnySpelling] = "uniform"

    def curve(self) -> Curve | float:
        low, width = self.low, self.high - self.low
        curve = Curve(lambda chances: chances * width + low, 0.5 * width + low, width + low)
        return curve if width else low

    def average(self) -> float:
        return (self.low + self.high) / 2


class Triangular(_Bounded):
    dist: Annotated[Literal["triangular"], AnySpelling] = "triangular"
    mode: Duration

    @model_validator(mode="after")
    def _check_mode(self) -> Self:
        if not self.low <= self.mode <= self.high:
            raise RefusalError("mode", "must lie between low and high")
        return self

    def curve(self) -> Curve | float:
        low, width = self.low, self.high - self.low
        if not width:
            return low
        peak = (self.mode - low) / width

        def quantile(chances: Numbers) -> Numbers:
            rising, falling = np.sqrt(peak * chances), 1 - np.sqrt((1 - peak) * (1 - chances))
            return np.where(chances < peak, rising, falling) * width + low

        return Curve(quantile, (peak + 1) / 3 * width + low, width + low)

    def average(self) -> float:
        return (self.low + self.mode + self.high) / 3


class Empirical(Model):
    dist: Annotated[Literal["empirical"], AnySpelling] = "empirical"
    values: Annotated[tuple[Duration, ...], Field(min_length=1, max_length=MOST_MEASURED_VALUES)]

    def average(self) -> float:
        return math.fsum(self.values) / len(self.values)


class FromScipy(Distribution):
    """A continuous scipy.stats distribution by name, with its parameters beside it."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Number] = Field(init=False)

    dist: Annotated[str, AnySpelling]

    @model_validator(mode="after")
    def _check_with_scipy(self) -> Self:
        self.average()
        return self

    def curve(self) -> Curve:
        return scipy_curve(self.dist, tuple(self.__pydantic_extra__.items()))

    def average(self) -> float:
        return self.curve().mean


OWN_NAMES = {
    kind.model_fields["dist"].default: kind
    for kind in (Lognormal, Gamma, Exponential, Uniform, Triangular, Empirical)
}


def _form_of(value: Any) -> str:
    if not isinstance(value, dict | Model):
        return "constant"
    name = read_word(dict(value).get("dist"))
    return name if isinstance(name, str) and name in OWN_NAMES else "scipy"


if TYPE_CHECKING:
    Phase = float | Distribution | Empirical
else:
    Phase = one_of(_form_of, constant=Duration, scipy=FromScipy, **OWN_NAMES)


def average_of(phase: Phase) -> float:
    return phase if isinstance(phase, float) else phase.average()


# A distribution as a table of equally likely durations, so that a sample is one look-up.

SLICE_BITS = 10
SLICES = 1 << SLICE_BITS
LOOK_CLOSER = np.inf

_gauss_legendre = cache(np.polynomial.legendre.leggauss)


class Quantiles(NamedTuple):
    """Seconds for each of `SLICES` equal slices of probability.

    Where one number would not do a slice justice, it says `LOOK_CLOSER`. `fine` divides the
    slices from `fine_from` on into equal parts of their own.
    """

    coarse: Numbers
    fine: Numbers
    fine_from: int


def quantiles_of(phase: Phase) -> Quantiles:
    # Models that differ only in scipy's parameters hash alike, so the text joins the key.
    return _quantiles_of(phase, repr(phase))


@lru_cache(maxsize=1024)
def _quantiles_of(phase: Phase, _: str) -> Quantiles:
    if isinstance(phase, Empirical):
        return _slice_measured(np.sort(phase.values))
    source = phase.curve() if isinstance(phase, Distribution) else phase
    if not isinstance(source, Curve):
        return _slice_measured(np.array([source]))
    with warnings.catch_warnings(action="ignore"):
        return _slice_continuous(source)


def _slice_measured(values: Numbers) -> Quantiles:
    edges = np.arange(SLICES + 1) * len(values)
    first, last = values[edges[:-1] // SLICES], values[(edges[1:] - 1) // SLICES]
    return Quantiles(np.where(first == last, first, LOOK_CLOSER), values, 0)


def _slice_continuous(curve: Curve) -> Quantiles:
    """Each slice stands for its own mean, so the table's mean is the distribution's."""
    body = _slice_means(curve, 0, 1 / SLICES)
    tail = _slice_means(curve, 1 - 1 / SLICES, 1 / SLICES**2)
    # The very last part may reach to infinity, where quadrature fails; the known mean gives it.
    remainder = (curve.mean * SLICES - body.sum()) * SLICES - tail.sum()
    last = np.clip(remainder, tail[-1], curve.highest)
    return Quantiles(np.append(body, LOOK_CLOSER), np.append(tail, last), SLICES - 1)


def _slice_means(curve: Curve, start: float, width: float) -> Numbers:
    """The means of all but the last of `SLICES` slices."""
    nodes, weights = _gauss_legendre(3)
    chances = start + (np.arange(SLICES - 1)[:, None] + (nodes + 1) / 2) * width
    means: Numbers = (curve.quantile(chances) * weights).sum(axis=1) / 2
    # The first slice may start steeply, so it gets a finer rule.
    nodes, weights = _gauss_legendre(32)
    means[0] = (
        curve.quantile(start + ((nodes + 1) / 2) ** 2 * width) * weights * (nodes + 1)
    ).sum() / 2
    return means
