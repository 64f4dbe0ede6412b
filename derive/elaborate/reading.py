"""Reads formulas in a scope: opens the symbols that it does not know, at the shapes that fit best."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Generic, TypeVar

from derive.algebra.quantity import Quantity
from derive.discourse.notes import Notes
from derive.discourse.statements import Statement
from derive.elaborate.lowering import context
from derive.elaborate.ranks import cheapest, hints, rank_costs
from derive.elaborate.scope import Context, Limit, Scope
from derive.elaborate.symbols import symbols_behind
from derive.elaborate.tensor import Dim, ShapeError, Unlowerable
from derive.notation import names
from derive.notation.binding import bound_letters
from derive.notation.declarations import Declaration, size_name
from derive.read import tree
from derive.read.tree import Name, Node

Built = TypeVar("Built")
Job = Callable[[Context], Callable[[], Built]]  # checks shapes, and returns what builds the result
_SPARE_SIZES = ("n", "d", "m", "p", "q", "r", "s", *(f"n_{k}" for k in range(1, 20)))
_NEAR = 60  # statements; a shape declared further off is about some other use of the letter
_MOST_WORK = 1200


@dataclass(frozen=True)
class Read(Generic[Built]):
    ctx: Context
    built: Built
    opened: Mapping[str, Quantity]
    lengths: Mapping[str, int]  # sizes that the formulas fix
    build: Callable[[], Built]

    def with_knobs(self) -> Built:
        self.ctx.shows_knobs = True
        try:
            return self.build()
        finally:
            self.ctx.shows_knobs = False


def with_definitions(scope: Scope, statement: Statement, nodes: Iterable[Node], depth: int = 3) -> list[Node]:
    """The formulas, then the bodies of the definitions that they may use."""
    found = list(nodes)
    wanted = [name for node in found for name in names.symbols(node) if not symbols_behind(scope, name)]
    wanted = [name for name in wanted if not symbols_behind(scope, replace(name, marks=()))]  # f*, for a known f
    keys = dict.fromkeys(
        key for n in wanted for key in (names.key(n), names.key(names.stem(n)), names.key(replace(n, marks=())))
    )
    defined = [d for key in keys if key not in scope.heads for d in scope.definitions.named(key, statement)[:2]]
    bodies = [d.body for d in defined if d.statement.number != statement.number or d.parameters]
    parameters = [tree.Group(d.parameters) for d in defined if d.parameters]
    return found + parameters + (with_definitions(scope, statement, bodies, depth - 1) if depth and bodies else [])


@lru_cache(maxsize=256)
def _hints_near(notes: Notes, section: int, stretch: int) -> tuple[tuple[Name, int], ...]:
    near = notes.flow.statements[max(0, (stretch - 2) * 10) : (stretch + 2) * 10]
    return tuple({hint for other in near if other.section == section for hint in hints(other.node)})


def declared_shapes(notes: Notes, statement: Statement, written: Sequence[Name]) -> dict[str, Declaration]:
    found = {}
    for key in dict.fromkeys(map(names.key, written)):
        is_indexed = any(names.key(name) == key and names.indices(name) for name in written)
        for declared in notes.declarations(key, statement, _NEAR):
            # The samples x_i say nothing of a variable x.
            is_other_use = not is_indexed and names.indices(declared.name) and declared.dimensions
            if declared.dimensions is not None and not is_other_use:
                found[key] = declared
                break
    return found


def _as_entry(name: Name, families: frozenset[str]) -> Name:
    """x_1 as x_i, so that it counts as an entry."""
    if names.key(names.stem(name)) not in families or names.stem(name) is name:
        return name
    count = sum(len(place) if place.isdigit() and name.letter.isupper() else 1 for place in names.places(name))
    return replace(names.stem(name), below=tuple(map(Name, "ijkl"[:count])), above=())


def read(
    scope: Scope, statement: Statement, nodes: Sequence[Node], job: Job[Built], work: int = _MOST_WORK
) -> Read[Built]:
    """Raises Unlowerable. `nodes` are all that the job reads."""
    nodes = with_definitions(scope, statement, nodes)
    written = [name for node in nodes for name in names.symbols(node) if not symbols_behind(scope, name)]
    limits = {size_name(part.above) for node in nodes for part in tree.walk(node) if isinstance(part, tree.Big)}
    if counts := limits.intersection(map(names.whole_key, written)).difference(scope.sizes, *map(bound_letters, nodes)):
        scope = replace(scope, sizes=scope.sizes | counts)  # the n of 1/n is the one to which the sums run
    plain = {names.key(name) for name in written if names.stem(name) is name}
    indexed = frozenset(names.key(name) for name in written if names.indices(name))
    numbered = frozenset(names.key(names.stem(name)) for name in written if names.stem(name) is not name) & plain
    try:
        found = _read(scope, statement, nodes, written, indexed | numbered, job, work)
        if not (numbered - indexed and any(slip.cost > 1 for slip in found.ctx.slips)):
            return found
    except ShapeError:
        if not numbered - indexed:
            raise
    return _read(scope, statement, nodes, written, indexed, job, work)


def _read(
    scope: Scope,
    statement: Statement,
    nodes: Sequence[Node],
    written: list[Name],
    families: frozenset[str],
    job: Job[Built],
    work: int,
) -> Read[Built]:
    written = [_as_entry(name, families) for name in written]
    keys = set(map(names.key, written))
    declared = declared_shapes(scope.notes, statement, written)
    usual = _hints_near(scope.notes, statement.section, statement.number // 10) if keys else ()
    costs = rank_costs(
        [*nodes, tree.Group(tuple(written))], lambda name: names.key(name) in keys, declared, usual=usual
    )
    by = (part.by for node in nodes for part in tree.walk(node) if isinstance(part, tree.Derivative) and part.by)
    protected = frozenset(key for node in by for key in names.keys(node))

    def start(ranks: dict[str, int], scope: Scope = scope) -> Context:
        ctx = context(scope, statement, ranks)
        ctx.families, ctx.protected = families, protected
        return ctx

    def attempt(ctx: Context) -> Callable[[], Built]:
        try:
            build = job(ctx)
        except ShapeError as error:
            if ctx.opaque:
                raise Unlowerable("it holds a term that has no rule, and may be no number", error.node) from error
            raise
        if "outer" in ctx.traits and any(slip.kind == "spread" for slip in ctx.slips):
            raise ShapeError("it mixes a matrix with numbers")
        return build

    try:
        ctx, build = cheapest(costs, start, attempt, work)
    except ShapeError as fault:
        if scope.samples is None:
            raise
        try:
            ctx, build = cheapest(
                costs, lambda ranks: start(ranks, replace(scope, other_way_round=True)), attempt, work // 10
            )
        except Unlowerable:
            raise fault from None
        ctx.assume("the samples lie the other way round")
    _name_axes(ctx, declared)
    opened = {key: quantity_of(key, own.name, own.dims) for key, own in ctx.opened.items()}
    opened |= {key: replace(opened[key], role="function") for key, own in ctx.opened.items() if own.function}
    lengths = {dim.name: dim.length for dim in ctx.dims if dim.length and not dim.name.isdigit()}
    return Read(ctx, build(), opened, lengths, build)


def quantity_of(key: str, name: Name, dims: Iterable[Dim]) -> Quantity:
    superscript = any(map(names.index_letter, name.above))
    axes = tuple(dim.size for dim in dims)
    return Quantity(key, axes, "data", names.spelling(name), min(len(axes), len(names.indices(name))), superscript)


def _name_axes(ctx: Context, declared: Mapping[str, Declaration]) -> None:
    for limit in ctx.limits:
        _settle(ctx, limit)
    stated: set[str] = set()
    for key, declaration in declared.items():
        dims = ctx.opened[key].dims if key in ctx.opened else ()
        for dim, node in zip(reversed(dims), reversed(declaration.dimensions or ()), strict=False):
            if size_name(node).isdigit() and dim.name in stated - {size_name(node)}:
                raise Unlowerable(
                    f"{key} is declared with length {size_name(node)}, and meets one of length {dim.name}"
                )
            if not dim.name and size_name(node).isdigit():
                dim.merge(ctx.dim(size_name(node)))
                stated.add(dim.name)
    if samples := ctx.scope.samples:
        for slot in (limit.slot for limit in ctx.limits if not limit.slot.dim.name):
            slot.dim.merge(Dim(samples.axes[0].name))
    every = [*ctx.dims, *(slot.dim for slot in ctx.free.values())]
    taken = {*(axis.name for q in ctx.scope.quantities.values() for axis in q.axes), *ctx.opened, *ctx.scope.quantities}
    for dim in every:
        if not dim.name:
            spare = (name for name in _SPARE_SIZES if name not in taken and all(name != d.name for d in every))
            dim.merge(Dim(next(spare, "")))


def _settle(ctx: Context, limit: Limit) -> None:
    """Checks the limits that the author wrote against the length of what the index runs over."""
    axes = {axis.name for quantity in ctx.scope.quantities.values() for axis in quantity.axes}
    dim, last, first = limit.slot.dim, size_name(limit.last), names.number(limit.first)
    last = last.removesuffix("-1") if first == 0 else last
    note_open_range(ctx, limit)
    if not dim.name and last:
        dim.merge(ctx.dim(last))
    if not last or last == dim.name or (last.isdigit() and (first is None or int(last) == dim.length)):
        if first == 0 and last == size_name(limit.last) and dim.name in axes:
            ctx.slip("range", limit.node, 0)
        return
    if not isinstance(limit.last, Name) or first not in (0, 1, None):
        raise Unlowerable("it runs over part of a range", limit.node)
    if dim.name not in axes:
        raise Unlowerable(f"one index runs to both {last} and {dim.name}", limit.node)
    if last.lower() != dim.name.lower() and last in axes & ctx.scope.sizes:
        raise ShapeError(f"an index runs to {last} where there are {dim.name} entries", limit.node)
    if dim.name in ctx.scope.sizes:
        ctx.slip("range", limit.node, 0)


def note_open_range(ctx: Context, limit: Limit) -> None:
    if isinstance(limit.node, tree.Big) and limit.first is not None and not limit.last and len(limit.node.below) == 1:
        ctx.slip("open range", limit.node, 0)
