import errno
import os
import random
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from lanmu.base import files
from support import COMMAND, HEALTH, LIST, dictionary, larger_corpus, outcome, write

pytestmark = pytest.mark.system


@pytest.mark.slow
def test_runs_killed_at_random_moments(lanmu):
    corpus, chance = larger_corpus(70), random.Random(4)
    lists = ["记者\n", "市场\n医院\n"]
    expected = []
    for number, words in enumerate(lists):
        lanmu("run", corpus, "--stopwords", write("stop.txt", words), "--work", f"fresh{number}")
        expected.append(outcome(f"fresh{number}"))
    command = [*COMMAND, "run", corpus, "--stopwords", "stop.txt"]
    for attempt in range(8):
        stop = write("stop.txt", lists[attempt % 2])
        if attempt % 3 == 0:
            shutil.rmtree("work", ignore_errors=True)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            run.stderr.readline()  # The options: it has started work.
            time.sleep(chance.uniform(0, 1.2 if attempt % 3 == 0 else 0.3))
            run.kill()
        assert stop.read_text("utf-8") == lists[attempt % 2]
        after = chance.randrange(2)
        write("stop.txt", lists[after])
        lanmu("run")
        assert outcome() == expected[after]
        assert not list(Path("work").rglob(f"*{files.PARTIAL}"))


@pytest.mark.parametrize(
    "fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()], ids=repr
)
@pytest.mark.slow
def test_a_full_disk_or_ctrl_c_at_every_write(lanmu, monkeypatch, fault):
    stop = write("stop.txt", "记者\n")
    lanmu("run", "--stopwords", stop, "--work", "fresh")
    real = Path.replace
    for failing in range(100):
        shutil.rmtree("work", ignore_errors=True)
        lanmu("run", "--stopwords", write("other.txt", "医院"), "--seed", "1")
        writes = iter(range(100))

        def replace(path, target, writes=writes, failing=failing):
            if next(writes) == failing:
                raise fault
            return real(path, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", replace)
            result = lanmu.attempt("run", "--stopwords", stop, "--seed", "42")
        if result.status == 0:
            break
        assert "Free some space" in result.err or "Interrupted" in result.err
        assert outcome()[1]  # Every result still reads.
        lanmu("run", "--stopwords", stop, "--seed", "42")
        assert outcome() == outcome("fresh")
    assert failing > 10


def test_a_failed_apply_leaves_the_list_whole(lanmu, monkeypatch):
    stop = write("stop.txt", "# mine\n")
    lanmu("run", "--stopwords", stop)

    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    assert "stop.txt: there is no space" in lanmu.error("suggest", "--apply")
    assert stop.read_bytes() == b"# mine\n"


REPORTS = ("report.json", "report.txt", "predictions.csv", "report.html")


def reports():
    return [Path("work", name).read_bytes() for name in REPORTS]


@contextmanager
def held(path, monkeypatch):
    """Keeps the file open, as Excel does. Only Windows then refuses to replace it, so others pretend."""
    real = Path.replace

    def replace(source, target):
        if not file.closed and Path(target).name == path.name and source.name != target.name:
            raise PermissionError(errno.EACCES, "Access is denied", str(source))
        return real(source, target)

    with path.open("rb") as file, monkeypatch.context() as patch:
        if os.name != "nt":
            patch.setattr(Path, "replace", replace)
        yield file


def test_reports_stay_together_while_one_is_open_in_excel(trained, monkeypatch):
    monkeypatch.setattr(files, "HOLD_SECONDS", 0.1, raising=False)
    before = reports()
    write(LIST, "\n".join(list(dictionary())[:120]))
    with held(Path("work/predictions.csv"), monkeypatch):
        message = trained.error("run")
        assert "predictions.csv" in message
        assert "Excel" in message
        assert reports() == before
        trained("predict", stdin=HEALTH)
    assert reports() == before
    assert "Stop words added" in trained("run").out
    assert all(old != new for old, new in zip(before, reports(), strict=True))


def test_a_brief_hold_is_waited_out(trained, monkeypatch):
    write(LIST, "医院")
    with held(Path("work/dict.txt"), monkeypatch) as file:
        threading.Timer(1, file.close).start()
        trained("run")
    assert "医院" not in dictionary()
