import errno
from pathlib import Path

import pytest

from support import FRAME, outcome, sample_documents, write, write_folders

pytestmark = pytest.mark.system


def test_export_reads_back_as_the_same_report(lanmu):
    odd = {"it": "a/b:c", "auto": "..", "money": "100%41"}
    write("news.csv", FRAME.replace(odd).to_csv(index=False))
    lanmu("segment", "news.csv", "--export", "out")
    assert "/n " in next(Path("out/train/sports").iterdir()).read_text("utf-8")
    lanmu("run", "--models", "nb,svm")
    lanmu("run", "out", "--work", "back", "--models", "nb,svm")
    assert outcome("back") == outcome()
    lanmu("segment", "--export", "out", "--categories", "sports,health")
    assert len(list(Path("out").rglob("*.txt"))) == 24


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


def test_a_file_that_was_edited_after_a_failed_export_is_kept(lanmu, monkeypatch):
    real, writes = Path.replace, iter(range(10**6))

    def replace(path, target):
        if str(target).endswith(".txt") and next(writes) == 20:
            raise OSError(errno.ENOSPC, "no space left on device")
        return real(path, target)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", replace)
        assert "no space" in lanmu.error("segment", "--export", "out")
    edited = write(next(Path("out").rglob("*.txt")), "my own")
    assert "has changed since lanmu wrote it" in lanmu.error("segment", "--export", "out")
    assert edited.read_text() == "my own"
    edited.unlink()
    lanmu("segment", "--export", "out")
    assert len(list(Path("out").rglob("*.txt"))) == 200


def test_a_category_that_changes_case_between_exports(lanmu):
    for name in ("IT", "it"):
        write("news.csv", FRAME.replace({"it": name}).to_csv(index=False))
        lanmu("segment", "news.csv", "--export", "out")
        assert {folder.name for folder in Path("out/train").iterdir()} == {
            name,
            "sports",
            "health",
            "auto",
            "money",
        }


def test_names_that_windows_keeps_for_devices(lanmu):
    devices = {"it": "nul .x", "auto": "COM¹", "money": "conin$", "sports": "LPT1.a"}
    lanmu("segment", write("news.csv", FRAME.replace(devices).to_csv(index=False)), "--export", "out")
    assert sum(folder.name.startswith("%") for folder in Path("out/train").iterdir()) == 4
    assert set(devices.values()) <= set(lanmu.json("segment", "out", "--work", "back")["categories"])


def test_an_export_into_the_corpus_under_another_letter_case(lanmu, monkeypatch):
    write_folders("News", sample_documents(3))
    if not Path("news").exists():  # Imitate macOS, where both names work and neither resolves to the other.
        Path("news").symlink_to("News")
        monkeypatch.setattr(Path, "resolve", lambda path, strict=False: path.absolute())
    assert "write into the corpus" in lanmu.error("segment", "News", "--export", "news/out")
    assert not Path("News/out").exists()
