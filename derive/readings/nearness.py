"""How far a false formula is from a true one. A formula that one small change mends was meant as that claim."""

from fractions import Fraction
from typing import NamedTuple

from sympy import Add, Expr, Rational

from derive.algebra.effort import within
from derive.algebra.expr import AllOf, Compare, Condition, Entry, Implies, Total, names_in
from derive.algebra.normal import TooLarge, normal
from derive.discourse.definitions import Definition
from derive.elaborate.scope import Knob
from derive.elaborate.tensor import Unlowerable
from derive.prove import Point, plausible
from derive.prove.logic import claims_of
from derive.prove.trial import trial_of
from derive.roles.steps import Sequent, Way

_FACTORS = tuple(map(Fraction, ("-1", "2", "1/2", "0")))
_MOST_KNOBS = 30
_MOST_EFFORT = 30_000


class Nearness(NamedTuple):
    kind: str  # in the table of costs
    definition: Definition | None = None  # where the one change lies, if not in the formula itself


def _terms(expression: Expr, sequent: Sequent) -> set[Expr]:
    return {term.as_coeff_Mul()[1] for term in Add.make_args(normal(expression, sequent.setting.symbols))} - {0}


def _comparisons(goal: Condition) -> list[Compare]:
    claim = goal.args[1] if isinstance(goal, Implies) else goal
    return [part for part in (claim.args if isinstance(claim, AllOf) else (claim,)) if isinstance(part, Compare)]


def _gives_a_number(part: Compare) -> bool:
    sides = (part.left, part.right)
    return any(isinstance(side, Entry) for side in sides) and len(names_in(part)) == 1 and not part.has(Total)


def _turned_knob(way: Way, broken: Sequent) -> Knob | None:
    """The first term that another coefficient would mend."""
    if way.knobbed is None or way.sequents[0] is not broken:
        return None
    goal, knobs = way.knobbed()
    failures = (trial_of(claim, broken.setting).quick_failure for claim in claims_of(broken.goal))
    point = next(filter(None, failures), None)
    if point is None or not names_in(goal) <= {*point.values, *knobs}:
        return None
    at_rest = {name: knob.rest for name, knob in knobs.items()}
    for name, knob in sorted(knobs.items(), key=lambda pair: pair[1].definition is not None)[:_MOST_KNOBS]:
        for value in _FACTORS if knob.rest else (Fraction(1),):
            values = at_rest | {name: value}
            if Point(point.sizes, point.values | values).truth(goal):
                mended = goal.xreplace({Entry(key): Rational(number) for key, number in values.items()})
                is_empty = all(not names_in(part.left - part.right) for part in _comparisons(mended)) and value == 0
                if not is_empty and plausible(mended, broken.setting):
                    return knob
    return None


def terms_off(sequent: Sequent | None) -> int:
    """By how many terms the sides of an equation differ."""
    if sequent is None or not isinstance(sequent.goal, Compare):
        return 0
    return len(_terms(sequent.goal.left - sequent.goal.right, sequent))


def _is_one_term_off(sequent: Sequent) -> bool:
    goal = sequent.goal
    if not isinstance(goal, Compare) or goal.sign != "=":
        return False
    left, right = _terms(goal.left, sequent), _terms(goal.right, sequent)
    return len(left & right) >= max(1, len(left ^ right)) and terms_off(sequent) <= 2


def _is_turned_round(sequent: Sequent) -> bool:
    parts = _comparisons(sequent.goal)
    turned = (sequent.goal.xreplace({p: Compare(p.right, p.sign, p.left)}) for p in parts if p.sign != "=")
    return len(parts) == 1 and any(plausible(goal, sequent.setting) for goal in turned)


def nearness(way: Way, broken: Sequent) -> Nearness:
    parts = _comparisons(broken.goal)
    try:
        if _is_turned_round(broken):
            return Nearness("near slip")
        if parts and all(map(_gives_a_number, parts)):
            return Nearness("number slip")
        if knob := within(_MOST_EFFORT, lambda: _turned_knob(way, broken))[0]:
            return Nearness("near slip", knob.definition)
        return Nearness("near slip" if _is_one_term_off(broken) else "far slip")
    except (TooLarge, Unlowerable):
        return Nearness("far slip")
