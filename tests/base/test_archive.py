import ast
import gc
import sys

import numpy as np
import pytest

from lanmu.base import archive


@pytest.fixture
def interrupted_parse():
    """Start a second parse in the middle of the next one, as another thread can during a collection."""
    interruptions = []

    def interrupt(phase, info):
        if not interruptions and sys._getframe(1).f_code is ast.parse.__code__:
            interruptions.append(ast.parse("1"))

    thresholds = gc.get_threshold()
    gc.callbacks.append(interrupt)
    gc.set_threshold(1)
    yield interruptions
    gc.set_threshold(*thresholds)
    gc.callbacks.remove(interrupt)


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="Python no longer collects in the middle of a parse")
def test_a_sound_file_is_not_called_damaged_when_two_parses_overlap(tmp_path, interrupted_parse):
    archive.save(tmp_path / "shard.zip", {}, {"counts": np.array([3, 1, 4])})
    assert archive.Archive(tmp_path / "shard.zip")["counts"].tolist() == [3, 1, 4]
    assert interrupted_parse
