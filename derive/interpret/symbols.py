"""Gives a written name its meaning: a known symbol, its optimum, a size, a definition or a common convention."""

from dataclasses import replace

from sympy import Integer

from derive.algebra.expr import AllOf, Compare, Delta, Entry, Holds, Total, size
from derive.algebra.quantity import Quantity
from derive.interpret import names
from derive.interpret.conditions import in_set
from derive.interpret.definitions import Definition, general_entry
from derive.interpret.scope import Context, Env, Opened, Scope
from derive.interpret.tensor import (
    Dim,
    ShapeError,
    Tensor,
    UnknownSymbol,
    Unlowerable,
    indexed,
    mapped,
    scalar,
    transposed,
)
from derive.read import tree
from derive.read.tree import Name

FEATURE_MAPS = ("phi", "varphi", "Phi", "psi", "Psi")
NEW_POINT = "x_new"
_SIZE_LETTERS = ("n", "N", "m", "M", "l", "ell")
_POINT_LETTERS = ("x", "z", "u")
_DEEPEST_DEFINITION = 4


def resolve(scope: Scope, name: Name) -> str | None:
    """The scope's own name for what is written, if it has one."""
    for candidate in (name, *names.unmarked(name)):
        for key in (names.key(candidate), names.whole_key(candidate)):
            key = scope.aliases.get(key, key)
            if key in scope.quantities and (candidate is name or scope.quantities[key].role != "data"):
                return key
    twice = (again for once in names.unmarked(name) for again in names.unmarked(once))
    return next((key for n in twice if (key := names.key(n)) in scope.quantities), None)


def array(quantity: Quantity) -> Tensor:
    return Tensor(tuple(Dim(axis.name) for axis in quantity.axes), lambda *where: Entry(quantity.name, *where))


def ones() -> Tensor:
    return Tensor((Dim(),), lambda i: Integer(1))


def inner(ctx: Context, left: Tensor, right: Tensor) -> Tensor:
    left.dims[0].merge(right.dims[0])
    k = ctx.hidden(left.dims[0])
    return Tensor((), lambda: Total(left.at(k.index) * right.at(k.index), k.index))


def symbol(ctx: Context, name: Name, env: Env) -> Tensor:
    key, letters = names.key(name), names.indices(name)
    if "?" in key:
        raise Unlowerable("it holds an index that is computed, such as i + 1", name)
    samples = ctx.scope.samples
    is_sample = bool(letters) and samples is not None and samples.name == key  # the x_j in g(x) = Σ α_j K(x_j, x)
    if key in env.parameters and len(letters) <= env.parameters[key].rank and not is_sample:
        return indexed(env.parameters[key], [ctx.slot(letter, env) for letter in letters])
    if key in ctx.ranks:
        opened = ctx.opened.setdefault(key, Opened(name, tuple(Dim() for _ in range(ctx.ranks[key]))))
        if len(letters) > len(names.indices(opened.name)):
            opened.name = name
        ctx.traits.add("mapped" if env.mapped else "plain")
        return _at_indices(ctx, Tensor(opened.dims, lambda *where: Entry(key, *where)), name, env)
    if known := resolve(ctx.scope, name):
        return _known(ctx, ctx.scope.quantities[known], name, env)
    if not letters and key in ctx.scope.sizes:
        return scalar(size(key))
    for remoteness, definition in enumerate(ctx.scope.definitions.of(key, None, ctx.statement)):
        if found := expansion(ctx, definition, name, [], env):
            if remoteness:
                ctx.traits.add("superseded")
            return found
    if found := _by_convention(ctx, name, env):
        return found
    raise UnknownSymbol(f"nothing introduces {names.spelling(name)}", name)


def _at_indices(ctx: Context, tensor: Tensor, name: Name, env: Env) -> Tensor:
    try:
        return indexed(tensor, [ctx.slot(letter, env) for letter in names.indices(name)])
    except ShapeError as error:
        raise ShapeError(str(error), name) from error


