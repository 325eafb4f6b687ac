import json
import os
import queue
import shutil
import subprocess
import tempfile
import threading
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.naive_bayes import MultinomialNB

from lanmu.base.settings import Settings
from lanmu.base.workers import Workers
from lanmu.dictionary.counts import count_words
from lanmu.dictionary.stage import build_dictionary
from lanmu.dictionary.stopwords import append, parse, read_stop_lists
from lanmu.evaluate.suggest import _LeaveOneOut
from lanmu.segment.store import Documents
from lanmu.tagger.tagger import tagger
from support import COMMAND, csv_rows, dictionary, outcome, sample_documents, write, write_folders

LIST = Path("stopwords/stopword.txt")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_list_saved_by_notepad(tmp_path, encoding):
    path = write(tmp_path / "stop.txt", "记者 \r\n\r\n　市场　\r\n# 注释\r\n公司", encoding)
    assert read_stop_lists([path]) == {"记者", "市场", "公司"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("记者 5120", "记者"),
        ("记者\t5120 n", "记者"),
        ("2006 31", "2006"),
        ("记者/n 市场/N nba/eng", "记者 市场 nba"),
        ("记者 市场,公司，产品、用户 , 企业", "记者 市场 公司 产品 用户 企业"),
        ("ＮＢＡ", "nba"),
        ("  # 记者", ""),
        ("记者  # a byline", "记者"),
        ("记者#注释", "记者"),
        ('"记者","编辑"', "记者 编辑"),
        ("C# TCP/IP I/O said/v", "c# tcp/ip i/o said"),
        ("，", "，"),
        ("， 900", "，"),
    ],
)
def test_lines_as_people_paste_them(line, words):
    assert parse([line]) == set(words.split())


def test_common_public_lists_work_as_they_are(lanmu, public_data):
    for path in sorted((public_data / "stop-lists").glob("*.txt")):
        entries = {line.strip().lower() for line in path.read_text("utf-8-sig").splitlines()}
        words = {
            entry for entry in entries if (entry.isalpha() and entry.isascii()) or "一" <= entry[:1] <= "龥"
        }
        assert {word for word in words if word.isalpha()} <= read_stop_lists([path])
        lanmu("run", "--stopwords", path, "--pos", "all")
        assert not words & dictionary().keys()


def test_an_edit_that_keeps_size_and_time_is_seen(lanmu):
    write(LIST, "记者\n")
    lanmu("run")
    before = LIST.stat()
    write(LIST, "市场\n")
    os.utime(LIST, ns=(before.st_atime_ns, before.st_mtime_ns))
    result = lanmu("run")
    assert "记者" in dictionary() and "市场" not in dictionary()
    assert "Stop words added: 市场" in result.out and "Stop words removed: 记者" in result.out
    assert "Tagg" not in result.both


def test_one_word_in_any_case_or_width(lanmu):
    write_folders("corpus", [(c, n, f"{text} nba ＮＢＡ") for c, n, text in sample_documents(10)])
    lanmu("run", "corpus", "--pos", "n*,eng")
    assert dictionary()["nba"] == 80
    write(LIST, "NBA")
    lanmu("run")
    assert "nba" not in dictionary()


def test_changes_count_the_fixed_and_the_broken(lanmu):
    first = lanmu.json("run")
    before = csv_rows("work/predictions.csv")
    write(LIST, "\n".join(list(dictionary())[:120]))
    shown = lanmu("run").out
    after = csv_rows("work/predictions.csv")
    pairs = [
        (old["nb"] == old["category"], new["nb"] == new["category"])
        for old, new in zip(before, after, strict=True)
    ]
    fixed, broken = pairs.count((False, True)), pairs.count((True, False))
    assert broken > fixed + 8
    assert f"nb: {fixed} fixed, {broken} broken: a real loss" in shown
    assert f"Dictionary: {first['dictionary_size']} -> {len(dictionary())} words" in shown
    assert f"{100 * first['models']['nb']['accuracy']:.2f}% -> " in shown
    changes = json.loads(Path("work/report.json").read_bytes())["changes"]["models"]["nb"]
    assert changes["broken_ids"] == [
        row["id"] for row, pair in zip(after, pairs, strict=True) if pair == (True, False)
    ]
    assert f"broken: {changes['broken_ids'][0]}" in shown
    assert "Nothing has changed" in lanmu("run").out
    assert lanmu.json("run", "--seed", "1")["changes"] is None


