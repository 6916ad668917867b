"""The model registry. A model is one entry here: controls, links, docs and tests derive from it."""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from importlib import import_module
from typing import Any

from imblearn import ensemble as balanced
from sklearn import ensemble
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPRegressor
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.validation import has_fit_parameter

from imbcore.errors import ImbcoreError
from imbcore.options import Option, parse_sizes, within
from imbcore.techniques.anomaly import AnomalyScorer
from imbcore.techniques.boosting import FastBoosting
from imbcore.techniques.expanded_logistic import KernelLogistic, SplineLogistic
from imbcore.techniques.model_entry import Model, ModelContext
from imbcore.techniques.network.estimator import MONITORS, OPTIMISERS, Network, check_settings
from imbcore.techniques.portfolio import MEMBERS
from imbcore.techniques.registry import Effort, seeded
from imbcore.techniques.rusboost import RUSBoost
from imbcore.values import Snapshot


def _blend(b: ModelContext) -> BaseEstimator:
    if not (b.options.keys() <= MEMBERS.keys() and all(within(it, 0, math.inf) for it in b.options.values())):
        raise ValueError("its options are its members' weights, of 0 or more")
    if not (weights := {name: weight for name, weight in b.options.items() if weight}):
        raise ImbcoreError("Every weight in the blend is 0. Give at least one of its models a weight.")
    entries = {name: (MODELS[MEMBERS[name].model], MEMBERS[name].options) for name in weights}
    members = [(name, it.make(replace(b, options=it.settings(options)))) for name, (it, options) in entries.items()]
    return ensemble.VotingClassifier(members, voting="soft", weights=list(weights.values()))


def _naive_bayes(b: ModelContext) -> BaseEstimator:
    kind, unused = (MultinomialNB, "var_smoothing") if b.text_only else (GaussianNB, "alpha")
    if unused in b.options and not within(b.options[unused], 0, math.inf):
        raise ValueError(f"{unused} must be a number, 0 or more")
    return kind(**{name: value for name, value in b.options.items() if name != unused})


def _boosted(kind: type[BaseEstimator]) -> Callable[[ModelContext], BaseEstimator]:
    def make(b: ModelContext) -> BaseEstimator:
        settings = b.seeded
        tree = DecisionTreeClassifier(max_depth=settings.pop("max_depth"))
        return kind(**{"estimator": tree} | settings)

    return make


def _rounds_kept(fitted: Any) -> str | None:
    kept, asked = len(fitted.estimators_), fitted.n_estimators
    return f"Boosting stopped early in a fold, and kept {kept} of {asked} trees." if kept < asked else None


def _converged(fitted: Any) -> str | None:
    stopped = fitted.n_iter_.max() >= fitted.max_iter
    return "Logistic regression stopped before it converged. Less flexibility helps." if stopped else None


def _network(b: ModelContext) -> BaseEstimator:
    settings = b.seeded
    network = Network(parse_sizes(settings.pop("layers")), positive=b.positive, **settings)
    check_settings(network)
    return network


def _autoencoder(b: ModelContext) -> BaseEstimator:
    settings = b.seeded
    own = {"hidden_layer_sizes": parse_sizes(settings.pop("layers")), "max_iter": settings.pop("epochs")}
    quick = {"learning_rate_init": 0.01, "tol": 1e-3, "n_iter_no_change": 5}
    return AnomalyScorer(MLPRegressor(**own | quick | settings), b.majority)


def _trees(default: int, label: str = "Trees", name: str = "n_estimators") -> Option:
    return Option(name, label, default, "More are steadier, and slower.", 1, 1000)


def _depth(default: int, low: int = 0) -> Option:
    return Option("max_depth", "Depth", default, "Most questions a tree asks." + " 0: no limit." * (not low), low, 50)


def _leaf(default: int) -> Option:
    about = "Fewest rows in a leaf. With 1, a tree's scores are all 0 or 1 and weights work backwards."
    return Option("min_samples_leaf", "Leaf size", default, about, 1, 1000)


def _rate(default: float) -> Option:
    return Option("learning_rate", "Learning rate", default, "How much each new tree counts.", 0.001, 2)


