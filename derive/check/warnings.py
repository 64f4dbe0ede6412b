"""Warnings: the liberties with notation that the winning explanation took, and slips in the use of indices."""

from collections import Counter
from collections.abc import Iterator

from derive.algebra.printing import plain
from derive.check.verdicts import Judgement, Malformation
from derive.notation import names
from derive.readings.costs import MARGIN
from derive.readings.search import Search
from derive.roles.indices import index_slips
from derive.roles.oddities import oddities
from derive.roles.patterns import pattern_slips
from derive.roles.slips import notation_slips
from derive.roles.steps import Claim, Loose, Unread

_HABITUAL = 2  # an author who keeps doing it has a convention, and hears of it this often


def _drift(search: Search, judgement: Judgement) -> Iterator[tuple[object, Loose]]:
    statement, world = judgement.step.statement, judgement.world
    drift = search.candidates.case(world, statement).drift if world.posed else {}
    for name in names.symbols(statement.node) if drift else ():
        written = next(names.unmarked(name), name)
        if (key := names.key(written)) in drift:
            message = f"{plain(names.spelling(written))} is read as {plain(world.spelt[drift[key]].latex)}"
            yield (
                frozenset((key, world.spelt[drift[key]].latex.strip("\\"))),
                Loose(statement, name, "name-drift", message),
            )


def warnings_on(search: Search, judgements: list[Judgement]) -> list[Judgement]:
    found: dict[object, Judgement] = {}
    counts: Counter[str] = Counter()
    for judgement in judgements:
        statement, world = judgement.step.statement, judgement.world
        if judgement.mending and isinstance(judgement.evidence, Unread):
            warning = Loose(statement, judgement.step.node, "unknown-symbol", judgement.evidence.message)
            found[warning] = Judgement(warning, world, warning, mending=judgement.mending)
        way = judgement.way or (next(iter(judgement.step.ways), None) if isinstance(judgement.step, Claim) else None)
        is_known = world.posed and not search.candidates.case(world, statement).undefined_in(statement.node)[1:]
        if way is None or not (judgement.way or (is_known and all(c.kind != "guess" for c in way.choices))):
            continue  # its shapes are mere guesses
        for warning in notation_slips(statement, way.slips):
            if (key := (warning.message, statement)) not in found and counts[warning.message] < _HABITUAL:
                counts[warning.message] += 1
                found[key] = Judgement(warning, world, warning)
        for pair, warning in _drift(search, judgement):
            found.setdefault(pair, Judgement(warning, world, warning))
    flow = search.notes.flow
    malformed = [(j, j.evidence) for j in judgements if isinstance(j.evidence, Malformation)]
    meaningless = {j.step.statement for j, _ in malformed}
    # Whatever the shapes and the problem, the index is unbound.
    doubted = (j for j, evidence in malformed if evidence.code == "unbound-index" and j.margin < MARGIN)
    slips = [
        Loose(j.step.statement, j.step.node, "loose-notation", str(j.step.ways.obstacle))
        for j in doubted
        if isinstance(j.step, Claim)
    ]
    slips += oddities(search.notes)
    slips += [
        slip
        for statement in flow.formulas
        if statement not in meaningless
        for slip in index_slips(search.notes, statement)
    ]
    slips += [slip for statement in flow.statements for slip in pattern_slips(statement)]
    return [*found.values(), *(Judgement(slip, search.candidates.nowhere, slip) for slip in slips)]
