"""A primal problem, stated for the first time or said to be one that was stated before."""

from collections.abc import Iterator
from dataclasses import replace
from operator import gt

from sympy import Add, Expr, Tuple

from derive.algebra.expr import Compare, Entry, Maximum, Total, names_in
from derive.algebra.normal import normal
from derive.algebra.substitute import rename, substitute
from derive.discourse.sketches import Sketch
from derive.elaborate.tensor import UnboundIndex, Unlowerable
from derive.notation import names
from derive.notation.binding import is_equation, sides_of, unwrapped
from derive.notation.declarations import is_membership
from derive.read import tree
from derive.read.tree import Node
from derive.roles.case import Case, could_be_multiplier
from derive.roles.declarations import declaration_steps
from derive.roles.dispatch import identity_steps
from derive.roles.grounds import ground, relation_job
from derive.roles.objectives import read_value
from derive.roles.slips import notation_slips
from derive.roles.steps import Claim, Fault, Loose, NoClaim, Step, Unread, Way, Ways
from derive.roles.world import World, entry_of


def _claims(case: Case, node: Node) -> list[Step]:
    """min F = G says what the minimum is, where both can be worked out. Else it only states a problem."""
    formulas = [side for side in sides_of(node) if not names.head(unwrapped(side)[1])]
    operators = [big.operator for side in sides_of(node) for big in unwrapped(side)[0]]
    if not is_equation(node) or len(formulas) < 2 or not operators or any("arg" in operator for operator in operators):
        return []
    steps = [step for step in identity_steps(case, node) if isinstance(step, Claim)]
    bound = {key for side in formulas for big in unwrapped(side)[0] for key in names.keys(tree.Group(big.below))}
    if bound and not unwrapped(formulas[-1])[0] and not bound <= names.keys(formulas[-1]):
        return list(steps)  # it has worked the minimum out
    return [
        replace(step, otherwise=NoClaim(case.statement, node, "primal", "part of a primal problem")) for step in steps
    ]


def primal_steps(case: Case, sketch: Sketch, obstacle: Exception | None = None) -> list[Step]:
    """A primal is what the rest is held to, and claims nothing. One that the notes call a dual is not vouched for."""
    steps: list[Step] = []
    said, unknowns = sketch.statement.features, sketch.variables or names.symbols(sketch.objective)
    is_dual = "called dual" in said or ("dual" in said and any(map(could_be_multiplier, unknowns)))
    is_dual = is_dual and not any(name.letter in ("x", "w", "theta") and not names.indices(name) for name in unknowns)
    is_dual = is_dual and (case.world.posed is None or case.world.stated.origin != "marked")
    for statement in sketch.statements:
        node = statement.node
        if isinstance(node, tree.Unreadable):
            steps.append(Unread(statement, node, "unreadable", f"could not be read: {node.reason}"))
        elif statement is sketch.statement and not sketch.constraints and (claims := _claims(case, node)):
            steps += claims
        elif is_dual and not is_membership(node):
            steps.append(Unread(statement, node, "no-problem", "it was not matched to any primal problem"))
        elif statement is sketch.statement and isinstance(obstacle, UnboundIndex) and sketch.constraints:
            steps.append(
                Unread(statement, node, "undecided", f"a primal problem, to which nothing is held: {obstacle}")
            )
            steps.append(Loose(statement, node, "loose-notation", str(obstacle)))
        elif is_membership(node) and statement is not sketch.statement:
            steps.append(NoClaim(statement, node, "declaration", "a declaration"))
        else:
            unread = f", to which nothing is held: {obstacle}" if obstacle else ""
            steps.append(NoClaim(statement, node, "primal", f"part of a primal problem{unread}"))
    declared = (step for s, node in sketch.domain for step in declaration_steps(case.at(s), node))
    steps += [step for step in declared if not isinstance(step, NoClaim)]
    slips = case.world.stated.primal.slips if case.world.posed else ()
    return steps + [step for statement, slip in slips for step in notation_slips(statement, [slip])]


