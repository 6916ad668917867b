"""The target column: which one it is, and its labels as classes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from imbcore.data.labels import as_native, distinct, match_labels, merge_spellings, name_words
from imbcore.data.reading.columns import as_text, column_names
from imbcore.data.table import Table
from imbcore.errors import ImbcoreError
from imbcore.values import Array, Label
from imbcore.wording import listed

MOST_CLASSES = 100
MOST_NUMBERED_CLASSES = 30
USABLE_ROWS = 5  # one for each of the default folds
BARE_LABELS = {"yes", "no", "y", "n", "true", "false", "t", "f"}

# How strongly a word in a column's name suggests the target. Being the last column counts 3.
HINTS = {
    **dict.fromkeys(["target", "label", "class", "y", "outcome"], 6),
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
        known = match_labels(labels, self.labels)
        if self.has_rest:
            known[known < 0] = 1 - self.positive
        if strangers := [label for label, code in zip(labels, known, strict=True) if code < 0]:
            raise ImbcoreError(
                f"These rows have the classes {listed(strangers)}, but the first table has "
                f"{listed(self.labels)}. Spell the labels the same way in both."
            )
        return np.append(np.append(known, -1)[spellings], -1)[codes]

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
    speaks = isinstance(label, str) and label.casefold() not in BARE_LABELS and any(map(str.isalpha, label))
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
    own = [as_native(given.iloc[row]) for row in firsts.index[match_labels(labels, firsts.tolist())]]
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


def guess_target(frame: pd.DataFrame) -> str:
    """The likeliest target, judged by its name, its place and how few values it has."""
    choices = [name for name in frame if _could_be_classes(frame[name])]
    # A column that is plainly the target, but has one class, is an error to report and not one to guess around.
    hinted = max(frame.columns[::-1], key=_hint)
    if (not choices or _hint(hinted) >= 4 > max(map(_hint, choices))) and distinct(frame[hinted], 1) <= 1:
        return hinted
    if not choices:
        raise ImbcoreError(
            "No column looks like a set of classes: each is constant, continuous or different in every row. Add a "
            "column that labels each row, such as yes or no, or check that the file was split into columns rightly."
        )

    def likelihood(name: str) -> float:
        place = 3 * (name == frame.columns[-1]) + 1 * (name == frame.columns[0])
        return _hint(name) + place + 1.5 * (frame[name].nunique() == 2) - 4 * frame[name].isna().mean()

    return max(reversed(choices), key=likelihood)


def _hint(name: str) -> float:
    words = name_words(name)
    return max((HINTS.get(word, 0) for word in words), default=0) * (1 if len(words) == 1 else 0.8)


def encode_target(values: pd.Series) -> tuple[Array, list[Label]]:
    """Class codes (-1 where a row has no label) and the classes, or the reason that this is no target."""
    if _could_be_classes(values):
        return merge_spellings(values)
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


def rarest_usable(counts: Array) -> int:
    """The smallest class that can fill the folds. Of equal classes the last wins, so 1 beats 0."""
    usable = np.flatnonzero(counts >= USABLE_ROWS)
    among = usable if len(usable) >= 2 else np.arange(len(counts))
    return int(min(reversed(among), key=counts.__getitem__))
