import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lanmu import LanmuError
from lanmu.base import decoding
from lanmu.base.decoding import read_list
from support import LIST, write

pytestmark = pytest.mark.system


def test_a_messy_opening_does_not_make_an_article_damaged():
    text = "\n" * 8 + " \n\n\n\nNBA图：球队反击&nbsp; \n\n\n\n\n \n\n\n\nNBA图：球队获胜&nbsp;"
    assert decoding.decode(text.encode("gbk")) == text


@settings(max_examples=500)
@given(st.text(st.one_of(st.characters(codec="utf-8"), st.sampled_from("如何评价“玉兔号”？神经，密集"))))
@example("如何评价“玉兔号”？")
@example("神经，密集，西城，星宿，暗想，毛病，机会，染色体，观音，花费")
def test_any_valid_utf8_is_read_back_unchanged(text):
    assert decoding.decode(text.encode()) == text.removeprefix("\ufeff")


@given(
    st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FA5), min_size=1).map(lambda text: text * 2)
)
def test_chinese_that_is_valid_in_both_encodings_is_read_as_utf8(text):
    """An even number of characters makes whole pairs of bytes, which is nearly always valid GB18030."""
    assert decoding.decode(text.encode()) == text


def test_a_utf8_list_that_is_valid_gbk_too(lanmu):
    write(LIST, "神经，密集，西城，星宿，暗想，毛病，机会，染色体，观音，花费")
    assert lanmu.json("run")["stop_words"] == 10


@pytest.mark.parametrize("words", ["学院", "the\r\n学院\r\n", "时\n说", "QQ群"])
def test_a_gbk_list_that_is_valid_utf8_too(trained, words):
    write(LIST, words, "gbk")
    assert "valid both as UTF-8 and as GBK" in trained.error("run")
    assert "valid both" in trained.error("suggest", "--apply")
    assert LIST.read_bytes() == words.encode("gbk")
    write(LIST, f"# 词表\n{words}", "gbk")
    assert trained.json("run")["stop_words"] == len(words.split())


@pytest.mark.parametrize("words", ["café\nnaïve", "\ufeff·\nα", "记者\n·"])
def test_other_letters_in_a_utf8_list(tmp_path, words):
    assert read_list(write(tmp_path / "list.txt", words)).text == words.removeprefix("\ufeff")


@pytest.mark.parametrize("added", ["市场\r\n".encode("gbk"), "it\r\n".encode("utf-16-le")])
def test_a_line_that_a_shell_added_in_another_encoding(tmp_path, added):
    with pytest.raises(LanmuError, match="two encodings"):
        read_list(write(tmp_path / "list.txt", "记者\n".encode() + added))
