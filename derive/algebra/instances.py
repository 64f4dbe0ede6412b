"""A genuine instance of each unspecified thing, as a formula in parameters that a point gives values to.

A function is a strictly convex quadratic, so that its conjugate is a formula too. A norm is a weighted 1-norm. A cone
is {u : Bu ≥ 0} for a definite B, and its dual is {y : B⁻¹y ≥ 0}.
"""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from typing import NamedTuple

from sympy import Add, Expr, S, Symbol
from sympy.core.symbol import Str

from derive.algebra.derivative import chain_rule
from derive.algebra.expr import (
    Absolute,
    AllOf,
    Apply,
    Array,
    Conjugate,
    DualNorm,
    Entry,
    Greatest,
    Index,
    Inverted,
    Norm,
    Total,
    Within,
)
from derive.algebra.quantity import Bound, Quantity
from derive.algebra.substitute import rename, substitute

Axes = tuple[Symbol, ...]
_POSITIVE = Bound(Fraction(0), strict=True)
_FORMULAS = {
    "constant": "{0}(u) = constant + Σ slope·u + ½ Σ curvature·u² + ½ (Σ coupling·u)²",
    "weights": "‖u‖ = Σ weights·|u|",
    "facets": "{0} = {{u : facets u ≥ 0}}",
}


class Instance(NamedTuple):
    formula: Expr
    # Those that a solver may choose have the role "function", and occur linearly. The others are drawn.
    parameters: tuple[Quantity, ...]


def is_parameter(name: str) -> bool:
    return ": " in name


def described(parameters: list[str]) -> Iterator[str]:
    """What the parameters of these names are parameters of."""
    for owner, _, part in (name.rpartition(": ") for name in parameters):
        if part in _FORMULAS:
            yield _FORMULAS[part].format(owner)


def named_arguments(call: Apply) -> list[str]:
    return [argument.name for argument in call.arguments if isinstance(argument, Str)]


def instance_of(call: Apply, shapes: Mapping[str, Axes]) -> Instance:
    """`shapes` has the axes of the arguments that are given by name."""
    return _instance(call, tuple((name, shapes[name]) for name in named_arguments(call)))


@lru_cache(maxsize=2048)
def _instance(call: Apply, shapes: tuple[tuple[str, Axes], ...]) -> Instance:
    # The formula is written in names of its own, so that putting the arguments in captures nothing.
    head = Entry(call.head.name, *_indices("h", _axes(call.head.indices)))
    arguments = [_as_array(argument, dict(shapes)) for argument in call.arguments]
    formal = [Entry(f"#u{place}", *_indices(f"u{place}", _axes(a.indices))) for place, a in enumerate(arguments)]
    if isinstance(call, Norm | DualNorm):
        formula, parameters = _norm(formal[0], isinstance(call, DualNorm))
    else:
        formula, parameters = _quadratic(head, formal, isinstance(call, Conjugate))
    names = dict(zip(head.indices, call.head.indices, strict=True))
    for order, (place, *indices) in enumerate(call.by):
        own = _indices(f"d{order}", _axes(formal[place].indices))
        formula = chain_rule(formula, Entry(formal[place].name, *own))
        names.update(zip(own, indices, strict=True))
    formula = rename(formula, names)
    for entry, argument in zip(formal, arguments, strict=True):
        formula = substitute(formula, Entry(entry.name, *argument.indices), argument.body)
    return Instance(formula, parameters)


@lru_cache(maxsize=1024)
def coordinates(membership: Within) -> tuple[Array, tuple[Quantity, ...]]:
    """What is nonnegative just where the array lies in its unspecified cone, and the parameters in it."""
    array, cone = membership.array, membership.cone
    if not array.indices:
        return array, ()
    own = _indices("c", _axes(array.indices))
    family = _indices("h", _axes(cone.indices))
    row, column = _indices("b", (own[-1].size,) * 2)
    facets = Entry(f"{cone.name.removesuffix('*')}: facets", *family, row, column)
    matrix = Inverted(Array(facets, row, column), row, column) if cone.name.endswith("*") else facets
    image = Array(Total(matrix * Entry("#u", *own[:-1], column), column), *own[:-1], row)
    image = rename(image, dict(zip(family, cone.indices, strict=True)))
    parameter = Quantity(facets.name, _axes(facets.indices), definite="positive")
    return substitute(image, Entry("#u", *array.indices), array.body), (parameter,)


def _axes(indices: tuple[Index, ...]) -> Axes:
    return tuple(index.size for index in indices)


def _indices(stem: str, axes: Axes) -> tuple[Index, ...]:
    return tuple(Index(f"#{stem}.{place}", axis) for place, axis in enumerate(axes))


def _as_array(argument: Str | Expr | Array, shapes: Mapping[str, Axes]) -> Array:
    if isinstance(argument, Str):
        indices = _indices("a", shapes[argument.name])
        return Array(Entry(argument.name, *indices), *indices)
    return argument if isinstance(argument, Array) else Array(argument)


def _norm(u: Entry, dual: bool) -> Instance:
    weight = Entry(f"‖·‖ over {' × '.join(index.size.name for index in u.indices)}: weights", *u.indices)
    if dual:
        formula = reduce(lambda body, index: Greatest(body, AllOf(), index), u.indices, Absolute(u) / weight)
    else:
        formula = Total(weight * Absolute(u), *u.indices)
    return Instance(formula, (Quantity(weight.name, _axes(u.indices), low=_POSITIVE),))


def _quadratic(head: Entry, arguments: list[Entry], conjugated: bool) -> Instance:
    constant = Entry(f"{head.name}: constant", *head.indices)
    parameters = [Quantity(constant.name, _axes(head.indices), "function")]
    separate, joint = [], []
    for place, u in enumerate(arguments):
        slope, curvature, coupling = (
            Entry(f"{head.name}: {part}" + f" {place + 1}" * bool(place), *head.indices, *u.indices)
            for part in ("slope", "curvature", "coupling")
        )
        axes = _axes(slope.indices)
        parameters += [
            Quantity(slope.name, axes, "function"),
            Quantity(curvature.name, axes, low=_POSITIVE),
            Quantity(coupling.name, axes),
        ]
        separate.append(Total(slope * u + curvature * u**2 / 2, *u.indices))
        joint.append(Total(coupling * u, *u.indices))
    if not conjugated:
        return Instance(constant + Add(*separate) + Add(*joint) ** 2 / 2, tuple(parameters))

    def inner(left: Expr, right: Expr) -> Expr:
        return Total(left * right / curvature, *u.indices)

    # The Hessian is diagonal plus rank one, which Sherman and Morrison's formula inverts.
    form = inner(u - slope, u - slope) - inner(coupling, u - slope) ** 2 / (1 + inner(coupling, coupling))
    return Instance(S.Half * form - constant, tuple(parameters))
