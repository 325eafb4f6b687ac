from pathlib import Path

import pytest

from support import write

pytestmark = pytest.mark.system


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
