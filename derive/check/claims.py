"""Every other relation: consequences of stationarity, KKT conditions, formulas for the optimum."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Entry, Implies, Index, Total, free_indices, names_in
from derive.algebra.substitute import rename
from derive.check.decide import Refuted, plausible, refute
from derive.check.frame import Frame, Level
from derive.check.judgement import Case, Judgement, given, judged, proved, unchecked
from derive.check.premises import Attached, attached, neighbours
from derive.check.reading import failure, known_in, lacks_feature_map, read
from derive.check.wording import problem_on, shown
from derive.interpret import names
from derive.interpret.conditions import comparisons, restrictions
from derive.interpret.cues import says
from derive.interpret.definitions import EQUALS
from derive.interpret.scope import Context, Env
from derive.interpret.statements import Statement
from derive.interpret.sums import free_letters
from derive.interpret.tensor import ShapeError, Unlowerable
from derive.read import tree
from derive.read.tree import Node

_ALL_LEVELS = tuple(Level)
_STALE = 30  # statements after which a problem's letters may have been reused
_NEVER = AnyOf()


@dataclass(frozen=True)
class _Read:
    ctx: Context
    claim: Condition
    premises: tuple[Condition, ...]
    complete: bool  # every attached condition could be read

    @property
    def goal(self) -> Condition:
        return Implies(AllOf(*self.premises), self.claim) if self.premises else self.claim


def _read(case: Case, node: Node, premises: tuple[Statement, ...], free_support: bool = False) -> _Read:
    frame, statement = case.frame, case.statement
    skipped: list[Statement] = []

    def job(ctx: Context) -> Callable[[], tuple[Condition, tuple[Condition, ...]]]:
        parts = comparisons(ctx, node, Env())
        conditions = []
        for span in statement.ranges:
            if span.within is not None and set(map(names.index_letter, span.indices)) & ctx.free.keys():
                conditions += restrictions(ctx, span, Env())
        for premise in premises:
            saved = dict(ctx.free), len(ctx.limits), len(ctx.slips)
            try:
                conditions += comparisons(ctx, premise.node, Env())
            except Unlowerable:
                ctx.free = saved[0]
                del ctx.limits[saved[1] :]
                skipped.append(premise)
            del ctx.slips[saved[2] :]
        built = lambda: [part() for part in parts]  # noqa: E731
        return lambda: (_all(built()), tuple(condition() for condition in (*conditions, *ctx.guards)))

    scope = frame.scope
    if free_support and scope.support:
        scope = replace(scope, support=lambda index: AllOf(frame.supports(index), frame.off_bounds(index)))
    ctx, (claim, conditions) = read(frame, statement, job, scope)
    # "0 < α < C" beside a formula for one sample is said of that sample.
    own = _sample_indices(frame, claim)[:1]
    hidden = {i: k for c in conditions for i in free_indices(c) for k in own if i.name[0] == "#" and i.size == k.size}
    return _Read(ctx, claim, tuple(rename(condition, hidden) for condition in conditions), not skipped)


def _all(conditions: list[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else AllOf(*conditions)


def _usable(case: Case, premises: tuple[Statement, ...]) -> tuple[Statement, ...]:
    """Derivatives and earlier mistakes are no conditions: what follows them stands on its own."""
    mistaken = {mistake.statement for mistake in case.history.mistakes}
    return tuple(
        premise
        for premise in premises
        if premise not in mistaken
        and isinstance(premise.node, tree.Relation)
        and not any(isinstance(part, tree.Derivative) for part in tree.walk(premise.node))
        and not _is_definition(case, premise)
    )


def _is_definition(case: Case, statement: Statement) -> bool:
    node = statement.node
    head = names.head(node.sides[0]) if isinstance(node, tree.Relation) and node.signs[0] in EQUALS else None
    return head is not None and not known_in(case.frame, head[0])


def _holds(case: Case, node: Node, reading: _Read, *more: Condition) -> Judgement | None:
    """The proof under the reading's premises and some more, provided that they can be met."""
    premises = (*reading.premises, *more)
    goal = replace(reading, premises=premises).goal
    found = proved(case, reading.ctx, node, goal, _ALL_LEVELS if not more else [Level.OPTIMUM])
    if found is None or not premises or case.sifting:
        return found
    never = Implies(AllOf(*premises), _NEVER)
    assert found.setting is not None
    if plausible(never, found.setting) and not isinstance(refute(never, found.setting), Refuted):
        return None
    conditions = (shown(case.frame, premise, reading.ctx) for premise in premises)
    return replace(found, assuming=(*conditions, *found.assuming))


