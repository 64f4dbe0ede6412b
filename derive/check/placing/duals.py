"""Finds the primal of which a stated problem is the dual."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Add

from derive.algebra.expr import names_in
from derive.algebra.normal import normal
from derive.check.frame import Frame
from derive.check.judge import judge_dual
from derive.check.judgement import Case, Judgement, all_well
from derive.check.placing.conventions import is_defined
from derive.check.placing.guessing import distinct, guess
from derive.check.placing.standards import standard_frames
from derive.check.placing.strangers import with_stranger_read
from derive.check.placing.suspects import faulty_primal
from derive.check.placing.threads import Placed, Thread, Threads
from derive.check.reading import could_be_multiplier, drifted, known_in, optimised_in, unknown_names
from derive.interpret import names
from derive.interpret.cues import last_said, recalls_hard_margin
from derive.interpret.declarations import is_membership
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement
from derive.read.tree import Name, Node, Relation

_DUAL_LETTERS = ("g", "q", "W", "D", "L", "theta", "Theta")
_CONVINCING = 2  # the score of a right objective, or of two right constraints


def _is_called_dual(sketch: Sketch) -> bool:
    return last_said(sketch.statement.lead[-300:], "dual", "primal") == "dual"


def _evidence(found: list[Judgement]) -> int:
    objective = any((j.passed and j.code == "dual-function") or j.code == "wrong-sense" for j in found)
    constraints = sum(j.passed and j.code == "dual-constraint" and len(names_in(j.goal)) > 1 for j in found)
    return _CONVINCING * objective + constraints


def _score(case: Case) -> tuple[float, bool]:
    found = judge_dual(replace(case, sifting=True)) or []
    misshapen = any(judgement.code == "shape-mismatch" for judgement in found)
    # Among conventions under which the objective is wrong, the author's is the one that leaves the least wrong.
    gaps = (j.written - j.correct for j in found if j.code == "dual-mismatch" and j.written is not None)
    terms = sum(len(Add.make_args(normal(gap, case.frame.quantities))) for gap in gaps)
    return _evidence(found) - 0.1 * misshapen + 0.05 / (1 + terms), all_well(found)


def _guessed(case: Case, unknown: list[Name], nodes: list[Node], eager: bool) -> Frame | None:
    guessed = guess(case.frame, unknown, nodes, lambda view: _score(replace(case, frame=view)), rescale=eager)
    return guessed[0] if guessed and guessed[1] >= (0 if eager else _CONVINCING) else None


def _is_free_letter(frame: Frame, statement: Statement, name: Name) -> bool:
    """Not the x of a solver's template, nor a β that the notes define from the multipliers."""
    defined = frame.definitions.of(names.key(name), None, statement)[:1]
    is_near = any(
        0 < statement.number - d.statement.number < 8 and known_in(frame, d.body) & frame.named for d in defined
    )
    return not is_near and not (frame.scope.labels and name.letter == "x")


def _under(threads: Threads, thread: Thread, sketch: Sketch) -> Placed | None:
    frame, statement = thread.frame, sketch.statement
    listed = optimised_in(frame, sketch)
    if listed & frame.variables and not listed & frame.named:
        return None
    nodes = [sketch.objective, *(node for _, node in sketch.relations if not is_membership(node))]
    drift = drifted(frame.scope, statement.node) if frame.named else {}
    strangers = [name for name in unknown_names(frame.scope, nodes) if names.key(name) not in drift]
    unlisted = names.symbols(sketch.objective) if _is_called_dual(sketch) else ()
    optimised = {name.letter for name in sketch.variables or unlisted if sketch.variables or name.letter in "yzp"}
    unknown = distinct([name for name in strangers if name.letter in optimised or could_be_multiplier(name)])
    if not all(_is_free_letter(frame, statement, name) for name in unknown):
        return None
    letters, mentioned = {name.letter for name in names.symbols(sketch.objective)}, known_in(frame, sketch.objective)
    case = threads.case(thread, statement, sketch)
    if mentioned & frame.named or not any(name.letter in letters for name in unknown):
        found = judge_dual(case) if frame.heads or known_in(frame, statement.node) & frame.named else None
        if not found or not unknown or all_well(found):
            return Placed(thread, frame, found) if found else None
    others = [name for name in strangers if name.letter in letters - {name.letter for name in unknown}]
    is_primal = mentioned & frame.variables and not mentioned & frame.named
    if is_primal or frame.abstract or not all(is_defined(frame, statement, name) for name in others):
        return None
    eager = _is_called_dual(sketch) or bool(frame.standard)
    named = _guessed(case, unknown, nodes, eager)
    found = judge_dual(replace(case, frame=named)) if named else None
    # Sample points can miss a formula's domain altogether, so the proofs must convince as well.
    return Placed(thread, named, found) if named and found and (eager or _evidence(found) >= _CONVINCING) else None


