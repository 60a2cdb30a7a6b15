"""The words that point most clearly to each class."""

import re
from collections.abc import Iterator

import numpy as np

from selector.core.results.run import TellingWord
from selector.learners.text.learning import FEWEST_ROWS, Corpus, Labelled
from selector.tables.texts import SPACELESS

MOST_WORDS = 24  # of a column, over all classes
LIKELIHOOD = 10.0  # the log-likelihood ratio under which a word may stand out by chance


def telling_words(feature: str, corpus: Corpus, training: Labelled) -> Iterator[TellingWord]:
    """Ranked by how unlikely their class's share of them is by chance, times how much of the doubt they remove."""
    from scipy.special import rel_entr

    terms, counts = corpus.counts["words"]
    codes = corpus.codes[training.rows]
    is_word = np.array([" " not in term or _is_one_word(term) for term in terms], bool)

    def rows_with(chosen: np.ndarray) -> np.ndarray:
        return np.bincount(chosen, minlength=counts.shape[0]) @ counts

    rows = rows_with(codes)
    for label, name in enumerate(training.classes):
        usual, shares = np.mean(training.truth == label), rows_with(codes[training.truth == label]) / rows.clip(1)
        evidence = rows * (rel_entr(shares, usual) + rel_entr(1 - shares, 1 - usual))
        telling = np.flatnonzero(is_word & (rows >= FEWEST_ROWS) & (shares > usual) & (evidence > LIKELIHOOD))
        order = np.argsort(-(evidence * (shares - usual))[telling], kind="stable")
        for at in telling[order[: max(MOST_WORDS // len(training.classes), 3)]]:
            word = terms[at].replace(" ", "")
            yield TellingWord(feature=feature, word=word, class_=name, rows=int(rows[at]), share=float(shares[at]))


def _is_one_word(pair: str) -> bool:
    """Two characters of a script without spaces."""
    return bool(re.fullmatch(f"[{SPACELESS}] [{SPACELESS}]", pair))
