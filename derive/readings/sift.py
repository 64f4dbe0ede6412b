"""Tries a step at a few sample points. That ranks readings, and names no verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from derive.algebra.expr import names_in
from derive.discourse.definitions import Definition
from derive.discourse.stances import is_simple
from derive.elaborate.tensor import ShapeError, UnboundIndex
from derive.notation.binding import free_letters, is_answer, is_equation
from derive.prove import Setting, holds_somewhere, plausible, prove, readily_satisfiable
from derive.readings.costs import COSTS, cost_of
from derive.readings.nearness import Nearness, nearness
from derive.roles.steps import Claim, Malformed, Reversed, Sequent, Step, Unread, Way
from derive.roles.world import OURS


@dataclass(frozen=True, eq=False)
class Outcome:
    step: Step
    status: Literal["holds", "fails", "open", "silent"]
    way: Way | None = None
    broken: Sequent | None = None
    kind: str = "near slip"  # of the slip, if it is the author's
    excuse: tuple[float, str] = (0.0, "")  # the cheapest way out of that in the same world, and what it is
    follows: "Outcome | None" = None
    definition: Definition | None = None  # in which the slip lies, if not in the formula itself
    is_untried: bool = False  # it had a value at none of the points

    @property
    def slip(self) -> float:
        return COSTS[self.kind] + cost_of((*self.way.choices, *self.way.doubts) if self.way else ())

    @property
    def is_far(self) -> bool:
        return self.status == "fails" and self.kind == "far slip"

    @property
    def needs_world(self) -> bool:
        if self.way is None:
            return True
        uses_ours = any(name.endswith(OURS) for goal, _ in self.way.sequents for name in names_in(goal))
        return self.way.code != "identity" and (self.way.code != "gradient" or uses_ours)

    @property
    def confirms(self) -> bool:
        """Whether its holding says something of the world."""
        return (
            self.status == "holds"
            and self.way is not None
            and not self.way.rests_on
            and self.needs_world
            and not self.is_untried
        )

    @property
    def cost(self) -> float:
        if self.status == "fails":
            return 0.0 if self.follows else min(self.slip, self.excuse[0])
        if self.status == "holds" and self.way and self.confirms:
            is_weak = self.step.is_quiet or (is_simple(self.step.node) and not is_equation(self.step.node))
            reward = COSTS["sign confirmed" if is_weak else "confirmed"]
            return min(reward + cost_of(self.way.choices), COSTS["sign confirmed"])
        return COSTS["unexplained"] * (self.status == "open")


def has_points(setting: Setting) -> bool:
    """Whether a point is readily found at which the hypotheses hold."""
    return not setting.hypotheses or readily_satisfiable(setting)


def is_vacuous(way: Way) -> bool:
    return not all(has_points(setting) for _, setting in way.sequents)


def first_broken(way: Way) -> Sequent | None:
    return None if is_vacuous(way) else next((sequent for sequent in way.sequents if not plausible(*sequent)), None)


def slip_in(way: Way, broken: Sequent) -> Nearness | None:
    """None where it is too far from true to be meant as a claim."""
    assert way.fault is not None
    found = Nearness("near slip") if way.fault.is_near else nearness(way, broken)
    return None if way.fault.if_near and found.kind == "far slip" else found


def way_out(claim: Claim) -> tuple[float, str]:
    return COSTS[claim.force], "it may be a case or a condition that the notes do not assert"


@lru_cache(maxsize=4096)
def sift(step: Step, mistaken: frozenset[int] = frozenset()) -> Outcome:
    """`mistaken` are the numbers of the statements that are at fault already: what rests on them is not shown."""
    if isinstance(step, Malformed):
        return Outcome(step, "fails", excuse=(COSTS[step.force], "it may have been misread"))
    if not isinstance(step, Claim):
        is_unplaced = isinstance(step, Unread) and step.code == "no-problem"
        return Outcome(step, "open" if is_unplaced else "silent")
    decisive: tuple[Way, Sequent] | None = None
    excuse, inherited, is_meant = way_out(step), None, False
    for way in step.ways:
        if broken := first_broken(way):
            is_misled = any(definition.statement.number in mistaken for definition in way.definitions)
            decisive = (way, broken) if way.fault and not (is_misled and way.code == "identity") else decisive
        elif is_vacuous(way):
            continue
        elif any(choice.kind == "other premise" for choice in way.choices):
            is_meant = True
        elif any(line.number in mistaken for line in way.rests_on):
            inherited = inherited or way
        elif reasons := [choice.reason for choice in way.choices if choice.kind == "excuse"]:
            excuse = min(excuse, (COSTS["excuse"], f"it would be right if {reasons[0]}"))
        elif not (way.rests_on and decisive) or all(prove(*sequent, thorough=False) for sequent in way.sequents):
            # A few points can miss the case in which it fails, so against a witness only a proof counts.
            return Outcome(step, "holds", way, is_untried=not all(holds_somewhere(*s) for s in way.sequents))
    if decisive and (slip := Nearness("near slip") if is_meant else slip_in(*decisive)):
        is_number = is_answer(step.statement.node) and not free_letters(step.statement.node)
        kind = "number slip" if slip.kind == "far slip" and is_number else slip.kind
        return Outcome(step, "fails", *decisive, kind, excuse, definition=slip.definition)
    obstacle = step.ways.obstacle
    is_sure = isinstance(obstacle, UnboundIndex) or (isinstance(obstacle, ShapeError) and step.has_sure_shapes)
    if (is_sure or isinstance(obstacle, Reversed)) and not any(True for _ in step.ways):
        return Outcome(step, "fails", kind="near slip" if isinstance(obstacle, Reversed) else "far slip", excuse=excuse)
    if step.otherwise is not None and not isinstance(step.otherwise, Unread):
        return Outcome(step, "silent", inherited)
    # One that may be imposed keeps its witness, in case a small edit shows that it was meant.
    kept, witness = decisive if decisive and not inherited else (inherited, None)
    return Outcome(step, "open", kept, witness, "far slip", excuse)


def _is_unknown(outcome: Outcome) -> bool:
    """What a dual lacks is known only if all that it has was read, and none of its constraints is wrong."""
    if isinstance(outcome.step, Claim):
        is_constraint = outcome.way is not None and outcome.way.code == "dual-constraint"
        return outcome.status != "holds" and (outcome.status != "fails" or outcome.is_far or is_constraint)
    return getattr(outcome.step, "code", "") in ("condition", "unreadable")


def sifted(steps: Sequence[Step], mistaken: frozenset[int]) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for step in steps:
        near = frozenset(number for number in mistaken if number > step.statement.number - 40)
        outcome = sift(step, near)
        if outcome.status == "fails" and isinstance(step, Claim) and step.is_quiet and any(map(_is_unknown, outcomes)):
            outcome = Outcome(step, "silent")
        if outcome.status == "fails":
            mistaken |= {step.statement.number}
        outcomes.append(outcome)
    return outcomes


def cost_together(outcomes: Sequence[Outcome]) -> float:
    """What holds vouches for nothing where most of a formula fails, and what is unexplained counts once."""
    failed = [o for o in outcomes if o.status == "fails" and not o.follows and not o.step.is_quiet]
    if len(failed) > 1 and len(failed) >= sum(outcome.cost < COSTS["sign confirmed"] for outcome in outcomes):
        return sum(max(outcome.cost, COSTS["far slip"]) for outcome in failed)
    unexplained = max((outcome.cost for outcome in outcomes if outcome.status == "open"), default=0.0)
    return unexplained + sum(outcome.cost for outcome in outcomes if outcome.status != "open")
