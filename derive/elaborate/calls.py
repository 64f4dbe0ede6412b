"""Calls, which are written like products: of a known function, a defined one, a kernel, or one left unspecified."""

from dataclasses import replace

from sympy import Expr
from sympy.core.symbol import Str

from derive.algebra import build
from derive.algebra.derivative import depends_on
from derive.algebra.expr import Entry, Opaque
from derive.algebra.substitute import substitute
from derive.discourse.definitions import Definition
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.elaborate.arrays import whole
from derive.elaborate.derivatives import by_prime
from derive.elaborate.extrema import conjugate, indicator
from derive.elaborate.powers import raised, turned
from derive.elaborate.ranks import hints
from derive.elaborate.scope import Context, Env, Head, Opened
from derive.elaborate.symbols import array, at_places, expansion, inner, resolve, symbols_behind
from derive.elaborate.tensor import Beyond, Dim, ShapeError, Tensor, Unlowerable, indexed
from derive.notation import names
from derive.notation.binding import free_letters, unwrapped
from derive.notation.letters import FEATURE_MAPS, FUNCTION_LETTERS, KERNELS
from derive.read import tree
from derive.read.grammar import unparse
from derive.read.tree import Name, Node

_NEARBY = 16  # statements; further off, a definition of f(x) is not about the f(x) being minimised
_GENERIC = ("f", "g", "h", "c", "F", "G")
Arguments = tuple[Node, ...]


def call(ctx: Context, name: Name, following: Node, env: Env) -> Tensor | None:
    """The value of `name following` where that is a call, such as φ(x)^T; None where it is a product."""
    if isinstance(following, tree.Transpose | tree.Power):
        value = call(ctx, name, following.base, env)
        if value is None:
            return None
        if isinstance(following, tree.Transpose):
            return turned(ctx, value, following)
        return raised(ctx, value, following, env)
    if name.letter in FEATURE_MAPS and isinstance(following, Name) and not _is_symbol(ctx, name):
        samples = ctx.scope.samples
        if samples and following.letter == samples.name and names.indices(following):
            ctx.slip("argument", following, 0)
            following = tree.Group((following,))
    if not isinstance(following, tree.Group) or following.brackets not in ("()", "[]"):
        return None
    if names.key(name) in env.parameters:
        return None
    for meaning in (
        _head,
        _minimiser,
        indicator,
        _unspecified,
        _in_feature_space,
        _primed,
        _conjugate,
        _defined,
        _unknown,
    ):
        if value := meaning(ctx, name, following.items, env):
            return value
    return None


def head_of(ctx: Context, name: Name) -> Head | None:
    heads = ctx.scope.heads
    return None if resolve(ctx.scope, name) else heads.get(names.whole_key(name)) or heads.get(names.key(name))


def _replaced(ctx: Context, value: Expr, key: str, argument: Tensor) -> Tensor:
    """The value with another array in the place of one symbol."""
    old = array(ctx.scope.quantities[key])
    if old.rank != argument.rank:
        raise ShapeError(f"{argument.kind} stands for {key}")
    slots = [ctx.hidden(dim) for dim in old.dims]
    for slot, dim in zip(slots, argument.dims, strict=True):
        slot.dim.merge(dim)

    def at() -> Expr:
        where = [slot.index for slot in slots]
        new, moved = argument.at(*where), value
        if new == Entry(key, *where):
            return value
        if isinstance(new, Entry) and list(new.indices) == where:
            moved = moved.replace(Opaque, lambda head, of, by: Opaque(head, of.xreplace({Str(key): Str(new.name)}), by))
        if any(depends_on(part, key) for part in moved.atoms(Opaque)):
            raise Unlowerable("an unspecified function is taken at a point that is not the variable")
        return substitute(moved, Entry(key, *where), new)

    return Tensor((), at)


