"""Chains that state the Lagrangian, the dual function or an optimal value."""

from dataclasses import dataclass, replace

from sympy import Add, Expr, Integer

from derive.algebra.expr import Compare, Total, names_in
from derive.algebra.normal import is_positive, normal
from derive.algebra.substitute import substitute
from derive.check import theorems
from derive.check.domains import judge_domain
from derive.check.frame import Frame, Head, Level
from derive.check.judgement import Case, Judgement, given, judged, proved, unchecked, worded
from derive.check.reading import failure, known_in, number_job, read
from derive.check.wording import difference, problem_on
from derive.interpret import names
from derive.interpret.conditions import case_conditions
from derive.interpret.cues import last_said
from derive.interpret.definitions import EQUALS, unwrapped
from derive.interpret.scope import Context
from derive.interpret.sketches import sense_of, variables_under
from derive.interpret.symbols import resolve
from derive.interpret.tensor import ShapeError, Unlowerable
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
    return name.letter in ("L", "Lambda") or name.letter.lower().startswith("lag")


def sides_of(node: Node) -> tuple[list[Node | None], list[str]]:
    return (list(node.sides), list(node.signs)) if isinstance(node, tree.Relation) else ([node], [])


def _mentions(case: Case, node: Node) -> set[str]:
    """The frame's symbols in a formula, those behind its functions included."""
    found = known_in(case.frame, node)
    for name, arity in names.calls(node):
        head = case.frame.heads.get(names.key(name))
        if head and head.kind == "lagrangian":
            found |= case.frame.variables | case.frame.named
    return found


def _at_minimisers(frame: Frame, node: Node) -> Node:
    """min_x A + min_z B as A + B: a sum of separate minima is the minimum of the sum."""

    def is_minimum(part: Node) -> bool:
        is_extremum = isinstance(part, tree.Big) and part.operator in ("min", "inf") and bool(part.below)
        return is_extremum and _over(frame, part) == "variables"  # type: ignore[arg-type]

    terms = node.terms if isinstance(node, tree.Terms) else ()
    added = [names.bare(t.term if isinstance(t, tree.Signed) and t.sign == "+" else t) for t in terms]
    if not any(map(is_minimum, added)):
        return node
    opened = [tree.Group((a.body,), span=t.span) if is_minimum(a) else t for a, t in zip(added, terms, strict=True)]  # type: ignore[attr-defined]
    return replace(node, terms=tuple(opened))  # type: ignore[call-arg]


def _side(case: Case, node: Node) -> Side:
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
    if mentioned & frame.named and not isinstance(core, tree.Cases):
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


def _over(frame: Frame, big: tree.Big) -> str:
    """Whether an extremum runs over the "variables" or the "multipliers"; "" where it names both or neither."""
    listed = {resolve(frame.scope, name) for name in variables_under(big.below)}
    if not listed:
        return "variables" if (sense_of(big) == "min") == (frame.sign > 0) else "multipliers"
    over_variables, over_multipliers = bool(listed & frame.variables), bool(listed & frame.named)
    return "" if over_variables == over_multipliers else "variables" if over_variables else "multipliers"


def _wrapped_kind(frame: Frame, side: Side) -> str:
    kind = side.kind
    if side.starred and not side.wrappers:
        return {"dual": "dual value", "objective": "primal value"}.get(kind, kind)
    for big in reversed(side.wrappers):
        kind = _EXTREMES.get((kind, _over(frame, big)), "")
    return kind


def _wrong_sense(case: Case, side: Side) -> Judgement | None:
    """A maximum of the Lagrangian over the variables, or a minimum over the multipliers beside it."""
    if side.kind != "lagrangian":
        return None
    for big in side.wrappers:
        over = _over(case.frame, big)
        wanted = "min" if (over == "variables") == (case.frame.sign > 0) else "max"
        if over and sense_of(big) != wanted and (over == "variables" or len(side.wrappers) > 1):
            message = f"the Lagrangian is {wanted}imised over the {over}, not {sense_of(big)}imised"
            return Judgement(case.statement, side.node, "wrong", "wrong-sense", message, case=case)
    return None


def _is_chain(case: Case, sides: list[Side], continued: bool) -> bool:
    frame = case.frame
    if any(side.kind in ("lagrangian", "dual", "supremum") and not side.formula for side in sides):
        return True
    formulas = [side for side in sides if side.formula]
    if any(names.number(side.core) is not None for side in sides[:-1]):
        return False
    if not formulas:
        return sum(side.kind in ("primal value", "dual value") for side in sides) > 1
    if continued or case.sketch or any(side.wrappers and _wrapped_kind(frame, side) for side in sides):
        return True
    for side in sides:
        if side.kind == "name" and (head := names.head(side.core)):
            arguments = {resolve(frame.scope, argument) for argument in head[1] or ()}
            if arguments and arguments <= frame.named and side in (sides[0], sides[-1]):
                return _is_sum(formulas[-1].core) or _matches(case, formulas[-1])
    return (
        len(sides) != 2 and _is_sum(formulas[-1].core) and _matches(case, formulas[-1])
        if sides[0].kind != "name"
        else _matches(case, formulas[-1])
    )


