from pathlib import Path

import pytest

from lanmu import LanmuError
from reading import read
from support import write

TOPICS = ["体育", "财经", "健康"]


def corpus(folder, ids, names=TOPICS, header="", name="train.txt", gap="\t"):
    write(folder / "class.txt", "\n".join(names))
    return write(
        folder / name, header + "".join(f"第{n}篇文章的正文{gap}{ids[n % len(ids)]}\n" for n in range(12))
    )


def first_three(path, **options):
    return [category for category, _ in read(path, **options)[:3]]


@pytest.mark.parametrize("gap", ["\t", " "])
@pytest.mark.parametrize("ids", [[0, 1, 2], [1, 2, 3]])
def test_ids_that_fit_the_names_exactly(tmp_path, ids, gap):
    assert first_three(corpus(tmp_path, ids, gap=gap)) == TOPICS


@pytest.mark.parametrize("names", [["7 体育", "3 财经", "5 健康"], ["体育\t7", "财经\t3", "健康\t5"]])
def test_a_class_file_that_gives_the_ids_itself(tmp_path, names):
    assert first_three(corpus(tmp_path, [7, 3, 5], names)) == TOPICS


def test_ids_that_may_start_at_0_or_1(tmp_path):
    path = corpus(tmp_path, [1, 2, 3], [*TOPICS, "其他"])
    with pytest.raises(LanmuError, match="--class-ids 0 or --class-ids 1"):
        read(path)
    assert first_three(path, class_ids="1") == TOPICS
    assert first_three(path, class_ids="0")[0] == "财经"


def test_a_table_that_only_lies_beside_a_class_file(tmp_path):
    path = corpus(tmp_path, [0, 1, 2], header="text,label\n", name="mine.csv", gap=",")
    with pytest.raises(LanmuError, match="may not be meant for its ids"):
        read(path)
    assert first_three(path, class_ids="ignore") == ["0", "1", "2"]


def test_the_run_says_that_it_used_the_file_and_sees_an_edit_to_it(lanmu):
    path = corpus(Path("ids"), [0, 1, 2])
    assert "class.txt names the ids: 0=体育, 1=财经, 2=健康" in lanmu("segment", path).out
    write("ids/class.txt", "甲\n乙\n丙")
    assert set(lanmu.json("segment")["categories"]) == set("甲乙丙")