def _sample_indices(frame: Frame, claim: Condition) -> list[Index]:
    sizes = {constraint.indices[0].size for constraint in frame.sample_constraints}
    return [index for index in free_indices(claim) if index.size in sizes and not index.name.startswith("#")]


def _unsaid(frame: Frame, claim: Condition, strictly: bool) -> Iterator[tuple[Condition, ...]]:
    """What authors leave to the prose: that a sample is a support vector, perhaps one inside its bounds."""
    indices = _sample_indices(frame, claim)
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
        for constraint in frame.sample_constraints:
            active = tuple(Compare(Entry(constraint.multiplier, i), ">", 0) for i in indices)
            yield *active, *by_class
            bounds = tuple(part for i in indices for part in frame.off_bounds(i).args)
            if bounds and strictly:
                yield *active, *bounds, *by_class


def _is_simple(frame: Frame, claim: Condition) -> bool:
    """α_i = 0, 0 < α_i < C, ξ_i > 1: a case, unless something is said to imply it."""
    labels = frame.scope.labels
    unknowns = frame.variables | frame.multipliers | ({labels.name} if labels else set())
    return len(names_in(claim) & unknowns) <= 1 and not claim.has(Total)


def _weighs_own_sample(frame: Frame, claim: Condition) -> bool:
    """Like complementary slackness, which is said of every sample, support vector or not."""
    if isinstance(claim, Compare) and isinstance(claim.left, Entry) and not claim.left.indices:
        return False
    free = set(free_indices(claim))
    outside = claim.xreplace(dict.fromkeys(claim.atoms(Total), Entry("#sum")))
    return any(entry.name in frame.multipliers and free & set(entry.indices) for entry in outside.atoms(Entry))


def _solves_for_variable(case: Case, node: Node) -> bool:
    if not isinstance(node, tree.Relation) or node.signs[0] not in EQUALS:
        return False
    left = node.sides[0].base if isinstance(node.sides[0], tree.Power) else node.sides[0]
    if not isinstance(left, tree.Name) or node.sides[1] is None:
        return False
    solved, rest = known_in(case.frame, left), known_in(case.frame, node.sides[1])
    return (
        bool(solved & case.frame.variables)
        and not solved & rest
        and (
            bool(rest & (case.frame.variables | case.frame.named))
            or (case.statement.math.display and any(free_letters(node)))
        )
    )


def _is_current(case: Case) -> bool:
    last = case.history.last
    return last is not None and (last.section == case.statement.section or case.statement.number - last.number < _STALE)


def _among_conditions(case: Case) -> bool:
    """Whether it stands in one display with a KKT condition that has been judged."""
    last, statement = case.history.last, case.statement
    return (
        last is not None and last.math is statement.math and statement.math.display and not case.history.in_value_chain
    )


def _signs_an_equality(case: Case, claim: Condition) -> bool:
    """β ≥ 0 beside the Lagrangian, where β belongs to an equality."""
    free = {constraint.multiplier for constraint in case.frame.problem.constraints if constraint.is_equality}
    last = case.history.last
    beside = last is not None and last.sentence == case.statement.sentence and not case.history.stationary
    is_sign = isinstance(claim, Compare) and claim.sign == ">=" and claim.right == 0
    return beside and is_sign and bool(names_in(claim) & free)


