import numpy as np
import pytest

from lanmu.report.examples import _quote
from lanmu.tagger.documents import Preparation, tag_documents
from support import DOCUMENTS


def test_the_excerpt_starts_before_the_densest_use_of_the_worst_word():
    batch = tag_documents(["球队，" + "的，" * 100 + "银行，球队，冠军，球队。"], Preparation())
    words = [word for word, _ in batch.pairs()[0]]
    pushes = np.array([{"球队": 1, "冠军": 2, "银行": -5}.get(word, 0) for word in words], float)
    (excerpt,) = _quote(batch, np.array([0]), pushes)
    assert excerpt.words == ["球队", "冠军"]
    assert excerpt.pieces == ["…的，的，的，的，银行，", "球队", "，", "冠军", "，", "球队", "。"]


@pytest.mark.parametrize("seed", range(5))
def test_a_documents_excerpt_does_not_depend_on_its_neighbours(seed):
    chance = np.random.default_rng(seed)
    texts = [text[: chance.integers(200)] * chance.integers(4) for *_, text in DOCUMENTS[seed::9]]
    batch, rows = tag_documents(texts, Preparation()), np.arange(len(texts))
    pushes = [chance.integers(-2, 3, size) * (chance.random() < 0.8) for size in np.diff(batch.token_starts)]
    alone = [_quote(batch, rows[[row]], pushes[row].astype(float))[0] for row in rows]
    assert _quote(batch, rows, np.concatenate(pushes).astype(float)) == alone
