"""The small edits that mend one false or meaningless formula, the cheapest first."""

from collections import defaultdict
from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property

from sympy import Expr

from derive.algebra.expr import free_indices, names_in
from derive.discourse.stances import is_simple
from derive.notation import names
from derive.notation.binding import free_letters, sides_of, unwrapped
from derive.read import tree
from derive.read.tree import Node
from derive.readings.sift import sift
from derive.repair.brackets import bracket_edits
from derive.repair.probe import Gap, Probe
from derive.repair.retrial import Retrial
from derive.repair.search import Search
from derive.repair.spelling import Spelling
from derive.repair.splices import Edit, edit, instead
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
from derive.roles.steps import Malformed, NoClaim, Reversed

_MOST_PROBES = 90
_DEAREST = 4.0
_DEAREST_CLAIM = 2.5  # many relations hold at an optimum, so a dearer edit would meet one by chance


def _with_repeats(text: str, edits: list[Edit]) -> list[Edit]:
    """A wrong symbol is often wrong wherever it stands."""
    alike = defaultdict(list)
    for one in (one for one in edits if len(one.splices) == 1 and one.splices[0].start < one.splices[0].end):
        alike[text[one.splices[0].start : one.splices[0].end], one.splices[0].text].append(one)
    repeated = ({one.splices[0]: one.cost for one in group} for group in alike.values())
    return edits + [edit(min(costs.values()) + 0.2, *costs) for costs in repeated if len(costs) > 1]


