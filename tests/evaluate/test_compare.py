from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from scipy import sparse
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import mutual_info_score
from sklearn.model_selection import PredefinedSplit, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from lanmu.base.settings import Settings
from lanmu.dictionary.counts import ClassCounts, DocumentCounts, Vocabulary
from lanmu.dictionary.stage import Dictionary
from lanmu.evaluate.compare import try_dictionaries
from lanmu.train.learner import Fold
from support import csv_rows, random_counts, write


def test_folds_agree_with_a_scikit_learn_pipeline():
    counts, labels = random_counts(5, 300, 40)
    counts[:, :9] += 3 * (labels[:, None] == np.arange(9) % 3) * (counts[:, 9:18] > 0)
    counts[1] = 1
    matrix, fold = sparse.csr_array(counts), np.arange(300) % 3

    def gain(X, y):
        return np.array([mutual_info_score(word, y) for word in X.T > 0])

    reference = make_pipeline(SelectKBest(gain, k=20), MultinomialNB())
    expected = cross_val_score(reference, counts, labels, cv=PredefinedSplit(fold))
    vocabulary = Vocabulary(None, None, ClassCounts.of(matrix, labels, 3), None, None, [], 0)
    sample = DocumentCounts(matrix, labels, np.arange(300))
    chosen = Dictionary(vocabulary, sample, Settings(min_count=1), np.zeros(40, bool), np.arange(40))
    folds = [Fold(np.flatnonzero(fold != n), np.flatnonzero(fold == n)) for n in range(3)]
    selected = [try_dictionaries(one, chosen, ["nb"], ["ig"], [20])[1] for one in folds]
    assert [result.is_right.mean() for result in selected] == pytest.approx(expected)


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
    assert len(ElementTree.parse("work/compare.svg").findall(".//{*}polyline")) == 9 * 5
    command = next(line for line in shown.out.splitlines() if "To use the best" in line).split("lanmu ")[1]
    report = lanmu.json(*command.split())
    assert list(report["models"]) == [rows[0]["model"]] and report["dictionary_size"] > 10
    assert "The best setting is" in Path("work/report.html").read_text("utf-8")
    lanmu("run", "--seed", "1")
    assert "The best setting is" not in Path("work/report.html").read_text("utf-8")
    assert "fewer folds" in lanmu.error("compare", "--folds", "99")


def test_it_names_the_work_folders_models_that_it_leaves_out(lanmu):
    lanmu("dictionary", "--models", "nb,svm")
    assert "may be more accurate: svm." in lanmu("compare", "--max-words", "none").err
    assert "not compared" not in lanmu("compare", "--max-words", "none", "--models", "nb").err
