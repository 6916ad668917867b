import pickle
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn.base import clone
from sklearn.metrics import accuracy_score, average_precision_score, log_loss, recall_score, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from imbcore.errors import ImbcoreError
from imbcore.techniques.network import Network, train_together
from imbcore.techniques.network.scoring import Encoded
from imbcore.techniques.network.stack import Stack
from imbcore.values import Rows

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def make_rows(count=60, columns=4, classes=2, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(count) % (classes + 1) % classes)
    return Rows(rng.normal(size=(count, columns)) + 0.5 * y[:, None], y, rng.uniform(0.5, 3, count))


def make_stack(network, rows):
    targets = np.eye(rows.y.max() + 1)[rows.y]
    return Stack(network, [Encoded(rows.X, targets, rows.weights)], [np.random.default_rng(0)])


def train(network, training, validation=None):
    list(train_together([network], [training], validation and [validation]))
    return network


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "options",
    [{}, {"layers": ()}, {"l1": 0.1}, {"l2": 0.1}, {"dropout": 0.3}, {"l1": 0.1, "l2": 0.2, "dropout": 0.3}],
    ids=str,
)
def test_weighted_gradients_match_finite_differences(options, classes):
    network = Network(**{"layers": (5, 3)} | options)
    stack = make_stack(network, make_rows(12, classes=classes))
    # Zero biases would put some rows exactly on a ReLU's corner.
    stack.parameters += np.random.default_rng(1).normal(0, 0.3, stack.parameters.shape)
    X, targets, shares, *masks = next(stack.batches())

    def loss():
        signal, penalty = X[0, :, :-1], 0
        for depth, layer in enumerate(stack.layers_of(0)):
            if depth:
                signal = np.maximum(signal, 0) * (masks[depth - 1][0, :, :-1] if masks else 1)
            signal = signal @ layer[:-1] + layer[-1]
            penalty += network.l1 * np.abs(layer[:-1]).sum() + network.l2 * (layer[:-1] ** 2).sum()
        if classes == 2:
            chance = np.where(targets[0] == 1, expit(signal), expit(-signal)).ravel()
        else:
            chance = softmax(signal, axis=1)[targets[0] == 1]
        return penalty - shares.ravel() @ np.log(chance)

    slopes = []
    for index, value in enumerate(stack.parameters[0].copy()):
        stack.parameters[0, index] = value + 1e-6
        above = loss()
        stack.parameters[0, index] = value - 1e-6
        slopes.append((above - loss()) / 2e-6)
        stack.parameters[0, index] = value
    stack.backpropagate(X, targets, shares, *masks)
    assert_allclose(stack.gradient[0], slopes, atol=1e-7)


@pytest.mark.parametrize(
    ("options", "gradients", "moves"),
    [
        ({"optimiser": "sgd"}, [2, -1], [0.2, -0.1]),
        ({"optimiser": "sgd", "momentum": 0.5, "decay": 1}, [2, -1], [0.2, 0.5 * 0.2 - 0.05]),
        # The mean squares are 0.4, then 0.9 x 0.4 + 0.1.
        ({"optimiser": "rmsprop"}, [2, -1], [0.2 / 0.4**0.5, -0.1 / 0.46**0.5]),
        # The second mean is 0.08 and mean square 0.004996, before their corrections of 0.19 and 0.001999.
        ({"optimiser": "adam"}, [2, -1], [0.1, 0.1 * (0.08 / 0.19) / (0.004996 / 0.001999) ** 0.5]),
        # Tiny gradients show where epsilon goes: under RMSprop's root, and outside Adam's.
        ({"optimiser": "rmsprop"}, [1e-3], [1e-4 / 2e-7**0.5]),
        ({"optimiser": "adam"}, [1e-7], [0.1 * 0.001**0.5 / (0.001**0.5 + 1)]),
    ],
)
def test_optimiser_steps_match_hand_worked_values(options, gradients, moves):
    stack = make_stack(Network(rate=0.1, **options), make_rows(12))
    for epoch, (gradient, move) in enumerate(zip(gradients, moves, strict=True), start=1):
        stack.backpropagate = lambda *_, gradient=gradient: stack.gradient.fill(gradient)
        before = stack.parameters.copy()
        stack.run_epoch(epoch)
        assert_allclose(before - stack.parameters, move, rtol=1e-5)


def test_an_epoch_takes_each_row_once_and_averages_a_short_batch_over_its_own_rows():
    rows = Rows(np.arange(1.0, 6)[:, None], np.array([0, 1, 0, 1, 0]), np.ones(5))
    X, _, shares = map(np.array, zip(*make_stack(Network(batch_size=2), rows).batches(), strict=True))
    assert sorted(X[..., 0].ravel()) == [0, 1, 2, 3, 4, 5]
    assert shares.ravel().tolist() == [0.5, 0.5, 0.5, 0.5, 1, 0]


