"""Finds the smallest edit that makes a wrong formula right. Each fix is read again from the source and rechecked."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from derive.algebra.normal import TooLarge
from derive.check.judgement import Judgement
from derive.check.proofreader import Proofreader
from derive.repair.constraints import with_missing_constraints
from derive.repair.formula import Budget, Mender
from derive.repair.premises import with_equivalent_objective, with_labels
from derive.repair.recheck import region_of
from derive.repair.splices import Edit
from derive.repair.unbalanced import with_balanced_brackets
from derive.discourse.notes import Notes
from derive.read.document import Directive, Document, Math

__all__ = ["Fix", "Repairer"]

# The work allowed for one document, in formulas read at sample points.
_LEAST_BUDGET = 2500
_BUDGET_PER_PIECE = 2
_PIECES_BEFORE, _PIECES_AFTER = 160, 24  # read again around a formula that cannot be judged alone


@dataclass(frozen=True)
class Fix:
    source: str  # replaces the finding's text in the file
    latex: str  # the same, with macros expanded


class Repairer:
    """The fixes of one document. A formula that is repeated is searched once."""

    def __init__(self, document: Document, assumed: Sequence[Math] = ()) -> None:
        self._document, self._assumed = document, assumed
        self._budget = Budget(_LEAST_BUDGET + _BUDGET_PER_PIECE * len(document.pieces))
        self._known: dict[object, Edit | None] = {}

    def find_fix(self, judgement: Judgement, span: tuple[int, int]) -> Fix | None:
        """`span` is the stretch of the file that the finding points at."""
        if judgement.verdict != "wrong" or self._budget.left <= 0:
            return None
        try:
            math = self._mended(judgement)
        except (TooLarge, RecursionError):
            return None
        except Exception:
            # A candidate that defeats the checker must cost the finding its fix and no more.
            if sys.flags.dev_mode:
                raise
            return None
        return _as_fix(judgement.statement.math, math, span) if math else None

    def _mended(self, judgement: Judgement) -> Math | None:
        proofread = partial(self._proofread, judgement.statement.math)
        if judgement.code == "unbalanced-brackets":
            return with_balanced_brackets(judgement, proofread)
        if judgement.code == "definition-mismatch":
            return with_labels(judgement, proofread)
        if judgement.code == "primal-mismatch":
            return with_equivalent_objective(judgement, proofread)
        if judgement.follows and judgement.follows.code == "definition-mismatch":
            return None  # the definition's fix mends it
        if judgement.code == "missing-constraint":
            return with_missing_constraints(judgement)
        if judgement.case is None:
            return None
        start, end = region_of(judgement)
        key = judgement.case.frame.problem, judgement.code, judgement.goal, judgement.statement.math.text[start:end]
        mender = Mender(judgement, self._budget)
        if key in self._known:
            edit = self._known[key]
            return mender.first_proved([edit.moved(start)]) if edit else None
        math = mender.run()
        if mender.edit or math is None:
            self._known[key] = mender.edit and mender.edit.moved(-start)
        return math

    def _proofread(self, old: Math, new: Math) -> list[Judgement] | None:
        pieces = self._document.pieces
        at = next(k for k, piece in enumerate(pieces) if piece is old)
        start = max(0, at - _PIECES_BEFORE)
        directives = [piece for piece in pieces[:start] if isinstance(piece, Directive) and piece.verb != "primal"]
        window = (*directives, *pieces[start:at], new, *pieces[at + 1 : at + _PIECES_AFTER])
        self._budget.left -= len(window)
        if self._budget.left <= 0:
            return None
        return Proofreader(Notes(replace(self._document, pieces=window), self._assumed)).run()


def _as_fix(old: Math, new: Math, span: tuple[int, int]) -> Fix | None:
    """None where the edit strays outside the finding."""
    before, after = old.part.text, new.part.text
    start, end = span[0], span[1] + len(after) - len(before)
    if new.part.cell != old.part.cell or after[:start] != before[:start] or after[end:] != before[span[1] :]:
        return None
    inside = (letter for letter, (a, b) in zip(new.text, new.origins, strict=True) if a < end and start < b)
    return Fix(after[start:end], "".join(inside))
