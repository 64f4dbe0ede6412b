"""The proofreading report in Markdown, as GitHub renders it."""

from collections.abc import Callable, Iterator, Sequence

from derive.check.finding import FileReport, Finding
from derive.report.findings.digest import (
    FAULTS,
    MEANINGS,
    SIGNS,
    Group,
    count_verdicts,
    coverage,
    coverage_in_words,
    details,
    edit_of,
    grouped,
    is_doubtful,
    label_of,
    place_in_words,
    plural,
    summary,
)
from derive.report.findings.excerpt import excerpt
from derive.report.findings.marking import mark_of, needs_table, table_header
from derive.report.findings.proofread import Proofread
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
Show = Callable[[str, str], str]  # a formula, from its source and from the same with macros expanded


def findings_markdown(reports: Sequence[Proofread]) -> str:
    """The errata of every file, and then all formulas in order."""
    counts = count_verdicts(reports)
    legend = [f"| {SIGNS[verdict]} {verdict} | {count} | {MEANINGS[verdict]} |" for verdict, count in counts.items()]
    blocks = [
        "# Proofreading report",
        *_overview(reports),
        "## Errata",
        *_all_errata(reports, _as_source),
        "## Every formula",
        "\n".join(["| Verdict | Count | Meaning |", "|---|--:|---|", *legend]),
        *(block for report in reports for block in _formulas(report)),
    ]
    return "\n\n".join(blocks) + "\n"


def notebook_findings(reports: Sequence[Proofread]) -> str:
    """What Jupyter shows: the coverage and the errata, with each fault typeset."""
    return "\n\n".join([*_overview(reports), *_all_errata(reports, _typeset)]) + "\n"


def _overview(reports: Sequence[Proofread]) -> Iterator[str]:
    yield f"**{coverage_in_words(reports)}.** {summary(reports)}."
    if needs_table(reports):
        header = table_header(reports)
        rows = [header, ["---"] * len(header), *([_text(entry.text) for entry in mark_of(r)] for r in reports)]
        yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _all_errata(reports: Sequence[FileReport], show: Show) -> Iterator[str]:
    if coverage(reports)[0] and not any(grouped(report.findings, FAULTS) for report in reports):
        yield "No formula was found wrong."
    for report in reports:
        yield from _errata(report, show)


def _errata(report: FileReport, show: Show) -> Iterator[str]:
    groups = grouped(report.findings, FAULTS)
    if groups or report.error or report.notices:
        yield f"### {markdown_code(report.path)}"
    if report.error:
        yield f"**Not checked:** {_text(report.error)}"
    yield from (f"**Note:** {_text(notice)}" for notice in report.notices)
    for number, group in enumerate(groups, 1):
        marker = f"{number}. "
        yield marker + _erratum(group, show).replace("\n", "\n" + " " * len(marker))


def _erratum(group: Group, show: Show) -> str:
    finding = group.first
    lines = [f"**{place_in_words(finding.place).capitalize()}** ({label_of(finding)}): {_text(finding.message)}"]
    lines.append(f"- Written: {_amendment(finding, show)}")
    if group.copies:
        lines.append(f"- The same on {'; '.join(place_in_words(copy.place) for copy in group.copies)}.")
    lines += [f"- It carries over to {place_in_words(f.place)}: {_amendment(f, show)}" for f in group.consequences]
    return "\n".join(lines)


def _amendment(finding: Finding, show: Show) -> str:
    edit, verb = edit_of(finding), "perhaps" if finding.fix is None else "should be"
    written = show(finding.source, finding.written_latex)
    return written if edit is None else f"{written}, {verb} {show(edit, finding.fix_latex)}"


def _as_source(source: str, latex: str) -> str:
    return markdown_code(source)


def _typeset(source: str, latex: str) -> str:
    return _cell(latex, github=False) if latex else markdown_code(source)


def _formulas(report: FileReport) -> Iterator[str]:
    if not report.findings:
        return
    yield f"### {markdown_code(report.path)}, {plural(len(report.findings), 'finding')}"
    for finding in report.findings:
        verdict = f"{SIGNS[finding.verdict]} {finding.verdict}"
        place = place_in_words(finding.place).capitalize()
        yield f"**{place}: {verdict}** ({markdown_code(finding.code)}) {_text(finding.message)}".rstrip()
        yield from _forms(finding)
        if lines := details(finding, fully=True):
            yield "\n".join(f"- {label.capitalize()}: {_text('; '.join(text.splitlines()))}" for label, text in lines)


def _forms(finding: Finding) -> Iterator[str]:
    """The formula as it was read; for a fault, as written and as corrected."""
    if edit_of(finding) is not None:
        label = "Suggested" if finding.fix is None else "Corrected"
        if all(latex and only_typesets(latex) for latex in (finding.written_latex, finding.fix_latex)):
            yield f"| Written | {label} |\n|---|---|\n| {_cell(finding.written_latex)} | {_cell(finding.fix_latex)} |"
        written, fixed = excerpt(finding, EXCERPT_WIDTH)
        rows = [("-", row) for row in written if row.line] + [("+", row) for row in fixed]
        lines = [f"{sign} {row.text}" + (f"\n  {row.underline}" if row.underline else "") for sign, row in rows]
        if finding.fix is None:
            yield "A suggestion, which `--fix` does not write:"
        yield markdown_fence("\n".join(lines), "diff")
    elif finding.verdict in FAULTS or is_doubtful(finding) or not finding.read_as:
        yield markdown_fence(finding.source, "latex")
    if finding.read_as:
        yield "Read as:"
        yield markdown_display(finding.read_as)


def _text(text: str) -> str:
    return markdown_text(one_line(text))


def _cell(latex: str, *, github: bool = True) -> str:
    """Typeset within a line. A row of a chain needs an environment for its `&`."""
    line = one_line(latex)
    if "&" in line and r"\begin" not in line:
        line = rf"\begin{{aligned}} {line} \end{{aligned}}"
    return markdown_math(rf"\displaystyle {line}", github=github)
