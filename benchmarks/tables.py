"""Generated tables of any size. The target is "label", with 1 for the rare class."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

KINDS = ("numeric", "mixed", "text")
SIZES = {1000: 0.05, 30_000: 0.01, 285_000: 0.0017}  # rows: prevalence


def table(kind: str, rows: int, columns: int = 15, prevalence: float = 0.05, seed: int = 11) -> pd.DataFrame:
    """`kind` is "numeric", "mixed" (a third of the columns are categories) or "text"."""
    X, y = make_classification(
        rows, columns, n_informative=8, n_redundant=0, weights=[1 - prevalence], flip_y=0, random_state=seed
    )
    if kind == "text":
        random, vocabulary = np.random.default_rng(seed), np.array([f"word{n}" for n in range(5000)])
        ranks = np.minimum(random.zipf(1.3, (rows, 14)), 4000)
        ranks += 37 * (y[:, None] * (random.random(ranks.shape) < 0.25))
        return pd.DataFrame({"text": [" ".join(words) for words in vocabulary[ranks]], "label": y})
    frame = pd.DataFrame(X.round(6), columns=[f"v{n}" for n in range(columns)])
    for name in frame.columns[: columns // 3 if kind == "mixed" else 0]:
        frame[name] = pd.qcut(frame[name], 4, labels=list("abcd")).astype("str")
    return frame.assign(label=y)
