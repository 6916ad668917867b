"""A task: a table with its target, its positive class and the columns that a model may see."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from imbcore.cache import new_token, results
from imbcore.data.checks.findings import LEFT_OUT, Finding, class_findings
from imbcore.data.checks.screening import Screening
from imbcore.data.labels import find_column, match_labels, merge_spellings
from imbcore.data.reading.files import table_of_frame
from imbcore.data.schema import Schema, convert, guess_kind
from imbcore.data.splitters import Splitter
from imbcore.data.table import KINDS, ColumnFormat, Kind, Table
from imbcore.data.target import (
    BLANK,
    USABLE_ROWS,
    Classes,
    class_name,
    encode_target,
    in_own_type,
    is_missing_word,
    label_counts,
    likely_targets,
    rarest_usable,
)
from imbcore.data.validation import Validation
from imbcore.display import Result
from imbcore.errors import ImbcoreError
from imbcore.options import within
from imbcore.values import Array, Frozen, Label, read_only
from imbcore.wording import counted, listed, quoted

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
    relabel: Frozen[Label, Label | None] = field(default_factory=Frozen)
    population_prevalence: float | None = None

    def __post_init__(self) -> None:
        if self.population_prevalence is not None and not within(self.population_prevalence, 1e-6, 0.999):
            raise ImbcoreError("The prevalence in use must be a share from 0.000001 to 0.999, such as 0.003 for 0.3%.")

    def odds_factor(self, prevalence: float) -> float:
        """The odds of a positive in use, over those in rows with that prevalence."""
        wanted = self.population_prevalence
        return 1.0 if wanted is None or prevalence in (0, 1) else wanted / (1 - wanted) * (1 - prevalence) / prevalence


@dataclass(frozen=True, eq=False)
class FinalSet:
    """Labelled rows that nothing reads until the user opens them."""

    frame: pd.DataFrame
    y: Array
    source: str
    identity: str  # equal for the same rows or the same file, whatever else is chosen
    rows: tuple[int, ...] = ()  # the table's rows that are set aside, with any that the target does not label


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
        relabel: Mapping[Label, Label | None] = Frozen(),
        **choices: Any,
    ) -> "Task":
        """Make a task of a table. Columns and rows that would mislead are left out, and `findings` says which.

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
        relabel : mapping
            Merges a label into another, or drops its rows with None. "" stands for a blank, so ``{"": "no"}`` says
            that blank means no. Words such as NA are dropped unless they are named here.
        **choices
            `one_vs_rest`, `copies_together`, `keep_conflicts`, `fill`, `fill_value`, `stop_words`, `lemmatise`; and
            `population_prevalence`, the share of positives where the model will be used. Every score, count, metric
            and threshold is then for that share.

        Returns
        -------
        Task
        """
        if isinstance(table, pd.DataFrame):
            table = table_of_frame(table)
        dropped: dict[str, Kind] = dict.fromkeys([drop] if isinstance(drop, str) else drop, "ignored")
        return make_task(
            table, Choices(target, positive, Frozen({**kinds, **dropped}), relabel=Frozen(relabel), **choices)
        )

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
    def odds_factor(self) -> float:
        return 1.0 if self.choices.population_prevalence is None else self.choices.odds_factor(self.prevalence)

    @property
    def final_odds_factor(self) -> float:
        """The same for the final test set, which has a prevalence of its own."""
        return self.choices.odds_factor(float((self.final.y == self.positive_code).mean())) if self.final else 1.0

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

    @property
    def why_left_out(self) -> dict[str, str]:
        """Every column that the model does not see, with the reason in a few words."""
        reasons = {
            name: "the file marks it as no input" for name, kind in self.table.kinds.items() if kind == "ignored"
        }
        reasons |= {name: LEFT_OUT[it.code] for it in self.findings if it.code in LEFT_OUT for name in it.columns}
        return {name: reasons.get(name, "your choice") for name in self.columns_of("ignored")}

    def left_out(self, code: str) -> list[str]:
        """The columns with that finding that the model does not see."""
        named = [name for finding in self.findings if finding.code == code for name in finding.columns]
        return [name for name in named if self.kinds[name] == "ignored"]

    def identifiers(self, rows: pd.Series) -> pd.DataFrame:
        """The columns by which the user knows the table's rows at those positions; empty cells for a missing one."""
        names = list(dict.fromkeys([*self.left_out("identifier"), *self.left_out("group")]))
        found = self.table.frame[names].reset_index(drop=True).convert_dtypes()
        return found.reindex(rows.fillna(-1).to_numpy(dtype=int)).reset_index(drop=True)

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
    named, findings = table.target if choices.target is None else choices.target, list[Finding]()
    target, *rivals = likely_targets(table, frame) if named is None else [find_column(frame, named)]
    if rivals:
        message = f'The target was guessed to be "{target}", but it could be another: {listed(rivals, 3)}.'
        findings.append(Finding("target_guess", (target, *rivals), message))
    y, labels, about_labels = _encode_labels(table, frame[target], choices)
    frame, y = (frame[y >= 0], y[y >= 0]) if (y < 0).any() else (frame, y)

    chosen: dict[str, Kind] = {name: kind for name, kind in table.kinds.items() if kind == "ignored"}
    chosen |= {find_column(frame, name): kind for name, kind in choices.kinds.items()}
    if unknown := set(chosen.values()) - set(KINDS):
        raise ImbcoreError(f"There is no column kind {listed(unknown)}. Choose from {listed(KINDS)}.")
    asked = {name: kind for name, kind in (*table.kinds.items(), *chosen.items()) if kind != "ignored"}
    kinds = {name: asked.get(name) or guess_kind(frame[name]) for name in frame if name != target}
    # Declared levels are taken as they are, however alike their spellings.
    converted = {
        it: convert(frame[it], kind) for it, kind in kinds.items() if not table.kinds.get(it) == kind == "category"
    }
    columns = {name: converted[name][0] if name in converted else frame[name] for name in kinds}
    columns[target] = pd.Series(pd.Index(labels.labels).take(y), index=frame.index)
    frame = pd.DataFrame(columns, columns=frame.columns, copy=False)

    rest = Screening(frame, y, labels, kinds, chosen, findings + about_labels)
    rest.run(choices.copies_together, choices.keep_conflicts)
    counts = np.bincount(rest.y, minlength=len(labels.labels))
    if choices.positive is None and len(rest.y) < len(y) and not labels.has_rest:  # Oversampling hid the rare class.
        labels = replace(labels, positive=rarest_usable(counts, labels.labels))
    labels = replace(labels, prevalence=float(counts[labels.positive] / counts.sum()))
    by_class = dict(zip(labels.labels, counts.tolist(), strict=True))
    found = (*rest.findings, *class_findings(by_class, labels.labels[labels.positive], labels.positive_name))
    formats = {name: form for name, (_, form) in converted.items() if form}
    return Task(
        table, choices, rest.frame, target, labels, rest.y, rest.kinds, formats, found, rest.copies, rest.validation
    )


