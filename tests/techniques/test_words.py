import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from imbcore.techniques.neighbours import MANY_TEXTS, FastNeighbours
from imbcore.techniques.words import count_words, is_count_vectorizers, weightiest_words

PIECES = [
    "the",
    "a",
    "Win",
    "win",
    "é",
    "İ",
    "ΟΣ",
    "ß",
    "e\u0301",
    "\u2764\ufe0f",
    "_",
    "7",
    "'",
    "-",
    " ",
    "  ",
    "\n",
    "\t",
    "\xa0",
    "\x00",
]
TEXTS = st.lists(
    st.none() | st.lists(st.sampled_from(PIECES)).map("".join) | st.text(st.characters(max_codepoint=0x58F)), min_size=1
)


@given(TEXTS, TEXTS, st.booleans())
def test_counts_are_count_vectorizers_for_any_latin_greek_or_cyrillic_text(first, second, stop_words):
    first, second = (pd.Series(texts, dtype="str") for texts in (["prize", *first], second))
    theirs = CountVectorizer(stop_words="english" if stop_words else None).fit(first.fillna(""))
    counts, vocabulary = count_words(first, stop_words)
    assert vocabulary.tolist() == theirs.get_feature_names_out().tolist()
    assert is_count_vectorizers(vocabulary)
    np.testing.assert_array_equal(counts.toarray(), theirs.transform(first.fillna("")).toarray())
    new, _ = count_words(second[1:] if len(second) > 1 else second, stop_words, vocabulary=vocabulary)
    np.testing.assert_array_equal(new.toarray(), theirs.transform(second.fillna(""))[-new.shape[0] :].toarray())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("मुफ़्त इनाम है।", {"मुफ़्त", "इनाम", "है"}),
        ("免费iPhone贷款。", {"免", "费", "免费", "iphone", "贷", "款", "贷款"}),
        ("ﾀﾀﾞ", {"タ", "ダ", "タダ"}),
        ("ฟรี", {"ฟร", "รี", "ฟรี"}),
    ],
)
def test_other_scripts_keep_their_marks_or_become_ngrams_and_leave_other_rows_alone(text, expected):
    counts, words = count_words(pd.Series([text, "Cafe\u0301 a_b, x"]))
    assert [set(words[row.indices]) for row in counts] == [expected, {"cafe", "a_b"}]
    assert not is_count_vectorizers(words)


def test_lemmatising_joins_the_forms_of_a_word():
    counts, words = count_words(pd.Series(["The winners claimed prizes, a prize"]), stop_words=True, lemmatise=True)
    assert dict(zip(words, counts.toarray()[0], strict=True)) == {"claim": 1, "prize": 2, "winner": 1}


def test_a_made_row_is_spelled_as_its_heaviest_words():
    X = sparse.csr_matrix([[0.1, 0.9, 0, 0.4], [0, 0, 0, 0], [1, 0, 0, 0]])
    assert weightiest_words(X, pd.Index(["a", "b", "c", "d"])).tolist() == ["b d a", "", "a"]
    long = weightiest_words(sparse.csr_matrix(np.arange(1, 31) / 30), pd.Index([f"w{n}" for n in range(30)]))
    assert long[0].split() == [f"w{n}" for n in range(29, 9, -1)]


def test_neighbours_among_many_texts_are_as_near_as_scikit_learns():
    X = normalize(sparse.random(MANY_TEXTS + 7, 900, 0.004, format="csr", random_state=0))
    distances, found = FastNeighbours(n_neighbors=4).fit(X).kneighbors(X[::3])
    np.testing.assert_allclose(distances, NearestNeighbors(n_neighbors=4).fit(X).kneighbors(X[::3])[0], atol=1e-6)
    np.testing.assert_allclose(np.linalg.norm((X[found[:, 3]] - X[::3]).toarray(), axis=1), distances[:, 3])
    assert (np.diff(np.sort(found)) > 0).all()
