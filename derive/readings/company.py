"""What the rest of the winning explanation says against a slip. Misreadings come in crowds, and slips come alone."""

from collections.abc import Iterator

from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.readings.costs import COSTS
from derive.readings.moves import Move
from derive.readings.sift import Outcome

_AROUND = 7  # formulas on each side


def _follows_a_supposition(notes: Notes, statement: Statement) -> bool:
    before = (other for other in notes.flow.before(statement, _AROUND) if other.sentence == statement.sentence - 1)
    return not notes.stance(statement).premises and any(
        other.paragraph == statement.paragraph and notes.stance(other).mood == "supposed" for other in before
    )


class Company:
    def __init__(self, path: list[Move]) -> None:
        self._vouched = {move.world.posed for move in path if move.confirms}
        outcomes = (outcome for move in path for outcome in move.outcomes)
        self._astray = [outcome.step.statement for outcome in outcomes if outcome.is_far and not outcome.follows]
        self._path, self._place = path, {move: k for k, move in enumerate(path)}

    def _is_outnumbered(self, move: Move) -> bool:
        """Whether the formulas around it mostly fail or fit nothing, in the same problem and section."""
        at, section = self._place[move], move.unit.first.section
        around = (other for other in self._path[max(0, at - _AROUND) : at + _AROUND + 1] if other is not move)
        near = [other for other in around if other.unit.first.section == section]
        is_own = move.world.stated.primal.sketch.statement.section == section
        failures = ((o for o in other.outcomes if o.status == "fails" and o.needs_world) for other in near)
        failing = sum(any(not o.follows or not (is_own or o.follows in move.outcomes) for o in own) for own in failures)
        unplaced = sum("open" in other.statuses for other in near)
        holding = sum(other.cost < COSTS["sign confirmed"] for other in near)
        return failing > 0 and failing + unplaced > holding + 2

    def doubts(self, move: Move, failed: list[Outcome], margin: float) -> Iterator[tuple[float, str]]:
        """Lower margins for the slips in one formula, each with its reason."""
        statement, world, last = failed[0].step.statement, move.world, move.source.confirmed
        # No edit that is found later for a far slip may outweigh these.
        doubted = min(margin, COSTS["doubt"] - any(o.is_far for o in failed) * (COSTS["far slip"] - COSTS["near slip"]))
        if any(other.math is statement.math and other is not statement for other in self._astray):
            yield doubted, "the formulas beside it do not fit either"
        is_far_off = not statement.stands_out and (last is None or statement.paragraph > last.paragraph + 1)
        is_exercise = all(quantity.role not in ("data", "function") for quantity in world.problem.quantities)
        if is_far_off and any(o.kind == "number slip" or (is_exercise and o.needs_world) for o in failed):
            yield margin - COSTS["doubt"], "it may answer another question"
        if world.posed is None or not all(outcome.needs_world for outcome in failed):
            return
        if not statement.stands_out and _follows_a_supposition(world.notes, statement):
            yield doubted, "it may still be under the condition in the sentence before"
        if self._is_outnumbered(move):
            yield doubted, "most formulas around it do not fit this problem either"
        if move.unit.sketch and (move.outcomes[0].status == "open" or ("open" in move.statuses and not move.confirms)):
            yield doubted, "the rest of this problem was not matched"
        is_anonymous = world.posed.origin == "catalogue" or (is_exercise and move.source.world is world)
        if move.unit.sketch and is_anonymous and not world.letter and move.source.vouched:
            yield doubted, "it may be the dual of yet another problem"
        is_unnamed = world.named and not world.letter and "dual" not in move.unit.first.features
        is_whole = any(outcome is move.outcomes[0] or outcome.step.is_quiet for outcome in failed)
        if move.unit.sketch and world.posed.origin == "stated" and is_unnamed and is_whole:
            yield doubted, "nothing calls it a dual"
        is_remote = world.posed.primal.sketch.statement.section != statement.section and not world.letter
        if (
            world.posed.origin == "stated"
            and world.posed not in self._vouched
            and (is_remote or world.posed.is_doubtful)
        ):
            yield doubted, "nothing shows that the notes go on from that problem"