def _asserted(case: Case, node: Node, reading: _Read, attachment: Attached) -> bool:
    """Whether the notes put the formula forward as true, so that a counterexample makes it wrong."""
    frame, claim = case.frame, reading.claim
    sentence = case.statement.clause[-80:] + ("" if case.statement.math.display else case.statement.tail[:2])
    after_primal = 0 < case.statement.number - frame.primal.sketch.statement.number < _STALE // 2
    of_slack = after_primal and _solves_for_variable(case, node) and any(free_letters(node.sides[0]))  # type: ignore[attr-defined]
    if (
        not (_is_current(case) or of_slack)
        or attachment.is_condition
        or not reading.complete
        or says(sentence, "denied")
    ):
        return False
    if frame.abstract and any(c.is_equality and c.multiplier in names_in(claim) for c in frame.problem.constraints):
        return _signs_an_equality(case, claim)  # general arguments turn the sign of such a multiplier at will
    has_multiplier = bool(names_in(reading.goal) & frame.multipliers)
    if reading.ctx.extra and not names_in(claim) & frame.multipliers:
        return False
    if lacks_feature_map(frame, reading.ctx):
        return False
    is_equation = isinstance(claim, Compare) and claim.sign == "="
    if attachment.firm and attachment.premises and (has_multiplier or not reading.premises):
        return has_multiplier and (bool(reading.premises) or case.statement.link in ("implies", "iff"))
    if _is_simple(frame, claim):
        return _signs_an_equality(case, claim)
    if is_equation and (has_multiplier or _solves_for_variable(case, node)):
        return case.statement.math.display or not says(case.statement.clause[-12:], "either")
    alone = case.statement.math.display and case.statement.link in ("", "row") and not reading.premises
    if has_multiplier and alone and case.history.stationary:
        return True
    return (
        _among_conditions(case) and not is_equation and not reading.premises and "=" in claim.atoms(Compare).pop().sign
    )


def _rescued(case: Case, node: Node, reading: _Read, attachment: Attached) -> Judgement | None:
    """The proof under a condition that the notes give in words, or in a language that is not read."""
    frame, statement = case.frame, case.statement
    sentence = case.notes.flow.sentences.get(statement.sentence, "")
    if "support" in reading.ctx.traits and (
        found := _holds(case, node, _read(case, node, _usable(case, attachment.premises), True))
    ):
        return replace(found, assuming=("the support vectors meant are those inside their bounds", *found.assuming))
    if (
        attachment.is_condition
        or not free_indices(reading.claim)
        or _is_simple(frame, reading.claim)
        and not reading.premises
    ):
        return None
    in_words = says(sentence, "support vector") or says(sentence, "on the margin") or not sentence.isascii()
    if not reading.premises:
        letters = set(free_letters(node))
        for other in _usable(case, tuple(neighbours(case.notes.flow, statement))):
            if set(free_letters(other.node)) & letters and known_in(frame, other.node) & frame.named:
                wider = _read(case, node, (other,))
                is_case = wider.premises and all(_is_simple(frame, premise) for premise in wider.premises)
                if is_case and not _weighs_own_sample(frame, reading.claim) and (found := _holds(case, node, wider)):
                    return found
    speaks_of_multiplier = any(names_in(premise) & frame.multipliers for premise in reading.premises)
    if _weighs_own_sample(frame, reading.claim) or (speaks_of_multiplier and not says(sentence, "on the margin")):
        return None
    if reading.premises and not in_words:
        return None
    if not (in_words or _solves_for_variable(case, node) or names_in(reading.claim) & frame.multipliers):
        return None
    of_all = says(sentence, "any") and says(sentence, "support vector") and not says(sentence, "on the margin")
    # Inside the bounds every slack is zero, which would excuse any sign in a formula for it.
    of_slack = (
        isinstance(reading.claim, Compare)
        and isinstance(reading.claim.left, Entry)
        and bool(reading.claim.left.indices)
    )
    for conditions in _unsaid(frame, reading.claim, strictly=not of_all and not of_slack):
        if found := _holds(case, node, reading, *conditions):
            return found
    return None


