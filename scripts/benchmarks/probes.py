"""Measurements inside one process.

`python -m benchmarks.probes NAME ARGUMENT...` prints a JSON object of seconds.
"""

import json
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import lanmu
from benchmarks.corpora import documents_of
from lanmu.base.decoding import decode
from lanmu.base.workers import Workers
from lanmu.corpus.document import in_batches, text_size
from lanmu.tagger.tagger import get_tagger
from lanmu.train.dictionary_learner import with_every_document
from lanmu.workspace.cache import Cache
from lanmu.workspace.folder import WorkFolder
from lanmu.workspace.pipeline import Pipeline, Role

HEADLINE = "央行下调存款准备金率，银行股午后走强"


def timed(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def read(corpus: str) -> tuple[list[str], list[str]]:
    documents = documents_of(Path(corpus))
    bodies = (document.content().body for document in documents)
    texts = [body if isinstance(body, str) else decode(body) or "" for body in bodies]
    return texts, [document.category for document in documents]


def tagging(corpus: str) -> dict[str, float]:
    """One thread each, from strings to words and tags: numbered for lanmu, as lists for rjieba."""
    import rjieba

    texts, ours = read(corpus)[0], get_tagger()
    rjieba.tag(HEADLINE)
    return {
        "characters": sum(map(len, texts)),
        "lanmu": timed(lambda: sum(map(len, Workers(1).map(ours.tag_texts, in_batches(texts, text_size))))),
        "rjieba": timed(lambda: sum(len(rjieba.tag(text)) for text in texts)),
    }


def interface(corpus: str, name: str) -> dict[str, float]:
    texts, labels = read(corpus)
    model = lanmu.Classifier(name)
    workspace = lanmu.Workspace()
    lanmu.tag(HEADLINE)
    times = {
        "fit": timed(lambda: model.fit(texts, labels)),
        "predict": timed(lambda: model.predict(texts)),
        "one headline": median(timed(lambda: model.predict([HEADLINE])) for _ in range(300)),
        "explain": median(timed(lambda: model.explain(HEADLINE)) for _ in range(300)),
        "tag": median(timed(lambda: lanmu.tag(HEADLINE)) for _ in range(300)),
    }
    texts.clear()
    times["run"] = timed(lambda: workspace.run(corpus, models=name))
    workspace.add_stop_words(["市场"])
    return times | {"after an edit": timed(workspace.run)}


def counts(work: str, target: str) -> dict[str, float]:
    """Save the dictionary's counts of the training documents, for scikit-learn's grid search."""
    folder = WorkFolder(Path(work).resolve(), Path.cwd(), print)
    pipeline = Pipeline(
        Cache(folder), folder.remembered.settings, Workers(), lambda _: None, role=Role.PREVIEW
    )
    dictionary = with_every_document(pipeline.training_data)
    sample = dictionary.sample
    matrix = sample.matrix[:, dictionary.columns].astype(float)
    matrix.sort_indices()
    Path(target).write_bytes(pickle.dumps((matrix, sample.labels)))
    return {}


if __name__ == "__main__":
    probes: dict[str, Any] = {"tagging": tagging, "interface": interface, "counts": counts}
    print(json.dumps(probes[sys.argv[1]](*sys.argv[2:])))
