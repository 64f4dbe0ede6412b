"""Gives a written name its meaning: a known symbol, its optimum, an entry of one, a size or a definition."""

from dataclasses import replace
from fractions import Fraction
from functools import lru_cache

from sympy import Integer

from derive.algebra.expr import AnyOf, Compare, Delta, Entry, Total, size
from derive.algebra.quantity import Quantity
from derive.discourse.definitions import Definition
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.elaborate.scope import Context, Env, Opened, Scope
from derive.elaborate.tensor import (
    Beyond,
    Dim,
    ShapeError,
    Tensor,
    UnknownSymbol,
    Unlowerable,
    indexed,
    listed,
    mapped,
    scalar,
    transposed,
)
from derive.notation import names
from derive.notation.binding import free_letters
from derive.notation.dots import general_entry
from derive.notation.letters import FEATURE_MAPS, FUNCTION_LETTERS
from derive.read import tree
from derive.read.tree import Name

NEW_POINT = "x_new"
_DEEPEST_DEFINITION = 4
_NEAR = 60  # statements


@lru_cache(maxsize=4096)
def _spellings(name: Name) -> tuple[tuple[str, bool], ...]:
    """The keys under which a name may be known, and whether each is that of an unknown at its optimum."""
    once = list(names.unmarked(name))
    # In w*_α the subscript only says what the optimum depends on.
    once += [replace(n, below=()) for n in once if n.below and all(len(getattr(s, "letter", "")) > 3 for s in n.below)]
    marked = (*once, *(again for n in once for again in names.unmarked(n)))
    own = ((names.key(name), False), (names.whole_key(name), False))
    return (*own, *((key, True) for n in marked for key in (names.key(n), names.whole_key(n))))


def resolve(scope: Scope, name: Name) -> str | None:
    """The scope's own name for what is written, if it has one."""
    for key, is_optimum in _spellings(name):
        key = scope.aliases.get(key, key)
        if key in scope.quantities and not (is_optimum and scope.quantities[key].role in ("data", "function")):
            return key
    return None


def members_of(scope: Scope, name: Name) -> list[Name]:
    """x_1, x_2, ... where only those are known and the name is x, x* or x_i."""
    found: list[Name] = []
    while resolve(scope, member := _member(name, len(found) + 1)):
        found.append(member)
    return found if len(found) > 1 else []


def _member(name: Name, number: int) -> Name:
    kept = tuple(script for script in name.below if not names.index_letter(script))
    return replace(name, below=(*kept, tree.Number(Fraction(number))))


def symbols_behind(scope: Scope, name: Name) -> list[str]:
    """The known symbols that a name speaks of: itself, the array that it is an entry of, or its members."""
    if name not in scope.behind:
        key = resolve(scope, name) or resolve(scope, names.stem(name))
        scope.behind[name] = [key] if key else [str(resolve(scope, member)) for member in members_of(scope, name)]
    return scope.behind[name]


def array(quantity: Quantity) -> Tensor:
    return Tensor(tuple(Dim(axis.name) for axis in quantity.axes), lambda *where: Entry(quantity.name, *where))


def ones(ctx: Context) -> Tensor:
    return Tensor((ctx.dim(),), lambda i: Integer(1))


def inner(ctx: Context, left: Tensor, right: Tensor) -> Tensor:
    left.dims[0].merge(right.dims[0])
    k = ctx.hidden(left.dims[0])
    return Tensor((), lambda: Total(left.at(k.index) * right.at(k.index), k.index))


def symbol(ctx: Context, name: Name, env: Env) -> Tensor:
    for meaning in (_parameter, _index, _chosen, _own, _known, _entry, _family, _defined, _slice, _usual, _opened):
        if found := meaning(ctx, name, env):
            return found
    raise UnknownSymbol(f"nothing introduces {names.spelling(name)}", name)


def at_places(ctx: Context, tensor: Tensor, name: Name, env: Env, places: tuple[str, ...] | None = None) -> Tensor:
    places = names.indices(name) if places is None else places
    if len(places) == 1 and len(places[0]) == 2 and places[0].isdigit() and tensor.rank == 2:
        places = tuple(places[0])  # K_{12}
    try:
        return indexed(tensor, [ctx.slot(place, env) for place in places])
    except ShapeError as error:
        raise ShapeError(str(error), name) from error


def _parameter(ctx: Context, name: Name, env: Env) -> Tensor | None:
    if not env.parameters:
        return None
    samples = ctx.scope.samples
    for own, places in ((name, names.indices(name)), (names.stem(name), names.places(name))):
        key = names.key(own)
        is_sample = bool(names.indices(name)) and samples is not None and samples.name == key  # x_j in Σ K(x_j, x)
        if key in env.parameters and len(places) <= env.parameters[key].rank and not is_sample:
            return at_places(ctx, env.parameters[key], name, env, places)
    return None