STRENGTH = Option("C", "Flexibility", 1.0, "Known as C. Smaller values make the model simpler.", 0.0001, 10_000)
COLUMN_SHARE = Option("max_features", "Share of columns", 1.0, "How many each tree sees.", 0.1, 1)
NETWORK_OPTIONS = (
    Option("layers", "Hidden layers", "8, 8", "Units in each ReLU layer.", 1, 512),
    Option("epochs", "Epochs", Network.epochs, "Passes over the training rows.", 1, 2000),
    Option("batch_size", "Batch size", Network.batch_size, "Rows in each step.", 1, 100_000),
    Option("optimiser", "Optimiser", "adam", "How gradients become steps.", choices=OPTIMISERS),
    Option("rate", "Learning rate", Network.rate, "The size of each step.", 0.000001, 100),
    Option("momentum", "Momentum", 0.0, "For SGD: the share of the last step that is kept.", 0, 0.999),
    Option("decay", "Rate decay", 0.0, "The rate becomes rate / (1 + decay × step).", 0, 1),
    Option("l1", "L1 penalty", 0.0, "Pushes weights to exactly zero.", 0, 1),
    Option("l2", "L2 penalty", 0.0, "Keeps weights small.", 0, 1),
    Option("dropout", "Dropout", 0.0, "The share of units silenced in each step.", 0, 0.9),
    Option("early_stopping", "Early stopping", False, "Stop when validation stalls; keep the best epoch."),
    Option("patience", "Patience", Network.patience, "Epochs without progress before stopping.", 1, 2000),
    Option("monitor", "Watched metric", "loss", "What early stopping watches.", choices=MONITORS),
)


SMALL_TREES: dict[str, Any] = {"max_leaf_nodes": 16, "max_bins": 127, "min_samples_leaf": 10}
SMALL_TREES |= {"max_features": 0.5, "early_stopping": False}

