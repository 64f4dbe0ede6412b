"""Formulas such as "b = ...", which may name one optimal value among several."""

from random import Random

from sympy import Expr

from derive.algebra.evaluate import Undefined, evaluate, extent
from derive.algebra.expr import Compare, Entry, Index, free_indices, names_in
from derive.prove.logic import TRUE, Claim
from derive.prove.points import PLAIN, Point, places
from derive.prove.setting import Setting
from derive.prove.trial import Culprit, Trial, trial_of


class Recipe(Trial):
    """It fails only where the value that it gives is part of no solution with the same data and multipliers."""

    def __init__(self, claim: Claim, setting: Setting, variable: str, value: Expr) -> None:
        super().__init__(claim, setting)
        self._variable, self._value = variable, value

    def fails_at(self, point: Point) -> bool:
        return super().fails_at(point) and self._misfit(point) is not None

    def culprit(self, point: Point) -> Culprit:
        """What is written is the formula's value, and what is correct the variable's."""
        at = self._misfit(point) or {}
        return at, str(evaluate(self._value, point.sizes, point.values, at)), str(point.values[self._variable])

    def _misfit(self, point: Point) -> dict[Index, int] | None:
        """The indices at which the formula gives a value that is not optimal."""
        indices = free_indices(self.claim.statement)
        kept = {name: value for name, value in point.values.items() if self.arrays[name].role != "variable"}
        for place in places(tuple(extent(index.size, point.sizes) for index in indices)):
            at = dict(zip(indices, place, strict=True))
            try:
                if evaluate(self.claim.statement, point.sizes, point.values, at):
                    continue
                given = kept | {self._variable: evaluate(self._value, point.sizes, point.values, at)}
            except Undefined:
                continue
            if not self.sampler.solve(TRUE, self.arrays, Point(point.sizes, given), PLAIN, Random(0)):
                return at
        return None


def fair_trial(claim: Claim, setting: Setting) -> Trial:
    """A Recipe if the claim gives a scalar variable that the optimality conditions tie down, else a plain Trial."""
    conclusion = claim.conclusion
    equations = [h for h in setting.hypotheses if isinstance(h, Compare) and h.sign == "="]
    if isinstance(conclusion, Compare) and conclusion.sign == "=":
        for side, value in ((conclusion.left, conclusion.right), (conclusion.right, conclusion.left)):
            quantity = setting.symbols.get(side.name) if isinstance(side, Entry) and not side.indices else None
            if quantity is None or quantity.role != "variable" or side.name in names_in(value):
                continue
            if any(side.name in names_in(equation) and _is_slackness(equation, setting) for equation in equations):
                return Recipe(claim, setting, side.name, value)
    return trial_of(claim, setting)


def _is_slackness(equation: Compare, setting: Setting) -> bool:
    factors = (equation.left - equation.right).args if (equation.left - equation.right).is_Mul else ()
    quantities = [setting.symbols.get(factor.name) for factor in factors if isinstance(factor, Entry)]
    return any(quantity and quantity.role == "multiplier" for quantity in quantities)
