"""The reference figures, and every public corpus from its raw files. These need LANMU_DATA."""

import shutil
import tarfile
from pathlib import Path

import numpy as np
import opencc
import pytest

from benchmarks.pages import LAYOUTS, page
from lanmu import Classifier
from support import dictionary, outcome, write

CLASSIC = [
    "--categories",
    "C000008,C000010,C000013,C000014,C000020",
    "--train-ids",
    "1000-1999",
    "--test-ids",
    "10-140",
]
SPLITS = [CLASSIC, CLASSIC[2:], ["--test-ids", ",".join(map(str, range(10, 2000, 5)))]]
# Percent on Classic, Nine and Fifth, from jieba.posseg and an independent implementation of each formula.
REFERENCE = {
    "nb": (89.47, 82.44, 87.60),
    "nb-idf": (89.77, 82.44, 88.16),
    "sum": (74.05, 64.38, 68.79),
    "sum-idf": (80.61, 74.30, 78.36),
    "nb-set": (87.18, 81.00, 85.37),
    "nb-df": (85.19, 77.52, 82.97),
    "direct": (89.16, 82.10, 85.76),
    "direct-set": (85.19, 77.52, 82.97),
}


def percents(report):
    return {name: 100 * model["accuracy"] for name, model in report["models"].items()}


@pytest.mark.parametrize("split", range(3), ids=["Classic", "Nine", "Fifth"])
def test_reference_figures_and_suggestions(lanmu, sogou, split):
    stop = write("stop.txt", "")
    report = lanmu.json("run", sogou, *SPLITS[split], "--stopwords", stop, "--models", ",".join(REFERENCE))
    assert percents(report) == pytest.approx({name: row[split] for name, row in REFERENCE.items()}, abs=0.5)
    assert report["models"]["nb"]["calibration_error"] < (0.05 if split == 2 else 0.1)
    assert Path("work/report.html").stat().st_size < 2_000_000
    lanmu("suggest", "--apply")
    assert percents(lanmu.json("run", "--models", "nb"))["nb"] > percents(report)["nb"]


def test_classic_with_the_shipped_list_and_its_export(lanmu, sogou):
    found = percents(lanmu.json("run", sogou, *CLASSIC, "--models", "nb,nb-idf,svm"))
    assert (round(found["nb"], 2), round(found["nb-idf"], 2)) == (89.47, 89.31)
    assert found["svm"] >= 91.5  # The most accurate peer has 90.99.
    lanmu("segment", "--export", "out")
    lanmu("run", "out", "--work", "back", "--models", "nb,nb-idf,svm")
    assert outcome("back") == outcome()


def test_sogou_with_cars(lanmu, public_data):
    for folder in (public_data / "sogou" / "C000023", public_data / "sogou-cars" / "C000007"):
        shutil.copytree(folder, Path("both", folder.name))
    report = lanmu.json("run", "both", "--pos", "all")
    assert report["models"]["nb"]["categories"]["C000007"]["name"] == "汽车"
    assert report["problems"]["damaged"]["ids"] == ["C000023/1170.txt"]
    assert not any("nbsp" in word for word in dictionary())


@pytest.mark.parametrize(
    ("name", "options", "documents", "category", "least"),
    [
        ("sogou-xml", [], 200, "women", 85),
        ("thuc-titles", [], 43_590, "finance", 70),
        ("tnews", [], 3195, "news_story", 20),
        ("books", ["--encoding", "cp1252", "--pos", "eng"], 590, "1", 80),
    ],
)
def test_other_forms(lanmu, public_data, name, options, documents, category, least):
    report = lanmu.json("run", public_data / name, *options)
    assert report["train_documents"] + report["test_documents"] == documents
    assert category in report["models"]["nb"]["categories"]
    assert percents(report)["nb"] >= least


def test_ictclas_output_is_used_as_it_is(lanmu, public_data):
    lines = (public_data / "ictclas" / "test_result.txt").read_text("utf-8").splitlines()
    write("tagged.tsv", "".join(f"{n % 2}\t{line}\n" for n, line in enumerate(filter(str.strip, lines))))
    lanmu("run", "tagged.tsv", "--min-count", "1", "--test", "tagged.tsv")
    assert dictionary()["屌丝"] == sum(line.count("屌丝/n") for line in lines)
    assert "群体自嘲" in dictionary()


def test_sogous_mini_archive_gives_the_dictionary_of_its_folder(lanmu, public_data):
    (archive,) = (public_data / "archives").iterdir()
    with tarfile.open(archive) as packed:
        packed.extractall("unpacked", filter="data")
    lanmu("run", "unpacked", "--work", "plain")
    assert lanmu.json("run", archive)["test_documents"] == 22
    assert outcome() == outcome("plain")


def test_a_model_holds_on_traditional_chinese_and_on_web_pages(sogou):
    files = sorted(sogou.glob("*/1[0-3]??.txt"))
    texts = np.array([file.read_bytes().decode("gb18030", "replace") for file in files], object)
    labels, tested = np.array([file.parent.name for file in files]), np.arange(len(files)) % 3 == 0
    model = Classifier().fit(texts[~tested], labels[~tested])
    usual, converter, layouts = (
        model.score(texts[tested], labels[tested]),
        opencc.OpenCC("s2twp"),
        list(LAYOUTS),
    )
    converted = [converter.convert(text.replace("\0", "")) for text in texts[tested]]
    pages = [page(text, layouts[n % len(layouts)], n) for n, text in enumerate(texts[tested])]
    assert model.score(converted, labels[tested]) == pytest.approx(usual, abs=0.005)
    assert model.score(pages, labels[tested]) == pytest.approx(usual, abs=0.01)


def test_svm_holds_on_middles_and_on_single_sentences(sogou):
    """These are the files for tuning.

    Without its middles and short-text weights, svm gets 82% and 67% here.
    """
    train, held = [], []
    for file in sorted(sogou.glob("C*/*.txt")):
        if int(file.stem) > 140 and int(file.stem) % 5:
            text = file.read_bytes().decode("gb18030", "replace").replace("\0", "")
            (held if int(file.stem) % 5 == 4 else train).append((text, file.parent.name))
    model = Classifier("svm").fit(*zip(*train, strict=True))
    texts, labels = zip(*held, strict=True)
    middles = [
        text[int(0.15 * len(text)) : int(0.85 * len(text))] if len(text) > 300 else text for text in texts
    ]
    assert model.score(middles, labels) > 0.88
    assert model.score([text[60:85] for text in texts], labels) > 0.71
