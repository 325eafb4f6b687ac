from pathlib import Path

from wcwidth import wcswidth

from support import sample_documents, write_folders


def test_table_lines_up_and_names_sogous_codes(lanmu):
    codes = {"体育": "C000014", "IT": "C000010", "财经": "C000008"}
    write_folders("corpus", [(codes[c], n, text) for c, n, text in sample_documents() if c in codes], "gbk")
    lines = lanmu("run", "corpus").out.splitlines()
    rows = [line for line in lines if line.startswith(("Category", "体育", "IT", "财经", "Overall"))]
    assert len(rows) == 5
    assert len({wcswidth(row) for row in rows}) == 1
    assert wcswidth(rows[0]) < 80
    assert rows[1] in Path("work/report.txt").read_text("utf-8")
    assert list(lanmu.json("run", "--categories", "体育,c000010")["models"]["nb"]["categories"]) == [
        "C000010",
        "C000014",
    ]