def _converse(case: Case, node: Node, reading: _Read) -> Judgement | None:
    """A fault in the other direction of "if and only if"."""
    if not reading.premises or not names_in(reading.goal) & case.frame.multipliers:
        return None
    found = judged(case, reading.ctx, node, Implies(reading.claim, AllOf(*reading.premises)), (Level.OPTIMUM,))
    message = f"the converse fails at an optimum of {problem_on(case.frame)}: this is an implication, no equivalence"
    return replace(found, message=message) if found.verdict == "wrong" else None


def judge_relation(case: Case, node: Node, is_step: bool = False) -> Judgement:
    """Raises Unlowerable where the frame cannot read it."""
    frame, statement = case.frame, case.statement
    attachment = attached(case.notes.flow, statement)
    bare = _read(case, node, ())
    if lacks_feature_map(frame, bare.ctx) and names_in(bare.claim) & frame.multipliers:
        return unchecked(
            statement, "undecided", "the problem passes its samples through a feature map, and this does not", node
        )
    if not names_in(bare.claim) & (frame.variables | frame.multipliers) and not frame.abstract and not is_step:
        return given(statement, "condition", "a condition on the data", node)
    if not bare.premises and (
        found := proved(case, bare.ctx, node, bare.claim, _ALL_LEVELS if frame.named else _ALL_LEVELS[:1])
    ):
        return found
    reading = _read(case, node, _usable(case, attachment.premises))
    reading = replace(reading, premises=tuple(p for p in reading.premises if not _always(case, reading, p)))
    if frame.named or reading.premises or _solves_for_variable(case, node):
        found = _holds(case, node, reading)
        if found and attachment.converse:
            found = _converse(case, node, reading) or found
        if found := found or _rescued(case, node, reading, attachment):
            return found
    if not (
        _asserted(case, node, reading, attachment) or (is_step and _is_current(case) and _has_multiplier(case, reading))
    ):
        if is_step or (attachment.firm and not reading.complete):
            return unchecked(statement, "undecided", "it holds only under conditions that were not read", node)
        found = given(statement, "condition", "a condition: it need not hold at an optimum", node)
        return replace(found, reading=reading.ctx)
    found = judged(case, reading.ctx, node, reading.goal, (Level.OPTIMUM,))
    if found.verdict == "proved":
        return unchecked(statement, "undecided", "its condition is never met", node)
    if found.verdict != "wrong":
        return found
    under = f" where {', '.join(shown(frame, p, reading.ctx) for p in reading.premises)}" if reading.premises else ""
    return replace(found, message=f"false at an optimum of {problem_on(frame)}{under if not case.sifting else ''}")


def _has_multiplier(case: Case, reading: _Read) -> bool:
    return bool(names_in(reading.claim) & case.frame.multipliers) and reading.complete


def _always(case: Case, reading: _Read, premise: Condition) -> bool:
    return proved(case, reading.ctx, case.statement.node, premise, [Level.OPTIMUM]) is not None


def attempt_relation(case: Case, node: Node, is_step: bool = False) -> Judgement:
    try:
        return judge_relation(case, node, is_step)
    except Unlowerable as error:
        attachment = attached(case.notes.flow, case.statement)
        speaks = bool(known_in(case.frame, node) & case.frame.named) and _is_current(case)
        is_equation = isinstance(node, tree.Relation) and set(node.signs) <= set(EQUALS)
        if attachment.is_condition and not isinstance(error, ShapeError):
            return replace(given(case.statement, "condition", "a condition", node), reading=None)
        return failure(case, node, error, is_claim=speaks and is_equation)
