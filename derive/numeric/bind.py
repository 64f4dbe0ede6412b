"""Data joined to a problem's symbols, and checked against all that the problem declares of them."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np
from sympy import Symbol

from derive.algebra.expr import Index, names_in
from derive.algebra.quantity import Quantity
from derive.duality.problem import Problem
from derive.errors import InputError
from derive.numeric.columns import LabelColumn, from_table
from derive.numeric.data import Arrays, Numbers, Table, parse_number
from derive.numeric.data.numbers import is_worth_filling
from derive.numeric.data.sparse import as_floats
from derive.numeric.declared import check_facts
from derive.numeric.implied import block_orders, class_rows, picking

Data = Table | Arrays | Mapping[str, Any]
Settings = Mapping[str, Any]

_LARGEST_SIZE = 10**6


@dataclass(frozen=True)
class Instance:
    numbers: Mapping[str, Numbers]
    sizes: Mapping[Symbol, int]
    labels: tuple[str, str] | None = None  # the user's names for -1 and +1
    label_column: LabelColumn | None = None
    classes: tuple[str, ...] = ()  # their names in order, where there may be more than two

    @property
    def values(self) -> dict[str, np.ndarray]:
        return {name: numbers.floats for name, numbers in self.numbers.items()}


def settable(problem: Problem) -> list[str]:
    """The names that data or a setting may give."""
    sizes = [size.name for size in _sizes(problem) if not size.name.isdigit()]
    return [q.classes_of or q.name for q in problem.quantities if q.role == "data" and not q.picks] + sizes


def bind(problem: Problem, data: Data, settings: Settings | None = None) -> Instance:
    """Settings take precedence over the data. One number may stand for every entry of an array."""
    settings, known = settings or {}, settable(problem)
    for name in settings:
        if name not in known:
            raise InputError(f"the problem has no data named {name!r}; it takes {', '.join(known) or 'none'}")
    used = names_in(problem.objective).union(*(names_in(constraint.relation) for constraint in problem.constraints))
    needed = [q for q in problem.quantities if q.role == "data" and q.name in used and not q.picks]

    labels = column = classes = None
    given: dict[str, Any]
    if isinstance(data, Table):
        bound = from_table([quantity for quantity in needed if quantity.name not in settings], data)
        given, labels, column, classes = bound.arrays, bound.labels, bound.column, bound.classes
    elif isinstance(data, Arrays):
        given = {
            name: read() if name in known and name not in settings else None for name, read in data.readers.items()
        }
    else:
        given = dict(data)
    offered = list(given)
    given = {name: _numbers(name, value) for name, value in {**given, **settings}.items() if name in known}
    order: tuple[str, ...] = ()
    for quantity in needed:
        if (name := quantity.classes_of) and (name in given or classes is not None):
            given[quantity.name], order = class_rows(name, given[name].floats if name in given else np.array(classes))
        if quantity.name not in given:
            raise InputError(_missing(quantity, [name for name in offered if name not in known]))

    numbers = {q.name: _with_rank(q, given[q.name], spread=q.name in settings) for q in needed}
    sizes = _read_sizes(problem, numbers, given)
    for quantity in needed:
        shape, own = tuple(sizes[axis] for axis in quantity.axes), numbers[quantity.name]
        if own.shape != shape:
            own = Numbers(np.full(shape, own.floats), np.broadcast_to(own.written, shape))
        if quantity.signs and len(pair := np.unique(own.floats)) == 2 and list(pair) != [-1, 1]:
            own, labels = Numbers.of(np.where(own.floats == pair[0], -1, 1)), (f"{pair[0]:g}", f"{pair[1]:g}")
        check_facts(quantity, own.floats)
        numbers[quantity.name] = own
    numbers |= {q.name: Numbers.of(picking(q, sizes)) for q in problem.quantities if q.picks}
    return Instance(numbers, sizes, labels, column, order)


def _missing(quantity: Quantity, strangers: list[str]) -> str:
    name = quantity.classes_of or quantity.name
    advice = "give a data file that holds it" if quantity.axes else f"give it with --set {name}=VALUE"
    aside = f" (the problem does not use {', '.join(map(repr, strangers[:5]))})" if strangers else ""
    return f"the data have no {name}: {advice}{aside}"


def _numbers(name: str, value: Any) -> Numbers:
    if isinstance(value, Numbers):
        return value
    try:
        if hasattr(value, "tocsr"):
            if value.ndim == 2 and not is_worth_filling(value.shape, value.nnz):
                return Numbers.of(as_floats(value))
            value = value.toarray()
        array = np.asarray(value)
        if array.dtype.kind in "OU":
            exact = [t if isinstance(t, Fraction) else parse_number(str(t)) for t in array.ravel().tolist()]
            return Numbers.of(np.array(exact, dtype=object).reshape(array.shape))
        if array.dtype.kind not in "fiub":
            raise TypeError
        return Numbers.of(array.astype(int) if array.dtype.kind == "b" else array)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} is not a rectangular array of real numbers") from None


def _with_rank(quantity: Quantity, numbers: Numbers, spread: bool) -> Numbers:
    """Take a column for a vector, and a list of numbers for samples with one feature."""
    rank, shape = len(quantity.axes), numbers.shape
    if 0 in shape:
        raise InputError(f"{quantity.name} is empty")
    if len(shape) == rank or (spread and not shape):
        return numbers
    if len(shape) > rank and sum(length > 1 for length in shape) <= rank <= 1:
        shape = (numbers.floats.size,) * rank
    elif (len(shape), rank, quantity.shown) == (1, 2, 1):
        shape = (*shape, 1)
    else:
        declared = " by ".join(axis.name for axis in quantity.axes) if rank > 1 else ("one number", "a vector")[rank]
        raise InputError(f"{quantity.name} must be {declared}, but {_described(shape)}")
    return Numbers(np.asarray(numbers.floats).reshape(shape), np.asarray(numbers.written).reshape(shape))


def _described(shape: tuple[int, ...]) -> str:
    if len(shape) > 1:
        return f"is {' by '.join(map(str, shape))}"
    return f"has {shape[0]} entries" if shape else "is one number"


def _sizes(problem: Problem) -> list[Symbol]:
    parts = [problem.objective, *(constraint.relation for constraint in problem.constraints)]
    sizes = {index.size for part in parts for index in part.atoms(Index)}
    sizes |= {symbol for part in parts for symbol in part.atoms(Symbol)}
    return sorted(sizes.union(*(variable.axes for variable in problem.variables)), key=str)


def _read_sizes(problem: Problem, numbers: Mapping[str, Numbers], given: Mapping[str, Numbers]) -> dict[Symbol, int]:
    found: dict[Symbol, tuple[int, str]] = {}
    for size in _sizes(problem):
        if size.name.isdigit():
            found[size] = int(size.name), f"the problem says {size.name}"
        elif size.name in given and size.name not in problem.symbols:
            value = given[size.name].floats
            if value.shape or not 1 <= value <= _LARGEST_SIZE or value != int(value):
                raise InputError(f"the size {size.name} must be a whole number from 1 to {_LARGEST_SIZE:,}")
            found[size] = int(value), f"{size.name} is given as {int(value)}"
    for name, own in numbers.items():
        for axis, length in zip(problem.symbols[name].axes, own.shape, strict=False):
            known, source = found.setdefault(axis, (length, f"{name} makes {axis.name} = {length}"))
            if known != length:
                raise InputError(f"shapes disagree: {name} {_described(own.shape)}, but {source}")
    orders = {quantity.axes[0] for quantity in problem.quantities if quantity.picks}
    for size in _sizes(problem):
        if size not in found and size not in orders:
            raise InputError(f"no array shows the size {size.name}: give it with --set {size.name}=VALUE")
    sizes = {size: length for size, (length, _) in found.items()}
    return block_orders(problem.quantities, sizes) | sizes
