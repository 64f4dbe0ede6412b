"""A derivation with numbers for its data, in floats or in fractions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import Any

import numpy as np

from derive.algebra.expr import Inverse, Within
from derive.algebra.lambdify import Output, Values, inverse_key, vectorise_all
from derive.duality.derivation import Derivation
from derive.duality.problem import Problem
from derive.numeric.data.sparse import Sparse
from derive.numeric.structure import Symbols, differentiated, magnitude, multiplied_out
from solve.arithmetic import inverse, zeros
from solve.solution import Sums

Point = dict[str, np.ndarray]


@dataclass(frozen=True)
class Layout:
    """Named arrays, laid end to end in one vector."""

    shapes: Mapping[str, tuple[int, ...]]
    like: np.ndarray
    symmetric: tuple[str, ...] = ()  # along their last two axes

    @cached_property
    def spans(self) -> dict[str, slice]:
        ends = [0, *accumulate(map(prod, self.shapes.values()))]
        return {name: slice(*ends[k : k + 2]) for k, name in enumerate(self.shapes)}

    @property
    def size(self) -> int:
        return sum(map(prod, self.shapes.values()))

    def split(self, vector: np.ndarray) -> Point:
        return {name: vector[span].reshape(self.shapes[name]) for name, span in self.spans.items()}

    def join(self, arrays: Mapping[str, np.ndarray]) -> np.ndarray:
        return flat([arrays[name] for name in self.shapes], self.like)

    def zeros(self) -> Point:
        return self.split(zeros(self.size, self.like))

    def order(self, name: str) -> int:
        """That of the array's symmetric matrices, or 0."""
        return self.shapes[name][-1] if name in self.symmetric else 0

    def symmetrised(self, point: Point) -> Point:
        return point | {name: (point[name] + point[name].swapaxes(-1, -2)) / 2 for name in self.symmetric}


def flat(arrays: Iterable[Any], like: np.ndarray) -> np.ndarray:
    return np.concatenate([like[:0], *map(np.ravel, arrays)])


