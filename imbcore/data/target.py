"""The target column: which one it is, and its labels as classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from imbcore.data.labels import as_native, distinct, match_labels, merge_spellings, name_words
from imbcore.data.reading.columns import NOT_A_NUMBER, as_text, column_names
from imbcore.data.signal import Signal
from imbcore.data.table import Table
from imbcore.errors import ImbcoreError
from imbcore.values import Array, Label
from imbcore.wording import listed

MOST_CLASSES = 100
MOST_NUMBERED_CLASSES = 30
USABLE_ROWS = 5  # one for each of the default folds
BARE_LABELS = {"yes", "no", "y", "n", "true", "false", "t", "f"}

CLOSE = 1.5  # a rival this near to the likeliest target is asked about
BLANK = ""  # stands for a row with no label

# How strongly a word in a column's name suggests the target. Two imbalanced classes count 5.5, and the last place 3.
HINTS = {
    **dict.fromkeys(["target", "label", "class", "y", "outcome"], 7),
    **dict.fromkeys(["churn", "churned", "fraud", "fraudulent", "failure", "attrition", "spam"], 5),
    **dict.fromkeys(["survived", "diagnosis", "exited", "response", "defective", "anomaly", "bankrupt"], 4),
    **dict.fromkeys(["default", "status", "result", "stroke", "death", "approved", "bad"], 2),
}


@dataclass(frozen=True)
class Classes:
    """A target's classes. A class's code is its position here, and `positive` is a code.

    With `has_rest`, the class that is not positive stands for every other label.
    """

    labels: tuple[Label, ...]
    names: tuple[str, ...]
    positive: int
    prevalence: float
    has_rest: bool = False
    aliases: tuple[tuple[Label, int], ...] = ()  # the code of each label in the file that is not a class; -1 for none

    @property
    def positive_name(self) -> str:
        return self.names[self.positive]

    @property
    def negative_name(self) -> str:
        return self.names[1 - self.positive] if len(self.labels) == 2 else "other classes"

    def encode(self, values: pd.Series) -> Array:
        """The code of each raw label, or -1 where a row has none."""
        codes, found = pd.factorize(values)
        spellings, labels = merge_spellings(pd.Series(as_text(pd.Series(found)), dtype="str"))
        meanings: dict[Label, int] = dict.fromkeys([BLANK, *NOT_A_NUMBER], -1)
        meanings |= dict(self.aliases)
        meanings |= {label: code for code, label in enumerate(self.labels)}
        unknown = 1 - self.positive if self.has_rest else -2
        known = np.array([*meanings.values(), unknown])[match_labels([*labels, BLANK], list(meanings))]
        if strangers := [label for label, code in zip(labels, known, strict=False) if code == -2]:
            raise ImbcoreError(
                f"These rows have the classes {listed(strangers)}, but the first table has "
                f"{listed(self.labels)}. Spell the labels the same way in both."
            )
        return known[np.append(spellings, -1)][codes]

    def encode_any(self, values: pd.Series) -> Array:
        """`encode`, which also takes classes numbered from 0, as `cross_val_predict` and many users pass them."""
        found, size = set(values.dropna().unique()), len(self.labels)
        if values.dtype.kind not in "biu" or not found <= set(range(size)) or found <= set(self.labels):
            return self.encode(values)
        codes = np.array(sorted(range(size), key=lambda at: (isinstance(self.labels[at], str), self.labels[at])))
        y = codes[values.to_numpy(dtype=int)]
        # Of two classes, 1 may stand for the positive one and not for the later in the alphabet. Their sizes tell.
        share = np.mean(y == self.positive)
        return 1 - y if size == 2 and abs(share - self.prevalence) > abs(1 - share - self.prevalence) + 0.05 else y

    def codes_of(self, labels: Sequence[object]) -> list[int]:
        codes = match_labels(labels, self.labels).tolist()
        if unknown := [label for label, code in zip(labels, codes, strict=True) if code < 0]:
            raise ImbcoreError(f"There is no class {listed(unknown)}. Use {listed(self.labels)}.")
        return codes

    def as_array(self) -> Array:
        """The labels, each in its own type."""
        return np.array(self.labels, dtype=None if len({isinstance(it, str) for it in self.labels}) == 1 else object)


def class_name(table: Table, target: str, label: Label) -> str:
    """A label that means nothing alone, such as 1 or "yes", goes by its column: "Churn = Yes"."""
    speaks = (
        isinstance(label, str) and label.casefold() not in (*BARE_LABELS, "(blank)") and any(map(str.isalpha, label))
    )
    return str(label) if speaks else table.meanings.get(name := f"{target} = {label}", name)


def in_own_type(table: Table, target: str, labels: list[Label]) -> list[Label]:
    """Undo what tidying did to the labels: "1" became a number, and True in a column with a gap became text."""
    if table.given is None:
        spelled = [str(label).lower() for label in labels]
        return [it == "true" for it in spelled] if sorted(spelled) == ["false", "true"] else labels
    given = table.given.iloc[:, column_names(table.given).index(target)]
    if given.dtype == table.frame[target].dtype:
        return labels
    firsts = table.frame[target].reset_index(drop=True).dropna().drop_duplicates()
    places = zip(labels, match_labels(labels, firsts.tolist()), strict=True)
    own = [label if at < 0 else as_native(given.iloc[firsts.index[at]]) for label, at in places]
    return own if len({isinstance(it, str) for it in own}) == 1 else labels


def _could_be_classes(values: pd.Series) -> bool:
    if pd.api.types.is_numeric_dtype(values):
        count = distinct(values, MOST_NUMBERED_CLASSES)
        most = MOST_NUMBERED_CLASSES if count <= MOST_NUMBERED_CLASSES and _whole(values) else 5
    else:
        count, most = distinct(values, 3 * MOST_CLASSES), MOST_CLASSES
        if count <= 3 * MOST_CLASSES:
            count = len(merge_spellings(values)[1])
    return 2 <= count <= min(most, max(2, values.count() // 2))


def _whole(values: pd.Series) -> bool:
    return bool((values.dropna().astype(float) % 1 == 0).all())


def likely_targets(table: Table, frame: pd.DataFrame) -> list[str]:
    """The likeliest target, then any close rivals, judged by their classes, their places and their names."""
    merits, last = {}, 7 if table.decided.header_row == 0 else 3
    for name, values in frame.items():
        is_mark = values.hasnans and distinct(values, 1) == 1  # Its blanks may mean no.
        if not (is_mark or _could_be_classes(values)):
            continue
        try:
            codes = encode_target(values, {})[0]
        except ImbcoreError:
            continue
        counts = np.bincount(codes[codes >= 0])
        counts = np.sort(counts[counts >= min(USABLE_ROWS, 0.02 * len(frame))])  # A stray label is no class.
        is_binary = len(counts) == 2
        merits[name] = (
            _hint(name, is_binary)
            + (last + 0.5 * is_binary) * (name == frame.columns[-1])
            + (name == frame.columns[0])
            + (2.5 + 3 * (counts[0] < 0.4 * counts.sum()) if is_binary else -3 * (len(counts) < 2))
            - (counts[0] < 0.005 * counts.sum() if is_binary else 0)
            - (2 if is_mark else 4 * np.mean(codes < 0))
        )
    if not merits:
        raise ImbcoreError(
            "No column looks like a set of classes: each is constant, continuous or different in every row. Add a "
            "column that labels each row, such as yes or no, or check that the file was split into columns correctly."
        )
    best = max(merits.values())
    # With nothing else that looks like a target, a column of that name with one class is an error to report.
    hinted = max(frame.columns[::-1], key=lambda name: _hint(name, True))
    if _hint(hinted, True) >= 4 and best < 5.5 and hinted not in merits and distinct(frame[hinted], 1) <= 1:
        return [hinted]
    close = [name for name in reversed(merits) if merits[name] > best - CLOSE]
    if len(tied := [name for name in close if merits[name] > best - 0.2]) > 1:
        merits |= {name: best + _predictability(frame, name) for name in tied[:12]}
    return sorted(close, key=lambda name: -merits[name])


def _predictability(frame: pd.DataFrame, name: str) -> float:
    """Of columns that look equally like targets, the real one is usually the one that the others predict."""
    codes = pd.factorize(frame[name], use_na_sentinel=False)[0]
    signal = Signal(codes != np.bincount(codes).argmax())
    return signal.joint_auc(frame.drop(columns=name).iloc[:, :50])


def _hint(name: str, is_binary: bool) -> float:
    words = name_words(name)
    return max((HINTS.get(word, 0) for word in words), default=0) * (
        1 if len(words) == 1 else 0.8 if is_binary else 0.3
    )


def is_missing_word(label: object) -> bool:
    return str(label).casefold() in (BLANK, *NOT_A_NUMBER)


def label_counts(values: pd.Series) -> dict[Label, int]:
    """The rows of each label as the file has it, with BLANK for those that have none."""
    codes, labels = merge_spellings(values)
    counts = np.bincount(codes + 1, minlength=len(labels) + 1).tolist()
    return {label: rows for label, rows in zip([*labels, BLANK], [*counts[1:], counts[0]], strict=True) if rows}


def default_relabelling(counts: Mapping[Label, int]) -> dict[Label, Label | None]:
    """Blanks and words such as NA are unlabelled rows. Beside a single class, they can only be the other one."""
    odd = [label for label in counts if is_missing_word(label)]
    if len(real := [label for label in counts if label not in odd]) == 1 and odd:
        opposites: dict[Label, Label] = {1: False if real[0] is True else 0}
        other = max(odd, key=counts.__getitem__) or opposites.get(real[0], "(blank)" if isinstance(real[0], str) else 0)
        return dict.fromkeys(odd, "(blank)" if other == real[0] else other)
    # The commonest class can well be called None, as in "no disease".
    commonest = max(counts, key=counts.__getitem__, default=BLANK)
    return {label: label if label == commonest and str(label).casefold() == "none" else None for label in odd}


def encode_target(values: pd.Series, relabel: Mapping[Label, Label | None]) -> tuple[Array, list[Label]]:
    """Class codes (-1 where a row has no label) and the classes, or the reason that this is no target.

    `relabel` merges a label into another, or drops its rows with None.
    """
    if _could_be_classes(values) or distinct(values, 1) == 1:
        codes, labels = merge_spellings(values)
        own: list[Label] = [*labels, BLANK]
        changes = default_relabelling(label_counts(values))
        for old, new in relabel.items():
            at, to = match_labels([old, new], own)
            if at >= 0:
                changes[own[at]] = own[to] if 0 <= to < len(labels) else None if new == BLANK else new
        becomes = [changes.get(label, None if label == BLANK else label) for label in own]
        present = {becomes[code] for code in pd.unique(codes)}
        classes = sorted((it for it in present if it is not None), key=lambda it: (isinstance(it, str), it))
        if len(classes) >= 2:
            return np.array([classes.index(it) if it in classes else -1 for it in becomes])[codes], classes
        if len(labels) >= 2:
            raise ImbcoreError(f'That leaves "{values.name}" with under two classes. Keep more of its labels.')
    name = values.name
    if distinct(values, 100) < 100 and len(classes := merge_spellings(values)[1]) < 2:
        holds = f"has only one class, {listed(classes)}" if classes else "is empty"
        raise ImbcoreError(
            f'The target "{name}" {holds}. Choose another target, or use a table with at least two classes.'
        )
    kind = "a continuous measurement" if pd.api.types.is_numeric_dtype(values) else "names or free text"
    raise ImbcoreError(
        f'The target "{name}" has {values.nunique():,} different values, so it looks like {kind}, not '
        "classes. Choose a column with a few labels, or group its values into classes first."
    )


def rarest_usable(counts: Array, classes: Sequence[Label]) -> int:
    """The smallest class that can fill the folds. Of equal classes the last wins, so 1 beats 0."""
    usable = np.flatnonzero(counts >= USABLE_ROWS)
    among = usable if len(usable) >= 2 else np.arange(len(counts))
    return int(
        min(reversed(among), key=lambda at: (is_missing_word(classes[at]) or classes[at] == "(blank)", counts[at]))
    )
