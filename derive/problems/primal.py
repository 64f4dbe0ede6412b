"""Reads a sketched problem as a Problem: its symbols' roles, shapes and facts, then its formulas."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Literal

from sympy import Add, Expr, Tuple

from derive.algebra.expr import Compare, Condition, Entry, Opaque, Total, names_in
from derive.algebra.quantity import Role
from derive.discourse.definitions import Definition
from derive.discourse.notes import Notes
from derive.discourse.sketches import Sketch
from derive.discourse.statements import Statement
from derive.duality.problem import Constraint, Problem
from derive.elaborate.conditions import comparisons
from derive.elaborate.lowering import context
from derive.elaborate.ranks import cheapest, rank_costs
from derive.elaborate.reading import declared_shapes, quantity_of
from derive.elaborate.scope import Context, Env, Limit, Pending, Scope, Slip
from derive.elaborate.symbols import slice_side
from derive.elaborate.tensor import ShapeError, Tensor, UnboundIndex, Unlowerable
from derive.elaborate.unfold import Unfolding, has_positions
from derive.notation import names
from derive.notation.binding import free_letters
from derive.notation.declarations import size_name
from derive.notation.letters import FEATURE_MAPS
from derive.problems import fidelity
from derive.problems.axes import name_axes
from derive.problems.facts import as_matrix_variable, with_facts
from derive.problems.omissions import label_matrix, linear_model, with_lost_indices
from derive.problems.parts import abbreviations, is_aside, is_domain, needed_abbreviations, unnamed, with_definitions
from derive.problems.strays import with_strays
from derive.problems.variables import INTERCEPTS, variables_of
from derive.read import tree
from derive.read.tree import Name, Node

_COUNTS = ("n", "N", "m", "M", "ell", "l")
_RECENT = 60  # statements
_WEAKENED = {"<": "<=", ">": ">="}


@dataclass(frozen=True)
class Primal:
    problem: Problem
    sketch: Sketch
    sizes: frozenset[str]
    sources: tuple[Statement, ...]  # where each constraint is written
    assuming: tuple[str, ...]
    mapped: bool  # the samples pass through a feature map
    slips: tuple[tuple[Statement, Slip], ...]
    supplied: tuple[Definition, ...] = ()  # the definitions that were assumed
    facts: tuple[Condition, ...] = ()  # of the data, beyond what a Quantity can say
    strict: tuple[Compare, ...] = ()  # the constraints that are written with < or >
    doubts: tuple[str, ...] = ()  # liberties that may have made it another problem


def _tells_groups_apart(objective: Expr) -> bool:
    """In C_1 Σ_i ξ_i + C_2 Σ_l ξ_l the index letters stand for two groups of samples."""
    in_terms = [term.atoms(Total) for add in objective.atoms(Add) for term in add.args]
    sums = [total for totals in in_terms if len(totals) == 1 for total in totals if len(total.indices) == 1]
    entries = {total.body for total in sums if isinstance(total.body, Entry)}
    return len(entries) > len({entry.name for entry in entries})


class _Reader:
    def __init__(self, notes: Notes, sketch: Sketch, literal: bool) -> None:
        self.notes, self.sketch, self.at, self.literal = notes, sketch, sketch.statement, literal
        supplied = dict(filter(None, (linear_model(notes, sketch), label_matrix(notes, sketch))))
        self.assuming, self.supplied = list(supplied.values()), tuple(supplied)
        notes = self.notes = notes.defining(None, list(supplied))
        listed = set(map(names.key, sketch.variables))
        self.spelt_out = abbreviations(notes, self.at, listed) if literal else needed_abbreviations(notes, sketch)
        written = [(statement, unnamed(node)) for statement, node in sketch.relations]
        for _, node in written:
            if isinstance(node, tree.Unreadable):
                raise Unlowerable(f"one of its constraints cannot be read: {node.reason}", node)
        relations = [(s, node) for s, node in written if not is_aside(notes, node, s, listed)]
        objective = self._parts(sketch.objective)
        constraints = [part for _, node in relations for part in self._parts(node)]
        found = variables_of(notes, sketch, objective, constraints, literal)
        self.variables = [key for key in found if key not in self.spelt_out]
        if not self.variables:
            raise Unlowerable("it does not say what the variables are", sketch.objective)
        relations = [(statement, node) for statement, node in relations if self._has_variable(node)]
        self.relations: list[tuple[Statement, Node]] = []
        self.slips: list[tuple[Statement, Slip]] = []
        for statement, node in relations:
            mended, lost = with_lost_indices(notes, statement, node, set(self.variables))
            self.relations.append((statement, mended))
            self.slips += [(statement, Slip("index", name, 0)) for name in lost]
        self.nodes = objective + [part for _, node in self.relations for part in self._parts(node)]
        self.symbols = [name for node in self.nodes for name in names.symbols(node)]
        self.called = {names.key(name) for node in self.nodes for name, _ in names.calls(node)}
        self.sizes = self._size_letters()
        fidelity.check_domains(notes, [pair for pair in written if literal or not is_domain(pair[1])], self.variables)
        if not literal:  # a problem file is refused for any stray declaration
            fidelity.check_whole_numbers(notes, self.at, self.variables)
        else:
            fidelity.check_quantifiers(written)
            if not sketch.variables:
                fidelity.check_guessed(sketch.objective, self.variables)
            left_out = [pair for pair in written if pair not in relations]
            fidelity.check_left_out(left_out, self.variables, set(map(names.key, self.symbols)))

    def _parts(self, node: Node) -> list[Node]:
        return with_definitions(self.notes, node, self.at, self.spelt_out)

    def _has_variable(self, node: Node) -> bool:
        keys = {names.key(name) for part in self._parts(node) for name in names.symbols(part)}
        return any(v in keys or v.rpartition("_")[0] in keys for v in self.variables)

    def _size_letters(self) -> frozenset[str]:
        parts = [part for node in self.nodes for part in tree.walk(node)]
        divisors = {names.key(n) for p in parts if isinstance(p, tree.Quotient) for n in names.symbols(p.bottom)}
        valued = {names.key(n) for n in self.symbols if n.below or n.above}
        own = {size_name(p.above) for p in parts if isinstance(p, tree.Big)}
        plain = {letter for letter in self.notes.sizes if letter in _COUNTS or letter in own}
        return frozenset((plain | (divisors & {*_COUNTS, *self.notes.sizes})) - set(self.variables) - valued)

    def _is_symbol(self, name: Name) -> bool:
        key = names.key(name)
        if key in self.variables:
            return True
        family = any(v.removeprefix(key + "_").isdigit() for v in self.variables)
        is_map = name.letter in FEATURE_MAPS and key in self.called
        is_chosen = any(isinstance(script, Name) and names.indices(script) for script in name.below)  # w_{y_i}
        if key in self.sizes or key in self.spelt_out or family or is_map or is_chosen:
            return False
        if key == "e" or (key == "I" and not names.indices(name)):
            return bool(names.indices(name)) or bool(self.notes.declarations(key, self.at, 20))
        defined = self.notes.definitions.of(key, None, self.at)[:1]
        return not any(any(map(names.is_dots, tree.walk(d.body))) and not any(names.symbols(d.body)) for d in defined)

    def _start(self, ranks: dict[str, int]) -> Context:
        ctx = context(Scope(self.notes, sizes=self.sizes), self.at, ranks)
        ctx.variables, ctx.literal = frozenset(self.variables), self.literal
        return ctx

    def _attempt(self, ctx: Context) -> tuple[Tensor, list[tuple[Statement, Pending]]]:
        objective = ctx.value(self.sketch.objective, Env())
        if objective.rank:
            raise ShapeError(f"the objective is {objective.kind}, not a number", self.sketch.objective)
        if ctx.free:
            raise UnboundIndex(f"nothing binds the index {next(iter(ctx.free))}", self.sketch.objective)
        pending = []
        for statement, node in self.relations:
            ctx.free, ctx.partitions, ctx.outer_letters = {}, {}, set(free_letters(node))
            slipped = len(ctx.slips)
            pending += [(statement, part) for part in comparisons(ctx, node, Env())]
            if ctx.free and any(slip.kind == "spread" for slip in ctx.slips[slipped:]):
                raise ShapeError("a constraint adds a vector to a number", node)
            unranged = dict(ctx.free)
            for span in statement.ranges:
                slots = [unranged.pop(i) for i in map(names.index_letter, span.indices) if i in unranged]
                ctx.limits += [Limit(slot, span.first, span.last, span) for slot in slots]
        listed = set(map(names.key, self.sketch.variables))
        for key in self.variables:
            if key not in ctx.opened and (key in listed or not listed):
                raise Unlowerable(f"its variable {key} does not occur in it", self.sketch.objective)
        return objective, pending

    def _sliced(self) -> dict[str, str]:
        """For each a_i that the prose calls a row or a column of a declared matrix A, that matrix."""
        keys = {names.key(name) for name in self.symbols if len(names.indices(name)) == 1 and name.letter.islower()}
        return {
            key: key.upper()
            for key in sorted(keys - set(self.variables))
            if any(len(d.dimensions or ()) == 2 for d in self.notes.declarations(key.upper(), self.at))
            and slice_side(self.notes, key, self.at)
        }

    def read(self) -> Primal:
        sliced = self._sliced() if self.literal else {}
        declared = declared_shapes(self.notes, self.at, [*self.symbols, *map(Name, sliced.values())])
        intercepts = set(INTERCEPTS) & set(self.variables[1:])
        costs = rank_costs(self.nodes, self._is_symbol, declared, intercepts, binding=self.literal)
        costs = {key: own for key, own in costs.items() if key not in sliced} | {m: {2: 0.0} for m in sliced.values()}
        ctx, (objective, pending) = cheapest(costs, self._start, self._attempt)
        self.variables = [key for key in self.variables if key in ctx.opened]
        self.named = name_axes(ctx, self.notes, [key for key in map(names.key, self.symbols) if key in self.sizes])
        if self.literal:
            fidelity.check_ranges(ctx)
            fidelity.check_lengths(ctx, declared)
            fidelity.check_bars(ctx)
        return self._primal(ctx, objective.at(), [(statement, part()) for statement, part in pending])

    def _primal(self, ctx: Context, objective: Expr, written: list[tuple[Statement, Condition]]) -> Primal:
        variables = set(self.variables)
        written = [(s, relation) for s, relation in written if names_in(relation) & variables or relation.has(Opaque)]
        if _tells_groups_apart(objective):
            raise Unlowerable("it tells groups of samples apart by their index letters", self.sketch.objective)
        if any(getattr(relation, "sign", "") == "!=" for _, relation in written):
            raise Unlowerable("it has a constraint with ≠", self.sketch.objective)
        relations = [relation for _, relation in written]
        quantities, assuming = [], list(self.assuming)
        for key in [*self.variables, *(key for key in ctx.opened if key not in variables)]:
            opened = ctx.opened[key]
            role: Role = "variable" if key in variables else "function" if opened.function else "data"
            quantity = replace(quantity_of(key, opened.name, opened.dims), role=role)
            if role == "variable":
                quantity = as_matrix_variable(quantity, self.notes, self.at, relations)
            if opened.picks:
                quantity = replace(quantity, picks=(tuple(dim.size for dim in opened.picks[0]), opened.picks[1]))
            elif opened.classes_of and self.literal:
                quantity = replace(quantity, classes_of=opened.classes_of)
            elif quantity.role == "data":
                quantity, assumed = with_facts(quantity, self.notes, self.at, objective, relations, variables)
                assuming += [assumed] * bool(assumed)
            quantities.append(quantity)
        if any(map(has_positions, (objective, *relations))):
            if any(dim.length and not dim.name.isdigit() for dim in ctx.dims):
                raise Unlowerable("it has both numbered variables and a sum over all of them", self.sketch.objective)
            unfolding = Unfolding((objective, *relations), {q.name: q for q in quantities}, {})
            objective = unfolding.value(objective)
            written = [(s, part) for s, relation in written for part in unfolding.conditions(relation)]
            used = names_in(Tuple(objective, *(relation for _, relation in written)))
            quantities = [q for q in unfolding.quantities.values() if q.name in used or q.role == "function"]
        strict = tuple(r for _, r in written if isinstance(r, Compare) and r.sign in _WEAKENED)
        relations = [Compare(r.left, _WEAKENED[r.sign], r.right) if r in strict else r for _, r in written]
        sense: Literal["min", "max"] = "max" if self.sketch.sense == "max" else "min"
        problem = Problem(sense, objective, tuple(map(Constraint, relations)), tuple(quantities))
        statements = [self.at, *(statement for statement, _ in self.relations)]
        slips = [(s, slip) for slip in ctx.slips for s in statements if any(p is slip.node for p in tree.walk(s.node))]
        return Primal(
            problem,
            self.sketch,
            frozenset(self.named | self.sizes),
            tuple(statement for statement, _ in written),
            tuple(assuming),
            "mapped" in ctx.traits,
            (*self.slips, *slips),
            self.supplied,
            tuple(fact() for fact in ctx.facts),
            strict,
            tuple(self._taken_for_data(q.name for q in quantities if q.role == "data" and not q.axes)),
        )

    def _taken_for_data(self, keys: Iterable[str]) -> Iterator[str]:
        """Letters are reused freely, but one that was just defined by the variables may still depend on them."""
        for key in keys:
            for above in (d.statement for d in self.notes.definitions.of(key, None, self.at)[:1]):
                if 0 < self.at.number - above.number < _RECENT and names.keys(above.node) & set(self.variables):
                    yield f"{key} is a constant, and not as on line {above.line}"


def read_primal(notes: Notes, sketch: Sketch, *, literal: bool = False) -> Primal:
    """Raises Unlowerable where the sketch is no problem that can be read.

    A literal reading drops no constraint and overrides no range or declared shape: it refuses instead.
    """
    reader = _Reader(notes, sketch, literal)
    if literal:
        reader = _Reader(notes, with_strays(notes, sketch, set(reader.variables)), literal)
    return reader.read()
