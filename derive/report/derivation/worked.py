"""The section that works a small problem through to its answer."""

from collections.abc import Iterator

from derive.algebra.expr import Compare, Entry
from derive.algebra.printing import Printer, plain
from derive.duality.derivation import Derivation
from derive.duality.worked import Branch, Candidate, Worked, work_through
from derive.report.derivation.formulas import inline, listed, printer_for, stacked
from derive.report.derivation.outline import Block, Paragraph, Table, Verbatim

_GROUNDS = {
    "convexity": "The problem is convex, so a point that meets the KKT conditions is optimal.",
    "comparison": "The KKT conditions alone do not make a point optimal here, but it is proved that no feasible point "
    "is better than this one.",
    "": "It is not proved that no feasible point is better, so this is a stationary point and no more.",
}


def worked_blocks(derivation: Derivation) -> Iterator[Block]:
    worked = work_through(derivation)
    if worked is None or not any(branch.candidates or branch.complete for branch in worked.branches):
        return
    printer = printer_for(derivation.standard)
    if worked.assuming:
        yield Paragraph(f"We look for solutions with {inline(printer.statements(worked.assuming))}.")
    yield from _cases(worked, derivation, printer)
    for answer in worked.answers:
        yield from _answer(answer, worked, derivation, printer)
    if not worked.answers:
        is_settled = all(branch.complete for branch in worked.branches)
        none = "No point meets the KKT conditions" if is_settled else "No point that meets them all was found"
        yield Paragraph(f"{none}. The problem may be infeasible or unbounded, or have an optimum without multipliers.")


def _cases(worked: Worked, derivation: Derivation, printer: Printer) -> Iterator[Block]:
    """The table stays out of mathematics mode: a case that fails is no claim about the problem."""
    solved = [branch for branch in worked.branches if branch.candidates]
    empty = [branch for branch in worked.branches if not branch.candidates]
    has_cases = len(worked.branches) > 1
    if has_cases:
        yield Paragraph(
            "By complementary slackness, each inequality is tight or has the multiplier zero. In each of the "
            f"{len(worked.branches)} cases we solve the equations, and then check the inequalities."
        )
    elif solved:
        yield Paragraph("Without inequalities there is one case, the equations of stationarity and feasibility.")
    if solved and (has_cases or len(solved[0].candidates) > 1):
        rows = (_row(b, candidate, derivation, printer) for b in solved for candidate in b.candidates)
        header = ("Tight", "Solution", "Objective", "Outcome")
        yield Table(header[not has_cases :], tuple(tuple(map(Verbatim, row[not has_cases :])) for row in rows))
    if empty:
        which = ("the other cases" if empty[1:] else "the other case") if solved else "any case"
        is_settled = all(branch.complete for branch in empty)
        yield Paragraph(f"{'There is no solution' if is_settled else 'No solution was found'} in {which}.")


def _row(branch: Branch, candidate: Candidate, derivation: Derivation, printer: Printer) -> tuple[str, ...]:
    constraints = derivation.standard.constraints
    tight = listed(plain(printer.latex(c.relation)) for c in constraints if c.multiplier in branch.tight)
    values = ", ".join(plain(printer.latex(equation)) for equation in _equations(candidate))
    if candidate.violated is not None:
        outcome = f"violates {plain(printer.latex(candidate.violated))}"
    else:
        provided = listed(plain(printer.latex(condition)) for condition in candidate.provided)
        outcome = "meets all conditions" + f" if {provided}" * bool(provided)
    has_data = any(quantity.role == "data" for quantity in derivation.standard.quantities)
    others = "" if branch.complete or has_data else ", perhaps among others"
    return tight or "none", values + others, plain(printer.latex(candidate.objective)), outcome


def _equations(candidate: Candidate) -> list[Compare]:
    return [Compare(Entry(name), "=", value) for name, value in candidate.values.items()]


def _answer(answer: Candidate, worked: Worked, derivation: Derivation, printer: Printer) -> Iterator[Block]:
    meeting = {str(c.values) for branch in worked.branches for c in branch.candidates if c.violated is None}
    opening = "The best solution is" if len(meeting) > len(worked.answers) else "The conditions are met by"
    if answer.provided:
        opening = f"Where {inline(printer.statements(answer.provided))}, the conditions are met by"
    yield Paragraph(opening)
    yield stacked(printer.statements(_equations(answer)))
    extreme = "minimum" if derivation.problem.sense == "min" else "maximum"
    value = f"The {extreme} is" if worked.ground else "There the objective is"
    yield Paragraph(f"{_GROUNDS[worked.ground]} {value} ${printer.latex(answer.objective)}$.")
