"""Chains that state the Lagrangian, the dual function or an optimal value."""

from dataclasses import replace

from sympy import Add, Expr, Integer

from derive.algebra.expr import names_in
from derive.algebra.normal import normal
from derive.check import theorems
from derive.check.domains import judge_domain
from derive.check.frame import Head
from derive.check.judgement import Case, Judgement, given, unchecked
from derive.check.objectives import compare_side, judge_side, sign_from
from derive.check.reading import failure, known_in
from derive.check.sides import Side, runs_over, side_of, sides_of, wrapped_kind, wrong_sense
from derive.check.wording import problem_on
from derive.interpret import names
from derive.interpret.conditions import case_conditions
from derive.interpret.cues import says
from derive.interpret.definitions import EQUALS
from derive.interpret.sketches import sense_of, variables_under
from derive.interpret.symbols import resolve
from derive.interpret.tensor import Unlowerable
from derive.read import tree
from derive.read.tree import Node


def _is_chain(case: Case, sides: list[Side], continued: bool) -> bool:
    frame = case.frame
    if any(side.kind in ("lagrangian", "dual", "supremum") and not side.formula for side in sides):
        return True
    formulas = [side for side in sides if side.formula]
    if any(names.number(side.core) is not None for side in sides[:-1]):
        return False
    if not formulas:
        return sum(side.kind in ("primal value", "dual value") for side in sides) > 1
    if continued or case.sketch or any(side.wrappers and wrapped_kind(frame, side) for side in sides):
        return True
    last = formulas[-1]
    for side in (sides[0], sides[-1]):
        head = names.head(side.core) if side.kind == "name" else None
        arguments = {resolve(frame.scope, argument) for argument in head[1] or ()} if head else set()
        if arguments and arguments <= frame.named:
            return _is_sum(last.core) or says(case.statement.clause, "dual") or _matches(case, last)
    # A bare expression, or a longer chain, that ends in the dual function is about it; a plain equation is not.
    return (sides[0].kind == "name" or (len(sides) != 2 and _is_sum(last.core))) and _matches(case, last)


def _is_sum(node: Node) -> bool:
    return isinstance(names.bare(node), tree.Terms)


def _matches(case: Case, side: Side) -> bool:
    return compare_side(replace(case, sifting=True), side, Integer(1), True, False).passed


def _cases(case: Case, side: Side, kind: str) -> list[Judgement]:
    cases = side.core
    assert isinstance(cases, tree.Cases)
    finite = [value for value in cases.values if not theorems.infinity_sign(value)]
    if len(finite) != 1 or kind not in ("supremum", "dual", "primal value"):
        return [unchecked(case.statement, "undecided", "a piecewise value of a kind that is not known", side.node)]
    if kind != "dual":
        return [theorems.supremum_cases(case, cases, finite[0])]
    value = Side(finite[0], (), finite[0], "dual", True)
    found = [compare_side(case, value, Integer(1), True, False)]
    try:
        relations = case_conditions(cases.conditions[cases.values.index(finite[0])]) or []
    except Unlowerable as error:
        return [*found, failure(case, side.node, error, is_claim=False)]
    if any(theorems.infinity_sign(value) == case.frame.sign for value in cases.values):
        message = "outside its domain the dual function is infinite with the other sign"
        found.append(Judgement(case.statement, side.node, "wrong", "wrong-sense", message, case=case))
    return found + judge_domain(case, [(case.statement, relation) for relation in relations], side.node, None)


def _new_heads(case: Case, sides: list[Side], kinds: list[str], found: list[Judgement], sign: int) -> dict[str, Head]:
    latest = next((j.written for j in reversed(found) if j.passed and j.written is not None), None)
    latest = None if latest is None or case.frame.has_variables(latest) else latest
    heads = {}
    for k, side in enumerate(sides):
        head = names.head(side.core)
        if head and not side.formula and side.kind in ("name", "lagrangian", "dual"):
            beside = sides[k + 1 if k + 1 < len(sides) else k - 1]
            kind = beside.kind if side.wrappers or not beside.wrappers else wrapped_kind(case.frame, beside)
            key = names.whole_key(head[0])
            kind = case.frame.heads[key].kind if key in case.frame.heads else kind if side.kind == "name" else side.kind
            if kind in ("lagrangian", "dual", "supremum"):
                known = case.frame.heads.get(key)
                heads[key] = Head(kind, latest, sign) if latest is not None or known is None else known
    return heads


