"""How the notes put each formula forward, and under which conditions. Truth plays no part in it."""

from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from derive.discourse.cues import last_cue, last_said, only_joins, says, without
from derive.discourse.statements import Statement
from derive.notation import names
from derive.notation.binding import INEQUALITIES
from derive.read import tree
from derive.read.tree import Node

ARROWS = ("implies", "iff")
Mood = Literal["supposed", "stipulated", "denied", "plain", "concluded"]
_CONDITIONS = ("supposed", "stipulated")
_REACH = 2  # sentences for which "take any k with ..." stays in force
_SHORT = 40  # characters between a cue and the formula that it governs


@dataclass(frozen=True)
class Stance:
    mood: Mood = "plain"
    premises: tuple[Statement, ...] = ()
    converse: bool = False  # the premises are said to follow from it too


def is_simple(node: Node) -> bool:
    """One symbol against constants or bounds: μ = 0, 0 < α_i < C/n, k ∈ S."""
    if not isinstance(node, tree.Relation) or any(isinstance(p, tree.Big | tree.Derivative) for p in tree.walk(node)):
        return False
    subjects = [side for side in node.sides if side is not None and any(map(names.places, names.symbols(side)))]
    subjects = subjects or [side for side in node.sides if side is not None and names.number(side) is None][:1]
    others = [side for side in node.sides if side is not None and side not in subjects]
    alone = all(isinstance(side, tree.Name | tree.Listing) for side in subjects)
    return bool(others) and alone and all(len(names.symbols(side)) <= 2 for side in others)


def _is_case(statement: Statement) -> bool:
    """What some samples meet and others do not: α_i = 0, ξ_i > 1, i ∈ S."""
    node = statement.node
    if not isinstance(node, tree.Relation) or not is_simple(node) or set(node.signs) <= {"<=", ">="}:
        return False
    if node.signs == ("in",):
        return names.index_letter(node.sides[0] or node) in ("i", "j", "k", "n", "m", "s")
    return any(map(names.indices, names.symbols(node)))


def _opening(statement: Statement, previous: Mood = "plain") -> Mood | None:
    """The mood that the last cue before the formula gives it."""
    words = statement.features.words
    if statement.link in ARROWS or says(words.clause[-_SHORT:], "iff") or says(words.clause[-_SHORT:], "only if"):
        return "concluded"
    cue, rest = last_cue(words.clause, "then", "if", "let", "restates", "since")
    if cue in ("restates", "since"):
        return previous if cue == "restates" else "plain"
    governs = len(rest) < _SHORT and not (set(rest) & set(",;:") and len(rest.strip()) > 1)
    if cue == "let" and says(rest, "optimal"):
        return "concluded"  # "with maximiser"
    if cue in ("if", "let") and governs and not (statement.stands_out and rest.strip() in (",", ":")):
        return (
            "supposed" if cue == "if" or last_said(words.sentence_so_far, "if", "ends clause") == "if" else "stipulated"
        )
    return "concluded" if cue == "then" else None


def _moods(sentence: list[Statement]) -> list[Mood]:
    moods: list[Mood] = []
    first_row: Mood = "plain"
    for k, statement in enumerate(sentence):
        before, lead = sentence[k - 1], statement.features.words.lead
        same_formula = k > 0 and before.math is statement.math
        mood = _opening(statement, moods[-1] if k and isinstance(before.node, tree.Relation) else "plain")
        if mood is None and same_formula and before.row != statement.row:
            mood = first_row
        elif mood is None and k and only_joins(lead) and not (";" in lead and _is_case(statement)):
            ends_condition = moods[-1] in _CONDITIONS and "and" not in lead and not same_formula
            is_listed = is_simple(statement.node) or (moods[-1] == "stipulated" and not statement.stands_out)
            mood = "concluded" if ends_condition and (":" in lead or not is_listed) else moods[-1]
            if k > 1 and statement.stands_out and sentence[k - 2].stands_out and not before.stands_out:
                mood = moods[-2]  # A in the case p, and B in the case q
        mood = mood or "plain"
        first_row = first_row if same_formula else mood
        has_row = statement.stands_out and sum(other.row == statement.row for other in sentence) == 1
        is_range = (
            _is_case(statement) and getattr(statement.node, "signs", ()) == ("in",) and statement.link not in ARROWS
        )
        if (is_range and same_formula) or says(statement.features.words.clause[-_SHORT:], "otherwise"):
            mood = "supposed"
        if mood == "plain" and _is_case(statement) and not (has_row and "optimal" in statement.features):
            mood = "supposed"
        moods.append(mood)
        if k and (statement.link == "or" or says(lead, "or") or (_is_alternative(statement) and _is_case(before))):
            moods[-2:] = ["supposed", "supposed"]
        elif k and (statement.link in ARROWS or says(lead, "iff") or says(lead, "only if")):
            for earlier in range(k - 1, -1, -1):
                if _may_be_antecedent(sentence[earlier]):
                    moods[earlier] = "supposed"
                if (
                    not earlier
                    or sentence[earlier - 1].row != sentence[earlier].row
                    or sentence[earlier].link in ARROWS
                ):
                    break
    return moods


