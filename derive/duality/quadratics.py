"""The gradient and curvature of a polynomial of degree two, in one variable at a time."""

from typing import NamedTuple

from sympy import Expr, Mul

from derive.algebra.derivative import derivative
from derive.algebra.expr import Delta, Entry, Index, Inverse, Total, free_indices
from derive.algebra.normal import Monomial, is_nonnegative, monomials, normal, vanishes
from derive.algebra.substitute import rename, substitute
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
    identity = Mul(*(Delta(*pair) for pair in block.swap.items()))
    return row_sum if vanishes(block.hessian - identity * row_sum, scope.quantities) else None


def definite_multiple(block: Block, scope: Scope) -> tuple[Expr, Entry] | None:
    """The scalar s and an entry of the inverse of P, if H = s P and P is declared positive definite."""
    indices = (*block.entry.indices, *block.twin.indices)
    for matrix in sorted(block.hessian.atoms(Entry), key=str) if len(indices) == 2 else ():
        declared = scope.quantities.get(matrix.name)
        if declared and declared.definite == "positive" and set(matrix.indices) == set(indices):
            scalar = normal(block.hessian / matrix, scope.quantities)
            if not free_indices(scalar):
                return scalar, (Entry if isinstance(matrix, Inverse) else Inverse)(matrix.name, *indices)
    return None


def _is_gram(term: Monomial, block: Block, scope: Scope) -> bool:
    """Whether it is a nonnegative sum of terms f(i) f(j), each perhaps times a semidefinite P(i, j)."""
    rows, columns = set(block.entry.indices), set(block.twin.indices)
    parts: dict[tuple[bool, bool], list[Expr]] = {(r, c): [] for r in (False, True) for c in (False, True)}
    for factor in term.factors:
        free = set(free_indices(factor))
        parts[bool(free & rows), bool(free & columns)].append(factor)
    if not is_nonnegative(term.coefficient * Mul(*parts[False, False]), scope.quantities):
        return False
    for link in parts[True, True]:
        declared = scope.quantities.get(link.name) if isinstance(link, Entry) else None
        definite = isinstance(link, Delta) or (declared and declared.definite)
        if not definite or set(free_indices(link)) not in [set(pair) for pair in block.swap.items()]:
            return False
    left, right = rename(Mul(*parts[True, False]), block.swap), Mul(*parts[False, True])
    is_diagonal = sum(isinstance(link, Delta) for link in parts[True, True]) == len(rows)
    return vanishes(left - right, scope.quantities) or (is_diagonal and is_nonnegative(left * right, scope.quantities))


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
        elif not all(_is_gram(term, block, scope) for term in monomials(block.hessian, scope.quantities)):
            return False
    return True