class Mender:
    def __init__(self, retrial: Retrial, spelling: Spelling) -> None:
        self._retrial, self._spelling, self._text = retrial, spelling, retrial.target.math.text
        self._way, self._broken = retrial.outcome.way, retrial.outcome.broken
        self.dearest = _DEAREST_CLAIM if isinstance(self._node, tree.Relation) else _DEAREST  # may be lowered meanwhile

    def edits(self) -> Iterator[Edit]:
        """Those that hold at the sample points."""
        step = self._retrial.outcome.step
        is_turned = getattr(step, "code", "") == "wrong-sense" or isinstance(
            getattr(getattr(step, "ways", None), "obstacle", None), Reversed
        )
        if is_turned:
            return self._holding(self._turnings())
        if isinstance(step, Malformed):
            return self._holding(list(size_edits(step.node, self._spelling)))
        if self._way is None or self._broken is None:
            return self._holding(_with_repeats(self._text, self._reshapings()))
        return self._searched(Probe(self._retrial, self._way, self._broken))

    def retyped(self) -> Edit | None:
        """The derived formula in the place of the written one."""
        correct = self._way.correct if self._way else None
        if not isinstance(correct, Expr) or self._retrial.is_of_definition or names.number(self._node) == 0:
            return None
        if not names_in(correct) <= self._spelling.scope.quantities.keys():
            return None
        return edit(_DEAREST, instead(self._node, self._spelling.printed(correct), printed=True))

    @cached_property
    def _node(self) -> Node:
        """The relation, or the one side, in which the fault lies."""
        retrial = self._retrial
        node = sides_of(retrial.target.node)[1] if retrial.is_of_definition else retrial.outcome.step.node
        if isinstance(node, tree.Relation) and (self._way is None or self._way.written is None):
            return node
        node = unwrapped(sides_of(node)[-1])[1]
        bare = names.bare(node)
        return bare.arguments[0] if isinstance(bare, tree.Call) and bare.function == "sign" else node

    @cached_property
    def _formulas(self) -> list[Node]:
        """With the side before it, where it is the first link of a chain."""
        sides = sides_of(self._retrial.target.node)
        is_link = self._way is not None and self._way.written is None and not self._retrial.is_of_definition
        before = sides[:1] * (is_link and sides[1:2] == [self._node] and sides[0].span[0] >= self._retrial.region[0])
        return [*before, *sides_of(self._node)]

    def _holding(self, edits: list[Edit]) -> Iterator[Edit]:
        distinct = {frozenset(one.splices): one for one in sorted(edits, key=lambda one: -one.cost) if not one.clashes}
        for one in sorted(distinct.values(), key=lambda one: one.cost)[: _MOST_PROBES // 3]:
            step = self._retrial.step(self._retrial.drafted(one)) if one.cost <= self.dearest else None
            if step and (isinstance(step, NoClaim) or sift(step).status == "holds"):
                yield one

    def _turnings(self) -> list[Edit]:
        """For faults of sense: min for max, a relation or an infinity turned round, or an objective negated."""
        node, region = self._retrial.target.node, self._retrial.region
        edits = list(sense_edits(self._text, node))
        for part in tree.walk(node):
            if isinstance(part, tree.Relation):
                start = region[0] if part is not node else 0
                edits += relation_edits(self._text, part, (start, region[1]), may_weaken=False)
        edits += filter(None, (scaled(self._text, term, Fraction(-1)) for term in all_terms(self._formulas[-1])))
        return [*edits, *sign_edits(self._text, self._formulas[-1])]

    def _symbol_edits(self, formula: Node, reshaping: bool) -> SymbolEdits:
        case, goal = self._retrial.case, self._broken.goal if self._broken else None
        correct = self._way.correct if self._way else None
        absent = frozenset(() if correct is None else names_in(correct) - case.known_in(self._node))
        shown = (index.name for index in (() if goal is None else free_indices(goal)) if index.name[0].isalpha())
        free = tuple(dict.fromkeys((*free_letters(self._retrial.target.node), *shown)))
        wanted = frozenset(names_in(correct)) if isinstance(correct, Expr) and goal is not None else None
        wanted = wanted and wanted | names_in(goal)
        unknown = (
            {names.key(name) for name in case.undefined_in(formula)} if case.world.posed and goal is None else set()
        )
        strangers = tuple(name for name in names.symbols(formula) if names.key(name) in unknown)
        return SymbolEdits(self._text, formula, free, self._spelling, wanted, absent, reshaping, strangers)

    def _reshapings(self) -> list[Edit]:
        edits = list(size_edits(self._node, self._spelling))
        for formula in self._formulas:
            edits += (*number_edits(self._text, formula), *self._symbol_edits(formula, True))
            edits += (edit(0.3) + moved for moved in bracket_edits(self._text, formula))
        return edits

    def _other_edits(self) -> Iterator[Edit]:
        """All but the signs and coefficients of single terms, which the search works out."""
        kinds = [number_edits, limit_edits, sense_edits, sign_edits, bracket_edits]
        for formula in self._formulas:
            for kind in (*kinds, *[coefficient_edits] * isinstance(self._node, tree.Relation)):
                yield from kind(self._text, formula)
            if not (is_simple(self._node) and any(names.number(side) is not None for side in self._formulas)):
                yield from self._symbol_edits(formula, False)

    def _searched(self, probe: Probe) -> Iterator[Edit]:
        relations = []
        if isinstance(self._node, tree.Relation):
            may_weaken = bool(self._retrial.case.stance.premises) or self._retrial.unit.sketch is not None
            relations = list(relation_edits(self._text, self._node, self._node.span, may_weaken))

        def is_promising(one: Edit, gap: Gap) -> bool:
            """A weaker claim must not pass for a fix, so an inequality with new terms has to be tight somewhere."""
            return gap.holds and (bool(gap.ties) or one in relations or self._retrial.unit.sketch is not None)

        terms = [term for formula in self._formulas for term in all_terms(formula) if names.number(term.node) != 0]
        # The right side of an equation is the likelier to be at fault.
        terms.sort(key=lambda term: term.node.span[1] < self._formulas[-1].span[0])
        search = Search(probe, is_promising, _MOST_PROBES, lambda: self.dearest)
        return search.run(
            [one for one in relations if one.cost < 1],
            terms,
            lambda: _with_repeats(self._text, [*relations, *self._other_edits()]),
        )
