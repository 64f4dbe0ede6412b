"""Findings as a compiler prints them: place, code, the source underlined, the counterexample and the fix."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derive.check.finding import FileReport, Verdict
from derive.report.findings.digest import FAULTS, Group, count_verdicts, details, grouped, location, plural, summary
from derive.report.findings.excerpt import Row, excerpt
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
    reports: Sequence[FileReport], verdicts: Sequence[Verdict] = FAULTS, terminal: Terminal = PLAIN, fixed: int = 0
) -> str:
    """The findings with these verdicts, and then the count of all. `fixed` counts the fixes just written."""
    blocks = []
    for report in reports:
        path = one_line(report.path)
        groups = grouped(report.findings, verdicts)
        blocks += ["\n".join(_block(path, group, terminal, readings="proved" in verdicts)) for group in groups]
        blocks += [f"{terminal.paint(path, 'strong')}: note: {one_line(notice)}" for notice in report.notices]
    closing = [*_hints(reports, verdicts, fixed), terminal.paint(summary(reports), "strong")]
    return "\n\n".join([*blocks, "\n".join(closing)]) + "\n"


def _hints(reports: Sequence[FileReport], verdicts: Sequence[Verdict], fixed: int) -> Iterator[str]:
    if fixed:
        yield f"Fixed {plural(fixed, 'formula')}."
    elif fixable := sum(f.verdict == "wrong" and f.fix is not None for report in reports for f in report.findings):
        yield f"{plural(fixable, 'formula')} can be fixed: --diff shows how, and --fix writes it."
    if "unchecked" not in verdicts and count_verdicts(reports)["unchecked"]:
        yield "--strict or --all shows what was left unchecked, and why."


def _block(path: str, group: Group, terminal: Terminal, *, readings: bool) -> Iterator[str]:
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
        yield from underlined(row, "fix", "~", "added")
    notes = [("read as", one_line(finding.read_as))] if readings and finding.read_as else []
    notes += details(finding)
    for repeat in group.repeats:
        place, same = location(path, repeat.place), repeat.message == finding.message
        notes.append(("repeated at", place) if same else ("leads to", f"{place}: {one_line(repeat.message)}"))
    for name, text in notes:
        indented = printable(text).replace("\n", "\n" + " " * (gutter + len(name) + 5))
        yield f"{' ' * gutter} {paint('=', 'frame')} {paint(name, 'strong')}: {indented}"
