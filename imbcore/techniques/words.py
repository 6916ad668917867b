"""Free text as word counts, and back to words.

The counts equal those of scikit-learn's CountVectorizer, except in scripts where that finds no words: a word keeps
its combining marks, and text without spaces is cut into character n-grams.
"""

import re
import unicodedata

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

from imbcore.data.writing_systems import IDEOGRAPHS, MARKS, UNSPACED_LETTERS
from imbcore.values import Array, Matrix

MOST_SPELLED = 20
OTHER_SCRIPT = re.compile(f"[{IDEOGRAPHS}{UNSPACED_LETTERS}{MARKS}]")
RUN = re.compile(
    rf"([{IDEOGRAPHS}]+)|([{UNSPACED_LETTERS}]+)|((?:[^\W{IDEOGRAPHS}{UNSPACED_LETTERS}]|[{MARKS}]){{2,}}|\n)"
)


def is_count_vectorizers(vocabulary: pd.Index) -> bool:
    """Whether CountVectorizer would have found the same words."""
    return not OTHER_SCRIPT.search("".join(vocabulary.tolist()))


def _ngrams(run: str, sizes: tuple[int, int]) -> list[str]:
    run = unicodedata.normalize("NFKC", run)
    return [run[at : at + size] for size in sizes for at in range(len(run) - size + 1)]


def _tokenise(text: str) -> list[str]:
    """The words and the line ends, in order."""
    if text.isascii() or not OTHER_SCRIPT.search(text):
        return re.findall(r"\w\w+|\n", text)
    tokens = []
    for ideographs, letters, word in RUN.findall(text):
        if word:
            tokens.append(unicodedata.normalize("NFC", word) if OTHER_SCRIPT.search(word) else word)
        else:
            tokens += _ngrams(ideographs, (1, 2)) if ideographs else _ngrams(letters, (2, 3))
    return tokens


def count_words(
    texts: pd.Series, stop_words: bool = False, lemmatise: bool = False, vocabulary: pd.Index | None = None
) -> tuple[Matrix, pd.Index]:
    """A row a text and a column a word of the vocabulary, which defaults to all their words in order.

    Arrow cuts the texts at spaces, so that Python sees each different piece once, and not every text.
    """
    cut = pc.ascii_split_whitespace(pa.chunked_array([pa.array(texts.fillna(""))]).combine_chunks())
    pieces = cut.flatten().dictionary_encode()
    found = np.array(_tokenise("\n".join(pieces.dictionary.to_pylist()).lower()), dtype=object)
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
