"""What notes tend to take for granted: uniqueness, a single minimum, feasibility, and the premises of recovery.

Each remark comes from a proof at all sizes or from a small example that was checked exactly. Where neither is
found, nothing is said.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Any, Literal

from sympy import Add, Basic, Expr, Tuple, exp

from derive.algebra.derivative import derivative
from derive.algebra.evaluate import evaluate
from derive.algebra.expr import (
    AllOf,
    AnyOf,
    Apply,
    Compare,
    Condition,
    Entry,
    Exists,
    Implies,
    Index,
    Opaque,
    Total,
    Within,
    free_indices,
    names_in,
)
from derive.algebra.printing import Printer
from derive.algebra.quantity import Quantity
from derive.algebra.substitute import substitute
from derive.duality.derivation import Derivation, Recovery
from derive.duality.problem import Constraint
from derive.prove import Point, Proved, Setting, domain_of, example, prove
from derive.prove.logic import somewhere


@dataclass(frozen=True)
class Example:
    sizes: dict[str, int]
    data: dict[str, Any]
    points: tuple[dict[str, Any], ...]  # values of variables and multipliers
    caption: str


@dataclass(frozen=True)
class Remark:
    topic: Literal["uniqueness", "minimum", "feasibility", "recovery"]
    text: str  # plain words, with mathematics between dollars
    example: Example | None = None


@lru_cache(maxsize=32)
def fine_print(derivation: Derivation) -> tuple[Remark, ...]:
    if any(isinstance(condition, Within) for condition in derivation.kkt.primal):
        text = "Slater's condition can fail for a cone. Then a gap may remain, and an optimum may have no multipliers."
        return (Remark("feasibility", text),)
    if derivation.lagrangian.has(Opaque, Apply):
        text = "Whether a solution exists or is unique, and whether Slater's condition holds, depend on the functions."
        return (Remark("feasibility", text),)
    if derivation.strength.kind == "weak":
        text = "Convexity was not shown, so a point that meets the KKT conditions need not be a solution."
        return (Remark("minimum", text),)
    if any(quantity.picks or quantity.classes_of for quantity in derivation.problem.quantities):
        return ()  # an example would give such data any values
    study = _Study(derivation)
    return (*study.uniqueness(), *study.minimum(), *study.feasibility(), *study.recovery())


class _Study:
    """Questions about two solutions are put to the prover with a twin of each unknown."""

    def __init__(self, derivation: Derivation) -> None:
        self.derivation, standard, kkt = derivation, derivation.standard, derivation.kkt
        self.variables = standard.variables
        self.multipliers = tuple(q for q in standard.quantities if q.role == "multiplier")
        twins = tuple(replace(q, name=_twin(q.name)) for q in self.variables + self.multipliers)
        self.quantities = standard.quantities + twins
        self.printer = Printer(standard.symbols)
        self.stationary = (*kkt.dual, *kkt.stationarity, *derivation.assuming, *domain_of(standard.objective))
        self.optimal = (*kkt.primal, *kkt.slackness, *self.stationary)

    def uniqueness(self) -> Iterator[Remark]:
        """In a convex problem any solution goes with any optimal multipliers, so one side can be held fixed."""
        twice = _with_twins(self.optimal, self.variables)
        own = [q for q in self.variables if q.name in self.derivation.problem.symbols]
        proofs = {q: self._prove(_agrees(q), twice) for q in own}
        for assuming in dict.fromkeys(proof.assuming for proof in proofs.values() if proof):
            unique = [q for q, proof in proofs.items() if proof and proof.assuming == assuming]
            assuming += () if self.derivation.strength.qualified else ("multipliers exist",)
            yield Remark("uniqueness", f"All solutions have the same {self._list(unique)}{_provided(assuming)}.")
        doubtful = [q for q in own if not proofs[q]]
        while doubtful and (point := self._example(*twice, _differ(doubtful))):
            varying = [q for q in doubtful if point.values[q.name] != point.values[_twin(q.name)]]
            value = self._value(self.derivation.problem.objective, point)
            caption = "Both are solutions" + (f", with objective ${value}$." if value else ".")
            text = f"The solution need not be unique: {self._list(varying)} can take more than one optimal value."
            yield Remark("uniqueness", text, self._shown(point, caption))
            doubtful = [q for q in doubtful if q not in varying]
        yield from self._dual_uniqueness()

    def _dual_uniqueness(self) -> Iterator[Remark]:
        if not self.multipliers:
            return
        twice = _with_twins(self.optimal, self.multipliers)
        same = AllOf(*map(_agrees, self.multipliers))
        if not self._prove(same, twice, thorough=False) and (point := self._example(*twice, _differ(self.multipliers))):
            shown = self._shown(point, "Both meet the KKT conditions.")
            yield Remark("uniqueness", "The optimal multipliers need not be unique.", shown)
        elif proof := self._prove(same, twice):
            yield Remark("uniqueness", f"The optimal multipliers are unique{_provided(proof.assuming)}.")

    def minimum(self) -> Iterator[Remark]:
        twice = _with_twins(self.stationary, self.variables)
        names = {q.name for q in self.variables}
        flat = [q for q in self.variables if not names & names_in(self._slope(self.derivation.lagrangian, q))]
        if not flat and self._prove(AllOf(*map(_agrees, self.variables)), twice):
            yield Remark("minimum", "For fixed multipliers the Lagrangian has at most one minimiser.")
            return
        point = self._example(*twice, _differ(flat or self.variables))
        shown = self._shown(point, "With these multipliers, both points minimise the Lagrangian.") if point else None
        if flat:
            text = (
                f"The Lagrangian has no single minimum. It is linear in {self._list(flat)}: for fixed multipliers "
                "it is either unbounded below or constant in those directions."
            )
            yield Remark("minimum", text, shown)
        elif shown:
            yield Remark("minimum", "For fixed multipliers the Lagrangian can have many minimisers.", shown)

    def feasibility(self) -> Iterator[Remark]:
        """By the theorem of the alternative: a weighted sum of the constraints has a minimum that rules them out."""
        constraints = self.derivation.standard.constraints
        if not self.derivation.problem.constraints:
            return
        weighted = Add(*(Total(_multiplier(c) * c.expression, *c.indices) for c in constraints))
        level = (*self.derivation.kkt.dual, *(Compare(self._slope(weighted, q), "=", 0) for q in self.variables))
        curved = [_multiplier(c) for c in constraints if self._is_curved(c)]
        # A convex polynomial that is bounded below attains its minimum. Other functions need not.
        polynomial = not domain_of(weighted) and not weighted.has(exp)
        harmless = AllOf(
            Compare(weighted, "<=", 0), *(AnyOf(Compare(weighted, "<", 0), Compare(m, "=", 0)) for m in curved)
        )
        if polynomial and (proof := self._prove(harmless, level)):
            strictly = ", and those that are not affine strictly, so Slater's condition holds" if curved else ""
            text = f"Whatever the data, the constraints can be met{strictly}{_provided(proof.assuming)}."
            yield Remark("feasibility", text)
            return
        if point := self._example(*level, Compare(weighted, ">", 0)):
            caption = (
                "Weighted by these multipliers, the constraint functions sum to at least "
                f"${self._value(weighted, point)}$ everywhere. At a feasible point the sum would be at most $0$."
            )
            text = "The constraints can contradict each other. Then there is no solution, and Slater's condition fails."
            yield Remark("feasibility", text, self._shown(point, caption, self.multipliers))
        active = AnyOf(*(somewhere(Compare(entry, ">", 0)) for entry in curved))
        if curved and (point := self._example(*level, *self.derivation.kkt.primal, Compare(weighted, "=", 0), active)):
            caption = (
                "This point is feasible, but with these weights the constraint functions never sum to less than $0$."
            )
            text = "Slater's condition can fail even where the problem is feasible."
            yield Remark("feasibility", text, self._shown(point, caption))

    def recovery(self) -> Iterator[Remark]:
        for rule in self.derivation.recovery:
            if rule.condition is not None:
                yield self._premise(rule, rule.condition)

    def _premise(self, rule: Recovery, condition: Condition) -> Remark:
        chosen = [index for index in free_indices(condition) if index not in rule.entry.indices]
        needs = f"${self.printer.latex(condition)}$"
        needs = f"{'an index' if len(chosen) == 1 else 'indices'} with {needs}" if chosen else needs
        text = f"The rule for ${self.printer.name(rule.entry.name)}$ needs {needs}."
        if proof := self._prove(reduce(Exists, chosen, condition), self.optimal):
            return Remark("recovery", f"{text} That is so at every optimum{_provided(proof.assuming)}.")
        if point := self._example(*self.optimal, Implies(condition, AnyOf())):
            shown = self._shown(point, "This is an optimum, and the rule does not apply to it.")
            return Remark("recovery", f"{text} That can fail.", shown)
        return Remark("recovery", text)

    def _prove(self, goal: Condition, hypotheses: Sequence[Condition], thorough: bool = True) -> Proved | None:
        return prove(goal, Setting(self.quantities, tuple(hypotheses)), thorough)

    def _example(self, *hypotheses: Condition) -> Point | None:
        return example(Setting(self.quantities, hypotheses))

    def _slope(self, expr: Expr, variable: Quantity) -> Expr:
        return derivative(expr, _entry(variable), self.derivation.standard.symbols)

    def _is_curved(self, constraint: Constraint) -> bool:
        slopes = Tuple(*(self._slope(constraint.expression, q) for q in self.variables))
        return any(q.name in names_in(slopes) for q in self.variables)

    def _value(self, expr: Expr, point: Point) -> str:
        """Its value, or nothing if that is irrational. An array that the example leaves out cannot matter."""
        for quantity in self.variables:
            expr = expr if quantity.name in point.values else substitute(expr, _entry(quantity), 0)
        if not names_in(expr) <= point.values.keys():
            return ""
        value = evaluate(expr, point.sizes, point.values)
        return str(value) if hasattr(value, "denominator") else ""

    def _shown(self, point: Point, caption: str, unknowns: Sequence[Quantity] = ()) -> Example:
        data = {q.name: point.values[q.name] for q in self.quantities if q.role == "data" and q.name in point.values}
        names = [q.name for q in unknowns or self.variables + self.multipliers if q.name in point.values]
        first = {name: point.values[name] for name in names}
        second = {name: point.values.get(_twin(name), first[name]) for name in names}
        return Example(point.sizes, data, (first,) if first == second else (first, second), caption)

    def _list(self, quantities: Iterable[Quantity]) -> str:
        *others, last = (f"${self.printer.name(quantity.name)}$" for quantity in quantities)
        return f"{', '.join(others)} and {last}" if others else last


def _twin(name: str) -> str:
    return f"{name} (twin)"


def _entry(quantity: Quantity, twin: bool = False) -> Entry:
    indices = (Index(f"@axis{number}", axis) for number, axis in enumerate(quantity.axes))
    return Entry(_twin(quantity.name) if twin else quantity.name, *indices)


def _multiplier(constraint: Constraint) -> Entry:
    return Entry(constraint.multiplier, *constraint.indices)


def _with_twins(conditions: Sequence[Condition], quantities: Sequence[Quantity]) -> tuple[Condition, ...]:
    """The conditions, and the same again of the twins of these quantities."""
    copy: Basic = Tuple(*conditions)
    for quantity in quantities:
        copy = substitute(copy, _entry(quantity), _entry(quantity, twin=True))
    return tuple(dict.fromkeys((*conditions, *copy)))


def _agrees(quantity: Quantity) -> Compare:
    return Compare(_entry(quantity) - _entry(quantity, twin=True), "=", 0)


def _differ(quantities: Iterable[Quantity]) -> Condition:
    return AnyOf(*(somewhere(Compare(_agrees(quantity).left, "!=", 0)) for quantity in quantities))


def _provided(assuming: Sequence[str]) -> str:
    return f", provided that {' and '.join(assuming)}" if assuming else ""
