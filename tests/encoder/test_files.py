import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import (
    process,
)

COMMIT = "1" * 40


@pytest.fixture
def hub(encoder, tmp_path):
    """A mirror on this machine that has the tiny encoder as some/encoder. It gives the environment for it."""
    files = {path.name: path.read_bytes() for path in encoder.iterdir()} | {
        "own.py": b"",
        "pytorch_model.bin": b"",
    }
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(path := self.path.partition("?")[0])
            listing = [
                {
                    "type": "file",
                    "path": name,
                    "rfilename": name,
                    "size": len(own),
                    "oid": hashlib.sha1(own).hexdigest(),
                }
                for name, own in files.items()
            ]
            about = (
                listing if "/tree/" in path else {"id": "some/encoder", "sha": COMMIT, "siblings": listing}
            )
            content = (
                json.dumps(about).encode()
                if path.startswith("/api/")
                else files.get(path.rpartition("/")[2], b"")
            )
            self.send_response(200 if "some/encoder" in path else 404)
            headers = {
                "Content-Length": len(content),
                "ETag": f'"{hashlib.sha1(content).hexdigest()}"',
                "X-Repo-Commit": COMMIT,
            }
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(content * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield (
            {
                "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
                "HF_HOME": str(tmp_path / "hub"),
                "NO_PROXY": "127.0.0.1",
            },
            asked,
        )
        server.shutdown()


def test_a_download_is_announced_uses_the_mirror_and_happens_once(lanmu, hub):
    env, asked = hub
    failed = process("train", "--models", "bert", "--encoder", "no/such", env=env)
    assert failed.returncode == 1 and b"HF_ENDPOINT" in failed.stderr and b"Traceback" not in failed.stderr

    trained = process("train", "--models", "bert", "--encoder", "some/encoder", env=env)
    assert trained.returncode == 0, trained.stderr.decode()
    assert re.search(rf"some/encoder \(\d+ MB\) from {env['HF_ENDPOINT']}", trained.stderr.decode())
    assert not [path for path in asked if path.endswith((".py", ".bin"))]

    asked.clear()
    assert process("train", "--force", env=env).returncode == 0
    elsewhere = process(
        "predict", "--model", "work/models/bert.lanmu", env=env | {"HF_HOME": "empty"}, input=b""
    )
    assert b"give --encoder some/encoder" in elsewhere.stderr and not asked
