import pytest

from lanmu.corpus.forms.sogou_dump import channel


@pytest.mark.parametrize(
    ("url", "category"),
    [
        ("http://sports.sohu.com/1.shtml", "sports"),
        ("http://try.women.sohu.com/", "women"),
        ("https://finance.sina.com.cn:80/a", "finance"),
        ("http://www.xinhuanet.com/auto/1.htm", "auto"),
        ("", ""),
    ],
)
def test_channel(url, category):
    assert channel(url) == category
