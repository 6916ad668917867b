"""Is a difference between two recipes real?"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from imbcore.values import Array

ALPHA = 0.05


@dataclass(frozen=True)
class Estimate:
    """A mean with its standard error, under Student's t."""

    mean: float
    error: float
    freedom: int

    @classmethod
    def from_folds(cls, values: Array, test_to_train: float) -> "Estimate":
        """Nadeau and Bengio's correction: folds share training rows, so they vary less than fresh data would."""
        variance = values.var(ddof=1) * (1 / len(values) + test_to_train)
        return cls(float(values.mean()), float(np.sqrt(variance)), len(values) - 1)

    @classmethod
    def from_bootstrap(cls, observed: float, replicates: Array) -> "Estimate":
        return cls(observed, float(replicates.std(ddof=1)), len(replicates) - 1)

    @property
    def p_value(self) -> float:
        """Two-sided, against a mean of zero."""
        if abs(self.mean) < 1e-12:
            return 1.0
        return float(2 * stdtr(self.freedom, -abs(self.mean) / self.error)) if self.error else 0.0

    def margin(self, alpha: float = ALPHA) -> float:
        return float(stdtrit(self.freedom, 1 - alpha / 2) * self.error)


def holm(p_values: Sequence[float]) -> tuple[Array, Array]:
    """Holm's adjusted p-values, and the level at which each was judged.

    An interval at that level leaves out zero exactly when the adjusted p-value is below ALPHA.
    """
    order = np.argsort(p_values, kind="stable")
    remaining = np.arange(len(order), 0, -1)
    adjusted = np.minimum(1, np.maximum.accumulate(np.asarray(p_values)[order] * remaining))
    levels = ALPHA / np.maximum(remaining, np.count_nonzero(adjusted >= ALPHA))
    return adjusted[order.argsort()], levels[order.argsort()]
