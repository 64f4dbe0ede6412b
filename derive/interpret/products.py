"""Products of numbers, vectors and matrices, and the calls that are written like products."""

from dataclasses import replace
from operator import mul

from sympy import Mul, Tuple
from sympy.core.symbol import Str

from derive.algebra.expr import Entry, Opaque, Total
from derive.interpret import names
from derive.interpret.definitions import Definition
from derive.interpret.powers import raised, turned
from derive.interpret.scope import Context, Env, Opened
from derive.interpret.symbols import FEATURE_MAPS, expansion, inner, ones, resolve
from derive.interpret.tensor import Dim, ShapeError, Tensor, UnknownSymbol, Unlowerable, indexed, mapped
from derive.read import tree
from derive.read.tree import Name, Node

KERNELS = ("K", "k", "kappa")
_NEARBY = 16  # statements; further off, a definition of f(x) is not about the f(x) being minimised
_GENERIC = ("f", "g", "h", "c", "F", "G")
_DOTS = ("dot", "bullet")


def multiply(ctx: Context, left: Tensor, right: Tensor, joint: str, node: Node) -> Tensor:
    if not left.rank or not right.rank or joint == "elementwise":
        return mapped(mul, left, right)
    if left.rank > 2 or right.rank > 2:
        raise Unlowerable("it multiplies an array of three axes", node)
    if left.rank == right.rank == 1:
        if not left.row and right.row and joint not in _DOTS and not ctx.scope.other_way_round:
            ctx.traits.add("outer")
            return Tensor(left.dims + right.dims, lambda i, j: left.at(i) * right.at(j))
        if left.row == right.row and joint not in (*_DOTS, "star"):
            ctx.slip("transpose", node, 0.7)
        return inner(ctx, left, right)
    if (left.rank == 1 and not left.row and joint not in _DOTS) or (right.rank == 1 and right.row):
        ctx.slip("transpose", node, 2)
    left.dims[-1].merge(right.dims[0])
    k, split = ctx.hidden(right.dims[0]), left.rank - 1
    return Tensor(
        left.dims[:-1] + right.dims[1:],
        lambda *at: Total(left.at(*at[:split], k.index) * right.at(k.index, *at[split:]), k.index),
        row=left.rank == 1,
    )


def product(ctx: Context, node: tree.Product, env: Env) -> Tensor:
    pending = list(zip(("", *node.joints), node.factors, strict=True))
    numbers: list[Tensor] = []  # kept apart, so that they end up in front of the sums
    result: Tensor | None = None
    carried = ""  # a dot applies to the next vector, past any numbers
    while pending:
        joint, factor = pending.pop(0)
        value = None
        if isinstance(factor, Name) and pending and not pending[0][0]:
            value = _call(ctx, factor, pending[0][1], env)
            if value:
                pending.pop(0)
        if value is None:
            after_matrix = result is not None and (result.rank == 2 or result.row)
            value = ones() if names.number(factor) == 1 and after_matrix else ctx.value(factor, env)
        carried = joint or carried
        if joint in _DOTS and not (result and value.rank):
            ctx.slip("scalar", node, 0.6)
        if value.rank:
            try:
                value = multiply(ctx, result, value, carried, node) if result else value
            except ShapeError as error:
                raise ShapeError(str(error), error.node or node) from error
            result, carried = value if value.rank else None, ""
        if not value.rank:
            numbers.append(value)
    return mapped(Mul, *numbers, *([result] if result else []))


def _call(ctx: Context, name: Name, following: Node, env: Env) -> Tensor | None:
    """The value of `name following` where that is a call, such as φ(x)^T; None where it is a product."""
    if isinstance(following, tree.Transpose | tree.Power):
        value = _call(ctx, name, following.base, env)
        if value is None:
            return None
        if isinstance(following, tree.Transpose):
            return turned(ctx, value, following)
        return raised(ctx, value, following, env)
    key = names.key(name)
    if name.letter in FEATURE_MAPS and isinstance(following, Name) and not _is_symbol(ctx, name):
        samples = ctx.scope.samples
        if samples and following.letter == samples.name and names.indices(following):
            following = tree.Group((following,))
    if not isinstance(following, tree.Group) or following.brackets not in ("()", "[]") or key in env.parameters:
        return None
    arguments = following.items
    if key in ctx.scope.heads and names.head(tree.Product((name, following), ("",))):
        return Tensor((), lambda: ctx.scope.heads[key])
    if _is_minimiser(ctx, name, arguments):
        return ctx.value(name, env)
    if value := _opaque(ctx, name, arguments, env):
        return value
    if not _is_symbol(ctx, name) and (value := _in_feature_space(ctx, name, arguments, env)):
        return value
    if value := _defined(ctx, name, arguments, env):
        return value
    if len(arguments) > 1:
        raise UnknownSymbol(f"nothing defines the function {names.spelling(name)}", name)
    return None


def _is_minimiser(ctx: Context, name: Name, arguments: tuple[Node, ...]) -> bool:
    """w(α) is the variable w, and no function that its own formula defines."""
    known = ctx.scope.quantities

    def role(node: Node) -> str:
        key = resolve(ctx.scope, node) if isinstance(node, Name) else None
        return known[key].role if key else "" if isinstance(node, Name) else "formula"

    roles = set(map(role, arguments))
    return (
        role(name) == "variable"
        and roles <= {"multiplier", ""}
        and not any(map(names.indices, names.symbols(tree.Group(arguments))))
    )