def _index(ctx: Context, name: Name, env: Env) -> Tensor | None:
    """An index that is used as a number, as in j ≤ i."""
    letter = names.index_letter(name) or ""
    is_bound = letter in env.slots or (letter in ctx.outer_letters and letter in "ijk")
    if not is_bound or resolve(ctx.scope, name) or letter in ctx.scope.sizes:
        return None
    slot = ctx.slot(letter, env)
    return Tensor((), lambda: slot.index)


def class_of(ctx: Context, label: Name, env: Env) -> Tensor:
    """A label y_i that picks one of several classes, as the vector that is 1 at its class."""
    key = f"{names.key(label)}_class"
    if key in ctx.scope.quantities:
        return at_places(ctx, array(ctx.scope.quantities[key]), label, env)
    if key not in ctx.opened:
        ctx.opened[key] = Opened(label, (ctx.dim(), ctx.dim()), classes_of=names.key(label))
        i, m = (ctx.hidden(dim) for dim in ctx.opened[key].dims)
        ctx.facts.append(lambda: AnyOf(*(Compare(Entry(key, i.index, m.index), "=", k) for k in (0, 1))))
        ctx.facts.append(lambda: Compare(Total(Entry(key, i.index, m.index), m.index), "=", 1))
    return at_places(ctx, Tensor(ctx.opened[key].dims, lambda *where: Entry(key, *where)), label, env)


def _chosen(ctx: Context, name: Name, env: Env) -> Tensor | None:
    """w_{y_i}, and δ_{y_i, m}."""
    label = name.below[0] if name.below else None
    if not isinstance(label, Name) or len(names.indices(label)) != 1 or len(name.below) > 1 + (name.letter == "delta"):
        return None
    chosen = class_of(ctx, label, env)
    if len(name.below) == 2:
        return at_places(ctx, chosen, name, env)
    whole = symbol(ctx, replace(name, below=()), env)
    if not whole.rank:
        raise ShapeError("a number carries an index", name)
    whole.dims[0].merge(chosen.dims[0])
    m = ctx.hidden(chosen.dims[0])
    return Tensor(whole.dims[1:], lambda *rest: Total(chosen.at(m.index) * whole.at(m.index, *rest), m.index))


def _own(ctx: Context, name: Name, env: Env) -> Tensor | None:
    """While a primal is read, its symbols come before any definition."""
    if names.is_computed(name) and names.keys(tree.Group(name.below + name.above)) & {*env.slots, *"ij"}:
        raise Beyond("it holds an index that is computed, such as i + 1", name)
    comes_first = ctx.variables is not None or names.key(name) in ctx.protected
    return _opened(ctx, name, env) if comes_first and not resolve(ctx.scope, name) else None


def _opened(ctx: Context, name: Name, env: Env) -> Tensor | None:
    is_entry = names.key(names.stem(name)) in ctx.families
    key, places = (
        (names.key(names.stem(name)), names.places(name)) if is_entry else (names.key(name), names.indices(name))
    )
    if key not in ctx.ranks:
        return None
    opened = ctx.opened.setdefault(key, Opened(names.stem(name) if is_entry else name, ()))
    opened.dims = opened.dims or tuple(ctx.dim() for _ in range(ctx.ranks[key]))
    if len(names.indices(name)) > len(names.indices(opened.name)):
        opened.name = name
    ctx.traits.add("mapped" if env.mapped else "plain")
    if ctx.variables is None and key not in ctx.protected:
        above = (d for d in ctx.scope.definitions.named(key, ctx.statement)[:1] if d.parameters)
        for definition in (d for d in above if 0 < ctx.statement.number - d.statement.number < 2 * _NEAR):
            ctx.assume(f"{key} is not the function of line {definition.statement.line}", "unread")
    if ctx.variables is None and not places and len(opened.dims) == 2 and key in ctx.families and key[0].islower():
        point = ctx.opened.setdefault(f"{key}_new", Opened(name, opened.dims[1:]))  # x beside the vectors x_i
        return Tensor(point.dims, lambda k: Entry(f"{key}_new", k))
    return at_places(ctx, Tensor(opened.dims, lambda *where: Entry(key, *where)), name, env, places)


