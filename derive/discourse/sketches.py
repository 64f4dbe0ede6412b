"""Finds where the notes state an optimisation problem, from layout and cue words alone."""

import re
from dataclasses import dataclass

from derive.discourse.cues import last_said, only_joins, says, without
from derive.discourse.features import MENTION
from derive.discourse.stances import is_simple
from derive.discourse.statements import Flow, Statement
from derive.notation import names
from derive.notation.binding import EQUALS, is_answer, relations_under, sense_of, sides_of, unwrapped, variables_under
from derive.notation.declarations import is_membership
from derive.read import tree
from derive.read.tree import Name, Node

_COMPARISONS = {"<", "<=", ">", ">=", "succ", "prec"}
_NEW_ITEM = re.compile(r"\n\s*(\n|[-*+] |\d+\. )")
_STARTS_WITH_L = re.compile(r"\W*((math)?(cal|scr)\W*)?L\W")
_JOINING = 25  # characters
_LONGEST_LEAD = 160  # characters between two parts of one problem


@dataclass(frozen=True, eq=False)
class Sketch:
    """A problem as written, primal or dual."""

    statement: Statement
    sense: str  # "min", "max", or "" where the notes do not say
    objective: Node
    variables: tuple[Name, ...]
    domain: tuple[tuple[Statement, Node], ...]  # relations under the min, or in "find α ∈ ... such that"
    constraints: tuple[Statement, ...]
    by_words: bool = False  # the sense comes from the prose

    @property
    def statements(self) -> list[Statement]:
        return list(dict.fromkeys([self.statement, *(statement for statement, _ in self.relations)]))

    @property
    def relations(self) -> tuple[tuple[Statement, Node], ...]:
        return (*((statement, statement.node) for statement in self.constraints), *self.domain)


def _sides(node: Node) -> list[Node]:
    if not isinstance(node, tree.Relation):
        return [node]
    return [side for side in node.sides if side is not None] if set(node.signs) <= {*EQUALS, "in"} else []


def _last_formula(sides: list[Node]) -> Node:
    """The last side of a chain that is more than a name."""
    bodies = [unwrapped(side)[1] for side in sides]
    return next((body for body in reversed(bodies) if not names.head(body)), bodies[-1])


def _objective(statement: Statement) -> Sketch | None:
    sides = _sides(statement.node)
    if not sides or statement.is_mention or isinstance(statement.node, tree.Unreadable):
        return None
    wrapped = [k for k, side in enumerate(sides) if unwrapped(side)[0]]
    if wrapped:
        wrappers = unwrapped(sides[wrapped[-1]])[0]
        if len(wrappers) > 1:
            return None
        below = wrappers[0].below
        domain: tuple[tuple[Statement, Node], ...]
        domain = tuple((statement, item) for item in relations_under(wrappers[0]))
        objective = _last_formula(sides[wrapped[-1] :])
        if isinstance(objective, tree.SetOf):  # min {f(x) : g(x) ≤ 0}
            domain += tuple((statement, condition) for condition in objective.conditions)
            objective = objective.element
        return Sketch(statement, sense_of(wrappers[0]), objective, variables_under(below), domain, ())
    if is_membership(statement.node) or (len(sides) > 1 and not names.head(getattr(sides[0], "base", sides[0]))):
        return None
    said = last_said(statement.features.words.clause[-120:], "minimise", "maximise", "subject to")
    if says(statement.features.words.tail, "is minimal") or says(statement.features.words.tail, "is maximal"):
        said = "minimise" if says(statement.features.words.tail, "is minimal") else "maximise"
    is_solved = len(sides) > 1 and isinstance(sides[0], Name) and not sides[0].letter[0].isupper()
    if is_solved and last_said(statement.features.words.clause, "minimise", "maximise", "then", "ends clause") in (
        "then",
        "ends clause",
    ):
        return None  # "minimising over x gives x = ..."
    if said in ("minimise", "maximise") and (len(sides) == 1 or names.number(sides[-1]) is None):
        return Sketch(statement, said[:3], _last_formula(sides), (), (), (), by_words=True)
    if (
        said != "subject to"
        and says(statement.features.words.tail[:40], "subject to")
        and not says(statement.features.words.tail[:40], "denied")
        and names.number(sides[-1]) is None
    ):
        return (
            Sketch(statement, "", _last_formula(sides), (), (), (), by_words=True) if statement.math.display else None
        )
    return None


def _could_constrain(statement: Statement) -> bool:
    node = statement.node
    if isinstance(node, tree.Unreadable):
        return "lagrangian" not in statement.features and not _STARTS_WITH_L.match(statement.math.text, node.span[0])
    if not isinstance(node, tree.Relation) or node.sides[0] is None or statement.link in ("implies", "iff"):
        return False
    if is_answer(node) and (isinstance(node.sides[1], tree.Group) or any(map(names.is_marked, names.symbols(node)))):
        return False  # y* = (2, 1) is a point
    return not any(side and unwrapped(side)[0] for side in node.sides)


def _names_function(statement: Statement) -> bool:
    node = statement.node
    return isinstance(node, tree.Relation) and bool(names.head(node.sides[0])) and names.number(node.sides[-1]) is None


