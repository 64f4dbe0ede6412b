"""Checks one document: from its pieces to findings with places, counterexamples and fixes."""

import sys
from collections.abc import Iterable
from dataclasses import replace

from derive.algebra.expr import names_in
from derive.algebra.printing import plain
from derive.check.finding import FileReport, Finding, Place
from derive.check.fixes import as_replacement, is_fix, unmended, weighed
from derive.check.origins import with_origins
from derive.check.verdicts import Judgement, Malformation, Theorem, Trials, Witness, judged, verdict_of
from derive.check.warnings import warnings_on
from derive.check.witnesses import counterexample
from derive.discourse.notes import Notes
from derive.discourse.statements import items_of
from derive.notation import names
from derive.read import tree
from derive.read.document import Document, Math, Part
from derive.read.grammar import unparse
from derive.read.load import from_text
from derive.readings.search import Explained, Search, unchecked
from derive.roles.steps import Step, Unread

_VERBS = ("declare", "assume", "primal", "ignore")


def source_span(step: Step) -> tuple[int, int]:
    statement, until = step.statement, step.until
    start, end = statement.math.source_span(*step.region)
    if until is not None and until.math.part is statement.math.part:
        end = max(end, until.math.source_span(*until.node.span)[1])
    return start, end


def _place(part: Part, start: int, end: int) -> Place:
    return Place(*part.position(start), *part.position(end), part.cell)


def _lines(part: Part, place: Place, start: int, end: int) -> str:
    breaks = [at for mark in "\r\n" if (at := part.text.find(mark, end)) >= 0]
    return part.text[start - place.column + 1 : min(breaks, default=len(part.text))]


def _link(step: Step) -> tree.Node:
    """What was judged: for one side of a chain, the relation that leads to it."""
    chain = step.statement.node
    if step.read_as is not None:
        return step.read_as
    if isinstance(chain, tree.Relation):
        for k, side in enumerate(chain.sides):
            if k and side is step.node:
                return replace(chain, sides=chain.sides[k - 1 : k + 1], signs=chain.signs[k - 1 : k])
    return step.node


def _assuming(judgement: Judgement, facts: list[Math]) -> tuple[str, ...]:
    """Every premise and every liberty, and what comments and settings assume of the symbols."""
    way = judgement.way
    if way is None:
        return ()
    proofs = judgement.evidence.proofs if isinstance(judgement.evidence, Theorem) else ()
    mentioned = {name for goal, _ in way.sequents for name in names_in(goal)}
    used = (m for m in facts if any(names.keys(item) & mentioned for item in items_of(m)))
    reasons = (choice.reason for choice in way.choices)
    found = (
        *way.assuming,
        *reasons,
        *(words for proof in proofs for words in proof.assuming),
        *(plain(m.text) for m in used),
    )
    return tuple(dict.fromkeys(found))


def _finding(judgement: Judgement, others: list[Judgement], facts: list[Math]) -> Finding:
    step, evidence, origin = judgement.step, judgement.evidence, judgement.follows
    math = step.statement.math
    start, end = source_span(step)
    place = _place(math.part, start, end)
    is_placed = judgement.world.posed is not None and isinstance(evidence, Theorem | Trials | Witness)
    verdict, code, message = verdict_of(judgement)
    edited, edited_latex = (
        judgement.mending and judgement.mending.is_proved and as_replacement(judgement.mending, (start, end))
    ) or (None, "")
    is_sure = verdict == "wrong" and is_fix(judgement, others)
    return Finding(
        place,
        verdict,
        code,
        message,
        math.part.text[start:end],
        read_as="" if isinstance(step.node, tree.Unreadable) else unparse(_link(step)),
        assuming=_assuming(judgement, facts),
        follows_from=_place(origin.step.statement.math.part, *source_span(origin.step)) if origin else None,
        counterexample=counterexample(evidence, judgement.world) if isinstance(evidence, Witness) else None,
        fix=edited if is_sure else None,
        suggestion=None if is_sure else edited,
        fix_latex=edited_latex,
        lines=_lines(math.part, place, start, end),
        written_latex=math.text[slice(*step.region)],
        problem=judgement.world.where if is_placed else "",
    )


def _unjudged(math: Math, span: tuple[int, int], message: str, read_as: str = "") -> Finding:
    place = _place(math.part, *span)
    lines, source = _lines(math.part, place, *span), math.part.text[slice(*span)]
    return Finding(place, "given", "mention", message, source, read_as, lines=lines, written_latex=read_as or math.text)


