import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from imblearn import combine, over_sampling, under_sampling
from sklearn.datasets import make_classification
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

import imbcore
from imbcore import SAMPLERS, ImbcoreError, Recipe, Task, Validation
from imbcore.techniques.neighbours import FastNeighbours
from tests import tables

SEEDED = {"random_state": 0}
THEIRS = {
    "random_over": over_sampling.RandomOverSampler(**SEEDED),
    "smote": over_sampling.SMOTE(**SEEDED),
    "adasyn": over_sampling.ADASYN(**SEEDED),
    "borderline_smote": over_sampling.BorderlineSMOTE(**SEEDED),
    "svm_smote": over_sampling.SVMSMOTE(**SEEDED),
    "kmeans_smote": over_sampling.KMeansSMOTE(kmeans_estimator=6, cluster_balance_threshold=40 / 300, **SEEDED),
    "random_under": under_sampling.RandomUnderSampler(**SEEDED),
    "near_miss": under_sampling.NearMiss(),
    "cluster_centroids": under_sampling.ClusterCentroids(**SEEDED),
    "instance_hardness": under_sampling.InstanceHardnessThreshold(**SEEDED),
    "tomek": under_sampling.TomekLinks(),
    "enn": under_sampling.EditedNearestNeighbours(),
    "repeated_enn": under_sampling.RepeatedEditedNearestNeighbours(),
    "all_knn": under_sampling.AllKNN(),
    "neighbourhood_cleaning": under_sampling.NeighbourhoodCleaningRule(),
    "condensed_nn": under_sampling.CondensedNearestNeighbour(**SEEDED),
    "one_sided_selection": under_sampling.OneSidedSelection(**SEEDED),
    "smote_enn": combine.SMOTEENN(**SEEDED),
    "smote_tomek": combine.SMOTETomek(**SEEDED),
}


def trained_on(task, recipe):
    rows = imbcore.resample(task, recipe)
    return rows[rows["origin"] != "removed"]


def test_every_sampler_has_an_oracle():
    assert SAMPLERS.keys() - THEIRS.keys() == {"none", "random_both"}


@pytest.mark.parametrize(
    ("recipe", "theirs"),
    [(Recipe(name), sampler) for name, sampler in THEIRS.items()]
    + [(Recipe("near_miss", sampler_options={"version": n}), under_sampling.NearMiss(version=n)) for n in (2, 3)]
    + [
        (
            Recipe("smote", 0.4, sampler_options={"k_neighbors": 2}),
            over_sampling.SMOTE(sampling_strategy=0.4, k_neighbors=2, **SEEDED),
        )
    ]
    + [
        (
            Recipe("random_over", sampler_options={"jitter": 0.5}),
            over_sampling.RandomOverSampler(shrinkage=0.5, **SEEDED),
        )
    ],
    ids=lambda it: getattr(it, "technique", ""),
)
def test_a_sampler_returns_the_librarys_rows(recipe, theirs):
    frame = tables.numeric()
    X, y = frame.drop(columns="label").to_numpy(), frame["label"].to_numpy()
    for ours, expected in zip(tables.resample_arrays(recipe.sampling, X, y), theirs.fit_resample(X, y), strict=True):
        np.testing.assert_allclose(ours, expected, atol=1e-12)


@pytest.mark.parametrize(
    ("sampler", "counts"),
    [
        ("adasyn", [4673, 4662, 4674]),
        ("enn", [64, 213, 4568]),
        ("repeated_enn", [64, 208, 4551]),
        ("all_knn", [64, 220, 4601]),
        ("smote_enn", [4060, 4381, 3502]),
        ("smote_tomek", [4499, 4566, 4413]),
    ],
)
def test_the_counts_in_the_librarys_user_guide(sampler, counts):
    shape = {"n_informative": 2, "n_redundant": 0, "n_classes": 3, "n_clusters_per_class": 1}
    X, y = make_classification(5000, 2, weights=[0.01, 0.05, 0.94], class_sep=0.8, random_state=0, **shape)
    assert np.bincount(tables.resample_arrays(Recipe(sampler).sampling, X, y)[1]).tolist() == counts


@pytest.mark.parametrize(
    ("recipe", "counts"),
    [
        (Recipe("random_over", 0.5), [500, 250]),
        (Recipe("random_under"), [100, 100]),
        (Recipe("random_under", 0.5), [200, 100]),
        (Recipe("smote", grow=2.5), [500, 250]),
        (Recipe("random_both", grow=2), [200, 200]),
        (Recipe("random_both", 0.5, grow=2), [400, 200]),
        (Recipe("smote", 0.1), [500, 100]),
    ],
)
def test_the_amount_is_a_ratio_or_a_factor(recipe, counts):
    assert np.bincount(trained_on(Task.from_table(tables.numeric(600, 100)), recipe)["label"]).tolist() == counts


def test_growing_by_two_copies_each_rare_row_exactly_once():
    frame = tables.numeric()
    copied = imbcore.resample(Task.from_table(frame), Recipe("random_over", grow=2)).query("origin == 'copied'")
    assert sorted(copied.v0) == sorted(frame.v0[frame.label == 1])