@dataclass(frozen=True)
class Model:
    derivation: Derivation
    data: Values  # arrays by name, and sizes by Symbol
    exact: bool = False

    @property
    def like(self) -> np.ndarray:
        """An empty array of this model's kind of number."""
        return np.empty(0, dtype=object if self.exact else float)

    @property
    def symbols(self) -> Symbols:
        return self.derivation.standard.quantities

    @cached_property
    def constraints(self) -> tuple[Output, ...]:
        return tuple((c.expression, c.indices) for c in self.derivation.standard.constraints)

    @cached_property
    def variables(self) -> Layout:
        return self.layout(variable.name for variable in self.derivation.standard.variables)

    @cached_property
    def multipliers(self) -> Layout:
        """All of them, in the order of the constraints."""
        return self.layout(constraint.multiplier for constraint in self.derivation.standard.constraints)

    @cached_property
    def equalities(self) -> np.ndarray:
        """For each entry of each constraint, whether it is an equality."""
        kinds = [constraint.is_equality for constraint in self.derivation.standard.constraints]
        return np.repeat(np.array(kinds, dtype=bool), np.array([self.count(c) for c in self.constraints], dtype=int))

    @cached_property
    def matrix_inequalities(self) -> tuple[str, ...]:
        """The names of their multipliers."""
        return tuple(c.multiplier for c in self.derivation.standard.constraints if isinstance(c.relation, Within))

    @cached_property
    def has_matrices(self) -> bool:
        """Whether it has a symmetric unknown, or a matrix inequality on either side."""
        in_dual = self.derivation.dual.constraints if self.derivation.dual else ()
        symmetric = self.variables.symmetric + self.multipliers.symmetric
        return bool(symmetric) or any(isinstance(condition, Within) for condition in in_dual)

    @property
    def has_kinks(self) -> bool:
        """Whether it has a norm, so that stationarity bounds a subgradient."""
        return any(condition.sign != "=" for condition in self.derivation.kkt.stationarity)

    @cached_property
    def sparse(self) -> tuple[str, ...]:
        """The names of the data that are held sparse."""
        return tuple(name for name, array in self.data.items() if isinstance(array, Sparse))

    @cached_property
    def _values(self) -> dict[Any, Any]:
        formulas = (minimiser.expression for minimiser in self.derivation.minimisers)
        definite = any(quantity.definite == "positive" for quantity in self.symbols)
        inverted = {entry.name for formula in formulas for entry in formula.atoms(Inverse)} if definite else set()
        return {**self.data, **{inverse_key(n): inverse(self.data[n]) for n in inverted & set(self.data)}}

    def origin(self) -> Point:
        """Zero for the author's variables, and for those that lifting added, the terms that they stand for."""
        point = self.variables.zeros()
        for lift in self.derivation.lifts:
            (value,) = self.evaluate([(lift.term, lift.entry.indices)], point)
            point[lift.entry.name] = np.where(np.isfinite(value), value, 0)
        return point

    def with_standard(self, standard: Problem) -> "Model":
        """The same data under a rewritten problem."""
        return replace(self, derivation=replace(self.derivation, standard=standard))

    def layout(self, names: Iterable[str]) -> Layout:
        symbols = self.derivation.standard.symbols
        shapes = {name: tuple(self.length(axis) for axis in symbols[name].axes) for name in names}
        return Layout(shapes, self.like, tuple(name for name in shapes if symbols[name].is_symmetric))

    def length(self, size: Any) -> int:
        return self.data[size] if size in self.data else int(size.name)

    def shape(self, output: Output) -> tuple[int, ...]:
        return tuple(self.length(index.size) for index in output[1])

    def count(self, output: Output) -> int:
        return prod(self.shape(output))

    def compile(self, outputs: Sequence[Output], picked: Sequence[Any] = ()) -> Callable[..., list[np.ndarray]]:
        """The lambdified formulas, as a function of a point and of the places of any picked indices."""
        function, dtype = self.compile_sparse(outputs, picked), self.like.dtype
        return lambda point, *picks: [np.asarray(array, dtype) for array in function(point, *picks)]

    def compile_sparse(self, outputs: Sequence[Output], picked: Sequence[Any] = ()) -> Callable[..., list[Any]]:
        """The same, but a value that sparse data leave sparse is not filled in."""
        if self.sparse:
            outputs = [(multiplied_out(expression, self.sparse), axes) for expression, axes in outputs]
        vectorised, values = vectorise_all(outputs, self.derivation.standard.symbols, picked), self._values
        return lambda point, *picks: vectorised({**values, **point}, *picks, exact=self.exact)

    def evaluate(self, outputs: Sequence[Output], point: Point) -> list[np.ndarray]:
        return self.compile(outputs)(point) if outputs else []

    def sums(self, outputs: Sequence[Output], point: Point) -> list[Sums]:
        arrays = self.evaluate([*outputs, *((magnitude(expression), axes) for expression, axes in outputs)], point)
        return list(map(Sums, arrays[: len(outputs)], arrays[len(outputs) :]))

    def jacobian(self, outputs: Sequence[Output], layout: Layout) -> Callable[[Point], np.ndarray]:
        """The matrix with a row for each entry of each formula, and a column for each entry of the layout."""
        ends = [0, *accumulate(map(self.count, outputs))]
        blocks = [
            (slice(*ends[k : k + 2]), span, slope)
            for k, output in enumerate(outputs)
            for name, span in layout.spans.items()
            if (slope := differentiated(output, name, self.symbols))[0] != 0
        ]
        slopes = self.compile([slope for _, _, slope in blocks])

        def matrix(point: Point) -> np.ndarray:
            whole = zeros((ends[-1], layout.size), self.like)
            for (rows, columns, _), block in zip(blocks, slopes(point), strict=True):
                whole[rows, columns] = block.reshape(whole[rows, columns].shape)
            return whole

        return matrix
