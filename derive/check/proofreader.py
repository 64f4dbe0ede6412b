"""Walks through a document and hands each statement to the first role that fits it."""

from derive.algebra.normal import TooLarge
from derive.check.judgement import Judgement, unchecked
from derive.check.lints import unframed
from derive.check.placing.cascades import without_cascades
from derive.check.placing.claims import names_head, place_claim
from derive.check.placing.duals import as_dual_function, place_dual
from derive.check.placing.lagrangians import place_lagrangian
from derive.check.placing.primals import place_primal
from derive.check.placing.threads import Threads
from derive.check.reading import known_in, optimised_in
from derive.check.sides import names_lagrangian
from derive.interpret import names
from derive.interpret.notes import Notes
from derive.interpret.reading import marked_primals
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement
from derive.read import tree

_UPSTREAM = ("definition-mismatch", "primal-mismatch")  # found while a later formula is judged


class Proofreader:
    def __init__(self, notes: Notes) -> None:
        self.notes = notes
        self.threads = Threads(notes)
        self._marked = marked_primals(notes)

    def run(self) -> list[Judgement]:
        statements = self.notes.flow.statements
        opening = {sketch.statement: sketch for sketch in self.notes.sketches}
        # "Find α ∈ R^n such that" is judged with the problem that it announces.
        announced = {s for sketch in self.notes.sketches for s, _ in sketch.domain if s is not sketch.statement}
        done: set[Statement] = set()
        judgements: list[Judgement] = []
        for statement in (*(s for s in statements if s not in announced), *(s for s in statements if s in announced)):
            if statement not in done:
                found = self._within_limits(statement, opening.get(statement))
                done.update(j.statement for j in found)
                judgements += found
        judgements = without_cascades(self.threads.recent, judgements)
        blamed = {judgement.statement for judgement in judgements if judgement.code in _UPSTREAM}
        return self.threads.lints.applied([j for j in judgements if j.statement not in blamed or j.code in _UPSTREAM])

    def _within_limits(self, statement: Statement, sketch: Sketch | None) -> list[Judgement]:
        try:
            return self._judge(statement, sketch)
        except (TooLarge, RecursionError):
            return [unchecked(statement, "undecided", "not checked: it grows past the limit on terms")]

    def _judge(self, statement: Statement, sketch: Sketch | None) -> list[Judgement]:
        threads = self.threads
        found: list[Judgement] = []
        if not statement.is_mention and not isinstance(statement.node, tree.Unreadable):
            found = place_primal(threads, sketch, marked=True) if sketch and sketch in self._marked else []
            found = found or place_lagrangian(threads, statement)
            found = found or (self._problem(sketch) if sketch else self._dual_function(statement))
            found = found or place_claim(threads, statement)
            if all(judgement.code == "definition" for judgement in found) and self._is_claim_all_the_same(statement):
                return [unchecked(statement, "no-problem", "it was not matched to any primal problem")]
        return found or [unframed(statement, bool(threads.recent or self.notes.sketches))]

    def _dual_function(self, statement: Statement) -> list[Judgement]:
        """One that comes straight after the primal, with no Lagrangian to name its multipliers."""
        current, sketch = self.threads.current, as_dual_function(statement)
        return place_dual(self.threads, sketch) if current and sketch and not current.frame.named else []

    def _is_claim_all_the_same(self, statement: Statement) -> bool:
        """A Lagrangian or a dual function is never a mere definition."""
        if not isinstance(statement.node, tree.Relation) or not self.notes.sketches:
            return False
        name, arguments = names.head(statement.node.sides[0]) or (None, None)
        weights = [argument for argument in arguments or () if argument.letter in ("alpha", "lambda", "mu", "nu")]
        is_lagrangian = name is not None and names_lagrangian(name) and len(arguments or ()) > len(weights)
        return bool(weights) and (is_lagrangian or as_dual_function(statement) is not None)

    def _problem(self, sketch: Sketch) -> list[Judgement]:
        """A dual or a new primal; nothing where it only looks like a problem."""
        threads, node = self.threads, sketch.statement.node
        if threads.current is None:
            return place_dual(threads, sketch) or place_primal(threads, sketch)
        frame = threads.current.frame
        solved = node.sides[0] if sketch.by_words and isinstance(node, tree.Relation) else None
        if isinstance(solved, tree.Name) and known_in(frame, solved):
            return []  # b = y_i - w·x_i such that 0 < α_i < C
        listed = optimised_in(frame, sketch)
        over_variables = listed & frame.variables and not listed & frame.named
        if not over_variables and (found := place_dual(threads, sketch)):
            return found
        if known_in(frame, node) & frame.named and (names_head(frame, sketch.statement) or not sketch.constraints):
            return []  # min_w L(w, α) is a value of the current problem
        return place_primal(threads, sketch)
