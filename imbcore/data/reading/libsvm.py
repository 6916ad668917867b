"""LIBSVM and SVMlight text: on each line a label, then index:value for the features that are not zero."""

import io
import re

import pandas as pd

import imbcore.data.reading.limits as limits
from imbcore.errors import ImbcoreError

LABEL, FEATURE = "label", "feature "
# Comments and rows of all zeros may come before the first pair. A time of day, 19:33:08 or 07:30, is not one.
START = re.compile(
    rb"(?:\s|#[^\n]*+|[-+\d.eE]++[ \t]*+\r?\n)*+"
    rb"[-+\d][-+\d.eE,]*+(?:[ \t]++(?:qid|0|[1-9]\d*+):[-+\w.]++)++\s*?(?:#|\n|$)"
)


def is_libsvm(data: bytes) -> bool:
    return bool(START.match(data))


def read_libsvm(data: bytes) -> pd.DataFrame:
    """A feature is named after its index in the file, so that any two files agree."""
    from sklearn.datasets import load_svmlight_file

    limits.check_room(data.count(b"\n"), 1)
    try:
        X, y = load_svmlight_file(io.BytesIO(data), zero_based=True)
    except (ValueError, OverflowError) as error:
        raise ImbcoreError(
            "This LIBSVM file is damaged. Each line needs one numeric label, then index:value pairs in rising order."
        ) from error
    first = 0 if (X.indices == 0).any() else 1
    limits.check_room(len(y), X.shape[1] - first + 1)
    names = [f"{FEATURE}{index}" for index in range(first, X.shape[1])]
    frame = pd.DataFrame(X[:, first:].toarray(), columns=names, copy=False)
    return frame.assign(**{LABEL: y.astype(int) if (abs(y) < 2**53).all() and (y % 1 == 0).all() else y})
