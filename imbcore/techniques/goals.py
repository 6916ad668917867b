"""What a threshold is for, and the threshold that serves it best."""

from dataclasses import dataclass

import numpy as np

from imbcore.data.splitters import Splitter
from imbcore.errors import ImbcoreError
from imbcore.metrics import MACRO, METRICS, OVER_ALL_THRESHOLDS, Curve
from imbcore.options import Option
from imbcore.techniques.weights import amounts
from imbcore.values import Array
from imbcore.wording import listed

BEST_OF = ("f1", "f_beta", "balanced_accuracy", "g_mean", "mcc")
COMPARABLE = (*BEST_OF, *OVER_ALL_THRESHOLDS, "cost", *MACRO)
AIMS = {
    "cost": "Lowest cost",
    "recall": "Recall of at least…",
    "precision": "Precision of at least…",
    "top_k": "Review at most k rows",
    "top_share": "Review at most a share",
    **{name: f"Best {METRICS[name].in_text}" for name in BEST_OF},
}
GOAL_OPTIONS = (
    Option("floor", "At least", 0.8, "The lowest value that you would accept.", 0.01, 1),
    Option("k", "Rows to review", 100, "How many of the scored rows can be reviewed.", 1, 2_000_000),
    Option("share", "Share to review", 0.05, "The share of all rows that can be reviewed.", 0.0001, 1),
    Option("beta", "Beta", 2.0, "How many times as much recall matters as precision.", 0.1, 20),
    Option("miss", "Cost of a miss", 10.0, "What one positive row that is not flagged costs.", 0, 1e12),
    Option("alarm", "Cost of a false alarm", 1.0, "What one negative row that is flagged costs.", 0, 1e12),
)


@dataclass(frozen=True)
class Goal:
    """What the threshold should achieve.

    Parameters
    ----------
    aim : str, default="f1"
        The best "f1", "f_beta", "balanced_accuracy", "g_mean" or "mcc"; the lowest "cost"; a "recall" or a
        "precision" of at least `floor`; or flagging at most "top_k" or "top_share" rows. For "roc_auc",
        "average_precision", "brier", "macro_f1" and "macro_recall", thresholds are chosen for F1.
    floor, k, share, beta : number
        The setting of the aim that needs it.
    miss, alarm : float, default=10 and 1
        The cost of a false negative and of a false positive.
    miss_column, alarm_column : str, optional
        A column that gives each row its own cost, in place of `miss` or `alarm`.
    """

    aim: str = "f1"
    floor: float = 0.8
    k: int = 100
    share: float = 0.05
    beta: float = 2.0
    miss: float = 10.0
    alarm: float = 1.0
    miss_column: str | None = None
    alarm_column: str | None = None

    def __post_init__(self) -> None:
        if self.aim not in (known := [*AIMS, *OVER_ALL_THRESHOLDS, *MACRO]):
            raise ImbcoreError(f'There is no goal or metric "{self.aim}". Use {listed(known, 20)}.')
        for option in GOAL_OPTIONS:
            object.__setattr__(self, option.id, option.check(getattr(self, option.id)))

    def for_metric(self, aim: str) -> "Goal":
        """That metric, with this goal's beta or costs if it needs them, and nothing else."""
        needs = {"f_beta": ("beta",), "cost": ("miss", "alarm", "miss_column", "alarm_column")}.get(aim, ())
        return Goal(aim, **{name: getattr(self, name) for name in needs})

    @property
    def metric(self) -> "Goal":
        """What recipes are compared on. A floor or a capacity is no single metric, so there it is F1."""
        return self.for_metric(self.aim if self.aim in COMPARABLE else "f1")

    @property
    def has_costs(self) -> bool:
        """Whether the user has given any, since the defaults are only an example."""
        return self.aim == "cost" or self.for_metric("cost") != Goal("cost")

    def row_costs(self, rows: Splitter) -> Array:
        """What getting each row wrong would cost."""
        miss = amounts(rows.frame, self.miss_column) if self.miss_column else self.miss
        alarm = amounts(rows.frame, self.alarm_column) if self.alarm_column else self.alarm
        return np.where(rows.y == rows.classes.positive, miss, alarm)

    def theoretical_threshold(self, rows: Splitter) -> float:
        """Where flagging starts to pay if scores are true probabilities, at the average costs."""
        costs, positive = self.row_costs(rows), rows.y == rows.classes.positive
        miss, alarm = costs[positive].mean(), costs[~positive].mean()
        return float(alarm / (alarm + miss)) if alarm + miss else 0.5

    def capacity(self, scored_rows: int) -> float:
        """The share of the rows that may be flagged."""
        return {"top_share": self.share, "top_k": self.k / scored_rows}.get(self.aim, 1.0)

    def threshold(self, curve: Curve, scored_rows: int | None = None) -> float:
        """The best threshold on this curve; of equals, the highest. `k` counts out of `scored_rows`."""
        counts = curve.counts
        if self.aim in ("recall", "precision"):
            floored = counts.score(self.aim)
            other = counts.score("precision" if self.aim == "recall" else "recall")
            merit = np.where(floored >= min(self.floor, floored.max()) - 1e-12, other, -1)
        elif self.aim in ("top_k", "top_share"):
            share = self.capacity(scored_rows or curve.rows)
            merit = np.where(counts.flagged <= share * curve.rows + 1e-6, counts.flagged, -1)
        else:
            name = self.aim if self.aim in AIMS else "f1"
            merit = METRICS[name].sign * counts.score(name, self.beta)
        return curve.threshold_of(int(merit.argmax()))
