"""The convex functions that have a rule. A new one is one file here, with a `Function` and a `recognise`.

A function is a formula in the algebra's nodes, so its value, derivative, domain and NumPy form need no entry.
"""

from importlib import import_module
from pkgutil import iter_modules

import sympy
from sympy import Expr, log

from derive.algebra.expr import Maximum
from derive.duality.functions.record import Applied
from derive.duality.scope import Scope

_MODULES = [import_module(f"{__name__}.{found.name}") for found in iter_modules(__path__) if found.name != "record"]
# A norm is a power too, and the logistic loss a logarithm.
_MODULES.sort(key=lambda module: getattr(module, "IS_LAST_RESORT", False))


def recognise(core: Expr, scope: Scope) -> Applied | None:
    if isinstance(core, log) and core.args[0].is_Pow and core.args[0].exp == -1:
        inner = recognise(log(core.args[0].base), scope)
        return inner and inner._replace(factor=-inner.factor)
    return next((found for module in _MODULES if (found := module.recognise(core, scope))), None)


def slope_of(applied: Applied, scope: Scope) -> int:
    """1 where φ increases over the values that its argument takes, -1 where it decreases, else 0."""
    grows = applied.function.even and _never_negative(applied.argument, scope)
    return 1 if grows else applied.function.slope


def _never_negative(expr: Expr, scope: Scope) -> bool:
    def holds(core: Expr) -> bool:
        if isinstance(core, Maximum | sympy.Max):
            return any(_never_negative(choice, scope) for choice in core.args)
        return (core.is_Pow and bool(core.exp.is_even)) or scope.sign(core) > 0

    return all(scope.sign(term.weight) > 0 and holds(term.core) for term in scope.terms(expr))
