"""Are the verdicts and the tuned scores honest?"""

import numpy as np
from scipy.stats import binomtest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.model_selection import StratifiedKFold, TunedThresholdClassifierCV

import imbcore
from benchmarks.printing import heading, line
from imbcore import Recipe, Task, Validation
from imbcore.data.examples import examples
from imbcore.data.generated import noise
from imbcore.evaluation.cross_validation import coded_rows, training_set

TABLES = 200


def false_verdicts() -> None:
    heading(
        "Noise tables with any verdict of better or worse, on ROC AUC", "Validation", "Tables", "Share", "95% interval"
    )
    recipes = [
        Recipe("smote"),
        Recipe("random_under"),
        Recipe("random_over"),
        Recipe("tomek"),
        Recipe(weights="balanced"),
    ]
    for plan in (Validation(), Validation(repeats=3), Validation(kind="split")):
        tables = (
            imbcore.compare(Task.from_table(noise(500, seed=seed)), recipes, plan, "roc_auc").table
            for seed in range(TABLES)
        )
        wrong = sum(table["verdict"].isin(["better", "worse"]).any() for table in tables)
        low, high = binomtest(int(wrong), TABLES).proportion_ci()
        line(plan.description, TABLES, f"{wrong / TABLES:.1%}", f"{low:.1%} to {high:.1%}")


def optimism() -> None:
    """On the tables in IMBCORE_DATA_DIR: our tuned score, less that of a fully nested search on the same folds."""
    metrics, plan, gaps = ("f1", "balanced_accuracy"), Validation(repeats=2), []
    heading("Tuned scores minus fully nested ones, logistic regression", "Table", *metrics)
    for entry in examples().values():
        if callable(entry.source) or entry.needs_download:
            continue
        task = Task.from_table(entry.table(), one_vs_rest=True)
        ours = [imbcore.compare(task, [Recipe()], plan, metric).table["tuned"][0] for metric in metrics]
        if task.counts.min() >= 20:
            gaps.append(np.subtract(ours, [_nested(task, plan, metric) for metric in metrics]))
            line(entry.label, *(f"{gap:+.3f}" for gap in gaps[-1]))
    if gaps:
        line("Mean", *(f"{gap:+.4f}" for gap in np.mean(gaps, axis=0)))


def _nested(task: Task, plan: Validation, metric: str) -> float:
    actual, scores = task.y == task.positive_code, []
    for split in imbcore.splits(task, plan):
        encoder, X = training_set(task, split).encode()
        inner = StratifiedKFold(5, shuffle=True, random_state=0)
        tuned = TunedThresholdClassifierCV(LogisticRegression(max_iter=1000), scoring=metric, cv=inner)
        tuned.fit(X, actual[split.train])
        scores.append(
            get_scorer(metric)(tuned, encoder.transform(coded_rows(task)[1].take(split.test)), actual[split.test])
        )
    return float(np.mean(scores))