def _multiple(world: World, mine: Expr, theirs: Expr) -> Expr:
    """The factor on the first term, if it is a constant."""
    first = Add.make_args(normal(theirs, world.quantities))[0]
    ratios = (term / first for term in Add.make_args(normal(mine, world.quantities)))
    return next(
        (r for r in ratios if not r.has(Total) and not world.has_variables(r) and r.as_coeff_Mul()[0] > 0),
        first / first,
    )


def _without_slacks(world: World, kept: frozenset[str]) -> Expr | None:
    """The objective with each other variable at the greatest of its lower bounds, where that is all that holds it."""
    objective = world.stated.objective
    for name in sorted(world.variables - kept):
        entry, bounds = entry_of(world.quantities[name]), []
        for constraint in (c for c in world.constraints if name in names_in(c.relation)):
            own = Entry(name, *constraint.indices)
            if not constraint.is_inequality or len(constraint.indices) != len(entry.indices):
                return None
            bound = normal(constraint.expression + own, world.quantities)
            bounds.append(rename(bound, dict(zip(own.indices, entry.indices, strict=True))))
        if not bounds or names_in(Tuple(*bounds)) & (world.variables - kept):
            return None
        objective = substitute(objective, entry, Maximum(*bounds))
    return objective if all(names_in(c.relation) & world.variables - kept for c in world.constraints) else None


def _objective_ways(case: Case, sketch: Sketch, theirs: Expr) -> Iterator[Way]:
    world, found = case.world, read_value(case, sketch.objective)
    mine = found.built * (-1 if sketch.sense == "max" else 1)
    sizes = (len(Add.make_args(normal(objective, found.quantities))) for objective in (mine, theirs))
    if found.strangers or gt(*sizes):
        raise Unlowerable("it has a weight or a term of its own")
    target = _multiple(world, mine, theirs) * theirs
    # Where it says how the weights correspond, nothing is left to be renamed.
    is_pinned = bool(found.ctx.definitions)
    fault = Fault(
        "primal-mismatch", lambda: f"its objective is no multiple of that of {world.where}", is_near=is_pinned
    )
    yield found.way(
        Compare(mine, "=", target),
        fault=fault,
        message=f"a multiple of the objective of {world.where}",
        written=found.built,
    )


def _constraint_ways(case: Case, node: Node) -> Iterator[Way]:
    world, found = case.world, ground(case, [node], relation_job(node))
    twins = [c.relation for c in world.constraints if names_in(c.relation) == names_in(found.built)]
    fault = Fault("primal-mismatch", lambda: f"not a constraint of {world.where}, which has {world.show(twins[0])}")
    hypotheses = [constraint.relation for constraint in world.constraints]
    way = found.way(
        found.built, fault=fault if twins else None, hypotheses=hypotheses, message=f"a constraint of {world.where}"
    )
    # A weaker constraint follows from the problem's own, and makes another problem.
    converse = [found.sequent(twins[0], [found.built])] if len(twins) == 1 else []
    yield replace(way, sequents=(*way.sequents, *converse))


def restatement_steps(case: Case, sketch: Sketch, restated: World) -> list[Step]:
    """Nothing, unless the words call it the same problem and it has the same variables and as many constraints."""
    world, statement = case.world, case.statement
    variables = {world.aliases.get(name, name) for name in restated.variables}
    is_alike = variables == world.variables and restated.stated.own == world.stated.own
    is_shorter = restated.variables < world.variables and not restated.stated.own
    theirs = world.stated.objective if is_alike else _without_slacks(world, restated.variables) if is_shorter else None
    if (
        ("equivalent" not in statement.features and not world.stated.title)
        or theirs is None
        or restated.stated.origin == "marked"
    ):
        return []
    if restated.stated.objective.atoms(Entry) and restated.stated.sign != world.stated.sign:
        return []
    primal = NoClaim(statement, statement.node, "primal", "part of a primal problem")
    steps: list[Step] = [
        Claim(statement, statement.node, "announced", Ways(_objective_ways(case, sketch, theirs)), primal)
    ]
    for other in sketch.constraints:
        primal = NoClaim(other, other.node, "primal", "part of a primal problem")
        steps.append(Claim(other, other.node, "announced", Ways(_constraint_ways(case.at(other), other.node)), primal))
    return steps
