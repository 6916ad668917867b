import contextlib
import io
import json
import pickle
import runpy
import sys

import numpy as np
import pandas as pd
import pytest
from imblearn.combine import SMOTEENN
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import KFold

import imbcore
from imbcore import MODELS, SAMPLERS, Recipe, Task, Validation
from tests import tables

AWKWARD = {"v0": 'it\'s "x"', "v3": "'); import os; os._exit(3) #", "v4": "{a}\\b", "v5": "größe €", "label": '"""y"""'}
FEW_TREES = {"n_estimators": 5}


# The table, the task's choices, the recipe, the plan, and whether the script holds none of our source.
CASES = {
    "smotenc": (tables.mixed, {}, Recipe("smote", 0.6, "balanced"), Validation(), True),
    "smoten": (tables.categorical, {}, Recipe("smote", model="tree"), Validation(3), True),
    "gaps": (tables.gappy, {"fill": "mean"}, Recipe("smote_enn", weights=2), Validation(seed=4), True),
    "names": (
        lambda: tables.mixed().rename(columns=AWKWARD),
        {"target": AWKWARD["label"]},
        Recipe("tomek"),
        Validation(),
        True,
    ),
    "split": (tables.numeric, {}, Recipe("near_miss", 0.5, model="svm"), Validation(kind="split"), True),
    "group": (
        tables.dated,
        {},
        Recipe("random_under", model="forest", model_options=FEW_TREES),
        Validation(kind="group", column="site"),
        True,
    ),
    "time": (tables.dated, {}, Recipe(weights=3), Validation(3, kind="time", column="when"), True),
    "given splitter": (tables.numeric, {}, Recipe(model=ExtraTreesClassifier(5)), KFold(3), False),
    "own sampler": (tables.mixed, {}, Recipe(SMOTEENN()), KFold(3, shuffle=True, random_state=2), False),
    "text": (tables.text, {"target": "kind", "stop_words": True}, Recipe("random_over"), Validation(), True),
    "chinese text": (
        lambda: tables.text().assign(message=lambda it: it.message.str.replace(" ", "的话")),
        {"target": "kind"},
        Recipe(),
        Validation(),
        False,
    ),
    "codes and times": (
        lambda: tables.numeric().assign(dx=["042", "0042", "250"] * 100, at=[f"{n % 24}:30" for n in range(300)]),
        {"target": "label"},
        Recipe(),
        Validation(),
        False,
    ),
    "many classes": (tables.many_classes, {}, Recipe("smote", weights={"mid": 2}), Validation(), True),
    "one against the rest": (tables.many_classes, {"one_vs_rest": True}, Recipe("adasyn"), Validation(), False),
    "factor": (tables.numeric, {}, Recipe("random_both", grow=3), Validation(), False),
    "copies": (tables.equal_rows, {}, Recipe("enn"), Validation(), False),
    "snapped": (tables.mixed, {}, Recipe("adasyn"), Validation(), False),
    "smote on text": (
        tables.text,
        {"target": "kind", "lemmatise": True},
        Recipe("smote", model="naive_bayes"),
        Validation(),
        False,
    ),
    "network": (
        tables.numeric,
        {},
        Recipe(model="network", model_options={"epochs": 3, "early_stopping": True}),
        Validation(),
        False,
    ),
    "tuned and calibrated": (
        tables.numeric,
        {},
        Recipe("smote", tune="ratio", calibration="sigmoid"),
        Validation(3),
        False,
    ),
}


def agree(output, run, threshold):
    printed = {name: np.nan if value is None else value for name, value in json.loads(output.splitlines()[-1]).items()}
    assert printed == pytest.approx(run.metrics(threshold), abs=1e-6, nan_ok=True)


def run_here(source, data, tmp_path, monkeypatch):
    (path := tmp_path / "script.py").write_text(source, encoding="utf-8")
    monkeypatch.setattr(sys, "argv", [str(path), str(data)])
    with contextlib.redirect_stdout(io.StringIO()) as output:
        runpy.run_path(str(path))
    return output.getvalue()


