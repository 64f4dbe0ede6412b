"""Relations between the Lagrangian, its extrema and the optimal values, which are theorems of duality."""

from dataclasses import replace

from sympy import Expr

from derive.algebra.expr import AllOf, Compare, Condition
from derive.algebra.normal import vanishes
from derive.check.frame import Frame, Level
from derive.check.judgement import Case, Judgement, unchecked
from derive.check.reading import number_job, read, relation_job
from derive.interpret import names
from derive.interpret.conditions import case_conditions
from derive.interpret.cues import says
from derive.interpret.definitions import unwrapped
from derive.interpret.symbols import resolve
from derive.interpret.tensor import Unlowerable
from derive.prove import Setting, plausible, prove
from derive.read import tree
from derive.read.tree import Node

# Weak duality, at feasible points: each value is at most those after it in a chain.
_CHAINS = (
    ("dual", "dual value", "primal value", "objective", "supremum"),
    ("dual", "lagrangian", "objective", "supremum"),
)
_OPTIMAL = {"primal value", "dual value"}


def _theorem(case: Case, node: Node, message: str, *assuming: str) -> Judgement:
    return Judgement(case.statement, node, "proved", "theorem", message, assuming=assuming)


def _strong(case: Case, node: Node, message: str) -> Judgement:
    frame = case.frame
    if frame.abstract:
        return _theorem(case, node, message, "the problem is convex", "Slater's condition holds")
    strength = frame.derivation.strength
    if strength.kind == "weak":
        return unchecked(case.statement, "undecided", "needs strong duality, and convexity was not shown", node)
    feasible = "the data is separable" if frame.scope.labels and frame.own == 1 else "the problem is feasible"
    condition = feasible if strength.kind == "affine" else "Slater's condition holds"
    return _theorem(case, node, message, *frame.assuming, condition)


def relate(case: Case, node: Node, left: str, sign: str, right: str) -> Judgement:
    """Judges one relation between two of the values in `_CHAINS`."""
    if sign in ("=", ":=", "=:"):
        if left == right:
            return _theorem(case, node, "both sides are the same by definition")
        if (
            {left, right} == _OPTIMAL
            and says(case.statement.clause, "weak duality")
            and not says(case.statement.clause, "strong")
        ):
            return unchecked(case.statement, "undecided", "weak duality gives only an inequality", node)
        if {left, right} == _OPTIMAL:
            return _strong(case, node, "strong duality: the primal and the dual have one optimal value")
        if {left, right} == {"lagrangian", "dual"}:
            return _theorem(case, node, "the dual function is the Lagrangian at its minimiser", "stationarity")
        if {left, right} == {"supremum", "objective"}:
            return _theorem(case, node, "the supremum over the multipliers is the objective", "the point is feasible")
        return _strong(case, node, "holds at a saddle point, by strong duality")
    low, high = (left, right) if (sign[0] == "<") == (case.frame.sign > 0) else (right, left)
    ordered = any(low in chain and high in chain and chain.index(low) <= chain.index(high) for chain in _CHAINS)
    if sign not in ("<=", ">="):
        return unchecked(case.statement, "undecided", "a strict inequality between optimal values", node)
    if low == high and low not in _OPTIMAL:
        return unchecked(case.statement, "undecided", "it compares one function at two points", node)
    if ordered:
        return _theorem(case, node, "weak duality", "the points are feasible")
    sentence = case.notes.flow.sentences.get(case.statement.sentence, "")
    if {low, high} == _OPTIMAL and not says(sentence, "weak"):
        if not says(case.statement.lead + sentence, "strong"):
            message = "the reverse of weak duality: it holds only where the two values are equal"
            return unchecked(case.statement, "undecided", message, node)
        return _strong(case, node, "holds with equality, by strong duality")
    if low in ("objective", "primal value") and high in ("lagrangian", "dual", "dual value"):
        frame = case.frame
        kkt = frame.derivation.kkt
        goal = Compare(frame.derivation.standard.objective, "<=", frame.derivation.lagrangian)
        setting = Setting(frame.setting(Level.EVERYWHERE).quantities, (*kkt.primal, *kkt.dual))
        if "lagrangian" in (low, high) and low != "objective":
            return unchecked(case.statement, "undecided", "weak duality does not order these two values", node)
        message = "weak duality runs the other way: the dual bounds the primal"
        return Judgement(case.statement, node, "wrong", "false-claim", message, goal=goal, setting=setting, case=case)
    return unchecked(case.statement, "undecided", "weak duality does not order these two values", node)


