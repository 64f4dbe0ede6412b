"""What acts on a whole vector or matrix: listing its entries, norms, inverses, determinants and traces."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import sympy
from sympy import Expr

from derive.algebra import build
from derive.algebra.expr import Absolute, AllOf, Array, Delta, Greatest, Total
from derive.elaborate.blocks import of_blocks
from derive.elaborate.scope import Context, Env
from derive.elaborate.tensor import Beyond, ShapeError, Tensor, Unlowerable, listed, mapped, position
from derive.notation import names
from derive.notation.dots import general_term
from derive.read import tree
from derive.read.tree import Name, Node

_LARGEST_WRITTEN_OUT = 3  # rows of a matrix that is inverted entry by entry
_EXPONENT = re.compile(r"[1-9][0-9]{0,5}(\.[0-9]{1,6}|/[1-9][0-9]{0,5})?")
_NEAR = 12  # formulas


def whole(ctx: Context, tensor: Tensor) -> Callable[[], Expr | Array]:
    """The tensor as one argument."""
    slots = [ctx.hidden(dim) for dim in tensor.dims]

    def build_it() -> Expr | Array:
        indices = [slot.index for slot in slots]
        return Array(tensor.at(*indices), *indices) if indices else tensor.at()

    return build_it


def over_all(ctx: Context, body: Tensor, function: Callable[[Any], Any]) -> Tensor:
    slots = [ctx.hidden(dim) for dim in body.dims]
    return Tensor((), lambda: Total(function(body.at(*(s.index for s in slots))), *(s.index for s in slots)))


def square(tensor: Tensor, node: Node) -> Tensor:
    if tensor.rank != 2:
        raise ShapeError(f"{tensor.kind} stands where a square matrix is needed", node)
    tensor.dims[0].merge(tensor.dims[1])
    return tensor


def written_out(matrix: Tensor) -> sympy.Matrix | None:
    dim = matrix.dims[0]
    if not 0 < dim.length <= _LARGEST_WRITTEN_OUT:
        return None
    return sympy.Matrix(dim.length, dim.length, lambda i, j: matrix.at(position(i + 1, dim), position(j + 1, dim)))


def lister(ctx: Context, matrix: Tensor) -> Callable[[], sympy.Matrix | None]:
    """What gives its entries once the axes are named. A problem file's matrix stays whole if only declared small."""
    is_whole = ctx.literal and not matrix.dims[0].length
    return lambda: None if is_whole else written_out(matrix)


def minor(entries: sympy.Matrix, rows: Sequence[int], columns: Sequence[int]) -> Expr:
    """By cofactors. SymPy's determinant simplifies as it goes, which takes minutes on sums."""
    terms = (
        (-1) ** k * entries[rows[0], column] * minor(entries, rows[1:], [c for c in columns if c != column])
        for k, column in enumerate(columns)
    )
    return sympy.Add(*terms) if rows else sympy.S.One


def inverse(ctx: Context, matrix: Tensor, node: Node) -> Tensor:
    array = whole(ctx, square(matrix, node))
    listing = lister(ctx, matrix)
    entries_of = cache(lambda with_knobs: listing())

    def at(*where: Any) -> Expr:
        if (entries := entries_of(ctx.shows_knobs)) is None:
            return build.inverse_entry(array(), *where)
        every = range(entries.rows)
        if (determinant := minor(entries, every, every)) == 0:
            raise Unlowerable("it inverts a singular matrix", node)

        def cofactor(i: int, j: int) -> Expr:
            return (-1) ** (i + j) * minor(entries, [k for k in every if k != j], [k for k in every if k != i])

        return listed(matrix.dims, cofactor).at(*where) / determinant

    return Tensor(matrix.dims, at)


def of_matrix(ctx: Context, function: str, argument: Tensor, node: Node) -> Tensor:
    """diag, trace and det."""
    if function == "diag" and argument.rank == 1:
        return Tensor(argument.dims * 2, lambda i, j: Delta(i, j) * argument.at(i))
    if function == "trace" and not argument.rank:
        ctx.slip("scalar", node, 0.9)
        return argument
    array = whole(ctx, square(argument, node))
    if function == "det":
        listing = lister(ctx, argument)
        return Tensor(
            (),
            lambda: (
                minor(e, range(e.rows), range(e.rows)) if (e := listing()) is not None else build.determinant(array())
            ),
        )
    diagonal = Tensor(argument.dims[:1], lambda i: argument.at(i, i))
    return diagonal if function == "diag" else over_all(ctx, diagonal, lambda entry: entry)


