"""New variables for kinks and compound arguments, so that the Lagrangian falls apart by variable."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import chain, count, permutations

from sympy import Add, Basic, Expr, Mul

from derive.algebra.derivative import derivative
from derive.algebra.expr import (
    AllOf,
    Compare,
    Delta,
    Entry,
    Greatest,
    Holds,
    Index,
    Indicator,
    Total,
    Within,
    free_indices,
    names_in,
)
from derive.algebra.normal import normal, vanishes
from derive.algebra.quantity import Quantity
from derive.algebra.substitute import rename
from derive.duality.convexity import choices, is_convex
from derive.duality.derivation import Lift
from derive.duality.functions import recognise, slope_of
from derive.duality.functions.power import SQUARE
from derive.duality.functions.record import Applied
from derive.duality.problem import Constraint, Problem
from derive.duality.scope import Scope
from derive.duality.separation import own_variable

# A rule rewrites a core. Its second argument is 1 where a smaller core is never worse, -1 for a larger, else 0.
Rule = Callable[[Expr, int], Expr]
_NAMED = "A new variable names the argument, and an equality ties it."


def unused_names(preferred: Iterable[str], taken: Iterable[str]) -> Iterator[str]:
    preferred, taken = tuple(preferred), set(taken)
    numbered = (f"{preferred[0]}_{number}" for number in count(1))
    return (name for name in chain(preferred, numbered) if name not in taken)


def shown_axes(node: Basic, indices: tuple[Index, ...], problem: Problem) -> int:
    """How many of these indices, from the first on, the author writes out in the node."""
    declared = [(entry, problem.symbols.get(entry.name)) for entry in node.atoms(Entry)]
    written = {index for entry, quantity in declared for index in entry.indices[: quantity.shown if quantity else None]}
    return next((position for position, index in enumerate(indices) if index not in written), len(indices))


class _Lifter:
    """Holds the problem as it grows. Each rule leaves its optimal value and its own variables' optima unchanged."""

    def __init__(self, problem: Problem) -> None:
        self.scope = Scope(problem)
        self.lifts: list[Lift] = []
        self.shapes: dict[str, tuple[object, ...]] = {}  # the one nonlinear form that each variable may keep

    def apply(self, rule: Rule) -> None:
        """Rewrite the objective and every constraint, those that the rule adds included."""
        self._change(objective=self._rewrite(self.scope.problem.objective, 1, rule))
        position = 0
        while position < len(self.scope.problem.constraints):
            constraint = self.scope.problem.constraints[position]
            position += 1
            if isinstance(constraint.relation, Within):
                continue
            left, sign, right = constraint.relation.left, constraint.relation.sign, constraint.relation.right
            side = {"<=": 1, ">=": -1}.get(sign, 0)
            relation = Compare(self._rewrite(left, side, rule), sign, self._rewrite(right, -side, rule))
            constraints = list(self.scope.problem.constraints)
            if relation != constraint.relation:
                constraints[position - 1] = replace(constraint, relation=relation)
                self._change(constraints=tuple(constraints))

    def _change(self, **fields: object) -> None:
        self.scope = Scope(replace(self.scope.problem, **fields))  # type: ignore[arg-type]

    def _rewrite(self, expr: Expr, side: int, rule: Rule) -> Expr:
        if self.scope.is_affine(expr):
            return expr
        constant, varying = self.scope.factored(expr)
        core, side = Mul(*varying), side * self.scope.sign(constant)
        spread = self.scope.opened(varying) or core
        if spread.is_Add:
            parts = [self._rewrite(term, side, rule) for term in spread.args]
            new = core if tuple(parts) == spread.args else Add(*parts)
        elif isinstance(core, Total):
            new = Total(self._rewrite(core.body, side, rule), *core.indices)
        else:
            new = rule(core, side)
        return expr if new == core else constant * new

    def _variable(self, letters: Iterable[str], term: Expr, applied: Applied | None = None) -> Entry:
        problem = self.scope.problem
        indices = applied.indices if applied else free_indices(term)
        sizes = (size.name for quantity in problem.quantities for size in quantity.axes)
        name = next(
            unused_names(letters, chain(problem.symbols, sizes, self.scope.multipliers, problem.multiplier_names))
        )
        quantity = Quantity(name, tuple(i.size for i in indices), "variable", shown=shown_axes(term, indices, problem))
        quantity = replace(quantity, definite="positive") if applied and applied.function.of_definite else quantity
        self._change(quantities=(*problem.quantities, quantity))
        return Entry(name, *indices)

    def _tie(self, entry: Entry, term: Expr, relations: Iterable[Compare], reason: str) -> None:
        self.lifts.append(Lift(entry, term, tuple(relations), reason))
        self._change(constraints=self.scope.problem.constraints + tuple(map(Constraint, self.lifts[-1].constraints)))

    def _pieces(self, expr: Expr) -> list[Expr]:
        """max(0, |r| - ε) is the largest of 0, r - ε and -r - ε."""
        for term in Add.make_args(expr):
            if not isinstance(term, Greatest) and (inner := choices(term, self.scope)) and self.scope.varies(term):
                return [piece for choice in inner for piece in self._pieces(expr - term + choice)]
        return [expr]

    def epigraphs(self, core: Expr, side: int) -> Expr:
        if inner := choices(core, self.scope):
            if side <= 0:
                return core
            entry = self._variable(("xi", "zeta", "s") if 0 in inner else ("t", "s", "u"), core)
            pieces = [p for choice in inner for p in self._pieces(choice)]
            gate = Holds(core.args[1]) if isinstance(core, Greatest) and core.args[1] != AllOf() else 1
            pieces.sort(key=lambda piece: not self.scope.varies(piece))
            reason = "A new variable bounds the kink from above; at the optimum nothing is gained by leaving room."
            self._tie(entry, core, (Compare(gate * entry, ">=", gate * piece) for piece in pieces), reason)
            return entry
        applied = recognise(core, self.scope)
        if not applied or self.scope.is_affine(applied.argument):
            return core
        slope = slope_of(applied, self.scope)
        if (
            side * self.scope.sign(applied.factor) <= 0
            or not slope
            or not is_convex(slope * applied.argument, self.scope)
        ):
            return core
        argument = self._rewrite(applied.argument, slope, self.epigraphs)
        if self.scope.is_affine(argument):
            return applied.at(argument)
        entry = self._variable(("u", "s", "t"), argument, applied)
        reason = "The function is monotone, so a new variable may bound its argument."
        self._tie(entry, argument, [Compare(entry, ">=" if slope > 0 else "<=", argument)], reason)
        return applied.at(entry)

    def _name_argument(self, applied: Applied, letters: Iterable[str]) -> Expr:
        entry = self._variable(letters, applied.argument, applied)
        # Turned so that the multiplier of a monotone function comes out nonnegative.
        falls = applied.function.slope < 0 or applied.function.of_definite
        sides = (entry, applied.argument) if falls else (applied.argument, entry)
        relations = [Compare(sides[0], "=", sides[1])]
        if not recognise(Mul(*self.scope.factored(applied.at(entry))[1]), self.scope):
            relations.append(Compare(entry, ">=", 0))
        self._tie(entry, applied.argument, relations, _NAMED)
        return applied.at(entry)

    def residuals(self, core: Expr, side: int) -> Expr:
        applied = recognise(core, self.scope)
        if not applied:
            return self._form(core)
        if applied.function != SQUARE or not self.scope.is_affine(applied.argument):
            return core
        entries = [entry for entry in applied.argument.atoms(Entry) if entry.name in self.scope.variables]
        plain = all(not e.indices and derivative(applied.argument, e, self.scope.quantities).is_number for e in entries)
        if plain or self.scope.elementwise(applied.argument):
            return applied.at(applied.argument)
        return self._name_argument(applied, ("r", "e", "z", "u"))

    def _form(self, core: Expr) -> Expr:
        """The vector of a form such as (Ax - b)ᵀ W (Ax - b) gets a name."""
        scope = self.scope
        if len(Mul.make_args(core)) != 2 or not all(map(scope.is_affine, core.args)):
            return core
        for vector, image in permutations(core.args):
            if len(free_indices(vector)) != 1 or len(free_indices(image)) != 1:
                continue
            (row,), (column,) = free_indices(vector), free_indices(image)
            inner = Index("#f", row.size)
            maps = [Delta(column, inner)] * (row != column and row.size == column.size)
            maps += [m.func(m.name, column, inner) for m in sorted(image.atoms(Entry), key=str) if self._weighs(m, row)]
            for matrix in maps:
                mapped = Total(matrix * rename(vector, {row: inner}), inner)
                if vanishes(image - mapped, scope.quantities) and self._needs_name(vector):
                    entry = self._variable(("r", "e", "z", "u"), vector)
                    self._tie(entry, vector, [Compare(vector, "=", entry)], _NAMED)
                    return entry * normal(Total(matrix * Entry(entry.name, inner), inner), scope.quantities)
        return core

    def _weighs(self, matrix: Entry, index: Index) -> bool:
        declared = self.scope.quantities.get(matrix.name)
        return declared is not None and declared.definite == "positive" and declared.axes == (index.size,) * 2

    def _needs_name(self, vector: Expr) -> bool:
        simple = self.scope.elementwise(vector)
        if simple is None:
            return True
        # Beside a square of the same variable, the form would have no inverse to name.
        cores = [term.core for term in self.scope.terms(self.scope.problem.objective)]
        own = [core for core in cores if simple.entry.name in names_in(core) and self.scope.degree(core) == 2]
        return len(own) == 2 and sum(recognise(core, self.scope) is None for core in own) == 1

    def claim_quadratics(self) -> None:
        for expr in self.scope.expressions:
            for term in self.scope.terms(expr):
                if self.scope.degree(term.core) == 2:
                    self.shapes.update(dict.fromkeys(names_in(term.core), (SQUARE,)))

    def arguments(self, core: Expr, side: int) -> Expr:
        applied = recognise(core, self.scope)
        if not applied or applied.function == SQUARE or not self.scope.is_affine(applied.argument):
            return core
        if choices(core, self.scope) or isinstance(core, Indicator):
            return core
        if simple := own_variable(applied, self.scope):
            names = {index: Index(f"#a{position}", index.size) for position, index in enumerate(simple.entry.indices)}
            argument = normal(rename(applied.argument, names), self.scope.quantities)
            shape = (applied.function, argument, {names[index] for index in applied.over})
            if self.shapes.setdefault(simple.entry.name, shape) == shape:
                return core
        return self._name_argument(applied, ("Y", "U", "S") if applied.function.of_definite else ("z", "u", "s"))


def with_residuals(problem: Problem) -> Problem:
    """The same problem, with names for the affine arguments of its squares and quadratic forms."""
    lifter = _Lifter(problem)
    lifter.apply(lifter.residuals)
    return lifter.scope.problem


def lifted(problem: Problem) -> tuple[Problem, tuple[Lift, ...]]:
    """An equivalent minimisation. Its constraints are the problem's own, then new equalities, then inequalities."""
    lifter = _Lifter(problem)
    lifter.apply(lifter.epigraphs)
    lifter.apply(lifter.residuals)
    lifter.claim_quadratics()
    lifter.apply(lifter.arguments)
    constraints, own = lifter.scope.problem.constraints, len(problem.constraints)
    added = sorted(constraints[own:], key=lambda constraint: not constraint.is_equality)
    return replace(lifter.scope.problem, constraints=(*constraints[:own], *added)), tuple(lifter.lifts)
