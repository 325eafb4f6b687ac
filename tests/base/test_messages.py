import ast
import ctypes
import gettext
import pickle
import re
import string
import sys
from pathlib import Path

import pytest
from wcwidth import wcswidth

import translate
from lanmu import LanmuError, Workspace
from lanmu.base.messages import CATALOGUES, language
from lanmu.cli.commands import lanmu as lanmu_group
from support import HEALTH, ROOT, sample_documents, table, write

# Words that are the same in both languages: commands, options, values, formats and placeholders for them
NAMES_IN_BOTH = re.compile(
    r"`[^`]*`|lanmu( [\w-]+)?|pip install|--[\w-]+( [\w./,|*=-]+)?|"
    r"Hugging Face|JSON Lines|Windows PowerShell|CSV UTF-8|\S*[/.]\S*"
)


def english_in(text):
    return re.findall(r"[A-Za-z]?[a-z]{2,} [a-z]{2,}", NAMES_IN_BOTH.sub("…", text))


def placeholders(text):
    return {
        (name, spec, conversion)
        for _, name, spec, conversion in string.Formatter().parse(text)
        if name is not None
    }


@pytest.fixture(scope="module")
def catalogue():
    return translate.updated_catalogue()


def test_every_message_is_translated_with_its_placeholders_and_compiled(catalogue):
    assert len(catalogue) > 600
    assert translate.untranslated(catalogue) == [], "Run scripts/translate.py."
    compiled = gettext.translation("lanmu", CATALOGUES, ["zh"])
    for message in (message for message in catalogue if message.id):
        english, (chinese,) = (
            (message.id, message.string) if message.pluralizable else ([message.id], [message.string])
        )
        assert placeholders(chinese) in map(placeholders, english), english
        assert not english_in(re.sub(r"\{.*?\}", "", chinese)), chinese
        assert (
            compiled.ngettext(*english, 2) if message.pluralizable else compiled.gettext(*english)
        ) == chinese, "Run scripts/translate.py."


def test_every_call_is_in_the_catalogue_and_fills_its_placeholders(catalogue):
    """Babel does not look inside f-strings, and a wrong name would fail only when the message is shown."""
    trees = (ast.parse(path.read_bytes()) for path in (ROOT / "pipeline").rglob("*.py"))
    calls = [
        node
        for tree in trees
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "LanmuError")
    ]
    assert len(calls) > 400
    assert not [ast.unparse(call) for call in calls if isinstance(call.args[0], ast.JoinedStr | ast.BinOp)]
    for call in (call for call in calls if isinstance(call.args[0], ast.Constant)):
        message = call.args[0].value
        assert message in catalogue
        assert {name for name, *_ in placeholders(message)} == {one.arg for one in call.keywords}, message


def test_every_command_speaks_chinese(lanmu, monkeypatch):
    monkeypatch.setenv("LANMU_LANG", "zh")
    write("新.csv", table(["类别", "正文"], rows=[(c, text) for c, _, text in sample_documents(12)]))
    commands = [
        *(f"{name} --help" for name in ("", *lanmu_group.commands)),
        *(
            "run",
            "segment 新.csv",
            "dictionary --why 表示 --why 医院",
            "train --final",
            "evaluate",
            "suggest --apply",
            "run --min-count 2",
        ),
        *(
            "compare --models nb",
            "audit --model nb --output 改.xlsx",
            "run --corrections 改.xlsx",
            "test 新.csv",
            "inspect",
            "history",
        ),
        *("predict 新.csv --top 2", "predict 新.csv --min-confidence 0.8 --output 答.xlsx", "explain 新.csv"),
    ]
    for command in commands:
        printed = lanmu(*command.split()).both
        assert not english_in(printed), command
        assert not printed.isascii(), command
    page = re.sub(r"(?s)<(script|style)>.*?</\1>|<[^>]*>", "|", Path("work/report.html").read_text("utf-8"))
    assert not english_in(page + Path("work/report.txt").read_text("utf-8"))
    table_lines = lanmu("run").out.split("\n\n")[2].splitlines()[:8]
    assert table_lines[0].startswith("类别")
    assert len(set(map(wcswidth, table_lines))) == 1
    assert max(map(wcswidth, lanmu("run", "--help").out.splitlines())) <= 100


@pytest.mark.parametrize(
    "command",
    [
        *(
            "rn",
            "t",
            "run --modl x",
            "run --test-i 1",
            "run --seed",
            "run --force=1",
            "train a",
            "train a b",
            "test",
            "--lang zh",
        ),
        *(
            "run --min-count x",
            "run --models x",
            "predict --top x",
            "predict",
            "run 无",
            "run --stopwords 无",
            "tag 无",
            "history --stop-list 3",
        ),
    ],
)
def test_errors_and_clicks_own_speak_chinese(lanmu, monkeypatch, command):
    monkeypatch.setenv("LANMU_LANG", "zh")
    result = lanmu.attempt(*command.split())
    assert result.status
    assert result.err.splitlines()[-1].startswith("错误：")
    assert not english_in(result.err)
    monkeypatch.setenv("LANMU_LANG", "en")
    assert lanmu.attempt(*command.split()).status == result.status


def test_data_is_the_same_in_both_languages(trained):
    def data(language):
        report = trained.json("run", "--lang", language)
        files = [Path("work", name).read_bytes() for name in ("predictions.csv", "confusion.csv", "dict.txt")]
        return report, files, trained("predict", "--json", f"--lang={language}", stdin=f"{HEALTH}\n……").out

    assert data("zh") == data("en")


@pytest.mark.system
def test_the_system_decides_unless_it_is_overridden(lanmu, monkeypatch):
    for name in ("LANMU_LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"):
        monkeypatch.delenv(name, raising=False)
    assert language() in ("zh", "en")
    monkeypatch.setenv("LANG", "zh_CN.UTF-8")
    if sys.platform == "win32":
        monkeypatch.setattr(ctypes.windll.kernel32, "GetUserDefaultUILanguage", lambda: 0x0804)
    assert "用法" in lanmu("--help").out
    assert "Usage" in lanmu("--lang", "en", "run", "--help").out
    with pytest.raises(LanmuError, match="没有这个文件") as raised:
        Workspace().run("无")
    monkeypatch.setenv("LANMU_LANG", "en")
    assert "Usage" in lanmu("--help").out
    assert "no such file" in str(pickle.loads(pickle.dumps(raised.value)))
