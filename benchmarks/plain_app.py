"""The dashboard written the plain way: st.slider, st.cache_data, pipelines and Plotly Express."""

import os

import numpy as np
import pandas as pd
import plotly.express as px
import streamlit as st
from plain import FOLDS, pipeline
from sklearn import metrics
from sklearn.decomposition import PCA
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_predict, train_test_split
from sklearn.neural_network import MLPClassifier

SAMPLERS = {"No resampling": "none", "SMOTE": "smote", "Random oversampling": "random_over"}
SAMPLERS |= {"Random undersampling": "random_under", "ADASYN": "adasyn", "Tomek links": "tomek"}
COMPARED = [(sampler, None) for sampler in ("none", "random_over", "smote", "random_under", "tomek")]
COMPARED += [("none", "balanced")]


@st.cache_data
def load() -> tuple[pd.DataFrame, pd.Series]:
    X = pd.read_csv(os.environ["PLAIN_TABLE"])
    return X, X.pop("label")


@st.cache_data
def scores_of(sampler: str, weights: object) -> np.ndarray:
    X, y = load()
    return cross_val_predict(pipeline(X, sampler, weights), X, y, cv=FOLDS, method="predict_proba")[:, 1]


def side_by_side(figures: list) -> None:
    for column, figure in zip(st.columns(len(figures)), figures, strict=True):
        column.plotly_chart(figure)


def panel(y: pd.Series, runs: dict[str, np.ndarray], start: float = 0.5, charts: int = 4) -> None:
    threshold, table, roc, pr = st.slider("Decision threshold", 0.0, 1.0, start), {}, [], []
    for column, (name, scores) in zip(st.columns(2), runs.items(), strict=False):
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
        px.histogram(x=scores, color=y, histnorm="probability", nbins=30).add_vline(threshold),
    ]
    if charts > 3:
        figures.append(
            px.line(pr[-1], x="threshold", y=["precision", "recall"], render_mode="svg").add_vline(threshold)
        )
    side_by_side(figures)


def lab() -> None:
    panel(load()[1], {"baseline": scores_of("none", None), "recipe": scores_of(sampler, weights)})


def data() -> None:
    X, y = load()
    st.file_uploader("Upload your table")
    st.plotly_chart(px.bar(y.value_counts(), orientation="h"))
    st.write(f"{X.duplicated().sum()} copied rows; {(X.nunique() == 1).sum()} constant columns.")
    st.dataframe(X.head(200))
    if st.toggle("A column by class"):
        st.plotly_chart(px.histogram(x=X.iloc[:, 0].str.len() if "text" in X else X.iloc[:, 0], color=y))


@st.cache_data
def projected(sampler: str) -> list[pd.DataFrame]:
    X, y = load()
    steps = pipeline(X, sampler)
    before = steps[0].fit_transform(X)
    projection = PCA(2).fit(before)
    stages = [(before, y), steps[1].fit_resample(before, y)]
    frames = [pd.DataFrame(projection.transform(rows), columns=["x", "y"]).assign(label=it) for rows, it in stages]
    return [frame.sample(frac=1, random_state=0).groupby("label").head(2000) for frame in frames]


def resampling() -> None:
    stages = projected("random_over" if sampler == "none" else sampler)
    side_by_side([px.scatter(it, "x", "y", color=it["label"].astype(str), render_mode="svg") for it in stages])
    scores = np.linspace(0.02, 0.98, 97)
    st.plotly_chart(px.line(x=scores, y=[-np.log(scores), -np.log(1 - scores)]))
    st.dataframe(stages[1]["label"].value_counts())


def best_threshold(y: pd.Series, scores: np.ndarray, metric: str) -> float:
    tn, fp, fn, tp, cuts = metrics.confusion_matrix_at_thresholds(y, scores)
    return float(cuts[np.argmax(2 * tp / (2 * tp + fp + fn) if "F1" in metric else tp / (tp + fn) + tn / (tn + fp))])


