from pathlib import Path

import pytest

from lanmu.base.files import PARTIAL
from lanmu.workspace import pipeline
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


def test_a_file_that_appears_while_a_model_is_written_is_kept(lanmu, monkeypatch):
    real = pipeline.write_model

    def write_model(model, file):
        write("work/models/nb.lanmu", "my own")
        real(model, file)

    monkeypatch.setattr(pipeline, "write_model", write_model)
    assert "lanmu did not write it" in lanmu.error("train")
    assert [path.read_text() for path in Path("work/models").iterdir()] == ["my own"]


def test_what_a_run_left_of_its_first_model_is_removed(lanmu):
    lanmu("dictionary")
    left = write(f"work/models/.1234{PARTIAL}", "half")
    lanmu("train")
    assert not left.exists()