def _encode_labels(table: Table, values: pd.Series, choices: Choices) -> tuple[Array, Classes, list[Finding]]:
    target = str(values.name)
    y, classes = encode_target(values, choices.relabel)
    codes, found = merge_spellings(values)
    firsts = pd.Series(codes).drop_duplicates()
    becomes = {[*found, BLANK][code]: int(y[row]) for row, code in firsts.items()}
    changed = {old: code for old, code in becomes.items() if code < 0 or old != classes[code] or is_missing_word(old)}
    findings = []
    if unlabelled := int((y < 0).sum()):
        findings.append(
            Finding("unlabelled", (), f'Left out: {counted(unlabelled, "row")} with no label in "{target}".')
        )
    counts = label_counts(values)
    strays = [it for it in classes if counts.get(it, 0) in range(1, USABLE_ROWS) and len(y) >= 100 * counts[it]]
    if (changed and changed != {BLANK: -1}) or (strays and len(classes) - len(strays) == 2):
        fates = {old: "no label" if code < 0 else f'the class "{classes[code]}"' for old, code in changed.items()}
        fates |= dict.fromkeys(strays, "a class of its own")
        told = [
            f"{quoted(old) if old != BLANK else 'blank'} ({counted(counts[old], 'row')}) as {it}"
            for old, it in fates.items()
        ]
        findings.append(Finding("odd_labels", (), f'"{target}" is read with {"; ".join(told)}.'))

    classes = in_own_type(table, target, classes)
    code = _positive_code(y[y >= 0], classes, choices.positive)
    if has_rest := choices.one_vs_rest and len(classes) > 2:
        changed = {old: it if it < 0 else int(it == code) for old, it in changed.items()}
        y, classes, code = np.where(y < 0, -1, y == code), [f"not {classes[code]}", classes[code]], 1
    names = tuple(class_name(table, target, label) for label in classes)
    return (
        y,
        Classes(tuple(classes), names, code, float(np.mean(y == code)), has_rest, tuple(changed.items())),
        findings,
    )


def _positive_code(y: Array, classes: list[Label], positive: Label | None) -> int:
    if positive is None:
        return rarest_usable(np.bincount(y), classes)
    if (code := int(match_labels([positive], classes)[0])) < 0:
        raise ImbcoreError(f'The target has no class "{positive}". Choose from {listed(classes, 12)}.')
    return code