def _is_unspecified(ctx: Context, node: tree.Norm) -> bool:
    """Beside a dual norm, a norm with no subscript is any norm and not the Euclidean one."""
    if node.order or node.single:
        return _is_dual(node)
    near = (s for s in ctx.scope.notes.flow.around(ctx.statement, _NEAR, _NEAR) if s.section == ctx.statement.section)
    notes = ctx.scope.notes
    problems = [sketch.statement for sketch in notes.sketches if sketch.statement.number <= ctx.statement.number]
    beside = (s for at in problems[-1:] if ctx.scope.quantities for s in notes.flow.around(at, 3, 3))
    return any("any norm" in s.features for s in beside) or any(
        "any norm" in s.features or _has_dual_norm(s.node) for s in near
    )


def _is_dual(node: tree.Norm) -> bool:
    return node.order.strip("{} ") in ("*", "∗", r"\ast", r"\star")


@tree.remembered
def _has_dual_norm(node: Node) -> bool:
    return any(isinstance(part, tree.Norm) and _is_dual(part) for part in tree.walk(node))


def norm(ctx: Context, node: tree.Norm, env: Env, squared: bool = False) -> Tensor:
    body, order = ctx.value(node.body, env), node.order
    is_euclidean = order in ("", "2", "F") or (body.rank == 1 and order.rstrip("}")[-1:] in ("H", "K"))
    if not body.rank and (not node.single or order):
        ctx.slip("scalar", node, 3)
    if body.rank == 1 and _is_unspecified(ctx, node):
        array = whole(ctx, body)
        found = Tensor((), lambda: build.any_norm(array(), _is_dual(node)))
    elif is_euclidean and (squared or body.rank):
        if body.rank == 2 and order == "2":
            raise Unlowerable("it holds the spectral norm", node)
        if body.rank == 2 and node.single and not order:
            raise Unlowerable("bars round a matrix may be its determinant", node)
        ctx.traits.update(["bars"] * (node.single and not order and not squared))
        total = over_all(ctx, body, lambda entry: entry**2)
        return total if squared else mapped(sympy.sqrt, total)
    elif order == "infinity" and body.rank == 1:
        k = ctx.hidden(body.dims[0])
        found = Tensor((), lambda: Greatest(Absolute(body.at(k.index)), AllOf(), k.index))
    elif order == "1" or (not body.rank and (is_euclidean or order == "infinity")):
        found = over_all(ctx, body, Absolute)
    elif (exponent := _EXPONENT.fullmatch(order)) and body.rank == 1:
        p = sympy.Rational(exponent[0])
        found = mapped(lambda total: total ** (1 / p), over_all(ctx, body, lambda entry: Absolute(entry) ** p))
    else:
        raise Unlowerable("it holds a norm that is not known", node)
    return mapped(lambda value: value**2, found) if squared else found


def entries(ctx: Context, node: tree.Matrix, env: Env) -> Tensor:
    """A vector or matrix that is written entry by entry, or a vector with dots."""
    cells = [cell for row in node.rows for cell in row]
    is_vector = len(node.rows) == 1 or all(len(row) == 1 for row in node.rows)
    if any(map(names.is_dots, cells)):
        return _with_dots(ctx, cells, is_vector, node, env)
    if len({len(row) for row in node.rows}) > 1:
        raise Unlowerable("the rows of a matrix differ in length", node)
    values = [ctx.knob(ctx.value(cell, env), env) for cell in cells]
    if any(value.rank for value in values):
        if ctx.literal and len(node.rows) == (width := len(node.rows[0])) > 1:
            return of_blocks(ctx, [values[first : first + width] for first in range(0, len(values), width)], node)
        raise Unlowerable("it holds a matrix of blocks", node)
    if len(values) == 1:
        return values[0]
    if is_vector:
        return listed(
            (ctx.dim(str(len(values))),), lambda k: values[k].at(), len(node.rows) == 1 and node.span != (0, 0)
        )
    width = len(node.rows[0])
    return listed((ctx.dim(str(len(node.rows))), ctx.dim(str(width))), lambda i, j: values[i * width + j].at())


def _with_dots(ctx: Context, cells: list[Node], is_vector: bool, node: Node, env: Env) -> Tensor:
    shown = [cell for cell in cells if not names.is_dots(cell)]
    if is_vector and len(set(shown)) == 1 and len(cells) > 2:
        value = ctx.value(shown[0], env)
        return value if value.rank else Tensor((ctx.dim(),), lambda i: value.at())
    general = general_term(shown[:-1], shown[-1], "q") if is_vector and len(shown) > 1 else None
    if general is None or not isinstance(general[1], Name):
        raise Beyond("it leaves the entries of a vector or matrix to dots", node)
    slot = ctx.hidden()
    entry = ctx.value(general[0], env.binding({"q": slot}))
    if entry.rank:
        raise Unlowerable("it holds a matrix of blocks", node)
    return Tensor((slot.dim,), lambda i: entry.at().xreplace({slot.index: i}))
