"""Findings as the workflow commands by which GitHub Actions annotates a pull request."""

from collections.abc import Sequence

from derive.check.finding import FileReport, Place, Verdict
from derive.report.findings.digest import VERDICTS, as_message, faults_met, is_shown, summary
from derive.report.plain import printable

COMMAND_OF_VERDICT = {"wrong": "error", "warning": "warning"}


def findings_github(reports: Sequence[FileReport], verdicts: Sequence[Verdict]) -> str:
    lines = []
    for report in reports:
        if report.error:
            lines.append(_command("error", report.error, file=report.path, title="dualcheck"))
        for notice in report.notices:
            name = "warning" if notice in faults_met(report) else "notice"
            lines.append(_command(name, notice, file=report.path, title="dualcheck"))
        for finding in report.findings:
            if is_shown(finding, verdicts):
                name = COMMAND_OF_VERDICT.get(finding.verdict, "notice")
                title = f"dualcheck ({finding.code})"
                message = as_message(finding, fully=verdicts == VERDICTS)
                lines.append(_command(name, message, file=report.path, **_span(finding.place), title=title))
    return "\n".join([*lines, summary(reports)])


def _span(place: Place) -> dict[str, int]:
    if place.cell is not None:  # a cell's lines are not the file's, so the message names them
        return {}
    # GitHub takes columns only within one line, and counts the last character in.
    columns = {"col": place.column, "endColumn": max(place.column, place.end_column - 1)}
    return {"line": place.line, "endLine": place.end_line, **(columns if place.line == place.end_line else {})}


def _command(name: str, message: str, **properties: object) -> str:
    values = {key: _escaped(str(value)).replace(":", "%3A").replace(",", "%2C") for key, value in properties.items()}
    return f"::{name} {','.join(f'{key}={value}' for key, value in values.items())}::{_escaped(message)}"


def _escaped(text: str) -> str:
    return printable(text).replace("%", "%25").replace("\n", "%0A")
