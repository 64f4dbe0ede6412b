"""The only place where a proof is issued."""

from dataclasses import dataclass

from derive.algebra.expr import Condition, Greatest
from derive.prove.argument import argument_for
from derive.prove.logic import claims_of, is_partial
from derive.prove.setting import Setting
from derive.prove.trial import trial_of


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
        argument = argument_for(claim, setting, thorough)
        if argument is None or not trial_of(claim, setting).applies:
            return None
        arguments.append(argument)
    assuming = ["both labels occur"] if any(argument.both_labels for argument in arguments) else []
    if goal.has(Greatest):
        assuming.append("each minimum or maximum is over at least one index")
    if is_partial(goal.replace(Greatest, lambda body, condition, index: body)):
        assuming.append("each quotient, root and logarithm is defined")
    return Proved(", ".join(dict.fromkeys(argument.method for argument in arguments)) or "algebra", tuple(assuming))
