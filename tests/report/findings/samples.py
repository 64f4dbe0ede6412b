"""Findings built by hand, so that a format is tested apart from the checker."""

from derive.check.finding import Counterexample, FileReport, Finding, Place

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


def lecture():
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
    return FileReport("notes.md", findings)


def unruly():
    """A report with `UNRULY` in every field that holds a user's text."""
    fields = dict.fromkeys(["message", "read_as", "written_latex"], UNRULY)
    example = Counterexample({UNRULY: [UNRULY]}, UNRULY, UNRULY)
    findings = (
        finding(UNRULY, fix=f"1 {UNRULY}", fix_latex=UNRULY, assuming=(UNRULY,), counterexample=example, **fields),
        finding(UNRULY, "given", line=6, **fields),
        finding(UNRULY, "unchecked", line=9, message=UNRULY),
    )
    return [FileReport(UNRULY, findings, notices=(UNRULY,)), FileReport(f"2 {UNRULY}", error=UNRULY)]
