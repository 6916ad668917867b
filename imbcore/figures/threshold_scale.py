"""The threshold slider's scale and stops."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from imbcore.metrics import Curve
from imbcore.values import Array

EVEN_STOPS = 280
SCORE_STOPS = 50  # for each class of each curve
END = 0.02  # the share of the track at each end that leads on to exactly 0 and 1


@dataclass(frozen=True)
class Scale:
    """Log-odds from 10**-decades to its mirror image, which gives room to scores near 0 and near 1."""

    decades: int = 3

    @classmethod
    def of(cls, curves: Iterable[Curve]) -> "Scale":
        """Wide enough for all but the most extreme tenth of the positives."""
        if (last := (curves := list(curves))[-1]).direction:
            return LinearScale(low=last.sign * last.scores[-1], high=last.sign * last.scores[0])
        scores = np.concatenate([_quantiles(curve, curve.counts.tp, np.array([0.1, 0.9])) for curve in curves])
        margins = np.minimum(scores, 1 - scores)
        return cls(int(np.clip(np.ceil(-np.log10(margins[margins > 0].min(initial=1))), 3, 6)))

    def position(self, thresholds: Array) -> Array:
        """From 0 to 1 along the track."""
        edge, values = 10.0**-self.decades, np.clip(thresholds, 0, 1)
        middle = np.clip(logit(np.clip(values, edge, 1 - edge)) / logit(1 - edge), -1, 1) * (0.5 - END) + 0.5
        return middle + END * (np.minimum(values / edge, 1) - np.minimum((1 - values) / edge, 1))

    def evenly(self, count: int) -> Array:
        return expit(np.linspace(-1, 1, count) * logit(1 - 10.0**-self.decades))

    def across(self, count: int) -> Array:
        """`evenly`, with the track's two ends."""
        return np.concatenate([[0], self.evenly(count), [1]])

    @property
    def ticks(self) -> Array:
        low = 10.0 ** -np.arange(self.decades, 0, -1 if self.decades == 3 else -2)
        return np.concatenate([low, [0.5], np.round(1 - low[::-1], self.decades)])

    def stops(self, curves: Sequence[Curve], wanted: Iterable[float]) -> Array:
        """Round thresholds along the track, more where the scores are, and those `wanted` exactly."""
        shares = np.linspace(0, 1, SCORE_STOPS)
        crowded = [_quantiles(c, side, shares) for c in curves for side in (c.counts.tp, c.counts.fp)]
        values = [_rounded(self.evenly(EVEN_STOPS), 2), _rounded(np.concatenate(crowded), 3)]
        return np.unique(np.concatenate([*values, np.arange(101) / 100, list(wanted)]))


@dataclass(frozen=True)
class LinearScale(Scale):
    """A column's own units, from the value that flags everyone to the one that flags fewest."""

    low: float = 0.0
    high: float = 1.0

    def position(self, thresholds: Array) -> Array:
        return np.clip(END + (1 - 2 * END) * (thresholds - self.low) / (self.high - self.low), 0, 1)

    def across(self, count: int) -> Array:
        return np.linspace(self.low, self.high, count + 2)

    @property
    def ticks(self) -> Array:
        return self.across(3).round(int(np.ceil(1.3 - np.log10(abs(self.high - self.low)))))

    def stops(self, curves: Sequence[Curve], wanted: Iterable[float]) -> Array:
        curve, shares = curves[-1], np.linspace(0, 1, EVEN_STOPS)
        values = [curve.sign * _quantiles(curve, side, shares) for side in (curve.counts.tp, curve.counts.fp)]
        return np.unique(np.concatenate([*values, [curve.threshold_of(0)], list(wanted)]))[:: curve.sign]


def _quantiles(curve: Curve, running: Array, shares: Array) -> Array:
    return curve.scores[np.searchsorted(running[1:], np.maximum(1, shares * running[-1]).clip(max=running[-1]))]


def _rounded(values: Array, digits: int) -> Array:
    """To that many digits of the distance from 0 or 1, whichever is nearer."""
    margins = np.maximum(np.minimum(values, 1 - values), 1e-10)
    factor = 10.0 ** (digits - 1 - np.floor(np.log10(margins)))
    return np.round(values * factor) / factor


def threshold_text(threshold: float) -> str:
    """For a sentence: three digits of its distance from 0 or 1."""
    if not 0 <= threshold <= 1:
        return f"{threshold:,.6g}"
    return np.format_float_positional(_rounded(np.array([threshold]), 3)[0], trim="-")