def _follows_value(case: Case) -> bool:
    """Whether the formula before this one, which starts with =, is a form of the Lagrangian or the dual."""
    previous = case.notes.flow.previous(case.statement)
    if previous is None or previous == case.history.last:
        return case.history.in_value_chain
    last = sides_of(previous.node)[0][-1]
    side = side_of(case, last) if last else None
    return side is not None and not side.formula and side.kind in ("lagrangian", "dual")


def _after_argument(sides: list[Side], signs: list[str]) -> tuple[list[Side], list[str]]:
    """In α* = argmax g(α), what stands before the argmax is no value."""
    first = next((k for k, side in enumerate(sides) if side.wrappers and "arg" in side.wrappers[0].operator), 0)
    return sides[first:], signs[first:]


def _is_derivative(case: Case, node: Node) -> bool:
    if isinstance(node, tree.Name) and node.marks == ("prime",):
        return names.whole_key(replace(node, marks=())) in case.frame.heads
    return isinstance(node, tree.Derivative)


def _is_one_block(case: Case, sides: list[Side], written: Expr | None) -> bool:
    """An extremum in β of just the terms in β: the Lagrangian is being optimised piece by piece."""
    frame, first = case.frame, next((side for side in sides if side.kind != "name"), sides[0])
    is_named = any(side.kind not in ("", "name") and not side.formula for side in sides)
    if is_named or not first.formula or len(first.wrappers) != 1:
        return False
    listed = {resolve(frame.scope, name) for name in variables_under(first.wrappers[0].below)}
    held = known_in(frame, first.core) & frame.variables
    terms = Add.make_args(normal(written, frame.quantities)) if written is not None else ()
    only_theirs = bool(terms) and all(names_in(term) & listed for term in terms)
    if listed <= frame.named:
        only_theirs = only_theirs or (written is None and not _is_sum(first.core))
        return only_theirs and bool(held) and not (case.sketch and case.sketch.constraints)
    return first is sides[0] and held == listed and (listed != frame.variables or only_theirs)


def judge_values(case: Case) -> list[Judgement] | None:
    """None where the statement is no such chain."""
    frame, statement = case.frame, case.statement
    nodes, signs = sides_of(statement.node)
    continued = nodes[0] is None and bool(frame.named) and _follows_value(case)
    if not frame.named or (nodes[0] is None and not continued) or not set(signs) <= {*EQUALS, "<=", ">=", "<", ">"}:
        return None
    if any(_is_derivative(case, part) for part in tree.walk(statement.node)):
        return None
    sides = [side_of(case, node) for node in nodes if node is not None]
    sides, signs = _after_argument(sides, signs[1:] if continued else signs)
    if not _is_chain(case, sides, continued):
        return None
    kinds = [wrapped_kind(frame, side) for side in sides]
    sign = sign_from(frame, case.sketch.sense) if case.sketch and case.sketch.by_words else 1
    found: list[Judgement] = []
    for k, side in enumerate(sides):
        outer = side.wrappers[0] if side.wrappers else None
        if (
            outer
            and side.kind != "supremum"
            and (case.sketch or side.kind == "dual")
            and (runs_over(frame, outer) != "variables" or (side.kind == "dual" and not outer.below))
        ):
            sign = sign_from(frame, sense_of(outer)) if len(side.wrappers) == 1 else 1
        step = _step(case, sides, kinds, k, signs[k - 1] if k else "", sign)
        sign = step[1]
        if k and not found and len(step[0]) == 1 and not step[0][0].until:
            step[0][0] = replace(step[0][0], span=(sides[0].node.span[0], side.node.span[1]))
        found += step[0]
    if any(judgement.verdict == "wrong" for judgement in found) and _is_one_block(case, sides, found[0].written):
        return [unchecked(statement, "undecided", "it optimises only a part of the Lagrangian")]
    if not found and sides[-1].wrappers and kinds[-1]:
        found = [Judgement(statement, statement.node, "proved", "theorem", f"the {kinds[-1]} of {problem_on(frame)}")]
    found = found or [given(statement, "mention", "only mentions a function")]
    return [replace(found[0], heads=_new_heads(case, sides, kinds, found, sign)), *found[1:]]


