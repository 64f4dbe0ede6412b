"""A problem together with the author's conventions for it. The problem is optional."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property, partial
from typing import Literal, NamedTuple

from sympy import Add, Basic, Expr, Pow, Rational, S, sqrt
from sympy.core.symbol import Str

from derive.algebra.expr import Compare, Condition, Entry, Index, Opaque, Total, names_in
from derive.algebra.normal import normal
from derive.algebra.printing import spell, text
from derive.algebra.quantity import Quantities, Quantity
from derive.algebra.substitute import substitute
from derive.discourse.notes import Notes
from derive.duality.derivation import Derivation
from derive.duality.dualise import dualise
from derive.duality.problem import Constraint, Problem
from derive.duality.standard import lagrangian, standard_form
from derive.notation import names
from derive.problems.primal import Primal
from derive.prove import domain_of
from derive.read.tree import Name
from derive.roles.steps import Choice

OURS = "·"  # ends the name of each unknown that the dualiser brings in, so that none is taken for a letter of the notes


class Level(Enum):
    """Where a claim must hold: its code, its words, and what a proof there assumes."""

    EVERYWHERE = "identity", "holds for all values", ""
    FEASIBLE = "theorem", "holds at all feasible points", "the primal and the dual constraints"
    STATIONARY = (
        "stationarity",
        "holds wherever the Lagrangian is stationary",
        "stationarity, and the multipliers' signs",
    )
    EQUATIONS = "stationarity", "follows from the first-order conditions", "the KKT equations"
    OPTIMUM = "optimum", "holds at every optimum", "the KKT conditions hold: an optimum exists"


class Naming(NamedTuple):
    """The author's symbol is the factor times one of our unknowns."""

    name: Name
    ours: str
    factor: Expr = S.One  # in terms of the indices of `entry_of`
    turned: bool = False  # its two indices come in the other order


def entry_of(quantity: Quantity) -> Entry:
    return Entry(quantity.name, *(Index(f"#k{k}", axis) for k, axis in enumerate(quantity.axes)))


@dataclass(frozen=True, eq=False)
class Posed:
    """A primal in standard form. Every convention for it shares one derivation."""

    primal: Primal
    problem: Problem  # its first `own` constraints are the author's, and the rest come from lifting
    own: int
    objective: Expr  # to be minimised, with nothing lifted
    sign: int  # -1 where the author maximises
    choices: tuple[Choice, ...] = ()
    roots: frozenset[str] = frozenset()  # variables that occur only squared: the entry is the square
    origin: Literal["stated", "marked", "catalogue", "implied"] = "stated"
    title: str = ""

    @cached_property
    def derivation(self) -> Derivation:
        return dualise(self.problem)

    @property
    def is_doubtful(self) -> bool:
        """Whether the problem may not be the author's: it was pieced together from words, or its shapes were forced."""
        sketch = self.primal.sketch
        return (
            any(slip.cost >= 1.5 for _, slip in self.primal.slips)
            or not sketch.sense
            or (not self.own and sketch.by_words)
        )

    @cached_property
    def signature(self) -> object:
        """Equal for two statements of one problem."""
        symbols = self.problem.symbols
        constraints = frozenset(
            (c.is_equality, c.is_inequality, normal(c.expression.xreplace(renamed), symbols))
            for c in self.problem.constraints[: self.own]
            if (renamed := {i: Index(f"#s{k}", i.size) for k, i in enumerate(c.indices)}) is not None
        )
        facts = frozenset((q.name, q.role, q.axes, q.signs, q.definite) for q in self.primal.problem.quantities)
        return normal(self.objective, symbols), constraints, facts


def _margin_as_square(problem: Problem) -> Problem | None:
    """Minimising ‖w‖, or maximising a constant over it, is minimising ½‖w‖²; authors dualise the latter."""
    number, power = problem.objective.as_coeff_Mul()
    if not (number.is_positive and isinstance(power, Pow) and isinstance(power.base, Total)):
        return None
    square = power.base.body
    is_norm = isinstance(square, Pow) and square.exp == 2 and isinstance(square.base, Entry)
    if is_norm and (power.exp > 0) == (problem.sense == "min") and any(q.signs for q in problem.quantities):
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


