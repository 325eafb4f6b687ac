import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lanmu.corpus.split import folds, hold_out
from support import csv_rows, sample_documents, write_folders


@given(
    st.lists(st.tuples(st.integers(1, 60), st.integers(0, 3)), min_size=1, max_size=150), st.integers(0, 9)
)
def test_copies_stay_together_and_order_does_not_matter(documents, seed):
    prints, labels = np.array([d[0] for d in documents], np.uint64), np.array([d[1] for d in documents])
    for sides in (lambda *both: hold_out(*both, 0.2, seed), lambda *both: folds(*both, 5, seed)):
        side = sides(prints, labels).tolist()
        assert len(set(zip(prints.tolist(), side, strict=True))) == len(set(prints.tolist()))
        assert sides(prints[::-1], labels[::-1]).tolist() == side[::-1]
    assert set(labels[~hold_out(prints, labels, 0.2, seed)]) == set(labels)


def test_split_and_folds_are_stratified():
    labels = np.repeat([0, 1, 2, 3], [500, 50, 2, 1])
    prints = np.arange(1, len(labels) + 1, dtype=np.uint64)
    assert np.bincount(labels, hold_out(prints, labels, 0.2, 42)).tolist() == [100, 10, 1, 0]
    assert np.bincount(folds(prints, labels, 5, 42)[labels == 1]).tolist() == [10] * 5


def test_ways_to_split(lanmu):
    def sizes(*options):
        report = lanmu.json("run", *options)
        return report["train_documents"], report["test_documents"]

    assert sizes("--train-ids", "11-40", "--test-ids", "1-4,7") == (150, 25)
    assert sizes("--test-ids", "none") == (150, 50)
    assert sizes("--test-size", "0.5") == (100, 100)
    tested = csv_rows("work/predictions.csv")
    assert sizes("--seed", "7") == (100, 100)
    assert csv_rows("work/predictions.csv") != tested
    assert sizes("--test", write_folders("held", sample_documents(3))) == (200, 15)
