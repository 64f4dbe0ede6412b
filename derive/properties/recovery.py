"""The derived case table and the rules that recover the primal, tested at an optimum."""

import numpy as np

from derive.algebra.expr import AllOf, AnyOf, Compare, Condition, Index, free_indices
from derive.algebra.printing import text
from derive.duality.derivation import Derivation
from derive.properties.trial import TOLERANCE, Property, Trial, require, require_equal


def recovery_properties(derivation: Derivation) -> list[Property]:
    found = []
    if derivation.cases:
        found.append(Property("case-table", "each row of the table of complementary slackness holds", _case_table))
    if any(rule.expression is not None for rule in derivation.recovery):
        found.append(Property("recovery", "the rules that recover the primal variables give the optimum", _recovery))
    return found


def _holds(trial: Trial, condition: Condition, axes: tuple[Index, ...], *, clearly: bool) -> np.ndarray:
    """Where the condition holds: either clearly, beyond rounding, or with the benefit of the doubt."""
    if isinstance(condition, AllOf | AnyOf):
        parts = [_holds(trial, part, axes, clearly=clearly) for part in condition.args]
        return (np.all if isinstance(condition, AllOf) else np.any)(np.broadcast_arrays(*parts), axis=0)
    if not isinstance(condition, Compare):
        return np.array(not clearly)
    gap = trial.value(condition.left - condition.right, trial.optimum, axes)
    small = TOLERANCE * trial.scale
    if condition.sign == "=":
        return np.abs(gap) <= (TOLERANCE * small if clearly else small)
    ahead = np.abs(gap) if condition.sign == "!=" else gap if condition.sign.startswith(">") else -gap
    if not clearly:
        return ahead >= -small
    return ahead >= 0 if condition.sign in ("<=", ">=") else ahead > 100 * small


def _case_table(trial: Trial) -> bool:
    symbols = trial.formulas.standard.symbols
    for table in trial.formulas.cases:
        for case in table.cases:
            axes = free_indices(AllOf(table.multiplier, *case.premises, *case.consequences))
            applies = _holds(trial, AllOf(*case.premises), axes, clearly=True)
            for consequence in case.consequences:
                if not np.all(~applies | _holds(trial, consequence, axes, clearly=False)):
                    premises = " and ".join(text(premise, symbols) for premise in case.premises)
                    require(False, f"{premises} holds at the optimum, but {text(consequence, symbols)} does not")
    return True


def _recovery(trial: Trial) -> bool:
    checked = False
    for rule in trial.formulas.recovery:
        if rule.expression is None:
            continue
        condition = AllOf() if rule.condition is None else rule.condition
        axes = free_indices(AllOf(rule.entry, rule.expression, condition))
        found, optimal, usable = np.broadcast_arrays(
            trial.value(rule.expression, trial.optimum, axes),
            trial.value(rule.entry, trial.optimum, axes),
            _holds(trial, condition, axes, clearly=True),
        )
        # A multiplier on the edge of an open domain, to within rounding, no longer determines the variable.
        usable = usable & np.isfinite(found)
        if usable.any():
            require_equal(
                found[usable], optimal[usable], f"the rule for {rule.entry.name} misses the optimum", trial.scale
            )
            checked = True
    return checked
