"""A stage of a work folder, after those that come before it."""

from lanmu.base.messages import Note
from lanmu.train.models import learner_for
from lanmu.workspace import comparison
from lanmu.workspace.pipeline import Pipeline
from lanmu.workspace.results import DictionaryResult, SegmentResult, TrainResult


def segment(pipeline: Pipeline) -> SegmentResult:
    result = pipeline.segment()
    pipeline.work.set_earlier_results_aside(keep=comparison.comparison_files_of_this_corpus(pipeline))
    return result


def dictionary(pipeline: Pipeline, why: list[str]) -> DictionaryResult:
    pipeline.stop_words  # noqa: B018  A missing list should not wait for the tagging.
    segment(pipeline)
    return pipeline.update_dictionary(why)


def before_training(pipeline: Pipeline) -> None:
    for name in pipeline.settings.models:  # A missing encoder should not wait for the tagging.
        learner_for(name).inputs(pipeline.settings, pipeline.workbench)
    dictionary(pipeline, why=[])


def train(pipeline: Pipeline, final: bool = False) -> TrainResult:
    before_training(pipeline)
    if final and (outside := pipeline.corpus.summary.outside):
        pipeline.on_event(Note("outside_final", count=outside))
    result = pipeline.update_models(pipeline.settings.models, final)
    if final and not pipeline.settings.corpus:
        pipeline.on_event(Note("sample_model"))
    return result