def _is_alternative(statement: Statement) -> bool:
    return statement.link == "or" or "alternative" in statement.features


def _may_be_antecedent(statement: Statement) -> bool:
    """Before an arrow, a case or an inequality is supposed. An equation there is a step of the derivation."""
    node = statement.node
    compares = isinstance(node, tree.Relation) and bool(set(node.signs) & {*INEQUALITIES, "!=", "in"})
    is_at_bound = isinstance(node, tree.Relation) and all(isinstance(side, tree.Name) for side in node.sides)
    return statement.link not in ARROWS and (compares or is_simple(node) or is_at_bound)


def _is_denied(statement: Statement, asked: bool) -> bool:
    words = statement.features.words
    said = last_said(without(without(words.intro, "in brackets")[-80:], "governed"), "denied", "then") == "denied"
    return asked or said or says(words.tail.partition("\n\n\n")[0], "retracted")


def _in_sentence(sentence: list[Statement], moods: list[Mood], inherited: tuple[Statement, ...]) -> list[Stance]:
    """Conditions govern the claims after them, unless they trail a claim and lead to no conclusion."""
    stances: list[Stance] = []
    pending: list[Statement] = []
    claims: list[int] = []  # the latest run of them
    for k, (statement, mood) in enumerate(zip(sentence, moods, strict=True)):
        before = sentence[k - 1]
        if k and before.math is statement.math and before.row != statement.row and statement.link not in ARROWS:
            pending = [other for other in pending if other.math is not statement.math]
            claims = []
        if mood not in _CONDITIONS:
            converse = statement.link == "iff" or says(statement.features.words.lead, "iff")
            if isinstance(statement.node, tree.Relation) or statement.stands_out:
                claims = [*claims, k] if k - 1 in claims else [k]
            stances.append(Stance(mood, (*inherited, *pending), converse))
            continue
        pending = pending[: -1 if _is_alternative(statement) and "," in statement.features.words.lead else None]
        stances.append(Stance(mood, (*inherited, *pending)))
        following = next((j for j in range(k + 1, len(sentence)) if moods[j] not in _CONDITIONS), None)
        leads = following is not None and _opening(sentence[following]) == "concluded"
        leads = leads or (following is not None and bool(stances[claims[0]].premises if claims else True))
        if claims and not leads:
            for claim in claims:
                stances[claim] = replace(stances[claim], premises=(*stances[claim].premises, statement))
        else:
            pending = [*(other for other in pending if not claims), statement]
            claims = []
    return stances


def stances_of(formulas: list[Statement], constraints: set[Statement]) -> dict[int, Stance]:
    """A problem's constraints are no premises of the formulas around it."""
    found: dict[int, Stance] = {}
    in_force: list[Statement] = []
    is_case = False
    question = -1  # the section in which the reader was asked to find a mistake
    for _, group in groupby(formulas, key=lambda statement: statement.sentence):
        sentence = list(group)
        first, moods = sentence[0], _moods(sentence)
        opens_case = moods[0] == "supposed" and says(first.features.words.clause, "case")
        lapsed = in_force and not is_case and first.sentence > in_force[-1].sentence + _REACH
        if opens_case or lapsed or (in_force and (first.section != in_force[0].section or moods[0] == "supposed")):
            in_force, is_case = [], False
        if says(first.features.words.lead, "asks") or not only_joins(first.features.words.clause.strip()[3:]):
            question = first.section if says(first.features.words.lead, "asks") else -1
        for statement, stance in zip(sentence, _in_sentence(sentence, moods, tuple(in_force)), strict=True):
            is_quoted = stance.mood == "stipulated" and statement.stands_out and statement not in constraints
            denied = (stance.mood not in _CONDITIONS or is_quoted) and _is_denied(statement, question == first.section)
            premises = tuple(p for p in stance.premises if p not in constraints or statement in constraints)
            found[statement.number] = replace(stance, mood="denied" if denied else stance.mood, premises=premises)
        if opens_case or all(mood in _CONDITIONS for mood in moods):
            # A formula that is displayed after "where" is a result or a definition, and no lasting condition.
            pairs = zip(sentence, moods, strict=True)
            in_force += [s for s, m in pairs if m in _CONDITIONS and not (s.stands_out and "explained" in s.features)]
            is_case = is_case or opens_case
    return found
