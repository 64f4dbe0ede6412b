"""Gives one statement its verdicts under one frame. Nothing here keeps state, so a fix can be judged afresh."""

from dataclasses import replace
from fractions import Fraction

from derive.check.claims import attempt_relation
from derive.check.decisions import judge_decision
from derive.check.domains import judge_domain
from derive.check.gradients import judge_gradient
from derive.check.judgement import Case, Judgement, given, unchecked
from derive.check.reading import known_in
from derive.check.shapes import judge_declaration
from derive.check.sides import sides_of
from derive.check.theorems import infinity_sign
from derive.check.values import judge_values
from derive.interpret import names
from derive.interpret.declarations import is_membership
from derive.interpret.definitions import EQUALS
from derive.interpret.sketches import Sketch
from derive.interpret.sums import free_letters
from derive.interpret.symbols import resolve
from derive.read import tree
from derive.read.tree import Name, Node


def is_new_name(case: Case, side: Node | None) -> bool:
    """Whether a side of an equation is a letter being defined, rather than a value."""
    side = side.base if isinstance(side, tree.Transpose) else side
    head = names.head(side)
    if head is None:
        match side:
            case tree.Product(factors=(Name() as name, tree.Group())):
                return not names.indices(name) and not known_in(case.frame, name)
        return False
    known = known_in(case.frame, head[0])
    labels = case.frame.scope.labels
    predicts = bool(known) and not names.indices(head[0]) and case.frame.scope.quantities[min(known)].role == "data"
    return not known or (predicts and (head[1] is not None or (labels is not None and labels.name in known)))


def _misnamed(case: Case, left: Node, right: Node) -> list[Judgement] | None:
    """y* = y_k - w·x_k, where only b* can be meant."""
    frame = case.frame
    if not isinstance(left, Name) or not left.marks or resolve(frame.scope, left) or not frame.named:
        return None
    if not any(names.key(plain) in frame.scope.quantities for plain in names.unmarked(left)):
        return None
    for name in sorted(frame.variables - known_in(frame, right)):
        if not frame.problem.symbols[name].axes:
            renamed = replace(frame, aliases={**frame.aliases, names.key(left): name})
            found = attempt_relation(replace(case, frame=renamed), tree.Relation((left, right), ("=",)))
            if found.passed:
                message = f"{names.spelling(left)} is read as {frame.problem.symbols[name].latex}".replace("\\", "")
                warning = Judgement(case.statement, left, "warning", "name-drift", message)
                return [warning, replace(found, node=case.statement.node)]
    return None


def _without_its_zero(case: Case, node: Node) -> list[Judgement] | None:
    """Complementary slackness displayed without its "= 0"."""
    mentioned = known_in(case.frame, node)
    is_product = isinstance(node, tree.Product) and any(free_letters(node)) and case.statement.math.display
    if not (is_product and mentioned & case.frame.named and mentioned & case.frame.variables):
        return None
    found = attempt_relation(case, tree.Relation((node, tree.Number(Fraction(0))), ("=",), span=node.span))
    warning = Judgement(case.statement, node, "warning", "loose-notation", "read as equal to zero")
    return [warning, found] if found.passed else None


def _is_multiplier(case: Case, side: Node) -> bool:
    return isinstance(side, Name) and resolve(case.frame.scope, side) in case.frame.named


def _chain(case: Case, sides: list[Node], whole: Node) -> list[Judgement]:
    """Each step of a = b = c. A side is right if it equals the first; equal to a wrong one, it inherits the fault."""
    statement = case.statement
    if len(sides) > 2 and names.number(sides[-1]) is not None and all(_is_multiplier(case, s) for s in sides[:-1]):
        each = (tree.Relation((side, sides[-1]), ("=",), span=side.span) for side in sides[:-1])
        return [attempt_relation(case, relation) for relation in each]  # α_i = α_i* = 0 is a case
    named = [k for k in (0, len(sides) - 1) if is_new_name(case, sides[k])][: len(sides) - 1 or 1]
    values = [side for k, side in enumerate(sides) if k not in named]
    if not values:
        return [given(statement, "definition", "a definition")]
    found: list[Judgement] = []
    if len(sides) == 1 and (completed := _without_its_zero(case, sides[0])):
        return completed
    if named or len(sides) == 1:
        if len(sides) == 2 and named == [0] and (mended := _misnamed(case, *sides)):
            return mended
        stated = 0 in named or len(values) == 1
        decision = judge_decision(case, values[0], sides[named[0]] if named else None) if stated else None
        kind = ("definition", "a definition") if named else ("mention", "an expression, which claims nothing")
        if decision or len(values) == 1:
            span = (whole.span[0], values[0].span[1]) if len(values) > 1 else whole.span
            found.append(replace(decision, span=span) if decision else given(statement, *kind))
    steps: list[Judgement] = []
    for k in range(1, len(values)):
        is_step = len(values) > 2 or bool(named)
        step = attempt_relation(case, tree.Relation((values[0], values[k]), ("=",)), is_step and (k > 1 or bool(named)))
        if k > 1 and not step.passed:
            local = attempt_relation(case, tree.Relation((values[k - 1], values[k]), ("=",)), True)
            inherits = local.passed and steps[-1].verdict == "wrong" and step.verdict == "wrong"
            step = replace(step, follows=steps[-1]) if inherits else local if local.passed else step
        if step.verdict == "wrong" and k > 1 and any(names.number(value) is not None for value in values[1:k]):
            step = unchecked(statement, "undecided", "it goes on after an equation that has ended")
        span = (whole.span[0], values[k].span[1]) if k == 1 and not found else values[k].span
        steps.append(replace(step, node=whole if len(sides) == 2 else values[k], span=span))
    return found + steps


