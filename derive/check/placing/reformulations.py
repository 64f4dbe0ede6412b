"""A primal that the notes call equivalent to an earlier one: the hinge loss in place of slack variables."""

from dataclasses import replace

from sympy import Add, Expr, Pow

from derive.algebra.expr import Compare, Entry, Maximum, names_in
from derive.algebra.normal import vanishes
from derive.check.frame import Frame, Level
from derive.check.judgement import Case, Judgement, judged, worded
from derive.check.reading import number_job, read
from derive.check.wording import problem_on
from derive.interpret.cues import says
from derive.interpret.tensor import Unlowerable


def _without(objective: Expr, *parts: object) -> Expr:
    return Add(*(term for term in Add.make_args(objective) if not term.has(*parts)))


def _slacks(old: Frame, new: Frame) -> list[Entry]:
    return [entry for entry in old.unlifted.atoms(Entry) if entry.name in old.variables - new.variables]


def judge_reformulation(new: Frame, cases: list[Case]) -> Judgement | None:
    """Compares the two objectives at the earlier problem's optimum. `cases` hold the earlier problems."""
    sketch = new.primal.sketch
    if new.own or not new.unlifted.has(Maximum) or not says(sketch.statement.lead[-150:], "equivalent"):
        return None
    if any(power.base.has(Maximum) for power in new.unlifted.atoms(Pow)):
        return None  # a squared hinge is a new loss, however the prose puts it
    verdicts = []
    for case in cases:
        old = case.frame
        data = {q.name for q in old.primal.problem.quantities if q.role == "data"}
        if not (old.own and new.variables < old.variables and data == names_in(new.unlifted) - new.variables):
            continue
        try:
            ctx, written = read(old, sketch.statement, number_job(sketch.objective))
        except Unlowerable:
            continue
        if not vanishes(_without(written, Maximum) - _without(old.unlifted, *_slacks(old, new)), old.quantities):
            continue  # more has changed than the slack variables
        found = judged(case, ctx, sketch.objective, Compare(written, "=", old.unlifted), (Level.OPTIMUM,))
        right = "optimum", f"has the optimal value of {problem_on(old)}"
        wrong = "primal-mismatch", f"not equivalent to {problem_on(old)}: the objectives differ at its optimum"
        verdicts.append(replace(worded(found, right, wrong), case=None))
    # A proof is worth reporting; so is a refutation, but only against the one candidate.
    wrong_ones = [verdict for verdict in verdicts if verdict.verdict == "wrong"]
    return next((v for v in verdicts if v.verdict == "proved"), wrong_ones[0] if wrong_ones == verdicts != [] else None)
