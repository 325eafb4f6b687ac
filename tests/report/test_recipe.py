import base64
import html
import re
import shlex
from pathlib import Path

import pytest

from support import LIST, dictionary, sample_documents, write, write_folders

pytestmark = pytest.mark.system


def test_the_reported_command_reproduces_the_run(lanmu):
    first = lanmu.json("run", "--select", "ig", "--max-words", "60", "--alpha", "0", "--test-ids", "1-9")
    words = [word.strip("'\"") for word in first["command"].split()[1:]]
    assert lanmu.json(*words, "--work", "again") == first


def test_the_page_reproduces_its_run_after_the_lists_were_edited(lanmu, monkeypatch):
    write_folders("my news", [(c, n, text + "元宇宙" * (c == "IT")) for c, n, text in sample_documents(20)])
    write(LIST, "# 注释\n医院 球队\n#号\n，\n", "gbk")
    first = lanmu.json("run", "my news", "--user-dict", write("user.txt", "元宇宙"), "--min-count", "2")
    page, words = Path("work/report.html").read_text("utf-8"), dictionary()
    write(LIST, "市场")
    write("user.txt", "")

    monkeypatch.chdir(write("new/folder/notes.txt", "").parent)
    for name, content in re.findall(r'<a download="(.*?)" href="data:text/plain;base64,(.*?)"', page):
        write(name, base64.b64decode(content))
    command = html.unescape(re.search(r"<pre>(lanmu run.*?)</pre>", page)[1])
    arguments = [word.strip("'\"") for word in shlex.split(command, posix=False)[1:]]
    assert lanmu.json(*arguments)["models"] == first["models"]
    assert dictionary() == words
