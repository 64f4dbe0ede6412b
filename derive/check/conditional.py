"""A relation together with the conditions under which it is claimed."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from derive.algebra.expr import AllOf, AnyOf, Condition, Implies, Index, free_indices
from derive.algebra.substitute import rename
from derive.check.frame import Frame, Level
from derive.check.judgement import Case, Judgement, proved
from derive.check.reading import known_in, read
from derive.check.wording import shown
from derive.interpret import names
from derive.interpret.conditions import comparisons, restrictions
from derive.interpret.definitions import EQUALS
from derive.interpret.scope import Context, Env
from derive.interpret.statements import Statement
from derive.interpret.tensor import Unlowerable
from derive.prove import Refuted, plausible, refute
from derive.read import tree
from derive.read.tree import Node

ALL_LEVELS = tuple(Level)
_NEVER = AnyOf()


@dataclass(frozen=True)
class Conditional:
    ctx: Context
    claim: Condition
    premises: tuple[Condition, ...]
    complete: bool  # every attached condition could be read

    @property
    def goal(self) -> Condition:
        return Implies(AllOf(*self.premises), self.claim) if self.premises else self.claim


def read_conditional(
    case: Case, node: Node, premises: tuple[Statement, ...], free_sets: Collection[str] = ()
) -> Conditional:
    """The sets lettered in `free_sets` hold only the support vectors that lie inside their bounds."""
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
        return lambda: (
            _all([part() for part in parts]),
            tuple(condition() for condition in (*conditions, *ctx.guards)),
        )

    def support(index: Index, letter: str) -> Condition:
        return AllOf(frame.supports(index), frame.off_bounds(index)) if letter in free_sets else frame.supports(index)

    scope = replace(frame.scope, support=support) if free_sets else frame.scope
    ctx, (claim, conditions) = read(frame, statement, job, scope)
    # "0 < α < C" beside a formula for one sample is said of that sample.
    own = sample_indices(frame, claim)[:1]
    hidden = {i: k for c in conditions for i in free_indices(c) for k in own if i.name[0] == "#" and i.size == k.size}
    return Conditional(ctx, claim, tuple(rename(condition, hidden) for condition in conditions), not skipped)


def _all(conditions: list[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else AllOf(*conditions)


def usable(case: Case, premises: tuple[Statement, ...]) -> tuple[Statement, ...]:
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


def holds(case: Case, node: Node, reading: Conditional, *more: Condition) -> Judgement | None:
    """The proof under the reading's premises and some more, provided that they can be met."""
    premises = (*reading.premises, *more)
    goal = replace(reading, premises=premises).goal
    found = proved(case, reading.ctx, node, goal, ALL_LEVELS if not more else [Level.OPTIMUM])
    if found is None or not premises or case.sifting:
        return found
    never = Implies(AllOf(*premises), _NEVER)
    assert found.setting is not None
    if plausible(never, found.setting) and not isinstance(refute(never, found.setting), Refuted):
        return None
    conditions = (shown(case.frame, premise, reading.ctx) for premise in premises)
    return replace(found, assuming=(*conditions, *found.assuming))


def sample_indices(frame: Frame, claim: Condition) -> list[Index]:
    sizes = {constraint.indices[0].size for constraint in frame.sample_constraints}
    return [index for index in free_indices(claim) if index.size in sizes and not index.name.startswith("#")]
