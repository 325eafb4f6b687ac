import errno
import io
import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import COMMAND, larger_corpus, process, write

pytestmark = pytest.mark.system


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_gives_no_traceback(lanmu):
    with subprocess.Popen([*COMMAND, "run", larger_corpus(200)], stderr=subprocess.PIPE) as run:
        run.stderr.readline()
        time.sleep(0.2)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 130


@pytest.mark.parametrize(
    "env",
    [
        {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
        {"PYTHONIOENCODING": "cp1252"},
        {"PYTHONIOENCODING": "gbk"},
    ],
    ids=["C", "cp1252", "gbk"],
)
def test_any_locale_writes_the_same_files(lanmu, env):
    lanmu("run", "--work", "fresh")
    result = process("run", env=env)
    assert result.returncode == 0
    assert b"Overall" in result.stdout
    for name in ("dict.txt", "predictions.csv", "report.txt", "report.html", "models/nb.lanmu"):
        assert Path("work", name).read_bytes() == Path("fresh", name).read_bytes()


@pytest.mark.parametrize(
    "command", [["tag"], ["predict", "--lines"], ["predict", "--csv", "--lines"]], ids=" ".join
)
def test_a_closed_pipe_ends_the_command_quietly(trained, command):
    path = write("big.txt", "他买了书和酒\n" * 50_000)
    with subprocess.Popen([*COMMAND, *command, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        assert run.stdout.readline()
        run.stdout.close()
        said = [line for line in run.stderr if not line.startswith((b"Options:", b"Model:", b"This model"))]
    assert said == []
    assert run.returncode == 1


def test_the_error_that_windows_gives_for_a_closed_pipe(lanmu, monkeypatch):
    class ClosedOnWindows(io.BytesIO):
        def write(self, content):
            raise OSError(errno.EINVAL, "Invalid argument")

    result = lanmu.attempt("tag", stdin="他买了书", stdout=ClosedOnWindows())
    assert (result.status, result.err) == (1, "")


def test_text_that_code_page_936_cannot_hold(lanmu):
    path, chinese_windows = write("in.txt", "价格5€𠮷"), {"PYTHONIOENCODING": "gbk"}
    refused = process("tag", path, env=chinese_windows)
    assert refused.returncode == 1
    assert b"--output" in refused.stderr
    assert b"\\u" not in refused.stdout
    assert process("tag", path, "--output", "out.txt", env=chinese_windows).returncode == 0
    assert Path("out.txt").read_text("utf-8") == "价格/n 5/x €/x 𠮷/x\n"
    as_json = json.loads(process("tag", path, "--json", env=chinese_windows).stdout.decode("gbk"))
    assert ["€", "x"] in as_json


def test_output_that_is_redirected_to_a_file_is_utf8(trained):
    """The process is made to start with the streams that Chinese Windows would give it."""
    code = "import sys, lanmu.cli; sys.stdout.reconfigure(encoding='gbk'); lanmu.cli.main()"
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONIOENCODING"}
    for command in (["tag"], ["predict", "--csv"], ["predict"]):
        with Path("out.txt").open("wb") as file:
            arguments = [sys.executable, "-c", code, *command, write("5€.txt", "医院5€")]
            subprocess.run(arguments, stdout=file, stderr=subprocess.PIPE, env=environment, check=True)
        assert "€" in Path("out.txt").read_text("utf-8")
