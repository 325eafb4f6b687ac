import numpy as np
import pytest

from lanmu.train.calibration import calibrate


def test_calibration_recovers_known_constants():
    chance = np.random.default_rng(0)
    logits, evidence = chance.normal(0, 2, (6000, 4)), chance.integers(1, 400, 6000)
    labels = (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)
    found = calibrate(logits * np.sqrt(evidence)[:, None] / 0.3, evidence, labels)
    assert found.least_evidence == pytest.approx(20, abs=3)
    assert found.damping == 0.5 and found.sharpness == pytest.approx(0.3, rel=0.06)
