"""Findings as a compiler prints them: place, code, the source underlined, the counterexample and the fix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.check.finding import FileReport, Verdict
from derive.report.findings.digest import FAULTS, VERDICTS, Group, details, grouped, is_shown, location, plural, summary
from derive.report.findings.excerpt import Row, excerpt, width_of
from derive.report.findings.marking import Entry, mark_of, needs_table, table_header
from derive.report.findings.proofread import Proofread
from derive.report.plain import one_line, printable

ANSI = {
    "wrong": "1;31",
    "warning": "1;33",
    "unchecked": "1;35",
    "proved": "1;32",
    "tested": "1;36",
    "given": "2",
    "added": "32",
    "removed": "31",
    "frame": "34",
    "strong": "1",
}


@dataclass(frozen=True)
class Terminal:
    colour: bool = False
    width: int = 110

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{ANSI[style]}m{text}\x1b[0m" if self.colour and text else text


PLAIN = Terminal()


def findings_text(
    reports: Sequence[Proofread], verdicts: Sequence[Verdict] = FAULTS, terminal: Terminal = PLAIN, fixed: int = 0
) -> str:
    """The findings with these verdicts, and then the count of all. `fixed` counts the fixes just written."""
    blocks = [_table(reports, terminal)] if needs_table(reports) else []
    fully = verdicts == VERDICTS
    for report in reports:
        path = one_line(report.path)
        groups = list(map(Group, report.findings)) if fully else grouped(report.findings, verdicts)
        blocks += ["\n".join(_block(path, group, terminal, fully=fully)) for group in groups]
        blocks += [f"{terminal.paint(path, 'strong')}: note: {one_line(notice)}" for notice in report.notices]
    closing = [*_hints(reports, verdicts, fixed), terminal.paint(summary(reports), "strong")]
    return "\n\n".join([*blocks, "\n".join(closing)]) + "\n"


def _table(reports: Sequence[Proofread], terminal: Terminal) -> str:
    rows = [tuple(map(Entry, table_header(reports))), *map(mark_of, reports)]
    widths = [max(width_of(one_line(entry.text)) for entry in column) for column in zip(*rows, strict=True)]

    def cell(entry: Entry, width: int) -> str:
        text = one_line(entry.text)
        return (terminal.paint(text, entry.tone) if entry.tone else text) + " " * (width - width_of(text))

    header, *lines = ("  ".join(map(cell, row, widths)).rstrip() for row in rows)
    return "\n".join([terminal.paint(header, "strong"), *lines])


def _hints(reports: Sequence[FileReport], verdicts: Sequence[Verdict], fixed: int) -> Iterator[str]:
    findings = [finding for report in reports for finding in report.findings]
    if fixed:
        yield f"Fixed {plural(fixed, 'formula')}."
    elif fixable := sum(f.verdict == "wrong" and f.fix is not None for f in findings):
        yield f"{plural(fixable, 'formula')} can be fixed: --diff shows how, and --fix writes it."
    if any(f.suggestion is not None and is_shown(f, verdicts) and not f.follows_from for f in findings):
        yield "A line marked `try` is a suggestion, which --fix does not write."
    if any(f.verdict == "unchecked" and not is_shown(f, verdicts) for f in findings):
        yield "--strict or --all shows what was left unchecked, and why."


def _block(path: str, group: Group, terminal: Terminal, *, fully: bool) -> Iterator[str]:
    finding, paint = group.first, terminal.paint
    label = paint(f"{finding.verdict}[{finding.code}]", finding.verdict)
    yield f"{paint(location(path, finding.place), 'strong')}: {label}: {one_line(finding.message)}"
    gutter = max(3, len(str(finding.place.end_line)))
    written, fixed = excerpt(finding, max(40, terminal.width - gutter - 3))

    def framed(margin: object, text: str) -> str:
        return f"{paint(f'{margin:>{gutter}} |', 'frame')} {text}".rstrip()

    def underlined(row: Row, margin: object, mark: str, style: str) -> Iterator[str]:
        yield framed(margin, row.text)
        if row.underline:
            yield framed("", paint(row.underline.replace("^", mark), style))

    for row in written:
        yield from underlined(row, "…" if row.line is None else row.line, "^", finding.verdict)
    for row in fixed:
        yield from underlined(row, "try" if finding.fix is None else "fix", "~", "added")
    notes = [("read as", one_line(finding.read_as))] if fully and finding.read_as else []
    notes += details(finding, fully=fully)
    for repeat in group.repeats:
        place, same = location(path, repeat.place), repeat.message == finding.message
        notes.append(("repeated at", place) if same else ("leads to", f"{place}: {one_line(repeat.message)}"))
    for name, text in notes:
        indented = printable(text).replace("\n", "\n" + " " * (gutter + len(name) + 5))
        yield f"{' ' * gutter} {paint('=', 'frame')} {paint(name, 'strong')}: {indented}"
