"""An abstract problem is tested on a concrete one: a strictly convex objective under affine constraints."""

from dataclasses import replace

from sympy import Add, Basic, Expr

from derive.algebra.derivative import derivative
from derive.algebra.expr import Entry, Opaque, Total, fresh
from derive.algebra.quantity import Quantity
from derive.duality.derivation import Conditions, Derivation, Equation
from derive.duality.dualise import dualise


def is_abstract(derivation: Derivation) -> bool:
    return derivation.lagrangian.has(Opaque)


def made_concrete(abstract: Derivation) -> Derivation:
    """The concrete problem's derivation, holding the abstract Lagrangian, gradients and KKT conditions filled in."""
    problem = abstract.standard
    symbols = {name: quantity for name, quantity in problem.symbols.items() if quantity.role != "function"}
    curved = {function.args[0].name for function in problem.objective.atoms(Opaque)}

    def coefficient(head: Entry, suffix: str, *indices: Basic) -> Entry:
        entry = Entry(f"{head.name}_{suffix}", *head.indices, *indices)
        symbols[entry.name] = Quantity(entry.name, tuple(index.size for index in entry.indices))
        return entry

    def concrete(function: Opaque) -> Expr:
        head, arguments, by = function.args
        terms = [coefficient(head, "constant")]
        for name in (argument.name for argument in arguments):
            indices = [fresh(axis) for axis in symbols[name].axes]
            variable = Entry(name, *indices)
            terms.append(Total(coefficient(head, f"slope_{name}", *indices) * variable, *indices))
            if head.name in curved and symbols[name].role == "variable":
                terms.append(Total(variable**2, *indices) / 2)
        value = Add(*terms)
        for entry in by:
            value = derivative(value, entry, symbols)
        return value

    def filled(node: Basic) -> Basic:
        return node.xreplace({function: concrete(function) for function in sorted(node.atoms(Opaque), key=str)})

    objective = filled(problem.objective)
    constraints = tuple(replace(c, relation=filled(c.relation)) for c in problem.constraints)
    kkt = abstract.kkt
    return replace(
        dualise(replace(problem, objective=objective, constraints=constraints, quantities=tuple(symbols.values()))),
        lagrangian=filled(abstract.lagrangian),
        gradients=tuple(Equation(gradient.entry, filled(gradient.expression)) for gradient in abstract.gradients),
        kkt=Conditions(*(tuple(map(filled, part)) for part in (kkt.primal, kkt.dual, kkt.slackness, kkt.stationarity))),
    )
