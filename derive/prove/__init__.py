"""Decide one statement: prove it for all sizes, refute it at an exact point, or say how far it was tested.

Free indices in a goal or a hypothesis mean "for all". A goal holds if it is true wherever it is defined.
What is too large, unsupported or undefined is undecided. Any other exception is a fault, and propagates.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache, wraps
from itertools import chain, islice
from typing import ParamSpec, TypeVar

from derive.algebra.evaluate import Undefined
from derive.algebra.expr import AllOf, AnyOf, Condition
from derive.algebra.normal import TooLarge
from derive.prove.contradiction import is_impossible
from derive.prove.infinities import extended, is_extended
from derive.prove.logic import Claim, claims_of, domain_of, opened, prepared, settled
from derive.prove.points import Point
from derive.prove.proof import Proved, proof_of
from derive.prove.recipes import fair_trial
from derive.prove.sampler import QUICK, TINY, sampler_for
from derive.prove.setting import Refuted, Setting, Tested, Undecided, Unsupported
from derive.prove.theory import theory_of
from derive.prove.trial import Trial, trial_of
from derive.prove.witness import fairest, refutation, shrunk

__all__ = [
    "Point",
    "Proved",
    "Refuted",
    "Setting",
    "Tested",
    "Undecided",
    "contradictory",
    "decide",
    "domain_of",
    "example",
    "holds_somewhere",
    "plausible",
    "prove",
    "readily_satisfiable",
    "refute",
    "satisfiable",
    "solutions",
]

FEWEST_INSTANCES = 5

_Arguments = ParamSpec("_Arguments")
_Answer = TypeVar("_Answer")
_Function = Callable[_Arguments, _Answer]


def _or_else(fallback: object) -> Callable[[_Function[_Arguments, _Answer]], _Function[_Arguments, _Answer]]:
    def guard(function: _Function[_Arguments, _Answer]) -> _Function[_Arguments, _Answer]:
        @wraps(function)
        def guarded(*args: _Arguments.args, **keywords: _Arguments.kwargs) -> _Answer:
            try:
                return function(*args, **keywords)
            except (TooLarge, Unsupported, Undefined):
                return fallback  # type: ignore[return-value]

        return guarded

    return guard


def decide(goal: Condition, setting: Setting) -> Proved | Tested | Refuted | Undecided:
    return prove(goal, setting) or refute(goal, setting)


@_or_else(True)
def plausible(goal: Condition, setting: Setting) -> bool:
    """Whether it survives a few remembered points. If not, it cannot be proved."""
    trials = (trial_of(claim, setting) for claim in claims_of(goal))
    return not any(trial.quick_failure for trial in chain(trials, _where_finite(goal, setting)))


@_or_else(False)
def holds_somewhere(goal: Condition, setting: Setting) -> bool:
    """Whether it is true, and not merely undefined or vacuous, at one of the remembered points."""
    return all(trial_of(claim, setting).quick_success for claim in claims_of(goal))


def _where_finite(goal: Condition, setting: Setting) -> Iterator[Trial]:
    """Drawn points miss the domain of an indicator, so each side's is solved for as if it were a hypothesis."""
    for claim in claims_of(goal):
        for side in (claim.conclusion.left, claim.conclusion.right) if is_extended(claim.conclusion) else ():
            if domain := tuple(opened(extended(side).finite)):
                yield trial_of(claim, Setting(setting.quantities, setting.hypotheses + domain))


@_or_else(None)
@lru_cache(maxsize=1024)
def prove(goal: Condition, setting: Setting, thorough: bool = True) -> Proved | None:
    """Unless it is thorough, it leaves out the methods that are slow to give up."""
    return proof_of(goal, setting, thorough)


@_or_else(Undecided("it is beyond what can be evaluated"))
@lru_cache(maxsize=1024)
def refute(goal: Condition, setting: Setting) -> Refuted | Tested | Undecided:
    trials = [fair_trial(claim, setting) for claim in claims_of(goal)]
    for trial in chain(trials, _where_finite(goal, setting)):
        if trial.quick_failure:
            return refutation(trial, trial.quick_failure)
    counts = []
    for trial in trials:
        point, passed = trial.failure()
        if point:
            return refutation(trial, point)
        counts.append(passed)
    fewest = min(counts, default=0)
    # A problem in numbers alone may have just one instance.
    has_data = any(quantity.role == "data" or quantity.axes for trial in trials for quantity in trial.arrays.values())
    if fewest >= (FEWEST_INSTANCES if has_data else 1):
        return Tested(fewest)
    if not satisfiable(setting):
        return Undecided("no instance was found that meets the hypotheses")
    return Undecided(f"{'too few instances were' if fewest else 'no instance was'} found to which it applies")


@_or_else(None)
def example(setting: Setting) -> Point | None:
    """A small point at which all the hypotheses hold."""
    trial = trial_of(Claim((), AnyOf()), setting)
    point = fairest(trial, islice(filter(None, map(trial.sampler.attempt, TINY + QUICK[:4])), 4))
    return point and shrunk(trial, point)


@_or_else(False)
def readily_satisfiable(setting: Setting) -> bool:
    """As `satisfiable`, but it gives up early."""
    return any(map(sampler_for(setting).attempt, QUICK[:2]))


@_or_else(False)
def satisfiable(setting: Setting) -> bool:
    """Whether a point is known at which all the hypotheses hold."""
    return sampler_for(setting).has_points


@_or_else(False)
def contradictory(setting: Setting) -> bool:
    """Whether it is shown that the hypotheses hold at no point."""
    together = settled(prepared(AllOf(*setting.hypotheses), setting.symbols), True)
    return not satisfiable(setting) and is_impossible(together, theory_of(Setting(setting.quantities)), ())


@_or_else(())
def solutions(setting: Setting) -> tuple[Point, ...]:
    """Up to five points of a setting that has neither sizes nor data. There may be others."""
    sampler = sampler_for(setting)
    return tuple(sampler.fixed_points) if sampler.is_fixed else ()
