"""Whether new rows resemble the training rows. A model fills and scores anything, so it would never say."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from imbcore.data.schema import Column
from imbcore.errors import ImbcoreError
from imbcore.techniques.preprocessing import MOST_LEVELS
from imbcore.wording import listed, percent

FEWEST_ROWS = 10  # fewer can all be unusual by chance
SHARES = (0, 0.02, 0.25, 0.5, 0.98, 1)


@dataclass(frozen=True)
class ColumnProfile:
    """One feature in the training rows. A category with very many levels has none here, since new ones are normal."""

    name: str
    gaps: float
    levels: tuple[object, ...] = ()
    quantiles: tuple[float, ...] = ()  # at SHARES

    @classmethod
    def of(cls, column: Column, values: pd.Series) -> Self:
        gaps = float(values.isna().mean())
        if column.kind == "category":
            levels = values.dropna().unique()
            return cls(column.name, gaps, tuple(levels.tolist()) if len(levels) <= MOST_LEVELS else ())
        if column.kind != "number" or gaps == 1:
            return cls(column.name, gaps)
        present = values.dropna().to_numpy(dtype=float)
        inner = np.quantile(present[:: 1 + len(present) // 2000], SHARES[1:-1])
        return cls(column.name, gaps, quantiles=(present.min(), *inner, present.max()))

    def check(self, values: pd.Series) -> str | None:
        """Raises where the scores would mean nothing. Otherwise says what has drifted, if anything."""
        name, present, gaps = f'"{self.name}"', values.dropna(), values.isna().mean()
        if present.empty and self.gaps ** len(values) < 0.001:
            raise ImbcoreError(
                f"{name} is empty in every row, and the model needs it. Fill it in, or train without it."
            )
        if gaps > self.gaps + 0.2:
            drift = f"{name} is empty in {percent(gaps)} of the rows, against {percent(self.gaps)} in training."
        else:
            drift = None
        if len(present) < FEWEST_ROWS:
            return drift
        if self.levels and len(unknown := present[~present.isin(self.levels)]) > 0.02 * len(present):
            said = f"{name} holds {listed(unknown.unique(), 3)}, where training had {listed(self.levels, 4)}."
            if len(unknown) == len(present):
                raise ImbcoreError(f"{said} Write its values as they were in training.")
            return f"{said} That is {percent(len(unknown) / len(values))} of the rows."
        return (self._check_range(present.to_numpy(dtype=float)) if self.quantiles else None) or drift

    def _check_range(self, values: np.ndarray) -> str | None:
        least, low, quartile, median, high, most = self.quantiles
        _, new_low, _, new_median, new_high, _ = np.quantile(values, SHARES)
        said = (
            f'"{self.name}" has a median of {new_median:.4g}, against {median:.4g} in training, where it ran from '
            f"{least:.4g} to {most:.4g}."
        )
        reach = (most - least) / 4
        is_beyond = not least - reach <= new_median <= most + reach or 0 < new_median < least / 1.5
        # A change of unit can stay inside a range that starts near zero, or has a long tail.
        is_rescaled = quartile > 0 and (0 < new_high < quartile / 3 or new_median > max(10 * median, 2 * high))
        if is_beyond or is_rescaled:
            raise ImbcoreError(f"{said} Check its unit, or train on rows like these.")
        is_shifted = not low <= new_median <= high or ((values < least) | (values > most)).mean() > 0.1
        return said if is_shifted or (new_high < quartile) or new_low > high else None


def check_rows(profiles: tuple[ColumnProfile, ...], frame: pd.DataFrame) -> list[str]:
    """A sentence for each column that has drifted."""
    if len(frame) < FEWEST_ROWS:
        return []
    return [said for profile in profiles if (said := profile.check(frame[profile.name]))]


def typical_value(column: Column, values: pd.Series) -> pd.Series:
    """One cell: the median, the commonest level, or no words."""
    if column.kind == "text":
        return pd.Series([""], dtype="str")
    ordered = values.mode() if column.kind == "category" else values.dropna().sort_values()
    return (ordered.iloc[[len(ordered) // 2]] if len(ordered) else values.iloc[:1]).reset_index(drop=True)
