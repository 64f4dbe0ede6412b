"""Tells a problem's variables from its data where the list under the min is missing or stale."""

from collections.abc import Iterator

from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.notation import names
from derive.notation.binding import is_equation, sides_of
from derive.notation.declarations import declared_by
from derive.read import tree
from derive.read.tree import Name, Node

_SLACKS = ("xi", "zeta")
_WEIGHTS = ("w", "theta", "beta", "omega")
_NOT_PLAIN = tree.Big | tree.Norm | tree.Transpose | tree.Inner
INTERCEPTS = ("b", "w_0", "theta_0", "beta_0", "rho")


def _keys(node: Node) -> list[str]:
    return [names.key(name) for name in names.symbols(node)]


def _is_plain(part: Node) -> bool:
    """Whether it could belong to an exercise in a few named numbers."""
    return not isinstance(part, _NOT_PLAIN) and not (isinstance(part, Name) and names.indices(part))


def _is_lone(term: Node) -> bool:
    return isinstance(term.term if isinstance(term, tree.Signed) else term, Name)


def _optimised(node: Node) -> Iterator[Name]:
    """In each term of an objective, the symbol that is least like a coefficient."""
    node = names.bare(node)
    if isinstance(node, Name):
        yield node
    elif isinstance(node, tree.Terms):
        terms = [list(_optimised(term)) for term in node.terms]
        lone = list(map(_is_lone, node.terms))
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


def _shifts_a_sample(key: str, nodes: list[Node], variables: list[str]) -> bool:
    """Whether the symbol is added to a term with indexed data in it, as b is in w·x_i + b."""
    for part in (part for node in nodes for part in tree.walk(node) if isinstance(part, tree.Terms)):
        is_term = any(_keys(term) == [key] for term in part.terms)
        if is_term and any(names.indices(name) and names.key(name) not in variables for name in names.symbols(part)):
            return True
    return False


def _fills_an_equation(key: str, relations: list[Node]) -> bool:
    """As s does in Ax + s = b."""
    sums = (side for node in relations if is_equation(node) for side in sides_of(node) if isinstance(side, tree.Terms))
    return any(_is_lone(term) and _keys(term) == [key] for side in sums for term in side.terms)


def _is_target(key: str, objective: list[Node]) -> bool:
    """Whether the symbol occurs only as the z of x - z."""
    sums = (part for node in objective for part in tree.walk(node) if isinstance(part, tree.Terms))
    gaps = [part for part in sums if [len(_keys(term)) for term in part.terms] == [1, 1] and key in _keys(part)]
    bare = [gap for gap in gaps if isinstance(gap.terms[0], Name)]
    return len(bare) == sum(_keys(node).count(key) for node in objective)


def variables_of(
    notes: Notes, sketch: Sketch, objective: list[Node], relations: list[Node], literal: bool
) -> list[str]:
    """The variables' names. `objective` and `relations` come with the definitions that they use."""
    in_objective = [key for node in objective for key in _keys(node)]
    in_constraints = [key for node in relations if not any(declared_by(node)) for key in _keys(node)]
    present = dict.fromkeys(in_objective + in_constraints + [key for node in relations for key in _keys(node)])
    found: list[str] = []
    for name in sketch.variables:
        key = names.key(name)
        numbered = [k for k in present if k.removeprefix(key + "_").isdigit() and k != key + "_0"]
        found += numbered or ([key] if key in present else [])
    if not found:
        found = [names.key(name) for name in _optimised(objective[-1] if names.head(objective[0]) else objective[0])]
        if all(_is_plain(part) for node in objective + relations for part in tree.walk(node)):
            unknowns = [key for key in present if key[0] in "xyzuvwst" and key.partition("_")[0] == key[0]]
            unknowns = [key for key in unknowns if not key.endswith("_bar")]  # ū is a level that is given
            found += [key for key in unknowns if not notes.declarations(key, sketch.statement, 0)]
        if set(found) & set(in_constraints):
            constants = {key for term in getattr(objective[0], "terms", ()) if _is_lone(term) for key in _keys(term)}
            found = [key for key in found if key in in_constraints or key not in constants or key in INTERCEPTS]
            found = [key for key in found if key in in_constraints or not _is_target(key, objective)]
    calls = (pair for node in objective[:1] for pair in names.applications(node) if pair[0].letter in "fgh")
    arguments = (
        names.key(item)
        for _, group in calls
        for item in group.items
        if isinstance(item, Name) and not names.indices(item)
    )
    found += [key for key in arguments if key in in_constraints and not literal]  # the z of f(x) + g(z)
    signed = {names.key(d.name) for node in relations for d in declared_by(node) if d.low and not d.low.strict}
    indexed = {names.key(name) for node in objective + relations for name in names.symbols(node) if names.indices(name)}
    has_weights = (bool(indexed) or "X" in present) and any(key in present for key in _WEIGHTS)
    for key in present:
        both = key in in_objective and key in in_constraints
        is_slack = both and (key in signed or key.split("_")[0] in _SLACKS)
        is_slack = is_slack or (key in signed and _fills_an_equation(key, relations))
        declared = any(d.dimensions is not None for d in notes.declarations(key, sketch.statement, within=12))
        is_intercept = key in INTERCEPTS and has_weights and key not in indexed and not (declared and sketch.variables)
        sums = (part for node in objective + relations for part in tree.walk(node) if isinstance(part, tree.Terms))
        is_added = key in in_constraints or any(_keys(term) == [key] for part in sums for term in part.terms)
        is_intercept = is_intercept and is_added
        if literal and sketch.variables:
            is_intercept = is_intercept and _shifts_a_sample(key, objective + relations, found)
        unlisted = both or not (sketch.variables or key in indexed)
        if is_slack or is_intercept or (key in notes.differentiated and key in in_constraints and unlisted):
            found.append(key)
    return list(dict.fromkeys(found))
