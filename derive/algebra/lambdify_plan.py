"""An indexed formula as a sequence of whole-array operations.

A sum of products becomes pairwise contractions, the smallest first. Operations carry no index names, so a factor
that occurs twice under different indices is computed once.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from string import ascii_lowercase
from typing import Any, Literal

import sympy
from sympy import Basic, Expr, Symbol
from sympy.core.symbol import Str

from derive.algebra import expr as nodes
from derive.algebra.expr import Delta, Entry, Index, Total, free_indices, fresh, names_in
from derive.errors import InputError

Source = tuple[Literal["array", "inverse", "size", "pick"], Any]

_UNARY = {sympy.exp: "exp", sympy.log: "log", sympy.tanh: "tanh", sympy.sign: "sign", nodes.Absolute: "abs"}
_SIGNS = {"=": "==", "!=": "!=", "<": "<", "<=": "<=", ">": ">", ">=": ">="}


class Operation(Expr):
    """A template of code, and the generated names that fill it."""

    is_commutative = True

    @property
    def template(self) -> str:
        return self.args[0].name

    @property
    def operands(self) -> tuple[Symbol, ...]:
        return self.args[1:]


@dataclass(frozen=True)
class Tensor:
    name: Symbol
    axes: tuple[Index, ...] = ()


class Plan:
    """Collects the operations for some formulas. A picked index runs over given places and not its whole range."""

    def __init__(self, picked: Sequence[Index] = ()) -> None:
        self.picked = tuple(picked)
        self.numbers = Symbol("numbers")
        self.sources: dict[Source, Symbol] = {}
        self._names: dict[Operation, Symbol] = {}

    @property
    def assignments(self) -> list[tuple[Symbol, Operation]]:
        return [(name, operation) for operation, name in self._names.items()]

    def output(self, expression: Expr, axes: tuple[Index, ...]) -> Symbol:
        return self._filled(self._tensor(expression), axes)

    def _emit(self, template: str, *operands: Symbol) -> Symbol:
        return self._names.setdefault(Operation(Str(template), *operands), Symbol(f"t{len(self._names)}"))

    def _source(self, *source: Any) -> Symbol:
        return self.sources.setdefault(source, Symbol(f"a{len(self.sources)}"))

    def _pick(self, index: Index) -> Symbol | None:
        return self._source("pick", self.picked.index(index)) if index in self.picked else None

    def _places(self, index: Index) -> Tensor:
        return Tensor(self._pick(index) or self._emit("arange({})", self._source("size", index.size)), (index,))

    def _aligned(self, tensor: Tensor, axes: tuple[Index, ...]) -> Symbol:
        """The tensor, ready to broadcast over `axes`."""
        order = tuple(tensor.axes.index(axis) for axis in axes if axis in tensor.axes)
        name = tensor.name if list(order) == sorted(order) else self._emit(f"{{}}.transpose{order}", tensor.name)
        if not order or set(axes[-len(order) :]) == set(tensor.axes):
            return name
        return self._emit(f"{{}}[{', '.join(':' if axis in tensor.axes else 'None' for axis in axes)}]", name)

    def _filled(self, tensor: Tensor, axes: tuple[Index, ...]) -> Symbol:
        name = self._aligned(tensor, axes)
        if len(tensor.axes) == len(axes):
            return name
        lengths = [self._places(axis).name for axis in axes]
        return self._emit(f"spread({{}}, ({'len({}), ' * len(axes)}))", name, *lengths)

    def _map(self, template: str, *tensors: Tensor) -> Tensor:
        widest_first = sorted(tensors, key=lambda tensor: -len(tensor.axes))
        axes = tuple(dict.fromkeys(axis for tensor in widest_first for axis in tensor.axes))
        return Tensor(self._emit(template, *(self._aligned(tensor, axes) for tensor in tensors)), axes)

    def _fold(self, template: str, tensors: Iterable[Tensor]) -> Tensor:
        """Join by a commutative operation, in an order that does not depend on the names of indices."""
        ordered = sorted(tensors, key=lambda tensor: (len(tensor.axes), tensor.name.name))
        return reduce(lambda left, right: self._map(template, left, right), ordered)

    def _tensor(self, node: Basic) -> Tensor:
        if node.is_Rational:
            return Tensor(self._emit(f"{{}}.ratio({node.p}, {node.q})", self.numbers))
        if node.is_Float or node.is_NumberSymbol:
            return Tensor(self._emit(f"asarray({float(node)!r})"))
        if node.is_Symbol:
            return Tensor(self._emit("{}.ratio({}, 1)", self.numbers, self._source("size", node)))
        if isinstance(node, Index):
            return self._map("({} + 1)", self._places(node))
        if isinstance(node, Entry):
            return self._entry(node)
        if node.is_Add:
            return self._fold("{} + {}", map(self._tensor, node.args))
        if node.is_Mul or isinstance(node, Total):
            return self._fold("{} + {}", (self._product(*term) for term in _terms([node], ())))
        if node.is_Pow:
            if node.exp.is_Integer:
                return self._map(f"{{}} ** {int(node.exp)}", self._tensor(node.base))
            return self._map("{} ** {}", self._tensor(node.base), self._tensor(node.exp))
        if isinstance(node, sympy.log) and isinstance(node.args[0] - 1, sympy.exp):
            return self._map("logaddexp(0, {})", self._tensor((node.args[0] - 1).args[0]))
        if isinstance(node, sympy.log) and is_sum_of_exponentials(total := node.args[0]):
            outer = free_indices(total)
            exponents = self._filled(self._tensor(total.body.args[0]), (*outer, *total.indices))
            return Tensor(self._emit(f"log_sum_exp({{}}, {len(total.indices)})", exponents), outer)
        if isinstance(node, sympy.log) and isinstance(node.args[0], nodes.Determinant):
            return self._of_matrix("log_det({})", node.args[0].matrix)
        if isinstance(node, nodes.Determinant):
            return self._of_matrix("det({})", node.matrix)
        if isinstance(node, nodes.Inverted):
            whole = self._of_matrix("inverted({})", node.matrix)
            return self._at(whole.name, (*whole.axes, *node.args[1:]), taken=whole.axes)
        if type(node) in _UNARY:
            return self._map(_UNARY[type(node)] + "({})", self._tensor(node.args[0]))
        if isinstance(node, nodes.Maximum):
            return self._fold("maximum({}, {})", map(self._tensor, node.args))
        if isinstance(node, Delta | nodes.Holds):
            truth = nodes.Compare(node.args[0], "=", node.args[1]) if isinstance(node, Delta) else node.args[0]
            return self._map("{}.indicator({})", Tensor(self.numbers), self._truth(truth))
        if isinstance(node, nodes.Greatest):
            body, allowed, index = self._tensor(node.args[0]), self._truth(node.args[1]), node.args[2]
            axes = (*free_indices(node), index)
            return Tensor(
                self._emit("greatest({}, {})", self._filled(body, axes), self._filled(allowed, axes)), axes[:-1]
            )
        raise InputError("the problem holds a function that is not specified, so it has no numerical value")

    def _truth(self, node: Basic) -> Tensor:
        if isinstance(node, nodes.Compare):
            return self._map(f"{{}} {_SIGNS[node.sign]} {{}}", self._tensor(node.left), self._tensor(node.right))
        if isinstance(node, nodes.Implies):
            return self._map("logical_or(logical_not({}), {})", *map(self._truth, node.args))
        if isinstance(node, nodes.Exists | nodes.ForAll):
            axes = free_indices(node)
            filled = self._filled(self._truth(node.args[0]), (*axes, node.args[1]))
            return Tensor(self._emit("{}.any(-1)" if isinstance(node, nodes.Exists) else "{}.all(-1)", filled), axes)
        every = isinstance(node, nodes.AllOf)
        parts = [*map(self._truth, node.args)] or [Tensor(self._emit(f"asarray({every})"))]
        return self._fold("logical_and({}, {})" if every else "logical_or({}, {})", parts)

    def _of_matrix(self, template: str, matrix: nodes.Array) -> Tensor:
        """A function of a stack of matrices, with the axes of the stack."""
        own, stack = {index: fresh(index.size) for index in matrix.indices}, free_indices(matrix)
        filled = self._filled(self._tensor(matrix.body.xreplace(own)), (*stack, *own.values()))
        return Tensor(self._emit(template, filled), stack)

    def _entry(self, entry: Entry) -> Tensor:
        source = self._source("inverse" if isinstance(entry, nodes.Inverse) else "array", entry.name)
        return self._at(source, entry.indices)

    def _at(self, name: Symbol, indices: tuple[Index, ...], taken: tuple[Index, ...] = ()) -> Tensor:
        """An array at these indices. Along those that are `taken` it holds only the picked places already."""
        axes = tuple(dict.fromkeys(indices))
        if len(axes) < len(indices):
            pattern = _pattern([indices], axes)
            name = self._emit("{}.diagonal()" if len(indices) == 2 else f"einsum('{pattern}', {{}})", name)
        picks = [None if axis in taken else self._pick(axis) for axis in axes]
        if any(picks):
            slots = ", ".join("{}" if pick else "None" for pick in picks)
            name = self._emit(f"take({{}}, {slots})", name, *filter(None, picks))
        return Tensor(name, axes)

    def _factor(self, factor: Expr, product: Sequence[Expr]) -> Tensor:
        if isinstance(factor, sympy.log):
            weights = {name for other in product if not other.has(sympy.log) for name in names_in(other)}
            if weights & names_in(factor) and not factor.has(sympy.exp):
                return self._map("log_beside_zero({})", self._tensor(factor.args[0]))
        return self._tensor(factor)

    def _product(self, factors: list[Expr], bound: tuple[Index, ...]) -> Tensor:
        tensors = [self._factor(factor, factors) for factor in _without_overflow(factors)]
        used = {axis for tensor in tensors for axis in tensor.axes}
        scalars = [self._tensor(index.size) for index in bound if index not in used]
        scalars += [tensor for tensor in tensors if not tensor.axes]
        tensors = [tensor for tensor in tensors if tensor.axes]

        def needed(without: Sequence[int]) -> set[Index]:
            rest = (tensor for number, tensor in enumerate(tensors) if number not in without)
            return (used - set(bound)).union(*(tensor.axes for tensor in rest))

        def cost(pair: tuple[int, int]) -> tuple[int, int, bool]:
            left, right = (set(tensors[number].axes) for number in pair)
            return len(left | right), len((left | right) & needed(pair)), not left & right

        tensors = [self._summed(tensor, needed([number])) for number, tensor in enumerate(tensors)]
        while len(tensors) > 1:
            pair = min(combinations(range(len(tensors)), 2), key=cost)
            joined = self._contracted(tensors[pair[0]], tensors[pair[1]], needed(pair))
            tensors = [tensor for number, tensor in enumerate(tensors) if number not in pair]
            (tensors if joined.axes else scalars).append(joined)
        return self._fold("{} * {}", [*scalars, *tensors] or [self._tensor(sympy.S.One)])

    def _summed(self, tensor: Tensor, needed: set[Index]) -> Tensor:
        gone = tuple(place for place, axis in enumerate(tensor.axes) if axis not in needed)
        if not gone:
            return tensor
        return Tensor(self._emit(f"{{}}.sum({gone})", tensor.name), tuple(a for a in tensor.axes if a in needed))

    def _contracted(self, left: Tensor, right: Tensor, needed: set[Index]) -> Tensor:
        left, right = sorted((left, right), key=lambda tensor: (len(tensor.axes), tensor.name.name))
        shared = [axis for axis in left.axes if axis in right.axes]
        if needed.issuperset(shared):
            return self._map("{} * {}", left, right)
        axes = tuple(axis for axis in dict.fromkeys(left.axes + right.axes) if axis in needed)
        if len(shared) == 1 and len(right.axes) <= 2:
            first = "{}" if left.axes[-1] == shared[0] else "{}.T"
            second = "{}" if right.axes[0] == shared[0] else "{}.T"
            return Tensor(self._emit(f"dot({first}, {second})", left.name, right.name), axes)
        pattern = _pattern([left.axes, right.axes], axes)
        return Tensor(self._emit(f"einsum('{pattern}', {{}}, {{}})", left.name, right.name), axes)


def is_sum_of_exponentials(node: Basic) -> bool:
    return isinstance(node, Total) and isinstance(node.body, sympy.exp)


def _without_overflow(factors: list[Expr]) -> list[Expr]:
    """exp(u) exp(-t) and exp(u) / Σ exp(v) as one exponential, unless that needs a larger array."""
    exponents = {factor: factor.args[0] for factor in factors if isinstance(factor, sympy.exp)}
    for factor in factors:
        if factor.is_Pow and factor.exp == -1 and is_sum_of_exponentials(factor.base):
            exponents[factor] = -sympy.log(factor.base)
    joined = sympy.Add(*(exponents.get(factor, 0) for factor in factors))
    if len(exponents) < 2 or all(len(free_indices(factor)) < len(free_indices(joined)) for factor in exponents):
        return factors
    return [*(factor for factor in factors if factor not in exponents), sympy.exp(joined, evaluate=False)]


def _pattern(operands: Sequence[Sequence[Index]], result: Sequence[Index]) -> str:
    letters = dict(zip(dict.fromkeys(axis for axes in operands for axis in axes), ascii_lowercase, strict=False))
    *inputs, output = ("".join(letters[axis] for axis in axes) for axes in (*operands, result))
    return f"{','.join(inputs)}->{output}"


def _terms(factors: list[Expr], bound: tuple[Index, ...]) -> list[tuple[list[Expr], tuple[Index, ...]]]:
    """A product under sums as flat products, opening each bracket that would otherwise be built as a large array."""
    for place, factor in enumerate(factors):
        rest = factors[:place] + factors[place + 1 :]
        if factor.is_Mul:
            return _terms([*rest, *factor.args], bound)
        if isinstance(factor, Total):
            renamed = {index: fresh(index.size) for index in factor.indices}
            return _terms([*rest, factor.body.xreplace(renamed)], (*bound, *renamed.values()))
        if bound and factor.is_Add and len(free_indices(factor)) > 1 and not _is_one_array(factor):
            return [term for part in factor.args for term in _terms([*rest, part], bound)]
        if isinstance(factor, Delta) and (gone := next((i for i in factor.args if i in bound), None)):
            kept = factor.args[factor.args[0] == gone]
            if kept != gone:
                return _terms([f.xreplace({gone: kept}) for f in rest], tuple(i for i in bound if i != gone))
    return [(factors, bound)]


def _is_one_array(bracket: Expr) -> bool:
    """Whether it is no larger than an array that it holds, as x[i, k] - a[k] is."""
    indices = set(free_indices(bracket))
    return not bracket.has(Delta) and any(indices <= set(entry.indices) for entry in bracket.atoms(Entry))