def _is_sum(node: Node) -> bool:
    return isinstance(names.bare(node), tree.Terms)


def _matches(case: Case, side: Side) -> bool:
    return _formula(replace(case, sifting=True), side, Integer(1), True, False).passed


def _target(frame: Frame, written: Expr) -> Expr:
    return frame.lagrangian if frame.has_variables(written) else frame.sign * frame.derivation.lagrangian


def _closed_form(frame: Frame, written: Expr) -> Expr | None:
    derivation = frame.derivation
    if derivation.dual is None or derivation.function is None:
        return None
    keeps_all = names_in(written) & {equation.entry.name for equation in derivation.eliminated}
    return frame.sign * (derivation.function if keeps_all else derivation.dual).objective


def _substituted(frame: Frame, written: Expr) -> Expr:
    for equation in frame.derivation.minimisers:
        written = substitute(written, equation.entry, equation.expression)
    return written


def _formula(case: Case, side: Side, scale: Expr, late: bool, optimal: bool) -> Judgement:
    """Compares one side with `scale` times the Lagrangian."""
    frame = case.frame
    try:
        ctx, written = read(frame, case.statement, number_job(side.core))
    except Unlowerable as error:
        return failure(case, side.node, error, is_claim=True)
    if frame.scope.samples and any(q.latex == frame.scope.samples.latex for q in ctx.extra.values()):
        return failure(case, side.node, ShapeError("a sample in it has no index"), is_claim=True)
    if ctx.extra:
        return unchecked(case.statement, "undecided", "it holds a point that is not one of the samples", side.node)
    is_lagrangian = frame.has_variables(written)
    levels = [Level.EVERYWHERE] * is_lagrangian + [Level.STATIONARY] * (late or not is_lagrangian)
    levels += [Level.OPTIMUM] * (optimal and bool(levels) and levels[-1] == Level.STATIONARY)
    target = scale * _target(frame, written)
    found = judged(case, ctx, side.node, Compare(written, "=", target), tuple(levels))
    closed = _closed_form(frame, written)
    correct = target if is_lagrangian or closed is None else scale * closed
    found = replace(found, written=written, correct=correct)
    where = problem_on(frame)
    if is_lagrangian and (found.code == "identity" or not late or _closer(frame, written, target, closed, ctx)):
        fault = f"not the Lagrangian of {where}: {_gap(found, frame, written, correct, ctx)}"
        return worded(found, ("lagrangian", f"the Lagrangian of {where}"), ("lagrangian-mismatch", fault))
    if is_lagrangian and closed is not None:
        written, correct = _substituted(frame, written), scale * closed
    fault = f"not the dual function of {where}: {_gap(found, frame, written, correct, ctx)}"
    return worded(found, ("dual-function", f"the dual function of {where}"), ("dual-mismatch", fault))


def _gap(found: Judgement, frame: Frame, written: Expr, correct: Expr, ctx: Context) -> str:
    wanted = found.verdict == "wrong" and found.case and not found.case.sifting
    return difference(frame, written, correct, ctx) if wanted else ""


def _closer(frame: Frame, written: Expr, target: Expr, closed: Expr | None, ctx: Context) -> bool:
    """Whether a formula with variables in it is still the Lagrangian, rather than a step of the substitution."""
    eliminated = {equation.entry.name for equation in frame.derivation.minimisers}
    return (frame.abstract or frame.variables <= names_in(written)) and bool(eliminated or closed is None)


def _ratios(frame: Frame, written: Expr, closed: Expr) -> list[Expr]:
    """The positive constants by which one objective could be a multiple of the other."""
    symbols = frame.quantities
    mine = Add.make_args(normal(_substituted(frame, written), symbols))
    theirs = [term for term in Add.make_args(normal(closed, symbols)) if names_in(term) & frame.multipliers]
    ratios = dict.fromkeys(term / other for term in mine for other in theirs[:1])
    constants = [r for r in ratios if not r.has(Total) and not names_in(r) & frame.multipliers]
    return [ratio for ratio in constants if is_positive(ratio, symbols)]


