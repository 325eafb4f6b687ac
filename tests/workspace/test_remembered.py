import json
import shutil
from pathlib import Path

import pytest

from support import LIST, ROOT, SAMPLE, dictionary, sample_documents, snapshot, write, write_folders

pytestmark = pytest.mark.system


def test_version_1_settings_still_open(lanmu):
    write("work/.lanmu/settings.json", (ROOT / "tests" / "data" / "settings-format-1.json").read_bytes())
    command = lanmu.json("run")["command"].replace('"', "")  # Windows needs quotes around a comma.
    assert command == "lanmu run --test-ids 1-5 --pos n,vn --min-count 2 --models cnb"


def test_options_are_remembered_replaced_and_unset(lanmu):
    lanmu("run", "--min-count", "5", "--pos", "n*,vn")
    assert "--min-count 5" in lanmu("evaluate").err
    assert min(dictionary().values()) == 5
    assert "n*,vn" in lanmu("dictionary", "--min-count", "none").err
    assert min(dictionary().values()) == 3
    assert "matches no tag" in lanmu.error("run", "--pos", "zz")
    assert "n*,vn" in lanmu("run", SAMPLE).err
    moved = lanmu("run", write_folders("other", sample_documents(20))).err
    assert "back to their defaults" in moved
    assert "vn" not in moved
    assert "no such file" in lanmu.error("run", "nowhere")
    assert lanmu.json("run")["test_documents"] == 20


def as_release_0_1_0_wrote_it(project):
    """Put the absolute paths of format 1 into a project's work folder."""
    stored = json.loads((ROOT / "tests" / "data" / "settings-format-1.json").read_bytes())
    now = json.loads((project / "work/.lanmu/settings.json").read_bytes())
    stored |= {
        "corpus": str(project.resolve() / "news"),
        "min_count": 2,
        "models": now["models"],
        "pos": ["n*"],
    }
    stored |= {"test_ids": None, "stopwords": [str(project.resolve() / "own.txt")] * bool(now["stopwords"])}
    write(project / "work/.lanmu/settings.json", json.dumps(stored))
    if not now["stopwords"]:
        write(project / "work/.lanmu/stop-list.json", json.dumps(str(project.resolve() / LIST)))


@pytest.mark.parametrize("is_old", [False, True], ids=["format 2", "format 1"])
@pytest.mark.parametrize("carry", [shutil.copytree, shutil.move], ids=["copied", "moved"])
@pytest.mark.parametrize("stop_list", [LIST, Path("own.txt")], ids=["default list", "named list"])
def test_a_project_that_is_copied_or_moved_uses_its_own_files(lanmu, monkeypatch, is_old, carry, stop_list):
    top, original, copy = Path.cwd(), Path("original"), Path("elsewhere/copy")
    write_folders(original / "news", sample_documents(20))
    write(original / stop_list, "记者\n")
    monkeypatch.chdir(original)
    lanmu("run", "news", "--min-count", "2", *(["--stopwords", stop_list] if stop_list != LIST else []))
    monkeypatch.chdir(top)
    if is_old:
        as_release_0_1_0_wrote_it(original)
    copy.parent.mkdir()
    carry(original, copy)
    before = snapshot(original)

    write(LIST, "市场\n")  # The folder that the commands start in has a list too.
    write(copy / stop_list, "医院\n")
    write(copy / "news/IT/99.txt", "手机的芯片")
    report = lanmu.json("run", "--work", copy / "work")
    assert report["train_documents"] + report["test_documents"] == 101
    assert "--min-count 2" in report["command"]
    assert "医院" not in dictionary(copy / "work")
    assert "市场" in dictionary(copy / "work")
    lanmu("suggest", "--apply", "--work", copy / "work")
    assert "lanmu suggest" in (copy / stop_list).read_text("utf-8")
    assert snapshot(original) == before
    monkeypatch.chdir(copy)
    assert "--min-count 2" in lanmu("run", "news").err


def test_a_copy_without_its_list_does_not_take_the_originals(lanmu, monkeypatch):
    top = Path.cwd()
    monkeypatch.chdir(write("original/notes.txt", "").parent)
    lanmu("run")
    monkeypatch.chdir(shutil.copytree(top / "original", top / "copy"))
    LIST.unlink()
    assert "`lanmu run` makes a new one" in lanmu.error("suggest", "--apply")
    lanmu("run")
    lanmu("suggest", "--apply")
    assert "lanmu suggest" in LIST.read_text("utf-8")
    assert "lanmu suggest\n" not in (top / "original" / LIST).read_text("utf-8")


def test_a_work_folder_that_moves_alone_finds_its_corpus(lanmu):
    first = lanmu.json(
        "run", write_folders("news", sample_documents(20)), "--stopwords", write("own.txt", "医院")
    )
    Path("far/away").mkdir(parents=True)
    Path("work").rename("far/away/work")
    assert lanmu.json("run", "--work", "far/away/work")["models"] == first["models"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [("[", "damaged"), ('{"format": 2, "seed": "x"}', "damaged"), ('{"format": 99}', "newer lanmu")],
)
def test_settings_that_cannot_be_read(lanmu, content, cause):
    path = write("work/.lanmu/settings.json", content)
    assert cause in lanmu.error("run")
    assert path.read_text() == content


def test_a_format_1_folder_that_never_moved_keeps_its_neighbours_files(lanmu, monkeypatch):
    top = Path.cwd()
    for name, each in {"a": 20, "b": 10}.items():
        monkeypatch.chdir(write_folders(top / name / "news", sample_documents(each)).parent)
        lanmu("run", "news", "--min-count", "1")
    as_release_0_1_0_wrote_it(top / "b")
    stored = json.loads(Path("work/.lanmu/settings.json").read_bytes())
    write("work/.lanmu/settings.json", json.dumps(stored | {"test": str(top / "a" / "news")}))
    assert lanmu.json("run")["test_documents"] == 100


def test_a_work_folder_that_moves_within_its_project_stays_in_it(lanmu, monkeypatch):
    top = Path.cwd()
    monkeypatch.chdir(write_folders("original/news", sample_documents(20)).parent)
    lanmu("run", "news", "--stopwords", write("my.txt", "医院"))
    Path("runs").mkdir()
    Path("work").rename("runs/b")
    lanmu("run", "--work", "runs/b")
    monkeypatch.chdir(shutil.copytree(top / "original", top / "copy"))
    lanmu("suggest", "--apply", "--work", "runs/b")
    assert (top / "original/my.txt").read_text("utf-8") == "医院" != Path("my.txt").read_text("utf-8")


def test_a_project_that_is_started_from_above_uses_its_own_list(lanmu):
    write("project" / LIST, "医院")
    lanmu("run", "--work", "project/work")
    assert "医院" not in dictionary("project/work")
    assert not LIST.exists()


def test_a_failed_command_leaves_the_split_alone(trained):
    assert "matches no tag" in trained.error("run", "--test-size", "0.5", "--pos", "zz")
    assert trained.json("run")["test_documents"] == 40
