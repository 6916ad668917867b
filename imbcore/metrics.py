"""Every metric, at every threshold, from one sort of the scores."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from imbcore.display import Result
from imbcore.values import Array


@dataclass(frozen=True)
class Counts:
    """The four counts and the cost of the errors: numbers, or arrays with an entry a threshold or a fold."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any
    cost: Any

    @classmethod
    def stacked(cls, each: list["Counts"]) -> "Counts":
        return cls(*(np.array([getattr(counts, part.name) for counts in each]) for part in fields(cls)))

    def total(self) -> "Counts":
        return Counts(*(np.sum(part) for part in vars(self).values()))

    @property
    def rows(self) -> Any:
        return self.tp + self.fp + self.fn + self.tn

    @property
    def flagged(self) -> Any:
        return self.tp + self.fp

    def metric(self, name: str, beta: float = 2.0) -> Any:
        """NaN where the metric has no value."""
        floats = Counts(*(np.asarray(part, dtype=float) for part in vars(self).values()))
        with np.errstate(invalid="ignore", divide="ignore"):
            return AT_THRESHOLD[name](floats, beta)

    def score(self, name: str, beta: float = 2.0) -> Any:
        """For ranking and averaging: with no value, a metric scores 0, as in scikit-learn."""
        return np.nan_to_num(self.metric(name, beta))

    def summary(self, beta: float = 2.0) -> dict[str, float]:
        counts: dict[str, float] = {name: int(getattr(self, name)) for name in ("tp", "fp", "fn", "tn")}
        return counts | {name: float(self.metric(name, beta)) for name in REPORTED}


def _recall(c: Counts, _: float = 0) -> Any:
    return c.tp / (c.tp + c.fn)


def _specificity(c: Counts, _: float = 0) -> Any:
    return c.tn / (c.tn + c.fp)


def _f_beta(c: Counts, beta: float) -> Any:
    return (1 + beta**2) * c.tp / ((1 + beta**2) * c.tp + beta**2 * c.fn + c.fp)


def _mcc(c: Counts, _: float) -> Any:
    return (c.tp * c.tn - c.fp * c.fn) / np.sqrt(c.flagged * (c.tp + c.fn) * (c.tn + c.fp) * (c.tn + c.fn))


AT_THRESHOLD: Mapping[str, Callable[[Counts, float], Any]] = {
    "recall": _recall,
    "precision": lambda c, _: c.tp / c.flagged,
    "f1": lambda c, _: _f_beta(c, 1),
    "f_beta": _f_beta,
    "accuracy": lambda c, _: (c.tp + c.tn) / c.rows,
    "majority_accuracy": lambda c, _: np.maximum(c.tp + c.fn, c.tn + c.fp) / c.rows,
    "balanced_accuracy": lambda c, _: (_recall(c) + _specificity(c)) / 2,
    "specificity": _specificity,
    "false_positive_rate": lambda c, _: c.fp / (c.tn + c.fp),
    "g_mean": lambda c, _: np.sqrt(_recall(c) * _specificity(c)),
    "mcc": _mcc,
    "cost": lambda c, _: c.cost / c.rows,
    "flagged_share": lambda c, _: c.flagged / c.rows,
    "lift": lambda c, _: _recall(c) * c.rows / c.flagged,
}
OVER_ALL_THRESHOLDS = ("roc_auc", "average_precision", "brier")
MACRO = {"macro_f1": "f1", "macro_recall": "recall"}
REPORTED = tuple(name for name in AT_THRESHOLD if name not in ("cost", "flagged_share", "lift"))


@dataclass(frozen=True)
class Metric:
    label: str
    meaning: str
    sign: int = 1  # -1 where lower is better
    undefined: str = "nothing is flagged"
    is_name: bool = False  # keeps its capitals in a sentence

    @property
    def in_text(self) -> str:
        """The label as it stands in the middle of a sentence."""
        return self.label if self.is_name else self.label[0].lower() + self.label[1:]


