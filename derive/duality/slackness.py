"""The cases of complementary slackness."""

from sympy import Expr

from derive.algebra.derivative import derivative
from derive.algebra.expr import Compare, Entry, free_indices
from derive.algebra.substitute import rename, substitute
from derive.algebra.tidy import balanced
from derive.duality.derivation import Case, CaseTable, Equation
from derive.duality.problem import Constraint
from derive.duality.scope import Scope

_REVERSED = {"<=": ">=", ">=": "<="}


def _with_sign(relation: Compare, sign: str) -> Compare:
    return Compare(relation.left, sign, relation.right)


def _slack(constraint: Constraint, eliminated: tuple[Equation, ...], scope: Scope) -> tuple[str, Entry, Expr] | None:
    """If a slack ξ ≥ 0 eases the constraint and has the multiplier U - α: that multiplier, the slack, and U."""
    own = scope.multipliers[constraint.multiplier]
    for equation in eliminated:
        other = next(c for c in scope.problem.constraints if c.multiplier == equation.entry.name)
        signed = scope.signed_by(other)
        slacks = {e for e in constraint.expression.atoms(Entry) if signed and e.name == signed.name}
        if other is constraint or signed is None or len(slacks) != 1:
            continue
        (slack,) = slacks
        if set(slack.indices) != set(own.indices) or not set(slack.indices) <= set(free_indices(constraint.expression)):
            continue
        value = rename(equation.expression, dict(zip(signed.indices, slack.indices, strict=True)))
        rate = derivative(value, own, scope.quantities)
        if scope.is_positive(-rate) and scope.is_positive(-derivative(constraint.expression, slack, scope.quantities)):
            cap = scope.tidy(own - value / rate)
            if not scope.has_multiplier(cap) and scope.is_positive(cap):
                return other.multiplier, slack, cap
    return None


def case_tables(scope: Scope, eliminated: tuple[Equation, ...]) -> tuple[CaseTable, ...]:
    tables, covered = [], set()
    for constraint in scope.problem.constraints:
        if not constraint.is_inequality:
            continue
        own, relation = scope.multipliers[constraint.multiplier], constraint.relation
        zero, positive = Compare(own, "=", 0), Compare(own, ">", 0)
        cases: tuple[Case, ...] = (Case((zero,), (relation,)), Case((positive,), (_with_sign(relation, "="),)))
        if found := _slack(constraint, eliminated, scope):
            partner, slack, cap = found
            covered.add(partner)
            bare, unused = balanced(substitute(relation, slack, 0)), Compare(slack, "=", 0)
            cases = (
                Case((zero,), (bare, unused)),
                Case((positive, Compare(own, "<", cap)), (_with_sign(bare, "="), unused)),
                Case((Compare(own, "=", cap),), (_with_sign(bare, _REVERSED[bare.sign]), Compare(slack, ">=", 0))),
            )
        tables.append(CaseTable(own, cases))
    return tuple(table for table in tables if table.multiplier.name not in covered)
