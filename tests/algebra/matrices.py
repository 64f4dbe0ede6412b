"""Matrix notation over the scalar nodes, so that tests read as the formulas do."""

from fractions import Fraction
from itertools import count

from sympy import S, sqrt

from derive.algebra import build
from derive.algebra.expr import Array, Compare, Delta, Entry, Index, Total, size
from derive.algebra.quantity import Bound, Quantity

m, n, p = size("m"), size("n"), size("p")
POSITIVE = Bound(Fraction(0), strict=True)
_serial = count()


def _indices(axes):
    return [Index(f"#t{next(_serial)}", axis) for axis in axes]


class Tensor:
    """Its axes, and a function from indices to an entry."""

    def __init__(self, axes, entry):
        self.axes, self.at = tuple(axes), entry

    def __add__(self, other):
        return Tensor(self.axes, lambda *at: self.at(*at) + other.at(*at))

    def __sub__(self, other):
        return self + -other

    def __neg__(self):
        return self * -1

    def __mul__(self, scalar):
        return Tensor(self.axes, lambda *at: self.at(*at) * scalar)

    def __truediv__(self, scalar):
        return self * (1 / S(scalar))

    def __matmul__(self, other):
        def entry(*at):
            (inner,), cut = _indices(other.axes[:1]), len(self.axes) - 1
            return Total(self.at(*at[:cut], inner) * other.at(inner, *at[cut:]), inner)

        axes = self.axes[:-1] + other.axes[1:]
        return Tensor(axes, entry) if axes else entry()

    def __getitem__(self, index):
        return Tensor(self.axes[1:], lambda *at: self.at(index, *at)) if self.axes[1:] else self.at(index)

    @property
    def T(self):
        return Tensor(self.axes[::-1], lambda *at: self.at(*at[::-1]))

    @property
    def whole(self):
        indices = _indices(self.axes)
        return Array(self.at(*indices), *indices)


def named(name, *axes):
    return Tensor(axes, lambda *at: Entry(name, *at))


def eye(order):
    return Tensor((order, order), Delta)


def ones(length):
    return Tensor((length,), lambda _: S.One)


def diag(vector):
    return Tensor(vector.axes * 2, lambda row, column: Delta(row, column) * vector.at(row))


def outer(left, right):
    return Tensor(left.axes + right.axes, lambda row, column: left.at(row) * right.at(column))


def inv(matrix):
    return Tensor(matrix.axes, lambda row, column: build.inverse_entry(matrix.whole, row, column))


def det(matrix):
    return build.determinant(matrix.whole)


def trace(matrix):
    (index,) = _indices(matrix.axes[:1])
    return Total(matrix.at(index, index), index)


def length(vector):
    (index,) = _indices(vector.axes)
    return sqrt(Total(vector.at(index) ** 2, index))


def summed(tensor, index):
    return Tensor(tensor.axes, lambda *at: Total(tensor.at(*at), index))


def psd(matrix, strictly=False):
    return build.semidefinite(matrix.whole, strictly)


def holds(left, sign, right=0):
    """The comparison at every entry. A scalar on the right is compared with each."""
    if not isinstance(left, Tensor):
        return Compare(left, sign, right)
    at = [Index(letter, axis) for letter, axis in zip("rs", left.axes, strict=False)]
    return Compare(left.at(*at), sign, right.at(*at) if isinstance(right, Tensor) else right)


def declared(nodes, variables="", multipliers="", **facts):
    """A quantity for each array in the nodes, with the shape of its use."""
    entries = {e.name: e for node in nodes for e in sorted(node.atoms(Entry), key=str) if e.name.isidentifier()}
    roles = dict.fromkeys(variables.split(), "variable") | dict.fromkeys(multipliers.split(), "multiplier")
    names = [name for name in dict.fromkeys([*roles, *sorted(entries)]) if name in entries]
    known = {
        name: {"role": roles.get(name, "data"), "shown": len(entries[name].indices) // 3} | facts.get(name, {})
        for name in names
    }
    return tuple(Quantity(name, tuple(index.size for index in entries[name].indices), **known[name]) for name in names)
