"""How plainly the notes assert a formula. That is settled without knowing whether the formula is true."""

from derive.discourse.stances import is_simple
from derive.notation import names
from derive.notation.binding import free_letters, is_equation, sides_of
from derive.read import tree
from derive.read.tree import Node
from derive.roles.case import Case


def force_of(case: Case, least: str = "passing") -> str:
    """The force that the words and the layout give it."""
    mood, statement = case.stance.mood, case.statement
    if mood == "denied" or "varied" in statement.features:
        return "denied"
    if least == "anchored":
        return "denied" if mood == "supposed" else least
    is_announced = least == "announced" or "result" in statement.features or "optimal" in statement.features
    if statement.stands_out:
        return "announced" if mood == "concluded" or is_announced else "displayed"
    return "displayed" if mood == "concluded" or is_announced or least == "displayed" else "passing"


def _is_sign(case: Case, node: Node) -> bool:
    """α ≥ 0, beside the Lagrangian or among the conditions."""
    is_bound = isinstance(node, tree.Relation) and set(node.signs) <= {"<=", ">="} and is_simple(node)
    return is_bound and bool(case.known_in(node) & case.world.named)


def _among_conditions(case: Case) -> bool:
    statement = case.statement
    near = case.notes.flow.around(statement, 4, 4)
    together = (other for other in near if other.math is statement.math or other.sentence == statement.sentence)
    return "result" in statement.features or any(case.known_in(other.node) & case.world.named for other in together)


def asserted(case: Case, node: Node) -> str | None:
    """The force of a relation between a problem's unknowns; None where it is a case or a condition."""
    world, statement, mood = case.world, case.statement, case.stance.mood
    reached = case.reached_by(node)
    if mood == "supposed" or ("some" in statement.features and is_simple(node)):
        return None
    if _is_sign(case, node):
        return force_of(case, "displayed")
    is_strict = set(getattr(node, "signs", ())) <= {"<", ">", "!="}
    is_of_some = (
        is_simple(node) and free_letters(node) and not statement.stands_out and "all samples" not in statement.features
    )
    if (is_strict or (is_of_some and "support vector" not in statement.features)) and not case.stance.premises:
        return "passing" if statement.stands_out else None  # mostly a case, or Slater's condition
    in_passing = "passing" if statement.stands_out and not case.undefined_in(node) else None
    is_starred = any(map(names.is_marked, names.symbols(node)))
    if mood == "stipulated":
        is_formula = (
            bool(reached & world.named) and not is_simple(node) and set(getattr(node, "signs", ())) <= {"=", "<=", ">="}
        )
        is_result = (is_starred and not free_letters(node)) or (statement.stands_out and _among_conditions(case))
        return (
            force_of(case) if is_formula or (is_result and not (is_simple(node) and free_letters(node))) else in_passing
        )
    is_solved = is_equation(node) and isinstance(getattr(node, "sides", (None,))[0], tree.Name) and not is_simple(node)
    if is_solved and statement.stands_out and case.known_in(sides_of(node)[0]) & world.variables:
        return force_of(case, "announced")
    if mood == "concluded" and (case.stance.premises or is_equation(node) or reached & world.named):
        return force_of(case)
    if reached & world.named and not is_simple(node):
        return force_of(case, "displayed" if is_starred and is_equation(node) else "passing")
    is_said = {"optimal", "all samples", "support vector", "feasible"}
    if is_starred or any(feature in statement.features for feature in is_said) or case.stance.premises:
        return force_of(case)
    if _among_conditions(case) or (statement.stands_out and is_equation(node)):
        return force_of(case)
    return force_of(case) if is_solved else in_passing
