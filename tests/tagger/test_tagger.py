import io
import json
import random
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lanmu as package
from lanmu.tagger.tables import import_jieba
from lanmu.tagger.tagger import get_tagger
from support import sample_documents, write


def fresh_jieba(folder):
    tokenizer = import_jieba().Tokenizer()
    tokenizer.tmp_dir = folder
    return import_jieba("jieba.posseg").POSTokenizer(tokenizer)


@pytest.fixture(scope="module")
def jieba_cut(tmp_path_factory):
    oracle = fresh_jieba(tmp_path_factory.mktemp("jieba"))
    return lambda text: [tuple(pair) for pair in oracle.cut(text)]


def test_sample_is_tagged_as_jieba_tags_it(jieba_cut):
    texts = [text for _, _, text in sample_documents()]
    assert get_tagger().tag_texts(texts).pairs() == [jieba_cut(text) for text in texts]


def test_sogou_is_tagged_as_jieba_tags_it(jieba_cut, sogou):
    files = random.Random(1).sample(sorted(sogou.glob("*/*.txt")), 80)
    texts = [file.read_bytes().decode("gb18030", "replace")[:3000] for file in files]
    assert get_tagger().tag_texts(texts).pairs() == [jieba_cut(text) for text in texts]


PIECES = st.one_of(
    st.sampled_from(
        ["中国", "研究生", "命", "的", "了", "T恤", "C++", "AT&T", "\r\n", "3.5%", "γ射线", "哈哈"]
    ),
    st.text("他她说在有不人大小李王张明华市县路买卖吃很也和", max_size=6),
    st.text("abcXYZ019.+#&_-% \t\r\n\u3000\x00，。ＩＴ", max_size=5),
    st.text(st.characters(min_codepoint=0x4DFE, max_codepoint=0x9FD8), max_size=3),
    st.text(st.characters(), max_size=2),
)


@settings(max_examples=300)
@given(st.lists(st.lists(PIECES, max_size=8).map("".join), max_size=3))
def test_any_text_is_tagged_as_jieba_tags_it(jieba_cut, texts):
    assert get_tagger().tag_texts(texts).pairs() == [jieba_cut(text) for text in texts]


def test_long_run_of_unknown_characters(jieba_cut):
    assert package.tag("鼀" * 90) == jieba_cut("鼀" * 90)


@pytest.mark.parametrize(
    "text", ["鼀" * 2000, "中国" * 1_000_000, "a1" * 500_000], ids=["rare", "word", "latin"]
)
def test_memory_is_in_proportion_to_length(text):
    ready = get_tagger()
    ready.tag_texts(["热身"])
    tracemalloc.start()
    tagged = ready.tag_texts([text])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert tagged.lengths.tolist() == [len(text)]
    assert peak < 800 * len(text) + 1e6


def test_threads_agree():
    texts = [text for _, _, text in sample_documents()]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(package.tag, texts)) == get_tagger().tag_texts(texts).pairs()


def test_user_dictionary_equals_jiebas(tmp_path):
    lines = (
        "云原生 nz\n新能源汽车 20000 n\n充电桩 3 nz\n比赛\n记者 0\n主教练 v\nAI芯片 nz\nCT 500 nz\n的 5 q\n"
    )
    oracle = fresh_jieba(tmp_path)
    oracle.tokenizer.load_userdict(io.StringIO(lines))
    path = write(tmp_path / "user.txt", lines)
    texts = [text for _, _, text in sample_documents()] + ["云原生的AI芯片和ACTOR", "记者"]
    for text in texts:
        assert package.tag(text, path) == [tuple(pair) for pair in oracle.cut(text)]


@pytest.mark.parametrize(
    ("line", "text", "expected"),
    [
        ("元宇宙", "走进元宇宙", ("元宇宙", "n")),
        ("元宇宙 nz 500", "走进元宇宙", ("元宇宙", "nz")),
        ("元宇宙\t500\tNZ\r", "走进元宇宙", ("元宇宙", "nz")),
        ("元宇宙 nnt 500  # 新词", "走进元宇宙", ("元宇宙", "nnt")),
        ("元宇宙/nz", "走进元宇宙", ("元宇宙", "nz")),
        ("元宇宙,500,nz", "走进元宇宙", ("元宇宙", "nz")),
        ("Wi-Fi", "打开Wi-Fi和蓝牙", ("Wi-Fi", "n")),
        ("wi-fi nz", "打开WI-FI和蓝牙", ("WI-FI", "nz")),
        ("5g", "支持5G网络", ("5G", "n")),
        ("５Ｇ", "支持5g网络", ("5g", "n")),
        ("New York 9 ns", "飞往new york的航班", ("new york", "ns")),
        ("𠮷野家", "去𠮷野家吃饭", ("𠮷野家", "n")),
        ("云原生，元宇宙 数字藏品", "走进元宇宙", ("元宇宙", "n")),
        ("IT", "go with it", ("with", "eng")),
    ],
)
def test_user_words_are_kept_whole(tmp_path, line, text, expected):
    pairs = package.tag(text, write(tmp_path / "user.txt", line, "gb18030" if "𠮷" in line else "utf-8-sig"))
    assert expected in pairs
    assert "".join(word for word, _ in pairs) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gb18030", "utf-16"])
def test_tag_command(lanmu, jieba_cut, encoding):
    lines = ["他买了书和酒 ＩＴ&nbsp;", "", "𠮷 3.5"]
    write("in.txt", "\r\n".join(lines), encoding)
    assert lanmu.json_lines("tag", "in.txt") == json.loads(json.dumps([jieba_cut(line) for line in lines]))
    assert lanmu("tag", stdin="他买了书\n".encode(encoding)).out == "他/r 买/v 了/ul 书/n\n"
