"""The conditions that authors leave to the prose, or state in a language that is not read."""

from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.expr import Compare, Condition, Entry, Total, free_indices, names_in
from derive.check.assertions import is_simple, solved_for
from derive.check.conditional import Conditional, holds, read_conditional, sample_indices, usable
from derive.check.frame import Frame
from derive.check.judgement import Case, Judgement
from derive.check.premises import Attached, neighbours
from derive.check.reading import known_in
from derive.interpret.cues import says
from derive.interpret.statements import MENTION
from derive.interpret.sums import free_letters
from derive.read.tree import Node, Relation, walk


def _unsaid(frame: Frame, claim: Condition, strictly: bool, meant: set[str]) -> Iterator[tuple[Condition, ...]]:
    """What authors leave to the prose: that a sample is a support vector, perhaps one inside its bounds."""
    indices = sample_indices(frame, claim)
    if not 0 < len(indices) <= 2:
        return
    labels = frame.scope.labels
    classes: list[tuple[Condition, ...]] = [()]
    if labels:
        orders = [(1, -1), (-1, 1)]
        classes += [
            tuple(Compare(Entry(labels.name, i), "=", y) for i, y in zip(indices, o, strict=False)) for o in orders
        ]
    for by_class in classes:
        for constraint in [c for c in frame.sample_constraints if c.multiplier in meant] or frame.sample_constraints:
            active = tuple(Compare(Entry(constraint.multiplier, i), ">", 0) for i in indices)
            yield *active, *by_class
            bounds = tuple(part for i in indices for part in frame.off_bounds(i).args)
            if bounds and strictly:
                yield *active, *bounds, *by_class


def _weighs_own_sample(frame: Frame, claim: Condition) -> bool:
    """Like complementary slackness, which is said of every sample, support vector or not."""
    if isinstance(claim, Compare) and isinstance(claim.left, Entry) and not claim.left.indices:
        return False
    free = set(free_indices(claim))
    outside = claim.xreplace(dict.fromkeys(claim.atoms(Total), Entry("#sum")))
    return any(entry.name in frame.multipliers and free & set(entry.indices) for entry in outside.atoms(Entry))


def _under_neighbour(case: Case, node: Node) -> Judgement | None:
    """The proof under a case, such as α_i > 0, that stands close by."""
    frame, letters = case.frame, set(free_letters(node))
    for other in usable(case, tuple(neighbours(case.notes.flow, case.statement))):
        leads_up = other.sentence == case.statement.sentence and other.number < case.statement.number
        if (set(free_letters(other.node)) & letters if letters else leads_up) and known_in(
            frame, other.node
        ) & frame.named:
            wider = read_conditional(case, node, (other,))
            is_case = wider.premises and all(is_simple(frame, premise) for premise in wider.premises)
            if is_case and (found := holds(case, node, wider)):
                return found
    return None


def _for_support_vectors(case: Case, node: Node, reading: Conditional) -> Judgement | None:
    frame, claim = case.frame, reading.claim
    sentence = case.notes.flow.sentences.get(case.statement.sentence, "")
    of_support, on_margin = says(sentence, "support vector"), says(sentence, "on the margin")
    in_words = of_support or on_margin or not sentence.replace(MENTION, "").isascii()
    if reading.premises:
        is_spelt_out = any(names_in(premise) & frame.multipliers for premise in reading.premises)
        if not in_words or (is_spelt_out and not on_margin):
            return None
    elif not (in_words or solved_for(case, node) or names_in(claim) & frame.multipliers):
        return None
    if says(sentence, "no support vector") or (says(case.statement.clause, "any sample") and not in_words):
        return None
    of_all = of_support and says(sentence, "any") and not on_margin
    # Inside the bounds every slack is zero, which would excuse any sign in a formula for it.
    of_slack = isinstance(claim, Compare) and isinstance(claim.left, Entry) and bool(claim.left.indices)
    # Of two families of multipliers, as in regression, a case just above says which is meant.
    above = (s for s in case.notes.flow.around(case.statement, 2, 0)[:-1] if s.paragraph == case.statement.paragraph)
    meant = {key for other in above for key in known_in(frame, other.node)}
    options = _unsaid(frame, claim, not of_all and not of_slack, meant)
    attempts = (holds(case, node, reading, *more) for more in options)
    return next(filter(None, attempts), None)


def _are_all_support_vectors(case: Case) -> bool:
    """Whether the words around call a set the support vectors, and nothing there narrows it down."""
    statement = case.statement
    words = statement.lead[-300:] + statement.tail
    near = (other.node for other in case.notes.flow.around(statement, 3, 3) if other != statement)
    has_bound = any(isinstance(part, Relation) and "<" in part.signs for node in near for part in walk(node))
    return says(words, "set of support vectors") and not says(words, "on the margin") and not has_bound


def under_unsaid(case: Case, node: Node, reading: Conditional, attachment: Attached) -> Judgement | None:
    """The proof under a condition that was not read, which is then printed with it."""
    frame, claim = case.frame, reading.claim
    sets = tuple(sorted(reading.ctx.sets))
    for free in dict.fromkeys((sets, *zip(sets))) if sets and not _are_all_support_vectors(case) else ():
        inside = read_conditional(case, node, usable(case, attachment.premises), free)
        if found := holds(case, node, inside):
            return replace(found, assuming=("the support vectors meant are those inside their bounds", *found.assuming))
    is_case = attachment.is_condition or (is_simple(frame, claim) and not reading.premises)
    if is_case or _weighs_own_sample(frame, claim):
        return None
    if not free_indices(claim):
        return None if reading.premises or case.statement.math.display else _under_neighbour(case, node)
    return (None if reading.premises else _under_neighbour(case, node)) or _for_support_vectors(case, node, reading)
