"""Free text as word counts, equal to those of scikit-learn's CountVectorizer, and back to words."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from imbcore.values import Array, Matrix

MOST_SPELLED = 20


def count_words(
    texts: pd.Series, stop_words: bool = False, lemmatise: bool = False, vocabulary: pd.Index | None = None
) -> tuple[Matrix, pd.Index]:
    """A row a text and a column a word of the vocabulary, which defaults to all their words in order.

    Arrow cuts the texts at spaces, so that Python sees each different piece once, and not every text.
    """
    cut = pc.ascii_split_whitespace(pa.chunked_array([pa.array(texts.fillna(""))]).combine_chunks())
    pieces = cut.flatten().dictionary_encode()
    found = np.array(re.findall(r"\w\w+|\n", "\n".join(pieces.dictionary.to_pylist()).lower()), dtype=object)
    is_end = found == "\n"
    codes, words = pd.factorize(found[~is_end])
    words = pd.Series(words, dtype="str")
    words = words.mask(words.isin(ENGLISH_STOP_WORDS)) if stop_words else words
    if lemmatise:
        import simplemma

        words = words.map(lambda word: simplemma.lemmatize(word, lang="en").lower(), na_action="ignore")
    if vocabulary is None:
        vocabulary = pd.Index(words.dropna()).unique().sort_values()
    piece, word = np.cumsum(is_end)[~is_end], vocabulary.get_indexer(words)[codes]
    shape, known = (len(pieces.dictionary), len(vocabulary)), word >= 0
    in_pieces = sparse.csr_matrix((np.ones(known.sum()), (piece[known], word[known])), shape)
    in_texts = sparse.csr_matrix((np.ones(len(pieces)), pieces.indices, cut.offsets), (len(texts), shape[0]))
    return (in_texts @ in_pieces).sorted_indices(), vocabulary


def weightiest_words(X: Matrix, vocabulary: pd.Index) -> pd.Series:
    """Each row of TF-IDF weights as a text, the heaviest word first."""
    rows = np.repeat(np.arange(X.shape[0]), np.diff(X.indptr))
    # A weight is at most 1, or a little more in a row that was made beyond its neighbours.
    order: Array = np.argsort(rows - X.data / 4)
    lists = pa.LargeListArray.from_arrays(X.indptr, pa.array(vocabulary, pa.large_string()).take(X.indices[order]))
    return pd.Series(
        pc.binary_join(pc.list_slice(lists, 0, MOST_SPELLED), pa.scalar(" ", pa.large_string())), dtype="str"
    )
