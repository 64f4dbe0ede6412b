"""What notes on support vector machines take for granted: support vectors, and the matrices K, X and Y."""

from collections.abc import Iterator

from sympy import Basic, Pow, exp, tanh

from derive.algebra.expr import (
    AllOf,
    AnyOf,
    Compare,
    Condition,
    Delta,
    Entry,
    Holds,
    Index,
    Total,
    free_indices,
    names_in,
)
from derive.algebra.quantity import Quantity
from derive.discourse.features import Features, of_text
from derive.duality.problem import Constraint
from derive.elaborate.conditions import in_set
from derive.elaborate.scope import Context, Env, Pending
from derive.elaborate.symbols import NEW_POINT, array, at_places, new_point
from derive.elaborate.tensor import Dim, Slot, Tensor, Unlowerable, indexed, scalar, transposed
from derive.notation import names
from derive.read import tree
from derive.read.tree import Name, Node
from derive.roles.world import World

_SIZE_LETTERS = ("n", "N", "m", "M", "l", "ell")
_POINT_LETTERS = ("x", "z", "u")
_SUPPORT_LETTERS = ("S", "V", "s")
_NEAR = 24  # statements
FREE_SETS = "free sets"  # a trait: the sets that nothing describes hold only the support vectors inside their bounds


def labels_of(world: World) -> Quantity | None:
    return next((q for q in world.quantities.values() if q.signs and len(q.axes) == 1), None)


def margins(world: World) -> list[Constraint]:
    """The inequalities whose multipliers mark the support vectors."""
    data = {quantity.name for quantity in world.problem.quantities if quantity.role == "data"}
    families = [c for c in world.problem.constraints if len(c.indices) == 1 and c.is_inequality]
    return [c for c in families if names_in(c.relation) & data]


def refuse_written_kernel(world: World, formula: Basic) -> None:
    """(1 + xᵀz)² in the place of xᵀz is the kernel trick, and no slip."""
    curved = (*formula.atoms(exp, tanh), *(p for p in formula.atoms(Pow) if p.base.is_Add or p.base.has(Total)))
    samples = {q.name for q in world.quantities.values() if q.role == "data" and len(q.axes) == 2 and not q.symmetric}
    unknowns = world.variables | world.multipliers
    if margins(world) and any(
        names_in(part) & samples
        and not names_in(part) & unknowns
        and (len(free_indices(part)) > 1 or NEW_POINT in names_in(part))
        for part in curved
    ):
        raise Unlowerable("it has a kernel written out in the place of the inner product")


def is_active(constraints: list[Constraint], index: Index) -> Condition:
    parts = [Compare(Entry(c.multiplier, index), ">", 0) for c in constraints]
    return parts[0] if len(parts) == 1 else AnyOf(*parts)


def _bounds(world: World, index: Index) -> list[Constraint]:
    families = [c for c in world.problem.constraints if [i.size for i in c.indices] == [index.size]]
    return [c for c in families if c.is_inequality and c not in margins(world)]


def is_off_bounds(world: World, index: Index) -> list[Condition]:
    """That the sample's slack variables are held at zero, so that its multiplier is below its upper bound."""
    return [Compare(Entry(c.multiplier, index), ">", 0) for c in _bounds(world, index)]


def has_slack(world: World) -> bool:
    return any(_bounds(world, c.indices[0]) for c in margins(world))


def sample_indices(world: World, claim: Basic) -> list[Index]:
    sizes = {constraint.indices[0].size for constraint in margins(world)}
    return [index for index in free_indices(claim) if index.size in sizes and index.name[0].isalpha()]


def _described(world: World, said: Features, index: Index) -> Condition | None:
    labels = labels_of(world)
    for cue, label in (("positive class", 1), ("negative class", -1)):
        if labels and f"set: {cue}" in said and "set: support vector" not in said:
            return Compare(Entry(labels.name, index), "=", label)
    support, bounds = is_active(margins(world), index), _bounds(world, index)
    if "set: slack" in said and bounds:
        return AnyOf(*(Compare(c.expression.xreplace({c.indices[0]: index}), "<", 0) for c in bounds))
    if "set: on the margin" in said and "set: at the bound" not in said:
        return AllOf(support, *is_off_bounds(world, index))
    if "set: at the bound" in said and "set: on the margin" not in said and bounds:
        return AnyOf(*(Compare(Entry(c.multiplier, index), "=", 0) for c in bounds))
    return support if "set: support vector" in said and "set: any" in said else None


