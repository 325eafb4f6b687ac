import os
import random

import pytest

from lanmu.base import digests
from support import sample_documents, write, write_folders

pytestmark = pytest.mark.system


@pytest.mark.parametrize("has_change_time", [True, False])
def test_a_corpus_edit_that_keeps_the_size_and_the_time_is_seen(lanmu, monkeypatch, has_change_time):
    if not has_change_time:  # as on a USB stick
        real = os.stat

        def stat(path, **options):
            found = real(path, **options)
            return os.stat_result(found, {"st_ctime_ns": 0, "st_mtime_ns": found.st_mtime_ns})

        monkeypatch.setattr(os, "stat", stat)
        monkeypatch.setattr(digests, "_windows_change_time", lambda _: 0)
    path = write(write_folders("corpus", sample_documents(4)) / "IT" / "1.txt", "手机")
    lanmu("segment", "corpus")
    before = path.stat()
    with path.open("r+b") as file:
        file.write("芯片".encode())
    os.utime(path, ns=(before.st_mtime_ns, before.st_mtime_ns))
    assert lanmu.json("segment")["newly_tagged"] == 1


@pytest.mark.parametrize("size", [0, 5, (2 << 20) + 5])
def test_a_file_has_the_checksum_of_its_bytes(tmp_path, size):
    content = random.Random(size).randbytes(size)
    assert digests.file_checksum(write(tmp_path / "file", content)) == digests.checksum(content)