def _equivalent(case: Case, side: Side, sign: int) -> Judgement | None:
    """A dual problem keeps its solutions when its objective is rescaled or loses a constant."""
    frame = case.frame
    try:
        ctx, written = read(frame, case.statement, number_job(side.core))
    except Unlowerable:
        return None
    closed = _closed_form(frame, written)
    if closed is None:
        return None
    target = sign * _target(frame, written)
    # While the multipliers' scale is still open, a numeric factor here too would excuse a missing ½.
    scales = [r for r in _ratios(frame, written, sign * closed) if r == 1 or not (case.sifting and r.is_Number)]
    options = [(sign * closed, "with its idle multipliers at zero")]
    options += [(scale * target, "rescaled") for scale in scales if scale != 1]
    for scale in scales:
        terms = Add.make_args(normal(written - scale * sign * closed, frame.quantities))
        constant = Add(*(t for t in terms if names_in(t) and not names_in(t) & (frame.multipliers | frame.variables)))
        options += [(scale * target + constant, "up to a constant")] * (constant != 0)
    for value, how in options:
        if found := proved(case, ctx, side.node, Compare(written, "=", value), [Level.STATIONARY]):
            message = f"the dual objective of {problem_on(frame)}, {how}"
            return replace(found, code="dual-function", message=message, written=written)
    return None


def _judge_formula(case: Case, side: Side, sides: list[Side], sign: int) -> tuple[Judgement, int]:
    """The verdict, and the sign under which the side was read."""
    frame, history = case.frame, case.history
    minimised = any(_over(frame, big) == "variables" and len(s.wrappers) == 1 for s in sides for big in s.wrappers)
    at_minimiser = any(
        any(names.unmarked(n))
        for s in sides
        for n in names.symbols(s.core)
        if resolve(frame.scope, n) in frame.variables
    )
    late = (
        history.stationary or case.sketch is not None or (side is not next(s for s in sides if s.formula) and minimised)
    )
    late = late or (at_minimiser and history.last is not None) or any(s.kind == "dual" and not s.formula for s in sides)
    values = any(s.kind in ("primal value", "dual value", "objective") for s in sides)
    optimal = values or (any(s.starred for s in sides) and case.sketch is None and side.kind != "dual")
    found = _formula(case, side, Integer(sign), late or values, optimal)
    if found.verdict != "wrong" or found.goal is None or not (side.kind == "dual" or case.sketch):
        return found, sign
    is_problem = case.sketch is not None or any(_over(frame, big) == "multipliers" for s in sides for big in s.wrappers)
    tied = any(s.kind == "lagrangian" and not s.formula for s in sides) and not is_problem
    if is_problem and (other := _equivalent(case, side, sign)):
        return other, sign
    negated = _formula(case, side, Integer(-sign), True, False)
    if not negated.passed or tied:
        return found, sign
    stated = [sense_of(big) for big in side.wrappers] or [case.sketch.sense if case.sketch else ""]
    said = last_said(case.statement.lead[-30:], "minimise", "maximise")
    sure = bool(side.wrappers) or any(s.wrappers for s in sides) or (stated[0] and said[:3] == stated[0])
    if sure and case.sketch and case.sketch.sense and side.kind == "dual":
        wanted = "max" if case.sketch.sense == "min" else "min"
        message = f"this objective is to be {wanted}imised, not {case.sketch.sense}imised"
        until = case.sketch.constraints[-1] if case.sketch.constraints else None
        return Judgement(
            case.statement, case.statement.node, "wrong", "wrong-sense", message, until=until, case=case
        ), -sign
    if any(s.kind == "name" for s in sides) or case.sketch:
        return negated, -sign
    return found, sign


def _sign_from(frame: Frame, sense: str) -> int:
    """A dual that is optimised in the primal's own sense is the negated one."""
    return -1 if sense == ("min" if frame.sign > 0 else "max") else 1


def _cases(case: Case, side: Side, kind: str, sides: list[Side]) -> list[Judgement]:
    cases = side.core
    assert isinstance(cases, tree.Cases)
    finite = [value for value in cases.values if not theorems.infinity_sign(value)]
    if len(finite) != 1 or kind not in ("supremum", "dual", "primal value"):
        return [unchecked(case.statement, "undecided", "a piecewise value of a kind that is not known", side.node)]
    if kind != "dual":
        return [theorems.supremum_cases(case, cases, finite[0])]
    value = Side(finite[0], (), finite[0], "dual", True)
    found = [_formula(case, value, Integer(1), True, False)]
    try:
        relations = case_conditions(cases.conditions[cases.values.index(finite[0])]) or []
    except Unlowerable as error:
        return [*found, failure(case, side.node, error, is_claim=False)]
    if any(theorems.infinity_sign(value) == case.frame.sign for value in cases.values):
        message = "outside its domain the dual function is infinite with the other sign"
        found.append(Judgement(case.statement, side.node, "wrong", "wrong-sense", message, case=case))
    return found + judge_domain(case, [(case.statement, relation) for relation in relations], side.node, None)