def _known(ctx: Context, quantity: Quantity, name: Name, env: Env) -> Tensor:
    if quantity.role == "function":
        raise Unlowerable(f"{names.spelling(name)} is a function, and stands without its argument", name)
    if quantity.name != ctx.scope.aliases.get(names.key(name), names.key(name)):
        ctx.traits.add("optimum")
        if len(names.indices(name)) > len(quantity.axes):
            name = replace(name, below=name.below[:-1])  # the o of w_o
    ctx.used.setdefault(quantity.name, name)
    if quantity is ctx.scope.samples:
        ctx.traits.add("mapped" if env.mapped else "raw")
        if quantity.shown and not names.indices(name):
            return _new_point(ctx, quantity, name)
    meaning = ctx.scope.meanings.get(quantity.name)
    return _at_indices(ctx, mapped(meaning, array(quantity)) if meaning else array(quantity), name, env)


def _new_point(ctx: Context, samples: Quantity, name: Name) -> Tensor:
    spelt = names.spelling(name)
    key = NEW_POINT if ctx.extra.get(NEW_POINT, Quantity("", latex=spelt)).latex == spelt else names.key(name) + "_new"
    return array(ctx.extra.setdefault(key, Quantity(key, samples.axes[1:], latex=spelt)))


def expansion(ctx: Context, definition: Definition, name: Name, arguments: list[Tensor], env: Env) -> Tensor | None:
    """A defined name's value, or None where the definition does not fit here."""
    if definition.statement.number == ctx.statement.number and not (arguments or definition.assumed):
        return None
    if definition in env.expanding or len(env.expanding) >= _DEEPEST_DEFINITION:
        return None
    letters, body = names.indices(definition.name), definition.body
    matrix = _as_matrix(body)
    if matrix and not letters and (general := general_entry(matrix)):
        letters, body = general
    written = tuple({letter for part in names.symbols(body) for letter in names.indices(part)})
    is_sample = isinstance(body, tree.Product) and getattr(body.factors[0], "letter", "") in FEATURE_MAPS
    if is_sample and not letters and len(written) == 1:
        letters = written  # z = φ(x_i), used as z_j
    if len(names.indices(name)) > len(letters) and not matrix:
        return None
    if len(set(letters)) < len(letters):
        return None  # D_ii says nothing of the other entries
    slots = {letter: ctx.hidden() for letter in letters}
    parameters = dict(zip(map(names.key, definition.parameters or ()), arguments, strict=True))
    for parameter in definition.parameters or ():
        if names.indices(parameter):
            return None
    saved = dict(ctx.free), dict(ctx.used), dict(ctx.extra), len(ctx.slips), len(ctx.limits)
    try:
        value = ctx.value(body, Env(slots, parameters, (*env.expanding, definition), env.mapped))
        fits = ctx.free.keys() == saved[0].keys() and not (arguments and ctx.extra.keys() != saved[2].keys())
    except Unlowerable:
        fits = False
    # In a primal, definitions have a say in the shapes.
    telling = [slip for slip in ctx.slips[saved[3] :] if slip.kind == "spread" or not arguments]
    ctx.slips[saved[3] :] = telling if fits and ctx.variables is not None else []
    if not fits:
        ctx.free, ctx.used, ctx.extra = saved[:3]
        del ctx.limits[saved[4] :]
        return None
    ctx.definitions.append(definition)
    own = list(slots.values())

    def at(*where: object) -> object:
        moved = dict(zip((slot.index for slot in own), where, strict=False))
        return value.at(*where[len(own) :]).xreplace(moved)

    whole = Tensor((*(slot.dim for slot in own), *value.dims), at, value.row and not own)
    side_by_side = matrix is not None and len(matrix.rows) == 1 and value.rank == 1 and len(own) == 1
    if side_by_side and not names.indices(name) and not isinstance(definition.body, tree.Transpose):
        whole = transposed(whole)  # [x_1, ..., x_n] has the vectors as its columns
    return _at_indices(ctx, whole, name, env)