def saddle(case: Case, left: Node, sign: str, right: Node) -> Judgement | None:
    """L(x*, λ) ≤ L(x*, λ*) ≤ L(x, λ*)."""
    frame, heights = case.frame, []
    for side in (left, right):
        arguments = (names.head(side) or (None, None))[1] or ()
        loose = {key for name in arguments if (key := resolve(frame.scope, name)) == names.key(name)}
        if not arguments or (loose & frame.variables and loose & frame.named):
            return None
        heights.append(bool(loose & frame.variables) - bool(loose & frame.named))
    if sign not in ("<=", ">=") or heights[0] == heights[1]:
        return None
    if (heights[0] < heights[1]) == ((sign == "<=") == (frame.sign > 0)):
        return _strong(case, right, "an optimum is a saddle point of the Lagrangian")
    message = "the inequality of the saddle point runs the other way"
    return Judgement(case.statement, right, "wrong", "wrong-sense", message, case=case)


def infinity_sign(node: Node) -> int:
    sign = -1 if isinstance(node, tree.Signed) and node.sign == "-" else 1
    node = node.term if isinstance(node, tree.Signed) else node
    return sign if isinstance(node, tree.Special) and node.kind == "infinity" else 0


def is_objective(frame: Frame, value: Expr) -> bool:
    return vanishes(value - frame.sign * frame.unlifted, frame.problem.symbols)


def unbounded(case: Case, node: Node, kind: str) -> Judgement:
    """`max L = ∞` or `min L = -∞`, said of the points where it is so."""
    wanted = {"supremum": case.frame.sign, "dual": -case.frame.sign}.get(kind)
    if infinity_sign(node) != wanted:
        return unchecked(case.statement, "undecided", "an infinite value whose conditions are not known", node)
    if kind == "dual":
        return _theorem(
            case, node, "the Lagrangian is unbounded there", "the multipliers lie outside the dual's domain"
        )
    return _theorem(case, node, "a violated constraint makes the supremum infinite", "a constraint is violated")


def supremum_cases(case: Case, cases: tree.Cases, finite: Node) -> Judgement:
    """The supremum of the Lagrangian over the multipliers: the objective where feasible, else infinite."""
    frame, row = case.frame, cases.values.index(finite)
    finite = unwrapped(finite)[1] or finite
    wrong = Judgement(case.statement, cases, "wrong", "false-claim", "", case=case)
    try:
        _, value = read(frame, case.statement, number_job(finite))
        relations = [item for item in cases.conditions[row] if isinstance(item, tree.Relation)]
        written: list[Condition] = []
        for relation in (case_conditions(cases.conditions[row]) or ()) if relations else ():
            written += read(frame, case.statement, relation_job(relation))[1]
    except Unlowerable as error:
        return unchecked(case.statement, "undecided", f"not checked: {error}", cases)
    everywhere = frame.setting(Level.EVERYWHERE)
    if not is_objective(frame, value):
        goal = Compare(value, "=", frame.sign * frame.unlifted)
        return replace(
            wrong, message="at a feasible point the supremum is the objective", goal=goal, setting=everywhere
        )
    if any(infinity_sign(value) == -frame.sign for value in cases.values):
        return replace(wrong, code="wrong-sense", message="the infinite value has the wrong sign")
    feasible = tuple(constraint.relation for constraint in frame.problem.constraints[: frame.own])
    for goal, hypotheses in ((AllOf(*written), feasible), (AllOf(*feasible), tuple(written))) if written else ():
        setting = Setting(everywhere.quantities, hypotheses)
        if not all(prove(part, setting) for part in goal.args):
            if all(plausible(part, setting) for part in goal.args) or hypotheses is not feasible:
                return unchecked(case.statement, "undecided", "its condition was not matched to the constraints", cases)
            message = "the finite case must be the one in which the constraints hold"
            return replace(wrong, message=message, goal=goal, setting=setting)
    message = "the supremum over the multipliers is the objective where the constraints hold, and infinite elsewhere"
    return _theorem(case, cases, message, *["the finite case is the feasible one"] * (not written))
