"""Backpropagation and the optimisers, for several networks at once.

A small network's time goes on calling NumPy, not on arithmetic. So every array has an axis for the
networks, all parameters share one array, and a step writes into buffers that are made once.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np
from scipy.special import expit

from imbcore.techniques.network.scoring import Encoded, Floats

CELLS_AT_ONCE = 50_000
# Keras' constants. NumPy takes arrays faster than Python floats.
BETA_1, BETA_2, RHO, EPSILON, ZERO = (np.array(value) for value in (0.9, 0.999, 0.9, 1e-7, 0.0))
ADAM_EPSILON = np.array(EPSILON / np.sqrt(1 - BETA_2))
RMSPROP_EPSILON = np.array(EPSILON / (1 - RHO))


def layer_shapes(hidden: Sequence[int], rows: Sequence[Encoded]) -> list[tuple[int, int]]:
    """Each layer's (inputs + 1, units), wide enough for all `rows`. The extra input is the bias's one."""
    classes = rows[0].targets.shape[1]
    sizes = [max(each.X.shape[1] for each in rows), *hidden, 1 if classes == 2 else classes]
    return [(int(inputs) + 1, int(units)) for inputs, units in pairwise(sizes)]


class Stack:
    """Networks with the same settings and number of classes, each with its own rows and random numbers.

    `settings` is any one of the networks.
    """

    def __init__(self, settings: Any, rows: Sequence[Encoded], rngs: Sequence[np.random.Generator]):
        self.settings, self.rngs = settings, rngs
        self.shapes = layer_shapes(settings.layers, rows)
        self.columns = [each.X.shape[1] for each in rows]
        self.counts = np.array([len(each.X) for each in rows])
        self.batch = min(settings.batch_size, self.counts.max())
        self.steps = -(-self.counts // self.batch)

        # Weights and the optimiser's two running sums, each with a row a network.
        self.state = np.zeros((3, len(rows), sum(inputs * units for inputs, units in self.shapes)))
        self.parameters, self.velocity, self.squares = self.state
        self.gradient, self.scratch, self.l1, self.l2 = np.zeros((4, *self.parameters.shape))
        self.layers, self.gradients = self._by_layer(self.parameters), self._by_layer(self.gradient)
        for l1, l2 in zip(self._by_layer(self.l1), self._by_layer(self.l2), strict=True):
            l1[:, :-1], l2[:, :-1] = settings.l1, 2 * settings.l2
        for k, rng in enumerate(rngs):  # Glorot's uniform kernels, and zero biases.
            for layer, own in zip(self.layers, self.layers_of(k), strict=True):
                inputs, units = own[:-1].shape
                layer[k, :inputs] = rng.uniform(-1, 1, (inputs, units)) * np.sqrt(6 / (inputs + units))

        # All networks' rows end to end, then a row without weight that fills short batches. A narrower
        # network gets columns of zeros, whose weights start at zero and stay there.
        self.starts = np.cumsum(self.counts) - self.counts
        self.X = np.zeros((self.counts.sum() + 1, self.shapes[0][0]))
        self.X[:, -1] = 1
        for start, each in zip(self.starts, rows, strict=True):
            self.X[start : start + len(each.X), : each.X.shape[1]] = each.X
        outputs = self.shapes[-1][1]
        self.targets = np.vstack([*(each.targets[:, -outputs:] for each in rows), np.zeros(outputs)])
        self.weights = np.concatenate([*(each.weights for each in rows), [0]])

        self.output = np.empty((len(rows), self.batch, outputs))
        self.hidden = [_Hidden(self, depth) for depth in range(len(settings.layers))]

    def _by_layer(self, flat: Floats) -> list[Floats]:
        parts = np.split(flat, np.cumsum([inputs * units for inputs, units in self.shapes])[:-1], axis=1)
        return [part.reshape(-1, *shape) for part, shape in zip(parts, self.shapes, strict=True)]

    def layers_of(self, k: int) -> list[Floats]:
        """A copy of network k's layers, without the padding."""
        first, *rest = (layer[k] for layer in self.layers)
        return [np.vstack([first[: self.columns[k]], first[-1]]), *(layer.copy() for layer in rest)]

    def run_epoch(self, epoch: int) -> None:
        """Take each network once through its rows. `epoch` counts from one."""
        update = {"adam": self._adam, "rmsprop": self._rmsprop, "sgd": self._sgd}[self.settings.optimiser]
        steps = zip(self.batches(), self._rates(epoch), strict=True)
        finished = np.empty_like(self.state)
        # A network with fewer batches idles along with the rest, and is then put back as it finished.
        for count, last in zip(np.diff(ends := np.unique(self.steps), prepend=0), ends, strict=True):
            for _, (batch, rate) in zip(range(count), steps, strict=False):
                self.backpropagate(*batch)
                update(rate)
            finished[:, self.steps == last] = self.state[:, self.steps == last]
        # A dead unit's numbers decay towards the subnormal range, where arithmetic is many times slower.
        self.state[:] = np.where(np.abs(finished) < 1e-50, 0, finished)

    def batches(self) -> Iterator[tuple[Floats, ...]]:
        """One shuffled epoch, as the arguments of `backpropagate` for each step."""
        length, dropout = self.steps.max() * self.batch, self.settings.dropout

        def by_step(array: np.ndarray) -> np.ndarray:
            return array.reshape(len(array), -1, self.batch, *array.shape[2:]).swapaxes(0, 1)

        order = np.full((len(self.rngs), length), -1)
        masks = [np.ones((*order.shape, units + 1)) for units in self.settings.layers if dropout]
        for k, (rng, start, count) in enumerate(zip(self.rngs, self.starts, self.counts, strict=True)):
            order[k, :count] = start + rng.permutation(count)
            for mask in masks:
                mask[k, :count, :-1] = (rng.random((count, mask.shape[2] - 1)) >= dropout) / (1 - dropout)
        order = by_step(order)
        shares = self.weights.take(order) / np.maximum((order >= 0).sum(axis=2, keepdims=True), 1)
        # Gathered a few steps at a time, the rows are still in the processor's cache when they are used.
        parts = np.array_split(order, 1 + order.size * self.X.shape[1] // CELLS_AT_ONCE)
        X, targets = chain.from_iterable(self.X.take(it, axis=0) for it in parts), self.targets.take(order, axis=0)
        return zip(X, targets, shares[..., None], *map(by_step, masks), strict=True)

    def backpropagate(self, X: Floats, targets: Floats, shares: Floats, *masks: Floats) -> None:
        """Set `gradient` for one batch, whose loss is the penalty plus each row's cross-entropy x share."""
        signal = X
        for hidden in self.hidden:
            np.matmul(signal, hidden.layer, out=hidden.units)
            signal = np.maximum(hidden.signal, ZERO, out=hidden.signal)
            if masks:
                signal *= masks[hidden.depth]
        error = np.matmul(signal, self.layers[-1], out=self.output)
        if error.shape[2] == 1:
            expit(error, out=error)
        else:
            error -= error.max(axis=2, keepdims=True)
            np.exp(error, out=error)
            error /= error.sum(axis=2, keepdims=True)
        # For sigmoid and softmax alike, the slope of the cross-entropy is probability minus target.
        error -= targets
        error *= shares
        for hidden in reversed(self.hidden):
            np.matmul(hidden.signal.mT, error, out=hidden.next_gradient)
            np.matmul(error, hidden.next_transposed, out=hidden.error)
            hidden.error *= np.sign(hidden.signal, out=hidden.slope)
            if masks:
                hidden.error *= masks[hidden.depth]
            error = hidden.unit_error
        np.matmul(X.mT, error, out=self.gradients[0])
        if self.settings.l1:
            self.gradient += np.multiply(np.sign(self.parameters, out=self.scratch), self.l1, out=self.scratch)
        if self.settings.l2:
            self.gradient += np.multiply(self.parameters, self.l2, out=self.scratch)

    def _rates(self, epoch: int) -> Floats:
        """Each step's rate for each network.

        Adam and RMSprop keep decaying sums here, not averages, which saves calls in every step. The
        factors that turn the sums into averages are in these rates and in the two epsilons.
        """
        taken = (epoch - 1) * self.steps + np.arange(self.steps.max())[:, None]
        rates = self.settings.rate / (1 + self.settings.decay * taken)
        if self.settings.optimiser == "adam":
            rates *= (1 - BETA_1) / (1 - BETA_1 ** (taken + 1))
            rates *= np.sqrt((1 - BETA_2 ** (taken + 1)) / (1 - BETA_2))
        elif self.settings.optimiser == "rmsprop":
            rates /= np.sqrt(1 - RHO)
        return rates[..., None]

    def _adam(self, rate: Floats) -> None:
        self.velocity *= BETA_1
        self.velocity += self.gradient
        self.squares *= BETA_2
        self.squares += np.square(self.gradient, out=self.scratch)
        step = np.sqrt(self.squares, out=self.scratch)
        step += ADAM_EPSILON
        np.divide(self.velocity, step, out=step)
        step *= rate
        self.parameters -= step

    def _rmsprop(self, rate: Floats) -> None:
        self.squares *= RHO
        self.squares += np.square(self.gradient, out=self.scratch)
        step = np.add(self.squares, RMSPROP_EPSILON, out=self.scratch)
        np.divide(self.gradient, np.sqrt(step, out=step), out=step)
        step *= rate
        self.parameters -= step

    def _sgd(self, rate: Floats) -> None:
        self.velocity *= self.settings.momentum
        self.velocity += np.multiply(self.gradient, rate, out=self.scratch)
        self.parameters -= self.velocity


class _Hidden:
    """A hidden layer's buffers and views. `signal` is its units and then a one, for the next biases."""

    def __init__(self, stack: Stack, depth: int):
        self.depth, self.layer = depth, stack.layers[depth]
        self.next_transposed, self.next_gradient = stack.layers[depth + 1].mT, stack.gradients[depth + 1]
        shape = (len(self.layer), stack.batch, self.layer.shape[2] + 1)
        self.signal, self.error, self.slope = np.ones((3, *shape))
        self.units, self.unit_error = self.signal[..., :-1], self.error[..., :-1]
