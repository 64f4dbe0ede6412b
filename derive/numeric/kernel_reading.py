"""A kernel written in LaTeX, read into a formula in the entries of two points."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import TypeAlias

import sympy
from sympy import Expr, Rational

from derive.algebra.expr import Absolute, Index, Maximum, Total, fresh
from derive.errors import InputError
from derive.numeric.kernel_values import FEATURES, SMOOTH, Multiplied, first, second
from derive.read import tree
from derive.read.grammar import parse

LONGEST = 1000
LARGEST_EXPONENT = 100
_LARGEST_BITS = 1000
_DEEPEST_SUMS = 2
_FUNCTIONS = {function.__name__: function for function in SMOOTH}


def _name(letter: str, *below: tree.Node, marks: tuple[str, ...] = ()) -> tree.Name:
    return tree.Name(letter, marks=marks, below=below)


_POINTS = (
    *((_name("x"), _name("x", marks=(mark,))) for mark in ("prime", "tilde")),
    *((_name(a), _name(b)) for a, b in ("xz", "xy", "uv")),
    (_name("x", _name("i")), _name("x", _name("j"))),
    (tree.Name("x", above=(_name("i"),)), tree.Name("x", above=(_name("j"),))),
)


@dataclass(frozen=True)
class _Vector:
    entry: Callable[[Index], Expr]
    transposed: bool = False


_Value: TypeAlias = Expr | _Vector


def read_kernel(text: str, setting: Callable[[str], Fraction | None]) -> tuple[Expr, dict[str, Fraction]]:
    """The formula, and the parameters that were filled in from `setting`."""
    if len(text) > LONGEST:
        raise InputError(f"the kernel is longer than {LONGEST} characters")
    items = parse(text.strip().strip("$"))
    for item in items:
        if isinstance(item, tree.Unreadable):
            raise InputError(f"the kernel cannot be read: {item.reason}")
    if len(items) != 1:
        raise InputError("the kernel must be one formula, such as (1 + x^T z)^2")
    body, points = _split(items[0])
    reader = _Reader(text.strip().strip("$"), dict(zip(points, (first, second), strict=True)), setting)
    formula = reader.scalar(body)
    if formula.has(sympy.zoo, sympy.nan, sympy.I, sympy.oo, -sympy.oo):
        raise InputError("the kernel is undefined with these parameters")
    return formula, reader.parameters


def _split(statement: tree.Node) -> tuple[tree.Node, tuple[tree.Name, tree.Name]]:
    """The kernel's body and its two points: those of `K(a, b) = ...`, or else a customary pair."""
    match statement:
        case tree.Relation(
            (tree.Product((tree.Name(), tree.Group((tree.Name() as a, tree.Name() as b)))), tree.Node() as body),
            ("=" | ":=",),
        ) if _plain(a) != _plain(b):
            return body, (_plain(a), _plain(b))
        case tree.Relation((tree.Name(), tree.Node() as body), ("=" | ":=",)):
            statement = body
    written = {_plain(node) for node in tree.walk(statement) if isinstance(node, tree.Name)}
    for known in (written, {replace(name, below=()) for name in written}):
        for pair in _POINTS:
            if known.issuperset(pair):
                return statement, pair
    raise InputError("a kernel is linear, poly, rbf, or LaTeX in two points: x and x', x and z, x and y, or u and v")


def _plain(name: tree.Name) -> tree.Name:
    return replace(name, font="")


