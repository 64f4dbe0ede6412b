"""A convex problem in standard form, with a cone for each of its curved terms. Nothing here touches data."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

from sympy import Add, Dummy, Expr, Pow, S, log

from derive.algebra.build import whole_name
from derive.algebra.expr import Array, Compare, Delta, Entry, Holds, Index, Total, Within, free_indices, fresh
from derive.algebra.lambdify import Output
from derive.algebra.quantity import Quantity
from derive.duality.convexity import radii
from derive.duality.functions import entropy, exponential, log_det, log_sum_exp, logarithm, logistic, norm, recognise
from derive.duality.functions.record import Applied, Function
from derive.duality.problem import Constraint, Problem
from derive.duality.scope import Scope, Term

Axes = tuple[Index, ...]


class NoCone(Exception):
    """A term has no conic form."""


@dataclass(frozen=True)
class Membership:
    """At each value of `indices` the parts, end to end, lie in a cone. A part may have further axes of its own.

    In the semidefinite cone they are the blocks of a matrix, row by row.
    """

    kind: str  # as `solve.conic` names it
    indices: Axes
    parts: tuple[Output, ...]
    exponent: float = 0.0


@dataclass(frozen=True)
class ConicForm:
    """The problem's own constraints come first among the memberships, in order."""

    quantities: tuple[Quantity, ...]
    objective: Expr  # at most quadratic
    memberships: tuple[Membership, ...]
    forms: tuple[tuple[Entry, Expr], ...]  # variables that are at least a convex quadratic form
    units: tuple[tuple[Entry, Expr], ...]  # data that may be any positive number, and are best of the size of a formula
    squared: tuple[str, ...]  # scalars that stand for their own square


@lru_cache(maxsize=256)
def conic_form(standard: Problem) -> ConicForm:
    squared = radii(Scope(standard))
    swap = {radius**2: radius for radius in squared}
    builder = _Builder(Scope(standard))
    objective = builder.flattened(standard.objective.xreplace(swap), (), degree=2)
    own = [builder.membership(constraint, constraint.expression.xreplace(swap)) for constraint in standard.constraints]
    for variable in standard.variables:
        if variable.definite and variable.name not in builder.under_log_det:
            entry = Entry(variable.name, *map(fresh, variable.axes))
            builder.memberships.append(Membership("semidefinite", entry.indices[:-2], ((entry, entry.indices[-2:]),)))
    quantities, names = (*standard.quantities, *builder.quantities), tuple(radius.name for radius in squared)
    memberships = (*own, *builder.memberships)
    return ConicForm(quantities, objective, memberships, tuple(builder.forms), tuple(builder.units), names)


@dataclass
class _Builder:
    scope: Scope
    quantities: list[Quantity] = field(default_factory=list)
    units: list[tuple[Entry, Expr]] = field(default_factory=list)
    memberships: list[Membership] = field(default_factory=list)
    forms: list[tuple[Entry, Expr]] = field(default_factory=list)
    under_log_det: set[str] = field(default_factory=set)

    def membership(self, constraint: Constraint, expression: Expr) -> Membership:
        indices = constraint.indices
        if isinstance(constraint.relation, Within):
            return Membership("semidefinite", indices[:-2], ((-expression, indices[-2:]),))
        room = -self.flattened(expression, indices, degree=1)
        return Membership("zero" if constraint.is_equality else "nonnegative", indices, ((room, ()),))

    def flattened(self, expression: Expr, indices: Axes, degree: int) -> Expr:
        """The expression with a variable that bounds it in place of each term above the degree."""
        terms = list(self.scope.terms(expression))
        kept = [term for term in terms if self.scope.degree(term.core) in range(degree + 1)]
        quadratic = [term for term in terms if term not in kept and self.scope.degree(term.core) == 2]
        parts = [term.expression for term in kept]
        if all(map(self._applied, quadratic)):
            parts += map(self._sum_of_squares, quadratic)
        else:
            bound, form = self.variable(indices), Add(*(term.expression for term in quadratic))
            unit = self.unit(form)
            self.forms.append((bound, form / unit))
            parts.append(unit * bound)
        return Add(*parts, *(self._bounded(term) for term in terms if term not in kept + quadratic))

    def variable(self, indices: Axes, symmetric: bool = False) -> Entry:
        name = f"#cone{len(self.quantities)}"
        self.quantities.append(Quantity(name, tuple(i.size for i in indices), "variable", symmetric=symmetric))
        return Entry(name, *indices)

    def unit(self, like: Expr, indices: Axes = ()) -> Entry:
        """One number for all of `like`, or one for each of its entries at these indices."""
        name = f"#unit{len(self.units)}"
        self.quantities.append(Quantity(name, tuple(index.size for index in indices)))
        self.units.append((Entry(name, *indices), like))
        return self.units[-1][0]

    def cone(self, kind: str, *parts: Expr, over: Axes = (), exponent: float = 0.0) -> None:
        """The last part runs over `over` within each cone."""
        indices = tuple(dict.fromkeys(index for part in parts for index in free_indices(part) if index not in over))
        outputs = (*((part, ()) for part in parts[:-1]), (parts[-1], over))
        self.memberships.append(Membership(kind, indices, outputs, exponent))

    def _applied(self, term: Term) -> Applied | None:
        applied = recognise(term.core, self.scope)
        is_convex = applied and self.scope.sign(term.weight * applied.factor) > 0
        return applied if applied and is_convex and self.scope.is_affine(applied.argument) else None

    def _sum_of_squares(self, term: Term) -> Expr:
        """One cone for a whole sum."""
        applied = self._applied(term)
        assert applied is not None
        bound, unit = self.variable(free_indices(term.expression)), self.unit(term.expression)
        root = (term.weight * applied.factor / unit) ** S.Half * applied.argument
        self.cone("second-order", bound + 1, bound - 1, 2 * root, over=term.bound)
        return unit * bound

    def _bounded(self, term: Term) -> Expr:
        applied = self._applied(term)
        if applied is None:
            raise NoCone
        bound = self.variable(tuple(index for index in free_indices(applied.argument) if index not in applied.over))
        if epigraph := _EPIGRAPHS.get(applied.function, _p_norm if applied.function.dual_norm else None):
            epigraph(self, bound, applied)
            return Total(term.weight * applied.factor * bound, *term.bound)
        return Total(term.weight * applied.factor * _power(self, bound, applied), *term.bound)


