"""Finds the problem that any other formula speaks of."""

from dataclasses import replace

from derive.algebra.expr import names_in
from derive.check.frame import Frame
from derive.check.judge import judge_statement
from derive.check.judgement import Case, Judgement, all_well
from derive.check.placing.guessing import distinct, guess
from derive.check.placing.strangers import with_stranger_read
from derive.check.placing.threads import Placed, Thread, Threads
from derive.check.reading import could_be_multiplier, known_in, unknown_names
from derive.check.restatements import judge_restatement
from derive.interpret import names
from derive.interpret.cues import recalls_hard_margin
from derive.interpret.declarations import is_membership
from derive.interpret.statements import Statement
from derive.read import tree
from derive.read.tree import Name


def names_head(frame: Frame, statement: Statement) -> bool:
    """Whether it holds a letter for the Lagrangian, the dual function or an optimal value."""
    return bool({names.whole_key(name) for name in names.symbols(statement.node)} & {*frame.heads, "p_star", "d_star"})


def _unnamed(frame: Frame, statement: Statement) -> list[Name]:
    return distinct(list(filter(could_be_multiplier, unknown_names(frame.scope, [statement.node]))))


def _with_guess(case: Case) -> tuple[Frame, list[Judgement]] | None:
    """Works out which multipliers are meant, where no Lagrangian has named them, from the next few formulas."""
    frame, statement = case.frame, case.statement
    unit = [s for s in case.notes.flow.around(statement, 0, 8) if s.paragraph <= statement.paragraph + 3]
    unit = [s for s in unit if isinstance(s.node, tree.Relation) and not is_membership(s.node)]
    own = _unnamed(frame, statement)
    if not own or len(unit) < (1 if known_in(frame, statement.node) else 2):
        return None
    unknown = list({names.key(name): name for other in unit for name in _unnamed(frame, other)}.values())

    def score(view: Frame) -> tuple[float, bool]:
        users = (other for other in unit if {name.letter for name in names.symbols(other.node)} & letters)
        found = (j for other in users for j in judge_statement(Case(case.notes, view, other, sifting=True)))
        goals = [names_in(judgement.goal) for judgement in found if judgement.passed and judgement.goal]
        telling = sum(len(goal) > 1 and bool(goal & view.named) for goal in goals)
        return telling, telling >= len(unit)

    unknown = unknown if len(unknown) <= len(frame.multipliers) else own
    letters = {name.letter for name in unknown}
    guessed = guess(frame, unknown, [other.node for other in unit], score, rescale=False)
    if guessed is None or guessed[1] < 1:
        return None
    frame = replace(guessed[0], guessed=True)
    history = replace(case.history, last=statement if guessed[1] > 1 else None)
    return frame, judge_statement(replace(case, frame=frame, history=history))


def _under(threads: Threads, thread: Thread, statement: Statement, may_guess: bool) -> Placed | None:
    frame = thread.frame
    may_guess = may_guess and not frame.named and any(map(could_be_multiplier, names.symbols(statement.node)))
    declares = is_membership(statement.node) and bool(frame.named)
    if not (may_guess or declares or known_in(frame, statement.node) or names_head(frame, statement)):
        return None
    case = threads.case(thread, statement)
    found = judge_statement(case)
    decided = any(judgement.passed or judgement.verdict == "wrong" for judgement in found)
    return Placed(thread, *((_with_guess(case) if may_guess and not decided else None) or (frame, found)))


def _is_active(thread: Thread, statement: Statement) -> bool:
    """Whether the notes are in the midst of this problem, so that no other excuses a false formula."""
    last = thread.history.last
    if last is None or thread.frame.guessed:
        return False
    return last.section == statement.section and not recalls_hard_margin(statement.lead)


def _best(threads: Threads, statement: Statement) -> Placed | None:
    best: Placed | None = None
    for remoteness, thread in enumerate(threads.rivals):
        placed = _under(threads, thread, statement, may_guess=remoteness < 2 or bool(best and best.is_wrong))
        if placed is None or (remoteness and any(judgement.verdict == "unchecked" for judgement in placed.found)):
            continue
        if best is None:
            best = placed
        elif best.misread > placed.misread:
            best = best if placed.is_wrong and _is_active(best.thread, statement) else placed
        elif all_well(placed.found) and not (best.is_wrong and _is_active(best.thread, statement)):
            best = placed
        if not any(j.verdict in ("wrong", "unchecked") or j.code == "definition" for j in best.found):
            break
    return best


def place_claim(threads: Threads, statement: Statement) -> list[Judgement]:
    best = _best(threads, statement)
    if statement.range_follows and not (best and (best.is_wrong or all_well(best.found))):
        frames = [*([best.frame] if best and not best.misread else []), *threads.upcoming(statement, 3)]
        if fault := judge_restatement([Case(threads.notes, frame, statement) for frame in frames]):
            return [fault]
    if best is None:
        return []
    if best.misread and best.thread.history.last is not None:
        reread = with_stranger_read(threads.case(best.thread, statement), judge_statement)
        best = best._replace(found=reread or best.found)
    return threads.commit(best)
