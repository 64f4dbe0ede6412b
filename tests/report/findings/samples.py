"""Findings built by hand, so that a format is tested apart from the checker."""

from derive.check.finding import Counterexample, FileReport, Finding, Place
from derive.read.load import from_text
from derive.report.findings.manuscript import Display, Paragraph, Row, Title
from derive.report.findings.proofread import Proofread, proofread
from derive.report.layout import Line

LAGRANGIAN = r"L = \frac{1}{2} \|w\|^2 - \sum_i \alpha_i (y_i (w^\top x_i + b) + 1)"
# Markup of every format, and what a terminal would obey.
UNRULY = (
    '<script>alert(1)</script> <img src=x> [a](b) `` ``` **c** x[i] | & " %0A {0}\x1b[2J\x07\x9b\u202e\r\n::error::d'
)


def finding(source, verdict="wrong", *, line=3, lead="$$", trail="$$", cell=None, **fields):
    """A finding on `source`, which stands between `lead` and `trail`."""
    lines = (lead + source).split("\n")
    place = Place(line, len(lead) + 1, line + len(lines) - 1, len(lines[-1]) + 1, cell)
    fields = {"code": "some-code", "message": f"found {verdict}", "lines": lead + source + trail, **fields}
    return Finding(place=place, verdict=verdict, source=source, **fields)


def found_in(notes, source, verdict="proved", **fields):
    """A finding on the first `source` in the notes."""
    before = notes[: notes.index(source)].split("\n")
    return finding(source, verdict, line=len(before), lead=before[-1], written_latex=source, **fields)


def report_on(notes, *findings, path="n.md", problem=None, **fields):
    document = from_text(notes, path[path.rindex(".") :])
    return proofread(FileReport(path, findings, **fields), document, problem and from_text(problem))


def report_of(*findings, path="n.md", **fields):
    """A report on notes that hold nothing but these formulas, each on its line."""
    lines = {one.place.line: one.lines for one in findings}
    notes = "\n".join(lines.get(number, "") for number in range(1, max(lines, default=0) + 1))
    return report_on(notes, *findings, path=path, **fields)


def doubts():
    """A doubtful formula, a wrong one with only a suggestion, and a fault of the checker's own."""
    return report_of(
        finding("p = 7", "unchecked", line=1, code="doubtful", message="false; but it may be a case"),
        finding(
            "x = 4",
            line=3,
            suggestion="x = 2",
            written_latex="x = 4",
            fix_latex="x = 2",
            problem="the problem on line 9",
            assuming=("an optimum exists", "u is read as a multiplier"),
        ),
        finding("z < 1", "unchecked", line=5, message="beyond reach"),
        notices=("line 5 met a fault in dualcheck: KeyError: z",),
    )


def lecture(path="notes.md"):
    """One finding of each verdict, and a repeat of the wrong one."""
    fix = LAGRANGIAN.replace("+ 1", "- 1")
    slip = finding(
        LAGRANGIAN,
        line=12,
        code="lagrangian-mismatch",
        message="not the Lagrangian of the problem on line 5",
        read_as=LAGRANGIAN,
        assuming=("y_i ∈ {-1, 1}",),
        counterexample=Counterexample({"n": 1, "alpha": ["1"], "x": [["1/2", "0"]]}, "-1", "1"),
        fix=fix,
        written_latex=LAGRANGIAN,
        fix_latex=fix,
    )
    findings = (
        finding("C > 0", "given", line=2, lead="Let $", trail="$.", read_as="C > 0"),
        slip,
        finding(r"w = \sum_i \alpha_i y_i x_i", "proved", line=14, read_as=r"w = \sum_j \alpha_j y_j x_j"),
        finding(r"g = -\sum_i \alpha_i", line=16, follows_from=slip.place, fix=r"g = \sum_i \alpha_i"),
        finding(r"a_i \ge 0", "warning", line=18),
        finding(r"\int f", "unchecked", line=20),
        finding(r"b = y_k - w^\top x_k", "tested", line=22),
    )
    return report_of(*findings, path=path)


def unruly():
    """A report with `UNRULY` in every field that holds a user's text."""
    fields = dict.fromkeys(["message", "read_as", "written_latex", "problem"], UNRULY)
    example = Counterexample({UNRULY: [UNRULY]}, UNRULY, UNRULY)
    findings = (
        finding(UNRULY, fix=f"1 {UNRULY}", fix_latex=UNRULY, assuming=(UNRULY,), counterexample=example, **fields),
        finding(UNRULY, "given", line=6, **fields),
        finding(UNRULY, "unchecked", line=9, message=UNRULY, suggestion=UNRULY * 2),
    )
    first, *others = (Row((Line(UNRULY, UNRULY, 0, 1),), (one,), one.place.line, None) for one in findings)
    notes = (Title(1, (UNRULY,)), Display((first,)), Paragraph((UNRULY, *others)))
    report = Proofread(UNRULY, findings, notices=(UNRULY,), notes=notes, question=(Paragraph((UNRULY,)),))
    return [report, Proofread(f"2 {UNRULY}", error=UNRULY)]
