import shutil
from pathlib import Path

import pandas as pd
import pytest

from filling import SPLIT, WRONG, fill, mislabelled_rows, save_rows, sheet_rows, write_corpus
from invented import body, reprint
from lanmu import Workspace
from support import DOCUMENTS, HEALTH, SPORTS, csv_rows, lines, outcome, write, write_folders

RIGHT = {f"{c}{n}": c for c, n in WRONG}


@pytest.fixture
def audited(lanmu):
    lanmu("segment", write_corpus(mislabelled_rows()), *SPLIT)
    lanmu("audit", "--output", "fixes.csv", "--model", "cnb")
    return lanmu


def problem_counts(report):
    return {
        kind: one["count"]
        for kind, one in report["problems"].items()
        if "corrections" in kind and one["count"]
    }


@pytest.mark.parametrize(("sheet", "column"), [("fixes.xlsx", "correction"), ("fixes.csv", "category")])
def test_corrections_give_what_a_corrected_corpus_gives(audited, sheet, column):
    audited(
        "run",
        write_corpus([(name, name[0], text) for name, _, text in mislabelled_rows()], "right.csv"),
        *SPLIT,
        "--work",
        "right",
    )
    before, corpus = audited.json("run")["models"]["nb"], Path("news.csv").read_bytes()
    report = audited.json("run", "--corrections", fill("fixes.csv", RIGHT, column, to=sheet))
    assert outcome()[:2] == outcome("right")[:2]
    assert Path("news.csv").read_bytes() == corpus
    assert report["corrections"] == {
        "relabelled": 4,
        "dropped": 0,
        "confirmed": 0,
        "added": 0,
        "test_changes": 1,
    }
    scores = report["models"]["nb"]
    assert (scores["accuracy"], scores["accuracy_on_original_labels"], before["accuracy"]) == (
        1,
        17 / 18,
        17 / 18,
    )
    assert "Under the original labels: nb 94.44%" in audited("run").out
    assert "94.44%" in Path("work/report.html").read_text("utf-8")


def test_dropping_a_hard_test_document_does_not_raise_the_original_accuracy(audited):
    report = audited.json(
        "run", "--corrections", fill("fixes.csv", {"a28": "(drop)", "a3": "删除", "b7": "(keep)"})
    )
    assert (report["train_documents"], report["test_documents"]) == (71, 17)
    assert (report["models"]["nb"]["accuracy"], report["models"]["nb"]["accuracy_on_original_labels"]) == (
        1,
        17 / 18,
    )
    assert [one["id"] for one in audited.json("audit", "--model", "cnb")["labels"]] == ["c11"]


def test_a_correction_follows_its_text_through_sorting_renaming_and_another_form(audited):
    rows = [(f"r{n}", label, text + " ") for n, (_, label, text) in enumerate(reversed(mislabelled_rows()))]
    save_rows(
        "sorted.xlsx",
        [{"类别": label, "正文": text} for _, label, text in [("", "a", body("a", "new")), *rows]],
    )
    save_rows("gbk.csv", [{"备注": "好"} | row for row in sheet_rows(fill("fixes.csv", RIGHT))], "gbk")
    report = audited.json("run", "sorted.xlsx", "--corrections", "gbk.csv", "--rename", "a=甲")
    assert report["corrections"]["relabelled"] == 4
    assert not problem_counts(report)
    assert {
        name: size["train"] + size["test"] for name, size in audited.json("segment")["categories"].items()
    } == {"甲": 31, "b": 30, "c": 30}


def test_corrections_never_move_a_document_across_a_random_split(audited):
    audited("run", "--test-size", "0.4")
    tested = [row["id"] for row in csv_rows("work/predictions.csv")]
    audited("run", "--corrections", fill("fixes.csv", RIGHT))
    assert [row["id"] for row in csv_rows("work/predictions.csv")] == tested


