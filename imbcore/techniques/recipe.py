"""A recipe: everything that is done to the training rows, and the model that learns from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from imbcore.data.task import Task
from imbcore.errors import ImbcoreError
from imbcore.techniques.calibration import CALIBRATIONS
from imbcore.techniques.entries import Entry, within
from imbcore.techniques.models import MODELS, Model
from imbcore.techniques.resampling import Sampling
from imbcore.techniques.samplers import SAMPLERS, Sampler
from imbcore.values import Frozen, Label, listed

Weights: TypeAlias = str | float | Mapping[Label, float] | None

LIMITS = {"ratio": (0.001, 1.0), "grow": (1.0, 1000.0), "weights": (0.001, 100_000.0)}
TUNABLE = {"ratio": "ratio", "grow": "growth factor", "weights": "class weight"}


@dataclass(frozen=True)
class Recipe:
    """Settings that have no effect are reset, so that recipes that do the same thing are equal.

    `ratio` is minority / majority after resampling; `grow` multiplies the minority's own size instead.
    `weights` is None, "balanced", the positive class's weight, or {label: weight}. `tune` names one of
    those three settings, to be chosen for the metric `tune_for` by validation inside each training fold.
    """

    sampler: str = "none"
    ratio: float = 1.0
    weights: Weights = None
    model: str = "logistic"
    grow: float | None = None
    sampler_options: Mapping[str, Any] = field(default_factory=Frozen)
    model_options: Mapping[str, Any] = field(default_factory=Frozen)
    weight_column: str | None = None
    calibration: str = "none"
    tune: str | None = None
    tune_for: str = "f1"

    def __post_init__(self) -> None:
        def settle(name: str, value: object) -> None:
            object.__setattr__(self, name, value)

        settle("sampler", self.sampler or "none")
        settle("calibration", self.calibration or "none")
        for name, known in {"sampler": SAMPLERS, "model": MODELS, "calibration": CALIBRATIONS}.items():
            if getattr(self, name) not in known:
                raise ImbcoreError(f'There is no {name} "{getattr(self, name)}". Use {listed(known, 30)}.')
        sampler = SAMPLERS[self.sampler]
        settle("sampler_options", sampler.changed(self.sampler_options or {}))
        settle("model_options", MODELS[self.model].changed(self.model_options or {}))

        ratio = _number("ratio", 1.0 if self.ratio is None else self.ratio)
        grow = None if self.grow is None else _number("grow", self.grow)
        if (grow or self.tune == "grow") and sampler.takes_ratio and not sampler.takes_factor:
            raise ImbcoreError(f"{sampler.label} adds no rows, so it has no growth factor. Give it a ratio.")
        both = sampler.first is not None and sampler.action == "cuts"
        settle("grow", (grow or (2.0 if both else None)) if sampler.takes_factor else None)
        settle("ratio", ratio if sampler.takes_ratio and (both or not self.grow) else 1.0)

        if isinstance(self.weights, Mapping):
            each = {label: _number("weights", weight) for label, weight in self.weights.items()}
            settle("weights", Frozen(each) or None)
        elif self.weights not in (None, "balanced"):
            settle("weights", None if self.weights == 1 else _number("weights", self.weights))
        if self.tune not in (None, *TUNABLE) or (self.tune in ("ratio", "grow") and not sampler.takes_ratio):
            raise ImbcoreError(f'{sampler.label} has no "{self.tune}" to tune. Tune "weights" instead.')

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.sampler, self.ratio, self.grow, Frozen(self.sampler_options))

    @property
    def untouched(self) -> "Recipe":
        """The same model with no remedy for imbalance."""
        return Recipe(model=self.model, model_options=self.model_options)

    @property
    def is_weighted(self) -> bool:
        return self.weights is not None or self.weight_column is not None or self.tune == "weights"

    def at(self, setting: str, value: float) -> "Recipe":
        """This recipe with one of the tunable settings fixed."""
        changes: dict[str, Any] = {"grow": None if setting == "ratio" else self.grow, setting: value}
        return replace(self, tune=None, tune_for=Recipe.tune_for, **changes)

    @property
    def remedy(self) -> str:
        """What is done about the imbalance, in a few words."""
        parts = []
        if self.sampler != "none":
            amounts = [f"× {self.grow:g}"] if self.grow and self.tune != "grow" else []
            amounts += [f"to {self.ratio:g}"] if self.ratio != 1 and self.tune != "ratio" else []
            parts.append(" ".join([_named(SAMPLERS[self.sampler], self.sampler_options), *amounts]))
        if isinstance(self.weights, Mapping):
            parts.append("weights " + ", ".join(f"{label} {each:g}" for label, each in self.weights.items()))
        elif self.weights is not None and self.tune != "weights":
            parts.append("balanced weights" if self.weights == "balanced" else f"weight {self.weights:g}")
        if self.weight_column is not None:
            parts.append(f"rows weighted by {self.weight_column}")
        if self.tune:
            parts.append(f"tuned {TUNABLE[self.tune]}")
        if self.calibration != "none":
            parts.append("prior correction" if self.calibration == "prior" else f"{self.calibration} calibration")
        text = ", ".join(parts) or "untouched"
        return text[0].upper() + text[1:]

    @property
    def model_name(self) -> str:
        return _named(MODELS[self.model], self.model_options)

    @property
    def label(self) -> str:
        return f"{self.model_name} · {self.remedy}"

    @property
    def complexity(self) -> tuple[int, int]:
        """Orders recipes from the simplest to explain and maintain to the most involved."""
        sampler = SAMPLERS[self.sampler]
        steps = 0 if sampler.make is None else 2 + (not sampler.id.startswith("random")) + 2 * bool(sampler.first)
        steps += self.is_weighted + 2 * bool(self.tune) + (self.calibration != "none")
        return steps, list(MODELS).index(self.model)


def _number(name: str, value: Any) -> float:
    low, high = LIMITS[name]
    if not within(value, low, high):
        also = 'None, "balanced" or ' if name == "weights" else ""
        raise ImbcoreError(f"The {TUNABLE[name]} must be {also}a number from {low:g} to {high:,g}, not {value!r}.")
    return float(value)


def _named(entry: Entry, changed: Mapping[str, Any]) -> str:
    labels = {option.id: option.label for option in entry.options}
    details = [
        labels[name].lower() + ("" if value is True else f" {value:g}" if type(value) is float else f" {value}")
        for name, value in changed.items()
    ]
    return entry.label + (f" ({'; '.join(details)})" if details else "")


def why_not(entry: Sampler | Model, task: Task) -> str | None:
    """Why a technique cannot work on this task, in a few words; None if it can be tried."""
    if isinstance(entry, Sampler) and not entry.takes_text and task.columns_of("text"):
        return "cannot take free text"
    if isinstance(entry, Model) and entry.majority_only and len(task.classes) > 2:
        return "needs two classes"
    return None


def check_sampling(sampling: Sampling, task: Task) -> None:
    sampler = SAMPLERS[sampling.sampler]
    if reason := why_not(sampler, task):
        raise ImbcoreError(f"{sampler.label} {reason}. Use random undersampling, or ignore the text columns.")
    if sampling.options.get("jitter") and task.columns_of("text"):
        raise ImbcoreError("Jitter adds noise to numbers, and cannot take free text. Set it to 0.")


def check_fits(recipe: Recipe, task: Task) -> None:
    """Refuse a recipe that cannot work on this task, before any fitting."""
    check_sampling(recipe.sampling, task)
    model = MODELS[recipe.model]
    if reason := why_not(model, task):
        raise ImbcoreError(f"{model.label} {reason}. Choose one class against the rest on the Data page.")
    if recipe.is_weighted and not model.takes_weights:
        raise ImbcoreError(f"{model.label} takes no weights. Set them to none, or use a sampler instead.")
