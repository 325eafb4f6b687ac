"""The section on `svm` with few labels and unequal categories, beside the balanced peer."""

import random
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

from sklearn.metrics import f1_score
from sklearn.pipeline import make_pipeline

from benchmarks.corpora import documents_of
from benchmarks.jobs import Benchmark, Rows
from benchmarks.peers import character_svm
from lanmu import Classifier

Labelled = list[tuple[str, str]]  # (text, category)
DRAWS = {100: 8, 300: 5, 1000: 3, 3000: 2, 10_000: 1}  # for each number of labels
# A mixed feed keeps these shares of six categories. It keeps OTHER_SHARE of each of the rest, as one.
MIXED_ARTICLES = {
    "C000008": 1,
    "C000010": 0.7,
    "C000014": 0.6,
    "C000013": 0.5,
    "C000020": 0.4,
    "C000024": 0.2,
}
MIXED_HEADLINES = {
    "finance": 1,
    "stocks": 0.7,
    "sports": 0.6,
    "science": 0.5,
    "education": 0.4,
    "politics": 0.2,
}
OTHER, OTHER_SHARE = "其他", 0.9


def parts_of(corpus: Path) -> tuple[Labelled, Labelled]:
    """The training documents and the test documents."""
    parts: dict[str, Labelled] = {"train": [], "test": []}
    for one in documents_of(corpus):
        body = one.content().body
        text = body.decode("gb18030", "replace") if isinstance(body, bytes) else body
        parts[one.part].append((text.replace("\0", ""), one.category))
    return parts["train"], parts["test"]


def mixed(documents: Labelled, shares: dict[str, float], chance: random.Random) -> Labelled:
    return [
        (text, category if category in shares else OTHER)
        for text, category in documents
        if chance.random() < shares.get(category, OTHER_SHARE)
    ]


def _without_spaces(texts: Iterable[str]) -> list[str]:
    return ["".join(text.split()) for text in texts]


def macro_f1s(train: Labelled, test: Labelled) -> list[float]:
    """Those of nb, svm and the balanced peer."""
    (texts, labels), (new, truth) = zip(*train, strict=True), zip(*test, strict=True)
    answers = [Classifier(name).fit(texts, labels).predict(new) for name in ("nb", "svm")]
    vectorizer, solver = character_svm()
    peer = make_pipeline(vectorizer, solver.set_params(class_weight="balanced"))
    answers.append(peer.fit(_without_spaces(texts), labels).predict(_without_spaces(new)))
    return [100 * f1_score(truth, own, average="macro") for own in answers]


def panel(bench: Benchmark) -> Rows:
    yield ["Texts", "Categories", "Labels", "nb", "svm", "Balanced peer", "svm's lead"]
    cells = []
    for kind, name, shares in (
        ("Articles", "fifth", MIXED_ARTICLES),
        ("Headlines", "thuc-titles", MIXED_HEADLINES),
    ):
        train, test = parts_of(bench.corpus(name))
        chance = random.Random(0)
        feeds = {"Even": (train, test), "Mixed": (mixed(train, shares, chance), mixed(test, shares, chance))}
        for feed, (pool, tested) in feeds.items():
            for size, draws in DRAWS.items():
                size = min(size, len(pool))
                scores = [macro_f1s(chance.sample(pool, size), tested) for _ in range(draws)]
                cells.append([mean(own) for own in zip(*scores, strict=True)])
                yield [kind, feed, f"{size:,}", *_figures(*cells[-1])]
    yield ["The mean", "", "", *_figures(*map(mean, zip(*cells, strict=True)))]


def _figures(nb: float, svm: float, peer: float) -> list[str]:
    return [f"{nb:.1f}", f"{svm:.1f}", f"{peer:.1f}", f"{svm - peer:+.1f}"]