def _new_heads(case: Case, sides: list[Side], kinds: list[str], found: list[Judgement]) -> dict[str, Head]:
    latest = next((j.written for j in reversed(found) if j.passed and j.written is not None), None)
    latest = None if latest is None or case.frame.has_variables(latest) else latest
    heads = {}
    for k, side in enumerate(sides):
        head = names.head(side.core)
        if head and not side.formula and side.kind in ("name", "lagrangian", "dual"):
            beside = sides[k + 1 if k + 1 < len(sides) else k - 1]
            kind = beside.kind if side.wrappers or not beside.wrappers else _wrapped_kind(case.frame, beside)
            key = names.whole_key(head[0])
            kind = case.frame.heads[key].kind if key in case.frame.heads else kind if side.kind == "name" else side.kind
            if kind in ("lagrangian", "dual", "supremum"):
                heads[key] = Head(kind, latest)
    return heads


def judge_values(case: Case) -> list[Judgement] | None:
    """None where the statement is no such chain."""
    frame, statement = case.frame, case.statement
    nodes, signs = sides_of(statement.node)
    continued = nodes[0] is None and case.history.in_value_chain
    if not frame.named or (nodes[0] is None and not continued) or not set(signs) <= {*EQUALS, "<=", ">=", "<", ">"}:
        return None
    if any(isinstance(part, tree.Derivative) for part in tree.walk(statement.node)):
        return None
    sides = [_side(case, node) for node in nodes if node is not None]
    signs = signs[1:] if continued else signs
    if not _is_chain(case, sides, continued):
        return None
    kinds = [_wrapped_kind(frame, side) for side in sides]
    sign = _sign_from(frame, case.sketch.sense) if case.sketch and case.sketch.by_words else 1
    found: list[Judgement] = []
    for k, side in enumerate(sides):
        outer = side.wrappers[0] if side.wrappers else None
        if (
            outer
            and side.kind != "supremum"
            and (case.sketch or side.kind == "dual")
            and (_over(frame, outer) != "variables" or (side.kind == "dual" and not outer.below))
        ):
            sign = _sign_from(frame, sense_of(outer)) if len(side.wrappers) == 1 else 1
        step = _step(case, sides, kinds, k, signs[k - 1] if k else "", sign)
        sign = step[1]
        if k and not found and len(step[0]) == 1 and not step[0][0].until:
            step[0][0] = replace(step[0][0], span=(sides[0].node.span[0], side.node.span[1]))
        found += step[0]
    if not found and sides[-1].wrappers and kinds[-1]:
        found = [Judgement(statement, statement.node, "proved", "theorem", f"the {kinds[-1]} of {problem_on(frame)}")]
    found = found or [given(statement, "mention", "only mentions a function")]
    return [replace(found[0], heads=_new_heads(case, sides, kinds, found)), *found[1:]]


def _step(
    case: Case, sides: list[Side], kinds: list[str], k: int, relation: str, sign: int
) -> tuple[list[Judgement], int]:
    side = sides[k]
    if wrong := _wrong_sense(case, side) if not case.sketch or len(side.wrappers) > 1 else None:
        return [wrong], sign
    before = next((kind for kind in reversed(kinds[:k]) if kind), "")
    equal = relation in ("", *EQUALS)
    if side.formula:
        found, sign = _judge_formula(case, side, sides, sign)
        if equal and (k or len(sides) == 1 or _relations(case)[0] in EQUALS):
            return [found], sign
        if not found.passed:
            return [unchecked(case.statement, "undecided", "an inequality between unknown values", side.node)], sign
        return [found if equal or not before else theorems.relate(case, side.node, before, relation, kinds[k])], sign
    if not k:
        return [], sign
    if isinstance(side.core, tree.Cases):
        return _cases(case, side, before, sides), sign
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
        return [theorems.relate(case, side.node, before, relation, kinds[k])], sign
    if names.number(side.core) is not None or not before:
        return [given(case.statement, "condition", "a condition on a value", side.node)], sign
    if equal and before in ("dual", "lagrangian") and case.history.stationary and known_in(case.frame, side.core):
        found = _formula(case, side, Integer(sign), True, True)
        if found.passed:
            return [found], sign
    return [unchecked(case.statement, "undecided", "it was not matched to a value of the problem", side.node)], sign


def _relations(case: Case) -> list[str]:
    return sides_of(case.statement.node)[1]