def test_synthetic_rows_come_back_in_original_units_and_equal_smotencs():
    frame = tables.mixed()
    numbers = ["v3", "v4", "v5", "v6", "v7"]
    scaler = StandardScaler().fit(frame[numbers])
    X = pd.DataFrame(scaler.transform(frame[numbers]), columns=numbers).join(frame[["v1", "v0", "v2"]])
    expected, _ = over_sampling.SMOTENC(["v1", "v0", "v2"], **SEEDED).fit_resample(X, frame.label)
    rows = imbcore.resample(Task.from_table(frame), Recipe("smote"))
    np.testing.assert_allclose(rows[numbers], scaler.inverse_transform(expected[numbers]))
    assert rows[["v1", "v0", "v2"]].to_numpy().tolist() == expected[["v1", "v0", "v2"]].to_numpy().tolist()


def test_smote_does_not_truncate_whole_numbers_or_flags():
    random = np.random.default_rng(0)
    frame = tables.numeric(600, 100).assign(
        flag=(random.random(600) < 0.5).astype(int), count=random.integers(0, 4, 600)
    )
    made = imbcore.resample(Task.from_table(frame, "label"), Recipe("smote")).query("origin == 'synthetic'")
    real = frame[frame.label == 1]
    assert made["flag"].mean() == pytest.approx(real["flag"].mean(), abs=0.15)
    assert made["count"].mean() == pytest.approx(real["count"].mean(), abs=0.15)


def test_synthetic_dates_lie_among_the_real_ones():
    task = Task.from_table(tables.dated())
    made = imbcore.resample(task, Recipe("smote")).query("origin == 'synthetic'")
    assert made["when"].between("2024-01-01", "2024-11-01").all()


def test_with_seven_positives_the_neighbours_fit_the_fold_and_the_run_says_so():
    run = imbcore.evaluate(Task.from_table(tables.numeric(200, 7)), Recipe("smote"))
    assert not run.scores["score"].isna().any()
    assert "fewer than the 5 neighbours" in " ".join(run.notes)


def separated():
    frame = tables.numeric()
    return Task.from_table(frame.assign(**{name: frame[name] + 40 * frame.label for name in frame.columns[:-1]}))


@pytest.mark.parametrize(
    ("sampler", "message"),
    [("adasyn", "use SMOTE"), ("condensed_nn", "only one row"), ("one_sided_selection", "only one row")],
)
def test_a_sampler_that_cannot_work_on_separated_classes_gives_advice(sampler, message):
    with pytest.raises(ImbcoreError, match=message):
        imbcore.evaluate(separated(), Recipe(sampler))


def test_a_sampler_that_deletes_a_class_is_refused():
    task = Task.from_table(imbcore.data.generated.noise(200, 0.45))
    with pytest.raises(ImbcoreError, match=r"left (no rows|only one row)"):
        imbcore.evaluate(task, Recipe("enn", sampler_options={"n_neighbors": 30}))


def test_svm_smote_among_pure_noise_and_adasyn_with_no_room_give_advice():
    frame = tables.numeric(2000, 6).assign(label=(np.arange(2000) % 333 == 1).astype(int))
    with pytest.raises(ImbcoreError, match="plain SMOTE"):
        imbcore.evaluate(Task.from_table(frame), Recipe("svm_smote"))
    with pytest.raises(ImbcoreError, match="Raise the amount"):
        imbcore.evaluate(Task.from_table(tables.numeric()), Recipe("adasyn", grow=1.03))


@pytest.mark.parametrize(
    ("recipe", "note"),
    [
        (Recipe("borderline_smote"), "found no rows to add"),
        (Recipe("smote", 0.05), "nothing to do"),
        (Recipe("near_miss", sampler_options={"version": 3}), "does not hit the amount"),
    ],
)
@pytest.mark.filterwarnings("ignore:The number of the samples")
def test_a_sampler_that_falls_short_says_so(recipe, note):
    assert note in " ".join(imbcore.evaluate(separated(), recipe).notes)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("recipe", [Recipe("kmeans_smote"), Recipe(model="rusboost")], ids=["kmeans_smote", "rusboost"])
def test_defaults_that_fail_in_the_library_work_here(recipe, seed):
    run = imbcore.evaluate(Task.from_table(tables.numeric(1000, 50, seed=seed)), recipe, Validation(kind="split"))
    assert run.curve.roc_auc > 0.55


@given(
    st.integers(0, 10**6),
    st.integers(12, 400),
    st.integers(7, 20),
    st.integers(1, 11),
    st.sampled_from([0, 1, 9]),
    st.sampled_from([0, 1e4]),
)
def test_the_fast_search_gives_scikit_learns_neighbours_even_with_ties(seed, rows, columns, k, decimals, offset):
    X = np.random.default_rng(seed).normal(size=(rows, min(columns, 15))).round(decimals) + offset
    ours, theirs = (kind(n_neighbors=k).fit(X).kneighbors(X[::2]) for kind in (FastNeighbours, NearestNeighbors))
    if k < rows // 2:  # Otherwise scikit-learn itself switches to a search that rounds differently.
        np.testing.assert_array_equal(ours[1], theirs[1])
    np.testing.assert_allclose(ours[0], theirs[0], atol=1e-2 if offset else 1e-6)