def test_what_cannot_be_applied_is_named_on_every_run(audited):
    fill("fixes.csv", {"a3": "a", "b7": "b", "c11": "cc", "a28": "ok"})
    write("own.csv", "id,correction\na3,c\nnobody,a\nb1,new: d\nb2,D\n")
    write_corpus([row for row in mislabelled_rows() if row[0] != "b7"])
    report = audited.json("run", "--corrections", "fixes.csv", "--corrections", "own.csv")
    assert problem_counts(report) == {
        "unmatched_corrections": 2,
        "unknown_corrections": 2,
        "conflicting_corrections": 2,
    }
    assert report["corrections"]["relabelled"] == audited.json("segment")["categories"]["d"]["train"] == 2
    assert all(place in audited("run").out for place in ("own.csv:2", "own.csv:3", " cc"))
    assert "no longer apply: fixes.csv" in audited("run", "--corrections", "own.csv").err


def test_an_edit_to_the_sheet_is_seen_and_a_copied_project_reads_its_own(audited, tmp_path_factory):
    assert "has no corrections yet" in audited("run", "--corrections", "fixes.csv").out
    copy = shutil.copytree(Path.cwd(), tmp_path_factory.mktemp("copy") / "project")
    fill(copy / "fixes.csv", RIGHT)
    assert Workspace(home=copy).run().report.corrections.relabelled == 4
    assert Workspace().run().report.corrections.relabelled == 0
    fill("fixes.csv", {"a3": "a"})
    assert Workspace().run().report.corrections.relabelled == 1


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
def test_confirmed_rows_from_predict_are_trained_on_unless_they_would_leak(audited, suffix):
    tested = {name: text for name, _, text in mislabelled_rows()}
    texts = [body("a", n, on_subject=0.3) for n in range(100, 105)] + [
        reprint(tested["b26"], 1),
        tested["a3"],
    ]
    save_rows(
        f"new{suffix}",
        [{"id": f"a{n}", "category": "", "标题": "=今日", "正文": text} for n, text in enumerate(texts)],
    )
    audited("run")
    audited("predict", f"new{suffix}", "--text-column", "正文", "--output", sheet := f"out{suffix}")
    fill(sheet, {"a0": "ok", "a1": "b", "a2": "(drop)", "a5": "(keep)", "a6": "a"}, "lanmu_correction")
    fill(sheet, {"a3": "c"}, "lanmu_category")
    report = audited.json("run", "--corrections", sheet)
    assert (
        report["corrections"]["added"],
        report["corrections"]["relabelled"],
        report["test_documents"],
    ) == (3, 1, 18)
    assert problem_counts(report) == {"corrections_like_tests": 1}
    assert not report["problems"]["also_in_training"]["count"]
    assert [size["train"] for size in audited.json("segment")["categories"].values()] == [26, 24, 25]
    fill(sheet, {"a0": "另一篇文章"}, "正文")
    assert problem_counts(audited.json("run"))["unmatched_corrections"] == 1


def test_a_table_without_a_header_can_be_corrected_too(trained):
    write("new.tsv", f"{HEALTH}\t1\n{SPORTS}\t2\n")
    trained("predict", "new.tsv", "--output", "out.csv")
    write("out.csv", Path("out.csv").read_text("utf-8").replace(",,new-", ",√,new-"))
    assert trained.json("run", "--corrections", "out.csv")["corrections"]["added"] == 2


def test_other_files_are_refused_and_not_remembered(audited):
    save_rows(
        "keyless.csv", [{name: "a" for name in row if name != "key"} for row in sheet_rows("fixes.csv")]
    )
    save_rows("cut.csv", [{name: row[name] for name in ("id", "key")} for row in sheet_rows("fixes.csv")])
    messages = {
        "news.csv": "not a sheet of corrections",
        "keyless.csv": "`key`",
        "cut.csv": "is missing",
        "gone.csv": "no such file",
    }
    for name, message in messages.items():
        assert message in audited.error("run", "--corrections", name)
    assert Workspace().settings.corrections == ()


def test_the_keys_in_users_sheets_never_change(lanmu):
    write("news.tsv", lines("{c}\t{text}") + f"sports\t{HEALTH}\n")
    write(
        "kept.csv",
        "key,correction,text\ndoc-107029c38b559397-315207-315207,health,\nnew-f36275-02cc5d,sports," + SPORTS,
    )
    counts = lanmu.json("run", "news.tsv", "--corrections", "kept.csv")["corrections"]
    assert (counts["relabelled"], counts["added"]) == (1, 1)


