"""The models that the search tries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Member:
    """A model that the search tries, and that a blend may hold."""

    label: str
    weight: int  # in a blend that no search has chosen
    model: str
    options: Mapping[str, Any] = field(default_factory=dict)


MEMBERS = {
    "logistic": Member("Logistic regression", 1, "logistic"),
    "simple_logistic": Member("Simple logistic", 1, "logistic", {"C": 0.1}),
    "flexible_logistic": Member("Flexible logistic", 0, "logistic", {"C": 30.0}),
    "splines": Member("Splines", 2, "splines"),
    "kernel": Member("Kernel", 2, "kernel"),
    "flexible_kernel": Member("Flexible kernel", 1, "kernel", {"C": 1000.0, "gamma": 0.5}),
    "shallow_boosting": Member("Shallow boosting", 1, "regularised_boosting"),
    "deep_boosting": Member("Deep boosting", 2, "deep_boosting"),
    "extra_trees": Member("Extra trees", 2, "extra_trees"),
}
