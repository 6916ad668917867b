"""The one estimator: schema, preprocessing, sampler, weights, model, calibration and threshold, in that order."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import expit, logit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted

from imbcore.data.checks.copies import find_copies
from imbcore.data.schema import Schema
from imbcore.data.splitters import Splitter
from imbcore.data.table import Table
from imbcore.data.target import Classes
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.metrics import MACRO, METRICS, Curve, macro_score, shift_odds
from imbcore.runtime import checkpoint
from imbcore.techniques.calibration import LearnedCalibration, PriorCorrection
from imbcore.techniques.goals import Goal
from imbcore.techniques.new_rows import ColumnProfile, check_rows, typical_value
from imbcore.techniques.preprocessing import Coded, Coder, Preprocessing, dense
from imbcore.techniques.registry import with_class_codes
from imbcore.techniques.resampling import Sampling
from imbcore.techniques.training_set import TrainingSet
from imbcore.techniques.weights import Weights, amounts, class_weights, row_weights
from imbcore.values import Array, Matrix, Rows

MOST_DENSE_WORDS = 500


@dataclass(frozen=True)
class Balance:
    """For each class: its training rows before and after resampling, and their total weight."""

    before: Array
    after: Array
    weighted: Array


@dataclass(frozen=True)
class Tuning:
    """Choose `setting` among `values` by inner folds: the best for `goal` at threshold 0.5."""

    setting: str
    values: tuple[float, ...]
    goal: Goal


@dataclass(eq=False, repr=False)
class ImbalancedClassifier(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier on a table's raw columns. `make_pipeline` builds one from a task and a recipe.

    Parameters
    ----------
    schema : Schema
        How each column is read. Nothing about it is guessed again from the rows that are passed.
    classes : Classes
        The target's labels, and which is the positive one.
    model : classifier
    sampler, ratio, grow, sampler_options, weights, weight_column, calibration
        As in `Recipe`.
    tuning : Tuning, optional
    threshold : float, default=0.5
        `predict` gives the positive class where its score is at least this. It has no part in `fit`.
    preprocessing : Preprocessing
    validation : Validation
        The seed, and the groups or times that inner folds follow when tuning, calibrating or stopping early.
    copies_together : bool, default=True
        Whether those inner folds keep copies of a row together.
    odds_factor : float, default=1.0
        Multiplies the odds of the positive class, for another prevalence in use.
    check_rows : bool, default=False
        Whether scoring first compares the rows with the training rows, as `drift` does. `deploy` turns it on.

    Attributes
    ----------
    classes_ : ndarray
        The labels, in the order of `predict_proba`'s columns.
    model_ : classifier
        The fitted model. It sees preprocessed rows, and each class as its position in ``classes.labels``.
    balance_ : Balance
        The class counts before and after resampling.
    best_value_ : float or None
        What `tuning` chose.
    """

    schema: Schema
    classes: Classes
    model: Any
    sampler: Any = "none"
    ratio: float = 1.0
    grow: float | None = None
    sampler_options: Mapping[str, Any] | None = None
    weights: Weights = None
    weight_column: str | None = None
    calibration: str = "none"
    tuning: Tuning | None = None
    threshold: float = 0.5
    preprocessing: Preprocessing = Preprocessing()
    validation: Validation = Validation()
    copies_together: bool = True
    odds_factor: float = 1.0
    check_rows: bool = False

    def fit(self, X: pd.DataFrame, y: Any) -> Self:
        """Fit every step on the raw columns `X` and the labels `y`. Rows with no label are left out."""
        labels = pd.Series(np.asarray(y).ravel())
        frame, codes = self.schema.read(self._as_frame(X), ignored=True), self.classes.encode_any(labels)
        if len(codes) != len(frame):
            raise ImbcoreError(f"There are {len(frame):,} rows and {len(codes):,} labels. Give one label a row.")
        frame, labels, codes = frame[codes >= 0], labels[codes >= 0], codes[codes >= 0]
        splits_again = self.tuning or self.calibration != "none" or stops_early(self.model)
        copies = find_copies(frame[self.schema.names], codes)[0] if splits_again and self.copies_together else None
        rows = Splitter(frame, codes, self.classes, copies)
        if not rows.has_both_sides(np.arange(len(codes))):
            raise ImbcoreError(f"Fitting needs rows of both {self.classes.positive_name} and another class.")
        training = TrainingSet(rows, *Coder.of(self.schema, frame, self.preprocessing), rows.whole(self.validation))
        self.adopt(*fit_each(self, [training])).remember_rows(frame)
        # Predictions come back in the caller's own labels, sorted as scikit-learn expects.
        own = {
            code: it.iloc[0] if it.nunique() == 1 else self.classes.labels[code] for code, it in labels.groupby(codes)
        }
        self.codes_ = np.array(sorted(own, key=lambda code: (isinstance(own[code], str), own[code])))
        self.classes_ = pd.Series([own[code] for code in self.codes_]).to_numpy()
        return self

    def predict_proba(self, X: pd.DataFrame | Table | str | Path) -> Array:
        """A row for each of `X`'s, and a column for each of `classes_`. `X` may also be a file."""
        check_is_fitted(self, "model_")
        if not len(frame := self._as_frame(X)):
            raise ImbcoreError("There are no rows to score. Use a table with the same columns and some rows.")
        frame = self.schema.read(frame)
        for drift in check_rows(self.profiles_, frame) if self.check_rows else []:
            warnings.warn(drift, stacklevel=2)
        return self.score_coded(self.encoder_.coder.code(frame))[:, self.codes_]

    def drift(self, X: pd.DataFrame | Table | str | Path) -> list[str]:
        """A sentence for each column that differs from training. One that is empty, unrecognised or far off raises."""
        return check_rows(self.profiles_, self.schema.read(self._as_frame(X)))

    def reasons(self, X: pd.DataFrame | Table | str | Path, most: int = 3) -> pd.Series:
        """For each row, the values that raised its score most above what a typical value would give, as text."""
        frame, coder = self.schema.read(cells := self._as_frame(X)), self.encoder_.coder
        coded, typical = coder.code(frame), coder.code(self.typical_).take(np.zeros(len(frame), dtype=int))
        changed = (coded if it is None else coder.swap_column(coded, it, typical) for it in [None, *frame])
        odds = logit(
            np.column_stack([self.score_coded(it)[:, self.classes.positive] for it in changed]).clip(1e-9, 1 - 1e-9)
        )
        rises, texts = odds[:, :1] - odds[:, 1:], frame.astype("str").fillna("(missing)").to_numpy()
        named = (
            [f"{frame.columns[at]} = {text[at][:40]}" for at in np.argsort(-rise)[:most] if rise[at] > 0.05]
            for rise, text in zip(rises, texts, strict=True)
        )
        return pd.Series(list(map("; ".join, named)), cells.index, "str")

    def remember_rows(self, frame: pd.DataFrame) -> Self:
        """Keep a summary of the training rows, for `drift` and `reasons`."""
        features = [column for column in self.schema.columns if column.kind != "ignored"]
        self.profiles_ = tuple(ColumnProfile.of(column, frame[column.name]) for column in features)
        some = frame.iloc[:: 1 + len(frame) // 2000]
        self.typical_ = pd.DataFrame({it.name: typical_value(it, some[it.name]) for it in features})
        return self

    def predict(self, X: pd.DataFrame | Table | str | Path) -> Array:
        """The positive class where its score reaches `threshold`, or else the likeliest of the others."""
        return self._decide(self.predict_proba(X))[1]

    def score_table(self, X: pd.DataFrame | Table | str | Path) -> pd.DataFrame:
        """The columns "score" (of the positive class) and "prediction", with `X`'s index."""
        score, prediction = self._decide(self.predict_proba(frame := self._as_frame(X)))
        return pd.DataFrame({"score": score, "prediction": prediction}, frame.index)

    def _decide(self, scores: Array) -> tuple[Array, Array]:
        is_positive = self.codes_ == self.classes.positive
        score = scores[:, is_positive][:, 0]
        ranked = np.where(is_positive, np.where(score >= self.threshold, 2, -1)[:, None], scores)
        return score, self.classes_[ranked.argmax(axis=1)]

    def _as_frame(self, X: Any) -> pd.DataFrame:
        if isinstance(X, Table):  # Its own reading guessed the types anew.
            return self.schema.read_file(X.source) if X.source else X.frame
        if isinstance(X, str | Path | bytes):
            return self.schema.read_file(X)
        frame, names = pd.DataFrame(X), self.schema.names
        return frame.set_axis(names, axis=1) if isinstance(X, np.ndarray) and X.shape[1:] == (len(names),) else frame

    @property
    def sampling(self) -> Sampling:
        return Sampling.of(self.sampler, self.ratio, self.grow, self.sampler_options)

    def adopt(self, fitted: "ImbalancedClassifier") -> Self:
        """Take over what another has learned."""
        self.__dict__.update({name: value for name, value in vars(fitted).items() if name.endswith("_")})
        return self

    def tuned(self, training: TrainingSet) -> Self:
        """An unfitted copy with the tuned setting fixed at its best value within the training rows."""
        fixed = copy(self)
        fixed.tuning, fixed.best_value_ = None, None
        if self.tuning is None:
            return fixed
        inner, goal, merits, errors = training.inner_folds(), self.tuning.goal, {}, []
        rows = np.concatenate([part.split.test for part in inner])
        actual, costs = training.rows.y[rows] == self.classes.positive, goal.row_costs(training.rows)[rows]
        fixed.grow = None if self.tuning.setting == "ratio" else self.grow
        for value in self.tuning.values:
            setattr(fixed, self.tuning.setting, value)
            try:
                scores = out_of_fold(fixed, inner)
                if goal.aim in MACRO:
                    merits[value] = macro_score(goal.aim, training.rows.y[rows], scores)
                else:
                    curve = Curve.of(scores[:, self.classes.positive], actual, costs, self.odds_factor)
                    merits[value] = METRICS[goal.aim].sign * curve.score(goal.aim, 0.5, goal.beta)
            except (ImbcoreError, ValueError) as error:
                errors.append(error)
        if not merits:
            raise errors[0]
        fixed.best_value_ = max(merits, key=merits.__getitem__)
        setattr(fixed, self.tuning.setting, fixed.best_value_)
        return fixed

    def prepare(self, training: TrainingSet) -> Rows:
        """Fit the preprocessing, resample and weight. Gives the rows that `model_` is to be trained on."""
        self.encoder_, X = training.encode()
        resampled, layout = training.resample(self.sampling, (self.encoder_, X)), self.encoder_.layout
        self.model_, self.steps_ = with_class_codes(self.model, self.classes), resampled.steps
        self.classes_, self.codes_ = self.classes.as_array(), np.arange(len(self.classes.labels))
        self.calibrator_: Callable[[Array], Array] | None = None

        before, after = (np.bincount(y, minlength=len(self.codes_)) for y in (training.y, resampled.y))
        weights = class_weights(self.weights, self.classes, after)[resampled.y]
        if self.weight_column is not None:
            own = amounts(training.rows.frame, self.weight_column)[training.split.train]
            weights *= row_weights(own, training.y, resampled)
        self.balance_ = Balance(before, after, np.bincount(resampled.y, weights, len(after)))

        self.dense_columns_ = None
        if layout.words and not get_tags(self.model_).input_tags.sparse:
            commonest = np.argsort(-X[:, layout.first_word :].getnnz(axis=0), kind="stable")[:MOST_DENSE_WORDS]
            self.dense_columns_ = np.concatenate([np.arange(layout.first_word), layout.first_word + np.sort(commonest)])
        return Rows(self._for_model(resampled.matrix(X)), resampled.y, None if (weights == 1).all() else weights)

    def validation_rows(self, training: TrainingSet) -> Rows:
        """The held-out rows: never resampled, but weighted so that training and validation loss mean the same."""
        coded, y = training.held_out()
        weights = (self.balance_.weighted / np.maximum(self.balance_.before, 1))[y]
        return Rows(self._for_model(self.encoder_.transform(coded)), y, weights)

    def calibrate(self, training: TrainingSet) -> Self:
        """The calibrator wraps sampler and model together, so it learns from rows at their real shares."""
        if self.calibration == "prior" and self._follows_class_shares():
            self.calibrator_ = PriorCorrection(self.balance_.before, self.balance_.weighted)
        elif self.calibration != "none":
            inner, raw = training.inner_folds(), copy(self)
            raw.calibration, raw.odds_factor = "none", 1.0
            y = training.rows.y[np.concatenate([part.split.test for part in inner])]
            self.calibrator_ = LearnedCalibration(
                self.calibration.replace("prior", "sigmoid"), out_of_fold(raw, inner), y
            )
        return self

    def _follows_class_shares(self) -> bool:
        """Whether the scores move by the whole change in class shares, as prior correction's formula assumes.

        They do for a logistic regression with many rows for each column, if each class keeps its shape.
        """
        layout, model, sampling = self.encoder_.layout, self.model_, self.sampling
        has_rows = self.balance_.before.min() >= 5 * (layout.first_word + layout.words)
        keeps_shape = sampling.sampler in ("none", "random_over", "random_under", "random_both", "smote")
        is_plain = type(model) is LogisticRegression and model.class_weight is None and self.weight_column is None
        return bool(is_plain and has_rows and keeps_shape and not sampling.options.get("jitter"))

    def _for_model(self, X: Matrix) -> Matrix:
        return X if self.dense_columns_ is None else dense(X[:, self.dense_columns_])

    def score_coded(self, coded: Coded) -> Array:
        """A column for each class code. A class that the model never saw scores 0."""
        X = self._for_model(self.encoder_.transform(coded))
        scores = np.zeros((X.shape[0], len(self.classes.labels)))
        with np.errstate(all="ignore"):
            if hasattr(self.model_, "predict_proba"):
                known = self.model_.predict_proba(X)
            elif (margins := self.model_.decision_function(X)).ndim == 1:
                known = expit(np.column_stack([-margins, margins]))
            else:
                known = softmax(margins, axis=1)
        scores[:, self.model_.classes_] = known
        if not np.isfinite(scores).all():
            raise ValueError("its scores are not numbers")
        scores = np.clip(self.calibrator_(scores) if self.calibrator_ else scores, 0, 1)
        return shift_odds(scores, self.classes.positive, self.odds_factor)


def trains_together(model: Any) -> bool:
    return hasattr(model, "train_together")


def stops_early(model: Any) -> bool:
    """Whether the model wants validation rows, which must be split off before resampling."""
    return trains_together(model) and model.early_stopping


def start_training(fits: Sequence[ImbalancedClassifier], sets: Sequence[TrainingSet], validate: bool) -> Iterator[int]:
    """Prepare models that train together, and give the generator of their epochs."""
    pairs = list(zip(fits, [part.hold_out() for part in sets] if validate else sets, strict=True))
    training = [fitted.prepare(part) for fitted, part in pairs]
    validation = [fitted.validation_rows(part) for fitted, part in pairs] if validate else None
    return fits[0].model.train_together([fitted.model_ for fitted in fits], training, validation)


def fit_each(pipeline: ImbalancedClassifier, sets: Sequence[TrainingSet]) -> list[ImbalancedClassifier]:
    """A fitted copy of the pipeline for each training set. Cross-validation and `fit` both come through here."""
    fits = [pipeline.tuned(training) for training in sets]
    if trains_together(pipeline.model):
        for epoch in start_training(fits, sets, stops_early(pipeline.model)):
            checkpoint(epoch / pipeline.model.epochs)
    else:
        for fitted, training in zip(fits, sets, strict=True):
            rows = fitted.prepare(training)
            with np.errstate(all="ignore"):
                fitted.model_.fit(rows.X, rows.y, **({} if rows.weights is None else {"sample_weight": rows.weights}))
    return [fitted.calibrate(training) for fitted, training in zip(fits, sets, strict=True)]


def out_of_fold(pipeline: ImbalancedClassifier, sets: Sequence[TrainingSet]) -> Array:
    """The scores of each set's held-out rows, one set after another."""
    fits = fit_each(pipeline, sets)
    return np.vstack([fitted.score_coded(part.held_out()[0]) for fitted, part in zip(fits, sets, strict=True)])
