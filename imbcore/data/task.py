"""A task: a table with its target, its positive class and the columns that a model may see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from imbcore.cache import new_token, results
from imbcore.data.checks.copies import equal_rows, find_copies, in_conflict
from imbcore.data.checks.findings import LEFT_OUT_BY_DEFAULT, Finding, class_findings, column_findings
from imbcore.data.labels import find_column, match_labels
from imbcore.data.reading.files import table_of_frame
from imbcore.data.schema import Schema, convert, guess_kind
from imbcore.data.splitters import Splitter
from imbcore.data.table import KINDS, ColumnFormat, Kind, Table
from imbcore.data.target import (
    USABLE_ROWS,
    Classes,
    class_name,
    encode_target,
    guess_target,
    in_own_type,
    rarest_usable,
)
from imbcore.data.validation import Validation
from imbcore.display import Result
from imbcore.errors import ImbcoreError
from imbcore.values import Array, Frozen, Label, read_only
from imbcore.wording import counted, listed

FILLS = ("median", "mean", "constant")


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
class Task(Result):
    """A table with its target, its positive class and its features. Make one with `Task.from_table`.

    Attributes
    ----------
    frame : DataFrame
        The labelled rows, typed, and indexed by their position in the table.
    y : ndarray
        Each row's class, as its position in `classes`.
    kinds : mapping
        The kind of every column but the target. A column of kind "ignored" is not a feature.
    findings : tuple of Finding
        What in the table could mislead, and what was done about it.
    validation : Validation
        The plan that is used where none is given.
    """

    table: Table
    choices: Choices
    frame: pd.DataFrame
    target: str
    labels: Classes
    y: Array
    kinds: Mapping[str, Kind]
    formats: Mapping[str, ColumnFormat]  # of the columns whose kind made them be read again
    findings: tuple[Finding, ...]
    copies: Array | None
    validation: Validation = Validation()
    final: FinalSet | None = None
    narrowed_by: tuple[tuple[str, tuple[object, ...]], ...] = ()  # calls that left rows out, for scripts

    def __post_init__(self) -> None:
        read_only(self.y)
        vars(self).update(kinds=Frozen(self.kinds), _token=new_token(self), _seen=self.frame.copy(deep=False))
        vars(self)["_parts"] = _storage(self.frame)

    def __reduce__(self) -> tuple[type, tuple[Any, ...]]:
        return Task, tuple(getattr(self, it.name) for it in fields(self))  # A copy gets a token of its own.

    def __repr__(self) -> str:
        return f"Task({self.table.name!r}, target={self.target!r}, class_counts={self.class_counts})"

    @property
    def token(self) -> str:
        """The key of this task's cached work. It changes when `frame` is edited."""
        # While `_seen` shares the frame's arrays, pandas copies an array before it writes to it.
        state, parts = vars(self), _storage(self.frame)
        if list(map(id, parts)) != list(map(id, state["_parts"])):
            if not state["_seen"][self.target].equals(self.frame.get(self.target)):
                raise ImbcoreError("This task's rows or labels were edited. Make a new task with Task.from_table.")
            if not self.frame.equals(state["_seen"]):
                state["_token"] = new_token(self)
            state.update(_seen=self.frame.copy(deep=False), _parts=parts)
        return state["_token"]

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
        """Make a task of a table. Identifiers, constants and leaks are left out.

        Parameters
        ----------
        table : Table or DataFrame
        target : str, optional
            The column of classes. By default it is guessed.
        positive : label, optional
            The class to find. By default, the rarest one with at least five rows.
        drop : list of str
            Columns to leave out.
        kinds : mapping
            "number", "category", "text", "date" or "ignored", by column. This also brings back a column that a
            finding left out.
        **choices
            `one_vs_rest`, `copies_together`, `keep_conflicts`, `fill`, `fill_value`, `stop_words`, `lemmatise`.

        Returns
        -------
        Task
        """
        if isinstance(table, pd.DataFrame):
            table = table_of_frame(table)
        dropped: dict[str, Kind] = dict.fromkeys([drop] if isinstance(drop, str) else drop, "ignored")
        return make_task(table, Choices(target, positive, Frozen({**kinds, **dropped}), **choices))

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.labels.labels

    @property
    def positive(self) -> Label:
        return self.classes[self.labels.positive]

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
        return self.labels.positive

    @property
    def prevalence(self) -> float:
        return float(self.counts[self.positive_code] / len(self.y))

    @property
    def class_names(self) -> list[str]:
        return list(self.labels.names)

    @property
    def positive_name(self) -> str:
        return self.labels.positive_name

    @property
    def negative_name(self) -> str:
        return self.labels.negative_name

    @property
    def splitter(self) -> Splitter:
        return Splitter(self.frame, self.y, self.labels, self.copies)

    def columns_of(self, *kinds: Kind) -> list[str]:
        return [name for name, kind in self.kinds.items() if kind in kinds]

    def left_out(self, code: str) -> list[str]:
        """The columns with that finding that the model does not see."""
        named = [name for finding in self.findings if finding.code == code for name in finding.columns]
        return [name for name in named if self.kinds[name] == "ignored"]

    def sample(self, rows: int, seed: int = 0) -> "Task":
        """About that many rows, with each class in its own proportion."""
        random = np.random.default_rng(seed)
        kept = np.maximum(np.round(self.counts * rows / len(self.y)), USABLE_ROWS).astype(int)
        picks = [random.permutation(np.flatnonzero(self.y == code))[:size] for code, size in enumerate(kept)]
        at = np.sort(np.concatenate(picks))
        copies = None if self.copies is None else self.copies[at]
        calls = (*self.narrowed_by, ("Task.sample", (rows, seed)))
        return replace(self, frame=self.frame.iloc[at], y=self.y[at], copies=copies, narrowed_by=calls)


