import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score

from lanmu.dictionary import selection
from lanmu.dictionary.counts import ClassCounts
from paper import PAPER
from support import dictionary, random_counts


@given(st.integers(0, 1000))
def test_selectors_agree_with_references(seed):
    counts, labels = random_counts(seed)
    tally, present = ClassCounts.of(sparse.csr_array(counts), labels, 3), counts.T > 0
    d = tally.documents.toarray()
    assert selection.document_frequency(d, tally.category_sizes).tolist() == present.sum(axis=1).tolist()
    gains = [mutual_info_score(word, labels) for word in present]
    assert selection.information_gain(d, tally.category_sizes) == pytest.approx(gains)
    statistics = [
        chi2_contingency([row, tally.category_sizes - row], correction=False).statistic for row in d
    ]
    assert selection.chi_squared(d, tally.category_sizes) == pytest.approx(statistics)


def test_mutual_information_on_paper():
    # The last word: P(1 | t) = (1 + 1/3) / 2, against P(1) = 1/3.
    assert selection.mutual_information(PAPER.documents.toarray(), PAPER.category_sizes) == pytest.approx(
        np.log([1, 1.25, 2])
    )


def test_select_keeps_the_best_words(lanmu):
    lanmu("dictionary", "--min-count", "1", "--select", "chi2", "--max-words", "10")
    assert len(dictionary()) == 10
    assert "医生" in dictionary()
    lanmu("dictionary", "--select", "none")
    assert len(dictionary()) > 1000
