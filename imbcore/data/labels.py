"""Labels and names that are the same however they are spelled."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
import pandas as pd

from imbcore.errors import ImbcoreError
from imbcore.values import Array, Label
from imbcore.wording import listed

INVISIBLE = re.compile("[\x00-\x08\u00ad\u200b\u2060\ufeff]")


def name_words(name: str) -> list[str]:
    """ "isFraud_2" -> ["is", "fraud", "2"]."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def distinct(values: pd.Series, most: int) -> int:
    """The number of distinct values. Past `most` it is only a lower bound, which is much cheaper."""
    in_head = values.iloc[: 20 * most].nunique()
    return in_head if in_head > most else values.nunique()


def as_native(value: object) -> Label:
    plain = value.item() if isinstance(value, np.generic) else value
    if isinstance(plain, float) and plain.is_integer():
        return int(plain)
    return plain if isinstance(plain, str | int | float) else str(plain)


def _meaning(value: object) -> Label:
    """The same for every spelling of one value: case, spaces, Unicode form, a full stop, 1 and 1.0."""
    text = " ".join(unicodedata.normalize("NFKC", str(as_native(value))).casefold().split())
    text = INVISIBLE.sub("", text.removesuffix(".") or text)
    if re.fullmatch(r"[+-]?(0|[1-9]\d{0,14})(\.\d+)?", text):
        return as_native(float(text))
    return text


def merge_spellings(values: pd.Series) -> tuple[Array, list[Label]]:
    """Codes (-1 where missing) and their sorted labels. Each label takes its commonest spelling."""
    codes, spellings = pd.factorize(values)
    spellings = spellings.tolist()
    meanings = [_meaning(spelling) for spelling in spellings]
    shown: dict[Label, Label] = {}
    for index in np.argsort(-np.bincount(codes[codes >= 0], minlength=len(meanings)), kind="stable"):
        label = as_native(spellings[index])
        if meanings[index] != "":
            shown.setdefault(meanings[index], " ".join(label.split()) if isinstance(label, str) else label)
    order = sorted(shown, key=shown.__getitem__)
    position = {meaning: index for index, meaning in enumerate(order)}
    recode = np.array([position.get(meaning, -1) for meaning in meanings] + [-1])
    return recode[codes], [shown[meaning] for meaning in order]


def find_column(frame: pd.DataFrame, name: object) -> str:
    """The column of that name, forgiving letter case and spaces."""
    (at,) = match_labels([str(name)], list(frame.columns))
    if at < 0:
        raise ImbcoreError(f'There is no column "{name}". Choose from {listed(frame.columns, 12)}.')
    return frame.columns[at]


def match_labels(labels: Sequence[object], known: Sequence[object]) -> Array:
    """Where each label is among the known ones, however it is spelled; -1 where it is not."""
    exact = {label: at for at, label in enumerate(known)}
    loose = {} if exact.keys() >= set(labels) else {_meaning(label): at for label, at in exact.items()}
    return np.array([exact[it] if it in exact else loose.get(_meaning(it), -1) for it in labels], dtype=int)