def _storage(frame: pd.DataFrame) -> list[object]:
    """The objects that hold a frame's contents. The public way to reach them takes a hundred times as long."""
    return [frame.index, frame.columns, *(block.values for block in frame._mgr.blocks)]


@results
def schema_of(task: Task) -> Schema:
    """How the task's columns were read."""
    return Schema.of(task.table, task.frame, task.kinds, task.formats)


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
    named = table.target if choices.target is None else choices.target
    target = guess_target(frame) if named is None else find_column(frame, named)
    y, classes = encode_target(frame[target])
    classes, findings = in_own_type(table, target, classes), []
    if unlabelled := int((y < 0).sum()):
        message = f'Left out: {counted(unlabelled, "row")} with no value in "{target}".'
        findings.append(Finding("unlabelled", (), message))
        frame, y = frame[y >= 0], y[y >= 0]
    code = _positive_code(y, classes, choices.positive)
    positive = classes[code]
    if has_rest := choices.one_vs_rest and len(classes) > 2:
        y, classes, code = (y == code).astype(int), [f"not {positive}", positive], 1
    counts, names = np.bincount(y), tuple(class_name(table, target, label) for label in classes)

    chosen = {find_column(frame, name): kind for name, kind in choices.kinds.items()}
    if unknown := set(chosen.values()) - set(KINDS):
        raise ImbcoreError(f"There is no column kind {listed(unknown)}. Choose from {listed(KINDS)}.")
    kinds = {name: table.kinds.get(name) or guess_kind(frame[name]) for name in frame if name != target}
    kinds.update({name: kind for name, kind in chosen.items() if name != target and kind != "ignored"})
    converted = {name: convert(frame[name], kind) for name, kind in kinds.items()}
    columns = {name: values for name, (values, _) in converted.items()}
    formats = {name: form for name, (_, form) in converted.items() if form}
    columns[target] = pd.Series(pd.Index(classes).take(y), index=frame.index)
    frame = pd.DataFrame(columns, columns=frame.columns, copy=False)

    rare = int(counts.argmin()) if len(classes) == 2 and counts[code] > counts.min() else code
    findings += column_findings(frame, kinds, y, rare, names[rare])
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
    findings += about_copies + class_findings(by_class, positive, names[code])
    copies = copies if choices.copies_together else None
    labels = Classes(tuple(classes), names, code, float(counts[code] / len(y)), has_rest)
    return Task(table, choices, frame, target, labels, y, kinds, formats, tuple(findings), copies)


def _positive_code(y: Array, classes: list[Label], positive: Label | None) -> int:
    if positive is None:
        return rarest_usable(np.bincount(y))
    if (code := int(match_labels([positive], classes)[0])) < 0:
        raise ImbcoreError(f'The target has no class "{positive}". Choose from {listed(classes, 12)}.')
    return code
