"""Finds which constraint each multiplier belongs to where the notes show no Lagrangian."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, permutations, product

from sympy import Expr, Integer, Rational

from derive.algebra.expr import Entry
from derive.check.frame import Frame, with_multipliers
from derive.check.placing.conventions import multiplier_quantity
from derive.check.reading import known_in
from derive.interpret import names
from derive.read.tree import Name, Node

_MOST_TRIALS = 60
Choice = dict[int, tuple[Name, Expr]]


def distinct(unknown: list[Name]) -> list[Name]:
    """α* is the optimum of α, unless both occur."""
    keys = set(map(names.key, unknown))
    found: dict[str, Name] = {}
    for name in unknown:
        plain = next(names.unmarked(name), name)
        chosen = name if names.key(plain) in keys else plain
        found.setdefault(names.key(chosen), chosen)
    return list(found.values())


def _scales(frame: Frame) -> Iterator[Expr]:
    yield Integer(1)
    scalars = [Entry(q.name) for q in frame.problem.quantities if q.role == "data" and not q.axes and q.low]
    samples = frame.scope.samples
    sizes = [samples.axes[0]] if samples else []
    for factor in (*sizes, *scalars, *(size * scalar for size in sizes for scalar in scalars)):
        yield from (1 / factor, factor)
    yield from (Integer(2), Rational(1, 2), *(2 * scalar for scalar in scalars))
    yield from (scalar / size for size in sizes for scalar in scalars)


def _choices(frame: Frame, unknown: list[Name], nodes: list[Node], rescale: bool) -> Iterator[Choice]:
    mentioned = {key for node in nodes for key in known_in(frame, node)}
    constraints = frame.problem.constraints
    free = [k for k, constraint in enumerate(constraints) if constraint.multiplier not in mentioned][:7]
    free.sort(key=lambda k: constraints[k] not in frame.sample_constraints)
    orders = [
        order
        for order in permutations(free, len(unknown))
        if all(len(names.indices(n)) in (0, len(constraints[k].indices)) for n, k in zip(unknown, order, strict=True))
    ]
    for scale in _scales(frame) if rescale else [Integer(1)]:
        for order in orders if scale == 1 else orders[:2]:
            signs = product(*((1, -1) if constraints[k].is_equality else (1,) for k in order))
            for chosen in signs:
                yield {k: (name, sign * scale) for name, k, sign in zip(unknown, order, chosen, strict=True)}


def _view(frame: Frame, choice: Choice) -> Frame:
    """The frame with the author's letters laid over its own multipliers, so that nothing is derived anew."""
    ours = {k: frame.problem.constraints[k].multiplier for k in choice}
    aliases = {names.key(name): ours[k] for k, (name, _) in choice.items()}
    view = replace(frame, named=frame.named | set(ours.values()), aliases={**frame.aliases, **aliases})
    meanings = {ours[k]: (lambda entry, scale=scale: entry / scale) for k, (_, scale) in choice.items()}
    view.__dict__["scope"] = replace(view.scope, meanings={**view.scope.meanings, **meanings})
    return view


def guess(
    frame: Frame,
    unknown: list[Name],
    nodes: list[Node],
    score: Callable[[Frame], tuple[float, bool]],
    rescale: bool = True,
) -> tuple[Frame, float] | None:
    """The best convention and its score. `score` also says when a convention is perfect."""
    if not 0 < len(unknown) <= 4:
        return None
    best: tuple[float, Choice, bool] | None = None
    for choice in islice(_choices(frame, unknown, nodes, rescale), _MOST_TRIALS):
        points, perfect = score(_view(frame, choice))
        # A rescaling that only half fits would explain away the very error that is there.
        rescaled = any(abs(scale) != 1 for _, scale in choice.values())
        if perfect or (not rescaled and (best is None or points > best[0])):
            best = points, choice, False
        if perfect:
            break
    else:
        if best and rescale and frame.scope.labels and len(unknown) == 1:
            view = _view(frame, best[1])
            absorbed = replace(view, absorbed=view.named - frame.named)
            points, perfect = score(absorbed)
            best = (points, best[1], True) if perfect else best
    if best is None:
        return None
    chosen = {k: (multiplier_quantity(name), scale) for k, (name, scale) in best[1].items()}
    named = with_multipliers(frame, chosen)
    return replace(named, absorbed=frozenset(map(names.key, unknown))) if best[2] else named, best[0]
