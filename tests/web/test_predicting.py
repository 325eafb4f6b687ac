import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from serving import serving
from support import HEALTH, SPORTS, sample_documents, snapshot, write

TEXTS = [HEALTH, SPORTS, "hello", "醫生建議患者到醫院檢查", "银行的球队"] + [
    " ".join(text.split()) for _, _, text in sample_documents(2)
]


@pytest.mark.parametrize(
    "options", [{}, {"top": 3}, {"top": 99}, {"min_confidence": 0.9}, {"precision": 0.8}]
)
def test_answers_are_those_of_the_command(lanmu, project, server, options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    source = write("new.txt", "\n".join(TEXTS))
    expected = lanmu.json_lines("predict", "--lines", source, "--work", project / "work", *flags)
    answers = server("/predict", {"texts": TEXTS} | options, with_token=False).json()
    assert [one | {"id": ""} for one in answers] == [one | {"id": ""} for one in expected]
    assert [one["id"] for one in answers] == [str(number + 1) for number in range(len(TEXTS))]


def test_requests_at_once_get_their_own_answers(server):
    bodies = [
        {"texts": TEXTS[start : start + start % 4], "top": 1 + start % 3} for start in range(len(TEXTS))
    ]
    bodies.append({"texts": TEXTS * 100})
    alone = [server("/predict", body).text for body in bodies]
    with ThreadPoolExecutor(16) as pool:
        assert list(pool.map(lambda body: server("/predict", body).text, bodies * 5)) == alone * 5


def test_description_is_valid_openapi_and_fits_the_answers(server):
    import jsonschema  # Wine 8 cannot load it, and must still read this file.
    import openapi_spec_validator

    api, body = (
        server("/openapi.json", with_token=False).json(),
        {"texts": TEXTS, "top": 2, "min_confidence": 0.9},
    )
    openapi_spec_validator.validate(api)
    jsonschema.validate(body, api["components"]["schemas"]["Request"])
    for one in server("/predict", body).json():
        jsonschema.validate(one, api["components"]["schemas"]["Prediction"])


@settings(max_examples=30)
@given(st.lists(st.text(st.characters() | st.sampled_from(HEALTH + "\ud800\0\n")), max_size=4))
def test_any_texts_get_one_answer_each(server, texts):
    assert len(server("/predict", {"texts": texts}).json()) == len(texts)


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"", 400, "not valid JSON"),
        (b'{"texts": ["a",]}', 400, "not valid JSON"),
        (b"[" * 100_000, 400, "not valid JSON"),
        (json.dumps({"texts": [HEALTH]}, ensure_ascii=False).encode("gbk"), 400, "UTF-8"),
        ([HEALTH], 400, "JSON object"),
        ({}, 400, "`texts` must be a list of strings"),
        ({"texts": HEALTH}, 400, "`texts` must be a list of strings"),
        ({"texts": [1]}, 400, "`texts` must be a list of strings"),
        ({"texts": [], "model": "other.lanmu"}, 400, "unknown key model"),
        ({"texts": [], "top": "2"}, 400, "`top` must be a number"),
        ({"texts": [], "top": True}, 400, "`top` must be a number"),
        ({"texts": [], "top": 0}, 400, "top"),
        ({"texts": [], "top": 1.5}, 400, "top"),
        ({"texts": [], "min_confidence": float("nan")}, 400, "confidence"),
        ({"texts": [], "precision": 1}, 400, "precision"),
        ({"texts": [""] * 10_001}, 413, "10,000"),
    ],
    ids=range(16),
)
def test_bad_request_names_its_cause(server, body, status, cause):
    answer = server.ask("/predict", body)
    assert answer.status == status
    assert cause in answer.json()["error"]


def test_large_body_is_refused_before_it_is_sent(server):
    answer = server.ask("/predict", b"", headers={"Content-Length": "16000001"})
    assert answer.status == 413
    assert "16,000,000 bytes" in answer.text


def test_large_body_of_unstated_length_is_refused(server):
    connection = HTTPConnection("127.0.0.1", server.port)
    connection.request("POST", "/predict", iter([b" " * 1_000_000] * 16 + [b"{}"]))
    assert connection.getresponse().status == 413
    connection.close()


def test_wrong_method_says_what_to_send(server):
    answer = server.ask("/predict")
    assert answer.status == 405
    assert "POST /predict" in answer.json()["error"]


@pytest.mark.system
def test_model_file_is_served_alone(lanmu, project):
    shutil.copy(project / "work/models/nb-idf.lanmu", "我的模型.lanmu")
    before = snapshot()
    with serving("--model", "我的模型.lanmu") as client:
        assert client("/health", with_token=False).json()["model"] == "nb-idf"
        assert client("/predict", {"texts": [HEALTH]}).json()[0]["category"] == "健康"
        assert client.ask("/").status == client.ask("/api/word", word="医生").status == 404
    assert snapshot() == before


def test_each_request_sees_one_whole_model(lanmu, live):
    def answers():
        return live("/predict", {"texts": TEXTS * 5}).text

    words, known = ["医生", "球队"], {answers()}
    live.edit(add=words)
    live.wait()
    known.add(answers())
    seen = []
    with ThreadPoolExecutor(4) as pool:
        for number in range(6):
            live.edit(**{"add" if number % 2 else "remove": words})
            seen += [pool.submit(answers) for _ in range(12)]
            live.wait()
    assert len(known) == 2
    assert {one.result() for one in seen} <= known
