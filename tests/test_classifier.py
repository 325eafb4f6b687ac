import doctest
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB

import lanmu as package
from lanmu import Classifier, LanmuError, classifier
from lanmu.tagger import tagger
from support import ROOT, csv_rows, sample_documents, write

LABELS, NUMBERS, TEXTS = map(np.array, zip(*sample_documents(), strict=True))


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_python_and_the_command_line_agree(lanmu, name):
    lanmu("run", "--test-ids", "1-10", "--models", name)
    tested = NUMBERS <= 10
    model = Classifier(name).fit(TEXTS[~tested], LABELS[~tested])
    expected = {row["id"]: row[name] or None for row in csv_rows("work/predictions.csv")}
    ids = [f"{label}/{number}.txt" for label, number in zip(LABELS[tested], NUMBERS[tested], strict=True)]
    assert dict(zip(ids, model.predict_or_none(TEXTS[tested]), strict=True)) == expected
    loaded = Classifier.load(f"work/models/{name}.lanmu")
    assert loaded.predict_proba(TEXTS) == pytest.approx(model.predict_proba(TEXTS), abs=1e-6)


def test_scikit_learn_conventions():
    texts, labels = pd.Series(TEXTS, index=np.arange(200)[::-1]), pd.Series(LABELS, dtype="category")
    model = Classifier(min_count=1)
    assert is_classifier(model)
    assert clone(model).get_params() == model.get_params()
    assert cross_val_score(model, texts, labels, cv=3).mean() > 0.7
    search = GridSearchCV(model, {"min_count": [1, 12], "model": ["nb", "cnb"]}, cv=3, scoring="neg_log_loss")
    assert search.fit(texts, labels).best_params_["min_count"] == 1
    best = pickle.loads(pickle.dumps(search.best_estimator_))
    chances = best.predict_proba(texts.to_frame())
    assert chances.sum(axis=1) == pytest.approx(1)
    assert (best.classes_[chances.argmax(axis=1)] == best.predict(iter(TEXTS))).all()
    assert best.predict([]).shape == (0,)
    assert best.score(texts, labels) > 0.95


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_labels_keep_their_type_through_a_file(tmp_path, name):
    labels = np.unique(LABELS, return_inverse=True)[1] * 4
    model = Classifier(name, stopwords=["医院"], user_dict=["主教练 v"]).fit(TEXTS, labels)
    for _ in range(2):
        model.save(tmp_path / "model.lanmu")
    loaded = Classifier.load(tmp_path / "model.lanmu")
    assert loaded.classes_.tolist() == [0, 4, 8, 12, 16]
    assert loaded.explain(TEXTS[-1]).category == 16
    assert (loaded.predict_proba(TEXTS) == model.predict_proba(TEXTS)).all()
    assert (clone(loaded).fit(TEXTS, labels).predict_proba(TEXTS) == model.predict_proba(TEXTS)).all()
    with pytest.raises(LanmuError, match="not overwritten"):
        model.save(write(tmp_path / "notes.txt", "mine"))


def test_predict_always_answers_and_withholding_is_explicit():
    model = Classifier().fit([*TEXTS, *TEXTS[-9:]], [*LABELS, *LABELS[-9:]])
    # With no known word, the bias decides, and it favours the largest category.
    assert model.predict([""])[0] == LABELS[-1]
    assert model.predict_or_none(["", "医生和医院"]) == [None, "健康"]
    assert model.predict_or_none(["医生和医院"], min_confidence=1) == [None]


@pytest.mark.parametrize(
    ("options", "texts", "labels", "cause"),
    [
        ({}, "一篇文章", ["a"], "list of texts"),
        ({}, ["文章", None], ["a", "b"], "Text 1 is NoneType"),
        ({}, ["文章", "文章"], ["a"], "2 texts but 1"),
        ({}, ["文章", "文章"], ["a", "a"], "1 different categories"),
        ({}, ["文章"] * 3, ["a", float("nan"), "b"], "missing"),
        ({"model": "lstm"}, TEXTS, LABELS, "model='lstm'"),
        ({"alpha": -1}, TEXTS, LABELS, "alpha=-1"),
        ({"select": "ig"}, TEXTS, LABELS, "max_words"),
        ({"stopwords": ["stop.txt"]}, TEXTS, LABELS, "not a word"),
        ({"stopwords": iter(["记者"])}, TEXTS, LABELS, "list of words"),
        ({"user_dict": 5}, TEXTS, LABELS, "user_dict"),
        ({"stopwords": "missing.txt"}, TEXTS, LABELS, "no such file"),
    ],
)
def test_bad_arguments(options, texts, labels, cause):
    with pytest.raises(LanmuError, match=cause):
        Classifier(**options).fit(texts, labels)


