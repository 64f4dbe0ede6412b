"""A file's report together with the notes that it speaks of."""

from dataclasses import dataclass, field, replace

from derive.check.finding import FileReport
from derive.read.document import Document
from derive.report.findings.digest import NO_FORMULA, STRICT_FAULTS, holds_no_formula
from derive.report.findings.manuscript import Manuscript, manuscript_of, rows_in


@dataclass(frozen=True)
class Proofread(FileReport):
    notes: Manuscript = field(default=(), repr=False)
    question: Manuscript = field(default=(), repr=False)  # the problem that was set, if one was


def proofread(report: FileReport, document: Document, problem: Document | None = None) -> Proofread:
    notes = manuscript_of(document, report.findings)
    notices = report.notices if any(rows_in(notes)) else (NO_FORMULA, *report.notices)
    question = manuscript_of(problem) if problem else ()
    return Proofread(**vars(replace(report, notices=notices)), notes=notes, question=question)


def failing(report: Proofread, *, strict: bool) -> bool:
    """Whether a file has a wrong formula or, if `strict`, a warning, an unchecked formula or an answer with none."""
    if strict and report.question and holds_no_formula(report):
        return True
    return any(finding.verdict in (STRICT_FAULTS if strict else ("wrong",)) for finding in report.findings)
