"""Weak duality spelt out in formulas is said of all feasible points. At an optimum its reverse holds too."""

from derive.algebra.expr import Compare, free_indices, names_in
from derive.check.conditional import Conditional
from derive.check.frame import Level
from derive.check.judgement import Case, Judgement
from derive.interpret.cues import says
from derive.prove import Refuted, Setting, refute
from derive.read.tree import Node


def fault_where_feasible(case: Case, node: Node, reading: Conditional) -> Judgement | None:
    frame, claim = case.frame, reading.claim
    words = case.statement.clause + case.notes.flow.sentences.get(case.statement.sentence, "")
    if not (says(words, "feasible") or says(words, "weak")) or says(words, "optimal") or says(words, "strong"):
        return None
    if not isinstance(claim, Compare) or free_indices(claim) or "optimum" in reading.ctx.traits or frame.abstract:
        return None
    held = [names_in(side) & (frame.variables | frame.multipliers) for side in (claim.left, claim.right)]
    apart = any(a and b and a <= frame.variables and b <= frame.multipliers for a, b in (held, held[::-1]))
    dual = frame.derivation.dual
    if not apart or dual is None:
        return None
    setting = Setting(frame.setting(Level.EVERYWHERE).quantities, (*frame.derivation.kkt.primal, *dual.constraints))
    if not isinstance(refute(claim, setting), Refuted):
        return None
    message = "true at an optimum, but not at all feasible points"
    return Judgement(case.statement, node, "wrong", "false-claim", message, goal=claim, setting=setting, case=case)
