"""A square matrix of blocks in a problem file, as the sum of E_i M_ij E_jᵀ, where E_i are columns of the identity."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import count, product

from sympy import Add, Expr, S

from derive.algebra.expr import Entry, Index, Total
from derive.elaborate.scope import Context, Opened
from derive.elaborate.tensor import Dim, ShapeError, Tensor
from derive.notation import names
from derive.read import tree
from derive.read.tree import Name, Node


def of_blocks(ctx: Context, grid: Sequence[Sequence[Tensor]], node: Node) -> Tensor:
    if len(grid) not in ctx.partitions:
        # A row of blocks has an axis of its own unless it is one entry high.
        axes = [(ctx.dim(),) * any(cell.rank - cell.row > 0 for cell in row) for row in grid]
        whole, lengths = ctx.dim(), tuple(own[0] if own else Dim("1") for own in axes)
        ctx.partitions[len(grid)] = [_picking(ctx, (whole, *own), lengths, place) for place, own in enumerate(axes)]
    picking = ctx.partitions[len(grid)]
    whole, axes = ctx.opened[picking[0]].dims[0], [ctx.opened[key].dims[1:] for key in picking]

    def placed(i: int, j: int) -> Callable[[Index, Index], Expr]:
        cell, slots = grid[i][j], [ctx.hidden(dim) for dim in axes[i] + axes[j]]
        if cell.constant and cell.at() == 0:
            return lambda *_: S.Zero
        if cell.rank != len(slots):
            raise ShapeError("the blocks of a matrix do not fit together", node)
        for slot, dim in zip(slots, cell.dims, strict=True):
            slot.dim.merge(dim)

        def at(row: Index, column: Index) -> Expr:
            own, cut = [slot.index for slot in slots], len(axes[i])
            ends = Entry(picking[i], row, *own[:cut]) * Entry(picking[j], column, *own[cut:])
            return Total(ends * cell.at(*own), *own)

        return at

    cells = [placed(i, j) for i, j in product(range(len(grid)), repeat=2)]
    return Tensor((whole, whole), lambda row, column: Add(*(at(row, column) for at in cells)))


def _picking(ctx: Context, dims: tuple[Dim, ...], lengths: tuple[Dim, ...], place: int) -> str:
    spare = (Name("E" if dims[1:] else "e", below=(tree.Number(Fraction(number)),)) for number in count(place + 1))
    name = next(name for name in spare if names.key(name) not in (*ctx.ranks, *ctx.opened))
    ctx.opened[names.key(name)] = Opened(name, dims, picks=(lengths, place))
    return names.key(name)
