"""A stated problem that is no dual: it becomes the problem that the formulas after it are held to."""

from dataclasses import replace

from derive.check.frame import Frame
from derive.check.judgement import Case, Judgement, given, unchecked
from derive.check.lints import unframed
from derive.check.placing.reformulations import judge_reformulation
from derive.check.placing.suspects import faulty_primal
from derive.check.placing.threads import Thread, Threads
from derive.check.reading import could_be_multiplier
from derive.check.shapes import judge_declaration
from derive.interpret.cues import last_said
from derive.interpret.primal import UnboundIndex
from derive.interpret.sketches import Sketch
from derive.interpret.tensor import Unlowerable
from derive.read import tree


def _is_dual_like(sketch: Sketch) -> bool:
    return not sketch.variables or all(map(could_be_multiplier, sketch.variables))


def _unread(threads: Threads, sketch: Sketch, error: Unlowerable) -> list[Judgement]:
    statement = sketch.statement
    unbound = isinstance(error, UnboundIndex) and isinstance(sketch.objective, tree.Terms)
    in_passing = not sketch.sense or (sketch.by_words and not statement.math.display)
    if in_passing or not (sketch.constraints or unbound):
        return []
    threads.astray, threads.unread = True, statement if sketch.constraints and not _is_dual_like(sketch) else None
    if unbound and sketch.variables and not sketch.by_words:
        first = Judgement(statement, sketch.objective, "wrong", "unbound-index", f"has no meaning as written: {error}")
    else:
        hint = "declare its symbols in a comment such as `dualcheck: declare $w \\in \\mathbb{R}^d$`"
        first = unchecked(statement, "undecided", f"this problem could not be read: {error}; {hint}")
    rest = (
        unframed(s, True) if isinstance(s.node, tree.Unreadable) else given(s, "primal", "part of a problem")
        for s in sketch.statements[1:]
    )
    return [first, *rest]


def _is_unmatched_dual(threads: Threads, sketch: Sketch, frame: Frame) -> bool:
    """Whether the prose calls it a dual, or its variables carry the letters of the current multipliers."""
    letters = {name.partition("_")[0] for name in frame.variables}
    current = {name.partition("_")[0] for name in threads.current.frame.named} if threads.current else set()
    called = last_said(sketch.statement.clause[-200:], "dual", "primal") == "dual"
    current |= {"alpha"}
    return (called or letters <= current) and all(could_be_multiplier(tree.Name(letter)) for letter in letters)


def place_primal(threads: Threads, sketch: Sketch, marked: bool = False) -> list[Judgement]:
    frame = threads.frame_of(sketch)
    if isinstance(frame, Unlowerable):
        return _unread(threads, sketch, frame)
    if not frame.problem.constraints and sketch.by_words:
        return []
    reformulated = judge_reformulation(frame, [threads.case(thread, sketch.statement) for thread in threads.rivals])
    threads.lints.note_primal(frame)
    if not marked and _is_unmatched_dual(threads, sketch, frame):
        threads.duals.append(sketch)
        message = "a dual problem that was not matched to any primal; mark its primal with `dualcheck: primal`"
        return [unchecked(statement, "no-problem", message) for statement in sketch.statements]
    slips = (faulty_primal(Thread(frame), thread.frame, signs_only=True) for thread in threads.rivals)
    # Linear programs come in many forms that differ by a sign; problems about samples do not.
    if frame.scope.labels and (slip := next(filter(None, slips), None)):
        return [slip, *(given(statement, "primal", "part of the primal problem") for statement in sketch.statements)]
    if frame.problem.constraints:
        threads.state(frame)
    if reformulated:
        return [reformulated]
    case = Case(threads.notes, frame, sketch.statement)
    declared = (j for s, node in sketch.domain for j in judge_declaration(replace(case, statement=s), node))
    parts = (given(statement, "primal", "part of the primal problem") for statement in sketch.statements)
    return [*(judgement for judgement in declared if judgement.verdict == "wrong"), *parts]