def _candidates(threads: Threads, sketch: Sketch) -> Iterator[Thread]:
    yield from threads.rivals
    if _is_called_dual(sketch):
        yield from map(Thread, threads.upcoming(sketch.statement, 3))


def _of_standard_problem(threads: Threads, sketch: Sketch) -> Placed | None:
    """A dual whose primal the notes leave to a textbook. Such a guess can prove it, never refute it."""
    variables = sketch.variables or [name for name in names.symbols(sketch.objective) if name.letter == "alpha"]
    if not sketch.constraints or not variables or not all(map(could_be_multiplier, variables)):
        return None
    if any(not thread.frame.standard and thread.frame.scope.samples for thread in threads.rivals):
        return None
    is_soft = last_said(sketch.statement.lead[-300:], "hard margin", "soft margin") == "soft margin"
    frames = (frame for frame in standard_frames(threads.notes) if not is_soft or frame.standard != "hard-margin")
    attempts = (_under(threads, Thread(frame), sketch) for frame in frames)
    return next((placed for placed in attempts if placed and all_well(placed.found)), None)


def as_dual_function(statement: Statement) -> Sketch | None:
    """g(λ, ν) = ..., taken as a dual problem that does not say its sense."""
    match statement.node:
        case Relation(sides=(Node() as first, *_, Node() as last)) if (head := names.head(first)) and head[1]:
            is_dual = all(map(could_be_multiplier, head[1])) and head[0].letter in _DUAL_LETTERS
            return Sketch(statement, "", last, head[1], (), ()) if is_dual and statement.math.display else None
    return None


def _has_moved_on(old: Thread, new: Thread, sketch: Sketch) -> bool:
    """Whether the old derivation broke off in an earlier section, and the new one is under way in this."""
    before, now = old.history.last, new.history.last
    return before is not None and now is not None and before.section < now.section == sketch.statement.section


def place_dual(threads: Threads, sketch: Sketch) -> list[Judgement]:
    best: Placed | None = None
    current = threads.current
    for thread in _candidates(threads, sketch):
        placed = _under(threads, thread, sketch)
        if placed is None:
            continue
        misfit = placed.misread or any(judgement.code == "shape-mismatch" for judgement in placed.found)
        if (misfit and thread is not current) or (thread.frame.standard and not all_well(placed.found)):
            continue
        # After a new primal, the old problem's dual over again is a mistake, unless the prose goes back to it.
        is_over = thread.history.dual_stated or (best and _has_moved_on(thread, best.thread, sketch))
        repeats = best and best.is_wrong and is_over and not best.thread.history.dual_stated
        if all_well(placed.found) and (not repeats or recalls_hard_margin(sketch.statement.lead)):
            best = placed
            break
        if thread in threads.recent and (best is None or best.misread > placed.misread):
            best = placed
    best = best or _of_standard_problem(threads, sketch)
    if best is None:
        return []
    if best.misread:
        case = replace(threads.case(best.thread, sketch.statement, sketch), frame=best.frame)
        best = best._replace(found=with_stranger_read(case, lambda case: judge_dual(case) or []) or best.found)
    blame = faulty_primal(current, best.frame) if current and best.thread is not current and not best.is_wrong else None
    threads.duals += [sketch] * bool(sketch.constraints)
    return [*threads.commit(best), *([blame] if blame else [])]
