import errno
import os
import subprocess
import time
from pathlib import Path

import pytest

from support import COMMAND, HEALTH, process, write, write_folders

pytestmark = pytest.mark.system


@pytest.mark.parametrize("command", ["predict", "tag"])
def test_a_file_that_appears_during_the_run_is_kept(trained, monkeypatch, command):
    real = Path.open

    def open_and_interfere(path, *arguments, **options):
        if path.name == "in.txt" and list(Path().glob(".*.lanmu-partial")):
            with real(Path("out.csv"), "w") as file:
                file.write("my own")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_and_interfere)
    arguments = [
        command,
        *["--lines", "--csv"] * (command == "predict"),
        write("in.txt", HEALTH),
        "--output",
        "out.csv",
    ]
    assert "out-2.csv" in trained.error(*arguments)
    assert Path("out.csv").read_text() == "my own"
    assert Path("out-2.csv").stat().st_size


def test_an_unreadable_input_is_named_and_not_the_output(trained, monkeypatch):
    write_folders("new", [("a", number, HEALTH) for number in range(30)])
    real = os.open

    def failing(path, *arguments, **options):
        if str(path).endswith("7.txt"):
            raise OSError(errno.EIO, "Input/output error", path)
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", failing)
    message = trained.error("predict", "new", "--output", "out.csv")
    assert "7.txt: the system reports an error (Input/output error)" in message
    assert not Path("out.csv").exists()


def test_what_a_killed_run_left_beside_its_output_is_removed_and_a_live_runs_stays(trained):
    with subprocess.Popen(
        [*COMMAND, "predict", "--output", "out/first.xlsx"], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as run:
        run.stdin.write(f"{HEALTH}\n".encode() * 40_000)  # It now waits for the rest of its input.
        run.stdin.flush()
        deadline = time.monotonic() + 60
        while len(list(Path("out").glob("*/*"))) < 3:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        trained("predict", "--output", "out/second.csv", stdin=HEALTH)
        assert len(list(Path("out").iterdir())) == 2
        run.kill()
    trained("predict", "--output", "out/third.csv", stdin=HEALTH)
    assert sorted(path.name for path in Path("out").iterdir()) == ["second.csv", "third.csv"]


@pytest.mark.skipif(os.name == "nt", reason="caps a process with setrlimit")
@pytest.mark.parametrize("limit", [8192, 8193])  # At one of these, the disk fills inside a character.
def test_a_full_disk_while_a_workbook_is_written_gives_one_line(trained, limit):
    import resource

    write("news.csv", "text\n" + f"{HEALTH * 30}\n" * 1000)
    result = process(
        *("predict", "news.csv", "--output", "out/new.xlsx"),
        env={"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert b"Traceback" not in result.stderr
    assert b"no space left" in result.stderr.splitlines()[-1]
    assert not list(Path("out").iterdir())


def test_a_log_gets_no_progress_bars(lanmu):
    assert "\r" not in lanmu("run").err + lanmu("compare", "--models", "nb").err
