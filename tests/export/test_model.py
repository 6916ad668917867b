"""An exported model runs with none of this project installed."""

import ast
import json
import sys
from importlib import metadata

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import imbcore
from imbcore import MODELS, SAMPLERS, Recipe, Task
from imbcore.export import bundle
from tests import tables

SMALL = {"n_estimators": 3, "max_iter": 3, "epochs": 2}
SCORE_EACH = """
import json, pathlib, pickle, sys
sys.path.insert(0, "0")
models = sorted(pathlib.Path().glob("*/model.pkl"), key=lambda it: int(it.parent.name))
print(json.dumps([pickle.loads(it.read_bytes()).score_table("new.csv")["score"].tolist() for it in models]))
"""


def test_predict_py_gives_the_python_models_scores_for_one_row_or_many(tmp_path, run_alone):
    cells = tables.awkward_cells()
    cells.to_csv(tmp_path / "train.csv", sep=";", index=False, encoding="cp1252")
    task = Task.from_table(imbcore.read_table(tmp_path / "train.csv"), "label", lemmatise=True)
    model = imbcore.deploy(task, Recipe("smote", calibration="sigmoid"), threshold=0.2)
    folder, expected = imbcore.export_model(model, tmp_path / "model"), model.score_table(task.frame)
    for rows in (cells.query("amount == '9.500' and pain == 'Sévère'").index[:1], cells.index):
        cells.loc[rows].drop(columns="label").to_csv(tmp_path / "new.csv", sep=";", index=False, encoding="cp1252")
        run_alone(folder / "predict.py", "new.csv", "out.csv")
        out = pd.read_csv(tmp_path / "out.csv", dtype={"code": str})
        np.testing.assert_allclose(out["score"], expected["score"][rows], atol=1e-12)
        assert out["prediction"].tolist() == np.where(out["score"] >= 0.2, "bad", "good").tolist()
        assert out["code"].tolist() == cells["code"][rows].tolist()
    assert "opened: date, day first" in (folder / "MODEL_CARD.md").read_text()
    assert f"simplemma=={metadata.version('simplemma')}" in (folder / "requirements.txt").read_text()
    cells.drop(columns="pain").to_csv(tmp_path / "new.csv", index=False)
    assert 'lacks "pain"' in run_alone(folder / "predict.py", "new.csv", "out.csv", fails=True)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_every_technique_and_a_class_from_a_notebook_can_be_exported(tmp_path, run_alone):
    class Mine(LogisticRegression):
        pass

    task = Task.from_table(frame := tables.mixed())
    frame[:5].to_csv(tmp_path / "new.csv", index=False)
    recipes = [*map(Recipe, SAMPLERS), Recipe(model=Mine()), Recipe("random_over", tune="grow", calibration="prior")]
    for name, entry in MODELS.items():
        recipes.append(
            Recipe(model=name, model_options={it.id: SMALL[it.id] for it in entry.options if it.id in SMALL})
        )
    models = [imbcore.deploy(task, recipe) for recipe in recipes]
    for number, model in enumerate(models):
        imbcore.export_model(model, tmp_path / str(number))
    # One process opens them all, so the first folder gets the source of every one.
    for model in models[::-1]:
        imbcore.export_model(model, tmp_path / "0")
    (tmp_path / "score.py").write_text(SCORE_EACH)
    expected = [model.score_table(frame[:5])["score"] for model in models]
    np.testing.assert_allclose(json.loads(run_alone("score.py")), expected, atol=1e-9)


def test_the_shipped_source_is_ours_and_imports_only_what_is_pinned():
    files = bundle.sources("imbcore.export.script")
    ours = (bundle.ROOT / "imbcore/techniques/pipeline.py").read_text(encoding="utf-8")
    assert files["imbalance_model/techniques/pipeline.py"].replace("imbalance_model", "imbcore") == ours
    nodes = [node for text in files.values() for node in ast.parse(text).body]
    modules = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    modules |= {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    outside = {it.partition(".")[0] for it in modules} - {"imbalance_model", *sys.stdlib_module_names}
    providers = metadata.packages_distributions()
    pinned = {line.partition("==")[0] for line in bundle.requirements()}
    assert {providers[it][0].replace("_", "-") for it in outside} | {"pyreadstat"} == pinned  # It loads on first use.
