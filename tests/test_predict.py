import io
import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import psutil
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from lanmu import Classifier
from lanmu.base.settings import MODELS
from lanmu.base.text import GRAM, ZONE, word_keys
from lanmu.corpus import document
from lanmu.tagger.tagger import tagger
from lanmu.train.features import GramReader
from support import ROOT, csv_rows, dictionary, sample_documents, write, write_folders

HEALTH, SPORTS = "医生建议患者到医院检查", "球队的主教练表扬了球员"


def test_every_kind_of_input_gives_the_same_answers(lanmu):
    texts = [HEALTH, "。", SPORTS]
    write("lines.txt", "\r\n".join(texts), "gbk")
    write("table.csv", "日期,内容\n" + "".join(f"1,{text}\n" for text in texts), "utf-8-sig")
    write("one.csv", "text\n" + "\n".join(texts))
    write(
        "rows.jsonl",
        "".join(json.dumps({"id": f"n{n}", "text": text}) + "\n" for n, text in enumerate(texts)),
    )
    write_folders("folder", [("new", n, text) for n, text in enumerate(texts)], "utf-16")
    piped = lanmu.json_lines("predict", stdin="\n".join(texts))
    assert [(row["id"], row["category"]) for row in piped] == [("1", "健康"), ("2", None), ("3", "体育")]
    for arguments in (["--lines", "lines.txt"], ["table.csv"], ["one.csv"], ["folder"], ["rows.jsonl"]):
        rows = lanmu.json_lines("predict", *arguments)
        assert [row["confidence"] for row in rows] == [row["confidence"] for row in piped]
    assert rows[2]["id"] == "n2" and len(lanmu.json_lines("predict", "lines.txt")) == 1


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (f"{HEALTH}\n{SPORTS}\n股票涨1,000点，银行和基金\n", ["健康", "体育", "财经"]),
        (f'text\n{HEALTH}\n""\n{SPORTS}\n', ["健康", None, "体育"]),
        ("行号,新闻\n" + "".join(f"{n},{HEALTH}\n" for n in range(3)), ["健康"] * 3),
    ],
)
def test_every_row_of_a_table_gets_its_answer(lanmu, content, expected):
    write("new.csv", content)
    rows = lanmu.json_lines("predict", "*.csv")
    assert [(row["id"], row["category"]) for row in rows] == [
        (f"new.csv:{n}", c) for n, c in enumerate(expected, 1)
    ]


def test_predict_reads_the_column_that_the_model_trained_on(lanmu):
    rows = "".join(f"{c},{HEALTH},{text.split()[-1]}\n" for c, _, text in sample_documents())
    lanmu("run", write("news.csv", "label,text,detail\n" + rows), "--text-column", "detail")
    assert len({row["category"] for row in lanmu.json_lines("predict", "news.csv")}) >= 5


def test_a_work_folder_keeps_its_stop_list_from_another_folder(lanmu, monkeypatch):
    write("stopwords/stopword.txt", "医院")
    lanmu("train")
    Path("sub").mkdir()
    monkeypatch.chdir("sub")
    assert lanmu.json_lines("predict", "--work", "../work", stdin="医院")[0]["category"] is None
    assert not list(Path().iterdir())


def test_predict_agrees_with_evaluate_over_many_batches(lanmu, monkeypatch):
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", 7)
    lanmu("run", write_folders("c", sample_documents()), "--models", "all")
    tested = csv_rows("work/predictions.csv")
    for name in MODELS:
        answers = {
            row["id"]: row["category"] or "" for row in lanmu.json_lines("predict", "c", "--model", name)
        }
        assert [answers[f"c/{row['id']}"] for row in tested] == [row[name] for row in tested]


