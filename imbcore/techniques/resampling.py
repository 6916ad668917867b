"""Running a sampler on one set of training rows, and keeping track of where each row came from."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from imblearn.base import BaseSampler
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC
from imblearn.over_sampling.base import BaseOverSampler
from scipy import sparse

from imbcore.cache import Memo
from imbcore.data.target import Classes
from imbcore.errors import ImbcoreError, first_sentence
from imbcore.options import within
from imbcore.techniques.fast_samplers import accelerate
from imbcore.techniques.preprocessing import FeatureLayout, round_to_levels, stack
from imbcore.techniques.registry import with_class_codes
from imbcore.techniques.sampler_context import SamplerContext
from imbcore.techniques.samplers import SAMPLERS, Sampler, sampler_entry
from imbcore.values import Array, Frozen, Matrix, Snapshot, freeze
from imbcore.wording import listed

LIMITS = {"ratio": (0.001, 1.0), "grow": (1.0, 1000.0), "weights": (0.001, 100_000.0)}
TUNABLE = {"ratio": "ratio", "grow": "growth factor", "weights": "class weight"}
SMALLEST_TARGET = 4  # among many classes, no class is cut down to match one smaller than this
SMALLEST_CLEANED = 20  # among many classes, cleaning would wipe out one smaller than this


def check_amount(name: str, value: Any) -> float:
    low, high = LIMITS[name]
    if not within(value, low, high):
        also = 'None, "balanced" or ' if name == "weights" else ""
        raise ImbcoreError(f"The {TUNABLE[name]} must be {also}a number from {low:g} to {high:,g}, not {value!r}.")
    return float(value)


@dataclass(frozen=True)
class Sampling:
    """The settings that decide the training rows. `Sampling.of` checks them."""

    sampler: str | Snapshot = "none"
    ratio: float = 1.0
    grow: float | None = None
    options: Frozen[str, Any] = field(default_factory=Frozen)

    @classmethod
    def of(cls, sampler: Any, ratio: Any, grow: Any, options: Mapping[str, Any] | None) -> "Sampling":
        """Settings that have no effect are reset, so that samplings that do the same thing are equal."""
        sampler = "none" if sampler is None or sampler == "" else sampler
        if hasattr(sampler, "fit_resample") and not isinstance(sampler, type):
            sampler = freeze(sampler)
        if not isinstance(sampler, Snapshot) and sampler not in list(SAMPLERS):
            raise ImbcoreError(
                f'There is no sampler "{sampler}". Use an imbalanced-learn sampler, or {listed(SAMPLERS, 30)}.'
            )
        entry = sampler_entry(sampler)
        ratio = check_amount("ratio", 1.0 if ratio is None else ratio)
        grow = None if grow is None else check_amount("grow", grow)
        if entry.action == "own" and (grow or ratio != 1):
            raise ImbcoreError(f"{entry.label} has its own amount. Set its sampling_strategy, and not a ratio.")
        if grow and entry.takes_ratio and not entry.takes_factor:
            raise ImbcoreError(f"{entry.label} adds no rows, so it has no growth factor. Give it a ratio.")
        both = entry.first is not None and entry.action == "cuts"
        grow = (grow or (2.0 if both else None)) if entry.takes_factor else None
        return cls(
            sampler, ratio if entry.takes_ratio and (both or not grow) else 1.0, grow, entry.changed(options or {})
        )

    @property
    def entry(self) -> Sampler:
        return sampler_entry(self.sampler)

    @property
    def before(self) -> "Sampling | None":
        """The sampling that a two-step sampler starts from."""
        if (first := self.entry.first) is None:
            return None
        known = {option.id for option in SAMPLERS[first].options}
        options = Frozen({name: value for name, value in self.options.items() if name in known})
        return Sampling(first, 1.0 if self.grow else self.ratio, self.grow, options)


@dataclass(frozen=True)
class SamplerStep:
    """What one sampler did. `sampler` is unfitted, as a script would write it; None if there was nothing to do."""

    sampling: Sampling
    sampler: BaseSampler | None
    spared_lone_class: bool
    made_rows: bool = False
    unchanged: bool = False
    missed_amount: bool = False
    neighbours_cut_from: int = 0

    @property
    def skipped(self) -> bool:
        return self.sampler is None


@dataclass(frozen=True)
class Resampled:
    """The rows after resampling, as positions in the original rows followed by the synthetic (`made`) ones."""

    rows: Array
    y: Array
    made: Matrix = None
    steps: tuple[SamplerStep, ...] = ()

    @classmethod
    def unchanged(cls, y: Array) -> "Resampled":
        return cls(np.arange(len(y)), y)

    def matrix(self, X: Matrix) -> Matrix:
        whole = X if self.made is None else stack([X, self.made])
        return whole if np.array_equal(self.rows, np.arange(whole.shape[0])) else whole[self.rows]


def wanted_counts(entry: Sampler, sampling: Sampling, counts: dict[int, int]) -> Any:
    """imbalanced-learn's `sampling_strategy` for these class counts; empty where there is nothing to do."""
    most, fewest = max(counts.values()), min(counts.values())
    if entry.action == "grows":
        if sampling.grow is None:
            wanted = dict.fromkeys(counts, int(most * sampling.ratio))
        else:
            largest = max(counts, key=counts.__getitem__)
            cap = np.inf if len(counts) == 2 else most
            wanted = {c: int(min(cap, round(n * sampling.grow))) for c, n in counts.items() if c != largest}
        return {label: rows for label, rows in wanted.items() if rows > counts[label]}
    if entry.action == "cuts":
        if len(counts) > 2:
            fewest = min((rows for rows in counts.values() if rows >= SMALLEST_TARGET), default=fewest)
        wanted_rows = int(fewest / sampling.ratio)
        return {label: wanted_rows for label, rows in counts.items() if rows > wanted_rows}
    spared = [] if entry.action == "cleans all" else [min(counts, key=counts.__getitem__)]
    cleaned = [c for c, n in counts.items() if c not in spared and (len(counts) == 2 or n >= SMALLEST_CLEANED)]
    if len(cleaned) + len(spared) < len(counts):
        return cleaned
    return "not minority" if spared else "all"


