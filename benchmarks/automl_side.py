"""Runs in the peers' environment: fits on train.csv, and prints test.csv's scores and the CPU-seconds taken."""

import json
import os
import sys

import pandas as pd

train, test = pd.read_csv("train.csv"), pd.read_csv("test.csv").drop(columns="label")
if sys.argv[1] == "autogluon":
    from autogluon.tabular import TabularPredictor

    began = sum(os.times()[:4])
    models = {"GBM": [{}, {"extra_trees": True}], "CAT": {}, "XGB": {}, "RF": {}, "XT": {}, "LR": {}}
    fitted = TabularPredictor("label", eval_metric="average_precision", verbosity=0).fit(
        train,
        hyperparameters=models,
        num_bag_folds=5,
        num_cpus=1,
        ag_args_ensemble={"fold_fitting_strategy": "sequential_local"},
    )
    scores = fitted.predict_proba(test)[1]
else:
    from flaml import AutoML

    began = sum(os.times()[:4])
    families = ["lgbm", "xgboost", "rf", "extra_tree", "lrl2"]
    (fitted := AutoML()).fit(
        dataframe=train, label="label", metric="ap", time_budget=10, n_jobs=1, estimator_list=families, verbose=0
    )
    scores = fitted.predict_proba(test)[:, 1]
print(json.dumps([list(map(float, scores)), sum(os.times()[:4]) - began]))
