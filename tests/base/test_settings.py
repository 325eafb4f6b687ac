import pytest


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--min-count", "0"], "whole number above 0"),
        (["--min-count", "9999"], "Lower --min-count"),
        (["--models", "lstm"], "nb-idf"),
        (["--alpha", "nan"], "--alpha"),
        (["--test-size", "20"], "between 0 and 1"),
        (["--test-size", "0.3", "--test-ids", "1-5"], "only one"),
        (["--encoding", "base64"], "not an encoding"),
        (["--select", "ig"], "--max-words"),
        (["--train-ids", "9-1"], "low to high"),
        (["--train-ids", "1-20", "--test-ids", "20-30"], "overlap"),
        (["--train-ids", "1-20", "--test-ids", "900-999"], "--test-ids 900-999 matches no document"),
        (["--train-ids", "900-999"], "--train-ids 900-999 matches no document"),
        (["--categories", "IT,旅游"], "no 旅游"),
        (["--categories", "IT"], "one category only"),
        (["--stopwords", "missing.txt"], "missing.txt: no such file"),
        (["--stopwords", "."], "Name a text file"),
        (["--user-dict", "missing.txt"], "missing.txt: no such file"),
        (["--colour"], "No such option"),
    ],
)
def test_bad_options_get_one_line(lanmu, options, cause):
    assert cause in lanmu.error("run", *options)
    assert lanmu.json("run")["test_documents"] == 40