def _is_symbol(ctx: Context, name: Name) -> bool:
    return resolve(ctx.scope, name) is not None or names.key(name) in (ctx.variables or ())


def _as_sample(ctx: Context, point: Node) -> Node:
    """The x_n in K(x_n, x), where the problem has only its image z_n."""
    samples = ctx.scope.samples
    if samples and samples.name == "z" and isinstance(point, Name) and point.letter == "x" and names.indices(point):
        return point if resolve(ctx.scope, point) else replace(point, letter="z")
    return point


def _in_feature_space(ctx: Context, name: Name, arguments: tuple[Node, ...], env: Env) -> Tensor | None:
    """A feature map is read as its argument and a kernel as an inner product: the algebra is the same."""
    is_map = name.letter in FEATURE_MAPS and len(arguments) == 1 and not names.indices(name)
    if not is_map and not (name.letter in KERNELS and len(arguments) == 2):
        return None
    if not all(isinstance(argument, Name) for argument in arguments):
        return None
    points = [ctx.value(_as_sample(ctx, argument), replace(env, mapped=True)) for argument in arguments]
    if any(point.rank != 1 for point in points):
        raise (ShapeError if ctx.variables is not None else Unlowerable)("its argument is no vector", name)
    if is_map:
        return points[0]
    ctx.assume(f"{names.spelling(name)} is an inner product in feature space".replace("\\", ""))
    return inner(ctx, *points)


def _defined(ctx: Context, name: Name, arguments: tuple[Node, ...], env: Env) -> Tensor | None:
    for spelt, own in ((names.key(name), name), (names.whole_key(name), replace(name, below=(), above=()))):
        find = ctx.scope.definitions.of if ctx.variables is None else ctx.scope.definitions.in_primal
        # f(x) in terms of w is exact everywhere; its expansion in the multipliers only where L is stationary.
        for definition in sorted(find(spelt, len(arguments), ctx.statement), key=lambda d: not _has_weights(ctx, d)):
            if len(names.indices(definition.name)) != len(names.indices(own)):
                continue
            if by_sample := _by_sample(definition, arguments):
                found = expansion(ctx, *by_sample, [], env)
            else:
                inside = replace(env, mapped=env.mapped or _maps(definition))
                found = expansion(ctx, definition, own, [ctx.value(argument, inside) for argument in arguments], env)
            if found:
                return found
    return None


def _has_weights(ctx: Context, definition: Definition) -> bool:
    known = (ctx.scope.quantities.get(names.key(name)) for name in names.symbols(definition.body))
    is_above = definition.statement.number <= ctx.statement.number
    return is_above and ctx.scope.samples is not None and any(q and q.role == "variable" and q.axes for q in known)


def _maps(definition: Definition) -> bool:
    return any(name.letter in (*KERNELS, *FEATURE_MAPS) for name, _ in names.calls(definition.body))


def _by_sample(definition: Definition, arguments: tuple[Node, ...]) -> tuple[Definition, Name] | None:
    """g(x_i) = ..., used as g(x_k), is the family g_i used as g_k."""
    match definition.parameters, arguments:
        case (Name() as mine,), (Name() as theirs,) if names.key(mine) == names.key(theirs):
            if len(names.indices(mine)) == len(names.indices(theirs)) == 1 and not names.indices(definition.name):
                defined, used = (replace(definition.name, below=n.below, above=n.above) for n in (mine, theirs))
                return replace(definition, name=defined, parameters=None), used
    return None


def _opaque(ctx: Context, name: Name, arguments: tuple[Node, ...], env: Env) -> Tensor | None:
    """f_i(x), where nothing says what f is."""
    key, slots = names.key(name), names.indices(name)
    if not all(isinstance(argument, Name) and not names.indices(argument) for argument in arguments):
        return None
    written = [argument for argument in arguments if isinstance(argument, Name)]
    if ctx.variables is None:
        quantity = ctx.scope.quantities.get(ctx.scope.aliases.get(key, key))
        if quantity is None or quantity.role != "function":
            return None
        key, dims = quantity.name, tuple(Dim(axis.name) for axis in quantity.axes)
        of = [resolve(ctx.scope, argument) or "" for argument in written]
        if not all(of):
            raise Unlowerable(f"{names.spelling(name)} is taken at a point that is not the variable", name)
        if len(slots) < quantity.shown:
            raise UnknownSymbol(f"{names.spelling(name)} has an index in the problem, and none here", name)
        ctx.used.setdefault(key, name)
    else:
        of = list(map(names.key, written))
        gaps = [
            d.statement.number - ctx.statement.number for d in ctx.scope.definitions.of(key, len(of), ctx.statement)
        ]
        reach = _NEARBY if name.letter in _GENERIC else ctx.statement.number
        if key in ctx.variables or not set(of) <= ctx.variables or any(-reach <= gap <= 6 for gap in gaps):
            return None
        dims = ctx.opened.setdefault(key, Opened(name, tuple(Dim() for _ in slots), function=True)).dims
    for argument in written:
        ctx.value(argument, env)
    function = Tensor(dims, lambda *where: Opaque(Entry(key, *where), Tuple(*map(Str, of))))
    return indexed(function, [ctx.slot(letter, env) for letter in slots])
