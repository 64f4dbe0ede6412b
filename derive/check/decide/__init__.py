"""Decide one statement: prove it for all sizes, refute it at an exact point, or say how far it was tested.

Free indices in a goal or a hypothesis mean "for all". A goal holds if it is true wherever it is defined.
None of these functions raises: what cannot be handled is undecided.
"""

import sys
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar

from derive.algebra.expr import Condition
from derive.check.decide.logic import TRUE, Claim, claims_of
from derive.check.decide.proof import Proved, proof_of
from derive.check.decide.setting import Refuted, Setting, Tested, Undecided
from derive.check.decide.trial import trial_of
from derive.check.decide.witness import refutation

__all__ = [
    "Proved",
    "Refuted",
    "Setting",
    "Tested",
    "Undecided",
    "decide",
    "plausible",
    "prove",
    "refute",
    "satisfiable",
]

FEWEST_INSTANCES = 5

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")
_Function = Callable[_Arguments, _Answer]


def _or_else(fallback: object) -> Callable[[_Function[_Arguments, _Answer]], _Function[_Arguments, _Answer]]:
    """One formula that defeats the prover must leave the others checked. In development mode the error shows."""

    def guard(function: _Function[_Arguments, _Answer]) -> _Function[_Arguments, _Answer]:
        @wraps(function)
        def guarded(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Answer:
            try:
                return function(*args, **keywords)
            except Exception:
                if sys.flags.dev_mode:
                    raise
                return fallback  # type: ignore[return-value]

        return guarded

    return guard


def decide(goal: Condition, setting: Setting) -> Proved | Tested | Refuted | Undecided:
    return prove(goal, setting) or refute(goal, setting)


@_or_else(True)
def plausible(goal: Condition, setting: Setting) -> bool:
    """Whether it survives a few remembered points. False is certain: `refute` then gives a counterexample."""
    return not any(trial_of(claim, setting).quick_failure for claim in claims_of(goal))


@_or_else(None)
@lru_cache(maxsize=1024)
def prove(goal: Condition, setting: Setting) -> Proved | None:
    return proof_of(goal, setting)


@_or_else(Undecided("it is beyond what can be evaluated"))
@lru_cache(maxsize=1024)
def refute(goal: Condition, setting: Setting) -> Refuted | Tested | Undecided:
    trials = [trial_of(claim, setting) for claim in claims_of(goal)]
    for trial in trials:
        if trial.quick_failure:
            return refutation(trial, trial.quick_failure)
    counts = []
    for trial in trials:
        point, passed = trial.failure()
        if point:
            return refutation(trial, point)
        counts.append(passed)
    fewest = min(counts, default=0)
    if fewest >= FEWEST_INSTANCES:
        return Tested(fewest)
    if not satisfiable(setting):
        return Undecided("no instance was found that meets the hypotheses")
    return Undecided(f"{'too few instances were' if fewest else 'no instance was'} found to which it applies")


@_or_else(False)
def satisfiable(setting: Setting) -> bool:
    """Whether a point is known at which all the hypotheses hold."""
    return trial_of(Claim((), TRUE), setting).applies
