"""RUSBoost that does not give up over one unlucky draw."""

from contextlib import suppress
from typing import Any, Self

from imblearn.ensemble import RUSBoostClassifier
from sklearn.utils import check_random_state

from imbcore.values import Array, Matrix

DRAWS = 20


class RUSBoost(RUSBoostClassifier):
    """The library raises if its first tree, grown on one small draw, errs on half of all the rows. This draws again."""

    random_state: Any

    def fit(self, X: Matrix, y: Array, sample_weight: Array | None = None) -> Self:
        seed, self.random_state = self.random_state, check_random_state(self.random_state)
        try:
            for _ in range(DRAWS - 1):
                with suppress(ValueError):
                    return super().fit(X, y, sample_weight)
            return super().fit(X, y, sample_weight)
        finally:
            self.random_state = seed
