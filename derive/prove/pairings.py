"""What ties a cone, a norm or a function to its dual: each gives a bound on an inner product."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from sympy import Expr, Tuple
from sympy.core.symbol import Str

from derive.algebra.build import dual_cone
from derive.algebra.expr import (
    Apply,
    Array,
    Compare,
    Conjugate,
    DualNorm,
    Entry,
    Norm,
    Total,
    Within,
    free_indices,
)
from derive.algebra.quantity import Quantities
from derive.algebra.substitute import apart, entry_of, rename


def _inner(first: Array, second: Array) -> Expr | None:
    if [index.size for index in first.indices] != [index.size for index in second.indices]:
        return None
    indices = apart(first.indices, Tuple(first, second))
    return Total(entry_of(first, *indices) * entry_of(second, *indices), *indices)


def cone_pairings(memberships: Sequence[Within]) -> Iterator[Compare]:
    """yᵀs ≥ 0 for s in a cone and y in its dual. Each membership holds at all its free indices."""
    for first, second in combinations(memberships, 2):
        own, other = free_indices(first), free_indices(second)
        # Members of two families are paired index by index.
        alike = [index.size for index in own] == [index.size for index in other]
        second = rename(second, dict(zip(other, own if alike else apart(other, Tuple(first, second)), strict=True)))
        are_dual = second.is_matrix_inequality if first.is_matrix_inequality else second.cone == dual_cone(first.cone)
        if are_dual and (product := _inner(first.array, second.array)) is not None:
            yield Compare(product, ">=", 0)


def call_pairings(calls: Iterable[Apply], quantities: Quantities) -> Iterator[Compare]:
    """|yᵀx| ≤ ‖x‖ ‖y‖_*, and yᵀx ≤ f(x) + f*(y)."""
    plain = [call for call in calls if len(call.arguments) == 1 and not call.by]
    for dual in (call for call in plain if isinstance(call, Conjugate | DualNorm)):
        (y,) = dual.arguments
        y = y if isinstance(y, Array) else Array(y)
        partner = Apply if isinstance(dual, Conjugate) else Norm
        for call in (call for call in plain if type(call) is partner and call.head == dual.head):
            (x,) = call.arguments
            if isinstance(x, Str):
                if x.name not in quantities or quantities[x.name].axes != tuple(index.size for index in y.indices):
                    continue
                x = Array(Entry(x.name, *y.indices), *y.indices)
            if (product := _inner(x if isinstance(x, Array) else Array(x), y)) is None:
                continue
            if partner is Apply:
                yield Compare(call + dual, ">=", product)
            else:
                yield from (Compare(call * dual, ">=", side * product) for side in (1, -1))