@dataclass(frozen=True)
class _Reader:
    text: str
    points: Mapping[tree.Name, Callable[[Index], Expr]]
    setting: Callable[[str], Fraction | None]
    bound: Mapping[tree.Node, Index] = field(default_factory=dict)
    parameters: dict[str, Fraction] = field(default_factory=dict)

    def refusal(self, node: tree.Node, why: str) -> InputError:
        return InputError(f"in the kernel, {' '.join(self.text[slice(*node.span)].split())} {why}")

    def scalar(self, node: tree.Node) -> Expr:
        value = self.value(node)
        if isinstance(value, _Vector):
            raise self.refusal(node, "is a vector where a number is needed")
        return value

    def value(self, node: tree.Node) -> _Value:
        match node:
            case tree.Number(number, bold=False):
                return self.within_range(node, Rational(number))
            case tree.Name():
                return self.named(node)
            case tree.Group((item,), "()" | "[]" | "{}") | tree.Signed("+", item):
                return self.value(item)
            case tree.Signed("-", term):
                return _scaled(self.value(term), sympy.S.NegativeOne)
            case tree.Terms(terms):
                return self.added(node, [self.value(term) for term in terms])
            case tree.Product(factors, joints):
                value = self.value(factors[0])
                for factor, joint in zip(factors[1:], joints, strict=True):
                    value = self.multiplied(node, value, self.value(factor), joint)
                return value
            case tree.Quotient(top, bottom):
                return _scaled(self.value(top), 1 / self.scalar(bottom))
            case tree.Inner(left, right):
                return self.multiplied(node, self.value(left), self.value(right), "dot")
            case tree.Transpose(base):
                value = self.value(base)
                return replace(value, transposed=not value.transposed) if isinstance(value, _Vector) else value
            case tree.Subscript(base, (index,)) if index in self.bound:
                value = self.value(base)
                if isinstance(value, _Vector):
                    return value.entry(self.bound[index])
            case tree.Power(base, exponent):
                return self.power(node, self.value(base), self.scalar(exponent))
            case tree.Norm(body, "" | "1" | "2" as order):
                return _norm(self.value(body), order)
            case tree.Call("max" | "min" as function, arguments) if len(arguments) > 1:
                sign = 1 if function == "max" else -1
                return sign * Maximum(*(sign * self.scalar(argument) for argument in arguments))
            case tree.Call(function, (argument,)) if function in _FUNCTIONS:
                return _FUNCTIONS[function](self.scalar(argument))
            case tree.Big("sum" | "prod"):
                return self.over_features(node)
        raise self.refusal(node, "is not supported")

    def named(self, node: tree.Name) -> _Value:
        name = _plain(node)
        if name in self.points:
            return _Vector(self.points[name])
        whole = replace(name, below=name.below[:-1])
        if whole in self.points:
            if name.below[-1] not in self.bound:
                raise self.refusal(node, "needs a sum or a product over its index")
            return self.points[whole](self.bound[name.below[-1]])
        if name in self.bound or name.above or not all(isinstance(part, tree.Number) for part in name.below):
            raise self.refusal(node, "is neither a point nor a parameter")
        numbers = [str(part.value) for part in name.below if isinstance(part, tree.Number)]
        key = "_".join([name.letter, *numbers, *name.marks])
        if (value := self.setting(key)) is not None:
            self.parameters[key] = value
            return self.within_range(node, Rational(value))
        if key in ("e", "pi"):
            return sympy.E if key == "e" else sympy.pi
        raise InputError(f"the kernel needs a value for {key}: give it with --set {key}=...")

    def added(self, node: tree.Node, terms: list[_Value]) -> _Value:
        vectors = [term for term in terms if isinstance(term, _Vector)]
        if not vectors:
            return sympy.Add(*terms)
        if len(vectors) < len(terms) or len({vector.transposed for vector in vectors}) > 1:
            raise self.refusal(node, "adds things of different shapes")
        return _Vector(lambda k: sympy.Add(*(vector.entry(k) for vector in vectors)), vectors[0].transposed)

    def multiplied(self, node: tree.Node, left: _Value, right: _Value, joint: str) -> _Value:
        if not isinstance(left, _Vector):
            return _scaled(right, left)
        if not isinstance(right, _Vector):
            return _scaled(left, right)
        if joint == "elementwise":
            return _Vector(lambda k: left.entry(k) * right.entry(k), left.transposed)
        if right.transposed:
            raise self.refusal(node, "is a matrix; write the inner product as x^T z")
        k = fresh(FEATURES)
        return Total(left.entry(k) * right.entry(k), k)

    def power(self, node: tree.Node, base: _Value, exponent: Expr) -> Expr:
        if isinstance(base, _Vector):
            if exponent != 2:
                raise self.refusal(node, "is a power of a vector")
            base = _norm(base, "2")
        if exponent.is_number and not (exponent.is_real and abs(exponent) <= LARGEST_EXPONENT):
            raise self.refusal(node, f"needs an exponent between -{LARGEST_EXPONENT} and {LARGEST_EXPONENT}")
        return self.within_range(node, base**exponent)

    def within_range(self, node: tree.Node, value: Expr) -> Expr:
        if any(max(abs(number.p), number.q).bit_length() > _LARGEST_BITS for number in value.atoms(Rational)):
            raise self.refusal(node, "is beyond the range of floating point")
        if any(power.exp.is_Rational and abs(power.exp) > LARGEST_EXPONENT for power in value.atoms(sympy.Pow)):
            raise self.refusal(node, f"has a degree above {LARGEST_EXPONENT}")
        return value

    def over_features(self, node: tree.Big) -> Expr:
        match node.below, node.above:
            case (
                ((tree.Name() as letter,), None)
                | ((tree.Relation((tree.Name() as letter, tree.Number(1)), ("=",)),), tree.Name())  # type: ignore[misc]
            ) if len(self.bound) < _DEEPEST_SUMS:
                k = fresh(FEATURES)
                body = replace(self, bound={**self.bound, letter: k}).scalar(node.body)
                return Total(body, k) if node.operator == "sum" else Multiplied(body, k)
        raise self.refusal(node, f"must run over all features, nested at most {_DEEPEST_SUMS} deep")


def _scaled(value: _Value, factor: Expr) -> _Value:
    if isinstance(value, _Vector):
        return _Vector(lambda k: factor * value.entry(k), value.transposed)
    return factor * value


def _norm(value: _Value, order: str) -> Expr:
    if not isinstance(value, _Vector):
        return Absolute(value)
    k = fresh(FEATURES)
    return Total(Absolute(value.entry(k)), k) if order == "1" else sympy.sqrt(Total(value.entry(k) ** 2, k))
