import pytest

from lanmu import Workspace
from support import DOCUMENTS, lines, outcome, write


def test_a_rename_gives_what_the_renamed_corpus_gives_and_tags_nothing(lanmu):
    new = {"auto": "it", "money": "财经"}
    write("merged.tsv", lines("{c}\t{text}", [(new.get(c, c), n, text) for c, n, text in DOCUMENTS]))
    lanmu("run", "merged.tsv", "--work", "expected")
    lanmu("run", write("news.tsv", lines("{c}\t{text}")))
    assert lanmu.json("segment", "--rename", "AUTO＝it，money = 财经")["newly_tagged"] == 0
    assert "--rename" in lanmu("run").err
    assert outcome() == outcome("expected")
    assert len(lanmu.json("segment", "--rename", "none")["categories"]) == 5


def test_test_renames_as_the_model_was_trained_even_from_its_file(lanmu):
    lanmu("run", write("news.tsv", lines("{c}\t{text}")), "--rename", "auto=it", "--rename", "money=cash")
    write("new.tsv", lines("{c}\t{text}", [one for one in DOCUMENTS if one[0] in ("auto", "health")]))
    for model in ("nb", "work/models/nb.lanmu"):
        report = lanmu.json("test", "new.tsv", "--model", model)
        assert (set(report["models"]["nb"]["categories"]), report["unknown_categories"]) == (
            {"it", "health"},
            {},
        )


def test_a_swap_a_mapping_and_either_name_in_categories(lanmu):
    write("news.tsv", lines("{c}\t{text}", DOCUMENTS[6:]))
    sizes = Workspace().segment("news.tsv", rename={"it": "auto", "auto": "it"}).table().sum(axis=1)
    assert (sizes["auto"], sizes["it"]) == (6, 12)
    chosen = Workspace().segment(rename="it=tech,money=cash", categories="tech,money").summary.categories
    assert list(chosen) == ["cash", "tech"]


@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ("天气=IT", "the corpus has no 天气"),
        ("汽车=IT,IT=科技", "as in 汽车=科技"),
        ("汽车=IT,汽车=财经", "both IT and 财经"),
        ("汽车=IT,体育=IT,健康=IT,财经=IT", "Merge fewer"),
        ("汽车=IT,体育", "one new name"),
    ],
)
def test_a_bad_rename_is_refused_and_not_remembered(trained, pairs, message):
    assert message in trained.error("run", "--rename", pairs)
    assert "--rename" not in trained("run").err