def _sides(case: Case, node: tree.Relation) -> list[Node]:
    """A formula that starts with = takes the last side of the formula before it as its first."""
    previous = case.notes.flow.previous(case.statement)
    last = sides_of(previous.node)[0][-1] if previous and node.sides[0] is None else None
    first = [] if last is None else [names.rebuilt(last, lambda part: replace(part, span=node.span))]
    return first + [side for side in node.sides if side is not None]


def _only_declares(case: Case, node: tree.Relation) -> bool:
    is_new = node.signs[-1] == "in" and is_new_name(case, node.sides[0])
    return is_new or node.signs[-1] in ("to", "mapsto", "subset", "gets", "sim")


def _stacked(node: Node) -> list[tree.Relation]:
    """The rows of an equation between stacks of blocks, such as (∂L/∂x; ∂L/∂β) = (...; ...) = 0."""
    if not isinstance(node, tree.Relation) or not set(node.signs) <= set(EQUALS):
        return []
    sides = [names.bare(side) for side in node.sides if side is not None]
    stacks = [side for side in sides if isinstance(side, tree.Matrix) and all(len(row) == 1 for row in side.rows)]
    zeros = [side for side in sides if names.number(side) == 0]
    others = [side for side in sides if side not in stacks + zeros and not isinstance(side, tree.Derivative)]
    if len(stacks) < 2 or others or len({len(stack.rows) for stack in stacks}) > 1:
        return []
    rows = [(*(stack.rows[k][0] for stack in stacks), *zeros) for k in range(len(stacks[0].rows))]
    return [tree.Relation(row, ("=",) * (len(row) - 1), span=node.span) for row in rows]


def judge_statement(case: Case) -> list[Judgement]:
    node = case.statement.node
    if isinstance(node, tree.Relation) and is_membership(node) and not isinstance(node.sides[-1], tree.SetOf):
        return judge_declaration(case, node)
    if isinstance(node, tree.Relation) and _only_declares(case, node):
        return [given(case.statement, "declaration", "a declaration")]
    if rows := _stacked(node):
        return [j for row in rows for j in judge_statement(replace(case, statement=replace(case.statement, node=row)))]
    if found := judge_gradient(case) or judge_values(case):
        return found
    if not isinstance(node, tree.Relation):
        return _chain(case, [node], node)
    if node.signs[0] == ":" and len(node.signs) > 1:
        node = replace(node, sides=node.sides[1:], signs=node.signs[1:])  # a label, as in ∂L/∂b: ...
    if not set(node.signs) <= set(EQUALS):
        return [attempt_relation(case, node)]
    sides = _sides(case, node)
    if len(sides) < 2 or any(isinstance(side, tree.Listing | tree.Unreadable) for side in sides):
        return [attempt_relation(case, node)]
    return _chain(case, sides, node)


def _ends_in_lagrangian(case: Case, sketch: Sketch) -> bool:
    """max_α L(w, α) is a supremum at a given w, and no problem in α alone."""
    is_number = not names.symbols(sketch.objective)
    return is_number or bool(known_in(case.frame, sketch.objective) & case.frame.variables)


def judge_dual(case: Case) -> list[Judgement] | None:
    """A dual problem as a whole; None where its objective is none of this frame's."""
    sketch = case.sketch
    assert sketch is not None
    found = judge_values(case)
    if found is None:
        return None
    frame = case.frame
    unread = any(judgement.code == "unknown-symbol" for judgement in found)
    constrains = any(known_in(frame, constraint.node) & frame.named for constraint in sketch.constraints)
    if unread or infinity_sign(sketch.objective) or (not constrains and _ends_in_lagrangian(case, sketch)):
        return found
    # Formulas that recover the variables often follow the constraints with no word between.
    is_wolfe = bool(known_in(frame, sketch.objective) & frame.variables)
    recoveries = [s for s in sketch.constraints if not is_wolfe and known_in(frame, s.node) & frame.variables]
    end = next((s.number for s in recoveries if s.math is not case.statement.math), None)
    constraints = [s for s in sketch.constraints if s not in recoveries and (end is None or s.number < end)]
    last = constraints[-1] if constraints else sketch.statement
    relations = [*sketch.domain, *((statement, statement.node) for statement in constraints)]
    return found + judge_domain(case, relations, case.statement.node, last)
