"""The conditions that a sentence, or a row of arrows, attaches to a formula."""

from dataclasses import dataclass

from derive.check.reading import could_be_multiplier
from derive.interpret import names
from derive.interpret.cues import only_joins, says
from derive.interpret.statements import Flow, Statement
from derive.read import tree

ARROWS = ("implies", "iff")
_SHORT = 60  # characters between a formula and the condition that trails it


@dataclass(frozen=True)
class Attached:
    premises: tuple[Statement, ...] = ()
    firm: bool = False  # the notes plainly assert the formula under these premises
    is_condition: bool = False  # the formula is itself a premise
    leads: bool = False  # they stand before an arrow or a "then"
    converse: bool = False  # and the premises are said to follow from it too


def _joined(statement: Statement, before: Statement) -> bool:
    """Whether a statement continues a list of conditions."""
    in_prose = (
        statement.math is not before.math
        and statement.math.display <= before.math.display
        and (statement.paragraph == before.paragraph or "and" in statement.lead)
    )
    same_place = statement.row == before.row or (in_prose and not (before.math.display and not statement.lead.strip()))
    if statement.sentence != before.sentence or statement.link in (*ARROWS, "or") or not same_place:
        return False
    explains = says(statement.lead, "aside") and not says(statement.lead, "any")
    return only_joins(statement.lead) and not _opens_clause(statement) and not explains


def _opens_clause(statement: Statement) -> bool:
    return says(statement.clause[-_SHORT:], "if") or says(statement.clause, "then") or says(statement.lead, "has")


def _arrow_into(statement: Statement) -> bool:
    return statement.link in ARROWS or says(statement.lead[-_SHORT:], "iff")


def _run_ending(near: list[Statement], end: int) -> list[Statement]:
    start = end
    while start and _joined(near[start], near[start - 1]) and not (_arrow_into(near[start - 1]) and start == end):
        start -= 1
    return near[start : end + 1]


def _run_starting(near: list[Statement], start: int) -> list[Statement]:
    end = start
    while end + 1 < len(near) and _joined(near[end + 1], near[end]):
        end += 1
    return near[start : end + 1]


def _concludes(statement: Statement) -> bool:
    in_words = says(statement.lead[-2 * _SHORT :].rpartition(". ")[2], "then") or says(statement.lead, "has")
    return _arrow_into(statement) or in_words


def _before(near: list[Statement], at: int) -> list[Statement]:
    """The premises that lead up to a conclusion, through any earlier arrows."""
    run = _run_ending(near, at - 1)
    first = near.index(run[0])
    return [*_before(near, first), *run] if first and near[first].link in ARROWS else run


def _trailing(near: list[Statement], at: int) -> list[Statement]:
    statement = near[at]
    found: list[Statement] = []
    position = at + 1
    while position < len(near) and near[position].sentence == statement.sentence:
        following = near[position]
        reach = _SHORT // 3 if following.math.display and following.math is not statement.math else 2 * _SHORT
        cued = says(following.lead, "restricts") and len(following.lead) < reach and not _concludes(following)
        in_next_item = following.paragraph != statement.paragraph and not statement.math.display
        if not cued or in_next_item or says(following.lead, "only if"):
            break
        heads_a_case = (
            following.math is statement.math and following.row != statement.row and says(following.lead, "if")
        )
        if heads_a_case:
            break
        run = _run_starting(near, position)
        position += len(run)
        if position < len(near) and _concludes(near[position]) and near[position].sentence == statement.sentence:
            break
        found += run
    return found


def _is_alternative(statement: Statement) -> bool:
    return statement.link == "or" or says(statement.lead, "or")


