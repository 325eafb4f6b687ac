import errno
import os
from pathlib import Path

import pytest

from support import (
    HEALTH,
    write,
    write_folders,
)

pytestmark = pytest.mark.system


@pytest.mark.parametrize("command", ["predict", "tag"])
def test_a_file_that_appears_during_the_run_is_kept(trained, monkeypatch, command):
    real = Path.open

    def open_and_interfere(path, *arguments, **options):
        if path.name == "in.txt" and list(Path().glob(".*.lanmu-partial")):
            with real(Path("out.csv"), "w") as file:
                file.write("my own")
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_and_interfere)
    arguments = [
        command,
        *["--lines", "--csv"] * (command == "predict"),
        write("in.txt", HEALTH),
        "--output",
        "out.csv",
    ]
    assert "out-2.csv" in trained.error(*arguments)
    assert Path("out.csv").read_text() == "my own" and Path("out-2.csv").stat().st_size


def test_an_unreadable_input_is_named_and_not_the_output(trained, monkeypatch):
    write_folders("new", [("a", number, HEALTH) for number in range(30)])
    real = os.open

    def failing(path, *arguments, **options):
        if str(path).endswith("7.txt"):
            raise OSError(errno.EIO, "Input/output error", path)
        return real(path, *arguments, **options)

    monkeypatch.setattr(os, "open", failing)
    message = trained.error("predict", "new", "--output", "out.csv")
    assert (
        "7.txt: the system reports an error (Input/output error)" in message and not Path("out.csv").exists()
    )