def test_output_forms_top_and_min_confidence(lanmu):
    (row,) = lanmu.json_lines("predict", "--top", "9", stdin=HEALTH)
    chances = [entry["confidence"] for entry in row["top"]]
    assert (
        len(chances) == 5 and sum(chances) == pytest.approx(1, abs=1e-4) and chances == sorted(chances)[::-1]
    )
    assert lanmu.json_lines("predict", "--min-confidence", "1", stdin=HEALTH)[0]["category"] is None
    lanmu("predict", "--top", "2", "--output", "out.csv", stdin=f"{HEALTH}\n\n")
    first, second = csv_rows("out.csv")
    assert (first["category"], first["category_2"]) == ("健康", row["top"][1]["category"])
    assert set(second.values()) == {"2", ""}
    assert "will not overwrite" in lanmu.error("predict", "--output", "out.csv", stdin=HEALTH)
    assert "健康" in lanmu("predict", stdin=HEALTH).out.splitlines()[1]
    assert "no such file" in lanmu.error("predict", HEALTH)


def test_a_damaged_file_gets_no_category(lanmu):
    path = write("cut.txt", HEALTH.encode("gbk")[:-1])
    assert (
        lanmu.json_lines("predict", path)[0]["category"] is None
        and "--encoding" in lanmu("predict", path).err
    )
    assert lanmu.json_lines("predict", path, "--encoding", "gbk")[0]["category"] == "健康"


def test_the_default_model_is_the_best_current_one_and_never_stale(lanmu):
    lanmu("train", "--models", "nb,svm")
    assert "Model: svm" in lanmu("predict", stdin=HEALTH).err
    lanmu("train", "--models", "sum,nb")
    assert "Model: nb," in lanmu("predict", stdin=HEALTH).err
    assert lanmu.json_lines("predict", stdin="医院")[0]["category"] == "健康"
    write("stopwords/stopword.txt", "医院")
    for name in ("nb", "svm"):
        assert lanmu.json_lines("predict", "--model", name, stdin="医院")[0]["category"] is None


@pytest.mark.parametrize("name", ["nb", "nb-set", "sum-idf", "svm"])
def test_explanations_add_up(lanmu, name):
    text = f"{HEALTH}，医院的球员受伤，用 CT 检查。" * 6
    found = lanmu.json("explain", "--model", name, stdin=text)
    (answer,) = lanmu.json_lines("predict", "--model", name, "--top", "2", stdin=text)
    assert [found["category"], found["runner_up"]] == [entry["category"] for entry in answer["top"]]
    for side in (0, 1):
        total = sum(entry[1 + side] for entry in found["words"]) + found["bias"][side]
        assert total == pytest.approx(found["scores"][side], abs=1e-5)
    assert found["words"][0][0] in ("医院", "医生", "患者", "检查")
    assert "Towards 健康" in lanmu("explain", "--model", name, stdin=text).out
    assert "No category" in lanmu("explain", "--model", name, stdin="").out


def grams_of(text, stop_words):
    reader = GramReader(stop_words)
    (data, indices, _), keys = reader.count(tagger().documents([text]), np.arange(1))
    found = zip(keys[indices].tolist(), data.tolist(), strict=True)
    grams = [
        (key ^ GRAM, n)
        for key, n in found
        if key >> 42 == GRAM >> 42 and np.uint64(key) not in reader.forbidden()
    ]
    return {(chr(key >> 21) + chr(key & 0x1FFFFF)).lstrip("\0"): n for key, n in grams}


def test_character_grams_agree_with_scikit_learn():
    text = "".join(sample_documents(1)[0][2].split()) + "NBA𠮷"
    reference = CountVectorizer(analyzer="char", ngram_range=(1, 2))
    counts = reference.fit_transform([text]).toarray()[0]
    assert grams_of(text, []) == dict(zip(reference.get_feature_names_out(), counts, strict=True))


def test_a_stop_word_does_not_come_back_through_its_characters():
    assert grams_of("他，记者说", ["记者"]) == {"他": 1, "他，": 1, "，": 1, "说": 1}
    assert "记者" not in grams_of("本报记者", ["记者"])


