import pytest

from lanmu.tagger.pretagged import is_tagged


@pytest.mark.parametrize(
    "text",
    ["他/r 买/v 书/N", "中国/ns", "[中央/n 电视台/n]nt 1/2/m //w", "屌丝/n_newword ，/w", "a/x  /x b/x"],
)
def test_tagged_text_is_recognised(text):
    assert is_tagged(text)


@pytest.mark.parametrize(
    "text",
    [
        "TCP/IP 协议",
        "支持USB/C",
        "and/or",
        "AMD/Intel iOS/Android",
        "时速 300km/h",
        "180km/h 电池能量密度160Wh/kg",
        "风速5m/s 10m/s",
        "3元/g 30元/t",
        "元/kg",
        "TCP/IP UDP/IP",
        "选出门，带伞/A 选在家，看书/B",
        "I/O",
    ],
)
def test_slashes_in_plain_text_are_not_tags(text):
    assert not is_tagged(text)
