import pytest

from support import HEALTH


@pytest.mark.parametrize("name", ["nb", "nb-set", "sum-idf", "svm"])
def test_explanations_add_up(lanmu, name):
    lanmu("train", "--models", name)
    text = f"{HEALTH}，医院的球员受伤，用 CT 检查。" * 6
    found = lanmu.json("explain", "--model", name, stdin=text)
    (answer,) = lanmu.json_lines("predict", "--model", name, "--top", "2", stdin=text)
    assert [found["category"], found["runner_up"]] == [entry["category"] for entry in answer["top"]]
    for side in (0, 1):
        total = sum(entry[1 + side] for entry in found["words"]) + found["bias"][side]
        assert total == pytest.approx(found["scores"][side], abs=1e-5)
    assert found["words"][0][0] in ("医院", "医生", "患者", "检查")
    assert "Towards 健康" in lanmu("explain", "--model", name, stdin=text).out
    assert "No category" in lanmu("explain", "--model", name, stdin="").out
