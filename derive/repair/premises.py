"""Mends a definition or a restated primal. Only the formulas around such a one can tell whether it is right."""

from collections.abc import Iterator
from fractions import Fraction

from derive.algebra.expr import Compare
from derive.algebra.printing import spell
from derive.algebra.printing.symbols import symbol
from derive.check.judgement import Judgement
from derive.check.reading import number_job
from derive.repair.recheck import Proofread
from derive.repair.splices import Edit, Splice, after, before, edit, rewritten, spliced
from derive.repair.terms import all_terms, number_edits, parts, scaled, sense_edits
from derive.notation import names
from derive.elaborate.lowering import context, settle_ranges
from derive.elaborate.tensor import Unlowerable
from derive.prove import plausible
from derive.read import tree
from derive.read.document import Math
from derive.read.grammar import parse
from derive.read.tree import Node

_MOST_EDITS = 40
_MOST_PROOFS = 2


def with_labels(judgement: Judgement, proofread: Proofread) -> Math | None:
    """Q_ij = K(x_i, x_j) becomes Q_ij = y_i y_j K(x_i, x_j), on every side that gives its value."""
    node = judgement.node
    labels = judgement.reading.scope.labels if judgement.reading else None
    if labels is None or not isinstance(node, tree.Relation) or not isinstance(node.sides[0], tree.Name):
        return None
    factor = "".join(symbol(labels, [spell(letter)]).text + " " for letter in names.indices(node.sides[0]))
    splices: list[Splice] = []
    for side in filter(None, node.sides[1:]):
        is_sum = isinstance(side, tree.Terms | tree.Signed)
        splices += [before(side, factor + "("), after(side, ")")] if is_sum else [before(side, factor)]
    math = rewritten(judgement.statement.math, splices)
    found = (proofread(math) if math else None) or []
    users = [j for j in found if j.reading and any(d.statement.math is math for d in j.reading.definitions)]
    return math if users and all(j.verdict == "proved" for j in users) else None


def _objective_edits(text: str, objective: Node) -> Iterator[Edit]:
    for term in all_terms(objective):
        yield from filter(None, (scaled(text, term, Fraction(by)) for by in ("-1", "2", "1/2")))
    yield from number_edits(text, objective)
    yield from sense_edits(text, objective)
    for part in parts(objective):
        for argument in part.arguments if isinstance(part, tree.Call) else ():
            if not isinstance(argument, tree.Number | tree.Terms):
                yield edit(1.5, before(argument, "1 " if isinstance(argument, tree.Signed) else "1 - "))


def _is_plausible(judgement: Judgement, candidate: Edit) -> bool:
    assert judgement.reading and judgement.setting and isinstance(judgement.goal, Compare)
    items = parse(spliced(judgement.statement.math.text, candidate.splices, judgement.node.span))
    ctx = context(judgement.reading.scope, judgement.statement)
    try:
        build = number_job(names.as_symbols(items[0]))(ctx)
        settle_ranges(ctx)
        return plausible(Compare(build(), "=", judgement.goal.right), judgement.setting)
    except Unlowerable:
        return False


def with_equivalent_objective(judgement: Judgement, proofread: Proofread) -> Math | None:
    statement = judgement.statement
    if not (judgement.reading and judgement.setting and isinstance(judgement.goal, Compare)):
        return None
    edits = sorted(_objective_edits(statement.math.text, judgement.node), key=lambda one: one.cost)[:_MOST_EDITS]
    for candidate in [one for one in edits if _is_plausible(judgement, one)][:_MOST_PROOFS]:
        math = rewritten(statement.math, candidate.splices)
        own = {j.verdict for j in (proofread(math) if math else None) or () if j.statement.math is math}
        if "proved" in own and "wrong" not in own:
            return math
    return None
