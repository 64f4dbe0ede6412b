"""Reads a sketched problem as a Problem: its symbols' roles, shapes and facts, then its formulas."""

from dataclasses import dataclass
from typing import Literal

from sympy import Add, Expr

from derive.algebra.expr import Compare, Entry, Opaque, Total, free_indices, names_in
from derive.algebra.quantity import Quantity
from derive.duality.problem import Constraint, Problem
from derive.interpret import fidelity, names
from derive.interpret.axes import name_axes
from derive.interpret.conditions import Pending, comparisons
from derive.interpret.declarations import Declaration, size_name
from derive.interpret.facts import with_facts
from derive.interpret.lowering import context
from derive.interpret.notes import Notes
from derive.interpret.omissions import assume_label_matrix, assume_linear_model, with_lost_indices
from derive.interpret.parts import abbreviations, is_aside, needed_abbreviations, unnamed, with_definitions
from derive.interpret.ranks import cheapest, rank_costs
from derive.interpret.roles import INTERCEPTS, variables_of
from derive.interpret.scope import Context, Env, Limit, Scope, Slip
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement
from derive.interpret.strays import with_strays
from derive.interpret.sums import free_letters
from derive.interpret.symbols import FEATURE_MAPS
from derive.interpret.tensor import ShapeError, Tensor, Unlowerable
from derive.read import tree
from derive.read.tree import Name, Node

_COUNTS = ("n", "N", "m", "M", "ell", "l")
_NEAR = 60  # statements; a shape declared further off is about some other use of the letter
_WEAKENED = {"<": "<=", ">": ">="}


class UnboundIndex(ShapeError):
    pass


@dataclass(frozen=True)
class Primal:
    problem: Problem
    sketch: Sketch
    sizes: frozenset[str]
    sources: tuple[Statement, ...]  # where each constraint is written
    assuming: tuple[str, ...]
    mapped: bool  # the samples pass through a feature map
    slips: tuple[tuple[Statement, Slip], ...]


def _tells_groups_apart(objective: Expr) -> bool:
    """In C_1 Σ_i ξ_i + C_2 Σ_l ξ_l the index letters stand for two groups of samples."""
    in_terms = [term.atoms(Total) for add in objective.atoms(Add) for term in add.args]
    sums = [total for totals in in_terms if len(totals) == 1 for total in totals if len(total.indices) == 1]
    entries = {total.body for total in sums if isinstance(total.body, Entry)}
    return len(entries) > len({entry.name for entry in entries})


def _has_general_norm(notes: Notes, sketch: Sketch) -> bool:
    """Beside a dual norm, a norm with no subscript is any norm and not the Euclidean one."""

    def orders(node: Node) -> set[str]:
        return {part.order for part in tree.walk(node) if isinstance(part, tree.Norm) and not part.single}

    near = [other for other in notes.flow.around(sketch.statement, 8, 12) if other.section == sketch.statement.section]
    return "" in orders(sketch.objective) and any(orders(other.node) & {"*", "star"} for other in near)


