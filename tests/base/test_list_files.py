import pytest

from lanmu import LanmuError
from lanmu.base.decoding import read_list
from support import LIST, write

pytestmark = pytest.mark.system


def test_a_utf8_list_that_is_valid_gbk_too(lanmu):
    write(LIST, "神经，密集，西城，星宿，暗想，毛病，机会，染色体，观音，花费")
    assert lanmu.json("run")["stop_words"] == 10


@pytest.mark.parametrize("words", ["学院", "the\r\n学院\r\n", "时\n说", "QQ群"])
def test_a_gbk_list_that_is_valid_utf8_too(trained, words):
    write(LIST, words, "gbk")
    assert "valid both as UTF-8 and as GBK" in trained.error("run")
    assert "valid both" in trained.error("suggest", "--apply") and LIST.read_bytes() == words.encode("gbk")
    write(LIST, f"# 词表\n{words}", "gbk")
    assert trained.json("run")["stop_words"] == len(words.split())


@pytest.mark.parametrize("words", ["café\nnaïve", "\ufeff·\nα", "记者\n·"])
def test_other_letters_in_a_utf8_list(tmp_path, words):
    assert read_list(write(tmp_path / "list.txt", words)).text == words.removeprefix("\ufeff")


@pytest.mark.parametrize("added", ["市场\r\n".encode("gbk"), "it\r\n".encode("utf-16-le")])
def test_a_line_that_a_shell_added_in_another_encoding(tmp_path, added):
    with pytest.raises(LanmuError, match="two encodings"):
        read_list(write(tmp_path / "list.txt", "记者\n".encode() + added))
