import gzip
import os
import shutil
import zipfile
from pathlib import Path

import pytest

from lanmu.corpus import unpacking
from reading import documents_in, read
from support import (
    DOCUMENTS,
    FRAME,
    SPORTS,
    capped,
    csv_rows,
    outcome,
    sample_documents,
    snapshot,
    write,
    write_folders,
)

pytestmark = pytest.mark.system


class GbkName(zipfile.ZipInfo):
    """A name as Chinese Windows stores it, with no flag for UTF-8."""

    def _encodeFilenameFlags(self):
        return self.filename.encode("gbk"), self.flag_bits


def zipped(path, members, info=zipfile.ZipInfo):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(info(name), content, zipfile.ZIP_DEFLATED)
    return Path(path)


@pytest.mark.parametrize("kind", ["zip", "gztar", "bztar", "xztar", "tar"])
def test_an_archive_gives_what_its_folder_gives(lanmu, kind):
    write(write_folders("unpacked/news", sample_documents(12), "gbk") / "__MACOSX" / "._1.txt", b"\0")
    lanmu("run", "unpacked", "--work", "plain", "--min-count", "1")
    archive = shutil.make_archive("downloads/news", kind, "unpacked")
    before = snapshot("downloads")
    lanmu("run", archive, "--min-count", "1")
    assert outcome() == outcome("plain")
    assert csv_rows("work/predictions.csv") == csv_rows("plain/predictions.csv")
    lanmu("run", "downloads", "--work", "folder", "--min-count", "1")
    assert outcome("folder") == outcome("plain")
    assert snapshot("downloads") == before
    answers = [
        [row["confidence"] for row in lanmu.json_lines("predict", path)] for path in (archive, "unpacked")
    ]
    assert answers[0] == answers[1]


def test_an_unchanged_archive_is_not_read_again(lanmu, monkeypatch):
    lanmu("run", zipped("news.zip", {f"{c}/{n}.txt": text for c, n, text in DOCUMENTS}))
    monkeypatch.setattr(unpacking.Spool, "add", None)
    assert "Segment: up to date" in lanmu("run", "--min-count", "2").out


def test_gbk_names_in_a_zip(tmp_path):
    members = {f"{category}/{n}.txt": SPORTS for category in ("学院", "体育") for n in (1, 2)}
    assert {category for category, _ in read(zipped(tmp_path / "a.zip", members, GbkName))} == {
        "学院",
        "体育",
    }


def test_packed_tables(tmp_path):
    expected, content = [(c, text) for c, _, text in DOCUMENTS], FRAME.to_csv(index=False).encode()
    assert read(write(tmp_path / "one" / "news.csv.gz", gzip.compress(content))) == expected
    FRAME.to_excel(tmp_path / "news.xlsx", index=False)
    assert read(zipped(tmp_path / "a.zip", {"新闻.xlsx": (tmp_path / "news.xlsx").read_bytes()})) == expected
    for part in ("train", "test"):
        write(tmp_path / "parts" / f"{part}.csv.gz", gzip.compress(content))
    assert [document.part for document in documents_in(tmp_path / "parts")] == ["train"] * 60 + ["test"] * 60


def test_an_archive_beside_its_unpacked_folders_is_not_read(tmp_path):
    write_folders(tmp_path, DOCUMENTS)
    zipped(tmp_path / "news.zip", {f"{c}/{n}.txt": text for c, n, text in DOCUMENTS})
    assert len(read(tmp_path)) == 60


def test_names_that_lead_out_of_the_archive_write_nothing(lanmu):
    zipped("news.zip", {f"../../{c}/{n}.txt": text for c, n, text in DOCUMENTS})
    assert len(lanmu.json("segment", "news.zip")["categories"]) == 5
    assert {path.name for path in Path().iterdir()} == {"news.zip", "work"}
    assert not Path("../it").exists()


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "a.csv.gz"])
def test_a_download_that_was_cut_short(lanmu, name):
    write_folders("news", DOCUMENTS)
    whole = {
        "a.zip": lambda: Path(shutil.make_archive("a", "zip", "news")).read_bytes(),
        "a.tar.gz": lambda: Path(shutil.make_archive("a", "gztar", "news")).read_bytes(),
        "a.csv.gz": lambda: gzip.compress(FRAME.to_csv().encode()),
    }[name]()
    for damaged in (whole[: len(whole) // 2], whole[:-6], b"<html>404</html>"):
        assert "Download it again" in lanmu.error("segment", write(name, damaged))


@pytest.mark.skipif(os.name == "nt", reason="caps a process with setrlimit")
@pytest.mark.parametrize("name", ["a.zip", "a.csv.gz", "nested.zip"])
def test_an_archive_that_unpacks_a_thousandfold(lanmu, name):
    content = b"a,b\n" * 15_000_000
    if name == "a.csv.gz":
        write(name, gzip.compress(content))
    else:
        zipped(name, {"a.csv": content} if name == "a.zip" else {"a.csv.gz": gzip.compress(content)})
    result = capped("run", name)
    assert result.status == 1
    assert "over 300 times its size" in result.err
