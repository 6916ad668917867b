"""A set of recipes to compare: samplers × weights × models."""

from dataclasses import dataclass, replace
from itertools import product

from imbcore.errors import ImbcoreError
from imbcore.techniques.goals import Goal
from imbcore.techniques.models import MODELS
from imbcore.techniques.recipe import Recipe
from imbcore.techniques.samplers import SAMPLERS

WEIGHTINGS: dict[str, str | float | None] = {
    "none": None,
    "balanced": "balanced",
    "2": 2,
    "5": 5,
    "10": 10,
    "tuned": None,
}


@dataclass(frozen=True)
class Study:
    """With `crossed`, weights are also tried on top of each sampler. `tuned` adds each sampler at a tuned ratio."""

    samplers: tuple[str, ...] = ("random_over", "smote", "random_under", "tomek")
    weights: tuple[str, ...] = ("balanced",)
    models: tuple[str, ...] = ("logistic",)
    crossed: bool = False
    tuned: bool = False
    added: tuple[Recipe, ...] = ()

    def __post_init__(self) -> None:
        for name, known in {"samplers": SAMPLERS, "weights": WEIGHTINGS, "models": MODELS}.items():
            if not set(getattr(self, name)) <= known.keys():
                raise ImbcoreError(f"Some of those {name} do not exist.")

    @property
    def is_search(self) -> bool:
        """The default study runs beside the model search. Any other is only what was asked for."""
        return replace(self, added=()) == Study()

    def recipes(self, tune_for: Goal = Goal()) -> list[Recipe]:
        """Each model's baseline first, and those that were `added` last."""
        found = []
        for model, sampler, weights in product(self.models, ("none", *self.samplers), ("none", *self.weights)):
            if not self.crossed and "none" not in (sampler, weights):
                continue
            if weights == "tuned":
                found.append(Recipe(sampler, model=model, tune="weights", tune_for=tune_for))
            else:
                found.append(Recipe(sampler, weights=WEIGHTINGS[weights], model=model))
            if self.tuned and weights == "none" and SAMPLERS[sampler].takes_ratio:
                found.append(Recipe(sampler, model=model, tune="ratio", tune_for=tune_for))
        return list(dict.fromkeys([*found, *self.added]))


STUDIES = {
    "Model search": Study(),
    "Many samplers": Study(
        (
            "random_over",
            "smote",
            "adasyn",
            "borderline_smote",
            "random_under",
            "near_miss",
            "tomek",
            "enn",
            "smote_enn",
            "smote_tomek",
        )
    ),
    "Three models": Study(("smote", "random_under"), models=("logistic", "forest", "boosting")),
    "Built for imbalance": Study((), (), ("logistic", "forest", "balanced_forest", "easy_ensemble", "rusboost")),
    "Tuned amounts": Study(("smote", "random_under"), ("balanced", "tuned"), tuned=True),
}