def test_dropout_silences_its_share_of_units_and_scales_up_the_rest():
    stack = make_stack(Network(layers=(200,), batch_size=60, dropout=0.2), make_rows())
    mask = next(stack.batches())[-1][..., :-1]
    assert set(mask.ravel()) == {0, 1.25}
    assert (mask == 0).mean() == pytest.approx(0.2, abs=0.02)


def test_kernels_start_within_glorots_limit_and_biases_at_zero():
    first = make_stack(Network(layers=(596,)), make_rows()).layers_of(0)[0]
    assert (first.min(), first.max()) == pytest.approx((-0.1, 0.1), abs=0.001)
    assert not first[-1].any()


@pytest.mark.parametrize("optimiser", ["adam", "rmsprop", "sgd"])
def test_integer_weights_equal_repeated_rows_at_full_batch(optimiser):
    rows, times = make_rows(), np.arange(60) % 4
    network = Network(batch_size=1000, optimiser=optimiser, rate=0.01, l2=0.01, random_state=0)
    weighted = clone(network).fit(rows.X, rows.y, sample_weight=times)
    repeated = clone(network).fit(rows.X.repeat(times, axis=0), rows.y.repeat(times))
    assert_allclose(weighted.predict_proba(rows.X), repeated.predict_proba(rows.X), atol=1e-9)


@pytest.mark.parametrize(
    "options",
    [
        {"dropout": 0.2, "l2": 0.01},
        {"optimiser": "rmsprop", "early_stopping": True, "patience": 2, "dropout": 0.1},
        {"optimiser": "sgd", "momentum": 0.8, "decay": 0.05, "l1": 0.01},
    ],
    ids=str,
)
def test_stacked_training_equals_separate_training(options):
    shapes = [(60, 4, 2), (33, 6, 2), (7, 3, 2), (61, 4, 2), (45, 4, 3), (50, 5, 3), (50, 4, 4)]
    training = [make_rows(*shape, seed=seed) for seed, shape in enumerate(shapes)]
    validation = [make_rows(20 + seed, *shape[1:], seed=50 + seed) for seed, shape in enumerate(shapes)]
    networks = [Network(epochs=15, batch_size=10, rate=0.03, random_state=k, **options) for k in range(7)]
    list(train_together(networks, training, validation))
    for stacked, rows, held in zip(networks, training, validation, strict=True):
        alone = train(clone(stacked), rows, held)
        assert_allclose(stacked.predict_proba(held.X), alone.predict_proba(held.X), atol=1e-9)
        assert_allclose([*map(astuple, stacked.history_)], [*map(astuple, alone.history_)], atol=1e-9)
        assert (stacked.best_epoch_, stacked.stopped_epoch_) == (alone.best_epoch_, alone.stopped_epoch_)
    if options.get("early_stopping"):
        assert len({network.stopped_epoch_ for network in networks}) > 2


def test_networks_with_different_settings_each_keep_their_own():
    rows = make_rows()
    networks = [Network(epochs=2, random_state=0), Network(epochs=3, optimiser="sgd", random_state=0)]
    assert list(train_together(networks, [rows, rows])) == [1, 2, 3]
    for network in networks:
        assert_array_equal(network.predict_proba(rows.X), train(clone(network), rows).predict_proba(rows.X))


def test_a_seed_reproduces_a_run_and_another_seed_does_not():
    rows = make_rows()
    first, again, other = (
        train(Network(dropout=0.2, early_stopping=True, random_state=seed), rows).predict_proba(rows.X)
        for seed in (1, 1, 2)
    )
    assert_array_equal(first, again)
    assert np.abs(first - other).max() > 0.01


def test_a_network_saved_mid_run_equals_a_shorter_run():
    rows, network = make_rows(), Network(epochs=9, dropout=0.1, decay=0.1, random_state=0)
    saved = {epoch: pickle.dumps(network) for epoch in train_together([network], [rows])}
    shorter = train(clone(network).set_params(epochs=4), rows)
    assert_array_equal(pickle.loads(saved[4]).predict_proba(rows.X), shorter.predict_proba(rows.X))
    assert (network.history_, network.best_epoch_, network.stopped_epoch_) == ([], None, None)


@pytest.mark.parametrize(("classes", "positive"), [(2, 1), (2, 0), (3, 2)])
def test_history_equals_scikit_learns_metrics(classes, positive):
    both = [make_rows(columns=2, classes=classes, seed=seed) for seed in (0, 1)]
    both = [Rows(rows.X.round(), rows.y, rows.weights) for rows in both]  # Rounding makes tied scores.
    network = Network(epochs=4, rate=0.05, l2=0.01, dropout=0.1, positive=positive, random_state=0)
    for epoch in train_together([network], both[:1], both[1:]):
        expected = []
        for rows in both:
            probabilities, predicted = network.predict_proba(rows.X), network.predict(rows.X)
            expected += [
                log_loss(rows.y, probabilities, sample_weight=rows.weights),
                accuracy_score(rows.y, predicted),
                recall_score(rows.y == positive, predicted == positive),
                average_precision_score(rows.y == positive, probabilities[:, positive]),
            ]
        assert astuple(network.history_[epoch - 1]) == pytest.approx(expected)


