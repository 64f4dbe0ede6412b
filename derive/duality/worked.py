"""A small problem in scalars, worked through the cases of complementary slackness to its answer."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import chain, combinations
from typing import Literal

from sympy import Basic, Expr, Pow, Tuple, log

from derive.algebra.evaluate import Undefined, evaluate
from derive.algebra.evaluate_numbers import as_expression
from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Entry, Index, names_in
from derive.algebra.normal import TooLarge
from derive.algebra.quantity import Bound
from derive.duality.derivation import Derivation
from derive.duality.elimination import eliminate, neat
from derive.prove import Setting, contradictory, domain_of, prove, solutions
from derive.prove.logic import taken

MOST_INEQUALITIES = 6
MOST_WITH_DATA = 3  # inequalities, where the data are symbols
MOST_VARIABLES = 6


@dataclass(frozen=True)
class Candidate:
    """A solution of the equations of one case."""

    values: dict[str, Expr]  # of the variables and the multipliers of the standard form
    objective: Expr  # of the problem as it was stated
    violated: Condition | None = None  # a KKT condition that it fails
    provided: tuple[Condition, ...] = ()  # what the data must meet for it to fail none


@dataclass(frozen=True)
class Branch:
    """The inequalities of the `tight` multipliers hold with equality, and the other inequalities' multipliers are 0."""

    tight: tuple[str, ...]
    candidates: tuple[Candidate, ...]
    complete: bool  # whether it is proved that the equations have no other solution


@dataclass(frozen=True)
class Worked:
    branches: tuple[Branch, ...]
    # In numbers, the best point that meets the KKT conditions. With symbolic data, each that may.
    answers: tuple[Candidate, ...]
    # Why the answers are optimal: the KKT conditions suffice, or no feasible point is better. Empty: not shown.
    ground: Literal["", "convexity", "comparison"]
    assuming: tuple[Compare, ...] = ()  # only points that meet these were looked for


@lru_cache(maxsize=32)
def work_through(derivation: Derivation) -> Worked | None:
    """None unless the problem is small, and its variables and data are scalars."""
    standard = derivation.standard
    has_data = any(quantity.role == "data" for quantity in standard.quantities)
    inequalities = sum(constraint.is_inequality for constraint in standard.constraints)
    if (
        any(quantity.axes or quantity.role == "function" for quantity in standard.quantities)
        or derivation.lagrangian.has(Index)
        or not all(isinstance(condition, Compare) for condition in derivation.kkt.primal)
        or len(standard.variables) > MOST_VARIABLES
        or inequalities > (MOST_WITH_DATA if has_data else MOST_INEQUALITIES)
    ):
        return None
    with suppress(TooLarge, Undefined):
        return (_WithData if has_data else _InNumbers)(derivation).run()
    return None


def _at(node: Basic, values: dict[str, Expr]) -> Basic:
    return node.xreplace({Entry(name): value for name, value in values.items()})


class _Cases:
    def __init__(self, derivation: Derivation) -> None:
        self.derivation, self.standard, kkt = derivation, derivation.standard, derivation.kkt
        self.inequalities = {c.multiplier: c.expression for c in self.standard.constraints if c.is_inequality}
        self.unknowns = [q.name for q in self.standard.quantities if q.role != "data"]
        self.domain = domain_of(self.standard.objective)
        always = (*kkt.stationarity, *kkt.primal)
        self.equations = tuple(c for c in always if isinstance(c, Compare) and c.sign == "=")
        self.signs = (*(c for c in always if c not in self.equations), *kkt.dual)

    def cases(self) -> Iterator[tuple[tuple[str, ...], tuple[Compare, ...]]]:
        """The tight multipliers of each, and its equations."""
        names = list(self.inequalities)
        for tight in chain.from_iterable(combinations(names, count) for count in range(len(names) + 1)):
            own = (Compare(zero if name in tight else Entry(name), "=", 0) for name, zero in self.inequalities.items())
            yield tight, (*own, *self.equations)

    def setting(self, *hypotheses: Condition) -> Setting:
        return Setting(self.standard.quantities, (*hypotheses, *self.domain))

    def ground(self, answers: tuple[Candidate, ...]) -> Literal["", "convexity", "comparison"]:
        if not answers:
            return ""
        if self.derivation.strength.kind != "weak" and not self.derivation.assuming:
            return "convexity"
        problem = self.derivation.problem
        for answer in answers:
            unbeaten = Compare(problem.objective, ">=" if problem.sense == "min" else "<=", answer.objective)
            if not prove(unbeaten, self.setting(*self.derivation.kkt.primal, *answer.provided)):
                return ""
        return "comparison"


