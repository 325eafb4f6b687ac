import re
import shutil
import subprocess
import sys
from pathlib import Path

from support import LIST, ROOT, SAMPLE, csv_rows, dictionary, write

PAGES = {
    language: (ROOT / "docs" / name).read_text("utf-8")
    for language, name in {"en": "tutorial.md", "zh": "tutorial.zh.md"}.items()
}
CORPUS = Path("corpus/learning-nlp/chapter-3/data/news")


def blocks(page):
    return re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL)


def follow(lanmu, language, corpus):
    """`corpus` stands in for the download. It returns what each command printed."""
    for folder in ("scripts", "stopwords", "corpus/paper"):
        shutil.copytree(ROOT / folder, folder)
    printed = []
    for kind, block in blocks(PAGES[language]):
        if kind == "text" and "ln(" not in block:
            write(LIST, LIST.read_text("utf-8") + block)
        for program, *arguments in map(str.split, block.splitlines() if kind == "sh" else []):
            if program == "git":
                shutil.copytree(corpus, CORPUS)
            elif program == "python":
                subprocess.run([sys.executable, *arguments], check=True, capture_output=True)
            else:
                printed.append(lanmu(*arguments, "--lang", language).out)
    return printed


def test_both_languages_have_the_same_commands_and_sums():
    assert blocks(PAGES["en"]) == blocks(PAGES["zh"])


def test_the_tutorial_leads_to_a_report_and_its_paper_sums_are_right(lanmu):
    *_, by_nb, by_idf = follow(lanmu, "zh", SAMPLE)
    sums = re.findall(r"= (-\d\.\d+)\n", PAGES["zh"])
    assert re.search(rf"得分 +{sums[0]} +{sums[1]}", by_nb)
    assert by_nb.startswith("体育")
    assert re.search(rf"得分 +{sums[3]} +{sums[2]}", by_idf)
    assert by_idf.startswith("财经")
    page = Path("work/report.html").read_text("utf-8")
    assert all(
        label in page and label in PAGES["zh"] for label in ("混淆矩阵", "保存为 PNG", "与上次运行相比")
    )
    assert Path("words.xlsx").is_file()
    assert len(lanmu.json("history")["runs"]) == 3


def test_its_stop_words_are_among_sogous_commonest(lanmu, sogou):
    printed = follow(lanmu, "en", sogou)[0]
    assert "Stop words added: 中国, 企业, 公司" in printed
    assert "has no effect" not in printed


def test_the_method_on_one_page_gets_lanmus_dictionary_and_answers(lanmu, capsys):
    (program,) = (block for kind, block in blocks(PAGES["en"]) if kind == "python")
    shutil.copytree(SAMPLE, "corpus/sample")
    report = lanmu.json("run", "corpus/sample", "--test-ids", "1-8")
    own = {}
    exec(program, own)

    assert "lanmu" not in program
    assert own["dictionary"] == dictionary()
    for name, weights in {"nb": own["nb"], "nb-idf": own["nb_idf"]}.items():
        answers = {f"{c}/{file.name}": own["answer"](weights, pairs) for file, c, pairs in own["test"]}
        assert answers == {row["id"]: row[name] or None for row in csv_rows("work/predictions.csv")}
    assert capsys.readouterr().out.splitlines() == [
        f"{name}: {scores['accuracy']:.2%}" for name, scores in report["models"].items()
    ]


def test_the_functions_that_the_page_and_the_scripts_name_are_in_the_core():
    folders = (ROOT / "pipeline" / "lanmu" / name for name in ("segment", "dictionary", "train", "evaluate"))
    core = "".join(file.read_text("utf-8") for folder in folders for file in folder.glob("*.py"))
    scripts = "".join(file.read_text("utf-8") for file in (ROOT / "scripts").glob("[1-4]_*.py"))
    names = re.findall(r"# (?:\d\. )?([a-z_]+)\n", PAGES["en"]) + re.findall(r"`([a-z_]+)`", scripts)
    assert len(names) > 20
    assert [name for name in names if f"def {name}(" not in core] == []
