"""Checks one document: from its pieces to findings with places, counterexamples and fixes."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from derive.algebra.expr import names_in
from derive.algebra.printing import plain
from derive.check.finding import Counterexample, FileReport, Finding, Place
from derive.check.judgement import Judgement
from derive.check.proofreader import Proofreader
from derive.check.repair import Fix, Repairer
from derive.interpret import names
from derive.interpret.notes import Notes
from derive.interpret.statements import items_of
from derive.interpret.sums import FIRST, LAST
from derive.prove import Refuted, refute
from derive.read import tree
from derive.read.document import Document, Math, Part
from derive.read.grammar import unparse
from derive.read.load import from_text


def _source_span(judgement: Judgement) -> tuple[int, int]:
    statement, until = judgement.statement, judgement.until
    start, end = statement.math.source_span(*(judgement.span or judgement.node.span))
    if until is not None and until.math.part is statement.math.part:
        end = max(end, until.math.source_span(*until.node.span)[1])
    return start, end


def _place(part: Part, start: int, end: int) -> Place:
    return Place(*part.position(start), *part.position(end), part.cell)


def _lines(part: Part, place: Place, start: int, end: int) -> str:
    breaks = [at for mark in "\r\n" if (at := part.text.find(mark, end)) >= 0]
    return part.text[start - place.column + 1 : min(breaks, default=len(part.text))]


def _as_text(value: Any) -> Any:
    return [_as_text(entry) for entry in value] if isinstance(value, list | tuple) else str(value)


def _swapped(array: Any, along: list[bool], swap: dict[int, int]) -> Any:
    if not along:
        return array
    return [_swapped(array[swap.get(k, k) if along[0] else k], along[1:], swap) for k in range(len(array))]


def _step(judgement: Judgement) -> tree.Node:
    """What was judged: for one side of a chain, the relation that leads to it."""
    chain = judgement.statement.node
    if isinstance(chain, tree.Relation):
        for k, side in enumerate(chain.sides):
            if k and side is judgement.node:
                return replace(chain, sides=chain.sides[k - 1 : k + 1], signs=chain.signs[k - 1 : k])
    return judgement.node


def _counterexample(judgement: Judgement) -> Counterexample | None:
    if judgement.verdict != "wrong" or judgement.goal is None or judgement.setting is None:
        return None
    witness = refute(judgement.goal, judgement.setting)
    if not isinstance(witness, Refuted):
        return None
    arrays, at = dict(witness.values), dict(witness.at)
    for end in [index for index in at if index.name in (FIRST, LAST)]:
        # The sample that a sum leaves out was found anywhere: move it to the end that the author means.
        swap = {at[end]: (k := 0 if end.name == FIRST else witness.sizes[end.size.name] - 1), k: at.pop(end)}
        at = {index: swap.get(k, k) if index.size == end.size else k for index, k in at.items()}
        for quantity in judgement.setting.quantities:
            if quantity.name in arrays:
                arrays[quantity.name] = _swapped(arrays[quantity.name], [a == end.size for a in quantity.axes], swap)
    places = {index.name if not index.name.startswith("#") else "component": k + 1 for index, k in at.items()}
    values = {**witness.sizes, **{name: _as_text(value) for name, value in arrays.items()}}
    return Counterexample({**places, **values}, witness.left, witness.right)


def _finding(judgement: Judgement, fix: Fix | None) -> Finding:
    math = judgement.statement.math
    start, end = _source_span(judgement)
    place = _place(math.part, start, end)
    counterexample = _counterexample(judgement)
    if judgement.verdict == "wrong" and judgement.goal is not None and counterexample is None:
        judgement = replace(judgement, verdict="unchecked", code="undecided", message="no counterexample was confirmed")
    origin = judgement.follows
    return Finding(
        place,
        judgement.verdict,
        judgement.code,
        judgement.message,
        math.part.text[start:end],
        read_as="" if isinstance(judgement.node, tree.Unreadable) else unparse(_step(judgement)),
        assuming=tuple(dict.fromkeys(judgement.assuming)),
        follows_from=_place(origin.statement.math.part, *_source_span(origin)) if origin else None,
        counterexample=counterexample,
        fix=fix.source if fix else None,
        lines=_lines(math.part, place, start, end),
        written_latex=math.text[slice(*(judgement.span or judgement.node.span))],
        fix_latex=fix.latex if fix else "",
    )


def _wordless(math: Math) -> Finding:
    place = _place(math.part, math.start, math.end)
    source = math.part.text[math.start : math.end]
    lines = _lines(math.part, place, math.start, math.end)
    return Finding(place, "given", "mention", "claims nothing", source, lines=lines, written_latex=math.text)


def _ignoring(notes: Notes, judgements: list[Judgement]) -> list[Judgement]:
    """`dualcheck: ignore [CODE...]` sets aside the findings on the next formula."""
    statements = notes.flow.statements
    ignored = {
        id(statements[number].math): set(directive.text.replace(",", " ").split())
        for number, directive in notes.flow.directives
        if directive.verb == "ignore" and number < len(statements)
    }

    def kept(judgement: Judgement) -> Judgement:
        codes = ignored.get(id(judgement.statement.math))
        if (
            codes is None
            or judgement.verdict not in ("wrong", "warning", "unchecked")
            or (codes and judgement.code not in codes)
        ):
            return judgement
        return replace(judgement, verdict="given", code="ignored", message="set aside by a comment", follows=None)

    return list(map(kept, judgements))


def _with_facts(judgement: Judgement, facts: list[Math]) -> Judgement:
    """A proof names what comments and settings assume of its symbols."""
    if not judgement.passed or judgement.goal is None:
        return judgement
    mentioned = names_in(judgement.goal)
    used = (m for m in facts if any(names.key(n) in mentioned for item in items_of(m) for n in names.symbols(item)))
    return replace(judgement, assuming=(*judgement.assuming, *(plain(math.text) for math in used)))


def check_document(document: Document, assume: Iterable[str] = ()) -> FileReport:
    assumed = [piece for text in assume for piece in from_text(f"${text}$").pieces if isinstance(piece, Math)]
    notes = Notes(document, assumed)
    facts = [*assumed, *(math for _, d in notes.flow.directives if d.verb == "assume" for math in d.formulas)]
    judgements = [_with_facts(judgement, facts) for judgement in _ignoring(notes, Proofreader(notes).run())]
    repairer = Repairer(document, assumed)
    findings = [_finding(j, repairer.find_fix(j, _source_span(j))) for j in judgements]
    findings += map(_wordless, notes.flow.wordless)
    findings.sort(key=lambda finding: (finding.place.cell or 0, finding.place.line, finding.place.column))
    unknown = sorted({d.verb for _, d in notes.flow.directives} - {"declare", "assume", "primal", "ignore"})
    notices = (f"unknown comment `dualcheck: {verb}`: use declare, assume, primal or ignore" for verb in unknown)
    return FileReport(document.path, tuple(findings), notices=(*document.notices, *notices))
