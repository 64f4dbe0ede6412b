"""The constraints of a dual problem, or the domain of a dual function, as a set."""

from dataclasses import replace

from derive.algebra.expr import AllOf, Compare, Condition, Total, free_indices, names_in
from derive.check.frame import Level
from derive.check.judgement import Case, Judgement, given, judged, proved, unchecked, worded
from derive.check.reading import failure, known_in, read, relation_job
from derive.check.shapes import judge_declaration
from derive.check.wording import problem_on, shown
from derive.interpret import names
from derive.interpret.declarations import declared_by, is_membership
from derive.interpret.statements import Statement
from derive.interpret.tensor import Unlowerable
from derive.prove import Setting, plausible, prove
from derive.read import tree
from derive.read.tree import Node

_NEARBY = 6  # statements in which a constraint may still be supplied


def _tightened(case: Case, condition: Condition) -> bool:
    """An equality in place of the dual's one inequality on a sum, as in the ν-SVM: the optimum stays."""
    if not isinstance(condition, Compare) or condition.sign != "=" or free_indices(condition):
        return False
    dual = case.frame.derivation.dual
    setting = Setting(case.frame.setting(Level.EVERYWHERE).quantities, (condition,))
    sums = [c for c in dual.constraints if c.sign in ("<=", ">=") and c.has(Total)] if dual else []
    return any(prove(Compare(c.left, "=", c.right), setting) for c in sums)


def _defines(case: Case, node: Node) -> bool:
    if not isinstance(node, tree.Relation) or node.signs[0] not in ("=", ":="):
        return False
    head = names.head(node.sides[0].base if isinstance(node.sides[0], tree.Transpose) else node.sides[0])
    return head is not None and not known_in(case.frame, head[0])


def _constraint(case: Case, node: Node) -> tuple[list[Judgement], list[Condition] | None]:
    """The verdict on one written constraint, and what it says; None where that is not known."""
    frame, statement = case.frame, case.statement
    if isinstance(node, tree.Unreadable):
        return [], None
    found = judge_declaration(case, node) if is_membership(node) else []
    if _defines(case, node):
        return [given(statement, "definition", "a definition", node)], []
    if not known_in(frame, node) & frame.named:
        return found or [given(statement, "condition", "says nothing of the multipliers", node)], []
    if is_membership(node) and not any(declared.low for declared in declared_by(node)):
        return found, []
    try:
        ctx, conditions = read(frame, statement, relation_job(node))
    except Unlowerable as error:
        return [failure(case, node, error, is_claim=True)], None
    goal = AllOf(*conditions) if len(conditions) != 1 else conditions[0]
    verdict = judged(case, ctx, node, goal, (Level.STATIONARY,))
    if verdict.verdict == "wrong":
        idle = proved(case, ctx, node, goal, [Level.OPTIMUM])
        dual = frame.derivation.dual
        if idle is None and dual and prove(goal, Setting(frame.setting(Level.EVERYWHERE).quantities, dual.constraints)):
            idle = replace(verdict, verdict="proved")
        if idle is None and len(conditions) == 1 and _tightened(case, goal):
            idle = replace(verdict, verdict="proved", assuming=("the inequality that it tightens is active",))
        verdict = idle or verdict
    where = problem_on(frame)
    verdict = worded(
        verdict,
        ("dual-constraint", f"a constraint of the dual of {where}"),
        ("extra-constraint", f"the dual of {where} has no such constraint{_instead(case, goal)}"),
    )
    return [*(j for j in found if j.verdict != "given"), replace(verdict, correct=_nearest(case, goal))], conditions


def _nearest(case: Case, goal: Condition) -> Condition | None:
    """The true constraints that are most like a wrong one."""
    dual = case.frame.derivation.dual
    same = [c for c in dual.constraints if bool(free_indices(c)) == bool(free_indices(goal))] if dual else []
    same = [c for c in same if names_in(c) & names_in(goal) & case.frame.multipliers]
    return AllOf(*same) if same else None


