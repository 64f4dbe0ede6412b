"""Findings as the fields of `check --format json`."""

from collections.abc import Sequence
from dataclasses import asdict

from derive.check.finding import FileReport, Finding


def findings_json(reports: Sequence[FileReport]) -> dict[str, object]:
    return {"files": [_file(report) for report in reports]}


def _file(report: FileReport) -> dict[str, object]:
    fields: dict[str, object] = {"path": report.path, "findings": [_finding(finding) for finding in report.findings]}
    if report.error is not None:
        fields["error"] = report.error
    if report.notices:
        fields["notices"] = list(report.notices)
    return fields


def _finding(finding: Finding) -> dict[str, object]:
    place, origin = finding.place, finding.follows_from
    return {
        "line": place.line,
        "end_line": place.end_line,
        "column": place.column,
        "cell": place.cell,
        "verdict": finding.verdict,
        "code": finding.code,
        "message": finding.message,
        "source": finding.source,
        "read_as": finding.read_as,
        "assuming": list(finding.assuming),
        "follows_from": origin and {"cell": origin.cell, "line": origin.line},
        "counterexample": finding.counterexample and asdict(finding.counterexample),
        "fix": finding.fix,
        "suggestion": finding.suggestion,
        "problem": finding.problem or None,
    }
