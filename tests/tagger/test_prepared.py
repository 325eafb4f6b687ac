import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from lanmu.tagger import prepared
from support import process, write

pytestmark = pytest.mark.system


@pytest.mark.slow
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
    assert result.stderr.startswith(b"Compiling")
    assert len(result.stderr.splitlines()) == 1
    assert not list((tmp_path / "tmp").iterdir())


def test_a_cache_folder_that_cannot_be_written(tmp_path):
    env = os.environ | {"LANMU_CACHE": str(write(tmp_path / "file", "") / "cache")}
    code = "from lanmu.tagger.prepared import folder; print(oct(folder().stat().st_mode), folder())"
    mode, folder = subprocess.check_output([sys.executable, "-c", code], env=env, text=True).split(maxsplit=1)
    assert mode.endswith("700") or os.name == "nt"
    assert not Path(folder.strip()).exists()