def _instead(case: Case, goal: Condition) -> str:
    nearest = None if case.sifting else _nearest(case, goal)
    return f": it has {', '.join(shown(case.frame, part) for part in nearest.args)}" if nearest else ""


def _supplied_nearby(case: Case, last: Statement, before: int) -> list[Condition]:
    """Conditions on the multipliers alone in the sentences around a problem."""
    found: list[Condition] = []
    starts = {sketch.statement for sketch in case.notes.sketches} - {case.statement}
    for statement in case.notes.flow.around(last, before, _NEARBY):
        if statement.number > last.number and (statement in starts or statement.paragraph > last.paragraph + 2):
            break
        if isinstance(statement.node, tree.Relation) and not {"<", ">"} & set(statement.node.signs):
            try:
                conditions = read(case.frame, statement, relation_job(statement.node))[1]
            except Unlowerable:
                continue
            setting = case.frame.setting(Level.STATIONARY)
            found += [c for c in conditions if not names_in(c) & case.frame.variables and plausible(c, setting)]
    return found


def _missing(case: Case, written: list[Condition], signs_needed: bool) -> list[Compare] | None:
    """The dual's constraints that the written ones certainly do not imply; None where one is in doubt."""
    derivation = case.frame.derivation
    assert derivation.dual is not None
    hypotheses = (*written, *(() if signs_needed else derivation.kkt.dual))
    hypotheses = tuple(h for h in hypotheses if signs_needed or h in written or names_in(h) <= case.frame.named)
    setting = Setting(case.frame.setting(Level.EVERYWHERE).quantities, hypotheses)
    # An open domain is the objective's own: where it ends, the objective is undefined.
    wanted = [c for c in derivation.dual.constraints if c.sign in ("=", "<=", ">=")]
    open_ended = [c for c in wanted if not prove(c, setting)]
    missing = [c for c in open_ended if not plausible(c, setting)]
    return missing if missing or not open_ended else None


def judge_domain(
    case: Case, relations: list[tuple[Statement, Node]], whole: Node, last: Statement | None
) -> list[Judgement]:
    """Each written constraint, then the set. `last` ends a dual problem; a dual function's domain has none."""
    found: list[Judgement] = []
    written: list[Condition] = []
    complete = True
    for statement, node in relations:
        judgements, conditions = _constraint(replace(case, statement=statement), node)
        found += judgements
        complete = complete and conditions is not None
        written += conditions or []
    dual = case.frame.derivation.dual
    if case.sifting or any(j.verdict == "wrong" and j.code != "shape-mismatch" for j in found) or not complete:
        return found
    if dual is None or not set(dual.multipliers) <= case.frame.named | set().union(*map(names_in, written)):
        return found
    # Signs belong to a dual problem; the dual function's domain is stated without them.
    optimised = last is not None and case.sketch is not None and bool(case.sketch.sense)
    missing = _missing(case, written, optimised)
    if missing and last is not None:
        # A problem with no "subject to" at all relies on the conditions that were derived just above it.
        has_list = any(statement is not case.statement for statement, _ in relations)
        missing = _missing(
            case, written + _supplied_nearby(case, last, 0 if has_list else 4 * _NEARBY), has_list and optimised
        )
        if not has_list and not written:
            return found
    if missing is None:
        return [*found, unchecked(case.statement, "undecided", "its constraints were not shown to be complete", whole)]
    if missing:
        lacking = " and ".join(shown(case.frame, constraint) for constraint in missing)
        message = f"the dual of {problem_on(case.frame)} also needs {lacking}"
        setting = Setting(case.frame.setting(Level.EVERYWHERE).quantities, tuple(written))
        wrong = Judgement(case.statement, whole, "wrong", "missing-constraint", message, until=last, case=case)
        found.append(replace(wrong, goal=missing[0], setting=setting, correct=AllOf(*missing)))
    return found
