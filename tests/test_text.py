import pytest
from hypothesis import given
from hypothesis import strategies as st

from lanmu.base import decoding
from lanmu.base.errors import LanmuError
from lanmu.base.text import normal_forms, word_keys
from lanmu.tagger.pretagged import is_tagged
from lanmu.tagger.tagger import tagger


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


@given(st.lists(st.text("ab中国𠮷", min_size=1, max_size=4)))
def test_keys_are_equal_only_for_equal_words(words):
    keys = word_keys(words).tolist()
    assert len(set(keys)) == len(set(words)) == len(set(zip(keys, words, strict=True)))


def test_fingerprints_ignore_space_case_and_tags():
    texts = ["NBA比赛开始", " nba 比\n赛开始", "nba/eng 比赛/vn 开始/v", "比赛开始NBA", " \n"]
    first, *others = tagger().documents(texts)["fingerprints"].tolist()
    assert [other == first for other in others] == [True, True, False, False]
    assert others[-1] == 0


@pytest.mark.parametrize(
    "text",
    ["他/r 买/v 书/N", "中国/ns", "[中央/n 电视台/n]nt 1/2/m //w", "屌丝/n_newword ，/w", "a/x  /x b/x"],
)
def test_tagged_text_is_recognised(text):
    assert is_tagged(text)


@pytest.mark.parametrize(
    "text", ["TCP/IP 协议", "支持USB/C", "and/or", "AMD/Intel iOS/Android", "时速 300km/h", "I/O"]
)
def test_slashes_in_plain_text_are_not_tags(text):
    assert not is_tagged(text)


def test_a_messy_opening_does_not_make_an_article_damaged():
    text = "\n" * 8 + " \n\n\n\nNBA图：球队反击&nbsp; \n\n\n\n\n \n\n\n\nNBA图：球队获胜&nbsp;"
    assert decoding.decode(text.encode("gbk")) == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16", "utf-16-be"])
def test_a_file_longer_than_its_head(tmp_path, monkeypatch, encoding):
    lines = ["上海的天气今天很好𠮷\r\n"] * 9
    path = tmp_path / "long.txt"
    path.write_bytes(("\ufeff" * (encoding == "utf-16-be") + "".join(lines)).encode(encoding))
    for size in range(40, 60):
        monkeypatch.setattr(decoding, "HEAD_BYTES", size)
        assert list(decoding.file_lines(path)) == lines


def test_damage_after_the_head_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(decoding, "HEAD_BYTES", 16)
    path = tmp_path / "long.txt"
    path.write_bytes("今天的天气很好。\n".encode() * 5 + b"\xff\n")
    with pytest.raises(LanmuError, match="--encoding"):
        list(decoding.file_lines(path))
