"""How far a mean over some questions can be trusted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

_RESAMPLES = 2000
_FEWEST_CHANGES = 6  # Five questions all move the same way by chance once in sixteen times.


@dataclass(frozen=True)
class Estimate:
    """A mean and its 95% interval, by a seeded bootstrap over the questions."""

    mean: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        sample, random = np.array(values), np.random.default_rng(0)
        means = [random.choice(sample, len(sample)).mean() for _ in range(_RESAMPLES)]
        return cls(*(round(float(value), 2) for value in (sample.mean(), *np.percentile(means, (2.5, 97.5)))))

    def __str__(self) -> str:
        return f"{self.mean:.1f} ({self.low:.1f} to {self.high:.1f})"


@dataclass(frozen=True)
class Difference:
    """One result less another, question by question. That is far tighter than comparing their two intervals."""

    estimate: Estimate
    is_noise: bool

    @classmethod
    def of(cls, values: Sequence[float], others: Sequence[float]) -> Self:
        changes = [value - other for value, other in zip(values, others, strict=True)]
        estimate = Estimate.of(changes)
        return cls(estimate, estimate.low <= 0 <= estimate.high or sum(map(bool, changes)) < _FEWEST_CHANGES)

    def __str__(self) -> str:
        return f"{self.estimate.mean:+.1f} ({self.estimate.low:+.1f} to {self.estimate.high:+.1f})"
