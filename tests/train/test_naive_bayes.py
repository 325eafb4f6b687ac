from math import log

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn.naive_bayes import ComplementNB, MultinomialNB

import lanmu as package
from lanmu.base.settings import Settings
from lanmu.dictionary.counts import ClassCounts
from lanmu.train.dictionary_learner import WordCounts
from lanmu.train.models import MODELS, learner_for
from paper import PAPER
from support import csv_rows, dictionary, random_counts, sample_documents

PRIOR = np.log([2 / 3, 1 / 3])


ON_PAPER = {  # for a document with the first word twice and the last once
    "nb": np.add(PRIOR, [2 * log(5 / 8) + log(1 / 8), 2 * log(2 / 6) + log(3 / 6)]),
    "nb-idf": np.add(PRIOR, [log(3) * log(1 / 8), log(3) * log(3 / 6)]),
    "sum": [2 * 5 / 5, 2 * 2 / 3 + 3 / 3],
    "sum-idf": [0, log(3) * 3 / 3],
    "nb-set": np.add(PRIOR, [log(3 / 5) + log(1 / 5), log(2 / 4) + log(2 / 4)]),
    "nb-df": np.add(PRIOR, [log(3 / 4) + log(1 / 4), log(2 / 3) + log(2 / 3)]),
    "direct": [2 * log(5 / 7) + log(1 / 4), 2 * log(2 / 7) + log(3 / 4)],
    "direct-set": [log(3 / 5) + log(1 / 3), log(2 / 5) + log(2 / 3)],
    "cnb": [-2 * log(2 / 6) - log(3 / 6), -2 * log(5 / 8) - log(1 / 8)],
}


def bayes_scorer(name, class_counts, settings):
    return learner_for(name).fit_scorer(WordCounts(class_counts, None, None, None), settings)


@pytest.mark.parametrize("name", [name for name in MODELS if name not in ("svm", "bert")])
def test_each_formula_on_paper(name):
    scores = bayes_scorer(name, PAPER, Settings()).score(sparse.csr_array([[2, 0, 1]]))
    assert scores.values[0] == pytest.approx(ON_PAPER[name])
    unsmoothed = bayes_scorer(name, PAPER, Settings(alpha=0))
    assert np.isfinite(unsmoothed.score(sparse.csr_array([[1, 1, 1]])).values).all()


def test_direct_without_smoothing():
    assert np.exp(bayes_scorer("direct", PAPER, Settings(alpha=0)).weights[0]) == pytest.approx([0.8, 0.2])


@given(st.integers(0, 1000), st.sampled_from([0.01, 1.0, 3.0]), st.sampled_from(["shares", "uniform"]))
def test_scores_agree_with_scikit_learn(seed, alpha, prior):
    counts, labels = random_counts(seed)
    tally, settings = ClassCounts.of(sparse.csr_array(counts), labels, 3), Settings(alpha=alpha, prior=prior)
    references = {
        "nb": MultinomialNB(alpha=alpha, fit_prior=prior == "shares"),
        "cnb": ComplementNB(alpha=alpha),
    }
    for name, reference in references.items():
        expected = reference.fit(counts, labels).predict_joint_log_proba(counts)
        assert bayes_scorer(name, tally, settings).score(sparse.csr_array(counts)).values == pytest.approx(
            expected
        )


def test_the_command_line_predicts_as_multinomial_nb_does(lanmu):
    lanmu("run", "--test-ids", "1-10")
    words, documents = list(dictionary()), sample_documents()
    nouns = [[word for word, tag in package.tag(text) if tag.startswith("n")] for _, _, text in documents]
    counts = np.array([[own.count(word) for word in words] for own in nouns])
    labels, tested = np.array([c for c, _, _ in documents]), np.array([n <= 10 for _, n, _ in documents])
    expected = MultinomialNB().fit(counts[~tested], labels[~tested]).predict(counts)
    answers = {row["id"]: row["nb"] for row in csv_rows("work/predictions.csv")}
    assert answers == {
        f"{c}/{n}.txt": answer if row.any() else ""
        for (c, n, _), answer, row in zip(documents, expected, counts, strict=True)
        if n <= 10
    }
