"""The derivation report: one outline, written in any of five formats."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from derive.duality.derivation import Derivation
from derive.duality.problem import Problem
from derive.errors import InputError
from derive.report.derivation.as_latex import as_latex
from derive.report.derivation.as_markdown import as_markdown, block_markdown
from derive.report.derivation.as_text import as_text
from derive.report.derivation.fine_print import fine_print_blocks
from derive.report.derivation.formulas import printer_for
from derive.report.derivation.kernel import kernel_blocks
from derive.report.derivation.outline import Outline, Section
from derive.report.derivation.theory import Theory, problem_display
from derive.report.derivation.worked import worked_blocks

THEORY_SECTIONS = (
    *("primal", "standard_form", "strong_duality", "lagrangian", "stationarity", "dual_function", "dual", "kkt"),
    *("recovery", "worked", "kernel", "fine_print"),
)
DATA_SECTIONS = ("solution", "properties")


def check_sections(keys: Iterable[str], known: Sequence[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        raise InputError(f"there is no section {unknown[0]!r}; choose from {', '.join(known)}")


def outline_of(derivation: Derivation, *more: Section, only: Collection[str] = ()) -> Outline:
    """All that follows from the primal alone, or `only` the sections with these keys, and then `more`."""
    wanted = only or THEORY_SECTIONS
    costly = (
        ("worked", "Solving the KKT conditions", worked_blocks),
        ("kernel", "The kernel form", kernel_blocks),
        ("fine_print", "The fine print", fine_print_blocks),
    )
    candidates = (
        *(section for section in Theory(derivation).sections() if section.key in wanted),
        *(Section(key, title, tuple(blocks(derivation))) for key, title, blocks in costly if key in wanted),
        *more,
    )
    if not (sections := tuple(section for section in candidates if section.blocks)):
        present = ", ".join(section.key for section in outline_of(derivation).sections)
        raise InputError(f"this problem has no section {' or '.join(only)}; choose from {present}")
    return Outline(derivation.problem.title or "Deriving the dual", sections)


def written(outline: Outline, format: str, pictures: Mapping[str, str] | None = None) -> str:
    """The report as text, markdown, latex or html. Markdown and LaTeX show the plots whose files `pictures` names."""
    if format == "html":
        from derive.report.derivation.as_html import as_html

        return as_html(outline)
    if format == "text":
        return as_text(outline)
    return {"markdown": as_markdown, "latex": as_latex}[format](outline, pictures or {})


def render(derivation: Derivation, format: str = "text", sections: Collection[str] = ()) -> str:
    """The report without data, as text, markdown, latex or html."""
    check_sections(sections, THEORY_SECTIONS)
    return written(outline_of(derivation, only=sections), format)


def primal_as_notes(derivation: Derivation) -> str:
    """The problem in Markdown, from which it can be read again."""
    (primal,) = outline_of(derivation, only=("primal",)).sections
    return "\n\n".join(block_markdown(block, {}, github=False) for block in primal.blocks)


def notebook_markdown(shown: Derivation | Problem) -> str:
    """What Jupyter typesets, for `_repr_markdown_`."""
    if isinstance(shown, Problem):
        return block_markdown(problem_display(printer_for(shown), shown), {}, github=False)
    return as_markdown(outline_of(shown), {}, github=False)