def test_a_stop_word_without_effect_is_explained(lanmu):
    lanmu("run")
    write(LIST, "表示\n医院\n今天下雨\n恐龙\n" + next(iter(rare_nouns(lanmu))))
    shown = lanmu("run").out
    assert "表示 is tagged v (verb" in shown and "is too rare" in shown
    assert "splits it into 今天/t 下雨/v" in shown and "恐龙 is not a word in any training document" in shown
    assert "stop word 医院" not in shown


def rare_nouns(lanmu):
    lanmu("dictionary", "--work", "rare", "--min-count", "1")
    return [word for word, count in dictionary("rare").items() if count == 1]


def test_why_names_the_filter(lanmu):
    write(LIST, "医院")
    lanmu("dictionary")
    everything = list(dictionary())
    lanmu("dictionary", "--select", "df", "--max-words", "20")
    kept, unselected = next(iter(dictionary())), next(word for word in everything if word not in dictionary())
    expected = {kept: "kept", unselected: "selection", "医院": "stop_list", "表示": "tag_filter"}
    expected |= {rare_nouns(lanmu)[0]: "threshold", "今天下雨": "split", "恐龙": "absent"}
    found = lanmu.json("dictionary", *(part for word in expected for part in ("--why", word)))["why"]
    assert {fate["word"]: fate["cause"] for fate in found} == expected


def test_why_tells_a_word_that_only_test_documents_have(lanmu):
    held = write_folders("held", [("IT", 1, "恐龙"), ("体育", 1, "球队")])
    assert "only in test documents" in lanmu("dictionary", "--test", held, "--why", "恐龙/n").out


def test_only_new_documents_are_tagged(lanmu):
    root = write_folders("corpus", sample_documents(10))
    assert lanmu.json("segment", root)["newly_tagged"] == 50
    (root / "IT" / "1.txt").rename(root / "汽车" / "99.txt")
    (root / "IT" / "2.txt").unlink()
    (root / "健康").rename(root / "医疗")
    assert lanmu.json("segment")["newly_tagged"] == 0
    write(root / "IT" / "3.txt", "改过的文章")
    write(root / "IT" / "50.txt", "新的文章")
    summary = lanmu.json("segment")
    assert summary["newly_tagged"] == 2 and "医疗" in summary["categories"]


DOCUMENTS = sample_documents(14)
EDITS = st.one_of(
    st.tuples(st.just("stop"), st.sets(st.sampled_from(["记者", "医生", "市场", "用户", "球队", "表示"]))),
    st.tuples(
        st.just("option"), st.sampled_from(["--min-count=1", "--min-count=2", "--pos=all", "--pos=n*,v"])
    ),
    st.tuples(st.just("option"), st.sampled_from(["--seed=3", "--alpha=0.1", "--models=cnb,nb-df"])),
    st.tuples(st.sampled_from(["add", "change", "move", "delete"]), st.integers(0, 69)),
    st.tuples(st.just("command"), st.sampled_from(["run", "segment", "dictionary", "train"])),
)


