from pathlib import Path

from lanmu.base.settings import Settings
from lanmu.dictionary.stage import build_dictionary
from lanmu.evaluate.stage import evaluate_models
from lanmu.segment.stage import segment_corpus
from lanmu.train.learner import TrainingData
from lanmu.train.stage import train_model
from support import SAMPLE, csv_rows, snapshot, write


def test_the_four_stages_need_no_work_folder(lanmu):
    settings, stop_words = Settings(str(SAMPLE)), frozenset({"记者"})
    corpus = segment_corpus(settings)
    dictionary = build_dictionary(corpus.train, stop_words, settings)
    model = train_model("nb", TrainingData.of(corpus, stop_words, settings))
    evaluation = evaluate_models(corpus, [model])
    assert not snapshot()

    report = lanmu.json("run", "--stopwords", write("stop.txt", "记者"))
    assert dictionary.text() == Path("work/dict.txt").read_text("utf-8")
    answers = [[*corpus.categories, ""][label] for label in evaluation.answers["nb"].categories]
    assert answers == [row["nb"] for row in csv_rows("work/predictions.csv")]
    assert evaluation.scores["nb"].accuracy == report["models"]["nb"]["accuracy"]
