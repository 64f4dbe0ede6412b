"""Names the verdict on each step of the winning explanation, from evidence. Nothing else makes `proved` or `wrong`."""

from dataclasses import dataclass
from math import inf

from derive.algebra.expr import Indicator
from derive.check.finding import Verdict
from derive.elaborate.tensor import ShapeError, UnboundIndex, UnknownSymbol
from derive.prove import Proved, Refuted, Tested, plausible, prove, refute
from derive.readings.costs import COSTS, MARGIN
from derive.readings.moves import Move
from derive.readings.search import Explained
from derive.readings.sift import Outcome, first_broken, is_vacuous, slip_in, way_out
from derive.repair import Mending
from derive.roles.steps import Claim, Loose, Malformed, NoClaim, Remark, Reversed, Sequent, Step, Unread, Way
from derive.roles.world import World

_MOST_SURVIVORS = 2  # ways that are tried in earnest


@dataclass(frozen=True)
class Theorem:
    way: Way
    proofs: tuple[Proved, ...]  # one for each sequent


@dataclass(frozen=True)
class Trials:
    way: Way
    instances: int


@dataclass(frozen=True)
class Witness:
    way: Way
    sequent: Sequent
    point: Refuted


@dataclass(frozen=True)
class Malformation:
    code: str
    message: str


Evidence = Theorem | Trials | Witness | Malformation | Remark


@dataclass(frozen=True, eq=False)
class Judgement:
    step: Step
    world: World
    evidence: Evidence
    margin: float = inf  # by which the slip beats the best explanation without it
    excuse: str = ""  # that explanation
    outcome: Outcome | None = None
    follows: "Judgement | None" = None
    move: Move | None = None  # the reading in which the outcome came about
    mending: Mending | None = None

    @property
    def way(self) -> Way | None:
        return getattr(self.evidence, "way", None)


def verdict_of(judgement: Judgement) -> tuple[Verdict, str, str]:
    """The verdict, its code and its message."""
    evidence = judgement.evidence
    if isinstance(evidence, Theorem):
        return "proved", evidence.way.code, evidence.way.message
    if isinstance(evidence, Trials):
        return "tested", evidence.way.code, f"not proved, but true on all {evidence.instances} instances tried"
    if isinstance(evidence, Remark):
        kind: Verdict = (
            "given" if isinstance(evidence, NoClaim) else "warning" if isinstance(evidence, Loose) else "unchecked"
        )
        return kind, evidence.code, evidence.message
    code, message = (evidence.code, evidence.message) if isinstance(evidence, Malformation) else _worded(evidence)
    if judgement.margin >= MARGIN:
        return "wrong", code, message
    return "unchecked", "doubtful", f"{message}; but {judgement.excuse or 'it may have been misread'}"


def _worded(witness: Witness) -> tuple[str, str]:
    way = witness.way
    assert way.fault is not None
    if way.fault.code != "missing-constraint":
        return way.fault.code, way.fault.message()
    lacking = " and ".join(way.show(sequent.goal) for sequent in way.sequents if not plausible(*sequent))
    return way.fault.code, f"{way.fault.message()} {lacking or way.show(witness.sequent.goal)}"


def theorem_for(way: Way) -> Theorem | None:
    proofs = []
    for sequent in way.sequents:
        if (proof := prove(*sequent)) is None:
            return None
        proofs.append(proof)
    return Theorem(way, tuple(proofs))


def _tried(way: Way) -> Trials | Witness | str:
    """By a thorough search for a counterexample. The text says why there is no telling."""
    fewest = inf
    for sequent in (sequent for sequent in way.sequents if len(way.sequents) == 1 or prove(*sequent) is None):
        found = refute(*sequent)
        if isinstance(found, Refuted):
            return Witness(way, sequent, found)
        if sequent.goal.has(Indicator):
            return "at random points both sides are mostly infinite"
        if not isinstance(found, Tested):
            return found.reason
        fewest = min(fewest, found.instances)
    return Trials(way, int(fewest))


