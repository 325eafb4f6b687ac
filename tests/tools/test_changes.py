import json
from pathlib import Path

from support import LIST, csv_rows, dictionary, write


def test_changes_count_the_fixed_and_the_broken(lanmu):
    first = lanmu.json("run")
    assert "Nothing has changed" in lanmu("run").out
    before = csv_rows("work/predictions.csv")
    write(LIST, "\n".join(list(dictionary())[:120]))
    shown = lanmu("run").out
    after = csv_rows("work/predictions.csv")
    pairs = [
        (old["nb"] == old["category"], new["nb"] == new["category"])
        for old, new in zip(before, after, strict=True)
    ]
    fixed, broken = pairs.count((False, True)), pairs.count((True, False))
    assert broken > fixed + 8
    assert f"nb: {fixed} fixed, {broken} broken: a real loss" in shown
    assert f"Dictionary: {first['dictionary_size']} -> {len(dictionary())} words" in shown
    assert f"{100 * first['models']['nb']['accuracy']:.2f}% -> " in shown
    changes = json.loads(Path("work/report.json").read_bytes())["changes"]["models"]["nb"]
    assert changes["broken_ids"] == [
        row["id"] for row, pair in zip(after, pairs, strict=True) if pair == (True, False)
    ]
    assert f"broken: {changes['broken_ids'][0]}" in shown
    assert lanmu.json("run", "--seed", "1")["changes"] is None


def test_an_edit_stays_in_the_report_until_something_else_changes(trained):
    write(LIST, "医院")
    edit = trained.json("run")["changes"]
    trained("compare", "--models", "nb", "--pos", "all")
    assert "Stop words added: 医院" in trained("run").out
    assert trained.json("run")["changes"] == edit
    assert "Stop words added: 医院" in Path("work/report.html").read_text("utf-8")
    later = trained.json("run", "--alpha", "0.5")["changes"]
    assert later["stop_words_added"] == []
    assert later["options_before"] == []
