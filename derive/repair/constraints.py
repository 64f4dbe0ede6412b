"""Adds the constraints that a dual problem lacks, in the problem's own layout."""

import re
from collections.abc import Iterator
from dataclasses import replace

from derive.algebra.expr import AllOf, Condition, free_indices, names_in
from derive.check.judge import judge_dual
from derive.check.judgement import Judgement
from derive.check.reading import known_in
from derive.repair.derived import aligned_like, at_letters
from derive.repair.recheck import Reread
from derive.repair.spelling import Spelling
from derive.repair.splices import Splice, after, before, instead, rewritten
from derive.discourse.statements import Statement, items_of
from derive.read import tree
from derive.read.document import Math

_ROW_START = re.compile(r"\\\\|\\begin\s*\{[A-Za-z*]+\}")


def _tightened(judgement: Judgement, spelling: Spelling, missing: Condition) -> Iterator[tuple[Statement, Splice]]:
    """In place of a weaker constraint on the same symbols: α_i ≥ 0 becomes 0 ≤ α_i ≤ C."""
    assert judgement.case and judgement.case.sketch
    frame, dual = judgement.case.frame, judgement.case.frame.derivation.dual
    subject, is_family = names_in(missing) & frame.multipliers, bool(free_indices(missing))
    bounds = [c for c in (dual.constraints if dual else ()) if free_indices(c) and names_in(c) & subject]
    for statement in judgement.case.sketch.constraints:
        node = statement.node
        if not isinstance(node, tree.Relation) or not set(node.signs) <= {"<=", ">="}:
            continue
        written = known_in(frame, node)
        is_bound = is_family and written & frame.multipliers == subject
        if is_bound or written == names_in(missing):
            truths = bounds if is_bound else [missing]
            joined = spelling.printer().statements([at_letters(truth, node) for truth in truths])
            if len(joined) == 1:
                text = aligned_like(joined[0].formula, replace(judgement, statement=statement), node)
                yield statement, instead(node, text, printed=True)


def _inserted(judgement: Judgement, spelling: Spelling, missing: tuple[Condition, ...]) -> tuple[Statement, Splice]:
    """Before the last constraint, which keeps the range and the full stop that trail it."""
    assert judgement.case and judgement.case.sketch
    last = judgement.until or judgement.statement
    printed = [statement.formula for statement in spelling.printer().statements(missing)]
    if last not in judgement.case.sketch.constraints:
        return last, after(last.node, r" \quad \text{s.t.} \quad " + r", \quad ".join(printed), printed=True)
    text, start = last.math.text, last.node.span[0]
    row = max((found.end() for found in _ROW_START.finditer(text, 0, start)), default=0)
    earlier = items_of(last.math)[: last.item]
    shares_row = any(item.span[1] > row for item in earlier if not isinstance(item, tree.Link | tree.Words))
    if shares_row or "\\\\" not in text[:start]:
        return last, before(last.node, "".join(rf"{formula}, \quad " for formula in printed), printed=True)
    source, at = last.math.part.plain, last.math.origins[start][0]
    line = source[source.rfind("\n", 0, at) + 1 : at]
    # A row goes on a line of its own where the author's do, unless the file's line ends or margins are unusual.
    own_line = "\\\\" not in line and "\r" not in last.math.part.text and not line.lstrip().startswith(">")
    is_inside = at - len(line) > last.math.start
    gap = "\n" + line[: len(line) - len(line.lstrip())] if own_line and is_inside else " "
    breaker = rf" \\{gap}{'& ' * text.count('&', row, start)}"
    rows = (aligned_like(formula, replace(judgement, statement=last), last.node) for formula in printed)
    return last, before(last.node, "".join(formula + breaker for formula in rows), printed=True)


def _is_complete(judgement: Judgement, statement: Statement, math: Math, behind: bool) -> bool:
    case = judgement.case
    assert case and case.sketch
    at, added = statement.item + behind, len(items_of(math)) - len(items_of(statement.math))
    reread = Reread(statement.math, math, at, added)
    sketch = reread.sketch(case.sketch) if added >= 0 else None
    if sketch is None:
        return False
    new = [
        replace(statement, number=-1 - item, node=reread.items[item], math=math, item=item)
        for item in range(at, at + added)
        if not isinstance(reread.items[item], tree.Link | tree.Words | tree.Range)
    ]
    sketch = replace(sketch, constraints=(*new, *sketch.constraints))
    found = judge_dual(replace(case, statement=sketch.statement, sketch=sketch)) or []
    changed = [j for j in found if j.statement in (new or [statement]) and j.code != "dual-mismatch"]
    doubts = [sum(j.verdict == "unchecked" for j in verdicts) for verdicts in (found, judge_dual(case) or ())]
    in_doubt = doubts[0] > doubts[1] or any(j.code == "missing-constraint" for j in found)
    return len(changed) >= max(1, len(new)) and all(j.verdict == "proved" for j in changed) and not in_doubt


def with_missing_constraints(judgement: Judgement) -> Math | None:
    case, missing = judgement.case, judgement.correct
    if case is None or case.sketch is None or not isinstance(missing, AllOf):
        return None
    if not names_in(missing) <= case.frame.scope.quantities.keys():
        return None
    spelling = Spelling(replace(case, statement=judgement.until or judgement.statement))
    options = list(_tightened(judgement, spelling, missing.args[0])) if len(missing.args) == 1 else []
    for statement, splice in (*options, _inserted(judgement, spelling, missing.args)):
        math = rewritten(statement.math, [splice], spelling)
        if math and _is_complete(judgement, statement, math, splice.trails):
            return math
    return None