def apply_step(
    sampling: Sampling, X: Matrix, start: Resampled, layout: FeatureLayout, classes: Classes, seed: int, memo: Memo
) -> Resampled:
    """Run the sampler's own step on `start`, which is the result of `sampling.before` or the unchanged rows."""
    entry = sampling.entry
    if entry.make is None:
        return start
    counts = {label: int(rows) for label, rows in enumerate(np.bincount(start.y)) if rows}
    strategy: Any = "own" if entry.action == "own" else wanted_counts(entry, sampling, counts)
    if lone := [label for label in strategy if counts[label] < 2] if entry.interpolates else []:
        if len(counts) == 2:
            raise ImbcoreError(
                f"{entry.label} interpolates between two rows of {classes.names[lone[0]]}, and a training fold has "
                f"only one. Use "
                "random oversampling, or more folds so that each trains on more rows."
            )
        strategy = {label: rows for label, rows in strategy.items() if label not in lone}
    if not strategy:
        return replace(start, steps=(*start.steps, SamplerStep(sampling, None, bool(lone))))

    context = SamplerContext(counts, strategy, layout, entry.settings(sampling.options), seed, bool(sampling.grow))
    sampler = entry.make(context)
    try:
        runner = with_class_codes(sampler, classes) if entry.action == "own" else accelerate(sampler, memo)
        with np.errstate(invalid="ignore"):  # A cluster of equal rows has no density; the error follows.
            result = _run(runner, X, start, layout)
    except (ValueError, RuntimeError, IndexError, TypeError) as error:
        said = first_sentence(error)
        raise ImbcoreError(f"{entry.label} cannot work on these rows ({said}). {entry.advice}") from error

    after = np.bincount(result.y, minlength=len(classes.labels))
    for label, rows in counts.items():
        if after[label] < min(2, rows):
            left = "only one row" if after[label] else "no rows"
            raise ImbcoreError(f"{entry.label} left {left} of {classes.names[label]} to train on. {entry.advice}")
    step = SamplerStep(
        sampling,
        sampler,
        bool(lone),
        made_rows=result.made is not start.made,
        unchanged=np.array_equal(np.sort(result.rows), np.sort(start.rows)) if len(result.y) == len(start.y) else False,
        missed_amount=isinstance(strategy, dict) and any(abs(after[c] - n) > 0.05 * n + 2 for c, n in strategy.items()),
        neighbours_cut_from=max(context.cut_from, default=0),
    )
    return replace(result, steps=(*start.steps, step))


