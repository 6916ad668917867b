"""Small generated tables of every kind, and the plain pipeline that serves as the oracle."""

import numpy as np
import pandas as pd
from imblearn.pipeline import make_pipeline
from sklearn.datasets import make_classification
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.preprocessing import StandardScaler

from imbcore.cache import Memo
from imbcore.data.generated import messages
from imbcore.data.target import Classes
from imbcore.techniques.preprocessing import FeatureLayout
from imbcore.techniques.resampling import Resampled, apply_step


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


def resample_arrays(sampling, X, y, layout=None, seed=0):
    """One of our samplers on a matrix that needs no preprocessing."""
    result, classes = Resampled.unchanged(y), Classes(tuple("abcd"), tuple("abcd"), 1, 0.1)
    for step in filter(None, [sampling.before, sampling]):
        result = apply_step(step, X, result, layout or FeatureLayout(X.shape[1], 0, (), 0), classes, seed, Memo())
    return result.matrix(X), result.y


def awkward_cells(rows=240, seed=0):
    """Cells as typed, which a reader would type differently if it saw only a few rows."""
    random = np.random.default_rng(seed)
    amounts = random.choice([950, 9500, 12_250, 1200.5], rows)
    cells = {
        "opened": (pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 365, rows), "D")).strftime(
            "%d/%m/%Y"
        ),
        "pain": random.choice(["None", "Mild", "Sévère"], rows),
        "country": random.choice(["NA", "DE", "ZA", ""], rows),
        "term": random.choice(["60 months", "3 years", "open"], rows),
        "code": random.choice(["0389", "V57", "250", "E909"], rows),
        "amount": [f"{it:,}".removesuffix(".0").translate(str.maketrans(",.", ".,")) for it in amounts],
        "weight": random.choice([f"{n} kg" for n in range(50, 90)] + ["n/a", "see note"], rows),
        "member": random.choice(["TRUE", "FALSE"], rows),
        "note": messages(rows, seed=seed)["message"],
    }
    risk = (amounts > 5000) * 1.0 + (cells["pain"] == "None") + (cells["code"] == "0389") + random.normal(size=rows)
    return pd.DataFrame(cells, dtype="str").assign(label=np.where(risk > 2, "bad", "good"))
