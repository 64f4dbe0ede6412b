"""Attaches to a problem's data what the notes declare of it, and what authors take for granted."""

from dataclasses import replace
from fractions import Fraction

from sympy import Add, Basic, Mul, Pow, exp, preorder_traversal

from derive.algebra.expr import Entry, Inverse, Maximum, Total, Within, names_in
from derive.algebra.quantity import Bound, Quantity
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.notation import names
from derive.notation.declarations import Definiteness
from derive.read import tree

_NEAR = 40  # statements; a bound stated further off is about some other use of the letter
_LABELS = ("y", "t", "d", "z", "l", "ell", "c", "Y")
_DEFINITE: dict[str, Definiteness] = {"semidefinite": "semi", "definite": "positive"}
_WIDTHS = ("epsilon", "varepsilon")


def _multiplies_a_prediction(name: str, formulas: list[Basic], variables: set[str]) -> bool:
    for node in (node for formula in formulas for node in preorder_traversal(formula)):
        if isinstance(node, Mul) and any(isinstance(f, Entry) and f.name == name for f in node.args):
            sums = [f for f in node.args if isinstance(f, Add | Total) and names_in(f) & variables]
            if any(len(e.indices) == 2 and name not in names_in(f) for f in sums for e in f.atoms(Entry)):
                return True
    return False


def _said_of(name: str, notes: Notes, at: Statement) -> str:
    """Whether a sentence nearby calls the matrix "unsymmetric", "semidefinite", "definite" or "symmetric"."""
    cues = ("unsymmetric", "semidefinite", "definite", "symmetric")
    return next((cue for other in notes.mentions(name, at, _NEAR) for cue in cues if cue in other.features), "")


def is_open_to_assumption(name: str, notes: Notes, at: Statement) -> bool:
    """Whether the notes leave unsaid if the matrix is symmetric and definite."""
    near = (other.node for other in notes.mentions(name, at, _NEAR))
    is_negative = any(
        isinstance(n, tree.Relation) and ("prec" in n.signs or (n.curly and "<=" in n.signs)) for n in near
    )
    return not is_negative and _said_of(name, notes, at) != "unsymmetric"


def _as_square_matrix(quantity: Quantity, notes: Notes, at: Statement) -> Quantity:
    if (said := _said_of(quantity.name, notes, at)) not in ("", "unsymmetric"):
        quantity = replace(quantity, symmetric=True, definite=_DEFINITE.get(said, ""))
    for declared in reversed(notes.declarations(quantity.name, at, within=_NEAR)):
        definite = declared.definite
        if declared.low and len(quantity.axes) - max(quantity.shown, len(names.indices(declared.name))) == 2:
            definite = "positive" if declared.low.strict else "semi"
        if definite or declared.symmetric:
            quantity = replace(quantity, symmetric=True, definite=definite or quantity.definite)
    return quantity


def _with_bounds(quantity: Quantity, notes: Notes, at: Statement) -> Quantity:
    for declared in reversed(notes.declarations(quantity.name, at, within=_NEAR)):
        if len(quantity.axes) < 2 or declared.dimensions:
            quantity = replace(quantity, low=declared.low or quantity.low, high=declared.high or quantity.high)
    return quantity


def with_facts(
    quantity: Quantity, notes: Notes, at: Statement, objective: Basic, relations: list[Basic], variables: set[str]
) -> tuple[Quantity, str]:
    """The data with its facts, and the fact that was assumed without being stated, if any."""
    rank = len(quantity.axes)
    square = rank >= 2 and quantity.axes[-2] == quantity.axes[-1]
    quantity = _as_square_matrix(quantity, notes, at) if square else _with_bounds(quantity, notes, at)
    name, spelt = quantity.name, quantity.latex.replace("\\", "")
    if rank == 1:
        stated = [d for d in notes.declarations(name, at) if d.signs or d.dimensions is not None]
        as_label = _multiplies_a_prediction(name, [*objective.atoms(Maximum, exp), *relations], variables)
        signs_nearby = bool(stated) and stated[0].signs and stated[0] in notes.declarations(name, at, _NEAR)
        if signs_nearby or (as_label and any(d.signs for d in stated)):
            return replace(quantity, signs=True, low=None, high=None), ""
        is_real = bool(stated) and stated[0].dimensions == ()
        if as_label and name in _LABELS and not quantity.low and not is_real:
            return replace(quantity, signs=True, low=None, high=None), f"the labels {spelt} are -1 or +1"
    in_objective = name in names_in(objective)
    inverted = any(entry.name == name for formula in (objective, *relations) for entry in formula.atoms(Inverse))
    quadratic = square and in_objective and _in_quadratic_form(name, objective, variables)
    is_wanted = (inverted and not quantity.definite) or (quadratic and not quantity.symmetric)
    if is_wanted and is_open_to_assumption(name, notes, at):
        return replace(quantity, symmetric=True, definite="positive"), f"{spelt} is symmetric and positive definite"
    weight = rank == 0 and (_weighs_a_term(name, objective) or name in _WIDTHS)
    divides = any(power.exp.is_negative and getattr(power.base, "name", "") == name for power in objective.atoms(Pow))
    if (weight or divides or (rank == 1 and name == "C")) and quantity.low is None and quantity.high is None:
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


def as_matrix_variable(quantity: Quantity, notes: Notes, at: Statement, relations: list[Basic]) -> Quantity:
    """A variable that is declared symmetric, or is held semidefinite, ranges over symmetric matrices."""
    if len(quantity.axes) != 2 or quantity.axes[0] != quantity.axes[1]:
        return quantity
    declared = next((d for d in notes.declarations(quantity.name, at, _NEAR) if d.symmetric), None)
    is_held = any(isinstance(r, Within) and names_in(r.args[0]) == {quantity.name} for r in relations)
    definite: Definiteness = "positive" if declared and declared.definite == "positive" else ""
    near = (other.node for other in notes.mentions(quantity.name, at, _NEAR) if other.number < at.number)
    if any(getattr(node, "signs", ()) == ("succ",) for node in near):
        return replace(quantity, symmetric=True, definite="positive")
    return replace(quantity, symmetric=bool(declared or is_held), definite=definite)
