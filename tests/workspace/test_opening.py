import json
from pathlib import Path

import pytest

from support import (
    HEALTH,
    LIST,
    sample_documents,
    snapshot,
    write,
    write_folders,
)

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
    assert [json.loads(result.out)] == expected and "out of date" not in result.err


def test_the_next_command_carries_a_previews_options(lanmu):
    lanmu("run", "--pos", "all", "--select", "df", "--max-words", "30")
    assert "lanmu suggest --pos v --apply" in lanmu("suggest", "--pos", "v").err
    best = lanmu.json("compare", "--pos", "none", "--models", "cnb", "--select", "none")["command"]
    assert (
        lanmu.json(*best.replace("'", "").replace('"', "").split()[1:])["command"] == "lanmu run --models cnb"
    )


def test_suggest_starts_no_project(lanmu):
    assert lanmu.json("suggest") and not list(Path().iterdir())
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


def test_a_first_run_that_fails_starts_no_project(lanmu):
    assert "no such file" in lanmu.error("run", "nowhere") and not list(Path().iterdir())
    assert "one category only" in lanmu.error("run", write_folders("one", sample_documents(3)[:3]))
    assert "bundled sample" in lanmu.error("suggest", "--apply")