def _ignoring(notes: Notes, findings: list[tuple[Math, Finding]]) -> list[Finding]:
    """`dualcheck: ignore [CODE...]` sets aside the findings on the next formula."""
    statements = notes.flow.statements
    ignored = {
        id(statements[number].math): set(directive.text.replace(",", " ").split())
        for number, directive in notes.flow.directives
        if directive.verb == "ignore" and number < len(statements)
    }

    def kept(math: Math, finding: Finding) -> Finding:
        codes = ignored.get(id(math))
        if (
            codes is None
            or finding.verdict not in ("wrong", "warning", "unchecked")
            or (codes and finding.code not in codes)
        ):
            return finding
        return Finding(
            finding.place,
            "given",
            "ignored",
            "set aside by a comment",
            finding.source,
            finding.read_as,
            lines=finding.lines,
            written_latex=finding.written_latex,
        )

    return [kept(*pair) for pair in findings]


def _judgements(search: Search) -> list[Judgement]:
    """One formula never costs the file, and a failed search for an edit costs a finding only its fix."""

    def judge(explained: Explained) -> Judgement:
        step = explained.outcome.step
        try:
            judgement = judged(explained)
            verdict_of(judgement)  # its message, too, is worked out
        except Exception as error:
            words = unchecked(step.statement, error, search.faults)
            return Judgement(step, explained.move.world, Unread(step.statement, step.node, "undecided", words))
        return judgement

    def weigh(judgement: Judgement) -> Judgement:
        try:
            return weighed(judgement, search.candidates)
        except Exception as error:
            unchecked(judgement.step.statement, error, search.faults)
            return unmended(judgement)

    return with_origins(list(map(judge, search.run())), weigh)


def _is_shown(judgement: Judgement) -> bool:
    """A quiet step is shown where it is at fault, or seemed to hold and was not proved."""
    evidence, outcome = judgement.evidence, judgement.outcome
    is_unproved = isinstance(evidence, Unread) and outcome is not None and outcome.status == "holds"
    return not judgement.step.is_quiet or is_unproved or isinstance(evidence, Witness | Malformation)


def _after(first: Document, second: Document) -> Document:
    """The second goes on from the first, with no heading between them."""
    pieces = (*first.pieces, *from_text(".\n\nAnswer.\n\n").pieces)
    headings = tuple(replace(heading, piece=heading.piece + len(pieces)) for heading in second.headings)
    return replace(second, pieces=(*pieces, *second.pieces), headings=(*first.headings, *headings))


def check_document(document: Document, assume: Iterable[str] = (), problem: Document | None = None) -> FileReport:
    """With `problem`, the notes are read as if they went on from it, and are held to its primal throughout."""
    assumed = [piece for text in assume for piece in from_text(f"${text}$").pieces if isinstance(piece, Math)]
    notes = Notes(_after(problem, document) if problem else document, assumed)
    own = {id(piece) for piece in document.pieces}
    facts = [*assumed, *(math for _, d in notes.flow.directives if d.verb == "assume" for math in d.formulas)]
    search = Search(notes, sum(id(statement.math) not in own for statement in notes.flow.statements))
    judgements = _judgements(search)
    if search.faults and sys.flags.dev_mode:
        raise search.faults[0][1]
    judgements = list(filter(_is_shown, judgements))
    judgements += warnings_on(search, judgements)
    findings = _ignoring(
        notes,
        [
            (j.step.statement.math, _finding(j, judgements, facts))
            for j in judgements
            if id(j.step.statement.math) in own
        ],
    )
    findings += (
        _unjudged(math, (math.start, math.end), "claims nothing") for math in notes.flow.wordless if id(math) in own
    )
    for statement in (
        statement for statement in notes.flow.statements if statement.is_mention and id(statement.math) in own
    ):
        span = statement.math.source_span(*statement.node.span)
        findings.append(
            _unjudged(
                statement.math,
                span,
                "an expression, which claims nothing",
                "" if isinstance(statement.node, tree.Unreadable) else unparse(statement.node),
            )
        )
    findings.sort(key=lambda finding: (finding.place.cell or 0, finding.place.line, finding.place.column))
    unknown = sorted({directive.verb for _, directive in notes.flow.directives} - set(_VERBS))
    notices = [f"unknown comment `dualcheck: {verb}`: use declare, assume, primal or ignore" for verb in unknown]
    notices += dict.fromkeys(
        f"line {s.line} met a fault in dualcheck: {type(e).__name__}: {e}" for s, e in search.faults
    )
    return FileReport(document.path, tuple(findings), notices=(*document.notices, *notices))
