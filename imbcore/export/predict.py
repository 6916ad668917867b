"""Scoring a file with a fitted model. The Decide page and an exported predict.py both come here."""

import pickle
import sys
from copy import copy
from pathlib import Path

import pandas as pd

from imbcore.errors import ImbcoreError
from imbcore.export.csv import beside, csv_bytes
from imbcore.techniques.pipeline import ImbalancedClassifier


def score_file(model: ImbalancedClassifier, source: str | Path | bytes) -> tuple[pd.DataFrame, list[str]]:
    """The file's rows as typed, with "score", "prediction" and each flagged row's "reasons"; and warnings."""
    cells = model.schema.read_file(source, notes := list[str]())
    drift, scored = notes + model.drift(cells), copy(model).set_params(check_rows=False).score_table(cells)
    flagged = cells[scored["score"] >= model.threshold]
    return beside(cells, scored.assign(reasons=model.reasons(flagged) if len(flagged) else None)), drift


def main(folder: Path) -> None:
    if len(sys.argv) != 3:
        sys.exit("Usage: python predict.py NEW_FILE OUT.csv")
    model = pickle.loads((folder / "model.pkl").read_bytes())
    try:
        table, drift = score_file(model, sys.argv[1])
        Path(sys.argv[2]).write_bytes(csv_bytes(table))
    except (ImbcoreError, OSError) as error:
        sys.exit(str(error))
    for sentence in drift:
        print(f"Warning: {sentence}", file=sys.stderr)
    print(f"{(table['score'] >= model.threshold).sum():,} of {len(table):,} rows score {model.threshold} or more.")