def _known(ctx: Context, name: Name, env: Env, places: tuple[str, ...] | None = None) -> Tensor | None:
    quantity = ctx.scope.quantities.get(resolve(ctx.scope, name) or "")
    if quantity is None:
        is_size = not names.indices(name) and names.whole_key(name) in ctx.scope.sizes
        return scalar(size(names.whole_key(name))) if is_size else None
    if quantity.role == "function":
        raise Unlowerable(f"{names.spelling(name)} is a function, and stands without its argument", name)
    if places is None and quantity.name == names.whole_key(name):
        places = ()
    ctx.used.setdefault(quantity.name, name)
    if quantity.name not in (ctx.scope.aliases.get(key, key) for key in (names.key(name), names.whole_key(name))):
        ctx.traits.add("optimum")
    elif quantity.name in ctx.scope.generic:
        quantity = ctx.extra.setdefault(f"{quantity.name}'", replace(quantity, name=f"{quantity.name}'"))
    if quantity is ctx.scope.samples:
        ctx.traits.add("mapped" if env.mapped else "raw")
        if quantity.shown == 1 and not (places or names.indices(name)):
            return new_point(ctx, quantity, name)
    meaning = ctx.scope.meanings.get(quantity.name)
    return at_places(ctx, mapped(meaning, array(quantity)) if meaning else array(quantity), name, env, places)


def _entry(ctx: Context, name: Name, env: Env) -> Tensor | None:
    """α_1, for a known α."""
    quantity = ctx.scope.quantities.get(resolve(ctx.scope, names.stem(name)) or "")
    if quantity is None or not quantity.axes or quantity.role == "function":
        return None
    return _known(ctx, names.stem(name), env, names.places(name))


def new_point(ctx: Context, samples: Quantity, name: Name) -> Tensor:
    spelt = names.spelling(name)
    key = NEW_POINT if ctx.extra.get(NEW_POINT, Quantity("", latex=spelt)).latex == spelt else names.key(name) + "_new"
    return array(ctx.extra.setdefault(key, Quantity(key, samples.axes[1:], latex=spelt)))


def _family(ctx: Context, name: Name, env: Env) -> Tensor | None:
    """x, where the problem has only x_1 and x_2."""
    members = members_of(ctx.scope, name) if symbols_behind(ctx.scope, name) else []
    if not members and ctx.variables:
        while names.key(_member(name, len(members) + 1)) in ctx.variables:
            members.append(_member(name, len(members) + 1))
    values = [symbol(ctx, member, env) for member in members] if len(members) > 1 else []
    if not values or any(value.rank for value in values):
        return None
    return at_places(ctx, listed((ctx.dim(str(len(values))),), lambda k: values[k].at()), name, env)


def slice_side(notes: Notes, key: str, at: Statement) -> str:
    """Whether a sentence nearby calls the symbol a "row" or a "column" of something."""
    said = [other.features for other in notes.mentions(key, at, _NEAR)]
    return next((side for features in said for side in ("column", "row") if side in features), "")


def _slice(ctx: Context, name: Name, env: Env) -> Tensor | None:
    """a_i, which the prose calls a row or a column of A, and a_ij."""
    places, whole = names.places(name), Name(name.letter.upper())
    if not places or not name.letter.islower() or not (resolve(ctx.scope, whole) or whole.letter in ctx.ranks):
        return None
    side = slice_side(ctx.scope.notes, names.key(name), ctx.statement)
    if not side and len(places) != 2:
        return None
    matrix = symbol(ctx, whole, env)
    if matrix.rank != 2:
        return None
    return at_places(ctx, transposed(matrix) if side == "column" and len(places) == 1 else matrix, name, env, places)


def _defined(ctx: Context, name: Name, env: Env) -> Tensor | None:
    for own, places in dict.fromkeys(((name, names.indices(name)), (names.stem(name), names.places(name)))):
        candidates = ctx.scope.definitions.named(names.key(own), ctx.statement)[: 2 if env.expanding else 4]
        for remoteness, definition in enumerate(candidates):
            is_near = definition.statement.section == ctx.statement.section or bool(definition.parameters)
            if definition.parameters and (places or not (name.letter[0].isupper() or name.letter in FUNCTION_LETTERS)):
                continue
            if found := expansion(ctx, definition, name, None, env, places):
                if remoteness or not (is_near or abs(definition.statement.number - ctx.statement.number) < _NEAR):
                    ctx.assume(f"{names.key(own)} is as on line {definition.statement.line}", "remote")
                return found
    return None


def _usual(ctx: Context, name: Name, env: Env) -> Tensor | None:
    key, count = names.key(name), len(names.indices(name))
    if key == "e" and not count:
        return ones(ctx)
    if (
        ((name.letter == "I" and count < 2) or (key == "delta" and count == 2))
        and not name.marks
        and name.font != "cal"
    ):
        dim = ctx.dim()
        if count == 1 and name.letter == "I" and (stated := names.whole_key(name)[2:]) in ctx.scope.sizes:
            dim.merge(Dim(stated))
        identity = Tensor((dim, dim), Delta)
        return at_places(ctx, identity, name, env) if count == 2 else identity
    return ctx.scope.supply(ctx, name, env) if ctx.scope.supply else None


