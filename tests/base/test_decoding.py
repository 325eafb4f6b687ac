import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from lanmu.base import decoding

pytestmark = pytest.mark.system


def test_a_messy_opening_does_not_make_an_article_damaged():
    text = "\n" * 8 + " \n\n\n\nNBA图：球队反击&nbsp; \n\n\n\n\n \n\n\n\nNBA图：球队获胜&nbsp;"
    assert decoding.decode(text.encode("gbk")) == text


@settings(max_examples=500)
@given(st.text(st.one_of(st.characters(codec="utf-8"), st.sampled_from("如何评价“玉兔号”？神经，密集"))))
@example("如何评价“玉兔号”？")
@example("神经，密集，西城，星宿，暗想，毛病，机会，染色体，观音，花费")
def test_any_valid_utf8_is_read_back_unchanged(text):
    assert decoding.decode(text.encode()) == text.removeprefix("\ufeff")


@given(
    st.text(st.characters(min_codepoint=0x4E00, max_codepoint=0x9FA5), min_size=1).map(lambda text: text * 2)
)
def test_chinese_that_is_valid_in_both_encodings_is_read_as_utf8(text):
    """An even number of characters makes whole pairs of bytes, which is nearly always valid GB18030."""
    assert decoding.decode(text.encode()) == text
