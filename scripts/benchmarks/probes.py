"""Measurements inside one process. `probes.py NAME ARGUMENT...` prints a JSON object of seconds."""

import json
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np

import lanmu
from lanmu.base.archive import Archive
from lanmu.base.decoding import decode
from lanmu.base.workers import Workers
from lanmu.corpus import find_corpus
from lanmu.corpus.document import Reading, in_batches
from lanmu.dictionary.counts import load_counts
from lanmu.tagger.tagger import tagger

HEADLINE = "央行下调存款准备金率，银行股午后走强"


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def read(corpus: str) -> tuple[list[str], list[str]]:
    documents = list(find_corpus(Path(corpus), Reading()).documents())
    texts = [content if isinstance(content := d.content(), str) else decode(content) or "" for d in documents]
    return texts, [document.category for document in documents]


def tagging(corpus: str) -> dict[str, float]:
    """One thread each, from strings to words and tags: numbered for lanmu, as lists for rjieba."""
    import rjieba

    texts, ours = read(corpus)[0], tagger()
    rjieba.tag(HEADLINE)
    return {
        "characters": sum(map(len, texts)),
        "lanmu": timed(lambda: sum(map(len, Workers(1).map(ours.as_given, in_batches(texts, str))))),
        "rjieba": timed(lambda: sum(len(rjieba.tag(text)) for text in texts)),
    }


def interface(corpus: str, name: str) -> dict[str, float]:
    texts, labels = read(corpus)
    model = lanmu.Classifier(name)
    lanmu.tag(HEADLINE)
    return {
        "fit": timed(lambda: model.fit(texts, labels)),
        "predict": timed(lambda: model.predict(texts)),
        "one headline": median(timed(lambda: model.predict([HEADLINE])) for _ in range(300)),
        "explain": median(timed(lambda: model.explain(HEADLINE)) for _ in range(300)),
        "tag": median(timed(lambda: lanmu.tag(HEADLINE)) for _ in range(300)),
    }


def counts(work: str, target: str) -> dict[str, float]:
    """Save the dictionary's counts of the training documents, for scikit-learn's grid search."""
    vocabulary, sample = load_counts(Archive(Path(work, ".lanmu", "counts.zip")))
    if len(sample.labels) != vocabulary.tally.sizes.sum():
        sys.exit("The work folder holds only a sample of this corpus's counts.")
    words = [line.rpartition(" ")[0] for line in Path(work, "dict.txt").read_text("utf-8").splitlines()]
    wanted = set(words)
    matrix = sample.counts[:, np.flatnonzero([word in wanted for word in vocabulary.words])].astype(float)
    matrix.sort_indices()
    Path(target).write_bytes(pickle.dumps((matrix, sample.labels)))
    return {}


if __name__ == "__main__":
    probes: dict[str, Any] = {"tagging": tagging, "interface": interface, "counts": counts}
    print(json.dumps(probes[sys.argv[1]](*sys.argv[2:])))
