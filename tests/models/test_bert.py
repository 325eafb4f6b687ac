import hashlib
import json
import shutil
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from filling import WRONG, mislabelled_rows, write_corpus
from invented import articles
from lanmu import Classifier, Workspace
from lanmu.base.messages import Progress
from lanmu.base.settings import parse_options
from lanmu.models.bert_scorer import fit_head, fit_mix
from lanmu.tagger.documents import tag_documents
from lanmu.train.calibration import softmax
from support import FRAME, HEALTH, SAMPLE, SPORTS, csv_rows, write
from tiny_encoder import build_encoder


@pytest.fixture
def encoded(encoder, monkeypatch):
    """The list of every text that goes through the network."""
    from lanmu.models.encoder_network import Network

    texts, real = [], Network.encode
    monkeypatch.setattr(Network, "encode", lambda self, own, jobs: texts.extend(own) or real(self, own, jobs))
    return texts


def test_it_works_wherever_a_model_does_and_encodes_each_text_once(lanmu, encoder, encoded):
    report = lanmu.json("run", write_corpus(mislabelled_rows()), "--models", "bert,svm", "--encoder", encoder)
    # The random encoder knows next to nothing, so the mix must have learned to trust svm.
    assert report["models"]["bert"]["accuracy"] >= report["models"]["svm"]["accuracy"] > 0.8
    assert report["suggested_model"] is None
    assert 'id="map-bert"' in Path("work/report.html").read_text("utf-8")
    Workspace().add_stop_words(["市场"])
    before = len(encoded)
    assert "bert, svm trained" in lanmu("run").out
    assert len(encoded) == before

    audit = lanmu.json("audit", "--model", "bert", "--top", "4")
    assert {one["id"] for one in audit["labels"]} == {f"{c}{n}" for c, n in WRONG}
    assert audit["labels"][0]["words"]
    assert lanmu.json("compare", "--models", "bert", "--folds", "2")["best"]["accuracy"] > 0.8
    write_corpus([(f"{c}{n}", c, text) for c, n, text in articles(3, start=200, on_subject=0.3)], "new.csv")
    assert lanmu.json("test", "new.csv")["models"]["bert"]["accuracy"] == 1
    lanmu("train", "--final", "--models", "bert")
    answers = lanmu.json_lines("predict", "new.csv", "--precision", "0.8")
    assert [one["category"] for one in answers] == list("aaabbbccc")
    assert len(encoded) == len(set(encoded))


def test_the_vectors_are_those_of_transformers_whatever_the_layout(encoder, monkeypatch):
    import torch
    import transformers

    texts = [HEALTH, SPORTS + " NBA final", HEALTH * 30]
    own = Classifier("bert", encoder=encoder).fit(texts, ["a", "b", "a"]).model_
    spaced = tag_documents([f" {text[:3]}\r\n{text[3:]}" for text in texts], own.preparation)
    vectors = own.features.extract(spaced, np.arange(3)).vectors
    tokens = transformers.AutoTokenizer.from_pretrained(encoder)(
        texts, padding=True, truncation=True, max_length=128, return_tensors="pt"
    )
    with torch.no_grad():
        layers = transformers.AutoModel.from_pretrained(encoder)(
            **tokens, output_hidden_states=True
        ).hidden_states
    mask = tokens["attention_mask"][..., None]
    assert vectors == pytest.approx(
        (((layers[-1] + layers[-2]) / 2 * mask).sum(1) / mask.sum(1)).numpy(), abs=0.03
    )


def test_an_explanation_adds_up_and_names_the_nearest_documents(lanmu, encoder):
    lanmu("run", "--models", "bert", "--encoder", encoder)
    why = lanmu.json("explain", SAMPLE / "健康" / "1.txt")
    for side in (0, 1):
        parts = sum(entry[1 + side] for entry in why["words"]) + why["bias"][side] + why["encoder"][side]
        assert parts == pytest.approx(why["scores"][side], abs=1e-3)
    tested = {row["id"] for row in csv_rows("work/predictions.csv")}
    trained_on = next(f"健康/{n}.txt" for n in range(1, 41) if f"健康/{n}.txt" not in tested)
    nearest = lanmu.json("explain", SAMPLE / trained_on)["neighbours"]
    assert (nearest[0]["id"], nearest[0]["similarity"]) == (trained_on, 1)
    assert tested.isdisjoint(one["id"] for one in nearest)
    assert (
        "only for an up-to-date model"
        in lanmu("explain", "--model", "work/models/bert.lanmu", stdin=HEALTH).out
    )
    assert [one["category"] for one in lanmu.json_lines("predict", stdin="……\n\n")] == [None, None]


