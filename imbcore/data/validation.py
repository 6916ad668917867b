"""The plan for which rows train and which are scored."""

from dataclasses import dataclass, field, replace
from typing import Literal

from imbcore.errors import ImbcoreError
from imbcore.options import Option
from imbcore.values import Array

SCHEMES = {"folds": "Stratified folds", "split": "One split", "group": "By group", "time": "By time"}
PLAN_OPTIONS = (
    Option("kind", "Validation", "folds", "How rows are held out for scoring.", choices=tuple(SCHEMES)),
    Option("folds", "Folds", 5, "Each fold is scored by a model that was trained without it.", 2, 20),
    Option("repeats", "Repeats", 1, "Fresh shuffles of the folds. Compare averages over them.", 1, 20),
    Option("seed", "Seed", 0, "The same seed gives the same folds, samples and models.", 0, 2**32 - 100),
    Option("test_share", "Share held out", 0.3, "The share of the rows that is scored.", 0.05, 0.9),
    Option("train_share", "Share trained on", 1.0, "Below 1, only a sample of the training rows is used.", 0.01, 1),
)


@dataclass(frozen=True)
class GivenSplits:
    """What a scikit-learn splitter yielded for one task: pairs of training and test positions."""

    name: str
    digest: str = field(repr=False)
    pairs: tuple[tuple[Array, Array], ...] = field(compare=False, repr=False)


@dataclass(frozen=True)
class Validation:
    """How rows are held out for scoring. Copies of a row always stay on its side of a split.

    Parameters
    ----------
    folds : int, default=5
    repeats : int, default=1
        Fresh shuffles of the folds.
    seed : int, default=0
        For the folds, the samplers and the models.
    kind : {"folds", "split", "group", "time"}, default="folds"
        Stratified folds; one stratified split; folds that keep each group together; or periods that are each
        scored from their past.
    column : str, optional
        The groups or the times.
    test_share : float, default=0.3
        What one split holds out.
    train_share : float, default=1.0
        Below 1, the only a sample of the training rows is used.
    """

    folds: int = 5
    repeats: int = 1
    seed: int = 0
    kind: Literal["folds", "split", "group", "time"] = "folds"
    column: str | None = None
    test_share: float = 0.3
    train_share: float = 1.0
    given: GivenSplits | None = field(default=None, repr=False)  # if set, `kind` is for the inner folds only

    def __post_init__(self) -> None:
        for option in PLAN_OPTIONS:
            object.__setattr__(self, option.id, option.check(getattr(self, option.id)))
        if self.kind in ("split", "time"):
            object.__setattr__(self, "repeats", 1)
        if self.kind in ("folds", "split"):
            object.__setattr__(self, "column", None)
        elif self.column is None and self.given is None:
            raise ImbcoreError(f"Validation by {self.kind} needs a column. Choose one.")

    @property
    def once(self) -> "Validation":
        """The first repeat alone, which is all that the pooled views use."""
        return self if self.repeats == 1 else replace(self, repeats=1)

    @property
    def description(self) -> str:
        if self.given:
            return self.given.name
        repeats = f" × {self.repeats} repeats" * (self.repeats > 1)
        return {
            "folds": f"{self.folds} stratified folds{repeats}",
            "split": f"one stratified split with {self.test_share:.0%} held out",
            "group": f'{self.folds} folds{repeats} that keep each "{self.column}" together',
            "time": f'{self.folds} periods of "{self.column}", each scored from its past',
        }[self.kind]
