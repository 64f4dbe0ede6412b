"""Reads a sketched problem as a Problem: its symbols' roles, shapes and facts, then its formulas."""

from dataclasses import dataclass, replace

from sympy import Expr

from derive.algebra.expr import Compare, Entry, Opaque, Total, free_indices, names_in
from derive.algebra.quantity import Quantity
from derive.duality.problem import Constraint, Problem
from derive.interpret import names
from derive.interpret.conditions import Pending, comparisons
from derive.interpret.declarations import declared_by, is_membership, size_name
from derive.interpret.facts import with_facts
from derive.interpret.lowering import context, note_open_range
from derive.interpret.notes import Notes
from derive.interpret.omissions import assume_linear_model, with_lost_indices
from derive.interpret.products import FEATURE_MAPS
from derive.interpret.ranks import cheapest, rank_costs
from derive.interpret.roles import INTERCEPTS, variables_of
from derive.interpret.scope import Context, Env, Limit, Scope, Slip
from derive.interpret.sketches import Sketch
from derive.interpret.statements import Statement
from derive.interpret.sums import free_letters
from derive.interpret.tensor import Dim, ShapeError, Tensor, Unlowerable
from derive.read import tree
from derive.read.tree import Name, Node

_COUNTS = ("n", "N", "m", "M", "ell", "l")
_SPARE_SIZES = ("n", "d", "m", "p", "q", "r", "s", "n_1", "n_2", "n_3", "n_4")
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


def _with_definitions(notes: Notes, node: Node, at: Statement, depth: int = 2) -> list[Node]:
    """The formula, then the bodies of the functions that it calls, less their own parameters."""
    found = [node]
    for name, arity in names.calls(node) if depth else ():
        for definition in notes.definitions.in_primal(names.key(name), arity, at)[:1]:
            same_indices = len(names.indices(definition.name)) == len(names.indices(name))
            if same_indices and name.letter not in FEATURE_MAPS and definition.body is not node:
                found += _with_definitions(notes, definition.body, at, depth - 1)
    return found


def _constraint_node(node: Node) -> Node:
    """The relation without a name given to it on the way: `g(w) = ... ≤ 0`, `c_i: ...`."""
    while isinstance(node, tree.Relation) and len(node.signs) > 1:
        named = names.head(node.sides[0])
        if not named or not (node.signs[0] in (":", ":=") or (node.signs[0] == "=" and named[1])):
            break
        node = replace(node, sides=node.sides[1:], signs=node.signs[1:])
    return node


def _is_aside(node: Node, statement: Statement, listed: set[str]) -> bool:
    """A declaration or a definition, which stands among the constraints but is none."""
    if is_membership(node):
        return not any(declared.low for declared in declared_by(node))
    if not isinstance(node, tree.Relation) or not set(node.signs) <= {"=", ":="}:
        return False
    side = node.sides[0].base if isinstance(node.sides[0], tree.Transpose) else node.sides[0]
    named = names.head(side)
    if named is None or names.key(named[0]) in listed or names.number(node.sides[-1]) is not None:
        return any(declared.signs for declared in declared_by(node))
    return named[1] is not None or "where" in statement.lead or any(map(names.is_dots, tree.walk(node)))


