"""The infimum of the Lagrangian over the variables, taken one variable at a time."""

from typing import NamedTuple

from sympy import Abs, Add, Expr, Function, Mul, S, preorder_traversal

from derive.algebra.build import inverse_entry, semidefinite
from derive.algebra.definite import definiteness
from derive.algebra.derivative import derivative
from derive.algebra.expr import (
    Absolute,
    AnyOf,
    Array,
    Compare,
    Condition,
    Entry,
    Index,
    Total,
    Within,
    free_indices,
    names_in,
)
from derive.algebra.normal import monomials, normal
from derive.algebra.printing import Printer, plain
from derive.algebra.substitute import rename, substitute
from derive.algebra.tidy import assemble, membership, relation, square_sum, summed, without_number
from derive.duality.derivation import Equation, Step
from derive.duality.quadratics import Block, block_of, definite_multiple, diagonal, matrix_of
from derive.duality.scope import Scope
from derive.duality.separation import NoClosedForm, Separable, separate


class Infimum(NamedTuple):
    value: Expr
    domain: tuple[Condition, ...]  # where it is finite, besides the multipliers' signs
    minimisers: tuple[Equation, ...]
    steps: tuple[Step, ...]
    assuming: tuple[Condition, ...]  # of the data
    partial: bool  # whether it may be finite on the boundary of the domain too


def _length(expr: Expr) -> int:
    return sum(isinstance(node, Entry) or node.is_Number for node in preorder_traversal(expr))


def _spread(expr: Expr, *indices: Index) -> Expr:
    """The sum of each term on its own, with what does not vary in front."""
    terms = []
    for term in Add.make_args(expr):
        factors = Mul.make_args(term)
        front = [factor for factor in factors if set(free_indices(factor)).isdisjoint(indices)]
        inside = Mul(*(factor for factor in factors if factor not in front))
        sizes = [index.size for index in indices] if inside == 1 else [Total(inside, *indices)]
        terms.append(Mul(*front, *sizes))
    return Add(*terms)


