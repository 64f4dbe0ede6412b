"""Tells a problem's variables from its data where the list under the min is missing or stale."""

from collections.abc import Iterator

from derive.interpret import names
from derive.interpret.declarations import declared_by
from derive.interpret.notes import Notes
from derive.interpret.sketches import Sketch
from derive.read import tree
from derive.read.tree import Name, Node

_SLACKS = ("xi", "zeta")
_INTERCEPTS = ("b", "w_0", "theta_0", "beta_0", "rho")


def _keys(node: Node) -> list[str]:
    return [names.key(name) for name in names.symbols(node)]


def _optimised(node: Node) -> Iterator[Name]:
    """In each term of an objective, the symbol that is least like a coefficient."""
    node = names.bare(node)
    if isinstance(node, Name):
        yield node
    elif isinstance(node, tree.Terms):
        terms = [list(_optimised(term)) for term in node.terms]
        lone = [isinstance(t.term if isinstance(t, tree.Signed) else t, Name) for t in node.terms]
        yield from (name for found in terms for name in found if all(lone) or name.letter not in ("y", "t", "b", "d"))
    elif isinstance(node, tree.Product):
        found = names.head(node)
        factors = [factor for factor in node.factors if any(True for _ in names.symbols(factor))]
        last = list(found[1] or ()) if found else list(_optimised(factors[-1])) if factors else []
        plain = [n for f in factors[-2:] for n in _optimised(f) if not names.indices(n)] if len(factors) > 1 else []
        weights = isinstance(factors[-2], tree.Transpose) if len(factors) > 1 else False
        yield from plain if weights and last and names.indices(last[0]) else last
    elif isinstance(node, tree.Quotient):
        yield from list(_optimised(node.top)) or _optimised(node.bottom)
    elif isinstance(node, tree.Big):
        yield from _optimised(node.body)
    elif isinstance(node, tree.Power):
        yield from _optimised(node.base)
    else:
        for child in tree.children(node):
            yield from _optimised(child)


def variables_of(notes: Notes, sketch: Sketch, objective: list[Node], relations: list[Node]) -> list[str]:
    """The variables' names. `objective` and `relations` come with the definitions that they use."""
    in_objective = [key for node in objective for key in _keys(node)]
    in_constraints = [key for node in relations if not any(declared_by(node)) for key in _keys(node)]
    present = dict.fromkeys(in_objective + in_constraints + [key for node in relations for key in _keys(node)])
    found: list[str] = []
    for name in sketch.variables:
        key = names.key(name)
        found += [key] if key in present else [k for k in present if k.removeprefix(key + "_").isdigit()]
    if not found:
        found = [names.key(name) for node in objective[-1:] for name in _optimised(node)]
    signed = {
        names.key(declared.name)
        for node in relations
        for declared in declared_by(node)
        if declared.low and not declared.low.strict
    }
    for key in present:
        both = key in in_objective and key in in_constraints
        slack = both and (key in signed or key.split("_")[0] in _SLACKS)
        stated = any(d.dimensions is not None for d in notes.declarations(key, sketch.statement, within=12))
        with_samples = any(
            key in _keys(node) and any(names.indices(name) for name in names.symbols(node))
            for node in objective + relations
        )
        never_indexed = not any(names.key(n) == key and names.indices(n) for r in relations for n in names.symbols(r))
        intercept = key in _INTERCEPTS and with_samples and never_indexed and not (stated and sketch.variables)
        if (
            slack
            or (intercept and any(k in in_constraints + in_objective for k in ("w", "theta", "beta", "omega")))
            or (key in notes.differentiated and key in in_constraints and (both or not sketch.variables))
        ):
            found.append(key)
    return list(dict.fromkeys(found))
