import shutil
import subprocess
import sys

import pytest

from support import ROOT, dictionary, write

pytestmark = pytest.mark.system


def test_the_four_scripts_use_the_checkout_from_anywhere(tmp_path):
    checkout, elsewhere = tmp_path / "checkout", tmp_path / "elsewhere"
    shutil.copytree(ROOT / "scripts", checkout / "scripts")
    write(checkout / "stopwords" / "stopword.txt", "医院\n")
    elsewhere.mkdir()
    scripts = sorted(checkout.glob("scripts/[1-4]_*.py"))
    runs = [
        subprocess.run([sys.executable, script], cwd=elsewhere, capture_output=True) for script in scripts
    ]
    assert [run.returncode for run in runs] == [0, 0, 0, 0]
    for run, following in zip(runs, scripts[1:], strict=False):
        assert following.name.encode() in run.stderr
    assert b"/n " in runs[0].stdout
    assert b"Overall" in runs[3].stdout
    assert "医院" not in dictionary(checkout / "work")
    assert "医生" in dictionary(checkout / "work")
    assert not list(elsewhere.iterdir())
