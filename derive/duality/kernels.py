"""The kernel trick as a rule: a feature index that joins exactly two samples becomes an entry of K."""

from dataclasses import dataclass, replace
from itertools import chain, count

import sympy
from sympy import Basic, Expr, Symbol

from derive.algebra.expr import Compare, Entry, Index, Total, Within, free_indices, names_in
from derive.algebra.normal import normal
from derive.algebra.printing import spell
from derive.algebra.quantity import Quantities, Quantity
from derive.algebra.substitute import substitute
from derive.algebra.tidy import tidy
from derive.duality.derivation import Case, Conditions, Derivation, Dual, Equation
from derive.duality.problem import Constraint, Problem
from derive.errors import InputError


class NoKernel(InputError):
    """The problem has no kernel form. The message gives the reason."""


@dataclass(frozen=True)
class Decision:
    """The fitted function at a new point, in the primal's variables."""

    samples: str
    point: Quantity
    expression: Expr
    labels: str  # the ±1 data that multiplies it in the constraints, if any


@dataclass(frozen=True)
class KernelForm:
    samples: str
    hidden: tuple[str, ...]  # the variables that live in feature space
    gram: Quantity  # K(x_i, x_j)
    cross: Quantity  # K(x_i, x) at a new point x
    own: Quantity  # K(x, x)
    derivation: Derivation  # with K, and with the hidden variables replaced by their minimisers
    dual: Dual
    decision: Expr | None

    @property
    def quantities(self) -> dict[str, Quantity]:
        return {**self.derivation.standard.symbols, self.cross.name: self.cross, self.own.name: self.own}

    @property
    def objective(self) -> Expr:
        return self.derivation.standard.objective

    @property
    def constraints(self) -> tuple[Constraint, ...]:
        return self.derivation.standard.constraints


def decision_function(derivation: Derivation) -> Decision | None:
    """What the constraint on each sample says of a new point, once its slack, target and label are taken away."""
    standard = derivation.standard
    for samples in _sample_arrays(standard):
        for constraint in standard.constraints:
            if samples.name in names_in(constraint.relation) and (found := _decision(standard, samples, constraint)):
                return found
    return None


def kernelise(derivation: Derivation) -> KernelForm:
    """The dual, the optimality conditions and the decision function with K for every inner product of samples."""
    if derivation.dual is None:
        raise NoKernel(f"no kernel form: the dual has no closed form ({derivation.obstacle})")
    if any(quantity.is_symmetric and quantity.role != "data" for quantity in derivation.standard.quantities):
        raise NoKernel("no kernel form: a variable or a multiplier is a symmetric matrix")
    if any(isinstance(condition, Within) for condition in derivation.dual.constraints):
        raise NoKernel("no kernel form: a constraint of the dual is a cone or a matrix inequality")
    refusals = []
    for samples in _sample_arrays(derivation.standard):
        try:
            return _kernel_form(derivation, derivation.dual, samples)
        except NoKernel as refusal:
            refusals.append(refusal)
    raise refusals[0] if refusals else NoKernel("no kernel form: the data hold no family of sample vectors")


def _sample_arrays(problem: Problem) -> list[Quantity]:
    """The data that could hold one sample a row; those written as a family x_i come first."""
    tables = [q for q in problem.quantities if q.role == "data" and len(set(q.axes)) == len(q.axes) == 2]
    return sorted(tables, key=lambda quantity: quantity.shown != 1)


def _unused(taken: Quantities, *wishes: str) -> str:
    return next(name for name in chain(wishes, (f"{wishes[0]}_{k}" for k in count(1))) if name not in taken)


def _letter(samples: Quantity) -> str:
    """How one sample is written, without its index."""
    return (samples.latex or spell(samples.name)) if samples.shown == 1 else spell(samples.name.lower())


