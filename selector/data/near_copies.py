"""Texts that differ only a little, as a mail and its forward do. Across folds they flatter a model as copies do."""

import numpy as np

from selector.tables.texts import SPACELESS, Texts

RARE = 12  # the most texts that a pair of words stands in; what more share is a template, which new rows have too
FEWEST_SHARED, SHARE = 3, 0.5  # rare pairs that two texts have in common, and their share of the longer one's pairs
BATCH = 20_000


def near_copies(texts: Texts) -> np.ndarray:
    """Pairs of rows that belong together, shaped (2, links)."""
    from sklearn.feature_extraction.text import HashingVectorizer

    words = f"[{SPACELESS}]|[^\\W{SPACELESS}]+"
    counter = HashingVectorizer(
        token_pattern=words, ngram_range=(2, 2), n_features=2**24, binary=True, norm=None, alternate_sign=False
    )
    pairs = counter.transform(texts.distinct)
    sizes = np.diff(pairs.indptr)
    _, columns, holders = np.unique(pairs.indices, return_inverse=True, return_counts=True)
    pairs.data[(holders[columns] < 2) | (holders[columns] > RARE)] = 0
    pairs.eliminate_zeros()
    by_pair, found = pairs.T.tocsr(), []
    for start in range(0, len(sizes), BATCH):
        shared = (pairs[start : start + BATCH] @ by_pair).tocoo()
        one, other = shared.row + start, shared.col
        needed = np.maximum(SHARE * np.maximum(sizes[one], sizes[other]), FEWEST_SHARED)
        found.append(np.array([one, other])[:, (one < other) & (shared.data >= needed)])
    linked = np.concatenate(found, axis=1)
    first_rows = np.zeros(len(sizes), np.intp)
    first_rows[texts.codes[::-1]] = np.arange(len(texts.codes))[::-1]
    repeats = np.flatnonzero(np.isin(texts.codes, linked))  # every row of those texts goes with its first
    return np.concatenate([first_rows[linked], [repeats, first_rows[texts.codes[repeats]]]], axis=1)
