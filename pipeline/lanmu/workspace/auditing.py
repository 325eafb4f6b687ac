"""Auditing a work folder's corpus, and writing the sheet to fill in."""

from pathlib import Path

from lanmu.base.files import check_is_new, creating
from lanmu.base.messages import LanmuError
from lanmu.base.paths import is_inside
from lanmu.corpus.sheet_format import check_distinct_in_sheets
from lanmu.tools.audit.audit import audit_corpus
from lanmu.tools.audit.sheet import audit_sheet
from lanmu.tools.sheets.writing import check_sheet_name, write_sheets
from lanmu.train.learner import Purpose
from lanmu.workspace.pipeline import Pipeline
from lanmu.workspace.results import AuditResult


def run_audit(pipeline: Pipeline, model: str, top: int | None, output: Path | None) -> AuditResult:
    if output:
        _check_output(output, pipeline)
    pipeline.segment()
    if output:
        check_distinct_in_sheets(pipeline.corpus.categories)
    findings = audit_corpus(
        pipeline.corpus, pipeline.whole_corpus_data(Purpose.AUDIT), model, top, pipeline.on_event
    )
    if not output:
        return AuditResult(findings.audit, None, 0)
    sheet = audit_sheet(findings, pipeline.corpus)
    with creating(output) as file:
        write_sheets([sheet], file, output)
    return AuditResult(findings.audit, output, len(list(sheet.rows)) - 1)


def _check_output(output: Path, pipeline: Pipeline) -> None:
    check_sheet_name(output)
    check_is_new(output)
    corpus = pipeline.settings.corpus_path
    # Beside the work folder, it is only a loose file that the readers pass over.
    if is_inside(output.resolve(), corpus) and not is_inside(pipeline.work.path, output.resolve().parent):
        raise LanmuError(
            "--output {output}: this would write into the corpus. Name a file elsewhere.", output=output
        )
