import json
import re
from pathlib import Path

from filling import WRONG, fill, save_rows, sheet_rows
from invented import articles
from support import ROOT

BLOCKS = re.findall(
    r"```(python|sh)\n(.*?)```", (ROOT / "docs" / "spreadsheets.md").read_text("utf-8"), re.DOTALL
)
CATEGORIES = {"a": "体育", "b": "财经", "c": "健康"}


def test_the_page_leads_from_messy_labels_to_a_right_workbook(lanmu):
    drifted = {"a": "体育新闻", "b": "股票", "c": "健康"}
    rows = [
        {"编号": f"{c}{n}", "类别": (CATEGORIES if n % 4 else drifted)[WRONG.get((c, n), c)], "正文": text}
        for c, n, text in articles(50, words=100, on_subject=0.3)
    ]
    save_rows("labelled.xlsx", rows)
    save_rows(
        "new.xlsx",
        [{"编号": f"{c}{n}", "正文": text} for c, n, text in articles(10, start=100, on_subject=0.3)],
    )
    for kind, block in BLOCKS:
        if kind == "python":
            exec(block, {})
        for line in block.splitlines() if kind == "sh" else []:
            lanmu(*line.split()[1:])
            if line.endswith("--output fixes.xlsx"):
                fill("fixes.xlsx", {row["id"]: row["suggested"] for row in sheet_rows("fixes.xlsx")})
            elif line.endswith("--output answered.xlsx"):
                fill("answered.xlsx", {"a100": "(keep)"}, by="编号")
    counts = json.loads(Path("work/report.json").read_bytes())["corrections"]
    assert (counts["relabelled"], counts["added"]) == (len(WRONG), 1)
    for name in ("answered.xlsx", "answered-again.xlsx"):
        assert [row["category"] == CATEGORIES[row["编号"][0]] for row in sheet_rows(name)] == [True] * 30
