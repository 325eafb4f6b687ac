"""Every request here goes to a server that the test has started on a loopback address."""

import threading

import pytest

from lanmu import Workspace
from lanmu.web import server as server_module
from lanmu.web.guard import is_loopback
from lanmu.web.live_page import LivePage
from lanmu.web.predicting import prediction_routes
from serving import Client
from support import HEALTH, LIST, snapshot

PRIVATE = [(route.path, {} if "POST" in route.methods else None) for route in LivePage(None, None).routes()]
TEXT = {"texts": [HEALTH]}


@pytest.mark.parametrize(("path", "body"), PRIVATE)
def test_page_and_corpus_need_the_token(server, path, body):
    for wrong in ({}, {"token": ""}, {"token": server.token[:-1]}, {"token": "令牌"}):
        assert server.ask(path, body, with_token=False, **wrong).status == 401


def test_printed_address_opens_the_page_and_is_not_passed_on(server):
    answer = server("/", with_token=False, token=server.token)
    assert answer.headers["Referrer-Policy"] == "no-referrer"
    assert server.token not in answer.text
    assert "frame-ancestors 'none'" in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "news.example"},
        {"Host": "localhost.news.example"},
        {"Host": "news.example@localhost"},
        {"Host": "["},
        {"Origin": "https://news.example"},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
    ],
    ids=str,
)
def test_other_sites_can_neither_read_nor_change(project, server, headers):
    before = (project / LIST).read_bytes()
    for path, body in [
        ("/", None),
        ("/health", None),
        ("/predict", TEXT),
        ("/api/stop-words", {"add": ["医生"]}),
    ]:
        answer = server.ask(path, body, headers=headers)
        assert answer.status == 403
        assert "Access-Control-Allow-Origin" not in answer.headers
    assert (project / LIST).read_bytes() == before


def test_localhost_is_this_server(server):
    own = f"localhost:{server.port}"
    assert server.ask("/predict", TEXT, headers={"Host": own, "Origin": f"http://{own}"}).status == 200


@pytest.mark.parametrize("name", ["corpus", "stopwords", "corrections", "encoder", "work", "user_dict"])
def test_no_request_names_a_path(project, server, name):
    before = snapshot(project)
    assert server.ask("/api/options", {name: str(project)}).status == 400
    assert server.ask("/work/dict.txt").status == 404
    assert snapshot(project) == before


def test_only_loopback_addresses_count_as_local():
    assert all(map(is_loopback, ["127.0.0.1", "::1", "localhost"]))
    assert not any(map(is_loopback, ["0.0.0.0", "::", "192.0.2.1", "", "localhost.example"]))


def test_another_host_needs_the_token_for_all_but_health(project, monkeypatch):
    monkeypatch.setattr(server_module, "is_loopback", lambda _: False)
    workspace = Workspace(project / "work")
    chosen = workspace.model_for_new_text()
    server, ready = server_module.Server("127.0.0.1", 0), threading.Event()
    thread = threading.Thread(
        target=server.run, args=[prediction_routes(lambda: chosen, workspace), ready.set, lambda: None]
    )
    thread.start()
    try:
        ready.wait(60)
        client = Client(server.address)
        assert client.ask("/predict", TEXT, with_token=False).status == 401
        assert client.ask("/openapi.json", with_token=False).status == 401
        assert client.ask("/health", with_token=False).status == 200
        assert client.ask("/predict", TEXT, headers={"Host": "classifier.example"}).status == 200
    finally:
        server._uvicorn.should_exit = True
        thread.join()


def test_token_is_random_unless_it_is_set(lanmu, monkeypatch):
    def token():
        server = server_module.Server("127.0.0.1", 0)
        server.close()
        return Client(server.address).token

    assert token() != token()
    monkeypatch.setenv("LANMU_TOKEN", "a long secret & more")
    assert token() == "a long secret & more"
    monkeypatch.setenv("LANMU_TOKEN", "short")
    assert "at least 16" in lanmu.error("serve")