@pytest.mark.parametrize("case", CASES)
def test_a_script_prints_the_runs_metrics_and_saves_the_deployed_model(case, tmp_path, run_alone):
    make, choices, recipe, plan, is_plain = CASES[case]
    make().to_csv(data := tmp_path / "data.csv", index=False)
    task = Task.from_table(imbcore.read_table(data), **choices)
    (script := tmp_path / "script.py").write_text(source := imbcore.script(task, recipe, plan, 0.3), encoding="utf-8")
    assert (len(source.splitlines()) < 110) == is_plain
    agree(run_alone(script, data, tmp_path / "saved"), imbcore.evaluate(task, recipe, plan), 0.3)
    expected = imbcore.deploy(task, recipe, plan, 0.3).predict(task.frame)
    if (predict := tmp_path / "saved/predict.py").exists():
        run_alone(predict, data, tmp_path / "out.csv")
        assert pd.read_csv(tmp_path / "out.csv")["prediction"].tolist() == expected.tolist()
    elif len(task.classes) == 2:
        saved = pickle.loads((tmp_path / "saved/model.pkl").read_bytes())
        assert saved.predict(task.frame).tolist() == expected.tolist()


@pytest.mark.parametrize("recipe", [Recipe("smote"), Recipe(calibration="sigmoid")], ids=["plain", "ours"])
def test_a_script_prints_the_goals_cost(recipe, tmp_path, monkeypatch):
    frame = tables.numeric().assign(amount=[np.nan, *range(1, 300)]).sample(frac=1, random_state=0)
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    task, goal = Task.from_table(frame, "label", drop=["amount"]), imbcore.Goal("cost", miss_column="amount", alarm=3)
    printed = json.loads(run_here(imbcore.script(task, recipe, threshold=0.4, goal=goal), data, tmp_path, monkeypatch))
    assert printed["cost"] == pytest.approx(imbcore.decide(task, recipe, goal).curve.at(0.4).cost)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "recipe",
    [Recipe(name) for name in SAMPLERS]
    + [
        Recipe(model=name, model_options={it.id: 5 for it in entry.options if it.id in FEW_TREES})
        for name, entry in MODELS.items()
    ],
    ids=lambda recipe: recipe.label,
)
def test_every_technique_can_be_written_as_a_script(recipe, tmp_path, monkeypatch):
    # Whole numbers put many rows equally far apart, which is where two searches could disagree.
    frame = (tables.numeric(200, 40) * 3).round().astype(int).assign(label=lambda it: np.where(it.label, "bad", "ok"))
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    task, plan = Task.from_table(frame, "label"), Validation(2)
    agree(
        run_here(imbcore.script(task, recipe, plan), data, tmp_path, monkeypatch),
        imbcore.evaluate(task, recipe, plan),
        0.5,
    )


def test_an_untidy_file_with_a_final_set_and_a_sample(tmp_path, monkeypatch):
    (data := tmp_path / "data.txt").write_text(
        "Monthly export\n\n" + tables.mixed().to_csv(sep=";", decimal=",", index=False)
    )
    task = imbcore.set_aside(Task.from_table(imbcore.read_table(data)), 0.2).sample(200)
    agree(
        run_here(imbcore.script(task, Recipe("smote")), data, tmp_path, monkeypatch),
        imbcore.evaluate(task, Recipe("smote")),
        0.5,
    )


@pytest.mark.parametrize(
    "name",
    [
        "framingham.csv",
        "bank.csv",
        "Bankloan.csv",
        "ai4i2020.csv",
        "ecoli.data",
        "oil-spill.csv",
        "spam.csv",
        "PC1.arff",
    ],
)
@pytest.mark.filterwarnings("ignore:The least populated class")
def test_real_files(real_file, name, tmp_path, monkeypatch):
    task = Task.from_table(imbcore.read_table(real_file(name)))
    output = run_here(imbcore.script(task, Recipe("smote")), real_file(name), tmp_path, monkeypatch)
    agree(output, imbcore.evaluate(task, Recipe("smote")), 0.5)
