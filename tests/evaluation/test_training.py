import numpy as np
import pytest

import imbcore
from imbcore import ImbcoreError, Recipe, Task, Validation
from imbcore.evaluation import network_training
from imbcore.evaluation.cross_validation import training_set
from imbcore.evaluation.network_training import PRESETS, NetworkGrid, Trainer, grid_search
from imbcore.runtime import Abandoned, Watch, watching
from imbcore.summaries.networks import describe_training
from tests import tables


def network(sampler="none", **options):
    return Recipe(sampler, model="network", model_options=options)


def trained(task, recipe):
    return list(Trainer(task, recipe, Validation()).run())[-1]


def test_validation_rows_are_split_off_before_resampling():
    task = Task.from_table(tables.numeric(500, 50))
    split = imbcore.splits(task, Validation())[0]
    held, pipeline = training_set(task, split).hold_out(), imbcore.make_pipeline(task, network("random_over"))
    rows, watched = pipeline.prepare(held), pipeline.validation_rows(held)
    assert (np.bincount(rows.y).tolist(), np.bincount(watched.y).tolist()) == ([288, 288], [72, 8])
    assert not np.isin(watched.X[:, 0], rows.X[:, 0]).any()
    assert not np.isin(held.split.test, split.test).any()


def test_overfitting_is_called_and_early_stopping_ends_it():
    task = imbcore.example("noise")
    wide = {"layers": "64, 64", "rate": 0.01, "epochs": 80}
    assert describe_training(trained(task, network(**wide))).startswith("It overfits")
    assert "does not clearly overfit" in describe_training(trained(task, network(epochs=5)))
    stopped = trained(task, network(**wide, early_stopping=True, patience=5))
    assert stopped.stopped_epoch == stopped.best_epoch + 5 == len(stopped.history)


def test_shorter_epoch_counts_are_read_off_the_longest_run():
    task, plan = Task.from_table(tables.numeric()), Validation(3)
    table = list(grid_search(task, network(), NetworkGrid((16, 64), (2, 6), ("adam", "rmsprop")), plan))[-1]
    alone = imbcore.compare(task, [network(batch_size=64, epochs=2, optimiser="rmsprop")], plan, "roc_auc").table
    assert len(table) == 8
    assert table.query("batch_size == 64 and epochs == 2 and optimiser == 'rmsprop'")[
        "roc_auc"
    ].item() == pytest.approx(alone["roc_auc"][0])


def test_divergence_is_a_message():
    with pytest.raises(ImbcoreError, match="Lower the learning rate"):
        trained(Task.from_table(tables.numeric()), network(optimiser="sgd", rate=100, momentum=0.99))


def test_every_preset_trains_for_300_epochs_in_batches_of_10():
    assert {(it.model_options["epochs"], it.model_options["batch_size"]) for it in PRESETS.values()} == {(300, 10)}


def test_stopped_training_carries_on_from_its_epoch_to_the_same_end(monkeypatch):
    monkeypatch.setattr(network_training, "SECONDS_BETWEEN_VIEWS", 0)
    recipe, watch = Recipe(model="network", model_options={"epochs": 8}), Watch()
    trainer, whole = (Trainer(Task.from_table(tables.numeric()), recipe, Validation()) for _ in range(2))
    with watching(watch), pytest.raises(Abandoned):
        for so_far in trainer.run():
            watch.stopped = len(so_far.history) == 3
    first, *_, last = trainer.run()
    assert len(first.history) > 3
    assert last.history.equals(list(whole.run())[-1].history)
