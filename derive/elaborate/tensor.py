"""Vectors and matrices as functions of their indices, so that shapes are checked before any entry is built."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

from sympy import Add, Expr, Mul, S, Symbol

from derive.algebra.expr import Delta, Index, size
from derive.read.tree import Node


class Unlowerable(Exception):
    """The formula has no meaning that we can give it."""

    def __init__(self, message: str, node: Node | None = None) -> None:
        super().__init__(message)
        self.node = node


class UnknownSymbol(Unlowerable):
    pass


class Beyond(Unlowerable):
    """No other choice of shapes would help."""


class ShapeError(Unlowerable):
    """The formula is meaningless under the symbols' shapes."""


class UnboundIndex(ShapeError):
    pass


class Dim:
    """The length of an axis: a name, a number, or both. Lengths that must agree are merged."""

    def __init__(self, name: str = "") -> None:
        self._parent: Dim | None = None
        self._name, self._length = ("", name) if name.isdigit() else (name, "")

    @property
    def root(self) -> "Dim":
        return self._parent.root if self._parent else self

    @property
    def name(self) -> str:
        return self.root._name or self.root._length

    @property
    def length(self) -> int:
        """0 unless the formula fixes it."""
        return int(self.root._length or 0)

    @property
    def size(self) -> Symbol:
        if not self.name:
            raise Unlowerable("nothing says how far one of its indices runs")
        return size(self.name)

    def merge(self, other: "Dim") -> None:
        mine, theirs = self.root, other.root
        for one, two in ((mine._name, theirs._name), (mine._length, theirs._length)):
            if one and two and one != two:
                raise ShapeError(f"an axis of length {one} meets one of length {two}")
        if mine is not theirs:
            mine._name, mine._length = mine._name or theirs._name, mine._length or theirs._length
            theirs._parent = mine


def position(number: int, dim: Dim) -> Index:
    """The index that stands for one fixed place, counted from 1."""
    return Index(str(number), dim.size)


def is_position(index: Index) -> bool:
    return index.name.isdigit()


class Slot:
    """An index as the author uses it. Its range is known only once the whole formula has been read."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.dim = Dim()

    @property
    def index(self) -> Index:
        return Index(self.name, self.dim.size)


@dataclass(frozen=True)
class Tensor:
    dims: tuple[Dim, ...]
    at: Callable[..., Expr]  # takes one Index for each of `dims`
    row: bool = False  # a transposed vector
    constant: bool = False  # a plain number, which stands for a vector of that number as well

    @property
    def rank(self) -> int:
        return len(self.dims)

    @property
    def kind(self) -> str:
        return ("a number", "a row vector" if self.row else "a vector", "a matrix", "an array")[min(self.rank, 3)]


def scalar(value: Expr) -> Tensor:
    return Tensor((), lambda: value, constant=value.is_Number)


def mapped(function: Callable[..., Expr], *parts: Tensor) -> Tensor:
    """Applies a function entry by entry. Numbers are spread over the others' shape."""
    widest = max(parts, key=lambda part: part.rank)
    for part in parts:
        if part.rank not in (0, widest.rank):
            raise ShapeError(f"it combines {widest.kind} with {part.kind}")
        for mine, theirs in zip(part.dims, widest.dims, strict=False):
            mine.merge(theirs)

    def at(*where: Index) -> Expr:
        return function(*(part.at(*where[: part.rank]) for part in parts))

    return Tensor(widest.dims, at, widest.row, all(part.constant for part in parts))


def transposed(tensor: Tensor) -> Tensor:
    if tensor.rank == 2:
        return Tensor(tensor.dims[::-1], lambda i, j: tensor.at(j, i))
    return Tensor(tensor.dims, tensor.at, not tensor.row) if tensor.rank == 1 else tensor


def indexed(tensor: Tensor, slots: list[Slot]) -> Tensor:
    """Fixes the leading axes."""
    if len(slots) > tensor.rank:
        raise ShapeError(f"{tensor.kind} carries {len(slots)} {'index' if len(slots) == 1 else 'indices'}")
    for slot, dim in zip(slots, tensor.dims, strict=False):
        slot.dim.merge(dim)
    if not slots:
        return tensor
    return Tensor(tensor.dims[len(slots) :], lambda *rest: tensor.at(*(slot.index for slot in slots), *rest))


def listed(dims: tuple[Dim, ...], entry: Callable[..., Expr], row: bool = False) -> Tensor:
    """An array of fixed lengths, given the entry at each of its places, counted from 0."""

    def at(*where: Index) -> Expr:
        choices = [
            [(int(index.name) - 1, S.One)]
            if is_position(index)
            else [(k, Delta(index, position(k + 1, dim))) for k in range(dim.length)]
            for index, dim in zip(where, dims, strict=True)
        ]
        if any(k >= dim.length for own, dim in zip(choices, dims, strict=True) for k, _ in own):
            raise ShapeError("it asks for an entry past the last")
        return Add(*(Mul(*(d for _, d in cell), entry(*(k for k, _ in cell))) for cell in product(*choices)))

    return Tensor(dims, at, row)