def _unexplained(claim: Claim, reason: str) -> Remark:
    obstacle = claim.ways.obstacle
    if claim.otherwise is not None and (obstacle is None or isinstance(claim.otherwise, NoClaim)):
        return claim.otherwise
    if isinstance(obstacle, UnknownSymbol):
        return Unread(
            claim.statement, claim.node, "unknown-symbol", f"{obstacle}; a definition of it would settle this"
        )
    message = f"not checked: {obstacle}" if obstacle else f"neither proved nor refuted{': ' * bool(reason)}{reason}"
    return Unread(claim.statement, claim.node, "undecided", message)


def malformation(claim: Claim) -> Malformation:
    obstacle = claim.ways.obstacle
    if isinstance(obstacle, Reversed):
        return Malformation(obstacle.code, str(obstacle))
    assert isinstance(obstacle, ShapeError)
    code = "unbound-index" if isinstance(obstacle, UnboundIndex) else "shape-mismatch"
    return Malformation(code, f"has no meaning as written: {obstacle}")


def _of_survivor(claim: Claim, first: Way) -> Evidence:
    """For a claim that held at the sample points: a proof if there is one, else a harder search for a failure."""
    survivors: list[Way] = []
    reason, witness = "", None
    is_past_first = False
    for way in claim.ways:
        is_past_first |= way is first
        if len(survivors) > _MOST_SURVIVORS:
            break
        is_excuse = any(choice.kind in ("excuse", "other premise") for choice in way.choices)
        if is_past_first and not is_excuse and not (way.rests_on and way is not first):
            if broken := first_broken(way):
                found = refute(*broken) if way.fault else None
                witness = Witness(way, broken, found) if isinstance(found, Refuted) else witness
            elif not is_vacuous(way):
                if theorem := theorem_for(way):
                    return theorem
                survivors.append(way)
    for way in survivors:
        tried = _tried(way)
        if isinstance(tried, Trials) and way.code == "dual-constraint":
            # Random points seldom fall between two constraints of which one is a little looser.
            return Unread(claim.statement, claim.node, "undecided", "not shown to match the constraints of the dual")
        if isinstance(tried, Trials):
            return tried
        witness = tried if isinstance(tried, Witness) and way.fault else witness
        reason = tried if isinstance(tried, str) else reason
    return witness or _unexplained(claim, reason)


def judged(explained: Explained) -> Judgement:
    outcome, step, margin = explained.outcome, explained.outcome.step, explained.margin
    evidence: Evidence
    if isinstance(step, Malformed):
        evidence = Malformation(step.code, step.message)
    elif not isinstance(step, Claim):
        assert isinstance(step, Remark)
        evidence = step
    elif outcome.status not in ("holds", "fails"):
        evidence = _unexplained(step, "")
    elif outcome.way is None:
        evidence = malformation(step)
    elif outcome.broken and isinstance(found := refute(*outcome.broken), Refuted):
        evidence = Witness(outcome.way, outcome.broken, found)
    else:
        evidence = _of_survivor(step, outcome.way)
    if isinstance(step, Claim) and isinstance(evidence, Witness) and outcome.status == "holds":
        # The search took it to hold, so the rival explanations were never tried against this slip.
        late = slip_in(evidence.way, evidence.sequent)
        outcome = Outcome(
            step, "fails", evidence.way, evidence.sequent, late.kind if late else "far slip", way_out(step)
        )
        evidence = evidence if late else _unexplained(step, "")
        margin = min(margin, COSTS["switch"] + COSTS["unexplained"] - outcome.slip)
    margin, words = min((outcome.excuse[0] - outcome.slip, outcome.excuse[1]), (margin, explained.rival))
    return Judgement(step, explained.move.world, evidence, margin, words, outcome, move=explained.move)
