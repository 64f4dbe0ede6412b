"""Scalar index expressions in LaTeX, with the hidden axes folded back into vectors and matrices."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations

from sympy import Add, Basic, Expr, Mul, Pow, S, Symbol, Tuple, exp, log
from sympy.core.symbol import Str

from derive.algebra.expr import (
    Absolute,
    AllOf,
    Apply,
    Array,
    Conjugate,
    Delta,
    Determinant,
    DualNorm,
    Entry,
    Greatest,
    Holds,
    Index,
    Indicator,
    Inverse,
    Inverted,
    Maximum,
    Norm,
    Opaque,
    Total,
    free_indices,
)
from derive.algebra.normal import TooLarge, vanishes
from derive.algebra.printing.boxes import ONES, Box, Level, fence, raised, script, side_by_side, signed_terms
from derive.algebra.printing.chains import Chain, Link, Unfoldable, backwards, connect
from derive.algebra.printing.letters import Alphabet, Scope
from derive.algebra.printing.order import Least, Order, split_term
from derive.algebra.printing.symbols import spell, symbol
from derive.algebra.quantity import Quantities, Quantity
from derive.algebra.substitute import apart, entry_of, rename

Axes = tuple[Index, ...]
_OPERATORS = {"log", "exp", "tanh", "sin", "cos"}  # those that LaTeX has a command for
_TRACE = r"\operatorname{tr}"
_CONSTANTS = {S.Infinity: r"\infty", S.Exp1: r"\exp(1)", S.Pi: r"\pi"}


class Expressions:
    """`scope` has the letters of the written indices. `axes` are the folded ones: one makes a vector, two a matrix."""

    def __init__(
        self, order: Order, alphabet: Alphabet, transpose: str, condition: Callable[[Basic, Scope], str]
    ) -> None:
        self._order, self._alphabet, self._transpose, self._condition = order, alphabet, transpose, condition

    def box(self, node: Expr, scope: Scope, axes: Axes = ()) -> Box:
        if node == 0:
            return Box("0")
        terms = []
        for term in self._order.terms(map(self._order.upright, Add.make_args(node))):
            number, factors = split_term(term)
            terms.append((bool(number.is_extended_negative), self._product(abs(number), factors, scope, axes)))
        return signed_terms(terms)

    def whole(self, argument: Array | Expr | Str, scope: Scope) -> Box:
        """A whole vector or matrix. Where matrix notation cannot say it, its entry stands in square brackets."""
        if not isinstance(argument, Array):
            is_name = isinstance(argument, Str)
            return symbol(self._order.quantity(Entry(argument))) if is_name else self.box(argument, scope)
        with suppress(Unfoldable):
            if len(argument.indices) <= 2:
                return self.box(argument.body, scope, argument.indices)
        scope = self._alphabet.extended(scope, argument.indices)
        letters = " ".join(scope[index] for index in argument.indices)
        return Box(f"{fence(self.box(argument.body, scope).text, '[', ']')}_{script(letters)}")

    def foldings(self, nodes: Sequence[Basic], indices: Sequence[Index]) -> Iterator[Axes]:
        """The sets of `indices` worth folding, largest first. The last is empty."""
        hidden: set[Index] = set()
        for node in nodes:
            for entry in node.atoms(Entry):
                hidden.update(entry.indices[self._order.quantity(entry).shown :])
            hidden.update(index for inverse in node.atoms(Inverted) for index in inverse.args[1:])
            hidden.update(index for call in node.atoms(Apply) for index in free_indices(call.by))
        candidates = [index for index in indices if index in hidden]
        # Past a handful, a subset is no more readable than plain indices, and there are too many to try.
        lengths = range(len(candidates), -1, -1) if len(candidates) <= 5 else (len(candidates), 0)
        for length in lengths:
            yield from combinations(candidates, length)

    def _product(self, number: Expr, factors: Sequence[Expr], scope: Scope, axes: Axes, summed: Axes = ()) -> Box:
        if len(summed) == 1:
            inside = [factor for factor in factors if summed[0] in free_indices(factor)]
            if len(inside) == 1 and isinstance(inside[0], Absolute) and not set(axes) & set(free_indices(inside[0])):
                norm = Box(self._norm(inside[0].args[0], scope, summed).text + "_1")
                rest = self._product(number, [factor for factor in factors if factor not in inside], scope, axes)
                return norm if rest.text == "1" else side_by_side([rest, norm])
        if special := self._diagonal(number, factors, scope, axes, summed):
            return special
        network = connect(factors, axes, summed)
        tail = sorted(self._inner_product(chain, scope) for chain in network.closed)
        tail += sorted(self._trace(loop, scope) for loop in network.loops)
        if axes:
            tail.append(self._array(network.open, scope))
        return self._fraction(number, network.scalars, tail, scope)

    def _diagonal(self, number: Expr, factors: Sequence[Expr], scope: Scope, axes: Axes, summed: Axes) -> Box | None:
        """diag(v), and the trace of one matrix."""
        own = [factor for factor in factors if set(free_indices(factor)) & set(axes + summed)]
        scalars = [factor for factor in factors if factor not in own]
        identity = [factor for factor in own if isinstance(factor, Delta) and set(factor.args) == set(axes)]
        if len(axes) == len(own) == 2 and not summed and len(identity) == 1:
            (vector,) = (rename(factor, {axes[1]: axes[0]}) for factor in own if factor not in identity)
            inner = self._factor(vector, scope, axes[:1])
            return self._fraction(number, scalars, [_called(r"\operatorname{diag}", inner)], scope)
        is_entry = not axes and len(own) == 1 and isinstance(own[0], Entry | Inverted)
        if is_entry and len(summed) == 1 and own[0].args[-2:] == summed * 2:
            (column,) = apart(summed, own[0])
            inner = self._factor(own[0].func(*own[0].args[:-1], column), scope, (*summed, column))
            return self._fraction(number, scalars, [_called(_TRACE, inner)], scope)
        return None

    def _trace(self, loop: Chain, scope: Scope) -> Box:
        if len(loop) == 2 and loop[0].factor == loop[1].factor:
            norms = (self._norm(link.factor, scope, link.axes).text for link in loop)
            return Box(min(norms, key=len) + "_F^2", Level.RAISED)
        turns = (ring[start:] + ring[:start] for ring in (loop, backwards(loop)) for start in range(len(loop)))
        readings = [(self._order.has_unknown(turn[0].factor), self._multiplied(turn, scope)) for turn in turns]
        return _called(_TRACE, min(readings, key=lambda reading: (len(reading[1].text), reading))[1])

    def _fraction(self, number: Expr, scalars: Sequence[Expr], tail: list[Box], scope: Scope) -> Box:
        """Only plain symbols go above the bar: λ/2 ‖w‖², α_i/C."""
        top, bottom = (Box(str(part)) for part in (number.as_numer_denom() if number.is_Rational else (number, 1)))
        top = Box(_CONSTANTS.get(number, top.text))
        divisors = [Pow(f.base, -f.exp) for f in scalars if isinstance(f, Pow) and f.exp.is_negative]
        factors = self._sorted([f for f in scalars if not (isinstance(f, Pow) and f.exp.is_negative)], scope)
        above = [top] * (top.text != "1")
        below = [bottom] * (bottom.text != "1") + [box for _, box in self._sorted(divisors, scope)]
        if not below:
            return side_by_side(above + [box for _, box in factors] + tail)
        is_plain = not any(factor.has(Total, log, exp, Maximum, Array) for factor, _ in factors)
        whole = divisors and not tail and (is_plain or any(divisor.has(exp, log, Total) for divisor in divisors))
        rest: list[Box] = []
        for factor, box in factors:
            (above if whole or self._order.is_constant(factor) else rest).append(box)
        fraction = Box(rf"\frac{{{side_by_side(above).text}}}{{{side_by_side(below).text}}}", Level.RAISED)
        return side_by_side([fraction, *rest, *tail])

    def _sorted(self, factors: Sequence[Expr], scope: Scope) -> list[tuple[Expr, Box]]:
        boxes = [(factor, self._factor(factor, scope, ())) for factor in factors]
        return sorted(boxes, key=lambda pair: (self._order.factor_key(pair[0]), pair[1].text))

    def _inner_product(self, chain: Chain, scope: Scope) -> Box:
        if len(chain) == 2 and chain[0] == chain[1]:
            return raised(self._norm(chain[0].factor, scope, chain[0].axes), "2")
        readings = []
        for first, *rest in (chain, backwards(chain)):
            text = f"{self._transposed(self._link(first, scope)).text} {self._multiplied(rest, scope).text}"
            rank = -1 if first.factor == 1 else self._order.left_key(first.factor)
            readings.append((text.count(f"^{script(self._transpose)}"), rank, text))
        return Box(min(readings)[-1], Level.PRODUCT)

    def _array(self, chains: list[Chain], scope: Scope) -> Box:
        first, *second = (self._multiplied(chain, scope) for chain in chains)
        if not second:
            return first
        return Box(f"{first.within(Level.PRODUCT)} {self._transposed(second[0]).text}", Level.PRODUCT)

    def _multiplied(self, chain: Chain, scope: Scope) -> Box:
        boxes = [self._link(link, scope) for link in chain]
        if len(boxes) == 1 and boxes[0].level != Level.TERMS:
            return boxes[0]
        return Box(" ".join(box.within(Level.PRODUCT) for box in boxes), Level.PRODUCT if boxes[1:] else Level.ATOM)

    def _link(self, link: Link, scope: Scope) -> Box:
        return ONES if link.factor == 1 else self._factor(link.factor, scope, link.axes)

    def _transposed(self, box: Box) -> Box:
        return raised(box, self._transpose)

    def _norm(self, vector: Expr, scope: Scope, axes: Axes) -> Box:
        return Box(fence(self.box(vector, scope, axes).text, r"\|", r"\|"))

    def _factor(self, node: Expr, scope: Scope, axes: Axes) -> Box:
        if isinstance(node, Add | Mul) or node.is_Number:
            return self.box(node, scope, axes)
        if isinstance(node, Entry):
            return self._entry(node, scope, axes)
        if isinstance(node, Total):
            return self._total(node, scope, axes)
        if isinstance(node, Opaque):
            return self._opaque(node, scope, axes)
        if isinstance(node, Inverted):
            return self._inverted(node, scope, axes)
        if isinstance(node, Apply):
            return self._call(node, scope, axes)
        if isinstance(node, Delta) and len(axes) == 2:
            return Box("I")
        if axes:
            raise Unfoldable
        return self._scalar(node, scope)

    def _entry(self, entry: Entry, scope: Scope, axes: Axes) -> Box:
        quantity = self._order.quantity(entry)
        cut = len(entry.indices) - len(axes)
        written, folded = entry.indices[:cut], entry.indices[cut:]
        if axes and (set(folded) != set(axes) or set(written) & set(axes) or not _folds(quantity, cut)):
            raise Unfoldable
        letters = [scope[index] for index in written]
        if isinstance(entry, Inverse):
            inverse = raised(symbol(quantity), "-1")
            box = Box(f"{fence(inverse.text)}_{script(' '.join(letters))}") if letters else inverse
        else:
            box = symbol(quantity, letters)
        return box if folded == axes or quantity.is_symmetric else self._transposed(box)

    def _inverted(self, node: Inverted, scope: Scope, axes: Axes) -> Box:
        matrix, ends = node.matrix, node.args[1:]
        if axes and (set(axes) != set(ends) or len(axes) < 2 or set(axes) & set(free_indices(matrix))):
            raise Unfoldable
        readings = [matrix, Array(matrix.body, *matrix.indices[::-1])]
        if not _is_symmetric(matrix, self._order.quantities):
            readings = [readings[axes == ends[::-1]]]
        box = raised(min((self.whole(reading, scope) for reading in readings), key=lambda box: len(box.text)), "-1")
        return box if axes else Box(f"{fence(box.text)}_{script(' '.join(scope[index] for index in ends))}")

    def _call(self, call: Apply, scope: Scope, axes: Axes) -> Box:
        ends = tuple(index for _, *indices in call.by for index in indices)
        is_gradient = len(call.arguments) == 1 and sorted(axes, key=str) == sorted(ends, key=str)
        if axes and not (is_gradient and set(axes).isdisjoint(free_indices(Tuple(call.head, call.arguments)))):
            raise Unfoldable
        listed = ", ".join(self.whole(argument, scope).text for argument in call.arguments)
        primes = len(call.by) if len(call.arguments) == 1 and not ends else 0
        if isinstance(call, Norm | DualNorm):
            text = fence(listed, r"\|", r"\|") + "_*" * isinstance(call, DualNorm)
        else:
            name = self._entry(call.head, scope, ())
            name = raised(name, "*") if isinstance(call, Conjugate) else name
            text = (name.within(Level.ATOM) + "'" * primes if primes else name.text) + fence(listed)
        if len(call.by) == primes:
            return Box(text)
        if axes:
            gradient = Box(rf"\nabla{'^2' * (len(call.by) - 1)} {text}", Level.PRODUCT)
            return self._transposed(gradient) if len(call.by) == 1 and axes != ends else gradient
        for place, *indices in call.by:
            marks = [str(place + 1)] * (len(call.arguments) > 1) + [scope[index] for index in indices]
            text = rf"\partial_{script(','.join(marks))} {text}"
        return Box(text, Level.PRODUCT)

    def _total(self, total: Total, scope: Scope, axes: Axes) -> Box:
        number, factors = split_term(total.body)
        if number != 1:
            return self.box(total, scope, axes)
        if isinstance(total.body, Total) and set(total.indices).isdisjoint(total.body.indices):
            both = total.indices + total.body.indices
            with suppress(Unfoldable):  # a trace closes only if both sums are seen at once
                if not axes and next(self.foldings([total], both)) == both:
                    return self._product(S.One, Mul.make_args(total.body.body), scope, axes, both)
        for summed in self.foldings([total], total.indices):
            with suppress(Unfoldable):
                return self._summed(factors, [i for i in total.indices if i not in summed], scope, axes, summed)
            if not axes and summed == total.indices:
                for index in free_indices(total):  # one entry of a vector: (Ax)_i
                    with suppress(Unfoldable):
                        vector = self._product(S.One, factors, scope, (index,), summed)
                        return Box(f"{fence(vector.text)}_{script(scope[index])}")
        raise Unfoldable

    def _summed(self, factors: list[Expr], written: list[Index], scope: Scope, axes: Axes, summed: Axes) -> Box:
        if not written:
            return self._product(S.One, factors, scope, axes, summed)
        scope = self._alphabet.extended(scope, written)
        written = sorted(written, key=scope.__getitem__)
        limits = [rf"_{{{scope[index]}=1}}^{script(spell(index.size.name))}" for index in written]
        subsets = [f for f in factors if isinstance(f, Holds) and not set(free_indices(f)) & set(axes + summed)]
        if subsets:
            limits[-1] = self._where(written[-1], AllOf(*(subset.args[0] for subset in subsets)), scope)
        body = self._product(S.One, [factor for factor in factors if factor not in subsets], scope, axes, summed)
        return Box("".join(rf"\sum{limit} " for limit in limits) + body.within(Level.OPEN), Level.OPEN)

    def _where(self, index: Index, condition: Basic, scope: Scope) -> str:
        if condition == AllOf():
            return f"_{script(scope[index])}"
        return f"_{{{scope[index]} : {self._condition(condition, scope)}}}"

    def _opaque(self, node: Opaque, scope: Scope, axes: Axes) -> Box:
        head, of, by = node.args
        variables = ", ".join(symbol(self._order.quantity(Entry(name))).text for name in of)
        if not by:
            return Box(f"{self._entry(head, scope, axes).text}({variables})")
        if set(axes) & set(head.indices):
            raise Unfoldable
        call = f"{self._entry(head, scope, ()).text}({variables})"
        if not axes:
            below = " ".join(rf"\partial {self._entry(entry, scope, ()).text}" for entry in by)
            return Box(rf"\frac{{\partial{f'^{len(by)}' if by[1:] else ''} {call}}}{{{below}}}", Level.RAISED)
        if len(by) > 1:
            raise Unfoldable
        variable = self._entry(by[0], scope, axes).text
        return Box(rf"\nabla{'' if variable == variables else f'_{script(variable)}'} {call}", Level.PRODUCT)

    def _scalar(self, node: Expr, scope: Scope) -> Box:
        if isinstance(node, Index):
            return Box(scope[node])
        if isinstance(node, Symbol):
            return Box(spell(node.name))
        if node in _CONSTANTS:
            return Box(_CONSTANTS[node])
        if isinstance(node, Pow):
            return self._power(node, scope)
        if isinstance(node, Delta):
            return Box(rf"\delta_{{{' '.join(scope[index] for index in node.args)}}}")
        if isinstance(node, Determinant):
            return _called(r"\det", self.whole(node.matrix, scope))
        if isinstance(node, Indicator):
            return _called(r"\operatorname{indicator}", Box(self._condition(node.args[0], scope)))
        if isinstance(node, Holds):
            return Box(rf"\mathbf{{1}}[{self._condition(node.args[0], scope)}]")
        sign, extreme, node = (-1, r"\min", node.args[0]) if isinstance(node, Least) else (1, r"\max", node)
        if isinstance(node, Greatest):
            body, condition, index = node.args
            scope = self._alphabet.extended(scope, [index])
            body_text = self.box(sign * body, scope).within(Level.OPEN)
            return Box(f"{extreme}{self._where(index, condition, scope)} {body_text}", Level.TERMS)
        arguments = [self.box(sign * argument, scope) for argument in node.args]
        listed = ", ".join(argument.text for argument in arguments)
        if isinstance(node, Absolute):
            return arguments[0] if isinstance(node.args[0], Absolute) else Box(fence(listed, "|", "|"))
        name = type(node).__name__
        operator = extreme if isinstance(node, Maximum) else f"\\{name}" if name in _OPERATORS else spell(name)
        if isinstance(node, log) and isinstance(node.args[0], Entry | Symbol | Determinant):
            return Box(f"{operator} {listed}", Level.OPEN)
        return Box(operator + fence(listed), Level.RAISED)

    def _power(self, node: Pow, scope: Scope) -> Box:
        base = self.box(node.base, scope)
        if node.exp != S.Half:
            return raised(base, str(node.exp) if node.exp.is_Rational else self.box(node.exp, scope).text)
        if isinstance(node.base, Total) and base.level == Level.RAISED and base.text.endswith(r"\|^2"):
            return Box(base.text.removesuffix("^2"))
        return Box(rf"\sqrt{{{base.text}}}", Level.RAISED)


def _called(operator: str, argument: Box) -> Box:
    return Box(operator + fence(argument.text), Level.RAISED)


def _is_symmetric(matrix: Array, quantities: Quantities) -> bool:
    with suppress(TooLarge):
        return vanishes(matrix.body - entry_of(matrix, *matrix.indices[::-1]), quantities)
    return False


def _folds(quantity: Quantity, written: int) -> bool:
    """May it stand with only so many indices? p_i may become p, but a family x_i has no name as a matrix."""
    if "#" in quantity.latex:
        return written == quantity.shown
    return written == quantity.shown or (written == 0 and quantity.shown == len(quantity.axes))
