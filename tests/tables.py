"""Small generated tables of every kind, and the plain pipeline that serves as the oracle."""

import numpy as np
import pandas as pd
from imblearn.pipeline import make_pipeline
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from imbcore.data.generated import messages


def numeric(rows=300, positives=40, columns=8, seed=0):
    X, y = make_classification(
        rows,
        columns,
        n_informative=4,
        n_redundant=0,
        weights=[(n + 0.01) / rows for n in (rows - positives, positives)],
        flip_y=0,
        random_state=seed,
    )
    return pd.DataFrame(X, columns=[f"v{n}" for n in range(columns)]).assign(label=y)


def _levels(values, names):
    return pd.qcut(values, len(names), labels=list(names)).astype("str")


def mixed(**sizes):
    frame = numeric(**sizes)
    return frame.assign(v0=_levels(frame.v0, "abc"), v1=(frame.v1 > 0).astype(int), v2=_levels(frame.v2, "wxyz"))


def categorical():
    frame = numeric(columns=5)
    return frame.assign(**{name: _levels(frame[name], "abc") for name in frame.columns[:-1]})


def text():
    return messages(300, 0.15).assign(size=np.random.default_rng(0).random(300), sent=list("abc") * 100)


def gappy():
    frame = mixed()
    holes = np.random.default_rng(0).random(frame.shape) < 0.1
    holes[:, -1] = False
    return frame.mask(holes)


def many_classes():
    X, y = make_classification(
        400, 6, n_informative=4, n_classes=3, weights=[0.65, 0.23], flip_y=0, class_sep=1.3, random_state=1
    )
    return pd.DataFrame(X).assign(label=np.array(["low", "mid", "top"])[y])


def equal_rows():
    frame = numeric()
    frame.iloc[:120, :-1] = 0.0
    return pd.concat([frame, frame.tail(40)], ignore_index=True)


def dated():
    frame = mixed()
    days = np.random.default_rng(0).permutation(len(frame))
    return frame.assign(when=pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D"), site=[f"s{n % 20}" for n in days])


KINDS = {
    "numeric": numeric,
    "mixed": mixed,
    "categorical": categorical,
    "text": text,
    "missing": gappy,
    "seven positives": lambda: numeric(200, 7),
    "many classes": many_classes,
    "equal rows": equal_rows,
}


def plain_scores(frame, *steps, positive=1, seed=0):
    pipeline = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), *steps)
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    X, y = frame.drop(columns="label"), frame["label"]
    return cross_val_predict(pipeline, X, y, cv=folds, method="predict_proba")[:, positive]
