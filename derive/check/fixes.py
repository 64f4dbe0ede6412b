"""Looks for the edit that mends each slip. Its size weighs in the verdict, and only a sure one becomes a fix."""

from dataclasses import replace

from derive.algebra.effort import within
from derive.algebra.printing import plain
from derive.check.verdicts import Judgement, Malformation, Witness, malformation
from derive.discourse.statements import Statement
from derive.elaborate.tensor import ShapeError
from derive.notation import names
from derive.notation.binding import is_answer, sides_of
from derive.prove import Refuted, refute
from derive.read import tree
from derive.readings.candidates import Candidates
from derive.readings.costs import COSTS, MARGIN, cost_of
from derive.readings.moves import Move
from derive.readings.sift import Outcome
from derive.repair import Mending, Retrial, mending
from derive.roles.steps import Claim, Unread

_MOST_EFFORT = 150_000
_MOST_ON_SUSPICION = 40_000  # for a formula that is not known to be false
_SLIP_OF_THE_PEN = 2.0  # the cost of an edit
_DEAR = 2.4  # such an edit adds or drops a whole term, which mends a formula of another problem too
_NEAR = 12  # statements


def _is_near(move: Move, statement: Statement, reach: int = _NEAR) -> bool:
    """Whether its problem was stated or vouched for just above."""
    last, is_fresh = move.source.confirmed, move.source.world.posed is move.world.posed and not move.source.is_away
    return is_fresh and last is not None and statement.number - last.number < reach


def _is_plainly_read(judgement: Judgement) -> bool:
    """A whole formula, read with no liberty, right after its problem was stated or vouched for."""
    outcome, move, statement = judgement.outcome, judgement.move, judgement.step.statement
    if outcome is None or move is None or not outcome.needs_world:
        return False
    if outcome.way is None and move.confirms and not move.unit.sketch:
        return True  # other links of its chain vouch for the shapes
    if outcome.way is None and (getattr(outcome.step, "force", "") != "founding" or move.world.stated.is_doubtful):
        return False
    last = move.source.confirmed
    is_near = _is_near(move, statement) and last is not None and last.section == statement.section
    # Exercises in plain numbers all look alike.
    has_data = any(quantity.role in ("data", "function") for quantity in move.world.problem.quantities)
    is_vouched = move.world.is_confirmed or move.source.vouched > 2 or getattr(outcome.step, "force", "") == "founding"
    is_whole = len(sides_of(statement.node)) < 3 and outcome.slip == COSTS["far slip"]
    is_first = not any(m.is_far and m.step.statement.section == statement.section for m in move.source.mistakes)
    return is_near and has_data and is_vouched and is_whole and is_first


def _given_a_meaning(judgement: Judgement, outcome: Outcome, move: Move, candidates: Candidates) -> Judgement:
    """A formula that has no meaning in its problem, and is proved there after one small edit, has a slip of the pen."""
    step, world = outcome.step, move.world
    case = candidates.case(world, step.statement)
    obstacle = step.ways.obstacle if isinstance(step, Claim) and not any(True for _ in step.ways) else None
    strangers = case.undefined_in(step.node) if isinstance(step, Claim) else []
    unpaired = step.node.reason if isinstance(step.node, tree.Unreadable) and step.node.unbalanced else ""
    is_unpaired = bool(unpaired) and step.statement.stands_out
    is_whole = len(case.known_in(step.node)) > len(strangers) and len(strangers) < 2 and bool(world.named)
    is_whole = is_whole and not (strangers and case.stance.mood == "stipulated")  # it introduces the stranger
    is_whole = is_whole and (bool(strangers) or (step.statement.stands_out and _is_near(move, step.statement)))
    if world.posed is None or not (is_unpaired or (is_whole and (strangers or isinstance(obstacle, ShapeError)))):
        return judgement
    retrial = Retrial(replace(outcome, way=None), case, move.unit, move.reading, step.statement)
    found = within(_MOST_ON_SUSPICION, lambda: mending(retrial, candidates, False))[0]
    if found is None or not found.is_proved or (found.cost or 0) > _SLIP_OF_THE_PEN:
        return judgement
    if strangers:
        words = (
            f"nothing introduces {plain(names.spelling(strangers[0]))}; with the suggested symbol the formula is proved"
        )
        return replace(judgement, evidence=Unread(step.statement, step.node, "unknown-symbol", words), mending=found)
    evidence = malformation(step) if isinstance(step, Claim) else Malformation("unbalanced-brackets", unpaired)
    return replace(
        judgement, evidence=evidence, margin=MARGIN, mending=replace(found, is_sure=found.is_sure and is_unpaired)
    )


