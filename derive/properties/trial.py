"""One instance under test, and what a property is."""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sympy import Expr, Rational

from derive.algebra.expr import DEFINITE, Array, Compare, Entry, Index, Within, fresh, names_in
from derive.algebra.lambdify import vectorise
from derive.duality.derivation import Derivation, Dual
from derive.duality.kernels import KernelForm
from derive.errors import InputError
from derive.numeric.bind import Instance, bind
from derive.numeric.computable import on_data
from derive.numeric.dual_program import is_quadratic
from derive.numeric.kernels import Kernel, make_kernel
from derive.numeric.model import Model
from derive.numeric.result import Result
from derive.numeric.run import solve_dual
from derive.numeric.structure import at_most_zero
from derive.properties.feasible import project

Values = dict[str, np.ndarray]
Relations = Sequence[Compare | Within]

TOLERANCE = 1e-7
_INSIDE = Rational(1, 1000)  # how far a random point keeps from the edge of an open domain


class Violation(AssertionError):
    """A property does not hold. The message gives the numbers."""


@dataclass(frozen=True)
class Property:
    name: str
    statement: str
    check: "Callable[[Trial], bool]"  # False where it says nothing of the instance; raises Violation where it fails
    at_optimum: bool = True


@dataclass(frozen=True)
class KernelChoice:
    spec: str
    settings: Mapping[str, Any]
    form: KernelForm


def require(holds: ArrayLike, message: str) -> None:
    if not np.all(holds):
        raise Violation(message)


def require_equal(left: ArrayLike, right: ArrayLike, what: str, scale: float = 1.0) -> None:
    a, b = np.asarray(left, dtype=float), np.asarray(right, dtype=float)
    largest = max(np.abs(a).max(initial=0), np.abs(b).max(initial=0))
    if not (np.isfinite(largest) and np.all(np.abs(a - b) <= TOLERANCE * (scale + largest))):
        raise Violation(f"{what}: {shown(a)} against {shown(b)}")


def is_strict(relation: Compare | Within) -> bool:
    return relation.cone == DEFINITE if isinstance(relation, Within) else relation.sign in ("<", ">")


def _eigenvalues(function: Callable[[Values], np.ndarray], shift: float, values: Values) -> np.ndarray:
    matrices = function(values)
    return np.linalg.eigvalsh(matrices) + shift if np.isfinite(matrices).all() else np.full(matrices.shape[:-1], np.nan)


def in_fractions(numbers: Any) -> np.ndarray:
    """Each number as the decimal or the fraction that it prints as."""
    return np.vectorize(lambda t: Fraction(str(t)), otypes=[object])(np.array(numbers, dtype=object))


def shown(value: ArrayLike) -> str:
    array = np.asarray(value, dtype=float)
    return f"({', '.join(map(shown, array))})" if array.ndim else f"{float(array) + 0.0:.8g}"


