"""The target column: which one it is, and its labels as classes."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from imbcore.errors import ImbcoreError
from imbcore.values import Array, Label, listed

MOST_CLASSES = 100
MOST_NUMBERED_CLASSES = 30
INVISIBLE = re.compile("[\x00-\x08\u00ad\u200b\u2060\ufeff]")
USABLE_ROWS = 5  # one for each of the default folds

# How strongly a word in a column's name suggests the target. Being the last column counts 3.
HINTS = {
    **dict.fromkeys(["target", "label", "class", "y", "outcome"], 6),
    **dict.fromkeys(["churn", "churned", "fraud", "fraudulent", "failure", "attrition", "spam"], 5),
    **dict.fromkeys(["survived", "diagnosis", "exited", "response", "defective", "anomaly", "bankrupt"], 4),
    **dict.fromkeys(["default", "status", "result", "stroke", "death", "approved", "bad"], 2),
}


def name_words(name: str) -> list[str]:
    """ "isFraud_2" -> ["is", "fraud", "2"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def distinct(values: pd.Series, most: int) -> int:
    """The number of distinct values. Past `most` it is only a lower bound, which is much cheaper."""
    in_head = values.iloc[: 20 * most].nunique()
    return in_head if in_head > most else values.nunique()


def _native(value: object) -> Label:
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, float) and plain.is_integer():
        return int(plain)
    return plain if isinstance(plain, str | int | float) else str(plain)


def _meaning(value: object) -> Label:
    """The same for every spelling of one value: case, spaces, Unicode form, a full stop, 1 and 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", str(_native(value))).casefold().split())
    text = INVISIBLE.sub("", text.removesuffix(".") or text)
    if re.fullmatch(r"[+-]?(0|[1-9]\d{0,14})(\.\d+)?", text):
        return _native(float(text))
    return text


def merge_spellings(values: pd.Series) -> tuple[Array, list[Label]]:
    """Codes (-1 where missing) and their sorted labels. Each label takes its commonest spelling."""
    codes, spellings = pd.factorize(values)
    spellings = spellings.tolist()
    meanings = [_meaning(spelling) for spelling in spellings]
    shown: dict[Label, Label] = {}
    for index in np.argsort(-np.bincount(codes[codes >= 0], minlength=len(meanings)), kind="stable"):
        label = _native(spellings[index])
        if meanings[index] != "":
            shown.setdefault(meanings[index], " ".join(label.split()) if isinstance(label, str) else label)
    order = sorted(shown, key=shown.__getitem__)
    position = {meaning: index for index, meaning in enumerate(order)}
    recode = np.array([position.get(meaning, -1) for meaning in meanings] + [-1])
    return recode[codes], [shown[meaning] for meaning in order]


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


def find_column(frame: pd.DataFrame, name: object) -> str:
    """The column of that name, forgiving letter case and spaces."""
    (at,) = match_labels([str(name)], list(frame.columns))
    if at < 0:
        raise ImbcoreError(f'There is no column "{name}". Choose from {listed(frame.columns, 12)}.')
    return frame.columns[at]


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


def match_labels(labels: Sequence[object], known: Sequence[object]) -> Array:
    """Where each label is among the known ones, however it is spelled; -1 where it is not."""
    exact = {label: at for at, label in enumerate(known)}
    loose = {} if exact.keys() >= set(labels) else {_meaning(label): at for label, at in exact.items()}
    return np.array([exact[it] if it in exact else loose.get(_meaning(it), -1) for it in labels], dtype=int)


def rarest_usable(counts: Array) -> int:
    """The smallest class that can fill the folds. Of equal classes the last wins, so 1 beats 0."""
    usable = np.flatnonzero(counts >= USABLE_ROWS)
    among = usable if len(usable) >= 2 else np.arange(len(counts))
    return int(min(reversed(among), key=counts.__getitem__))
