"""Attaches to a problem's data what the notes declare of it, and what authors take for granted."""

from dataclasses import replace
from fractions import Fraction

from sympy import Add, Basic, Mul, Pow, exp, preorder_traversal

from derive.algebra.expr import Entry, Inverse, Maximum, Total, names_in
from derive.algebra.quantity import Bound, Quantity
from derive.interpret.notes import Notes
from derive.interpret.statements import Statement

_NEAR = 40  # statements; a bound stated further off is about some other use of the letter
_LABELS = ("y", "t", "d", "z", "l", "ell", "c", "Y")
_WIDTHS = ("epsilon", "varepsilon")


def _multiplies_a_prediction(name: str, formulas: list[Basic], variables: set[str]) -> bool:
    for node in (node for formula in formulas for node in preorder_traversal(formula)):
        if isinstance(node, Mul) and any(isinstance(f, Entry) and f.name == name for f in node.args):
            sums = [f for f in node.args if isinstance(f, Add | Total) and names_in(f) & variables]
            if any(len(e.indices) == 2 and name not in names_in(f) for f in sums for e in f.atoms(Entry)):
                return True
    return False


def with_facts(
    quantity: Quantity, notes: Notes, at: Statement, objective: Basic, relations: list[Basic], variables: set[str]
) -> tuple[Quantity, str]:
    """The data with its facts, and the fact that was assumed without being stated, if any."""
    rank = len(quantity.axes)
    square = rank == 2 and quantity.axes[0] == quantity.axes[1]
    for declared in reversed(notes.declarations(quantity.name, at, within=_NEAR)):
        if square and (declared.definite or declared.symmetric or (declared.low and not quantity.shown)):
            definite = declared.definite or ("" if not declared.low else "positive" if declared.low.strict else "semi")
            quantity = replace(quantity, symmetric=True, definite=definite)  # type: ignore[arg-type]
        elif not square and (rank < 2 or declared.dimensions):
            quantity = replace(quantity, low=declared.low or quantity.low, high=declared.high or quantity.high)
    name, spelt = quantity.name, quantity.latex.replace("\\", "")
    if rank == 1:
        stated = [d for d in notes.declarations(name, at) if d.signs or d.dimensions is not None]
        as_label = _multiplies_a_prediction(name, [*objective.atoms(Maximum, exp), *relations], variables)
        if (stated and stated[0].signs and stated[0] in notes.declarations(name, at, _NEAR)) or (
            as_label and any(d.signs for d in stated)
        ):
            return replace(quantity, signs=True, low=None, high=None), ""
        if as_label and name in _LABELS and not quantity.low and not (stated and stated[0].dimensions == ()):
            return replace(quantity, signs=True, low=None, high=None), f"the labels {spelt} are -1 or +1"
    in_objective = name in names_in(objective)
    inverted = any(entry.name == name for formula in (objective, *relations) for entry in formula.atoms(Inverse))
    quadratic = square and in_objective and _in_quadratic_form(name, objective, variables)
    if (inverted or quadratic) and not quantity.definite:
        return replace(quantity, symmetric=True, definite="positive"), f"{spelt} is symmetric and positive definite"
    weight = rank == 0 and (_weighs_a_term(name, objective) or name in _WIDTHS)
    if (weight or (rank == 1 and name == "C")) and quantity.low is None and quantity.high is None:
        return replace(quantity, low=Bound(Fraction(0), strict=True)), f"{spelt} > 0"
    return quantity, ""


def _weighs_a_term(name: str, objective: Basic) -> bool:
    terms = [term for term in Add.make_args(objective) if name in names_in(term)]
    return any(
        term.has(Total)
        or any(power.exp > 1 for power in term.atoms(Pow) if power.exp.is_Number and name not in names_in(power))
        for term in terms
    ) or (bool(terms) and objective.has(Total) and name == "nu")


def _in_quadratic_form(name: str, objective: Basic, variables: set[str]) -> bool:
    terms = [term for term in Add.make_args(objective) if name in names_in(term)]
    return any(len({e for e in term.atoms(Entry) if e.name in variables}) == 2 for term in terms)
