import io
import os
import re
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from lanmu import Classifier
from support import HEALTH, ROOT, SPORTS, capped, dictionary, sample_documents, write, write_folders


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_a_model_file_is_all_that_prediction_needs(lanmu, name):
    write_folders(
        "c", [(c, n, text + "，元宇宙Wi-Fi" * (c == "体育")) for c, n, text in sample_documents(10)]
    )
    lanmu("run", "c", "--user-dict", write("user.txt", "元宇宙\nwi-fi\n"), "--models", name, "--jobs", "3")
    assert {"元宇宙", "wi-fi"} <= dictionary().keys()
    before = lanmu.json_lines("predict", stdin="元宇宙")
    shutil.rmtree("c")
    assert lanmu.json_lines("predict", stdin="元宇宙") == before
    Path(f"work/models/{name}.lanmu").rename("moved.lanmu")
    shutil.rmtree("work")
    Path("user.txt").unlink()
    assert lanmu.json_lines("predict", "--model", "moved.lanmu", stdin="元宇宙") == before
    assert before[0]["category"] == "体育"
    assert not Path("work").exists()
    assert Classifier.load("moved.lanmu").explain("元宇宙").words[0][0] == "元宇宙"


@pytest.mark.parametrize(("name", "confidence"), [("nb", 0.987394), ("svm", 0.990076)])
def test_version_1_files_still_give_their_answers(lanmu, name, confidence):
    model = ROOT / "tests" / "data" / f"{name}-format-1.lanmu"
    (row,) = lanmu.json_lines("predict", "--model", model, stdin="球队在元宇宙里夺得冠军")
    assert (row["category"], row["confidence"]) == ("体育", pytest.approx(confidence, abs=1e-4))


def rewritten(raw, member, change):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(raw)) as old, zipfile.ZipFile(result, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)) if name == member else old.read(name))
    return result.getvalue()


def saved(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


class Trap:
    def __reduce__(self):
        return open, ("ran.txt", "w")


def test_damaged_foreign_and_newer_files(lanmu):
    raw = (ROOT / "tests" / "data" / "nb-format-1.lanmu").read_bytes()
    at = raw.index(b"NUMPY") + 140
    for content in (
        b"",
        raw[:-30],
        raw[:at] + bytes([raw[at] ^ 1]) + raw[at + 1 :],
        rewritten(raw, "header.json", lambda _: b"[]"),
        rewritten(raw, "bias.npy", lambda _: saved(np.zeros(9))),
        rewritten(raw, "weights.npy", lambda _: saved(np.array([Trap()]))),
    ):
        assert "bad.lanmu: this is damaged, or not a lanmu model" in lanmu.error(
            "predict", "--model", write("bad.lanmu", content)
        )
    assert not Path("ran.txt").exists()
    newer = rewritten(raw, "header.json", lambda header: header.replace(b'"format": 1', b'"format": 99'))
    assert "Upgrade lanmu" in lanmu.error("predict", "--model", write("new.lanmu", newer))


def test_a_format_1_model_neither_converts_nor_reads_html(lanmu):
    old = ROOT / "tests" / "data" / "nb-format-1.lanmu"
    assert Classifier.load(old).predict_or_none(["球隊奪得冠軍", "<p title='球队'></p>"]) == [None, "体育"]
    Classifier.load(old).save("again.lanmu")
    assert Classifier.load("again.lanmu").predict_or_none(["球隊奪得冠軍"]) == [None]


def test_a_format_1_category_that_was_never_trained_is_dropped(tmp_path):
    raw = (ROOT / "tests" / "data" / "nb-format-1.lanmu").read_bytes()
    raw = rewritten(
        raw, "header.json", lambda header: header.replace(b'"categories": [', b'"categories": ["A", ')
    )
    raw = rewritten(raw, "bias.npy", lambda old: saved(np.r_[-np.inf, np.load(io.BytesIO(old))]))
    raw = rewritten(raw, "weights.npy", lambda old: saved(np.pad(np.load(io.BytesIO(old)), ((0, 0), (1, 0)))))
    raw = rewritten(raw, "header.json", lambda header: re.sub(rb', "classes": [^\]]*\]', b"", header))
    model = Classifier.load(write(tmp_path / "old.lanmu", raw))
    assert "A" not in model.classes_
    assert model.predict(["球队夺得冠军"]).tolist() == ["体育"]


@pytest.mark.skipif(os.name == "nt", reason="caps a process with setrlimit")
def test_a_model_file_that_unpacks_a_thousandfold(lanmu):
    with (
        zipfile.ZipFile(ROOT / "tests" / "data" / "nb-format-1.lanmu") as old,
        zipfile.ZipFile("bomb.lanmu", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            new.writestr(name, saved(np.zeros(10**7)) if name == "weights.npy" else old.read(name))
    result = capped("predict", "--model", "bomb.lanmu", write("a.txt", HEALTH))
    assert result.status == 1
    assert "over 50 times its size" in result.err


def test_a_format_1_svm_reads_an_articles_edges_as_it_did():
    model = Classifier.load(ROOT / "tests" / "data" / "svm-of-articles-format-1.lanmu")
    score_in_its_release = 0.5958182952038191
    assert model.explain(HEALTH * 3 + SPORTS * 20).scores[0] == pytest.approx(score_in_its_release, abs=1e-5)
