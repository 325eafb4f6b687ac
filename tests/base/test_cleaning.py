import pytest

from lanmu.base.cleaning import normal_forms
from support import DOCUMENTS, dictionary, write_folders


def test_cleaning_and_one_character_nouns(lanmu):
    write_folders("corpus", [(c, n, f"{text}他买了书和酒，ＩＴ&nbsp\0&nbsp;") for c, n, text in DOCUMENTS])
    lanmu("run", "corpus", "--pos", "all")
    assert dictionary()["it"] >= 48 and not any("nbsp" in word or not word.strip() for word in dictionary())
    lanmu("run", "--pos", "none")
    assert dictionary()["书"] == dictionary()["酒"] >= 48


@pytest.mark.parametrize(
    ("raw", "normal"),
    [
        ("ＩＴ２０，", "it20，"),
        ("a&nbsp;b&nbspc&NBSP;d&amp;nbsp;e＆ｎｂｓｐ；", "a\xa0b\xa0c\xa0d\xa0e\xa0"),
        ("&lt;&#20013;&#x56fd;AT&T", "<中国at&t"),
        ("中\0国\u200b\x1b\n", "中国\n"),
        ("&#" + "9" * 5000, "\ufffd" + "9" * 4992),
    ],
    ids=["width", "nbsp", "entities", "controls", "huge entity"],
)
def test_normal_forms(raw, normal):
    assert normal_forms(["\0", raw, ""]) == ["", normal, ""]
