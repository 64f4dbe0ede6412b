"""Exact inverses, determinants and definiteness, by elimination."""

from collections.abc import Sequence

from derive.algebra.evaluate_numbers import Number, Undefined, power, sign

Matrix = Sequence[Sequence[Number]]


def _eliminated(matrix: Matrix) -> tuple[Number, list[list[Number]]]:
    """The determinant, and the inverse if there is one."""
    order = len(matrix)
    if any(len(row) != order for row in matrix):
        raise Undefined("a matrix is not square")
    rows = [[*row, *(int(i == j) for j in range(order))] for i, row in enumerate(matrix)]
    volume: Number = 1
    for column in range(order):
        found = next((i for i in range(column, order) if sign(rows[i][column])), None)
        if found is None:
            return 0, []
        rows[column], rows[found] = rows[found], rows[column]
        volume = volume * rows[column][column] * (1 if found == column else -1)
        scale = power(rows[column][column], -1)
        pivot = [value * scale for value in rows[column]]
        rows = [[value - row[column] * other for value, other in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    return volume, [row[order:] for row in rows]


def determinant(matrix: Matrix) -> Number:
    return _eliminated(matrix)[0]


def inverse(matrix: Matrix) -> list[list[Number]]:
    if rows := _eliminated(matrix)[1]:
        return rows
    raise Undefined("the inverse of a singular matrix")


def is_definite(matrix: Matrix, strictly: bool) -> bool:
    if any(len(row) != len(matrix) for row in matrix) or any(
        sign(value - matrix[j][i]) for i, row in enumerate(matrix) for j, value in enumerate(row[:i])
    ):
        raise Undefined("a matrix is not symmetric")
    while matrix:
        (pivot, *top), *rest = matrix
        if sign(pivot) < 0 or (not sign(pivot) and (strictly or any(map(sign, top)))):
            return False
        scale = power(pivot, -1) if sign(pivot) else 0
        matrix = [[value - row[0] * above * scale for value, above in zip(row[1:], top, strict=True)] for row in rest]
    return True
