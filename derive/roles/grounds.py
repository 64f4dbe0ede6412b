"""From formulas to sequents: reads a goal with its premises, the stated facts and the lines above."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, Generic, TypeVar

from sympy import Basic, Expr, S, Tuple

from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Entry, Implies, free_indices, names_in
from derive.algebra.printing import plain
from derive.algebra.quantity import Quantity
from derive.algebra.substitute import rename
from derive.discourse.stances import is_simple
from derive.discourse.statements import Statement
from derive.elaborate.conditions import comparisons, components, restrictions
from derive.elaborate.reading import Job, Read, read
from derive.elaborate.scope import Context, Env, Knob, Limit, Pending, Scope
from derive.elaborate.tensor import ShapeError, UnboundIndex, Unlowerable, is_position
from derive.elaborate.unfold import Unfolding, has_positions
from derive.notation import names
from derive.notation.binding import free_letters
from derive.notation.declarations import declared_by, is_membership
from derive.problems.facts import with_facts
from derive.prove import Setting
from derive.prove.logic import conjuncts
from derive.read import tree
from derive.read.grammar import unparse
from derive.read.tree import Node
from derive.roles.case import Case
from derive.roles.steps import Choice, Fault, Sequent, Way
from derive.roles.world import Level

Built = TypeVar("Built", covariant=True)
_BRIEF_WORK = 200


def all_of(conditions: Sequence[Condition]) -> Condition:
    return conditions[0] if len(conditions) == 1 else AllOf(*conditions)


def number_job(node: Node) -> Job[Expr]:
    """Reads a formula that must be one number, with no index left free."""

    def job(ctx: Context) -> Callable[[], Expr]:
        ctx.outer_letters = set()
        value = ctx.knob(ctx.value(node, Env()), Env())
        if value.rank:
            spread = next((slip.node for slip in ctx.slips if slip.kind == "spread"), node)
            raise ShapeError(f"it is {value.kind} where a number is needed", spread)
        if loose := [letter for letter in ctx.free if not ctx.guards]:
            raise UnboundIndex(f"nothing binds the index {loose[0]}", node)
        if {"mapped", "raw"} <= ctx.traits:
            raise ShapeError("it mixes samples with their images under the feature map", node)
        return value.at

    return job


def relation_job(node: Node, traits: Iterable[str] = ()) -> Job[Condition]:
    def job(ctx: Context) -> Callable[[], Condition]:
        ctx.outer_letters = set(free_letters(node))
        ctx.traits.update(traits)
        parts = comparisons(ctx, node, Env())
        return lambda: all_of([part() for part in parts])

    return job


def pair_job(left: Node, right: Node) -> Job[tuple[Expr, Expr]]:
    """Reads two values of one shape, at the same components."""

    def job(ctx: Context) -> Callable[[], tuple[Expr, Expr]]:
        first, second = ctx.value(left, Env()), ctx.knob(ctx.value(right, Env()), Env())
        if first.rank == 1 and not second.rank and len(ctx.free) == 1 and not free_letters(left):
            (slot,) = ctx.free.values()  # ∂L/∂ξ for ∂L/∂ξ_i
            slot.dim.merge(first.dims[0])
            return lambda: (first.at(slot.index), second.at())
        if first.rank != second.rank and not second.constant:
            raise ShapeError(f"it should be {first.kind} and is {second.kind}", right)
        for mine, theirs in zip(first.dims, second.dims, strict=False):
            mine.merge(theirs)
        return lambda: (first.at(*components(first)), second.at(*components(first)[: second.rank]))

    return job


def is_definition(case: Case, statement: Statement) -> bool:
    """Whether it gives a name that the world has no other use for."""
    return any(not case.known_in(d.name) for d in case.notes.definitions.made_by(statement))


def as_condition(statement: Statement) -> Node | None:
    """What a line says of values: without its label, and without the derivative that a chain starts from."""
    node = statement.node
    if not isinstance(node, tree.Relation) or None in node.sides:
        return None
    while len(node.signs) > 1 and (node.signs[0] == ":" or isinstance(node.sides[0], tree.Derivative)):
        node = replace(node, sides=node.sides[1:], signs=node.signs[1:])
    return node


@dataclass(frozen=True)
class Grounded(Generic[Built]):
    """Something that was read, with what may be assumed of it."""

    case: Case
    read: Read[Any]
    built: Built
    premises: tuple[Condition, ...] = ()
    facts: tuple[Condition, ...] = ()
    is_complete: bool = True  # every premise could be read
    written: tuple[Node, ...] = ()  # the premises and facts, as the notes have them

    @property
    def ctx(self) -> Context:
        return self.read.ctx

    @cached_property
    def _opened(self) -> tuple[dict[str, Quantity], tuple[Choice, ...]]:
        formulas = list(Tuple(*(self.built if isinstance(self.built, tuple) else (self.built,)), *self.premises))
        case, quantities, choices = self.case, {}, []
        for key, quantity in self.read.opened.items():
            if quantity.role == "function":
                quantities[key] = quantity
                continue
            others = set(self.read.opened) | case.world.variables
            quantities[key], assumed = with_facts(
                quantity, case.notes, case.statement, S.Zero, formulas, others - {key}
            )
            choices += [Choice("usual", assumed)] * bool(assumed)
        return quantities, tuple(choices)

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return {**self.case.world.quantities, **self.ctx.extra, **self._opened[0]}

    @property
    def strangers(self) -> set[str]:
        return set(self.read.opened) - set(self.ctx.opaque)

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        own = (Choice(kind, reason) for reason, kind in self.ctx.choices.items())
        incomplete = (Choice("unread", "one of its conditions was not read"),) * (not self.is_complete)
        spread = (Choice("guess", "a number is added to a vector"),) * any(s.kind == "spread" for s in self.ctx.slips)
        unknown = (Choice("unread", "nothing is known of the terms that have no rule"),) * bool(self.ctx.opaque)
        return *own, *self._opened[1], *incomplete, *spread, *unknown

    def show(self, node: Basic) -> str:
        return self.case.world.show(node, self.quantities)

    def sequent(
        self,
        goal: Condition,
        hypotheses: Iterable[Condition] = (),
        more: Iterable[Condition] = (),
        quantities: Mapping[str, Quantity] | None = None,
    ) -> Sequent:
        """The goal under the premises, and under `more` of them."""
        own = {index for index in free_indices(goal) if index.name[0].isalpha()}
        local: list[Condition] = []
        general = [*hypotheses, *self.facts, *(fact() for fact in self.ctx.facts)]
        for premise in (*self.premises, *more):
            # "0 < α < C" beside a formula for one sample is said of that sample.
            hidden = {i: k for i in free_indices(premise) for k in own if i.name[0] == "#" and i.size == k.size}
            premise = rename(premise, hidden) if len(own) == 1 else premise
            is_local = any(i.name[0].isalpha() and not is_position(i) for i in free_indices(premise))
            (local if is_local else general).append(premise)
        goal = Implies(AllOf(*local), goal) if local else goal
        return unfolded(goal, general, {**self.quantities, **(quantities or {})}, self.read.lengths)

    def way(
        self,
        goal: Condition,
        level: Level = Level.EVERYWHERE,
        fault: Fault | None = None,
        more: Sequence[Condition] = (),
        hypotheses: Iterable[Condition] | None = None,
        **details: Any,
    ) -> Way:
        world = self.case.world
        code, message, assumed = level.value
        hypotheses = world.hypotheses(level) if hypotheses is None else tuple(hypotheses)
        quantities = details.pop("quantities", None)
        sequent = self.sequent(goal, hypotheses, more, quantities)

        def knobbed() -> tuple[Condition, dict[str, Knob]]:
            old, new = (
                built[-1] if isinstance(built, tuple) else built for built in (self.built, self.read.with_knobs()[0])
            )
            own = (
                Compare(new, "=", goal.args[2])
                if isinstance(goal, Compare) and goal.left == old
                else goal.xreplace({old: new})
            )
            knobs = {name: knob for name, knob in self.ctx.knobs.items() if name in names_in(own)}
            turnable = {**(quantities or {}), **{name: Quantity(name) for name in knobs}}
            return self.sequent(own, hypotheses, more, turnable).goal, knobs

        uses_world = level is not Level.EVERYWHERE or bool(self.ctx.used) or bool(names_in(goal) & world.named)
        choices = (*(world.assuming if uses_world else ()), *self.choices, *details.pop("choices", ()))
        said = (*self.premises, *self.facts)
        own = (plain(unparse(n)) for n in self.written) if any(map(has_positions, said)) else map(self.show, said)
        premises = (*own, *map(self.show, more))
        assuming = (*premises, *[assumed] * bool(assumed), *details.pop("assuming", ()))
        details = {"code": code, "message": message, "show": self.show, "knobbed": knobbed, **details}
        slips, definitions = tuple(self.ctx.slips), tuple(self.ctx.definitions)
        return Way(
            (sequent,), assuming=assuming, choices=choices, fault=fault, slips=slips, definitions=definitions, **details
        )


def unfolded(
    goal: Condition, hypotheses: Sequence[Condition], quantities: Mapping[str, Quantity], lengths: Mapping[str, int]
) -> Sequent:
    """The sequent with its fixed places written out, and the numbers that are stated for data put in."""
    if any(map(has_positions, (goal, *hypotheses))):
        unfolding = Unfolding((goal, *hypotheses), quantities, {**_listed_lengths(hypotheses, quantities), **lengths})
        goal = all_of(unfolding.conditions(goal))
        hypotheses = [part for hypothesis in hypotheses for part in unfolding.conditions(hypothesis)]
        quantities = unfolding.quantities
    values = {
        h.left: h.right
        for h in hypotheses
        if isinstance(h, Compare)
        and h.sign == "="
        and type(h.left) is Entry
        and not h.left.indices
        and h.right.is_number
        if quantities[h.left.name].role == "data"
    }
    if values:
        goal = goal.xreplace(values)
        hypotheses = [h.xreplace(values) for h in hypotheses]
        hypotheses = [h for h in hypotheses if not (isinstance(h, Compare) and h.sign == "=" and h.left == h.right)]
    used = names_in(Tuple(goal, *hypotheses))
    kept = tuple(q for name, q in quantities.items() if name in used or q.role == "function")
    return Sequent(goal, Setting(kept, tuple(dict.fromkeys(hypotheses))))


def _listed_lengths(hypotheses: Sequence[Condition], quantities: Mapping[str, Quantity]) -> dict[str, int]:
    """Where the notes list the points x_1, x_2 and x_3, there are three."""
    listed: dict[str, set[int]] = {}
    for hypothesis in hypotheses:
        entry = hypothesis.left if isinstance(hypothesis, Compare) and hypothesis.sign == "=" else None
        is_placed = isinstance(entry, Entry) and bool(entry.indices) and is_position(entry.indices[0])
        if (
            entry is not None
            and is_placed
            and quantities[entry.name].role == "data"
            and not hypothesis.args[2].has(Entry)
        ):
            listed.setdefault(entry.indices[0].size.name, set()).add(int(entry.indices[0].name))
    return {name: len(places) for name, places in listed.items() if max(places) == len(places) > 1}


def _optional(ctx: Context, statement: Statement, shared: bool) -> list[Pending] | None:
    """The conditions of another statement, or None where it cannot be read beside this one."""
    node = as_condition(statement)
    saved = ctx.free, ctx.outer_letters, len(ctx.limits), len(ctx.slips), dict(ctx.choices), set(ctx.traits)
    ctx.free = dict(ctx.free) if shared else {}
    ctx.outer_letters = set(free_letters(statement.node)) | (ctx.outer_letters if shared else set())
    try:
        parts = comparisons(ctx, node, Env()) if node else None
    except Unlowerable:
        parts = None
        del ctx.limits[saved[2] :]
    ctx.dims += [slot.dim for slot in ctx.free.values()]
    ctx.free = ctx.free if shared and parts is not None else saved[0]
    ctx.outer_letters, ctx.choices, ctx.traits = saved[1], saved[4], saved[5]
    cost = sum(slip.cost for slip in ctx.slips[saved[3] :]) + (parts is None)
    del ctx.slips[saved[3] :]
    if cost:
        ctx.slip("beside", statement.node, cost)
    return parts


def premises_of(case: Case) -> list[Statement]:
    """The conditions that the prose attaches, other than definitions and declarations of shape."""
    found = []
    for premise in case.stance.premises:
        node = premise.node
        declares = is_membership(node) and any(declared_by(node))
        is_sign = isinstance(node, tree.Relation) and node.signs[0] in (":", "to", "subset", "mapsto", "sim")
        if isinstance(node, tree.Relation | tree.Unreadable) and not (
            declares or is_sign or is_definition(case, premise)
        ):
            found.append(premise)
    return found


def _all_of(parts: list[Pending]) -> Condition:
    return all_of([part() for part in parts])


def _one_of(first: Pending, second: list[Pending]) -> Condition:
    return AnyOf(first(), _all_of(second))


def ground(
    case: Case,
    nodes: Sequence[Node],
    job: Job[Built],
    premises: Sequence[Statement] = (),
    facts: Sequence[Statement] = (),
    scope: Scope | None = None,
) -> Grounded[Built]:
    """Raises Unlowerable where the job's own formulas cannot be read."""
    statement = case.statement

    def whole(ctx: Context) -> Callable[[], tuple[Built, list[Condition], list[Condition], bool]]:
        build, limited = job(ctx), list[Pending]()
        for k, span in enumerate(statement.ranges):
            letters = [letter for letter in map(names.index_letter, span.indices) if letter in ctx.free]
            if letters and span.within is not None:
                limited += restrictions(ctx, span, Env())
            elif letters and not k and statement.range_follows:
                ctx.limits += [Limit(ctx.free[str(letter)], span.first, span.last, span) for letter in letters]
        said = [(_optional(ctx, other, not _is_for_all(other, ctx)), _is_for_all(other, ctx)) for other in premises]
        known = [part for other in facts for part in _optional(ctx, other, False) or ()]
        known += [part for parts, for_all in said if for_all for part in parts or ()]
        local = list(limited)
        for k, (parts, for_all) in enumerate(said):
            if parts and not for_all:
                is_other = (
                    k > 0
                    and bool(said[k - 1][0])
                    and (premises[k].link == "or" or "alternative" in premises[k].features)
                )
                local += [partial(_one_of, local.pop(), parts)] if is_other and local else [partial(_all_of, parts)]
        is_complete = all(parts is not None for parts, _ in said)

        def built() -> tuple[Built, list[Condition], list[Condition], bool]:
            conditions = [part for pending in (*local, *ctx.guards) for part in conjuncts(pending())]
            return build(), conditions, [part() for part in known], is_complete

        return built

    others = [node for other in (*premises, *facts) if (node := as_condition(other))]
    found = read(scope or case.scope, statement, [*nodes, *others], whole, *[_BRIEF_WORK] * case.is_brief)
    built, conditions, known, is_complete = found.built
    return Grounded(case, found, built, tuple(conditions), tuple(known), is_complete, tuple(others))


def _is_for_all(premise: Statement, ctx: Context) -> bool:
    """Whether a premise is said of every index, and not of the one that the claim is about."""
    letters = set(free_letters(premise.node))
    signs = set(getattr(premise.node, "signs", ()))
    is_case = bool(ctx.free) and (not signs <= {"<=", ">="} if is_simple(premise.node) else signs <= {"<", ">"})
    is_of_one = "some" in premise.features or (is_case and not premise.range_follows)
    return bool(letters) and not letters & ctx.free.keys() and not is_of_one