def attached(flow: Flow, statement: Statement) -> Attached:
    near = flow.around(statement, 8, 8)
    at = near.index(statement)
    if at + 1 < len(near) and _is_alternative(near[at + 1]) and any(map(_is_case, near[at : at + 2])):
        return Attached(is_condition=True)
    if says(statement.clause[-20:], "otherwise") and statement.math is not near[max(0, at - 1)].math:
        return Attached(is_condition=True)
    rest = _run_starting(near, at)
    after = near[at + len(rest)] if at + len(rest) < len(near) else None
    leads_on = (
        after is not None and _concludes(after) and (after.sentence == statement.sentence or after.link in ARROWS)
    )
    trailing = _trailing(near, at)
    head = at
    while head and _joined(near[head], near[head - 1]) and not leads_on:
        head -= 1
    opener = near[head]
    if head and says(opener.lead[-_SHORT:], "only if") and near[head - 1].sentence == statement.sentence:
        return Attached((near[head - 1],), firm=True)
    if head and _concludes(opener):
        premises = _before(near, head)
        if _is_alternative(premises[0]):
            return Attached(is_condition=True)
        in_words = opener.link not in ARROWS
        if not in_words or premises[-1].sentence == opener.sentence:
            converse = opener.link == "iff" or says(opener.lead, "iff")
            return Attached((*premises, *trailing), firm=True, leads=True, converse=converse)
    clause = opener.clause[-_SHORT:]
    if leads_on or (says(clause, "restricts") and says(clause.rpartition(",")[2], "if")) or statement.link == "or":
        return Attached(is_condition=True)
    if trailing:
        return Attached(tuple(trailing), firm=True)
    earlier = [s for s in near[:at] if s.sentence == statement.sentence and says(s.clause[-_SHORT:], "if")]
    if earlier:
        run = [s for s in _run_starting(near, near.index(earlier[-1])) if s.number < statement.number]
        return Attached(tuple(run), firm=run[-1] is near[at - 1] and len(statement.lead) < 20)
    return _case_beside(near, at) or Attached()


def _is_case(statement: Statement) -> bool:
    """α_i = 0, 0 < α_i < C/n: one indexed symbol against bounds."""
    if not isinstance(statement.node, tree.Relation) or set(statement.node.signs) <= {"<=", ">="}:
        return False
    indexed = [name for name in names.symbols(statement.node) if names.indices(name)]
    has_sum = any(isinstance(part, tree.Big | tree.Terms) for part in tree.walk(statement.node))
    return len(indexed) == 1 and could_be_multiplier(indexed[0]) and not has_sum


def follows_a_case(flow: Flow, statement: Statement) -> bool:
    """Whether it comes straight after λ_1 = λ_2 = 0 or the like, as in a search through the active sets."""
    before = flow.previous(statement)
    if before is None or before.math is statement.math or not isinstance(before.node, tree.Relation):
        return False
    *subjects, value = before.node.sides
    are_multipliers = all(isinstance(side, tree.Name) and could_be_multiplier(side) for side in subjects)
    return are_multipliers and names.number(value) == 0 and set(before.node.signs) <= {"=", ">"}


def _is_in_set(statement: Statement) -> bool:
    """i ∈ S."""
    match statement.node:
        case tree.Relation(sides=(tree.Name() as index, _), signs=("in",)):
            return names.index_letter(index) in ("i", "j", "k", "n", "m", "s")
    return False


def _case_beside(near: list[Statement], at: int) -> Attached | None:
    """The case that opens a list item, or closes a row, with no word to say so."""
    statement = near[at]
    row = [other for other in near if other.row == statement.row]
    if len(row) == 2 and row[0] == statement and (_is_in_set(row[1]) or (_is_case(row[1]) and not _is_case(statement))):
        return Attached((row[1],), firm=True)
    item = [s for s in near[: at + 1] if s.paragraph == statement.paragraph and not s.math.display]
    opens = len(item) > 1 and item[-1] == statement and len(item[0].lead.rpartition("\n")[2].strip()) < 12
    if opens and _is_case(item[0]) and all(s.sentence == statement.sentence for s in item):
        return Attached((item[0],), firm=len(item) == 2 and statement.lead.strip() in (":", "："))
    return None


def neighbours(flow: Flow, statement: Statement) -> list[Statement]:
    """Relations close by that could be its condition, in whatever language the prose is."""
    near = [s for s in flow.around(statement, 3, 3) if s is not statement and isinstance(s.node, tree.Relation)]
    near = [s for s in near if s.sentence == statement.sentence or abs(s.paragraph - statement.paragraph) <= 1]
    return sorted(
        near, key=lambda s: (s.row != statement.row, s.sentence != statement.sentence, abs(s.number - statement.number))
    )
