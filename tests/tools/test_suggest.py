from dataclasses import replace

import numpy as np
import pytest
from sklearn.naive_bayes import MultinomialNB

from lanmu.base.settings import Settings
from lanmu.dictionary.stage import build_dictionary
from lanmu.segment.store import DocumentSet
from lanmu.tagger.documents import Preparation, tag_documents
from lanmu.tools.suggest import LeaveOneOut
from support import LIST, dictionary, sample_documents, write, write_folders


def test_leave_one_out_scores_agree_with_refitting():
    documents = sample_documents(12)
    labels = np.repeat(np.arange(5), 12)
    batch = tag_documents([text for _, _, text in documents], Preparation())
    stored = replace(DocumentSet.of(batch), labels=labels)
    chosen = build_dictionary(stored, frozenset(), Settings(min_count=2))
    sample = chosen.sample
    scores, counts = LeaveOneOut(chosen).scores, sample.matrix[:, chosen.columns].toarray()
    for row in range(0, 60, 7):
        model = MultinomialNB(fit_prior=False).fit(np.delete(counts, row, 0), np.delete(sample.labels, row))
        expected = model.predict_joint_log_proba(counts[[row]])[0]
        assert scores[row] - scores[row, 0] == pytest.approx(expected - expected[0], abs=1e-3)


def test_suggestions_find_boilerplate_and_ignore_the_test_documents(lanmu):
    write(LIST, "")
    write_folders("corpus", [(c, n, f"{text}。版权") for c, n, text in sample_documents()])
    found = lanmu.json(
        "suggest", "--test", write_folders("one", sample_documents(2)), "--work", "a", "--top", "9"
    )
    other = write_folders("two", [("IT", 1, "恐龙" * 9)])
    assert found
    assert found == lanmu.json("suggest", "--test", other, "--work", "b", "--top", "9")
    lanmu("segment", "corpus")
    best = lanmu.json("suggest")[0]
    assert (best["word"], best["documents"], best["boilerplate"]) == ("版权", 160, True)
    assert best["evenness"] > 0.99
    assert LIST.read_bytes() == b""
    lanmu("suggest", "--apply", "--top", "1")
    lanmu("run")
    assert "版权" not in dictionary()
