from pathlib import Path

import pytest

from lanmu.corpus import document
from lanmu.segment import store
from support import outcome, sample_documents, write, write_folders

pytestmark = pytest.mark.system


def test_an_interrupted_run_resumes_from_its_shards(lanmu, monkeypatch):
    lanmu("run", "--work", "fresh")
    monkeypatch.setattr(document, "BATCH_DOCUMENTS", 10)
    real, calls = store.tag_shard, iter(range(100))

    def tag_shard(*arguments):
        if next(calls) == 18:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(store, "tag_shard", tag_shard)
    assert lanmu.attempt("run", "--jobs", "1").status == 130
    assert "Tagged 20 new texts" in lanmu("run").out
    assert outcome() == outcome("fresh")


def test_truncated_files_in_the_work_folder_are_made_again(lanmu):
    lanmu("run")
    expected = outcome()
    for path in sorted(Path("work/.lanmu").rglob("*.zip")):
        path.write_bytes(path.read_bytes()[:100])
        lanmu("run")
        assert outcome() == expected


def test_only_new_documents_are_tagged(lanmu):
    root = write_folders("corpus", sample_documents(10))
    assert lanmu.json("segment", root)["newly_tagged"] == 50
    (root / "IT" / "1.txt").rename(root / "汽车" / "99.txt")
    (root / "IT" / "2.txt").unlink()
    (root / "健康").rename(root / "医疗")
    assert lanmu.json("segment")["newly_tagged"] == 0
    write(root / "IT" / "3.txt", "改过的文章")
    write(root / "IT" / "50.txt", "新的文章")
    summary = lanmu.json("segment")
    assert summary["newly_tagged"] == 2
    assert "医疗" in summary["categories"]