def test_an_articles_opening_and_end_are_read_again():
    tagged = tagger().documents(["医生" + "，" * 80 + "\n球队 ", "医生，球队"])
    doctor, team = word_keys(["医生", "球队"]).tolist()
    for row, expected in enumerate([{doctor ^ ZONE: 2, team ^ 2 * ZONE: 2}, {}]):
        (data, indices, _), keys = GramReader([]).count(tagged, np.array([row]))
        found = dict(zip(keys[indices].tolist(), data.tolist(), strict=True))
        assert {
            key: n for key, n in found.items() if key % ZONE in (doctor % ZONE, team % ZONE)
        } == expected | {
            doctor: 1,
            team: 1,
        }


def test_punctuation_alone_gets_no_category_from_svm(lanmu):
    rows = lanmu.json_lines("predict", "--model", "svm", stdin=f"，。\n{HEALTH}。\n\n鼀，")
    assert [row["category"] for row in rows] == [None, "健康", None, None]


def test_the_report_shows_a_test_document_of_punctuation_alone(lanmu):
    held = write_folders("held", [("体育", 1, "，。"), ("体育", 2, HEALTH), ("健康", 1, HEALTH)])
    assert lanmu.json("run", "--test", held, "--models", "svm")["models"]["svm"]["unanswered"] == 1
    page = Path("work/report.html").read_text("utf-8")
    assert "体育 with no known word" in page and "<mark>医生</mark>" in page


def test_svm_refuses_early_where_it_will_not_fit(lanmu, monkeypatch):
    memory = psutil.virtual_memory()
    monkeypatch.setattr(psutil, "virtual_memory", lambda: memory._replace(available=10**8))
    assert "svm needs about 0.4 GB" in lanmu.error("run", "--models", "svm")


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_a_model_file_is_all_that_prediction_needs(lanmu, name):
    write_folders(
        "c", [(c, n, text + "，元宇宙Wi-Fi" * (c == "体育")) for c, n, text in sample_documents(10)]
    )
    lanmu("run", "c", "--user-dict", write("user.txt", "元宇宙\nwi-fi\n"), "--models", name, "--jobs", "3")
    assert {"元宇宙", "wi-fi"} <= dictionary().keys()
    before = lanmu.json_lines("predict", stdin="元宇宙")
    shutil.rmtree("c")
    assert "--model" in lanmu.error("predict", stdin="元宇宙")
    Path(f"work/models/{name}.lanmu").rename("moved.lanmu")
    shutil.rmtree("work")
    Path("user.txt").unlink()
    assert lanmu.json_lines("predict", "--model", "moved.lanmu", stdin="元宇宙") == before
    assert before[0]["category"] == "体育" and not Path("work").exists()
    assert Classifier.load("moved.lanmu").explain("元宇宙").words[0][0] == "元宇宙"


@pytest.mark.parametrize(("name", "confidence"), [("nb", 0.987394), ("svm", 0.990076)])
def test_version_1_files_still_give_their_answers(lanmu, name, confidence):
    model = ROOT / "tests" / "data" / f"{name}-format-1.lanmu"
    (row,) = lanmu.json_lines("predict", "--model", model, stdin="球队在元宇宙里夺得冠军")
    assert (row["category"], row["confidence"]) == ("体育", pytest.approx(confidence, abs=1e-4))


def test_version_1_settings_still_open(lanmu):
    write("work/.lanmu/settings.json", (ROOT / "tests" / "data" / "settings-format-1.json").read_bytes())
    assert lanmu.json("run")["command"] == "lanmu run --test-ids 1-5 --pos n,vn --min-count 2 --models cnb"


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
        assert "bad.lanmu: damaged, or not a lanmu model" in lanmu.error(
            "predict", "--model", write("bad.lanmu", content)
        )
    assert not Path("ran.txt").exists()
    newer = rewritten(raw, "header.json", lambda header: header.replace(b'"format": 1', b'"format": 2'))
    assert "Upgrade lanmu" in lanmu.error("predict", "--model", write("new.lanmu", newer))
