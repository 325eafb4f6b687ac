import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from invented import CATEGORIES, WORDS, articles, body, reprint
from lanmu import Classifier, Workspace
from lanmu.segment.reprints import find_groups
from lanmu.segment.sketches import Sketched
from lanmu.tagger.documents import Preparation, tag_documents
from support import csv_rows, write_folders


def groups_of(texts):
    return find_groups(Sketched.of(tag_documents(texts, Preparation())).texts())


def corpus_with_reprints():
    originals = articles(40)
    return originals + [(c, n + 100, reprint(text, n)) for c, n, text in originals]


def held_out_ids():
    return {row["id"] for row in csv_rows("work/predictions.csv")}


def test_reprints_join_their_originals_and_nothing_else():
    texts = [text for _, _, text in articles(100)]
    originals, reprints = np.split(groups_of(texts + [reprint(text, n) for n, text in enumerate(texts)]), 2)
    assert np.array_equal(originals, reprints)
    assert len(set(originals)) == len(texts)


def test_sketches_estimate_the_share_of_common_runs():
    first, second = body("a", 1, words=600), body("b", 2, words=600)
    texts = [first, *(first[:cut] + second[cut:] for cut in (0, 420, 840, 1260))]
    batch = tag_documents(texts, Preparation())
    letters = [text.replace("。", "") for text in texts]
    runs = [{own[start : start + 5] for start in range(len(own) - 4)} for own in letters]
    jaccard = [len(runs[0] & own) / len(runs[0] | own) for own in runs]
    assert (batch.sketches == batch.sketches[0]).mean(axis=1) == pytest.approx(jaccard, abs=0.15)


def test_headlines_that_share_words_are_not_reprints():
    assert len(set(groups_of([f"央行宣布下调金融机构存款准备金率{n}个百分点" for n in range(9)]))) == 9


def test_notices_that_share_only_a_long_disclaimer_are_not_reprints():
    disclaimer = body("b", "disclaimer", words=60)
    texts = [body("a", n, words=50) + disclaimer for n in range(100)]
    assert len(set(groups_of(texts))) >= 98


@settings(max_examples=15)
@given(st.permutations(range(12)))
def test_groups_do_not_depend_on_the_order(order):
    texts = [body("a", n) for n in range(4)]
    texts += [reprint(text, n) for n, text in enumerate(texts * 2)]
    assert groups_of([texts[place] for place in order]).tolist() == groups_of(texts)[order].tolist()


@pytest.mark.parametrize("seed", [1, 2])
def test_a_random_split_keeps_reprints_on_one_side(lanmu, seed):
    report = lanmu.json("run", write_folders("c", corpus_with_reprints()), "--seed", seed)
    assert (report["problems"]["reprints"]["count"], report["problems"]["also_in_training"]["count"]) == (
        120,
        0,
    )
    tested = held_out_ids()
    assert len(tested) == 48
    assert all((f"{c}/{n}.txt" in tested) == (f"{c}/{n + 100}.txt" in tested) for c, n, _ in articles(40))


def test_new_documents_leave_the_others_on_their_side(lanmu):
    lanmu("run", write_folders("c", corpus_with_reprints()))
    before = held_out_ids()
    lanmu("run", write_folders("c", articles(2, start=500)))
    assert len(before - held_out_ids()) <= 6


def test_folds_and_calibration_keep_reprints_together(lanmu):
    """The labels are arbitrary, so only a leak could make a model right, or sure."""
    originals = [(c, n, body("a", f"{c}{n}")) for c in CATEGORIES for n in range(30)]
    documents = originals + [
        (c, n + 100 * k, reprint(text, 2 * place + k))
        for place, (c, n, text) in enumerate(originals)
        for k in (1, 2)
    ]
    workspace = Workspace()
    best = workspace.compare(write_folders("c", documents), models="nb", selectors=()).results[0]
    assert best.accuracy < 0.55
    for model in ("nb", "svm"):
        fitted = Classifier(model).fit([text for _, _, text in documents], [c for c, _, _ in documents])
        assert fitted.predict_proba([body("a", f"new {n}") for n in range(30)]).max(axis=1).mean() < 0.5


