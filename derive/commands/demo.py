"""`dualcheck demo`: check a short lecture, derive the dual of its problem, solve it, and write both reports."""

from argparse import Namespace
from pathlib import Path

from derive.catalogue import load_problem
from derive.check.run import check_document
from derive.commands import ALL_WELL
from derive.commands.output import emit, emit_bytes, emit_json, wants_colour
from derive.duality.dualise import dualise
from derive.numeric.data import load_data
from derive.numeric.result import Result
from derive.numeric.run import solve_dual
from derive.read.load import from_text
from derive.report.derivation import outline_of, written
from derive.report.derivation.evidence import solution_section, solve_for_report
from derive.report.derivation.outline import Outline, Paragraph, Section
from derive.report.findings.html import findings_html
from derive.report.findings.proofread import Proofread, proofread
from derive.report.findings.records import findings_json
from derive.report.findings.terminal import Terminal, findings_text
from derive.report.plain import printable
from derive.report.plots.fit import fit_of
from derive.report.plots.samples import outlier_plot
from derive.report.solution import solution_json, solution_text

LECTURE, POINTS = (Path(__file__).parents[1] / "demo" / name for name in ("demo-lecture.md", "demo-points.csv"))
_PRICE = "0.1"


def run(options: Namespace) -> int:
    folder: Path = options.output
    for sample in (LECTURE, POINTS):
        if not (folder / sample.name).exists():  # the user may have mended the copy since the last run
            emit_bytes(sample.read_bytes(), folder / sample.name)
    findings = checked_lecture(str(folder / LECTURE.name))
    outline, result = worked_example()
    pages = {"proofreading.html": findings_html([findings]), "derivation.html": written(outline, "html")}
    for name, page in pages.items():
        emit(page, folder / name)

    paths = [str(folder / name) for name in pages]
    if options.format == "json":
        emit_json({**findings_json([findings]), "solution": solution_json(result), "pages": paths}, None)
    else:
        parts = [
            "Checking a short lecture with four slips: two in a dual, one in algebra and one in a worked example.",
            findings_text([findings], terminal=Terminal(wants_colour(None))),
            f"Deriving the dual of its problem, and solving it with C = {_PRICE} on {POINTS.name}:",
            solution_text(result),
            printable("\n  ".join(["Open the reports in a browser:", *paths])),
        ]
        emit("\n\n".join(part.strip("\n") for part in parts), None)
    return ALL_WELL


def checked_lecture(shown_as: str) -> Proofread:
    document = from_text(LECTURE.read_text(encoding="utf-8"), path=shown_as)
    return proofread(check_document(document), document)


def worked_example() -> tuple[Outline, Result]:
    """The report on the lecture's own problem, solved on the demo's points."""
    derivation = dualise(load_problem(LECTURE))
    result = solve_for_report(derivation, load_data(POINTS), settings={"C": _PRICE})
    return outline_of(derivation, solution_section(result), _outlier(result)), result


def _outlier(soft: Result) -> Section:
    """The last of the demo's points is an outlier that leaves the classes separable."""
    panels = []
    for title, derivation in (("Hard margin", dualise(load_problem("hard-margin"))), ("Soft margin", soft.derivation)):
        given = {name: values for name, values in soft.data.items() if name in derivation.problem.symbols}
        without = {name: values[:-1] if values.ndim else values for name, values in given.items()}
        before, after = (fit_of(solve_dual(derivation, data)) for data in (without, given))
        assert before and after
        panels.append((title, before, after))
    words = (
        "The last sample lies close to the other class. A hard margin has to separate it like any other, "
        "so that one sample decides where the boundary goes. A soft margin can give it up."
    )
    return Section("outlier", "Why the margin is soft", (Paragraph(words), outlier_plot(panels)))
