"""The gradient and curvature of a polynomial of degree two, in one variable at a time."""

from typing import NamedTuple

from sympy import Expr, Mul

from derive.algebra.definite import form_definiteness
from derive.algebra.derivative import derivative
from derive.algebra.expr import Array, Delta, Entry, Index, Inverse, Total, free_indices
from derive.algebra.normal import normal, vanishes
from derive.algebra.substitute import substitute
from derive.duality.scope import Scope


class Block(NamedTuple):
    """The terms in one variable v: ½ vᵀ H v + cᵀ v. The indices of H are those of `entry` and `twin`."""

    entry: Entry
    twin: Entry
    hessian: Expr
    linear: Expr

    @property
    def swap(self) -> dict[Index, Index]:
        return dict(zip(self.entry.indices, self.twin.indices, strict=True))


def block_of(polynomial: Expr, entry: Entry, scope: Scope) -> Block:
    twin = Entry(entry.name, *(Index(f"#t{position}", index.size) for position, index in enumerate(entry.indices)))
    gradient = derivative(polynomial, entry, scope.quantities)
    linear = normal(substitute(gradient, entry, 0), scope.quantities)
    return Block(entry, twin, derivative(gradient, twin, scope.quantities), linear)


def diagonal(block: Block, scope: Scope) -> Expr | None:
    """The diagonal of H, if it has nothing else."""
    row_sum = normal(Total(block.hessian, *block.twin.indices), scope.quantities)
    identity = derivative(block.entry, block.twin, scope.quantities)
    return row_sum if vanishes(block.hessian - identity * row_sum, scope.quantities) else None


def matrix_of(block: Block, scope: Scope) -> Array | None:
    """H as a matrix along one axis of the variable, if it joins no entries that differ along another."""
    for row, column in block.swap.items() if not scope.quantities[block.entry.name].is_symmetric else ():
        others = {index: twin for index, twin in block.swap.items() if index != row}
        body = normal(Total(block.hessian, *others.values()), scope.quantities)
        if vanishes(block.hessian - body * Mul(*(Delta(*pair) for pair in others.items())), scope.quantities):
            return Array(body, row, column)
    return None


def definite_multiple(block: Block, scope: Scope) -> tuple[Expr, Entry] | None:
    """The scalar s and an entry of the inverse of P, if H = s P and P is declared positive definite."""
    indices = (*block.entry.indices, *block.twin.indices)
    for matrix in sorted(block.hessian.atoms(Entry), key=str) if len(indices) == 2 else ():
        declared = scope.quantities.get(matrix.name)
        if declared and declared.definite == "positive" and sorted(matrix.indices, key=str) == sorted(indices, key=str):
            scalar = normal(block.hessian / matrix, scope.quantities)
            if not free_indices(scalar):
                return scalar, (Entry if isinstance(matrix, Inverse) else Inverse)(matrix.name, *indices)
    return None


def is_convex(polynomial: Expr, scope: Scope) -> bool:
    """Whether completing the square, one variable at a time, shows it to be convex."""
    for name in scope.variables:
        block = block_of(polynomial, scope.entry(name), scope)
        polynomial = substitute(polynomial, block.entry, 0)
        if scope.varies(block.linear):
            pivot = diagonal(block, scope)
            if pivot is None or not scope.is_positive(pivot):
                return False
            polynomial -= Total(block.linear**2 / (2 * pivot), *block.entry.indices)
        elif not form_definiteness(block.hessian, block.swap, scope.quantities):
            return False
    return True
