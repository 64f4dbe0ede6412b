"""`dualcheck check`: a verdict for every formula in the notes."""

import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from derive import __version__
from derive.check.finding import Verdict
from derive.commands import ALL_WELL, FAULT_FOUND, UNUSABLE
from derive.commands.output import complain, emit, emit_bytes, emit_json, json_text, progress, remark, wants_colour
from derive.errors import InputError
from derive.read.limits import NOTEBOOK_BYTES
from derive.read.load import SUFFIXES
from derive.report.findings.digest import FAULTS, STRICT_FAULTS, VERDICTS, faults_met, plural, summary
from derive.report.findings.github import findings_github
from derive.report.findings.markdown import findings_markdown
from derive.report.findings.patch import for_terminal, patch
from derive.report.findings.proofread import Proofread, failing
from derive.report.findings.records import findings_json
from derive.report.findings.sarif import findings_sarif
from derive.report.findings.terminal import Terminal, findings_text
from derive.workspace.discovery import STANDARD_INPUT
from derive.workspace.job import Job, Outcome, plan_jobs
from derive.workspace.parallel import run_jobs
from derive.workspace.question import find_question
from derive.workspace.saving import holds, save


def run(options: Namespace) -> int:
    jobs = _jobs(options)
    with progress() as show:
        outcomes = run_jobs(jobs, show)
    if not options.fix:
        return _report(jobs, outcomes, options)
    try:
        return _report(jobs, [_saved(outcome) for outcome in outcomes], options)
    except BaseException:
        # The files themselves are asked, since an interruption can come between a write and any record of it.
        for outcome in outcomes:
            if outcome.mend and holds(Path(outcome.report.path), outcome.mend.after):
                remark(f"fixed {plural(outcome.mend.count, 'formula')} in {outcome.report.path}")
        raise


def _report(jobs: Sequence[Job], outcomes: Sequence[Outcome], options: Namespace) -> int:
    reports = [outcome.report for outcome in outcomes]
    errors = [report.error for report in reports if report.error is not None]
    for error in errors:
        complain(error)
    if errors and all(report.error is not None and not report.findings for report in reports):
        return UNUSABLE
    if options.diff:
        _emit_patch(outcomes, options)
    else:
        strict = any(job.settings.strict for job in jobs)
        verdicts = VERDICTS if options.all else STRICT_FAULTS if strict else FAULTS
        _emit_findings(reports, verdicts, _fix_count(outcomes), options)
    if options.diff or options.output:  # otherwise the result itself is on the screen, and says so
        for report in reports:
            for fault in faults_met(report):
                remark(f"{report.path}: {fault}")
    if errors:
        return UNUSABLE
    faulty = any(failing(report, strict=job.settings.strict) for job, report in zip(jobs, reports, strict=True))
    return FAULT_FOUND if faulty else ALL_WELL


def _jobs(options: Namespace) -> list[Job]:
    if options.fix and STANDARD_INPUT in options.paths:
        raise InputError("--fix cannot write to standard input; --diff shows the fixes")
    if options.diff and options.format != "text":
        raise InputError(f"--diff writes a patch, not {options.format}")
    reading = {"preamble": options.preamble, "encoding": options.encoding}
    question = None if options.problem is None else find_question(options.problem, **reading)
    planned = plan_jobs(options.paths, strict=options.strict, question=question, **reading)
    # A report that an earlier run left among the notes is not one of them.
    report = options.output and os.path.realpath(options.output)
    jobs = [
        replace(job, mend=options.fix or options.diff, piped=_piped() if job.path == STANDARD_INPUT else b"")
        for job in planned
        if os.path.realpath(job.path) != report
    ]
    if not jobs:
        remark(f"no notes found in {', '.join(options.paths)} (looked for {', '.join(sorted(SUFFIXES))})")
    return jobs


def _piped() -> bytes:
    if sys.stdin is None:
        raise InputError("standard input is closed")
    return sys.stdin.buffer.read(NOTEBOOK_BYTES + 1)  # enough for the reader to see that it is too much


def _saved(outcome: Outcome) -> Outcome:
    """Write a file's fixes. What is reported is then what remains."""
    mend = outcome.mend
    if mend is None:
        return outcome
    try:
        save(Path(outcome.report.path), mend.before, mend.after)
    except InputError as error:
        return Outcome(replace(outcome.report, error=str(error)))
    return Outcome(mend.report, mend)


def _fix_count(outcomes: Sequence[Outcome]) -> int:
    return sum(outcome.mend.count for outcome in outcomes if outcome.mend)


def _emit_findings(reports: Sequence[Proofread], verdicts: Sequence[Verdict], fixed: int, options: Namespace) -> None:
    match options.format:
        case "text":
            emit(findings_text(reports, verdicts, _terminal(options), fixed), options.output)
        case "json":
            emit_json(findings_json(reports), options.output)
        case "sarif":
            emit(json_text(findings_sarif(reports, verdicts, __version__)), options.output)
        case "github":
            emit(findings_github(reports, verdicts), options.output)
        case "markdown":
            emit(findings_markdown(reports), options.output)
        case "html":
            from derive.report.findings.html import findings_html  # imports the typesetter

            emit(findings_html(reports), options.output)
    if fixed and (options.format != "text" or options.output):
        remark(f"fixed {plural(fixed, 'formula')}")
    if options.output:
        remark(f"{summary(reports)}; wrote {options.output}")


def _emit_patch(outcomes: Sequence[Outcome], options: Namespace) -> None:
    mends = {outcome.report.path: outcome.mend for outcome in outcomes if outcome.mend}
    if options.output is None and sys.stdout.isatty():
        for path, mend in mends.items():
            before, after = (data.decode(options.encoding) for data in (mend.before, mend.after))
            emit(for_terminal(path, before, after, _terminal(options)), None)
    elif mends or options.output:
        names = _names_in_patch(list(mends))
        emit_bytes(
            b"".join(patch(names[path], mend.before, mend.after) for path, mend in mends.items()), options.output
        )
    reports = [outcome.report for outcome in outcomes]
    remark(f"{summary(reports)}; --fix would mend {plural(_fix_count(outcomes), 'formula')}")


def _names_in_patch(paths: list[str]) -> dict[str, str]:
    """`patch` and `git apply` take only a plain path down from their folder, with no symbolic link in it."""
    real = {path: Path(path).resolve() for path in paths if path != STANDARD_INPUT}
    folder = Path.cwd().resolve()
    if not all(file.is_relative_to(folder) for file in real.values()):
        folder = Path(os.path.commonpath([file.parent for file in real.values()]))
        remark(f"a patch cannot reach outside the folder that it is applied in, so apply this one in {folder}")
    return {path: real[path].relative_to(folder).as_posix() if path in real else path for path in paths}


def _terminal(options: Namespace) -> Terminal:
    colour = wants_colour(options.output)
    on_screen = options.output is None and sys.stdout.isatty()
    return Terminal(colour, shutil.get_terminal_size().columns) if on_screen else Terminal(colour)
