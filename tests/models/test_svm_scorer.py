import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from lanmu.base import archive
from lanmu.models.svm_scorer import rounded, weight_arrays


@given(arrays(np.float32, (7, 3), elements=st.floats(-64, 64, width=32, allow_subnormal=False)))
def test_rounded_weights_are_close_and_are_stored_exactly(weights):
    weights[np.abs(weights) < 1e-20] = 0
    once = np.column_stack([rounded(column) for column in weights.T])
    assert (np.abs(once - weights) <= np.abs(weights).max(axis=0) / 126).all()
    assert weight_arrays("weights", once)["weights"].dtype == np.int8


def test_weights_that_were_never_rounded_are_stored_as_they_are():
    weights = np.random.default_rng(0).normal(size=(50, 2)).astype(np.float32)
    assert weight_arrays("weights", weights)["weights"] is weights


@pytest.mark.parametrize("spread", [1, 4])
def test_a_compressed_archive_can_be_read_however_well_it_compresses(tmp_path, spread):
    weights, path = np.random.default_rng(0).integers(0, spread, (1000, 1000), np.int8), tmp_path / "a.zip"
    with path.open("wb") as file:
        archive.pack_compressed(file, {}, {"weights": weights})
    assert np.array_equal(archive.Archive(path)["weights"], weights)
    assert (path.stat().st_size < weights.size / 2) == (spread > 1)