def test_keep_keeps_whatever_the_category_is_called_by_then(audited):
    fill("fixes.csv", {"a3": "(keep)"})
    write("own.csv", "id,correction\nb1,保留\n")
    counts = audited.json(
        "run", "--corrections", "fixes.csv", "--corrections", "own.csv", "--rename", "a=b,b=a"
    )["corrections"]
    assert (counts["confirmed"], counts["relabelled"]) == (2, 0)


def test_columns_that_the_user_adds_or_removes_are_never_taken_for_corrections(audited):
    rows = sheet_rows(fill("fixes.csv", {"a3": "a"}))
    assert (
        audited.json(
            "run", "--corrections", save_rows("more.csv", [{"Category": "a"} | row for row in rows])
        )["corrections"]["relabelled"]
        == 1
    )
    assert "Keep one" in audited.error(
        "run", "--corrections", save_rows("two.csv", [row | {"Correction": "b"} for row in rows])
    )
    write("new.tsv", "".join(f"{body('a', n, words=20)}\tb\n" for n in range(100, 110)))
    audited("predict", "new.tsv", "--output", "out.csv")
    pd.read_csv("out.csv", header=None).drop(columns=4).to_csv("out.csv", header=False, index=False)
    assert "has moved" in audited.error("run", "--corrections", "out.csv")
    assert "a row's number" in audited.error(
        "run", "--corrections", write("own.csv", "id,correction\nnews.csv:3,a\n")
    )


def numbered_corpus(*names):
    name_of = dict(zip("abc", names, strict=True))
    return write_corpus([(name, name_of[label], text) for name, label, text in mislabelled_rows()])


@pytest.mark.parametrize(
    "names", [("007", "2.50", "30"), ("00000012", "1234.561", "1234.562")], ids=["short", "long"]
)
def test_categories_survive_a_spreadsheet_that_saves_them_as_numbers(lanmu, names):
    lanmu("segment", numbered_corpus(*names), *SPLIT, "--label-column", "label")
    lanmu("audit", "--output", "fixes.csv", "--model", "cnb")
    fill("fixes.csv", {"a3": names[0], "c11": names[2]})
    rows = sheet_rows(fill("fixes.csv", {"b7": names[1]}, "category"))
    as_numbers = [
        row | {column: f"{float(row[column]):.15g}" for column in ("category", "correction") if row[column]}
        for row in rows
    ]
    report = lanmu.json("run", "--corrections", save_rows("saved.csv", as_numbers))
    assert report["corrections"]["relabelled"] == 3
    assert not problem_counts(report)
    assert set(report["models"]["nb"]["categories"]) == set(names)


def test_two_categories_that_are_one_number_need_another_name(lanmu):
    lanmu("segment", numbered_corpus("1.10", "1.1", "1.2"), *SPLIT, "--label-column", "label")
    own = write("own.csv", "id,correction\na3,1.10\n")
    for command in (["audit", "--output", "fixes.xlsx"], ["run", "--corrections", own]):
        assert "--rename 1.10=c1.10" in lanmu.error(*command)
    assert not Path("fixes.xlsx").exists()
    assert lanmu.json("audit", "--model", "cnb")["labels"]
    report = lanmu.json("run", "--corrections", own, "--rename", "1.10=c1.10")
    assert report["corrections"]["relabelled"] == 1


def test_corrections_can_mend_a_split_that_has_one_training_category(lanmu):
    sports, health = ([one for one in DOCUMENTS if one[0] == name] for name in ("sports", "health"))
    write_folders("c/train", [*sports[:6], *(("sports", 20 + n, text) for _, n, text in health[:6])])
    write_folders("c/test", sports[6:] + health[6:])
    assert "all of one category" in lanmu.error("run", "c")
    write("fixes.csv", "id,correction\n" + "".join(f"train/sports/{n}.txt,health\n" for n in range(21, 27)))
    assert lanmu.json("segment", "c", "--corrections", "fixes.csv")["categories"]["health"]["train"] == 6
