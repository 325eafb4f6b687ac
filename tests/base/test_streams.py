import io
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lanmu import LanmuError
from lanmu.base import streams
from reading import read
from support import capped, write

pytestmark = pytest.mark.system


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gb18030", "utf-16", "utf-16-be"])
def test_a_file_longer_than_its_head(tmp_path, monkeypatch, encoding):
    lines = ["上海的天气今天很好𠮷\r\n"] * 9
    path = tmp_path / "long.txt"
    path.write_bytes(("\ufeff" * (encoding == "utf-16-be") + "".join(lines)).encode(encoding))
    for size in range(40, 60):
        monkeypatch.setattr(streams, "HEAD_BYTES", size)
        assert list(streams.stream_lines(io.BytesIO(path.read_bytes()), "long.txt")) == lines


def test_damage_after_the_head_is_an_error(tmp_path, monkeypatch):
    monkeypatch.setattr(streams, "HEAD_BYTES", 16)
    path = tmp_path / "long.txt"
    path.write_bytes("今天的天气很好。\n".encode() * 5 + b"\xff\n")
    with pytest.raises(LanmuError, match="--encoding"):
        list(streams.stream_lines(io.BytesIO(path.read_bytes()), "long.txt"))


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff?")), st.integers(1, 40))
def test_any_valid_utf8_is_streamed_unchanged(monkeypatch, text, head_bytes):
    monkeypatch.setattr(streams, "HEAD_BYTES", head_bytes)
    assert "".join(streams.stream_lines(io.BytesIO(text.encode()), "text")) == text


@pytest.mark.parametrize("bad_line", [3, 60_000])
@pytest.mark.parametrize(
    ("ordinary", "bad", "encoding"),
    [
        ("球队赢得了比赛冠军".encode(), "银行".encode() + b"\xff", "utf-8"),
        ("球队赢得了比赛冠军".encode("gbk"), "银行".encode("gbk") + b"\x80", "gb18030"),  # Windows' €
        (b"The team has won the cup", "银行".encode("gbk") + b"\x80", "gb18030"),
    ],
    ids=["utf-8", "euro", "ascii first"],
)
def test_a_bad_byte_is_located_and_encoding_reads_past_it(tmp_path, bad_line, ordinary, bad, encoding):
    rows = [b"a\t" + ordinary] * 60_001
    rows[bad_line - 1] = b"b\t" + bad
    path = write(tmp_path / "news.tsv", b"\n".join(rows))
    with pytest.raises(LanmuError, match=f"news.tsv, line {bad_line}: .*--encoding"):
        read(path)
    assert read(path, encoding=encoding)[bad_line - 1] == ("b", "银行\ufffd")


@pytest.mark.parametrize("command", ["predict", "explain", "tag"])
def test_chinese_that_powershell_turned_into_question_marks(trained, command):
    assert "PowerShell" in trained.error(command, stdin="??????\r\nNBA????\r\n")
    assert trained(command, stdin="What?? Really?\n").out
    assert trained(command, "--encoding", "utf-8", stdin="????").out


@pytest.mark.skipif(os.name == "nt", reason="caps a process with setrlimit")
@pytest.mark.parametrize("character", ["a", "文"])
def test_a_line_of_41_million_characters_is_refused(trained, character):
    path = write("long.csv", f"label,text\na,文章\nb,{character * 41_000_000}\n")
    for command in ("run", "predict"):
        result = capped(command, path)
        assert result.status == 1
        assert "line 3: this is over the limit of 10,000,000 characters" in result.err
