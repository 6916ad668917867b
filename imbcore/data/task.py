"""A task: a table with its target, its positive class and the columns that a model may see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from imbcore.cache import new_token
from imbcore.data import labels
from imbcore.data.cells import tidy_frame
from imbcore.data.columns import KINDS, Kind, as_kind, guess_kind
from imbcore.data.copies import equal_rows, find_copies, in_conflict
from imbcore.data.findings import LEFT_OUT_BY_DEFAULT, Finding, class_findings, column_findings
from imbcore.data.table import Table
from imbcore.errors import ImbcoreError
from imbcore.values import Array, Frozen, Label, counted, listed

FILLS = ("median", "mean", "constant")
BARE_LABELS = {"yes", "no", "y", "n", "true", "false", "t", "f"}


@dataclass(frozen=True)
class Choices:
    """Everything that the user decides about a table. See `Task.from_table`."""

    target: str | None = None
    positive: Label | None = None
    kinds: Frozen[str, Kind] = field(default_factory=Frozen)
    one_vs_rest: bool = False
    copies_together: bool = True
    keep_conflicts: bool = True
    fill: Literal["median", "mean", "constant"] = "median"
    fill_value: float = 0.0
    stop_words: bool = False
    lemmatise: bool = False


@dataclass(frozen=True, eq=False)
class FinalSet:
    """Labelled rows that nothing reads until the user opens them."""

    frame: pd.DataFrame
    y: Array
    source: str

    @property
    def identity(self) -> tuple[str, int]:
        """Equal for the same rows, however they came to be set aside."""
        return self.source, hash(self.frame.index.to_numpy().tobytes())


@dataclass(frozen=True, eq=False, repr=False)
class Task:
    """`frame` holds the labelled rows, indexed by their position in the table; `y` their class codes."""

    table: Table
    choices: Choices
    frame: pd.DataFrame
    target: str
    classes: tuple[Label, ...]
    positive: Label
    y: Array
    kinds: Mapping[str, Kind]
    findings: tuple[Finding, ...]
    copies: Array | None
    final: FinalSet | None = None
    narrowed_by: tuple[tuple[str, tuple[object, ...]], ...] = ()  # calls that left rows out, for scripts
    token: str = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "token", new_token(self))

    def __repr__(self) -> str:
        return f"Task({self.table.name!r}, target={self.target!r}, class_counts={self.class_counts})"

    @classmethod
    def from_table(
        cls,
        table: Table | pd.DataFrame,
        target: str | None = None,
        positive: Label | None = None,
        drop: Iterable[str] = (),
        *,
        kinds: Mapping[str, Kind] = Frozen(),
        **choices: Any,
    ) -> "Task":
        """Make a task. `target=None` guesses; the positive class defaults to the rarest usable one.

        Identifiers, constants and leaks are left out; naming one in `kinds` brings it back. Other
        keywords are the fields of `Choices`.
        """
        if isinstance(table, pd.DataFrame):
            table = Table("table", tidy_frame(table))
        dropped: dict[str, Kind] = dict.fromkeys([drop] if isinstance(drop, str) else drop, "ignored")
        return make_task(table, Choices(target, positive, Frozen({**kinds, **dropped}), **choices))

    @property
    def kinds_in_use(self) -> dict[str, Kind]:
        return {name: kind for name, kind in self.kinds.items() if kind != "ignored"}

    @property
    def features(self) -> list[str]:
        return list(self.kinds_in_use)

    @property
    def counts(self) -> Array:
        return np.bincount(self.y, minlength=len(self.classes))

    @property
    def class_counts(self) -> dict[Label, int]:
        return dict(zip(self.classes, self.counts.tolist(), strict=True))

    @property
    def positive_code(self) -> int:
        return self.classes.index(self.positive)

    @property
    def prevalence(self) -> float:
        return float(self.counts[self.positive_code] / len(self.y))

    @property
    def class_names(self) -> list[str]:
        return [class_name(self.table, self.target, label) for label in self.classes]

    @property
    def positive_name(self) -> str:
        return self.class_names[self.positive_code]

    @property
    def negative_name(self) -> str:
        return self.class_names[1 - self.positive_code] if len(self.classes) == 2 else "other classes"

    def columns_of(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def left_out(self, code: str) -> list[str]:
        """The columns with that finding that the model does not see."""
        named = [name for finding in self.findings if finding.code == code for name in finding.columns]
        return [name for name in named if self.kinds[name] == "ignored"]

    def sample(self, rows: int, seed: int = 0) -> "Task":
        """About that many rows, with each class in its own proportion."""
        random = np.random.default_rng(seed)
        kept = np.maximum(np.round(self.counts * rows / len(self.y)), labels.USABLE_ROWS).astype(int)
        picks = [random.permutation(np.flatnonzero(self.y == code))[:size] for code, size in enumerate(kept)]
        at = np.sort(np.concatenate(picks))
        copies = None if self.copies is None else self.copies[at]
        calls = (*self.narrowed_by, ("Task.sample", (rows, seed)))
        return replace(self, frame=self.frame.iloc[at], y=self.y[at], copies=copies, narrowed_by=calls)


def class_name(table: Table, target: str, label: Label) -> str:
    """A label that means nothing alone, such as 1 or "yes", goes by its column: "Churn = Yes"."""
    speaks = isinstance(label, str) and label.casefold() not in BARE_LABELS and any(map(str.isalpha, label))
    return str(label) if speaks else table.meanings.get(name := f"{target} = {label}", name)


def make_task(table: Table, choices: Choices, rows: Array | None = None) -> Task:
    """The task that `choices` describe, on all of the table's rows or only on those at `rows`."""
    frame = table.frame if rows is None else table.frame.iloc[rows]
    if frame.empty or frame.shape[1] < 2:
        raise ImbcoreError(
            f"The table has {counted(len(frame), 'row')} and {counted(frame.shape[1], 'column')}. It needs "
            "rows of data, a target column and at least one other. Check the separator and the header row."
        )
    if choices.fill not in FILLS:
        raise ImbcoreError(f"Missing numbers can be filled with {listed(FILLS)}.")
    named = choices.target
    target = labels.guess_target(frame) if named is None else labels.find_column(frame, named)
    y, classes = labels.encode_target(frame[target])
    findings = []
    if unlabelled := int((y < 0).sum()):
        message = f'Left out: {counted(unlabelled, "row")} with no value in "{target}".'
        findings.append(Finding("unlabelled", (), message))
        frame, y = frame[y >= 0], y[y >= 0]
    code = _positive_code(y, classes, choices.positive)
    positive = classes[code]
    if choices.one_vs_rest and len(classes) > 2:
        y, classes, code = (y == code).astype(int), [f"not {positive}", positive], 1
    counts = np.bincount(y)

    chosen = {labels.find_column(frame, name): kind for name, kind in choices.kinds.items()}
    if unknown := set(chosen.values()) - set(KINDS):
        raise ImbcoreError(f"There is no column kind {listed(unknown)}. Choose from {listed(KINDS)}.")
    kinds = {name: guess_kind(frame[name]) for name in frame if name != target}
    kinds.update({name: kind for name, kind in chosen.items() if name != target and kind != "ignored"})
    columns = {name: as_kind(frame[name], kind) for name, kind in kinds.items()}
    columns[target] = pd.Series(pd.Index(classes).take(y), index=frame.index)
    frame = pd.DataFrame(columns, columns=frame.columns, copy=False)

    rare = int(counts.argmin()) if len(classes) == 2 and counts[code] > counts.min() else code
    findings += column_findings(frame, kinds, y, rare, class_name(table, target, classes[rare]))
    suspect = {name for found in findings if found.code in LEFT_OUT_BY_DEFAULT for name in found.columns}
    for name in kinds:
        kinds[name] = chosen.get(name, "ignored" if name in suspect else kinds[name])
    features = [name for name, kind in kinds.items() if kind != "ignored"]
    if not features:
        why = f" {listed(sorted(suspect))} would mislead (an identifier, a constant or a leak)." * bool(suspect)
        raise ImbcoreError(f"No column is left for the model to learn from.{why} It needs one that describes the rows.")

    if not choices.keep_conflicts and (clash := in_conflict(equal_rows(frame[features]), y)).any():
        if len(np.unique(y[~clash])) < len(classes):
            raise ImbcoreError("Leaving out equal rows with different labels would empty a class. Keep them in.")
        message = (
            f"Left out: {counted(clash.sum(), 'row')} equal to a row of another class. Scores will look better than "
            "in use."
        )
        findings.append(Finding("conflicts", (), message))
        frame, y, counts = frame[~clash], y[~clash], np.bincount(y[~clash])
    copies, about_copies = find_copies(frame[features], y)
    by_class = dict(zip(classes, counts.tolist(), strict=True))
    findings += about_copies + class_findings(by_class, positive, class_name(table, target, positive))
    copies = copies if choices.copies_together else None
    return Task(table, choices, frame, target, tuple(classes), positive, y, kinds, tuple(findings), copies)


def _positive_code(y: Array, classes: list[Label], positive: Label | None) -> int:
    if positive is None:
        return labels.rarest_usable(np.bincount(y))
    if (code := int(labels.match_labels([positive], classes)[0])) < 0:
        raise ImbcoreError(f'The target has no class "{positive}". Choose from {listed(classes, 12)}.')
    return code


def matching_rows(frame: pd.DataFrame, kinds: Mapping[str, Kind]) -> pd.DataFrame:
    """The columns in `kinds` from another table, converted as the task's own were."""
    frame = tidy_frame(frame)
    found = dict(zip(kinds, labels.match_labels(list(kinds), list(frame.columns)), strict=True))
    if missing := [name for name, at in found.items() if at < 0]:
        raise ImbcoreError(
            f"This table lacks {listed(missing)}, which the model needs. It has {listed(frame.columns)}. "
            "Add or rename the columns to match the first table."
        )
    columns = {name: as_kind(frame.iloc[:, at], kinds[name]) for name, at in found.items()}
    for name, at in found.items():
        if columns[name].isna().all() and frame.iloc[:, at].notna().any():
            raise ImbcoreError(f'"{name}" should hold {kinds[name]}s, as in the first table, but has none.')
    return pd.DataFrame(columns, copy=False)
