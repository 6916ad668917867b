"""scikit-learn's gradient boosting, with the same trees sooner when rows have weights."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from imbcore.values import Array


class FastBoosting(HistGradientBoostingClassifier):
    """The library sorts a column again for each of its weighted bin edges, which takes longer than the trees do."""

    written_as = HistGradientBoostingClassifier

    def _bin_data(self, X: Array, sample_weight: Array | None, is_training_data: bool) -> Array:
        mapper = self._bin_mapper
        is_slow = is_training_data and sample_weight is not None and len(X) <= mapper.subsample
        if sample_weight is None or not is_slow or np.isnan(X).any() or not sample_weight.all():
            return super()._bin_data(X, sample_weight, is_training_data)
        mapper.fit(X)
        for column, values in enumerate(X.T):
            if not mapper.is_categorical_[column] and len(np.unique(values)) > self.max_bins:
                mapper.bin_thresholds_[column] = edges = _weighted_edges(values, sample_weight, self.max_bins)
                mapper.n_bins_non_missing_[column] = len(edges) + 1
        return mapper.transform(X)


def _weighted_edges(values: Array, weights: Array, bins: int) -> Array:
    order = np.argsort(values)
    order = order[np.argsort(values[order])]  # Twice, as in the library, so that tied rows' weights round alike.
    values, below = values[order], weights[order].cumsum()
    wanted = np.linspace(0, 100, bins + 1)[1:-1] / 100 * below[-1]
    at = np.searchsorted(below, wanted)
    between = (values[at] + values[np.minimum(at + 1, len(values) - 1)]) / 2
    return np.unique(np.where(below[at] - wanted > np.finfo(float).eps, values[at], between))
