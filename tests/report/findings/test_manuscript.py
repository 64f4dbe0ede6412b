import json
import pickle

from derive.report.findings.manuscript import Display, Paragraph, Title, rows_in
from tests.report.findings.samples import finding, found_in, report_on


def outline(report):
    def spelt(part):
        return part if isinstance(part, str) else f"[{' / '.join(line.right for line in part.lines)}]"

    parts = (block.rows if isinstance(block, Display) else block.content for block in report.notes)
    return [(type(block), "".join(map(spelt, own)).strip()) for block, own in zip(report.notes, parts, strict=True)]


def test_headings_paragraphs_and_displays_keep_their_order():
    notes = "# On $w$\n\nFirst $a$ here.\n\nSecond:\n$$b$$\nafter.\n\n<!-- dualcheck: ignore -->\n## $c$\n"
    assert outline(report_on(notes)) == [
        (Title, "On [w]"),
        (Paragraph, "First [a] here."),
        (Paragraph, "Second:"),
        (Display, "[b]"),
        (Paragraph, "after."),
        (Title, "[c]"),
    ]


def test_slides_and_exercises_get_their_titles_once():
    notes = r"\begin{frame}\frametitle{Duals} a \end{frame} \begin{frame} \begin{exercise} b \end{exercise}\end{frame}"
    assert outline(report_on(notes, path="n.tex")) == [
        (Title, "Duals"),
        (Paragraph, "a"),
        (Title, ""),
        (Title, "Exercise"),
        (Paragraph, "b"),
    ]


def test_each_finding_stands_at_its_row_and_a_row_without_one_joins_the_row_above():
    notes = "$$\\begin{aligned}\na &= b \\\\\n &+ c \\\\\nd &= e, f = g\n\\end{aligned}$$"
    findings = [found_in(notes, source) for source in ("a &= b", "d &= e", "f = g")]
    rows = list(rows_in(report_on(notes, *findings).notes))
    assert [(row.line, len(row.lines), list(row.findings)) for row in rows] == [
        (2, 2, findings[:1]),
        (4, 1, findings[1:]),
    ]


def test_the_rows_that_one_macro_makes_get_their_own_findings():
    notes = "\\newcommand{\\both}{a &= b \\\\ c &= d}\n\\begin{align}\\both\\end{align}"
    findings = [finding(r"\both", line=2, lead=r"\begin{align}", written_latex=text) for text in ("a &= b", "c &= d")]
    rows = rows_in(report_on(notes, *findings, path="n.tex").notes)
    assert [row.findings for row in rows] == [(one,) for one in findings]


def test_a_finding_in_a_notebook_stays_in_its_cell_and_passes_between_processes():
    notebook = json.dumps({"cells": [{"cell_type": "markdown", "source": "$$x$$"}] * 2})
    slip = finding("x", line=1, cell=2)
    report = pickle.loads(pickle.dumps(report_on(notebook, slip, path="n.ipynb")))
    assert [(row.cell, row.findings) for row in rows_in(report.notes)] == [(1, ()), (2, (slip,))]