class _Reader:
    def __init__(self, notes: Notes, sketch: Sketch, literal: bool) -> None:
        self.notes, self.sketch, self.at, self.literal = notes, sketch, sketch.statement, literal
        self.assuming = [*filter(None, (assume_linear_model(notes, sketch), assume_label_matrix(notes, sketch)))]
        listed = set(map(names.key, sketch.variables))
        self.spelt_out = abbreviations(notes, self.at, listed) if literal else needed_abbreviations(notes, sketch)
        written = [(statement, unnamed(node)) for statement, node in sketch.relations]
        for _, node in written:
            if isinstance(node, tree.Unreadable):
                raise Unlowerable(f"one of its constraints cannot be read: {node.reason}", node)
        relations = [(s, node) for s, node in written if not is_aside(node, s, listed)]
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
        if literal:
            fidelity.check_sets(written, self.variables)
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
        if key in self.sizes or key in self.spelt_out or family or is_map:
            return False
        if key == "e" or (key == "I" and not names.indices(name)):
            return bool(names.indices(name)) or bool(self.notes.declarations(key, self.at, 20))
        defined = self.notes.definitions.of(key, None, self.at)[:1]
        return not any(any(map(names.is_dots, tree.walk(d.body))) and not any(names.symbols(d.body)) for d in defined)

    def _attempt(self, ranks: dict[str, int]) -> tuple[Context, tuple[Tensor, list[tuple[Statement, Pending]]]]:
        ctx = context(Scope(self.notes.definitions, sizes=self.sizes), self.at, ranks)
        ctx.variables = frozenset(self.variables)
        objective = ctx.value(self.sketch.objective, Env())
        if objective.rank:
            raise ShapeError(f"the objective is {objective.kind}, not a number", self.sketch.objective)
        if ctx.free:
            raise UnboundIndex(f"nothing binds the index {next(iter(ctx.free))}", self.sketch.objective)
        pending = []
        for statement, node in self.relations:
            ctx.free, ctx.outer_letters = {}, set(free_letters(node))
            slipped = len(ctx.slips)
            ctx.source = statement.math.text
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
        return ctx, (objective, pending)

    def _declared_shapes(self) -> dict[str, Declaration]:
        found = {}
        for key in dict.fromkeys(map(names.key, self.symbols)):
            is_indexed = any(names.key(name) == key and names.indices(name) for name in self.symbols)
            for declared in self.notes.declarations(key, self.at, _NEAR):
                # The samples x_i say nothing of a variable x.
                is_other_use = not is_indexed and names.indices(declared.name) and declared.dimensions
                if declared.dimensions is not None and not is_other_use:
                    found[key] = declared
                    break
        return found

    def read(self) -> Primal:
        declared = self._declared_shapes()
        intercepts = set(INTERCEPTS) & set(self.variables[1:])
        costs = rank_costs(self.nodes, self._is_symbol, declared, intercepts, binding=self.literal)
        ctx, (objective, pending) = cheapest(costs, self._attempt)
        self.variables = [key for key in self.variables if key in ctx.opened]
        self.named = name_axes(ctx, self.notes, [key for key in map(names.key, self.symbols) if key in self.sizes])
        if self.literal:
            fidelity.check_ranges(ctx)
            fidelity.check_lengths(ctx, declared)
            fidelity.check_bars(ctx)
        return self._primal(ctx, objective.at(), [(statement, part()) for statement, part in pending])

    def _primal(self, ctx: Context, objective: Expr, written: list[tuple[Statement, Compare]]) -> Primal:
        variables = set(self.variables)
        written = [(s, relation) for s, relation in written if names_in(relation) & variables or relation.has(Opaque)]
        if _tells_groups_apart(objective):
            raise Unlowerable("it tells groups of samples apart by their index letters", self.sketch.objective)
        if any(relation.sign == "!=" for _, relation in written):
            raise Unlowerable("it has a constraint with ≠", self.sketch.objective)
        relations = [Compare(r.left, _WEAKENED.get(r.sign, r.sign), r.right) for _, r in written]
        quantities, assuming = [], list(self.assuming)
        for key in [*self.variables, *(key for key in ctx.opened if key not in variables)]:
            opened = ctx.opened[key]
            quantity = Quantity(
                key,
                tuple(dim.size for dim in opened.dims),
                "variable" if key in variables else "function" if opened.function else "data",
                names.spelling(opened.name),
                len(names.indices(opened.name)),
                any(map(names.index_letter, opened.name.above)),
            )
            if quantity.role == "data":
                quantity, assumed = with_facts(quantity, self.notes, self.at, objective, relations, variables)
                assuming += [assumed] * bool(assumed)
            quantities.append(quantity)
        assert not free_indices(objective)
        sense: Literal["min", "max"] = "max" if self.sketch.sense == "max" else "min"
        problem = Problem(sense, objective, tuple(map(Constraint, relations)), tuple(quantities))
        statements = [self.at, *(statement for statement, _ in self.relations)]
        slips = [(s, slip) for slip in ctx.slips for s in statements if any(p is slip.node for p in tree.walk(s.node))]
        sources = tuple(statement for statement, _ in written)
        sizes = frozenset(self.named | self.sizes)
        return Primal(
            problem, self.sketch, sizes, sources, tuple(assuming), "mapped" in ctx.traits, (*self.slips, *slips)
        )


def read_primal(notes: Notes, sketch: Sketch, *, literal: bool = False) -> Primal:
    """Raises Unlowerable where the sketch is no problem that can be read.

    A literal reading drops no constraint and overrides no range or declared shape: it refuses instead.
    """
    if _has_general_norm(notes, sketch):
        raise Unlowerable("it holds a norm that is not known", sketch.objective)
    reader = _Reader(notes, sketch, literal)
    if literal:
        reader = _Reader(notes, with_strays(notes, sketch, set(reader.variables)), literal)
    return reader.read()