def _with_own_names(standard: Problem, theirs: Quantities) -> Problem:
    ours = {q.name: q.name + OURS for q in standard.quantities if q.name not in theirs}
    swap = {Str(old): Str(new) for old, new in ours.items()}
    return replace(
        standard,
        objective=standard.objective.xreplace(swap),
        constraints=tuple(
            replace(c, relation=c.relation.xreplace(swap), multiplier=ours[c.multiplier]) for c in standard.constraints
        ),
        quantities=tuple(
            replace(q, name=ours[q.name], latex=q.latex or spell(q.name)) if q.name in ours else q
            for q in standard.quantities
        ),
    )


def posed(primal: Primal, objective: Expr | None = None, choices: tuple[Choice, ...] = ()) -> Posed:
    """`objective` is one to be minimised in the place of the primal's own."""
    squared = _margin_as_square(primal.problem)
    problem, roots = _squares_as_variables(squared or primal.problem)
    sign = -1 if problem.sense == "max" else 1
    problem = problem if objective is None else replace(problem, objective=sign * objective)
    choices += tuple(Choice("usual", reason) for reason in primal.assuming)
    choices += tuple(Choice("unread", reason) for reason in primal.doubts)
    choices += (Choice("usual", "the objective is taken as half the squared norm"),) * bool(squared)
    standard = _with_own_names(standard_form(problem).problem, problem.symbols)
    return Posed(primal, standard, len(problem.constraints), sign * problem.objective, sign, choices, roots)


