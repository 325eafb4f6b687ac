import numpy as np
import pytest

from lanmu.train.calibration import HeldBack, calibrate


def test_calibration_recovers_known_constants():
    chance = np.random.default_rng(0)
    logits, evidence = chance.normal(0, 2, (6000, 4)), chance.integers(1, 400, 6000)
    labels = (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)
    found = calibrate(HeldBack(logits * np.sqrt(evidence)[:, None] / 0.3, evidence, labels))
    assert found.least_evidence == pytest.approx(40, abs=4)
    assert found.damping == 0.5
    assert found.sharpness == pytest.approx(0.3, rel=0.06)


def test_short_texts_get_a_sharpness_of_their_own():
    chance = np.random.default_rng(1)

    def held_back(evidence, sharpness):
        logits = chance.normal(0, 2, (len(evidence), 4))
        return HeldBack(
            logits / sharpness, evidence, (logits + chance.gumbel(size=logits.shape)).argmax(axis=1)
        )

    articles, headlines = held_back(chance.integers(100, 400, 4000), 0.05), held_back(np.full(4000, 3), 0.9)
    accuracy = (headlines.scores.argmax(axis=1) == headlines.labels).mean()
    without, found = calibrate(articles), calibrate(articles, headlines)
    assert found.short_texts == ((3, pytest.approx(0.9, rel=0.06)),)
    assert without.probabilities(headlines.scores, headlines.evidence).max(axis=1).mean() < accuracy - 0.3
    assert found.probabilities(headlines.scores, headlines.evidence).max(axis=1).mean() == pytest.approx(
        accuracy, abs=0.02
    )
    long = articles[articles.evidence >= found.least_evidence]
    assert np.array_equal(*(own.probabilities(long.scores, long.evidence) for own in (without, found)))