def _decision(standard: Problem, samples: Quantity, constraint: Constraint) -> Decision | None:
    if [index.size for index in constraint.indices] != [samples.axes[0]]:
        return None
    (sample,) = constraint.indices
    point = Quantity(_unused(standard.symbols, f"{samples.name}_new"), samples.axes[1:], latex=_letter(samples))
    expression = normal(constraint.expression, standard.symbols)
    rows = {entry for entry in expression.atoms(Entry) if entry.name == samples.name and entry.indices[0] == sample}
    terms = sympy.Add.make_args(expression.xreplace({row: Entry(point.name, row.indices[1]) for row in rows}))
    variables = {variable.name for variable in standard.variables}

    def of_the_sample(term: Expr) -> set[Entry]:
        return {entry for entry in term.atoms(Entry) if sample in entry.indices}

    leading = [term for term in terms if point.name in names_in(term) and variables & names_in(term)]
    if len(leading) != 1:
        return None
    weights = of_the_sample(leading[0])
    labels = [entry.name for entry in weights if standard.symbols[entry.name].signs]
    has_slack = any(entry.name in variables for entry in of_the_sample(expression))
    # The rows of a plain linear system are not samples.
    if any(entry.name in variables for entry in weights) or not (samples.shown == 1 or labels or has_slack):
        return None
    kept = [term for term in terms if of_the_sample(term) == weights and names_in(term) & {point.name, *variables}]
    scale = leading[0].as_coeff_Mul()[0]
    if any(not variables & names_in(term) for term in kept):
        # A squared distance, in which the inner product has a 2 of its own.
        scale /= 2
    function = sympy.Add(*kept).xreplace(dict.fromkeys(weights, sympy.S.One)) / scale
    function = normal(function, {**standard.symbols, point.name: point})
    return Decision(samples.name, point, function, min(labels, default=""))


@dataclass(frozen=True)
class _Rewriter:
    quantities: Quantities
    features: Symbol
    minimisers: tuple[Equation, ...]
    products: dict[tuple[str, ...], str]  # the name of the kernel entry for each sorted pair of vectors

    def expression(self, node: Expr, place: str) -> Expr:
        for minimiser in self.minimisers:
            node = substitute(node, minimiser.entry, minimiser.expression)
        # A term that already shows its inner products keeps its shape; only the others are multiplied out.
        terms = [self.contracted(term) for term in sympy.Add.make_args(node)]
        pending = sympy.Add(*filter(self.sees_features, terms))
        rest = self.contracted(normal(pending, self.quantities))
        if self.sees_features(rest):
            loose = {entry.name for entry in rest.atoms(Entry) if self.features in (i.size for i in entry.indices)}
            what = f"single coordinates of {', '.join(sorted(loose))}" if loose else "the number of features"
            raise NoKernel(f"no kernel form: {place} uses {what}, and not only inner products of samples")
        multipliers = [name for name, quantity in self.quantities.items() if quantity.role == "multiplier"]
        return sympy.Add(*(t for t in terms if not self.sees_features(t)), tidy(rest, self.quantities, multipliers))

    def sees_features(self, node: Expr) -> bool:
        return node.has(self.features) or any(index.size == self.features for index in node.atoms(Index))

    def contracted(self, node: Basic) -> Basic:
        if node.is_Atom or isinstance(node, Entry):
            return node
        if not isinstance(node, Total):
            return node.func(*map(self.contracted, node.args))
        factors, indices = list(sympy.Mul.make_args(self.contracted(node.body))), list(node.indices)
        for index in (index for index in node.indices if index.size == self.features):
            touching = [factor for factor in factors if index in free_indices(factor)]
            pair = [touching[0].base] * 2 if len(touching) == 1 and touching[0].as_base_exp()[1] == 2 else touching
            if all(type(factor) is Entry for factor in pair):
                name = self.products.get(tuple(sorted(entry.name for entry in pair)))
                if name:
                    product = Entry(name, *(i for entry in pair for i in entry.indices[:-1]))
                    factors = [*(factor for factor in factors if factor not in touching), product]
                    indices.remove(index)
        return Total(sympy.Mul(*factors), *indices)

    def relations(self, relations: tuple[Compare, ...], place: str) -> tuple[Compare, ...]:
        return tuple(
            Compare(self.expression(r.left, place), r.sign, self.expression(r.right, place)) for r in relations
        )

    def each(self, place: str, *groups: tuple[Compare, ...]) -> list[tuple[Compare, ...]]:
        return [self.relations(group, place) for group in groups]

    def equations(self, equations: tuple[Equation, ...], place: str) -> tuple[Equation, ...]:
        hidden = {minimiser.entry.name for minimiser in self.minimisers}
        return tuple(
            Equation(e.entry, self.expression(e.expression, place)) for e in equations if e.entry.name not in hidden
        )

    def dual(self, dual: Dual) -> Dual:
        objective = self.expression(dual.objective, "the dual objective")
        return Dual(objective, self.relations(dual.constraints, "a constraint of the dual"), dual.multipliers)

    def problem(self, problem: Problem, gram: Quantity) -> Problem:
        relations = self.relations(tuple(c.relation for c in problem.constraints), "a constraint of the primal")
        return replace(
            problem,
            objective=self.expression(problem.objective, "the primal objective"),
            constraints=tuple(replace(c, relation=r) for c, r in zip(problem.constraints, relations, strict=True)),
            quantities=(*(q for q in problem.quantities if self.features not in q.axes), gram),
        )