def _logistic(builder: _Builder, t: Entry, of: Applied) -> None:
    share = builder.variable(t.indices)
    builder.cone("exponential", of.argument - t, S.One, share)
    builder.cone("exponential", -t, S.One, 1 - share)


def _log_sum_exp(builder: _Builder, t: Entry, of: Applied) -> None:
    shares = builder.variable((*t.indices, *of.over))
    builder.cone("exponential", of.argument - t, S.One, shares)
    builder.cone("nonnegative", 1 - Total(shares, *of.over))


def _log_det(builder: _Builder, t: Entry, of: Applied) -> None:
    """U is definite and det U ≥ Π L_kk, where L is triangular and [[U, L], [Lᵀ, diag L]] ⪰ 0."""
    (row, column), factor = of.over, builder.variable((*t.indices, *of.over), symmetric=True)
    diagonal, logarithms = Entry(factor.name, *t.indices, row, row), builder.variable((*t.indices, row))
    lower, upper = (Holds(Compare(row, sign, column)) * factor for sign in (">=", "<="))
    blocks = (of.argument, lower, upper, Delta(row, column) * diagonal)
    builder.memberships.append(Membership("semidefinite", t.indices, tuple((block, of.over) for block in blocks)))
    unit = builder.unit(of.argument.xreplace({column: row}), diagonal.indices[:-1])
    builder.cone("exponential", logarithms, S.One, diagonal / unit)
    builder.cone("nonnegative", t + Total(logarithms + log(unit), row))
    builder.under_log_det.add(whole_name(Array(of.argument, *t.indices, *of.over)))


def _p_norm(builder: _Builder, t: Entry, of: Applied) -> None:
    shape = of.function.of(Dummy(), of.over)
    if not (isinstance(shape, Pow) and shape.exp.is_Rational):
        raise NoCone
    shares = builder.variable((*t.indices, *of.over))
    builder.cone("power", shares, t, of.argument, exponent=float(shape.exp))
    builder.cone("nonnegative", t - Total(shares, *of.over))


def _power(builder: _Builder, t: Entry, of: Applied) -> Expr:
    shape = of.function.of(Dummy(), of.over).as_coeff_Mul()[1]
    if not isinstance(shape, Pow) or not shape.exp.is_number or of.over:
        raise NoCone
    unit = builder.unit(of.argument)
    p, u = float(shape.exp), of.argument / unit
    parts, exponent = ((t, S.One, u), 1 / p) if p > 1 else ((u, S.One, t), p) if p > 0 else ((t, u, S.One), 1 / (1 - p))
    builder.cone("power", *parts, exponent=exponent)
    if p > 1 and of.function.restricted:
        builder.cone("nonnegative", u)
    return unit**shape.exp * t


# The cones that say t ≥ φ(u). In the exponential one y exp(x / y) ≤ z, and in a power cone xᵃ y¹⁻ᵃ ≥ |z|.
_EPIGRAPHS: dict[Function, Callable[[_Builder, Entry, Applied], None]] = {
    exponential.EXP: lambda builder, t, of: builder.cone("exponential", of.argument, S.One, t),
    logarithm.MINUS_LOG: lambda builder, t, of: builder.cone("exponential", -t, S.One, of.argument),
    entropy.ENTROPY: lambda builder, t, of: builder.cone("exponential", -t, of.argument, S.One),
    norm.EUCLIDEAN: lambda builder, t, of: builder.cone("second-order", t, of.argument, over=of.over),
    logistic.LOGISTIC: _logistic,
    log_sum_exp.LOG_SUM_EXP: _log_sum_exp,
    log_det.MINUS_LOG_DET: _log_det,
}