def test_a_model_file_keeps_its_answers_and_refuses_other_weights(lanmu, encoder):
    shutil.copytree(encoder, "mine")
    model = Classifier("bert", encoder="mine").fit(FRAME.text, FRAME.label, np.arange(60) % 3)
    model.save("saved.lanmu")
    assert model.explain(FRAME.text[1]).neighbours[0].id == "1"
    with zipfile.ZipFile("saved.lanmu") as file:
        assert (
            hashlib.sha256(Path("mine/model.safetensors").read_bytes()).hexdigest()
            in file.read("header.json").decode()
        )
    Path("mine").rename("moved")
    assert "Name the folder with --encoder" in lanmu.error("predict", "--model", "saved.lanmu", stdin=HEALTH)
    assert Classifier.load("saved.lanmu", encoder="moved").predict_proba(FRAME.text) == pytest.approx(
        model.predict_proba(FRAME.text)
    )
    build_encoder(Path("mine"), seed=1)
    assert "not the weights" in lanmu.error("predict", "--model", "saved.lanmu", stdin=HEALTH)
    assert (
        lanmu.json("predict", "--model", "saved.lanmu", "--encoder", "moved", stdin=HEALTH)["category"]
        == "health"
    )


def test_an_interrupted_run_resumes_and_a_copied_project_uses_its_own_encoder(
    lanmu, encoder, encoded, tmp_path_factory
):
    def interrupt(event):
        if isinstance(event, Progress) and event.task == "encoding" and event.done > 50:
            assert event.total == 160
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Workspace(on_event=interrupt).train(models="bert", encoder=shutil.copytree(encoder, "work/own"))
    encoded.clear()
    copy = Workspace(home=shutil.copytree(Path.cwd(), tmp_path_factory.mktemp("copy") / "project"))
    copy.train()
    assert 0 < len(encoded) < 115
    assert copy.settings.encoder == str(copy.path / "own")


def test_pickles_code_and_missing_weights_are_refused(lanmu, encoder):
    folder = Path(shutil.copytree(encoder, "odd"))
    config = json.loads((folder / "config.json").read_bytes())
    write(folder / "own.py", "open('ran', 'w')")
    for change in (
        {"num_hidden_layers": 3},
        {"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}},
    ):
        write(folder / "config.json", json.dumps(config | change))
        assert "not an encoder like BERT" in lanmu.error("train", "--models", "bert", "--encoder", "odd")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "can run code" in lanmu.error("train", "--models", "bert", "--encoder", "odd")
    assert not Path("ran").exists()


def test_without_the_extra_the_message_gives_the_command_and_all_leaves_it_out(lanmu, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    assert 'pip install ".[bert]"' in lanmu.error("run", "--models", "bert")
    assert "try --models bert" in lanmu("run").out
    assert "bert" not in parse_options({"models": "all"})["models"]


@pytest.mark.parametrize("categories", [2, 4])
def test_the_head_equals_scikit_learn(categories):
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import Normalizer, StandardScaler

    labels = np.arange(80) % categories
    vectors = np.random.default_rng(0).normal(size=(80, 6)) + labels[:, None]
    reference = make_pipeline(StandardScaler(), Normalizer(), LogisticRegression(C=3)).fit(vectors, labels)
    logits = fit_head(vectors, labels, None, categories, 3).logits(vectors)
    assert softmax(logits) == pytest.approx(reference.predict_proba(vectors), abs=0.02)


def test_the_mix_recovers_the_factors_that_made_the_labels():
    chance = np.random.default_rng(0)
    first, second = chance.normal(size=(2, 5000, 4))
    labels = (0.5 * first + 2 * second + chance.gumbel(size=first.shape)).argmax(axis=1)
    _, mix = fit_mix(first, second, labels)
    assert (mix.words, mix.encoder) == pytest.approx((0.5, 2), rel=0.1)