@st.cache_data
def folds_of(sampler: str, weights: object) -> list[list[tuple[pd.Series, np.ndarray]]]:
    X, y = load()
    cuts = RepeatedStratifiedKFold(n_repeats=3 if y.sum() < 200 else 1, random_state=0).split(X, y)
    fits = ((pipeline(X, sampler, weights).fit(X.iloc[train], y[train]), test) for train, test in cuts)
    folds = [(y[test], model.predict_proba(X.iloc[test])[:, 1]) for model, test in fits]
    return [folds[at : at + 5] for at in range(0, len(folds), 5)]


@st.cache_data
def judged(sampler: str, weights: object, metric: str) -> pd.Series:
    score, rows = metrics.f1_score if "F1" in metric else metrics.balanced_accuracy_score, []
    for repeat in folds_of(sampler, weights):
        for at, (y, scores) in enumerate(repeat):
            others = map(np.concatenate, zip(*repeat[:at], *repeat[at + 1 :], strict=True))
            rows.append({"0.5": score(y, scores >= 0.5), "tuned": score(y, scores >= best_threshold(*others, metric))})
    return pd.DataFrame(rows).mean()


def compare() -> None:
    metric = st.sidebar.selectbox("Judge by", ["F1", "Balanced accuracy"])
    table = pd.DataFrame({str(recipe): judged(*recipe, metric) for recipe in COMPARED}).T
    st.dataframe(table)
    st.plotly_chart(px.scatter(table, x=["0.5", "tuned"]))


@st.cache_data
def trained(sampler: str, weights: object, epochs: int) -> tuple[pd.DataFrame, pd.Series, dict[str, np.ndarray]]:
    X, y = load()
    X, X_test, y, y_test = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
    baseline = pipeline(X).fit(X, y).predict_proba(X_test)[:, 1]
    X, X_val, y, y_val = train_test_split(X, y, test_size=0.2, stratify=y, random_state=0)
    prepare, resample, encode, _ = pipeline(X, sampler).named_steps.values()
    X, X_val, X_test = prepare.fit_transform(X), prepare.transform(X_val), prepare.transform(X_test)
    if resample != "passthrough":
        X, y = resample.fit_resample(X, y)
    if encode != "passthrough":
        X, X_val, X_test = encode.fit_transform(X), encode.transform(X_val), encode.transform(X_test)
    if X.shape[1] > 500:
        words = np.argsort(-X.getnnz(axis=0))[:500]
        X, X_val, X_test = (it[:, words] for it in (X, X_val, X_test))
    model, history = MLPClassifier((8, 8), batch_size=32, random_state=0), []
    for epoch in range(epochs):
        model.partial_fit(X, y, classes=[0, 1])
        for part, rows, actual in (("training", X, y), ("validation", X_val, y_val)):
            p = model.predict_proba(rows)[:, 1]
            over = (metrics.log_loss(actual, p), metrics.average_precision_score(actual, p))
            at = (metrics.accuracy_score(actual, p >= 0.5), metrics.recall_score(actual, p >= 0.5))
            history.append((epoch, part, *over, *at))
    frame = pd.DataFrame(history, columns=["epoch", "part", "loss", "average precision", "accuracy", "recall"])
    return frame, y_test, {"logistic": baseline, "network": model.predict_proba(X_test)[:, 1]}


def network() -> None:
    history, y, runs = trained(sampler, weights, st.sidebar.number_input("Epochs", 1, 2000, 30))
    side_by_side([px.line(history, "epoch", name, color="part") for name in history.columns[2:]])
    panel(y, runs, charts=3)


def decide() -> None:
    goal = st.sidebar.selectbox("Goal", ["Best F1", "Best balanced accuracy"])
    y, scores = load()[1], scores_of(sampler, weights)
    panel(y, {"recipe": scores}, best_threshold(y, scores, goal), charts=3)
    st.dataframe(pd.DataFrame(metrics.classification_report(y, scores >= 0.5, output_dict=True, zero_division=0)))


st.set_page_config(layout="wide")
st.title("Plain")
sampler = SAMPLERS[st.sidebar.selectbox("Resampler", list(SAMPLERS))]
mode = st.sidebar.segmented_control("Class weights", ["None", "Balanced", "Custom"], default="None")
weights = {"Balanced": "balanced", "Custom": {0: 1, 1: 5}}.get(mode)
pages = (lab, data, resampling, compare, network, decide)
st.navigation([st.Page(page, title=page.__name__.title()) for page in pages], position="top").run()
