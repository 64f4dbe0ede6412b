"""A primal problem together with the author's conventions for its multipliers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property

from sympy import Add, Basic, Expr, Pow, Rational, sqrt

from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Entry, Index, Opaque, Total, names_in
from derive.algebra.normal import normal
from derive.algebra.quantity import Quantity
from derive.duality.derivation import Derivation
from derive.duality.dualise import dualise
from derive.duality.problem import Constraint, Problem
from derive.duality.standard import lagrangian, standard_form
from derive.interpret.definitions import Definitions
from derive.interpret.primal import Primal
from derive.interpret.scope import Scope
from derive.prove import Setting, domain_of


class Level(IntEnum):
    """Where a claim must hold, from the most demanding on."""

    EVERYWHERE = 0
    STATIONARY = 1
    OPTIMUM = 2


@dataclass(frozen=True)
class Head:
    """What a letter such as L, g or Θ_P stands for."""

    kind: str  # "lagrangian", "dual" or "supremum"
    latest: Expr | None = None  # the dual objective as the author last wrote it under this letter
    sign: int = 1  # -1 where the letter stands for the negated dual function


@dataclass(frozen=True, eq=False)
class Frame:
    primal: Primal
    definitions: Definitions
    problem: Problem  # in standard form; its first `own` constraints are the author's, the rest come from lifting
    own: int
    unlifted: Expr  # the objective of the standard form, as the author wrote it
    assuming: tuple[str, ...]
    sign: int = 1  # the author's Lagrangian is this times the standard one
    named: frozenset[str] = frozenset()  # the multipliers that the author has named
    omitted: frozenset[str] = frozenset()  # those of bounds that the author's Lagrangian leaves out
    roots: frozenset[str] = frozenset()  # variables that occur only squared: the entry is the square
    absorbed: frozenset[str] = frozenset()  # multipliers written with the label absorbed
    aliases: Mapping[str, str] = field(default_factory=dict)
    heads: Mapping[str, Head] = field(default_factory=dict)
    guessed: bool = False  # the multipliers were matched from loose formulas, with no Lagrangian or dual to go by
    declared: tuple[Quantity, ...] = ()  # data that only a comment introduces
    standard: str = ""  # the catalogue's problem that stands in for a primal which the notes leave out
    implied: bool = False  # no primal is stated: it was read off the Lagrangian

    @cached_property
    def derivation(self) -> Derivation:
        return dualise(self.problem)

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return {**{quantity.name: quantity for quantity in self.declared}, **self.derivation.standard.symbols}

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(quantity.name for quantity in self.primal.problem.variables)

    @cached_property
    def multipliers(self) -> frozenset[str]:
        return frozenset(constraint.multiplier for constraint in self.problem.constraints)

    def has_variables(self, formula: Basic) -> bool:
        return bool(names_in(formula) & self.variables) or formula.has(Opaque)

    @property
    def parts(self) -> tuple[Expr, ...]:
        """The objective, then what each of the author's constraints holds at or below zero."""
        return self.unlifted, *(constraint.expression for constraint in self.primal.problem.constraints)

    @property
    def idle_slacks(self) -> list[Quantity]:
        """Slack variables that loosen no constraint: the sign of a lost star or a mistyped letter."""
        problem = self.primal.problem
        mentions = [names_in(constraint.relation) for constraint in problem.constraints]
        bounded = {name for found in mentions if len(found) == 1 for name in found}
        used = {name for found in mentions if len(found) > 1 for name in found}
        has_samples = any(quantity.shown == 1 and len(quantity.axes) == 2 for quantity in problem.quantities)
        return [q for q in problem.variables if used and has_samples and q.shown and q.name in bounded - used]

    @property
    def is_doubtful(self) -> bool:
        """Whether the problem may not be the author's: a stand-in, or one that seems to hold a slip."""
        stretched = any(slip.kind == "spread" for _, slip in self.primal.slips) and self.scope.samples is not None
        return stretched or bool(self.standard or self.idle_slacks)

    @property
    def abstract(self) -> bool:
        return any(quantity.role == "function" for quantity in self.problem.quantities)

    @cached_property
    def lagrangian(self) -> Expr:
        """As the author has it: nothing lifted, and without the bounds that are left out."""
        kept = tuple(c for c in self.problem.constraints[: self.own] if c.multiplier not in self.omitted)
        return self.sign * lagrangian(replace(self.problem, objective=self.unlifted, constraints=kept))

    @cached_property
    def scope(self) -> Scope:
        visible = {*self.primal.problem.symbols, *self.named}
        quantities = {name: quantity for name, quantity in self.problem.symbols.items() if name in visible}
        quantities |= {
            quantity.name: quantity for quantity in self.declared if quantity.name not in self.problem.symbols
        }
        values = {
            key: head.latest if head.kind == "dual" else self.lagrangian
            for key, head in self.heads.items()
            if head.kind == "lagrangian" or head.latest is not None
        }
        scope = Scope(self.definitions, quantities, self.primal.sizes, self.aliases, values)
        meanings = dict.fromkeys(self.roots, sqrt)
        if labels := scope.labels:
            meanings |= dict.fromkeys(self.absorbed, lambda entry: entry * Entry(labels.name, *entry.indices))
        support = (lambda index, _: self.supports(index)) if self.sample_constraints else None
        return replace(scope, meanings=meanings, support=support)

    @cached_property
    def sample_constraints(self) -> tuple[Constraint, ...]:
        """The inequalities whose multipliers mark the support vectors."""
        data = {quantity.name for quantity in self.problem.quantities if quantity.role == "data"}
        families = [c for c in self.problem.constraints if len(c.indices) == 1 and not c.is_equality]
        return tuple(c for c in families if names_in(c.relation) & data)

    def supports(self, index: Index) -> Condition:
        return AnyOf(*(Compare(Entry(c.multiplier, index), ">", 0) for c in self.sample_constraints))

    def off_bounds(self, index: Index) -> Condition:
        """That the sample's slack variables are held at zero, so that its multiplier is below its upper bound."""
        families = [c for c in self.problem.constraints if [i.size for i in c.indices] == [index.size]]
        bounds = [c for c in families if not c.is_equality and c not in self.sample_constraints]
        return AllOf(*(Compare(Entry(c.multiplier, index), ">", 0) for c in bounds))

    def setting(self, level: Level, extra: Mapping[str, Quantity] | None = None) -> Setting:
        kkt = self.derivation.kkt
        hypotheses = (), (*kkt.dual, *kkt.stationarity), (*kkt.dual, *kkt.stationarity, *kkt.primal, *kkt.slackness)
        domain = (*domain_of(self.derivation.standard.objective), *self.derivation.assuming) if level else ()
        return Setting(tuple({**self.quantities, **(extra or {})}.values()), (*hypotheses[level], *domain))

    @property
    def line(self) -> int:
        statement = self.primal.sketch.statement
        return statement.math.part.position(statement.math.source_span(*statement.node.span)[0])[0]

    @cached_property
    def signature(self) -> object:
        """Equal for two statements of one problem."""
        problem = self.primal.problem
        letters = "abcd"
        constraints = frozenset(
            (c.is_equality, normal(c.expression.xreplace(renamed), problem.symbols))
            for c in problem.constraints
            if (renamed := {i: Index(f"#s{letters[k]}", i.size) for k, i in enumerate(c.indices[:4])}) is not None
        )
        facts = frozenset((q.name, q.role, q.axes, q.signs, q.definite) for q in problem.quantities)
        return normal(self.unlifted, problem.symbols), constraints, facts


