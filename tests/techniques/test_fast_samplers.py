import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from imblearn.over_sampling import SMOTENC
from imblearn.under_sampling import TomekLinks

from imbcore.techniques.fast_samplers import accelerate
from imbcore.techniques.preprocessing import FeatureLayout
from imbcore.techniques.resampling import Sampling
from imbcore.values import Frozen
from tests import tables


@given(st.integers(0, 999), st.integers(2, 4), st.integers(1, 6), st.booleans())
def test_smotenc_makes_the_librarys_rows_with_tied_votes_many_classes_and_rare_levels(seed, classes, k, flat):
    random = np.random.default_rng(seed)
    y = random.permutation(np.repeat(np.arange(classes), [60, 9, 14, 20][:classes]))
    numbers = random.normal(size=(len(y), 2)) * ((y == 0) | (not flat))[:, None]
    codes = np.column_stack([random.integers(0, 3, len(y)), random.integers(0, 12, len(y))])
    X = np.column_stack([numbers, np.eye(3)[codes[:, 0]], np.eye(12)[codes[:, 1]]])
    layout, sampling = (
        FeatureLayout(2, 0, (slice(2, 5), slice(5, 17)), 0),
        Sampling("smote", options=Frozen(k_neighbors=k)),
    )
    ours, our_labels = tables.resample_arrays(sampling, X, y, layout, seed)
    theirs, labels = SMOTENC([2, 3], k_neighbors=k, random_state=seed).fit_resample(np.hstack([numbers, codes]), y)
    np.testing.assert_array_equal(our_labels, labels)
    np.testing.assert_allclose(np.column_stack([ours[:, :2], ours[:, 2:5].argmax(1), ours[:, 5:].argmax(1)]), theirs)


@given(st.integers(0, 999), st.integers(2, 4), st.sampled_from(["all", "not minority"]), st.sampled_from([2, 9]))
def test_tomek_links_are_the_librarys_though_most_rows_are_never_searched(seed, classes, strategy, columns):
    random = np.random.default_rng(seed)
    X, y = random.normal(size=(150, columns)), random.permutation(np.minimum(np.arange(150) // 15, classes - 1))
    theirs = TomekLinks(sampling_strategy=strategy)
    np.testing.assert_array_equal(accelerate(theirs).fit_resample(X, y)[0], theirs.fit_resample(X, y)[0])