def expansion(
    ctx: Context,
    definition: Definition,
    name: Name,
    arguments: list[Tensor] | None,
    env: Env,
    places: tuple[str, ...] | None = None,
) -> Tensor | None:
    """A defined name's value, or None where the definition does not fit. With no arguments, parameters stay."""
    if definition.statement.number == ctx.statement.number and not (definition.parameters or definition.assumed):
        return None
    if definition in env.expanding or len(env.expanding) >= _DEEPEST_DEFINITION:
        return None
    unread = f"the definition of {names.key(name)} on line {definition.statement.line} was not read"
    if definition in ctx.scope.unreadable:
        ctx.assume(unread, "unread")
        return None
    places = names.indices(name) if places is None else places
    letters, body = names.indices(definition.name), definition.body
    matrix = as_matrix(body)
    if matrix and not letters and (general := general_entry(matrix)) and free_letters(general[1]):
        letters, body = general
    written = tuple(set(free_letters(body)))
    is_sample = isinstance(body, tree.Product) and getattr(body.factors[0], "letter", "") in FEATURE_MAPS
    if is_sample and not letters and len(written) == 1:
        letters = written  # z = φ(x_i), used as z_j
    if letters and not set(letters) & set(written):
        if places != letters:
            return None  # x_p is one point, and says nothing of x_i
        letters = places = ()
    if len(set(letters)) < len(letters):
        return None  # D_ii says nothing of the other entries
    slots = {letter: ctx.hidden() for letter in letters}
    parameters = dict(zip(map(names.key, definition.parameters or ()), arguments or (), strict=False))
    if arguments and any(map(names.indices, definition.parameters or ())):
        return None
    saved = dict(ctx.free), dict(ctx.used), dict(ctx.extra), len(ctx.slips), len(ctx.limits), dict(ctx.opened)
    try:
        value = ctx.value(body, Env(slots, parameters, (*env.expanding, definition), env.mapped))
        fits = ctx.free.keys() <= {*saved[0], *ctx.outer_letters} and not (
            arguments and ctx.extra.keys() != saved[2].keys()
        )
    except Unlowerable as error:
        # The shape of a symbol that is still open may be at fault, and not the definition.
        if isinstance(error, ShapeError) and ctx.variables is None and ctx.opened:
            raise ShapeError(str(error)) from error
        if type(error) in (Unlowerable, Beyond) and not env.expanding and not arguments:
            ctx.scope.unreadable.add(definition)
        fits = False
    telling = [
        slip for slip in ctx.slips[saved[3] :] if slip.kind == "spread" or not arguments or ctx.variables is None
    ]
    ctx.slips[saved[3] :] = telling if fits else []
    if not fits:
        ctx.free, ctx.used, ctx.extra = saved[:3]
        ctx.opened = saved[5] if ctx.variables is None else ctx.opened
        del ctx.limits[saved[4] :]
        ctx.assume(unread, "unread")
        return None
    ctx.definitions.append(definition)
    own = list(slots.values())

    def at(*where: object) -> object:
        moved = dict(zip((slot.index for slot in own), where, strict=False))
        return value.at(*where[len(own) :]).xreplace(moved)

    whole = Tensor((*(slot.dim for slot in own), *value.dims), at, value.row and not own)
    labels = [q.name for q in ctx.scope.quantities.values() if q.signs and len(q.axes) == 1]
    if (
        labels
        and len(own) == 2
        and not value.rank
        and own[0].dim.name == own[1].dim.name == ctx.scope.quantities[labels[0]].axes[0].name
    ):
        inside = Env(expanding=(definition,))  # a matrix of pairs of samples often lacks their labels
        whole = ctx.knob(whole, inside, lambda i, j: at(i, j) * Entry(labels[0], i) * Entry(labels[0], j))
    side_by_side = matrix is not None and len(matrix.rows) == 1 and value.rank == 1 and len(own) == 1
    if side_by_side and not places and not isinstance(definition.body, tree.Transpose):
        whole = transposed(whole)  # [x_1, ..., x_n] has the vectors as its columns
    return at_places(ctx, whole, name, env, places)


def as_matrix(node: tree.Node) -> tree.Matrix | None:
    node = node.base if isinstance(node, tree.Transpose) else node
    if isinstance(node, tree.Group) and len(node.items) > 1 and node.brackets != "{}":
        return tree.Matrix((node.items,))
    node = names.bare(node)
    return node if isinstance(node, tree.Matrix) else None
