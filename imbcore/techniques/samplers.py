"""The sampler registry. A sampler is one entry here: controls, links, docs and tests derive from it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from imblearn import over_sampling as over
from imblearn import under_sampling as under
from imblearn.base import BaseSampler

from imbcore.options import Option
from imbcore.techniques.fast_samplers import CopyEvenly
from imbcore.techniques.registry import Effort, Entry, seeded
from imbcore.techniques.sampler_context import SamplerContext
from imbcore.values import Snapshot


@dataclass(frozen=True, kw_only=True)
class Sampler(Entry):
    """`first` names a sampler that runs before this one's own step."""

    make: Callable[[SamplerContext], BaseSampler] | None
    action: Literal["grows", "cuts", "cleans", "cleans all", "own"] | None
    first: str | None = None
    interpolates: bool = False
    takes_text: bool = True
    advice: str = "Try SMOTE or a random sampler instead."

    @property
    def takes_factor(self) -> bool:
        return self.action == "grows" or self.first is not None

    @property
    def takes_ratio(self) -> bool:
        return self.takes_factor or self.action == "cuts"


def _random_over(r: SamplerContext) -> BaseSampler:
    if r.options.get("jitter"):
        return over.RandomOverSampler(shrinkage=r.options["jitter"], **r.shared)
    return (CopyEvenly if r.by_factor else over.RandomOverSampler)(**r.shared)


def _smote(r: SamplerContext) -> BaseSampler:
    layout, settings = r.layout, r.shared | r.within_class()
    if layout.words or not layout.has_categories:
        return over.SMOTE(**settings)
    if not layout.continuous:
        return over.SMOTEN(**settings)
    return over.SMOTENC(layout.code_columns, **settings)


