import json
import re
import shutil
from pathlib import Path

import pytest

from support import ROOT, SAMPLE, lines, process, write

BLOCK = re.compile(r"```(python|sh)\n(.*?)```", re.DOTALL)
SECTIONS = (ROOT / "docs" / "extending.md").read_text("utf-8").split("\n## ")[1:]


def apply(block):
    """A block's first line names a new file, or the line of a file that it goes after."""
    heading, _, code = block.partition("\n")
    path, _, anchor = heading.removeprefix("# ").partition(", after the line: ")
    if not anchor:
        return write(path, code)
    before, found, after = Path(path).read_text("utf-8").partition(f"{anchor}\n")
    assert found, anchor
    return write(path, before + found + code + after)


@pytest.mark.slow
def test_the_examples_work_in_a_copy_of_the_package(lanmu):
    shutil.copytree(ROOT / "pipeline", "pipeline")
    shutil.copytree(SAMPLE, "corpus/sample")
    write("bracketed.txt", lines("【{c}】{text}"), "gb18030")
    blocks = [BLOCK.findall(section) for section in SECTIONS]
    for kind, block in (block for section in blocks for block in section):
        if kind == "python":
            apply(block)
    commands = [
        line.split()[1:]
        for section in blocks
        for kind, block in section
        if kind == "sh"
        for line in block.splitlines()
    ]
    outputs = []
    for command in commands:
        result = process(*command, env={"PYTHONPATH": "pipeline", "PYTHONIOENCODING": "utf-8"})
        assert result.returncode == 0, result.stderr.decode()
        outputs.append(result.stdout.decode())
        if command[0] == "run" and "logistic" in command[-1]:
            assert json.loads(Path("work/report.json").read_bytes())["models"]["logistic"]["accuracy"] > 0.6
            assert 'id="map-logistic"' in Path("work/report.html").read_text("utf-8")

    _, compared, predicted, explained, selected, both, read_in, answered = outputs
    assert re.search(r"logistic +chi2 +100", compared)
    assert len(predicted.splitlines()) == 201
    assert "Towards IT" in explained
    assert "100 dictionary words" in selected
    assert " gini " in both
    assert "60 documents in 5 categories" in read_in
    assert len(answered.splitlines()) == 61
