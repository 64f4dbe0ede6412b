"""Every other relation: consequences of stationarity, KKT conditions, formulas for the optimum."""

from dataclasses import replace

from derive.algebra.expr import AllOf, Implies, Total, names_in
from derive.check.assertions import is_announced, is_asserted, is_current, is_simple, solved_for
from derive.check.conditional import ALL_LEVELS, Conditional, holds, read_conditional, sample_indices, usable
from derive.check.feasibility import fault_where_feasible
from derive.check.frame import Level
from derive.check.judgement import Case, Judgement, given, judged, proved, unchecked
from derive.check.premises import ARROWS, Attached, attached
from derive.check.reading import NO_FEATURE_MAP, failure, known_in, lacks_feature_map
from derive.check.unsaid import under_unsaid
from derive.check.wording import problem_on, shown
from derive.interpret.cues import says
from derive.interpret.definitions import EQUALS
from derive.interpret.tensor import ShapeError, Unlowerable
from derive.read import tree
from derive.read.tree import Node


def _converse(case: Case, node: Node, reading: Conditional) -> Judgement | None:
    """A fault in the other direction of "if and only if"."""
    if not reading.premises or not names_in(reading.goal) & case.frame.multipliers:
        return None
    found = judged(case, reading.ctx, node, Implies(reading.claim, AllOf(*reading.premises)), (Level.OPTIMUM,))
    message = f"the converse fails at an optimum of {problem_on(case.frame)}: this is an implication, no equivalence"
    return replace(found, message=message) if found.verdict == "wrong" else None


def _conditional_proof(case: Case, node: Node, reading: Conditional, attachment: Attached) -> Judgement | None:
    if not (case.frame.named or reading.premises or solved_for(case, node)):
        return None
    found = holds(case, node, reading)
    if found and attachment.converse:
        return _converse(case, node, reading) or found
    return found or under_unsaid(case, node, reading, attachment)


def _refuted(case: Case, node: Node, reading: Conditional) -> Judgement:
    frame = case.frame
    if not reading.premises and says(case.notes.flow.sentences.get(case.statement.sentence, ""), "support vector"):
        # Said of support vectors, it is refuted at one where it can be.
        narrow = replace(reading, premises=tuple(map(frame.supports, sample_indices(frame, reading.claim))))
        reading = (
            narrow if judged(case, narrow.ctx, node, narrow.goal, (Level.OPTIMUM,)).verdict == "wrong" else reading
        )
    found = judged(case, reading.ctx, node, reading.goal, (Level.OPTIMUM,))
    if found.verdict == "proved":
        return unchecked(case.statement, "undecided", "its condition is never met", node)
    if found.verdict != "wrong" or case.sifting:
        return found
    if (
        isinstance(node, tree.Relation)
        and set(node.signs) <= set(EQUALS)
        and any(s.kind == "spread" and s.node is node for s in reading.ctx.slips)
    ):
        return replace(found, code="shape-mismatch", message="one side is a vector and the other a number")
    premises = ", ".join(shown(case.frame, premise, reading.ctx) for premise in reading.premises)
    return replace(found, message=f"false at an optimum of {problem_on(case.frame)}{premises and ' where '}{premises}")


def _judge_relation(case: Case, node: Node, attachment: Attached, is_step: bool) -> Judgement:
    frame, statement = case.frame, case.statement
    bare = read_conditional(case, node, ())
    has_multiplier = bool(names_in(bare.claim) & frame.multipliers)
    if has_multiplier and lacks_feature_map(frame, bare.ctx):
        return unchecked(statement, "undecided", NO_FEATURE_MAP, node)
    is_result = (attachment.firm and statement.link in ARROWS) or (bare.claim.has(Total) and is_announced(case))
    if not (has_multiplier or frame.has_variables(bare.claim) or is_step or is_result):
        return given(statement, "condition", "a condition on the data", node)
    levels = ALL_LEVELS if frame.named else ALL_LEVELS[:1]
    if not bare.premises and (found := proved(case, bare.ctx, node, bare.claim, levels)):
        return (found.code == "optimum" and not case.sifting and fault_where_feasible(case, node, bare)) or found
    reading = read_conditional(case, node, usable(case, attachment.premises))
    # What always holds is no condition; but before an arrow, α_i ≥ 0 is all the condition that there is.
    stated = [p for p in reading.premises if attachment.firm and attachment.leads and is_simple(frame, p)]
    contingent = (p for p in reading.premises if p in stated or not proved(case, reading.ctx, node, p, [Level.OPTIMUM]))
    reading = replace(reading, premises=tuple(contingent))
    if found := _conditional_proof(case, node, reading, attachment):
        return found
    if is_asserted(case, node, reading, attachment) or (
        is_step and has_multiplier and reading.complete and is_current(case)
    ):
        return _refuted(case, node, reading)
    if is_step or (attachment.firm and not reading.complete):
        return unchecked(statement, "undecided", "it holds only under conditions that were not read", node)
    return replace(
        given(statement, "condition", "a condition: it need not hold at an optimum", node), reading=reading.ctx
    )


def attempt_relation(case: Case, node: Node, is_step: bool = False) -> Judgement:
    """`is_step` marks a later step of a chain, which is a claim whatever its form."""
    attachment = attached(case.notes.flow, case.statement)
    try:
        return _judge_relation(case, node, attachment, is_step)
    except Unlowerable as error:
        if attachment.is_condition and not isinstance(error, ShapeError):
            return given(case.statement, "condition", "a condition", node)
        speaks = bool(known_in(case.frame, node) & case.frame.named) and is_current(case)
        is_equation = isinstance(node, tree.Relation) and set(node.signs) <= set(EQUALS)
        return failure(case, node, error, is_claim=speaks and is_equation)
