"""The classifier and its training loop, with early stopping and the checks that end in a message."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from imbcore.errors import ImbcoreError
from imbcore.techniques.network.scoring import Encoded, Epoch, Floats, log_probabilities, score
from imbcore.techniques.network.stack import Stack, layer_shapes
from imbcore.values import Rows

OPTIMISERS = ("adam", "rmsprop", "sgd")
MONITORS = ("loss", "accuracy", "recall", "average_precision")
VALIDATION_SHARE = 0.2
MAX_PARAMETERS = 2_000_000
# Training has diverged when a weight is this large, or the loss this many times what it began as.
MAX_WEIGHT, MAX_LOSS_GROWTH = 1e6, 100


class InputError(ImbcoreError, ValueError):
    """Unusable settings or rows. scikit-learn expects these to be a ValueError."""


@dataclass(eq=False, repr=False)
class Network(ClassifierMixin, BaseEstimator):
    """Dense ReLU layers under a sigmoid (two classes) or a softmax, trained on weighted cross-entropy.

    The rate at each step is `rate / (1 + decay * step)`. `momentum` is for SGD only. `l1` and `l2`
    penalise kernels, not biases, and `dropout` follows every hidden layer. `positive` is the class that
    recall and average precision are about; by default, the last.

    Training sets `layers_` (each a kernel with the biases as its last row) and `stopped_epoch_` (None
    unless patience ran out). With validation rows it also fills `history_` and sets `best_epoch_`, the
    first epoch with the best `monitor`. Early stopping always ends on that epoch's weights.
    """

    layers: Sequence[int] = (8, 8)
    epochs: int = 30
    batch_size: int = 32
    optimiser: str = "adam"
    rate: float = 0.001
    momentum: float = 0.0
    decay: float = 0.0
    l1: float = 0.0
    l2: float = 0.0
    dropout: float = 0.0
    early_stopping: bool = False
    patience: int = 10
    monitor: str = "loss"
    positive: Any = None
    random_state: int | None = None

    if TYPE_CHECKING:  # These exist only once training has begun.
        classes_: NDArray[Any] = field(init=False)
        layers_: list[Floats] = field(init=False)
        history_: list[Epoch] = field(init=False)
        best_epoch_: int | None = field(init=False)
        stopped_epoch_: int | None = field(init=False)

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        for _ in train_together([self], [Rows(X, y, sample_weight)]):
            pass
        return self

    @staticmethod
    def train_together(*args: Any) -> Iterator[int]:
        """A pipeline trains all the folds of a model that has this method in one call."""
        return train_together(*args)

    def predict_proba(self, X: ArrayLike) -> Floats:
        check_is_fitted(self, "layers_")
        checked = validate_data(self, X, dtype=np.float64, reset=False)
        with np.errstate(all="ignore"):
            probabilities = np.exp(log_probabilities(self.layers_, checked)).T
        if np.isnan(probabilities).any():
            raise InputError("Some values are too large for the network. Scale the columns.")
        return probabilities

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]


def train_together(
    networks: Sequence[Network], training: Sequence[Rows], validation: Sequence[Rows] | None = None
) -> Iterator[int]:
    """Train each network on its own rows, yielding the number of each epoch, from one, as it ends.

    After any yield every network predicts with its current weights. The results are those of separate
    training, but networks that differ only in rows, `positive` and `random_state` share each step's
    NumPy calls. Without `validation`, early stopping holds back a stratified fifth of the rows.
    """
    held_out = [None] * len(networks) if validation is None else validation
    alike: dict[str, list[_Learner]] = {}
    for network, rows, held in zip(networks, training, held_out, strict=True):
        learner = _Learner(network, rows, held)
        settings = network.get_params() | {"positive": None, "random_state": None}
        alike.setdefault(repr((settings, len(network.classes_))), []).append(learner)
    stacks = [(_stack(learners), learners) for learners in alike.values()]
    epoch = 0
    while stacks := [pair for pair in stacks if not all(learner.done for learner in pair[1])]:
        epoch += 1
        with np.errstate(all="ignore"):  # Overflow is reported as divergence, once the epoch ends.
            for stack, learners in stacks:
                stack.run_epoch(epoch)
                for k, learner in enumerate(learners):
                    if not learner.done:
                        learner.end_epoch(epoch, stack.layers_of(k))
        yield epoch


class _Learner:
    """One network in training: its checked rows, its random numbers and its best weights so far."""

    def __init__(self, network: Network, training: Rows, validation: Rows | None):
        check_settings(network)
        self.network, self.rng, self.done = network, np.random.default_rng(network.random_state), False
        X, y = validate_data(network, training.X, training.y, dtype=np.float64)
        check_classification_targets(y)
        network.classes_ = np.unique(y)
        if len(network.classes_) < 2:
            raise InputError("The training rows hold only one class. Give the network rows of two or more.")
        if network.positive not in (None, *network.classes_):
            raise InputError(f"positive must be one of the classes, not {network.positive!r}.")
        self.positive = -1 if network.positive is None else list(network.classes_).index(network.positive)
        self.training, self.validation = _encode(X, y, training.weights, network.classes_), None
        if validation is not None:
            X, y = validate_data(network, validation.X, validation.y, dtype=np.float64, reset=False)
            self.validation = _encode(X, y, validation.weights, network.classes_)
        elif network.early_stopping:
            held, weights = _hold_out(y, self.rng), self.training.weights
            self.training, self.validation = (
                _encode(X[part], y[part], weights[part], network.classes_) for part in (~held, held)
            )
        network.history_, network.best_epoch_, network.stopped_epoch_ = [], None, None
        self.best_value, self.best_epoch, self.first_loss = -np.inf, 0, 1.0
        self.best_layers: list[Floats] = []

    def rough_loss(self, layers: list[Floats]) -> float:
        """The loss on a few hundred rows, which is enough to see it explode."""
        some = slice(None, None, 1 + len(self.training.X) // 256)
        logs = log_probabilities(layers, self.training.X[some])
        return -float((logs * self.training.targets[some].T).sum()) / logs.shape[1]

    def end_epoch(self, epoch: int, layers: list[Floats]) -> None:
        network = self.network
        scored = [] if self.validation is None else [self.training, self.validation]
        scores = [value for rows in scored for value in score(layers, rows, self.positive)]
        if not (
            all(np.abs(layer).max() < MAX_WEIGHT for layer in layers)
            and self.rough_loss(layers) < MAX_LOSS_GROWTH * self.first_loss
            and np.isfinite(scores).all()
        ):
            raise ImbcoreError(
                f"Training diverged in epoch {epoch}: the loss or the weights exploded. Lower the learning "
                f"rate (now {network.rate:g}), the momentum or the penalties, and scale the columns."
            )
        network.layers_, self.done = layers, epoch == network.epochs
        if not scores:
            return
        network.history_.append(latest := Epoch(*scores))
        value = -latest.val_loss if network.monitor == "loss" else getattr(latest, f"val_{network.monitor}")
        if value > self.best_value:
            self.best_value, self.best_epoch, self.best_layers = value, epoch, layers
            network.best_epoch_ = epoch
        elif network.early_stopping and epoch - self.best_epoch >= network.patience:
            network.stopped_epoch_, self.done = epoch, True
        if network.early_stopping and self.done:
            network.layers_ = self.best_layers


def _encode(X: Floats, y: NDArray[Any], given: ArrayLike | None, classes: NDArray[Any]) -> Encoded:
    weights = np.ones(len(y)) if given is None else np.asarray(given, dtype=np.float64)
    if weights.shape != y.shape or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("Give one weight for each row, finite and not negative.")
    targets = (y[:, None] == classes).astype(np.float64)
    # A validation row of a class never trained on counts as an error, but its infinite loss is left out.
    weights = weights * targets.sum(axis=1)
    if not weights.any():
        raise InputError("The weights are all zero. Give some rows of a trained class a weight above zero.")
    weights /= weights.max()
    return Encoded(X, targets, weights / weights.mean())


def _hold_out(y: NDArray[Any], rng: np.random.Generator) -> NDArray[np.bool_]:
    """Mark a share of each class for validation: at least one row, but never its only one."""
    held = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        if len(members := np.flatnonzero(y == label)) > 1:
            held[rng.permutation(members)[: max(1, round(VALIDATION_SHARE * len(members)))]] = True
    if not held.any():
        raise InputError("There are too few rows to hold some back. Turn early stopping off.")
    return held


def check_settings(network: Network) -> None:
    def require(names: str, allowed: Callable[[Any], bool], rule: str) -> None:
        for name in names.split():
            if not allowed(value := getattr(network, name)):
                raise InputError(f"The network's {name.replace('_', ' ')} must be {rule}, not {value!r}.")

    def counts(value: Any) -> bool:
        return isinstance(value, Integral) and 1 <= int(value) < 2**63

    require("layers", lambda sizes: all(map(counts, sizes)), "whole numbers of units, each 1 or more")
    require("epochs batch_size patience", counts, "a whole number, 1 or more")
    require("rate", lambda value: 0 < value < np.inf, "above 0")
    require("decay l1 l2", lambda value: 0 <= value < np.inf, "0 or more")
    require("momentum dropout", lambda value: 0 <= value < 1, "at least 0 and below 1")
    require("early_stopping", lambda value: value in (True, False), "True or False")
    require("optimiser", lambda value: value in OPTIMISERS, f"one of {', '.join(OPTIMISERS)}")
    require("monitor", lambda value: value in MONITORS, f"one of {', '.join(MONITORS)}")


def _stack(learners: Sequence[_Learner]) -> Stack:
    """Stack the learners, unless they would be absurdly large."""
    network, rows = learners[0].network, [learner.training for learner in learners]
    parameters = sum(inputs * units for inputs, units in layer_shapes(network.layers, rows))
    if parameters > MAX_PARAMETERS:
        raise ImbcoreError(
            f"This network would have {parameters:,} parameters, and the limit is {MAX_PARAMETERS:,}. "
            "Use smaller layers or fewer columns."
        )
    stack = Stack(network, rows, [learner.rng for learner in learners])
    with np.errstate(all="ignore"):
        for k, learner in enumerate(learners):
            learner.first_loss = max(1.0, learner.rough_loss(stack.layers_of(k)))
    return stack
