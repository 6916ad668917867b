"""All the checks, in order: which columns and rows would mislead, and how the rest must be split."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from imbcore.data.checks.copies import equal_rows, find_copies, in_conflict
from imbcore.data.checks.findings import LEFT_OUT, Finding
from imbcore.data.checks.groups import find_group_key
from imbcore.data.checks.identifiers import is_identifier
from imbcore.data.checks.leaks import find_leaks
from imbcore.data.checks.oversampling import find_made_rows, find_near_copies
from imbcore.data.checks.time import find_time_column
from imbcore.data.labels import distinct
from imbcore.data.signal import Signal
from imbcore.data.splitters import Splitter, join_blocks
from imbcore.data.table import Kind
from imbcore.data.target import Classes
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.values import Array
from imbcore.wording import class_rows, counted, listed, percent

ABOUT_COLUMNS = {
    "identifier": "an identifier or row counter. It says nothing about a new row, and in a sorted file it gives the "
    "class away.",
    "constant": "the same value in every row, so there is nothing to learn from.",
    "near_constant": "one value fills over 99% of the rows. A model can learn little from the rest.",
}


@dataclass
class Screening:
    """Labelled rows on their way to a task. `chosen` holds the kinds that were asked for, which no check overrides."""

    frame: pd.DataFrame
    y: Array
    classes: Classes
    own_kinds: Mapping[str, Kind]
    chosen: Mapping[str, Kind]
    findings: list[Finding]
    copies: Array | None = None
    validation: Validation = field(default_factory=Validation)

    @property
    def kinds(self) -> dict[str, Kind]:
        suspect = {name for found in self.findings if found.code in LEFT_OUT for name in found.columns}
        return {
            name: self.chosen.get(name, "ignored" if name in suspect else it) for name, it in self.own_kinds.items()
        }

    @property
    def features(self) -> list[str]:
        if names := [name for name, kind in self.kinds.items() if kind != "ignored"]:
            return names
        why = "".join(f" {listed(it.columns)}: {LEFT_OUT[it.code]}." for it in self.findings if it.code in LEFT_OUT)
        raise ImbcoreError(f"No column is left for the model to learn from.{why} It needs one that describes the rows.")

    @property
    def numbers(self) -> pd.DataFrame:
        return self.frame[[name for name, kind in self.kinds.items() if kind == "number"]]

    @property
    def rare(self) -> int:
        """The class that a leak would give away."""
        counts, positive = np.bincount(self.y), self.classes.positive
        return int(counts.argmin()) if len(counts) == 2 and counts[positive] > counts.min() else positive

    def _without(self, *codes: str) -> dict[str, Kind]:
        named = {name for found in self.findings if found.code in codes for name in found.columns}
        return {name: kind for name, kind in self.own_kinds.items() if name not in named}

    def _drop(self, rows: Array) -> None:
        self.frame, self.y = self.frame[~rows], self.y[~rows]

    def run(self, copies_together: bool, keep_conflicts: bool) -> None:
        self._check_columns()
        self.copies, about_copies = find_copies(self.frame[features := self.features], self.y)
        size = len(self.y)
        self._check_oversampling(drop=copies_together)
        self._check_relatives()
        signal, others = Signal(self.y == self.rare), self._without(*LEFT_OUT)
        self.findings[:0] = find_leaks(self.frame, others, self.y, signal, self.classes.names[self.rare])
        if not keep_conflicts:
            self._drop_conflicts()
        if (features, size) != (self.features, len(self.y)):
            self.copies, about_copies = find_copies(self.frame[self.features], self.y)
        if not any(it.code in ("group", "oversampled") for it in self.findings):
            about_copies += self._join_near_copies()
        self.findings += about_copies
        self.copies = self.copies if copies_together else None
        self._choose_validation()

    def _check_columns(self) -> None:
        signal, names = Signal(self.y == self.rare), {code: list[str]() for code in ABOUT_COLUMNS}
        for name, kind in self.own_kinds.items():
            values = self.frame[name]
            if (count := distinct(values, 10)) + values.hasnans <= 1:
                names["constant"].append(name)
            elif is_identifier(self.frame, name, kind, signal):
                names["identifier"].append(name)
            elif count <= 10 or values.iloc[:100].nunique() <= 10:
                names["near_constant"] += [name] * int(values.value_counts(dropna=False).iloc[0] > 0.99 * len(values))
        self.findings += [
            Finding(code, tuple(found), f"{listed(found)}: {ABOUT_COLUMNS[code]}")
            for code, found in names.items()
            if found
        ]

    def _check_oversampling(self, drop: bool) -> None:
        made, methods = find_made_rows(self.numbers, self.y, self.copies)
        if not made.any():
            return
        counts, code, names = np.bincount(self.y[made]), self.classes.positive, self.classes.names
        each = "; ".join(f"{class_rows(counts[it], names[it])}, by {how}" for it, how in methods.items())
        code = code if code in methods else next(iter(methods))
        message = (
            f"This table was oversampled before it was saved. Made from other rows: {each}. Without them, "
            f"{names[code]} has {counted((self.y[~made] == code).sum(), 'row')}, and its real prevalence is about "
            f"{percent((self.y[~made] == code).mean())}, not {percent((self.y == code).mean())}. A model "
            "that trains on copies of a row, or rows made from it, only has to recognise them."
        )
        self.findings.append(Finding("oversampled", (), message))
        if drop:
            self._drop(made)
            self.copies = None if self.copies is None else self.copies[~made]

    def _check_relatives(self) -> None:
        frame, candidates = self.frame, self._without("constant", "near_constant")
        rows = np.arange(len(self.y)) if self.copies is None else np.unique(self.copies, return_index=True)[1]
        ids = [name for name in candidates if name not in self._without("identifier")]
        if (key := find_group_key(frame, candidates, self.y, rows, ids)) is not None:
            message = (
                f'"{key}" looks like the key of a patient, customer or machine: {counted(len(frame), "row")} share '
                f"{counted(frame[key].nunique(), 'value')} of it. A model would recognise the rows of one it has seen, "
                "so they must stay in one fold."
            )
            self.findings.append(Finding("group", (key,), message))
        if (time := find_time_column(frame, self._without(*LEFT_OUT), self.y == self.rare, rows)) is not None:
            message = (
                f'The labels cluster along "{time}". With shuffled folds, a model learns when things happened from a '
                "row's neighbours in time, which it cannot do for the future. It must be validated by time."
            )
            self.findings.append(Finding("time", (time,), message))

    def _join_near_copies(self) -> list[Finding]:
        if (blocks := find_near_copies(self.numbers, self.y == self.rare)) is None:
            return []
        self.copies = blocks if self.copies is None else join_blocks(blocks, self.copies)
        message = (
            f"The {counted(len(blocks), 'row')} fall into {counted(blocks.max() + 1, 'tight clump')}, like repeated "
            "measurements of one thing. A model would recognise a row's near copies, unless they stay in one fold."
        )
        return [Finding("copies", (), message)]

    def _drop_conflicts(self) -> None:
        if not (clash := in_conflict(equal_rows(self.frame[self.features]), self.y)).any():
            return
        if len(np.unique(self.y[~clash])) < len(self.classes.labels):
            raise ImbcoreError("Leaving out equal rows with different labels would empty a class. Keep them in.")
        message = f"Left out: {counted(clash.sum(), 'row')} equal to a row of another class."
        self.findings.append(Finding("conflicts", (), f"{message} Scores will look better than in use."))
        self._drop(clash)

    def _choose_validation(self) -> None:
        """By group or else by time, with as many folds as the rows allow. A key in use as a feature is no group."""
        splitter = Splitter(self.frame, self.y, self.classes, self.copies)
        for at, found in enumerate(self.findings):
            if found.code != "time" and (found.code != "group" or self.kinds[found.columns[0]] != "ignored"):
                continue
            for folds in range(5, 1, -1):
                plan = Validation(folds, kind="time" if found.code == "time" else "group", column=found.columns[0])
                with suppress(ImbcoreError):
                    splitter.split(plan)
                    self.validation = plan
                    return
            more = f"That leaves too few rows of {self.classes.positive_name} to learn from, so scores are too high."
            self.findings[at] = replace(found, message=f"{found.message} {more}")
