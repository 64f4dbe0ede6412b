"""Check one file under its settings, and work out what its fixes make of it."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from derive.check.finding import FileReport, Finding
from derive.check.run import check_document
from derive.errors import InputError
from derive.read.document import Document
from derive.read.load import from_bytes, load
from derive.read.rewrite import Replacement, rewrite
from derive.report.findings.proofread import Proofread, proofread
from derive.workspace.discovery import STANDARD_INPUT, find_notes
from derive.workspace.question import Question
from derive.workspace.settings import Settings, SettingsFinder

# Fixes that are each right can overlap or clash, so the file is checked again after each batch.
MOST_RECHECKS = 24


@dataclass(frozen=True)
class Job:
    path: str
    settings: Settings
    encoding: str = "utf-8-sig"
    question: Question | None = None
    mend: bool = False
    piped: bytes = b""  # the notes, where they come from standard input


@dataclass(frozen=True)
class Mend:
    """A file's bytes before and after its fixes, and the findings that remain."""

    before: bytes
    after: bytes
    count: int
    report: Proofread


@dataclass(frozen=True)
class Outcome:
    report: Proofread
    mend: Mend | None = None


def plan_jobs(
    paths: Sequence[str],
    *,
    preamble: Sequence[Path] = (),
    strict: bool = False,
    encoding: str = "utf-8-sig",
    question: Question | None = None,
) -> list[Job]:
    """One job for each file, with the caller's choices added to the settings of the file's folder."""
    for file in preamble:
        if not file.is_file():
            raise InputError(f"the preamble {file} is not a file")
    finder = SettingsFinder()
    found = find_notes(paths, finder)
    # The question often lies among the answers.
    posed = question and question.path and os.path.realpath(question.path)
    notes = [path for path in found if os.path.realpath(path) != posed]
    if found and not notes:
        raise InputError(f"{found[0]} is the problem itself; name the notes that are to be held to it")
    jobs = []
    for path in notes:
        own = finder.for_folder(Path(path).parent)
        settings = replace(own, preamble=(*own.preamble, *preamble), strict=own.strict or strict)
        jobs.append(Job(path, settings, encoding, question))
    return jobs


def run_job(job: Job) -> Outcome:
    """Whatever goes wrong with this file becomes its report's error, so that other files are still checked."""
    try:
        report = check_file(job)
        return Outcome(report, _mend(job, report) if job.mend else None)
    except InputError as error:
        return failed(job, str(error))
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        return failed(job, f"not checked, through a fault in dualcheck ({type(error).__name__}: {error})")


def failed(job: Job, reason: str) -> Outcome:
    named = job.path != STANDARD_INPUT and str(Path(job.path)) in reason
    return Outcome(Proofread(job.path, error=reason if named else f"{job.path}: {reason}"))


def check_file(job: Job, content: bytes | None = None) -> Proofread:
    """The findings in the job's file, or those that it would have if it held `content`."""
    document, problem = _read(job, content), job.question.read() if job.question else None
    report = replace(check_document(document, job.settings.assume, problem), path=job.path)
    kept = tuple(finding for finding in report.findings if finding.code not in job.settings.ignore)
    if ignored := len(report.findings) - len(kept):
        notice = f"{ignored} {'finding' if ignored == 1 else 'findings'} left out by `ignore` in pyproject.toml"
        report = replace(report, findings=kept, notices=(*report.notices, notice))
    return proofread(report, document, problem)


def _read(job: Job, content: bytes | None) -> Document:
    if job.path == STANDARD_INPUT:
        data = job.piped if content is None else content
        return from_bytes(data, _suffix(job), encoding=job.encoding, preambles=job.settings.preamble)
    return load(Path(job.path), encoding=job.encoding, preambles=job.settings.preamble, content=content)


def _suffix(job: Job) -> str:
    """Standard input has no name, so its content tells a notebook or LaTeX from Markdown."""
    if job.path != STANDARD_INPUT:
        return Path(job.path).suffix.lower()
    text = job.piped.decode(job.encoding, errors="replace")
    if text.lstrip().startswith("{") and '"nbformat"' in text:
        return ".ipynb"
    return ".tex" if "\\begin{document}" in text and "```" not in text else ".md"


def _mend(job: Job, report: Proofread) -> Mend | None:
    """Apply fixes for as long as a fresh check of the whole file finds it the better for them."""
    batches = [_replacements(report.findings)]
    if not any(batches):
        return None
    before = data = job.piped if job.path == STANDARD_INPUT else Path(job.path).read_bytes()
    notebook = _suffix(job) == ".ipynb"
    count = 0
    for _ in range(MOST_RECHECKS):
        if not any(batches):
            break
        batch = batches.pop(0)
        edited = rewrite(data, batch, notebook=notebook, encoding=job.encoding)
        recheck = check_file(job, edited)
        # Each fix must pay: one that only trades a fault for another is not written.
        if recheck.error is None and _gain(report, recheck) >= len(batch):
            data, report, count = edited, recheck, count + len(batch)
            batches = [_replacements(report.findings)]
        elif len(batch) > 1:
            batches[:0] = [batch[: len(batch) // 2], batch[len(batch) // 2 :]]
    return Mend(before, data, count, report) if count else None


def _gain(old: FileReport, new: FileReport) -> int:
    """How many formulas were put right. A fix can bring to light a fault in a formula that was unchecked before."""
    before, after = (Counter(finding.verdict for finding in report.findings) for report in (old, new))
    newly_sound = sum(after[verdict] - before[verdict] for verdict in ("proved", "tested", "given"))
    return max(before["wrong"] - after["wrong"], newly_sound)


def _replacements(findings: Sequence[Finding]) -> list[Replacement]:
    """The fixes of wrong formulas, in the order of the file, less any that overlaps an earlier one."""
    offered = [
        Replacement(f.place.cell, f.place.line, f.place.column, f.place.end_line, f.place.end_column, f.fix)
        for f in findings
        if f.verdict == "wrong" and f.fix is not None
    ]
    chosen: list[Replacement] = []
    reached = (0, 0, 0)
    for edit in sorted(offered, key=lambda e: (e.cell or 0, e.line, e.column, e.end_line, e.end_column)):
        if (edit.cell or 0, edit.line, edit.column) >= reached:
            chosen.append(edit)
            reached = (edit.cell or 0, edit.end_line, edit.end_column)
    return chosen