def _kmeans_smote(r: SamplerContext) -> BaseSampler:
    # The library wants clusters that are half minority, which real tables seldom have. Above average will do.
    share = r.fewest_growing / sum(r.counts.values())
    clusters = max(1, min(r.options["clusters"], r.fewest_growing // (2 * r.options["k_neighbors"] + 2)))
    settings = r.shared | r.within_class()
    return over.KMeansSMOTE(kmeans_estimator=clusters, cluster_balance_threshold=share, **settings)


def _near_miss(r: SamplerContext) -> BaseSampler:
    fewest = min(r.counts.values())
    neighbours = r.neighbours("n_neighbors", fewest)
    return under.NearMiss(sampling_strategy=r.strategy, version=r.options["version"], **neighbours)


def _editing(kind: type[BaseSampler]) -> Callable[[SamplerContext], BaseSampler]:
    return lambda r: kind(sampling_strategy=r.strategy, **r.among_all())


def _neighbours(name: str, default: int, about: str, label: str = "Neighbours") -> Option:
    return Option(name, label, default, about, 1, 50)


PARTNERS = _neighbours("k_neighbors", 5, "How many rows of its own class each row may be interpolated with.")
JUDGES = _neighbours("n_neighbors", 3, "How many nearby rows judge each row.")
BORDER = _neighbours("m_neighbors", 10, "How many nearby rows tell if a row is on the border.", "Border rows")
JITTER = Option("jitter", "Jitter", 0.0, "Noise added to each copy; 0 makes exact copies.", 0, 3)
SEARCH = Effort(quadratic=0.8)
RARE_SEARCH = Effort(0.1, 1.5, from_rare=True)
GENTLER = "Use fewer neighbours, or a gentler sampler such as Tomek links."

_ENTRIES = (
    Sampler(
        id="none",
        label="No resampling",
        family="None",
        explanation="Train on the rows as they are.",
        make=None,
        action=None,
        effort=Effort(0),
    ),
    Sampler(
        id="random_over",
        label="Random oversampling",
        family="Adds",
        explanation="Copy rows of the minority class.",
        options=(JITTER,),
        make=_random_over,
        action="grows",
    ),
    Sampler(
        id="smote",
        label="SMOTE",
        family="Adds",
        explanation="Make synthetic minority rows between neighbouring ones.",
        options=(PARTNERS,),
        make=_smote,
        action="grows",
        interpolates=True,
        advice="Try random oversampling instead.",
    ),
    Sampler(
        id="adasyn",
        label="ADASYN",
        family="Adds",
        explanation="Like SMOTE, with more new rows where the minority class is outnumbered.",
        options=(_neighbours("n_neighbors", 5, PARTNERS.help),),
        make=lambda r: over.ADASYN(**r.shared, **r.within_class("n_neighbors")),
        action="grows",
        interpolates=True,
        effort=RARE_SEARCH,
        advice="It needs classes that overlap, and room to add rows. Raise the amount, or use SMOTE.",
    ),
    Sampler(
        id="borderline_smote",
        label="Borderline SMOTE",
        family="Adds",
        explanation="SMOTE from only the minority rows that lie near the other class.",
        options=(PARTNERS, BORDER),
        make=lambda r: over.BorderlineSMOTE(**r.shared, **r.within_class(), **r.among_all("m_neighbors")),
        action="grows",
        interpolates=True,
        effort=RARE_SEARCH,
    ),
    Sampler(
        id="svm_smote",
        label="SVM SMOTE",
        family="Adds",
        explanation="SMOTE from the minority rows that an SVM finds on the boundary.",
        options=(PARTNERS, BORDER),
        make=lambda r: over.SVMSMOTE(**r.shared, **r.within_class(), **r.among_all("m_neighbors")),
        action="grows",
        interpolates=True,
        effort=Effort(quadratic=10),
        advice="It needs minority rows that have minority neighbours. Use more border rows, or plain SMOTE.",
    ),
    Sampler(
        id="kmeans_smote",
        label="KMeans SMOTE",
        family="Adds",
        explanation="SMOTE inside the clusters where the minority class is commoner than average.",
        options=(
            _neighbours("k_neighbors", 2, PARTNERS.help),
            Option("clusters", "Most clusters", 8, "Fewer are used where minority rows are scarce.", 1, 100),
        ),
        make=_kmeans_smote,
        action="grows",
        interpolates=True,
        effort=Effort(0.3),
        advice="It needs a cluster with several minority rows. Use fewer clusters, or plain SMOTE.",
    ),
    Sampler(
        id="random_under",
        label="Random undersampling",
        family="Removes",
        explanation="Drop rows of the majority class at random.",
        make=lambda r: under.RandomUnderSampler(**r.shared),
        action="cuts",
    ),
    Sampler(
        id="near_miss",
        label="NearMiss",
        family="Removes",
        explanation="Keep the majority rows that lie closest to the minority class.",
        options=(
            Option(
                "version",
                "Version",
                1,
                "1: closest to their nearest minority rows. 2: closest to all minority rows. 3: a few around each.",
                choices=(1, 2, 3),
            ),
            JUDGES,
        ),
        make=_near_miss,
        action="cuts",
        effort=RARE_SEARCH,
    ),
    Sampler(
        id="cluster_centroids",
        label="Cluster centroids",
        family="Removes",
        explanation="Replace the majority class with the centres of its clusters.",
        make=lambda r: under.ClusterCentroids(**r.shared),
        action="cuts",
        takes_text=False,
        effort=Effort(quadratic=8),
    ),
    Sampler(
        id="instance_hardness",
        label="Instance hardness",
        family="Removes",
        explanation="Drop the majority rows that a forest finds hardest to classify.",
        make=lambda r: under.InstanceHardnessThreshold(cv=max(2, min(5, *r.counts.values())), **r.shared),
        action="cuts",
        effort=Effort(30),
    ),
    Sampler(
        id="tomek",
        label="Tomek links",
        family="Cleans",
        explanation="Where two rows of different classes are each other's nearest, drop the majority one.",
        make=lambda r: under.TomekLinks(sampling_strategy=r.strategy),
        action="cleans",
        effort=RARE_SEARCH,
    ),
    Sampler(
        id="enn",
        label="ENN",
        family="Cleans",
        explanation="Edited nearest neighbours: drop majority rows that have a neighbour of another class.",
        options=(JUDGES,),
        make=_editing(under.EditedNearestNeighbours),
        action="cleans",
        effort=SEARCH,
        advice=GENTLER,
    ),
    Sampler(
        id="repeated_enn",
        label="Repeated ENN",
        family="Cleans",
        explanation="Run ENN again and again, until it drops nothing more.",
        options=(JUDGES,),
        make=_editing(under.RepeatedEditedNearestNeighbours),
        action="cleans",
        effort=Effort(quadratic=5),
        advice=GENTLER,
    ),
    Sampler(
        id="all_knn",
        label="AllKNN",
        family="Cleans",
        explanation="Run ENN with one neighbour, then two, and so on.",
        options=(JUDGES,),
        make=_editing(under.AllKNN),
        action="cleans",
        effort=Effort(quadratic=15),
        advice=GENTLER,
    ),
    Sampler(
        id="neighbourhood_cleaning",
        label="Neighbourhood cleaning",
        family="Cleans",
        explanation="Drop majority rows that their neighbours outvote, or that outvote a minority row.",
        options=(JUDGES,),
        make=_editing(under.NeighbourhoodCleaningRule),
        action="cleans",
        effort=Effort(quadratic=1.5),
        advice=GENTLER,
    ),
    Sampler(
        id="condensed_nn",
        label="Condensed NN",
        family="Cleans",
        explanation="Keep only the majority rows that a nearest-neighbour rule needs. Slow.",
        make=lambda r: under.CondensedNearestNeighbour(**r.shared),
        action="cleans",
        effort=Effort(60, 200),
        advice="It does this where the classes are well apart. Try random undersampling instead.",
    ),
    Sampler(
        id="one_sided_selection",
        label="One-sided selection",
        family="Cleans",
        explanation="Drop majority rows far from the border, then those in Tomek links.",
        make=lambda r: under.OneSidedSelection(**r.shared),
        action="cleans",
        effort=Effort(quadratic=5),
        advice="It does this where the classes are well apart. Try Tomek links instead.",
    ),
    Sampler(
        id="random_both",
        label="Random over and under",
        family="Both",
        explanation="Copy the minority rows by a factor, then drop majority rows to match.",
        first="random_over",
        make=lambda r: under.RandomUnderSampler(**r.shared),
        action="cuts",
    ),
    Sampler(
        id="smote_enn",
        label="SMOTE + ENN",
        family="Both",
        explanation="SMOTE, then drop rows of any class that have a neighbour of another.",
        options=(PARTNERS, _neighbours("n_neighbors", 3, JUDGES.help, "Cleaning neighbours")),
        first="smote",
        make=_editing(under.EditedNearestNeighbours),
        action="cleans all",
        effort=SEARCH,
        advice="Use fewer cleaning neighbours, or SMOTE + Tomek.",
    ),
    Sampler(
        id="smote_tomek",
        label="SMOTE + Tomek",
        family="Both",
        explanation="SMOTE, then drop both rows of every Tomek link.",
        options=(PARTNERS,),
        first="smote",
        make=lambda r: under.TomekLinks(sampling_strategy=r.strategy),
        action="cleans all",
        effort=SEARCH,
    ),
)

SAMPLERS: Mapping[str, Sampler] = {entry.id: entry for entry in _ENTRIES}
FAMILIES = {"over-sampling": "Adds", "under-sampling": "Removes", "clean-sampling": "Cleans"}


def sampler_entry(sampler: str | Snapshot) -> Sampler:
    """The registry's entry, or one for a user's own sampler."""
    if isinstance(sampler, str):
        return SAMPLERS[sampler]
    own = sampler.copy()

    def make(r: SamplerContext) -> BaseSampler:
        made = seeded(sampler.copy(), r.seed)
        return made.set_params(categorical_features=r.layout.code_columns) if isinstance(made, over.SMOTENC) else made

    family = FAMILIES.get(getattr(own, "_sampling_type", ""), "Both")
    return Sampler(id=type(own).__name__, label=repr(sampler), family=family, explanation="", make=make, action="own")
