"""A Problem from stock SymPy expressions."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Literal, TypeAlias

import sympy
from sympy import Basic, Expr, Idx, Indexed, IndexedBase, Rational, Sum, Symbol, Tuple
from sympy.core.function import AppliedUndef
from sympy.core.symbol import Str

from derive.algebra.expr import Absolute, Compare, Entry, Index, Maximum, Opaque, Total, free_indices, size
from derive.algebra.quantity import Bound, Quantity
from derive.duality.problem import Constraint, Problem
from derive.errors import InputError

Array: TypeAlias = Symbol | IndexedBase
_SIGNS = {"==": "=", "<=": "<=", ">=": ">="}
_KEPT = (sympy.Add, sympy.Mul, sympy.Pow, sympy.exp, sympy.log, sympy.tanh, sympy.sign)
_READ = (*_KEPT, sympy.Abs, sympy.Max, sympy.Min, AppliedUndef)


def from_sympy(
    objective: Expr,
    constraints: Iterable[Basic] = (),
    *,
    variables: Iterable[Array],
    sense: Literal["min", "max"] = "min",
    signs: Iterable[IndexedBase] = (),
    definite: Iterable[IndexedBase] = (),
    title: str = "",
) -> Problem:
    """Constraints are `Eq`, `<=` or `>=`, and hold for every value of an index that no Sum binds.

    All that is not in `variables` is data. Its `positive` or `nonnegative` assumption is a declared fact. The arrays
    in `signs` hold -1 or +1, and those in `definite` are positive definite.
    """
    if sense not in ("min", "max"):
        raise InputError(f'the sense must be "min" or "max", not {sense!r}')
    if not isinstance(objective, Expr):
        raise InputError(f"the objective must be a SymPy expression, not {type(objective).__name__}")
    relations = [_checked(position, relation) for position, relation in enumerate(_listed(constraints), 1)]
    reader = _Reader([objective, *relations])
    goal = reader.read(objective, {})
    if loose := free_indices(goal):
        raise InputError(f"the objective has the index {loose[0]}, which no Sum binds")
    rows = tuple(
        Constraint(Compare(reader.read(r.lhs, {}), _SIGNS[r.rel_op], reader.read(r.rhs, {}))) for r in relations
    )
    unknowns, labels, matrices = (reader.names(group) for group in (variables, signs, definite))
    if not unknowns:
        raise InputError("name at least one variable")
    if both := [name for name in unknowns if name in labels + matrices]:
        raise InputError(f"{both[0]} is a variable, and only data can be declared signs or definite")
    quantities = [reader.variable(name) for name in unknowns]
    quantities += [
        reader.data(name, name in labels, name in matrices) for name in reader.arrays if name not in unknowns
    ]
    return Problem(sense, goal, rows, (*quantities, *reader.functions.values()), title)


def _listed(items: Iterable[Basic]) -> list[Basic]:
    return [items] if isinstance(items, Basic | bool) else list(items)


def _checked(position: int, relation: Basic) -> Basic:
    if isinstance(relation, bool) or relation in (sympy.true, sympy.false):
        raise InputError(
            f"constraint {position} is already {relation}: write Eq(a, b) for a == b, and give variables no sign "
            "assumption"
        )
    if getattr(relation, "rel_op", None) not in _SIGNS:
        raise InputError(f"constraint {position} must be an Eq, a <= or a >=, not {relation}")
    return relation


def _name(symbol: Basic) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]*", symbol.name):
        raise InputError(f"the name {symbol.name!r} must be letters, digits and underscores, such as xi_star")
    return symbol.name


def _size(low: Expr, high: Expr) -> Symbol:
    length = high - low + 1
    if low not in (0, 1) or not (length.is_Symbol or (length.is_Integer and length > 0)):
        raise InputError(
            f"an index must run over a whole axis, from 1 to n or from 0 to n - 1, not from {low} to {high}"
        )
    return size(_name(length) if length.is_Symbol else str(length))


class _Reader:
    def __init__(self, formulas: list[Basic]) -> None:
        self.arrays: dict[str, Array] = {}
        self.axes: dict[str, tuple[Symbol, ...]] = {}
        self.functions: dict[str, Quantity] = {}
        self.ranges: dict[Basic, set[Symbol]] = {}  # of each index, wherever it is stated
        for formula in formulas:
            for node in sympy.preorder_traversal(formula):
                for index, low, high in self._stated(node):
                    self.ranges.setdefault(index, set()).add(_size(low, high))
        self.sizes = {length.name for lengths in self.ranges.values() for length in lengths}

    @staticmethod
    def _stated(node: Basic) -> list[tuple[Basic, Expr, Expr]]:
        if isinstance(node, Sum):
            return list(node.limits)
        if isinstance(node, Idx) and node.upper is not None:
            return [(node, node.lower, node.upper)]
        if isinstance(node, Indexed) and node.base.shape and len(node.base.shape) == len(node.indices):
            return [(index, sympy.S.One, high) for index, high in zip(node.indices, node.base.shape, strict=True)]
        return []

    def _index(self, index: Basic, bound: dict[Basic, Index], within: Basic) -> Index:
        if not isinstance(index, Idx | Symbol):
            raise InputError(f"each index of {within} must be a plain symbol; give single entries symbols of their own")
        if index in bound:
            return bound[index]
        if len(self.ranges.get(index, ())) != 1:
            raise InputError(f"the range of {index} in {within} is unclear: declare it as Idx('{index}', (1, n))")
        return Index(_name(index), *self.ranges[index])

    def _entry(self, array: Array, indices: tuple[Index, ...]) -> Entry:
        name, axes = _name(array), tuple(index.size for index in indices)
        if self.axes.setdefault(name, axes) != axes:
            raise InputError(f"{name} is used with the shapes {self.axes[name]} and {axes}")
        if self.arrays.setdefault(name, array) != array:
            raise InputError(f"two different symbols are named {name}")
        return Entry(name, *indices)

    def read(self, node: Basic, bound: dict[Basic, Index]) -> Expr:
        if node.is_Rational or node in (sympy.E, sympy.pi):
            return node
        if node.is_Float:
            return Rational(repr(float(node)))
        if isinstance(node, Indexed):
            return self._entry(node.base, tuple(self._index(index, bound, node) for index in node.indices))
        if isinstance(node, Idx) or node in self.ranges:
            raise InputError(f"the index {node} is used as a number; put its values in an array")
        if isinstance(node, Symbol):
            return size(node.name) if node.name in self.sizes else self._entry(node, ())
        if isinstance(node, Sum):
            body = Sum(node.function, *node.limits[:-1]) if node.limits[1:] else node.function
            label, low, high = node.limits[-1]
            index = Index(_name(label), _size(low, high))
            return Total(self.read(body, {**bound, label: index}), index)
        args = [self.read(part, bound) for part in node.args] if isinstance(node, _READ) else []
        if isinstance(node, _KEPT):
            return node.func(*args)
        if isinstance(node, sympy.Abs | sympy.Max):
            return (Absolute if isinstance(node, sympy.Abs) else Maximum)(*args)
        if isinstance(node, sympy.Min):
            return -Maximum(*(-part for part in args))
        if isinstance(node, AppliedUndef) and all(isinstance(part, Entry) and not part.indices for part in args):
            self.functions[node.name] = Quantity(_name(node), role="function")
            return Opaque(Entry(node.name), Tuple(*(Str(part.name) for part in args)))
        raise InputError(f"cannot read {node}: use Symbol, IndexedBase, Sum, powers, exp, log, Abs, Max and Min")

    def names(self, arrays: Iterable[Array]) -> list[str]:
        names = [array.name if isinstance(array, Symbol | IndexedBase) else str(array) for array in _listed(arrays)]
        if missing := [name for name in names if name not in self.arrays]:
            raise InputError(f"{missing[0]} is no Symbol or IndexedBase of the problem")
        return list(dict.fromkeys(names))

    def variable(self, name: str) -> Quantity:
        if self.arrays[name].is_nonnegative or self.arrays[name].is_nonpositive or self.arrays[name].is_integer:
            raise InputError(f"the variable {name} must be plainly real: state its sign as a constraint")
        return Quantity(name, self.axes[name], "variable", shown=len(self.axes[name]))

    def data(self, name: str, signs: bool, definite: bool) -> Quantity:
        array, axes = self.arrays[name], self.axes[name]
        if definite and (len(axes) != 2 or axes[0] != axes[1]):
            raise InputError(f"{name} is declared definite, but it is not a square matrix")
        return Quantity(
            name,
            axes,
            shown=len(axes),
            signs=signs,
            low=Bound(Fraction(0), strict=bool(array.is_positive)) if array.is_nonnegative else None,
            high=Bound(Fraction(0), strict=bool(array.is_negative)) if array.is_nonpositive else None,
            definite="positive" if definite else "",
        )
