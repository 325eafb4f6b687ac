import html
import os
import re
import shlex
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

from invented import articles
from lanmu import Workspace
from lanmu.base.settings import Settings
from lanmu.dictionary.counts import ClassCounts, DocumentCounts, Vocabulary
from lanmu.dictionary.stage import Dictionary
from lanmu.tools.compare import try_dictionaries
from lanmu.train.learner import Fold
from support import LIST, csv_rows, dictionary, outcome, random_counts, sample_documents, write, write_folders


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
    assert len(results) == 3
    assert all(0.38 < row["accuracy"] < 0.62 for row in results)


def test_compare_writes_its_table_plot_and_command(lanmu):
    lanmu("run", "--select", "df", "--max-words", "5")
    shown = lanmu("compare", "--max-words", "10,80,5000")
    rows = csv_rows("work/compare.csv")
    assert len(rows) == 9 * (4 * 2 + 1)
    assert [float(row["accuracy"]) for row in rows] == sorted(
        (float(row["accuracy"]) for row in rows), reverse=True
    )
    assert (rows[1]["tied_with_best"], rows[-1]["tied_with_best"]) == ("True", "False")
    assert len(ElementTree.parse("work/compare.svg").findall(".//{*}polyline")) == 9 * 5
    command = next(line for line in shown.out.splitlines() if "To use the best" in line).split("lanmu ")[1]
    report = lanmu.json(*command.split())
    assert list(report["models"]) == [rows[0]["model"]]
    assert report["dictionary_size"] > 10
    assert "The best setting is" in Path("work/report.html").read_text("utf-8")
    lanmu("run", "--seed", "1")
    assert "The best setting is" not in Path("work/report.html").read_text("utf-8")
    assert "fewer folds" in lanmu.error("compare", "--folds", "99")


def test_it_names_the_work_folders_models_that_it_leaves_out(lanmu):
    lanmu("dictionary", "--models", "nb,svm")
    assert "may be more accurate: svm." in lanmu("compare", "--max-words", "none").err
    assert "not compared" not in lanmu("compare", "--max-words", "none", "--models", "nb").err


def command_on_page():
    page = Path("work/report.html").read_text("utf-8")
    match = re.search(r'<pre class="best">(.*?)</pre>', page)
    return match and shlex.split(html.unescape(match[1]), posix=True)


@pytest.mark.skipif(os.name == "nt", reason="it splits the command as a Unix shell does")
@pytest.mark.parametrize("own", [(), ("--stopwords", "own.txt")], ids=["default list", "named list"])
def test_the_pages_command_gives_the_same_result_in_a_new_folder(lanmu, monkeypatch, own):
    write(LIST, "医生\n")
    write("own.txt", "球队\n")
    lanmu("run", write_folders("news", sample_documents(20)), "--test-ids", "1-5", "--alpha", "3")
    best = lanmu.json("compare", "--models", "cnb", "--alpha", "none", *own)["command"]
    command = command_on_page()
    lanmu(*shlex.split(best)[1:])
    expected = outcome()
    lanmu("run", "--alpha", "3", "--stopwords", "none")
    lanmu(*command[1:])
    assert outcome() == expected
    Path("new").mkdir()
    monkeypatch.chdir("new")
    lanmu(*command[1:])
    assert outcome() == expected


@pytest.mark.parametrize("other", [("--train-ids", "1-30"), ("--user-dict", "words.txt")], ids=" ".join)
def test_a_comparison_of_other_documents_is_not_said_to_be_on_the_page(trained, other):
    write("words.txt", "主教练表扬\n")
    trained("compare", "--models", "sum")
    assert "report.html" not in trained("compare", "--models", "cnb", *other).both
    assert command_on_page() is None


def test_the_page_shows_a_comparison_that_was_made_after_an_edit(trained):
    trained("compare", "--models", "sum")
    write(LIST, "医生\n")
    assert "report.html shows" in trained("compare", "--models", "cnb").out
    assert "cnb" in command_on_page()
    assert "other stop words or options" in Path("work/report.html").read_text("utf-8")


@pytest.mark.parametrize("language", ["en", "zh"])
def test_suggested_words_do_not_raise_a_cross_validated_figure(lanmu, language):
    lanmu("run", write_folders("c", articles(40, words=60, on_subject=0.03)))

    def figures():
        compared = lanmu.json("compare", "--models", "nb", "--select", "none")["best"]
        return compared["accuracy"], compared["words"], lanmu.json("audit", "--model", "nb")["accuracy"]

    before = figures()
    assert len(lanmu.json("suggest", "--apply", "--lang", language)) > 50
    assert figures() == before
    assert "`lanmu suggest` added do not count" in lanmu("compare", "--models", "nb", "--select", "none").err
    Workspace().add_stop_words(list(dictionary())[:40])  # The user's own words still count.
    assert figures()[1] < before[1]