def test_unfitted():
    with pytest.raises(NotFittedError):
        Classifier().predict(["文章"])


def test_documented_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "corpus").mkdir()
    for folder in (ROOT / "corpus" / "sample").iterdir():
        for file in folder.glob("*.txt"):
            write(tmp_path / "corpus" / "sample" / folder.name / file.name, file.read_bytes())
    results = [doctest.testmod(classifier), doctest.testmod(tagger)]
    for page in ("README.md", "README.zh.md", "docs/python.md", "docs/architecture.md"):
        results.append(doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8"))
    assert all(result.attempted and not result.failed for result in results)
    assert all(f"lanmu.{name}" in (ROOT / "docs/python.md").read_text("utf-8") for name in package.__all__)


def test_a_grid_over_selectors_with_a_fixed_size():
    search = GridSearchCV(Classifier(max_words=50), {"select": [None, "chi2"]}, cv=3, error_score="raise")
    with_all, with_fifty = search.fit(TEXTS, LABELS).cv_results_["mean_test_score"]
    assert with_all == cross_val_score(Classifier(), TEXTS, LABELS, cv=3).mean() != with_fifty


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_decision_function_and_log_probabilities(name):
    model = Classifier(name).fit(TEXTS, LABELS)
    assert (model.classes_[model.decision_function(TEXTS).argmax(axis=1)] == model.predict(TEXTS)).all()
    assert np.exp(model.predict_log_proba(TEXTS)) == pytest.approx(model.predict_proba(TEXTS))
    two = Classifier(name).fit(TEXTS, LABELS == "体育")
    assert ((two.decision_function(TEXTS) > 0) == two.predict(TEXTS)).all()


def test_sample_weights_agree_with_scikit_learn_and_with_copies():
    weights = np.random.default_rng(0).uniform(0.1, 3, len(TEXTS))
    nouns = CountVectorizer(
        analyzer=lambda text: [w.lower() for w, tag in package.tag(text) if tag.startswith("n")]
    )
    counts = nouns.fit_transform(TEXTS)
    expected = MultinomialNB().fit(counts, LABELS, weights).predict_joint_log_proba(counts)
    model = Classifier(min_count=1, stopwords=[]).fit(TEXTS, LABELS, sample_weight=weights)
    assert model.decision_function(TEXTS) == pytest.approx(expected)

    copies = np.arange(len(TEXTS)) % 3 * (LABELS != "IT")
    weighted = Classifier("nb-idf").fit(TEXTS, LABELS, copies)
    repeated = Classifier("nb-idf").fit(TEXTS.repeat(copies), LABELS.repeat(copies))
    assert weighted.decision_function(TEXTS) == pytest.approx(repeated.decision_function(TEXTS))
    assert "IT" not in weighted.classes_


def test_svm_follows_the_heavier_of_two_labels():
    texts, labels = [*TEXTS, "恐龙化石", "恐龙化石"], [*LABELS, "IT", "体育"]
    for heavier, weights in {"IT": [30, 1], "体育": [1, 30]}.items():
        model = Classifier("svm").fit(texts, labels, [1] * len(TEXTS) + weights)
        assert model.predict(["恐龙化石"]).tolist() == [heavier]


def test_score_knows_a_sogou_code_by_its_name():
    codes = np.array([{"财经": "C000008", "体育": "C000014"}.get(label, label) for label in LABELS])
    model = Classifier().fit(TEXTS, codes)
    assert model.score(TEXTS, LABELS) == model.score(TEXTS, codes) == np.mean(model.predict(TEXTS) == codes)
    with pytest.raises(LanmuError, match="none of the test categories"):
        model.score(TEXTS[:2], ["甲", "乙"])


def test_one_light_text_does_not_lower_the_threshold():
    sizes = [
        len(Classifier().fit(TEXTS, LABELS, [first] + [1] * 199).model_.features.words) for first in (1, 0.25)
    ]
    assert 0.9 * sizes[0] < sizes[1] <= sizes[0]


def test_two_spellings_of_a_category_are_one_class():
    mixed = np.where((LABELS == "财经") & (NUMBERS > 20), "C000008", LABELS)
    with pytest.warns(UserWarning, match="other spellings of a category: 财经"):
        assert len(Classifier().fit(TEXTS, mixed).classes_) == 5


def test_an_errors_arguments_hold_the_whole_message():
    with pytest.raises(LanmuError) as raised:
        Classifier.load("{gone}.lanmu")
    copy = pickle.loads(pickle.dumps(raised.value))
    assert raised.value.args == copy.args == (str(copy),)
    assert "{gone}.lanmu: no such" in str(copy)