@settings(max_examples=25)
@given(st.lists(EDITS, min_size=2, max_size=7))
def test_any_edits_end_where_a_fresh_run_does(lanmu, edits):
    home = Path(tempfile.mkdtemp(dir="."))
    root, stop = write_folders(home / "corpus", DOCUMENTS[::2]), write(home / "stop.txt", "")
    options = ["--stopwords", stop]
    lanmu("run", root, "--work", home / "old", *options)
    for step, (kind, value) in enumerate(edits):
        files = sorted(root.glob("*/*.txt"))
        if kind == "stop":
            write(stop, "\n".join(value))
        elif kind == "option":
            options.append(value)
            lanmu("dictionary", "--work", home / "old", value)
        elif kind == "command":
            lanmu(value, "--work", home / "old")
        elif kind == "add":
            write(root / DOCUMENTS[value][0] / f"{100 + step}.txt", DOCUMENTS[value][2])
        elif kind == "change":
            write(files[value % len(files)], DOCUMENTS[value][2] + "市场")
        elif kind == "move":
            files[value % len(files)].rename(root / "IT" / f"{200 + step}.txt")
        else:
            files[value % len(files)].unlink()
    lanmu("run", "--work", home / "old")
    lanmu("run", root, "--work", home / "new", *options)
    assert outcome(home / "old") == outcome(home / "new")
    assert csv_rows(home / "old" / "predictions.csv") == csv_rows(home / "new" / "predictions.csv")
    shutil.rmtree(home)


def test_leave_one_out_scores_agree_with_refitting():
    documents = sample_documents(12)
    labels = np.repeat(np.arange(5), 12)
    stored = Documents.in_memory([tagger().documents([text for _, _, text in documents])], labels)
    vocabulary, sample = count_words(stored, 5, ["n*"], Workers(1))
    chosen = build_dictionary(vocabulary, frozenset(), Settings(min_count=2))
    scores, counts = _LeaveOneOut(chosen, sample).scores, sample.counts[:, chosen.columns].toarray()
    for row in range(0, 60, 7):
        model = MultinomialNB(fit_prior=False).fit(np.delete(counts, row, 0), np.delete(sample.labels, row))
        expected = model.predict_joint_log_proba(counts[[row]])[0]
        assert scores[row] - scores[row, 0] == pytest.approx(expected - expected[0], abs=1e-3)


def test_suggestions_find_boilerplate_and_ignore_the_test_documents(lanmu):
    write(LIST, "")
    write_folders("corpus", [(c, n, f"{text}。版权") for c, n, text in sample_documents()])
    found = lanmu.json(
        "suggest", "--test", write_folders("one", sample_documents(2)), "--work", "a", "--top", "9"
    )
    other = write_folders("two", [("IT", 1, "恐龙" * 9)])
    assert found and found == lanmu.json("suggest", "--test", other, "--work", "b", "--top", "9")
    lanmu("segment", "corpus")
    best = lanmu.json("suggest")[0]
    assert (best["word"], best["documents"], best["boilerplate"]) == ("版权", 160, True) and best[
        "evenness"
    ] > 0.99
    assert LIST.read_bytes() == b""
    lanmu("suggest", "--apply", "--top", "1")
    lanmu("run")
    assert "版权" not in dictionary()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_apply_keeps_lines_endings_and_encoding(tmp_path, encoding, newline):
    old = "\ufeff" * (encoding == "utf-16-be") + newline.join(["# 我的停用词", "记者", "", "编辑"])
    path = write(tmp_path / "stop.txt", old, encoding)
    append(path, "Added", ["市场", "公司"])
    assert path.read_bytes() == (old + newline.join(["", "", "# Added", "市场", "公司", ""])).encode(encoding)


def test_watch_follows_an_editor_that_replaces_the_file(tmp_path):
    stop = write(tmp_path / LIST, "记者\n")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": tmp_path}
    with subprocess.Popen([*COMMAND, "run", "--watch"], **options) as watcher:
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [lines.put(line) for line in watcher.stdout])
        reader.start()

        def next_run():
            return b"".join(
                iter(lambda: (line := lines.get(timeout=90)).startswith(b"Watching") or line, True)
            )

        try:
            next_run()
            stop.unlink()
            write(tmp_path / "new.tmp", "医院\n").replace(stop)
            assert b"Stop words added" in next_run() and "医院" not in dictionary(tmp_path / "work")
            write(stop, b"\xff\xff\xff")
            assert b"Error: " in next_run()
            write(stop, "医生\n")
            next_run()
            assert "医院" in dictionary(tmp_path / "work")
        finally:
            watcher.kill()
            reader.join()
