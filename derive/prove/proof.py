"""The only place where a proof is issued."""

from dataclasses import dataclass
from functools import partial

from sympy import Expr, preorder_traversal

from derive.algebra.effort import within
from derive.algebra.expr import AllOf, Condition, Greatest, Inverted, Within
from derive.algebra.normal import normal
from derive.prove.argument import argument_for
from derive.prove.logic import asked_by, claims_of, prepared
from derive.prove.setting import Setting
from derive.prove.trial import trial_of

_MOST_EFFORT = 60_000
_PROVISOS = {
    Greatest: "each minimum or maximum is over at least one index",
    Expr: "each quotient, root and logarithm is defined",
    Inverted: "each inverse exists",
    Within: "each matrix in a matrix inequality is symmetric",
}


@dataclass(frozen=True)
class Proved:
    """The goal holds at all sizes, wherever the hypotheses hold and it is defined."""

    method: str
    assuming: tuple[str, ...] = ()


def proof_of(goal: Condition, setting: Setting, thorough: bool) -> Proved | None:
    """Each claim needs an argument, a point at which it applies, and no failure at the sample points."""
    claims = list(claims_of(goal))
    if any(trial_of(claim, setting).quick_failure for claim in claims):
        return None
    arguments = []
    for claim in claims:
        argument = within(_MOST_EFFORT, partial(argument_for, claim, setting, thorough))[0]
        if argument is None or not trial_of(claim, setting).applies:
            return None
        arguments.append(argument)
    assuming = ["both labels occur"] if any(argument.both_labels for argument in arguments) else []
    assuming += _provisos(goal, setting)
    methods = (method for argument in arguments for method in argument.method.split(", "))
    return Proved(", ".join(dict.fromkeys(methods)) or "algebra", tuple(assuming))


def _provisos(goal: Condition, setting: Setting) -> list[str]:
    """What it takes for the goal to be defined."""
    found = set()
    for node in preorder_traversal(prepared(goal, setting.symbols)):
        if asked_by(node) != AllOf() and not (
            isinstance(node, Within) and normal(asked_by(node), setting.symbols) == AllOf()
        ):
            found.add(type(node) if type(node) in _PROVISOS else Expr)
    return [words for kind, words in _PROVISOS.items() if kind in found]