def test_a_given_split_is_kept_and_its_reprints_are_reported(lanmu):
    train, fresh = articles(20, on_subject=0), articles(5, start=200, on_subject=0)
    write_folders("c/train", train)
    write_folders("c/test", fresh + [(c, n, reprint(text, n)) for c, n, text in train if n <= 5])
    assert "or reprints of them: 15. Without them" in lanmu("run", "c").out
    report = lanmu.json("run")
    rows = [row for row in csv_rows("work/predictions.csv") if int(Path(row["id"]).stem) >= 200]
    nb = report["models"]["nb"]
    assert report["test_documents"] == 30
    assert len(rows) == 15
    assert (
        nb["accuracy_without_overlap"]
        == np.mean([row["nb"] == row["category"] for row in rows])
        < nb["accuracy"]
    )


def test_a_category_on_one_template_is_still_split(lanmu):
    weather = [("weather", n, f"{body('c', 'form')}{n}") for n in range(20)]
    report = lanmu.json("run", write_folders("c", articles(20) + weather))
    assert report["models"]["nb"]["categories"]["weather"]["documents"] == 4
    assert report["problems"]["also_in_training"]["count"] == 4


@pytest.mark.parametrize("pattern", ["{}(图)", "转载：{}", "【快讯】{}（组图）", "{}_新浪网", "“{}”！"])
def test_near_copies_of_headlines_stay_on_one_side(lanmu, pattern):
    headlines = articles(40, words=8, on_subject=0.5)
    copies = [(c, n + 100, pattern.format(text)) for c, n, text in headlines]
    report = lanmu.json("run", write_folders("c", headlines + copies), "--min-count", "1")
    tested = held_out_ids()
    assert report["problems"]["reprints"]["count"] == 120
    assert all((f"{c}/{n}.txt" in tested) == (f"{c}/{n + 100}.txt" in tested) for c, n, _ in headlines)


def test_the_same_words_in_another_order_are_no_reprint():
    words = WORDS[:8]
    texts = {"".join(random.Random(seed).sample(words, 8)) for seed in range(30)}
    assert len(set(groups_of(list(texts)))) == len(texts)


def test_few_real_headlines_are_joined(public_data):
    lines = (public_data / "thuc-titles" / "test.txt").read_text("utf-8").splitlines()
    _, sizes = np.unique(groups_of(list({line.rpartition("\t")[0] for line in lines})), return_counts=True)
    assert sizes[sizes > 1].sum() < 0.005 * len(lines)


@pytest.mark.parametrize(("times", "own_words"), [(50, 50), (100, 50), (100, 90)])
def test_a_story_that_is_often_reprinted_stays_in_training(lanmu, times, own_words):
    story = body("a", "story", words=290)
    reprints = [
        ("a", 100 + n, body("a", f"lead {n}", own_words) + story + body("a", f"end {n}", own_words))
        for n in range(times)
    ]
    report = lanmu.json("run", write_folders("c", articles(40) + reprints))
    assert report["problems"]["reprints"]["count"] == times - 1
    assert report["models"]["nb"]["categories"]["a"]["documents"] == 8
    assert held_out_ids().isdisjoint(f"a/{n}.txt" for _, n, _ in reprints)


@pytest.mark.parametrize("pattern", ["{own}{same}", "{same}{own}", "{same:.300}{own}{same}"])
def test_a_disclaimer_as_long_as_a_story_joins_nothing(pattern):
    same = body("b", "disclaimer", words=290)
    texts = [pattern.format(own=body("a", n, words=300), same=same) for n in range(100)]
    assert len(set(groups_of(texts))) == 100


@pytest.mark.parametrize("edit", [(9, "的", 10), (9, "正式", 9)], ids=["changed", "inserted"])
def test_a_small_edit_inside_a_headline_gives_a_near_copy(edit):
    texts, (end, new, start) = [body("a", n, words=9) for n in range(200)], edit
    originals, edited = np.split(groups_of(texts + [text[:end] + new + text[start:] for text in texts]), 2)
    assert (originals == edited).mean() > 0.9
