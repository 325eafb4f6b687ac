import hashlib
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from support import process

COMMIT = "1" * 40


@pytest.fixture
def files(encoder):
    """What the mirror has."""
    others = {"own.py": b"", "pytorch_model.bin": b""}
    return {path.name: path.read_bytes() for path in encoder.iterdir()} | others


@pytest.fixture
def failing():
    """The names of the files whose download fails."""
    return set()


@pytest.fixture
def hub(files, failing, tmp_path):
    """A mirror on this machine that has the tiny encoder as some/encoder. It gives the environment for it."""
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
            fails = self.command == "GET" and path.rpartition("/")[2] in failing
            self.send_response(200 if "some/encoder" in path and not fails else 404)
            headers = {
                "Content-Length": len(content),
                "ETag": f'"{hashlib.sha1(content).hexdigest()}"',
                "X-Repo-Commit": COMMIT,
            }
            if path.endswith(".safetensors"):  # A mirror hands on the Hub's pointers to Xet's storage.
                headers |= {
                    "X-Xet-Hash": "2" * 64,
                    "X-Xet-Refresh-Route": f"http://{self.headers['Host']}/xet",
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
                "HF_HUB_DISABLE_XET": "0",
                "NO_PROXY": "127.0.0.1",
            },
            asked,
        )
        server.shutdown()


def test_a_download_is_announced_uses_the_mirror_and_happens_once(lanmu, hub):
    env, asked = hub
    failed = process("train", "--models", "bert", "--encoder", "no/such", env=env)
    assert failed.returncode == 1
    assert b"HF_ENDPOINT" in failed.stderr
    assert b"Traceback" not in failed.stderr

    trained = process("train", "--models", "bert", "--encoder", "some/encoder", env=env)
    assert trained.returncode == 0, trained.stderr.decode()
    assert re.search(rf"some/encoder \(\d+ MB\) from {env['HF_ENDPOINT']}", trained.stderr.decode())
    assert not [path for path in asked if path.endswith((".py", ".bin", "/xet"))]

    asked.clear()
    assert process("train", "--force", env=env).returncode == 0
    elsewhere = process(
        "predict", "--model", "work/models/bert.lanmu", env=env | {"HF_HOME": "empty"}, input=b""
    )
    assert b"give --encoder some/encoder" in elsewhere.stderr
    assert not asked


def test_a_download_of_sharded_weights_resumes(lanmu, hub, encoder, files, failing, tmp_path):
    from transformers import AutoModel

    AutoModel.from_pretrained(encoder).save_pretrained(tmp_path / "shards", max_shard_size="20KB")
    del files["model.safetensors"]
    files |= {path.name: path.read_bytes() for path in (tmp_path / "shards").glob("model*")}
    first, *_, last = sorted(name for name in files if name.endswith(".safetensors"))
    (env, asked), train = hub, ("train", "--models", "bert", "--encoder", "some/encoder")
    failing.add(last)
    assert b"could not be downloaded" in process(*train, env=env).stderr

    failing.clear()
    asked.clear()
    resumed = process(*train, env=env)
    assert resumed.returncode == 0, resumed.stderr.decode()
    assert asked.count(f"/some/encoder/resolve/{COMMIT}/{last}") > asked.count(
        f"/some/encoder/resolve/{COMMIT}/{first}"
    )
