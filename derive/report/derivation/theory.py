"""The sections that need no data: from the primal to the recovery of its solution."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction

from derive.algebra.expr import AllOf, Compare, Condition, Implies, Norm, Within
from derive.algebra.printing import Printer, Statement
from derive.algebra.quantity import Bound, Quantity
from derive.duality.derivation import Derivation, Dual, Equation, Recovery
from derive.duality.problem import Problem
from derive.duality.standard import admissible
from derive.report.derivation.display import Display, Row
from derive.report.derivation.formulas import (
    chain,
    declarations,
    equation,
    inline,
    printer_for,
    program,
    sentence,
    stacked,
)
from derive.report.derivation.outline import Block, Items, Paragraph, Section

_STRONG = "The dual then has the same optimal value as the primal, and the KKT conditions characterise the optimum."
_QUALIFIED = (
    "If that condition holds, the dual has the same optimal value as the primal, and the KKT conditions characterise "
    "the optimum. If it fails, an optimum may have no multipliers."
)
_WEAK = "No value of the dual exceeds the primal's minimum, but a gap may remain."


def problem_display(printer: Printer, problem: Problem) -> Display:
    unknowns = [variable.name for variable in problem.variables]
    relations = [constraint.relation for constraint in problem.constraints]
    return program(printer, problem.sense, unknowns, problem.objective, relations)


def dual_display(printer: Printer, dual: Dual) -> Display:
    return program(printer, "max", dual.multipliers, dual.objective, dual.constraints)


class Theory:
    def __init__(self, derivation: Derivation) -> None:
        self._derivation = derivation
        standard = derivation.standard
        self._printer = printer_for(standard)
        self._variables = ", ".join(self._printer.name(variable.name) for variable in standard.variables)
        self._multipliers = ", ".join(self._printer.name(c.multiplier) for c in standard.constraints)
        self._letter = next((letter for letter in "LJF" if letter not in standard.symbols), r"\mathcal{L}")
        self._lagrangian = f"{self._letter}({', '.join(filter(None, (self._variables, self._multipliers)))})"
        letter = next((letter for letter in "gqDW" if letter not in standard.symbols), r"\mathcal{D}")
        self._function = f"{letter}({self._multipliers})" if self._multipliers else letter

    def sections(self) -> Iterator[Section]:
        for key, title, blocks in (
            ("primal", "The primal problem", self._primal()),
            ("standard_form", "An equivalent problem", self._standard_form()),
            ("strong_duality", "Convexity and strong duality", self._strength()),
            ("lagrangian", "The Lagrangian", self._lagrangian_blocks()),
            ("stationarity", "Gradients and stationarity", self._stationarity()),
            ("dual_function", "The dual function", self._dual_function()),
            ("dual", "The dual problem", self._dual()),
            ("kkt", "The KKT conditions", self._kkt()),
            ("recovery", "Recovering the primal solution", self._recovery()),
        ):
            if written := tuple(blocks):
                yield Section(key, title, written)

    def _declared(self, noun: str, plural: str, quantities: list[Quantity]) -> str:
        opening = f"The {plural} are" if quantities[1:] or any(q.shown for q in quantities) else f"The {noun} is"
        return f"{opening} {declarations(self._printer, quantities)}. " if quantities else ""

    def _inline(self, conditions: Iterable[Condition]) -> str:
        return inline(self._printer.statements(conditions))

    def _under_strong_duality(self, words: str) -> Paragraph:
        strength = self._derivation.strength
        if strength.kind == "weak":
            return Paragraph(sentence(f"where strong duality holds and the dual has an optimum, {words}"))
        return Paragraph(sentence(words if strength.qualified else f"under the condition for strong duality, {words}"))

    def _brought_in(self, quantity: Quantity) -> str:
        name = self._printer.name(quantity.name)
        if quantity.classes_of:
            return f"Each row of ${name}$ is 1 at the class of its sample, and 0 elsewhere. "
        if not quantity.picks:
            return ""
        (lengths, place), order = quantity.picks, quantity.axes[0].name
        whole = f"${order} = {' + '.join(length.name for length in lengths)}$"
        opening = f"A matrix of blocks has the order {whole}, and is written with the columns of the identity: "
        ending = ". " if place == len(lengths) - 1 else ", "
        return opening * (not place) + f"${name}$ for block {place + 1}{ending}"

    def _primal(self) -> Iterator[Block]:
        problem = self._derivation.problem
        data = sorted((q for q in problem.quantities if q.role == "data"), key=lambda quantity: -len(quantity.axes))
        own = [quantity for quantity in data if not quantity.picks]
        given = f"We are given {declarations(self._printer, own)}. " if own else ""
        given += "".join(self._brought_in(quantity) for quantity in problem.quantities)
        if any(part.has(Norm) for part in (problem.objective, *(c.relation for c in problem.constraints))):
            given += r"Here $\|\cdot\|$ is any norm. "
        yield Paragraph(given + self._declared("variable", "variables", list(problem.variables)) + "The problem is")
        yield problem_display(self._printer, problem)

    def _standard_form(self) -> Iterator[Block]:
        problem, standard, lifts = self._derivation.problem, self._derivation.standard, self._derivation.lifts
        added = len(standard.constraints) - len(problem.constraints) - sum(len(lift.constraints) for lift in lifts)
        if problem.sense == "min" and not lifts and not added:
            return
        if added:
            yield Paragraph("What an indicator or a declaration says of a variable becomes a constraint.")
        if problem.sense == "max":
            yield Paragraph("Negating the objective leaves the solution as it is, and changes the sign of the value.")
        for lift in lifts:
            (name, term), _ = self._printer.sides([lift.entry, lift.term])
            new = declarations(self._printer, [standard.symbols[lift.entry.name]])
            yield Paragraph(f"Introduce {new}, and write ${name}$ for ${term}$. {sentence(lift.reason)}")
        yield Paragraph("From here on the primal problem is")
        yield problem_display(self._printer, standard)

    def _strength(self) -> Iterator[Block]:
        strength = self._derivation.strength
        outcome = _WEAK if strength.kind == "weak" else _STRONG if strength.qualified else _QUALIFIED
        yield Paragraph(f"{sentence(strength.reason)} {outcome}")
        if taken := [condition for condition in self._derivation.assuming if not _is_about_the_optimum(condition)]:
            yield Paragraph(f"From here on we assume that {self._inline(taken)}.")

    def _lagrangian_blocks(self) -> Iterator[Block]:
        standard = self._derivation.standard
        multipliers = [
            replace(standard.symbols[c.multiplier], low=Bound(Fraction(0)) if c.is_inequality else None)
            for c in standard.constraints
        ]
        if multipliers:
            recipe = "Move all of each constraint to its smaller side, and add it to the objective with a weight. "
            if all(constraint.is_equality for constraint in standard.constraints):
                recipe = "Add the difference of the two sides of each constraint to the objective, with a weight. "
            weights = self._declared("Lagrange multiplier", "Lagrange multipliers", multipliers)
            if cones := [sign for sign in self._derivation.kkt.dual if isinstance(sign, Within)]:
                weights += (
                    f"What lies in a cone is subtracted, and its weight lies in the dual cone: {self._inline(cones)}. "
                )
            yield Paragraph(f"{recipe}{weights}The Lagrangian is")
        else:
            yield Paragraph("There is no constraint, so the Lagrangian is the objective itself:")
        yield equation(self._lagrangian, self._printer.latex(self._derivation.lagrangian))

    def _gradient(self, gradient: Equation) -> tuple[str, Statement]:
        (variable, value), ranges = self._printer.sides([gradient.entry, gradient.expression])
        if ranges.count(r"\dots") < len(gradient.entry.indices):
            return rf"\nabla_{{{variable}}} {self._letter}", Statement(value, ranges)
        return rf"\frac{{\partial {self._letter}}}{{\partial {variable}}}", Statement(value, ranges)

    def _stationarity(self) -> Iterator[Block]:
        derivation = self._derivation
        if not derivation.gradients:
            return
        gradients = [self._gradient(gradient) for gradient in derivation.gradients]
        yield Paragraph("Differentiating the Lagrangian gives")
        yield Display(tuple(Row(name, f"= {value.latex}") for name, value in gradients))
        solved = {minimiser.entry.name: minimiser for minimiser in derivation.minimisers}
        rows = []
        for gradient, (name, _) in zip(derivation.gradients, gradients, strict=True):
            minimiser = solved.get(gradient.entry.name)
            outcome = _equality(minimiser) if minimiser else self._stationary(gradient)
            rows.append(Row(rf"{name} = 0 \quad", rf"\Rightarrow \quad {self._printer.statement(outcome).latex}"))
        yield Paragraph("Stationarity sets each derivative to zero:")
        yield Display(tuple(rows))

    def _stationary(self, gradient: Equation) -> Compare:
        starts_negative = self._printer.latex(gradient.expression).startswith("-")
        return Compare(-gradient.expression if starts_negative else gradient.expression, "=", 0)

    def _dual_function(self) -> Iterator[Block]:
        derivation, printer = self._derivation, self._printer
        infimum = rf"\inf_{{{self._variables}}} {self._lagrangian}"
        if derivation.function is None:
            yield Paragraph("The dual function is the infimum of the Lagrangian:")
            yield equation(self._function, infimum)
            yield Paragraph(f"No closed form is given. {sentence(derivation.obstacle)}")
            return
        links, reasons, previous = [], [], printer.latex(derivation.lagrangian)
        for step in derivation.steps[1:]:
            if (side := printer.latex(step.expression)) != previous:
                reasons.append(sentence(step.reason))
                links.append((rf"\overset{{({len(reasons)})}}{{=}}", side))
                previous = side
        opening = "The dual function is the infimum of the Lagrangian over the primal variables."
        if links:
            yield Paragraph(f"{opening} Substituting the stationarity conditions,")
            yield chain(self._letter, links)
            yield Items(tuple(reasons), numbered=True)
        signs = {printer.latex(condition) for condition in derivation.kkt.dual}
        domain = [condition for condition in derivation.function.constraints if printer.latex(condition) not in signs]
        finite = f"The infimum is finite where {self._inline(domain)}. There" if domain else "So"
        yield Paragraph(("" if links else f"{opening} ") + f"{finite} the dual function is")
        yield equation(self._function, printer.latex(derivation.function.objective))
        if derivation.function.partial:
            yield Paragraph("It may also be finite on the boundary of that set, which this formula leaves out.")

    def _dual(self) -> Iterator[Block]:
        derivation, printer = self._derivation, self._printer
        if not self._multipliers:
            yield Paragraph("Without multipliers there is nothing to maximise: the infimum above is the optimal value.")
            return
        if derivation.dual is None:
            yield from self._abstract_dual()
            return
        zeros = [_equality(dropped) for dropped in derivation.eliminated if dropped.expression == 0]
        others = [_equality(dropped) for dropped in derivation.eliminated if dropped.expression != 0]
        if others:
            yield Paragraph(
                f"Where the dual function is finite, {self._inline(others)}. "
                "A multiplier that is fixed in this way drops out, and leaves only its sign behind, as a bound."
            )
        if zeros:
            yield Paragraph(
                f"A multiplier that can only lower the dual function is zero at the optimum: {self._inline(zeros)}."
            )
        yield Paragraph("The dual problem is")
        yield dual_display(printer, derivation.dual)
        if radii := [condition for condition in derivation.assuming if _is_about_the_optimum(condition)]:
            yield Paragraph(
                f"Here we assume that {self._inline(radii)} at the optimum. Stationarity then makes the weight of its "
                "square vanish."
            )
        if derivation.problem.sense == "max":
            yield Paragraph("Its value, negated, bounds that of the problem as first stated from above.")

    def _abstract_dual(self) -> Iterator[Block]:
        signs = self._printer.statements(self._derivation.kkt.dual)
        yield Paragraph("The dual problem is")
        bounds = (Row("" if place else r"\text{subject to} \quad", sign.latex) for place, sign in enumerate(signs))
        yield Display((Row(rf"\max_{{{self._multipliers}}} \quad", self._function), *bounds))
        constraints = self._derivation.standard.constraints
        over = ", ".join(
            self._printer.latex(admissible(c))
            if isinstance(c.relation, Within)
            else self._printer.name(c.multiplier) + r" \ge 0" * c.is_inequality
            for c in constraints
        )
        least, greatest = rf"\inf_{{{self._variables}}}", rf"\sup_{{{over}}}"
        yield Paragraph(
            "Both problems take the same two extrema of the Lagrangian, in opposite orders. "
            "With the dual on the left and the primal on the right, weak duality says"
        )
        dual_side, primal_side = (f"{a} {b} {self._lagrangian}" for a, b in ((greatest, least), (least, greatest)))
        yield chain(dual_side, [(r"\le", primal_side)])

    def _kkt(self) -> Iterator[Block]:
        derivation, printer = self._derivation, self._printer
        kkt = derivation.kkt
        yield self._under_strong_duality("the following conditions are met at every optimum")
        for name, conditions in (
            ("Stationarity", kkt.stationarity),
            ("Primal feasibility", kkt.primal),
            ("Dual feasibility", kkt.dual),
            ("Complementary slackness", kkt.slackness),
        ):
            if conditions:
                yield Paragraph(f"{name}:")
                yield stacked(printer.statements(conditions))
        always_zero = {dropped.entry.name for dropped in derivation.eliminated if dropped.expression == 0}
        tables = (table for table in derivation.cases if table.multiplier.name not in always_zero)
        if cases := [case for table in tables for case in table.cases]:
            yield Paragraph("So at the optimum, the value of a multiplier tells how its constraint stands:")
            implications = (printer.latex(Implies(AllOf(*c.premises), AllOf(*c.consequences))) for c in cases)
            halves = (implication.split(r" \Rightarrow ") for implication in implications)
            yield Display(tuple(Row(rf"{given} \quad", rf"\Rightarrow \quad {follows}") for given, follows in halves))

    def _recovery(self) -> Iterator[Block]:
        rules = self._derivation.recovery
        if rules:
            yield self._under_strong_duality("a solution of the dual leads to one of the primal, variable by variable")
        for rule in rules:
            yield from self._rule(rule)

    def _rule(self, rule: Recovery) -> Iterator[Block]:
        printer = self._printer
        yield Paragraph(f"For ${printer.name(rule.entry.name)}$: {rule.reason[:1].lower()}{rule.reason[1:]}")
        if rule.expression is None:
            return
        value = Compare(rule.entry, "=", rule.expression)
        if rule.condition is None:
            yield stacked([printer.statement(value)])
        else:
            yield stacked([Statement(printer.latex(Implies(rule.condition, value)))])


def _is_about_the_optimum(assumption: Condition) -> bool:
    return isinstance(assumption, Compare) and assumption.sign == "!="


def _equality(equation: Equation) -> Compare:
    return Compare(equation.entry, "=", equation.expression)
