"""Finds the smallest edit that makes a false formula true, and says whether it is the one that the author meant."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from derive.algebra.expr import Compare, Implies, names_in
from derive.algebra.normal import vanishes
from derive.notation.binding import is_equation, sides_of
from derive.prove import plausible, prove
from derive.read import tree
from derive.read.document import Math
from derive.readings.candidates import Candidates
from derive.readings.sift import Outcome, sift
from derive.repair.constraints import with_missing_constraints
from derive.repair.formula import Mender
from derive.repair.retrial import Retrial
from derive.repair.spelling import Spelling
from derive.repair.splices import Edit, rewritten
from derive.repair.terms import terms_of
from derive.repair.unbalanced import balancings
from derive.roles.steps import Claim, NoClaim, Step, Way

__all__ = ["Mending", "Retrial", "mending"]

_MOST_TRIED = 6  # edits that hold at the sample points
_SAME_SIZE = 0.3  # the difference in cost within which two edits are as likely
_SMALL = 3.0


@dataclass(frozen=True)
class Mending:
    old: Math
    new: Math
    cost: float | None  # None for a formula that was written anew, which says nothing of how the author slipped
    is_proved: bool = False
    is_sure: bool = False  # it is small, it is proved, and no edit of its size says something else


def _is_proved(outcome: Outcome) -> bool:
    return outcome.way is None or all(prove(*sequent) for sequent in outcome.way.sequents)


def _says_as_much(retrial: Retrial, way: Way) -> bool:
    """It speaks of the same unknowns, and has not become true of just anything."""
    old, broken, world = retrial.outcome.way, retrial.outcome.broken, retrial.case.world
    if old is None or broken is None or old.written is not None:
        return True
    if (way.rests_on != old.rests_on and not old.rests_on) or (way.code == "identity") != (old.code == "identity"):
        return False
    before, after = (g.args[1] if isinstance(g, Implies) else g for g in (broken.goal, way.sequents[0].goal))
    unknowns = names_in(before) & (world.variables | world.multipliers) or names_in(before)
    gaps = [part.left - part.right for part in after.atoms(Compare)]
    is_empty = all(gap.is_number for gap in gaps) and bool(unknowns) and old.code != "identity"
    return not is_empty and (not unknowns or bool(unknowns & names_in(after)))


def _repeats_itself(node: tree.Node) -> bool:
    terms = [{(term.negative, term.body) for term in terms_of(side)} for side in sides_of(node)]
    return any(left == right for left, right in pairwise(terms))


def _broken_in(step: Step) -> int:
    outcome = sift(step)
    return sum(not plausible(*sequent) for sequent in outcome.way.sequents) if outcome.way and outcome.broken else 0


def _mends(retrial: Retrial, math: Math) -> Outcome | None:
    """The edited step, if it holds and leaves its neighbours no worse. A constraint must supply what was lacking."""
    statement = retrial.rewritten(math)
    steps, step = retrial.steps(statement), retrial.step(statement)
    outcome = sift(step) if step else None
    if outcome is None or not (isinstance(step, NoClaim) or (outcome.way and outcome.status == "holds")):
        return None
    if outcome.way and (not _says_as_much(retrial, outcome.way) or _repeats_itself(outcome.step.statement.node)):
        return None
    is_constraint = outcome.way is not None and outcome.way.code == "dual-constraint"
    for old, new in zip(retrial.reading.steps, steps, strict=True):
        if (
            old is not retrial.outcome.step
            and isinstance(old, Claim)
            and (is_constraint or old.statement is retrial.target)
        ):
            lacking = _broken_in(old)
            if _broken_in(new) > lacking - bool(lacking and is_constraint and old.is_quiet):
                return None
    return outcome


def _mean_the_same(one: Outcome, other: Outcome) -> bool:
    if one.way is None or other.way is None or one.way.written is not None:
        return one.way is not None and other.way is not None  # each equals the derived formula
    (goal, setting), second = one.way.sequents[0], other.way.sequents[0].goal
    if isinstance(goal, Implies) and isinstance(second, Implies):
        goal, second = goal.args[1], second.args[1]
    if not (isinstance(goal, Compare) and isinstance(second, Compare) and goal.sign == second.sign == "="):
        return goal == second
    symbols = {**other.way.sequents[0].setting.symbols, **setting.symbols}
    mine, theirs = goal.left - goal.right, second.left - second.right
    return not vanishes(mine, symbols) and (vanishes(mine - theirs, symbols) or vanishes(mine + theirs, symbols))


def _verified(retrial: Retrial, edits: Iterator[Edit], spelling: Spelling) -> Iterator[tuple[Edit, Math, Outcome]]:
    for edit in islice(edits, _MOST_TRIED):
        is_inside = edit.splices and edit.lies_in(retrial.region)
        math = rewritten(retrial.target.math, edit.splices, spelling) if is_inside else None
        if math and (outcome := _mends(retrial, math)):
            yield edit, math, outcome


def _by_edits(retrial: Retrial, may_retype: bool) -> Mending | None:
    old, spelling = retrial.target.math, Spelling(retrial)
    mender = Mender(retrial, spelling)
    found = _verified(retrial, mender.edits(), spelling)
    unproved = None
    for edit, math, outcome in found:
        if not _is_proved(outcome):
            unproved = unproved or Mending(old, math, edit.cost)
            mender.dearest = edit.cost + 1
            continue
        mender.dearest = edit.cost + _SAME_SIZE
        is_value = outcome.way is not None and outcome.way.written is not None and not retrial.is_of_definition
        rivals = (other for one, _, other in found if one.cost <= mender.dearest)
        is_sure = edit.cost <= _SMALL and (is_value or all(_mean_the_same(outcome, other) for other in rivals))
        is_loosened = is_equation(retrial.outcome.step.statement.node) > is_equation(outcome.step.statement.node)
        is_telling = outcome.confirms or outcome.way is None or retrial.outcome.way is not None
        return Mending(old, math, edit.cost, is_telling, is_sure and not is_loosened)
    if unproved:
        return unproved
    retyped = mender.retyped() if may_retype else None
    return next(
        (
            Mending(old, math, None, True)
            for _, math, _ in _verified(retrial, iter([retyped] if retyped else []), spelling)
        ),
        None,
    )


def _by_brackets(retrial: Retrial, candidates: Candidates) -> Mending | None:
    """Only a mending that is proved tells where the partner belongs."""
    old, world = retrial.target.math, retrial.case.world
    for math in filter(None, (rewritten(old, [splice]) for splice in balancings(retrial.target))):
        statement = retrial.rewritten(math)
        unit = retrial.unit_with(statement) if statement else None
        for reading in (candidates.in_world(world, unit), candidates.as_lagrangian(world, unit)) if unit else ():
            own = (
                [sift(step) for step in reading.steps if step.statement is statement and isinstance(step, Claim)]
                if reading
                else []
            )
            if own and all(outcome.status == "holds" and _is_proved(outcome) for outcome in own):
                return Mending(
                    old, math, 1.0, True, all(outcome.way and outcome.way.written is not None for outcome in own)
                )
    return None


def mending(retrial: Retrial, candidates: Candidates, may_retype: bool) -> Mending | None:
    way = retrial.outcome.way
    if isinstance(retrial.target.node, tree.Unreadable):
        return _by_brackets(retrial, candidates)
    if way and way.fault and way.fault.code == "missing-constraint":
        completed = with_missing_constraints(retrial)
        return Mending(*completed, None, True) if completed else None
    found = _by_edits(retrial, may_retype)
    is_one_of_several = retrial.is_of_definition and len(getattr(retrial.target.node, "signs", ())) > 1
    return replace(found, is_sure=False) if found and is_one_of_several else found
