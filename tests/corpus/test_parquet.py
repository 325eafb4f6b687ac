import json
import sys

import pytest

from reading import read
from support import FRAME, HEALTH, SPORTS, write


def test_parquet_gives_what_csv_gives(tmp_path):
    pytest.importorskip("pyarrow")
    FRAME.to_parquet(tmp_path / "news.parquet", row_group_size=7)
    assert read(tmp_path / "news.parquet") == read(write(tmp_path / "news.csv", FRAME.to_csv(index=False)))


def test_a_hugging_face_data_set_names_its_ids(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    about = {"info": {"features": {"text": {"dtype": "string"}, "label": {"names": ["体育", "健康"]}}}}
    columns = pyarrow.table(
        {"text": [HEALTH, SPORTS], "label": [1, 0]}, metadata={"huggingface": json.dumps(about)}
    )
    parquet.write_table(columns, tmp_path / "news.parquet")
    assert read(tmp_path / "news.parquet") == [("健康", HEALTH), ("体育", SPORTS)]


def test_a_damaged_file_and_a_missing_extra(lanmu, monkeypatch):
    pytest.importorskip("pyarrow")
    assert "not a readable Parquet" in lanmu.error("run", write("news.parquet", "PAR1"))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    assert '".[parquet]"' in lanmu.error("run", "news.parquet")
