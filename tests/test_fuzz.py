"""Random small, awkward tables through the whole core: nothing but an ImbcoreError may escape."""

import json
import os
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import imbcore
from imbcore import MODELS, SAMPLERS, Goal, ImbcoreError, Recipe, Task, Validation
from imbcore.data.profile import summarise
from imbcore.data.table import KINDS
from imbcore.evaluation import decision, resampled_table
from imbcore.figures import classes, compared, resampled
from imbcore.figures.panel import CHARTS, Panel, series_of
from imbcore.summaries.decisions import describe_decision
from imbcore.techniques.goals import AIMS, COMPARABLE

COLUMNS = (
    lambda r, n: r.normal(size=n),
    lambda r, n: r.lognormal(0, 8, n),
    lambda r, n: r.integers(0, r.integers(2, 6), n),
    lambda r, n: r.random(n) < 0.2,
    lambda r, n: r.choice(["a", "A ", "b", "NA", "<i>", "", "(missing)"], n),
    lambda r, n: [f"level {it}" for it in r.integers(0, 45, n)],
    lambda r, n: [
        " ".join(r.choice(["the", "cat", "won", "prize", "a", "dog", "!"], r.integers(0, 9))) for _ in range(n)
    ],
    lambda r, n: pd.Timestamp("2020-01-01") + pd.to_timedelta(r.integers(0, 900, n), "D"),
    lambda r, n: np.where(np.arange(n) < 2, 1.5, np.nan),
)
QUICK_MODELS = [name for name in MODELS if name not in ("easy_ensemble", "autoencoder")]
SMALL = {"n_estimators": 3, "max_iter": 3, "epochs": 2}


def attempts(random):
    def pick(options):
        return list(options)[random.integers(len(options))]

    rows = pick([12, 40, 90, 200])
    frame = pd.DataFrame({f"c{n}": pick(COLUMNS)(random, rows) for n in range(random.integers(1, 5))})
    frame = frame.mask(random.random(frame.shape) < pick([0, 0, 0.3]))
    frame["label"] = random.choice(*pick([(2, rows, True, [0.8, 0.2]), (4, rows, True, [0.6, 0.25, 0.13, 0.02])]))
    kinds = {"c0": pick(KINDS)} if random.random() < 0.3 else {}
    task = Task.from_table(frame, "label", pick([None, None, 0]), kinds=kinds, fill=pick(["median", "constant"]))
    task = imbcore.set_aside(task, 0.2) if random.random() < 0.2 else task
    model = pick([*QUICK_MODELS, *["logistic"] * 8])
    options = {it.id: SMALL[it.id] for it in MODELS[model].options if it.id in SMALL}
    sampler = pick([name for name in SAMPLERS if name not in ("condensed_nn", "instance_hardness")])
    calibration, tune = pick(["none", "none", "none", "prior", "sigmoid", "isotonic"]), pick([None] * 9 + ["weights"])
    weights = pick([None, "balanced", 3]) if MODELS[model].takes_weights else None
    recipe = Recipe(sampler, pick([1, 0.4]), weights, model, model_options=options, calibration=calibration, tune=tune)
    plan = Validation(pick([2, 3]), kind=pick(["folds", "folds", "split", "group", "time"]), column="c0")

    def lab():
        run = imbcore.evaluate(task, recipe, plan)
        panel = Panel(series_of(run), series_of(run), "a", "b", charts=tuple(CHARTS), twin=True)
        return json.dumps(panel.payload(panel.markers(panel.figures())), allow_nan=False), run.notes, run.per_class()

    def picture():
        axes = pick([None, (pick(task.columns_of("number", "category", "date") or ["c0"]),) * 2])
        drawn = resampled_table.picture(task, recipe.sampling, axes if task.columns_of("number") else None)
        return resampled.scatter(task, drawn, True, None, 0.5), imbcore.resample(task, recipe)

    def comparison():
        result = imbcore.compare(task, [recipe], plan, pick(COMPARABLE))
        return result.conclusion, compared.differences(result), compared.per_fold(result)

    def decide():
        chosen = imbcore.decide(task, recipe, Goal(pick(AIMS)), plan)
        return (
            describe_decision(chosen),
            decision.intervals(chosen.honest),
            decision.worst_errors(task, chosen.run, 0.5),
        )

    return [
        lab,
        picture,
        comparison,
        decide,
        lambda: (summarise(task.frame), [classes.column_by_class(task, name) for name in task.kinds]),
        lambda: compile(imbcore.script(task, recipe, plan), "script.py", "exec"),
        lambda: imbcore.deploy(task, recipe, plan).predict(frame),
    ]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("batch", range(int(os.environ.get("FUZZ_BATCHES", "3"))))
def test_only_messages_escape(batch):
    results = []
    for seed in range(15 * batch, 15 * batch + 15):
        with suppress(ImbcoreError):
            for attempt in attempts(np.random.default_rng(seed)):
                with suppress(ImbcoreError):
                    results.append(attempt())
    assert len(results) > 20, "most of the attempts should get as far as a result"
