import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.metrics import f1_score, precision_score, recall_score
from wcwidth import wcswidth

import lanmu as package
from lanmu.corpus.split import folds, hold_out
from lanmu.evaluate.stats import paired_p_value, wilson_interval
from support import ROOT, SAMPLE, csv_rows, dictionary, sample_documents, write, write_folders


def test_the_four_scripts_use_the_checkout_from_anywhere(tmp_path):
    checkout, elsewhere = tmp_path / "checkout", tmp_path / "elsewhere"
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    write(checkout / "stopwords" / "stopword.txt", "医院\n")
    elsewhere.mkdir()
    scripts = sorted(checkout.glob("scripts/[1-4]_*.py"))
    runs = [
        subprocess.run([sys.executable, script], cwd=elsewhere, capture_output=True) for script in scripts
    ]
    assert [run.returncode for run in runs] == [0, 0, 0, 0]
    for run, following in zip(runs, scripts[1:], strict=False):
        assert following.name.encode() in run.stderr
    assert b"/n " in runs[0].stdout and b"Overall" in runs[3].stdout
    assert "医院" not in dictionary(checkout / "work") and "医生" in dictionary(checkout / "work")
    assert not list(elsewhere.iterdir())


def test_dictionary_holds_the_frequent_nouns_of_the_training_documents(lanmu):
    write("stop.txt", "医院")
    summary = lanmu.json("dictionary", "--test-ids", "1-8", "--stopwords", "stop.txt")
    pairs = [pair for _, number, text in sample_documents() if number > 8 for pair in package.tag(text)]
    nouns = Counter(word.lower() for word, tag in pairs if tag.startswith("n"))
    assert dictionary() == {word: count for word, count in nouns.items() if count >= 3 and word != "医院"}
    assert list(dictionary().values()) == sorted(dictionary().values(), reverse=True)
    assert summary["removed"] == {
        "tag_filter": len({word.lower() for word, _ in pairs if word.strip()}) - len(nouns),
        "threshold": sum(count < 3 for count in nouns.values()),
        "stop_list": 1,
        "selection": 0,
    }


def test_report_agrees_with_scikit_learn(lanmu):
    report = lanmu.json("run")
    assert report == json.loads(Path("work/report.json").read_bytes())
    rows = csv_rows("work/predictions.csv")
    assert (report["train_documents"], report["test_documents"], len(rows)) == (160, 40, 40)
    for name, model in report["models"].items():
        true, answered = [row["category"] for row in rows], [row[name] for row in rows]
        names = list(model["categories"])
        assert model["accuracy"] == np.mean(np.array(true) == np.array(answered))
        assert model["unanswered"] == answered.count("")
        assert model["macro_f1"] == pytest.approx(f1_score(true, answered, labels=names, average="macro"))
        for key, metric in {"accuracy": recall_score, "precision": precision_score, "f1": f1_score}.items():
            expected = metric(true, answered, labels=names, average=None)
            assert [own[key] for own in model["categories"].values()] == pytest.approx(expected)
        mistakes = Counter(pair for pair in zip(true, answered, strict=True) if pair[1] not in ("", pair[0]))
        assert model["confusions"][0]["documents"] == max(mistakes.values())


def test_table_lines_up_and_names_sogous_codes(lanmu):
    codes = {"体育": "C000014", "IT": "C000010", "财经": "C000008"}
    write_folders("corpus", [(codes[c], n, text) for c, n, text in sample_documents() if c in codes], "gbk")
    lines = lanmu("run", "corpus").out.splitlines()
    rows = [line for line in lines if line.startswith(("Category", "体育", "IT", "财经", "Overall"))]
    assert len(rows) == 5 and len({wcswidth(row) for row in rows}) == 1
    assert wcswidth(rows[0]) < 80
    assert rows[1] in Path("work/report.txt").read_text("utf-8")
    assert list(lanmu.json("run", "--categories", "体育,c000010")["models"]["nb"]["categories"]) == [
        "C000010",
        "C000014",
    ]


@given(st.integers(1, 300), st.data())
def test_interval_and_paired_test_agree_with_scipy(total, data):
    right = data.draw(st.integers(0, total))
    reference = binomtest(right, total)
    assert wilson_interval(right, total) == pytest.approx(reference.proportion_ci(method="wilson"), abs=1e-9)
    assert paired_p_value(right, total - right) == pytest.approx(reference.pvalue)


