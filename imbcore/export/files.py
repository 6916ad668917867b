"""Tables as CSV that a spreadsheet will not execute, and a model as bytes."""

import io
import pickle

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from imbcore.data.task import Task
from imbcore.evaluation.deployed import DeployedModel
from imbcore.evaluation.runs import Run

FORMULA = "[ \u00a0]*[-=+@\t\r\n\uff1d\uff0b\uff0d\uff20]"  # the last four are the full-width forms
NUMBER = r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?"


def _inert(texts: pd.Series) -> pd.Series:
    """A leading apostrophe makes a spreadsheet read a would-be formula as text."""
    return texts.mask(texts.str.match(FORMULA) & ~texts.str.fullmatch(NUMBER), "'" + texts)


def csv_bytes(frame: pd.DataFrame) -> bytes:
    """UTF-8, without the index."""
    names = _inert(pd.Series(frame.columns).astype("str")).tolist()
    columns = [values if values.dtype.kind in "biuf" else _inert(values.astype("str")) for _, values in frame.items()]
    out = io.BytesIO()
    csv.write_csv(pa.table([pa.array(values, from_pandas=True) for values in columns], names=names), out)
    return out.getvalue()


def scores_table(task: Task, run: Run) -> pd.DataFrame:
    """The out-of-fold scores, after the identifier columns by which the user knows the rows."""
    scores = run.scores
    names = task.table.frame[task.left_out("identifier")].iloc[scores["row"]].reset_index(drop=True)
    return _beside(names, scores)


def scored_table(model: DeployedModel, frame: pd.DataFrame) -> pd.DataFrame:
    """The user's rows with "score" and "prediction" after them."""
    return _beside(frame, model.score_table(frame))


def _beside(theirs: pd.DataFrame, ours: pd.DataFrame) -> pd.DataFrame:
    return pd.concat([theirs.rename(columns={name: f"{name} (table)" for name in ours}), ours], axis=1)


def model_bytes(model: DeployedModel) -> bytes:
    """Opens with `pickle.load` or `joblib.load` wherever imbcore is installed."""
    return pickle.dumps(model, protocol=5)