def _margin_as_square(problem: Problem) -> Problem | None:
    """Minimising ‖w‖, or maximising a constant over it, is minimising ½‖w‖²; authors dualise the latter."""
    number, power = problem.objective.as_coeff_Mul()
    if not (number.is_positive and isinstance(power, Pow) and isinstance(power.base, Total)):
        return None
    square = power.base.body
    is_norm = isinstance(square, Pow) and square.exp == 2 and isinstance(square.base, Entry)
    if is_norm and (power.exp > 0) == (problem.sense == "min"):
        return replace(problem, sense="min", objective=power.base * Rational(1, 2))
    return None


def _squares_as_variables(problem: Problem) -> tuple[Problem, frozenset[str]]:
    """A radius that occurs only as R² is dualised in R², as every author does."""
    roots = []
    for quantity in problem.variables:
        entry = Entry(quantity.name)
        formulas = [problem.objective, *(constraint.relation for constraint in problem.constraints)]
        only_squared = not any(formula.xreplace({entry**2: Rational(1)}).has(entry) for formula in formulas)
        bounds = any(c.relation.has(entry) and not c.is_equality and c.indices for c in problem.constraints)
        if not quantity.axes and only_squared and bounds and entry**2 in Add.make_args(problem.objective):
            roots.append(quantity.name)
    swap = {Entry(name) ** 2: Entry(name) for name in roots}
    return replace(
        problem,
        objective=problem.objective.xreplace(swap),
        constraints=tuple(replace(c, relation=c.relation.xreplace(swap)) for c in problem.constraints),
        quantities=tuple(replace(q, latex=q.latex + "^2") if q.name in roots else q for q in problem.quantities),
    ), frozenset(roots)


def frame_of(primal: Primal, definitions: Definitions) -> Frame:
    squared = _margin_as_square(primal.problem)
    problem, roots = _squares_as_variables(squared or primal.problem)
    assuming = (*primal.assuming, *["the objective is taken as half the squared norm"] * bool(squared))
    sign = -1 if problem.sense == "max" else 1
    standard = standard_form(problem).problem
    own = len(problem.constraints)
    return Frame(primal, definitions, standard, own, sign * problem.objective, assuming, sign, roots=roots)


def with_multipliers(frame: Frame, chosen: Mapping[int, tuple[Quantity, Expr]]) -> Frame:
    """The frame in which the numbered constraints are scaled, and their multipliers named, as the author has them."""
    taken = {quantity.name for quantity, _ in chosen.values()}
    constraints = []
    for k, constraint in enumerate(frame.problem.constraints):
        if k in chosen:
            quantity, scale = chosen[k]
            scaled = Compare(scale * constraint.expression, "=" if constraint.is_equality else "<=", 0)
            constraints.append(Constraint(constraint.relation if scale == 1 else scaled, quantity.name))
        else:
            keeps = constraint.multiplier in frame.named - taken
            constraints.append(constraint if keeps else replace(constraint, multiplier=""))
    named = frozenset(c.multiplier for c in constraints) - {""}
    quantities = [q for q in frame.problem.quantities if q.role != "multiplier" or q.name in named - taken]
    quantities += [quantity for quantity, _ in chosen.values()]
    problem = replace(frame.problem, constraints=tuple(constraints), quantities=tuple(quantities))
    return replace(frame, problem=standard_form(problem, lift=False).problem, named=named)
