"""Names the length of every axis of a primal: from its ranges, from declarations, or with a spare letter."""

from derive.discourse.notes import Notes
from derive.elaborate.reading import note_open_range
from derive.elaborate.scope import Context, Limit
from derive.elaborate.tensor import Dim, Unlowerable
from derive.notation import names
from derive.notation.declarations import size_name

_SPARE_SIZES = ("n", "d", "m", "p", "q", "r", "s", "n_1", "n_2", "n_3", "n_4")


def length_of(limit: Limit) -> str:
    """The size that a range's end names, or "" where it has no end."""
    last = size_name(limit.last)
    return last.removesuffix("-1") if names.number(limit.first) == 0 else last


def _from_limits(ctx: Context) -> None:
    for limit in ctx.limits:
        note_open_range(ctx, limit)
        if limit.first is not None and names.number(limit.first) not in (0, 1):
            raise Unlowerable("it runs over part of a range", limit.node)
        if not limit.slot.dim.name:
            limit.slot.dim.merge(Dim(length_of(limit)))


def _names_a_sibling(ctx: Context, dim: Dim, name: str) -> bool:
    """Whether another axis of the same indexed family has this name already."""
    families = [opened.dims for opened in ctx.opened.values() if names.indices(opened.name) and len(opened.dims) > 1]
    return any(dim.root in (d.root for d in dims) and name in (d.name for d in dims) for dims in families)


def _from_declarations(ctx: Context, notes: Notes) -> None:
    data_first = sorted(ctx.opened, key=lambda key: key in (ctx.variables or ()))
    for key in data_first:
        dims = ctx.opened[key].dims
        for declared in notes.declarations(key, ctx.statement):
            written = [size_name(node) for node in declared.dimensions or ()]
            for dim, name in zip(dims[len(dims) - len(written) :], written, strict=False):
                if not dim.name and (written.count(name) > 1 or not _names_a_sibling(ctx, dim, name)):
                    dim.merge(Dim(name))


def _from_other_ranges(ctx: Context, notes: Notes, valued: list[str]) -> None:
    ranges = sorted(notes.flow.ranges, key=lambda pair: abs(pair[0] - ctx.statement.number))
    for opened in ctx.opened.values():
        for dim, letter in zip(opened.dims, names.indices(opened.name), strict=False):
            stated = [size_name(s.last) for _, s in ranges if s.last and letter in map(names.index_letter, s.indices)]
            taken = {d.name for other in ctx.opened.values() for d in other.dims}
            for name in valued + stated[:1]:
                if not dim.name and name not in taken and not name.isdigit():
                    dim.merge(Dim(name))


def name_axes(ctx: Context, notes: Notes, valued: list[str]) -> set[str]:
    """Gives the names that are the author's own. `valued` are the sizes that stand as numbers, as in 1/n."""
    _from_limits(ctx)
    _from_declarations(ctx, notes)
    _from_other_ranges(ctx, notes, valued)
    every = [dim for opened in ctx.opened.values() for dim in opened.dims] + [limit.slot.dim for limit in ctx.limits]
    named = {dim.name for dim in every} - {""}
    every += [dim for dim in ctx.dims if dim.name]
    shown = [dim for opened in ctx.opened.values() for dim in opened.dims[: len(names.indices(opened.name))]]
    spare = [*(() if named else valued), *_SPARE_SIZES]
    for dim in shown + every:
        if not dim.name:
            taken = {d.name for d in every} | set(ctx.opened)
            free = next((name for name in spare if name not in taken), None)
            if free is None:
                raise Unlowerable("it has too many axes of no stated length")
            dim.merge(Dim(free))
    return named
