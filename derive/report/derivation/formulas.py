"""Problems, chains and declarations laid out as displays and sentences."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sympy import Expr, Rational, Symbol

from derive.algebra.expr import Condition, Entry, fresh
from derive.algebra.printing import Printer, Statement, letters_in, spell
from derive.algebra.quantity import Bound, Quantities, Quantity
from derive.duality.problem import Problem
from derive.report.derivation.display import Display, Row


def printer_for(problem: Problem, more: Quantities | None = None) -> Printer:
    """With the index letters that the author used."""
    formulas = [problem.objective, *(constraint.relation for constraint in problem.constraints)]
    return Printer({**problem.symbols, **(more or {})}, letters=letters_in(formulas))


def listed(words: Iterable[str]) -> str:
    *leading, last = list(words) or [""]
    return f"{', '.join(leading)} and {last}" if leading else last


def sentence(words: str) -> str:
    """With a capital and a full stop. A symbol at the start keeps its case."""
    return re.sub("^(?:[a-z](?=[a-z])|a(?= [a-z]{3}))", lambda first: first[0].upper(), words.removesuffix(".")) + "."


def chain(first: str, links: Sequence[tuple[str, str]]) -> Display:
    """`first`, then a row for each (sign, side)."""
    return Display(tuple(Row("" if place else first, f"{sign} {side}") for place, (sign, side) in enumerate(links)))


def equation(left: str, right: str) -> Display:
    return chain(left, [("=", right)])


def stacked(statements: Iterable[Statement]) -> Display:
    return Display(tuple(Row("", statement.latex) for statement in statements))


def program(printer: Printer, sense: str, over: Iterable[str], goal: Expr, subject_to: Iterable[Condition]) -> Display:
    unknowns = ", ".join(map(printer.name, over))
    rows = [Row(f"\\{sense}" + f"_{{{unknowns}}}" * bool(unknowns) + r" \quad", printer.latex(goal))]
    for place, statement in enumerate(printer.statements(subject_to)):
        rows.append(Row("" if place else r"\text{subject to} \quad", statement.latex))
    return Display(tuple(rows))


def entry_of(quantity: Quantity) -> Entry:
    return Entry(quantity.name, *map(fresh, quantity.axes))


def declarations(printer: Printer, quantities: Iterable[Quantity]) -> str:
    """The shape of each quantity and all that is known of it."""
    return _ranged([_declared(printer, quantity) for quantity in quantities])


def inline(statements: Iterable[Statement]) -> str:
    ordered = sorted(statements, key=lambda statement: not statement.ranges)
    return _ranged([Statement(f"${formula}$", ranges) for formula, ranges in ordered])


def _ranged(facts: list[Statement]) -> str:
    """A list in words, with one range for neighbours that share it."""
    clauses, waiting = [], []
    for fact, following in zip(facts, [*facts[1:], Statement("")], strict=False):
        waiting.append(fact.formula)
        if fact.ranges and fact.ranges != following.ranges:
            clauses.append(listed(waiting) + _for(fact.ranges))
            waiting = []
    *earlier, final = clauses + [listed(waiting)] * bool(waiting)
    return f"{', '.join(earlier)}, and {final}" if earlier else final


def _for(ranges: str) -> str:
    return " for " + listed(f"${part}$" for part in ranges.split(r", \quad "))


def _declared(printer: Printer, quantity: Quantity) -> Statement:
    """With words, and dollars, in place of the formula."""
    name, ranges = printer.statement(entry_of(quantity))
    first, *more = (f"${fact}$" for fact in _facts(printer, quantity, name))
    return Statement(f"{first} with {listed(more)}" if more else first, ranges)


def _facts(printer: Printer, quantity: Quantity, name: str) -> Iterator[str]:
    hidden, low, high = quantity.axes[quantity.shown :], quantity.low, quantity.high
    power = f"^{{{_shape(hidden)}}}" if hidden else ""
    if quantity.signs:
        yield rf"{name} \in \{{-1, 1\}}{power}"
    elif (hidden or not (low or high)) and not (len(hidden) == 2 and quantity.symmetric and not quantity.definite):
        yield rf"{name} \in \mathbb{{R}}{power}"
    if low and high:
        yield f"{_number(printer, low)} {_below(low)} {name} {_below(high)} {_number(printer, high)}"
    elif low:
        yield f"{name} {'>' if low.strict else _AT_LEAST} {_number(printer, low)}"
    elif high:
        yield f"{name} {_below(high)} {_number(printer, high)}"
    whole = name if quantity.shown == len(quantity.axes) - 2 else printer.name(quantity.name)
    if quantity.definite:
        yield rf"{whole} \succ{'eq' if quantity.definite == 'semi' else ''} 0"
    elif quantity.symmetric:
        yield rf"{whole} \in \mathbb{{S}}^{{{_shape(quantity.axes[-1:])}}}"


_AT_LEAST = r"\ge"


def _below(bound: Bound) -> str:
    return "<" if bound.strict else r"\le"


def _number(printer: Printer, bound: Bound) -> str:
    return printer.latex(Rational(bound.value))


def _shape(axes: Sequence[Symbol]) -> str:
    return r" \times ".join(spell(axis.name) for axis in axes)
