"""-log det U, of a definite matrix U."""

from sympy import Expr, S, log

from derive.algebra.build import determinant, inverse_entry, semidefinite
from derive.algebra.expr import Array, Determinant, Inverse, Inverted, free_indices
from derive.algebra.substitute import entry_of
from derive.duality.functions.record import Applied, Function, Minimum, Over
from derive.duality.scope import Scope


def _least(m: Expr, w: Expr, over: Over) -> Minimum:
    matrix, order = Array(-m, *over), over[0].size
    value = w * log(determinant(matrix)) + w * order * (1 - log(w))
    return Minimum(value, (semidefinite(matrix, strictly=True),), w * inverse_entry(matrix, *over))


MINUS_LOG_DET = Function(
    "log det", lambda u, over: -log(determinant(Array(u, *over))), _least, restricted=True, of_definite=True
)


def recognise(core: Expr, scope: Scope) -> Applied | None:
    if not (isinstance(core, log) and isinstance(core.args[0], Determinant)):
        return None
    matrix, side = core.args[0].matrix, S.NegativeOne
    entry = matrix.body
    if isinstance(entry, Inverse | Inverted) and set(entry.args[1:]) == set(matrix.indices):
        if set(free_indices(entry.matrix)) & set(matrix.indices):
            return None
        matrix, side = Array(entry_of(entry.matrix, *matrix.indices), *matrix.indices), S.One
    return Applied(MINUS_LOG_DET, matrix.body, side, matrix.indices)
