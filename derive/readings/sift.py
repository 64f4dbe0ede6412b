"""Tries a step at a few sample points. That ranks readings, and proves nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Literal

from sympy import Add, Basic, Expr, Mul, Rational, preorder_traversal

from derive.algebra.expr import AllOf, Compare, Condition, Entry, Implies, Total, names_in
from derive.algebra.normal import TooLarge, normal
from derive.elaborate.tensor import ShapeError, UnboundIndex
from derive.prove import Setting, plausible
from derive.prove.sampler import QUICK, sampler_for
from derive.readings.costs import COSTS, cost_of
from derive.roles.steps import Claim, Malformed, Reversed, Sequent, Step, Unread, Way
from derive.roles.world import OURS

_FIRST_PLANS = 3
_MOST_VARIATIONS = 60
_FACTORS = (Rational(-1), Rational(2), Rational(1, 2))


@dataclass(frozen=True, eq=False)
class Outcome:
    step: Step
    status: Literal["holds", "fails", "open", "silent"]
    way: Way | None = None
    broken: Sequent | None = None
    slip: float = 0.0  # the cost of its being the author's slip
    excuse: tuple[float, str] = (0.0, "")  # the cheapest way out of that in the same world, and what it is
    follows: "Outcome | None" = None

    @property
    def confirms(self) -> bool:
        """Whether its holding says something of the world."""
        if self.status != "holds" or self.way is None or self.way.rests_on:
            return False
        uses_ours = any(name.endswith(OURS) for goal, _ in self.way.sequents for name in names_in(goal))
        return self.way.code != "identity" and (self.way.code != "gradient" or uses_ours)

    @property
    def cost(self) -> float:
        if self.status == "fails":
            return 0.0 if self.follows else min(self.slip, self.excuse[0])
        if self.status == "holds" and self.way and self.confirms:
            return COSTS["confirmed"] + min(cost_of(self.way.choices), 1.5)
        return COSTS["unexplained"] * (self.status == "open")


def _variations(node: Basic) -> Iterator[Basic]:
    """The formula with the sign or the coefficient of one term changed."""
    for k, part in enumerate(node.args):
        is_term = isinstance(part, Expr) and part != 0 and (node.is_Add or isinstance(node, Compare | Total) or node.is_Function)
        is_term = is_term and not (isinstance(node, Total) and k)
        changed = [factor * part for factor in _FACTORS] if is_term else []
        for new in (*changed, *(() if isinstance(part, Entry) else _variations(part))):
            yield node.func(*node.args[:k], new, *node.args[k + 1 :])


def _terms(expression: Expr, sequent: Sequent) -> set[Expr]:
    return {term.as_coeff_Mul()[1] for term in Add.make_args(normal(expression, sequent.setting.symbols))} - {0}


def _comparisons(goal: Condition) -> list[Compare]:
    claim = goal.args[1] if isinstance(goal, Implies) else goal
    return [part for part in preorder_traversal(claim) if isinstance(part, Compare)] if isinstance(claim, AllOf | Compare) else []


def _slip_kind(sequent: Sequent, written: Expr | None) -> str:
    goal, setting = sequent
    parts = _comparisons(goal)
    if parts and all({type(part.left), type(part.right)} & {Entry} and not part.has(Total) and len(names_in(part)) == 1 for part in parts):
        return "number slip"
    if len(parts) == 1 and isinstance(goal, Compare) and goal.sign == "=":
        left, right = _terms(goal.left, sequent), _terms(goal.right, sequent)
        # Terms that differ only in their numbers, or one term out of several.
        if len(left & right) >= max(1, len(left ^ right)) and len(_terms(goal.left - goal.right, sequent)) <= 2:
            return "near slip"
    if written is not None and isinstance(goal, Compare) and goal.left == written:
        variations: Iterator[Basic] = (Compare(v.args[0], "=", goal.right) for v in _variations(Compare(written, "=", 0)))
    else:
        claim = goal.args[1] if isinstance(goal, Implies) else goal
        turned = [Compare(claim.right, claim.sign, claim.left)] if isinstance(claim, Compare) and claim.sign != "=" else []
        variations = (goal.xreplace({claim: new}) for new in (*turned, *islice(_variations(claim), _MOST_VARIATIONS)))
    candidates = (v for v in islice(variations, _MOST_VARIATIONS) if not any(isinstance(m, Mul) and m == 0 for m in v.args))
    return "near slip" if any(plausible(candidate, setting) for candidate in candidates) else "far slip"


def has_points(setting: Setting) -> bool:
    """Whether a point is readily found at which the hypotheses hold."""
    return not setting.hypotheses or any(map(sampler_for(setting).point, QUICK[:_FIRST_PLANS]))


def is_vacuous(way: Way) -> bool:
    return not all(has_points(setting) for _, setting in way.sequents)


def first_broken(way: Way) -> Sequent | None:
    return None if is_vacuous(way) else next((sequent for sequent in way.sequents if not plausible(*sequent)), None)


def slip_cost(way: Way, broken: Sequent) -> float | None:
    """None where it is too far from true to have been meant as a claim."""
    assert way.fault is not None
    try:
        kind = "near slip" if way.fault.code == "missing-constraint" else _slip_kind(broken, way.written)
    except TooLarge:
        kind = "far slip"
    return None if way.fault.if_near and kind == "far slip" else COSTS[kind] + cost_of(way.choices)


def way_out(claim: Claim) -> tuple[float, str]:
    return COSTS[claim.force], "it may be a case or a condition that the notes do not assert"


@lru_cache(maxsize=4096)
def sift(step: Step, mistaken: frozenset[int] = frozenset()) -> Outcome:
    """`mistaken` are the numbers of the statements that are at fault already: what rests on them is not shown."""
    if isinstance(step, Malformed):
        return Outcome(step, "fails", slip=COSTS["near slip"], excuse=(COSTS[step.force], "it may have been misread"))
    if not isinstance(step, Claim):
        is_unplaced = isinstance(step, Unread) and step.code == "no-problem"
        return Outcome(step, "open" if is_unplaced else "silent")
    decisive: tuple[Way, Sequent] | None = None
    excuse, inherited = way_out(step), None
    for way in step.ways:
        if broken := first_broken(way):
            decisive = (way, broken) if way.fault else decisive
        elif is_vacuous(way):
            continue
        elif any(line.number in mistaken for line in way.rests_on):
            inherited = inherited or way
        elif reasons := [choice.reason for choice in way.choices if choice.kind == "excuse"]:
            excuse = min(excuse, (COSTS["excuse"], f"it would be right if {reasons[0]}"))
        else:
            return Outcome(step, "holds", way)
    if decisive and (slip := slip_cost(*decisive)) is not None:
        return Outcome(step, "fails", decisive[0], decisive[1], slip, excuse)
    obstacle = step.ways.obstacle
    is_sure = isinstance(obstacle, UnboundIndex) or (isinstance(obstacle, ShapeError) and step.has_sure_shapes)
    if (is_sure or isinstance(obstacle, Reversed)) and not any(True for _ in step.ways):
        return Outcome(step, "fails", slip=COSTS["number slip"], excuse=excuse)
    return Outcome(step, "open" if step.otherwise is None or isinstance(step.otherwise, Unread) else "silent", inherited)


def sifted(steps: Sequence[Step], mistaken: frozenset[int]) -> list[Outcome]:
    """A second slip in one formula is no more of a surprise than the first."""
    outcomes: list[Outcome] = []
    for step in steps:
        near = frozenset(number for number in mistaken if number > step.statement.number - 40)
        outcome = sift(step, near)
        if outcome.status == "fails":
            mistaken |= {step.statement.number}
        outcomes.append(outcome)
    return outcomes


def discounted(outcome: Outcome) -> Outcome:
    return replace(outcome, slip=min(outcome.slip, max(COSTS["further slip"], outcome.slip - 1.5)))