def test_validation_rows_of_an_unseen_class_count_as_errors_but_not_in_the_loss():
    rows = make_rows()
    held = Rows(rows.X, np.where(rows.y == 1, 7, 0))
    network = train(Network(epochs=2, random_state=0), rows, held)
    last, known = network.history_[-1], network.predict_proba(rows.X[rows.y == 0])
    assert last.val_loss == pytest.approx(-np.log(known[:, 0]).mean())
    assert last.val_accuracy == pytest.approx(accuracy_score(held.y, network.predict(rows.X)))
    assert (last.val_recall, last.val_average_precision) == (0, 0)


@pytest.mark.parametrize("monitor", ["loss", "accuracy", "recall", "average_precision"])
def test_early_stopping_restores_the_best_weights(monitor):
    rows, held = make_rows(), make_rows(seed=1)
    network = Network(epochs=200, rate=0.02, early_stopping=True, patience=5, monitor=monitor, random_state=0)
    epochs = list(train_together([network], [rows], [held]))
    values = [getattr(epoch, f"val_{monitor}") for epoch in network.history_]
    best = 1 + int(np.argmin(values) if monitor == "loss" else np.argmax(values))
    assert (network.best_epoch_, network.stopped_epoch_, epochs[-1]) == (best, best + 5, best + 5)
    shorter = train(Network(epochs=best, rate=0.02, random_state=0), rows)
    assert_array_equal(network.predict_proba(held.X), shorter.predict_proba(held.X))


def test_early_stopping_restores_the_best_weights_when_the_epochs_run_out_first():
    rows, held = make_rows(), make_rows(seed=1)
    network = train(Network(epochs=60, rate=0.02, early_stopping=True, patience=99, random_state=0), rows, held)
    losses = [epoch.val_loss for epoch in network.history_]
    assert network.stopped_epoch_ is None
    assert min(losses) < losses[-1]
    assert log_loss(held.y, network.predict_proba(held.X), sample_weight=held.weights) == pytest.approx(min(losses))


def test_fit_holds_out_a_stratified_share_for_early_stopping():
    # Without information in the columns, accuracy is the majority's share of the rows.
    network = Network(rate=0.05, early_stopping=True, random_state=0)
    last = network.fit(np.zeros((100, 1)), np.arange(100) < 10).history_[-1]
    assert (last.accuracy, last.val_accuracy) == (0.9, 0.9)


@pytest.mark.parametrize(
    "options",
    [{"optimiser": "sgd", "rate": 1e9}, {"rate": 1e300}, {"rate": 1e3}, {"optimiser": "sgd", "l2": 1e5}],
    ids=str,
)
def test_divergence_names_the_mend_and_leaves_no_nan_in_the_curves(options):
    network = Network(random_state=0, **options)
    with pytest.raises(ImbcoreError, match=r"diverged in epoch \d+.*Lower the learning rate"):
        train(network, make_rows(), make_rows(seed=1))
    assert np.isfinite([*map(astuple, network.history_)]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"layers": (10_000, 10_000)}, "100,070,001 parameters.*smaller layers"),
        ({"layers": (8, 0)}, "layers must be whole numbers"),
        ({"batch_size": 2.5}, "batch size must be a whole number"),
        ({"rate": float("nan")}, "rate must be above 0"),
        ({"l2": -1}, "l2 must be 0 or more"),
        ({"dropout": 1}, "dropout must be at least 0 and below 1"),
        ({"optimiser": "newton"}, "adam, rmsprop, sgd"),
        ({"monitor": "f1"}, "loss, accuracy, recall"),
        ({"positive": 2}, "one of the classes"),
    ],
    ids=str,
)
def test_absurd_settings_are_refused_with_advice(options, message):
    with pytest.raises(ImbcoreError, match=message):
        train(Network(**options), make_rows())


def test_the_default_ranks_framingham_patients_with_an_auc_of_at_least_70_percent(real_file):
    table = pd.read_csv(real_file("framingham.csv"))
    y = table.pop("TenYearCHD")
    model = make_pipeline(StandardScaler(), Network(random_state=0))
    risk = cross_val_predict(model, table.fillna(table.median()), y, cv=5, method="predict_proba")[:, 1]
    assert roc_auc_score(y, risk) >= 0.70


# A full batch makes weights equal repeated rows, and the higher rate learns the checks' tasks in time.
@parametrize_with_checks([Network(batch_size=1000, rate=0.02)])
def test_scikit_learns_estimator_checks_pass(estimator, check):
    check(estimator)
