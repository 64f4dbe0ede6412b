"""Formulas as vectorised NumPy functions, through `sympy.lambdify`. The generated code holds no name of the user's."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import sympy
from sympy import Expr, Symbol
from sympy.printing.pycode import PythonCodePrinter

from derive.algebra.expr import Entry, Index, free_indices
from derive.algebra.lambdify_plan import Operation, Plan, Source
from derive.algebra.lambdify_runtime import EXACT, FLOAT, FUNCTIONS
from derive.algebra.quantity import Quantities
from solve.arithmetic import inverse

# Arrays by name. A size that no array shows is given under its Symbol, and an inverse may be under `inverse_key`.
Values = Mapping[Any, Any]
Output = tuple[Expr, tuple[Index, ...]]


def inverse_key(name: str) -> tuple[str, str]:
    return "inverse", name


class ArrayPrinter(PythonCodePrinter):
    """Prints the operations of a Plan, each of which is one call on whole arrays."""

    def _print_Operation(self, operation: Operation) -> str:
        return operation.template.format(*map(self._print, operation.operands))


@dataclass(frozen=True)
class Vectorised:
    """Formulas as one function. Arrays of dtype object hold fractions, and make the arithmetic exact."""

    function: Callable[..., list[Any]]
    sources: tuple[Source, ...]
    showing: Mapping[Symbol, tuple[tuple[str, int], ...]]  # the arrays, and their axes, from which a size can be read

    def __call__(self, values: Values, *picks: np.ndarray, exact: bool | None = None) -> list[Any]:
        """`picks` are the places at which to take each picked index."""
        arguments = [self._argument(source, values, picks) for source in self.sources]
        if exact is None:
            exact = any(getattr(argument, "dtype", None) == np.object_ for argument in arguments)
        with np.errstate(all="ignore"):
            return self.function(EXACT if exact else FLOAT, *arguments)

    def _argument(self, source: Source, values: Values, picks: Sequence[np.ndarray]) -> Any:
        kind, key = source
        if kind == "pick":
            return picks[key]
        if kind == "size":
            return self._size(key, values)
        if kind == "inverse":
            return values[inverse_key(key)] if inverse_key(key) in values else inverse(_array(values[key]))
        return _array(values[key])

    def _size(self, size: Symbol, values: Values) -> int:
        if size in values:
            return values[size]
        if size.name.isdigit():
            return int(size.name)
        for name, axis in self.showing[size]:
            if name in values:
                return np.shape(values[name])[axis]
        raise KeyError(size)


def _array(value: Any) -> Any:
    array = value if hasattr(value, "dtype") else np.asarray(value)
    return array.astype(float) if array.dtype.kind in "iub" else array


def vectorise_all(outputs: Sequence[Output], quantities: Quantities, picked: Sequence[Index] = ()) -> Vectorised:
    """Several formulas, each with the order of its axes. What they share is computed once."""
    shapes = tuple((name, quantity.axes) for name, quantity in quantities.items())
    return _compiled(tuple(outputs), shapes, tuple(picked))


def vectorise(
    expression: Expr, quantities: Quantities, axes: Sequence[Index] | None = None
) -> Callable[[Values], np.ndarray]:
    """One formula. Its array has an axis for each of `axes`, which are by default its free indices."""
    expression = sympy.sympify(expression, strict=True)
    compiled = vectorise_all([(expression, free_indices(expression) if axes is None else tuple(axes))], quantities)
    return lambda values: np.asarray(compiled(values)[0])


@lru_cache(maxsize=2048)
def _compiled(
    outputs: tuple[Output, ...], shapes: tuple[tuple[str, tuple[Symbol, ...]], ...], picked: tuple[Index, ...]
) -> Vectorised:
    plan = Plan(picked)
    results = [plan.output(expression, axes) for expression, axes in outputs]
    function = sympy.lambdify(
        [plan.numbers, *plan.sources.values()],
        results,
        modules=[FUNCTIONS],
        printer=ArrayPrinter(),
        cse=lambda results: (plan.assignments, results),
        use_imps=False,
        docstring_limit=0,
    )
    shown = [(e.name, tuple(i.size for i in e.indices)) for output, _ in outputs for e in output.atoms(Entry)]
    showing = {
        size: tuple((name, axes.index(size)) for name, axes in (*shown, *shapes) if size in axes)
        for kind, size in plan.sources
        if kind == "size"
    }
    return Vectorised(function, tuple(plan.sources), showing)
