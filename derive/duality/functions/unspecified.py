"""A function that is not specified. Its least value is its conjugate by definition, convex or not."""

from sympy import Expr
from sympy.core.symbol import Str

from derive.algebra.build import applied, conjugate
from derive.algebra.expr import Apply, Array, Entry, Index, Opaque
from derive.algebra.substitute import apart
from derive.duality.functions.record import Applied, Function, Minimum, Over
from derive.duality.scope import Scope


def _whole(u: Expr, over: Over) -> Expr | Array:
    return Array(u, *over) if over else u


def unspecified(head: Entry) -> Function:
    return Function(
        f"function {head}",
        lambda u, over: applied(head, _whole(u, over)),
        lambda m, w, over: Minimum(-w * conjugate(head, _whole(m / w, over))),
        outgrows_lines=False,
    )


def recognise(core: Expr, scope: Scope) -> Applied | None:
    call = core.as_apply() if isinstance(core, Opaque) else core
    # Functions among the constraints leave nothing to solve, and naming their arguments would only hide that.
    if type(call) is not Apply or call.by or len(call.arguments) != 1 or scope.has_unspecified_constraint:
        return None
    (argument,) = call.arguments
    if isinstance(argument, Str):
        over = apart((Index("u", axis) for axis in scope.quantities[argument.name].axes), call)
        argument = _whole(Entry(argument.name, *over), over)
    body, over = (argument.body, argument.indices) if isinstance(argument, Array) else (argument, ())
    return Applied(unspecified(call.head), body, over=over)
