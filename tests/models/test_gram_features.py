import numpy as np
from sklearn.feature_extraction.text import CountVectorizer

from lanmu.base.strings import GRAM, ZONE, word_keys
from lanmu.models.gram_features import GramReader
from lanmu.tagger.documents import Preparation, tag_documents
from support import sample_documents


def counts_by_key(reader, batch, row):
    grams = reader.count(batch, np.array([row]))
    return dict(zip(grams.keys[grams.counts.indices].tolist(), grams.counts.data.tolist(), strict=True))


def grams_of(text, stop_words):
    reader = GramReader(stop_words)
    found = counts_by_key(reader, tag_documents([text], Preparation()), 0).items()
    grams = [
        (key ^ GRAM, n)
        for key, n in found
        if key >> 42 == GRAM >> 42 and np.uint64(key) not in reader.forbidden_keys()
    ]
    return {(chr(key >> 21) + chr(key & 0x1FFFFF)).lstrip("\0"): n for key, n in grams}


def test_character_grams_agree_with_scikit_learn():
    text = "".join(sample_documents(1)[0][2].split()) + "NBA𠮷"
    reference = CountVectorizer(analyzer="char", ngram_range=(1, 2))
    counts = reference.fit_transform([text]).toarray()[0]
    assert grams_of(text, []) == dict(zip(reference.get_feature_names_out(), counts, strict=True))


def test_a_stop_word_does_not_come_back_through_its_characters():
    assert grams_of("他，记者说", ["记者"]) == {"他": 1, "他，": 1, "，": 1, "说": 1}
    assert "记者" not in grams_of("本报记者", ["记者"])


def test_an_articles_opening_and_end_are_read_again():
    tagged = tag_documents(["医生" + "，" * 80 + "\n球队 ", "医生，球队"], Preparation())
    doctor, team = word_keys(["医生", "球队"]).tolist()
    for row, expected in enumerate([{doctor ^ ZONE: 2, team ^ 2 * ZONE: 2}, {}]):
        found = counts_by_key(GramReader([]), tagged, row)
        assert {
            key: n for key, n in found.items() if key % ZONE in (doctor % ZONE, team % ZONE)
        } == expected | {
            doctor: 1,
            team: 1,
        }