def _wrong_way(case: Case, side: Side) -> Judgement | None:
    """min g(λ), or max Θ_P(w): a function that the notes have named, optimised in the wrong sense."""
    head = names.head(side.core)
    known = case.frame.heads.get(names.whole_key(head[0])) if head else None
    if known is None or len(side.wrappers) != 1 or known.kind not in ("dual", "supremum"):
        return None
    big = side.wrappers[0]
    wanted = "max" if (known.kind == "dual") == (case.frame.sign * known.sign > 0) else "min"
    if sense_of(big) == wanted:
        return None
    message = f"this function is to be {wanted}imised, not {sense_of(big)}imised"
    until = case.sketch.constraints[-1] if case.sketch and case.sketch.constraints else None
    return Judgement(case.statement, side.node, "wrong", "wrong-sense", message, until=until, case=case)


def _step(
    case: Case, sides: list[Side], kinds: list[str], k: int, relation: str, sign: int
) -> tuple[list[Judgement], int]:
    side = sides[k]
    if wrong := wrong_sense(case, side) if not case.sketch or len(side.wrappers) > 1 else None:
        return [wrong], sign
    if not any(other.formula for other in sides) and (wrong := _wrong_way(case, side)):
        return [wrong], sign
    before = next((kind for kind in reversed(kinds[:k]) if kind), "")
    equal = relation in ("", *EQUALS)
    if side.formula:
        found, sign = judge_side(case, side, sides, sign)
        if equal and (k or len(sides) == 1 or sides_of(case.statement.node)[1][0] in EQUALS):
            return [found], sign
        if not found.passed:
            return [unchecked(case.statement, "undecided", "an inequality between unknown values", side.node)], sign
        return [found if equal or not before else theorems.relate(case, side.node, before, relation, kinds[k])], sign
    if not k:
        return [], sign
    if isinstance(side.core, tree.Cases):
        return _cases(case, side, before), sign
    if theorems.infinity_sign(side.core):
        return [theorems.unbounded(case, side.node, before)], sign
    if equal and "name" in (side.kind, sides[k - 1].kind):
        kinds[k] = kinds[k] or before
        if sides[k - 1].formula:
            return [], sign
        if kinds[k] in ("dual", "supremum", "dual value", "primal value"):
            message = f"the {kinds[k]}{' function' * (kinds[k] == 'dual')} of {problem_on(case.frame)}"
            return [Judgement(case.statement, side.node, "proved", "theorem", message)], sign
        return [given(case.statement, "definition", "gives a name to a value", side.node)], sign
    if before and kinds[k]:
        if equal and sides[k - 1].formula:
            return [], sign
        if before == kinds[k] == "lagrangian" and (
            saddle := theorems.saddle(case, sides[k - 1].node, relation, side.node)
        ):
            return [saddle], sign
        return [theorems.relate(case, side.node, before, relation, kinds[k])], sign
    if names.number(side.core) is not None or not before:
        return [given(case.statement, "condition", "a condition on a value", side.node)], sign
    if equal and before in ("dual", "lagrangian") and case.history.stationary and known_in(case.frame, side.core):
        found = compare_side(case, side, Integer(sign), True, True)
        if found.passed:
            return [found], sign
    return [unchecked(case.statement, "undecided", "it was not matched to a value of the problem", side.node)], sign
