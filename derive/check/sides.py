"""What each side of a chain stands for: the Lagrangian, the dual function, an optimal value or a new name."""

from dataclasses import dataclass, replace

from derive.check import theorems
from derive.check.frame import Frame
from derive.check.judgement import Case, Judgement
from derive.check.reading import known_in, number_job, read
from derive.interpret import names
from derive.interpret.definitions import unwrapped
from derive.interpret.sketches import sense_of, variables_under
from derive.interpret.symbols import resolve
from derive.interpret.tensor import Unlowerable
from derive.read import tree
from derive.read.tree import Name, Node

_OPTIMAL_VALUES = {"p_star": "primal value", "f_star": "primal value", "P_star": "primal value"}
_OPTIMAL_VALUES |= {"d_star": "dual value", "g_star": "dual value", "D_star": "dual value", "q_star": "dual value"}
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
    kind: str  # of the core: one of the values that theorems relate, "name" for a new letter, or ""
    formula: bool = False  # the core is a formula in the multipliers, to be compared with the Lagrangian
    starred: bool = False


def names_lagrangian(name: Name) -> bool:
    """L, L_P or L_D, but not a loss such as L_2 or L_ε."""
    plain = all(isinstance(script, Name) and script.letter[0] in "PpDd" for script in name.below)
    return (plain and name.letter in ("L", "Lambda")) or name.letter.lower().startswith("lag")


def sides_of(node: Node) -> tuple[list[Node | None], list[str]]:
    return (list(node.sides), list(node.signs)) if isinstance(node, tree.Relation) else ([node], [])


def _mentions(case: Case, node: Node) -> set[str]:
    """The frame's symbols in a formula, those behind its functions included."""
    found = known_in(case.frame, node)
    for name, arguments in names.applications(node):
        head = case.frame.heads.get(names.key(name))
        if head and head.kind == "lagrangian":
            is_minimised = known_in(case.frame, arguments) <= case.frame.named  # L(α), as against L(w, α)
            found |= case.frame.named if is_minimised else case.frame.variables | case.frame.named
    return found


def _at_minimisers(frame: Frame, node: Node) -> Node:
    """min_x A + min_z B as A + B: a sum of separate minima is the minimum of the sum."""

    def opened(term: Node) -> Node:
        added = names.bare(term.term if isinstance(term, tree.Signed) and term.sign == "+" else term)
        if isinstance(added, tree.Big) and added.operator in ("min", "inf") and added.below:
            return tree.Group((added.body,), span=term.span) if runs_over(frame, added) == "variables" else term
        return term

    terms = tuple(map(opened, node.terms)) if isinstance(node, tree.Terms) else ()
    return replace(node, terms=terms) if isinstance(node, tree.Terms) and terms != node.terms else node


def side_of(case: Case, node: Node) -> Side:
    frame = case.frame
    wrappers, core = unwrapped(node)
    assert core is not None
    core = _at_minimisers(frame, core)
    starred = any(
        names.key(name) != key and key in frame.named
        for name in names.symbols(core)
        if (key := resolve(frame.scope, name))
    )
    head = names.head(core)
    if (
        isinstance(core, Name)
        and names.key(core) in _OPTIMAL_VALUES
        and not known_in(frame, core) & (frame.variables | frame.named)
    ):
        return Side(node, wrappers, core, _OPTIMAL_VALUES[names.key(core)])
    if head and not resolve(frame.scope, head[0]):
        name, arguments = head
        known = [key for n in (name, *names.unmarked(name)) for key in (names.key(n), names.whole_key(n))]
        kind = next((frame.heads[key].kind for key in known if key in frame.heads), "")
        used = {resolve(frame.scope, argument) for argument in arguments or ()}
        if not kind and names_lagrangian(name) and used <= frame.variables | frame.named and frame.named:
            kind = "dual" if {"D", "d"} & {getattr(n, "letter", "") for n in name.below + name.above} else "lagrangian"
        if kind == "lagrangian" and used and used <= frame.named:
            kind = "dual"
        if not kind and used and used <= frame.named and _is_piecewise_infinite(case.statement.node):
            kind = "dual"
        if kind:
            return Side(node, wrappers, core, kind, starred=starred)
        if not arguments or used & frame.named or not _is_objective(case, core):
            return Side(node, wrappers, core, "name", starred=starred)
    mentioned = _mentions(case, core)
    optimised = bool(
        case.sketch and len(wrappers) == 1 and wrappers[0].below and runs_over(frame, wrappers[0]) == "multipliers"
    )
    if (mentioned & frame.named or (optimised and mentioned)) and not isinstance(core, tree.Cases):
        return Side(node, wrappers, core, "lagrangian" if mentioned & frame.variables else "dual", True, starred)
    if _is_objective(case, core):
        starred = any(any(names.unmarked(name)) for name in names.symbols(core))
        return Side(node, wrappers, core, "objective", starred=starred)
    return Side(node, wrappers, core, "")


def _is_piecewise_infinite(node: Node) -> bool:
    cases = (part for part in tree.walk(node) if isinstance(part, tree.Cases))
    return any(theorems.infinity_sign(value) for part in cases for value in part.values)


def _is_objective(case: Case, node: Node) -> bool:
    try:
        return theorems.is_objective(case.frame, read(case.frame, case.statement, number_job(node))[1])
    except Unlowerable:
        return False


def runs_over(frame: Frame, big: tree.Big) -> str:
    """Whether an extremum runs over the "variables" or the "multipliers"; "" where it names both or neither."""
    listed = {resolve(frame.scope, name) for name in variables_under(big.below)}
    if not listed:
        return "variables" if (sense_of(big) == "min") == (frame.sign > 0) else "multipliers"
    over_variables, over_multipliers = bool(listed & frame.variables), bool(listed & frame.named)
    return "" if over_variables == over_multipliers else "variables" if over_variables else "multipliers"


def wrapped_kind(frame: Frame, side: Side) -> str:
    kind = side.kind
    if side.starred and not side.wrappers:
        return {"dual": "dual value", "objective": "primal value"}.get(kind, kind)
    for big in reversed(side.wrappers):
        kind = _EXTREMES.get((kind, runs_over(frame, big)), "")
    return kind


def wrong_sense(case: Case, side: Side) -> Judgement | None:
    """A maximum of the Lagrangian over the variables, or a minimum over the multipliers beside it."""
    if side.kind != "lagrangian":
        return None
    for big in side.wrappers:
        over = runs_over(case.frame, big)
        wanted = "min" if (over == "variables") == (case.frame.sign > 0) else "max"
        if over and sense_of(big) != wanted and (over == "variables" or len(side.wrappers) > 1):
            message = f"the Lagrangian is {wanted}imised over the {over}, not {sense_of(big)}imised"
            return Judgement(case.statement, side.node, "wrong", "wrong-sense", message, case=case)
    return None
