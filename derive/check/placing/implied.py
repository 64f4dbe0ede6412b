"""Puts a primal together where the notes go straight to the Lagrangian, or scatter the problem over the text."""

from dataclasses import replace
from fractions import Fraction

from derive.check.reading import could_be_multiplier
from derive.interpret import names
from derive.interpret.definitions import unwrapped
from derive.interpret.notes import Notes
from derive.interpret.sketches import Sketch, variables_under
from derive.interpret.statements import Statement
from derive.read import tree
from derive.read.tree import Name, Node

_LOOK_BACK = 80  # statements
_ZERO, _ONE = tree.Number(Fraction(0)), tree.Number(Fraction(1))


def _weighted(term: Node, arguments: set[str]) -> tuple[Name, Node, bool] | None:
    """The multiplier, what it multiplies and whether it is subtracted, for a term such as -Σ α_i (...)."""
    negative = isinstance(term, tree.Signed) and term.sign == "-"
    term = term.term if isinstance(term, tree.Signed) else term
    summed = isinstance(term, tree.Big) and term.operator == "sum"
    while isinstance(term, tree.Big) and term.operator == "sum":
        term = names.bare(term.body)
    if isinstance(term, Name) and summed and could_be_multiplier(term):
        return term, _ONE, negative
    if not isinstance(term, tree.Product):
        return None
    first, rest = term.factors[0], term.factors[1:]
    name = first.base if isinstance(first, tree.Transpose) else first
    if not isinstance(name, Name) or not (could_be_multiplier(name) or names.key(name) in arguments):
        return None
    body = rest[0] if len(rest) == 1 else tree.Product(rest, term.joints[1:], span=(rest[0].span[0], term.span[1]))
    bracketed = isinstance(body, tree.Group) or (names.head(body) is not None and not isinstance(body, Name))
    is_own_square = names.key(name) in map(names.key, names.symbols(body))
    if (
        is_own_square
        or summed != bool(names.indices(name))
        or not (bracketed or name is not first or summed or names.key(name) in arguments)
    ):
        return None
    return name, body, negative


def _split(term: Node, arguments: set[str]) -> list[Node]:
    """-Σ (μ_i ξ_i + ν_i ζ_i) as one term for each multiplier."""
    total = term.term if isinstance(term, tree.Signed) else term
    inner = names.bare(total.body) if isinstance(total, tree.Big) and total.operator == "sum" else None
    if not isinstance(inner, tree.Terms) or not isinstance(total, tree.Big):
        return [term]
    negative = isinstance(term, tree.Signed) and term.sign == "-"
    parts: list[Node] = []
    for part in inner.terms:
        flips = isinstance(part, tree.Signed) and part.sign == "-"
        summed = replace(total, body=part.term if isinstance(part, tree.Signed) else part)
        parts.append(tree.Signed("-" if negative != flips else "+", summed, span=term.span))
    return parts if all(_weighted(part, arguments) for part in parts) else [term]


def _collected(weighted: list[tuple[Name, Node, bool]]) -> list[tuple[Name, Node, bool]]:
    """One entry for each multiplier, where its term is multiplied out: -Σ α_i y_i f_i + Σ α_i."""
    found: dict[Name, tuple[Name, Node, bool]] = {}
    for name, body, negative in weighted:
        if name in found:
            _, first, was_negative = found[name]
            more = tree.Signed("+" if negative == was_negative else "-", body, span=body.span)
            body, negative = tree.Terms((first, more), span=first.span), was_negative
        found[name] = name, body, negative
    return list(found.values())


def _keys(node: Node) -> frozenset[str]:
    return frozenset(names.key(name) for name in names.symbols(node) if name.letter not in ("phi", "varphi", "Phi"))


def _has_sum(node: Node) -> bool:
    return any(isinstance(part, tree.Big) for part in tree.walk(node))


def _sign_if_alike(node: Node, body: Node) -> str:
    """The sign of a relation that could be the constraint on `body`, having just its symbols."""
    if not isinstance(node, tree.Relation) or len(node.signs) > 2 or {"<", ">"} & set(node.signs):
        return ""
    label = node.sides[0] if node.signs[0] == ":" else None
    is_alike = _keys(node) - _keys(label or _ZERO) == _keys(body) and _has_sum(node) == _has_sum(body)
    return node.signs[-1] if is_alike else ""


def _stated(notes: Notes, statement: Statement, body: Node) -> list[Statement]:
    """Relations close by that could be a constraint: inequalities first, then the nearest."""
    near = notes.flow.statements[max(0, statement.number - _LOOK_BACK) : statement.number + 4]
    signs = {other: _sign_if_alike(other.node, body) for other in reversed(near) if other != statement}
    return sorted((s for s, sign in signs.items() if sign in ("<=", ">=", "=")), key=lambda s: signs[s] == "=")


def implied_sketches(
    notes: Notes, statement: Statement, body: Node, arguments: tuple[Name, ...]
) -> list[tuple[Sketch, bool]]:
    """Problems of which the formula could be the Lagrangian, each with whether the notes state its constraints."""
    if not isinstance(body, tree.Terms):
        return []
    listed = set(map(names.key, arguments))
    terms = [part for term in body.terms for part in _split(term, listed)]
    subtracted = (term for term in terms if isinstance(term, tree.Signed) and term.sign == "-")
    leading = {
        names.key(name)
        for term in subtracted
        for name in names.symbols(term)[:1]
        if name.letter in "sz" or could_be_multiplier(name) or any(name is n for n, _ in names.applications(term))
    }
    listed |= {key for key in leading if any(d.low and not d.low.strict for d in notes.declarations(key, statement, 6))}
    parts = [(term, _weighted(term, listed)) for term in terms]
    plain = tuple(term for term, weighted in parts if weighted is None)
    weighted = _collected([found for _, found in parts if found])
    multipliers = {names.key(name) for name, _, _ in weighted}
    if any(constraint is _ONE for _, constraint, _ in weighted):
        return []
    if not plain or not weighted or any(_keys(term) & multipliers for term in plain):
        return []
    objective = plain[0] if len(plain) == 1 else tree.Terms(plain, span=body.span)
    sides = statement.node.sides if isinstance(statement.node, tree.Relation) else (statement.node,)
    under = [name for side in sides for big in unwrapped(side)[0] for name in variables_under(big.below)]
    variables = tuple(name for name in (*arguments, *under) if names.key(name) not in multipliers)
    own, options = [], []
    for name, constraint, negative in weighted:
        signed = any(declared.low for declared in notes.declarations(names.key(name), statement, 30))
        sign = (
            ("<=", ">=")[negative]
            if signed or names.indices(name) or (negative and isinstance(constraint, Name))
            else "="
        )
        own.append(replace(statement, node=tree.Relation((constraint, _ZERO), (sign,), span=constraint.span)))
        options.append(_stated(notes, statement, constraint))
    sketch = Sketch(statement, "min", objective, variables, (), tuple(own))
    is_bound = [len(_keys(constraint)) == 1 for _, constraint, _ in weighted]
    if not all(found or bound for found, bound in zip(options, is_bound, strict=True)):
        return [(sketch, False)]
    choices = [
        tuple(found[min(k, len(found) - 1)] if found else mine for found, mine in zip(options, own, strict=True))
        for k in range(min(4, max(map(len, options))))
    ]
    return [*((replace(sketch, constraints=choice), True) for choice in choices), (sketch, False)]