def _kernel_form(derivation: Derivation, dual: Dual, samples: Quantity) -> KernelForm:
    symbols = derivation.standard.symbols
    rows, features = samples.axes
    letter = _unused(symbols, "K", "G", "kappa")
    k, x = {"kappa": r"\kappa"}.get(letter, letter), _letter(samples)
    first, second = (f"{x}^{{(#{place})}}" if samples.superscript else f"{x}_#{place}" for place in (1, 2))
    gram = Quantity(letter, (rows, rows), latex=f"{k}({first}, {second})", shown=2, symmetric=True, definite="semi")
    cross = Quantity(_unused(symbols, f"{letter}_new"), (rows,), latex=f"{k}({first}, {x})", shown=1)
    own = Quantity(_unused(symbols, f"{letter}_own"), latex=f"{k}({x}, {x})")
    quantities = {**symbols, gram.name: gram, cross.name: cross, own.name: own}
    products: dict[tuple[str, ...], str] = {(samples.name, samples.name): gram.name}
    decision = decision_function(derivation)
    if decision and decision.samples != samples.name:
        decision = None
    if decision:
        point = decision.point.name
        quantities[point] = decision.point
        products |= {tuple(sorted((samples.name, point))): cross.name, (point, point): own.name}
    minimisers = tuple(m for m in derivation.minimisers if features in symbols[m.entry.name].axes)
    hidden = tuple(minimiser.entry.name for minimiser in minimisers)
    rewrite = _Rewriter(quantities, features, minimisers, products)

    kernel_dual = rewrite.dual(dual)
    for quantity in symbols.values():
        if features in quantity.axes and quantity.name not in (samples.name, *hidden):
            raise NoKernel(f"no kernel form: {quantity.name} has an entry for each feature, and stays in the problem")
    if not any(gram.name in names_in(part) for part in (kernel_dual.objective, *kernel_dual.constraints)):
        raise NoKernel(f"no kernel form: the dual holds no inner product of the rows of {samples.name}")

    place, kkt = "an optimality condition", derivation.kkt
    stationarity = tuple(r for r in kkt.stationarity if all(i.size != features for i in free_indices(r)))
    rewritten = replace(
        derivation,
        problem=rewrite.problem(derivation.problem, gram),
        standard=rewrite.problem(derivation.standard, gram),
        lagrangian=rewrite.expression(derivation.lagrangian, "the Lagrangian"),
        gradients=rewrite.equations(derivation.gradients, place),
        minimisers=rewrite.equations(derivation.minimisers, place),
        steps=(),
        lifts=(),
        cases=tuple(
            replace(table, cases=tuple(Case(*rewrite.each(place, c.premises, c.consequences)) for c in table.cases))
            for table in derivation.cases
        ),
        recovery=tuple(
            replace(rule, expression=None if rule.expression is None else rewrite.expression(rule.expression, place))
            for rule in derivation.recovery
            if rule.entry.name not in hidden
        ),
        function=derivation.function and rewrite.dual(derivation.function),
        eliminated=rewrite.equations(derivation.eliminated, place),
        dual=kernel_dual,
        kkt=Conditions(*rewrite.each(place, kkt.primal, kkt.dual, kkt.slackness, stationarity)),
    )
    function = rewrite.expression(decision.expression, "the decision function") if decision else None
    return KernelForm(samples.name, hidden, gram, cross, own, rewritten, kernel_dual, function)