class _InNumbers(_Cases):
    def run(self) -> Worked:
        branches = tuple(self._branch(*case) for case in self.cases())
        valid = [candidate for branch in branches for candidate in branch.candidates if candidate.violated is None]
        side = 1 if self.derivation.problem.sense == "min" else -1
        answers = tuple(sorted(valid, key=lambda candidate: side * float(candidate.objective))[:1])
        return Worked(branches, answers, self.ground(answers))

    def _branch(self, tight: tuple[str, ...], equations: tuple[Compare, ...]) -> Branch:
        setting = self.setting(*equations)
        if not (found := self._candidates(setting)):
            return Branch(tight, (), contradictory(setting))
        held = names_in(AllOf(*equations))
        listed = (AllOf(*(Compare(Entry(name), "=", c.values[name]) for name in self.unknowns)) for c in found)
        if held >= set(self.unknowns) and prove(AnyOf(*listed), setting, False):
            return Branch(tight, found, True)
        # Of many solutions, one that meets the inequalities says most.
        return Branch(tight, (self._candidates(self.setting(*equations, *self.signs)) or found)[:1], False)

    def _candidates(self, setting: Setting) -> tuple[Candidate, ...]:
        candidates = []
        for point in solutions(setting):
            # A variable that no equation holds is free, and 1 will do for it unless that breaks a condition.
            numbers = dict.fromkeys(self.unknowns, Fraction(1)) | point.values
            values = {name: as_expression(numbers[name]) for name in self.unknowns}
            objective = as_expression(evaluate(self.derivation.problem.objective, {}, numbers))
            bounds = (c for q in self.standard.variables for c in _declared(q.name, q.low, q.high))
            violated = next((c for c in chain(self.signs, bounds) if not evaluate(c, {}, numbers)), None)
            candidates.append(Candidate(values, objective, violated))
        return tuple(sorted(candidates, key=lambda candidate: list(map(float, candidate.values.values()))))


def _declared(name: str, low: Bound | None, high: Bound | None) -> Iterator[Compare]:
    """The bounds that the standard form leaves on a variable, which are strict."""
    yield from (Compare(Entry(name), sign, bound.value) for bound, sign in ((low, ">"), (high, "<")) if bound)


class _WithData(_Cases):
    def run(self) -> Worked:
        # Under a root or a logarithm, only a positive variable has a gradient.
        calls = Tuple(self.standard.objective, *self.derivation.kkt.primal).atoms(Pow, log)
        bases = {call.args[0] for call in calls if not (call.is_Pow and call.exp.is_Integer)}
        inner = [q.name for q in self.standard.variables if Entry(q.name) in bases and not q.low]
        assuming = tuple(Compare(Entry(name), ">", 0) for name in inner)
        self.signs += (*assuming, *(c for q in self.standard.variables for c in _declared(q.name, q.low, q.high)))
        positive = Bound(Fraction(0), strict=True)
        quantities = {n: replace(q, low=positive) if n in inner else q for n, q in self.standard.symbols.items()}
        order = self.unknowns[::-1]  # the multipliers first
        branches = []
        for tight, equations in self.cases():
            solved = eliminate([c.left - c.right for c in equations], order, quantities)
            found = filter(None, (self._candidate(values, equations) for values in solved))
            branches.append(Branch(tight, tuple(found), False))
        valid = (c for branch in branches for c in branch.candidates if c.violated is None)
        answers = tuple({Tuple(*c.values.values()): c for c in valid}.values())
        return Worked(tuple(branches), answers, self.ground(answers), assuming)

    def _candidate(self, solved: dict[str, Expr], equations: tuple[Compare, ...]) -> Candidate | None:
        values, data = {name: solved[name] for name in self.unknowns}, Setting(self.standard.quantities)
        if not prove(_at(AllOf(*equations), values), data):
            return None
        objective = neat(_at(self.derivation.problem.objective, values), data.symbols)
        doubtful = [condition for condition in self.signs if not prove(_at(condition, values), data)]
        violated = next((c for c in doubtful if prove(taken(_at(c, values), False), data)), None)
        return Candidate(values, objective, violated, () if violated else tuple(_at(c, values) for c in doubtful))
