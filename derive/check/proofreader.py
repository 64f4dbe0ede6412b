"""Walks through a document, keeping track of which problem each formula belongs to."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from derive.algebra.expr import names_in
from derive.algebra.normal import TooLarge
from derive.check.blame import blamed
from derive.check.conventions import Adoption, adopt, is_defined
from derive.check.frame import Frame, Head, frame_of
from derive.check.guessing import distinct, guess
from derive.check.implied import implied_sketches
from derive.check.judge import judge_dual, judge_statement
from derive.check.judgement import Case, History, Judgement, all_well, given, unchecked
from derive.check.lints import Lints, unframed
from derive.check.reading import could_be_multiplier, drifted, known_in, optimised_in, unknown_names
from derive.check.reformulations import judge_reformulation
from derive.check.shapes import judge_declaration
from derive.check.strangers import with_stranger_read
from derive.check.values import names_lagrangian, sides_of
from derive.interpret import names
from derive.interpret.cues import last_said, says
from derive.interpret.declarations import is_membership
from derive.interpret.definitions import unwrapped
from derive.interpret.notes import Notes
from derive.interpret.primal import UnboundIndex, read_primal
from derive.interpret.reading import marked_primals
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement
from derive.interpret.tensor import Unlowerable
from derive.read import tree
from derive.read.tree import Name, Node

_MOST_RIVALS = 6  # problems tried for one formula
_ALIKE = 0.3  # below this, a formula is not an attempt at the problem's Lagrangian
_DERIVED = {"lagrangian", "gradient", "dual-function", "dual-constraint", "stationarity", "optimum"}
_VALUES = {"lagrangian", "dual-function", "lagrangian-mismatch", "dual-mismatch"}


@dataclass(eq=False)
class Thread:
    """One problem and how far its derivation has come."""

    frame: Frame
    history: History = field(default_factory=History)


class Proofreader:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.threads: list[Thread] = []  # the most recently used last
        self.lints = Lints(notes)
        self.judgements: list[Judgement] = []
        self._astray = False
        self._done: set[Statement] = set()
        self._marked = marked_primals(notes)

    def run(self) -> list[Judgement]:
        opening = {sketch.statement: sketch for sketch in self.notes.sketches}
        announced = {s for sketch in self.notes.sketches for s, _ in sketch.domain if s is not sketch.statement}
        for statement in self.notes.flow.statements:
            if statement in self._done or statement in announced:
                continue
            try:
                found = self._judge(statement, opening.get(statement))
            except (TooLarge, RecursionError):
                found = [unchecked(statement, "undecided", "not checked: it grows past the limit on terms")]
            self._done.update(j.statement for j in found if j.code != "definition-mismatch")
            self.judgements += found
        for statement in self.notes.flow.statements:
            if statement not in self._done:
                self.judgements += self._judge(statement, None)
        return self.lints.applied(self.judgements)

    def _judge(self, statement: Statement, sketch: Sketch | None) -> list[Judgement]:
        if statement.is_mention or isinstance(statement.node, tree.Unreadable):
            return [unframed(statement, bool(self.threads or self.notes.sketches))]
        if sketch in self._marked and (found := self._primal(sketch)):
            return found
        found = self._lagrangian(statement)
        if not found and sketch and not self._is_conditioned_formula(sketch):
            found = ([] if self._minimises_lagrangian(sketch) else self._dual(sketch)) or (
                [] if self._speaks_of_multipliers(sketch) else self._primal(sketch)
            )
        return found or self._claim(statement) or [unframed(statement, bool(self.threads))]

    def _is_conditioned_formula(self, sketch: Sketch) -> bool:
        """b = y_i - w·x_i such that 0 < α_i < C."""
        node = sketch.statement.node
        if not self.threads or not sketch.by_words or not isinstance(node, tree.Relation):
            return False
        return isinstance(node.sides[0], Name) and bool(known_in(self.threads[-1].frame, node.sides[0]))

    def _minimises_lagrangian(self, sketch: Sketch) -> bool:
        frame = self.threads[-1].frame if self.threads else None
        listed = optimised_in(frame, sketch) if frame else set()
        return frame is not None and bool(listed & frame.variables) and not listed & frame.named

    def _speaks_of_multipliers(self, sketch: Sketch) -> bool:
        """min_w L(w, α) is a value of the current problem, not a new one."""
        if not self.threads:
            return False
        frame, node = self.threads[-1].frame, sketch.statement.node
        speaks = bool(known_in(frame, node) & frame.named)
        return (speaks and self._names_head(frame, sketch.statement)) or (speaks and not sketch.constraints)

    def _rivals(self) -> list[Thread]:
        return self.threads[::-1][:_MOST_RIVALS]

    def _case(self, thread: Thread, statement: Statement, sketch: Sketch | None = None) -> Case:
        return Case(self.notes, thread.frame, statement, thread.history, sketch)

    def _commit(self, thread: Thread, frame: Frame, found: list[Judgement]) -> list[Judgement]:
        """Records what a formula has established for those after it."""
        history = thread.history
        if self._astray or any(slip.kind == "spread" and frame.scope.samples for _, slip in frame.primal.slips):
            doubt = "it fails under the nearest problem that could be read, which may not be the one meant"
            found = [unchecked(j.statement, "no-problem", doubt, j.node) if j.verdict == "wrong" else j for j in found]
        found = [j for judgement in found for j in blamed(judgement, frame, history.mistakes)]
        heads = {key: head for judgement in found for key, head in judgement.heads.items()}
        if heads:
            frame = replace(frame, heads={**frame.heads, **heads})
        thread.frame = frame
        codes = {j.code for j in found if j.verdict == "wrong" or (j.passed and j.code in _DERIVED)}
        speaks = any(j.goal is not None and names_in(j.goal) & frame.multipliers for j in found)
        if codes and (speaks or codes - {"optimum", "stationarity"}):
            thread.history = History(
                stationary=history.stationary
                or bool(codes - {"lagrangian", "lagrangian-mismatch", "dual-constraint", "shape-mismatch"})
                and not self._only_signs(found),
                dual_stated=history.dual_stated or "dual-constraint" in codes,
                last=found[-1].statement,
                in_value_chain=bool(codes & _VALUES),
                mistakes=(*history.mistakes, *(j for j in found if j.verdict == "wrong"))[-12:],
            )
            self._bring_forward(thread)
        self.lints.note(frame, found)
        return found

    @staticmethod
    def _only_signs(found: list[Judgement]) -> bool:
        return all(j.goal is not None and len(names_in(j.goal)) == 1 for j in found)

    def _bring_forward(self, thread: Thread) -> None:
        self.threads = [*(other for other in self.threads if other is not thread), thread]

    def _thread_for(self, frame: Frame) -> Thread:
        same = (t for t in self._rivals() if t.frame.signature == frame.signature and not t.frame.implied)
        thread = next(same, None) or Thread(frame)
        if not thread.frame.named and len(frame.assuming) < len(thread.frame.assuming):
            thread.frame = frame
        return thread

    def _primal(self, sketch: Sketch) -> list[Judgement]:
        statements = [sketch.statement, *(s for s, _ in sketch.relations if s is not sketch.statement)]
        try:
            frame = frame_of(read_primal(self.notes, sketch), self.notes.definitions)
        except Unlowerable as error:
            unbound = isinstance(error, UnboundIndex) and isinstance(sketch.objective, tree.Terms)
            if (
                not (sketch.constraints or unbound)
                or not sketch.sense
                or (sketch.by_words and not sketch.statement.math.display)
            ):
                return []
            # Later formulas are about this problem, so the one before it must not judge them.
            self._astray = True
            return self.lints.unread_primal(sketch, statements, error)
        if not frame.problem.constraints and sketch.by_words:
            return []
        earlier = [self._case(thread, sketch.statement) for thread in self._rivals()]
        reformulated = judge_reformulation(frame, earlier)
        if frame.problem.constraints:
            self._bring_forward(self._thread_for(frame))
            self._astray = False
        case = Case(self.notes, frame, sketch.statement)
        found = [j for s, node in sketch.domain for j in judge_declaration(replace(case, statement=s), node)]
        found = [judgement for judgement in found if judgement.verdict == "wrong"]
        self.lints.note_primal(frame)
        if last_said(sketch.statement.clause[-200:], "dual", "primal") == "dual" and all(
            could_be_multiplier(Name(v.partition("_")[0])) for v in frame.variables
        ):
            message = "a dual problem that was not matched to any primal; mark its primal with `dualcheck: primal`"
            return [unchecked(statement, "no-problem", message) for statement in statements]
        if reformulated:
            return [reformulated]
        return found + [given(statement, "primal", "part of the primal problem") for statement in statements]

    def _written_lagrangian(self, statement: Statement) -> tuple[Name | None, tuple[Name, ...], Node, bool] | None:
        """The letter, its arguments and the formula, where a statement could introduce a Lagrangian."""
        nodes, signs = sides_of(statement.node)
        parts = [unwrapped(node) for node in nodes if node is not None]
        heads = [head for _, core in parts if (head := names.head(core))]
        formulas = [core for _, core in parts if isinstance(names.bare(core), tree.Terms)]  # type: ignore[arg-type]
        if not formulas or nodes[0] is None or (signs and signs[0] not in ("=", ":=") and signs[-1] != "=:"):
            return None
        letter, arguments = next(
            (head for head in heads if names_lagrangian(head[0])), heads[0] if heads else (None, None)
        )
        cued = says(statement.lead[-200:], "lagrangian") and statement.math.display
        sure = (letter is not None and names_lagrangian(letter)) or any(len(wrappers) > 1 for wrappers, _ in parts)
        if not (sure or cued or len(arguments or ()) > 1):
            return None
        return letter, arguments or (), names.bare(formulas[0]), sure or cued  # type: ignore[arg-type]

    def _lagrangian(self, statement: Statement) -> list[Judgement]:
        written = self._written_lagrangian(statement)
        if written is None:
            return []
        letter, arguments, body, sure = written
        best: tuple[Thread, Frame, list[Judgement]] | None = None
        for thread, frame, adoption in self._conventions(statement, body, arguments):
            if letter is not None:
                frame = replace(frame, heads={**frame.heads, names.whole_key(letter): Head("lagrangian")})
            history = thread.history if adoption is None else History(mistakes=thread.history.mistakes)
            found = judge_statement(Case(self.notes, frame, statement, history))
            if found[0].passed:
                best = thread, frame, found
                break
            if best is None and (adoption is None or (adoption.likeness > (_ALIKE if sure else 2 * _ALIKE))):
                best = thread, frame, found
        if sure and (best is None or best[2][0].verdict == "unchecked" or (best[1].implied and not best[2][0].passed)):
            best = self._implied(statement, written) or best
        if best is None:
            # What follows is derived from a Lagrangian that we could not place, so no earlier problem may refute it.
            self._astray |= (
                sure and len(arguments) > 1 and any(map(could_be_multiplier, arguments)) and not self._states_dual(body)
            )
            return []
        self._astray = False
        thread, frame, found = best
        if frame.problem is not thread.frame.problem:
            thread.history = History(mistakes=thread.history.mistakes)
            self.lints.note_unused(statement, frame, arguments, body)
        self._bring_forward(thread)
        found = self._commit(thread, frame, found)
        thread.history = replace(thread.history, last=statement)
        if frame.implied and frame.primal.sketch.statement is statement:
            message = "no primal is stated for it, so later formulas are checked against this Lagrangian"
            found[0] = unchecked(statement, "no-problem", message, found[0].node)
        return found

    def _states_dual(self, body: Node) -> bool:
        frame = self.threads[-1].frame if self.threads else None
        return frame is None or not known_in(frame, body) & frame.variables

    def _conventions(
        self, statement: Statement, body: Node, arguments: tuple[Name, ...]
    ) -> Iterator[tuple[Thread, Frame, Adoption | None]]:
        for thread in self._rivals():
            frame = thread.frame
            mentioned = known_in(frame, body)
            strangers = [
                n for n in unknown_names(frame.scope, [body]) if names.key(n) not in drifted(frame.scope, body)
            ]
            if frame.named and mentioned & frame.named and not any(map(could_be_multiplier, strangers)):
                if not mentioned & frame.variables:
                    return
                whole = frame.variables <= known_in(frame, statement.node) or thread.history.stationary
                if whole and not any(names.indices(name) for name in strangers):
                    yield thread, frame, None
                    if thread.history.stationary and not frame.variables <= mentioned:
                        continue
            if adoption := adopt(frame, statement, body, arguments):
                yield thread, adoption.frame, adoption

    def _implied(
        self, statement: Statement, written: tuple[Name | None, tuple[Name, ...], Node, bool]
    ) -> tuple[Thread, Frame, list[Judgement]] | None:
        letter, arguments, body, _ = written
        for sketch, stated in implied_sketches(self.notes, statement, body, arguments):
            try:
                frame = frame_of(read_primal(self.notes, sketch), self.notes.definitions)
            except Unlowerable:
                continue
            if adoption := adopt(replace(frame, implied=not stated), statement, body, arguments):
                heads = {names.whole_key(letter): Head("lagrangian")} if letter else {}
                frame = replace(adoption.frame, heads=heads)
                found = judge_statement(Case(self.notes, frame, statement))
                if found[0].passed:
                    return Thread(frame), frame, found
        return None

    def _later_threads(self, sketch: Sketch) -> Iterator[Thread]:
        """Primals that are stated after their dual."""
        if last_said(sketch.statement.lead[-200:], "dual", "primal") == "dual":
            for later in self.notes.sketches[self.notes.sketches.index(sketch) + 1 :][:3]:
                try:
                    yield Thread(frame_of(read_primal(self.notes, later), self.notes.definitions))
                except Unlowerable:
                    continue

    def _as_dual(self, thread: Thread, sketch: Sketch) -> tuple[Frame, list[Judgement]] | None:
        frame, statement = thread.frame, sketch.statement
        listed = optimised_in(frame, sketch)
        if listed & frame.variables and not listed & frame.named:
            return None
        nodes = [sketch.objective, *(node for _, node in sketch.relations if not is_membership(node))]
        drift = drifted(frame.scope, statement.node) if frame.named else {}
        strangers = [n for n in unknown_names(frame.scope, nodes) if names.key(n) not in drift]
        optimised = {name.letter for name in sketch.variables}
        unknown = distinct([n for n in strangers if n.letter in optimised or could_be_multiplier(n)])
        in_objective = {name.letter for name in names.symbols(sketch.objective)}
        case = self._case(thread, statement, sketch)
        if not any(name.letter in in_objective for name in unknown) or known_in(frame, sketch.objective) & frame.named:
            if not (known_in(frame, statement.node) & frame.named or frame.heads):
                return None
            found = judge_dual(case)
            if found is None or not unknown or all_well(found):
                return (frame, found) if found else None

        def score(view: Frame) -> tuple[float, bool]:
            found = judge_dual(replace(case, frame=view, sifting=True)) or []
            weights = [
                (2 if j.code == "dual-function" else len(names_in(j.goal)) > 1) if j.passed and j.goal else 0
                for j in found
            ]
            weights += [2 for j in found if j.code == "wrong-sense"]
            return sum(weights) - 0.1 * any(j.code == "shape-mismatch" for j in found), all_well(found)

        if known_in(frame, sketch.objective) & frame.variables and not known_in(frame, sketch.objective) & frame.named:
            return None
        cued = last_said(statement.lead[-300:], "dual", "primal") == "dual"
        strangers = [name for name in strangers if name.letter not in {name.letter for name in unknown}]
        if frame.abstract or not all(
            is_defined(frame, statement, name) or name.letter not in in_objective for name in strangers
        ):
            return None
        guessed = guess(frame, unknown, nodes, score, rescale=cued)
        if guessed is None or (guessed[1] < 2 and not (cued and guessed[1] >= 0)):
            return None
        found = judge_dual(replace(case, frame=guessed[0]))
        return (guessed[0], found) if found else None

    def _dual(self, sketch: Sketch) -> list[Judgement]:
        first: tuple[Thread, Frame, list[Judgement]] | None = None
        for thread in (*self._rivals(), *self._later_threads(sketch)):
            result = self._as_dual(thread, sketch)
            if result is None:
                continue
            misfit = _misread(result[1]) or any(j.code == "shape-mismatch" for j in result[1])
            if misfit and thread not in self.threads[-1:]:
                continue
            is_repeat = first is not None and thread.history.dual_stated and not first[0].history.dual_stated
            if all_well(result[1]) and not (is_repeat and _is_wrong(first) and not self._recalls(sketch.statement)):
                first = thread, *result
                break
            if thread in self.threads and (first is None or _misread(first[2]) > _misread(result[1])):
                first = thread, *result
        if first and _misread(first[2]):
            case = replace(self._case(first[0], sketch.statement, sketch), frame=first[1])
            first = *first[:2], with_stranger_read(case, lambda case: judge_dual(case) or []) or first[2]
        return self._commit(*first) if first else []

    def _recalls(self, statement: Statement) -> bool:
        return says(statement.lead[-300:], "hard margin")

    def _claim(self, statement: Statement) -> list[Judgement]:
        first: tuple[Thread, Frame, list[Judgement]] | None = None
        for thread in self._rivals():
            unnamed = not thread.frame.named and any(map(could_be_multiplier, names.symbols(statement.node)))
            if not (unnamed or known_in(thread.frame, statement.node) or self._names_head(thread.frame, statement)):
                continue
            frame, found = self._with_guess(thread, statement, thread in self.threads[-2:] or _is_wrong(first))
            if thread is not self.threads[-1] and any(j.verdict == "unchecked" for j in found):
                continue
            if first is None or _misread(first[2]) > _misread(found):
                is_stale = first is not None and _is_wrong((thread, frame, found))
                first = first if is_stale and self._active(first[0], statement) else (thread, frame, found)
            elif all_well(found) and not (_is_wrong(first) and self._active(first[0], statement)):
                first = thread, frame, found
            if not any(j.verdict in ("wrong", "unchecked") for j in first[2]):
                break
        if first and _misread(first[2]) and first[0].history.last is not None:
            first = *first[:2], with_stranger_read(self._case(first[0], statement), judge_statement) or first[2]
        return self._commit(*first) if first else []

    @staticmethod
    def _names_head(frame: Frame, statement: Statement) -> bool:
        keys = {names.whole_key(name) for name in names.symbols(statement.node)}
        return bool(keys & {*frame.heads, "p_star", "d_star"})

    def _active(self, thread: Thread, statement: Statement) -> bool:
        """Whether the notes are in the midst of this problem, so that no other excuses a false formula."""
        last = thread.history.last
        return (
            last is not None
            and not thread.frame.guessed
            and last.section == statement.section
            and not self._recalls(statement)
        )

    def _with_guess(self, thread: Thread, statement: Statement, may_guess: bool) -> tuple[Frame, list[Judgement]]:
        """Judges a formula; where it holds multipliers that no Lagrangian has named, works out which they are."""
        case = self._case(thread, statement)
        found = judge_statement(case)
        frame = thread.frame
        if any(j.passed or j.verdict == "wrong" for j in found) or frame.named or not may_guess:
            return frame, found
        unit = [s for s in self.notes.flow.around(statement, 0, 8) if s.paragraph <= statement.paragraph + 3]
        unit = [s for s in unit if isinstance(s.node, tree.Relation) and not is_membership(s.node)]
        own = [name for name in unknown_names(frame.scope, [statement.node]) if could_be_multiplier(name)]
        if not own or not unit or not known_in(frame, statement.node) and len(unit) < 2:
            return frame, found
        each = (distinct(list(filter(could_be_multiplier, unknown_names(frame.scope, [s.node])))) for s in unit)
        unknown = list({names.key(name): name for found in each for name in found}.values())
        unknown = unknown if len(unknown) <= len(frame.multipliers - frame.named) else distinct(own)

        def score(view: Frame) -> tuple[float, bool]:
            results = [judge_statement(Case(self.notes, view, s, sifting=True)) for s in unit]
            telling = [
                j
                for r in results
                for j in r
                if j.passed and j.goal and len(names_in(j.goal)) > 1 and names_in(j.goal) & view.named
            ]
            return len(telling), len(telling) >= len(unit)

        guessed = guess(frame, unknown, [s.node for s in unit], score, rescale=False)
        if guessed is None or guessed[1] < 1:
            return frame, found
        history = replace(thread.history, last=statement if guessed[1] > 1 else None)
        frame = replace(guessed[0], guessed=True)
        return frame, judge_statement(replace(case, frame=frame, history=history))


def _is_wrong(result: tuple[Thread, Frame, list[Judgement]] | None) -> bool:
    return result is not None and any(judgement.verdict == "wrong" for judgement in result[2])


def _misread(found: list[Judgement]) -> int:
    """How many parts a frame could not even read."""
    return sum(judgement.code == "unknown-symbol" for judgement in found)