METRICS: Mapping[str, Metric] = {
    "recall": Metric("Recall", "The share of positive rows that are flagged."),
    "precision": Metric("Precision", "The share of flagged rows that really are positive."),
    "f1": Metric("F1", "The harmonic mean of precision and recall: high only when both are.", is_name=True),
    "f_beta": Metric("F-beta", "Like F1, with recall counting beta times as much as precision.", is_name=True),
    "accuracy": Metric("Accuracy", "The share of all rows that are right. Always guessing the majority scores well."),
    "balanced_accuracy": Metric("Balanced accuracy", "The mean of recall and specificity. Guessing scores 0.5."),
    "specificity": Metric("Specificity", "The share of negative rows that are not flagged."),
    "false_positive_rate": Metric("False positive rate", "The share of negative rows that are flagged.", -1),
    "g_mean": Metric("G-mean", "The geometric mean of recall and specificity.", is_name=True),
    "mcc": Metric(
        "MCC",
        "The correlation of flags with truth. Guessing scores 0.",
        1,
        "all rows get the same answer",
        is_name=True,
    ),
    "roc_auc": Metric(
        "ROC AUC", "How often a positive row outscores a negative one. Guessing scores 0.5.", is_name=True
    ),
    "average_precision": Metric(
        "Average precision", "Precision averaged over all recalls. Guessing scores the prevalence."
    ),
    "brier": Metric(
        "Brier score", "The mean squared error of the scores as probabilities. Lower is better.", -1, is_name=True
    ),
    "macro_f1": Metric("Macro F1", "The mean of every class's own F1, with each row given to one class."),
    "macro_recall": Metric("Macro recall", "The mean of every class's own recall: balanced accuracy for many classes."),
    "cost": Metric("Cost per row", "What the misses and false alarms cost, spread over all rows.", -1),
}


def counts_by_class(y: Array, scores: Array) -> Counts:
    """An entry for each class against the rest, with every row given to its highest-scoring class."""
    called, size = scores.argmax(axis=1), scores.shape[1]
    tp, actual, flagged = (np.bincount(it, minlength=size) for it in (y[y == called], y, called))
    return Counts(tp, flagged - tp, actual - tp, len(y) - actual - flagged + tp, 0)


def macro_score(name: str, y: Array, scores: Array) -> float:
    """As in scikit-learn's `f1_score(average="macro")` and `balanced_accuracy_score`, absent classes do not count."""
    return float(np.nanmean(counts_by_class(y, scores).metric(MACRO[name])))


def side_weights(odds_factor: float) -> tuple[float, float]:
    """How many rows in use each positive and each negative row stands for. Neither is below 1, so no row is lost."""
    return max(odds_factor, 1), max(1 / odds_factor, 1)


def shift_odds(scores: Array, positive: int, factor: float) -> Array:
    """Class probabilities, with the odds of the positive class multiplied by `factor` (Bayes' rule)."""
    if factor == 1:
        return scores
    shifted = scores * np.where(np.arange(scores.shape[1]) == positive, factor, 1)
    return shifted / shifted.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False, repr=False)
