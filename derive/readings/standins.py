"""Problems that the notes do not state: a standard one from the catalogue, or one that is read off its Lagrangian."""

from dataclasses import replace
from functools import cache

from sympy import Add

from derive import catalogue
from derive.algebra.derivative import derivative
from derive.algebra.expr import Compare, Entry, Index, names_in
from derive.algebra.substitute import substitute
from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.discourse.statements import Statement
from derive.duality.problem import Constraint, Problem
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.binding import INEQUALITIES
from derive.problems.primal import Primal, read_primal
from derive.read import tree
from derive.read.load import load
from derive.read.tree import Name
from derive.readings.lagrangians import Written, read_with
from derive.roles.case import Case, could_be_multiplier
from derive.roles.world import Posed, World, entry_of, posed

_STANDARD = ("hard-margin", "soft-margin", "svr", "nu-svm", "one-class", "svdd", "squared-slack")
_USUAL_LETTERS = {
    "t": "y",
    "theta": "w",
    "w_0": "b",
    "theta_0": "b",
    "beta_0": "b",
    "zeta": "xi",
    "varepsilon": "epsilon",
}
_NEAR = 20  # statements


@cache
def _standard(name: str) -> Posed:
    notes = Notes(load(catalogue.listing(name).path))
    primal = replace(read_primal(notes, notes.sketches[0], literal=True), sizes=frozenset())
    return replace(posed(primal), origin="catalogue", title=name)


def standard_worlds(notes: Notes, statements: list[Statement]) -> list[World]:
    """For a formula in the usual letters of support vector machines."""
    written = [name for statement in statements for name in names.symbols(statement.node)]
    indexed = {name.letter for name in written if names.indices(name)}
    keys = set(map(names.key, written))
    has_samples = "x" in indexed or bool(keys & {"K", "Q", "H"})
    if not has_samples or not any(
        could_be_multiplier(name) and (names.indices(name) or keys & {"Q", "K"}) for name in written
    ):
        return []
    aliases = _USUAL_LETTERS | {"beta": "w"} if "beta_0" in keys else _USUAL_LETTERS
    has_labels = bool(indexed & {"y", "t"}) or bool(keys & {"y", "Q"})
    has_width = bool(keys & {"epsilon", "varepsilon"})
    fitting = {
        "hard-margin": has_labels and not has_width,
        "soft-margin": has_labels and not has_width and bool(keys & {"C", "c"}),
        "squared-slack": has_labels and "C" in keys and not has_width,
        "svr": has_labels and has_width,
        "nu-svm": has_labels and "nu" in keys,
        "one-class": not has_labels and "nu" in keys,
        "svdd": not has_labels and "C" in keys,
    }
    return [World(notes, _standard(name), aliases=aliases) for name in _STANDARD if fitting[name]]


def _is_inequality(case: Case, name: Name, symbols: set[str]) -> bool:
    if any(declared.low for declared in case.notes.declarations(names.key(name), case.statement, _NEAR)):
        return True
    above = (n for s in case.notes.flow.before(case.statement, _NEAR) if isinstance(n := s.node, tree.Relation))
    return any(set(node.signs) & set(INEQUALITIES) and names.keys(node) >= symbols for node in above)


def implied_world(notes: Notes, statement: Statement, written: Written) -> World | None:
    """The problem whose Lagrangian the formula would be. The formula itself cannot be checked against it."""
    case = Case(World(notes), statement, notes)
    body = names.bare(written.body)
    listed = list(dict.fromkeys(map(names.key, written.arguments)))
    first_term = names.keys(getattr(body, "terms", (body,))[0])
    weights = {
        names.key(n): n for n in names.symbols(body) if could_be_multiplier(n) and names.key(n) not in first_term
    }
    weights = {
        key: n
        for key, n in weights.items()
        if not listed or {key, names.key(names.stem(n))} & {*listed, *notes.differentiated}
    }
    if not weights or not written.is_called_so:
        return None
    try:
        found = read_with(case, body, list(weights.values()))
    except Unlowerable:
        return None
    objective, quantities = found.built, found.quantities
    variables = [
        key for key in listed or sorted(notes.differentiated) if key in names_in(objective) and key not in weights
    ]
    if not variables or found.ctx.opaque or not weights.keys() <= quantities.keys():
        return None
    constraints = []
    for key, name in weights.items():
        indices = (Index(letter, axis) for letter, axis in zip("ijk", quantities[key].axes, strict=False))
        coefficient = derivative(found.built, Entry(key, *indices), quantities)
        if names_in(coefficient) & weights.keys() or not names_in(coefficient) & set(variables):
            return None
        constraints.append(
            Constraint(Compare(coefficient, "<=" if _is_inequality(case, name, names_in(coefficient)) else "=", 0))
        )
        objective = substitute(objective, entry_of(quantities[key]), 0)
    if not names_in(Add(objective)) & set(variables):
        return None
    own = [replace(quantities[key], role="variable", low=None, high=None, signs=False) for key in variables]
    own += [q for key, q in quantities.items() if key not in variables and key not in weights]
    problem = Problem("min", objective, tuple(constraints), tuple(own))
    sketch = Sketch(statement, "min", body, written.arguments, (), ())
    sizes = frozenset(axis.name for q in own for axis in q.axes) & notes.sizes
    primal = Primal(
        problem, sketch, sizes, (statement,) * len(constraints), tuple(c.reason for c in found.choices), False, ()
    )
    return World(notes, replace(posed(primal), origin="implied"))
