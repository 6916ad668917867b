"""A recipe: everything that is done to the training rows, and the model that learns from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTENC

from imbcore.data.labels import find_column
from imbcore.data.task import Task, schema_of
from imbcore.data.validation import Validation
from imbcore.errors import ImbcoreError
from imbcore.techniques.calibration import CALIBRATIONS
from imbcore.techniques.goals import COMPARABLE, Goal
from imbcore.techniques.model_entry import Model, ModelContext
from imbcore.techniques.models import MODELS, model_entry
from imbcore.techniques.pipeline import ImbalancedClassifier, Tuning
from imbcore.techniques.portfolio import MEMBERS
from imbcore.techniques.preprocessing import Preprocessing
from imbcore.techniques.registry import Entry
from imbcore.techniques.resampling import TUNABLE, Sampling, check_amount
from imbcore.techniques.samplers import Sampler
from imbcore.techniques.weights import Weights
from imbcore.values import Frozen, Snapshot, freeze, thaw
from imbcore.wording import counted, listed


@dataclass(frozen=True)
class Recipe:
    """A technique for class imbalance, and a model.

    Settings that have no effect are reset, so that recipes that do the same thing are equal. Objects are copied
    when the recipe is made, so changing them later does not change it.

    Parameters
    ----------
    sampler : str or imbalanced-learn sampler, default="none"
        A key of `SAMPLERS`, or your own object.
    ratio : float, default=1.0
        Minority rows for each majority row after resampling.
    weights : None, "balanced", float or dict
        The positive class's weight, or ``{label: weight}``. They are computed after resampling.
    model : str or scikit-learn classifier, default="logistic"
        A key of `MODELS`, or your own object.
    grow : float, optional
        In place of `ratio`: how many times its own size the minority class becomes.
    sampler_options, model_options : dict
        A model takes any parameter of its library's estimator.
    weight_column : str, optional
        A column that weights each training row.
    calibration : {"none", "prior", "sigmoid", "isotonic"}, default="none"
    tune : {"ratio", "grow", "weights"}, optional
        A setting to choose by three inner folds of each training fold.
    tune_for : str or Goal, default="f1"
        The metric that chooses it. A `Goal` also carries F-beta's beta, or the costs.
    score_column : str, optional
        A column of scores that were made elsewhere. Nothing is trained, so every other setting is reset. Its
        direction is found from the labels, and thresholds are in its own units.

    Examples
    --------
    >>> Recipe("smote", ratio=0.5, model="forest").label
    'Random forest · SMOTE to 0.5'
    """

    sampler: Any = "none"
    ratio: float = 1.0
    weights: Weights = None
    model: Any = "logistic"
    grow: float | None = None
    sampler_options: Mapping[str, Any] = field(default_factory=Frozen)
    model_options: Mapping[str, Any] = field(default_factory=Frozen)
    weight_column: str | None = None
    calibration: str = "none"
    tune: str | None = None
    tune_for: str | Goal = "f1"
    score_column: str | None = None

    def __post_init__(self) -> None:
        if self.score_column is not None:
            vars(self).update(vars(Recipe()), score_column=self.score_column)
        sampling, fields = Sampling.of(self.sampler, self.ratio, self.grow, self.sampler_options), vars(self)
        fields.update(sampler=sampling.sampler, ratio=sampling.ratio, grow=sampling.grow)
        fields.update(sampler_options=sampling.options, calibration=self.calibration or "none")
        if self.calibration not in CALIBRATIONS:
            raise ImbcoreError(f'There is no calibration "{self.calibration}". Use {listed(CALIBRATIONS)}.')

        if any(hasattr(self.model, it) for it in ("predict_proba", "decision_function")) and _is_estimator(self.model):
            fields["model"] = freeze(self.model)
        if not isinstance(self.model, Snapshot) and self.model not in list(MODELS):
            raise ImbcoreError(
                f'There is no model "{self.model}". Use a scikit-learn classifier that has predict_proba or '
                f"decision_function, or {listed(MODELS, 30)}."
            )
        fields["model_options"] = self.model_entry.changed(self.model_options or {})

        if isinstance(self.weights, Mapping):
            fields["weights"] = (
                Frozen({label: check_amount("weights", it) for label, it in self.weights.items()}) or None
            )
        elif self.weights not in (None, "balanced"):
            fields["weights"] = None if self.weights == 1 else check_amount("weights", self.weights)
        entry = sampling.entry
        if not {None: True, "weights": True, "ratio": entry.takes_ratio, "grow": entry.takes_factor}.get(self.tune):
            raise ImbcoreError(f'{entry.label} has no "{self.tune}" to tune. Tune "weights" instead.')
        if isinstance(self.tune_for, Goal) and self.tune_for == Goal(self.tune_for.aim):
            fields["tune_for"] = self.tune_for.aim

    def __repr__(self) -> str:
        default = vars(Recipe())
        return f"Recipe({', '.join(f'{name}={it!r}' for name, it in vars(self).items() if it != default[name])})"

    @property
    def sampling(self) -> Sampling:
        return Sampling(self.sampler, self.ratio, self.grow, Frozen(self.sampler_options))

    @property
    def model_entry(self) -> Model:
        return model_entry(self.model)

    @property
    def baseline(self) -> "Recipe":
        """The same model with no technique for imbalance."""
        return Recipe(model=self.model, model_options=self.model_options, score_column=self.score_column)

    @property
    def is_weighted(self) -> bool:
        return self.weights is not None or self.weight_column is not None or self.tune == "weights"

    @property
    def tune_goal(self) -> Goal:
        return Goal(self.tune_for) if isinstance(self.tune_for, str) else self.tune_for

    def at(self, setting: str, value: float) -> "Recipe":
        """This recipe with one of the tunable settings fixed."""
        changes: dict[str, Any] = {"grow": None if setting == "ratio" else self.grow, setting: value}
        return replace(self, tune=None, tune_for=Recipe.tune_for, **changes)

    @property
    def technique(self) -> str:
        """What is done about the imbalance, in a few words."""
        if self.score_column:
            return self.model_name
        parts = []
        if self.sampler != "none":
            amounts = [f"× {self.grow:g}"] if self.grow and self.tune != "grow" else []
            amounts += [f"to {self.ratio:g}"] if self.ratio != 1 and self.tune != "ratio" else []
            parts.append(" ".join([_name(self.sampling.entry, self.sampler_options), *amounts]))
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
        text = ", ".join(parts) or "baseline"
        return text[0].upper() + text[1:]

    @property
    def model_name(self) -> str:
        if self.score_column:
            return f'Column "{self.score_column}"'
        if self.model == "blend":
            return f"Blend of {counted(len(self.members), 'model')}"
        return _name(self.model_entry, self.model_options)

    @property
    def members(self) -> dict[str, float]:
        """A blend's models, as keys of `MEMBERS`, with their weights."""
        weights = self.model_entry.settings(self.model_options) if self.model == "blend" else {}
        return {name: weight for name, weight in weights.items() if weight}

    @property
    def label(self) -> str:
        return self.model_name if self.score_column else f"{self.model_name} · {self.technique}"

    @property
    def complexity(self) -> tuple[int, int]:
        """Orders recipes from the simplest to explain and maintain to the most involved."""
        sampler = self.sampling.entry
        steps = 0 if sampler.make is None else 2 + (not sampler.id.startswith("random")) + 2 * bool(sampler.first)
        steps += self.is_weighted + 2 * bool(self.tune) + (self.calibration != "none")
        return steps, -1 if self.score_column else [*MODELS, self.model].index(self.model)