class Curve(Result):
    """The confusion counts of one set of scores, at every threshold.

    Attributes
    ----------
    scores : ndarray
        The distinct scores, highest first.
    counts : Counts
        Entry i is the result of flagging the i highest `scores`. Entry 0 flags no one.
    direction : {0, 1, -1}
        0 for scores from 0 to 1. Otherwise they are in a column's own units, and with -1 its low values are flagged:
        then `scores` are negated, while thresholds stay in those units.
    odds_factor : float
        How much the odds of a positive are changed to match the prevalence in use. See `side_weights`.
    """

    scores: Array
    counts: Counts
    direction: int = 0
    odds_factor: float = 1.0

    def __repr__(self) -> str:
        return f"Curve(rows={self.rows}, positives={self.positives}, roc_auc={self.roc_auc:.3f})"

    @classmethod
    def of(
        cls, scores: Array, actual: Array, costs: Array | None = None, odds_factor: float = 1.0, direction: int = 0
    ) -> "Curve":
        """`costs` is what getting each row wrong would cost; one each by default."""
        order = np.argsort(-scores)
        scores, actual = scores[order], actual[order]
        ends = np.concatenate([[0], np.flatnonzero(np.diff(scores)) + 1, [len(scores)]])

        def running(values: Array) -> Array:
            return np.concatenate([[0], np.cumsum(values)])[ends]

        tp = running(actual)
        fp = ends - tp
        saved, spent = (tp, fp) if costs is None else (running(costs[order] * side) for side in (actual, ~actual))
        if odds_factor != 1:
            up, down = side_weights(odds_factor)
            tp, fp, saved, spent = (
                np.rint(up * tp).astype(int),
                np.rint(down * fp).astype(int),
                up * saved,
                down * spent,
            )
        counts = Counts(tp, fp, tp[-1] - tp, fp[-1] - fp, saved[-1] - saved + spent)
        return cls(scores[ends[:-1]], counts, direction, odds_factor)

    @property
    def sign(self) -> int:
        return self.direction or 1

    @property
    def positives(self) -> int:
        return int(self.counts.tp[-1])

    @property
    def rows(self) -> int:
        return int(self.counts.tp[-1] + self.counts.fp[-1])

    @property
    def prevalence(self) -> float:
        return self.positives / self.rows

    def entry(self, index: Any) -> Counts:
        return Counts(*(part[index] for part in vars(self.counts).values()))

    def at(self, threshold: Any) -> Counts:
        """A row is flagged when its score is at least the threshold."""
        return self.entry(len(self.scores) - np.searchsorted(self.scores[::-1], self.sign * threshold))

    def threshold_of(self, index: int) -> float:
        """A short decimal near the middle of the thresholds that give that entry."""
        if self.direction:  # The last value that is flagged, so that the rule reads "674 or less".
            return float(self.sign * (self.scores[index - 1] if index else np.floor(self.scores[0]) + 1))
        above = self.scores[index - 1] if index else 1.0 if self.scores[0] < 1 else 1.002
        below = self.scores[index] if index < len(self.scores) else 0.0
        middle = float(above + below) / 2
        near = (round(middle, digits) for digits in range(2, 17))
        return next((it for it in near if below < it and abs(it - middle) < (above - below) / 4), float(above))

    def matching_recall(self, tp: Array) -> Array:
        """The first entries that find at least that many positives."""
        return np.searchsorted(self.counts.tp, tp)

    @property
    def roc_auc(self) -> float:
        tp, fp = self.counts.tp, self.counts.fp
        return float(np.trapezoid(tp, fp) / (tp[-1] * fp[-1])) if tp[-1] and fp[-1] else np.nan

    @property
    def average_precision(self) -> float:
        tp, flagged = self.counts.tp, self.counts.flagged
        return float((np.diff(tp) * tp[1:] / flagged[1:]).sum() / tp[-1]) if tp[-1] else np.nan

    @property
    def brier(self) -> float:
        errors = np.diff(self.counts.tp) * (1 - self.scores) ** 2 + np.diff(self.counts.fp) * self.scores**2
        return np.nan if self.direction else float(errors.sum() / self.rows)

    @property
    def mean_score(self) -> float:
        return float((np.diff(self.counts.flagged) * self.scores).sum() / self.rows)

    def score(self, name: str, threshold: float, beta: float = 2.0) -> float:
        """Any metric, for ranking and averaging. Those over all thresholds ignore `threshold`."""
        return float(getattr(self, name) if name in OVER_ALL_THRESHOLDS else self.at(threshold).score(name, beta))

    def summary(self, threshold: float, beta: float = 2.0) -> dict[str, float]:
        return self.at(threshold).summary(beta) | {name: getattr(self, name) for name in OVER_ALL_THRESHOLDS}

    def reliability(self) -> tuple[Array, Array, Array]:
        """Mean score, share of positives and rows, in bands that are narrow where scores are low."""
        band = np.digitize(self.scores, [0.003, 0.01, 0.03, 0.06, 0.1, 0.2, 0.3, 0.45, 0.6, 0.75, 0.9])
        if self.direction:
            band = 10 * self.counts.tp[:-1] // (self.positives + 1)
        each = np.diff(self.counts.flagged)
        rows, hits, total = (np.bincount(band, part) for part in (each, np.diff(self.counts.tp), each * self.scores))
        enough = rows >= min(10, rows.max())
        return self.sign * total[enough] / rows[enough], hits[enough] / rows[enough], rows[enough]
