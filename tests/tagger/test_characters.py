import opencc
import pytest

from lanmu import Classifier, LanmuError
from lanmu.base.cleaning import clean
from lanmu.tagger.characters import judge
from support import DOCUMENTS, FRAME, HEALTH, dictionary, write, write_folders

BIG5 = [(c, n, opencc.OpenCC("s2tw").convert(text).encode("big5", "ignore")) for c, n, text in DOCUMENTS]


@pytest.mark.parametrize("form", ["folders", "table"])
def test_big5_is_never_trained_on_or_answered_as_gibberish(lanmu, form):
    rows = b"".join(c.encode() + b"\t" + raw + b"\n" for c, _, raw in BIG5)
    corpus = write_folders("news", BIG5) if form == "folders" else write("news.tsv", rows)
    assert "--encoding big5" in lanmu.error("run", corpus)
    lanmu("run", corpus, "--encoding", "big5")
    assert "医生" in dictionary()
    assert "--encoding big5" in lanmu.error("predict", corpus)
    assert lanmu.json_lines("predict", corpus, "--encoding", "big5")[0]["category"] == "it"


def test_a_few_wrongly_decoded_documents_are_left_out_and_named(lanmu):
    root = write_folders("news", DOCUMENTS)
    write(root / "it" / "big5.txt", BIG5[0][2])
    write(root / "it" / "cut.txt", "手机厂商发布新款芯片和电池".encode()[:-1])  # This is valid GBK.
    write(root / "it" / "short.txt", "学院", "gbk")  # This is valid UTF-8.
    problems = lanmu.json("run", root)["problems"]
    assert problems["gibberish"]["ids"] == ["it/cut.txt", "it/big5.txt", "it/short.txt"]
    result = lanmu("predict", root, "--json")
    assert result.out.count('"reason": "gibberish"') == 3
    assert "it/cut.txt" in result.err
    assert "--encoding gb18030" in lanmu.error("predict", stdin="学院\r\n".encode("gbk"))


@pytest.mark.parametrize(
    "text",
    [
        "The river flows to the sea.",
        "Café déjà vu, à côté de l'été",
        "Привет, мир",
        "これは日本語の文章です",
        "王梓萱、李婧琪、陈喆、刘堃、赵昇、孙玥",
        "陈喆 刘堃 赵昇",
        "扈江离与辟芷兮，纫秋兰以为佩。朝搴阰之木兰兮，夕揽洲之宿莽。",
        "學而時習之，不亦說乎？",
        "佢哋喺度食緊嘢，唔使擔心啦",
    ],
)
def test_other_languages_names_and_classical_chinese_are_not_gibberish(text):
    assert not judge(clean([text])).is_gibberish[0]


def test_python_is_told_of_gibberish_too():
    wrong = [raw.decode("gb18030", "replace") for _, _, raw in BIG5]
    with pytest.raises(LanmuError, match="hardly made of words"):
        Classifier().fit(wrong, FRAME.label)
    with pytest.warns(UserWarning, match="not read: 1"):
        assert Classifier().fit(FRAME.text, FRAME.label).predict_or_none([HEALTH, wrong[0]]) == [
            "health",
            None,
        ]
