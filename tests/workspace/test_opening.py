import json
from pathlib import Path

import pytest

from support import HEALTH, LIST, lines, sample_documents, snapshot, write, write_folders

pytestmark = pytest.mark.system


@pytest.mark.parametrize(
    "preview",
    [
        ["suggest", "--pos", "v"],
        ["compare", "--pos", "all", "--alpha", "9"],
        ["compare", "--seed", "1", "--categories", "IT,体育"],
    ],
    ids=" ".join,
)
def test_a_preview_leaves_the_evaluated_model_in_place(trained, preview):
    expected, before = trained.json_lines("predict", stdin=HEALTH), snapshot()
    trained(*preview)
    changed = {path.name for path, content in snapshot().items() if content != before.get(path)}
    assert changed <= (
        {"compare.csv", "compare.svg", "compare.json", "written.json", "report.html"}
        if "compare" in preview
        else set()
    )
    result = trained("predict", "--json", stdin=HEALTH)
    assert [json.loads(result.out)] == expected
    assert "out of date" not in result.err


def test_the_next_command_carries_a_previews_options(lanmu):
    lanmu("run", "--pos", "all", "--select", "df", "--max-words", "30")
    assert "lanmu suggest --pos v --apply" in lanmu("suggest", "--pos", "v").err
    best = lanmu.json("compare", "--pos", "none", "--models", "cnb", "--select", "none")["command"]
    assert (
        lanmu.json(*best.replace("'", "").replace('"', "").split()[1:])["command"] == "lanmu run --models cnb"
    )


def test_suggest_starts_no_project(lanmu):
    assert lanmu.json("suggest")
    assert not list(Path().iterdir())
    write(LIST, "记者\n")
    assert "bundled sample" in lanmu.error("suggest", "--apply", "--work", "wrok")
    assert snapshot() == {LIST: "记者\n".encode()}


def test_compare_in_a_new_folder_remembers_only_the_corpus_and_its_split(lanmu):
    lanmu(
        "compare",
        write_folders("news", sample_documents(20)),
        "--test-ids",
        "1-5",
        "--pos",
        "all",
        "--models",
        "nb",
    )
    assert lanmu.json("run")["command"] == "lanmu run news --test-ids 1-5"


@pytest.mark.parametrize(
    "command", [("train", "--final"), ("train",), ("run",), ("suggest", "--apply")], ids=" ".join
)
def test_a_first_corpus_that_fails_is_never_replaced_by_the_sample(lanmu, command):
    lanmu.error("run", "missing.csv")
    assert "missing.csv: no such file" in lanmu.error(*command)
    lanmu.error("run", write_folders("one", sample_documents(3)[:3]), "--work", "second")
    assert "one category only" in lanmu.error(*command, "--work", "second")
    assert lanmu.json("run", "none")["test_documents"] == 40


def test_the_samples_model_is_never_taken_for_the_users_own(lanmu):
    assert "bundled sample" in lanmu.error("train", "--final")
    lanmu("train")
    assert "not on news of your own" in lanmu("predict", stdin=HEALTH).err
    lanmu("run", write_folders("news", sample_documents(10)))
    assert "sample" not in lanmu("predict", stdin=HEALTH).err


@pytest.mark.parametrize(
    ("command", "idle"),
    [
        ("train --models svm --prior uniform", "on svm: --prior."),
        ("train --models cnb --prior uniform --alpha 2", "on cnb: --prior."),
        ("train --encoder some/encoder", "on nb, nb-idf: --encoder."),
        ("compare --models svm --select chi2 --folds 2", "on svm: --select."),
        ("audit --model sum --prior uniform", "on sum: --prior."),
        ("suggest --models svm", "on `lanmu suggest`: --models."),
        ("segment --text-column 2 --sheet 1", "on this input: --text-column, --sheet."),
        ("segment --test-ids 1-5 --seed 3", "--seed has no effect"),
    ],
)
def test_an_option_that_has_no_effect_is_named(lanmu, command, idle):
    assert idle in lanmu(*command.split()).both


def test_options_that_have_an_effect_are_not_named(lanmu):
    write("news.csv", lines("{c};{text}"))
    reading = ("--separator", ";", "--text-column", "2", "--label-column", "1", "--encoding", "utf-8")
    assert "no effect" not in lanmu("run", "news.csv", *reading, "--prior", "uniform", "--seed", "1").both
    assert "on sum: --prior." in lanmu("train", "--models", "sum").err