def moves_on(statement: Statement) -> bool:
    """A Lagrangian, a derivative or a strict case: what comes after a problem's last constraint."""
    node = statement.node
    if not isinstance(node, tree.Relation):
        return False
    head = names.head(node.sides[0])
    defines = head is not None and (head[0].letter == "L" or len(head[1] or ()) > 1) and set(node.signs) <= set(EQUALS)
    is_case = len(node.signs) == 2 and set(node.signs) <= {"<", ">"}
    is_lagrangian = head is not None and head[0].letter == "L" and names.number(node.sides[-1]) is None
    differentiates = any(isinstance(part, tree.Derivative) for part in tree.walk(node))
    return is_case or differentiates or (defines and (statement.math.display or is_lagrangian))


def _starts_another_item(last: Statement, statement: Statement) -> bool:
    """In a list whose one item holds a whole problem, the next item is about something else."""
    if statement.math.display or last.math.display or not _opens_line(statement) or _opens_line(last):
        return False
    if says(statement.features.words.lead, "subject to"):
        return False
    lead = statement.features.words.lead
    return isinstance(statement.node, tree.Unreadable) or MENTION in lead or not only_joins(lead)


def _opens_line(statement: Statement) -> bool:
    return _NEW_ITEM.search(statement.features.words.lead) is not None


def _continues(last: Statement, statement: Statement, started: bool) -> bool:
    lead = without(without(statement.features.words.lead, "is minimal"), "is maximal").strip()
    if statement.math is last.math:
        return True
    if len(lead) > _LONGEST_LEAD or statement.section != last.section:
        return False
    if moves_on(statement) and (started or not says(lead, "subject to")):
        return False
    if started and _starts_another_item(last, statement):
        return False
    compares = isinstance(statement.node, tree.Relation) and bool(_COMPARISONS & set(statement.node.signs))
    if started and last.math.display and not statement.math.display:
        # Prose after a displayed list of constraints adds to it only in the same breath.
        is_strict = isinstance(statement.node, tree.Relation) and bool({"<", ">"} & set(statement.node.signs))
        if is_strict or not (says(lead, "aside") or says(lead, "subject to") or "and" in lead):
            return False
    if statement.sentence != last.sentence:
        opens = says(statement.features.words.clause[:40], "subject to") and len(lead) < 90
        listed = not statement.math.display and not last.math.display and not lead.endswith(".")
        return (opens and not started) or (only_joins(lead) and (compares or listed))
    is_afterthought = started and last.math.display and len(lead) > 30
    is_next_in_list = only_joins(lead) and (compares or started or not _names_function(statement))
    if (says(lead, "subject to") and not is_afterthought) or is_next_in_list:
        return True
    if len(lead) < _JOINING and not says(lead, "then") and not last.math.display and not is_simple(statement.node):
        return compares or not (started or _names_function(statement))  # "subject to", in any words
    return (says(lead, "aside") and compares) or (not lead.isascii() and len(lead) < _JOINING and compares)


def _repeats(objective: Node, statement: Statement) -> bool:
    """J = f(x) - λ g(x), under any letter, is a Lagrangian and no constraint."""
    own, written = (getattr(node, "terms", (node,)) for node in (objective, sides_of(statement.node)[-1]))
    return _names_function(statement) and len(names.keys(objective)) > 1 and written[:-1][: len(own)] == own


def _constraints(flow: Flow, sketch: Sketch) -> tuple[Statement, ...]:
    found: list[Statement] = []
    last = sketch.statement
    for statement in flow.statements[last.number + 1 : last.number + 80]:
        if statement.is_mention:
            continue
        if not _could_constrain(statement) or not _continues(last, statement, bool(found)):
            break
        if statement.math is not last.math and _repeats(sketch.objective, statement):
            break
        found.append(statement)
        last = statement
    return tuple(found)


def _announced(flow: Flow, statement: Statement) -> list[Statement]:
    """The declarations in "find w ∈ R^d and b ∈ R such that", before an objective in prose."""
    found: list[Statement] = []
    if says(statement.features.words.lead[-60:], "subject to") or says(statement.features.words.lead[-60:], "minimise"):
        for earlier in reversed(flow.before(statement, 4)):
            if not is_membership(earlier.node):
                break
            found.insert(0, earlier)
            if not only_joins(earlier.features.words.lead):
                return found if says(earlier.features.words.lead[-30:], "find") else []
    return []


def _named_after(flow: Flow, statement: Statement) -> tuple[Name, ...]:
    """The variables in "with respect to w and b"."""
    found: list[Name] = []
    for other in flow.statements[max(0, statement.number - 5) : statement.number + 6]:
        if (other.is_mention or is_membership(other.node)) and other.sentence == statement.sentence:
            cued = says(other.features.words.lead[-20:], "with respect to")
            if cued or (found and only_joins(other.features.words.lead.rpartition("§")[2])):
                found += names.symbols(_sides(other.node)[0])
    return tuple(found)


def find_sketches(flow: Flow) -> list[Sketch]:
    sketches: list[Sketch] = []
    taken: set[Statement] = set()
    for statement in flow.statements:
        found = None if statement in taken else _objective(statement)
        if found is None:
            continue
        constraints = _constraints(flow, found)
        taken.update(constraints)
        variables, domain = found.variables, found.domain
        if found.by_words:
            domain = tuple((earlier, earlier.node) for earlier in _announced(flow, statement))
            variables = variables_under(tuple(node for _, node in domain))
        variables = variables or _named_after(flow, statement)
        sketches.append(Sketch(statement, found.sense, found.objective, variables, domain, constraints, found.by_words))
    return sketches