def member_recipe(name: str, technique: Recipe | None = None) -> Recipe:
    return replace(technique or Recipe(), model=MEMBERS[name].model, model_options=MEMBERS[name].options)


def _is_estimator(value: Any) -> bool:
    return hasattr(value, "get_params") and not isinstance(value, type)


def _name(entry: Entry, changed: Mapping[str, Any]) -> str:
    labels = {option.id: option.label.lower() for option in entry.options}
    details = [
        labels.get(name, name) + ("" if value is True else f" {value:g}" if type(value) is float else f" {value}")
        for name, value in changed.items()
    ]
    return entry.label + (f" ({'; '.join(details)})" if details else "")


def why_not(entry: Sampler | Model, task: Task) -> str | None:
    """Why a technique cannot work on this task, in a few words; None if it can be tried."""
    if isinstance(entry, Sampler) and not entry.takes_text and task.columns_of("text"):
        return "cannot take free text"
    if isinstance(entry, Model) and entry.majority_only and len(task.classes) > 2:
        return "needs two classes"
    return entry.missing if isinstance(entry, Model) else None


def check_sampling(sampling: Sampling, task: Task) -> None:
    if reason := why_not(sampling.entry, task):
        raise ImbcoreError(f"{sampling.entry.label} {reason}. Use random undersampling, or ignore the text columns.")
    if sampling.options.get("jitter") and task.columns_of("text"):
        raise ImbcoreError("Jitter adds noise to numbers, and cannot take free text. Set it to 0.")
    if isinstance(own := thaw(sampling.sampler), SMOTENC) and not isinstance(own.categorical_features, str):
        names = [it for it in own.categorical_features if isinstance(it, str) and task.kinds.get(it) != "category"]
        if names:
            raise ImbcoreError(f"SMOTENC takes the task's categories. Give {listed(names)} that kind in `kinds`.")


