import json

import pytest

from lanmu import Classifier
from support import DOCUMENTS, FRAME, HEALTH, NAMES, SPORTS, lines, sample_documents, write, write_folders

CODES = {"体育": "C000014", "IT": "C000010", "财经": "C000008"}
NEWS = [document for document in sample_documents(20) if document[0] in CODES]


@pytest.mark.parametrize(
    "spellings", [{}, {"体育": "體育", "IT": "it", "财经": "c000008"}], ids=["names", "others"]
)
def test_a_sogou_code_and_its_name_are_one_category(lanmu, spellings):
    write_folders("coded", [(CODES[c], n, text) for c, n, text in NEWS if n > 12])
    write_folders("named", [(spellings.get(c, c), n, text) for c, n, text in NEWS if n <= 12])
    write_folders("same", [(CODES[c], n, text) for c, n, text in NEWS if n <= 12])
    expected = lanmu.json("run", "coded", "--test", "same", "--min-count", "1")["models"]
    assert lanmu.json("run", "--test", "named")["models"] == expected
    assert expected["nb"]["accuracy"] > 0.5


def test_no_test_category_that_the_model_knows(lanmu):
    held = write_folders("held", [("甲", 1, HEALTH), ("乙", 1, SPORTS)])
    assert "none of the test categories (乙, 甲)" in lanmu.error("run", "--test", held)


@pytest.mark.parametrize("name", ["nb", "svm"])
def test_a_category_without_training_documents_is_in_no_model(lanmu, name):
    held = write_folders("held", [("A", 1, HEALTH), ("体育", 1, SPORTS)])
    report = lanmu.json("run", "--test", held, "--models", name)
    assert report["untrained_categories"] == ["A"]
    assert report["models"][name]["accuracy"] == 0.5
    assert "A" not in Classifier.load(f"work/models/{name}.lanmu").classes_
    assert len(lanmu.json_lines("predict", "--top", "9", stdin=HEALTH)[0]["top"]) == 5


def test_a_byte_order_mark_makes_no_invisible_twin(lanmu):
    write(
        "joined.txt",
        "\ufeff"
        + lines("{c}\t{text}", DOCUMENTS[:30])
        + "\ufeff"
        + lines("\u200b{c}\t{text}", DOCUMENTS[30:]),
    )
    assert set(lanmu.json("segment", "joined.txt")["categories"]) == set(NAMES.values())


@pytest.mark.parametrize("both", ["it,money", "money|it", "it money", "['it', 'auto']", "it、新词"])
def test_a_document_with_two_categories(lanmu, both):
    write(
        "news.tsv",
        lines("{text}\t{c}")
        + f"{SPORTS}\t{both}\n{HEALTH}\t新词、it\n" * (both == "it、新词")
        + f"{SPORTS}\t{both}\n",
    )
    assert "only one category" in lanmu.error("segment", "news.tsv")


def test_subcategories_and_phrases_are_single_categories(lanmu):
    names = {
        "it": "体育/足球",
        "sports": "体育/篮球",
        "health": "体育",
        "auto": "real estate",
        "money": "real money",
    }
    write("news.csv", FRAME.replace(names).to_csv(index=False))
    assert set(lanmu.json("segment", "news.csv")["categories"]) == set(names.values())


def test_a_json_list_of_labels(lanmu):
    records = [{"label": [c, "热点"][: 1 + (n == 3)], "text": text} for c, n, text in DOCUMENTS]
    assert "only one category" in lanmu.error("segment", write("news.json", json.dumps(records)))
