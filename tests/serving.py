"""A real `lanmu serve` process on a free loopback port, and a client for it."""

import json
import os
import signal
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import parse_qs, urlencode, urlsplit

from support import COMMAND


class Answer(NamedTuple):
    status: int
    text: str
    headers: object

    def json(self):
        return json.loads(self.text)


class Client:
    def __init__(self, address, process=None):
        self.address, self.process, self.port = address, process, urlsplit(address).port
        (self.token,) = parse_qs(urlsplit(address).query)["token"]

    def ask(self, path, body=None, *, headers=None, with_token=True, **query):
        """A POST if there is a body, which is sent as JSON unless it is bytes."""
        data = body if body is None or isinstance(body, bytes) else json.dumps(body).encode()
        sent = ({"Authorization": f"Bearer {self.token}"} if with_token else {}) | (headers or {})
        connection = HTTPConnection("127.0.0.1", self.port, timeout=90)
        try:
            connection.request("GET" if data is None else "POST", f"{path}?{urlencode(query)}", data, sent)
            response = connection.getresponse()
            return Answer(response.status, response.read().decode(), response.headers)
        finally:
            connection.close()

    def __call__(self, path, body=None, **options):
        answer = self.ask(path, body, **options)
        assert answer.status == 200, answer.text
        return answer

    def wait(self, condition=lambda state: True):
        """The first state, with no run under way, that meets the condition."""
        state, deadline = self("/api/state").json(), time.monotonic() + 90
        while state["busy"] or not condition(state):
            assert time.monotonic() < deadline, state
            state = self("/api/state", after=state["version"]).json()
        return state

    def edit(self, add=(), remove=()):
        return self("/api/stop-words", {"add": add, "remove": remove}).json()

    def stop(self, how=signal.SIGINT):
        """Returns what the server wrote on its standard error."""
        self.process.send_signal(how)
        return self.process.communicate(timeout=90)[1].decode()


@contextmanager
def serving(*arguments, cwd=None, env=None):
    command = [*COMMAND, "serve", "--port", "0", "--no-browser", *map(str, arguments)]
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "cwd": cwd,
        "env": os.environ | (env or {}),
    }
    with subprocess.Popen(command, **options) as process:
        try:
            address = process.stdout.readline().decode().strip()
            assert address.startswith("http://127.0.0.1:"), process.stderr.read().decode()
            yield Client(address, process)
        finally:
            process.kill()