def _shown_to_be_meant(judgement: Judgement, outcome: Outcome, move: Move, candidates: Candidates) -> Judgement:
    """An equation that may be imposed is a claim where one small edit makes it an identity."""
    case = candidates.case(move.world, outcome.step.statement)
    is_claimed = case.stance.mood == "concluded" or getattr(outcome.step, "force", "") == "anchored"
    if not (is_claimed and outcome.way and outcome.broken) or outcome.way.rests_on or cost_of(outcome.way.choices):
        return judgement
    retrial = Retrial(outcome, case, move.unit, move.reading, case.statement)
    found = within(_MOST_ON_SUSPICION, lambda: mending(retrial, candidates, False))[0]
    if found is None or not found.is_proved or (found.cost or 0) > _SLIP_OF_THE_PEN:
        return judgement
    if not isinstance(point := refute(*outcome.broken), Refuted):
        return judgement
    margin, excuse = outcome.excuse[0] - max(COSTS["near slip"], found.cost or 0), outcome.excuse[1]
    witness = Witness(outcome.way, outcome.broken, point)
    return replace(judgement, evidence=witness, margin=margin, excuse=excuse, mending=replace(found, is_sure=False))


def weighed(judgement: Judgement, candidates: Candidates) -> Judgement:
    """A slip that was not seen to be near costs what its smallest edit does."""
    outcome, move = judgement.outcome, judgement.move
    if outcome is None or move is None:
        return judgement
    if not isinstance(judgement.evidence, Witness | Malformation):
        retried = _shown_to_be_meant if outcome.broken else _given_a_meaning
        return retried(judgement, outcome, move, candidates) if isinstance(judgement.evidence, Unread) else judgement
    is_far = outcome.is_far
    if judgement.margin + is_far * (COSTS["far slip"] - COSTS["near slip"]) < MARGIN:
        return judgement
    case = candidates.case(move.world, outcome.step.statement)
    retrial = Retrial(outcome, case, move.unit, move.reading, judgement.step.statement)
    may_retype = judgement.margin - COSTS["unmended"] * is_far >= MARGIN
    found = within(_MOST_EFFORT, lambda: mending(retrial, candidates, may_retype))[0]
    is_linked = sum(other.confirms and other.step.statement is outcome.step.statement for other in move.outcomes) > 1
    if is_far and found and found.cost is not None and (found.cost < _DEAR or is_linked):
        saving = COSTS["far slip"] - max(COSTS["near slip"], found.cost - 0.5)
        return replace(judgement, mending=found, margin=judgement.margin + saving)
    return replace(unmended(judgement), mending=found)


def unmended(judgement: Judgement) -> Judgement:
    is_far = judgement.outcome is not None and judgement.outcome.is_far
    if not is_far or judgement.margin < MARGIN or _is_plainly_read(judgement):
        return judgement
    excuse = "it may have been misread, since no small edit mends it"
    return replace(judgement, margin=judgement.margin - COSTS["unmended"], excuse=excuse)


def is_fix(judgement: Judgement, others: list[Judgement]) -> bool:
    """Whether the accusation is beyond doubt, and the edit is the author's own formula without its slip."""
    found, world, root = judgement.mending, judgement.world, judgement.follows or judgement
    outcome = judgement.outcome
    if found is None or not found.is_sure:
        return False
    if is_answer(judgement.step.statement.node) or (outcome and outcome.kind == "number slip"):
        return False  # another number is another answer, and not the same one mended
    if judgement.way and cost_of(judgement.way.choices) > COSTS["silence"]:
        return False
    if world.posed is None:
        return True
    if root.move and not root.move.confirms and not _is_near(root.move, root.step.statement, 3 * _NEAR):
        return False
    if not world.letter and any(naming.factor != 1 for naming in world.namings):
        return False  # the sign or scale of a multiplier was guessed, and may be what is at fault
    # Notes that go on from a false Lagrangian may as well have slipped in their primal.
    followers = (other for other in others if other.follows and other.follows.step is root.step)
    is_carried_on = any(other.way and root.way and other.way.code != root.way.code for other in followers)
    is_given = world.stated.origin == "marked"
    return is_given or (world.stated.origin == "stated" and not world.stated.is_doubtful and not is_carried_on)


def as_replacement(found: Mending, span: tuple[int, int]) -> tuple[str, str] | None:
    """What replaces this stretch of the source, and the same with macros expanded. None if the edit lies outside."""
    old, new = found.old, found.new
    before, after = old.part.text, new.part.text
    start, end = span[0], span[1] + len(after) - len(before)
    if after[:start] != before[:start] or after[end:] != before[span[1] :]:
        return None
    inside = (letter for letter, (a, b) in zip(new.text, new.origins, strict=True) if a < end and start < b)
    return after[start:end], "".join(inside)