def members(world: World, ctx: Context, slot: Slot, space: Node) -> Pending | None:
    """A set of samples that only words describe. With no words at all, S holds the support vectors."""
    if not margins(world) or not isinstance(space, Name | tree.Product | tree.Words):
        return None
    slot.dim.merge(Dim(margins(world)[0].indices[0].size.name))
    if isinstance(space, tree.Words):
        said, letter = (
            [of_text(space.text)],
            "S" if space.text.lower().replace(".", "").startswith(("sv", "supp")) else "",
        )
    else:
        key, letter = "".join(map(names.key, names.symbols(space)[:1])), names.set_letter(space)
        said = [other.features for other in ctx.scope.notes.mentions(key, ctx.statement, _NEAR)]
    probe = Index("#", slot.dim.size)
    if features := next((f for f in said if _described(world, f, probe) is not None), None):
        return lambda: _described(world, features, slot.index) or AllOf()
    is_called_so = any("set: support vector" in features for features in said)
    if not is_called_so and (letter not in (*_SUPPORT_LETTERS, "M") or any("set: set" in f for f in said)):
        return None
    ctx.traits.add("sets")
    is_free = not is_called_so and (letter == "M" or FREE_SETS in ctx.traits)
    ctx.assume(f"{letter} holds the support vectors{' that lie inside their bounds' * is_free}", "usual")
    labels, marks = labels_of(world), space.marks if isinstance(space, Name) else ()

    def condition() -> Condition:
        parts = [is_active(margins(world), slot.index), *(is_off_bounds(world, slot.index) if is_free else ())]
        if labels and marks in (("plus",), ("minus",)):
            parts.append(Compare(Entry(labels.name, slot.index), "=", 1 if marks == ("plus",) else -1))
        return AllOf(*parts)

    return condition


def supply(world: World, ctx: Context, name: Name, env: Env) -> Tensor | None:
    """The usual meaning of a symbol that the notes never define."""
    key, samples, labels = names.key(name), ctx.scope.samples, labels_of(world)
    if samples is None:
        return None
    plain, rows, stem = not names.places(name), array(samples), names.key(names.stem(name))
    if key in _SIZE_LETTERS and plain:
        ctx.assume(f"{key} is the number of samples")
        return scalar(samples.axes[0])
    of_a_set = any(isinstance(n, Name) and (n.letter == "s" or not names.index_letter(n)) for n in name.below)
    if name.letter in _SIZE_LETTERS and of_a_set and margins(world):
        slot = ctx.hidden(Dim(samples.axes[0].name))
        is_member = in_set(ctx, slot, Name(names.symbols(name.below[0])[0].letter.upper()), Env())
        return Tensor((), lambda: Total(Holds(is_member()), slot.index))
    if key in (samples.name.swapcase(), "Phi") and (plain or not samples.shown):
        as_columns = plain and ctx.scope.other_way_round
        ctx.traits.add("outer")
        ctx.assume(f"the {'columns' if as_columns else 'rows'} of {key if plain else samples.name} are the samples")
        ctx.used.setdefault(samples.name, name)
        return at_places(ctx, transposed(rows) if as_columns else rows, name, env)
    if stem in ("K", "k") and (key == "K" or not plain):
        ctx.assume(f"{stem} holds the samples' inner products", "usual")
        ctx.used.setdefault(samples.name, name)
        k = ctx.hidden(rows.dims[1])
        gram = Tensor(rows.dims[:1] * 2, lambda i, j: Total(rows.at(i, k.index) * rows.at(j, k.index), k.index))
        return at_places(ctx, gram, name, env, names.places(name))
    if labels and key == labels.name.upper() and plain:
        ctx.assume(f"{key} is the diagonal matrix of the labels")
        return Tensor(rows.dims[:1] * 2, lambda i, j: Delta(i, j) * Entry(labels.name, i))
    if name.letter == samples.name and plain and labels and name.marks in (("plus",), ("minus",)) and margins(world):
        slot, label = ctx.slot("p" if name.marks == ("plus",) else "q", Env()), 1 if name.marks == ("plus",) else -1
        is_support = in_set(ctx, slot, Name("S"), Env())
        ctx.assume("x₊ and x₋ are support vectors of the two classes", "usual")
        ctx.guards.append(lambda: AllOf(is_support(), Compare(Entry(labels.name, slot.index), "=", label)))
        return indexed(rows, [slot])
    counted = any(names.number(script) is not None for script in name.below + name.above)
    if plain and not counted and name.letter in (samples.name.lower(), *_POINT_LETTERS) and samples.shown:
        ctx.traits.add("mapped" if env.mapped else "raw")
        return new_point(ctx, samples, name)
    return None


def unsaid(world: World, claim: Condition, inside_bounds: bool) -> Iterator[tuple[tuple[Condition, ...], bool]]:
    """What authors leave to the prose: that a sample is a support vector. The flag marks the plainest readings."""
    indices = sample_indices(world, claim)
    if not 0 < len(indices) <= 2:
        return
    labels, classes = labels_of(world), list[tuple[Condition, ...]]([()])
    if labels and labels.name not in names_in(claim.xreplace(dict.fromkeys(claim.atoms(Total), Entry("#")))):
        for order in ((1, -1), (-1, 1)):
            classes.append(tuple(Compare(Entry(labels.name, i), "=", y) for i, y in zip(indices, order, strict=False)))
    bounds = tuple(part for i in indices for part in is_off_bounds(world, i)) if inside_bounds else ()
    for by_class in classes:
        for constraint in margins(world):
            active = tuple(is_active([constraint], i) for i in indices)
            yield (*active, *by_class), not by_class
            if bounds:
                yield (*active, *bounds, *by_class), not by_class
