"""Findings as a SARIF 2.1.0 log, for code scanning and editors."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import quote

from derive.check.codes import CODES
from derive.check.finding import FileReport, Finding, Place, Verdict
from derive.report.findings.digest import VERDICTS, as_message, faults_met, is_shown

# SARIF gives a level only to results of the kind "fail".
KIND_AND_LEVEL = {
    "wrong": ("fail", "error"),
    "warning": ("fail", "warning"),
    "unchecked": ("fail", "note"),
    "proved": ("pass", "none"),
    "tested": ("pass", "none"),
    "given": ("informational", "none"),
}


def findings_sarif(reports: Sequence[FileReport], verdicts: Sequence[Verdict], version: str) -> Mapping[str, object]:
    shown = [(report.path, f) for report in reports for f in report.findings if is_shown(f, verdicts)]
    codes = sorted({finding.code for _, finding in shown})
    rules = [{"id": code, "shortDescription": _message(CODES.get(code, code))} for code in codes]
    errors = [_notification(report.path, "error", report.error) for report in reports if report.error]
    notices = [
        _notification(report.path, "warning" if notice in faults_met(report) else "note", notice)
        for report in reports
        for notice in report.notices
    ]
    run = {
        "tool": {"driver": {"name": "dualcheck", "version": version, "rules": rules}},
        "invocations": [{"executionSuccessful": not errors, "toolExecutionNotifications": errors + notices}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(path, finding, fully=verdicts == VERDICTS) for path, finding in shown],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _result(path: str, finding: Finding, *, fully: bool) -> dict[str, object]:
    kind, level = KIND_AND_LEVEL[finding.verdict]
    result: dict[str, object] = {
        "ruleId": finding.code,
        "kind": kind,
        "level": level,
        "message": _message(as_message(finding, fully=fully)),
        "locations": [{"physicalLocation": {"artifactLocation": _artifact(path), "region": _region(finding.place)}}],
    }
    # Tools apply `fixes` unasked, so a suggestion stays in the message.
    if finding.fix is not None and finding.place.cell is None:
        replacement = {"deletedRegion": _region(finding.place), "insertedContent": {"text": finding.fix}}
        result["fixes"] = [{"artifactChanges": [{"artifactLocation": _artifact(path), "replacements": [replacement]}]}]
    return result


def _notification(path: str, level: str, text: str) -> dict[str, object]:
    location = {"physicalLocation": {"artifactLocation": _artifact(path)}}
    return {"level": level, "message": _message(text), "locations": [location]}


def _message(text: str) -> dict[str, str]:
    """Braces would be read as placeholders, and `[a](b)` as a link."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("](", "] (")}


def _artifact(path: str) -> dict[str, str]:
    file = Path(path)
    return {"uri": file.as_uri() if file.is_absolute() else quote(os.fsencode(file.as_posix()))}


def _region(place: Place) -> dict[str, int]:
    if place.cell is not None:  # a cell's lines are not the file's, so the message names them
        return {"startLine": 1}
    return {
        "startLine": place.line,
        "startColumn": place.column,
        "endLine": place.end_line,
        "endColumn": place.end_column,
    }
