"""Mends one wrong formula: by small edits if there are any, else by the derived formula."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice

from sympy import Add, Expr

from derive.algebra.expr import AllOf, Compare, Implies, free_indices, names_in
from derive.algebra.normal import normal
from derive.check.judgement import Judgement
from derive.check.reading import known_in
from derive.repair.brackets import bracket_edits
from derive.repair.derived import (
    Comparison,
    are_alike,
    compare,
    derived_relations,
    derived_values,
    is_like_a_constraint,
)
from derive.repair.probe import Gap, Probe, Reading
from derive.repair.recheck import Outcome, is_declaration, recheck, region_of
from derive.repair.search import Search
from derive.repair.spelling import Spelling
from derive.repair.splices import Edit, edit, rewritten
from derive.repair.symbols import SymbolEdits, size_edits
from derive.repair.terms import (
    all_terms,
    coefficient_edits,
    limit_edits,
    number_edits,
    relation_edits,
    scaled,
    sense_edits,
    sign_edits,
)
from derive.check.sides import sides_of
from derive.notation import names
from derive.discourse.definitions import unwrapped
from derive.elaborate.sums import free_letters
from derive.prove import plausible
from derive.read import tree
from derive.read.document import Math
from derive.read.tree import Node

# The work allowed for one formula.
_MOST_PROBES = 160
_MOST_SIFTS = 12
_MOST_PROOFS = 4
_DEAREST = 5.5  # the cost of edits past which the derived formula is the clearer fix
_DEAREST_CLAIM = 3.6  # many relations hold at an optimum, so a dearer edit would meet one by chance
_NEAR = 2  # terms by which a formula differs from the correct one
_MOST_GUESSED = 3  # terms of a meaningless formula that derived ones may replace
_MOST_READINGS = 2  # of a meaningless formula, from which the search goes on


@dataclass
class Budget:
    """The work left for one document, in formulas read at sample points."""

    left: int
    sift: int = 4
    proof: int = 12


def _in_multipliers(judgement: Judgement, correct: Expr) -> Expr:
    """A step towards the dual function is judged against the Lagrangian, but is better mended towards its end."""
    assert judgement.case is not None and judgement.setting is not None
    frame = judgement.case.frame
    dual = frame.derivation.dual
    if judgement.code != "dual-mismatch" or dual is None or not names_in(correct) & frame.variables:
        return correct
    forms = (dual.objective, -dual.objective)
    return next((form for form in forms if plausible(Compare(form, "=", correct), judgement.setting)), correct)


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
            return self.first_proved(size_edits(judgement.node, self._case.frame))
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
            correct = judgement.correct if isinstance(judgement.correct, Expr) else None
            return _in_multipliers(judgement, correct) if correct is not None else None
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
            # A step on the way to the dual function may need symbols that the end of it has lost.
            is_step = known_in(self._case.frame, self._node) & self._case.frame.variables
            wanted |= frozenset(self._case.frame.scope.quantities if is_step else ())
        edits: list[Edit] = []
        goal, reshaping = self._judgement.goal, self._judgement.goal is None
        shown = (index.name for index in (() if goal is None else free_indices(goal)) if index.name[0] != "#")
        free = tuple(dict.fromkeys((*free_letters(self._judgement.statement.node), *shown)))
        eliminated = frozenset(equation.entry.name for equation in self._case.frame.derivation.eliminated)
        kinds = [number_edits, limit_edits, *(() if reshaping else (sense_edits, sign_edits))]
        kinds += [coefficient_edits] * (isinstance(self._node, tree.Relation) and not reshaping)
        for formula in self._formulas:
            for kind in kinds:
                edits += kind(text, formula)
            brackets_last = edit(0.6 * (reshaping and self._judgement.code != "unbound-index"))
            edits += (brackets_last + moved for moved in bracket_edits(text, formula))
            edits += SymbolEdits(text, formula, free, self._spelling, wanted, absent, eliminated, reshaping)
        if reshaping:
            edits += size_edits(self._node, self._case.frame)
        right = comparison.right if comparison and comparison.wrong else ()
        return [edit for edit in edits if not any(edit.lies_in(term.node.span) for term in right)]

    @property
    def _is_constraint(self) -> bool:
        return self._judgement.code == "extra-constraint"

    def _is_promising(self, reading: Reading, gap: Gap) -> bool:
        """A weaker claim must not pass for a fix, so an inequality with new numbers has to be tight somewhere."""
        assert self._probe.original is not None
        if gap.holds and self._is_constraint:
            return all(is_like_a_constraint(claim, self._case.frame) for claim in reading.claims)
        if gap.holds:
            old = self._probe.original.claims
            if names_in(AllOf(*reading.claims)) != names_in(AllOf(*old)):
                return True
            bounds = {claim.args[::2] for claim in old if isinstance(claim, Compare) and claim.sign != "="}
            new = [c for c in reading.claims if isinstance(c, Compare) and c.sign != "=" and c.args[::2] not in bounds]
            return not new or (gap.ties > 0 and all("=" in claim.sign for claim in new))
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
        dearest = _DEAREST_CLAIM if isinstance(self._node, tree.Relation) else _DEAREST
        relations: list[Edit] = []
        if isinstance(self._node, tree.Relation):
            may_weaken = isinstance(self._judgement.goal, Implies) or self._is_constraint
            relations += relation_edits(self._text, self._node, self._node.span, may_weaken)
        turned = [one for one in relations if one.cost < 1]
        search = Search(self._probe, self._is_promising, self._probes, dearest)
        terms = [term for formula in self._formulas for term in all_terms(formula) if names.number(term.node) != 0]
        # The right side of an equation is the likelier to be at fault.
        terms.sort(key=lambda term: term.node.span[1] < self._formulas[-1].span[0])
        found = self.first_proved(
            search.run(turned, terms, lambda: relations + self._edits()), sifted=self._for_some_samples
        )
        self._budget.left -= search.spent
        return found

    def _meaningful(self) -> Iterator[tuple[int, Edit]]:
        """The edits that give the formula a meaning, each with its distance from the correct one, the far ones last."""
        edits = {frozenset(one.splices): one for one in sorted(self._edits(), key=lambda one: one.cost)}
        further = []
        for one in [one for one in edits.values() if not one.clashes][: self._probes // 2]:
            self._budget.left -= 1
            distance = self._distance(self._probe.read(one.splices))
            if distance is not None and distance <= _NEAR:
                yield distance, one
            elif distance is not None:
                further.append((distance, one))
        yield from sorted(further, key=lambda pair: pair[0])[:_MOST_PROOFS]

    def _distance(self, reading: Reading | None) -> int | None:
        """The terms by which it differs from the correct formula: 0 where there is none. None if it means nothing."""
        if reading is None or reading.value is None or self._correct is None or reading.ctx.extra:
            return None if reading is None else 0
        if len(free_indices(reading.value)) != len(free_indices(self._correct)):
            return None
        gap = normal(reading.value - self._correct, {**self._case.frame.quantities, **reading.ctx.extra})
        return 0 if gap == 0 else len(Add.make_args(gap))

    def _given_a_meaning(self) -> Math | None:
        """First an edit that makes the formula mean something, then those that make it true."""
        faults: list[Judgement] = []
        waiting: list[Judgement] = []  # until it is clear that no single edit will do
        for distance, one in self._meaningful():
            outcome = self._outcome(one, sifting=True)
            if outcome and outcome.sound and (found := self.first_proved([one])):
                return found
            fault = outcome.fault if outcome else None
            if fault and fault.goal is not None and fault.case and len(faults) < _MOST_READINGS:
                faults.append(replace(fault, case=replace(fault.case, sifting=False)))
                if 0 < distance <= _NEAR and (found := self._further(faults[-1])):
                    return found
                waiting += [faults[-1]] * (not 0 < distance <= _NEAR)
            if self._sifts <= 0:
                break
        return next(filter(None, map(self._further, waiting)), None)

    def _further(self, fault: Judgement) -> Math | None:
        mender = Mender(fault, self._budget, self._probes // 3)
        return mender._searched() if mender._probe.original else None

    def _derived(self) -> Iterator[Edit]:
        self._proofs = max(self._proofs, 2)
        if isinstance(self._node, tree.Relation):
            return derived_relations(self._judgement, self._node, self._spelling)
        # A derivative that is set to zero is a condition, which its own formula would not replace.
        if self._comparison is None or self._correct is None or names.number(self._node) == 0:
            return iter(())
        if self._judgement.goal is None and len(self._comparison.wrong) > _MOST_GUESSED:
            return iter(())
        is_guess = self._judgement.goal is None and not self._comparison.right
        if is_guess and not are_alike(known_in(self._case.frame, self._node), names_in(self._correct)):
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
        for one in islice(edits, _MOST_SIFTS):
            if sifted and not ((trial := self._outcome(one, sifting=True)) and trial.sound):
                continue
            outcome = self._outcome(one, sifting=False)
            if outcome and outcome.sound and not self._is_empty(outcome):
                self.edit = one
                return outcome.math
            if self._proofs <= 0:
                break
        return None

    def _is_empty(self, outcome: Outcome) -> bool:
        """A claim about the optimum must not turn into one that holds of anything."""
        is_claim = isinstance(self._node, tree.Relation) and len(self._formulas) == 2
        is_plain = any(isinstance(side, tree.Name | tree.Number) for side in self._formulas)
        return is_claim and is_plain and any(verdict.code == "identity" for verdict in outcome.verdicts)
