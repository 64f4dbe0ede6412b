"""Finds the problem of which a formula is the Lagrangian, and takes over the author's conventions from it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from sympy import Add

from derive.algebra.expr import names_in
from derive.algebra.normal import normal
from derive.check.frame import Frame, Head
from derive.check.judge import judge_statement
from derive.check.judgement import Case, History, Judgement, unchecked
from derive.check.placing.conventions import adopt
from derive.check.placing.digressions import names_a_variant
from derive.check.placing.implied import implied_sketches
from derive.check.placing.standards import is_standard
from derive.check.placing.suspects import faulty_primal
from derive.check.placing.threads import Placed, Thread, Threads
from derive.check.reading import could_be_multiplier, known_in, strangers_in
from derive.check.sides import names_lagrangian, sides_of
from derive.interpret import names
from derive.interpret.cues import says
from derive.interpret.definitions import unwrapped
from derive.interpret.statements import Statement
from derive.read import tree
from derive.read.tree import Name, Node

_LOOK_AHEAD = 10  # statements
_ALIKE = 0.3  # below this, a formula is not an attempt at the problem's Lagrangian


@dataclass(frozen=True)
class _Written:
    statement: Statement
    letter: Name | None
    arguments: tuple[Name, ...]
    body: Node
    sure: bool  # its letter, a min max or the prose calls it a Lagrangian

    def judged(self, threads: Threads, thread: Thread, frame: Frame, history: History) -> Placed:
        if self.letter is not None:
            frame = replace(frame, heads={**frame.heads, names.whole_key(self.letter): Head("lagrangian")})
        return Placed(thread, frame, judge_statement(Case(threads.notes, frame, self.statement, history)))


def _written(statement: Statement) -> _Written | None:
    nodes, signs = sides_of(statement.node)
    parts = [unwrapped(node) for node in nodes if node is not None]
    heads = [head for _, core in parts if (head := names.head(core))]
    formulas = [names.bare(core) for _, core in parts if core and isinstance(names.bare(core), tree.Terms)]
    if not formulas or nodes[0] is None or (signs and signs[0] not in ("=", ":=") and signs[-1] != "=:"):
        return None
    letter, arguments = next((h for h in heads if names_lagrangian(h[0])), heads[0] if heads else (None, None))
    cued = says(statement.lead[-200:], "lagrangian") and statement.math.display
    sure = cued or (letter is not None and names_lagrangian(letter)) or any(len(wrappers) > 1 for wrappers, _ in parts)
    is_infimum = bool(arguments) and all(map(could_be_multiplier, arguments or ())) and any(w for w, _ in parts[1:])
    if is_infimum and not sure:  # q(λ) = inf_x f(x) - λ c(x)
        return _Written(statement, None, arguments or (), formulas[0], False)
    return _Written(statement, letter, arguments or (), formulas[0], sure) if sure or len(arguments or ()) > 1 else None


def _dualised_again(threads: Threads, written: _Written) -> Iterator[Thread]:
    """The latest dual problems, for a Lagrangian that takes their multipliers as its variables."""
    letters = {name.letter for name in names.symbols(written.body)}
    primals = (thread.frame for thread in threads.rivals if thread.frame.scope.labels)
    is_of_primal = any(frame.variables <= known_in(frame, written.body) for frame in primals)
    for sketch in threads.duals[:-4:-1] if written.sure and not is_of_primal else ():
        frame = threads.frame_of(sketch)
        if isinstance(frame, Frame) and {name.partition("_")[0] for name in frame.variables} <= letters:
            yield Thread(frame)


def _attempts(threads: Threads, written: _Written) -> Iterator[tuple[Placed, bool]]:
    """The verdicts under each problem that it could belong to, and whether it is near enough to be wrong there."""
    statement, body = written.statement, written.body
    for thread in (*threads.rivals, *_dualised_again(threads, written)):
        frame, history = thread.frame, thread.history
        mentioned, strangers = known_in(frame, body), strangers_in(frame, body)
        if mentioned & frame.named and not any(map(could_be_multiplier, strangers)):
            if not mentioned & frame.variables:
                return  # the dual function
            whole = frame.variables <= known_in(frame, statement.node) or history.stationary
            overrules = frame.guessed and not history.stationary  # the Lagrangian itself sets the conventions
            if whole and not overrules and not any(map(names.indices, strangers)):
                yield written.judged(threads, thread, frame, history), True
                if history.stationary and not frame.variables <= mentioned:
                    continue
        if adoption := adopt(frame, statement, body, written.arguments):
            near = adoption.likeness > (_ALIKE if written.sure else 2 * _ALIKE)
            yield written.judged(threads, thread, adoption.frame, History(mistakes=history.mistakes)), near


def _implied(threads: Threads, written: _Written) -> Placed | None:
    """Under constraints that the notes state somewhere, or else under its own, unless those look like a slip."""
    refuted = None
    for sketch, stated in implied_sketches(threads.notes, written.statement, written.body, written.arguments):
        frame = threads.frame_of(sketch)
        if isinstance(frame, Frame) and (
            adoption := adopt(replace(frame, implied=not stated), written.statement, written.body, written.arguments)
        ):
            placed = written.judged(threads, Thread(adoption.frame), adoption.frame, History())
            if placed.found[0].passed:
                return placed if stated or refuted is None or is_standard(frame) else refuted
            if stated and refuted is None and placed.is_wrong and (frame.scope.labels or is_standard(frame)):
                refuted = placed
    return None


def _best(threads: Threads, written: _Written) -> Placed | None:
    best = None
    for placed, near in _attempts(threads, written):
        if placed.found[0].passed:
            return placed
        best = best or (placed if near else None)
    unsure = best is None or best.found[0].verdict == "unchecked" or best.frame.implied
    unsure = unsure or (
        best is not None and names_a_variant(threads.notes, best.thread.frame, best.thread.history, written.statement)
    )
    return (_implied(threads, written) if written.sure and unsure else None) or best


def _is_lost(threads: Threads, written: _Written) -> bool:
    """Whether a formula that fits no problem is a Lagrangian all the same."""
    current = threads.current
    has_variables = current is not None and bool(known_in(current.frame, written.body) & current.frame.variables)
    return written.sure and has_variables and any(map(could_be_multiplier, written.arguments[1:]))


def _is_of_other_problem(placed: Placed) -> bool:
    """A slip loses a symbol in one place; here a symbol of the objective is gone, and several terms differ."""
    frame, first = placed.frame, placed.found[0]
    if first.written is None or first.correct is None or placed.thread.history.stationary:
        return False
    lost = names_in(frame.unlifted) - names_in(first.written) - frame.variables
    return bool(lost) and len(Add.make_args(normal(first.written - first.correct, frame.quantities))) > 2


def _is_borne_out(threads: Threads, meant: Placed, stated: Placed) -> bool:
    """Whether the formulas that follow fit the Lagrangian's own problem all the way to the dual."""
    statement = stated.found[0].statement
    later = [s for s in threads.notes.flow.around(statement, 0, _LOOK_AHEAD)[1:] if s.section == statement.section]
    history = History(stationary=True, last=statement)

    def faults(frame: Frame) -> set[str]:
        cases = (Case(threads.notes, frame, other, history, sifting=True) for other in later)
        return {j.code for case in cases for j in judge_statement(case) if j.verdict == "wrong"}

    return meant is not stated and "dual-mismatch" in faults(stated.frame) and not faults(meant.frame)


