"""Scoring a file with a fitted model. The Decide page and an exported predict.py both come here."""

import pickle
import sys
from pathlib import Path

import pandas as pd

from imbcore.errors import ImbcoreError
from imbcore.export.csv import beside, csv_bytes
from imbcore.techniques.pipeline import ImbalancedClassifier


def score_file(model: ImbalancedClassifier, source: str | Path | bytes) -> pd.DataFrame:
    """The file's rows as they were typed, with "score" and "prediction" after them."""
    cells = model.schema.read_file(source)
    return beside(cells, model.score_table(cells))


def main(folder: Path) -> None:
    if len(sys.argv) != 3:
        sys.exit("Usage: python predict.py NEW_FILE OUT.csv")
    model = pickle.loads((folder / "model.pkl").read_bytes())
    try:
        table = score_file(model, sys.argv[1])
        Path(sys.argv[2]).write_bytes(csv_bytes(table))
    except (ImbcoreError, OSError) as error:
        sys.exit(str(error))
    print(f"{(table['score'] >= model.threshold).sum():,} of {len(table):,} rows score {model.threshold} or more.")