@given(
    st.lists(st.tuples(st.integers(1, 60), st.integers(0, 3)), min_size=1, max_size=150), st.integers(0, 9)
)
def test_copies_stay_together_and_order_does_not_matter(documents, seed):
    prints, labels = np.array([d[0] for d in documents], np.uint64), np.array([d[1] for d in documents])
    for sides in (lambda *both: hold_out(*both, 0.2, seed), lambda *both: folds(*both, 5, seed)):
        side = sides(prints, labels).tolist()
        assert len(set(zip(prints.tolist(), side, strict=True))) == len(set(prints.tolist()))
        assert sides(prints[::-1], labels[::-1]).tolist() == side[::-1]
    assert set(labels[~hold_out(prints, labels, 0.2, seed)]) == set(labels)


def test_split_and_folds_are_stratified():
    labels = np.repeat([0, 1, 2, 3], [500, 50, 2, 1])
    prints = np.arange(1, len(labels) + 1, dtype=np.uint64)
    assert np.bincount(labels, hold_out(prints, labels, 0.2, 42)).tolist() == [100, 10, 1, 0]
    assert np.bincount(folds(prints, labels, 5, 42)[labels == 1]).tolist() == [10] * 5


def test_ways_to_split(lanmu):
    def sizes(*options):
        report = lanmu.json("run", *options)
        return report["train_documents"], report["test_documents"]

    assert sizes("--train-ids", "11-40", "--test-ids", "1-4,7") == (150, 25)
    assert sizes("--test-ids", "none") == (150, 50)
    assert sizes("--test-size", "0.5") == (100, 100)
    tested = csv_rows("work/predictions.csv")
    assert sizes("--seed", "7") == (100, 100) and csv_rows("work/predictions.csv") != tested
    assert sizes("--test", write_folders("held", sample_documents(3))) == (200, 15)


def test_options_are_remembered_replaced_and_unset(lanmu):
    lanmu("run", "--min-count", "5", "--pos", "n*,vn")
    assert "--min-count 5" in lanmu("evaluate").err and min(dictionary().values()) == 5
    assert "n*,vn" in lanmu("dictionary", "--min-count", "none").err and min(dictionary().values()) == 3
    assert "matches no tag" in lanmu.error("run", "--pos", "zz")
    assert "n*,vn" in lanmu("run", SAMPLE).err
    moved = lanmu("run", write_folders("other", sample_documents(20))).err
    assert "back to their defaults" in moved and "vn" not in moved
    assert "no such file" in lanmu.error("run", "nowhere")
    assert lanmu.json("run")["test_documents"] == 20


def test_the_reported_command_reproduces_the_run(lanmu):
    first = lanmu.json("run", "--select", "ig", "--max-words", "60", "--alpha", "0", "--test-ids", "1-9")
    words = [word.strip("'\"") for word in first["command"].split()[1:]]
    assert lanmu.json(*words, "--work", "again") == first


def test_a_stage_out_of_order_runs_the_earlier_ones(lanmu):
    result = lanmu("evaluate")
    assert all(
        f"The {stage} stage was out of date" in result.err for stage in ("segment", "dictionary", "train")
    )
    assert "out of date" not in lanmu("evaluate").err


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--min-count", "0"], "whole number above 0"),
        (["--min-count", "9999"], "Lower --min-count"),
        (["--models", "bert"], "nb-idf"),
        (["--alpha", "nan"], "--alpha"),
        (["--test-size", "20"], "between 0 and 1"),
        (["--test-size", "0.3", "--test-ids", "1-5"], "only one"),
        (["--encoding", "base64"], "not an encoding"),
        (["--select", "ig"], "--max-words"),
        (["--train-ids", "9-1"], "low to high"),
        (["--train-ids", "1-20", "--test-ids", "20-30"], "overlap"),
        (["--train-ids", "1-20", "--test-ids", "900-999"], "--test-ids 900-999 matches no document"),
        (["--train-ids", "900-999"], "--train-ids 900-999 matches no document"),
        (["--categories", "IT,旅游"], "no 旅游"),
        (["--categories", "IT"], "one category only"),
        (["--stopwords", "missing.txt"], "missing.txt: no such file"),
        (["--stopwords", "."], "Name a text file"),
        (["--user-dict", "missing.txt"], "missing.txt: no such file"),
        (["--colour"], "No such option"),
    ],
)
def test_bad_options_get_one_line(lanmu, options, cause):
    assert cause in lanmu.error("run", *options)
    assert lanmu.json("run")["test_documents"] == 40


def test_help_loads_no_heavy_library():
    code = (
        "import sys, lanmu.cli; print(*{'numba', 'scipy', 'pandas', 'sklearn', 'jieba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], env=os.environ).strip() == b""
