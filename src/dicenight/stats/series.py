"""Numbers by replication, which carry their luck terms through any sum or difference."""

from collections.abc import Sequence
from dataclasses import dataclass
from types import EllipsisType
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Values = NDArray[np.float64]
Selector = int | slice | Sequence[int] | EllipsisType | None


@dataclass(frozen=True)
class Series:
    """`channels` is by [..., the values and then each luck term, replication].

    Indexing, `shape` and the other methods concern the leading axes alone.
    """

    channels: Values

    @classmethod
    def of(cls, values: ArrayLike, luck: Sequence[ArrayLike] = ()) -> Self:
        """The last axis of each array runs over the replications."""
        if not luck:
            return cls(np.ascontiguousarray(values, np.float64)[..., None, :])
        return cls(np.stack([values, *luck], axis=-2, dtype=np.float64))

    @classmethod
    def stack(cls, parts: Sequence[Self]) -> Self:
        return cls(np.stack([part.channels for part in parts]))

    @property
    def values(self) -> Values:
        """The values as they were played, with the luck left in."""
        return self.channels[..., 0, :]

    @property
    def has_luck(self) -> bool:
        return bool(self.channels.shape[-2] > 1)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.channels.shape[:-2])

    def __getitem__(self, selectors: Selector | tuple[Selector, ...]) -> "Series":
        leading = selectors if isinstance(selectors, tuple) else (selectors,)
        return Series(self.channels[(*leading, slice(None), slice(None))])

    def __add__(self, other: "Series") -> "Series":
        return Series(self.channels + other.channels)

    def __sub__(self, other: "Series") -> "Series":
        return Series(self.channels - other.channels)

    def __mul__(self, factor: float) -> "Series":
        return Series(self.channels * factor)

    def reshape(self, *shape: int) -> "Series":
        return Series(self.channels.reshape(*shape, *self.channels.shape[-2:]))

    def mean(self, *axes: int) -> "Series":
        return Series(self.channels.mean(axis=axes)) if axes else self

    def transpose(self, *axes: int) -> "Series":
        return Series(self.channels.transpose(*axes, -2, -1))