def _as_matrix(node: tree.Node) -> tree.Matrix | None:
    node = node.base if isinstance(node, tree.Transpose) else node
    if isinstance(node, tree.Group) and len(node.items) > 1 and node.brackets != "{}":
        return tree.Matrix((node.items,))
    node = names.bare(node)
    return node if isinstance(node, tree.Matrix) else None


def support_count(ctx: Context, of: tree.Node) -> Tensor:
    support, samples = ctx.scope.support, ctx.scope.samples
    if support is None or samples is None:
        raise Unlowerable("it counts a set that is not defined")
    i = ctx.hidden(Dim(samples.axes[0].name))
    is_member = in_set(ctx, i, of if isinstance(of, Name) else Name("S"), Env())
    return Tensor((), lambda: Total(Holds(is_member()), i.index))


def _by_convention(ctx: Context, name: Name, env: Env) -> Tensor | None:
    key, samples, labels = names.key(name), ctx.scope.samples, ctx.scope.labels
    plain = not names.indices(name)
    if key == "e" and plain:
        return ones()
    if (name.letter == "I" or (key == "delta" and len(names.indices(name)) == 2)) and not name.marks:
        dim = Dim()
        identity = Tensor((dim, dim), Delta)
        return _at_indices(ctx, identity, name, env) if len(names.indices(name)) == 2 else identity
    if samples is None:
        return None
    rows = array(samples)
    if key in _SIZE_LETTERS and plain and not ctx.scope.sizes & {key}:
        ctx.assume(f"{key} is the number of samples")
        return scalar(samples.axes[0])
    of_a_set = any(isinstance(n, Name) and (n.letter == "s" or not names.index_letter(n)) for n in name.below)
    if name.letter in _SIZE_LETTERS and of_a_set and ctx.scope.support:
        return support_count(ctx, name.below[0])
    if key in (samples.name.swapcase(), "Phi") and (plain or not samples.shown):
        as_columns = plain and ctx.scope.other_way_round
        ctx.traits.add("outer")
        ctx.assume(f"the {'columns' if as_columns else 'rows'} of {key if plain else samples.name} are the samples")
        rows = transposed(rows) if as_columns else rows
        ctx.used.setdefault(samples.name, name)
        return _at_indices(ctx, rows, name, env)
    if key in ("K", "k") and (key == "K" or not plain):
        ctx.assume(f"{key} holds the samples' inner products")
        ctx.used.setdefault(samples.name, name)
        k = ctx.hidden(rows.dims[1])
        gram = Tensor(rows.dims[:1] * 2, lambda i, j: Total(rows.at(i, k.index) * rows.at(j, k.index), k.index))
        return _at_indices(ctx, gram, name, env)
    if labels and key == labels.name.upper() and plain:
        ctx.assume(f"{key} is the diagonal matrix of the labels")
        return Tensor(rows.dims[:1] * 2, lambda i, j: Delta(i, j) * Entry(labels.name, i))
    if name.letter == samples.name and plain and labels and name.marks in (("plus",), ("minus",)):
        return _support_vector_of_class(ctx, rows, labels, 1 if name.marks == ("plus",) else -1)
    counted = any(names.number(script) is not None for script in name.below + name.above)
    if plain and not counted and name.letter in (samples.name.lower(), *_POINT_LETTERS):
        ctx.traits.add("mapped" if env.mapped else "raw")
        return _new_point(ctx, samples, name)
    return None


def _support_vector_of_class(ctx: Context, rows: Tensor, labels: Quantity, label: int) -> Tensor | None:
    support = ctx.scope.support
    if support is None:
        return None
    slot = ctx.slot("p" if label > 0 else "q", Env())
    ctx.sets.add("S")
    ctx.assume("x₊ and x₋ are support vectors of the two classes")
    ctx.guards.append(lambda: AllOf(support(slot.index, "S"), Compare(Entry(labels.name, slot.index), "=", label)))
    return indexed(rows, [slot])
