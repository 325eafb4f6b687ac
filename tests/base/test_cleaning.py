from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lanmu.base.cleaning import converter, normal_forms, simplify, simplify_words
from support import DOCUMENTS, HEALTH, SPORTS, csv_rows, dictionary, sample_documents, write, write_folders

pytestmark = pytest.mark.system


def test_cleaning_and_one_character_nouns(lanmu):
    write_folders("corpus", [(c, n, f"{text}他买了书和酒，ＩＴ&nbsp\0&nbsp;") for c, n, text in DOCUMENTS])
    lanmu("run", "corpus", "--pos", "all")
    assert dictionary()["it"] >= 48
    assert not any("nbsp" in word or not word.strip() for word in dictionary())
    lanmu("run", "--pos", "none")
    assert dictionary()["书"] == dictionary()["酒"] >= 48


@pytest.mark.parametrize(
    ("raw", "normal"),
    [
        ("ＩＴ２０，", "it20，"),
        ("a&nbsp;b&nbspc&NBSP;d&amp;nbsp;e＆ｎｂｓｐ；", "a\xa0b\xa0c\xa0d\xa0e\xa0"),
        ("&lt;&#20013;&#x56fd;AT&T", "<中国at&t"),
        ("中\0国\u200b\x1b\n", "中国\n"),
        ("&#" + "9" * 5000, "\ufffd" + "9" * 4992),
    ],
    ids=["width", "nbsp", "entities", "controls", "huge entity"],
)
def test_normal_forms(raw, normal):
    assert normal_forms(["\0", raw, ""]) == ["", normal, ""]


def traditional(text):
    return converter("s2tw").convert(text)


def test_a_traditional_corpus_list_and_user_dictionary_give_the_simplified_results(lanmu):
    documents = [(c, n, text + "云端计算" * (c == "IT")) for c, n, text in sample_documents()]
    for name, convert in {"simplified": str, "traditional": traditional}.items():
        write_folders(f"{name}/news", [(c, n, convert(text)) for c, n, text in documents])
        lists = ["--stopwords", write(f"{name}/stop.txt", convert("医院\n记者\n市场\n用户"))]
        lists += ["--user-dict", write(f"{name}/user.txt", convert("云端计算 500 n"))]
        lanmu("run", f"{name}/news", *lists, "--test-ids", "1-8", "--work", f"{name}/work")
    simplified, converted = dictionary("simplified/work"), dictionary("traditional/work")
    assert converted["云端计算"] == 32
    assert "医院" not in converted
    assert len(simplified.items() ^ converted.items()) <= 4  # OpenCC's two directions are not exact inverses.
    assert csv_rows("traditional/work/predictions.csv") == csv_rows("simplified/work/predictions.csv")


def test_new_text_is_converted_and_shown_as_it_was_written(trained):
    text = traditional(HEALTH)
    assert trained.json_lines("predict", stdin=text) == trained.json_lines("predict", stdin=HEALTH)
    assert text in trained("predict", stdin=text).out
    assert "醫院" in [word for word, _, _ in trained.json("explain", stdin=text)["words"]]
    trained("run", "--test", write_folders("held", [("体育", 1, text), ("体育", 2, SPORTS)]))
    assert "<mark>患者</mark>到<mark>醫院</mark>" in Path("work/report.html").read_text("utf-8")


def test_the_tagger_itself_and_keep_convert_nothing(trained):
    assert "醫院/" in trained("tag", stdin="醫院").out
    trained("run", "--traditional", "keep")
    assert trained.json_lines("predict", stdin="醫院")[0]["category"] is None


def test_simplified_words_stay_in_a_simplified_list():
    words = ["著", "乾", "记者", "编辑", "市场", "公司", "醫院"]
    assert simplify_words(words) == [*words[:-1], "医院"]


@given(st.text(st.characters(min_codepoint=0x20, max_codepoint=0x2FA1D, codec="utf-8")))
def test_conversion_keeps_every_character_in_its_place(text):
    assert len(simplify(f"裡{text}麼")) == len(text) + 2
