import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from lanmu.base.stats import paired_p_value, wilson_interval


@given(st.integers(1, 300), st.data())
def test_interval_and_paired_test_agree_with_scipy(total, data):
    right = data.draw(st.integers(0, total))
    reference = binomtest(right, total)
    assert wilson_interval(right, total) == pytest.approx(reference.proportion_ci(method="wilson"), abs=1e-9)
    assert paired_p_value(right, total - right) == pytest.approx(reference.pvalue)