def place_lagrangian(threads: Threads, statement: Statement) -> list[Judgement]:
    written = _written(statement)
    best = written and _best(threads, written)
    if written is None or not best:
        threads.astray |= written is not None and _is_lost(threads, written)
        return []
    current, blame = threads.current, None
    if current and current.history.last is None and (best.thread is not current or not best.found[0].passed):
        meant = best if best.found[0].passed else _implied(threads, written)
        if (
            meant
            and not meant.is_wrong
            and (blame := faulty_primal(current, meant.frame, borne_out=_is_borne_out(threads, meant, best)))
        ):
            threads.recent.remove(current)
            best = meant._replace(frame=replace(meant.frame, implied=False))
    if best.is_wrong and _is_of_other_problem(best):
        message = "it lacks so much of the nearest problem that it may be the Lagrangian of another"
        best = best._replace(found=[unchecked(statement, "no-problem", message)])
    is_unread = best.found[0].verdict == "unchecked" and best.frame.problem is best.thread.frame.problem
    threads.astray = is_unread or (threads.astray and threads.unread is not None and not best.found[0].passed)
    thread, frame = best.thread, best.frame
    if frame.problem is not thread.frame.problem:
        thread.history = History(mistakes=thread.history.mistakes)
        threads.lints.note_unused(statement, frame, written.arguments, written.body)
    threads.bring_forward(thread)
    found = threads.commit(best)
    thread.history = replace(thread.history, last=statement)
    if frame.implied and frame.primal.sketch.statement is statement:
        message = "no primal is stated for it, so later formulas are checked against this Lagrangian"
        found[0] = unchecked(statement, "no-problem", message, found[0].node)
    return [*found, blame] if blame else found
