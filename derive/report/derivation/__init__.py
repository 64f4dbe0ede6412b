"""The derivation report: one outline, written in any of five formats."""

from collections.abc import Mapping

from derive.duality.derivation import Derivation
from derive.duality.problem import Problem
from derive.report.derivation.as_latex import as_latex
from derive.report.derivation.as_markdown import as_markdown, block_markdown
from derive.report.derivation.as_text import as_text
from derive.report.derivation.fine_print import fine_print_blocks
from derive.report.derivation.formulas import printer_for
from derive.report.derivation.kernel import kernel_blocks
from derive.report.derivation.outline import Outline, Section
from derive.report.derivation.theory import Theory, problem_display
from derive.report.derivation.worked import worked_blocks


def outline_of(derivation: Derivation, *more: Section) -> Outline:
    """All that follows from the primal alone, and then `more`."""
    sections = (
        *Theory(derivation).sections(),
        Section("worked", "Solving the KKT conditions", tuple(worked_blocks(derivation))),
        Section("kernel", "The kernel form", tuple(kernel_blocks(derivation))),
        Section("fine_print", "The fine print", tuple(fine_print_blocks(derivation))),
        *more,
    )
    return Outline(derivation.problem.title or "Deriving the dual", tuple(s for s in sections if s.blocks))


def written(outline: Outline, format: str, pictures: Mapping[str, str] | None = None) -> str:
    """The report as text, markdown, latex or html. Markdown and LaTeX show the plots whose files `pictures` names."""
    if format == "html":
        from derive.report.derivation.as_html import as_html

        return as_html(outline)
    if format == "text":
        return as_text(outline)
    return {"markdown": as_markdown, "latex": as_latex}[format](outline, pictures or {})


def render(derivation: Derivation, format: str = "text") -> str:
    """The report without data, as text, markdown, latex or html."""
    return written(outline_of(derivation), format)


def notebook_markdown(shown: Derivation | Problem) -> str:
    """What Jupyter typesets, for `_repr_markdown_`."""
    if isinstance(shown, Problem):
        return block_markdown(problem_display(printer_for(shown), shown), {}, github=False)
    return as_markdown(outline_of(shown), {}, github=False)