class _Reader:
    def __init__(self, notes: Notes, sketch: Sketch) -> None:
        self.notes, self.sketch, self.at = notes, sketch, sketch.statement
        self.assuming = [model] if (model := assume_linear_model(notes, sketch)) else []
        listed = set(map(names.key, sketch.variables))
        relations = [(statement, _constraint_node(node)) for statement, node in sketch.relations]
        for _, node in relations:
            if isinstance(node, tree.Unreadable):
                raise Unlowerable(f"one of its constraints cannot be read: {node.reason}", node)
        relations = [(s, node) for s, node in relations if not _is_aside(node, s, listed)]
        objective = _with_definitions(notes, sketch.objective, self.at)
        constraints = [part for _, node in relations for part in _with_definitions(notes, node, self.at)]
        self.variables = variables_of(notes, sketch, objective, constraints)
        if not self.variables:
            raise Unlowerable("it does not say what the variables are", sketch.objective)
        self.relations: list[tuple[Statement, Node]] = []
        self.slips: list[tuple[Statement, Slip]] = []
        for statement, node in relations:
            if self._has_variable(node):
                mended, lost = with_lost_indices(notes, statement, node, set(self.variables))
                self.relations.append((statement, mended))
                self.slips += [(statement, Slip("index", name, 0)) for name in lost]
        self.nodes = objective + [p for _, node in self.relations for p in _with_definitions(notes, node, self.at)]
        self.sizes = self._size_letters()

    def _has_variable(self, node: Node) -> bool:
        keys = {names.key(n) for part in _with_definitions(self.notes, node, self.at) for n in names.symbols(part)}
        return any(v in keys or v.rpartition("_")[0] in keys for v in self.variables)

    def _size_letters(self) -> frozenset[str]:
        parts = [part for node in self.nodes for part in tree.walk(node)]
        divisors = {names.key(n) for p in parts if isinstance(p, tree.Quotient) for n in names.symbols(p.bottom)}
        valued = {names.key(n) for node in self.nodes for n in names.symbols(node) if n.below or n.above}
        own = {size_name(p.above) for p in parts if isinstance(p, tree.Big)}
        plain = {letter for letter in self.notes.sizes if letter in _COUNTS or letter in own}
        return frozenset((plain | (divisors & {*_COUNTS, *self.notes.sizes})) - set(self.variables) - valued)

    def _is_symbol(self, name: Name) -> bool:
        key = names.key(name)
        if key in self.variables:
            return True
        family = any(v.removeprefix(key + "_").isdigit() for v in self.variables)
        if key in self.sizes or family or (name.letter in FEATURE_MAPS and key in self._called):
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
            pending += [(statement, part) for part in comparisons(ctx, node, Env())]
            if ctx.free and any(slip.kind == "spread" for slip in ctx.slips[slipped:]):
                raise ShapeError("a constraint adds a vector to a number", node)
            for span in statement.ranges:
                slots = [ctx.free[i] for i in map(names.index_letter, span.indices) if i in ctx.free]
                ctx.limits += [Limit(slot, span.first, span.last, span) for slot in slots]
        for key in self.variables:
            if key not in ctx.opened:
                raise Unlowerable(f"its variable {key} does not occur in it", self.sketch.objective)
        return ctx, (objective, pending)

    def read(self) -> Primal:
        self._called = {names.key(name) for node in self.nodes for name, _ in names.calls(node)}
        declared = {}
        for key in {names.key(name) for node in self.nodes for name in names.symbols(node)}:
            shaped = [d for d in self.notes.declarations(key, self.at, 60) if d.dimensions is not None]
            indexed = any(names.key(n) == key and names.indices(n) for p in self.nodes for n in names.symbols(p))
            # The samples x_i say nothing of a variable x.
            shaped = [d for d in shaped if indexed or not (names.indices(d.name) and d.dimensions)]
            if shaped:
                shown, axes = len(names.indices(shaped[0].name)), len(shaped[0].dimensions or ())
                declared[key] = (axes + shown, 0) if shaped[0].signs else (shown, axes)
        costs = rank_costs(self.nodes, self._is_symbol, declared, set(INTERCEPTS) & set(self.variables[1:]))
        ctx, (objective, pending) = cheapest(costs, self._attempt)
        self._name_axes(ctx)
        return self._primal(ctx, objective.at(), [(statement, part()) for statement, part in pending])

    def _name_axes(self, ctx: Context) -> None:
        def clashes(dim: Dim, name: str) -> bool:
            families = [o.dims for o in ctx.opened.values() if names.indices(o.name) and len(o.dims) > 1]
            return any(dim.root in (d.root for d in dims) and name in (d.name for d in dims) for dims in families)

        for limit in ctx.limits:
            note_open_range(ctx, limit)
            if limit.first is not None and names.number(limit.first) not in (0, 1):
                raise Unlowerable("it runs over part of a range", limit.node)
            if limit.last and not limit.slot.dim.name:
                limit.slot.dim.merge(
                    Dim(size_name(limit.last).removesuffix("-1" if limit.first == tree.Number(0) else ""))
                )  # type: ignore[arg-type]
        for key, opened in sorted(ctx.opened.items(), key=lambda item: item[0] in self.variables):
            for declared in self.notes.declarations(key, self.at):
                axes = opened.dims[len(opened.dims) - len(declared.dimensions or ()) :]
                for dim, written in zip(axes, declared.dimensions or (), strict=False):
                    if not dim.name and not clashes(dim, size_name(written)):
                        dim.merge(Dim(size_name(written)))
        ranges = sorted(self.notes.flow.ranges, key=lambda pair: abs(pair[0] - self.at.number))
        valued = [names.key(n) for node in self.nodes for n in names.symbols(node) if names.key(n) in self.sizes]
        for opened in ctx.opened.values():
            for dim, letter in zip(opened.dims, names.indices(opened.name), strict=False):
                stated = [
                    size_name(s.last) for _, s in ranges if s.last and letter in map(names.index_letter, s.indices)
                ]
                taken = {d.name for o in ctx.opened.values() for d in o.dims}
                for name in valued + stated[:1]:
                    if not dim.name and name not in taken and not name.isdigit():
                        dim.merge(Dim(name))
        every = [dim for opened in ctx.opened.values() for dim in opened.dims] + [x.slot.dim for x in ctx.limits]
        self.named = {dim.name for dim in every} - {""}
        shown = [dim for o in ctx.opened.values() for dim in o.dims[: len(names.indices(o.name))]]
        for dim in shown + every:
            if not dim.name:
                taken = {d.name for d in every} | set(ctx.opened)
                spare = [*(valued if not self.named else ()), *_SPARE_SIZES]
                dim.merge(Dim(next(name for name in spare if name not in taken)))

    def _primal(self, ctx: Context, objective: Expr, written: list[tuple[Statement, Compare]]) -> Primal:
        variables = set(self.variables)
        written = [(s, relation) for s, relation in written if names_in(relation) & variables or relation.has(Opaque)]
        # C_1 Σ_i ξ_i + C_2 Σ_l ξ_l: the letters tell two groups of samples apart.
        sums = [total for total in objective.atoms(Total) if isinstance(total.body, Entry) and len(total.indices) == 1]
        if len({total.body for total in sums}) > len({total.body.name for total in sums}):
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
        sense = "max" if self.sketch.sense == "max" else "min"
        problem = Problem(sense, objective, tuple(map(Constraint, relations)), tuple(quantities))  # type: ignore[arg-type]
        statements = [self.at, *(statement for statement, _ in self.relations)]
        slips = [(s, slip) for slip in ctx.slips for s in statements if any(p is slip.node for p in tree.walk(s.node))]
        sources = tuple(statement for statement, _ in written)
        sizes = frozenset(self.named | self.sizes)
        return Primal(
            problem, self.sketch, sizes, sources, tuple(assuming), "mapped" in ctx.traits, (*self.slips, *slips)
        )


def read_primal(notes: Notes, sketch: Sketch) -> Primal:
    """Raises Unlowerable where the sketch is no problem that can be read."""
    return _Reader(notes, sketch).read()