def tuning_values(task: Task, setting: str) -> list[float]:
    """A few values of a tunable setting, from doing nothing to full balance."""
    imbalance = max(task.counts.max() / task.counts[task.positive_code], 2)
    steps = np.geomspace(1, imbalance, 6)
    if setting == "ratio":
        return sorted({max(0.001, float(f"{step / imbalance:.2g}")) for step in steps[1:]})
    return sorted({1.0, 2.0} | {min(1000.0, float(f"{step:.2g}" if step > 10 else round(step))) for step in steps})


def preprocessing_of(task: Task) -> Preprocessing:
    choices, asked = task.choices, {find_column(task.frame, name) for name in task.choices.kinds}
    leaky = [name for it in task.findings if it.code == "leaky_gaps" for name in it.columns]
    hidden = tuple(name for name in leaky if name not in asked and task.kinds[name] != "ignored")
    return Preprocessing(choices.fill, choices.fill_value, choices.stop_words, choices.lemmatise, hidden)


def make_pipeline(task: Task, recipe: Recipe | None = None, plan: Validation | None = None) -> ImbalancedClassifier:
    """Build the recipe as an unfitted scikit-learn estimator on the table's raw columns.

    Parameters
    ----------
    task : Task
        Gives the schema, the features and the classes. None of its rows are learned from.
    recipe : Recipe, optional
        By default, logistic regression with no technique.
    plan : Validation, optional
        Gives the seed, and the groups or times for any inner folds. By default, ``task.validation``.

    Returns
    -------
    ImbalancedClassifier

    Examples
    --------
    >>> pipeline = make_pipeline(task, Recipe("smote"))
    >>> search = GridSearchCV(pipeline, {"ratio": [0.2, 1.0], "model__C": [0.1, 1]}, scoring="roc_auc")
    >>> search.fit(task.frame, task.frame[task.target])
    """
    recipe, plan, schema = recipe or Recipe(), (plan or task.validation).once, schema_of(task)
    if recipe.score_column:
        raise ImbcoreError(f"{recipe.label} is used as it is, so there is no model to fit. Choose a model instead.")
    check_sampling(recipe.sampling, task)
    if reason := why_not(entry := recipe.model_entry, task):
        mend = "Or use gradient boosting" if entry.missing else "Choose one class against the rest on the Data page"
        raise ImbcoreError(f"{entry.label} {reason}. {mend}.")
    if recipe.is_weighted and not entry.takes_weights:
        raise ImbcoreError(f"{entry.label} takes no weights. Set them to none, or use a sampler instead.")
    tuning = None
    if recipe.tune:
        if (goal := recipe.tune_goal).aim not in COMPARABLE:
            raise ImbcoreError(f'A setting cannot be tuned for "{goal.aim}". Use {listed(COMPARABLE, 20)}.')
        tuning = Tuning(recipe.tune, tuple(tuning_values(task, recipe.tune)), goal)

    has_numbers = any(it.is_flag or it.kind in ("number", "date") for it in schema.columns)
    text_only, options = bool(task.columns_of("text")) and not has_numbers, entry.settings(recipe.model_options)
    return ImbalancedClassifier(
        schema,
        task.labels,
        entry.make(ModelContext(options, plan.seed, task.positive_code, int(task.counts.argmax()), text_only)),
        sampler=thaw(recipe.sampler),
        ratio=recipe.ratio,
        grow=recipe.grow,
        sampler_options=dict(recipe.sampler_options) or None,
        weights=recipe.weights,
        weight_column=recipe.weight_column,
        calibration=recipe.calibration,
        tuning=tuning,
        preprocessing=preprocessing_of(task),
        validation=replace(plan, given=plan.given and replace(plan.given, pairs=())),
        copies_together=task.choices.copies_together,
        odds_factor=task.odds_factor,
    )
