"""How much a column, or a set of columns, says about the class. The checks share these measures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.naive_bayes import MultinomialNB

from imbcore.metrics import Curve
from imbcore.values import Array

SAMPLE = 1000  # rows of each side


def as_numbers(values: pd.Series) -> Array:
    """Numbers and dates as floats, with NaN for gaps; anything else as arbitrary codes."""
    if values.dtype.kind == "M":
        return (values - values.min()).dt.total_seconds().to_numpy()
    if values.dtype.kind in "biuf":
        return values.to_numpy(dtype=float, na_value=np.nan)
    return pd.factorize(values)[0].astype(float)


@dataclass(frozen=True)
class Signal:
    """Measures on a sample of each side: the rare class, and the rest."""

    is_rare: Array

    @cached_property
    def rows(self) -> Array:
        sides = (np.flatnonzero(side) for side in (self.is_rare, ~self.is_rare))
        return np.concatenate([side[:: max(1, len(side) // SAMPLE)] for side in sides])

    @cached_property
    def actual(self) -> Array:
        return self.is_rare[self.rows]

    def auc(self, values: pd.Series, is_text: bool = False) -> float:
        """The ROC AUC of one column alone: by its order, or by what other rows teach of its levels or words."""
        if values.dtype.kind in "biufM":
            numbers = as_numbers(values.iloc[self.rows])
            present = ~np.isnan(numbers)
            if min(self.actual[present].sum(), (~self.actual[present]).sum()) < 5:
                return 0.5
            return 0.5 + abs(Curve.of(numbers[present], self.actual[present]).roc_auc - 0.5)
        texts = values.iloc[self.rows].astype("str").fillna("")
        analyzer = "word" if is_text else lambda level: [level]
        X = HashingVectorizer(analyzer=analyzer, n_features=2**14, alternate_sign=False, norm=None).transform(texts)
        scores, fold = np.zeros(len(texts)), np.arange(len(texts)) % 4
        for held in (fold == at for at in range(4)):
            if len(set(self.actual[~held])) == 2 and held.any():
                model = MultinomialNB(alpha=0.1, fit_prior=False).fit(X[~held], self.actual[~held])
                scores[held] = np.diff(model.predict_joint_log_proba(X[held]))[:, 0]
        return Curve.of(scores, self.actual).roc_auc

    def informs(self, values: pd.Series, is_text: bool = False) -> bool:
        """Whether the column says more about the class than chance would, at either end or in its middle."""
        chance = np.sqrt((1 / self.actual.sum() + 1 / (~self.actual).sum()) / 12)
        found = self.auc(values, is_text)
        if values.dtype.kind in "iuf":
            found = max(found, self.auc((values - values.iloc[self.rows].median()).abs()))
        return bool(found - 0.5 > 3 * chance)

    def joint_auc(self, frame: pd.DataFrame) -> float:
        """The out-of-bag ROC AUC of a small forest on those columns."""
        X = np.column_stack([as_numbers(values) for _, values in frame.iloc[self.rows].items()]).clip(-1e30, 1e30)
        forest = ExtraTreesClassifier(40, min_samples_leaf=2, bootstrap=True, oob_score=True, random_state=0)
        return Curve.of(forest.fit(X, self.actual).oob_decision_function_[:, 1], self.actual).roc_auc