@dataclass(frozen=True)
class Trial:
    """A derivation with data. All that is random in it follows from the data, so a failure repeats."""

    derivation: Derivation
    data: Mapping[str, Any] = field(repr=False)
    choice: KernelChoice | None = None

    @cached_property
    def formulas(self) -> Derivation:
        """The derivation under test: the kernel form if there is a kernel, and no dual that these data void."""
        return self.choice.form.derivation if self.choice else on_data(Model(self.derivation, self.given))

    @property
    def dual(self) -> Dual:
        assert self.formulas.dual is not None
        return self.formulas.dual

    @property
    def sense(self) -> int:
        """What turns the problem's objective into that of the standard form."""
        return 1 if self.derivation.problem.sense == "min" else -1

    @cached_property
    def instance(self) -> Instance:
        return bind(self.derivation.problem, self.data)

    @cached_property
    def kernel(self) -> Kernel:
        assert self.choice is not None
        return make_kernel(self.choice.spec, self.choice.settings, self.instance.values[self.choice.form.samples])

    @cached_property
    def given(self) -> Values:
        values: dict[Any, Any] = {**self.instance.values, **self.instance.sizes}
        if self.choice:
            samples = values[self.choice.form.samples]
            values[self.choice.form.gram.name] = self.kernel.block(samples, samples)
        return values

    @cached_property
    def result(self) -> Result:
        # Clarabel starts from the primal, and would find its optimum even if the dual lacked a constraint.
        method = "slsqp" if self.derivation.dual and is_quadratic(Model(self.derivation, self.instance.sizes)) else None
        if self.choice:
            settings = {f"kernel.{name}": value for name, value in self.choice.settings.items()}
            return solve_dual(self.derivation, self.data, kernel=self.choice.spec, settings=settings, method=method)
        return solve_dual(self.derivation, self.data, method=method)

    @cached_property
    def status(self) -> str:
        if self.derivation.strength.kind == "weak":
            return "unsolved"
        try:
            return self.result.status
        except InputError:
            return "refused"

    @cached_property
    def optimum(self) -> Values:
        return {**self.given, **self.result.variables, **self.result.multipliers}

    @cached_property
    def scale(self) -> float:
        """The size of the terms that cancel at the optimum; capped, so that a runaway answer cannot excuse itself."""

        def largest(arrays: Iterable[np.ndarray]) -> float:
            return max((float(np.abs(array).max(initial=0)) for array in arrays), default=0.0)

        return min(1 + largest(self.result.variables.values()) + largest(self.result.multipliers.values()), 1e4)

    @property
    def primal_names(self) -> list[str]:
        # In a kernel form the weights are written in terms of multipliers, which then act as primal variables.
        problem = self.formulas.problem
        used = names_in(problem.objective).union(*(names_in(c.relation) for c in problem.constraints))
        return sorted(used - set(self.given))

    @cached_property
    def primal_point(self) -> Values | None:
        names, symbols = self.primal_names, self.formulas.standard.symbols
        matrices = [Entry(name, *map(fresh, symbols[name].axes)) for name in names if symbols[name].definite]
        domain = [Within(Array(matrix, *matrix.indices[-2:]), DEFINITE) for matrix in matrices]
        return self.feasible(names, [*(c.relation for c in self.formulas.problem.constraints), *domain], "primal")

    @cached_property
    def dual_point(self) -> Values | None:
        dual = self.formulas.dual
        return self.feasible(dual.multipliers, dual.constraints, "dual") if dual else None

    def random(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(json.dumps([purpose, self.data], default=str).encode()))

    def changed(self, changes: Mapping[str, ArrayLike]) -> "Trial":
        return replace(self, data={**self.data, **{name: np.asarray(new).tolist() for name, new in changes.items()}})

    def exact(self, name: str) -> np.ndarray:
        """A given array, in fractions."""
        return in_fractions(self.data[name])

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self.instance.sizes[axis] for axis in self.formulas.standard.symbols[name].axes)

    def shaped(self, name: str, entries: np.ndarray, ridge: float = 0.0) -> np.ndarray:
        """The entries as that array: symmetric if it must be, and then with `ridge` times its order on the diagonal."""
        array = entries.reshape(self.shape(name))
        if not self.formulas.standard.symbols[name].is_symmetric:
            return array
        return (array + array.swapaxes(-1, -2)) / 2 + ridge * array.shape[-1] * np.eye(array.shape[-1])

    def value(self, expression: Expr, values: Values, axes: tuple[Index, ...] | None = None) -> np.ndarray:
        """The lambdified expression at these values; NaN outside its domain."""
        with np.errstate(all="ignore"):
            return np.asarray(vectorise(expression, self.formulas.standard.symbols, axes)(values))

    def excess(self, relation: Compare | Within, values: Values) -> float:
        """By how much the relation fails, at its worst index."""
        equal, below = self._residuals([relation])(values)
        return float(np.concatenate([np.abs(equal), below]).max(initial=0))

    def feasible(self, names: Sequence[str], relations: Relations, purpose: str) -> Values | None:
        """Random values of the named arrays that meet the relations, along with the data; None if none are found."""
        shapes = [self.shape(name) for name in names]
        ends = np.cumsum([0, *(int(np.prod(shape)) for shape in shapes)])
        residuals = self._residuals(relations, searching=True)

        def named(point: np.ndarray) -> Values:
            parts = zip(names, ends, ends[1:], strict=False)
            return self.given | {name: self.shaped(name, point[start:end], ridge=0.5) for name, start, end in parts}

        generator = self.random(purpose)
        start = generator.uniform(-0.5, 2, ends[-1])
        for room in (0.01, 0.0) if generator.random() < 0.7 else (0.0,):
            with np.errstate(all="ignore"):
                point = project(lambda point: residuals(named(point)), start, room)
            if point is not None:
                return named(point)
        return None

    def _residuals(
        self, relations: Relations, *, searching: bool = False
    ) -> Callable[[Values], tuple[np.ndarray, np.ndarray]]:
        symbols = self.formulas.standard.symbols
        equal: list[Any] = []
        below: list[Any] = []
        for relation in relations:
            excess, axes = at_most_zero(relation)
            inside = _INSIDE if searching and is_strict(relation) else 0
            if isinstance(relation, Within):
                below.append(partial(_eigenvalues, vectorise(excess, symbols, axes), float(inside)))
            else:
                (equal if relation.sign == "=" else below).append(vectorise(excess + inside, symbols, axes))

        def stacked(functions: list[Any], values: Values) -> np.ndarray:
            return np.concatenate([np.empty(0), *(np.ravel(function(values)) for function in functions)])

        return lambda values: (stacked(equal, values), stacked(below, values))
