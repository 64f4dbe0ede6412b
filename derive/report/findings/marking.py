"""One line for each file: its first error, what only follows from that, and how it ends."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from derive.check.finding import Finding, Place, Verdict
from derive.report.findings.digest import (
    CLAIMS,
    count_verdicts,
    coverage,
    faults_met,
    grouped,
    holds_no_formula,
    is_doubtful,
    place_in_words,
)
from derive.report.findings.manuscript import rows_in
from derive.report.findings.proofread import Proofread

_VALUE = re.compile(r"(?=.*\d)(?:\\(?:[td]?frac|sqrt|left|right)|[\d\W])+", re.S)
_TONES: dict[str, Verdict] = {"right": "proved", "wrong": "wrong"}


class Entry(NamedTuple):
    """One cell of the table."""

    text: str = ""
    tone: Verdict | None = None
    place: Place | None = None


class Mark(NamedTuple):
    file: Entry
    decided: Entry = Entry()
    first_error: Entry = Entry()
    following: Entry = Entry()
    other_errors: Entry = Entry()
    ending: Entry = Entry("unchecked", "warning")


def needs_table(reports: Sequence[Proofread]) -> bool:
    return len(reports) > 1 or any(report.question for report in reports)


def table_header(reports: Sequence[Proofread]) -> tuple[str, ...]:
    ending = "Final answer" if any(report.question for report in reports) else "Last claim"
    return "File", "Decided", "First error", "Follow-on lines", "Other errors", ending


def mark_of(report: Proofread) -> Mark:
    file = Entry(report.path)
    if report.error and not report.findings:
        return Mark(file, first_error=Entry("could not be checked", "warning"))
    if holds_no_formula(report):
        return Mark(file, first_error=Entry("no formula found", "warning"))
    decided, claims = coverage([report])
    mark = Mark(file, Entry(f"{decided} of {claims}"), ending=_ending(report))
    errors = [group for group in grouped(report.findings, ("wrong",)) if group.first.verdict == "wrong"]
    if not errors:
        return mark._replace(first_error=_short_of_an_error(report))
    first, lines = errors[0], {_line(group.first) for group in errors}
    # A line with an error of its own does not only follow.
    following = set(map(_line, first.repeats)) - lines
    return mark._replace(
        first_error=Entry(place_in_words(first.first.place), "wrong", first.first.place),
        following=Entry(str(len(following))),
        other_errors=Entry(str(len(lines) - 1)),
    )


def _line(finding: Finding) -> tuple[int | None, int]:
    return finding.place.cell, finding.place.line


def _short_of_an_error(report: Proofread) -> Entry:
    if doubt := next(filter(is_doubtful, report.findings), None):
        return Entry(f"perhaps {place_in_words(doubt.place)}", "warning", doubt.place)
    if faults_met(report):
        return Entry("fault in dualcheck", "warning")
    if not coverage([report])[0]:
        return Entry("nothing decided", "warning")
    return Entry("none found", "warning") if count_verdicts([report])["unchecked"] else Entry("none", "proved")


def _may_be_answer(finding: Finding) -> bool:
    """A bare number, or an answer taken for a definition, must not pass on the strength of an earlier line."""
    is_value = finding.code == "mention" and _VALUE.fullmatch(finding.written_latex) is not None
    return is_value or finding.code in ("definition", "ignored")


def _ending(report: Proofread) -> Entry:
    """The verdict on the last row that says something: a line of the file, or one of a displayed formula."""
    said = [f for f in report.findings if f.verdict in CLAIMS or f.code == "condition" or _may_be_answer(f)]
    if not said:
        return Entry("unchecked", "warning")
    last = said[-1]
    beside = next((row.findings for row in rows_in(report.notes) if last in row.findings), ())
    row = [finding for finding in said if finding in beside or _line(finding) == _line(last)]
    verdicts = {finding.verdict for finding in row}
    word = "unchecked"
    if "wrong" in verdicts:
        word = "wrong"
    elif any(map(is_doubtful, row)):
        word = "doubtful"
    elif verdicts & {"proved", "tested"} and "unchecked" not in verdicts and not any(map(_may_be_answer, row)):
        word = "right"
    return Entry(f"{word} ({place_in_words(last.place)})", _TONES.get(word, "warning"), last.place)
