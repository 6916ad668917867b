"""One split's training rows, at each stage between the table and the model."""

from dataclasses import dataclass, replace

from imbcore.cache import Memo
from imbcore.data.splitters import Split, Splitter
from imbcore.techniques.preprocessing import Coded, Coder, Encoder
from imbcore.techniques.resampling import Resampled, Sampling, apply_step
from imbcore.values import Array, Matrix


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`split` picks from all of `rows`, which `coded` holds as numbers.

    Each stage is computed when it is asked for. Cross-validation passes memos, so that recipes share stages.
    """

    rows: Splitter
    coder: Coder
    coded: Coded
    split: Split
    matrices: Memo = Memo()
    resamplings: Memo = Memo()

    @property
    def y(self) -> Array:
        return self.rows.y[self.split.train]

    def held_out(self) -> tuple[Coded, Array]:
        return self.coded.take(self.split.test), self.rows.y[self.split.test]

    def encode(self) -> tuple[Encoder, Matrix]:
        """Preprocessing fitted on the training rows, and those rows as a matrix."""

        def compute() -> tuple[Encoder, Matrix]:
            training = self.coder.hide_gaps(self.coded.take(self.split.train), self.split.plan.seed)
            encoder = Encoder(self.coder, training, self.coded.gaps | self.split.for_new_rows)
            return encoder, encoder.transform(training)

        return self.matrices(self.split, compute)

    def resample(self, sampling: Sampling, encoded: tuple[Encoder, Matrix] | None = None) -> Resampled:
        """Pass what `encode` gave, if it is at hand."""

        def compute() -> Resampled:
            encoder, X = encoded or self.encode()
            before, seed = sampling.before, self.split.plan.seed
            start = Resampled.unchanged(self.y) if before is None else self.resample(before, (encoder, X))
            return apply_step(sampling, X, start, encoder.layout, self.rows.classes, seed, self.resamplings)

        return self.resamplings((self.split, sampling), compute)

    def inner_folds(self) -> list["TrainingSet"]:
        return [replace(self, split=split) for split in self.rows.inner_folds(self.split)]

    def hold_out(self) -> "TrainingSet":
        return replace(self, split=self.rows.hold_out(self.split))
