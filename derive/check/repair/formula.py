"""Mends one wrong formula: by small edits if there are any, else by the derived formula."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

from sympy import Expr

from derive.algebra.expr import Compare, Implies, free_indices, names_in
from derive.check.judgement import Judgement
from derive.check.reading import known_in
from derive.check.repair.brackets import bracket_edits
from derive.check.repair.derived import Comparison, compare, derived_relations, derived_values
from derive.check.repair.probe import Gap, Probe, Reading
from derive.check.repair.recheck import Outcome, is_declaration, recheck, region_of
from derive.check.repair.search import Search
from derive.check.repair.spelling import Spelling
from derive.check.repair.splices import Edit, rewritten
from derive.check.repair.symbols import SymbolEdits, size_edits
from derive.check.repair.terms import all_terms, number_edits, relation_edits, scaled, sense_edits, sign_edits
from derive.check.values import sides_of
from derive.interpret import names
from derive.interpret.definitions import unwrapped
from derive.read import tree
from derive.read.document import Math
from derive.read.tree import Node

# The work allowed for one formula.
_MOST_PROBES = 160
_MOST_SIFTS = 12
_MOST_PROOFS = 4
_MOST_READINGS = 2  # of a meaningless formula, from which the search goes on


@dataclass
class Budget:
    """The work left for one document, in formulas read at sample points."""

    left: int
    sift: int = 4
    proof: int = 12


class Mender:
    def __init__(self, judgement: Judgement, budget: Budget, probes: int = _MOST_PROBES) -> None:
        assert judgement.case is not None
        self._judgement, self._case, self._budget = judgement, judgement.case, budget
        self._math, self._text = judgement.statement.math, judgement.statement.math.text
        self._spelling = Spelling(replace(judgement.case, statement=judgement.statement))
        self._probes, self._sifts, self._proofs = min(probes, budget.left), _MOST_SIFTS, _MOST_PROOFS
        self.edit: Edit | None = None  # the one edit that mended it, if one did

    def run(self) -> Math | None:
        judgement = self._judgement
        if is_declaration(judgement):
            return self.first_proved(size_edits(judgement.node, self._case.frame.primal.sizes))
        if judgement.code == "wrong-sense" or isinstance(self._node, tree.Cases):
            return self.first_proved(self._turnings(), sifted=True)
        if judgement.goal is None:
            return self._given_a_meaning() or self.first_proved(self._derived())
        if self._probe.original is None or not self._probe.original.claims:
            return self.first_proved(self._turnings(), sifted=True)
        return self._searched() or self.first_proved(self._derived())

    @cached_property
    def _node(self) -> Node:
        """The relation, or the one side, in which the fault lies."""
        node = self._judgement.node
        if isinstance(node, tree.Relation) and self._judgement.written is None:
            return node
        node = unwrapped(sides_of(node)[0][-1])[1] or node
        bare = names.bare(node)
        return bare.arguments[0] if isinstance(bare, tree.Call) and bare.function == "sign" else node

    @cached_property
    def _formulas(self) -> list[Node]:
        return [side for side in sides_of(self._node)[0] if side is not None]

    @cached_property
    def _probe(self) -> Probe:
        goal, target = self._judgement.goal, None
        claim = goal.args[1] if isinstance(goal, Implies) else goal
        if isinstance(claim, Compare) and claim.sign == "=" and not isinstance(self._node, tree.Relation):
            target = claim.left if self._judgement.written is None else claim.right
        return Probe(self._judgement, self._node, target)

    @cached_property
    def _correct(self) -> Expr | None:
        """What a side should be. A meaningless one is taken for what its symbols suggest."""
        judgement, frame = self._judgement, self._case.frame
        if isinstance(self._node, tree.Relation):
            return None
        if judgement.goal is not None:
            return judgement.correct if isinstance(judgement.correct, Expr) else None
        first = sides_of(judgement.statement.node)[0][0]
        if isinstance(first, tree.Derivative):
            reading = self._probe.lowered(first)
            return reading.value if reading else None
        if known_in(frame, self._node) & frame.variables or frame.derivation.dual is None:
            return frame.lagrangian
        sketch = self._case.sketch
        sign = frame.sign if sketch is None or not sketch.sense else 1 if sketch.sense == "max" else -1
        return sign * frame.derivation.dual.objective

    @cached_property
    def _comparison(self) -> Comparison | None:
        return None if self._correct is None else compare(self._probe, self._correct, self._case.frame)

    def _turnings(self) -> Iterator[Edit]:
        """For faults of sense: min for max, a relation or an infinity turned round, or an objective negated."""
        node, region = self._judgement.statement.node, region_of(self._judgement)
        edits = list(sense_edits(self._text, node))
        for part in tree.walk(node):
            if isinstance(part, tree.Relation):
                start = region[0] if part is not node else 0
                edits += relation_edits(self._text, part, (start, region[1]), may_weaken=False)
        for formula in self._formulas if len(self._formulas) == 1 else self._formulas[-1:]:
            edits += filter(None, (scaled(self._text, term, Fraction(-1)) for term in all_terms(formula)))
            edits += sign_edits(self._text, formula)
        return iter(sorted((edit for edit in edits if edit.lies_in(region)), key=lambda edit: edit.cost))

    def _edits(self) -> list[Edit]:
        """All but those of signs and coefficients. Terms that are right as they stand are left alone."""
        text, comparison = self._text, self._comparison
        wanted = frozenset(names_in(comparison.lacking)) if comparison else None
        correct = self._judgement.correct if self._correct is None else self._correct
        absent = frozenset(() if correct is None else names_in(correct) - known_in(self._case.frame, self._node))
        if wanted is not None and not wanted & self._case.frame.variables:
            wanted |= known_in(self._case.frame, self._node) & self._case.frame.variables
        edits: list[Edit] = []
        if isinstance(self._node, tree.Relation):
            edits += relation_edits(text, self._node, self._node.span, isinstance(self._judgement.goal, Implies))
        for formula in self._formulas:
            for kind in (sense_edits, sign_edits, number_edits, bracket_edits):
                edits += kind(text, formula)
            edits += SymbolEdits(text, formula, self._judgement.statement.node, self._spelling, wanted, absent)
        if self._judgement.goal is None:
            edits += size_edits(self._node, self._case.frame.primal.sizes)
        right = comparison.right if comparison and comparison.wrong else ()
        return [edit for edit in edits if not any(edit.lies_in(term.node.span) for term in right)]

    def _is_promising(self, reading: Reading, gap: Gap) -> bool:
        """An inequality must be tight somewhere, or a weaker one would pass for a fix."""
        if gap.holds:
            return gap.ties > 0 or not any(isinstance(c, Compare) and c.sign in ("<=", ">=") for c in reading.claims)
        return self._for_some_samples and gap.ties > self._original_ties

    @cached_property
    def _for_some_samples(self) -> bool:
        """Whether the words around it may restrict it to support vectors, as in b = y_k - w·x_k."""
        goal = self._judgement.goal
        shown = [index for index in free_indices(goal) if not index.name.startswith("#")]
        return self._judgement.code == "false-claim" and isinstance(goal, Compare) and goal.sign == "=" and bool(shown)

    @cached_property
    def _original_ties(self) -> int:
        return self._probe.gap(self._probe.original).ties

    def _searched(self) -> Math | None:
        search = Search(self._probe, self._is_promising, self._probes)
        terms = [term for formula in self._formulas for term in all_terms(formula) if names.number(term.node) != 0]
        # The right side of an equation is the likelier to be at fault.
        terms.sort(key=lambda term: term.node.span[1] < self._formulas[-1].span[0])
        found = self.first_proved(search.run(terms, self._edits), sifted=self._for_some_samples)
        self._budget.left -= search.spent
        return found

    def _given_a_meaning(self) -> Math | None:
        """First an edit that makes the formula mean something, then those that make it true."""
        edits = sorted((edit for edit in self._edits() if not edit.clashes), key=lambda edit: edit.cost)
        faults: list[Judgement] = []
        for edit in edits[: self._probes]:
            self._budget.left -= 1
            if not self._has_meaning(edit) or (outcome := self._outcome(edit, sifting=True)) is None:
                continue
            if outcome.sound and (found := self.first_proved([edit])):
                return found
            fault = outcome.fault
            if fault and fault.goal is not None and fault.case and len(faults) < _MOST_READINGS:
                faults.append(replace(fault, case=replace(fault.case, sifting=False)))
            if not self._sifts:
                break
        menders = [Mender(fault, self._budget, self._probes // 4) for fault in faults]
        found = next(filter(None, (mender._searched() for mender in menders if mender._probe.original)), None)
        if found is None and menders and self._correct is not None and not isinstance(self._node, tree.Relation):
            return self.first_proved(self._derived()) or menders[0].first_proved(menders[0]._derived())
        return found

    def _has_meaning(self, edit: Edit) -> bool:
        reading = self._probe.read(edit.splices)
        if reading is None or reading.value is None or self._correct is None:
            return reading is not None
        return len(free_indices(reading.value)) == len(free_indices(self._correct))

    def _derived(self) -> Iterator[Edit]:
        self._proofs = max(self._proofs, 2)
        if isinstance(self._node, tree.Relation):
            return derived_relations(self._judgement, self._node, self._spelling)
        if self._comparison is None or self._correct is None:
            return iter(())
        return derived_values(self._probe, self._comparison, self._correct, self._spelling)

    def _outcome(self, edit: Edit, sifting: bool) -> Outcome | None:
        if edit.clashes or not edit.splices or not edit.lies_in(region_of(self._judgement)):
            return None
        math = rewritten(self._math, edit.splices, self._spelling)
        if math is None:
            return None
        self._sifts -= sifting
        self._proofs -= not sifting
        self._budget.left -= self._budget.sift if sifting else self._budget.proof
        return recheck(self._judgement, math, sifting)

    def first_proved(self, edits: Iterable[Edit], sifted: bool = False) -> Math | None:
        for edit in islice(edits, _MOST_SIFTS):
            if sifted and not ((trial := self._outcome(edit, sifting=True)) and trial.sound):
                continue
            outcome = self._outcome(edit, sifting=False)
            if outcome and outcome.sound and not self._is_empty(outcome):
                self.edit = edit
                return outcome.math
            if self._proofs <= 0:
                break
        return None

    def _is_empty(self, outcome: Outcome) -> bool:
        """A claim about the optimum must not turn into one that holds of anything."""
        is_claim = isinstance(self._node, tree.Relation) and len(self._formulas) == 2
        is_plain = any(isinstance(side, tree.Name | tree.Number) for side in self._formulas)
        return is_claim and is_plain and any(verdict.code == "identity" for verdict in outcome.verdicts)