class _Descent:
    """The Lagrangian as `closed` + `polynomial` + the separable terms, while its variables go."""

    def __init__(self, lagrangian: Expr, scope: Scope) -> None:
        self.scope = scope
        self.polynomial, self.separables = separate(lagrangian, scope)
        self.closed: Expr = S.Zero
        self.left = [scope.entry(name) for name in scope.variables]
        self.domain: list[Condition] = []
        self.assuming: list[Condition] = []
        self.partial = False
        self.minimisers: list[Equation] = []
        self.steps = [Step(lagrangian, "The Lagrangian.")]

    def run(self, radii: tuple[Entry, ...]) -> Infimum:
        self._record("Collect the terms in each variable.")
        self._drop_radii(radii)
        while self.left:
            blocks = [block_of(self.polynomial, entry, self.scope) for entry in self.left]
            others = [block for block in blocks if block.entry.name not in self.separables]
            linear = [block for block in others if block.hessian == 0 and not self.scope.varies(block.linear)]
            curved = [block for block in blocks if block.hessian != 0 or block.entry.name in self.separables]
            if linear:
                self._drop_linear(linear)
            elif not curved:
                raise NoClosedForm(
                    f"The Lagrangian is a saddle: it has a product of {self._names(blocks[:1])} and another variable, "
                    "and no square to balance it. It is unbounded below unless the weight of that product is zero."
                )
            elif curved[0].entry.name in self.separables:
                self._minimise_separable(curved[0], self.separables[curved[0].entry.name])
            else:
                self._minimise_quadratic(curved[0])
        value = self.steps[-1].expression
        if not self.closed.atoms(Function) and _length(short := self.scope.tidy(value)) < _length(value):
            value = short
            self.steps.append(Step(value, "Multiply out and collect."))
        return Infimum(
            value, tuple(self.domain), self._back_substituted(), tuple(self.steps), tuple(self.assuming), self.partial
        )

    def _names(self, blocks: list[Block], mark: str = "") -> str:
        printer = Printer(self.scope.problem.symbols)
        names = [printer.name(block.entry.name) for block in blocks]
        names = [f"${name}$" if mark else plain(name) for name in names]
        return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))

    def _parts(self, polynomial: Expr) -> tuple[Expr, dict[str, Expr]]:
        """Its constant, and its other terms under the first variable that each has."""
        scope, parts = self.scope, {}
        terms = list(monomials(polynomial, scope.problem.symbols))
        for entry in self.left:
            own = [term for term in terms if any(entry.name in names_in(factor) for factor in term.factors)]
            terms = [term for term in terms if term not in own]
            curved = [term for term in own if scope.degree(Mul(*term.factors)) == 2]
            straight = Add(*(t.coefficient * Total(Mul(*t.factors), *t.bound) for t in own if t not in curved))
            slope = scope.tidy(derivative(straight, entry, scope.problem.symbols))
            number, slope = without_number(slope)
            if number < 0 and any(not scope.has_multiplier(t) and scope.sign(t) < 0 for t in Add.make_args(slope)):
                number, slope = -number, -slope  # a cost comes first: C - α - β
            linear = number * summed((*Mul.make_args(slope), entry), entry.indices, [entry.name])
            parts[entry.name] = assemble(curved, scope.problem.symbols, scope.multipliers) + linear
        return assemble(terms, scope.problem.symbols, scope.multipliers), parts

    def _arranged(self) -> Expr:
        constant, parts = self._parts(self.polynomial)
        return Add(self.closed, constant, *parts.values(), *(term.written for term in self.separables.values()))

    def _record(self, reason: str, expression: Expr | None = None) -> None:
        expression = self._arranged() if expression is None else expression
        expression = expression.replace(Abs, Absolute)  # SymPy's own, from the root of a square
        if expression != self.steps[-1].expression:
            self.steps.append(Step(expression, reason))

    def _remove(self, entry: Entry, value: Expr = S.Zero) -> None:
        """Put the least value of the variable's terms in their place."""
        self.left.remove(entry)
        self.separables.pop(entry.name, None)
        self.polynomial = substitute(self.polynomial, entry, 0)
        if self.scope.varies(value):
            self.polynomial += value
        else:
            self.closed += value

    def _require(self, expr: Expr, sign: str) -> None:
        scope = self.scope
        expr = Mul(*(f for f in Mul.make_args(expr) if scope.has_multiplier(f) or not scope.is_positive(f)))
        self.domain.append(relation(expr, sign, self.scope.problem.symbols, self.scope.multipliers))

    def _require_member(self, member: Within) -> None:
        """What holds of the data alone is assumed, since no choice of multipliers can bring it about."""
        scope = self.scope
        member = membership(member, scope.problem.symbols, scope.multipliers)
        (self.domain if scope.has_multiplier(member) else self.assuming).append(member)

    def _unbounded(self, block: Block, why: str = "") -> NoClosedForm:
        name = self._names([block])
        if why:
            return NoClosedForm(
                f"The Lagrangian is {why} in {name}, so it is unbounded below unless those terms vanish."
            )
        return NoClosedForm(
            f"The Lagrangian is unbounded below along {name}, whatever the multipliers: the problem is unbounded or "
            "infeasible."
        )

    def _no_rule_for_domain(self, block: Block) -> NoClosedForm:
        return NoClosedForm(f"There is no rule for the terms in {self._names([block])} over its declared domain.")

    def _drop_radii(self, radii: tuple[Entry, ...]) -> None:
        for radius in radii:
            block = block_of(self.polynomial, radius, self.scope)
            for coefficient in (block.hessian, block.linear):
                if coefficient != 0:
                    self._require(coefficient, "=")
            self._remove(radius)
            self._record(f"Where {self._names([block], '$')} is not zero, stationarity makes its terms vanish.")

    def _drop_linear(self, blocks: list[Block]) -> None:
        for block in blocks:
            declared, slope = self.scope.quantities[block.entry.name], block.linear
            if declared.high or (declared.low and (declared.low.value or declared.definite)):
                raise self._no_rule_for_domain(block)
            if declared.definite:
                self._require_member(semidefinite(Array(slope, *block.entry.indices[-2:])))
            elif not self.scope.has_multiplier(slope) and self.scope.is_nonzero(slope):
                if not (declared.low and self.scope.is_positive(slope)):
                    raise self._unbounded(block)
            elif slope != 0:
                self._require(slope, ">=" if declared.low else "=")
            self._remove(block.entry)
        which = "its coefficient vanishes" if len(blocks) == 1 else "their coefficients vanish"
        if any(self._has_domain(block) for block in blocks):
            which = "no direction within the domain lowers it"
        self._record(
            f"The Lagrangian is linear in {self._names(blocks, '$')}, so it is bounded below only where {which}."
        )

    def _has_domain(self, block: Block) -> bool:
        declared = self.scope.quantities[block.entry.name]
        return bool(declared.low or declared.high or declared.definite)

    def _positive(self, curvature: Expr, block: Block) -> tuple[Expr, str]:
        """The curvature as the equalities so far leave it, and the proviso that makes it positive."""
        scope = self.scope
        curvature = scope.tidy(self._reduced(curvature))
        if scope.is_positive(curvature):
            return curvature, ""
        name = self._names([block])
        if scope.sign(curvature) < 0:
            raise self._unbounded(block, "concave")
        if not scope.has_multiplier(curvature):
            weight = scope.text(without_number(curvature)[1])
            raise NoClosedForm(f"The terms in {name} have the weight {weight}, which is not declared positive.")
        self._require(curvature, ">")
        # Where the curvature vanishes the infimum is finite if the slope vanishes too.
        self.partial |= block.entry.name in self.separables or not scope.is_nonzero(block.linear)
        return curvature, ", where its curvature is positive"

    def _reduced(self, expr: Expr) -> Expr:
        """It freed of multipliers, if a multiple of one equality does that: 2Σα is 2 where Σα = 1."""
        scope = self.scope
        first = next((term for term in Add.make_args(normal(expr, scope.quantities)) if scope.has_multiplier(term)), 0)
        for equality in (c for c in self.domain if first and isinstance(c, Compare)):
            zero = normal(equality.left - equality.right, scope.quantities)
            ratios = (normal(first / term, scope.quantities) for term in Add.make_args(zero) if term != 0)
            for ratio in (ratio for ratio in ratios if equality.sign == "=" and not scope.has_multiplier(ratio)):
                reduced = normal(expr - ratio * zero, scope.quantities)
                if not scope.has_multiplier(reduced) and set(free_indices(reduced)) <= set(free_indices(expr)):
                    return reduced
        return expr

    def _minimise_quadratic(self, block: Block) -> None:
        scope, entry = self.scope, block.entry
        unknowns = [*scope.multipliers, *scope.variables]
        pull = scope.tidy(-block.linear)
        if self._has_domain(block):
            raise self._no_rule_for_domain(block)
        if (curvature := diagonal(block, scope)) is not None:
            if pull == 0 and scope.has_multiplier(self._reduced(curvature)) and not scope.is_positive(curvature):
                if scope.is_positive(-curvature):
                    raise self._unbounded(block, "concave")
                if scope.sign(curvature) <= 0:
                    self._require(curvature, ">=")
                self._remove(entry)
                self._record(f"The square of {self._names([block], '$')} adds nothing, unless its weight is negative.")
                return
            curvature, proviso = self._positive(curvature, block)
            number, weight = without_number(curvature)
            scale, lead = without_number(pull)
            minimiser = Mul(scale / number, lead, 1 / weight)
            if pull == 0:
                value = S.Zero
            elif free_indices(curvature):
                value = -(scale**2) * Total(lead**2 / weight, *entry.indices) / (2 * number)
            else:
                value = -square_sum(pull, entry.indices, unknowns) / weight / (2 * number)
        elif pull != 0 and (found := definite_multiple(block, scope)):
            (curvature, proviso), inverse = self._positive(found[0], block), found[1]
            number, rest = without_number(pull)
            twin = inverse * rename(rest, block.swap)
            minimiser = number * Total(twin, *block.twin.indices) / curvature
            minimiser = min(minimiser, scope.tidy(minimiser), key=_length)
            value = -(number**2) * Total(rest * twin, *entry.indices, *block.twin.indices) / (2 * curvature)
        elif (matrix := matrix_of(block, scope)) is not None:
            self._minimise_form(block, matrix, pull)
            return
        else:
            raise NoClosedForm(f"The quadratic form in {self._names([block])} joins its entries along several axes.")
        self._settle(block, minimiser, value, proviso)

    def _minimise_form(self, block: Block, hessian: Array, pull: Expr) -> None:
        """½ vᵀHv - pullᵀv, for any matrix H."""
        scope, (row, column) = self.scope, hessian.indices
        kind = definiteness(hessian, scope.quantities)
        if not kind and definiteness(Array(-hessian.body, row, column), scope.quantities):
            raise self._unbounded(block, "concave")
        is_shown = kind == "positive" or (kind == "semi" and pull == 0)
        if not is_shown:
            self._require_member(semidefinite(hessian, strictly=pull != 0))
        if pull == 0 and kind != "positive":
            self._remove(block.entry)
            self._record(f"The quadratic form in {self._names([block], '$')} adds nothing where it is semidefinite.")
            return
        self.partial |= not is_shown and scope.has_multiplier(hessian)
        scale, body = without_number(scope.tidy(hessian.body))
        scale, body = abs(scale), body * scale / abs(scale)
        number, rest = without_number(pull)
        image = inverse_entry(Array(body, row, column), row, column) * rename(rest, {row: column})
        value = -(number**2) * Total(rest * image, *block.entry.indices, column) / (2 * scale)
        proviso = "" if is_shown else ", where its Hessian is positive definite"
        self._settle(block, number * Total(image, column) / scale, value if pull != 0 else S.Zero, proviso)

    def _minimise_separable(self, block: Block, term: Separable) -> None:
        scope = self.scope
        if scope.sign(term.weight) < 0 and (block.hessian != 0 or not term.function.outgrows_lines):
            raise NoClosedForm(f"There is no rule for a term that may be concave in {self._names([block])}.")
        # A norm has no curvature to lose, so its weight may be zero.
        flat = term.function.homogeneous and scope.sign(term.weight) > 0
        weight, proviso = (term.weight, "") if flat else self._positive(term.weight, block)
        if block.hessian != 0 or scope.varies(block.linear):
            raise NoClosedForm(f"There is no rule for {self._names([block])} in both a product and another function.")
        pull = scope.tidy(-block.linear / term.scale)
        least = term.function.least(pull, weight, term.over)
        for condition in least.domain:
            if isinstance(condition, Within):
                self._require_member(condition)
                continue
            room = (condition.left - condition.right) * (-1 if condition.sign == "<=" else 1)
            if normal(condition, scope.quantities) == AnyOf() or (condition.sign != "=" and scope.is_positive(-room)):
                raise self._unbounded(block)
            if condition.sign != "=" and scope.is_positive(room):
                continue
            if term.function.dual_norm:
                self.domain.append(condition)
            else:
                self._require(scope.tidy(condition.left - condition.right), condition.sign)
        number, lead = without_number(pull)
        offset = number * _spread(lead * term.shift, *term.entry.indices)
        value = _spread(self._shortened(least.value, weight), *term.outer) + min(
            scope.tidy(offset), offset, key=_length
        )
        minimiser = None if least.minimiser is None else self._shortened(least.minimiser, weight)
        minimiser = None if minimiser is None else minimiser / term.scale - term.shift / term.scale
        self._settle(block, minimiser, value, proviso, bool(least.domain))

    def _shortened(self, expr: Expr, weight: Expr) -> Expr:
        """With the arguments of its functions multiplied out, or put over the weight, where that cancels something."""

        def shortest(old: Expr) -> Expr:
            return min(old, self.scope.tidy(old), self.scope.tidy(old * weight) / weight, key=_length)

        return expr.xreplace({call.args[0]: shortest(call.args[0]) for call in expr.atoms(Function)})

    def _settle(self, block: Block, minimiser: Expr | None, value: Expr, proviso: str, bounded: bool = False) -> None:
        name = self._names([block], "$")
        before = self.steps[-1].expression
        finite = " It is finite only under the constraints that follow." * bounded
        self._remove(block.entry, value)
        if minimiser is None:
            self._record(f"Take the infimum over {name}{proviso}.{finite}")
            return
        self.minimisers.append(Equation(block.entry, minimiser))
        self._record(f"Substitute the stationary {name}{proviso}.", substitute(before, block.entry, minimiser))
        self._record("Combine the terms that held it.")

    def _back_substituted(self) -> tuple[Equation, ...]:
        solved: dict[str, Equation] = {}
        for equation in reversed(self.minimisers):
            expression = equation.expression
            for later in solved.values():
                expression = substitute(expression, later.entry, later.expression)
            expression = expression if expression == equation.expression else self.scope.tidy(expression)
            solved[equation.entry.name] = Equation(equation.entry, expression)
        ordered = (solved[name] for name in self.scope.variables if name in solved)
        return tuple(equation for equation in ordered if not self.scope.varies(equation.expression))


def infimum(lagrangian: Expr, scope: Scope, radii: tuple[Entry, ...] = ()) -> Infimum:
    """Raises NoClosedForm. With `radii` it is the infimum only where those are stationary and not zero."""
    return _Descent(lagrangian, scope).run(radii)
