"""Running a sampler on one set of training rows, and keeping track of where each row came from."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from imblearn.base import BaseSampler
from imblearn.over_sampling import SMOTE, SMOTEN, SMOTENC

from imbcore.errors import ImbcoreError, first_sentence
from imbcore.memory import require_memory
from imbcore.techniques.encoding import Layout, snap, stack
from imbcore.techniques.entries import Setting
from imbcore.techniques.request import Request
from imbcore.techniques.samplers import SAMPLERS, Sampler
from imbcore.techniques.variants import hastened
from imbcore.values import Array, Frozen, Matrix

SMALLEST_TARGET = 4  # among many classes, no class is cut down to match one smaller than this
SMALLEST_CLEANED = 20  # among many classes, cleaning would wipe out one smaller than this


@dataclass(frozen=True)
class Sampling:
    """The part of a recipe that decides the training rows."""

    sampler: str = "none"
    ratio: float = 1.0
    grow: float | None = None
    options: Frozen[str, Setting] = field(default_factory=Frozen)

    @property
    def before(self) -> "Sampling | None":
        """The sampling that a two-step sampler starts from."""
        first = SAMPLERS[self.sampler].first
        if first is None:
            return None
        known = {option.id for option in SAMPLERS[first].options}
        options = Frozen({name: value for name, value in self.options.items() if name in known})
        return Sampling(first, 1.0 if self.grow else self.ratio, self.grow, options)


@dataclass(frozen=True)
class Step:
    """A sampler that was run: unfitted, as a script would write it."""

    sampler: BaseSampler
    made_rows: bool


@dataclass(frozen=True)
class Resampled:
    """The rows after resampling, as positions in the original rows followed by the `made` ones."""

    rows: Array
    y: Array
    made: Matrix = None
    steps: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def untouched(cls, y: Array) -> "Resampled":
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
    sampling: Sampling, X: Matrix, start: Resampled, layout: Layout, seed: int, names: list[str]
) -> Resampled:
    """Run the sampler's own step on `start`, which is the result of `sampling.before` or the untouched rows."""
    entry = SAMPLERS[sampling.sampler]
    if entry.make is None:
        return start
    counts = {label: int(rows) for label, rows in enumerate(np.bincount(start.y)) if rows}
    strategy, notes = wanted_counts(entry, sampling, counts), list(start.notes)
    if entry.interpolates and (lone := [label for label in strategy if counts[label] < 2]):
        if len(counts) == 2:
            raise ImbcoreError(
                f"{entry.label} blends two rows of {names[lone[0]]}, and a training fold has only one. Use "
                "random oversampling, or more folds so that each trains on more rows."
            )
        notes.append("A class with a single training row cannot be blended, so it was left as it is.")
        strategy = {label: rows for label, rows in strategy.items() if label not in lone}
    if not strategy:
        notes.append(f"{entry.label} had nothing to do: the classes already meet the amount asked for.")
        return replace(start, notes=tuple(notes))

    if entry.action == "grows":
        row_bytes = 24 * X.nnz / X.shape[0] if layout.words else 8 * X.shape[1]
        needed = row_bytes * (2 * len(start.y) + 4 * sum(strategy.values()))
        require_memory(needed, f"{entry.label} on this table", "Lower the amount or use a sample")
    request = Request(counts, strategy, layout, entry.settings(sampling.options), seed, bool(sampling.grow))
    step = entry.make(request)
    try:
        with np.errstate(invalid="ignore"):  # A cluster of equal rows has no density; the error follows.
            result = _run(hastened(step), X, start, layout)
    except (ValueError, RuntimeError, IndexError) as error:
        said = first_sentence(error)
        raise ImbcoreError(f"{entry.label} cannot work on these rows ({said}). {entry.mend}") from error

    after = np.bincount(result.y, minlength=len(names))
    for label, rows in counts.items():
        if after[label] < min(2, rows):
            left = "only one row" if after[label] else "no rows"
            raise ImbcoreError(f"{entry.label} left {left} of {names[label]} to train on. {entry.mend}")
    if len(result.y) == len(start.y):
        notes.append(f"{entry.label} found no rows to {'add' if entry.action == 'grows' else 'remove'}.")
    elif isinstance(strategy, dict) and any(abs(after[c] - n) > 0.05 * n + 2 for c, n in strategy.items()):
        notes.append(f"{entry.label} does not hit the amount asked for. The counts shown are those achieved.")
    steps = (*start.steps, Step(step, result.made is not start.made))
    return replace(result, steps=steps, notes=(*notes, *request.notes))


def _run(sampler: BaseSampler, X: Matrix, start: Resampled, layout: Layout) -> Resampled:
    given, by_codes = start.matrix(X), isinstance(sampler, SMOTENC | SMOTEN)
    if isinstance(sampler, SMOTENC) or type(sampler) is SMOTE:
        # These look only at the classes that they grow, so one row of each other class saves copying the rest.
        needed = np.isin(start.y, list(sampler.sampling_strategy))
        needed[np.unique(start.y, return_index=True)[1]] = True
        given = given[needed]
    else:
        needed = np.ones(len(start.y), dtype=bool)
    new, y = sampler.fit_resample(_as_codes(given, layout) if by_codes else given, start.y[needed])
    jittered = getattr(sampler, "shrinkage", None)
    if hasattr(sampler, "sample_indices_") and not jittered:
        return Resampled(start.rows[sampler.sample_indices_], y, start.made)
    # The rest make rows: after the originals, or in place of the classes that they cut.
    if len(y) >= given.shape[0]:
        is_made = np.arange(len(y)) >= given.shape[0]
        rows = np.concatenate([start.rows, X.shape[0] + np.arange(is_made.sum())])
        y = np.concatenate([start.y, y[is_made]])
    else:
        is_made, rows = np.isin(y, list(sampler.sampling_strategy_)), np.empty(len(y), dtype=int)
        rows[~is_made] = np.concatenate([start.rows[start.y == label] for label in np.unique(y[~is_made])])
        rows[is_made] = X.shape[0] + np.arange(is_made.sum())
    return Resampled(rows, y, _from_codes(new[is_made], layout) if by_codes else snap(new[is_made], X, layout))


def _as_codes(X: Array, layout: Layout) -> Array:
    """Each one-hot block as one column of codes, which is how SMOTENC and SMOTEN take categories."""
    plain = X[:, : layout.continuous + layout.flags]
    return np.column_stack([plain, *(X[:, block].argmax(axis=1) for block in layout.blocks)])


def _from_codes(coded: Array, layout: Layout) -> Array:
    plain = layout.continuous + layout.flags
    X = np.zeros((len(coded), layout.first_word))
    X[:, :plain] = coded[:, :plain]
    for codes, block in zip(coded[:, plain:].T.astype(int), layout.blocks, strict=True):
        X[np.arange(len(X)), block.start + codes] = 1
    return X
