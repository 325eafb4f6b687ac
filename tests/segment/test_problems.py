from support import DOCUMENTS, csv_rows, lines, write, write_folders


def test_limits(lanmu):
    write("wide.csv", "label,text\n" + "".join(f"{n % 2},文章{n}\n" for n in range(3000)))
    message = lanmu.error("run", "wide.csv", "--label-column", "text", "--text-column", "label")
    assert "1,000 categories" in message
    assert "--label-column" in message
    root = write_folders("corpus", DOCUMENTS)
    for size in (10_000_001, 40_000_001):
        write(root / "it" / "big.txt", b"a" * size)
        assert "big.txt: this is over the limit of 10,000,000 characters" in lanmu.error("run", root)


def test_a_damaged_article_is_named_and_encoding_reads_it(lanmu):
    root = write_folders("corpus", DOCUMENTS, "gb18030")
    write(root / "it" / "cut.txt", "手机的芯片和软件".encode("gbk")[:-1])
    shown = lanmu("segment", root).out
    assert "60 documents" in shown
    assert "--encoding" in shown
    assert "1 (it/cut.txt)" in shown
    summary = lanmu.json("segment", "--encoding", "gb18030")
    assert summary["train_documents"] + summary["test_documents"] == 61
    assert summary["problems"]["garbled"]["ids"] == ["it/cut.txt"]


def test_repeats_overlap_and_empty_documents_are_reported(lanmu):
    train, test = [d for d in DOCUMENTS if d[1] <= 9], [d for d in DOCUMENTS if d[1] > 9]
    write_folders("c/train", [*train, ("auto", 50, train[0][2] + "\n"), ("lone", 1, "只有一篇")])
    write_folders(
        "c/test", [*test, ("it", 50, " " + train[1][2]), ("it", 51, ""), ("unseen", 1, test[0][2] + "。")]
    )
    shown = lanmu("run", "c").out
    report = lanmu.json("run")
    counts = {kind: found["count"] for kind, found in report["problems"].items() if found["count"]}
    assert counts == {"empty": 1, "repeated": 2, "reprints": 1, "labelled_two_ways": 2, "also_in_training": 1}
    rows, nb = csv_rows("work/predictions.csv"), report["models"]["nb"]
    clean = [row["nb"] == row["category"] for row in rows if row["id"] != "test/it/50.txt"]
    assert nb["accuracy_without_overlap"] == sum(clean) / len(clean)
    assert next(row["nb"] for row in rows if row["id"] == "test/it/51.txt") == ""
    assert nb["categories"]["unseen"]["accuracy"] == 0
    assert "unseen" not in {row["nb"] for row in rows}
    for phrase in ("Without them", "counted as wrong", "score zero: unseen", "one document: lone"):
        assert phrase in shown


def test_labels_in_another_case_and_rows_without_one(lanmu):
    write("news.tsv", lines("{c}\t{text}") + "Sports\t球队\n\t没有类别\n")
    summary = lanmu.json("segment", "news.tsv")
    assert sum(summary["categories"]["sports"].values()) == 13
    assert summary["problems"]["unlabelled"]["ids"] == ["news.tsv:62"]
