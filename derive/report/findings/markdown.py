"""The proofreading report in Markdown, as GitHub renders it."""

from collections.abc import Iterator, Sequence

from derive.check.finding import FileReport, Finding
from derive.report.findings.digest import (
    FAULTS,
    MEANINGS,
    SIGNS,
    Group,
    count_verdicts,
    details,
    grouped,
    place_in_words,
    plural,
    summary,
)
from derive.report.findings.excerpt import excerpt
from derive.report.markdown import (
    markdown_code,
    markdown_display,
    markdown_fence,
    markdown_math,
    markdown_text,
    only_typesets,
)
from derive.report.plain import one_line

EXCERPT_WIDTH = 100


def findings_markdown(reports: Sequence[FileReport]) -> str:
    """The errata of every file, and then all formulas in order."""
    counts = count_verdicts(reports)
    legend = [f"| {SIGNS[verdict]} {verdict} | {count} | {MEANINGS[verdict]} |" for verdict, count in counts.items()]
    blocks = [
        "# Proofreading report",
        f"{summary(reports)}.",
        "## Errata",
        *([block for report in reports for block in _errata(report)] or ["No formula was found wrong."]),
        "## Every formula",
        "\n".join(["| Verdict | Count | Meaning |", "|---|--:|---|", *legend]),
        *(block for report in reports for block in _formulas(report)),
    ]
    return "\n\n".join(blocks) + "\n"


def _errata(report: FileReport) -> Iterator[str]:
    groups = grouped(report.findings, FAULTS)
    if groups or report.error:
        yield f"### {markdown_code(report.path)}"
    if report.error:
        yield f"**Not checked:** {_text(report.error)}"
    for number, group in enumerate(groups, 1):
        marker = f"{number}. "
        yield marker + _erratum(group).replace("\n", "\n" + " " * len(marker))


def _erratum(group: Group) -> str:
    finding = group.first
    lines = [f"**{place_in_words(finding.place).capitalize()}** ({finding.verdict}): {_text(finding.message)}"]
    lines.append(f"- Written: {_amendment(finding)}")
    if group.copies:
        lines.append(f"- The same on {'; '.join(place_in_words(copy.place) for copy in group.copies)}.")
    lines += [f"- It carries over to {place_in_words(f.place)}: {_amendment(f)}" for f in group.consequences]
    return "\n".join(lines)


def _amendment(finding: Finding) -> str:
    return markdown_code(finding.source) + ("" if finding.fix is None else f", should be {markdown_code(finding.fix)}")


def _formulas(report: FileReport) -> Iterator[str]:
    if report.error and not report.findings:
        return
    yield f"### {markdown_code(report.path)}, {plural(len(report.findings), 'finding')}"
    yield from (f"Note: {_text(notice)}" for notice in report.notices)
    for finding in report.findings:
        verdict = f"{SIGNS[finding.verdict]} {finding.verdict}"
        place = place_in_words(finding.place).capitalize()
        yield f"**{place}: {verdict}** ({markdown_code(finding.code)}) {_text(finding.message)}".rstrip()
        yield from _forms(finding)
        if lines := details(finding):
            yield "\n".join(f"- {label.capitalize()}: {_text('; '.join(text.splitlines()))}" for label, text in lines)


def _forms(finding: Finding) -> Iterator[str]:
    """The formula as it was read; for a fault, as written and as corrected."""
    if finding.fix is not None:
        if all(latex and only_typesets(latex) for latex in (finding.written_latex, finding.fix_latex)):
            yield f"| Written | Corrected |\n|---|---|\n| {_cell(finding.written_latex)} | {_cell(finding.fix_latex)} |"
        written, fixed = excerpt(finding, EXCERPT_WIDTH)
        rows = [("-", row) for row in written if row.line] + [("+", row) for row in fixed]
        lines = [f"{sign} {row.text}" + (f"\n  {row.underline}" if row.underline else "") for sign, row in rows]
        yield markdown_fence("\n".join(lines), "diff")
    elif finding.verdict in FAULTS or not finding.read_as:
        yield markdown_fence(finding.source, "latex")
    if finding.read_as:
        yield "Read as:"
        yield markdown_display(finding.read_as)


def _text(text: str) -> str:
    return markdown_text(one_line(text))


def _cell(latex: str) -> str:
    """Typeset inside a table. A row of a chain needs an environment for its `&`."""
    line = one_line(latex)
    if "&" in line and r"\begin" not in line:
        line = rf"\begin{{aligned}} {line} \end{{aligned}}"
    return markdown_math(rf"\displaystyle {line}")
