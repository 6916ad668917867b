"""What registry entries declare: their options and how long they take."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator, clone

from imbcore.data.target import Classes
from imbcore.errors import ImbcoreError
from imbcore.options import Option
from imbcore.values import Frozen, thaw
from imbcore.wording import listed


@dataclass(frozen=True)
class Effort:
    """Rough seconds for one fit: per million cells, and per billion pairs of rows at 20 columns."""

    linear: float = 0.05
    quadratic: float = 0.0
    from_rare: bool = False  # only the pairs that hold a row outside the largest class count

    def seconds(self, counts: Collection[int], columns: float) -> float:
        rows = sum(counts)
        pairs = rows * (rows - max(counts) * self.from_rare)
        return self.linear * rows * (columns + 5) / 1e6 + self.quadratic * pairs * (columns + 20) / 40e9


@dataclass(frozen=True, kw_only=True)
class Entry:
    id: str
    label: str
    family: str
    explanation: str
    options: tuple[Option, ...] = ()
    effort: Effort = Effort()

    def check(self, name: str, value: Any) -> Any:
        """The value of one option in its own type, or an error that says what is allowed."""
        known = {option.id: option for option in self.options}
        if name not in known:
            offer = f"Its options are {listed(known, 20)}." if known else "It has no options."
            raise ImbcoreError(f'{self.label} has no option "{name}". {offer}')
        return known[name].check(value)

    def changed(self, given: Mapping[str, Any]) -> Frozen[str, Any]:
        """The checked options that differ from their defaults, so that equal settings compare equal."""
        defaults = self.settings({})
        checked = {name: self.check(name, given[name]) for name in defaults | dict(given) if name in given}
        return Frozen({name: it for name, it in checked.items() if name not in defaults or it != defaults[name]})

    def settings(self, changed: Mapping[str, Any]) -> dict[str, Any]:
        return {it.id: it.default for it in self.options} | {name: thaw(it) for name, it in changed.items()}


def seeded(estimator: BaseEstimator, seed: int) -> BaseEstimator:
    """A user's estimator, with the plan's seed wherever it has none of its own."""
    unset = [name for name, it in estimator.get_params().items() if name.endswith("random_state") and it is None]
    return estimator.set_params(**dict.fromkeys(unset, seed)) if unset else estimator


def with_class_codes(estimator: BaseEstimator, classes: Classes) -> BaseEstimator:
    """A clone whose parameters name classes by their codes, which is all that a sampler or a model sees."""
    coded = clone(estimator)
    for name, value in coded.get_params().items():
        if name.endswith(("class_weight", "sampling_strategy")) and isinstance(value, dict | list):
            codes = classes.codes_of(list(value))
            coded.set_params(
                **{name: dict(zip(codes, value.values(), strict=True)) if isinstance(value, dict) else codes}
            )
    return coded
