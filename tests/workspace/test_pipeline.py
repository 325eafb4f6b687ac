import os
import re
import shutil
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lanmu.base import source
from lanmu.workspace import pipeline
from support import (
    LIST,
    ROOT,
    SAMPLE,
    csv_rows,
    dictionary,
    outcome,
    process,
    sample_documents,
    write,
    write_folders,
)


def test_a_stage_out_of_order_runs_the_earlier_ones(lanmu):
    result = lanmu("evaluate")
    assert all(
        f"The {stage} stage was out of date" in result.err for stage in ("segment", "dictionary", "train")
    )
    assert "out of date" not in lanmu("evaluate").err


def test_an_edit_that_keeps_size_and_time_is_seen(lanmu):
    write(LIST, "记者\n")
    lanmu("run")
    before = LIST.stat()
    write(LIST, "市场\n")
    os.utime(LIST, ns=(before.st_atime_ns, before.st_mtime_ns))
    result = lanmu("run")
    assert "记者" in dictionary()
    assert "市场" not in dictionary()
    assert "Stop words added: 市场" in result.out
    assert "Stop words removed: 记者" in result.out
    assert "Tagg" not in result.both


DOCUMENTS = sample_documents(14)


EDITS = st.one_of(
    st.tuples(st.just("stop"), st.sets(st.sampled_from(["记者", "医生", "市场", "用户", "球队", "表示"]))),
    st.tuples(
        st.just("option"), st.sampled_from(["--min-count=1", "--min-count=2", "--pos=all", "--pos=n*,v"])
    ),
    st.tuples(st.just("option"), st.sampled_from(["--seed=3", "--alpha=0.1", "--models=cnb,nb-df"])),
    st.tuples(st.sampled_from(["add", "change", "move", "delete"]), st.integers(0, 69)),
    st.tuples(st.just("command"), st.sampled_from(["run", "segment", "dictionary", "train"])),
)


@settings(max_examples=25)
@given(st.lists(EDITS, min_size=2, max_size=7))
def test_any_edits_end_where_a_fresh_run_does(lanmu, edits):
    home = Path(tempfile.mkdtemp(dir="."))
    root, stop = write_folders(home / "corpus", DOCUMENTS[::2]), write(home / "stop.txt", "")
    options = ["--stopwords", stop]
    lanmu("run", root, "--work", home / "old", *options)
    for step, (kind, value) in enumerate(edits):
        files = sorted(root.glob("*/*.txt"))
        if kind == "stop":
            write(stop, "\n".join(value))
        elif kind == "option":
            options.append(value)
            lanmu("dictionary", "--work", home / "old", value)
        elif kind == "command":
            lanmu(value, "--work", home / "old")
        elif kind == "add":
            write(root / DOCUMENTS[value][0] / f"{100 + step}.txt", DOCUMENTS[value][2])
        elif kind == "change":
            write(files[value % len(files)], DOCUMENTS[value][2] + "市场")
        elif kind == "move":
            files[value % len(files)].rename(root / "IT" / f"{200 + step}.txt")
        else:
            files[value % len(files)].unlink()
    lanmu("run", "--work", home / "old")
    lanmu("run", root, "--work", home / "new", *options)
    assert outcome(home / "old") == outcome(home / "new")
    assert csv_rows(home / "old" / "predictions.csv") == csv_rows(home / "new" / "predictions.csv")
    shutil.rmtree(home)


def test_force_redoes_a_stage_that_is_up_to_date(trained):
    assert trained.json("segment")["newly_tagged"] == 0
    assert trained.json("segment", "--force")["newly_tagged"] == 200
    assert "up to date" in trained("train").out
    assert "trained on" in trained("train", "--force").out
    shown = trained("run", "--force").out
    assert "Tagged 200" in shown
    assert "trained on" in shown


def test_an_edit_to_a_stages_code_redoes_that_stage_and_those_after_it(lanmu, monkeypatch):
    """The edits go into a copy of the package.

    Each is dated before this process started, as if it were new.
    """
    package = shutil.copytree(
        source.PACKAGE, Path("package").resolve(), ignore=shutil.ignore_patterns("__pycache__")
    )
    monkeypatch.setattr(source, "PACKAGE", package)
    lanmu("run", "--min-count", "2")
    expected = {
        "report/page.py": [],
        "models/svm.py": [],
        "train/naive_bayes.py": ["train"],
        "dictionary/stage.py": ["dictionary", "train"],
        "dictionary/filters.py": ["dictionary", "train"],
        "corpus/forms/fasttext.py": ["segment"],
        "corpus/split.py": ["segment", "dictionary", "train"],
        "tagger/kernels/hmm.py": ["segment", "dictionary", "train"],
    }
    for name, stages in expected.items():
        write(package / name, (package / name).read_bytes() + b"# An edit.\n")
        os.utime(package / name, (1e9, 1e9))
        result = lanmu("evaluate")
        assert re.findall(r"The (\w+) stage was out of date", result.err) == stages
        assert ("Tagged 200 new texts" in result.err) == name.startswith("tagger/")
        assert "--min-count 2" in result.err
        assert ("code changed" in result.out) == (name != "report/page.py")


@pytest.mark.parametrize(
    "line",
    [
        "from lanmu.train.helper import x",
        "from lanmu.train import (\n    absent,\n    helper,\n)",
        "import lanmu.train.helper",
        "from .helper import x",
        "from . import helper",
        "def f():\n    from ..train.helper import x",
    ],
)
def test_a_modules_code_includes_what_it_imports(tmp_path, monkeypatch, line):
    monkeypatch.setattr(source, "PACKAGE", tmp_path)
    os.utime(write(tmp_path / "train" / "formula.py", line), (1e9, 1e9))
    digests = []
    for time_, name in enumerate(["helper", "other", "helper"], 1):
        os.utime(write(tmp_path / "train" / f"{name}.py", f"x = {time_}"), (time_, time_))
        digests.append(source.code_digest("train.formula"))
    assert digests[0] == digests[1] != digests[2]


def test_each_module_that_a_key_names_is_there():
    empty = source.code_digest()
    assert [name for name in pipeline.ACCURACY_CODE if source.code_digest(name) == empty] == []


@pytest.mark.slow
def test_an_edit_to_the_noun_filter_in_its_stage_changes_the_dictionary(lanmu):
    shutil.copytree(ROOT / "pipeline", "pipeline", ignore=shutil.ignore_patterns("__pycache__"))
    stage = Path("pipeline/lanmu/dictionary/stage.py")
    process("segment", SAMPLE, env={"PYTHONPATH": "pipeline"}, check=True)
    process("dictionary", env={"PYTHONPATH": "pipeline"}, check=True)
    assert "表示" not in dictionary()
    write(stage, stage.read_text("utf-8").replace("keeps_tag, pos=settings.pos", 'keeps_tag, pos=["v"]'))
    process("dictionary", env={"PYTHONPATH": "pipeline"}, check=True)
    assert "表示" in dictionary()


def test_results_from_code_that_was_edited_after_it_was_loaded_are_not_trusted(tmp_path, monkeypatch):
    monkeypatch.setattr(source, "PACKAGE", tmp_path)
    file = write(tmp_path / "train" / "formula.py", "x = 2")
    time.sleep(0.02)
    in_notebook = source.code_digest("train")
    os.utime(file, (1e9, 1e9))
    assert source.code_digest("train") != in_notebook
