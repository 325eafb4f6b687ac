import queue
import subprocess
import threading

import pytest

from support import COMMAND, LIST, dictionary, write

pytestmark = pytest.mark.system


def test_watch_follows_an_editor_that_replaces_the_file(tmp_path):
    stop = write(tmp_path / LIST, "记者\n")
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "cwd": tmp_path}
    with subprocess.Popen([*COMMAND, "run", "--watch"], **options) as watcher:
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [lines.put(line) for line in watcher.stdout])
        reader.start()

        def next_run():
            return b"".join(
                iter(lambda: (line := lines.get(timeout=90)).startswith(b"Watching") or line, True)
            )

        try:
            next_run()
            stop.unlink()
            write(tmp_path / "new.tmp", "医院\n").replace(stop)
            assert b"Stop words added" in next_run()
            assert "医院" not in dictionary(tmp_path / "work")
            write(stop, b"\xff\xff\xff")
            assert b"Error: " in next_run()
            write(stop, "医生\n")
            next_run()
            assert "医院" in dictionary(tmp_path / "work")
        finally:
            watcher.kill()
            reader.join()
