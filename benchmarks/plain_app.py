"""The Lab written the plain way: st.slider, cached cross_val_predict and st.plotly_chart."""

import os

import numpy as np
import pandas as pd
import plotly.express as px
import streamlit as st
from plain import FOLDS, pipeline
from sklearn import metrics
from sklearn.model_selection import cross_val_predict

SAMPLERS = {"No resampling": "none", "SMOTE": "smote", "Random oversampling": "random_over"}
SAMPLERS |= {"Random undersampling": "random_under", "ADASYN": "adasyn", "Tomek links": "tomek"}


@st.cache_data
def load() -> pd.DataFrame:
    return pd.read_csv(os.environ["PLAIN_TABLE"])


@st.cache_data
def scores_of(sampler: str, weights: object) -> np.ndarray:
    X = load()
    y = X.pop("label")
    return cross_val_predict(pipeline(X, sampler, weights), X, y, cv=FOLDS, method="predict_proba")[:, 1]


st.set_page_config(layout="wide")
st.title("Plain Lab")
sampler = SAMPLERS[st.sidebar.selectbox("Resampler", list(SAMPLERS))]
mode = st.sidebar.segmented_control("Class weights", ["None", "Balanced", "Custom"], default="None")
weights = {"Balanced": "balanced", "Custom": {0: 1, 1: 5}}.get(mode)
threshold = st.slider("Decision threshold", 0.0, 1.0, 0.5)
y, runs = load()["label"], {"untouched": scores_of("none", None), "recipe": scores_of(sampler, weights)}

table, roc, pr = {}, [], []
for column, (name, scores) in zip(st.columns(2), runs.items(), strict=True):
    flagged = scores >= threshold
    column.table(metrics.confusion_matrix(y, flagged))
    at = (metrics.recall_score, metrics.f1_score, metrics.balanced_accuracy_score, metrics.matthews_corrcoef)
    over = (metrics.roc_auc_score, metrics.average_precision_score, metrics.brier_score_loss)
    table[name] = {f.__name__: f(y, flagged) for f in at} | {f.__name__: f(y, scores) for f in over}
    fpr, tpr, _ = metrics.roc_curve(y, scores)
    roc.append(pd.DataFrame({"fpr": fpr, "recall": tpr, "run": name}))
    precision, recall, cuts = metrics.precision_recall_curve(y, scores, drop_intermediate=True)
    pr.append(pd.DataFrame({"recall": recall[:-1], "precision": precision[:-1], "threshold": cuts, "run": name}))
st.table(table)

figures = [
    px.line(pd.concat(roc), x="fpr", y="recall", color="run", render_mode="svg"),
    px.line(pd.concat(pr), x="recall", y="precision", color="run", render_mode="svg"),
    px.histogram(x=runs["recipe"], color=y, histnorm="probability", nbins=30).add_vline(threshold),
    px.line(pr[1], x="threshold", y=["precision", "recall"], render_mode="svg").add_vline(threshold),
]
for column, figure in zip(st.columns(4), figures, strict=True):
    column.plotly_chart(figure)