@dataclass(frozen=True, eq=False)
class World:
    notes: Notes
    posed: Posed | None = None
    namings: tuple[Naming, ...] = ()
    flipped: bool = False  # the Lagrangian of a maximum is that of the negated minimum
    letter: str = ""  # of the Lagrangian, once the notes have shown it
    arguments: tuple[str, ...] = ()  # of the Lagrangian
    omitted: frozenset[str] = frozenset()  # the multipliers of constraints that the author's Lagrangian leaves out
    aliases: Mapping[str, str] = field(default_factory=dict)  # the author's letters for a catalogue problem's
    choices: tuple[Choice, ...] = ()
    is_confirmed: bool = False  # a Lagrangian fitted every constraint, which vouches for the shapes
    _hypotheses: dict[Level, tuple[Condition, ...]] = field(default_factory=dict, init=False)

    @cached_property
    def key(self) -> object:
        return self.posed, frozenset(self.namings), self.flipped, self.letter, self.omitted

    @property
    def stated(self) -> Posed:
        assert self.posed is not None
        return self.posed

    @property
    def problem(self) -> Problem:
        return self.posed.problem if self.posed else Problem("min", S.Zero, (), ())

    @property
    def derivation(self) -> Derivation:
        return self.stated.derivation

    @property
    def sign(self) -> int:
        """The author's Lagrangian is this times the standard one."""
        return 1 if self.flipped else self.stated.sign

    @cached_property
    def quantities(self) -> dict[str, Quantity]:
        return self.problem.symbols

    @cached_property
    def variables(self) -> frozenset[str]:
        return frozenset(q.name for q in self.problem.variables if not q.name.endswith(OURS))

    @cached_property
    def multipliers(self) -> frozenset[str]:
        return frozenset(constraint.multiplier for constraint in self.problem.constraints)

    @cached_property
    def named(self) -> frozenset[str]:
        """The multipliers that the author has named."""
        return frozenset(naming.ours for naming in self.namings) & self.multipliers

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return self.problem.constraints[: self.stated.own]

    @cached_property
    def is_abstract(self) -> bool:
        return any(quantity.role == "function" for quantity in self.problem.quantities)

    def has_variables(self, formula: Basic) -> bool:
        return bool(names_in(formula) & self.variables) or formula.has(Opaque)

    @cached_property
    def lagrangian(self) -> Expr:
        """As the author has it: nothing lifted, and without the constraints that are left out."""
        kept = tuple(c for c in self.constraints if c.multiplier not in self.omitted)
        return self.sign * lagrangian(replace(self.problem, objective=self.stated.objective, constraints=kept))

    @cached_property
    def spelt(self) -> dict[str, Quantity]:
        """Every symbol, as the author writes it."""
        found = dict(self.quantities)
        for name, ours, *_ in (naming for naming in self.namings if naming.ours in self.multipliers):
            shown = min(len(names.indices(name)), len(found[ours].axes))
            raised = any(map(names.index_letter, name.above))
            found[ours] = replace(found[ours], latex=names.spelling(name), shown=shown, superscript=raised)
        return found

    @cached_property
    def visible(self) -> dict[str, Quantity]:
        own = {naming.ours for naming in self.namings}
        turned = {
            n.ours: replace(self.spelt[n.ours], axes=self.spelt[n.ours].axes[::-1]) for n in self.namings if n.turned
        }
        return {name: q for name, q in self.spelt.items() if not name.endswith(OURS) or name in own} | turned

    @cached_property
    def meanings(self) -> dict[str, Callable[[Entry], Expr]]:
        def scaled(factor: Expr, turned: bool, entry: Entry) -> Expr:
            entry = Entry(entry.name, *entry.indices[::-1]) if turned else entry
            general = entry_of(self.quantities[entry.name]).indices
            return factor.xreplace(dict(zip(general, entry.indices, strict=True))) * entry

        found: dict[str, Callable[[Entry], Expr]] = dict.fromkeys(self.posed.roots if self.posed else (), sqrt)
        return found | {n.ours: partial(scaled, n.factor, n.turned) for n in self.namings if n.factor != 1 or n.turned}

    def in_own_terms(self, node: Basic) -> Basic:
        """The formula with each multiplier at the author's scale."""
        for naming in self.namings:
            entry = entry_of(self.quantities[naming.ours])
            is_sign = naming.factor.has(Index)
            if naming.factor != 1:
                node = substitute(node, entry, entry * naming.factor if is_sign else entry / naming.factor)
        return node

    def show(self, node: Basic, more: Quantities | None = None) -> str:
        return text(self.in_own_terms(node), {**(more or {}), **self.spelt})

    def hypotheses(self, level: Level) -> tuple[Condition, ...]:
        if level not in self._hypotheses:
            self._hypotheses[level] = () if level is Level.EVERYWHERE else self._stated_at(level)
        return self._hypotheses[level]

    def _stated_at(self, level: Level) -> tuple[Condition, ...]:
        derivation, kkt, primal = self.derivation, self.derivation.kkt, self.stated.primal
        domain = (*domain_of(derivation.standard.objective), *derivation.assuming, *primal.facts)
        equalities = (c.relation for c in self.problem.constraints if c.is_equality)
        strict = () if derivation.strength.kind != "weak" else primal.strict
        if level is Level.FEASIBLE:
            return *kkt.primal, *kkt.dual, *(derivation.function.constraints if derivation.function else ()), *domain
        if level is Level.STATIONARY:
            return *kkt.dual, *kkt.stationarity, *domain
        if level is Level.EQUATIONS:
            return *kkt.stationarity, *equalities, *kkt.slackness, *domain
        return *kkt.dual, *kkt.stationarity, *kkt.primal, *kkt.slackness, *domain, *strict

    @cached_property
    def interior(self) -> tuple[Condition, ...]:
        """That the constraints which the Lagrangian leaves out play no part."""
        return tuple(Compare(entry_of(self.quantities[name]), "=", 0) for name in sorted(self.omitted))

    @property
    def where(self) -> str:
        if self.stated.origin == "catalogue":
            return f"the catalogue's {self.stated.title}"
        what = "Lagrangian" if self.stated.origin == "implied" else "problem"
        return self.stated.title or f"the {what} on line {self.stated.primal.sketch.statement.line}"

    @cached_property
    def assuming(self) -> tuple[Choice, ...]:
        if self.posed is None:
            return ()
        stand_in = (Choice("habit", f"the problem is {self.where}"),) * (self.posed.origin == "catalogue")
        return *stand_in, *self.posed.choices, *self.choices
