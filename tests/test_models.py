from math import log
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.stats import chi2_contingency
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import ComplementNB, MultinomialNB
from sklearn.pipeline import make_pipeline

import lanmu as package
from lanmu.base.settings import MODELS, Settings
from lanmu.dictionary import selection
from lanmu.dictionary.counts import Sample, Tally
from lanmu.evaluate.compare import Setting, _bayes_fold
from lanmu.train.calibration import calibrate
from lanmu.train.stage import bayes_scorer
from support import csv_rows, dictionary, sample_documents, write

# Three words. Category 0 has two documents and category 1 has one:
# n(t,0) = 4, 1, 0 and n(t,1) = 1, 0, 2; d(t,0) = 2, 1, 0 and d(t,1) = 1, 0, 1.
PAPER = Tally.of(sparse.csr_array([[3, 1, 0], [1, 0, 0], [1, 0, 2]]), np.array([0, 0, 1]), 2)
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


@pytest.mark.parametrize("name", [name for name in MODELS if name != "svm"])
def test_each_formula_on_paper(name):
    scores = bayes_scorer(name, PAPER, Settings()).score(sparse.csr_array([[2, 0, 1]]))
    assert scores.values[0] == pytest.approx(ON_PAPER[name])
    unsmoothed = bayes_scorer(name, PAPER, Settings(alpha=0))
    assert np.isfinite(unsmoothed.score(sparse.csr_array([[1, 1, 1]])).values).all()


def test_direct_without_smoothing():
    assert np.exp(bayes_scorer("direct", PAPER, Settings(alpha=0)).weights[0]) == pytest.approx([0.8, 0.2])


def random_counts(seed, documents=40, words=12):
    chance = np.random.default_rng(seed)
    counts = chance.poisson(0.6, (documents, words))
    counts[0], counts[1] = 1, 0
    return counts, np.r_[0, 1, 2, chance.integers(0, 3, documents - 3)]


@given(st.integers(0, 1000), st.sampled_from([0.01, 1.0, 3.0]), st.sampled_from(["shares", "uniform"]))
def test_scores_agree_with_scikit_learn(seed, alpha, prior):
    counts, labels = random_counts(seed)
    tally, settings = Tally.of(sparse.csr_array(counts), labels, 3), Settings(alpha=alpha, prior=prior)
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


@given(st.integers(0, 1000))
def test_selectors_agree_with_references(seed):
    counts, labels = random_counts(seed)
    tally, present = Tally.of(sparse.csr_array(counts), labels, 3), counts.T > 0
    d = tally.documents.toarray()
    assert selection.document_frequency(d, tally.sizes).tolist() == present.sum(axis=1).tolist()
    gains = [mutual_info_score(word, labels) for word in present]
    assert selection.information_gain(d, tally.sizes) == pytest.approx(gains)
    statistics = [chi2_contingency([row, tally.sizes - row], correction=False).statistic for row in d]
    assert selection.chi_squared(d, tally.sizes) == pytest.approx(statistics)


def test_mutual_information_on_paper():
    # The last word: P(1 | t) = (1 + 1/3) / 2, against P(1) = 1/3.
    assert selection.mutual_information(PAPER.documents.toarray(), PAPER.sizes) == pytest.approx(
        np.log([1, 1.25, 2])
    )


def test_select_keeps_the_best_words(lanmu):
    lanmu("dictionary", "--min-count", "1", "--select", "chi2", "--max-words", "10")
    assert len(dictionary()) == 10 and "医生" in dictionary()
    lanmu("dictionary", "--select", "none")
    assert len(dictionary()) > 1000


def test_folds_agree_with_a_scikit_learn_pipeline():
    counts, labels = random_counts(5, 300, 40)
    counts[:, :9] += 3 * (labels[:, None] == np.arange(9) % 3) * (counts[:, 9:18] > 0)
    counts[1] = 1
    matrix, fold = sparse.csr_array(counts), np.arange(300) % 3

    def gain(X, y):
        return np.array([mutual_info_score(word, y) for word in X.T > 0])

    reference = make_pipeline(SelectKBest(gain, k=20), MultinomialNB())
    expected = cross_val_score(reference, counts, labels, cv=PredefinedSplit(fold))
    shared = (
        Sample(matrix, labels, None),
        Tally.of(matrix, labels, 3),
        np.zeros(40, bool),
        Settings(min_count=1),
    )
    trials = [_bayes_fold(np.flatnonzero(fold == n), *shared, [Setting("nb", "ig", 20)])[0] for n in range(3)]
    assert [right.mean() for _, _, right in trials] == pytest.approx(expected)


def test_shuffled_labels_stay_at_chance(lanmu):
    """With selection outside the folds, or copies across them, these would score 70% and more."""
    chance = np.random.default_rng(0)
    texts = [" ".join(f"w{word}" for word in chance.integers(0, 600, 150)) for _ in range(200)]
    rows = [f"{label}\t{text}\n" for label, text in zip(chance.permutation(200) % 2, texts, strict=True)]
    write("noise.tsv", "".join(rows * 2))
    options = ["--pos", "eng", "--models", "nb,svm", "--select", "chi2", "--max-words", "50"]
    results = lanmu.json("compare", "noise.tsv", *options)["results"]
    assert len(results) == 3 and all(0.38 < row["accuracy"] < 0.62 for row in results)


def test_compare_writes_its_table_plot_and_command(lanmu):
    lanmu("run", "--select", "df", "--max-words", "5")
    shown = lanmu("compare", "--max-words", "10,80,5000")
    rows = csv_rows("work/compare.csv")
    assert len(rows) == 9 * (4 * 2 + 1) and "Comparing" in shown.err
    assert [float(row["accuracy"]) for row in rows] == sorted(
        (float(row["accuracy"]) for row in rows), reverse=True
    )
    assert (rows[1]["tied_with_best"], rows[-1]["tied_with_best"]) == ("True", "False")
    assert len(ElementTree.parse("work/compare.svg").findall(".//{*}polyline")) == 9 * 4
    command = next(line for line in shown.out.splitlines() if "To use the best" in line).split("lanmu ")[1]
    report = lanmu.json(*command.split())
    assert list(report["models"]) == [rows[0]["model"]] and report["dictionary_size"] > 10
    assert "<polyline" in Path("work/report.html").read_text("utf-8")
    lanmu("run", "--seed", "1")
    assert "<polyline" not in Path("work/report.html").read_text("utf-8")
    assert "fewer folds" in lanmu.error("compare", "--folds", "99")


def test_calibration_recovers_known_constants():
    chance = np.random.default_rng(0)
    logits, evidence = chance.normal(0, 2, (6000, 4)), chance.integers(1, 400, 6000)
    labels = (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)
    found = calibrate(logits * np.sqrt(evidence)[:, None] / 0.3, evidence, labels)
    assert found.least_evidence == pytest.approx(20, abs=3)
    assert found.damping == 0.5 and found.sharpness == pytest.approx(0.3, rel=0.06)
