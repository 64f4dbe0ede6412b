"""What each side of a chain stands for: the Lagrangian, the dual function, an optimal value or a new name."""

from dataclasses import dataclass, replace

from derive.discourse.statements import Statement
from derive.elaborate.calls import is_conjugate
from derive.elaborate.symbols import resolve, symbols_behind
from derive.notation import names
from derive.notation.binding import is_equation, sense_of, sides_of, unwrapped, variables_under
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles.case import Case, is_lagrangian_letter

VALUES = ("lagrangian", "dual", "supremum", "primal value", "dual value")
_PRIMAL_LETTERS, _DUAL_LETTERS = ("p", "P", "f", "z", "J", "Z", "U"), ("d", "D", "g", "q")
_DUAL_FUNCTION_LETTERS = ("g", "L", "W", "D", "Theta", "theta", "q", "Q", "G", "d", "phi", "Phi", "J", "F", "l", "h")
_EXTREMES = {
    ("lagrangian", "variables"): "dual",
    ("lagrangian", "multipliers"): "supremum",
    ("supremum", "variables"): "primal value",
    ("objective", "variables"): "primal value",
    ("dual", "variables"): "dual",
    ("dual", "multipliers"): "dual value",
}


@dataclass(frozen=True)
class Side:
    node: Node
    wrappers: tuple[tree.Big, ...]
    core: Node
    kind: str  # of the core: one of VALUES, "objective" for a formula in the variables, "name" for a new letter, or ""
    is_formula: bool = False  # the core is spelt out, and must be compared with what it stands for
    is_starred: bool = False


def infinity_sign(node: Node) -> int:
    sign = -1 if isinstance(node, tree.Signed) and node.sign == "-" else 1
    node = node.term if isinstance(node, tree.Signed) else node
    return sign if isinstance(node, tree.Special) and node.kind == "infinity" else 0


def listed_under(case: Case, big: tree.Big) -> set[str]:
    return {key for name in variables_under(big.below) for key in symbols_behind(case.scope, name)}


def runs_over(case: Case, big: tree.Big) -> str:
    """Whether an extremum runs over the "variables" or the "multipliers"; "" where it names neither."""
    world, listed = case.world, listed_under(case, big)
    if not variables_under(big.below):
        return "variables" if (sense_of(big) == "min") == (world.sign > 0) else "multipliers"
    return "multipliers" if listed & world.named else "variables" if listed & world.variables else ""


def wrapped_kind(case: Case, side: Side) -> str:
    kind = side.kind
    if side.is_starred and not side.wrappers:
        return {"dual": "dual value", "objective": "primal value"}.get(kind, kind)
    for big in reversed(side.wrappers):
        kind = _EXTREMES.get((kind, runs_over(case, big)), "")
    return kind


def _by_definition(case: Case, name: Name, depth: int) -> str:
    """What the notes have made of a name: g by g(λ) = min L, and u* by u* = min f."""
    for definition in case.notes.definitions.named(names.key(name), case.statement)[:3] if depth else ():
        where = definition.statement
        if where.number > case.statement.number or not is_equation(where.node):
            continue
        for node in sides_of(where.node):
            is_extremum = unwrapped(node)[0] and names.key(name) not in names.keys(node)
            if is_extremum and (kind := wrapped_kind(case, side_of(case, node, depth - 1))) in VALUES:
                return kind
    return ""


def _is_called_dual(case: Case, name: Name, statement: Statement) -> bool:
    has_infinity = any(map(infinity_sign, tree.walk(statement.node)))
    is_alone = not any(
        other.row == statement.row and other is not statement and case.notes.definitions.made_by(other)
        for other in case.notes.flow.around(statement, 1, 1)
    )
    is_lettered = (
        name.letter in _DUAL_FUNCTION_LETTERS and is_alone and case.notes.stance(statement).mood != "stipulated"
    )
    return has_infinity or is_lettered or ("dual" in statement.features and is_alone)


def _kind_of_name(case: Case, name: Name, arguments: tuple[Name, ...] | None, depth: int) -> str:
    world = case.world
    used = {key for argument in arguments or () for key in symbols_behind(case.scope, argument)}
    of_multipliers = bool(used & world.named) and not used & world.variables
    if world.named and (names.whole_key(name) in case.scope.heads or is_lagrangian_letter(name)):
        is_dual = any(getattr(script, "letter", "")[:1] in ("D", "d") for script in name.below + name.above)
        if of_multipliers or is_dual:
            return "dual"
        if names.whole_key(name) in case.scope.heads:
            return "lagrangian"
    if kind := _by_definition(case, name, depth):
        return kind
    plain = next(names.unmarked(name), None)
    if plain and arguments is None and not names.indices(name):
        if plain.letter in _PRIMAL_LETTERS or names.key(plain) in names.keys(world.stated.primal.sketch.statement.node):
            return "primal value"
        if plain.letter in _DUAL_LETTERS:
            return "dual value"
    defined = case.notes.definitions.of(names.key(name), len(arguments or ()), case.statement)[:1]
    where = defined[0].statement if defined else case.statement
    return "dual" if of_multipliers and _is_called_dual(case, name, where) else ""


def _at_minimisers(case: Case, node: Node) -> Node:
    """min_x A + min_z B as A + B: a sum of separate minima is the minimum of the sum."""

    def opened(term: Node) -> Node:
        added = names.bare(term.term if isinstance(term, tree.Signed) and term.sign == "+" else term)
        if isinstance(added, tree.Big) and added.operator in ("min", "inf") and added.below:
            return tree.Group((added.body,), span=term.span) if runs_over(case, added) == "variables" else term
        return term

    terms = tuple(map(opened, node.terms)) if isinstance(node, tree.Terms) else ()
    return replace(node, terms=terms) if isinstance(node, tree.Terms) and terms != node.terms else node


def side_of(case: Case, node: Node, depth: int = 2) -> Side:
    world = case.world
    wrappers, written = unwrapped(node)
    core = _at_minimisers(case, written)
    unknowns = [n for n in names.symbols(core) if resolve(case.scope, n) in world.named | world.variables]
    marked = {
        resolve(case.scope, n)
        for n in unknowns
        if resolve(case.scope, n) in {resolve(case.scope, u) for u in names.unmarked(n)}
    }
    head = names.head(core)
    if head and is_conjugate(case.notes, case.statement, head[0]):
        return Side(node, wrappers, core, "")
    is_unknown = head is not None and bool(case.known_in(head[0]) & (world.named | world.variables))
    if head and not is_unknown and not (case.known_in(head[0]) and not names.is_marked(head[0])):
        if kind := _kind_of_name(case, *head, depth):
            return Side(node, wrappers, core, kind, is_starred=bool(marked & world.named) if kind == "dual" else False)
        is_own = any(d.name == head[0] for d in case.notes.definitions.made_by(case.statement))
        if is_own or not case.notes.definitions.named(names.key(head[0]), case.statement):
            return Side(node, wrappers, core, "name")
    reached = case.reached_by(core)
    if isinstance(core, tree.Cases) or not reached & (world.named | world.variables):
        return Side(node, wrappers, core, "")
    if not reached & world.named:
        return Side(node, wrappers, core, "objective", True, bool(marked))
    if core is not written:
        return Side(node, wrappers, core, "dual", True)
    return Side(
        node, wrappers, core, "lagrangian" if reached & world.variables else "dual", True, bool(marked & world.named)
    )
