import pytest
from hypothesis import given
from hypothesis import strategies as st

from lanmu import LanmuError
from lanmu.dictionary.stopwords import parse_stop_words, read_stop_lists
from lanmu.tools.list_editing import append_words, remove_words
from support import LIST, dictionary, sample_documents, write, write_folders

pytestmark = pytest.mark.system


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_list_saved_by_notepad(tmp_path, encoding):
    path = write(tmp_path / "stop.txt", "记者 \r\n\r\n　市场　\r\n# 注释\r\n公司", encoding)
    assert parse_stop_words(read_stop_lists([path])) == {"记者", "市场", "公司"}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("记者 5120", "记者"),
        ("记者\t5120 n", "记者"),
        ("2006 31", "2006"),
        ("记者/n 市场/N nba/eng", "记者 市场 nba"),
        ("记者 市场,公司，产品、用户 , 企业", "记者 市场 公司 产品 用户 企业"),
        ("ＮＢＡ", "nba"),
        ("  # 记者", ""),
        ("记者  # a byline", "记者"),
        ("记者#注释", "记者"),
        ('"记者","编辑"', "记者 编辑"),
        ("C# TCP/IP I/O said/v", "c# tcp/ip i/o said"),
        ("，", "，"),
        ("， 900", "，"),
    ],
)
def test_lines_as_people_paste_them(line, words):
    assert parse_stop_words([line]) == set(words.split())


def test_common_public_lists_work_as_they_are(lanmu, public_data):
    for path in sorted((public_data / "stop-lists").glob("*.txt")):
        entries = {line.strip().lower() for line in path.read_text("utf-8-sig").splitlines()}
        words = {
            entry for entry in entries if (entry.isalpha() and entry.isascii()) or "一" <= entry[:1] <= "龥"
        }
        assert {word for word in words if word.isalpha()} <= parse_stop_words(read_stop_lists([path]))
        lanmu("run", "--stopwords", path, "--pos", "all")
        assert not words & dictionary().keys()


def test_one_word_in_any_case_or_width(lanmu):
    write_folders("corpus", [(c, n, f"{text} nba ＮＢＡ") for c, n, text in sample_documents(10)])
    lanmu("run", "corpus", "--pos", "n*,eng")
    assert dictionary()["nba"] == 80
    write(LIST, "NBA")
    lanmu("run")
    assert "nba" not in dictionary()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_apply_keeps_lines_endings_and_encoding(tmp_path, encoding, newline):
    old = "\ufeff" * (encoding == "utf-16-be") + newline.join(["# 我的停用词", "记者", "", "编辑"])
    path = write(tmp_path / "stop.txt", old, encoding)
    append_words(path, ["市场", "公司"], "Added")
    assert path.read_bytes() == (old + newline.join(["", "", "# Added", "市场", "公司", ""])).encode(encoding)


@given(
    st.lists(
        st.sampled_from(["记者", "2008", "公司", "編輯/n", "ＮＢＡ", "n", "c#", "&amp;x"]),
        min_size=1,
        max_size=4,
    ),
    st.sampled_from([" ", ",", "、", "\t", ", "]),
    st.sampled_from(["", " # 公司"]),
)
def test_removing_a_word_keeps_the_others_on_its_line(tmp_path, fields, separator, comment):
    path = write(tmp_path / "list.txt", f"# 词表\n{separator.join(fields)}{comment}\n")
    before = parse_stop_words(read_stop_lists([path]))
    remove_words([path], {"公司"})
    assert parse_stop_words(read_stop_lists([path])) == before - {"公司"}
    assert comment.strip() in path.read_text("utf-8")


def test_removal_keeps_spellings_and_is_never_half_made(tmp_path):
    first, second = write(tmp_path / "a.txt", "編輯/n ＮＢＡ 市场\n"), write(tmp_path / "b.txt", "记者\n")
    second.chmod(0o444)
    with pytest.raises(LanmuError, match="read-only"):
        remove_words([first, second], {"市场", "记者"})
    assert "市场" in first.read_text("utf-8")
    remove_words([first, second], {"市场"})
    assert first.read_text("utf-8") == "編輯/n ＮＢＡ\n"