def _head(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    """L(x*, λ), or g(2)."""
    head = head_of(ctx, name)
    if head is None:
        return None
    steps = []
    for k, argument in enumerate(arguments):
        named = (names.head(tree.Product((name, tree.Group((argument,))), ("",))) or (name, None))[1]
        key = resolve(ctx.scope, named[0]) if named else None
        if key and key in ctx.scope.generic:
            steps.append((key, ctx.value(replace((named or ())[0], below=()), env)))
        elif named is None and len(arguments) == len(head.parameters):
            steps.append((head.parameters[k], ctx.value(argument, env)))
        elif named is None:
            raise Unlowerable(f"the arguments of {names.spelling(name)} were not matched to its own", name)
        elif named and names.is_marked(named[0]):
            ctx.traits.add("optimum")

    def at() -> Expr:
        value = head.value
        for key, argument in steps:
            value = _replaced(ctx, value, key, argument).at()
        return value

    return Tensor((), at)


def _minimiser(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    """w(α) is the variable w, and no function that its own formula defines."""
    known = ctx.scope.quantities

    def role(node: Node) -> str:
        key = resolve(ctx.scope, node) if isinstance(node, Name) else None
        return known[key].role if key else "" if isinstance(node, Name) else "formula"

    indexed_somewhere = any(map(names.indices, names.symbols(tree.Group(arguments))))
    is_minimiser = role(name) == "variable" and set(map(role, arguments)) <= {"multiplier", ""}
    return ctx.value(name, env) if is_minimiser and not indexed_somewhere else None


def _is_symbol(ctx: Context, name: Name) -> bool:
    return resolve(ctx.scope, name) is not None or names.key(name) in (ctx.variables or ())


def _is_new_function(ctx: Context, name: Name, arguments: Arguments) -> bool:
    """In a primal: f_i(x) or g(Ax), where nothing says what the letter is."""
    key, variables = names.key(name), ctx.variables or frozenset()
    are_variables = all(isinstance(a, Name) and not names.indices(a) and names.key(a) in variables for a in arguments)
    is_lettered = name.letter in FUNCTION_LETTERS and name.letter not in FEATURE_MAPS
    if key in variables or not (are_variables or (is_lettered and names.keys(tree.Group(arguments)) & variables)):
        return False
    found = ctx.scope.definitions.of(key, len(arguments), ctx.statement)
    reach = _NEARBY if name.letter in _GENERIC else ctx.statement.number
    found = [d for d in found if name.letter not in _GENERIC or d.statement.section == ctx.statement.section]
    formulas = (definition for definition in found if not unwrapped(definition.body)[0])
    return not any(-reach <= definition.statement.number - ctx.statement.number <= 6 for definition in formulas)


def _unspecified(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    """A function of the problem, or its conjugate."""
    places = names.indices(name)
    if ctx.variables is not None:
        if not _is_new_function(ctx, name, arguments):
            return None
        key, is_conjugate = names.key(name), False
        dims = ctx.opened.setdefault(key, Opened(name, tuple(Dim() for _ in places), function=True)).dims
    else:
        plain = replace(name, marks=tuple(mark for mark in name.marks if mark != "star"))
        quantity = ctx.scope.quantities.get(resolve(ctx.scope, name) or resolve(ctx.scope, plain) or "")
        if quantity is None or quantity.role != "function":
            return None
        if len(places) != quantity.shown:
            raise Unlowerable(f"{names.spelling(name)} has other indices in the problem than here", name)
        key, is_conjugate = quantity.name, not resolve(ctx.scope, name)
        dims = tuple(Dim(axis.name) for axis in quantity.axes)
        ctx.used.setdefault(key, name)
    values = [whole(ctx, ctx.value(argument, env)) for argument in arguments]
    make = build.conjugate if is_conjugate and len(values) == 1 else build.applied
    function = Tensor(dims, lambda *where: make(Entry(key, *where), *(value() for value in values)))
    return at_places(ctx, function, name, env)


def _as_sample(ctx: Context, point: Name) -> Name:
    """The x_n in K(x_n, x), where the problem has only its image z_n."""
    samples = ctx.scope.samples
    if samples and samples.name == "z" and point.letter == "x" and names.indices(point):
        return point if resolve(ctx.scope, point) else replace(point, letter="z")
    return point


def _image(ctx: Context, point: Name, env: Env) -> Tensor:
    """φ(x) for an unspecified φ: a vector that has nothing to do with x."""
    if names.key(point) in env.parameters:
        raise Unlowerable("it holds a feature map that is not known", point)
    key = f"phi({names.key(point)}{'_' * len(names.indices(point))})"
    space = ctx.opened.setdefault("phi()", Opened(Name("phi"), (ctx.dim(),))).dims
    spelt = Name(rf"phi({names.spelling(point)})", below=tuple(map(Name, names.indices(point))))
    opened = ctx.opened.setdefault(key, Opened(spelt, (*(ctx.dim() for _ in names.indices(point)), *space)))
    return at_places(ctx, Tensor(opened.dims, lambda *where: Entry(key, *where)), point, env)


def _in_feature_space(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    """Over a problem's samples, a feature map is read as its argument and a kernel as an inner product."""
    is_map = name.letter in FEATURE_MAPS and len(arguments) == 1 and not names.indices(name)
    if _is_symbol(ctx, name) or not (is_map or (name.letter in KERNELS and len(arguments) == 2)):
        return None
    points = [_as_sample(ctx, argument) for argument in arguments if isinstance(argument, Name)]
    if len(points) < len(arguments):
        return None
    samples = ctx.scope.samples
    of_problem = samples is not None and (
        any(ctx.scope.quantities[key].role != "data" for key in _mentioned(ctx))
        or any(names.places(point) and samples.name in symbols_behind(ctx.scope, point) for point in points)
    )
    if ctx.variables is None and not of_problem:
        defined = ctx.scope.definitions.of(names.key(name), len(arguments), ctx.statement)[:1]
        maps = [n for d in defined if not is_map for n, _ in names.calls(d.body) if n.letter in FEATURE_MAPS]
        if not maps and (found := _defined(ctx, name, arguments, env)):
            return found
        values = [(maps and _defined(ctx, maps[0], (point,), env)) or _image(ctx, point, env) for point in points]
    else:
        values = [ctx.value(point, replace(env, mapped=True)) for point in points]
    if any(value.rank != 1 for value in values):
        raise (ShapeError if ctx.variables is not None else Unlowerable)("its argument is no vector", name)
    if is_map:
        return values[0]
    ctx.assume(f"{names.spelling(name)} is an inner product in feature space".replace("\\", ""), "usual")
    return inner(ctx, *values)


def _mentioned(ctx: Context) -> list[str]:
    return [key for name in names.symbols(ctx.statement.node) for key in symbols_behind(ctx.scope, name)]


def _defined(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    if _is_symbol(ctx, name) and (len(arguments) > 1 or isinstance(arguments[0], tree.Terms)):
        return None
    if names.key(name) in ctx.protected:
        return None
    definitions, at = ctx.scope.definitions, ctx.statement
    find = definitions.of if ctx.variables is None else definitions.in_primal
    for spelt, own in dict.fromkeys(
        ((names.key(name), name), (names.whole_key(name), replace(name, below=(), above=())))
    ):
        # f(x) in terms of w is exact everywhere; its expansion in the multipliers only where L is stationary.
        found = sorted(find(spelt, len(arguments), at), key=lambda d: not _has_weights(ctx, d))
        for remoteness, definition in enumerate(found):
            is_circular = definition.statement.number == at.number and arguments == definition.parameters
            if is_circular or len(names.indices(definition.name)) != len(names.indices(own)):
                continue
            if by_sample := _by_sample(definition, arguments):
                value = expansion(ctx, *by_sample, None, env)
            else:
                inside = replace(env, mapped=env.mapped or _maps(definition))
                are_own = arguments == definition.parameters and not env.parameters and not _maps(definition)
                values = None if are_own else [ctx.value(argument, inside) for argument in arguments]
                value = expansion(ctx, definition, own, values, env)
            is_far = definition.statement.section != at.section or definition.statement.sentence > at.sentence + 2
            if value and (remoteness or is_far) and not definition.assumed and not _has_weights(ctx, definition):
                ctx.assume(f"{spelt} is as on line {definition.statement.line}", "remote")
            if value:
                return value
    if all(isinstance(argument, Name) for argument in arguments) and ctx.variables is None:
        for definition in definitions.of(names.key(name), None, at)[:1]:  # L = ..., used as L(x, λ)
            if names.keys(tree.Group(arguments)) <= names.keys(definition.body):
                return expansion(ctx, definition, name, None, env)
    return None


def _has_weights(ctx: Context, definition: Definition) -> bool:
    known = (ctx.scope.quantities.get(names.key(name)) for name in names.symbols(definition.body))
    is_above = definition.statement.number <= ctx.statement.number
    return is_above and ctx.scope.samples is not None and any(q and q.role == "variable" and q.axes for q in known)


def _maps(definition: Definition) -> bool:
    return any(name.letter in (*KERNELS, *FEATURE_MAPS) for name, _ in names.calls(definition.body))


def _by_sample(definition: Definition, arguments: Arguments) -> tuple[Definition, Name] | None:
    """g(x_i) = ..., used as g(x_k), is the family g_i used as g_k."""
    match definition.parameters, arguments:
        case (Name() as mine,), (Name() as theirs,) if names.key(mine) == names.key(theirs):
            if len(names.indices(mine)) == len(names.indices(theirs)) == 1 and not names.indices(definition.name):
                defined, used = (replace(definition.name, below=n.below, above=n.above) for n in (mine, theirs))
                return replace(definition, name=defined, parameters=None), used
    return None


def _primed(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    order = name.marks.count("prime")
    if not order or len(arguments) != 1 or _is_symbol(ctx, name) or ctx.variables is not None:
        return None
    plain = replace(name, marks=tuple(mark for mark in name.marks if mark != "prime"))
    if head_of(ctx, plain) and isinstance(arguments[0], Name):
        return by_prime(ctx, plain, arguments[0], None, order, env)
    defined = ctx.scope.definitions.of(names.key(plain), 1, ctx.statement)
    return by_prime(ctx, plain, (defined[0].parameters or ())[0], arguments[0], order, env) if defined else None


def _conjugate(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    if not is_conjugate(ctx.scope.notes, ctx.statement, name) or len(arguments) != 1 or ctx.variables is not None:
        return None
    plain = replace(name, marks=())
    parameter = (ctx.scope.definitions.of(names.key(plain), 1, ctx.statement)[0].parameters or ())[0]
    return conjugate(ctx, plain, parameter, arguments[0], env)


def is_conjugate(notes: Notes, statement: Statement, name: Name) -> bool:
    """f*, for an f that is defined nearby, in a passage on conjugates."""
    defined = (
        notes.definitions.of(names.key(replace(name, marks=())), 1, statement)[:1] if name.marks == ("star",) else []
    )
    is_near = any(abs(definition.statement.number - statement.number) < _NEARBY for definition in defined)
    return is_near and any("conjugate" in other.features for other in notes.flow.around(statement, _NEARBY, 1))


def _unknown(ctx: Context, name: Name, arguments: Arguments, env: Env) -> Tensor | None:
    """A function that nothing defines."""
    is_listed = len(arguments) > 1 or isinstance(arguments[0], tree.Relation)
    if is_listed and not any(map(names.symbols, arguments)) and len(arguments) > 1 and _is_symbol(ctx, name):
        return None  # a number times a vector
    is_lettered = name.letter in FUNCTION_LETTERS or name.font in ("text", "bb", "cal") or name.letter[0].isupper()
    # Nobody puts brackets round one letter to multiply by it.
    is_single = isinstance(arguments[0], Name) or (not names.symbols(arguments[0]) and ctx.variables is None)
    if not (is_listed or (not _is_symbol(ctx, name) and (is_single or (is_lettered and name.letter not in "AC")))):
        return None
    is_factor = _is_array(ctx, name) if is_single else ctx.variables is not None or _is_factor(ctx, name)
    if not is_listed and name.font != "text" and is_factor:
        return None
    plain = replace(name, marks=tuple(mark for mark in name.marks if mark != "star"))
    is_undefined = not ctx.scope.definitions.named(names.key(plain), ctx.statement) and not _is_symbol(ctx, plain)
    is_plain = not any(
        isinstance(part, tree.Relation | tree.Listing) or names.is_dots(part)
        for part in tree.walk(tree.Group(arguments))
    )
    if ctx.variables is None and name.letter in _GENERIC[:3] and not plain.marks and is_undefined and is_plain:
        return _any_function(ctx, name, plain, arguments, env)
    return opaque(ctx, tree.Product((name, tree.Group(arguments)), ("",)), env)


def _any_function(ctx: Context, name: Name, plain: Name, arguments: Arguments, env: Env) -> Tensor:
    key = f"{names.key(plain)}({len(arguments)})"
    ctx.assume(f"{names.key(plain)} is any function", "remote")
    opened = ctx.opened.setdefault(key, Opened(plain, tuple(ctx.dim() for _ in names.indices(name)), function=True))
    values = [whole(ctx, ctx.value(argument, env)) for argument in arguments]
    make = build.conjugate if name.marks and len(values) == 1 else build.applied
    return at_places(
        ctx, Tensor(opened.dims, lambda *where: make(Entry(key, *where), *(value() for value in values))), name, env
    )


def _is_array(ctx: Context, name: Name) -> bool:
    return any(
        declared.dimensions for declared in ctx.scope.notes.declarations(names.key(name), ctx.statement, _NEARBY)
    )


def _is_factor(ctx: Context, name: Name) -> bool:
    """Whether the letter stands without an argument in the formulas nearby."""
    near = (other.node for other in ctx.scope.notes.flow.around(ctx.statement, 4, 2))
    key = names.key(name)
    defined = ctx.scope.definitions.named(names.key(names.stem(name)), ctx.statement)[:1]
    return (
        _is_array(ctx, name)
        or (name, 2) in hints(ctx.statement.node)
        or any(d.parameters is None for d in defined)
        or any(
            sum(names.key(n) == key for n in names.symbols(node))
            > sum(names.key(n) == key for n, _ in names.calls(node))
            for node in near
        )
    )


def opaque(ctx: Context, node: Node, env: Env) -> Tensor:
    """A term that has no rule, as an unknown number that depends on the indices in it."""
    inside = names.keys(node)
    if inside & env.parameters.keys():
        raise Beyond("it holds a function that has no rule", node)
    if inside & (ctx.variables or frozenset()):
        raise Beyond("it holds a function of its variables that has no rule", node)
    running = ctx.scope.notes.flow.usage[ctx.statement.section].running
    plain = [letter for name in names.symbols(node) if (letter := names.index_letter(name)) and letter in running]
    plain = [letter for letter in plain if letter in env.slots or letter not in "klmn"]
    letters = list(dict.fromkeys([*free_letters(node), *plain]))
    blanks = {letter: Name(f"#{k}") for k, letter in enumerate(letters)}
    key = "".join(unparse(names.rebuilt(node, lambda part: blanks.get(names.index_letter(part) or "", part))).split())
    ctx.opaque[key] = inside - {names.key(name) for name, _ in names.calls(node)}
    first = node.factors[0] if isinstance(node, tree.Product) else Name(getattr(node, "function", "prod"), "text")
    label = replace(first, below=tuple(map(Name, letters)), above=()) if isinstance(first, Name) else Name("f")
    dims = ctx.opened.setdefault(key, Opened(label, tuple(ctx.dim() for _ in letters))).dims
    return indexed(Tensor(dims, lambda *where: Entry(key, *where)), [ctx.slot(letter, env) for letter in letters])
