"""Our nodes as stock SymPy: Symbol, Indexed, Sum and relations, with indices that run from 1."""

from itertools import chain, count

import sympy
from sympy import Basic, Function, FunctionMatrix, Idx, IndexedBase, Lambda, Piecewise, Sum, Symbol
from sympy.core.symbol import Str
from sympy.matrices.expressions.matexpr import MatrixElement

from derive.algebra import expr as nodes
from derive.algebra.expr import Index, bound_by, free_indices

_RELATIONS = {"=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge}
_COUNTERPARTS = {
    nodes.Absolute: sympy.Abs,
    nodes.Maximum: sympy.Max,
    nodes.Determinant: sympy.Determinant,
    nodes.Delta: sympy.KroneckerDelta,
    nodes.AllOf: sympy.And,
    nodes.AnyOf: sympy.Or,
    nodes.Implies: sympy.Implies,
}
_CALLS = {nodes.Apply: "{}", nodes.Conjugate: "{}_conjugate", nodes.Norm: "norm", nodes.DualNorm: "dual_norm"}
_CONES = {nodes.SEMIDEFINITE: "semidefinite_cone", nodes.DEFINITE: "definite_cone"}


def to_sympy(node: Basic) -> Basic:
    """The same formula for SymPy's own tools. The inverse of P is the array P_inverse.

    No index is bound twice in one scope, since SymPy's Sum would capture it.
    """
    reserved = nodes.names_in(node) | {index.size.name for index in node.atoms(Index)}
    free = _named(free_indices(node), {}, reserved)
    return _convert(node, {i: Idx(label, (1, _extent(i.size))) for i, label in free.items()}, reserved)


def _extent(size: Symbol) -> sympy.Expr:
    return sympy.Integer(int(size.name)) if size.name.isdecimal() else size


def _named(
    indices: tuple[Index, ...], scope: dict[Index, Idx | Symbol], reserved: set[str]
) -> dict[Index, Idx | Symbol]:
    taken = reserved | {idx.name for idx in scope.values()}
    scope = dict(scope)
    for index in indices:
        wishes = chain([index.name] if index.name.isidentifier() else [], "ijkl", (f"i_{k}" for k in count(1)))
        name = next(name for name in wishes if name not in taken)
        taken.add(name)
        scope[index] = Symbol(name, integer=True)
    return scope


def _indicator(condition: Basic) -> sympy.Expr:
    return Piecewise((1, condition), (0, True))


def _array(body: sympy.Expr, limits: list[tuple[Symbol, int, sympy.Expr]]) -> Basic:
    """A FunctionMatrix, which counts from 0. A vector is a column."""
    if len(limits) not in (1, 2):
        return Function("array")(body, *(index for index, _, _ in limits))
    (row, _, rows), (column, _, columns) = (*limits, (sympy.Dummy(), 1, 1))[:2]
    return FunctionMatrix(rows, columns, Lambda((row, column), body.xreplace({row: row + 1, column: column + 1})))


def _convert(node: Basic, scope: dict[Index, Idx | Symbol], reserved: set[str]) -> Basic:
    if isinstance(node, Index):
        return scope[node]
    if isinstance(node, nodes.Entry):
        name = f"{node.name}_inverse" if isinstance(node, nodes.Inverse) else node.name
        indices = tuple(scope[index] for index in node.indices)
        return IndexedBase(name, real=True)[indices] if indices else Symbol(name, real=True)
    if isinstance(node, nodes.Opaque):
        head, of, by = node.args
        name = "".join(f"d_{entry.name}_" for entry in by) + head.name
        indices = tuple(scope[index] for entry in (head, *by) for index in entry.indices)
        return Function(name, real=True)(*indices, *(Symbol(variable.name, real=True) for variable in of))
    if isinstance(node, nodes.Apply):
        name = "".join(f"d_{place + 1}_" for place, *_ in node.by) + _CALLS[type(node)].format(node.head.name)
        indices = (*node.head.indices, *(index for _, *own in node.by for index in own))
        return Function(name, real=True)(*(_convert(part, scope, reserved) for part in (*indices, *node.arguments)))
    if isinstance(node, Str):
        return Symbol(node.name, real=True)
    if isinstance(node, nodes.Within):
        cone = _CONES.get(node.cone) or node.cone.name.replace("*", "_dual")
        parts = (_convert(part, scope, reserved) for part in (*node.cone.indices, node.array))
        return sympy.Eq(Function(f"in_{cone}")(*parts), 1, evaluate=False)
    if isinstance(node, nodes.Compare):
        return _RELATIONS[node.sign](*(_convert(side, scope, reserved) for side in node.args[::2]), evaluate=False)
    if node.is_Symbol:
        return _extent(node)
    if bound := bound_by(node):
        scope = _named(bound, scope, reserved)
    args = [_convert(part, scope, reserved) for part in node.args]
    limits = [(scope[index], 1, _extent(index.size)) for index in bound]
    if isinstance(node, nodes.Total):
        return Sum(args[0], *limits)
    if isinstance(node, nodes.Array):
        return _array(args[0], limits)
    if isinstance(node, nodes.Inverted):
        return MatrixElement(sympy.Inverse(args[0]), args[1] - 1, args[2] - 1)
    if isinstance(node, nodes.Indicator):
        return Piecewise((0, args[0]), (sympy.oo, True))
    if isinstance(node, nodes.Holds):
        return _indicator(*args)
    if isinstance(node, nodes.Greatest):
        return Function("greatest", real=True)(Piecewise((args[0], args[1]), (-sympy.oo, True)), args[2])
    if isinstance(node, nodes.Exists | nodes.ForAll):
        least = 1 if isinstance(node, nodes.Exists) else limits[0][2]
        return sympy.Ge(Sum(_indicator(args[0]), *limits), least, evaluate=False)
    return _COUNTERPARTS.get(type(node), node.func)(*args) if args or isinstance(node, nodes.Condition) else node
