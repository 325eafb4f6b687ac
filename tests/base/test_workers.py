import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lanmu.base.workers import Workers

pytestmark = pytest.mark.system


def slowly(items):
    for item in items:
        time.sleep(item / 10_000)
        yield item


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 9), max_size=30), st.integers(1, 5))
def test_threads_that_read_for_themselves_lose_and_repeat_nothing(items, jobs):
    results = Workers(jobs).read_and_map(pow, slowly(items), 2)
    assert sorted(results) == sorted(item**2 for item in items)


def test_an_error_in_reading_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        list(Workers(3).read_and_map(abs, (1 / number for number in range(20, -5, -1))))


def test_reading_stops_soon_after_an_error_in_the_work():
    items = iter(range(-3, 1000))
    with pytest.raises(ZeroDivisionError):
        list(Workers(2).read_and_map(lambda number: 1 / number, items))
    assert next(items) < 20
