"""Tells a formula that the notes put forward as true from a case or a condition, which cannot be wrong."""

from derive.algebra.expr import Compare, Condition, Total, names_in
from derive.check.conditional import Conditional, sample_indices
from derive.check.frame import Frame
from derive.check.judgement import Case
from derive.check.premises import ARROWS, Attached, follows_a_case
from derive.check.reading import known_in, lacks_feature_map
from derive.interpret import names
from derive.interpret.cues import says
from derive.interpret.definitions import EQUALS
from derive.interpret.sums import free_letters
from derive.read import tree
from derive.read.tree import Node

_STALE = 30  # statements after which a problem's letters may have been reused


def is_simple(frame: Frame, claim: Condition) -> bool:
    """α_i = 0, 0 < α_i < C, ξ_i > 1: a case, unless something is said to imply it."""
    labels = frame.scope.labels
    unknowns = frame.variables | frame.multipliers | ({labels.name} if labels else set())
    return len(names_in(claim) & unknowns) <= 1 and not claim.has(Total)


def solved_for(case: Case, node: Node) -> tree.Name | None:
    """The variable for which the equation is a formula, as in b = y_k - w·x_k, whichever side it stands on."""
    if not isinstance(node, tree.Relation) or node.signs[0] not in EQUALS:
        return None
    frame = case.frame
    for side, formula in (node.sides[:2], node.sides[1::-1]):
        name = side.base if isinstance(side, tree.Power) else side
        if isinstance(name, tree.Name) and formula is not None:
            solved, rest = known_in(frame, name), known_in(frame, formula)
            of_a_sample = case.statement.math.display and any(free_letters(formula))
            has_content = bool(rest & (frame.variables | frame.named)) or of_a_sample
            # In w·x_i + b = ρ the lone variable is a level that some samples reach, not a result.
            is_level = side is node.sides[1] and bool(names.indices(name) or len(rest & frame.variables) > 1)
            if solved & frame.variables and not solved & rest and has_content and not is_level:
                return name
    return None


def is_current(case: Case) -> bool:
    last = case.history.last
    return last is not None and (last.section == case.statement.section or case.statement.number - last.number < _STALE)


def is_announced(case: Case) -> bool:
    """Whether it has a displayed row to itself, among KKT conditions or after words that announce a result."""
    statement, last = case.statement, case.history.last
    near = case.notes.flow.around(statement, 6, 1)
    if not statement.math.display or any(other.row == statement.row and other != statement for other in near):
        return False
    opener = next(other for other in near if other.math is statement.math or other == statement)
    among_conditions = last is not None and opener.number <= last.number and not case.history.in_value_chain
    announced = says(opener.clause, "result") and not says(opener.clause, "if")
    qualifies = says(statement.lead[-12:], "restricts")
    return statement.link in ("", "row") and not qualifies and (among_conditions or announced)


def _signs_an_equality(case: Case, claim: Condition) -> bool:
    """β ≥ 0 beside the Lagrangian, where β belongs to an equality."""
    free = {constraint.multiplier for constraint in case.frame.problem.constraints if constraint.is_equality}
    last = case.history.last
    beside = last is not None and last.sentence == case.statement.sentence and not case.history.stationary
    is_sign = isinstance(claim, Compare) and claim.sign == ">=" and claim.right == 0
    return beside and is_sign and bool(names_in(claim) & free)


def _is_set_aside(case: Case, reading: Conditional, attachment: Attached) -> bool:
    statement, frame = case.statement, case.frame
    denied = says(statement.clause[-80:] + ("" if statement.math.display else statement.tail[:2]), "denied")
    denied = denied or (not statement.math.display and statement.after.rstrip().endswith("?"))
    is_level_set = isinstance(reading.claim, Compare) and reading.claim.right.is_Number  # the decision boundary
    of_new_point = bool(reading.ctx.extra) and (is_level_set or not names_in(reading.claim) & frame.multipliers)
    unread = not reading.complete or lacks_feature_map(frame, reading.ctx)
    of_some = says(statement.clause[-40:], "some") and is_simple(frame, reading.claim)
    return attachment.is_condition or denied or of_new_point or unread or of_some


def is_asserted(case: Case, node: Node, reading: Conditional, attachment: Attached) -> bool:
    """Whether a counterexample makes the formula wrong."""
    frame, statement, claim = case.frame, case.statement, reading.claim
    solved = solved_for(case, node)
    after_primal = 0 < statement.number - frame.primal.sketch.statement.number < _STALE // 2
    of_slack = after_primal and solved is not None and bool(names.indices(solved))
    if not (is_current(case) or of_slack) or _is_set_aside(case, reading, attachment):
        return False
    if frame.abstract and any(c.is_equality and c.multiplier in names_in(claim) for c in frame.problem.constraints):
        return _signs_an_equality(case, claim)  # general arguments turn the sign of such a multiplier at will
    has_multiplier = bool(names_in(reading.goal) & frame.multipliers)
    if attachment.firm and attachment.premises and (has_multiplier or not reading.premises):
        return has_multiplier and (bool(reading.premises) or statement.link in ARROWS)
    is_equation = isinstance(claim, Compare) and claim.sign == "="
    if is_equation and not is_simple(frame, claim) and (has_multiplier or solved):
        return statement.math.display or not says(statement.clause[-12:], "either")
    if _signs_an_equality(case, claim):
        return True
    sentence = case.notes.flow.sentences.get(statement.sentence, "")
    is_listed = says(sentence, "result") and not any(says(sentence, cue) for cue in ("if", "either", "restricts"))
    if is_listed and has_multiplier and not reading.premises and not is_simple(frame, claim):
        return True
    # A tight constraint on its own, y_i(w·x_i + b) = 1, speaks of the support vectors.
    of_some_samples = (
        is_equation and not has_multiplier and bool(sample_indices(frame, claim)) and not is_simple(frame, claim)
    )
    if is_simple(frame, claim) and follows_a_case(case.notes.flow, statement):
        return False
    return not reading.premises and not of_some_samples and is_announced(case)