def _run(sampler: BaseSampler, X: Matrix, start: Resampled, layout: FeatureLayout) -> Resampled:
    given, by_codes = start.matrix(X), isinstance(sampler, SMOTENC | SMOTEN)
    needed: Array | slice = slice(None)
    if (isinstance(sampler, SMOTENC) or type(sampler) is SMOTE) and isinstance(sampler.sampling_strategy, dict):
        # These look only at the classes that they grow, so one row of each other class saves copying the rest.
        needed = np.isin(start.y, list(sampler.sampling_strategy))
        needed[np.unique(start.y, return_index=True)[1]] = True
        given = given[needed]
    given = _as_codes(given, layout) if by_codes else given
    new, y = sampler.fit_resample(given, start.y[needed])
    if hasattr(sampler, "sample_indices_") and not getattr(sampler, "shrinkage", None):
        return Resampled(start.rows[sampler.sample_indices_], y, start.made)
    if isinstance(sampler, BaseOverSampler):  # Its rows follow those that it was given.
        made, y = new[given.shape[0] :], np.concatenate([start.y, y[given.shape[0] :]])
        rows = np.concatenate([start.rows, X.shape[0] + np.arange(made.shape[0])])
    else:
        found = _find_rows(given, start.y, new, y)
        made, rows = new[found < 0], np.where(found < 0, X.shape[0] + np.cumsum(found < 0) - 1, start.rows[found])
    if not made.shape[0]:
        return Resampled(rows, y, start.made)
    return Resampled(rows, y, _from_codes(made, layout) if by_codes else round_to_levels(made, X, layout))


def _find_rows(given: Matrix, given_y: Array, new: Matrix, new_y: Array) -> Array:
    """Where each new row is among the given ones, or -1, for a sampler that does not say."""
    both = stack([given, new])
    if sparse.issparse(both):
        both = both.sorted_indices() @ np.random.default_rng(0).random((both.shape[1], 2))
    rows = pd.DataFrame(both).assign(y=np.concatenate([given_y, new_y]))
    old, now = np.split(pd.util.hash_pandas_object(rows, index=False).to_numpy(), [len(given_y)])
    # Equal rows are matched one to one, in order, and any beyond those with the last.
    order, turn = np.argsort(old, kind="stable"), pd.Series(now).groupby(now).cumcount().to_numpy()
    first, end = (np.searchsorted(old[order], now, side) for side in ("left", "right"))
    return np.where(end > first, order[np.minimum(first + turn, end - 1)], -1)


def _as_codes(X: Array, layout: FeatureLayout) -> Array:
    """Each one-hot block as one column of codes, which is how SMOTENC and SMOTEN take categories."""
    plain = X[:, : layout.continuous + layout.flags]
    return np.column_stack([plain, *(X[:, block].argmax(axis=1) for block in layout.blocks)])


def _from_codes(coded: Array, layout: FeatureLayout) -> Array:
    plain = layout.continuous + layout.flags
    X = np.zeros((len(coded), layout.first_word))
    X[:, :plain] = coded[:, :plain]
    for codes, block in zip(coded[:, plain:].T.astype(int), layout.blocks, strict=True):
        X[np.arange(len(X)), block.start + codes] = 1
    return X
