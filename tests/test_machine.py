import errno
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from lanmu.base import files
from lanmu.corpus import document
from lanmu.segment import stage as segment
from lanmu.tagger import prepared
from support import COMMAND, outcome, process, sample_documents, write, write_folders


def larger_corpus(copies):
    rows = (
        f"{c}\t{text.replace(chr(10), ' ')} {copy}\n"
        for copy in range(copies)
        for c, _, text in sample_documents()
    )
    return write("news.tsv", "".join(rows))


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
    assert "stop.txt: No space" in lanmu.error("suggest", "--apply")
    assert stop.read_bytes() == b"# mine\n"


def test_an_interrupted_run_resumes_from_its_shards(lanmu, monkeypatch):
    lanmu("run", "--work", "fresh")
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", 10)
    real, calls = segment.tag_shard, iter(range(100))

    def tag_shard(*arguments):
        if next(calls) == 18:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(segment, "tag_shard", tag_shard)
    assert lanmu.attempt("run", "--jobs", "1").status == 130
    assert "Tagged 20 new texts" in lanmu("run").out
    assert outcome() == outcome("fresh")


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_gives_no_traceback(lanmu):
    with subprocess.Popen([*COMMAND, "run", larger_corpus(200)], stderr=subprocess.PIPE) as run:
        run.stderr.readline()
        time.sleep(0.2)
        run.send_signal(signal.SIGINT)
        assert b"Traceback" not in run.stderr.read()
    assert run.returncode == 130


def test_two_runs_in_one_work_folder(lanmu):
    runs = [subprocess.Popen([*COMMAND, "run"], stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    lanmu("run", "--work", "fresh")
    assert outcome() == outcome("fresh")


@pytest.mark.parametrize("name", ["dict.txt", "report.html", "predictions.csv", "models/nb.lanmu"])
def test_the_users_files_are_never_overwritten(lanmu, name):
    own, other = write(f"mine/{name}", "my own"), write("mine/notes.txt", "notes")
    assert f"{Path(name)}: lanmu did not write it" in lanmu.error("run", "--work", "mine")
    assert (own.read_text(), other.read_text()) == ("my own", "notes")
    own.unlink()
    lanmu("run", "--work", "mine")
    write(own, "edited")
    assert "has changed since lanmu wrote it" in lanmu.error("run", "--work", "mine")
    assert own.read_text() == "edited"


def test_work_and_export_keep_out_of_the_corpus(lanmu):
    root = write_folders("corpus", sample_documents(5))
    before = sorted(root.rglob("*"))
    for options in (
        ["--work", root],
        ["--work", root / "IT"],
        ["--export", root],
        ["--export", root / "out"],
    ):
        assert "the corpus" in lanmu.error("segment", root, *options)
    assert sorted(root.rglob("*")) == before
    lanmu("segment", root, "--export", "tags")
    assert "the corpus" in lanmu.error("segment", "tags/train", "--export", "tags")
    assert len(list(Path("tags").rglob("*.txt"))) == 25
    own = [write(f"out/{part}/IT/1.txt", "my own") for part in ("train", "test")]
    assert "lanmu did not write it" in lanmu.error("segment", root, "--export", "out")
    assert [path.read_text() for path in own] == ["my own"] * 2


def test_truncated_files_in_the_work_folder_are_made_again(lanmu):
    lanmu("run")
    expected = outcome()
    for path in sorted(Path("work/.lanmu").rglob("*.zip")):
        path.write_bytes(path.read_bytes()[:100])
        lanmu("run")
        assert outcome() == expected


def test_a_truncated_cache_is_rebuilt_without_warnings_or_the_temporary_folder(tmp_path):
    prepared.load_kernels(), prepared.jieba_tables()
    cache = shutil.copytree(prepared.folder(), tmp_path / "cache")
    for path in [*cache.glob("*.zip"), *cache.rglob("*.nb?")]:
        path.write_bytes(path.read_bytes()[:50])
    (tmp_path / "tmp").mkdir()
    env = {"LANMU_CACHE": str(cache), "TMPDIR": str(tmp_path / "tmp"), "PYTHONWARNINGS": "default"}
    user = write(tmp_path / "user.txt", "买了书")
    result = process(
        "tag", "--user-dict", user, input="他买了书".encode(), env=env | {"PYTHONIOENCODING": "utf-8"}
    )
    assert result.stdout.decode().strip() == "他/r 买了书/n"
    assert result.stderr.startswith(b"Compiling") and len(result.stderr.splitlines()) == 1
    assert not list((tmp_path / "tmp").iterdir())


def test_a_cache_folder_that_cannot_be_written(tmp_path):
    env = os.environ | {"LANMU_CACHE": str(write(tmp_path / "file", "") / "cache")}
    code = "from lanmu.tagger.prepared import folder; print(oct(folder().stat().st_mode), folder())"
    mode, folder = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split(maxsplit=1)
    assert (mode.endswith("700") or os.name == "nt") and not Path(folder.strip()).exists()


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
    assert result.returncode == 0 and b"Overall" in result.stdout
    for name in ("dict.txt", "predictions.csv", "report.txt", "report.html", "models/nb.lanmu"):
        assert Path("work", name).read_bytes() == Path("fresh", name).read_bytes()


def test_a_closed_pipe_gives_no_traceback(tmp_path):
    path = write(tmp_path / "big.txt", "他买了书和酒\n" * 100_000)
    with subprocess.Popen([*COMMAND, "tag", path], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as run:
        run.stdout.readline()
        run.stdout.close()
        assert b"Error" not in run.stderr.read()
