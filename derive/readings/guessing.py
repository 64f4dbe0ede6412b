"""Names for the multipliers where no Lagrangian gives them: the assignments to try, the likeliest first."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, permutations, product

from sympy import Expr, Integer, Rational

from derive.algebra.expr import Compare, Entry, names_in
from derive.algebra.quantity import Quantity
from derive.discourse.statements import Statement
from derive.duality.scope import Scope
from derive.elaborate.ranks import hints
from derive.elaborate.reading import Job
from derive.elaborate.scope import Context, Env
from derive.elaborate.tensor import Unlowerable
from derive.notation import names
from derive.notation.binding import sides_of, unwrapped
from derive.read import tree
from derive.read.tree import Name, Node
from derive.readings.lagrangians import is_declared_negative
from derive.roles import habits
from derive.roles.case import Case
from derive.roles.grounds import ground
from derive.roles.steps import Choice
from derive.roles.theorems import read_conditions
from derive.roles.world import Naming, World, entry_of

_MOST_ASSIGNMENTS = 6
_MOST_SIGNED = 3
_NEAR = 8  # statements


def _shapes(case: Case, nodes: Sequence[Node], unknown: Sequence[Name]) -> dict[str, tuple[str, ...]]:
    """The axes of each unknown, as far as one of the formulas fixes them. "" is an axis of any length."""
    axes = {axis.name for quantity in case.world.quantities.values() for axis in quantity.axes}
    found: dict[str, tuple[str, ...]] = {}
    for node in nodes:
        try:
            if isinstance(node, tree.Relation) and not names.head(node.sides[0]):
                opened = read_conditions(case, [node], protected=unknown).read.opened
            else:
                core = unwrapped(sides_of(node)[-1])[1]
                opened = ground(case, [core], _value_job(core, unknown)).read.opened
        except Unlowerable:
            continue
        for key in set(map(names.key, unknown)) & opened.keys():
            own = tuple(axis.name if axis.name in axes else "" for axis in opened[key].axes)
            found[key] = max(found.get(key, own), own, key=lambda shape: (sum(map(bool, shape)), len(shape)))
    return found


def _value_job(node: Node, unknown: Sequence[Name]) -> Job[None]:
    def job(ctx: Context) -> Callable[[], None]:
        ctx.protected |= set(map(names.key, unknown))
        ctx.value(node, Env())
        return lambda: None

    return job


def _fits(shape: tuple[str, ...] | None, quantity: Quantity, name: Name) -> bool:
    if shape is None:
        return len(names.indices(name)) <= len(quantity.axes)
    return len(shape) == len(quantity.axes) and all(
        own in ("", axis.name) for own, axis in zip(shape, quantity.axes, strict=True)
    )


def _said_to_belong(case: Case, name: Name) -> str | None:
    """The multiplier of the constraint in "μ_i for ξ_i ≥ 0"."""
    world, flow = case.world, case.notes.flow
    for mention in case.notes.mentions(names.key(name), case.statement, _NEAR):
        following = flow.statements[mention.number + 1 : mention.number + 2]
        if "stands for" in mention.features and following and isinstance(following[0].node, tree.Relation):
            known = case.known_in(following[0].node)
            return next((c.multiplier for c in world.constraints if names_in(c.relation) == known), None)
    return None


def _targets(world: World) -> list[Quantity]:
    """Multipliers that the dual keeps come first, then the others, then variables, which a dual may rename."""
    dual, scope = world.derivation.dual, Scope(world.problem)
    is_lifted = len(world.problem.constraints) > world.stated.own
    kept = set(dual.multipliers) if dual and is_lifted else set()
    is_bound = {
        c.multiplier: isinstance(c.relation, Compare) and bool(scope.signed_by(c)) for c in world.problem.constraints
    }
    free = [c.multiplier for c in world.problem.constraints if c.multiplier not in world.named]
    return [
        world.quantities[name]
        for name in sorted(free, key=lambda name: (bool(kept) and name not in kept, is_bound[name]))
    ]


def _scales(world: World, quantity: Quantity) -> Iterator[Expr]:
    labels, entry = habits.labels_of(world), entry_of(quantity)
    weights = [Entry(q.name) for q in world.problem.quantities if q.role == "data" and not q.axes and q.low]
    if labels and labels.axes == quantity.axes:
        yield from (sign * Entry(labels.name, *entry.indices) for sign in (1, -1))
    for factor in (*weights, *quantity.axes[:1], Integer(2), *(2 * weight for weight in weights)):
        yield from (factor ** Rational(power) for power in (-1, 1))


def guesses(case: Case, statements: Sequence[Statement], unknown: Sequence[Name], scaled: bool) -> Iterator[World]:
    world = case.world
    stems = list(dict.fromkeys(map(names.stem, unknown)))
    if all(names.stem(name) is not name for name in unknown):
        is_one_array = (
            len(stems) == 1
            and all(quantity.axes for quantity in _targets(world))
            and not any(name in unknown for s in statements for name, axes in hints(s.node) if axes)
        )
        unknown = [replace(stems[0], below=(Name("i"),))] if is_one_array else sorted(unknown, key=names.key)
    shapes = _shapes(case, [statement.node for statement in statements], unknown)
    targets, equalities = _targets(world), {c.multiplier for c in world.problem.constraints if c.is_equality}
    lifted = world.multipliers - {c.multiplier for c in world.constraints}
    pinned = {names.key(name): _said_to_belong(case, name) for name in unknown}

    def allows(name: Name, quantity: Quantity) -> bool:
        key = names.key(name)
        is_free = pinned[key] == quantity.name if pinned[key] else quantity.name not in pinned.values()
        return is_free and _fits(shapes.get(key), quantity, name)

    spare = [world.quantities[key] for key in sorted(world.variables)] * (
        len(unknown) > len(targets) or not all(any(allows(n, q) for q in targets) for n in unknown)
    )
    orders = (o for o in islice(permutations([*targets, *spare], len(unknown)), 2000) if all(map(allows, unknown, o)))
    plain: list[tuple[Naming, ...]] = []
    for order in islice(orders, _MOST_ASSIGNMENTS):
        signed = [k for k, q in enumerate(order) if q.name in equalities or q.name in world.variables]
        fixed = [
            -1 if q.name not in equalities and is_declared_negative(case, n) else 1
            for n, q in zip(unknown, order, strict=True)
        ]
        flips = (
            product((1, -1), repeat=len(signed))
            if len(signed) <= _MOST_SIGNED
            else ((1,) * len(signed), (-1,) * len(signed))
        )
        patterns = [
            [dict(zip(signed, flip, strict=True)).get(k, sign) for k, sign in enumerate(fixed)] for flip in flips
        ]
        for pattern in patterns:
            plain.append(tuple(Naming(n, q.name, Integer(s)) for n, q, s in zip(unknown, order, pattern, strict=True)))
            yield _with(world, plain[-1], "the multipliers are matched to the constraints by what fits")
    for namings in plain[:2] if scaled and len(unknown) <= 2 else ():
        for factor in _scales(world, world.quantities[namings[0].ours]):
            is_absorbed = factor.has(Entry) and bool(factor.atoms(Entry).pop().indices)
            if all(world.quantities[n.ours].axes == world.quantities[namings[0].ours].axes for n in namings) and (
                not is_absorbed or len(statements) > 2 or namings[0].ours in lifted | equalities
            ):
                yield _with(
                    world,
                    tuple(n._replace(factor=n.factor * factor) for n in namings),
                    "the multipliers are rescaled",
                    "rescaled",
                )


def _with(world: World, namings: tuple[Naming, ...], reason: str, kind: str = "usual") -> World:
    choices = tuple(dict.fromkeys((*world.choices, Choice(kind, reason))))
    return replace(world, namings=(*world.namings, *namings), choices=choices)