_ENTRIES = (
    Model(
        id="logistic",
        label="Logistic regression",
        family="Standard",
        explanation="A weighted sum of the columns. Fast, and its probabilities are usually calibrated.",
        options=(STRENGTH,),
        make=lambda b: LogisticRegression(**{"max_iter": 1000} | b.seeded),
        remark=_converged,
        effort=Effort(0.05),
    ),
    Model(
        id="splines",
        label="Spline logistic regression",
        family="Standard",
        explanation="Logistic regression in which each number acts through a smooth curve.",
        options=(replace(STRENGTH, default=SplineLogistic().C),),
        make=lambda b: SplineLogistic(**b.options),
        effort=Effort(0.5),
    ),
    Model(
        id="kernel",
        label="Kernel logistic",
        family="Standard",
        explanation="Logistic regression on each row's likeness to 200 landmark rows. It learns smooth interactions.",
        options=(
            replace(STRENGTH, default=KernelLogistic().C),
            Option("gamma", "Gamma", 0.25, "With larger values, only nearer rows count as alike.", 0.001, 100),
        ),
        make=lambda b: KernelLogistic(**b.seeded),
        effort=Effort(0.6),
    ),
    Model(
        id="tree",
        label="Decision tree",
        family="Standard",
        explanation="A chain of yes-or-no questions.",
        options=(_depth(0), _leaf(10)),
        make=lambda b: DecisionTreeClassifier(**b.seeded),
        effort=Effort(0.6),
    ),
    Model(
        id="forest",
        label="Random forest",
        family="Standard",
        explanation="The vote of many trees, each grown on a random draw of the rows.",
        options=(_trees(100), _depth(0), _leaf(1)),
        make=lambda b: ensemble.RandomForestClassifier(**b.seeded),
        effort=Effort(8),
    ),
    Model(
        id="extra_trees",
        label="Extra trees",
        family="Standard",
        explanation="A forest whose trees split at random values. Smoother than a random forest, and faster.",
        options=(_trees(40), _depth(0), _leaf(2)),
        make=lambda b: ensemble.ExtraTreesClassifier(**{"criterion": "entropy", "max_features": 0.3} | b.seeded),
        effort=Effort(1.5),
    ),
    Model(
        id="boosting",
        label="Gradient boosting",
        family="Standard",
        explanation="Small trees, each correcting those before it. Often the strongest on tables.",
        options=(_trees(100, name="max_iter"), _rate(0.1), _depth(0)),
        # Left to itself, it stops early above 10,000 rows, on a holdout that holds copies of its training rows.
        make=lambda b: FastBoosting(**{"early_stopping": False} | b.seeded),
        effort=Effort(0.8),
    ),
    Model(
        id="regularised_boosting",
        label="Regularised boosting",
        family="Standard",
        explanation="Gradient boosting with small, cautious trees, which suits few positives.",
        options=(_trees(50, name="max_iter"), _rate(0.13), _depth(3)),
        make=lambda b: FastBoosting(**SMALL_TREES | {"l2_regularization": 2.0} | b.seeded),
        effort=Effort(0.6),
    ),
    Model(
        id="deep_boosting",
        label="Deep boosting",
        family="Standard",
        explanation="Gradient boosting with a few deep trees, which suits exact rules and little noise.",
        options=(_trees(50, name="max_iter"), _rate(0.2), _depth(8)),
        make=lambda b: FastBoosting(**SMALL_TREES | {"l2_regularization": 0.1} | b.seeded),
        effort=Effort(0.6),
    ),
    Model(
        id="lightgbm",
        label="LightGBM",
        family="Standard",
        explanation="Gradient boosting from the LightGBM library.",
        options=(_trees(100), _rate(0.1), Option("num_leaves", "Leaves", 31, "Most leaves in a tree.", 2, 256)),
        make=lambda b: import_module("lightgbm").LGBMClassifier(**{"n_jobs": 1, "verbose": -1} | b.seeded),
        library="lightgbm",
        effort=Effort(0.6),
    ),
    Model(
        id="xgboost",
        label="XGBoost",
        family="Standard",
        explanation="Gradient boosting from the XGBoost library.",
        options=(_trees(100), _rate(0.1), _depth(6, low=1)),
        make=lambda b: import_module("xgboost").XGBClassifier(**{"n_jobs": 1} | b.seeded),
        library="xgboost",
        effort=Effort(0.6),
    ),
    Model(
        id="blend",
        label="Blend",
        family="Standard",
        explanation="The weighted mean of several models' scores. The model search chooses the weights.",
        options=tuple(Option(name, it.label, it.weight, "Its weight.", 0, 100) for name, it in MEMBERS.items()),
        make=_blend,
        effort=Effort(5),
    ),
    Model(
        id="network",
        label="Neural network",
        family="Standard",
        explanation="A small dense network. The Network page shows it training.",
        options=NETWORK_OPTIONS,
        make=_network,
        effort=Effort(1.0),
    ),
    Model(
        id="naive_bayes",
        label="Naive Bayes",
        family="Classic",
        explanation="Treats the columns as independent. Good on text; its scores tend to extremes.",
        options=(
            Option("var_smoothing", "Spread floor", 1e-9, "For numbers: added to each variance.", 1e-12, 1),
            Option("alpha", "Word smoothing", 1.0, "For text alone: added to each word's count.", 0.001, 10),
        ),
        make=_naive_bayes,
    ),
    Model(
        id="knn",
        label="k-nearest neighbours",
        family="Classic",
        explanation="The vote of the most similar training rows.",
        options=(
            Option("n_neighbors", "Voting neighbours", 15, "How many rows vote.", 1, 200),
            Option(
                "weights",
                "Votes",
                "uniform",
                "Equal, or more for nearer rows.",
                choices=("uniform", "distance"),
            ),
        ),
        make=lambda b: KNeighborsClassifier(**b.options),
        takes_weights=False,
        effort=Effort(quadratic=1.5),
        advice="Use fewer neighbours, or a sampler that keeps more rows.",
    ),
    Model(
        id="svm",
        label="SVM",
        family="Classic",
        explanation="The widest margin between the classes. A score of 0.5 is its boundary.",
        options=(
            STRENGTH,
            Option("kernel", "Kernel", "rbf", "A curved or a flat boundary.", choices=("rbf", "linear")),
        ),
        make=lambda b: SVC(**b.seeded),
        gives_probabilities=False,
        effort=Effort(quadratic=20),
    ),
    Model(
        id="adaboost",
        label="AdaBoost",
        family="Classic",
        explanation="Small trees, each attending to the rows that the last one got wrong.",
        options=(_trees(50), _rate(1.0), _depth(1, low=1)),
        make=_boosted(ensemble.AdaBoostClassifier),
        gives_probabilities=False,
        remark=_rounds_kept,
        effort=Effort(4),
    ),
    Model(
        id="dummy",
        label="Majority-class dummy",
        family="Classic",
        explanation="Ignores the columns: every row scores the class's share. The floor to beat.",
        make=lambda b: DummyClassifier(**b.seeded),
        effort=Effort(0),
    ),
    Model(
        id="balanced_forest",
        label="Balanced forest",
        family="For imbalance",
        explanation="A forest whose every tree sees equally many rows of each class.",
        options=(_trees(100), _depth(0), _leaf(3)),
        make=lambda b: balanced.BalancedRandomForestClassifier(**b.seeded),
        gives_probabilities=False,
        effort=Effort(4),
    ),
    Model(
        id="balanced_bagging",
        label="Balanced bagging",
        family="For imbalance",
        explanation="The vote of full trees, each on an undersampled draw of the rows.",
        options=(
            _trees(30),
            COLUMN_SHARE,
        ),
        make=lambda b: balanced.BalancedBaggingClassifier(**b.seeded),
        takes_weights=False,
        gives_probabilities=False,
        effort=Effort(4),
    ),
    Model(
        id="easy_ensemble",
        label="EasyEnsemble",
        family="For imbalance",
        explanation="The vote of AdaBoost models, each on an undersampled draw of the rows.",
        options=(
            _trees(10, "Boosted models"),
            Option("replacement", "Draw with replacement", False, "Whether a draw may repeat a row."),
        ),
        make=lambda b: balanced.EasyEnsembleClassifier(**b.seeded),
        takes_weights=False,
        gives_probabilities=False,
        effort=Effort(8),
    ),
    Model(
        id="rusboost",
        label="RUSBoost",
        family="For imbalance",
        explanation="AdaBoost with a fresh undersampling before each tree.",
        # At the library's rate of 1 and depth of 1, boosting gives up after a handful of trees.
        options=(_trees(50), _rate(0.05), _depth(3, low=1)),
        make=_boosted(RUSBoost),
        gives_probabilities=False,
        remark=_rounds_kept,
        effort=Effort(2),
        advice="No first tree was better than chance. Use deeper trees, no weights, or the balanced forest.",
    ),
    Model(
        id="isolation_forest",
        label="Isolation forest",
        family="Anomaly",
        explanation="Learns the majority class alone, and flags rows that are easy to set apart from it.",
        options=(
            _trees(100),
            COLUMN_SHARE,
        ),
        make=lambda b: AnomalyScorer(ensemble.IsolationForest(**b.seeded), b.majority),
        takes_weights=False,
        gives_probabilities=False,
        majority_only=True,
        effort=Effort(0.3),
    ),
    Model(
        id="autoencoder",
        label="Autoencoder",
        family="Anomaly",
        explanation="Learns to reproduce the majority class, and flags rows that it reproduces badly.",
        options=(
            Option("layers", "Hidden layers", "16, 4, 16", "The narrowest layer forces a summary.", 1, 512),
            Option("epochs", "Most epochs", 200, "Training ends sooner when it stops improving.", 1, 2000),
        ),
        make=_autoencoder,
        takes_weights=False,
        gives_probabilities=False,
        majority_only=True,
        effort=Effort(2),
    ),
)

MODELS: Mapping[str, Model] = {entry.id: entry for entry in _ENTRIES}


def model_entry(model: str | Snapshot) -> Model:
    """The registry's entry, or one for a user's own classifier."""
    if isinstance(model, str):
        return MODELS[model]
    own = model.copy()
    return Model(
        id=type(own).__name__,
        label=repr(model),
        family="Your own",
        explanation="",
        make=lambda b: seeded(model.copy(), b.seed).set_params(**b.options),
        takes_weights=has_fit_parameter(own, "sample_weight"),
        gives_probabilities=hasattr(own, "predict_proba"),
        effort=Effort(2),
    )
