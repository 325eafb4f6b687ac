from hypothesis import given
from hypothesis import strategies as st

from lanmu.base.strings import word_keys


@given(st.lists(st.text("ab中国𠮷", min_size=1, max_size=4)))
def test_keys_are_equal_only_for_equal_words(words):
    keys = word_keys(words).tolist()
    assert len(set(keys)) == len(set(words)) == len(set(zip(keys, words, strict=True)))
